//! The noncentral t at any df: Laplace's closed form for K, plus its [`Remainder`].

use super::Angle;
use super::remainder::Remainder;
use crate::numeric::elementary::{exp_m1, hypot_one, ln_1p, ln_mean_with_one};
use crate::numeric::{greater, lesser, vectorised};

/// Where the integrand of K(z) peaks.
#[derive(Clone, Copy)]
struct Mode {
    /// |z|/√(z² + 4k).
    s: f64,
    /// The peak's place over √k, less 1, when z > 0. At −z the place is the inverse.
    shift: f64,
}

impl Mode {
    #[inline(always)]
    fn new(root_k: f64, z: f64) -> Self {
        let y = z * (0.5 / root_k);
        let root = hypot_one(y);
        Self { s: y / root, shift: y + y * (y / (1.0 + root)) }
    }
}

/// The closed forms of K(z) − z²/2 and of K(−z), from the mode's s and ln(1 + shift).
#[inline(always)]
fn closed_forms(df: f64, s: f64, ln_growth: f64) -> [f64; 2] {
    let rise = (df + 1.0) * s / (1.0 + s);
    [df * ln_growth + rise, -(df + 1.0) * ln_growth - rise]
}

/// K(−z) − K(z), from the cumulants at z, `agreeing`, and at −z, `opposed`.
#[inline(always)]
fn folding_exponent(z: f64, agreeing: f64, opposed: f64) -> f64 {
    lesser(greater(opposed - agreeing - z * z / 2.0, -700.0), 0.0)
}

/// Replaces each z by its cumulant. If `folded`, z ≥ 0 and cosh takes the place of exp.
///
/// One short loop a stage: a processor overlaps the steps of those, but not of one long chain.
pub(super) fn cumulants(df: f64, folded: bool, zs: &mut [f64]) {
    const BLOCK: usize = 16;
    vectorised(
        #[inline(always)]
        || {
            let (root_k, mut remainder) =
                ((df + 1.0).sqrt(), Remainder::new(df + 1.0).prepared(zs.len()));
            for zs in zs.chunks_mut(BLOCK) {
                let [mut z, mut s, mut growth, mut agreeing, mut opposed] = [[0.0; BLOCK]; 5];
                z[..zs.len()].copy_from_slice(zs);
                let (len, lanes) = (zs.len(), zs.len().next_multiple_of(8).min(BLOCK));
                for i in 0..lanes {
                    Mode { s: s[i], shift: growth[i] } = Mode::new(root_k, z[i].abs());
                }
                for growth in &mut growth[..lanes] {
                    *growth = ln_1p(*growth);
                }
                for i in 0..lanes {
                    [agreeing[i], opposed[i]] = closed_forms(df, s[i], growth[i]);
                }
                let [against, with] = remainder.at(&s, len);
                for i in 0..lanes {
                    (agreeing[i], opposed[i]) = (agreeing[i] + with[i], opposed[i] + against[i]);
                }
                if !folded {
                    for i in 0..len {
                        zs[i] = if z[i].is_sign_positive() { agreeing[i] } else { opposed[i] };
                    }
                    continue;
                }
                for i in 0..lanes {
                    opposed[i] = exp_m1(folding_exponent(z[i], agreeing[i], opposed[i]));
                }
                for i in 0..lanes {
                    agreeing[i] += ln_1p(opposed[i] / 2.0);
                }
                zs.copy_from_slice(&agreeing[..len]);
            }
        },
    );
}

/// ln g(t) at noncentrality `delta`, less the central density's logarithm at 0.
///
/// At large df the central density and ℓ nearly cancel. This is the integrand at its mode instead,
/// where rounding has no first-order effect.
pub(super) fn ln_density(df: f64, folded: bool, angle: Angle, delta: f64) -> f64 {
    let is_opposed = (delta * angle.sin).is_sign_negative();
    let (delta, angle) = (delta.abs(), Angle { sin: angle.sin.abs(), ..angle });
    let (root_k, z) = ((df + 1.0).sqrt(), delta * angle.sin);
    let (mode, remainder) = (Mode::new(root_k, z), Remainder::new(df + 1.0));
    let (growth, ln_growth) = (1.0 + mode.shift, ln_1p(mode.shift));
    let pull = angle.sin * root_k / growth;
    let saddle = |deviation: f64, miss: f64| {
        (df + 1.0) * (deviation.ln() - (deviation - 1.0) * (deviation + 1.0) / 2.0)
            - miss * miss / 2.0
    };
    if is_opposed {
        return saddle(angle.cos / growth, pull + delta) + remainder.at(mode.s, false);
    }
    let rest = remainder.at(mode.s, true);
    let density =
        saddle(angle.cos * growth, pull - delta * angle.cos * angle.cos) - ln_growth + rest;
    if !folded {
        return density;
    }
    let [agreeing, opposed] = closed_forms(df, mode.s, ln_growth);
    let opposed = opposed + remainder.at(mode.s, false);
    density + ln_mean_with_one(folding_exponent(z, agreeing + rest, opposed))
}
