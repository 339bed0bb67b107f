//! Branch and bound over θ.
//!
//! Between two values of θ each ℓ lies below its chord plus a slack, which its measured bulge
//! gives. An objective rises with each ℓ and is convex in them, so it is at most its value at one
//! of the two ends with every ℓ raised by its slack. A span goes when that ceiling is below a value
//! already reached, both for all features and without each.

use std::sync::Arc;

use super::span::{Evaluation, Span, join};
use super::steps::Steps;
use super::window::Interval;
use super::{Bracket, Goal, Objective};
use crate::error::Result;
use crate::numeric::{ROUNDING, extremes, greater, parallel};

/// Floors that one thread raises at a time.
const FLOORS: usize = 1 << 13;

/// A feature outweighs the rest if it saves over this many nats and this share of the objective.
/// Subtracting it would leave mostly rounding error, so its code is refitted.
const DOMINANT_NATS: f64 = 1e4;
const DOMINANT_SHARE: f64 = 0.9;

/// The widest window, in standard errors, on which the nodes still fit a smooth ℓ.
const WIDEST: f64 = 1.25;
/// Halving pays, for the bins that it spares, while a ceiling is this many nats too high and the
/// span is over this share of its window.
const LOOSE_NATS: f64 = 2.0;
const NARROWEST: f64 = 1.0 / 256.0;
/// No span is halved below this share of its distance from the null, where θ runs out of digits.
pub(super) const FINEST: f64 = 1e-12;

/// The values reached so far, which the spans must beat.
pub(super) struct Bounds<'a> {
    pub objective: &'a dyn Objective,
    pub goal: Goal,
    pub null: f64,
    pub steps: Steps,
    /// For all features.
    pub floor: f64,
    /// Without each point; ∞ for a point that outweighs all the rest.
    pub floors: Vec<f64>,
    /// Each point's own peak, if some likelihood has a heavy tail.
    pub own_peaks: Vec<(f64, f64)>,
    best: Option<Bracket>,
}

impl<'a> Bounds<'a> {
    pub fn new(objective: &'a dyn Objective, goal: Goal) -> Self {
        let points = &objective.panel().points;
        let floors = vec![f64::MIN; if goal.share > 0.0 { points.len() } else { 0 }];
        Self {
            objective,
            goal,
            null: points.model.null,
            steps: Steps::new(points),
            floor: f64::MIN,
            floors,
            own_peaks: vec![],
            best: None,
        }
    }

    /// The rounding error of an objective near some `value`.
    pub fn noise(&self, value: f64) -> f64 {
        ROUNDING * (self.objective.panel().size + value.abs())
    }

    /// An all-features objective below this is no maximum, with any feature left out or none.
    pub(super) fn of_interest(&self) -> f64 {
        self.floor.min(extremes(&self.floors).0 - self.objective.allowance()).max(f64::MIN)
    }

    /// The intervals that hold every maximum.
    pub fn intervals(&mut self) -> Result<Vec<Interval>> {
        let (mut spans, mut intervals) = self.scan()?;
        self.objective.panel().points.progress.reach(0.3)?;
        while spans.iter().any(|span| !span.narrow) {
            let (narrow, wide): (Vec<Span>, Vec<Span>) =
                spans.into_iter().partition(|span| span.narrow);
            let middles =
                wide.iter().map(Span::ends_in_order).map(|(low, high)| low.midpoint(high));
            let middles = self.evaluations(&middles.collect::<Vec<_>>())?;
            let triples = wide.into_iter().zip(middles).map(|(span, middle)| {
                let [inner, outer] = span.ends().map(Arc::clone);
                [inner, middle, outer]
            });
            spans = narrow;
            spans.extend(self.halve(triples.collect()));
            spans = self.survivors(spans, |span| !span.narrow);
        }
        intervals.extend(join(self.survivors(spans, |_| true)));
        Ok(intervals)
    }

