//! Example 1's K(θ) for many θ at once, as a polynomial in e^(−|θ|).

use super::margins::{Margins, NEGLIGIBLE, WIDE};
use super::series::{REACH, Series};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::{greater, lesser};

/// The most values of θ at a time, and those that are worked on side by side.
pub(super) const BATCH: usize = 64;
const LANES: usize = 16;

/// From this null standard deviation on, the series is quicker than a sum over tables.
const LEAST_FOR_SERIES: f64 = 9.0;

/// Writes for each θ a count `anchor`, and ln E₀[e^(θ(X − anchor))], which is K(θ) rescaled to stay finite.
#[inline(always)]
pub(super) fn normalisers(
    margins: &Margins,
    thetas: &[f64],
    anchors: &mut [f64],
    found: &mut [f64],
) {
    let null_mode = margins.null_mode;
    anchors.fill(null_mode);
    // NaN marks what is still to do.
    found.fill(f64::NAN);
    if margins.null_deviation >= LEAST_FOR_SERIES {
        let series = Series::new(margins, thetas);
        for (thetas, found) in thetas.chunks(LANES).zip(found.chunks_mut(LANES)) {
            let sums = series.at(lanes::<LANES>(thetas));
            for ((found, sum), theta) in found.iter_mut().zip(sums).zip(thetas) {
                *found = if theta.abs() <= REACH { sum } else { f64::NAN };
            }
        }
    }
    let is_left = |found: &[f64]| found.iter().fold(false, |left, x| left | x.is_nan());
    if margins.null_deviation < WIDE && is_left(found) {
        Stretch::new(margins, thetas).normalisers(thetas, anchors, found);
    }
    if is_left(found) {
        let null_total = margins.ln_total(null_mode, 0.0);
        for ((found, mode), &theta) in found.iter_mut().zip(anchors).zip(thetas) {
            if found.is_nan() {
                *mode = margins.mode(theta);
                *found = margins.ln_weight(*mode, null_mode, 0.0) - null_total
                    + margins.ln_total(*mode, theta);
            }
        }
    }
}

/// Up to `N` values, filled up with the last.
#[inline(always)]
fn lanes<const N: usize>(values: &[f64]) -> [f64; N] {
    let filled = || std::array::from_fn(|lane| values[lane.min(values.len() - 1)]);
    values.first_chunk().copied().unwrap_or_else(filled)
}

/// The null weights of consecutive counts.
struct Stretch {
    weights: Vec<f64>,
    total: f64,
    ends: [End; 2],
}

#[derive(Clone, Copy)]
struct End {
    count: f64,
    /// For a sum below this, counts beyond the end would matter.
    least_sum: f64,
}

impl Stretch {
    /// Reaches out from the null's mode about as far as the `thetas` need.
    #[inline(always)]
    fn new(margins: &Margins, thetas: &[f64]) -> Self {
        let (mode, deviation) = (margins.null_mode, greater(margins.null_deviation, 1.0));
        let (low, high) = margins.ends();
        let (least, most) = thetas
            .iter()
            .fold((0.0, 0.0), |(least, most), &theta| (lesser(least, theta), greater(most, theta)));
        let reach = |room: f64, theta: f64| {
            lesser(room, 16.0 + deviation * lesser(9.5 + 1.3 * deviation * theta, 36.0)) as u32
                as usize
        };
        let (below, above) = (reach(mode - low, -least), reach(high - mode, most));
        // First each count's step from its neighbour nearer the mode, then their running products.
        let mut weights = vec![1.0; below + 1 + above];
        for (weight, x) in weights[..below].iter_mut().zip(1 - below as i32..) {
            *weight = margins.step(mode + f64::from(x), -1.0);
        }
        for (weight, x) in weights[below + 1..].iter_mut().zip(0..) {
            *weight = margins.step(mode + f64::from(x), 1.0);
        }
        let (kept_below, sum_below) = accumulate(weights[..below].iter_mut().rev());
        let (kept_above, sum_above) = accumulate(weights[below + 1..].iter_mut());
        weights.truncate(below + 1 + kept_above);
        if kept_below < below {
            weights.drain(..below - kept_below);
        }
        let end = |count: f64, last: f64, weight: f64| End {
            count,
            least_sum: if count == last { 0.0 } else { weight / NEGLIGIBLE },
        };
        let ends = [
            end(mode - kept_below as f64, low, weights[0]),
            end(mode + kept_above as f64, high, weights[weights.len() - 1]),
        ];
        Self { weights, total: 1.0 + sum_below + sum_above, ends }
    }

    /// Writes the [`normalisers`] that the stretch suffices for, each anchored at the end that its
    /// θ favours.
    #[inline(always)]
    fn normalisers(&self, thetas: &[f64], anchors: &mut [f64], found: &mut [f64]) {
        let mut start = 0;
        for side in thetas.chunk_by(|a, b| (*a < 0.0) == (*b < 0.0)) {
            for thetas in side.chunks(LANES) {
                let (anchors, found) = (&mut anchors[start..], &mut found[start..]);
                match thetas.len() {
                    ..=4 => self.side_by_side::<4>(thetas, anchors, found),
                    5..=8 => self.side_by_side::<8>(thetas, anchors, found),
                    _ => self.side_by_side::<LANES>(thetas, anchors, found),
                }
                start += thetas.len();
            }
        }
    }

    /// The same for up to `N` values of θ of one sign.
    #[inline(always)]
    fn side_by_side<const N: usize>(&self, thetas: &[f64], anchors: &mut [f64], found: &mut [f64]) {
        let rising = thetas[0] >= 0.0;
        let end = self.ends[usize::from(rising)];
        let mut odds = lanes::<N>(thetas);
        odds.iter_mut().for_each(|odds| *odds = exp(-odds.abs()));
        let mut sums = match rising {
            true => horner(self.weights.iter(), odds),
            false => horner(self.weights.iter().rev(), odds),
        };
        let per_total = self.total.recip();
        for sum in &mut sums {
            *sum = if *sum > end.least_sum { ln(*sum * per_total) } else { f64::NAN };
        }
        for ((found, anchor), sum) in found[..thetas.len()].iter_mut().zip(anchors).zip(sums) {
            (*anchor, *found) = if found.is_nan() { (end.count, sum) } else { (*anchor, *found) };
        }
    }
}

/// Turns steps into running products until these underflow. Returns how many, and their sum.
#[inline(always)]
fn accumulate<'a>(steps: impl Iterator<Item = &'a mut f64>) -> (usize, f64) {
    let (mut count, mut product, mut sum) = (0, 1.0, 0.0);
    for step in steps {
        product *= *step;
        if product < 1e-250 {
            break;
        }
        (*step, count, sum) = (product, count + 1, sum + product);
    }
    (count, sum)
}

/// A polynomial at several points, the constant last. Two terms a step halve the wait for each sum.
#[inline(always)]
fn horner<'a, const N: usize>(
    mut terms: impl ExactSizeIterator<Item = &'a f64>,
    xs: [f64; N],
) -> [f64; N] {
    let mut sums =
        [if terms.len() % 2 == 1 { terms.next().map_or(0.0, |first| *first) } else { 0.0 }; N];
    while let (Some(a), Some(b)) = (terms.next(), terms.next()) {
        for lane in 0..N {
            sums[lane] = sums[lane] * (xs[lane] * xs[lane]) + (a * xs[lane] + b);
        }
    }
    sums
}
