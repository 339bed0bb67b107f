//! A random intercept for each subject, fitted by REML on top of a least-squares fit.
//!
//! With Q the fit's orthonormal basis, e its residuals and u a subject's unit vector, the inverse
//! covariance is I − Σ φ u uᵀ, where φ = γW / (1 + γW) for the variance ratio γ and the subject's
//! weight W. So every step needs only Qᵀu and eᵀu, and takes time linear in the subjects.

use super::blocks::Blocks;
use super::contrast::{Contrast, ContrastEstimate, Workspace};
use super::design::MatrixDesign;
use super::fit::FeatureFit;
use super::qr_solver::QrSolver;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::maximum::minimize_scalar;
use crate::numeric::orthonormal::dot;
use crate::numeric::triangular::{compute_norm, sum_products};
use crate::reason::Reason;

/// The search is over θ / (1 + θ), for the ratio θ of the two SDs, up to θ = 10,000.
const MAX_SHARE: f64 = 1.0 - 1e-4;
const SHARE_TOLERANCE: f64 = 1e-7;
/// The relative step of the finite differences in θ.
const STEP: f64 = 2e-3;
/// A subject with a leverage above this determines the estimate alone, and leaves it no residual.
const MAX_LEVERAGE: f64 = 1.0 - 1e-6;
/// A score is divided by (1 − leverage) to this power. ½ is unbiased under the fitted model and 1 is
/// the jackknife; with ½, random slopes in 12 subjects gave a discovery in 8% of null trials.
const SCORE_EXPONENT: f64 = 0.75;

/// Where a mixed model's standard errors come from.
#[derive(Clone, Copy, PartialEq)]
pub enum StandardErrors {
    /// The model, with Satterthwaite's df.
    Model,
    /// The scatter of the subjects, with the df of Bell and McCaffrey (2002). They stay valid when
    /// subjects also differ in slope or in variance.
    ClusterRobust,
}

/// Reusable buffers for the rows of one design.
pub struct MixedSolver<'a> {
    subjects: &'a Blocks,
    kind: StandardErrors,
    /// The number of basis columns, and the residual df and sum of squares of the least-squares fit.
    size: usize,
    df: f64,
    ols_squares: f64,
    /// For each subject W, and Qᵀu followed by eᵀu.
    weights: Vec<f64>,
    projections: Vec<f64>,
    /// Each sample's entry in its subject's unit vector.
    entries: Vec<f64>,
    /// Each contrast row's least-squares value, and its vector in the basis.
    rows: Vec<(f64, Vec<f64>)>,
    /// At the last θ: Σ φ (Qᵀu, eᵀu)(Qᵀu, eᵀu)ᵀ, the factor of Qᵀ V⁻¹ Q, the change in the
    /// coefficients, and the residual sum of squares.
    products: Vec<f64>,
    information: Cholesky,
    shift: Vec<f64>,
    squares: f64,
}

impl<'a> MixedSolver<'a> {
    pub fn new(subjects: &'a Blocks, kind: StandardErrors) -> Self {
        Self {
            subjects,
            kind,
            size: 0,
            df: 0.0,
            ols_squares: 0.0,
            weights: vec![],
            projections: vec![],
            entries: vec![],
            rows: vec![],
            products: vec![],
            information: Cholesky::default(),
            shift: vec![],
            squares: 0.0,
        }
    }

    /// Revises the least-squares `estimate` that `solver` and `contrast` have just made.
    pub fn refit_estimate(
        &mut self,
        estimate: ContrastEstimate,
        solver: &QrSolver,
        fit: &FeatureFit,
        contrast: &Contrast,
    ) -> Result<ContrastEstimate, Reason> {
        if estimate.residual_sd == 0.0 {
            return Err(Reason::NoVariance);
        }
        self.rows = contrast.express_rows(fit).ok_or(Reason::Confounded)?;
        let has_replicates = self.load_subjects(solver, fit);
        let share = if has_replicates {
            minimize_scalar(
                |share| self.compute_deviance(share / (1.0 - share)),
                [0.0, MAX_SHARE],
                SHARE_TOLERANCE,
            )
        } else {
            0.0
        };
        let theta = share / (1.0 - share);
        let (covariance, df) = match self.kind {
            StandardErrors::Model => self.compute_model_covariance(theta),
            StandardErrors::ClusterRobust => {
                self.compute_robust_covariance(theta, solver).ok_or(Reason::Confounded)?
            }
        };
        let values: Vec<f64> =
            self.rows.iter().map(|(value, row)| value + sum_products(row, &self.shift)).collect();
        let standardize = |covariance: &Cholesky| {
            let mut values = values.clone();
            covariance.solve_lower(&mut values);
            compute_norm(&values) / estimate.rank.sqrt()
        };
        let (effect, residual_sd) = if contrast.is_single() {
            // The SD that gives this standard error at the least-squares fit's scale.
            let error = (covariance.compute_ln_determinant() / 2.0).exp();
            (values[0] * contrast.get_multiplier(), error / compute_norm(&self.rows[0].1))
        } else {
            // Hotelling's statistic is the model's χ² over an independent χ², which moderation needs.
            let size = standardize(&self.factor_covariance(1.0));
            (size, size / standardize(&covariance))
        };
        (residual_sd.is_finite() && df > 0.0).ok_or(Reason::TooFewValues)?;
        Ok(ContrastEstimate { effect, residual_sd, df, ..estimate })
    }

