//! The noncentral F, for tests of several coefficients at once.
//!
//! With y = ν₁F / (ν₁F + ν₂), its density is a Poisson mixture over j, of mean θ/2, of the beta
//! densities of y with parameters ν₁/2 + j and ν₂/2.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use super::bulk::{fill_lanes, ln_series};
use super::{Alternative, Family, FamilyShape, NoncentralChiSquare};
use crate::error::{Result, require};
use crate::numeric::gamma::stirling_error;
use crate::numeric::{LANES, hypot, ln_sum};

/// Up to this j of the greatest term, the terms are summed one by one, and cannot overflow.
const MOST_TERMS: f64 = 150.0;
/// From this j on, they are a normal curve to within rounding.
const NORMAL_TERMS: f64 = 1e13;

/// F with noncentrality θ ≥ 0: the sum of the squared noncentralities of the tested contrasts.
///
/// ```
/// use mdl_fdr::{Family, NoncentralF};
///
/// // With two df on either side and no effect, the density is 1 / (1 + F)².
/// let family = NoncentralF::new(2.0, 2.0)?;
/// assert!((family.ln_density(3.0, 0.0) + 16.0_f64.ln()).abs() < 1e-14);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoncentralF {
    df1: f64,
    df2: f64,
}

/// y and 1 − y, each to full precision.
#[derive(Clone, Copy)]
struct Split(f64, f64);

impl NoncentralF {
    /// The family with `df1` degrees of freedom in the numerator and `df2` in the denominator.
    ///
    /// # Errors
    /// If `df1` is not from 0.5 to 10,000, or `df2` not from 0.001 to 1e18.
    pub fn new(df1: f64, df2: f64) -> Result<Self> {
        require((0.5..=1e4).contains(&df1), "df1", df1, "between 0.5 and 10,000")?;
        require((1e-3..=1e18).contains(&df2), "df2", df2, "between 0.001 and 1e18")?;
        Ok(Self { df1, df2 })
    }

    /// The degrees of freedom of the numerator and of the denominator.
    pub fn df(&self) -> [f64; 2] {
        [self.df1, self.df2]
    }

    fn split(&self, f: f64) -> Split {
        let odds = (f * (self.df1 / self.df2)).clamp(f64::MIN_POSITIVE, 1e300);
        Split(odds / (1.0 + odds), (1.0 + odds).recip())
    }

    /// The j of the mixture's greatest term, where the next is as great.
    fn mode(&self, Split(y, _): Split, theta: f64) -> f64 {
        let (x, first) = (theta / 2.0 * y, self.df1 / 2.0);
        let (linear, constant) = ((x - first - 1.0) / 2.0, (first + self.df2 / 2.0) * x - first);
        if constant <= 0.0 { 0.0 } else { linear + hypot(linear, constant.sqrt()) }
    }

    /// ℓ + θ/2 at some `products` θy, where the terms that matter are few.
    #[inline(always)]
    fn ln_series<const N: usize>(&self, products: [f64; N]) -> [f64; N] {
        let (first, both) = (self.df1 / 2.0, self.df1.midpoint(self.df2));
        ln_series(products, |j| (both + j) / (2.0 * (first + j) * (j + 1.0)))
    }

    /// ln (F · g(F)), where the terms are so many that points a stride apart sum them exactly.
    fn ln_wide_mixture(&self, split @ Split(y, rest): Split, theta: f64, mode: f64) -> f64 {
        let (mean, first, second) = (theta / 2.0, self.df1 / 2.0, self.df2 / 2.0);
        let bend = mode.recip() + second / (first + mode) / (first + second + mode);
        let deviation = bend.sqrt().recip();
        // The mode less the mean, in a form that does not cancel.
        let gap = match mode < NORMAL_TERMS {
            true => mode - mean,
            false => mean * (second * y / (first + mode) - rest) - 1.0,
        };
        let ln_term = |step: f64| {
            let j = mode + step;
            let ln_poisson =
                -stirling_error(j) - deviance(j, mean, gap + step) - (TAU * j).ln() / 2.0;
            ln_poisson + ln_beta_kernel(first + j, second, split)
        };
        if mode >= NORMAL_TERMS {
            return ln_term(0.0) + (TAU.sqrt() * deviation).ln();
        }
        // A whole stride keeps each j and its gap exact.
        let stride = (deviation / 1.4).floor();
        let mut terms = [0.0; 30];
        (-14..).zip(&mut terms).for_each(|(k, term)| *term = ln_term(f64::from(k) * stride));
        ln_sum(terms.into_iter()) + stride.ln()
    }

    fn ln_central(&self, split: Split) -> f64 {
        ln_beta_kernel(self.df1 / 2.0, self.df2 / 2.0, split)
    }

