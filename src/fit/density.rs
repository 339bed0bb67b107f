//! The densities of the statistic that a fit implies.

use std::f64::consts::LN_2;

use super::Fit;
use crate::error::{Error, Result};
use crate::family::{Family, MAX_STATISTIC};

/// Densities are averaged over at most this many designs.
const DESIGN_SAMPLE: usize = 64;

/// The values that a fitted statistic can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SampleSpace {
    /// A signed t or z.
    Real,
    /// χ², or the absolute value of a t or z.
    NonNegative,
    /// Whole numbers, whose densities are probabilities.
    Counts,
}

/// The fitted densities of the statistic at one point. Each has a total mass of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Density {
    /// Under the null: g₀.
    pub null: f64,
    /// Over all features: π0 g₀ + (1 − π0) g₁.
    pub mixture: f64,
}

impl Fit {
    /// Each count less its null mean, in null standard deviations, if the families tell those.
    #[cfg(feature = "plot")]
    pub(crate) fn standardised(&self) -> Option<Vec<f64>> {
        const STEP: f64 = 1e-4;
        let fitted = &self.statistics;
        // That is the slope of ℓ at the null, per standard error.
        let slope = |(feature, &count): (usize, &f64)| {
            let (family, mut ratios) = (fitted.families.of(feature), [0.0; 2]);
            family.ln_ratios(
                &[count],
                &[family.theta_at(STEP)?, family.theta_at(-STEP)?],
                &mut ratios,
            );
            Some((ratios[0] - ratios[1]) / (2.0 * STEP)).filter(|slope| slope.is_finite())
        };
        fitted.values.iter().enumerate().map(slope).collect()
    }

    /// The densities at some `points`, which are 0 outside the sample `space`.
    pub(crate) fn densities(&self, points: &[f64], space: SampleSpace) -> Result<Vec<Density>> {
        if let Some(index) = points.iter().position(|x| x.is_nan() || x.abs() > MAX_STATISTIC) {
            let (name, requirement) = ("the point", "at most 1e100 in size");
            return Err(Error::feature(index, name, points[index], requirement));
        }
        let fitted = &self.statistics;
        let (designs, mut densities) =
            (fitted.families.distinct(), vec![Density::default(); points.len()]);
        let count = designs.min(DESIGN_SAMPLE);
        for family in (0..count).map(|i| fitted.families.of(i * designs / count)) {
            let ln_null = |x: f64| family.ln_density(x, self.coded.null);
            let is_possible = |x: f64| {
                (x >= 0.0 || space == SampleSpace::Real)
                    && family.admits(x)
                    && ln_null(x) > f64::NEG_INFINITY
            };
            let inside = densities.iter_mut().zip(points).filter(|(_, x)| is_possible(**x));
            let (inside, xs): (Vec<_>, Vec<f64>) = inside.unzip();
            for ((density, row), x) in inside
                .into_iter()
                .zip(self.score(&xs, &dyn_clone::clone_box::<dyn Family>(family))?)
                .zip(xs)
            {
                let part = |share: f64, bits: f64| {
                    let density = (ln_null(x) - bits * LN_2).exp();
                    if share > 0.0 { share * density / count as f64 } else { 0.0 }
                };
                density.null += part(1.0, 0.0);
                density.mixture += part(row.null_proportion, 0.0)
                    + part(1.0 - row.null_proportion, row.information_bits);
            }
        }
        Ok(densities)
    }
}