    /// Evaluates some values of θ, and raises the floors to what they reach.
    pub(super) fn evaluations(&mut self, thetas: &[f64]) -> Result<Vec<Arc<Evaluation>>> {
        let (objective, panel) = (self.objective, self.objective.panel());
        let (of_interest, best) = (self.of_interest(), self.best);
        let ratios = thetas.iter().zip(panel.points.ratios(thetas)?).collect();
        let evaluations = parallel::map_sized(
            panel.points.len(),
            ratios,
            |(&theta, ratios): (&f64, Vec<f64>)| {
                let bracket = objective.bracket(&ratios, of_interest, best.as_ref());
                let terms = if self.goal.share > 0.0 && bracket.low > f64::MIN {
                    objective.terms(&bracket, &ratios)
                } else {
                    vec![]
                };
                (Arc::new(Evaluation { theta, ratios, bracket }), terms)
            },
        );
        let mut reached = Vec::new();
        for (evaluation, terms) in &evaluations {
            reached.push((evaluation.bracket.low, evaluation.bracket.low > self.floor, terms));
            if evaluation.bracket.low > self.floor {
                (self.floor, self.best) = (evaluation.bracket.low, Some(evaluation.bracket));
            }
        }
        let (share, blocks) =
            (self.goal.share, self.floors.chunks_mut(FLOORS).enumerate().collect());
        parallel::map(blocks, |(block, floors): (usize, &mut [f64])| {
            for &(value, is_best, terms) in reached.iter().filter(|reached| !reached.2.is_empty()) {
                let own = terms[block * FLOORS..].iter().zip(&panel.weights[block * FLOORS..]);
                for (floor, (&term, &weight)) in floors.iter_mut().zip(own) {
                    let outweighs = is_best
                        & (weight == 1.0)
                        & (term > DOMINANT_NATS)
                        & (term > DOMINANT_SHARE * value);
                    *floor = if outweighs {
                        f64::INFINITY
                    } else {
                        greater(*floor, value - share * term)
                    };
                }
            }
        });
        Ok(evaluations.into_iter().map(|(evaluation, _)| evaluation).collect())
    }

    /// The two spans of each triple of evaluations.
    pub(super) fn halve(&self, triples: Vec<[Arc<Evaluation>; 3]>) -> Vec<Span> {
        let of_interest = self.of_interest();
        let halves = triples.into_iter().flat_map(Span::halves).collect();
        parallel::map_sized(self.objective.panel().points.len(), halves, |span| {
            self.measure(span, of_interest)
        })
    }

    fn measure(&self, mut span: Span, of_interest: f64) -> Span {
        let ([inner, outer], (raised, unresolved)) =
            (span.ends(), span.raised(self.steps.least, &self.own_peaks));
        let bracket = |end: usize| {
            self.objective.bracket(&raised[end], of_interest, Some(&span.ends()[end].bracket))
        };
        let reached = inner.bracket.high.max(outer.bracket.high);
        // The span with the best value so far stays, whatever its ceiling.
        let stays =
            reached >= self.floor && reached > self.noise(0.0) && !self.objective.is_kinked();
        let ceiling = if stays { f64::INFINITY } else { bracket(0).high.max(bracket(1).high) };

        let (width, distance) =
            ((outer.theta - inner.theta).abs(), (inner.theta - self.null).abs());
        let mut reach =
            (WIDEST * self.steps.unit.max(distance / 4.0)).min(4.0 * width / unresolved.sqrt());
        let mut worth_halving = false;
        if self.objective.is_kinked() {
            // Every term has a kink at the null, so no window may touch it.
            reach = reach.min(3.0 * distance);
            // A narrower window opens fewer bins.
            let doubt = (inner.bracket.high - inner.bracket.low)
                .max(outer.bracket.high - outer.bracket.low);
            worth_halving =
                !self.objective.panel().bins.is_empty() && ceiling - reached > LOOSE_NATS + doubt;
        }
        let finest = FINEST * distance.max(FINEST * self.steps.least).max(1e-3 * self.null.abs());
        let narrow = width <= finest
            || (width <= reach / 4.0 && !(worth_halving && width > NARROWEST * reach));
        (span.ceiling, span.reach, span.narrow) = (ceiling, reach, narrow);
        span
    }

    /// The spans that may hold some maximum. Only those `in_question` get the costlier check.
    pub(super) fn survivors(
        &self,
        spans: Vec<Span>,
        in_question: impl Fn(&Span) -> bool + Sync,
    ) -> Vec<Span> {
        let beats = |ceiling: f64, floor: f64| ceiling > floor + self.noise(floor);
        let of_interest = self.of_interest();
        let may_hold_one = |span: &Span| {
            let contends = |ratios: &Vec<f64>| {
                let ceilings = self.objective.ceilings(ratios, self.goal.share);
                ceilings
                    .into_iter()
                    .zip(&self.floors)
                    .any(|(ceiling, &floor)| beats(ceiling, floor))
            };
            let holds_best = span
                .ends()
                .iter()
                .any(|end| end.bracket.low >= self.floor && end.theta != self.null);
            beats(span.ceiling, self.floor)
                || (holds_best && beats(self.floor.abs(), 0.0))
                || (beats(span.ceiling, of_interest)
                    && (!in_question(span)
                        || span.raised(self.steps.least, &self.own_peaks).0.iter().any(contends)))
        };
        let size = self.floors.len();
        parallel::map_sized(size, spans, |span| may_hold_one(&span).then_some(span))
            .into_iter()
            .flatten()
            .collect()
    }
}
