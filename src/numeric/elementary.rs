//! Exponentials and logarithms without branches or calls, so that loops over them vectorise.
//! Each is within a few units in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::polynomial::Polynomial;
use super::{greater, lesser};

/// Adding this leaves a small float's nearest integer in the low bits of the sum.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// (eʳ − 1 − r) / r², for |r| ≤ ln 2 / 2.
const EXP_SERIES: Polynomial<12> = {
    let (mut terms, mut n) = ([0.5; 12], 1);
    while n < 12 {
        terms[n] = terms[n - 1] / (n + 2) as f64;
        n += 1;
    }
    Polynomial(terms)
};

/// (atanh s − s) / s³ in powers of s², for |s| ≤ 0.172.
const ATANH_SERIES: Polynomial<9> = {
    let (mut terms, mut n) = ([0.0; 9], 0);
    while n < 9 {
        terms[n] = 1.0 / (2 * n + 3) as f64;
        n += 1;
    }
    Polynomial(terms)
};

/// The power of two and the rest in eˣ = power · (1 + rest).
#[inline(always)]
fn exp_parts(x: f64) -> (f64, f64) {
    // ln 2 in two parts; the first has few enough bits to be multiplied exactly.
    const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0xFFFF_FFFF);
    const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_3e-17;
    let inside = lesser(greater(x, -708.0), 709.0);
    let rounded = inside * LOG2_E + ROUNDER;
    let twos = rounded - ROUNDER;
    let r = inside - twos * LN_2_HIGH - twos * LN_2_LOW;
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    (if x < -708.0 { 0.0 } else { power }, r + r * r * EXP_SERIES.at(r))
}

/// eˣ, flushed to 0 below e⁻⁷⁰⁸ and capped at e⁷⁰⁹.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    let (power, rest) = exp_parts(x);
    power * (1.0 + rest)
}

/// eˣ − 1.
#[inline(always)]
pub(crate) fn exp_m1(x: f64) -> f64 {
    let (power, rest) = exp_parts(x);
    power * rest + (power - 1.0)
}

/// eˣ − 1 − x.
#[inline(always)]
pub(crate) fn exp_remainder(x: f64) -> f64 {
    if x.abs() < LN_2 / 2.0 { x * x * EXP_SERIES.at(x) } else { exp_m1(x) - x }
}

/// ln x, given also x − 1 at full precision.
#[inline(always)]
fn ln_near_one(x: f64, above_one: f64) -> f64 {
    const START: u64 = FRAC_1_SQRT_2.to_bits();
    let shifted = x.to_bits().wrapping_add(1.0_f64.to_bits() - START);
    let twos = f64::from_bits(ROUNDER.to_bits() | shifted >> 52) - (ROUNDER + 1023.0);
    let mantissa = f64::from_bits((shifted & ((1 << 52) - 1)) + START);
    let f = if twos == 0.0 { above_one } else { mantissa - 1.0 };
    let s = f / (2.0 + f);
    twos * LN_2 + (f - s * (f - 2.0 * s * s * ATANH_SERIES.at(s * s)))
}

/// Brings a positive, finite and normal x within [1, 2), and gives the power of 2 that it lost.
#[inline(always)]
pub(crate) fn take_exponent(x: &mut f64) -> i64 {
    let bits = x.to_bits();
    *x = f64::from_bits(bits << 12 >> 12 | 1.0_f64.to_bits());
    (bits >> 52) as i64 - 1023
}

/// The number of the half of an octave that holds a positive x, and x's place in it from −1 to 1.
#[inline(always)]
pub(crate) fn half_octave(x: f64) -> (u64, f64) {
    (x.to_bits() >> 51, f64::from_bits(x.to_bits() << 13 >> 12 | 2.0_f64.to_bits()) - 3.0)
}

/// The least x in that half.
pub(crate) fn half_octave_start(number: u64) -> f64 {
    f64::from_bits(number << 51)
}

/// ln x, for a positive, finite and normal x.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    ln_near_one(x, x - 1.0)
}

/// ln(1 + x), for a finite x above −1.
#[inline(always)]
pub(crate) fn ln_1p(x: f64) -> f64 {
    ln_near_one(1.0 + x, x)
}

/// ln((1 + eˣ) / 2), for x ≤ 0.
#[inline(always)]
pub(crate) fn ln_mean_with_one(x: f64) -> f64 {
    ln_1p(exp_m1(x) / 2.0)
}

/// √(1 + x²), for x ≥ 0, without overflow.
#[inline(always)]
pub(crate) fn hypot_one(x: f64) -> f64 {
    if x > 1e100 { x } else { (1.0 + x * x).sqrt() }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn kernels_match_the_standard_library() {
        let close = |ours: f64, theirs: f64| {
            assert_relative_eq!(ours, theirs, epsilon = 0.0, max_relative = 4.0 * f64::EPSILON);
        };
        for size in (-40_000..6_500).map(|i| (f64::from(i) / 1e3).exp()) {
            for x in [size, -size] {
                close(exp(x), x.exp());
                close(exp_m1(x), x.exp_m1());
                close(ln(x.exp()), x.exp().ln());
            }
            close(ln_1p(size), size.ln_1p());
            close(ln_1p(-size.min(0.999)), (-size.min(0.999)).ln_1p());
        }
        assert_eq!(exp(f64::NEG_INFINITY), 0.0);
        assert_eq!(exp_m1(-1e3), -1.0);
    }
}
