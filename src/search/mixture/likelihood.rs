//! The mixture's log-likelihood at one θ, and the prevalence α that maximises it.

use crate::numeric::elementary::{exp_m1, ln_1p};
use crate::numeric::{extremes, greater, lesser, map_in_place, sums, vectorised};

/// Above this ℓ a term is ln α + ℓ to full precision, and the square of e^ℓ would overflow.
const SATURATION: f64 = 300.0;

/// The greatest α at which a term whose ℓ is −∞ still has a finite slope.
pub(crate) const BELOW_ONE: f64 = 1.0 - 1e-15;

/// Tolerances for [`best_prevalence`], whose error is about their square: for a bound on the
/// objective, which errs by the square of that again, and for an α that is reported.
const FOR_BOUND: f64 = 1e-4;
pub(super) const FOR_ESTIMATE: f64 = 1e-6;

/// e^ℓ − 1, kept off the values where a term has no slope.
#[inline(always)]
pub(super) fn excess(ratio: f64) -> f64 {
    greater(exp_m1(lesser(ratio, SATURATION)), -BELOW_ONE)
}

/// ln(π0 + (1 − π0) e^ℓ): the nats that the mixture saves on one feature.
#[inline(always)]
pub(super) fn term(prevalence: f64, ratio: f64, excess: f64) -> f64 {
    let saturated = if prevalence > 0.0 { greater(ratio - SATURATION, 0.0) } else { 0.0 };
    let mixed = ln_1p(prevalence * excess) + saturated;
    if prevalence == 1.0 { ratio } else { mixed }
}

/// Maps `ratios` through a function that vectorises.
#[inline(always)]
pub(super) fn mapped(ratios: &[f64], function: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut values = ratios.to_vec();
    map_in_place(&mut values, function);
    values
}

/// Each feature's term.
pub(super) fn terms(prevalence: f64, ratios: &[f64]) -> Vec<f64> {
    mapped(
        ratios,
        #[inline(always)]
        |ratio| term(prevalence, ratio, excess(ratio)),
    )
}

/// The sum of the weighted terms.
pub(super) fn total(prevalence: f64, ratios: &[f64], excesses: &[f64], weights: &[f64]) -> f64 {
    if prevalence == 0.0 {
        return 0.0;
    }
    let mut terms = ratios.to_vec();
    vectorised(
        #[inline(always)]
        || {
            if prevalence != 1.0 {
                for (ratio, &excess) in terms.iter_mut().zip(excesses) {
                    *ratio = term(prevalence, *ratio, excess);
                }
            }
            sums(&terms, weights, |term, weight| [weight * term])[0]
        },
    )
}

/// The slope in α of a term.
#[inline(always)]
pub(super) fn slope(prevalence: f64, excess: f64) -> f64 {
    excess / (1.0 + prevalence * excess)
}

/// The α within [`low`, `high`] that maximises Σ w ln(1 + αx), which is concave.
///
/// Each step is Newton's on the slope with its two nearest poles divided out, inside a bracket.
/// The error left is about the square of the `tolerance`, as a share of the distance to a pole.
pub(crate) fn best_prevalence(
    excesses: &[f64],
    weights: &[f64],
    [low, high]: [f64; 2],
    guess: f64,
    tolerance: f64,
) -> f64 {
    vectorised(
        #[inline(always)]
        || {
            let (least, most) = extremes(excesses);
            let (mut below, mut above) = (None, None);
            let mut prevalence = guess.clamp(low, high);
            for _ in 0..200 {
                let [rise, bend] = sums(excesses, weights, |excess, weight| {
                    let slope = slope(prevalence, excess);
                    [weight * slope, weight * slope * slope]
                });
                if (rise <= 0.0 && prevalence == low) || (rise >= 0.0 && prevalence == high) {
                    break;
                }
                *if rise > 0.0 { &mut below } else { &mut above } = Some(prevalence);
                let poles = [most.max(0.0), least.min(0.0)].map(|excess| slope(prevalence, excess));
                let divisor = bend - rise * (poles[0] + poles[1]);
                let step = if divisor > 1e-6 * bend {
                    rise / divisor
                } else {
                    f64::MAX.copysign(rise - f64::MIN_POSITIVE)
                };
                let next = (prevalence + step).clamp(low, high);
                if step.abs() * (poles[0] - poles[1]) < tolerance
                    || (step.abs() < 1.0 && next == prevalence)
                {
                    return next;
                }
                let bracketed = below.is_none_or(|below| next > below)
                    && above.is_none_or(|above| next < above);
                prevalence = if bracketed {
                    next
                } else {
                    below.unwrap_or(low).midpoint(above.unwrap_or(high))
                };
            }
            prevalence
        },
    )
}

/// The best α within the `limits`, and the log-likelihood there.
pub(super) fn maximum(ratios: &[f64], weights: &[f64], limits: [f64; 2], guess: f64) -> (f64, f64) {
    let excesses = mapped(ratios, excess);
    let prevalence = best_prevalence(&excesses, weights, limits, guess, FOR_BOUND);
    (prevalence, total(prevalence, ratios, &excesses, weights))
}
