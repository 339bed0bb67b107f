//! What the features teach when they are taken to be alike, and their codes.

use statrs::distribution::{ContinuousCDF, Normal};

use super::ceiling::Ceiling;
use super::effects::{self, Effect, NonNull};
use super::hypotheses::Hypotheses;
use super::predictive::Features;
use super::prior::DEFAULT;
use super::scale::Scale;
use super::table::{Source, Table};
use super::trend::Shift;
use super::weights::Weights;
use super::witnesses::Witnesses;
use crate::code::{Parameters, Plan, Row};
use crate::error::Result;
use crate::family::{Bulk, Families};
use crate::likelihood::{Merge, Panel, Points};
use crate::progress::Progress;
use crate::statistics::Statistics;

/// How far the share of effects may lie below and above its estimate, as relative standard errors,
/// because no distribution fits exactly. Weak effects pass for nulls, so there is more room above.
const MISFIT: [f64; 2] = [0.04, 0.15];

/// A table outweighs all else in memory. It is kept for up to this many points: where it would
/// otherwise be worked out twice, and where dozens of times.
const MOST_KEPT: [usize; 2] = [1 << 17, 1 << 21];

/// What the features teach.
#[derive(Clone, Debug)]
pub(crate) struct Posterior {
    /// The typical effect and the mean of π0.
    pub summary: Parameters,
    pub(super) scale: Scale,
    pub(super) null_proportion: [f64; 2],
    pub(super) weights: Weights,
    pub(super) ceiling: Option<Ceiling>,
}

impl Posterior {
    /// Learns from some `statistics` and codes them, each with its `shift` if they differ.
    pub(super) fn fit(
        plan: &Plan,
        statistics: &Statistics,
        scale: Scale,
        shift: Option<impl Fn(usize) -> Shift + Sync>,
        progress: &Progress,
    ) -> Result<(Self, Vec<Row>)> {
        let prior = plan.prior.as_ref().unwrap_or(&DEFAULT);
        let (size, null_proportion) =
            (statistics.len() + statistics.unseen(), plan.ranges.null_proportion);
        let (power, size, is_signed) =
            (plan.correlation.power(size), size as f64, scale.is_signed());
        let hypotheses = Hypotheses::new(prior, size, power, is_signed, null_proportion);
        let broad =
            (power < 1.0).then(|| Hypotheses::broad(prior, size, is_signed, null_proportion));

        let merge = if plan.plain { Merge::Nothing } else { scale.merge() };
        let panel = Panel::smooth(statistics, merge, size * power, progress)?;
        progress.reach(0.1)?;
        let mut table = Table::new(prior, &scale, Source::of(panel.as_ref(), statistics, progress));
        if table.len() <= MOST_KEPT[usize::from(!hypotheses.are_few())] {
            table = table.kept()?;
        }
        let witnesses =
            Witnesses::new(&table, panel.as_ref().map_or(&[], |panel| &panel.weights), size);
        let (weights, broad) = Weights::new(&witnesses, hypotheses, broad)?;
        let ceiling = broad.map(|broad| Ceiling::new(broad, power));
        progress.reach(0.5)?;

        let mean = weights.mean(|_| 1.0);
        let typical = weights.mean(|effects| effects.typical_size) / mean;
        let lean = weights.mean(|effects| effects.balance - 0.5) / mean;
        let prevalence = ceiling.as_ref().map_or(mean, |ceiling| ceiling.limit_mean(mean));
        let summary = Parameters {
            theta: scale.theta(median_design(&statistics.families), scale.typical(typical, lean)),
            null_proportion: (1.0 - prevalence).clamp(null_proportion[0], null_proportion[1]),
        };
        let posterior = Self { summary, scale: scale.clone(), null_proportion, weights, ceiling };
        let rows = posterior.rows(statistics, panel.as_ref(), &table, Features::Fitted, shift)?;
        Ok((posterior, rows))
    }

