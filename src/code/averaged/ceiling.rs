//! A bound on the share of effects, for panels whose features count for little each.
//!
//! Correlated features say no more than some tens of independent ones, which cannot tell 1% of
//! effects from none. But correlation does not hide effects wholesale: if a hundred thousand
//! statistics show none, there are not a thousand, and the largest is no discovery. So the share
//! is held below what the features say when each counts in full and effects are taken to be small.

use super::block::Block;
use super::predictive::{Features, Predictive};
use super::weights::Weights;

#[derive(Clone, Debug)]
pub(super) struct Ceiling {
    /// The posterior of one broad distribution, as if the features were independent.
    weights: Weights,
    /// 1 where τ is small, and without bound as τ nears 1.
    multiple: f64,
}

impl Ceiling {
    pub fn new(weights: Weights, power: f64) -> Self {
        Self { weights, multiple: (1.0 - power).recip() }
    }

    /// Limits the `codes` of a `tile`.
    pub fn limit(&self, codes: &mut [Predictive], block: &Block, tile: usize, features: Features) {
        for (code, in_full) in codes.iter_mut().zip(self.weights.codes(block, tile, features)) {
            code.prevalence = self.lesser(code.prevalence, in_full.prevalence);
        }
    }

    /// Limits the `prevalence` that all the features show.
    pub fn limit_mean(&self, prevalence: f64) -> f64 {
        self.lesser(prevalence, self.weights.mean(|_| 1.0))
    }

    /// The lesser of a `prevalence` and its ceiling, with the corner rounded off.
    fn lesser(&self, prevalence: f64, in_full: f64) -> f64 {
        prevalence / (1.0 + (prevalence / (self.multiple * in_full)).powi(4)).sqrt().sqrt()
    }
}
