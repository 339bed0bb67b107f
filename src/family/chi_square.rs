//! The noncentral χ², for tests of association.
//!
//! Its likelihood ratio is e^(−θ/2) ₀F₁(df/2; θx/4), a Bessel function of order df/2 − 1. A power
//! series gives it near the origin, and Debye's uniform expansion everywhere else.

use std::f64::consts::{LN_2, TAU};
use std::ops::RangeInclusive;

use super::bulk::{fill_lanes, ln_series};
use super::{Alternative, Family, FamilyShape, positive, tails};
use crate::error::Result;
use crate::numeric::elementary::{ln, ln_1p};
use crate::numeric::gamma::{ln_gamma, stirling_error};
use crate::numeric::polynomial::Polynomial;
use crate::numeric::{LANES, lesser};

/// From this radius √(order² + θx) on, Debye's terms reach full precision.
const DEBYE_RADIUS: f64 = 30.0;
const DEBYE_TERMS: usize = 12;

/// Debye's polynomials uₙ(p)/pⁿ in powers of p², by the recurrence of DLMF 10.41.9.
const DEBYE: [Polynomial<DEBYE_TERMS>; DEBYE_TERMS] = {
    let (mut table, mut i) = ([Polynomial([0.0; DEBYE_TERMS]); DEBYE_TERMS], 0);
    table[0].0[0] = 1.0;
    while i < (DEBYE_TERMS - 1) * (DEBYE_TERMS - 1) {
        let (n, j) = (i / (DEBYE_TERMS - 1), i % (DEBYE_TERMS - 1));
        let (term, power) = (table[n].0[j], (n + 2 * j) as f64);
        table[n + 1].0[j] += term * (power / 2.0 + 1.0 / (8.0 * (power + 1.0)));
        table[n + 1].0[j + 1] -= term * (power / 2.0 + 5.0 / (8.0 * (power + 3.0)));
        i += 1;
    }
    table
};

/// χ² with noncentrality θ ≥ 0, whose mean is `df` + θ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoncentralChiSquare {
    df: f64,
}

impl NoncentralChiSquare {
    /// The family with `df` degrees of freedom, whole or not.
    ///
    /// # Errors
    /// If `df` is not positive and finite.
    pub fn new(df: f64) -> Result<Self> {
        Ok(Self { df: positive("df", df)? })
    }

    /// The degrees of freedom.
    pub fn df(&self) -> f64 {
        self.df
    }

    fn order(&self) -> f64 {
        self.df / 2.0 - 1.0
    }

    #[inline(always)]
    fn radius(&self, x: f64, theta: f64) -> f64 {
        let root = x.sqrt() * theta.sqrt();
        if root > 1e152 { root } else { (self.order().powi(2) + root * root).sqrt() }
    }

    #[inline(always)]
    fn ln_debye_sums<const N: usize>(&self, mut radii: [f64; N]) -> [f64; N] {
        radii.iter_mut().for_each(|radius| *radius = radius.recip());
        let mut sums = [0.0; N];
        for (n, polynomial) in DEBYE.iter().enumerate().rev() {
            let mut terms = [0.0; N];
            for coefficient in polynomial.0[..=n].iter().rev() {
                for lane in 0..N {
                    terms[lane] = terms[lane] * (self.order() * radii[lane]).powi(2) + coefficient;
                }
            }
            (0..N).for_each(|lane| sums[lane] = sums[lane] * radii[lane] + terms[lane]);
        }
        sums.iter_mut().for_each(|sum| *sum = ln(*sum));
        sums
    }

    /// ℓ + θ/2 at some `products` θx, inside Debye's radius.
    #[inline(always)]
    fn ln_series<const N: usize>(&self, products: [f64; N]) -> [f64; N] {
        ln_series(products, |n| (4.0 * (n + 1.0) * (self.df / 2.0 + n)).recip())
    }

