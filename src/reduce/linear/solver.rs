//! Fits one feature at a time, reusing its buffers.

use super::contrast::{Contrast, ContrastEstimate, Workspace};
use super::design::Design;
use super::fit::FeatureFit;
use super::group_solver::GroupSolver;
use super::mixed::{MixedSolver, StandardErrors};
use super::qr_solver::QrSolver;
use crate::numeric::vectorised;
use crate::reason::Reason;

pub struct Solver<'a> {
    kernel: Kernel<'a>,
    /// The relative rounding error of the values.
    epsilon: f64,
    fit: FeatureFit,
    workspace: Workspace,
    mixed: Option<Box<MixedSolver<'a>>>,
}

enum Kernel<'a> {
    Groups(GroupSolver<'a>),
    Qr(Box<QrSolver<'a>>),
}

impl<'a> Solver<'a> {
    pub fn new(design: &'a Design, epsilon: f64) -> Self {
        let kernel = match design {
            Design::Groups(design) => Kernel::Groups(GroupSolver::new(design)),
            Design::Matrix(design) => Kernel::Qr(Box::new(QrSolver::new(design))),
        };
        let subjects =
            if let Design::Matrix(design) = design { design.subjects.as_ref() } else { None };
        let mixed =
            subjects.map(|subjects| Box::new(MixedSolver::new(subjects, StandardErrors::Model)));
        Self { kernel, epsilon, fit: FeatureFit::default(), workspace: Workspace::default(), mixed }
    }

    /// Fits one row of the table, on the samples that have values, and estimates the `contrast`.
    #[inline(always)]
    pub fn estimate_row(
        &mut self,
        cells: &[f64],
        contrast: &Contrast,
    ) -> Result<ContrastEstimate, Reason> {
        let estimate = vectorised(
            #[inline(always)]
            || {
                match &mut self.kernel {
                    Kernel::Groups(solver) => solver.solve(cells, self.epsilon, &mut self.fit),
                    Kernel::Qr(solver) => solver.solve(cells, None, self.epsilon, &mut self.fit),
                }?;
                contrast.estimate(&self.fit, &mut self.workspace)
            },
        )?;
        match (&mut self.mixed, &self.kernel) {
            (Some(mixed), Kernel::Qr(solver)) => {
                mixed.refit_estimate(estimate, solver, &self.fit, contrast)
            }
            _ => Ok(estimate),
        }
    }

    /// The residuals of a testable row, in groups that each have their own mean.
    pub fn residuals(&mut self, cells: &[f64]) -> Vec<Vec<f64>> {
        match &mut self.kernel {
            Kernel::Groups(solver) => solver.residuals(cells),
            Kernel::Qr(solver) => {
                let _ = solver.solve(cells, None, self.epsilon, &mut self.fit);
                vec![solver.residuals()]
            }
        }
    }
}
