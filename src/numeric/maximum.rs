//! Maxima of a function that can only be sampled.

use super::chebyshev::{Chebyshev, stretch};
use super::{ROUNDING, parallel};

/// The index of the greatest value; the last of equals.
pub(crate) fn highest(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

/// The one peak between `low` and `high`, to within `error` in value: closes in until a
/// polynomial fits, or a kink is pinned down.
pub(crate) fn climb<E>(
    values_at: impl Fn(&[f64; 16]) -> Result<[f64; 16], E>,
    [mut low, mut high]: [f64; 2],
    error: f64,
) -> Result<(f64, f64), E> {
    /// Against how far the polynomial moves; it places the peak to about ten digits.
    const MISFIT: f64 = 1e-11;
    let finest = 1e-12 * (high - low) + 64.0 * f64::EPSILON * low.abs().max(high.abs());
    loop {
        let nodes = Chebyshev::nodes(low, high);
        let values = values_at(&nodes)?;
        let (series, top) = (Chebyshev::through(&values), highest(values.into_iter()));
        let noise = ROUNDING * (1.0 + values[top].abs());
        if series.tail() <= error / 10.0 + MISFIT * series.swing() + noise {
            let peak = series.polynomial().maximum(-1.0, 1.0);
            return Ok((stretch(peak.x, low, high), peak.value));
        }
        if high - low <= finest {
            return Ok((nodes[top], values[top]));
        }
        (low, high) = (nodes[top.saturating_sub(1)], nodes[(top + 1).min(15)]);
    }
}

/// Samples a function on a rising `grid`, and then halves each gap in which the slopes nearby
/// could lift it above the best value by over a share `tolerance`. Returns every `(x, value)`.
pub(crate) fn refine<E: Send>(
    function: impl Fn(f64) -> Result<f64, E> + Sync,
    mut grid: Vec<f64>,
    tolerance: f64,
) -> Result<Vec<(f64, f64)>, E> {
    /// Bounds on the work, which only a noisy function meets.
    const ROUNDS: usize = 64;
    const GAPS: usize = 24;
    let mut samples: Vec<(f64, f64)> = Vec::new();
    for _ in 0..ROUNDS {
        for sample in parallel::map(grid, |x| Ok((x, function(x)?))) {
            samples.push(sample?);
        }
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let best = samples[highest(samples.iter().map(|sample| sample.1))].1;
        let slope = |pair: &[(f64, f64)]| ((pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0)).abs();
        let promising = (1..samples.len()).filter_map(|k| {
            let ((low, left), (high, right)) = (samples[k - 1], samples[k]);
            let nearby = &samples[k.saturating_sub(2)..samples.len().min(k + 2)];
            let rise = (high - low) * nearby.windows(2).map(slope).fold(0.0, f64::max);
            let (ceiling, middle) = (left.max(right) + rise, low.midpoint(high));
            let could_win = ceiling > best + tolerance * (1.0 + best.abs());
            (could_win && low < middle && middle < high).then_some((ceiling, middle))
        });
        let mut gaps: Vec<(f64, f64)> = promising.collect();
        gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        grid = gaps.into_iter().take(GAPS).map(|(_, middle)| middle).collect();
        if grid.is_empty() {
            break;
        }
    }
    Ok(samples)
}

/// Where a falling function crosses 0 between `low` and `high`, by bisection.
pub(crate) fn crossing(function: impl Fn(f64) -> f64, [mut low, mut high]: [f64; 2]) -> f64 {
    for _ in 0..64 {
        let middle = low.midpoint(high);
        if function(middle) > 0.0 { low = middle } else { high = middle }
    }
    high
}

/// A local minimum of `function` between `low` and `high`, by the method of Brent (1973).
pub(crate) fn minimize_scalar(
    mut function: impl FnMut(f64) -> f64,
    [mut low, mut high]: [f64; 2],
    tolerance: f64,
) -> f64 {
    const GOLDEN_SECTION: f64 = 0.381_966_011_250_105_1;
    let start = low + GOLDEN_SECTION * (high - low);
    // The three lowest points so far, from the lowest on, and the last two steps.
    let (mut points, mut steps) = ([(start, function(start)); 3], [0.0_f64; 2]);
    loop {
        let [(x, value), (second, second_value), (third, third_value)] = points;
        if (x - low).max(high - x) <= 2.0 * tolerance {
            return x;
        }
        let (left, right) =
            ((x - second) * (value - third_value), (x - third) * (value - second_value));
        let parabolic = ((x - third) * right - (x - second) * left) / (2.0 * (left - right));
        let is_inside = low + tolerance < x + parabolic && x + parabolic < high - tolerance;
        let larger_side = if x < low.midpoint(high) { high - x } else { low - x };
        steps = match is_inside && parabolic.abs() < steps[1].abs() / 2.0 {
            true => [parabolic, steps[0]],
            false => [GOLDEN_SECTION * larger_side, larger_side],
        };
        let next = x + if steps[0].abs() >= tolerance {
            steps[0]
        } else {
            tolerance.copysign(larger_side)
        };
        let point = (next, function(next));
        if point.1 <= value {
            *(if next < x { &mut high } else { &mut low }) = x;
            points = [point, points[0], points[1]];
        } else {
            *(if next < x { &mut low } else { &mut high }) = next;
            if point.1 <= second_value || second == x {
                points = [points[0], point, points[1]];
            } else if point.1 <= third_value || third == x || third == second {
                points[2] = point;
            }
        }
    }
}
