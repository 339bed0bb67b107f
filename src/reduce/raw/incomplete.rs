//! Tests of incomplete rows in which the missing values count as evidence.

use std::collections::BTreeMap;

use super::censored::{ABSENT_DEPTH, CensoredSolver};
use super::detection::{DetectionCounts, DetectionCurve, MIN_GAIN};
use super::hypothesis::Hypothesis;
use super::ranks::{compute_median, select_evenly};
use super::table::RawTable;
use super::tail::compute_ratio_tail;
use super::trend::VarianceTrend;
use crate::numeric::gamma::ln_gamma;
use crate::numeric::sort::ascending;
use crate::numeric::{extremes, parallel};

/// A curve is a step at the samples' minima if its width and its distance from them are at most
/// this many residual SDs.
const MAX_STEP_WIDTH: f64 = 2.0;
const MAX_STEP_DISTANCE: f64 = 1.0;
/// From this residual df on, the shape of a feature's values shows whether it has a limit of its own.
const MIN_SHAPE_DF: f64 = 8.0;
const SHAPE_SUBSET_SIZE: usize = 500;
/// The deviance of an absent group exceeds the χ² quantile of its p-value by 3.6 to 5.3.
const ABSENT_PENALTY: f64 = 5.0;
/// As good as infinite.
const LARGE_DF: f64 = 1e7;

/// The rows that vary, in units of the typical residual SD, and what is known of them.
pub struct IncompleteAnalysis<'a> {
    pub table: &'a RawTable<'a>,
    pub levels: &'a [f64],
    pub prior: &'a VarianceTrend,
    /// The median moderated SD.
    pub residual_sd: f64,
    pub hypothesis: &'a Hypothesis,
    pub sample_roots: &'a [f64],
    /// What normalisation subtracted from each sample.
    pub offsets: &'a [f64],
}

pub struct CensoredTest {
    pub effect: f64,
    pub p_value: f64,
    /// The moderated variance.
    pub variance: f64,
    /// The p-value from the observed values alone, or NaN.
    observed_p: f64,
    /// The cells that have no mean only because a tested group is absent.
    absent_count: usize,
}

/// Why values are missing.
pub enum Mechanism {
    /// At random. The curve's limits lie below every observed value.
    Random(DetectionCurve),
    SharedCurve(DetectionCurve),
    /// Below each feature's minimum.
    FeatureLimits,
}

impl Mechanism {
    pub fn describe_mechanism(&self) -> &'static str {
        match self {
            Self::Random(_) => {
                "Missing values do not depend on the level, and count only where a whole group lacks values."
            }
            Self::SharedCurve(_) => {
                "Missing values count as low ones, through a detection curve that is learned from the table."
            }
            Self::FeatureLimits => {
                "Missing values count as lying below their feature's smallest value."
            }
        }
    }
}

