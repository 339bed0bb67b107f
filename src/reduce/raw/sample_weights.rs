//! Each sample's variance, estimated across features, and the weights and standard errors that follow.

use super::hypothesis::{Hypothesis, compute_leverages};
use crate::code::averaged::TYPICAL_CORRELATION;
use crate::numeric::orthonormal::dot;
use crate::numeric::{middle_pair, vectorised};
use crate::reduce::linear::fit::FeatureFit;
use crate::reduce::linear::qr_solver::QrSolver;
use crate::reduce::residuals::measure_correlation;

/// This many features give a sample's variance a standard error of 6%.
pub const SUBSET_SIZE: usize = 512;
const MAX_ITERATIONS: usize = 20;
const TOLERANCE: f64 = 2e-3;
/// Pseudo-features of equal variance, which keep the estimates finite and positive.
const PRIOR_FEATURE_COUNT: f64 = 10.0;
/// In standard errors of a log variance. Weights for all samples would track correlated noise.
const OUTLIER_THRESHOLD: f64 = 4.5;

pub struct SampleWeights {
    /// 1 for all but the outliers.
    pub weights: Vec<f64>,
    /// Each sample's variance, relative to the median.
    pub variances: Vec<f64>,
    /// The features' root-mean-square correlation, if the residuals can show it.
    pub correlation: Option<f64>,
    /// The same with a typical value for the part that few residual df cannot show.
    pub cautious_correlation: f64,
}

impl SampleWeights {
    /// From the row-major `values` of some features, and the root of each value's weight.
    pub fn estimate_weights(values: &[f64], root_weights: &[f64], hypothesis: &Hypothesis) -> Self {
        let (width, df) = (hypothesis.design.samples.len(), hypothesis.residual_df());
        let (variances, residuals) = estimate_variances(values, root_weights, hypothesis);
        let feature_count = residuals.len() as f64;
        let measured = measure_correlation(residuals, hypothesis.design.count_coefficients() - 1);
        // The variances absorb some free parameters of the residual covariance, and the correlation in them.
        let parameter_count = df * (df + 1.0) / 2.0 - 1.0;
        let absorbed = (width as f64 - 1.0).min(parameter_count - 1.0).max(0.0);
        let absorbed_ratio = absorbed / (parameter_count - absorbed).max(1.0);
        let correct = |correlation: f64| (correlation * (1.0 + absorbed_ratio).sqrt()).min(1.0);
        let square = correct(measured.unwrap_or(TYPICAL_CORRELATION)).powi(2)
            + absorbed_ratio * TYPICAL_CORRELATION.powi(2);
        let threshold = OUTLIER_THRESHOLD
            * (2.0 * (1.0 + (feature_count - 1.0) * square.min(1.0)) / feature_count).sqrt();
        // Firm thresholding: weight 1 up to the threshold, and the inverse variance from twice that on.
        let compute_weight =
            |variance: &f64| (-variance.ln().min(2.0 * (variance.ln() - threshold)).max(0.0)).exp();
        let weights = if feature_count > 0.0 {
            variances.iter().map(compute_weight).collect()
        } else {
            vec![1.0; width]
        };
        Self {
            weights,
            variances,
            correlation: measured.map(correct),
            cautious_correlation: square.min(1.0).sqrt(),
        }
    }

    pub fn list_roots(&self) -> Vec<f64> {
        self.weights.iter().map(|weight| weight.sqrt()).collect()
    }

    /// The variance of a `sample`'s weighted values.
    pub fn get_remaining_variance(&self, sample: usize) -> f64 {
        self.variances[sample] * self.weights[sample]
    }

    /// The sandwich factor, at least 1, by which the remaining heteroscedasticity inflates the
    /// hypothesis sum of squares against the residual one.
    pub fn compute_inflation(&self, hypothesis: &Hypothesis) -> f64 {
        let [full, null] = [&hypothesis.design, &hypothesis.null_design]
            .map(|design| compute_leverages(design, Some(&self.list_roots())));
        let sum_variances = |share: &dyn Fn(usize) -> f64| {
            (0..full.len()).map(|j| share(j) * self.get_remaining_variance(j)).sum::<f64>()
        };
        let tested = sum_variances(&|j| full[j] - null[j]) / hypothesis.rank();
        let residual = sum_variances(&|j| 1.0 - full[j]) / hypothesis.residual_df();
        // Correlation makes the estimate noisy, and the exponent is a margin for that.
        (tested / residual).max(1.0).powf(1.0 + self.correlation.unwrap_or(TYPICAL_CORRELATION))
    }
}

/// Iterates to the variances at which each sample's squared residuals are as expected. Also returns
/// the last residuals.
fn estimate_variances(
    values: &[f64],
    root_weights: &[f64],
    hypothesis: &Hypothesis,
) -> (Vec<f64>, Vec<Vec<Vec<f64>>>) {
    let width = hypothesis.design.samples.len();
    let (mut solver, mut fit) = (QrSolver::new(&hypothesis.design), FeatureFit::default());
    let (mut variances, mut roots, mut leverages) =
        (vec![1.0_f64; width], vec![0.0; width], vec![]);
    let (mut residuals, mut is_converged) = (vec![], false);
    for iteration in 1..=MAX_ITERATIONS {
        let is_last = is_converged || iteration == MAX_ITERATIONS;
        let precisions: Vec<f64> =
            variances.iter().map(|variance| variance.sqrt().recip()).collect();
        let (mut observed, mut expected) = (vec![0.0; width], vec![0.0; width]);
        vectorised(
            #[inline(always)]
            || {
                for (cells, own_roots) in
                    values.chunks(width).zip(root_weights.chunks(width).cycle())
                {
                    roots
                        .iter_mut()
                        .zip(own_roots)
                        .zip(&precisions)
                        .for_each(|((root, own), shared)| *root = own * shared);
                    if solver.solve(cells, Some(&roots), f64::EPSILON, &mut fit).is_err()
                        || fit.residual_sd == 0.0
                    {
                        continue;
                    }
                    solver.compute_leverages(&mut leverages);
                    let weighted = solver.get_weighted_residuals();
                    let scale = fit.df / dot(weighted, weighted);
                    for j in 0..width {
                        observed[j] += weighted[j] * weighted[j] * scale;
                        expected[j] += if cells[j].is_nan() { 0.0 } else { 1.0 - leverages[j] };
                    }
                    residuals.extend(is_last.then(|| vec![solver.residuals()]));
                }
            },
        );
        let update = |j: usize| {
            (variances[j] * observed[j] + PRIOR_FEATURE_COUNT) / (expected[j] + PRIOR_FEATURE_COUNT)
        };
        let mut updated = Vec::from_fn(width, update);
        let median = middle_pair(updated.clone()).map_or(1.0, |pair| pair[0]);
        updated.iter_mut().for_each(|variance| *variance /= median);
        is_converged =
            updated.iter().zip(&variances).all(|(new, old)| (new / old - 1.0).abs() < TOLERANCE);
        variances = updated;
        if is_last {
            break;
        }
    }
    (variances, residuals)
}
