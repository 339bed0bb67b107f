//! The noncentral t (example 2) and its absolute value (example 3).
//!
//! With k = ν + 1, u = t/√(ν + t²) and noncentrality δ, the log-likelihood ratio is
//! ℓ = −δ²/2 + K(δu), where K(z) = ln E[exp(zR)] for R ~ χ(k). For |t|, cosh takes the place of exp.

mod any_df;
mod remainder;
mod whole_df;

use std::f64::consts::{LN_2, TAU};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::{Alternative, Family, FamilyShape, fill_rows, positive, tails};
use crate::error::{Result, require};
use crate::numeric::elementary::{hypot_one, ln_1p};
use crate::numeric::gamma::ln_gamma_half_ratio;
use crate::numeric::{lesser, vectorised};
use whole_df::{MOST_DF, Table};

/// The central density's logarithm at 0.
fn ln_peak(df: f64) -> f64 {
    ln_gamma_half_ratio(df / 2.0) - TAU.ln() / 2.0
}

/// The same for each tabled df, since a design per feature means a million constructions.
static LN_PEAKS: LazyLock<[f64; MOST_DF]> =
    LazyLock::new(|| std::array::from_fn(|index| ln_peak((index + 1) as f64)));

/// P(|T| ≥ |t|) for a central t, or for a z if `df` is infinite.
pub(crate) fn two_sided_p(t: f64, df: f64) -> f64 {
    let null = NoncentralT::new(df, 1.0).ok().filter(|_| df < 1e18);
    null.map_or_else(|| tails::normal(t), |null| tails::student(t, df, null.ln_peak))
}

/// t as the angle whose tangent is t/√ν, so that its sine is u.
#[derive(Clone, Copy)]
struct Angle {
    sin: f64,
    cos: f64,
}

/// ℓ from the *cumulant* at z = δu: K(z), less z²/2 unless t and θ are `opposed` in sign.
///
/// That square is taken off −δ²/2 by hand, as both can dwarf ℓ.
#[inline(always)]
fn ln_ratio(cumulant: f64, delta: f64, cos: f64, opposed: bool) -> f64 {
    cumulant - (delta * if opposed { 1.0 } else { cos }).powi(2) / 2.0
}

/// Student's t with noncentrality `scale` · θ, for any real θ (example 2).
///
/// ```
/// use mdl_fdr::{Family, NoncentralT};
///
/// // One degree of freedom and no effect: the Cauchy density.
/// let cauchy = NoncentralT::new(1.0, 1.0)?;
/// assert!((cauchy.ln_density(0.0, 0.0) + std::f64::consts::PI.ln()).abs() < 1e-14);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoncentralT {
    df: f64,
    scale: f64,
    inverse_root_df: f64,
    ln_peak: f64,
}

/// The absolute value of a [`NoncentralT`], for θ ≥ 0 (example 3).
///
/// It takes signed t values and folds them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AbsoluteT(pub(crate) NoncentralT);

impl NoncentralT {
    /// The t with `df` degrees of freedom, whole or not, and noncentrality `scale` · θ.
    ///
    /// # Errors
    /// If either is not positive and finite.
    pub fn new(df: f64, scale: f64) -> Result<Self> {
        let (df, scale) = (positive("df", df)?, positive("scale", scale)?);
        Ok(Self { scale, ..Self::standard(df) })
    }

    /// The one whose θ is its noncentrality, for a `df` that is known to be in range.
    pub(super) fn standard(df: f64) -> Self {
        let ln_peak = whole_df::index(df).map_or_else(|| ln_peak(df), |index| LN_PEAKS[index]);
        Self { df, scale: 1.0, inverse_root_df: df.sqrt().recip(), ln_peak }
    }

    /// The pooled t of equation (4) for groups of `m` and `n`: θ is the difference of the means in
    /// standard deviations.
    ///
    /// # Errors
    /// If a group is empty, or both have one member.
    pub fn two_sample(m: usize, n: usize) -> Result<Self> {
        let (m, n) = (m as f64, n as f64);
        require(m >= 1.0, "the group size m", m, "at least 1")?;
        require(n >= 1.0, "the group size n", n, "at least 1")?;
        require(m + n >= 3.0, "the sum of the group sizes m + n", m + n, "at least 3")?;
        Self::new(m + n - 2.0, (m * n / (m + n)).sqrt())
    }

    /// The degrees of freedom.
    pub fn df(&self) -> f64 {
        self.df
    }

    /// The noncentrality at θ = 1.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    #[inline(always)]
    fn angle<const FOLDED: bool>(&self, t: f64) -> Angle {
        let tangent = lesser(t.abs() * self.inverse_root_df, 1e300);
        let cos = hypot_one(tangent).recip();
        Angle { sin: (tangent * cos).copysign(if FOLDED { 1.0 } else { t }), cos }
    }

