//! Hypothesis weights, and p-values that stay valid however wrong they and the variance prior are.
//!
//! Under the null, the split of a feature's total sum of squares between hypothesis and residual is
//! independent of that total. So features may be ranked by any score of the two, and the expected
//! number of nulls above a score is known exactly. A p-value is that number over the feature count.

use super::ranks::{scale_ranks, select_evenly};
use super::tail::compute_ratio_tail;
use crate::decide::LARGE_P;
use crate::family::tails::normal_quantile;
use crate::numeric::elementary::{exp, ln_1p};
use crate::numeric::sort::ascending;
use crate::numeric::{ln_sum, parallel, sums, vectorised};

/// The prior of the slope of an effect's log odds over the rank of the variance: slope, probability.
const SLOPE_PRIOR: [(f64, f64); 7] =
    [(0.0, 0.4), (0.3, 0.15), (0.6, 0.15), (1.0, 0.1), (1.5, 0.05), (-0.3, 0.1), (-0.6, 0.05)];
const MEAN_LOG_ODDS: [f64; 7] = [-4.0, -3.0, -2.0, -1.0, 0.0, 1.0, 2.0];
const SLOPE_SUBSET_SIZE: usize = 2048;
/// The standard deviation of a non-null z, in learning the slope.
const ALTERNATIVE_SCALE: f64 = 2.5;
const MAX_Z: f64 = 10.0;
/// Bounds the loss from a wrong slope.
const MIN_WEIGHT: f64 = 0.2;
/// One feature stands for a block of 1 + rank / `BLOCK_GROWTH` similar ones.
const BLOCK_GROWTH: usize = 8;
/// A typical threshold of a list, at which the estimate of π0 is weighted.
const REFERENCE_P: f64 = 0.02;

/// What is known of one feature's variance.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct VarianceSums {
    pub residual: f64,
    /// The prior's variance times its df.
    pub prior: f64,
    /// The df of `residual`.
    pub df: f64,
}

/// The variance model of a table.
#[derive(Debug)]
pub(crate) struct Calibration {
    /// For each feature, tested or not.
    pub features: Vec<VarianceSums>,
    pub prior_df: f64,
    /// The numerator df.
    pub rank: f64,
    pub correlation: f64,
    pub min_null_proportion: f64,
    pub has_counts: bool,
}

/// The p-values, and Storey's estimate of π0 among the features that are likely to be listed.
pub(crate) struct CalibratedTests {
    pub p_values: Vec<f64>,
    pub null_proportion: f64,
}

/// One feature's test, and its weight.
#[derive(Clone, Copy)]
struct WeightedTest {
    sums: VarianceSums,
    hypothesis: f64,
    /// Half of the moderated df.
    exponent: f64,
    ln_weight: f64,
}

impl WeightedTest {
    fn sum_total(&self) -> f64 {
        self.hypothesis + self.sums.residual
    }

    fn compute_ordinary_p(&self, rank: f64) -> f64 {
        compute_ratio_tail(self.hypothesis / self.sums.residual, rank, self.sums.df)
    }

    fn compute_moderated_p(&self, rank: f64) -> f64 {
        compute_ratio_tail(
            self.hypothesis / (self.sums.residual + self.sums.prior),
            rank,
            2.0 * self.exponent,
        )
    }

    /// About minus the logarithm of the moderated p-value over the weight.
    fn compute_score(&self) -> f64 {
        self.ln_weight
            + self.exponent * (self.hypothesis / (self.sums.residual + self.sums.prior)).ln_1p()
    }

    /// The score if the whole sum of squares were the hypothesis's.
    fn compute_max_score(&self) -> f64 {
        self.ln_weight + self.exponent * (self.sum_total() / self.sums.prior).min(1e12).ln_1p()
    }

