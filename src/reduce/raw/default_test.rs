//! The default test of each feature: sample weights, a weighted fit, a variance trend, and missing values.

use std::sync::Arc;

use super::calibration::{Calibration, VarianceSums};
use super::hypothesis::Hypothesis;
use super::incomplete::{IncompleteAnalysis, Mechanism};
use super::normalize::is_varying;
use super::prepare::PreparedScale;
use super::ranks::{compute_median, compute_observed_mean, select_evenly};
use super::sample_weights::{SUBSET_SIZE, SampleWeights};
use super::table::RawTable;
use super::tail::{compute_ratio_tail, invert_ratio_tail};
use super::trend::VarianceTrend;
use crate::code::averaged::TYPICAL_CORRELATION;
use crate::decide::{NULL_FLOOR_SLOPE, bound_null_proportion};
use crate::error::Result;
use crate::numeric::sort::ascending;
use crate::numeric::{parallel, vectorised};
use crate::reason::Reason;
use crate::reduce::features::Reduced;
use crate::reduce::linear::contrast::{ContrastEstimate, Workspace};
use crate::reduce::linear::fit::FeatureFit;
use crate::reduce::linear::mixed::{MixedSolver, StandardErrors};
use crate::reduce::linear::qr_solver::QrSolver;
use crate::reduce::reduction::Reduction;
use crate::reduce::sampling::Sampling;
use crate::reduce::test::Direction;

/// No residual SD counts as further than this factor from the typical one, so that squares stay finite.
const MAX_SD_RATIO: f64 = 1e90;
/// Learned weights add to the risk under correlation, so the bound on π0 may rise this far.
const MAX_NULL_FLOOR: f64 = 0.75;
/// Among counts, the noise of the many low ones hides the correlation of the others.
const COUNT_CORRELATION_MARGIN: f64 = 5.0 / 3.0;

/// The steps of the default test, on a table that holds only the design's samples.
pub struct DefaultTest<'a> {
    pub table: &'a RawTable<'a>,
    pub hypothesis: &'a Hypothesis,
    pub scale: &'a PreparedScale,
}

/// One row's least-squares fit to its observed values.
struct RowFit {
    estimate: Result<ContrastEstimate, Reason>,
    level: f64,
    is_complete: bool,
    /// Whether it is incomplete but varies, so that missing values can inform its test.
    is_censorable: bool,
    /// The side of the contrast on which it has values, if that is only one.
    observed_side: Option<Direction>,
}

/// One row's moderated test, with sums of squares in units of the typical residual variance.
#[derive(Clone, Copy)]
struct RowTest {
    effect: f64,
    standard_error: f64,
    /// The moderated F.
    statistic: f64,
    sums: VarianceSums,
}

