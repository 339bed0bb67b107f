//! The objective of appendix B: the log-likelihood of the two-component mixture, at the best π0.
//!
//! The code works with the prevalence α = 1 − π0, in which a feature's term is ln(1 + α(e^ℓ − 1)).

mod branches;
mod likelihood;
mod profile;

use std::sync::Arc;

pub(crate) use likelihood::{BELOW_ONE, best_prevalence};

use super::assignment::total_saving;
use super::{Bracket, Interval, Objective, Window};
use crate::error::Result;
use crate::likelihood::Panel;
use branches::Branches;
use likelihood::terms;
use profile::Profile;

/// The mixture's log-likelihood over a panel.
pub(crate) struct Mixture<'a> {
    panel: &'a Panel<'a>,
    weights: Arc<[f64]>,
    null_proportion: [f64; 2],
}

impl<'a> Mixture<'a> {
    pub fn new(panel: &'a Panel<'a>, null_proportion: [f64; 2]) -> Self {
        Self { panel, weights: panel.weights.as_slice().into(), null_proportion }
    }

    /// The least and the greatest α.
    fn limits(&self) -> [f64; 2] {
        [1.0 - self.null_proportion[1], 1.0 - self.null_proportion[0]]
    }
}

impl Objective for Mixture<'_> {
    fn is_kinked(&self) -> bool {
        false
    }

    fn panel(&self) -> &Panel<'_> {
        self.panel
    }

    fn bracket(&self, ratios: &[f64], of_interest: f64, neighbour: Option<&Bracket>) -> Bracket {
        let (high, guess) = (
            total_saving(ratios, &self.weights),
            neighbour.map_or(0.25, |bracket| bracket.prevalence),
        );
        if high < of_interest {
            return Bracket { low: f64::MIN, high, prevalence: guess };
        }
        let (prevalence, value) = likelihood::maximum(ratios, &self.weights, self.limits(), guess);
        Bracket { low: value, high: value, prevalence }
    }

    fn terms(&self, bracket: &Bracket, ratios: &[f64]) -> Vec<f64> {
        terms(bracket.prevalence, ratios)
    }

    fn ceilings(&self, ratios: &[f64], share: f64) -> Vec<f64> {
        let profile =
            Profile::new(ratios.to_vec(), self.weights.clone(), self.limits(), false, 0.25);
        profile
            .without(ratios, share, Some(0))
            .into_iter()
            .map(|(_, change)| profile.value + change)
            .collect()
    }

    /// Moving π0 an Nth of the way to its greatest value costs the others one nat at most, and
    /// brings any feature back for ln(N/π0).
    fn allowance(&self) -> f64 {
        1.0 + (2.0 * self.panel.size / self.null_proportion[1]).ln().min(f64::MAX)
    }

    fn idle_null_proportion(&self) -> f64 {
        self.null_proportion[1]
    }

    fn window(&self, interval: Interval, ratios: &[Vec<f64>]) -> Result<Box<dyn Window>> {
        Ok(Box::new(Branches::new(self, interval, ratios)))
    }
}