    /// Rows for features that took no part in the fit.
    pub(super) fn score(
        &self,
        new: &Statistics,
        shift: Option<impl Fn(usize) -> Shift + Sync>,
    ) -> Result<Vec<Row>> {
        let progress = Progress::default();
        let panel = Panel::smooth(new, self.scale.merge(), 1.0, &progress)?;
        let source = Source::of(panel.as_ref(), new, &progress);
        let table = Table::new(&self.weights.hypotheses.prior, &self.scale, source);
        self.rows(new, panel.as_ref(), &table, Features::New, shift)
    }

    /// Each fitted feature's effect, given that it is not null.
    pub(super) fn effects(
        &self,
        fitted: &Statistics,
        shift: Option<impl Fn(usize) -> Shift + Sync>,
    ) -> Result<Vec<Effect>> {
        let (progress, null) = (Progress::default(), fitted.model.null);
        let merge = if shift.is_some() { Merge::Nothing } else { Merge::Designs };
        let panel = Panel::new(fitted, merge, &progress)?;
        let effects = |points: &Points| {
            points.map_blocks(|block| effects::of_block(self, points, block, shift.as_ref()))
        };
        panel.spread(
            &effects(&panel.points)?,
            effects,
            |at| NonNull { mean: 10.0 * (at.mean - null).abs(), ln_odds: 10.0 + at.ln_odds.abs() },
            |_, NonNull { mean, ln_odds }| Effect {
                mean,
                false_sign: self.scale.is_signed().then(|| (1.0 + ln_odds.abs().exp()).recip()),
            },
        )
    }

    /// The posterior quantile of π0, moved out to allow for [`MISFIT`], which more features do
    /// not shrink.
    pub fn null_proportion_limit(&self, probability: f64) -> f64 {
        let (median, quantile) =
            (self.null_proportion_quantile(0.5), self.null_proportion_quantile(probability));
        let deviations = Normal::standard().inverse_cdf(probability.clamp(1e-16, 1.0 - 1e-16));
        let misfit = deviations * MISFIT[usize::from(deviations < 0.0)] * (1.0 - median);
        let limit = median + (quantile - median).hypot(misfit).copysign(deviations);
        limit.clamp(self.null_proportion[0], self.null_proportion[1])
    }

    /// The posterior probability of each point of the lattice.
    fn masses(&self) -> Vec<f64> {
        let mut masses = vec![0.0; self.weights.hypotheses.lattice.ln_weights.len()];
        for component in &self.weights.components {
            masses[component.first..]
                .iter_mut()
                .zip(&component.hypotheses)
                .for_each(|(mass, (_, weight))| *mass += weight);
        }
        masses
    }

    /// Whether the data press π0 against this `end` of its range: they are likeliest there, and
    /// at least twice as likely as over the whole prior.
    pub fn presses_against(&self, end: f64) -> bool {
        let lifts = self
            .masses()
            .into_iter()
            .zip(&self.weights.hypotheses.lattice.ln_weights)
            .map(|(mass, prior)| mass.ln() - prior);
        let lifts: Vec<f64> = lifts.collect();
        let lift = lifts[if end == self.null_proportion[1] { 0 } else { lifts.len() - 1 }];
        lift > 2.0_f64.ln() && lifts.iter().all(|&other| other <= lift)
    }

    fn null_proportion_quantile(&self, probability: f64) -> f64 {
        let masses = self.masses();
        let ([least, most], mut left) = (self.null_proportion, probability);
        for (k, &mass) in masses.iter().enumerate().rev() {
            if left < mass {
                return (1.0
                    - self.weights.hypotheses.lattice.prevalence_at((k + 1) as f64 - left / mass))
                .clamp(least, most);
            }
            left -= mass;
        }
        most
    }
}

/// The design of median precision, among at most a thousand.
fn median_design(families: &Families) -> &dyn Bulk {
    let count = families.distinct();
    let sample = (0..count).step_by(count.div_ceil(1000)).map(|feature| families.of(feature));
    let mut errors: Vec<_> =
        sample.map(|family| (family.theta_at(1.0).unwrap_or(0.0), family)).collect();
    errors.sort_by(|a, b| a.0.total_cmp(&b.0));
    errors[errors.len() / 2].1
}
