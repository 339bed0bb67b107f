//! Short intervals of θ on which polynomials stand for the objective.

use std::array::from_fn;
use std::ops::Range;

use crate::numeric::chebyshev::{Chebyshev, stretch};
use crate::numeric::polynomial::Peak;

pub(crate) const NODES: usize = 16;

/// Maxima whose values agree to this share are tied: the polynomials tell them apart no better.
pub(crate) const TIE: f64 = 1e-10;
/// Ties count only between peaks that gain this many nats and lie this share of θ apart; nearer
/// ones are one peak, found twice.
const LEAST_GAIN: f64 = 1e-8;
const APART: f64 = 0.01;

/// The misfit allowed in a polynomial, against how far it moves. It gives θ about ten digits.
const TOLERANCE: f64 = 2e-11;
/// A misfit below these, at first and after four halvings, is the family's own rounding error.
const FAMILY_NOISE: [f64; 2] = [1e-10, 1e-5];
/// Enough to pin a kink down to ten digits.
const MOST_HALVINGS: u32 = 32;

/// How far a value with this `error` may be from the truth, with room for the error's own doubt.
pub(crate) fn margin(error: f64) -> f64 {
    100.0 * error + 100.0 * crate::numeric::ROUNDING
}

/// An objective, prepared on one [`Interval`].
pub(crate) trait Window: Send + Sync {
    /// The maximum over the window for each query. One that cannot reach its floor may be skipped.
    fn solve(&self, queries: &Queries, floors: &[f64]) -> Vec<Outcome>;
}

/// Features to leave out, one at a time.
pub(crate) struct Queries<'a> {
    /// Their ℓ at each node.
    pub ratios: [&'a [f64]; NODES],
    pub share: f64,
    /// The index of the first among the panel's points, if they are some of those.
    pub first_point: Option<usize>,
}

impl<'a> Queries<'a> {
    pub fn new(ratios: &'a [Vec<f64>], range: Range<usize>, share: f64, are_points: bool) -> Self {
        let first_point = are_points.then_some(range.start);
        Self { ratios: from_fn(|node| &ratios[node][range.clone()]), share, first_point }
    }

    /// The one query that leaves nothing out.
    pub fn nobody() -> Self {
        Self { ratios: [&[0.0]; NODES], share: 0.0, first_point: None }
    }

    #[inline(always)]
    pub fn ratios_of(&self, query: usize) -> [f64; NODES] {
        from_fn(|node| self.ratios[node][query])
    }
}

/// Parameters with their objective.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub value: f64,
    pub theta: f64,
    pub null_proportion: f64,
}

impl Candidate {
    pub const NONE: Self = Self { value: f64::NEG_INFINITY, theta: f64::NAN, null_proportion: 1.0 };

    /// Takes the better of the two. Of two peaks that tie it takes the greater θ, as rounding
    /// would let the feature left out choose its own code.
    pub fn improve(&mut self, other: Self) {
        let is_level = self.value.min(other.value) > LEAST_GAIN
            && (other.value - self.value).abs() <= TIE * (1.0 + self.value);
        let is_apart = self.theta * other.theta < 0.0
            || (other.theta - self.theta).abs() > APART * self.theta.abs().max(other.theta.abs());
        let is_better =
            if is_level && is_apart { other.theta > self.theta } else { other.value > self.value };
        if is_better {
            *self = other;
        }
    }
}

/// What a window holds for one query.
pub(crate) struct Outcome {
    pub best: Candidate,
    /// An upper bound on the objective in the window.
    pub ceiling: f64,
    /// Where polynomials did not fit: their relative error. The best is then only a node.
    pub roughness: Option<f64>,
}

impl Outcome {
    pub fn settled(best: Candidate) -> Self {
        Self { best, ceiling: best.value, roughness: None }
    }

    pub fn skipped(ceiling: f64) -> Self {
        Self { best: Candidate::NONE, ceiling, roughness: None }
    }
}

/// A window's interval of θ, and the precision asked of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    low: f64,
    high: f64,
    /// For a single θ that stands for all beyond it, and so wins ties: the θ to report.
    stands_for: Option<f64>,
    /// The error allowed in a polynomial, against how far it moves.
    tolerance: f64,
    halvings: u32,
}

impl Interval {
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high, stands_for: None, tolerance: TOLERANCE, halvings: 0 }
    }

    pub fn single(theta: f64, stands_for: f64) -> Self {
        Self { stands_for: Some(stands_for), ..Self::new(theta, theta) }
    }

    pub fn nodes(&self) -> [f64; NODES] {
        Chebyshev::nodes(self.low, self.high)
    }

    /// The two halves, unless a kink is already pinned down.
    pub(super) fn halves(&self, roughness: f64) -> Option<[Self; 2]> {
        let is_small = roughness < FAMILY_NOISE[usize::from(self.halvings >= 4)];
        let tolerance = if is_small { 8.0 * roughness } else { self.tolerance };
        let (middle, half) = (
            self.low.midpoint(self.high),
            Self { tolerance, halvings: self.halvings + 1, ..*self },
        );
        let divisible = self.halvings < MOST_HALVINGS && self.low < middle && middle < self.high;
        divisible.then_some([Self { high: middle, ..half }, Self { low: middle, ..half }])
    }

    /// The relative error of a series with this `tail` and `swing`, if it is too large given the
    /// rounding `noise` in its values.
    pub fn roughness(&self, tail: f64, swing: f64, noise: f64) -> Option<f64> {
        (tail > self.tolerance * swing + noise).then(|| tail / swing)
    }

    /// A `peak` as a candidate. A peak that is only an end of an interval yields to a true one
    /// within the `error` of its value, which lies next to it.
    pub fn candidate(&self, peak: Peak, error: f64, null_proportion: f64) -> Candidate {
        let bonus = margin(error);
        let (value, theta) = match self.stands_for {
            // A limit that gains nothing must not displace the null.
            Some(theta) if theta.is_infinite() && peak.value.abs() <= bonus => (-bonus, theta),
            Some(theta) => (peak.value + bonus, theta),
            None if peak.stationary => (peak.value, stretch(peak.x, self.low, self.high)),
            None => (peak.value - 2.0 * error, stretch(peak.x, self.low, self.high)),
        };
        Candidate { value, theta, null_proportion }
    }

    /// The outcome where polynomials do not fit: the best node, with room above it for a kink.
    pub fn unsettled(
        &self,
        values: &[f64; NODES],
        error: f64,
        roughness: f64,
        null_proportion: impl Fn(usize) -> f64,
    ) -> Outcome {
        let node =
            (0..NODES).fold(0, |best, node| if values[node] > values[best] { node } else { best });
        let peak =
            Peak { x: Chebyshev::<NODES>::NODES[node], value: values[node], stationary: false };
        let best = self.candidate(peak, error, null_proportion(node));
        Outcome { best, ceiling: ceiling(values), roughness: Some(roughness) }
    }
}

/// An upper bound on a function, from its values at the nodes.
#[inline(always)]
pub(crate) fn ceiling(values: &[f64; NODES]) -> f64 {
    let series = Chebyshev::through(values);
    values.iter().fold(f64::MIN, |top, &value| top.max(value)) + series.overshoot()
}
