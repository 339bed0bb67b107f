//! A design and its contrast, in the form that the default analysis takes.

use crate::reduce::linear::contrast::Contrast;
use crate::reduce::linear::design::MatrixDesign;
use crate::reduce::linear::fit::FeatureFit;
use crate::reduce::linear::qr_solver::QrSolver;

#[derive(Clone)]
pub struct Hypothesis {
    pub design: MatrixDesign,
    /// The `design` under the constraint that the contrast is 0.
    pub null_design: MatrixDesign,
    pub contrast: Contrast,
    /// Whether the contrast's two sides have their own variances, as in Welch's test.
    pub has_group_variances: bool,
}

impl Hypothesis {
    pub fn new(design: MatrixDesign, contrast: Contrast) -> Self {
        let null_design = design.remove_directions(&contrast.list_directions(&design));
        Self { design, null_design, contrast, has_group_variances: false }
    }

    /// The number of tested coefficients.
    pub fn rank(&self) -> f64 {
        self.contrast.rank() as f64
    }

    /// The residual df of a complete row.
    pub fn residual_df(&self) -> f64 {
        (self.design.samples.len() - self.design.count_coefficients()) as f64
    }

    /// Whether each row's standard error allows for unequal variances, and so has its own df.
    pub fn has_robust_errors(&self) -> bool {
        self.has_group_variances || self.design.subjects.is_some()
    }

    /// Whether the hypothesis is about the mean itself, and not about differences between samples.
    pub fn tests_mean(&self) -> bool {
        self.null_design.count_coefficients() == 0
    }

    /// Renumbers the samples from 0, for a table that holds no others.
    pub fn renumber_samples(&mut self) {
        let samples = &self.design.samples;
        for column in self.contrast.sides.iter_mut().flatten().flatten() {
            *column = samples.iter().position(|sample| sample == column).unwrap_or(0);
        }
        self.design.renumber_samples();
        self.null_design.renumber_samples();
    }
}

/// The leverage of each sample in a complete row with these `root_weights`.
pub fn compute_leverages(design: &MatrixDesign, root_weights: Option<&[f64]>) -> Vec<f64> {
    let (mut solver, mut leverages) = (QrSolver::new(design), vec![]);
    let cells = vec![0.0; design.samples.iter().max().map_or(0, |last| last + 1)];
    let _ = solver.solve(&cells, root_weights, 0.0, &mut FeatureFit::default());
    solver.compute_leverages(&mut leverages);
    leverages
}
