//! Order statistics of the features.

use crate::numeric::sort::ascending;
use crate::numeric::{middle_pair, total};

/// The average rank of each value, scaled to the interval from −2 to 2.
pub fn scale_ranks(values: &[f64]) -> Vec<f64> {
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for ties in ascending(values).chunk_by(|&a, &b| values[a] == values[b]) {
        let rank = 2.0 * (2 * below + ties.len() + 1) as f64 / (values.len() + 1) as f64 - 2.0;
        ties.iter().for_each(|&index| ranks[index] = rank);
        below += ties.len();
    }
    ranks
}

/// At most `size` evenly spaced `items`.
pub fn select_evenly(items: &[usize], size: usize) -> Vec<usize> {
    let size = size.min(items.len());
    Vec::from_fn(size, |index| items[(2 * index + 1) * items.len() / (2 * size)])
}

/// The median of the values that are not NaN, or NaN if there are none.
pub fn compute_median(values: impl IntoIterator<Item = f64>) -> f64 {
    let present = values.into_iter().filter(|value| !value.is_nan()).collect();
    middle_pair(present).map_or(f64::NAN, |[low, high]| low.midpoint(high))
}

/// The order statistic of nonempty `values` below which this `fraction` of them lies.
pub fn select_quantile(values: &mut [f64], fraction: f64) -> f64 {
    let rank = (fraction * (values.len() - 1) as f64).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The mean of the values that are not NaN, and their number.
#[inline(always)]
pub fn compute_observed_mean(values: &[f64]) -> (f64, usize) {
    let count = total(values, |value| if value.is_nan() { 0.0 } else { 1.0 });
    let share = count.recip();
    (total(values, |value| if value.is_nan() { 0.0 } else { value * share }), count as usize)
}
