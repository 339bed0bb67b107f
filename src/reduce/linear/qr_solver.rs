//! Least squares for any design, by a QR decomposition for each pattern of weights and missing values.

use super::blocks::BlockProjection;
use super::design::MatrixDesign;
use super::fit::{FeatureFit, bound_rounding_error};
use crate::numeric::orthonormal::{Orthonormal, dot};
use crate::numeric::{extremes, total};
use crate::reason::Reason;

pub struct QrSolver<'a> {
    design: &'a MatrixDesign,
    /// The last feature's weighted values and then its residuals, padded with zeros.
    values: Vec<f64>,
    /// The root of each of its values' own weight, or 0 where it has no value.
    roots: Vec<f64>,
    projections: Vec<f64>,
    /// The decomposition under the last `roots` that differed from 1, and those roots.
    own_basis: Orthonormal,
    own_blocks: BlockProjection,
    cached_roots: Vec<f64>,
    uses_own_basis: bool,
    shared_blocks: BlockProjection,
    column: Vec<f64>,
}

impl<'a> QrSolver<'a> {
    pub fn new(design: &'a MatrixDesign) -> Self {
        let zeros = vec![0.0; design.basis.width()];
        Self {
            design,
            values: zeros.clone(),
            roots: zeros.clone(),
            projections: vec![],
            own_basis: Orthonormal::new(design.samples.len()),
            own_blocks: BlockProjection::default(),
            cached_roots: zeros.clone(),
            uses_own_basis: false,
            shared_blocks: design.build_block_projection(),
            column: zeros,
        }
    }

    /// Fits the `cells`, whose `root_weights` multiply the design's. `fit` must be the result of this
    /// solver's previous call, whose factor may be reused.
    #[inline(always)]
    pub fn solve(
        &mut self,
        cells: &[f64],
        root_weights: Option<&[f64]>,
        epsilon: f64,
        fit: &mut FeatureFit,
    ) -> Result<(), Reason> {
        let (count, magnitude) = self.load_values(cells, root_weights, fit)?;
        fit.is_orthonormal = count == self.design.samples.len() && root_weights.is_none();
        self.uses_own_basis = !fit.is_orthonormal;
        if self.uses_own_basis {
            self.update_own_basis(fit);
        }
        let blocks =
            if self.uses_own_basis { &mut self.own_blocks } else { &mut self.shared_blocks };
        self.design.blocks.iter().for_each(|indices| blocks.project_out(indices, &mut self.values));
        let mut rank = blocks.rank;
        if self.uses_own_basis {
            self.own_basis.project_out(&mut self.values, &mut self.projections);
            fit.covariance_factor.solve(&mut self.projections, &mut fit.coefficients);
            rank += self.own_basis.rank();
        } else {
            self.design.basis.project_out(&mut self.values, &mut fit.coefficients);
            rank += self.design.basis.rank();
        }
        if count <= rank {
            return Err(Reason::TooFewValues);
        }
        fit.df = (count - rank) as f64;
        fit.rounding_squares =
            bound_rounding_error(magnitude, epsilon).powi(2) * count as f64 / 4.0;
        let squares = dot(&self.values, &self.values);
        fit.residual_sd =
            if squares > fit.rounding_squares { (squares / fit.df).sqrt() } else { 0.0 };
        Ok(())
    }

    /// Sets the `fit`'s unit and level. Returns the number of values and their largest magnitude.
    #[inline(always)]
    fn load_values(
        &mut self,
        cells: &[f64],
        root_weights: Option<&[f64]>,
        fit: &mut FeatureFit,
    ) -> Result<(usize, f64), Reason> {
        let MatrixDesign { samples, root_weights: design_roots, intercept, .. } = self.design;
        let values = &mut self.values[..samples.len()];
        if self.design.has_leading_samples {
            values.copy_from_slice(&cells[..samples.len()]);
        } else {
            values.iter_mut().zip(samples).for_each(|(value, &sample)| *value = cells[sample]);
        }
        let (min, max) = extremes(values);
        let magnitude = max.max(-min);
        if !magnitude.is_finite() {
            return Err(if min > max { Reason::Missing } else { Reason::NotFinite });
        }
        fit.unit = f64::from_bits(magnitude.max(f64::MIN_POSITIVE).to_bits() >> 52 << 52);
        let per_unit = fit.unit.recip();
        let level = if intercept.is_some() { min * per_unit } else { 0.0 };
        for ((value, root), shared) in values.iter_mut().zip(&mut self.roots).zip(design_roots) {
            *root = if value.is_nan() { 0.0 } else { 1.0 };
            *value = if value.is_nan() { 0.0 } else { (*value * per_unit - level) * shared };
        }
        let count = total(&self.roots, |root| root) as usize;
        for ((value, root), own) in
            values.iter_mut().zip(&mut self.roots).zip(root_weights.unwrap_or_default())
        {
            (*value, *root) = (*value * own, *root * own);
        }
        fit.level = level;
        Ok((count, magnitude * per_unit))
    }

    /// Weights the shared basis, which is far better conditioned than the design matrix.
    #[inline(always)]
    fn update_own_basis(&mut self, fit: &mut FeatureFit) {
        if self.cached_roots == self.roots {
            return;
        }
        self.cached_roots.copy_from_slice(&self.roots);
        self.own_basis.clear();
        fit.covariance_factor.clear();
        if let Some(blocks) = &self.design.blocks {
            self.own_blocks.set_weights(
                blocks,
                self.design.root_weights.iter().zip(&self.roots).map(|(a, b)| a * b),
            );
        }
        for column in self.design.basis.columns() {
            let weighted = column.iter().zip(&self.roots).map(|(x, root)| x * root);
            if let Some(blocks) = &self.design.blocks {
                self.column.iter_mut().zip(weighted).for_each(|(output, x)| *output = x);
                self.own_blocks.project_out(blocks, &mut self.column);
                self.own_basis.push(self.column.iter().copied(), &mut fit.covariance_factor);
            } else {
                self.own_basis.push(weighted, &mut fit.covariance_factor);
            }
        }
    }

    /// The last fit's weighted residuals in its unit, with 0 for missing values and as padding.
    #[inline(always)]
    pub fn get_weighted_residuals(&self) -> &[f64] {
        &self.values
    }

    /// The last fit's orthonormal basis.
    pub fn get_basis(&self) -> &Orthonormal {
        if self.uses_own_basis { &self.own_basis } else { &self.design.basis }
    }

    /// The root of each value's whole weight in the last fit.
    pub fn iter_root_weights(&self) -> impl Iterator<Item = f64> {
        self.design.root_weights.iter().zip(&self.roots).map(|(shared, own)| shared * own)
    }

    /// The weighted residuals with NaN for missing values, and no padding.
    pub fn residuals(&self) -> Vec<f64> {
        Vec::from_fn(self.design.samples.len(), |i| {
            if self.roots[i] > 0.0 { self.values[i] } else { f64::NAN }
        })
    }

    /// The diagonal of the last fit's hat matrix.
    #[inline(always)]
    pub fn compute_leverages(&self, leverages: &mut Vec<f64>) {
        let (basis, blocks) = match self.uses_own_basis {
            true => (&self.own_basis, &self.own_blocks),
            false => (&self.design.basis, &self.shared_blocks),
        };
        leverages.clear();
        leverages.resize(self.design.samples.len(), 0.0);
        for column in basis.columns().chain([&blocks.entries[..]]) {
            leverages.iter_mut().zip(column).for_each(|(leverage, x)| *leverage += x * x);
        }
    }
}
