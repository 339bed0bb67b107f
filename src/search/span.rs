//! An interval of θ, and the lines that bound each ℓ on it from above.

use std::sync::Arc;

use super::Bracket;
use super::window::Interval;
use crate::numeric::{extremes, greater, lesser, vectorised};
use crate::statistics::Model;

/// Beyond ±this, a term of any objective is 0, constant or linear in ℓ.
const TRANSITION: f64 = 30.0;

/// Every point's ℓ at one θ.
pub(super) struct Evaluation {
    pub theta: f64,
    pub ratios: Vec<f64>,
    pub bracket: Bracket,
}

/// One half of the interval that three evenly spaced evaluations cover.
pub(super) struct Span {
    /// In order of distance from the null.
    evaluations: [Arc<Evaluation>; 3],
    /// The index of this half's inner end.
    inner: usize,
    /// A bound on the all-features objective.
    pub ceiling: f64,
    /// The widest window that should hold it.
    pub reach: f64,
    /// Whether halving it again would rule out too little.
    pub narrow: bool,
}

impl Span {
    /// The two halves of three evaluations, not yet measured.
    pub fn halves(evaluations: [Arc<Evaluation>; 3]) -> [Self; 2] {
        [0, 1].map(|inner| Self {
            evaluations: evaluations.clone(),
            inner,
            ceiling: 0.0,
            reach: 0.0,
            narrow: false,
        })
    }

    pub fn ends(&self) -> [&Arc<Evaluation>; 2] {
        [&self.evaluations[self.inner], &self.evaluations[self.inner + 1]]
    }

    pub fn ends_in_order(&self) -> (f64, f64) {
        let [inner, outer] = self.ends().map(|evaluation| evaluation.theta);
        (inner.min(outer), inner.max(outer))
    }

    /// Each ℓ raised at the two ends, and the largest slack of one that is in transition.
    /// `own_peaks` has each ℓ's own peak where bulges cannot be relied on.
    pub fn raised(&self, least_error: f64, own_peaks: &[(f64, f64)]) -> ([Vec<f64>; 2], f64) {
        let [inner, outer] = self.ends().map(|evaluation| &evaluation.ratios[..]);
        let third = &self.evaluations[if self.inner == 0 { 2 } else { 0 }].ratios[..];
        let (low, high) = self.ends_in_order();
        let (errors, is_inner_half) = ((high - low) / least_error, self.inner == 0);
        let (mut at_inner, mut at_outer, mut unresolved) = vectorised(
            #[inline(always)]
            move || {
                let (mut at_inner, mut at_outer, mut slacks) =
                    (inner.to_vec(), outer.to_vec(), third.to_vec());
                for ((a, b), slack) in at_inner.iter_mut().zip(&mut at_outer).zip(&mut slacks) {
                    let three = if is_inner_half { [*a, *b, *slack] } else { [*slack, *a, *b] };
                    (*a, *b, *slack) = raise(*a, *b, three, errors);
                }
                (at_inner, at_outer, extremes(&slacks).1)
            },
        );
        for (j, &(_, top)) in
            own_peaks.iter().enumerate().filter(|(_, peak)| (low..=high).contains(&peak.0))
        {
            (at_inner[j], at_outer[j]) = (at_inner[j].max(top), at_outer[j].max(top));
            unresolved = unresolved.max(top - inner[j].min(outer[j]));
        }
        ([at_inner, at_outer], unresolved)
    }
}

/// One ℓ raised at the `inner` and the `outer` end of a span some standard `errors` wide, and its
/// slack if it is in transition there.
#[inline(always)]
fn raise(inner: f64, outer: f64, [near, middle, far]: [f64; 3], errors: f64) -> (f64, f64, f64) {
    // Four times what a parabola needs. An ℓ that drops to −∞ has no bulge to go by.
    let bulge = (middle - (near + far) / 2.0).abs();
    let blind = (1.0 + greater(greater(inner, outer), 0.0)) * errors;
    let is_cut_off = lesser(near, far) == Model::IMPOSSIBLE;
    let slack = lesser(if is_cut_off { blind } else { bulge }, -Model::IMPOSSIBLE);
    // Past its peak, an ℓ stays below its inner end.
    let is_spent = (outer <= inner) & (inner < 0.0) & (2.0 * slack > -inner);
    let (outer, slack) = if is_spent { (inner, 0.0) } else { (outer, slack) };
    let is_turning =
        (greater(inner, outer) + slack > -TRANSITION) & (lesser(inner, outer) < TRANSITION);
    (inner + slack, outer + slack, if is_turning { slack } else { 0.0 })
}

/// Joins neighbouring spans into intervals as wide as they allow.
pub(super) fn join(mut spans: Vec<Span>) -> Vec<Interval> {
    spans.sort_by(|a, b| a.ends_in_order().0.total_cmp(&b.ends_in_order().0));
    let mut joined: Vec<(f64, f64, f64)> = Vec::new();
    for span in spans {
        let (low, high) = span.ends_in_order();
        match joined.last_mut() {
            Some((start, end, reach))
                if *end == low && high - *start <= 1.001 * reach.min(span.reach) =>
            {
                (*end, *reach) = (high, reach.min(span.reach));
            }
            _ => joined.push((low, high, span.reach)),
        }
    }
    joined.into_iter().map(|(low, high, _)| Interval::new(low, high)).collect()
}
