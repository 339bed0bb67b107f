//! The objective of equations (6) and (7), which assign each feature to the hypothesis that codes
//! it better. The least total regret is the greatest F(θ) = Σ max(ℓⱼ(θ), 0).

mod pieces;
mod tally;

use super::{Bracket, Interval, Objective, Window};
use crate::error::Result;
use crate::likelihood::Panel;
use crate::numeric::{greater, sums, vectorised};
use pieces::Pieces;

/// F over a panel.
pub(crate) struct Assignment<'a> {
    pub panel: &'a Panel<'a>,
    /// The range into which the share of null features is then clamped.
    pub null_proportion: [f64; 2],
}

/// The nats that a feature saves by the better of its two codes.
#[inline(always)]
fn saving(ratio: f64) -> f64 {
    greater(ratio, 0.0)
}

/// F, which no mixture's log-likelihood exceeds either.
pub(super) fn total_saving(ratios: &[f64], weights: &[f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || sums(ratios, weights, |ratio, weight| [weight * saving(ratio)])[0],
    )
}

impl Objective for Assignment<'_> {
    fn is_kinked(&self) -> bool {
        true
    }

    fn panel(&self) -> &Panel<'_> {
        self.panel
    }

    fn bracket(&self, ratios: &[f64], _: f64, _: Option<&Bracket>) -> Bracket {
        let weights = &self.panel.weights;
        let value = total_saving(ratios, weights);
        // A Gauss rule misplaces no weight by more than the gap between two of its points.
        let mut doubt = 0.0;
        for bin in &self.panel.bins {
            let (ratios, weights) = (&ratios[bin.points.clone()], &weights[bin.points.clone()]);
            let is_across = |ratio: &f64| (*ratio > 0.0) != (ratios[0] > 0.0);
            if ratios.last().is_some_and(is_across)
                && let Some(j) = ratios.iter().position(is_across)
            {
                doubt += (weights[j - 1] + weights[j]) * (ratios[j] - ratios[j - 1]).abs() / 2.0;
            }
        }
        Bracket { low: value - doubt, high: value + doubt, prevalence: 0.0 }
    }

    fn terms(&self, _: &Bracket, ratios: &[f64]) -> Vec<f64> {
        ratios.iter().map(|&ratio| saving(ratio)).collect()
    }

    fn ceilings(&self, ratios: &[f64], share: f64) -> Vec<f64> {
        let bracket = self.bracket(ratios, f64::MIN, None);
        ratios.iter().map(|&ratio| bracket.high - share * saving(ratio)).collect()
    }

    fn allowance(&self) -> f64 {
        0.0
    }

    fn idle_null_proportion(&self) -> f64 {
        self.null_proportion[1]
    }

    fn window(&self, interval: Interval, ratios: &[Vec<f64>]) -> Result<Box<dyn Window>> {
        Ok(Box::new(Pieces::new(self, interval, ratios)?))
    }
}