    /// Returns whether any subject has two values.
    fn load_subjects(&mut self, solver: &QrSolver, fit: &FeatureFit) -> bool {
        let (basis, residuals, Blocks { indices, count }) =
            (solver.get_basis(), solver.get_weighted_residuals(), self.subjects);
        (self.size, self.df, self.ols_squares) = (basis.rank(), fit.df, dot(residuals, residuals));
        self.entries.clear();
        self.entries.extend(solver.iter_root_weights());
        self.weights.clear();
        self.weights.resize(*count, 0.0);
        self.entries
            .iter()
            .zip(indices)
            .for_each(|(root, &subject)| self.weights[subject] += root * root);
        self.entries.iter_mut().zip(indices).for_each(|(root, &subject)| {
            *root /= self.weights[subject].sqrt().max(f64::MIN_POSITIVE)
        });
        self.projections.clear();
        self.projections.resize(count * (self.size + 1), 0.0);
        for (index, column) in basis.columns().chain([residuals]).enumerate() {
            for ((value, entry), subject) in column.iter().zip(&self.entries).zip(indices) {
                self.projections[subject * (self.size + 1) + index] += value * entry;
            }
        }
        let count_positive = |values: &[f64]| values.iter().filter(|&&value| value > 0.0).count();
        count_positive(&self.entries) > count_positive(&self.weights)
    }

    /// −2 ln of the restricted likelihood at `theta`, with σ profiled out. Also sets the fit there.
    fn compute_deviance(&mut self, theta: f64) -> f64 {
        let (size, width) = (self.size, self.size + 1);
        self.products.clear();
        self.products.resize(width * width, 0.0);
        // Subjects mostly share their weight, and so their logarithm.
        let (mut ln_determinant, mut cached) = (0.0, [f64::NAN; 3]);
        for (projection, &weight) in self.projections.chunks_exact(width).zip(&self.weights) {
            if weight != cached[0] {
                let ratio = theta * theta * weight;
                cached = [weight, ratio / (1.0 + ratio), ratio.ln_1p()];
            }
            ln_determinant += cached[2];
            for (row, value) in self.products.chunks_exact_mut(width).zip(projection) {
                row.iter_mut()
                    .zip(projection)
                    .for_each(|(sum, other)| *sum += cached[1] * value * other);
            }
        }
        self.information
            .factor_matrix(size, |i, j| f64::from(i == j) - self.products[i * width + j]);
        self.shift.clear();
        self.shift.extend(self.products[size * width..][..size].iter().map(|product| -product));
        self.information.solve_lower(&mut self.shift);
        self.squares = self.ols_squares
            - self.products[width * width - 1]
            - sum_products(&self.shift, &self.shift);
        self.information.solve_upper(&mut self.shift);
        let deviance = self.df * self.squares.ln()
            + ln_determinant
            + self.information.compute_ln_determinant();
        if deviance.is_nan() { f64::INFINITY } else { deviance }
    }

    /// Each contrast row, multiplied by the inverse factor of the information.
    fn whiten_rows(&self) -> Vec<Vec<f64>> {
        let mut rows: Vec<Vec<f64>> = self.rows.iter().map(|row| row.1.clone()).collect();
        rows.iter_mut().for_each(|row| self.information.solve_lower(row));
        rows
    }

    /// The model's covariance of the contrast rows, at this residual `variance`.
    fn factor_covariance(&self, variance: f64) -> Cholesky {
        let (rows, mut covariance) = (self.whiten_rows(), Cholesky::default());
        covariance.factor_matrix(rows.len(), |i, j| sum_products(&rows[i], &rows[j]) * variance);
        covariance
    }

    /// By the delta method, the variance of the log standard error has a term for σ and one for θ.
    fn compute_model_covariance(&mut self, theta: f64) -> (Cholesky, f64) {
        let step = STEP * theta.max(0.1);
        let [below, above, at] = [theta - step, theta + step, theta].map(|theta| {
            let deviance = self.compute_deviance(theta);
            [
                deviance,
                self.factor_covariance(self.squares).compute_ln_determinant()
                    / self.rows.len() as f64,
            ]
        });
        let (curvature, slope) = (below[0] + above[0] - 2.0 * at[0], (above[1] - below[1]) / 2.0);
        let share = if curvature > 0.0 { slope * slope / curvature } else { 0.0 };
        (self.factor_covariance(self.squares / self.df), (self.df.recip() + share).recip())
    }

