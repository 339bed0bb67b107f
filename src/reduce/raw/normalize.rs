//! Sample offsets of a table of logarithms: median ratios, and then the mode of the effects.

use super::hypothesis::Hypothesis;
use super::ranks::{compute_median, compute_observed_mean};
use super::table::RawTable;
use super::tail::compute_ratio_tail;
use crate::numeric::elementary::exp;
use crate::numeric::{extremes, parallel, sums, vectorised};
use crate::reduce::linear::contrast::{Contrast, ContrastEstimate, Workspace};
use crate::reduce::linear::fit::FeatureFit;
use crate::reduce::linear::qr_solver::QrSolver;
use crate::reduce::variance::moderate_variances;

/// Continuous values do not tie at their minimum in this fraction of cells.
const MIN_FLOOR_FRACTION: f64 = 0.005;
/// Sweeps that refit the features' means after the offsets, if values are missing.
const SWEEP_COUNT: usize = 3;
/// With fewer features the mode is too uncertain, and the median is used.
const MIN_MODE_FEATURES: usize = 50;
const MODE_ITERATIONS: usize = 30;
/// The median effect in robust SDs of the effects: at 1.5, 93% of them have one sign.
const MIN_OFFSET_RATIO: f64 = 1.5;
/// Correlated features share chance offsets, so the samples' offsets must follow the design too.
const MAX_OFFSET_P: f64 = 1e-5;
const SD_PER_MAD: f64 = 1.4826;

/// Makes the table's minimum missing if it fills in for undetected values, and returns its count.
pub fn remove_floor(table: &mut RawTable) -> usize {
    let (width, values) = (table.width, table.make_mutable());
    let floor = extremes(values).0;
    let count = values.iter().filter(|&&value| value == floor).count();
    // Small tables of rounded values tie by chance.
    if (count as f64) < MIN_FLOOR_FRACTION * values.len() as f64
        || count < width.max(MIN_MODE_FEATURES)
    {
        return 0;
    }
    table.update_rows(|_, cells| {
        if is_varying(cells) {
            cells.iter_mut().filter(|cell| **cell == floor).for_each(|cell| *cell = f64::NAN);
        }
    });
    count
}

/// Whether a row has two finite values that differ, and no infinite one.
pub fn is_varying(cells: &[f64]) -> bool {
    let (min, max) = extremes(cells);
    min < max && (max - min).is_finite()
}

/// Subtracts an offset from each sample. A row of equal values is an artefact, and stays constant.
pub fn subtract_offsets(table: &mut RawTable, offsets: &[f64]) {
    table.update_rows(|_, cells| {
        if is_varying(cells) || compute_observed_mean(cells).1 == 1 {
            cells.iter_mut().zip(offsets).for_each(|(cell, offset)| *cell -= offset);
        }
    });
}

/// The varying rows of `values` that have at most the median number of missing values.
pub fn select_shared_rows(values: &[f64], width: usize) -> Vec<f64> {
    let rows: Vec<_> = values
        .chunks(width)
        .filter(|cells| is_varying(cells))
        .map(|cells| (cells, compute_observed_mean(cells).1 as f64))
        .collect();
    let median = compute_median(rows.iter().map(|row| row.1));
    rows.into_iter().filter(|row| row.1 >= median).map(|row| row.0).collect::<Vec<_>>().concat()
}

/// Each sample's median log ratio to the means of the features in the row-major `values`.
pub fn estimate_median_ratios(values: &[f64], width: usize) -> Vec<f64> {
    let mut offsets = vec![0.0; width];
    for _ in 0..if values.iter().any(|value| value.is_nan()) { SWEEP_COUNT } else { 1 } {
        let mut centered = vec![0.0; width];
        let compute_mean = |cells: &[f64]| {
            centered
                .iter_mut()
                .zip(cells)
                .zip(&offsets)
                .for_each(|((output, cell), offset)| *output = cell - offset);
            compute_observed_mean(&centered).0
        };
        let means: Vec<f64> = values.chunks(width).map(compute_mean).collect();
        offsets = parallel::map_sized(means.len(), (0..width).collect(), |sample| {
            let median = compute_median(
                values.chunks(width).zip(&means).map(|(cells, mean)| cells[sample] - mean),
            );
            if median.is_nan() { 0.0 } else { median }
        });
    }
    offsets
}

