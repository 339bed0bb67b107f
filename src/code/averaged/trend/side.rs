//! What is known of each feature before its statistic is seen: a covariate, and its precision.

use crate::family::{Families, Family, stated_error};
use crate::numeric::parallel;
use crate::numeric::sort::sort_by_key;
use crate::statistics::Unseen;

/// Positions along a covariate run from minus this to this.
const REACH: f64 = 2.0;
/// No standard error counts as more octaves than this from the usual one.
const MOST_OCTAVES: f64 = 12.0;

/// What a reduction knows of its features beyond their families.
#[derive(Clone, Debug, Default)]
pub(crate) struct Known<'a> {
    /// NaN where it is missing.
    pub covariate: Option<Vec<f64>>,
    /// Standard errors that say nothing of a null statistic, where the families' own do.
    pub errors: Option<Vec<f64>>,
    /// NaN where the family gives none.
    pub p_values: Option<&'a [f64]>,
    pub unseen: Option<Unseen>,
}

/// Where one feature stands among the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Place {
    /// x: its position along the covariate, or failing one its precision.
    pub position: f64,
    /// u: the octaves by which its standard error exceeds the usual one.
    pub error: f64,
}

/// Every feature's place.
#[derive(Clone, Debug)]
pub(crate) struct Side {
    pub(super) places: Vec<Place>,
    /// Whether the positions are the ranks of a covariate.
    pub(crate) has_covariate: bool,
    /// From 0 to 1, as the positions and the errors differ enough for a trend to mean anything.
    pub(super) variety: Place,
    /// log₂ of the usual standard error.
    centre: f64,
}

impl Side {
    /// `None` if the features are all but alike, or some are unseen and so have no place.
    pub(crate) fn new(families: &Families, len: usize, known: &Known) -> Option<Self> {
        if known.unseen.is_some() {
            return None;
        }
        let ranks = known.covariate.as_deref().map(ranks);
        let ranks = ranks.filter(|ranks| variety(ranks.iter().copied()) > 0.0);
        let error = |feature: usize| match &known.errors {
            Some(errors) => errors[feature],
            None => standard_error(families.of(feature)),
        };
        if ranks.is_none() && known.errors.is_none() && !differs(families, error) {
            return None;
        }
        let octaves = parallel::tabulate(len, |feature| error(feature).log2());
        let finite = || octaves.iter().filter(|octaves| octaves.is_finite());
        let centre = finite().sum::<f64>() / finite().count() as f64;
        let place = |feature: usize| {
            let place = Place::by_precision(octaves[feature] - centre);
            Place { position: ranks.as_ref().map_or(place.position, |x| x[feature]), ..place }
        };
        let places = parallel::tabulate(len, place);
        let variety = Place {
            position: variety(places.iter().map(|place| place.position)),
            error: variety(places.iter().map(|place| place.error)),
        };
        let has_covariate = ranks.is_some();
        (variety != Place::default()).then_some(Self { places, has_covariate, variety, centre })
    }

    /// The place of a new feature, which has a design and no covariate.
    pub(super) fn place_of(&self, family: &dyn Family) -> Place {
        Place::by_precision(standard_error(family).log2() - self.centre)
    }
}

impl Place {
    /// Unlike a rank, this moves little when a design changes little.
    fn by_precision(octaves: f64) -> Self {
        let error = if octaves.is_nan() { 0.0 } else { octaves.clamp(-MOST_OCTAVES, MOST_OCTAVES) };
        Self { position: -REACH * error / error.hypot(REACH), error }
    }
}

/// NaN if the family gives none.
pub(crate) fn standard_error(family: &dyn Family) -> f64 {
    stated_error(family).unwrap_or(f64::NAN)
}

fn differs(families: &Families, value: impl Fn(usize) -> f64 + Sync) -> bool {
    let first = value(0).to_bits();
    !parallel::filter(families.distinct(), |feature| value(feature).to_bits() != first).is_empty()
}

/// Ranks spread evenly over ±[`REACH`]. Ties share theirs, and a missing value takes the middle.
fn ranks(values: &[f64]) -> Vec<f64> {
    let present = values.iter().copied().zip(0..).filter(|(value, _)| !value.is_nan());
    let mut sorted: Vec<(f64, usize)> = present.collect();
    sort_by_key(&mut sorted, |&(value, _)| value);
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for ties in sorted.chunk_by(|a, b| a.0 == b.0) {
        let rank = REACH * ((2 * below + ties.len()) as f64 / sorted.len() as f64 - 1.0);
        ties.iter().for_each(|&(_, feature)| ranks[feature] = rank);
        below += ties.len();
    }
    ranks
}

/// Rises with the standard deviation, so that one missing value does not switch trends on.
fn variety(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    const NONE_AND_FULL: [f64; 2] = [0.03, 0.25];
    let ([none, full], len) = (NONE_AND_FULL, values.len() as f64);
    let mean = values.clone().sum::<f64>() / len;
    let deviation = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / len).sqrt();
    ((deviation - none) / (full - none)).clamp(0.0, 1.0)
}
