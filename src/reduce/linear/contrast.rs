//! Linear hypotheses on the coefficients of a fit.

use super::design::MatrixDesign;
use super::fit::FeatureFit;
use crate::numeric::hypot;
use crate::numeric::orthonormal::Orthonormal;
use crate::numeric::triangular::{Triangular, compute_norm, sum_products};
use crate::reason::Reason;

/// A vector that keeps less than this fraction of its norm in an elimination is 0.
const RANK_TOLERANCE: f64 = 1e-9;

/// The hypothesis that some linear combinations of the coefficients are 0.
#[derive(Clone, Debug)]
pub struct Contrast {
    /// In a [`MatrixDesign`]'s basis they are orthonormal.
    rows: Vec<Vec<f64>>,
    /// Each row's value if all of a feature's values are 1.
    level_gains: Vec<f64>,
    /// Converts the value of a single row to the effect's units.
    multiplier: f64,
    /// The table's columns on the positive and the negative side, if two groups are compared.
    pub sides: Option<[Vec<usize>; 2]>,
}

/// Why contrast vectors define no test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContrastError {
    NotEstimable,
    AllZero,
}

/// One feature's test: t = `effect` × `scale` / `residual_sd`, both in multiples of `unit`.
#[derive(Clone, Copy, Debug)]
pub struct ContrastEstimate {
    pub effect: f64,
    pub residual_sd: f64,
    pub unit: f64,
    pub df: f64,
    pub scale: f64,
    /// The numerator df. For a contrast of several rows, t is the square root of F.
    pub rank: f64,
}

/// Reusable buffers of [`Contrast::estimate`].
#[derive(Default)]
pub struct Workspace {
    root: Vec<f64>,
    remainders: Vec<f64>,
}

impl Contrast {
    /// A combination of group means.
    pub fn of_group_means(weights: Vec<f64>) -> Self {
        Self {
            level_gains: vec![weights.iter().sum()],
            rows: vec![weights],
            multiplier: 1.0,
            sides: None,
        }
    }

    /// From `vectors` with one weight for each column of the `design`. Redundant ones are dropped.
    pub fn new(design: &MatrixDesign, vectors: &[Vec<f64>]) -> Result<Self, ContrastError> {
        let rank = design.basis.rank();
        let (mut rows, mut multiplier) = (Orthonormal::new(rank), 0.0);
        for vector in vectors.iter().rev().filter(|vector| vector.iter().any(|&x| x != 0.0)) {
            let (factor, row) =
                design.convert_contrast(vector).ok_or(ContrastError::NotEstimable)?;
            let norm = compute_norm(&row);
            multiplier = if rows.rank() == 0 { factor * norm } else { multiplier };
            rows.push(row.iter().map(|x| x / norm), &mut Triangular::default());
        }
        let rows: Vec<Vec<f64>> = rows.columns().map(|row| row[..rank].to_vec()).collect();
        let level_gain = |row: &Vec<f64>| {
            let intercept = design.intercept.as_deref().unwrap_or_default();
            let gain = sum_products(row, intercept);
            if gain.abs() > RANK_TOLERANCE * compute_norm(intercept) { gain } else { 0.0 }
        };
        (!rows.is_empty()).ok_or(ContrastError::AllZero)?;
        Ok(Self {
            level_gains: rows.iter().map(level_gain).collect(),
            rows,
            multiplier,
            sides: None,
        })
    }

    /// Whether it gives a t, and not an F.
    pub fn is_single(&self) -> bool {
        self.rows.len() == 1
    }

    /// The number of rows, which is the numerator df.
    pub fn rank(&self) -> usize {
        self.rows.len()
    }

    /// Each row as a contrast of its own, whose effect is in the units of its direction.
    pub fn split_rows(&self) -> Vec<Self> {
        let rows = self.rows.iter().zip(&self.level_gains);
        rows.map(|(row, &gain)| Self {
            rows: vec![row.clone()],
            level_gains: vec![gain],
            multiplier: 1.0,
            sides: None,
        })
        .collect()
    }

    /// For each row, the change in the samples' values that raises it by 1 and leaves the rest.
    pub fn list_directions(&self, design: &MatrixDesign) -> Vec<Vec<f64>> {
        let compute_entry = |row: &[f64], sample: usize| {
            design
                .basis
                .columns()
                .zip(row)
                .map(|(column, weight)| column[sample] * weight)
                .sum::<f64>()
                / design.root_weights[sample]
        };
        self.rows
            .iter()
            .map(|row| Vec::from_fn(design.samples.len(), |sample| compute_entry(row, sample)))
            .collect()
    }

    /// Converts the value of a single row to the effect's units.
    pub fn get_multiplier(&self) -> f64 {
        self.multiplier
    }

