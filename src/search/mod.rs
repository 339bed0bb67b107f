//! The global maximum of an objective over θ: for all features, and without each in turn.
//!
//! [`bounds`] rules out the θ where no maximum can lie. What is left is cut into windows, on which
//! polynomials stand for every ℓ, so that one more feature left out costs a constant.
//! `docs/algorithm.md` tells the whole story.

mod assignment;
mod bounds;
mod mixture;
mod scan;
mod span;
mod steps;
mod window;

pub(crate) use assignment::Assignment;
pub(crate) use mixture::{BELOW_ONE, Mixture, best_prevalence};
pub(crate) use window::{Candidate, TIE};
use window::{Interval, NODES, Outcome, Queries, Window, ceiling, margin};

use crate::error::Result;
use crate::likelihood::{BLOCK, Panel, Points};
use crate::numeric::parallel;
use bounds::Bounds;

/// A sum over features of terms that rise with ℓ and are convex in it, at the best π0.
pub(crate) trait Objective: Sync {
    /// Whether each term has a kink where ℓ = 0.
    fn is_kinked(&self) -> bool;

    fn panel(&self) -> &Panel<'_>;

    /// The objective, given each point's ℓ. Below `of_interest`, any upper bound will do.
    /// The search for π0 sets out from a `neighbour`.
    fn bracket(&self, ratios: &[f64], of_interest: f64, neighbour: Option<&Bracket>) -> Bracket;

    /// What each point adds to a `bracket`.
    fn terms(&self, bracket: &Bracket, ratios: &[f64]) -> Vec<f64>;

    /// An upper bound on the objective without a `share` of each point in turn.
    fn ceilings(&self, ratios: &[f64], share: f64) -> Vec<f64>;

    /// The most that leaving out a feature can add to the objective.
    fn allowance(&self) -> f64;

    /// π0 where no θ beats the null.
    fn idle_null_proportion(&self) -> f64;

    /// Prepares a window from each point's ℓ at the interval's nodes.
    fn window(&self, interval: Interval, ratios: &[Vec<f64>]) -> Result<Box<dyn Window>>;
}

/// Bounds on an objective at one θ, in nats saved against the null.
#[derive(Clone, Copy)]
pub(crate) struct Bracket {
    pub low: f64,
    pub high: f64,
    /// The 1 − π0 at which the terms were taken.
    pub prevalence: f64,
}

/// Where to search, and for whom.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub low: f64,
    pub high: f64,
    /// The share of each point to leave out in turn; 0 for the all-features maximum alone.
    pub share: f64,
}

/// The maxima, and the windows that hold those of any bin's members.
pub(crate) struct Maxima {
    pub all: Candidate,
    /// One for each point, or `None` where the point so outweighs the rest that subtracting it
    /// would leave only rounding error.
    without_each: Vec<Option<Candidate>>,
    windows: Vec<(Interval, Box<dyn Window>)>,
    idle: Candidate,
    share: f64,
}

/// A window goes on serving bins if it came this close, in nats, for any point.
const CONTENTION: f64 = 0.25;

/// The most windows halved in one round. Only a family that is noisy throughout meets it.
const MOST_HALVED: usize = 32;

/// Finds the maxima that the `goal` asks for.
pub(crate) fn maximise(objective: &dyn Objective, goal: Goal) -> Result<Maxima> {
    let panel = objective.panel();
    let mut bounds = Bounds::new(objective, goal);
    let mut intervals = bounds.intervals()?;
    panel.points.progress.reach(0.4)?;

    let null = panel.points.model.null;
    let idle = Candidate {
        value: if (goal.low..=goal.high).contains(&null) { bounds.noise(0.0) } else { f64::MIN },
        theta: null,
        null_proportion: objective.idle_null_proportion(),
    };
    let without_each =
        bounds.floors.iter().map(|floor| floor.is_finite().then_some(idle)).collect();
    let mut maxima = Maxima { all: idle, without_each, windows: vec![], idle, share: goal.share };
    while !intervals.is_empty() {
        let mut rough = Vec::new();
        for interval in intervals {
            let ratios = panel.points.ratios(&interval.nodes())?;
            let window = objective.window(interval, &ratios)?;
            let gap = maxima.improve(panel, &*window, &ratios, &bounds)?;
            if let Some(halves) = interval.halves(gap.roughness).filter(|_| gap.unsettled > 0.0) {
                rough.push((gap.unsettled, halves));
            } else if gap.lead > -CONTENTION && goal.share > 0.0 && !panel.bins.is_empty() {
                maxima.windows.push((interval, window));
            }
        }
        rough.sort_by(|a, b| b.0.total_cmp(&a.0));
        intervals = rough.into_iter().take(MOST_HALVED).flat_map(|(_, halves)| halves).collect();
    }
    panel.points.progress.reach(0.6)?;
    Ok(maxima)
}

