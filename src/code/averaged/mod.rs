//! The averaged code, after the invitation of section V-B.
//!
//! Where the paper's codes pick one θ and one π0, this one averages over π0 and over distributions
//! of effects, each weighted by how well it codes the other features. `docs/averaged-code.md` has
//! the formulas.

mod block;
mod ceiling;
mod correlation;
mod effects;
mod hypotheses;
mod lattice;
mod left_out;
mod posterior;
mod predictive;
mod prior;
mod reader;
mod rows;
mod scale;
mod shifted;
mod table;
mod trend;
mod weights;
mod witnesses;

use super::{Plan, Row};
use crate::error::Result;
use crate::progress::Progress;
use crate::statistics::Statistics;
pub(crate) use correlation::TYPICAL_CORRELATION;
pub use correlation::{Correlation, CorrelationSource};
pub use effects::Effect;
use posterior::Posterior;
pub use prior::Constants;
pub(crate) use prior::Prior;
use scale::{Scale, Units};
use trend::Side;
pub(crate) use trend::{Known, Shrunken, Trend, shrink, standard_error};

/// What the averaged code learns from all features.
#[derive(Clone, Debug)]
pub(crate) struct Averaged {
    pub posterior: Posterior,
    pub is_legal: bool,
    /// If the features differ.
    pub trend: Option<Trend>,
}

impl Averaged {
    pub(super) fn fit(
        plan: &Plan,
        statistics: &Statistics,
        known: &Known,
        progress: &Progress,
    ) -> Result<(Self, Vec<Row>)> {
        let trend = Side::new(&statistics.families, statistics.len(), known).map(|side| {
            let bands = trend::bands(statistics, known, plan.alternative(&statistics.model));
            Trend::learn(side, bands, plan.correlation.power(statistics.len()))
        });
        let Units { usual, exceptions, is_legal } = Units::new(statistics);
        let fit_with = |unit| {
            let scale = Scale { model: statistics.model, range: plan.ranges.theta, unit };
            Posterior::fit(plan, statistics, scale, trend.as_ref().map(Trend::fitted), progress)
        };
        let (mut posterior, mut rows) = fit_with(usual)?;
        if let Some((unit, features)) = exceptions {
            let (_, others) = fit_with(unit)?;
            features.into_iter().for_each(|feature| rows[feature] = others[feature]);
        }
        // Most designs may be too poor to tell anything, and their θ only echoes the prior.
        if let Some(strongest) =
            trend.as_ref().and(rows.iter().min_by(|a, b| a.lfdr.total_cmp(&b.lfdr)))
        {
            posterior.summary.theta = strongest.theta;
        }
        Ok((Self { posterior, is_legal, trend }, rows))
    }

    /// Rows for features that took no part in the fit.
    pub fn score(&self, new: &Statistics) -> Result<Vec<Row>> {
        self.posterior.score(new, self.trend.as_ref().and_then(|trend| trend.of_new(new)))
    }

    /// The posterior effects of the `fitted` features, which have these `rows`.
    pub fn effects(&self, fitted: &Statistics, rows: &[Row]) -> Result<Vec<Effect>> {
        let given = self.posterior.effects(fitted, self.trend.as_ref().map(Trend::fitted))?;
        let effects = given.into_iter().zip(rows);
        Ok(effects.map(|(given, row)| given.with_null(fitted.model.null, row.lfdr)).collect())
    }

    /// Each feature's weight in a list, learned from the others, if they differ.
    pub fn list_weights(&self) -> Option<Vec<f64>> {
        self.trend.as_ref().map(Trend::list_weights)
    }
}