    /// Each row's value, and its vector in the orthonormal basis of the `fit`, if all are estimable.
    pub fn express_rows(&self, fit: &FeatureFit) -> Option<Vec<(f64, Vec<f64>)>> {
        let express_row = |(index, row): (usize, &Vec<f64>)| {
            let (mut vector, mut remainders) = (row.clone(), vec![]);
            if !fit.is_orthonormal {
                fit.covariance_factor.solve_transposed(row, &mut vector, &mut remainders);
            }
            remainders
                .iter()
                .all(|&remainder| remainder == 0.0)
                .then(|| (self.evaluate_row(index, fit), vector))
        };
        self.rows.iter().enumerate().map(express_row).collect()
    }

    /// The value of the first row in a `fit` that estimates all coefficients.
    pub fn evaluate_effect(&self, fit: &FeatureFit) -> f64 {
        self.evaluate_row(0, fit) * self.multiplier * fit.unit
    }

    #[inline(always)]
    fn evaluate_row(&self, index: usize, fit: &FeatureFit) -> f64 {
        sum_products(&self.rows[index], &fit.coefficients) + self.level_gains[index] * fit.level
    }

    /// Tests as much of the hypothesis as the feature's samples can estimate.
    #[inline(always)]
    pub fn estimate(
        &self,
        fit: &FeatureFit,
        workspace: &mut Workspace,
    ) -> Result<ContrastEstimate, Reason> {
        let FeatureFit { unit, mut residual_sd, mut df, .. } = *fit;
        let (effect, scale, rank) = if self.is_single() {
            let mut scale = 1.0;
            if !fit.is_orthonormal {
                let Workspace { root, remainders } = workspace;
                fit.covariance_factor.solve_transposed(&self.rows[0], root, remainders);
                remainders.iter().all(|&remainder| remainder == 0.0).ok_or(Reason::Confounded)?;
                scale = compute_norm(root).recip();
            }
            if !fit.group_errors.is_empty() {
                let error;
                (error, df) = combine_group_errors(&self.rows[0], &fit.group_errors);
                residual_sd = error * scale;
            }
            (self.evaluate_row(0, fit), scale, 1.0)
        } else {
            let (squares, rank) = self.sum_estimable_squares(fit, workspace);
            (rank > 0).ok_or(Reason::Confounded)?;
            ((squares / rank as f64).sqrt(), 1.0, rank as f64)
        };
        if residual_sd == 0.0 && (effect * scale).abs() <= (fit.rounding_squares / rank).sqrt() {
            return Err(Reason::Constant);
        }
        let multiplier = if self.is_single() { self.multiplier } else { 1.0 };
        Ok(ContrastEstimate {
            effect: effect * multiplier,
            residual_sd,
            unit,
            df,
            scale: scale / multiplier,
            rank,
        })
    }

    /// The hypothesis sum of squares of the estimable combinations of the rows, and their number.
    ///
    /// Each row becomes [remainders, root of its variance, value]. Orthogonalising on the remainders
    /// leaves the estimable combinations, and orthogonalising those on the roots decorrelates them.
    fn sum_estimable_squares(&self, fit: &FeatureFit, workspace: &mut Workspace) -> (f64, usize) {
        let values = (0..self.rows.len()).map(|index| self.evaluate_row(index, fit));
        if fit.is_orthonormal {
            return (values.map(|value| value * value).sum(), self.rows.len());
        }
        let (Workspace { root, remainders }, mut pivots) =
            (workspace, [Vec::<Vec<f64>>::new(), Vec::new()]);
        for (row, value) in self.rows.iter().zip(values) {
            fit.covariance_factor.solve_transposed(row, root, remainders);
            let mut vector = [&remainders[..], root, &[value]].concat();
            let (split, end) = (remainders.len(), vector.len() - 1);
            for (pivots, part) in pivots.iter_mut().zip([0..split, split..end]) {
                let initial_norm = compute_norm(&vector[part.clone()]);
                for pivot in &*pivots {
                    let projection = sum_products(&vector[part.clone()], &pivot[part.clone()]);
                    vector.iter_mut().zip(pivot).for_each(|(x, unit)| *x -= projection * unit);
                }
                let norm = compute_norm(&vector[part]);
                if norm > RANK_TOLERANCE * initial_norm {
                    pivots.push(vector.iter().map(|x| x / norm).collect());
                    break;
                }
            }
        }
        (pivots[1].iter().map(|pivot| pivot[pivot.len() - 1].powi(2)).sum(), pivots[1].len())
    }
}

impl ContrastEstimate {
    pub fn t(self) -> Result<f64, Reason> {
        (self.residual_sd != 0.0).ok_or(Reason::NoVariance)?;
        Ok(self.effect / self.residual_sd * self.scale)
    }
}

/// The standard error of a combination of independent means, and Satterthwaite's df.
fn combine_group_errors(weights: &[f64], group_errors: &[[f64; 2]]) -> (f64, f64) {
    let terms =
        || weights.iter().zip(group_errors).map(|(weight, [error, df])| (weight * error, df));
    let error = terms().map(|(term, _)| term).reduce(hypot).unwrap_or(0.0).abs();
    (error, terms().map(|(term, df)| (term / error).powi(4) / df).sum::<f64>().recip())
}