impl IncompleteAnalysis<'_> {
    pub fn infer_mechanism(&self) -> Mechanism {
        let (width, all_rows) = (self.table.width, Vec::from_iter(0..self.table.row_count));
        let predict_row = |solver: &mut CensoredSolver, row: usize, cells: &[f64]| {
            solver.fit_observed(cells, self.levels[row]);
            solver.predict_levels(cells)
        };
        let (predictions, values) = (
            self.table.map_rows(|| self.new_solvers().0, predict_row).concat(),
            self.table.select_rows(&all_rows),
        );
        let counts = DetectionCounts::new(&values, &predictions, width);
        let lowest = extremes(&values).0;
        let curve = counts.fit_curve(self.residual_sd);
        match curve {
            Some(mut curve) if curve.width <= MAX_STEP_WIDTH * self.residual_sd => {
                // Truncation biases the predictions up, so the minima locate a step better.
                let find_minimum = |j: usize| {
                    values[j..]
                        .iter()
                        .step_by(width)
                        .copied()
                        .reduce(f64::min)
                        .filter(|it| !it.is_nan())
                };
                let minima = Vec::from_fn(width, |j| find_minimum(j).unwrap_or(lowest));
                let distance = compute_median(
                    curve.limits.iter().zip(&minima).map(|(limit, minimum)| limit - minimum),
                );
                if distance.abs() <= MAX_STEP_DISTANCE * self.residual_sd {
                    (curve.limits, curve.width) = (minima, 0.0);
                }
                Mechanism::SharedCurve(curve)
            }
            _ if self.compute_feature_limit_gain(&values) > MIN_GAIN => Mechanism::FeatureLimits,
            Some(curve) => Mechanism::SharedCurve(curve),
            None => {
                let limits = vec![lowest - ABSENT_DEPTH * self.residual_sd; width];
                Mechanism::Random(DetectionCurve {
                    limits,
                    rates: counts.compute_flat_rates(),
                    width: 0.0,
                })
            }
        }
    }

    /// The test of each row that `is_selected`, by likelihood ratio.
    pub fn test_rows(
        &self,
        mechanism: &Mechanism,
        is_selected: impl Fn(usize) -> bool + Sync,
    ) -> Vec<Option<CensoredTest>> {
        let results = self.table.map_rows(
            || self.new_solvers(),
            |(full, null), row, cells| {
                let observed_count = cells.iter().filter(|cell| !cell.is_nan()).count();
                (
                    observed_count,
                    is_selected(row)
                        .then(|| self.test_row(mechanism, full, null, row, cells))
                        .flatten(),
                )
            },
        );
        let (observed_counts, mut tests): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        self.bound_absent_rows(&observed_counts, &mut tests);
        tests
    }

    fn test_row(
        &self,
        mechanism: &Mechanism,
        full: &mut CensoredSolver,
        null: &mut CensoredSolver,
        row: usize,
        cells: &[f64],
    ) -> Option<CensoredTest> {
        let curve = match mechanism {
            Mechanism::Random(curve) | Mechanism::SharedCurve(curve) => curve,
            Mechanism::FeatureLimits => &self.build_feature_curve(cells),
        };
        full.fit_observed(cells, self.levels[row]);
        null.fit_observed(cells, self.levels[row]);
        let (rank, estimable_rank) = (self.hypothesis.rank(), full.rank - null.rank);
        let prior = [self.prior.variances[row] * self.prior.df, self.prior.df];
        let (squares, df) = (full.residual_squares + prior[0], full.df + prior[1]);
        if squares <= 0.0 || df <= 0.0 {
            return None;
        }
        let observed_ratio = (null.residual_squares - full.residual_squares) / squares;
        let observed_p = if estimable_rank > 0.0 {
            compute_ratio_tail(observed_ratio, estimable_rank, df)
        } else {
            f64::NAN
        };

        let fit = full.fit_censored(cells, curve, squares / df, Some(prior));
        let statistic = null.fit_censored(cells, curve, fit.variance, None).deviance
            - fit.deviance
            - ABSENT_PENALTY * (rank - estimable_rank);
        // If no tested effect is estimable, the evidence is the pattern alone and needs no variance.
        let df = if estimable_rank > 0.0 { df } else { LARGE_DF };
        let absent_count =
            (0..cells.len()).filter(|&j| null.is_estimable[j] && !full.is_estimable[j]).count();
        let minimum = extremes(cells).0;
        full.fill_absent_cells(|j| {
            curve.limits[j].min(minimum) - ABSENT_DEPTH * fit.variance.sqrt()
        });
        let (effect, p_value) = (
            self.hypothesis.contrast.evaluate_effect(&full.fit),
            compute_ratio_tail(statistic / df, rank, df),
        );
        (effect.is_finite() && statistic.is_finite()).then_some(CensoredTest {
            effect,
            p_value,
            variance: fit.variance,
            observed_p,
            absent_count,
        })
    }

    /// Raises the p-value of a row with an absent group to a bound that holds under any curve.
    ///
    /// Values in random samples avoid a group with some chance. The other rows with as many values,
    /// above a level, predict how many such absences are chance ones, and scale the chance by that.
    fn bound_absent_rows(&self, observed_counts: &[usize], tests: &mut [Option<CensoredTest>]) {
        let mut strata = BTreeMap::<usize, Vec<usize>>::new();
        ascending(self.levels)
            .into_iter()
            .rev()
            .for_each(|row| strata.entry(observed_counts[row]).or_default().push(row));
        for (observed_count, rows) in strata {
            let mut absent_rows = Vec::new();
            for (position, row) in rows.into_iter().enumerate() {
                let Some(test) = tests[row].as_ref().filter(|test| test.absent_count > 0) else {
                    continue;
                };
                let ln_chance = ln_binomial(self.table.width - test.absent_count, observed_count)
                    - ln_binomial(self.table.width, observed_count);
                let chance = ((self.hypothesis.rank() + 1.0) * ln_chance.exp())
                    .clamp(f64::MIN_POSITIVE, 1.0);
                let expected = ((position - absent_rows.len()) as f64 + 0.5) * chance;
                let found = (absent_rows.len() + 1) as f64 * (1.0 - chance);
                absent_rows.push((row, chance, expected / expected.max(found)));
            }
            // As for a q-value, a row takes the smallest fraction of any level threshold that includes it.
            let mut min_fraction = 1.0_f64;
            for (row, chance, fraction) in absent_rows.into_iter().rev() {
                min_fraction = min_fraction.min(fraction);
                tests[row].iter_mut().for_each(|test| {
                    test.p_value = test.p_value.max((chance * min_fraction).min(test.observed_p))
                });
            }
        }
    }

    /// The log-likelihood ratio of "the k lowest values are missing" against "any k are missing".
    fn compute_feature_limit_gain(&self, values: &[f64]) -> f64 {
        let width = self.table.width;
        let count_missing =
            |row: usize| values[row * width..][..width].iter().filter(|cell| cell.is_nan()).count();
        let has_enough_df = |&row: &usize| {
            (1.0..=self.hypothesis.residual_df() - MIN_SHAPE_DF)
                .contains(&(count_missing(row) as f64))
        };
        let rows: Vec<usize> = ascending(self.levels).into_iter().filter(has_enough_df).collect();
        let sum_gains = |rows: &[usize]| {
            let mut solver = self.new_solvers().0;
            let compute_gain = |&row: &usize| {
                let (cells, missing_count) = (&values[row * width..][..width], count_missing(row));
                solver.fit_observed(cells, self.levels[row]);
                let variance = solver.residual_squares / solver.df;
                (variance > 0.0 && !solver.is_estimable.contains(&false)).then(|| {
                    let random_deviance =
                        solver.df + (width - missing_count) as f64 * variance.ln();
                    let deviance = solver
                        .fit_censored(
                            cells,
                            &self.build_feature_curve(cells),
                            variance,
                            Some([0.0; 2]),
                        )
                        .deviance;
                    // The limit is a fitted parameter and costs 1, as in AIC.
                    (random_deviance - deviance) / 2.0 + ln_binomial(width, missing_count) - 1.0
                })
            };
            rows.iter().filter_map(compute_gain).sum::<f64>()
        };
        parallel::map(select_evenly(&rows, SHAPE_SUBSET_SIZE).chunks(64).collect(), sum_gains)
            .into_iter()
            .sum()
    }

    /// A step at the smallest value before normalisation.
    fn build_feature_curve(&self, cells: &[f64]) -> DetectionCurve {
        let minimum = cells
            .iter()
            .zip(self.offsets)
            .map(|(cell, offset)| cell + offset)
            .fold(f64::INFINITY, f64::min);
        DetectionCurve {
            limits: self.offsets.iter().map(|offset| minimum - offset).collect(),
            rates: vec![0.0; cells.len()],
            width: 0.0,
        }
    }

    fn new_solvers(&self) -> (CensoredSolver<'_>, CensoredSolver<'_>) {
        let Hypothesis { design, null_design, .. } = self.hypothesis;
        (
            CensoredSolver::new(design, self.sample_roots),
            CensoredSolver::new(null_design, self.sample_roots),
        )
    }
}

fn ln_binomial(n: usize, k: usize) -> f64 {
    let ln_factorial = |count: usize| ln_gamma(count as f64 + 1.0);
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}
