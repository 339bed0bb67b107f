//! The prior over π0.

use crate::numeric::gamma::ln_gamma;
use crate::numeric::ln_sum;

/// Keeps logarithms finite, and an alternative defined, where π0 is fixed at 0 or 1.
const TINY: f64 = 1e-30;

/// The values that the prevalence α = 1 − π0 may take besides 0, with their prior weights.
///
/// They are even in the angle whose squared sine is α. There the posterior is never narrower than
/// 1/(2√N), so a lattice that depends on N alone resolves it, and the code stays exactly legal.
#[derive(Clone, Debug)]
pub(super) struct Lattice {
    first_angle: f64,
    step: f64,
    /// The power of π0 in the weights: the prior acts as this many features known to be null.
    pub known_nulls: f64,
    pub prevalences: Vec<f64>,
    pub ln_weights: Vec<f64>,
    pub ln_all_null: f64,
}

impl Lattice {
    /// π0 = 1 with probability `all_null`. Otherwise it has a mixture of weighted beta
    /// distributions, the broadest first, cut to lie between `least` and `most`.
    pub fn new(
        features: f64,
        [least, most]: [f64; 2],
        all_null: f64,
        betas: &[(f64, [f64; 2])],
    ) -> Self {
        let angle = |null_proportion: f64| (1.0 - null_proportion).sqrt().asin();
        let len = if least == most { 1 } else { (1.3 * features.sqrt()).ceil().max(12.0) as usize };
        let (first_angle, step) = (angle(most), (angle(least) - angle(most)) / len as f64);
        let all_null = if most == 1.0 { all_null } else { 0.0 };
        let prevalence = |k: usize| (first_angle + (k as f64 + 0.5) * step).sin().powi(2).max(TINY);
        let prevalences: Vec<f64> = (0..len).map(prevalence).collect();
        let ln_constants: Vec<f64> = betas
            .iter()
            .map(|&(w, [a, b])| w.ln() + ln_gamma(a + b) - ln_gamma(a) - ln_gamma(b))
            .collect();
        let ln_density = |&alpha: &f64| {
            let (null, effect) = ((1.0 - alpha).max(TINY).ln(), alpha.ln());
            // Even steps in the angle bring half a power of π0 and of α with them.
            let term = |((_, [a, b]), ln): (&(_, [f64; 2]), &f64)| {
                ln + (a - 0.5) * null + (b - 0.5) * effect
            };
            ln_sum(betas.iter().zip(&ln_constants).map(term))
        };
        let mut ln_weights: Vec<f64> = prevalences.iter().map(ln_density).collect();
        let shift = (1.0 - all_null).ln() - ln_sum(ln_weights.iter().copied());
        ln_weights.iter_mut().for_each(|ln_weight| *ln_weight += shift);
        let known_nulls = betas[0].1[0] - 0.5;
        Self { first_angle, step, known_nulls, prevalences, ln_weights, ln_all_null: all_null.ln() }
    }

    /// α at a `position` counted in steps, on which point k covers k to k + 1.
    pub fn prevalence_at(&self, position: f64) -> f64 {
        (self.first_angle + position * self.step).sin().powi(2)
    }

    /// The point nearest to a `prevalence`.
    pub fn nearest(&self, prevalence: f64) -> usize {
        let position = (prevalence.sqrt().asin() - self.first_angle) / self.step;
        (position as usize).min(self.prevalences.len() - 1)
    }
}
