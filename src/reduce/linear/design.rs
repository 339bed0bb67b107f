//! The design that all features share.

use super::blocks::{BlockProjection, Blocks};
use crate::numeric::orthonormal::Orthonormal;
use crate::numeric::triangular::{Triangular, sum_products};

/// Which samples are modelled, and by which columns.
#[derive(Clone, Debug)]
pub enum Design {
    Groups(GroupDesign),
    Matrix(Box<MatrixDesign>),
}

/// One mean for each group of samples, for which least squares has a closed form.
#[derive(Clone, Debug)]
pub struct GroupDesign {
    /// The table's column indices in each group.
    pub groups: Vec<Vec<usize>>,
    /// If not empty, the column to subtract from each member of the only group.
    pub partners: Vec<usize>,
    /// Whether each group has its own variance, as in Welch's test.
    pub has_group_variances: bool,
}

/// Any design matrix, with a weight for each sample, in an orthonormal basis.
#[derive(Clone, Debug)]
pub struct MatrixDesign {
    /// The table's column index of each row of the matrix.
    pub samples: Vec<usize>,
    /// Whether those are 0, 1, 2 and so on.
    pub has_leading_samples: bool,
    pub root_weights: Vec<f64>,
    /// Means that are projected out of the columns and of the values.
    pub blocks: Option<Blocks>,
    /// Groups of samples that share a random intercept.
    pub subjects: Option<Blocks>,
    /// Q and R of the weighted matrix, whose columns were divided by `column_units`.
    pub basis: Orthonormal,
    factor: Triangular,
    column_units: Vec<f64>,
    /// The coefficients of the constant 1, if the columns or the blocks span it.
    pub intercept: Option<Vec<f64>>,
}

impl MatrixDesign {
    /// `columns` and `weights` have one value for each of the `samples`.
    pub fn new<'a>(
        samples: Vec<usize>,
        columns: impl IntoIterator<Item = &'a Vec<f64>>,
        weights: &[f64],
        blocks: Option<Blocks>,
    ) -> Self {
        let max_weight = weights.iter().copied().fold(0.0, f64::max);
        let root_weights: Vec<f64> =
            weights.iter().map(|weight| (weight / max_weight).sqrt()).collect();
        let (mut basis, mut factor) = (Orthonormal::new(samples.len()), Triangular::default());
        let (mut column_units, mut projection) = (Vec::new(), BlockProjection::default());
        blocks
            .iter()
            .for_each(|blocks| projection.set_weights(blocks, root_weights.iter().copied()));
        for column in columns {
            let magnitude = column.iter().fold(f64::MIN_POSITIVE, |max, x| x.abs().max(max));
            let unit = magnitude.log2().floor().exp2();
            let mut weighted: Vec<f64> =
                column.iter().zip(&root_weights).map(|(x, root)| x / unit * root).collect();
            blocks.iter().for_each(|blocks| projection.project_out(blocks, &mut weighted));
            basis.push(weighted.into_iter(), &mut factor);
            column_units.push(unit);
        }
        let mut extended = basis.clone();
        extended.push(root_weights.iter().copied(), &mut Triangular::default());
        let intercept = (extended.rank() == basis.rank() || blocks.is_some()).then(|| {
            basis
                .columns()
                .map(
                    |column| {
                        if blocks.is_some() { 0.0 } else { sum_products(column, &root_weights) }
                    },
                )
                .collect()
        });
        let has_leading_samples = samples.iter().copied().eq(0..samples.len());
        Self {
            samples,
            has_leading_samples,
            root_weights,
            blocks,
            subjects: None,
            basis,
            factor,
            column_units,
            intercept,
        }
    }

    pub fn count_coefficients(&self) -> usize {
        self.basis.rank() + self.blocks.as_ref().map_or(0, |blocks| blocks.count)
    }

    pub fn build_block_projection(&self) -> BlockProjection {
        let mut projection = BlockProjection::default();
        self.blocks
            .iter()
            .for_each(|blocks| projection.set_weights(blocks, self.root_weights.iter().copied()));
        projection
    }

    /// The design without some `directions` of its span, each with one unweighted value per sample.
    pub fn remove_directions(&self, directions: &[Vec<f64>]) -> Self {
        let (roots, mut basis) = (&self.root_weights, Orthonormal::new(self.samples.len()));
        for direction in directions {
            basis.push(
                direction.iter().zip(roots).map(|(x, root)| x * root),
                &mut Triangular::default(),
            );
        }
        self.basis
            .columns()
            .for_each(|column| basis.push(column.iter().copied(), &mut Triangular::default()));
        let remove_weights =
            |column: &[f64]| column.iter().zip(roots).map(|(x, root)| x / root).collect();
        let columns: Vec<Vec<f64>> =
            basis.columns().skip(directions.len()).map(remove_weights).collect();
        let weights: Vec<f64> = roots.iter().map(|root| root * root).collect();
        Self::new(self.samples.clone(), &columns, &weights, self.blocks.clone())
    }

    /// Makes the design take the columns of a table that holds its samples alone, in order.
    pub fn renumber_samples(&mut self) {
        (self.samples, self.has_leading_samples) = ((0..self.samples.len()).collect(), true);
    }

    /// Expresses a contrast of the original columns in the basis, as a multiplier and a vector of
    /// moderate size. `None` if the contrast is not estimable.
    pub fn convert_contrast(&self, contrast: &[f64]) -> Option<(f64, Vec<f64>)> {
        let mut scaled: Vec<f64> =
            contrast.iter().zip(&self.column_units).map(|(c, unit)| c / unit).collect();
        let multiplier = scaled.iter().fold(f64::MIN_POSITIVE, |max, x| x.abs().max(max));
        scaled.iter_mut().for_each(|x| *x /= multiplier);
        let (mut converted, mut remainders) = (Vec::new(), Vec::new());
        self.factor.solve_transposed(&scaled, &mut converted, &mut remainders);
        remainders.iter().all(|&remainder| remainder == 0.0).then_some((multiplier, converted))
    }
}

impl Design {
    /// The residual df that are lost beyond one for each group of [`Solver::residuals`].
    ///
    /// [`Solver::residuals`]: super::solver::Solver::residuals
    pub fn covariate_count(&self) -> usize {
        match self {
            Self::Groups(_) => 0,
            Self::Matrix(design) => design.count_coefficients() - 1,
        }
    }
}
