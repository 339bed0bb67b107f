//! Numerical tools. Nothing here knows any statistics.

pub(crate) mod chebyshev;
pub(crate) mod cholesky;
pub(crate) mod elementary;
pub(crate) mod gamma;
pub(crate) mod gauss;
pub(crate) mod maximum;
pub(crate) mod orthonormal;
pub(crate) mod parallel;
pub(crate) mod polynomial;
pub(crate) mod power;
pub(crate) mod sort;
pub(crate) mod triangular;

/// The relative error of a computed log-likelihood: some tens of units in the last place.
pub(crate) const ROUNDING: f64 = 1e-14;

/// Runs `work` compiled for the widest vector instructions that this processor has.
///
/// Mark the closure `#[inline(always)]`. No operation is fused or reordered, so every
/// instruction set gives the same bits.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => work())
}

/// Independent partial results per loop step: enough to fill the vector units.
pub(crate) const LANES: usize = 8;

/// Applies a `function` without branches to each value, in whole vectors however few they are.
#[inline(always)]
pub(crate) fn map_in_place(values: &mut [f64], function: impl Fn(f64) -> f64) {
    vectorised(
        #[inline(always)]
        || {
            let (whole, rest) = values.split_at_mut(values.len() / LANES * LANES);
            let mut padded = [0.0; LANES];
            let lanes = if rest.is_empty() { 0 } else { LANES };
            padded[..rest.len()].copy_from_slice(rest);
            for values in [whole, &mut padded[..lanes]] {
                for value in values {
                    *value = function(*value);
                }
            }
            rest.copy_from_slice(&padded[..rest.len()]);
        },
    );
}

/// Sums the `K` quantities that `terms` makes of each pair, in a fixed order that vectorises.
#[inline(always)]
pub(crate) fn sums<const K: usize>(
    left: &[f64],
    right: &[f64],
    terms: impl Fn(f64, f64) -> [f64; K],
) -> [f64; K] {
    const BLOCK: usize = 16 * LANES;
    let mut totals = [[0.0; LANES]; K];
    let mut block = [[0.0; BLOCK]; K];
    for (left, right) in left.chunks(BLOCK).zip(right.chunks(BLOCK)) {
        let len = left.len().min(right.len()).min(BLOCK);
        for i in 0..len {
            let terms = terms(left[i], right[i]);
            for k in 0..K {
                block[k][i] = terms[k];
            }
        }
        for (total, block) in totals.iter_mut().zip(&mut block) {
            let padded = len.next_multiple_of(LANES);
            block[len..padded].fill(0.0);
            for lanes in block[..padded].as_chunks::<LANES>().0 {
                for lane in 0..LANES {
                    total[lane] += lanes[lane];
                }
            }
        }
    }
    totals.map(|lanes| lanes.iter().sum())
}

/// The sum of a `term` of each value, in a fixed order that vectorises.
#[inline(always)]
pub(crate) fn total(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let ((whole, rest), mut sums) = (values.as_chunks::<LANES>(), [0.0; LANES]);
    for lanes in whole {
        for lane in 0..LANES {
            sums[lane] += term(lanes[lane]);
        }
    }
    let sum =
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    rest.iter().fold(sum, |sum, &value| sum + term(value))
}

/// √(x² + y²), by the slow and careful way only where the squares leave the range.
#[inline(always)]
pub(crate) fn hypot(x: f64, y: f64) -> f64 {
    let square = x * x + y * y;
    if (1e-280..1e280).contains(&square) { square.sqrt() } else { x.hypot(y) }
}

/// ln Σ eˣ.
pub(crate) fn ln_sum(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = values.clone().fold(f64::MIN, f64::max);
    top + values.map(|value| (value - top).exp()).sum::<f64>().ln()
}

/// The two middle values, which are one and the same if their number is odd.
pub(crate) fn middle_pair(mut values: Vec<f64>) -> Option<[f64; 2]> {
    let last = values.len().checked_sub(1)?;
    let select = |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
    Some([last / 2, last.div_ceil(2)].map(select))
}

/// The least and the greatest of some values, NaN aside.
#[inline(always)]
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    let (mut low, mut high) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let (whole, rest) = values.as_chunks::<LANES>();
    for lanes in whole {
        for lane in 0..LANES {
            (low[lane], high[lane]) =
                (lesser(low[lane], lanes[lane]), greater(high[lane], lanes[lane]));
        }
    }
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    for lane in 0..LANES {
        (least, most) = (lesser(least, low[lane]), greater(most, high[lane]));
    }
    rest.iter()
        .fold((least, most), |(least, most), &value| (lesser(least, value), greater(most, value)))
}

/// `f64::max` in one instruction. A NaN on the left stays NaN.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a < b { b } else { a }
}

/// `f64::min` in one instruction. A NaN on the left stays NaN.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a > b { b } else { a }
}
