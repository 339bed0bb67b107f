//! Lists with a stated false discovery rate.

mod discrete;

use std::borrow::Cow;

use discrete::Discrete;

use crate::code::Row;
use crate::error::{Result, require};
use crate::numeric::parallel;
use crate::numeric::sort::ascending;
use crate::numeric::{extremes, lesser};

/// A feature that is likelier null than not is listed only where Benjamini-Hochberg lists it.
const DOUBTFUL: f64 = 0.5;

/// The p-values above this are taken to be null ones.
pub(crate) const LARGE_P: f64 = 0.625;

/// Correlated noise can pass for many effects, so the estimate of π0 in a list is at least this
/// multiple of the correlation, up to this limit.
pub(crate) const NULL_FLOOR_SLOPE: f64 = 2.7;
const MAX_NULL_FLOOR: f64 = 2.0 / 3.0;

/// This much of a list's errors is shared evenly among the features, whatever their weights.
const EVEN: f64 = 0.2;

/// The lowest estimate of π0 that a list may use, at this root-mean-square `correlation`.
pub(crate) fn bound_null_proportion(correlation: f64) -> f64 {
    (NULL_FLOOR_SLOPE * correlation).min(MAX_NULL_FLOOR)
}

pub(crate) fn check_rate(fdr: f64) -> Result<()> {
    require((0.0..=1.0).contains(&fdr), "the false discovery rate", fdr, "between 0 and 1")
}

/// Gives each feature the least error rate of any list that holds it. A list is all the features
/// up to some p-value, and `expected_nulls` is told each in rising order.
fn least_rates(p_values: Cow<[f64]>, mut expected_nulls: impl FnMut(f64) -> f64) -> Vec<f64> {
    let order = ascending(&p_values);
    let mut ranked = parallel::tabulate(order.len(), |rank| p_values[order[rank]]);
    let mut listed = 0;
    for ties in ranked.chunk_by_mut(|a, b| a == b) {
        listed += ties.len();
        ties.fill(expected_nulls(ties[0]) / listed as f64);
    }
    least_from_here(&order, ranked, 1.0, p_values.into_owned())
}

/// Gives each feature the least of the rates that are `ranked` from its place in an `order` on.
/// They take the room of some other `rates`.
fn least_from_here(
    order: &[usize],
    ranked: Vec<f64>,
    mut least: f64,
    mut rates: Vec<f64>,
) -> Vec<f64> {
    for (&feature, rate) in order.iter().zip(ranked).rev() {
        least = lesser(least, rate);
        rates[feature] = least;
    }
    rates
}

/// The adjusted p-values of Benjamini and Hochberg (1995), beside some `unseen` ones of 1.
pub(crate) fn benjamini_hochberg(p_values: &[f64], unseen: usize) -> Vec<f64> {
    let mut adjusted = least_rates(p_values.into(), |p| p * (p_values.len() + unseen) as f64);
    // Rounding can put the largest a hair below its own p-value.
    adjusted.iter_mut().zip(p_values).for_each(|(adjusted, &p)| *adjusted = adjusted.max(p));
    adjusted
}

/// The features' p-values, and what is known of their null distributions.
#[derive(Clone, Debug, Default)]
pub(crate) struct PValues {
    pub values: Vec<f64>,
    /// Whether they are tail probabilities of the null that was fitted, and not mere bounds.
    pub test_the_null: bool,
    /// How far above its value a rounded one may lie. A 0 has been raised by this already.
    pub rounding: f64,
    /// How many more there are, which count as 1.
    pub unseen: usize,
    /// An estimate of π0 that came with them.
    pub estimated_null_proportion: Option<f64>,
    /// What each one's null can give, for those that are discrete.
    discrete: Discrete,
    pub weighted: Option<Weighted>,
}

/// Weights that give some features more of a list's errors than others.
#[derive(Clone, Debug)]
pub(crate) struct Weighted {
    /// Each p-value is divided by its weight, which is at least 1.
    weights: Vec<f64>,
    /// The null distributions of those quotients.
    discrete: Discrete,
}

impl PValues {
    pub fn new(values: Vec<f64>, test_the_null: bool, rounding: f64) -> Self {
        Self { values, test_the_null, rounding, ..Self::default() }
    }

    /// Benjamini and Hochberg's adjustment of these.
    pub fn adjusted(&self) -> Vec<f64> {
        benjamini_hochberg(&self.values, self.unseen)
    }

