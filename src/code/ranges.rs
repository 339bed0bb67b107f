//! The ranges that a user sets for θ and π0.

use std::ops::RangeInclusive;

use super::{Learned, Row};
use crate::error::{Result, require};
use crate::likelihood::Likelihood;
use crate::statistics::{Model, Statistics};

/// The checked ranges of a fit, each as its two ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ranges {
    pub theta: [f64; 2],
    pub null_proportion: [f64; 2],
}

impl Ranges {
    pub fn new(
        theta: &RangeInclusive<f64>,
        null_proportion: &RangeInclusive<f64>,
        model: &Model,
    ) -> Result<Self> {
        let ((low, high), (least, most)) =
            (theta.clone().into_inner(), null_proportion.clone().into_inner());
        let (lowest, highest) = ("the lower end of θ's range", "the upper end of θ's range");
        require(
            low <= model.high.min(1e300),
            lowest,
            low,
            "at most 1e300 and the family's greatest θ",
        )?;
        require(
            high >= model.low.max(-1e300),
            highest,
            high,
            "at least −1e300 and the family's least θ",
        )?;
        require(low <= high, highest, high, "at least the lower end")?;
        require(
            (0.0..=1.0).contains(&least),
            "the lower end of π0's range",
            least,
            "between 0 and 1",
        )?;
        require(
            (least..=1.0).contains(&most),
            "the upper end of π0's range",
            most,
            "between the lower end and 1",
        )?;
        Ok(Self {
            theta: [low.max(model.low), high.min(model.high)],
            null_proportion: [least, most],
        })
    }

    /// Whether an end that the user, not the model, has set holds the fit back.
    pub fn have_stopped(&self, statistics: &Statistics, learned: &Learned, rows: &[Row]) -> bool {
        let Model { null, low, high, .. } = statistics.model;
        let likelihood = |feature| Likelihood::new(statistics, feature);
        let is_set = |ends: [f64; 2], natural: &[f64], side: usize| {
            ends[0] < ends[1] && !natural.contains(&ends[side])
        };
        let stops_theta = |side: usize| match learned {
            Learned::PlugIn(_) => rows.iter().any(|row| row.theta == self.theta[side]),
            // An average never sits at an end, so look for an effect whose own peak lies beyond.
            Learned::Averaged(_) => (0..rows.len())
                .filter(|&feature| rows[feature].lfdr < 0.5 && rows[feature].information_bits < 0.0)
                .any(|feature| likelihood(feature).rises_past(self.theta[side], [-1.0, 1.0][side])),
        };
        let stops_null_proportion = |end: f64| match learned {
            Learned::PlugIn(_) => rows.iter().any(|row| row.null_proportion == end),
            Learned::Averaged(averaged) => averaged.posterior.presses_against(end),
        };
        (0..2).any(|side| {
            (is_set(self.theta, &[low, high, null], side) && stops_theta(side))
                || (is_set(self.null_proportion, &[0.0, 1.0], side)
                    && stops_null_proportion(self.null_proportion[side]))
        })
    }
}
