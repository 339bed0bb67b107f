//! How much the other features count as witnesses when they are correlated.

use crate::statistics::{Model, Statistics};

/// What two features say of a hypothesis is correlated by this share of r², rising to all of it as
/// r nears 1. It is more where signs count, since noise can shift all statistics one way.
const SHARE: f64 = 0.5;
const SHARE_WITH_SIGNS: f64 = 0.8;

/// The root-mean-square correlation taken for bare statistics. Real panels have 0.17 to 0.5.
pub(crate) const TYPICAL_CORRELATION: f64 = 0.25;

/// The correlation between features that the averaged code allowed for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Correlation {
    /// The root of the mean squared correlation over all pairs of features.
    pub value: f64,
    /// Where that value came from.
    pub source: CorrelationSource,
    /// How many independent features would say as much about the panel as all of these.
    pub effective_features: f64,
}

/// Where a [`Correlation`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum CorrelationSource {
    /// It was set with [`Coder::correlation`](crate::Coder::correlation).
    Stated,
    /// It was measured from the residuals of a raw table.
    Measured,
    /// It is a typical one, as there was nothing to measure it from.
    Assumed,
}

impl Correlation {
    /// That of some `statistics`, if it is `known`.
    pub(crate) fn new(known: Option<(f64, CorrelationSource)>, statistics: &Statistics) -> Self {
        let (value, source) = known.unwrap_or((TYPICAL_CORRELATION, CorrelationSource::Assumed));
        let size = (statistics.len() + statistics.unseen()) as f64;
        Self { value, source, effective_features: size * power(value, size, &statistics.model) }
    }

    /// τ, for the number of `features` that this was worked out for.
    pub(crate) fn power(&self, features: usize) -> f64 {
        self.effective_features / features as f64
    }
}

/// τ, the power to which each of this many `features` has its likelihood raised.
fn power(correlation: f64, features: f64, model: &Model) -> f64 {
    let share = if model.low < model.null { SHARE_WITH_SIGNS } else { SHARE };
    let square = correlation * correlation;
    (1.0 + (features - 1.0) * square * (share + (1.0 - share) * square)).recip()
}