    /// Takes weights that were learned without each feature's own statistic, on any scale.
    pub fn weigh(&mut self, mut weights: Vec<f64>) {
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight = 1.0 + (1.0 / EVEN - 1.0) * *weight / mean);
        self.weighted = Some(Weighted { weights, discrete: Discrete::default() });
    }

    /// Notes the values, in rising order, that are `attainable` for each of some `designs`: one that
    /// all features share, or one each.
    pub fn add_discrete(
        &mut self,
        designs: usize,
        attainable: impl Fn(usize) -> Option<Vec<f64>> + Sync,
    ) {
        let (size, features) = (designs.div_ceil(32).max(1024), self.values.len() / designs);
        let weights = self.weighted.as_ref().map_or(&[][..], |weighted| &weighted.weights);
        let parts = parallel::map((0..designs).step_by(size).collect(), |start| {
            let (mut even, mut weighted) = (Discrete::default(), Discrete::default());
            for design in start..designs.min(start + size) {
                let Some(attainable) = attainable(design) else { continue };
                even.add(&attainable, features as f64, 1.0);
                let weights = weights.get(design..design + features).unwrap_or_default();
                weights.iter().for_each(|&weight| weighted.add(&attainable, 1.0, weight));
            }
            (even, weighted)
        });
        for (even, more) in parts {
            self.discrete.join(even);
            if let Some(weighted) = &mut self.weighted {
                weighted.discrete.join(more);
            }
        }
    }

    /// Each feature's least error rate if all were null, and each had this `weight`.
    fn rates(&self, discrete: &Discrete, weight: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        let highest = |p: f64| if p > self.rounding { (p + self.rounding).min(1.0) } else { p };
        let scores = parallel::tabulate(self.values.len(), |i| highest(self.values[i]) / weight(i));
        let total = self.unseen as f64 + (0..scores.len()).map(&weight).sum::<f64>();
        least_rates(scores.into(), discrete.expected(total))
    }

    /// The estimate of Storey, Taylor and Siegmund (2004). It errs upward whatever the effects are.
    fn null_proportion(&self, discrete: &Discrete, weight: impl Fn(usize) -> f64) -> f64 {
        let (mut total, mut large, mut greatest) =
            (self.unseen as f64, self.unseen as f64, 0.0_f64);
        for (i, &p) in self.values.iter().enumerate() {
            (total, greatest) = (total + weight(i), greatest.max(weight(i)));
            large += if p > LARGE_P { weight(i) } else { 0.0 };
        }
        let expected = (total - discrete.weight).max(0.0) * (1.0 - LARGE_P) + discrete.large;
        ((large + greatest) / expected).min(1.0)
    }

    /// The averaged code's q-values: Benjamini-Hochberg's, weighted, and scaled by the share of
    /// nulls. `plain` is their [`adjusted`](Self::adjusted) values.
    pub fn adaptive(&self, plain: &[f64], rows: &[Row], correlation: f64) -> Vec<f64> {
        let estimate_null_proportion = |discrete: &Discrete, weight: &dyn Fn(usize) -> f64| {
            let estimate = self
                .estimated_null_proportion
                .unwrap_or_else(|| self.null_proportion(discrete, weight));
            estimate.max(bound_null_proportion(correlation))
        };
        let is_plain = self.rounding == 0.0 && self.discrete.weight == 0.0;
        let even: Cow<[f64]> =
            if is_plain { plain.into() } else { self.rates(&self.discrete, |_| 1.0).into() };
        // Correlated noise can pass for many weak effects, so no list starts on a low π0 or a trend
        // alone. It takes the level at which one would without: Simes's test of the whole panel.
        let start = extremes(&even).0.min(1.0);
        let (rates, by) = match &self.weighted {
            None => (even, estimate_null_proportion(&self.discrete, &|_| 1.0)),
            Some(Weighted { weights, discrete }) => {
                drop(even);
                let mut rates = self.rates(discrete, |i| weights[i]);
                let null_proportion = estimate_null_proportion(discrete, &|i| weights[i]);
                rates.iter_mut().for_each(|rate| *rate *= null_proportion);
                (beside_plain(rates, plain, rows).into(), 1.0)
            }
        };
        parallel::tabulate(rows.len(), |i| {
            match rows[i].lfdr <= DOUBTFUL || self.estimated_null_proportion.is_some() {
                true => (by * rates[i]).max(start).clamp(self.values[i], plain[i]),
                false => plain[i],
            }
        })
    }
}

/// Raises weighted `rates` by the errors of the features that only their `plain` rate lists.
fn beside_plain(rates: Vec<f64>, plain: &[f64], rows: &[Row]) -> Vec<f64> {
    let mut early: Vec<usize> = (0..rates.len()).filter(|&i| plain[i] < rates[i]).collect();
    early = ascending(&early.iter().map(|&i| plain[i]).collect::<Vec<_>>())
        .into_iter()
        .map(|at| early[at])
        .collect();
    let (order, mut early) = (ascending(&rates), early.into_iter().peekable());
    let (mut extra, mut errors, mut raised) = (0.0, 0.0, Vec::with_capacity(rates.len()));
    for (listed, &feature) in (1..).map(f64::from).zip(&order) {
        while let Some(joining) = early.next_if(|&i| plain[i] <= rates[feature]) {
            (extra, errors) = (extra + 1.0, errors + rows[joining].lfdr);
        }
        if plain[feature] < rates[feature] {
            (extra, errors) = (extra - 1.0, errors - rows[feature].lfdr);
        }
        raised.push(((rates[feature] * listed + errors) / (listed + extra)).max(rates[feature]));
    }
    least_from_here(&order, raised, f64::INFINITY, rates)
}

/// The least level at which the e-BH procedure of Wang and Ramdas (2022) lists each feature.
pub(crate) fn e_bh(rows: &[Row], unseen: usize) -> Vec<f64> {
    benjamini_hochberg(
        &rows.iter().map(|row| row.information_bits.exp2().min(1.0)).collect::<Vec<_>>(),
        unseen,
    )
}
