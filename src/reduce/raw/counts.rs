//! Sequencing counts as logarithms with precision weights.

use std::f64::consts::LN_2;

use super::hypothesis::{Hypothesis, compute_leverages};
use super::ranks::{compute_median, compute_observed_mean, select_evenly, select_quantile};
use super::sample_weights::SUBSET_SIZE;
use super::table::RawTable;
use crate::error::{Error, Result};
use crate::numeric::elementary::ln;
use crate::numeric::sort::ascending;
use crate::numeric::{map_in_place, parallel};
use crate::reduce::linear::fit::FeatureFit;
use crate::reduce::linear::qr_solver::QrSolver;

/// In a table of proportions, this quantile of the positive values stands for one count.
const UNIT_QUANTILE: f64 = 0.05;
/// A feature needs this normalised count in as many samples as the smallest group has.
pub const MIN_COUNT: f64 = 3.0;
/// Damps the variance of low counts.
const PSEUDOCOUNT: f64 = 4.0;
/// Size factors come from at least this many of the most prevalent features.
const MIN_SIZE_FACTOR_FEATURES: usize = 50;

/// The negative binomial variance of each count, on the log scale.
pub struct CountModel {
    pub size_factors: Vec<f64>,
    /// Each feature's mean normalised count, or NaN if it is filtered out.
    pub means: Vec<f64>,
    dispersion: f64,
}

impl CountModel {
    /// Replaces the counts in `table` by their normalised log2, or by NaN in rows of low counts.
    pub fn transform_table(
        table: &mut RawTable,
        hypothesis: Option<&Hypothesis>,
        normalizes: bool,
    ) -> Result<Self> {
        let (width, counts) = (table.width, table.make_mutable());
        let unit = find_count_unit(counts);
        if unit < 1.0 {
            counts.iter_mut().for_each(|count| *count /= unit);
        }
        let size_factors =
            if normalizes { estimate_size_factors(counts, width)? } else { vec![1.0; width] };
        // The reciprocal of the largest leverage is the size of the smallest group.
        let leverages = hypothesis.map_or(vec![1.0], |it| compute_leverages(&it.design, None));
        let min_sample_count = leverages.into_iter().fold(0.0, f64::max).recip() - 1e-9;
        let means = table.map_rows(
            || (),
            |(), _, counts| {
                let cells = || counts.iter().zip(&size_factors).filter(|cell| !cell.0.is_nan());
                let high_count =
                    cells().filter(|&(count, factor)| *count >= MIN_COUNT * factor).count();
                // An estimated unit may be many counts, so rows without zeros stay.
                let is_retained = high_count as f64 >= min_sample_count
                    || unit < 1.0 && cells().all(|cell| *cell.0 > 0.0);
                let mean = cells().map(|cell| cell.0).sum::<f64>()
                    / cells().map(|cell| cell.1).sum::<f64>();
                if is_retained { mean } else { f64::NAN }
            },
        );
        table.update_rows(|row, counts| {
            // This fraction of a count cancels the first-order dependence of E[log] on the size factor.
            let correction = means[row] / (means[row] + PSEUDOCOUNT) / 2.0;
            counts
                .iter_mut()
                .zip(&size_factors)
                .for_each(|(count, factor)| *count = (*count + correction) / factor + PSEUDOCOUNT);
            map_in_place(counts, |value| if value.is_finite() { ln(value) / LN_2 } else { value });
        });
        let dispersion = hypothesis.map_or(0.0, |it| estimate_dispersion(table, &means, it));
        Ok(Self { size_factors, means, dispersion })
    }

    /// The root weight of a `row`'s count in a `sample`, relative to a sample of typical depth. The
    /// mean ignores the design, which keeps the calibration valid.
    #[inline(always)]
    pub fn compute_root_weight(&self, row: usize, sample: usize) -> f64 {
        let overdispersion = self.means[row] * self.dispersion;
        ((1.0 + overdispersion) / (self.size_factors[sample].recip() + overdispersion)).sqrt()
    }
}

fn find_count_unit(counts: &[f64]) -> f64 {
    if !counts.iter().any(|&count| 0.0 < count && count < 1.0) {
        return 1.0;
    }
    select_quantile(
        &mut counts.iter().copied().filter(|&count| count > 0.0).collect::<Vec<_>>(),
        UNIT_QUANTILE,
    )
    .min(1.0)
}

/// Median-of-ratios size factors (Anders and Huber 2010), from the positive counts of the most
/// prevalent features. Their geometric mean is 1.
fn estimate_size_factors(counts: &[f64], width: usize) -> Result<Vec<f64>> {
    let is_positive = |count: f64| count > 0.0 && count.is_finite();
    let (mut totals, mut prevalences) = (vec![0.0; width], vec![]);
    for row in counts.chunks(width) {
        totals
            .iter_mut()
            .zip(row)
            .for_each(|(total, &count)| *total += if is_positive(count) { count } else { 0.0 });
        prevalences.push(row.iter().filter(|&&count| is_positive(count)).count() as f64);
    }
    if let Some(sample) = totals.iter().position(|&total| total == 0.0) {
        return Err(Error::EmptySample { sample });
    }
    let fraction = 1.0 - (MIN_SIZE_FACTOR_FEATURES as f64 / prevalences.len() as f64).min(1.0);
    let min_prevalence = select_quantile(&mut prevalences.clone(), fraction).max(1.0);
    let prevalent = counts.chunks(width).zip(prevalences).filter(|row| row.1 >= min_prevalence);
    let mut logs: Vec<f64> = prevalent
        .flat_map(|(row, _)| row.iter().zip(&totals).map(|(count, total)| count / total))
        .collect();
    map_in_place(&mut logs, |share| if share.is_normal() { ln(share) } else { f64::NAN });
    let means: Vec<f64> = logs.chunks(width).map(|row| compute_observed_mean(row).0).collect();
    let ln_factors = parallel::map_sized(means.len(), (0..width).collect(), |sample| {
        let median =
            compute_median(logs.chunks(width).zip(&means).map(|(row, mean)| row[sample] - mean));
        totals[sample].ln() + if median.is_nan() { 0.0 } else { median }
    });
    let mean = compute_observed_mean(&ln_factors).0;
    Ok(ln_factors.into_iter().map(|value| (value - mean).exp()).collect())
}

/// The median variance of natural logarithms in the upper half of the features, where little of it
/// is Poisson's.
fn estimate_dispersion(table: &RawTable, means: &[f64], hypothesis: &Hypothesis) -> f64 {
    let retained: Vec<usize> =
        ascending(means).into_iter().filter(|&row| !means[row].is_nan()).collect();
    let values =
        table.select_rows(&select_evenly(&retained[retained.len() / 2..], SUBSET_SIZE / 2));
    let (mut solver, mut fit) = (QrSolver::new(&hypothesis.design), FeatureFit::default());
    let variances = values.chunks(table.width).filter_map(|cells| {
        solver
            .solve(cells, None, f64::EPSILON, &mut fit)
            .ok()
            .map(|()| (fit.residual_sd * fit.unit * LN_2).powi(2))
    });
    compute_median(variances).max(0.0)
}