    #[inline(always)]
    fn delta<const FOLDED: bool>(&self, theta: f64) -> f64 {
        lesser(self.scale * theta.abs(), 1e300).copysign(if FOLDED { 1.0 } else { theta })
    }

    /// ln g(t), or if `FOLDED` its mean over the two signs of t.
    #[inline(always)]
    fn density<const FOLDED: bool>(&self, t: f64, theta: f64) -> f64 {
        let (angle, delta) = (self.angle::<FOLDED>(t), self.delta::<FOLDED>(theta));
        let central = -(self.df + 1.0) / 2.0 * (1.0 + (t * self.inverse_root_df).powi(2)).ln();
        // Beyond this, the sum would lose digits to cancellation.
        let table = Table::of(self.df, FOLDED).filter(|_| central > -100.0);
        let z = delta * angle.sin;
        self.ln_peak
            + match table.and_then(|table| table.cumulant(z)) {
                Some(cumulant) => {
                    central + ln_ratio(cumulant, delta, angle.cos, z.is_sign_negative())
                }
                None => any_df::ln_density(self.df, FOLDED, angle, delta),
            }
    }

    fn ratios<const FOLDED: bool>(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        let (mut few, mut many) = ([0.0; 32], vec![]);
        let angles = few.get_mut(..2 * stats.len()).unwrap_or_else(|| {
            many.resize(2 * stats.len(), 0.0);
            &mut many
        });
        let (sines, cosines) = angles.split_at_mut(stats.len());
        vectorised(
            #[inline(always)]
            || {
                for ((sin, cos), &t) in sines.iter_mut().zip(&mut *cosines).zip(stats) {
                    let angle = self.angle::<FOLDED>(t);
                    // The cosine is positive, which leaves its sign free to carry t's.
                    (*sin, *cos) = (angle.sin, angle.cos.copysign(angle.sin));
                }
                fill_rows(sines, thetas, out, |_, sin, theta| self.delta::<FOLDED>(theta) * sin);
                match Table::of(self.df, FOLDED) {
                    Some(table) => table.cumulants(out),
                    None => any_df::cumulants(self.df, FOLDED, out),
                }
                fill_rows(cosines, thetas, out, |cumulant, cos, theta| {
                    let delta = self.delta::<FOLDED>(theta);
                    ln_ratio(cumulant, delta, cos, !FOLDED && (delta * cos).is_sign_negative())
                });
            },
        );
    }
}

impl Family for NoncentralT {
    fn ln_density(&self, t: f64, theta: f64) -> f64 {
        self.density::<false>(t, theta)
    }

    fn p_value(&self, t: f64, alternative: Alternative) -> Option<f64> {
        Some(alternative.p_value(t, tails::student(t, self.df, self.ln_peak)))
    }

    fn theta_at(&self, standard_errors: f64) -> Option<f64> {
        Some(standard_errors / self.scale)
    }

    fn ln_ratios(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        self.ratios::<false>(stats, thetas, out);
    }

    #[inline(always)]
    fn normal_score(&self, t: f64) -> Option<f64> {
        Some(((self.df + 1.0).sqrt() * ln_1p(t.abs() * self.inverse_root_df)).copysign(t))
    }

    fn shape(&self) -> Option<FamilyShape> {
        Some(FamilyShape::new::<Self>([self.df, 0.0, 0.0]))
    }
}

impl AbsoluteT {
    /// The absolute value of [`NoncentralT::new`].
    ///
    /// # Errors
    /// If `df` or `scale` is not positive and finite.
    pub fn new(df: f64, scale: f64) -> Result<Self> {
        NoncentralT::new(df, scale).map(Self)
    }

    /// The absolute value of [`NoncentralT::two_sample`].
    ///
    /// # Errors
    /// If a group is empty, or both have one member.
    pub fn two_sample(m: usize, n: usize) -> Result<Self> {
        NoncentralT::two_sample(m, n).map(Self)
    }

    /// The degrees of freedom.
    pub fn df(&self) -> f64 {
        self.0.df
    }

    /// The noncentrality at θ = 1.
    pub fn scale(&self) -> f64 {
        self.0.scale
    }
}

impl Family for AbsoluteT {
    fn ln_density(&self, t: f64, theta: f64) -> f64 {
        LN_2 + self.0.density::<true>(t, theta)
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
        self.0.ratios::<true>(stats, thetas, out);
    }

    #[inline(always)]
    fn fold(&self, t: f64) -> f64 {
        t.abs()
    }

    #[inline(always)]
    fn normal_score(&self, t: f64) -> Option<f64> {
        self.0.normal_score(t)
    }

    fn shape(&self) -> Option<FamilyShape> {
        Some(FamilyShape::new::<Self>([self.0.df, 0.0, 0.0]))
    }
}
