//! Differences of lnΓ that keep their precision at large arguments.

use std::f64::consts::TAU;

use special::Gamma;

use super::polynomial::Polynomial;

/// lnΓ(x), for x > 0.
pub(crate) fn ln_gamma(x: f64) -> f64 {
    Gamma::ln_gamma(x).0
}

/// What Stirling's formula misses: lnΓ(x) − (x − ½) ln x + x − ½ ln 2π.
pub(crate) fn stirling_error(x: f64) -> f64 {
    const SERIES: Polynomial<7> = Polynomial([
        1.0 / 12.0,
        -1.0 / 360.0,
        1.0 / 1260.0,
        -1.0 / 1680.0,
        1.0 / 1188.0,
        -691.0 / 360_360.0,
        1.0 / 156.0,
    ]);
    if x < 9.0 {
        return ln_gamma(x) - (x - 0.5) * x.ln() + x - TAU.ln() / 2.0;
    }
    SERIES.at(x.powi(-2)) / x
}

/// lnΓ(x + step) − lnΓ(x) − step · ln x, which is small when the step is.
pub(crate) fn ln_gamma_step(x: f64, step: f64) -> f64 {
    let end = x + step;
    (end - 0.5) * (step / x).ln_1p() - step + stirling_error(end) - stirling_error(x)
}

/// lnΓ(x + ½) − lnΓ(x) − ½ ln x.
pub(crate) fn ln_gamma_half_ratio(x: f64) -> f64 {
    // The asymptotic series, whose terms are (2¹⁻ⁿ − 2) Bₙ / (n (n − 1) xⁿ⁻¹) for even n.
    const SERIES: Polynomial<8> = Polynomial([
        -1.0 / 8.0,
        1.0 / 192.0,
        -1.0 / 640.0,
        17.0 / 14336.0,
        -31.0 / 18432.0,
        691.0 / 180_224.0,
        -5461.0 / 425_984.0,
        929_569.0 / 15_728_640.0,
    ]);
    // Γ(x + 1) = x Γ(x) steps up to where it holds.
    let (mut far, mut above, mut below) = (x, 1.0, 1.0);
    while far < 10.0 {
        (above, below, far) = (above * far, below * (far + 0.5), far + 1.0);
    }
    let steps = if far == x { 0.0 } else { (above / below * (far / x).sqrt()).ln() };
    steps + SERIES.at(far.powi(-2)) / far
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_half_ratio_matches_its_definition() {
        for x in [1e-100, 0.01, 0.5, 1.0, 4.7, 9.99, 10.0, 13.0] {
            let defined = ln_gamma(x + 0.5) - ln_gamma(x) - x.ln() / 2.0;
            approx::assert_relative_eq!(
                ln_gamma_half_ratio(x),
                defined,
                epsilon = 1e-14,
                max_relative = 1e-14
            );
        }
    }
}