/// What a window may still hold, at best over all who asked.
#[derive(Clone, Copy)]
struct Gap {
    /// Its upper bound less the best value known.
    lead: f64,
    /// The same among those for whom its polynomials did not fit, and by how much they failed.
    unsettled: f64,
    roughness: f64,
}

impl Gap {
    const NONE: Self = Self { lead: f64::MIN, unsettled: f64::MIN, roughness: 0.0 };

    fn or(self, other: Self) -> Self {
        Self {
            lead: self.lead.max(other.lead),
            unsettled: self.unsettled.max(other.unsettled),
            roughness: self.roughness.max(other.roughness),
        }
    }

    /// Takes up an `outcome` into the `best` so far, given a value known to be reached elsewhere.
    fn take(outcome: &Outcome, best: &mut Candidate, floor: f64) -> Self {
        best.improve(outcome.best);
        let lead = outcome.ceiling - best.value.max(floor);
        match outcome.roughness {
            Some(roughness) if lead > 0.0 => Self { lead, unsettled: lead, roughness },
            _ => Self { lead, ..Self::NONE },
        }
    }
}

impl Maxima {
    /// Offers a window to every maximum.
    fn improve(
        &mut self,
        panel: &Panel,
        window: &dyn Window,
        ratios: &[Vec<f64>],
        bounds: &Bounds,
    ) -> Result<Gap> {
        let outcomes = window.solve(&Queries::nobody(), &[bounds.floor]);
        let gap = Gap::take(&outcomes[0], &mut self.all, bounds.floor);
        let blocks = self.without_each.chunks_mut(BLOCK).enumerate().collect();
        let gaps = parallel::map(blocks, |(block, bests): (usize, &mut [Option<Candidate>])| {
            panel.points.progress.check()?;
            let start = block * BLOCK;
            let range = start..start + bests.len();
            let floors = bests.iter().zip(&bounds.floors[range.clone()]);
            let floors: Vec<f64> = floors
                .map(|(best, &floor)| best.map_or(floor, |best| best.value.max(floor)))
                .collect();
            let queries = Queries::new(ratios, range, self.share, true);
            let outcomes = window.solve(
                &queries,
                &floors.iter().map(|floor| floor - CONTENTION).collect::<Vec<_>>(),
            );
            let taken = outcomes.iter().zip(bests).zip(floors);
            let taken = taken.filter_map(|((outcome, best), floor)| {
                Some(Gap::take(outcome, best.as_mut()?, floor))
            });
            Ok(taken.fold(Gap::NONE, Gap::or))
        });
        gaps.into_iter().try_fold(gap, |all, one: Result<_>| Ok(all.or(one?)))
    }

    /// The maximum without a share of one of the panel's points, if it was found.
    pub fn without(&self, point: usize) -> Option<Candidate> {
        *self.without_each.get(point)?
    }

    /// The maxima without a share of a feature at each of some `points` within bins.
    pub fn within_bins(&self, points: &Points) -> Result<Vec<Candidate>> {
        let mut bests = vec![self.idle; points.len()];
        for (interval, window) in &self.windows {
            let ratios = points.ratios(&interval.nodes())?;
            let floors: Vec<f64> = bests.iter().map(|best| best.value).collect();
            let outcomes =
                window.solve(&Queries::new(&ratios, 0..points.len(), self.share, false), &floors);
            bests.iter_mut().zip(outcomes).for_each(|(best, outcome)| best.improve(outcome.best));
        }
        Ok(bests)
    }
}
