//! The normal family and its absolute value, for z scores and estimates with standard errors.

use std::f64::consts::{LN_2, TAU};
use std::ops::RangeInclusive;

use super::{Alternative, Family, FamilyShape, fill_rows, positive, tails};
use crate::error::Result;
use crate::numeric::elementary::ln_mean_with_one;
use crate::numeric::{lesser, map_in_place};

/// A z score: normal with mean `scale` · θ and variance 1, for any real θ.
///
/// For an estimate with a standard error, the statistic is their ratio and `scale` is the standard
/// error's inverse, so that θ has the estimate's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    scale: f64,
}

/// The absolute value of a [`Normal`], for θ ≥ 0. It takes signed z scores and folds them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AbsoluteNormal(pub(crate) Normal);

impl Normal {
    pub(crate) const STANDARD: Self = Self { scale: 1.0 };

    /// The family with mean `scale` · θ.
    ///
    /// # Errors
    /// If `scale` is not positive and finite.
    pub fn new(scale: f64) -> Result<Self> {
        Ok(Self { scale: positive("scale", scale)? })
    }

    /// The mean at θ = 1.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    #[inline(always)]
    fn ln_ratio(&self, z: f64, theta: f64) -> f64 {
        let mean = self.scale * theta;
        mean * (z - mean / 2.0)
    }
}

impl Family for Normal {
    fn ln_density(&self, z: f64, theta: f64) -> f64 {
        -((z - self.scale * theta).powi(2) + TAU.ln()) / 2.0
    }

    fn p_value(&self, z: f64, alternative: Alternative) -> Option<f64> {
        Some(alternative.p_value(z, tails::normal(z)))
    }

    fn theta_at(&self, standard_errors: f64) -> Option<f64> {
        Some(standard_errors / self.scale)
    }

    fn ln_ratios(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        fill_rows(stats, thetas, out, |_, z, theta| self.ln_ratio(z, theta));
    }

    #[inline(always)]
    fn normal_score(&self, z: f64) -> Option<f64> {
        Some(z)
    }

    fn shape(&self) -> Option<FamilyShape> {
        Some(FamilyShape::new::<Self>([0.0; 3]))
    }
}

impl AbsoluteNormal {
    /// The absolute value of [`Normal::new`].
    ///
    /// # Errors
    /// If `scale` is not positive and finite.
    pub fn new(scale: f64) -> Result<Self> {
        Normal::new(scale).map(Self)
    }

    /// The mean at θ = 1, before folding.
    pub fn scale(&self) -> f64 {
        self.0.scale
    }

    /// ln g(−z) − ln g(z) before folding, with z and θ positive.
    #[inline(always)]
    fn far_side(&self, z: f64, theta: f64) -> f64 {
        -2.0 * z.abs() * lesser(self.0.scale * theta.abs(), 1e300)
    }
}

impl Family for AbsoluteNormal {
    fn ln_density(&self, z: f64, theta: f64) -> f64 {
        LN_2 + self.0.ln_density(z.abs(), theta.abs()) + ln_mean_with_one(self.far_side(z, theta))
    }

    fn range(&self) -> RangeInclusive<f64> {
        0.0..=f64::INFINITY
    }

    fn p_value(&self, stat: f64, _: Alternative) -> Option<f64> {
        self.0.p_value(stat, Alternative::TwoSided)
    }

    fn theta_at(&self, standard_errors: f64) -> Option<f64> {
        self.0.theta_at(standard_errors)
    }

    fn ln_ratios(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        fill_rows(stats, thetas, out, |_, z, theta| self.far_side(z, theta));
        map_in_place(out, ln_mean_with_one);
        fill_rows(stats, thetas, out, |folding, z, theta| {
            folding + self.0.ln_ratio(z.abs(), theta.abs())
        });
    }

    #[inline(always)]
    fn fold(&self, z: f64) -> f64 {
        z.abs()
    }

    #[inline(always)]
    fn normal_score(&self, z: f64) -> Option<f64> {
        Some(z)
    }

    fn shape(&self) -> Option<FamilyShape> {
        Some(FamilyShape::new::<Self>([0.0; 3]))
    }
}