    /// P(score ≥ `threshold`) under the null, given the total sum of squares.
    fn compute_null_tail(&self, threshold: f64, rank: f64) -> f64 {
        let hypothesis = -((self.ln_weight - threshold) / self.exponent).exp_m1()
            * (self.sum_total() + self.sums.prior);
        let residual = match self.sums.prior {
            0.0 => ((self.ln_weight - threshold) / self.exponent).exp() * self.sum_total(),
            _ => self.sum_total() - hypothesis,
        };
        if residual > 0.0 {
            compute_ratio_tail(hypothesis / residual, rank, self.sums.df)
        } else {
            0.0
        }
    }
}

impl Calibration {
    /// From the index and moderated F of each tested feature. One with F = 0 has p = 1 and adds no
    /// null probability, which conditions a test on its estimate lying outside the null set.
    pub fn calibrate_tests(&self, statistics: &[(usize, f64)]) -> CalibratedTests {
        let mut tests = parallel::tabulate(statistics.len(), |position| {
            let (sums, f) = (self.features[statistics[position].0], statistics[position].1);
            let df = sums.df + self.prior_df;
            let hypothesis =
                (f.min(1e100) * self.rank * (sums.residual + sums.prior) / df).min(1e300);
            WeightedTest { sums, hypothesis, exponent: df / 2.0, ln_weight: 0.0 }
        });
        self.assign_weights(&mut tests);
        let active: Vec<WeightedTest> =
            tests.iter().copied().filter(|test| test.hypothesis > 0.0).collect();
        if active.is_empty() {
            return CalibratedTests { p_values: vec![1.0; tests.len()], null_proportion: 1.0 };
        }
        let (scores, ln_tails) = self.tabulate_null(&active, tests.len());
        let p_values = parallel::tabulate(tests.len(), |position| match tests[position] {
            test if test.hypothesis > 0.0 => {
                interpolate_value(&scores, &ln_tails, test.compute_score()).exp().min(1.0)
            }
            _ => 1.0,
        });
        let surprises: Vec<f64> = ln_tails.iter().map(|ln_tail| -ln_tail).collect();
        let threshold = interpolate_value(&surprises, &scores, -REFERENCE_P.ln());
        CalibratedTests {
            p_values,
            null_proportion: self.estimate_null_proportion(&active, threshold),
        }
    }

    /// Weights trend with the rank of the total mean square.
    fn assign_weights(&self, tests: &mut [WeightedTest]) {
        let totals: Vec<f64> =
            tests.iter().map(|test| test.sum_total() / (test.sums.df + self.rank)).collect();
        // The slope is learned from the residual variance, of which a null's moderated p-value is
        // independent. An effect inflates the total, and would bias a slope that is learned from that.
        let variances: Vec<f64> =
            tests.iter().map(|test| test.sums.residual / test.sums.df).collect();
        let slope =
            self.estimate_slope(&variances, |index| tests[index].compute_moderated_p(self.rank));
        // Small biases show first in the most precise features, so those get no extra weight. Among
        // counts they are the ones with enough reads.
        let slope = if self.has_counts { slope } else { slope.max(0.0) };
        let odds: Vec<f64> =
            scale_ranks(&totals).into_iter().map(|rank| exp(slope * rank)).collect();
        let scale = (1.0 - MIN_WEIGHT) * odds.len() as f64 / odds.iter().sum::<f64>();
        tests
            .iter_mut()
            .zip(odds)
            .for_each(|(test, odds)| test.ln_weight = (MIN_WEIGHT + scale * odds).ln());
    }