impl DefaultTest<'_> {
    /// Also returns each sample's weight.
    pub fn reduce_table(&self) -> Result<(Reduction, Vec<f64>)> {
        let mut fits = self.fit_rows(None);
        let weights = self.estimate_sample_weights(&fits);
        if self.hypothesis.has_group_variances || weights.weights.iter().any(|&weight| weight < 1.0)
        {
            fits = self.fit_rows(Some(&weights));
        }
        let inflation = if self.hypothesis.has_robust_errors() {
            1.0
        } else {
            weights.compute_inflation(self.hypothesis)
        };
        let sds =
            fits.iter().filter_map(|fit| fit.estimate.ok()).map(|it| it.residual_sd * it.unit);
        let unit = Some(compute_median(sds.filter(|sd| sd.is_normal())))
            .filter(|unit| !unit.is_nan())
            .unwrap_or(1.0);
        let prior = self.fit_prior(&fits, unit);
        let mut tests = parallel::tabulate(fits.len(), |row| {
            self.moderate_row(&fits[row], prior.variances[row], prior.df, unit, inflation)
        });
        let complete_scale = self.compute_complete_scale(&weights) / inflation.sqrt();
        let note = self.test_censored_rows(
            &fits,
            &prior,
            &weights,
            [unit, inflation, complete_scale],
            &mut tests,
        );
        let mut reduction =
            self.build_reduction(&fits, &tests, prior.df, complete_scale, &weights)?;
        reduction.notes.extend(note.map(String::from));
        Ok((reduction, weights.weights))
    }

    fn fill_root_weights(&self, row: usize, sample_roots: &[f64], roots: &mut [f64]) {
        roots.copy_from_slice(sample_roots);
        if let Some(counts) = &self.scale.counts {
            (roots.iter_mut().enumerate())
                .for_each(|(sample, root)| *root *= counts.compute_root_weight(row, sample));
        }
    }

    fn fit_rows(&self, weights: Option<&SampleWeights>) -> Vec<RowFit> {
        let (Hypothesis { design, contrast, has_group_variances, .. }, width) =
            (self.hypothesis, self.table.width);
        let sample_roots = weights.map_or_else(|| vec![1.0; width], SampleWeights::list_roots);
        let is_weighted = weights.is_some() || self.scale.counts.is_some();
        let new_state = || {
            let mixed = design
                .subjects
                .as_ref()
                .map(|subjects| MixedSolver::new(subjects, StandardErrors::ClusterRobust));
            (
                QrSolver::new(design),
                mixed,
                FeatureFit::default(),
                Workspace::default(),
                sample_roots.clone(),
            )
        };
        self.table.map_rows(new_state, |(solver, mixed, fit, workspace, roots), row, cells| {
            vectorised(
                #[inline(always)]
                || {
                    let (mean, observed_count) = compute_observed_mean(cells);
                    if is_weighted {
                        self.fill_root_weights(row, &sample_roots, roots);
                    }
                    let outcome =
                        solver.solve(cells, is_weighted.then_some(roots), self.table.epsilon, fit);
                    let mut estimate = outcome.and_then(|()| contrast.estimate(fit, workspace));
                    if let (true, Some(weights), Some(sides)) =
                        (*has_group_variances, weights, &contrast.sides)
                    {
                        estimate = estimate.and_then(|pooled| {
                            separate_variances(pooled, solver, cells, roots, sides, weights)
                        });
                    }
                    if let Some(mixed) = mixed {
                        estimate = estimate.and_then(|independent| {
                            mixed.refit_estimate(independent, solver, fit, contrast)
                        });
                    }
                    let is_complete = observed_count == width;
                    let sides = contrast.sides.as_ref().filter(|_| estimate.is_err());
                    RowFit {
                        estimate,
                        level: self.scale.counts.as_ref().map_or(mean, |counts| counts.means[row]),
                        is_complete,
                        is_censorable: !is_complete && is_varying(cells),
                        observed_side: sides.and_then(|[cases, controls]| {
                            Direction::of_presence(cells, cases, controls)
                        }),
                    }
                },
            )
        })
    }

    /// From features that are evenly spaced by level.
    fn estimate_sample_weights(&self, fits: &[RowFit]) -> SampleWeights {
        let mut order = ascending(&fits.iter().map(|fit| fit.level).collect::<Vec<_>>());
        order.retain(|&row| fits[row].estimate.is_ok_and(|estimate| estimate.residual_sd > 0.0));
        let (rows, ones) = (select_evenly(&order, SUBSET_SIZE), vec![1.0; self.table.width]);
        let mut roots = ones.repeat(if self.scale.counts.is_some() { rows.len() } else { 1 });
        roots
            .chunks_mut(ones.len())
            .zip(&rows)
            .for_each(|(roots, &row)| self.fill_root_weights(row, &ones, roots));
        SampleWeights::estimate_weights(&self.table.select_rows(&rows), &roots, self.hypothesis)
    }

    /// The prior of each row. Rows that can have no test do not move the ranks of the levels.
    fn fit_prior(&self, fits: &[RowFit], unit: f64) -> VarianceTrend {
        let rows: Vec<usize> = (0..fits.len())
            .filter(|&row| fits[row].estimate.is_ok() || fits[row].is_censorable)
            .collect();
        let get_variance = |&row: &usize| {
            fits[row].estimate.map_or([0.0; 2], |it| [rescale_sd(&it, unit).powi(2), it.df])
        };
        let levels: Vec<f64> = rows.iter().map(|&row| fits[row].level).collect();
        let trend =
            VarianceTrend::fit_trend(&rows.iter().map(get_variance).collect::<Vec<_>>(), &levels);
        let mut variances = vec![0.0; fits.len()];
        rows.iter().zip(trend.variances).for_each(|(&row, variance)| variances[row] = variance);
        VarianceTrend { variances, ..trend }
    }

    fn moderate_row(
        &self,
        fit: &RowFit,
        prior_variance: f64,
        prior_df: f64,
        unit: f64,
        inflation: f64,
    ) -> Result<RowTest, Reason> {
        let estimate = fit
            .estimate
            .map_err(|reason| fit.observed_side.map_or(reason, |_| Reason::AbsentFromGroup))?;
        let sd = rescale_sd(&estimate, unit);
        let sums = VarianceSums {
            residual: sd * sd * estimate.df,
            prior: prior_variance * prior_df,
            df: estimate.df,
        };
        let variance = (sums.residual + sums.prior) / (sums.df + prior_df);
        (variance > 0.0).ok_or(Reason::NoVariance)?;
        // In the row's own unit, which a clamped SD no longer converts to exactly.
        let conversion = if sd > 0.0 { estimate.residual_sd / sd } else { unit / estimate.unit };
        let error = (variance * inflation).sqrt() * conversion / estimate.scale;
        let statistic = (estimate.effect / error).powi(2).min(1e200);
        let test = RowTest {
            effect: estimate.effect * estimate.unit,
            standard_error: error * estimate.unit,
            statistic,
            sums,
        };
        if fit.is_complete || self.hypothesis.has_robust_errors() {
            return Ok(test);
        }
        let df = sums.df + prior_df;
        let p_value = compute_ratio_tail(statistic * estimate.rank / df, estimate.rank, df);
        Ok(self.convert_to_complete_row(test, p_value, variance, prior_df))
    }

    /// The complete row with the same p-value and moderated variance, so that all rows share one design.
    fn convert_to_complete_row(
        &self,
        test: RowTest,
        p_value: f64,
        variance: f64,
        prior_df: f64,
    ) -> RowTest {
        let (rank, df) = (self.hypothesis.rank(), self.hypothesis.residual_df());
        let sums = VarianceSums {
            residual: (variance * (df + prior_df) - test.sums.prior).max(0.0),
            df,
            ..test.sums
        };
        RowTest {
            statistic: invert_ratio_tail(p_value, rank, df + prior_df) * (df + prior_df) / rank,
            sums,
            ..test
        }
    }

    /// Replaces the `tests` that missing values inform, and returns a note on how they do.
    fn test_censored_rows(
        &self,
        fits: &[RowFit],
        prior: &VarianceTrend,
        weights: &SampleWeights,
        [unit, inflation, complete_scale]: [f64; 3],
        tests: &mut [Result<RowTest, Reason>],
    ) -> Option<&'static str> {
        // A ratio or a count is not missing for being low, and the likelihood has no subjects.
        if self.hypothesis.tests_mean()
            || self.hypothesis.design.subjects.is_some()
            || self.scale.counts.is_some()
            || !fits.iter().any(|fit| fit.is_censorable)
        {
            return None;
        }
        let rows: Vec<usize> = (0..fits.len())
            .filter(|&row| fits[row].is_censorable || fits[row].is_complete && tests[row].is_ok())
            .collect();
        let mut values = self.table.select_rows(&rows);
        values.iter_mut().for_each(|value| *value /= unit);
        let moderated_sds = tests.iter().flatten().map(|test| {
            ((test.sums.residual + test.sums.prior) / (test.sums.df + prior.df)).sqrt()
        });
        let analysis = IncompleteAnalysis {
            table: &RawTable::from_values(values, self.table.width),
            levels: &rows.iter().map(|&row| fits[row].level / unit).collect::<Vec<_>>(),
            prior: &VarianceTrend {
                df: prior.df,
                variances: rows.iter().map(|&row| prior.variances[row]).collect(),
            },
            residual_sd: Some(compute_median(moderated_sds))
                .filter(|sd| !sd.is_nan())
                .unwrap_or(1.0),
            hypothesis: self.hypothesis,
            sample_roots: &weights.list_roots(),
            offsets: &self.scale.offsets.iter().map(|offset| offset / unit).collect::<Vec<_>>(),
        };
        let mechanism = analysis.infer_mechanism();
        // Welch's test has no censored form, and values that are missing at random add nothing.
        let keeps_observed =
            self.hypothesis.has_group_variances || matches!(mechanism, Mechanism::Random(_));
        let censored = analysis.test_rows(&mechanism, |index| {
            let fit = &fits[rows[index]];
            let lacks_group = fit.observed_side.is_some()
                || fit.estimate.map_or_else(
                    |it| it == Reason::Confounded,
                    |it| it.rank < self.hypothesis.rank(),
                );
            fit.is_censorable && (lacks_group || !keeps_observed)
        });
        let replacements = parallel::tabulate(rows.len(), |index| {
            let censored = censored[index].as_ref()?;
            let sums = VarianceSums {
                prior: prior.variances[rows[index]] * prior.df,
                ..VarianceSums::default()
            };
            let test = RowTest {
                effect: censored.effect * unit,
                standard_error: 0.0,
                statistic: 0.0,
                sums,
            };
            let mut test =
                self.convert_to_complete_row(test, censored.p_value, censored.variance, prior.df);
            test.statistic /= inflation;
            // The likelihood ratio implies a standard error, which is at least that of a complete row.
            test.standard_error = (test.effect.abs() / test.statistic.sqrt().max(1.0))
                .max(censored.variance.sqrt() * unit / complete_scale);
            Some(test)
        });
        rows.iter()
            .zip(replacements)
            .for_each(|(&row, test)| tests[row] = test.map_or(tests[row], Ok));
        Some(mechanism.describe_mechanism())
    }

    /// The residual SD over the standard error of the effect, in a complete row.
    fn compute_complete_scale(&self, weights: &SampleWeights) -> f64 {
        let (mut fit, width) = (FeatureFit::default(), self.table.width);
        let _ = QrSolver::new(&self.hypothesis.design).solve(
            &vec![0.0; width],
            Some(&weights.list_roots()),
            0.0,
            &mut fit,
        );
        fit.residual_sd = 1.0;
        self.hypothesis
            .contrast
            .estimate(&fit, &mut Workspace::default())
            .map_or(1.0, |estimate| estimate.scale)
    }

    /// The lowest estimate of π0 that the list may use.
    fn bound_null_proportion(&self, weights: &SampleWeights) -> f64 {
        let correlation = weights.correlation.unwrap_or(TYPICAL_CORRELATION);
        match self.scale.counts {
            Some(_) => bound_null_proportion(COUNT_CORRELATION_MARGIN * correlation),
            None => (NULL_FLOOR_SLOPE * correlation)
                .min(MAX_NULL_FLOOR)
                .max(bound_null_proportion(weights.cautious_correlation)),
        }
    }

    fn build_reduction(
        &self,
        fits: &[RowFit],
        tests: &[Result<RowTest, Reason>],
        prior_df: f64,
        scale: f64,
        weights: &SampleWeights,
    ) -> Result<Reduction> {
        let rank = self.hypothesis.rank();
        let (correlation, has_counts) = (weights.correlation, self.scale.counts.is_some());
        let reduce_test = |RowTest { effect, standard_error, statistic, sums }| match rank == 1.0 {
            true => Reduced::new(statistic.sqrt().copysign(effect), [sums.df + prior_df, scale])
                .with_effect(effect, standard_error),
            false => Reduced::new(statistic, [rank, sums.df + prior_df]),
        };
        let calibration = Some(Arc::new(Calibration {
            features: tests.iter().map(|test| test.map_or_default(|test| test.sums)).collect(),
            prior_df,
            rank,
            correlation: correlation.unwrap_or(TYPICAL_CORRELATION),
            min_null_proportion: self.bound_null_proportion(weights),
            has_counts,
        }));
        let new_sampling = if rank == 1.0 { Sampling::t } else { Sampling::f };
        let reduction =
            Reduction::new(tests.iter().map(|test| Ok(test.map(reduce_test))), |designs| {
                Ok(Sampling {
                    correlation,
                    calibration,
                    is_moderated: prior_df > 0.0,
                    ..new_sampling(designs)?
                })
            })?;
        let untested = (0..fits.len()).filter(|&row| tests[row].is_err());
        Ok(reduction.with_one_sided_rows(
            untested.filter_map(|row| Some((row, fits[row].observed_side?))).collect(),
        ))
    }
}

