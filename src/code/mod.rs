//! The codes: section III, appendix B, and the averaged code.

pub(crate) mod averaged;
mod exhaustive;
mod paper;
mod plug_in;
mod ranges;
mod row;

use std::fmt;
use std::sync::Arc;

use averaged::{Averaged, Correlation, Known, Prior};
pub(crate) use ranges::Ranges;
pub use row::{Row, information_bits};

use crate::error::Result;
use crate::family::Alternative;
use crate::likelihood::{Merge, Panel};
use crate::progress::Progress;
use crate::statistics::{Model, Statistics};

/// How each feature's distribution under the alternative is learned from the features.
///
/// A code is *legal* if a feature's own statistic has no say in it. Only then is 2^(−Δ) an e-value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Code {
    /// ‡, equation (7): the one θ with the least regret over all features. Slightly illegal.
    Approximate,
    /// †, equation (6): for each feature, the θ with the least regret over the others. Legal.
    Exact,
    /// \*\*, appendix B: the maximum-likelihood θ and π0 of all features. Slightly illegal.
    ApproximateMixture,
    /// \*, appendix B: for each feature, the maximum-likelihood θ and π0 of the others. Legal.
    ExactMixture,
    /// For each feature, the posterior predictive of the others, over π0 and a range of effect
    /// distributions. Legal, and the only code that allows for correlation between the features.
    Averaged,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Approximate => "approximate",
            Self::Exact => "exact",
            Self::ApproximateMixture => "approximate mixture",
            Self::ExactMixture => "exact mixture",
            Self::Averaged => "averaged",
        })
    }
}

/// A code with its options, checked.
#[derive(Clone)]
pub(crate) struct Plan {
    pub code: Code,
    pub ranges: Ranges,
    /// The share of each feature that its own plug-in code leaves out.
    pub share: f64,
    pub pooled: bool,
    pub plain: bool,
    pub prior: Option<Arc<Prior>>,
    pub correlation: Correlation,
}

/// One θ and one π0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameters {
    pub theta: f64,
    pub null_proportion: f64,
}

/// What all the features together teach.
#[derive(Clone, Debug)]
pub(crate) enum Learned {
    PlugIn(Parameters),
    Averaged(Box<Averaged>),
}

/// Some statistics, coded.
#[derive(Clone, Debug)]
pub(crate) struct Coded {
    pub code: Code,
    pub null: f64,
    /// The side of the null on which θ was fitted.
    pub alternative: Alternative,
    pub correlation: Option<Correlation>,
    pub learned: Learned,
    pub rows: Vec<Row>,
    /// The tests that have no row.
    pub unseen: usize,
    pub is_legal: bool,
    pub stopped_at_range: bool,
}

impl Plan {
    pub fn run(
        &self,
        statistics: &Statistics,
        known: &Known,
        progress: &Progress,
    ) -> Result<Coded> {
        progress.reach(0.0)?;
        let (is_legal, learned, rows) = if self.code == Code::Averaged {
            let (averaged, rows) = Averaged::fit(self, statistics, known, progress)?;
            (averaged.is_legal, Learned::Averaged(Box::new(averaged)), rows)
        } else {
            let fit = if self.plain { paper::fit } else { plug_in::fit };
            let (parameters, rows) = fit(self.clone(), statistics, progress)?;
            (self.share == 1.0 && !self.pooled, Learned::PlugIn(parameters), rows)
        };
        let stopped_at_range = self.ranges.have_stopped(statistics, &learned, &rows);
        progress.reach(1.0)?;
        let (code, null) = (self.code, statistics.model.null);
        let alternative = self.alternative(&statistics.model);
        let correlation = (code == Code::Averaged).then_some(self.correlation);
        Ok(Coded {
            code,
            null,
            alternative,
            correlation,
            learned,
            rows,
            unseen: statistics.unseen(),
            is_legal,
            stopped_at_range,
        })
    }

    /// The side of the null on which θ may lie.
    fn alternative(&self, model: &Model) -> Alternative {
        match self.ranges.theta {
            [low, _] if low >= model.null => Alternative::Greater,
            [_, high] if high <= model.null => Alternative::Less,
            _ => Alternative::TwoSided,
        }
    }
}

impl Coded {
    pub fn averaged(&self) -> Option<&Averaged> {
        match &self.learned {
            Learned::PlugIn(_) => None,
            Learned::Averaged(averaged) => Some(averaged),
        }
    }

    pub fn parameters(&self) -> Parameters {
        match &self.learned {
            Learned::PlugIn(parameters) => *parameters,
            Learned::Averaged(averaged) => averaged.posterior.summary,
        }
    }

    /// Rows for features that took no part.
    pub fn score(&self, new: &Statistics) -> Result<Vec<Row>> {
        match &self.learned {
            Learned::PlugIn(all) => {
                all.rows(&Panel::new(new, Merge::Designs, &Progress::default())?)
            }
            Learned::Averaged(averaged) => averaged.score(new),
        }
    }
}
