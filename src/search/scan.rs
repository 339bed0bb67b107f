//! The walk outward from the null, in doubling steps, as far as the data require.

use std::sync::Arc;

use super::bounds::{Bounds, FINEST};
use super::span::{Evaluation, Span};
use super::window::Interval;
use crate::error::Result;
use crate::likelihood::{HORIZON, Likelihood, has_levelled, outward};

/// On a bounded range, an ℓ is given up only this far down: an angle's likelihood can come back.
const LOST: f64 = -40.0;
/// Within this many standard errors of the null, the least precise feature's ℓ is all rounding.
const TOO_NEAR: f64 = 1e-3;
/// A limit this many rounding errors short of the best may still tie with it.
const NEAR_TIE: f64 = 1e4;
/// A dip below the chord that is more than rounding, as a share of ℓ.
const CONVEX: f64 = 1e-9;

/// The walk in one direction: its evaluations of the last round, from the inside out.
struct Side {
    end: f64,
    evaluations: Vec<Arc<Evaluation>>,
}

impl Side {
    /// The last three evaluations.
    fn frontier(&self) -> &[Arc<Evaluation>] {
        &self.evaluations[self.evaluations.len().saturating_sub(3)..]
    }

    /// The next values of θ: the middle and the far end of each step.
    fn plan(&self, origin: f64, unit: f64) -> Vec<f64> {
        let mut from = self.evaluations[self.evaluations.len() - 1].theta;
        let distance = (from - origin).abs();
        // Most panels end within the first six steps.
        let steps = if (unit..16.0 * unit).contains(&distance) { 2 } else { 4 };
        let ends = outward(origin, unit.max(2.0 * distance), self.end).take(steps);
        ends.flat_map(|to| [std::mem::replace(&mut from, to).midpoint(to), to]).collect()
    }
}

impl Bounds<'_> {
    /// Covers the range with spans. Returns those that may hold a maximum, and the single values
    /// of θ that stand for a limit.
    pub(super) fn scan(&mut self) -> Result<(Vec<Span>, Vec<Interval>)> {
        let (low, high) = (self.goal.low, self.goal.high);
        let origin = self.null.clamp(low, high);
        let (start, unit) =
            (self.evaluations(&[origin])?, self.steps.unit.max(FINEST * origin.abs()));
        let (mut spans, mut limits) = (Vec::new(), Vec::new());
        if origin != self.null {
            limits.push(Interval::single(origin, origin));
        }
        let ends = [low, high].into_iter().filter(|&end| end != origin);
        let mut sides: Vec<Side> =
            ends.map(|end| Side { end, evaluations: start.clone() }).collect();
        while !sides.is_empty() {
            let plans: Vec<Vec<f64>> = sides.iter().map(|side| side.plan(origin, unit)).collect();
            let mut evaluations = self.evaluations(&plans.concat())?.into_iter();
            for (side, plan) in sides.iter_mut().zip(plans) {
                side.evaluations.drain(..side.evaluations.len() - 1);
                side.evaluations.extend(evaluations.by_ref().take(plan.len()));
            }
            if self.own_peaks.is_empty() && sides.iter().any(|side| self.shows_heavy_tail(side)) {
                self.own_peaks = self.find_own_peaks()?;
            }
            let triples = sides.iter().flat_map(|side| side.evaluations.windows(3).step_by(2));
            spans.extend(
                self.halve(triples.map(|three| [0, 1, 2].map(|i| three[i].clone())).collect()),
            );
            spans = self.survivors(spans, |_| true);
            sides.retain(|side| self.goes_on(side, &mut limits));
        }
        Ok((spans, limits))
    }

    /// Whether any ℓ may still rise beyond a side's frontier. Notes a limit where one is reached.
    fn goes_on(&self, side: &Side, limits: &mut Vec<Interval>) -> bool {
        let (inner, outer) = (&side.frontier()[1], &side.frontier()[2]);
        let lost = if side.end.is_finite() { LOST } else { 0.0 };
        let pairs = || inner.ratios.iter().copied().zip(outer.ratios.iter().copied());
        let spent = |(inner, outer): (f64, f64)| outer <= inner && outer <= lost;
        let too_near = (outer.theta - self.null).abs() < TOO_NEAR * self.steps.greatest;
        if outer.theta == side.end || too_near || pairs().all(spent) {
            return outer.theta != side.end && too_near;
        }
        let levelled = pairs().all(|pair| spent(pair) || has_levelled(pair.0, pair.1));
        let stops = levelled
            || (outer.theta - self.null.clamp(self.goal.low, self.goal.high)).abs() >= HORIZON;
        if stops && outer.bracket.high + NEAR_TIE * self.noise(self.floor) >= self.of_interest() {
            limits.push(Interval::single(outer.theta, side.end));
        }
        !stops
    }

    /// Whether some ℓ is convex far from the null. Such a family's peaks stay narrow however far
    /// out they lie, and no bulge between long steps gives them away.
    fn shows_heavy_tail(&self, side: &Side) -> bool {
        let points = &self.objective.panel().points;
        let [near, middle, far] = [0, 1, 2].map(|i| &side.frontier()[i].ratios);
        let is_convex =
            |&j: &usize| near[j].midpoint(far[j]) - middle[j] > CONVEX * (1.0 + middle[j].abs());
        // Folding makes any ℓ convex next to the null.
        let distance = (side.frontier()[0].theta - self.null).abs();
        let is_far = |j| Likelihood::of(points, j).standard_error().is_none_or(|se| distance > se);
        (0..points.len()).filter(is_convex).any(is_far)
    }

    /// Each point's θ̂ and ℓ there.
    fn find_own_peaks(&self) -> Result<Vec<(f64, f64)>> {
        let points = &self.objective.panel().points;
        let peak = |point| {
            if points.is_muted(point) {
                Ok((self.null, 0.0))
            } else {
                Likelihood::of(points, point).rough_peak(self.steps.unit)
            }
        };
        points.map_blocks(|block| block.map(peak).collect())
    }
}
