//! Side information: how the share and the size of effects vary from feature to feature.
//!
//! The panel's [`Posterior`](super::posterior::Posterior) takes all features to be alike. A second,
//! coarser one weighs trends across them, and moves each feature's code by what the *other*
//! features show at its place. `docs/effects.md` has the formulas.

mod census;
mod hypotheses;
mod ladder;
mod likelihood;
mod posterior;
mod shrink;
mod side;

use census::Census;
use hypotheses::share;
use ladder::Sizes;
use posterior::{Outlook, Posterior};
pub(crate) use shrink::{Shrunken, shrink};
use side::Place;
pub(crate) use side::{Known, Side, standard_error};

use super::predictive::Features;
use crate::family::Alternative;
use crate::likelihood::Likelihood;
use crate::numeric::parallel;
use crate::statistics::Statistics;

/// A trend leaves at least this share of the panel's π0. Where nearly all features differ a little,
/// one whose statistic shows nothing should still not look like a discovery.
const LEAST_NULLS: f64 = 0.2;

/// What the features teach of trends.
#[derive(Clone, Debug)]
pub(crate) struct Trend {
    pub side: Side,
    bands: Vec<u8>,
    /// With trends, and without.
    posteriors: [Posterior; 2],
    fitted: [Expectations; 2],
}

/// The outlook of each of some features.
#[derive(Clone, Debug)]
struct Expectations {
    outlooks: Vec<Outlook>,
    groups: Vec<u16>,
}

/// How one feature's code differs from that of a feature of which nothing is known.
pub(super) struct Shift {
    /// The factor on the odds of an effect.
    odds: f64,
    /// The weight that goes to `sizes`.
    pub share: f64,
    pub sizes: Sizes,
}

impl Trend {
    pub(super) fn learn(side: Side, bands: Vec<u8>, power: f64) -> Self {
        let [(sloped, with), (flat, without)] =
            [Some(&side), None].map(|side| Expectations::learn(side, &bands, None, power));
        Self { side, bands, posteriors: [sloped, flat], fitted: [with, without] }
    }

    /// The shift of each fitted feature.
    pub(super) fn fitted(&self) -> impl Fn(usize) -> Shift + Sync {
        #[inline(always)]
        |feature| Shift::new(&self.fitted, feature, self.side.places[feature])
    }

    /// The shift of each `new` feature, unless that takes a covariate.
    pub(super) fn of_new(
        &self,
        new: &Statistics,
    ) -> Option<impl Fn(usize) -> Shift + Sync + use<>> {
        let place = |feature| self.side.place_of(new.families.of(feature));
        let places = (!self.side.has_covariate).then(|| parallel::tabulate(new.len(), place))?;
        let census = Census::new(|feature| places[feature], &vec![0; new.len()]);
        let expect = |posterior| Expectations::new(posterior, census.clone(), Features::New);
        let expectations = self.posteriors.each_ref().map(expect);
        Some(move |feature| Shift::new(&expectations, feature, places[feature]))
    }

    /// How much more of a list's errors each fitted feature deserves than it would without trends.
    pub fn list_weights(&self) -> Vec<f64> {
        parallel::tabulate(self.side.places.len(), |feature| {
            let [with, without] = self.fitted.each_ref().map(|each| each.of(feature));
            let place = self.side.places[feature];
            with.marginal_odds(place) / without.marginal_odds(Place::default())
        })
    }
}

impl Expectations {
    /// `below` has a number of other scores, and the size that they are known to be under.
    fn learn(
        side: Option<&Side>,
        bands: &[u8],
        below: Option<(usize, f64)>,
        power: f64,
    ) -> (Posterior, Self) {
        let census = Census::new(|feature| place(side, feature), bands);
        let posterior = Posterior::new(&census, below, side, power);
        let expectations = Self::new(&posterior, census, Features::Fitted);
        (posterior, expectations)
    }

    fn new(posterior: &Posterior, census: Census, features: Features) -> Self {
        Self { outlooks: posterior.outlooks(&census, features), groups: census.groups }
    }

    #[inline(always)]
    fn of(&self, feature: usize) -> &Outlook {
        &self.outlooks[self.groups[feature] as usize]
    }
}

impl Shift {
    #[inline(always)]
    fn new(expectations: &[Expectations; 2], feature: usize, place: Place) -> Self {
        let (with, without) = (expectations[0].of(feature), expectations[1].of(feature));
        let odds = with.odds(place) / without.odds(Place::default());
        Self { odds, share: with.size_trend, sizes: with.sizes(place) }
    }

    /// α for this feature, if it is `prevalence` for one of which nothing is known.
    #[inline(always)]
    pub fn prevalence(&self, prevalence: f64) -> f64 {
        let most = 1.0 - LEAST_NULLS * (1.0 - prevalence);
        most * self.odds * prevalence / (self.odds * prevalence + (most - prevalence))
    }
}

fn place(side: Option<&Side>, feature: usize) -> Place {
    side.map_or(Place::default(), |side| side.places[feature])
}

/// The band of each feature's z score: that of its p-value, or else the root of its deviance.
pub(super) fn bands(statistics: &Statistics, known: &Known, alternative: Alternative) -> Vec<u8> {
    let Statistics { values, families, model, .. } = statistics;
    parallel::tabulate(values.len(), |feature| {
        let p = match &known.p_values {
            Some(p_values) => Some(p_values[feature]),
            None => families.of(feature).p_value(values[feature], alternative),
        };
        match p.filter(|p| !model.shifted && (0.0..=1.0).contains(p)) {
            Some(p) => ladder::band_of_p(p),
            // A density that fails here is reported by the fit itself.
            None => Likelihood::new(statistics, feature)
                .peak()
                .map_or(0, |peak| ladder::band((2.0 * peak.1).sqrt())),
        }
    })
}
