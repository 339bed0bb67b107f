//! Fits one incomplete row: to its observed values, and then by maximum likelihood under a detection curve.

use std::f64::consts::TAU;

use super::detection::{DetectionCurve, compute_normal_cdf};
use crate::reduce::linear::design::MatrixDesign;
use crate::reduce::linear::fit::FeatureFit;
use crate::reduce::linear::qr_solver::QrSolver;

/// The root weight of a cell that carries no information. It keeps every coefficient defined.
const RIDGE_ROOT: f64 = 1e-4;
/// An absent group is placed this many SDs under its limit, where 98% of values are missing.
pub const ABSENT_DEPTH: f64 = 2.0;
const ITERATION_COUNT: usize = 6;

/// Reusable buffers for the rows of one design.
pub struct CensoredSolver<'a> {
    solver: QrSolver<'a>,
    design: &'a MatrixDesign,
    sample_roots: &'a [f64],
    /// The last weighted least-squares fit, and its input.
    pub fit: FeatureFit,
    working_values: Vec<f64>,
    roots: Vec<f64>,
    pub fitted: Vec<f64>,
    leverages: Vec<f64>,
    /// Whether the observed values determine each cell's mean.
    pub is_estimable: Vec<bool>,
    /// The rank, residual df and residual sum of squares of the observed values.
    pub rank: f64,
    pub df: f64,
    pub residual_squares: f64,
}

pub struct CensoredFit {
    pub variance: f64,
    /// −2 ln likelihood, without constants.
    pub deviance: f64,
}

impl<'a> CensoredSolver<'a> {
    pub fn new(design: &'a MatrixDesign, sample_roots: &'a [f64]) -> Self {
        let zeros = vec![0.0; sample_roots.len()];
        Self {
            solver: QrSolver::new(design),
            design,
            sample_roots,
            fit: FeatureFit::default(),
            working_values: zeros.clone(),
            roots: zeros.clone(),
            is_estimable: vec![true; zeros.len()],
            fitted: zeros,
            leverages: vec![],
            rank: 0.0,
            df: 0.0,
            residual_squares: 0.0,
        }
    }

    /// Fits the observed `cells`, whose mean is `level`.
    pub fn fit_observed(&mut self, cells: &[f64], level: f64) {
        for (j, &cell) in cells.iter().enumerate() {
            (self.working_values[j], self.roots[j]) =
                if cell.is_nan() { (level, RIDGE_ROOT) } else { (cell, self.sample_roots[j]) };
        }
        self.solve_weighted();
        self.solver.compute_leverages(&mut self.leverages);
        let observed = || (0..cells.len()).filter(|&j| !cells[j].is_nan());
        self.rank = observed().map(|j| self.leverages[j]).sum::<f64>().round();
        self.df = observed().count() as f64 - self.rank;
        self.residual_squares = if self.df > 0.0 { self.sum_observed_squares(cells) } else { 0.0 };
        for (j, cell) in cells.iter().enumerate() {
            self.is_estimable[j] = !cell.is_nan() || self.leverages[j] < RIDGE_ROOT;
        }
    }

    /// After [`fit_observed`](Self::fit_observed): each cell's level as the others predict it, or NaN.
    /// It is independent of whether the cell is missing at random.
    pub fn predict_levels(&self, cells: &[f64]) -> Vec<f64> {
        Vec::from_fn(cells.len(), |j| match cells[j] {
            cell if cell.is_nan() && self.is_estimable[j] => self.fitted[j],
            cell if 1.0 - self.leverages[j] > RIDGE_ROOT => {
                cell - (cell - self.fitted[j]) / (1.0 - self.leverages[j])
            }
            _ => f64::NAN,
        })
    }

    /// After [`fit_observed`](Self::fit_observed): maximises the likelihood by reweighted least
    /// squares. The `variance` is updated only under a `prior`, a sum of squares with its df.
    pub fn fit_censored(
        &mut self,
        cells: &[f64],
        curve: &DetectionCurve,
        mut variance: f64,
        prior: Option<[f64; 2]>,
    ) -> CensoredFit {
        let missing: Vec<usize> = (0..cells.len()).filter(|&j| cells[j].is_nan()).collect();
        for &j in &missing {
            let absent = curve.limits[j] - ABSENT_DEPTH * (variance + curve.width.powi(2)).sqrt();
            self.working_values[j] = if self.is_estimable[j] { self.fitted[j] } else { absent };
        }
        self.solve_weighted();
        for iteration in 0.. {
            let (observed_squares, mut ln_missing) = (self.sum_observed_squares(cells), 0.0);
            // The terms of the variance's score equation, by their sign.
            let (mut negative, mut positive) = (0.0, 0.0);
            for &j in &missing {
                let own_variance =
                    variance / (self.sample_roots[j] * self.design.root_weights[j]).powi(2);
                let scale = (own_variance + curve.width.powi(2)).sqrt();
                let depth = ((curve.limits[j] - self.fitted[j]) / scale).clamp(-30.0, 6.0);
                let below = compute_normal_cdf(depth);
                let probability = curve.rates[j] + (1.0 - curve.rates[j]) * below;
                ln_missing += probability.ln();
                if self.is_estimable[j] {
                    let mills = (-depth * depth / 2.0).exp() / TAU.sqrt() / below;
                    // P(censored | missing), times the feature's share of the variance.
                    let share = (1.0 - curve.rates[j]) * below / probability * own_variance
                        / (scale * scale);
                    self.working_values[j] = self.fitted[j] - scale / (mills + depth);
                    self.roots[j] = (self.sample_roots[j]
                        * (share * mills * (mills + depth)).sqrt())
                    .max(RIDGE_ROOT);
                    *(if depth < 0.0 { &mut negative } else { &mut positive }) +=
                        share * mills * depth.abs();
                }
            }
            if iteration == ITERATION_COUNT {
                let observed_count = (cells.len() - missing.len()) as f64;
                return CensoredFit {
                    variance,
                    deviance: observed_squares / variance + observed_count * variance.ln()
                        - 2.0 * ln_missing,
                };
            }
            if let Some([prior_squares, prior_df]) = prior {
                let updated = (prior_squares + observed_squares + variance * negative)
                    / (prior_df + self.df + positive);
                variance =
                    updated.max((prior_squares + self.residual_squares) / (prior_df + self.df));
            }
            self.solve_weighted();
        }
        unreachable!("the last iteration returns")
    }

    /// Refits with the fitted means, and `floor` for each cell whose mean the likelihood only bounds.
    pub fn fill_absent_cells(&mut self, floor: impl Fn(usize) -> f64) {
        for j in 0..self.fitted.len() {
            (self.working_values[j], self.roots[j]) =
                if self.is_estimable[j] { (self.fitted[j], 1.0) } else { (floor(j), RIDGE_ROOT) };
        }
        self.solve_weighted();
    }

    fn solve_weighted(&mut self) {
        // The values are finite, and the design has residual df.
        let _ = self.solver.solve(&self.working_values, Some(&self.roots), 0.0, &mut self.fit);
        let residuals = self.solver.get_weighted_residuals();
        for j in 0..self.fitted.len() {
            self.fitted[j] = self.working_values[j]
                - residuals[j] * self.fit.unit / (self.roots[j] * self.design.root_weights[j]);
        }
    }

    fn sum_observed_squares(&self, cells: &[f64]) -> f64 {
        let residuals = self.solver.get_weighted_residuals().iter().zip(cells);
        residuals
            .filter(|(_, cell)| !cell.is_nan())
            .map(|(residual, _)| (residual * self.fit.unit).powi(2))
            .sum()
    }
}
