//! Recognises tables whose scale the user has to state.

use super::ranks::{compute_median, select_quantile};
use crate::error::{Error, Result};
use crate::numeric::extremes;

/// No logarithm of an intensity exceeds this, and the lowest 1% of counts do not.
const MAX_LOG: f64 = 100.0;
/// Few logarithms of detected intensities are below this.
const MIN_LOG: f64 = 8.0;
/// Integers up to this are scores.
const MAX_SCORE: f64 = 10.0;
/// (q95 − q50) / (q50 − q05) is 1 for a symmetric distribution, and 3 for a log-normal with SD 0.67.
const MIN_TAIL_RATIO: f64 = 3.0;
/// q95 / q05. Over a narrower range, such as that of Ct values, the logarithm is nearly linear.
const MIN_RANGE_RATIO: f64 = 4.0;
/// The 5% and 95% quantiles then each have 5 values beyond them.
const MIN_VALUE_COUNT: usize = 100;
/// Fewer features may each have their own unit.
pub const MIN_POOLED_FEATURES: usize = 20;
/// So many features of large integers, or four times as many of any, are counts or intensities.
const MIN_COUNT_FEATURES: usize = 50;
/// Sample totals that agree within this fraction were scaled to a constant.
const MAX_TOTAL_SPREAD: f64 = 1e-3;

/// Rejects row-major `values` that look like counts or unlogged intensities. They are a sample of
/// the rows of a table with `feature_count` features.
pub fn check_scale(values: &[f64], width: usize, feature_count: usize) -> Result<()> {
    let (min, max) = extremes(values);
    let are_integers = values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    if min < 0.0 || max <= 0.0 || are_integers && max <= MAX_SCORE {
        return Ok(());
    }
    let mut needs_transform = is_strongly_skewed(values, width);
    if are_integers {
        let mut positive: Vec<f64> = values.iter().copied().filter(|&value| value > 0.0).collect();
        let min_features = if select_quantile(&mut positive, 0.95) > MAX_LOG {
            MIN_COUNT_FEATURES
        } else {
            4 * MIN_COUNT_FEATURES
        };
        needs_transform |= feature_count >= min_features;
        (!needs_transform || select_quantile(&mut positive, 0.01) > MAX_LOG)
            .ok_or(Error::Counts)?;
    }
    check_zeros(values)?;
    (!needs_transform).ok_or(Error::Skewed)
}

/// Rejects zeros that seem to stand for missing intensities.
pub fn check_zeros(values: &[f64]) -> Result<()> {
    if !values.contains(&0.0) {
        return Ok(());
    }
    let are_small = are_frequent(values, |value| value <= MIN_LOG);
    // Among counts a 0 is a value like the 1 beside it.
    let are_counts = || are_small && !values.iter().any(|value| value.fract().abs() > 0.0);
    match are_unlogged(values) {
        true if !are_counts() => Err(Error::Zeros { are_logged: false }),
        false if !are_small => Err(Error::Zeros { are_logged: true }),
        _ => Ok(()),
    }
}

pub fn are_unlogged(values: &[f64]) -> bool {
    values.iter().any(|&value| value > MAX_LOG && value.is_finite())
        && !are_frequent(values, |value| value < 0.0)
}

pub fn look_logged(values: &[f64], width: usize) -> bool {
    values.len() >= MIN_VALUE_COUNT
        && extremes(values).1 <= MAX_LOG
        && !is_strongly_skewed(values, width)
}

/// Whether every sample's values have the same sum, as proportions do.
pub fn has_constant_totals(values: &[f64], width: usize) -> bool {
    let totals = Vec::from_fn(width, |sample| {
        values[sample..].iter().step_by(width).filter(|it| !it.is_nan()).sum::<f64>()
    });
    let (min, max) = extremes(&totals);
    extremes(values).0 >= 0.0 && max - min <= MAX_TOTAL_SPREAD * max
}

/// Whether at least a tenth of the nonzero values satisfy `predicate`.
fn are_frequent(values: &[f64], predicate: impl Fn(f64) -> bool) -> bool {
    let nonzero = || values.iter().filter(|value| value.abs() > 0.0);
    10 * nonzero().filter(|&&value| predicate(value)).count() >= nonzero().count()
}

/// Whether the positive values have a long right tail and a wide range.
fn is_strongly_skewed(values: &[f64], width: usize) -> bool {
    let mut positive = Vec::with_capacity(values.len());
    for row in values.chunks(width).map(|cells| cells.iter().copied().filter(|&value| value > 0.0))
    {
        let unit = if values.len() < MIN_POOLED_FEATURES * width {
            compute_median(row.clone())
        } else {
            1.0
        };
        positive.extend(row.map(|value| value / unit));
    }
    positive.len() >= MIN_VALUE_COUNT && {
        let [low, middle, high] =
            [0.05, 0.5, 0.95].map(|fraction| select_quantile(&mut positive, fraction));
        high - middle >= MIN_TAIL_RATIO * (middle - low) && high >= MIN_RANGE_RATIO * low
    }
}