/// The residual SD in multiples of the table's `unit`.
fn rescale_sd(estimate: &ContrastEstimate, unit: f64) -> f64 {
    match estimate.residual_sd {
        0.0 => 0.0,
        sd => (sd * (estimate.unit / unit)).clamp(MAX_SD_RATIO.recip(), MAX_SD_RATIO),
    }
}

/// Welch's form of a `pooled` estimate. Its df are the smaller of two Satterthwaite values: from the
/// row's own variances, and from the whole table's. The first alone fails for a small group.
fn separate_variances(
    pooled: ContrastEstimate,
    solver: &QrSolver,
    cells: &[f64],
    roots: &[f64],
    sides: &[Vec<usize>; 2],
    weights: &SampleWeights,
) -> Result<ContrastEstimate, Reason> {
    let residuals = solver.get_weighted_residuals();
    // For each group: the row's own variance of the mean, the table's, and their df.
    let groups = sides.each_ref().map(|side| {
        let sum_observed = |term: &dyn Fn(usize) -> f64| {
            side.iter().filter(|&&j| !cells[j].is_nan()).map(|&j| term(j)).sum::<f64>()
        };
        let (count, total_weight) =
            (sum_observed(&|_| 1.0), sum_observed(&|j| roots[j] * roots[j]));
        let own = sum_observed(&|j| residuals[j] * residuals[j]) / (count - 1.0);
        let shared = sum_observed(&|j| weights.get_remaining_variance(j)) / count;
        [own / total_weight, shared / total_weight, count - 1.0]
    });
    groups.iter().all(|group| group[2] > 0.0).ok_or(Reason::TooFewValues)?;
    let sum_groups = |term: &dyn Fn(&[f64; 3]) -> f64| groups.iter().map(term).sum::<f64>();
    let [own_df, shared_df] = [0, 1].map(|kind| {
        sum_groups(&|it| it[kind]).powi(2) / sum_groups(&|it| it[kind].powi(2) / it[2])
    });
    let residual_sd =
        if pooled.residual_sd > 0.0 { sum_groups(&|it| it[0]).sqrt() * pooled.scale } else { 0.0 };
    Ok(ContrastEstimate { residual_sd, df: own_df.min(shared_df), ..pooled })
}
