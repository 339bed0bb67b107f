//! The few loops that are worth compiling for each family.

use super::{Family, MAX_STATISTIC};
use crate::numeric::elementary::ln_1p;
use crate::numeric::{LANES, vectorised};

/// A family's methods, for many values at one call through a pointer.
pub(crate) trait Bulk: Family {
    /// The first of some `stats` that is too large, or no possible outcome.
    fn first_refused(&self, stats: &[f64]) -> Option<usize>;

    /// Folds some `stats`, and writes their normal `scores`.
    fn fold_and_score(&self, stats: &mut [f64], scores: &mut [f64]);

    /// Replaces each number of standard errors by the distance from the null to its θ, or if the
    /// family gives none by what is `measured`.
    fn shifts_at(&self, effects: &mut [f64], measured: &dyn Fn(f64) -> f64);
}

impl<F: Family> Bulk for F {
    fn first_refused(&self, stats: &[f64]) -> Option<usize> {
        stats.iter().position(|&stat| !(stat.abs() <= MAX_STATISTIC && self.admits(stat)))
    }

    fn fold_and_score(&self, stats: &mut [f64], scores: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || {
                for (stat, score) in stats.iter_mut().zip(scores) {
                    *stat = self.fold(*stat);
                    *score = self.normal_score(*stat).unwrap_or(f64::INFINITY);
                }
            },
        );
    }

    fn shifts_at(&self, effects: &mut [f64], measured: &dyn Fn(f64) -> f64) {
        let shift = |effect| {
            self.theta_at(effect).map_or_else(|| measured(effect), |theta| theta - self.null())
        };
        match effects {
            [effect] => *effect = shift(*effect),
            _ => vectorised(
                #[inline(always)]
                || effects.iter_mut().for_each(|effect| *effect = shift(*effect)),
            ),
        }
    }
}

/// Fills the table of [`Family::ln_ratios`] by the `ratios` of several statistics and θ at a time.
#[inline(always)]
pub(super) fn fill_lanes(
    stats: &[f64],
    thetas: &[f64],
    out: &mut [f64],
    ratios: impl Fn([f64; LANES], [f64; LANES]) -> [f64; LANES],
) {
    let mut pairs = thetas.iter().flat_map(|&theta| stats.iter().map(move |&stat| (stat, theta)));
    vectorised(
        #[inline(always)]
        || {
            for out in out.chunks_mut(LANES) {
                let [mut stats, mut thetas] = [[0.0; LANES]; 2];
                for (lane, pair) in (0..LANES).zip(&mut pairs) {
                    (stats[lane], thetas[lane]) = pair;
                }
                out.iter_mut().zip(ratios(stats, thetas)).for_each(|(out, ratio)| *out = ratio);
            }
        },
    );
}

/// The logarithm of a power series at some `xs`. It starts at 1, and a `step` from term n gives the next.
#[inline(always)]
pub(super) fn ln_series<const N: usize>(xs: [f64; N], step: impl Fn(f64) -> f64) -> [f64; N] {
    let (mut sums, mut terms, mut n) = ([0.0; N], [1.0; N], 0.0);
    while (0..N).fold(false, |counts, lane| counts | (terms[lane] > 1e-17 * sums[lane])) {
        for _ in 0..4 {
            let step = step(n);
            for lane in 0..N {
                terms[lane] *= xs[lane] * step;
                sums[lane] += terms[lane];
            }
            n += 1.0;
        }
        // A finished term would go on to become subnormal, and slow.
        (0..N).for_each(|lane| {
            terms[lane] = if terms[lane] > 1e-30 * sums[lane] { terms[lane] } else { 0.0 }
        });
    }
    sums.iter_mut().for_each(|sum| *sum = ln_1p(*sum));
    sums
}
