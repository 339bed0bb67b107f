//! One contrast's estimates for every row of a table, and their reduction to t or F.

use super::contrast::{Contrast, ContrastEstimate};
use super::design::Design;
use super::solver::Solver;
use crate::error::Result;
use crate::numeric::parallel;
use crate::reason::Reason;
use crate::reduce::features::Reduced;
use crate::reduce::reduction::Reduction;
use crate::reduce::residuals::Residuals;
use crate::reduce::rows::Batch;
use crate::reduce::sampling::Sampling;
use crate::reduce::test::Direction;
use crate::reduce::variance::moderate_variances;

pub struct TableEstimates<'a> {
    design: &'a Design,
    contrast: &'a Contrast,
    pub rows: Vec<Result<ContrastEstimate, Reason>>,
    /// The rows that have values on one side of the contrast only, and which side.
    pub one_sided_rows: Vec<(usize, Direction)>,
    residuals: Residuals,
}

impl<'a> TableEstimates<'a> {
    pub fn new(design: &'a Design, contrast: &'a Contrast) -> Self {
        Self {
            design,
            contrast,
            rows: vec![],
            one_sided_rows: vec![],
            residuals: Residuals::default(),
        }
    }

    pub fn add_batch(&mut self, batch: &Batch) {
        let (design, contrast, start) = (self.design, self.contrast, self.rows.len());
        let new_state = || Solver::new(design, batch.epsilon);
        let estimate_row = |solver: &mut Solver, _, cells: &[f64]| {
            let estimate = solver.estimate_row(cells, contrast);
            let sides = contrast.sides.as_ref().filter(|_| estimate.is_err());
            match sides.and_then(|[cases, controls]| Direction::of_presence(cells, cases, controls))
            {
                None => (estimate, None),
                side => (Err(Reason::AbsentFromGroup), side),
            }
        };
        self.rows.reserve(batch.rows);
        for (estimate, side) in batch.map(new_state, estimate_row).into_iter().flatten() {
            self.one_sided_rows.extend(side.map(|side| (self.rows.len(), side)));
            self.rows.push(estimate);
        }
        let (mut solver, mut cells) = (new_state(), vec![0.0; batch.width]);
        let statistics =
            self.rows[start..].iter().map(|row| row.and_then(ContrastEstimate::t).ok());
        self.residuals.offer(statistics, |row| {
            (batch.read)(row, &mut cells);
            solver.residuals(&cells)
        });
    }

    pub fn into_reduction(self, is_moderated: bool) -> Result<Reduction> {
        let Self { design, contrast, mut rows, one_sided_rows, residuals } = self;
        let (row_count, is_single) = (rows.len(), contrast.is_single());
        let (is_moderated, correlation) = parallel::join(
            row_count,
            || is_moderated && moderate_variances(&mut rows, is_single),
            || residuals.correlation(design.covariate_count()),
        );
        let reduce_estimate = |estimate: ContrastEstimate| {
            let (ContrastEstimate { effect, residual_sd, unit, df, scale, rank }, t) =
                (estimate, estimate.t()?);
            Ok(match is_single {
                true => Reduced::new(t, [df, scale])
                    .with_effect(effect * unit, residual_sd / scale * unit),
                false => Reduced::new(t.powi(2).min(f64::MAX), [rank, df]),
            })
        };
        let new_sampling = if is_single { Sampling::t } else { Sampling::f };
        let features = rows.into_iter().map(|row| Ok(row.and_then(reduce_estimate)));
        let reduction = Reduction::new(features, |designs| {
            Ok(Sampling { correlation, is_moderated, ..new_sampling(designs)? })
        })?;
        Ok(reduction.with_one_sided_rows(one_sided_rows))
    }
}