    /// ℓ for several pairs of F and θ.
    #[inline(always)]
    fn ratios(&self, stats: [f64; LANES], mut thetas: [f64; LANES]) -> [f64; LANES] {
        let [mut products, mut modes] = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            let (split, theta) = (self.split(stats[lane]), thetas[lane].clamp(0.0, 1e280));
            (thetas[lane], modes[lane]) = (theta, self.mode(split, theta));
            products[lane] = if modes[lane] < MOST_TERMS { theta * split.0 } else { 0.0 };
        }
        let mut ratios = self.ln_series(products);
        for (lane, (theta, mode)) in thetas.into_iter().zip(modes).enumerate() {
            let split = || self.split(stats[lane]);
            ratios[lane] = match mode {
                ..MOST_TERMS => ratios[lane] - theta / 2.0,
                _ => self.ln_wide_mixture(split(), theta, mode) - self.ln_central(split()),
            };
        }
        ratios
    }
}

/// x ln(x / mean) − `gap`, where the gap is x − mean: after Loader (2000).
fn deviance(x: f64, mean: f64, gap: f64) -> f64 {
    let v = gap / (x + mean);
    if v.abs() > 0.1 {
        let ratio = x / mean;
        return x * if ratio.is_normal() { ratio.ln() } else { x.ln() - mean.ln() } - gap;
    }
    let series = (1..=8).rev().fold(0.0, |sum, k| (sum + f64::from(2 * k + 1).recip()) * v * v);
    v * (gap + 2.0 * x * series)
}

/// ln (yᵃ (1 − y)ᵇ / B(a, b)).
fn ln_beta_kernel(a: f64, b: f64, Split(y, rest): Split) -> f64 {
    let (n, gap) = (a + b, a * rest - b * y);
    (a / n * b / TAU).ln() / 2.0 + stirling_error(n)
        - stirling_error(a)
        - stirling_error(b)
        - deviance(a, n * y, gap)
        - deviance(b, n * rest, -gap)
}

/// The beta distribution's probability below a y that is at most its mean, by the continued
/// fraction of DiDonato and Morris (1992), which keeps its digits when a is huge.
fn beta_below(a: f64, b: f64, split @ Split(y, rest): Split) -> f64 {
    let lead = a * rest - b * y + 1.0;
    let mut fraction = a * lead / (a + 1.0);
    let (mut numerator, mut denominator) = (fraction, 0.0);
    for m in (1..10_000).map(f64::from) {
        let (span, shared) = (a + 2.0 * m - 1.0, m * (b - m) * y);
        let top = (a + m - 1.0) / span * ((a + b + m - 1.0) / span) * shared * y;
        let bottom = m + shared / span + (a + m) * (lead + m * (1.0 + rest)) / (span + 2.0);
        (numerator, denominator) = (bottom + top / numerator, (bottom + top * denominator).recip());
        fraction *= numerator * denominator;
        if (numerator * denominator - 1.0).abs() < 4e-16 {
            break;
        }
    }
    ln_beta_kernel(a, b, split).exp() / fraction
}

impl Family for NoncentralF {
    fn ln_density(&self, f: f64, theta: f64) -> f64 {
        if f < 0.0 || theta == f64::INFINITY || (f == 0.0 && self.df1 > 2.0) {
            return f64::NEG_INFINITY;
        }
        if f == 0.0 {
            return if self.df1 == 2.0 { -theta / 2.0 } else { f64::INFINITY };
        }
        let (split, theta) = (self.split(f), theta.clamp(0.0, 1e280));
        match self.mode(split, theta) {
            ..MOST_TERMS => {
                self.ln_central(split) + self.ln_series([theta * split.0])[0] - theta / 2.0 - f.ln()
            }
            mode => self.ln_wide_mixture(split, theta, mode) - f.ln(),
        }
    }

    fn range(&self) -> RangeInclusive<f64> {
        0.0..=f64::INFINITY
    }

    fn admits(&self, f: f64) -> bool {
        f >= 0.0
    }

    fn p_value(&self, f: f64, _: Alternative) -> Option<f64> {
        let (Split(y, rest), first, second) = (self.split(f), self.df1 / 2.0, self.df2 / 2.0);
        let p = match f {
            1.0.. => beta_below(second, first, Split(rest, y)),
            _ => 1.0 - beta_below(first, second, Split(y, rest)),
        };
        Some(p.clamp(0.0, 1.0))
    }

    fn theta_at(&self, standard_errors: f64) -> Option<f64> {
        NoncentralChiSquare::new(self.df1).ok()?.theta_at(standard_errors)
    }

    fn ln_ratios(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        fill_lanes(
            stats,
            thetas,
            out,
            #[inline(always)]
            |stats, thetas| self.ratios(stats, thetas),
        );
    }

    /// That of χ², shortened in the tail as that of t is.
    fn normal_score(&self, f: f64) -> Option<f64> {
        let root = (self.df1 + self.df2).sqrt() * (f * self.df1 / self.df2).sqrt().ln_1p();
        Some(1.5 * (root - (self.df1.max(1.0) - 1.0).sqrt()))
    }

    fn shape(&self) -> Option<FamilyShape> {
        Some(FamilyShape::new::<Self>([self.df1, self.df2, 0.0]))
    }
}
