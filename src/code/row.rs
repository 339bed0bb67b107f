//! One feature's result, and the identities between bits and probabilities.

use std::f64::consts::LOG2_E;

use crate::error::{Result, require};
use crate::numeric::elementary::{exp, ln};
use crate::statistics::Model;

/// A feature's code, and what its statistic says under that code.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The alternative's parameter; ±∞ where zero cells put it there. For the averaged code, the
    /// typical effect that the other features lead one to expect, on the side that most take.
    pub theta: f64,
    /// π0: the weight that the parameter distribution P gives to the null (section III-E).
    pub null_proportion: f64,
    /// Δ, the information for discrimination: the alternative's codelength less the null's.
    /// Negative bits favour the alternative.
    pub information_bits: f64,
    /// The local false discovery rate: the posterior probability of the null, equation (10).
    pub lfdr: f64,
}

impl Row {
    /// The row of a statistic whose log-likelihood ratio, alternative to null, is `ratio`.
    #[inline(always)]
    pub(crate) fn new(theta: f64, null_proportion: f64, ratio: f64) -> Self {
        let information_bits =
            if ratio <= Model::IMPOSSIBLE { f64::INFINITY } else { 0.0 - ratio * LOG2_E };
        Self { theta, null_proportion, information_bits, lfdr: lfdr(null_proportion, ratio) }
    }

    /// The information with the parameter distribution: equation (8) less equation (9), which is
    /// the posterior log-odds of the null. It is ±∞ where π0 is 1 or 0, and still orders features
    /// whose LFDR has underflowed.
    #[inline]
    pub fn log_odds_bits(&self) -> f64 {
        let prior = log_odds(self.null_proportion);
        if prior.is_infinite() { prior } else { prior + self.information_bits }
    }
}

/// Equation (10), which is equation (1) for the fitted mixture.
#[inline(always)]
fn lfdr(null_proportion: f64, ratio: f64) -> f64 {
    // Scaling by the likelier hypothesis keeps a tiny LFDR's digits.
    let lesser = exp(-ratio.abs());
    let (null, alternative) = if ratio > 0.0 { (lesser, 1.0) } else { (1.0, lesser) };
    let lfdr =
        null_proportion * null / (null_proportion * null + (1.0 - null_proportion) * alternative);
    if (null_proportion == 0.0) | (null_proportion == 1.0) { null_proportion } else { lfdr }
}

#[inline(always)]
fn log_odds(probability: f64) -> f64 {
    let odds = probability / (1.0 - probability);
    if odds.is_normal() { ln(odds) * LOG2_E } else { odds.log2() }
}

/// Equation (5): the information for discrimination, in bits, that another tool's `lfdr` and
/// `null_proportion` imply.
///
/// ```
/// assert_eq!(mdl_fdr::information_bits(0.2, 0.8)?, -4.0);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
///
/// # Errors
/// If the LFDR is no probability, or π0 is not strictly between 0 and 1: it then implies nothing.
pub fn information_bits(lfdr: f64, null_proportion: f64) -> Result<f64> {
    require((0.0..=1.0).contains(&lfdr), "the LFDR", lfdr, "between 0 and 1")?;
    let uncertain = 0.0 < null_proportion && null_proportion < 1.0;
    require(uncertain, "π0", null_proportion, "strictly between 0 and 1")?;
    Ok(log_odds(lfdr) - log_odds(null_proportion))
}
