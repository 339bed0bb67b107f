//! One feature's likelihood on its own: its width, its limits and its peak θ̂.

use std::array::from_fn;

use super::{HORIZON, Points, SETTLED, has_levelled, outward};
use crate::error::Result;
use crate::family::{Family, stated_error};
use crate::numeric::ROUNDING;
use crate::numeric::maximum::{climb, highest};
use crate::statistics::{Model, Statistics};

/// An ℓ this far down has no finite limit worth the name.
const HOPELESS: f64 = -1e4;

/// ℓ(θ) for one statistic.
#[derive(Clone, Copy)]
pub(crate) struct Likelihood<'a> {
    pub model: Model,
    pub family: &'a dyn Family,
    pub stat: f64,
    pub feature: usize,
}

impl<'a> Likelihood<'a> {
    pub fn new(statistics: &'a Statistics, feature: usize) -> Self {
        let (family, stat) = (statistics.families.of(feature), statistics.values[feature]);
        Self { model: statistics.model, family, stat, feature }
    }

    pub fn of(points: &Points<'a>, point: usize) -> Self {
        let (family, feature) = (points.family(point), points.feature(point));
        Self { model: points.model, family, stat: points.stats[point], feature }
    }

    pub fn at<const N: usize>(&self, thetas: &[f64; N]) -> Result<[f64; N]> {
        let mut ratios = [0.0; N];
        self.model.ratios(self.family, &[self.stat], thetas, &mut ratios, |_| self.feature)?;
        Ok(ratios)
    }

    /// A standard error of θ: the family's if it gives one, or else the step from the null over
    /// which ℓ bends as much as a normal log-likelihood does over one. `None` if it never does.
    pub fn standard_error(&self) -> Option<f64> {
        if let Some(error) = stated_error(self.family) {
            return Some(error).filter(|error| error.is_normal());
        }
        let (below, above) = (self.model.low - self.model.null, self.model.high - self.model.null);
        let rooms = if above >= -below { [above, below] } else { [below, above] };
        rooms.into_iter().filter(|&room| room != 0.0).find_map(|room| self.bending_step(room))
    }

    /// The measured standard error on the side that has this much signed `room`.
    fn bending_step(&self, room: f64) -> Option<f64> {
        const BEND: f64 = 1.0 / 16.0;
        let null = self.model.null;
        let (mut short, mut long) = (0.0, room.abs() / 2.0);
        let mut step = long.min(0.5) / 2.0;
        for _ in 0..40 {
            let mut ratios = [0.0; 2];
            let thetas = [1.0, 2.0].map(|steps| null + steps * step.copysign(room));
            self.model.read(self.family, &[self.stat], &thetas, &mut ratios);
            let bend = (ratios[1] - 2.0 * ratios[0]).abs();
            // So far along a straight line, rounding would pass for a bend.
            if bend < 1e-12 * ratios[0].abs() && ratios[0].abs() > 1e6 {
                return None;
            }
            if (0.7 * BEND..1.4 * BEND).contains(&bend) {
                return Some(step / bend.sqrt());
            }
            *if bend < BEND { &mut short } else { &mut long } = step;
            let factor = if bend.is_nan() { 0.0 } else { (BEND / bend).sqrt() };
            let next = step * factor.clamp(1e-3, 1e3);
            step = if short < next && next < long { next } else { short.sqrt() * long.sqrt() };
        }
        None
    }

    /// Steps from the null in a `direction` of ±1, doubling the distance each time, and stops
    /// when `visit(θ, ℓ)` says so or the range ends. Tells whether ℓ levelled off instead.
    fn walk(
        &self,
        direction: f64,
        unit: f64,
        mut visit: impl FnMut(f64, f64) -> bool,
    ) -> Result<bool> {
        let Model { null, low, high, .. } = self.model;
        let end = if direction > 0.0 { high } else { low };
        let (mut thetas, mut last) = (outward(null, unit / 4.0, end), f64::NAN);
        // A family gives seven values in little more time than one.
        while let Some(first) = thetas.next() {
            let batch: [f64; 7] =
                from_fn(|k| if k == 0 { first } else { thetas.next().unwrap_or(first) });
            for (theta, ratio) in batch.into_iter().zip(self.at(&batch)?) {
                if !visit(theta, ratio) || theta == end {
                    return Ok(false);
                }
                if end.is_infinite()
                    && (theta - null).abs() > 4.0 * unit
                    && (has_levelled(last, ratio) || (theta - null).abs() >= HORIZON)
                {
                    return Ok(true);
                }
                last = ratio;
            }
        }
        Ok(end.is_infinite())
    }

    /// Whether ℓ still rises on leaving `theta` in a `direction` of ±1.
    pub fn rises_past(&self, theta: f64, direction: f64) -> bool {
        let past = theta + direction * 1e-3 * (theta - self.model.null).abs();
        self.at(&[theta, past.clamp(self.model.low, self.model.high)])
            .is_ok_and(|[at, past]| past > at)
    }

    /// The limit of ℓ as θ goes to infinity in a `direction` of ±1.
    pub fn limit(&self, direction: f64) -> Result<f64> {
        let mut last = 0.0;
        let levelled = self.walk(direction, self.standard_error().unwrap_or(1.0), |_, ratio| {
            last = ratio;
            ratio > HOPELESS
        })?;
        Ok(if levelled { last } else { f64::NEG_INFINITY })
    }

    /// The maximum-likelihood θ̂, and ℓ there.
    pub fn peak(&self) -> Result<(f64, f64)> {
        self.peak_within(self.standard_error().unwrap_or(1.0), 0.0)
    }

    /// The same to a hundredth of a nat, for a known standard error.
    pub fn rough_peak(&self, unit: f64) -> Result<(f64, f64)> {
        self.peak_within(unit, 0.01)
    }

    fn peak_within(&self, unit: f64, error: f64) -> Result<(f64, f64)> {
        let null = self.model.null;
        let mut ladder = vec![(null, 0.0)];
        let mut best = (null, ROUNDING);
        for direction in [-1.0, 1.0] {
            ladder.reverse();
            let (mut top, mut last) = (0.0_f64, 0.0);
            let levelled = self.walk(direction, unit, |theta, ratio| {
                ladder.push((theta, ratio));
                (top, last) = (top.max(ratio), ratio);
                ratio >= top - 1.0
            })?;
            if levelled && last > best.1 && last >= top * (1.0 - SETTLED) {
                // A hair above every finite θ, so that rounding gives none of them the peak.
                best = (direction * f64::INFINITY, top * (1.0 + 1e-12));
            }
        }
        let highest = highest(ladder.iter().map(|rung| rung.1));
        if ladder[highest].1 > best.1 || best.0 == null {
            let around = |i: usize| ladder[i.min(ladder.len() - 1)].0;
            let bracket = [around(highest.saturating_sub(1)), around(highest + 1)];
            let peak = climb(|thetas| self.at(thetas), bracket, error)?;
            best = if peak.1 > best.1 { peak } else { best };
        }
        Ok(if best.0 == null { (null, 0.0) } else { best })
    }
}
