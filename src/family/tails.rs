//! Null tail probabilities, which keep their relative precision down to 1e-300.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, SQRT_2, TAU};

use special::Error as _;
use statrs::function::{erf::erfc_inv, gamma::checked_gamma_ur};

const FRAC_1_SQRT_PI: f64 = FRAC_2_SQRT_PI / 2.0;

/// Stands for a p-value of 0: the smallest positive `f64` has a z of 38.5.
const LARGEST_Z: f64 = 40.0;

/// Which departures from the null count as evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alternative {
    /// Either direction, judged by size alone: the absolute t of the paper, or the absolute z.
    #[default]
    TwoSided,
    /// Either direction, with the signed family, so that the code also learns which way effects
    /// go. The p-values are those of `TwoSided`. For 2×2 tables the two are the same.
    Signed,
    /// Only effects above the null: cases above controls.
    Greater,
    /// Only effects below the null.
    Less,
}

impl Alternative {
    /// The p-value of a statistic whose null is symmetric about 0, from its `two_sided` one.
    pub(crate) fn p_value(self, stat: f64, two_sided: f64) -> f64 {
        match (self, stat > 0.0) {
            (Self::TwoSided | Self::Signed, _) => two_sided,
            (Self::Greater, true) | (Self::Less, false) => two_sided / 2.0,
            (Self::Greater, false) | (Self::Less, true) => 1.0 - two_sided / 2.0,
        }
    }
}

/// P(|Z| ≥ |z|).
pub(crate) fn normal(z: f64) -> f64 {
    (z.abs() * FRAC_1_SQRT_2).compl_error()
}

/// ln P(`low` < Z < `high`), which does not underflow.
pub(crate) fn ln_normal_between(low: f64, high: f64) -> f64 {
    let ln_above = |z: f64| match z {
        ..37.0 => ((z * FRAC_1_SQRT_2).compl_error() / 2.0).ln(),
        // Mills's ratio, as a continued fraction.
        _ => {
            -z * z / 2.0
                - (TAU.sqrt() * (1..=6).rev().fold(z, |rest, k| z + f64::from(k) / rest)).ln()
        }
    };
    let [near, far] = if -low > high { [-high, -low] } else { [low, high] }.map(ln_above);
    if far < near { near + (-(far - near).exp_m1()).ln() } else { f64::NEG_INFINITY }
}

/// The finite z at which P(Z ≥ z) = `twice_p` / 2. Halving a subnormal p would round it.
pub(crate) fn normal_quantile(twice_p: f64) -> f64 {
    (SQRT_2 * erfc_inv(twice_p)).clamp(-LARGEST_Z, LARGEST_Z)
}

/// The z at which ln P(|Z| ≥ z) is `ln_p`, for p below 1e-100.
pub(crate) fn far_normal_quantile(ln_p: f64) -> f64 {
    let ln_p = ln_p.max(-1e190);
    let better =
        |z: f64, _| z + (ln_normal_between(z, f64::INFINITY) + LN_2 - ln_p) / (z + z.recip());
    (0..3).fold((-2.0 * ln_p).sqrt(), better)
}

/// P(χ² ≥ x).
pub(super) fn chi_square(x: f64, df: f64) -> f64 {
    if df == 1.0 {
        return normal(x.sqrt());
    }
    // The only argument left for statrs to refuse is 0, where the tail is 1.
    checked_gamma_ur(df / 2.0, x / 2.0).map_or(1.0, |p| p.clamp(0.0, 1.0))
}

/// P(|T| ≥ |t|): the incomplete beta function I_x(a, ½) at x = ν / (ν + t²) and a = ν / 2.
///
/// A library's `inc_beta` takes x itself, and at large ν rounding x loses the digits of t.
/// This works from w = −ln x, and steps a up by I_x(a) = term(a) + I_x(a + 1) until the terms
/// vanish or [`large_df_expansion`] can give the rest. Either takes at most 40 steps.
pub(super) fn student(t: f64, df: f64, ln_peak: f64) -> f64 {
    // 1 / B(a, ½), from the density at 0.
    let mut over_beta = ln_peak.exp() * df.sqrt();
    let ratio = t * t / df;
    let (w, x, y) = if ratio.is_finite() {
        (ratio.ln_1p(), 1.0 / (1.0 + ratio), ratio / (1.0 + ratio))
    } else {
        (2.0 * t.abs().ln() - df.ln(), 0.0, 1.0)
    };
    let (mut a, mut sum) = (df / 2.0, 0.0);
    let mut power = (-a * w).exp();
    while w > 1.0 || a < 8.0 {
        let reciprocal = a.recip();
        let term = power * (y.sqrt() * over_beta * reciprocal);
        sum += term;
        if w > 1.0 && term <= 1e-15 * sum {
            return sum.min(1.0);
        }
        over_beta *= (a + 0.5) * reciprocal;
        power *= x;
        a += 1.0;
    }
    (sum + over_beta * large_df_expansion(a, w)).min(1.0)
}

/// B(a, ½) I_x(a, ½) for a ≥ 8 and w = −ln x ≤ 1.
///
/// With b = a − ¼ it is ∫ e^(−bs) s^(−½) f(s) ds from w to ∞, where f(s)² is
/// (s/2) / sinh(s/2). Each term of f's series integrates to an incomplete gamma function.
fn large_df_expansion(a: f64, w: f64) -> f64 {
    const SERIES_OF_F: [f64; 10] = [
        -2.0833333333333332e-2,
        3.90625e-4,
        -7.879670965608466e-6,
        1.6967665791721782e-7,
        -3.805064191721906e-9,
        8.748377596315407e-11,
        -2.044523359411974e-12,
        4.833351797967704e-14,
        -1.152434101767386e-15,
        2.76605204359937e-17,
    ];
    let b = a - 0.25;
    // Each integral is ∫ e^(−bs) s^(order − 1) ds; by parts it gives the one two orders up.
    let mut integral = (b * w).sqrt().compl_error() / (FRAC_1_SQRT_PI * b.sqrt());
    let mut boundary = (-b * w).exp() * w.sqrt();
    let (mut sum, mut order, step) = (integral, 0.5, b.recip());
    for coefficient in SERIES_OF_F {
        let next = order + 1.0;
        integral = (order * next * step * step) * integral + boundary * step * (next * step + w);
        sum += coefficient * integral;
        boundary *= w * w;
        order += 2.0;
    }
    sum
}