    /// ℓ + θ/2 for several pairs of x and θ.
    #[inline(always)]
    fn ln_bessels(&self, xs: [f64; LANES], thetas: [f64; LANES]) -> [f64; LANES] {
        let (order, half_df) = (self.order(), self.df / 2.0);
        let [mut radii, mut products] = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            radii[lane] = self.radius(xs[lane], thetas[lane]);
            products[lane] =
                if radii[lane] >= DEBYE_RADIUS { 0.0 } else { xs[lane] * thetas[lane] };
        }
        let mut values = self.ln_series(products);
        if radii.iter().any(|&radius| radius >= DEBYE_RADIUS) {
            let (sums, stirling) = (self.ln_debye_sums(radii), stirling_error(half_df));
            let (ln_df, ln_half_df) = (self.df.ln(), half_df.ln());
            for (lane, radius) in radii.into_iter().enumerate() {
                let excess = thetas[lane] * (xs[lane] / (radius + order));
                let stretch = ln(order + radius) - ln_df;
                let stretch = if stretch > 1.0 { stretch } else { ln_1p((excess - 2.0) / self.df) };
                let leading = excess - 1.0 - order * stretch - (ln(radius) - ln_half_df) / 2.0;
                values[lane] = if radius >= DEBYE_RADIUS {
                    leading + stirling + sums[lane]
                } else {
                    values[lane]
                };
            }
        }
        values
    }
}

impl Family for NoncentralChiSquare {
    fn ln_density(&self, x: f64, theta: f64) -> f64 {
        if x < 0.0 || theta == f64::INFINITY {
            return f64::NEG_INFINITY;
        }
        let order = self.order();
        let Some(radius) = Some(self.radius(x, theta)).filter(|&radius| radius >= DEBYE_RADIUS)
        else {
            let power = if order == 0.0 { 0.0 } else { order * (x.ln() - LN_2) };
            return power - x / 2.0 - LN_2 - ln_gamma(self.df / 2.0)
                + self.ln_series([x * theta])[0]
                - theta / 2.0;
        };
        // Written about the saddle point, so that x, θ and the radius need not cancel.
        let saddle = x / (order + radius);
        let exponent =
            order * (saddle.ln() - (saddle - 1.0)) - theta * (saddle - 1.0) * (saddle - 1.0) / 2.0;
        exponent - (TAU * radius).ln() / 2.0 - LN_2 + self.ln_debye_sums([radius])[0]
    }

    fn range(&self) -> RangeInclusive<f64> {
        0.0..=f64::INFINITY
    }

    fn admits(&self, x: f64) -> bool {
        x >= 0.0
    }

    fn p_value(&self, x: f64, _: Alternative) -> Option<f64> {
        Some(tails::chi_square(x, self.df))
    }

    /// The square at one degree of freedom; more of them take a larger θ to show as clearly.
    fn theta_at(&self, standard_errors: f64) -> Option<f64> {
        let dilution = (2.0 * self.df.max(1.0)).sqrt() - 2.0_f64.sqrt();
        Some(standard_errors * (standard_errors.abs() + dilution))
    }

    fn ln_ratios(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        fill_lanes(
            stats,
            thetas,
            out,
            #[inline(always)]
            |xs, mut thetas| {
                thetas.iter_mut().for_each(|theta| *theta = lesser(*theta, 1e300));
                let mut ratios = self.ln_bessels(xs, thetas);
                (0..LANES).for_each(|lane| ratios[lane] -= thetas[lane] / 2.0);
                ratios
            },
        );
    }

    #[inline(always)]
    fn normal_score(&self, x: f64) -> Option<f64> {
        Some(1.5 * (x.sqrt() - (self.df.max(1.0) - 1.0).sqrt()))
    }

    fn shape(&self) -> Option<FamilyShape> {
        Some(FamilyShape::new::<Self>([self.df, 0.0, 0.0]))
    }
}
