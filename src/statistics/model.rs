//! What all the features' families have in common: the null and the parameter space.

use crate::error::{Error, Result, require};
use crate::family::{Families, Family};
use crate::numeric::{greater, parallel};

/// The null and the parameter space, and the one place where families are asked for ℓ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Model {
    pub null: f64,
    pub low: f64,
    pub high: f64,
    /// Whether the null is another than the families' own.
    pub shifted: bool,
}

impl Model {
    /// The ℓ of an impossible statistic: as good as −∞, but safe to add and to multiply by 0.
    pub const IMPOSSIBLE: f64 = -1e250;

    /// The model of at least one family, with the `null` if one was chosen.
    pub fn new(families: &Families, null: Option<f64>) -> Result<Self> {
        let (own, range) = (families.of(0).null(), families.of(0).range());
        let differs = |index| {
            let family = families.of(index);
            family.null() != own || family.range() != range
        };
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        for index in [0].into_iter().chain(parallel::filter(families.distinct(), differs)) {
            let (value, range) = (families.of(index).null(), families.of(index).range());
            if value != own || !value.is_finite() || !range.contains(&value) {
                let requirement = "finite, within the family's range and the same for all features";
                return Err(Error::feature(index, "the family's null", value, requirement));
            }
            (low, high) = (low.max(*range.start()), high.min(*range.end()));
        }
        let null = null.unwrap_or(own);
        let possible = null.is_finite() && (low..=high).contains(&null);
        require(possible, "the null", null, "finite and within the family's range")?;
        Ok(Self { null, low, high, shifted: null != own })
    }

    /// Writes ℓ to `out` as [`Family::ln_ratios`] does, unchecked.
    #[inline(always)]
    pub fn read(&self, family: &dyn Family, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        if thetas
            .iter()
            .fold(true, |inside, &theta| inside & (theta != self.low) & (theta != self.high))
        {
            family.ln_ratios(stats, thetas, out);
        } else {
            let inside: Vec<f64> = thetas.iter().map(|&theta| self.inside(theta)).collect();
            family.ln_ratios(stats, &inside, out);
        }
        if self.shifted {
            let mut at_null = vec![0.0; stats.len()];
            family.ln_ratios(stats, &[self.null], &mut at_null);
            out.iter_mut().zip(at_null.iter().cycle()).for_each(|(ratio, null)| *ratio -= null);
        }
    }

    /// Like [`read`](Self::read), but with ℓ exactly 0 at the null and never below
    /// [`IMPOSSIBLE`](Self::IMPOSSIBLE). `feature` names each statistic's feature for errors.
    #[inline(always)]
    pub fn ratios(
        &self,
        family: &dyn Family,
        stats: &[f64],
        thetas: &[f64],
        out: &mut [f64],
        feature: impl Fn(usize) -> usize,
    ) -> Result<()> {
        if thetas != [self.null] {
            self.read(family, stats, thetas, out);
        }
        let defined = |ratio: f64| ratio < -Self::IMPOSSIBLE;
        let mut all_defined = true;
        for ratio in out.iter_mut() {
            all_defined &= defined(*ratio);
            *ratio = greater(*ratio, Self::IMPOSSIBLE);
        }
        if !all_defined && let Some(i) = out.iter().position(|&ratio| !defined(ratio)) {
            let (index, theta) = (feature(i % stats.len()), thetas[i / stats.len()]);
            return Err(Error::Density { index, theta });
        }
        if thetas.iter().fold(false, |is_met, &theta| is_met | (theta == self.null)) {
            for (k, _) in thetas.iter().enumerate().filter(|&(_, &theta)| theta == self.null) {
                out[k * stats.len()..][..stats.len()].fill(0.0);
            }
        }
        Ok(())
    }

    /// Steps a hair in from an end of the range, where a formula such as 0 · ln 0 may fail.
    pub fn inside(&self, theta: f64) -> f64 {
        if theta == self.null || (theta != self.low && theta != self.high) {
            return theta;
        }
        theta + (theta.abs() * f64::EPSILON).max(1e-100).copysign(self.null - theta)
    }
}