    /// From the scatter of the subjects' scores. Several rows get Hotelling's correction.
    /// `None` if one subject determines an estimate.
    fn compute_robust_covariance(
        &mut self,
        theta: f64,
        solver: &QrSolver,
    ) -> Option<(Cholesky, f64)> {
        self.compute_deviance(theta);
        let mut residuals = solver.get_weighted_residuals().to_vec();
        for (column, shift) in solver.get_basis().columns().zip(&self.shift) {
            residuals.iter_mut().zip(column).for_each(|(residual, x)| *residual -= shift * x);
        }
        let rows = self
            .whiten_rows()
            .into_iter()
            .map(|row| self.compute_scores(row, theta, solver, &residuals));
        let (scores, dfs): (Vec<Vec<f64>>, Vec<f64>) = rows.collect::<Option<_>>()?;
        let rank = scores.len() as f64;
        let df = rank / dfs.iter().map(|df| df.recip()).sum::<f64>();
        let mut covariance = Cholesky::default();
        covariance.factor_matrix(scores.len(), |i, j| {
            sum_products(&scores[i], &scores[j]) * df / (df - rank + 1.0)
        });
        Some((covariance, df - rank + 1.0))
    }

    /// Each subject's scaled contribution to the error of one whitened `row`, and the df of their squares.
    fn compute_scores(
        &self,
        mut row: Vec<f64>,
        theta: f64,
        solver: &QrSolver,
        residuals: &[f64],
    ) -> Option<(Vec<f64>, f64)> {
        let (size, total_variance, Blocks { indices, count }) =
            (self.size, sum_products(&row, &row), self.subjects);
        self.information.solve_upper(&mut row);
        // The estimate's weight on each value: V⁻¹ Q `row`.
        let mut influences = vec![0.0; indices.len()];
        for (column, weight) in solver.get_basis().columns().zip(&row) {
            influences.iter_mut().zip(column).for_each(|(influence, x)| *influence += weight * x);
        }
        let shrink_subject = |(projection, weight): (&[f64], &f64)| {
            sum_products(projection, &row) / (1.0 + (theta * theta * weight).recip())
        };
        let means: Vec<f64> = self
            .projections
            .chunks_exact(size + 1)
            .zip(&self.weights)
            .map(shrink_subject)
            .collect();
        let (mut scores, mut loadings) = (vec![0.0; *count], vec![0.0; count * size]);
        for (j, &subject) in indices.iter().enumerate() {
            influences[j] -= means[subject] * self.entries[j];
            scores[subject] += influences[j] * residuals[j];
        }
        for (index, column) in solver.get_basis().columns().enumerate() {
            (0..indices.len())
                .for_each(|j| loadings[indices[j] * size + index] += influences[j] * column[j]);
        }
        // The trace and the squared Frobenius norm of the scaled scores' covariance.
        let (mut trace, mut diagonal_terms, mut outer) = (0.0, 0.0, vec![0.0; size * size]);
        for (score, loading) in scores.iter_mut().zip(loadings.chunks_exact_mut(size)) {
            let variance = sum_products(loading, &row);
            if variance <= 1e-12 * total_variance {
                continue;
            }
            self.information.solve_lower(loading);
            let leverage = sum_products(loading, loading) / variance;
            (leverage < MAX_LEVERAGE).then_some(())?;
            let scale = (1.0 - leverage).recip();
            *score *= scale.powf(SCORE_EXPONENT);
            trace += variance;
            diagonal_terms += (scale * variance).powi(2) * (1.0 - 2.0 * leverage);
            for (sums, value) in outer.chunks_exact_mut(size).zip(&*loading) {
                sums.iter_mut()
                    .zip(&*loading)
                    .for_each(|(sum, other)| *sum += scale * value * other);
            }
        }
        Some((scores, trace * trace / (diagonal_terms + sum_products(&outer, &outer))))
    }
}

/// Why a complete row has no cluster-robust test: [`Reason::Confounded`] if one subject determines
/// the `contrast`, and otherwise too few subjects for its rank.
pub fn check_subjects(design: &MatrixDesign, contrast: &Contrast) -> Result<(), Reason> {
    let Some(subjects) = &design.subjects else { return Ok(()) };
    // Leverages do not depend on the values, so any that leave residuals will do.
    let cells = Vec::from_fn(design.samples.iter().max().map_or(0, |last| last + 1), |j| {
        ((j * j) as f64).sin()
    });
    let (mut solver, mut fit) = (QrSolver::new(design), FeatureFit::default());
    solver.solve(&cells, None, 0.0, &mut fit)?;
    let estimate = contrast.estimate(&fit, &mut Workspace::default())?;
    MixedSolver::new(subjects, StandardErrors::ClusterRobust)
        .refit_estimate(estimate, &solver, &fit, contrast)
        .map(drop)
}