/// Adds to the samples' `offsets` what moves the mode of each tested effect in `shared` to 0. Unlike
/// the median, the mode hardly moves when many features change in one direction.
pub fn center_effects(shared: &mut RawTable, hypothesis: &Hypothesis, offsets: &mut [f64]) {
    subtract_offsets(shared, offsets);
    let directions = hypothesis.contrast.list_directions(&hypothesis.design);
    for (contrast, direction) in hypothesis.contrast.split_rows().iter().zip(directions) {
        let (effects, errors) = estimate_effects(shared, hypothesis, contrast);
        let mode = estimate_mode(&effects, &errors);
        hypothesis
            .design
            .samples
            .iter()
            .zip(direction)
            .for_each(|(&sample, value)| offsets[sample] += mode * value);
    }
}

/// Whether nearly all `shared` rows differ by one offset that follows the design.
pub fn has_shared_offset(shared: &mut RawTable, hypothesis: &Hypothesis) -> bool {
    let is_shifted = |contrast: &Contrast| {
        let effects = estimate_effects(shared, hypothesis, contrast).0;
        let median = compute_median(effects.iter().copied());
        median.abs()
            > MIN_OFFSET_RATIO
                * SD_PER_MAD
                * compute_median(effects.iter().map(|effect| (effect - median).abs()))
    };
    hypothesis.contrast.split_rows().iter().any(is_shifted) && {
        let width = shared.width;
        let (offsets, mut fit) =
            (estimate_median_ratios(shared.make_mutable(), width), FeatureFit::default());
        let outcome =
            QrSolver::new(&hypothesis.design).solve(&offsets, None, f64::EPSILON, &mut fit);
        outcome
            .and_then(|()| hypothesis.contrast.estimate(&fit, &mut Workspace::default()))
            .is_ok_and(|estimate| {
                let ratio =
                    estimate.t().map_or(f64::INFINITY, |t| t * t * estimate.rank / estimate.df);
                compute_ratio_tail(ratio, estimate.rank, estimate.df) <= MAX_OFFSET_P
            })
    }
}

/// The effects of a single `contrast` in the testable rows, and their moderated standard errors.
fn estimate_effects(
    table: &RawTable,
    hypothesis: &Hypothesis,
    contrast: &Contrast,
) -> (Vec<f64>, Vec<f64>) {
    let new_state =
        || (QrSolver::new(&hypothesis.design), FeatureFit::default(), Workspace::default());
    let mut estimates = table.map_rows(new_state, |(solver, fit, workspace), _, cells| {
        solver
            .solve(cells, None, table.epsilon, fit)
            .and_then(|()| contrast.estimate(fit, workspace))
    });
    moderate_variances(&mut estimates, true);
    let convert = |ContrastEstimate { effect, residual_sd, scale, unit, .. }| {
        (effect * unit, residual_sd / scale * unit)
    };
    estimates.into_iter().flatten().map(convert).filter(|estimate| estimate.1.is_normal()).unzip()
}

/// The mode of `effects` by mean shift from their median, with their standard `errors` as bandwidths.
fn estimate_mode(effects: &[f64], errors: &[f64]) -> f64 {
    let mut mode = if effects.is_empty() { 0.0 } else { compute_median(effects.iter().copied()) };
    let precisions: Vec<f64> = errors.iter().map(|error| error.powi(-2)).collect();
    for _ in 0..if effects.len() >= MIN_MODE_FEATURES { MODE_ITERATIONS } else { 0 } {
        let [shift, total] = vectorised(
            #[inline(always)]
            || {
                sums(effects, &precisions, |effect, precision| {
                    let weight =
                        exp((-0.5 * (effect - mode).powi(2) * precision).max(-700.0)) * precision;
                    [weight * (effect - mode), weight]
                })
            },
        );
        mode += if (shift / total).is_finite() { shift / total } else { 0.0 };
    }
    mode
}