    /// The posterior mean slope of an effect's log odds over the rank of the `covariate`.
    fn estimate_slope(&self, covariate: &[f64], compute_p: impl Fn(usize) -> f64) -> f64 {
        let compute_likelihood_ratio = |&index: &usize| {
            let z = normal_quantile(compute_p(index)).min(MAX_Z);
            (z * z / 2.0 * (1.0 - ALTERNATIVE_SCALE.powi(-2))).exp() / ALTERNATIVE_SCALE
        };
        let subset = select_evenly(&ascending(covariate), SLOPE_SUBSET_SIZE);
        let ratios = &subset.iter().map(compute_likelihood_ratio).collect::<Vec<_>>();
        let ranks = &scale_ranks(&subset.iter().map(|&index| covariate[index]).collect::<Vec<_>>());
        let square = self.correlation.powi(2);
        let tempering =
            (1.0 + (ratios.len() as f64 - 1.0) * (square + square * square) / 2.0).sqrt().recip();
        let ln_posterior = SLOPE_PRIOR.map(|(slope, probability)| {
            let ln_likelihoods = MEAN_LOG_ODDS.map(|mean| {
                vectorised(
                    #[inline(always)]
                    || {
                        sums(ratios, ranks, |ratio, rank| {
                            [ln_1p((ratio - 1.0) / (1.0 + exp(-mean - slope * rank)))]
                        })[0]
                    },
                )
            });
            probability.ln() + ln_sum(ln_likelihoods.into_iter().map(|value| value * tempering))
        });
        let ln_total = ln_sum(ln_posterior.into_iter());
        SLOPE_PRIOR
            .iter()
            .zip(ln_posterior)
            .map(|((slope, _), value)| slope * (value - ln_total).exp())
            .sum()
    }

    /// Rising scores, and at each the logarithm of the mean null tail over all `feature_count` features.
    fn tabulate_null(&self, active: &[WeightedTest], feature_count: usize) -> (Vec<f64>, Vec<f64>) {
        let next_start = |&start: &usize| {
            Some(start + 1 + start / BLOCK_GROWTH).filter(|&next| next < active.len())
        };
        let starts: Vec<usize> =
            std::iter::successors(Some(0), next_start).chain([active.len()]).collect();
        // The rank from the top of each block's middle feature, and its size.
        let blocks = || {
            starts.array_windows().map(|[start, end]| ((start + end - 1) / 2, (end - start) as f64))
        };
        let rank_by = |key: fn(&WeightedTest) -> f64| {
            ascending(&parallel::tabulate(active.len(), |index| -key(&active[index])))
        };
        let (by_score, by_max_score) = parallel::join(
            active.len(),
            || rank_by(WeightedTest::compute_score),
            || rank_by(WeightedTest::compute_max_score),
        );
        let ranks = blocks().map(|block| block.0).chain([active.len() - 1]);
        let mut scores: Vec<f64> =
            ranks.rev().map(|rank| active[by_score[rank]].compute_score()).collect();
        scores.dedup();
        let compute_ln_tail = |&score: &f64| {
            let tails = blocks().map(|(rank, size)| {
                size * active[by_max_score[rank]].compute_null_tail(score, self.rank)
            });
            (tails.sum::<f64>() / feature_count as f64).max(1e-300).ln()
        };
        let ln_tails = scores.iter().map(compute_ln_tail).collect();
        (scores, ln_tails)
    }

    /// Storey's estimate from the ordinary p-values, each weighted by its null tail at `threshold`.
    fn estimate_null_proportion(&self, active: &[WeightedTest], threshold: f64) -> f64 {
        let terms = parallel::tabulate(active.len(), |index| {
            let test = &active[index];
            (
                test.compute_null_tail(threshold, self.rank).max(1e-300),
                test.compute_ordinary_p(self.rank) > LARGE_P,
            )
        });
        let large: f64 = terms.iter().filter(|term| term.1).map(|term| term.0).sum();
        let weights = || terms.iter().map(|term| term.0);
        ((large + weights().fold(0.0, f64::max)) / weights().sum::<f64>() / (1.0 - LARGE_P))
            .clamp(self.min_null_proportion, 1.0)
    }
}

/// Linear interpolation over rising `knots`, constant beyond their ends.
fn interpolate_value(knots: &[f64], values: &[f64], x: f64) -> f64 {
    match knots.partition_point(|&knot| knot <= x) {
        0 => values[0],
        end if end == knots.len() => values[end - 1],
        end => {
            values[end - 1]
                + (values[end] - values[end - 1]) * (x - knots[end - 1])
                    / (knots[end] - knots[end - 1])
        }
    }
}
