//! F on a window: one polynomial between each two kinks.
//!
//! F's kinks are convex, so each maximum is a stationary point of one piece. Leaving a feature out
//! subtracts its polynomial from the few pieces that then have a chance.

use std::array::from_fn;

use super::tally::{Active, Tally, sweep, tally_panel};
use super::{Assignment, saving};
use crate::error::Result;
use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::polynomial::Peak;
use crate::numeric::{ROUNDING, extremes, greater, vectorised};
use crate::search::{Candidate, Interval, NODES, Outcome, Queries, Window, margin};

/// F between two kinks.
struct Piece {
    low: f64,
    high: f64,
    active: Active,
    top: Peak,
    /// How steep a left-out ℓ must be to move the maximum here.
    steepness: f64,
}

/// F on a window.
pub(super) struct Pieces {
    interval: Interval,
    /// The best piece first, then those that a feature could make the best, in that order.
    pieces: Vec<Piece>,
    values: [f64; NODES],
    counts: [f64; NODES],
    error: f64,
    roughness: Option<f64>,
    size: f64,
    null_proportion: [f64; 2],
}

impl Pieces {
    pub(super) fn new(
        objective: &Assignment,
        interval: Interval,
        ratios: &[Vec<f64>],
    ) -> Result<Self> {
        let tallies = tally_panel(objective, interval, ratios)?;
        let total = |part: &dyn Fn(&Tally) -> f64| tallies.iter().map(part).sum::<f64>();
        let values: [f64; NODES] = from_fn(|node| total(&|tally| tally.values[node]));
        let counts: [f64; NODES] = from_fn(|node| total(&|tally| tally.counts[node]));
        let noise = ROUNDING * (extremes(&values).1 + extremes(&counts).1);
        let tail = total(&|tally| tally.tail);
        let roughness = interval.roughness(tail, total(&|tally| tally.swing), noise);
        let (pieces, error) = match roughness {
            Some(_) => (vec![], noise),
            None => (contenders(&tallies, steepest(ratios)), noise + tail),
        };
        let (size, null_proportion) = (objective.panel.size, objective.null_proportion);
        Ok(Self { interval, pieces, values, counts, error, roughness, size, null_proportion })
    }

    /// Section III-E: the share of the other features that the code gives to the null.
    fn null_proportion(&self, count: f64, share: f64, is_active: bool) -> f64 {
        let nulls = self.size - count - if is_active { 0.0 } else { share };
        (nulls / (self.size - share)).clamp(self.null_proportion[0], self.null_proportion[1])
    }

    /// The maximum without a `share` of the feature with these `ratios`.
    #[inline(always)]
    fn without(&self, ratios: &[f64; NODES], share: f64, floor: f64) -> Outcome {
        if let Some(roughness) = self.roughness {
            let values = from_fn(|node| self.values[node] - share * saving(ratios[node]));
            let null_proportion =
                |node: usize| self.null_proportion(self.counts[node], share, ratios[node] > 0.0);
            return self.interval.unsettled(&values, self.error, roughness, null_proportion);
        }
        let candidate = |piece: &Piece, peak, is_active| {
            self.interval.candidate(
                peak,
                self.error,
                self.null_proportion(piece.active.count, share, is_active),
            )
        };
        let (first, (least, most)) = (&self.pieces[0], extremes(ratios));
        if most <= 0.0 {
            return Outcome::settled(candidate(first, first.top, false));
        }
        // ℓ has no dip, so its least value is at a node.
        let ceiling = first.top.value - share * saving(least) + margin(2.0 * self.error);
        if ceiling < floor {
            return Outcome::skipped(ceiling);
        }
        let own = Chebyshev::through(ratios).polynomial();
        let (steepness, mut best) = (share * own.derivative().bound(), Candidate::NONE);
        for piece in self.pieces.iter().take_while(|piece| piece.steepness <= steepness) {
            let at_ends = [own.at(piece.low), own.at(piece.high)];
            if piece.top.value - share * saving(at_ends[0].min(at_ends[1])) < best.value {
                continue;
            }
            best.improve(if at_ends[0] + at_ends[1] > 0.0 {
                candidate(
                    piece,
                    piece.active.sum.plus(-share, &own).maximum(piece.low, piece.high),
                    true,
                )
            } else {
                candidate(piece, piece.top, false)
            });
        }
        Outcome::settled(best)
    }
}

/// Twice the steepest rise between two nodes of any ℓ that is positive at one of them.
fn steepest(ratios: &[Vec<f64>]) -> f64 {
    let nodes = Chebyshev::<NODES>::NODES;
    let slopes = [1, NODES / 2, NODES - 1].map(|node| {
        let pairs = ratios[node - 1].iter().zip(&ratios[node]);
        let rises = pairs.map(|(&a, &b)| (saving(b) - saving(a)).abs());
        rises.fold(0.0, greater) / (nodes[node] - nodes[node - 1])
    });
    2.0 * extremes(&slopes).1
}

/// The pieces that a left-out ℓ no steeper than `limit` could make the best, likeliest first.
fn contenders(tallies: &[Tally], limit: f64) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut best = Peak { x: 0.0, value: f64::NEG_INFINITY, stationary: false };
    sweep(tallies, |low, high, active| {
        let top = active.sum.maximum(low, high);
        if (top.value, top.stationary) > (best.value, best.stationary) {
            best = top;
        }
        if top.value >= best.value - 2.0 * limit {
            pieces.push(Piece { low, high, active: *active, top, steepness: 0.0 });
        }
    });
    let rounding = ROUNDING * best.value.abs();
    pieces.retain_mut(|piece| {
        let distance = (piece.high - best.x).max(best.x - piece.low);
        let drop = best.value - piece.top.value;
        // Among pieces that tie, a true peak comes first.
        piece.steepness = if drop <= rounding {
            -f64::from(u8::from(piece.top.stationary))
        } else {
            drop / distance
        };
        piece.steepness <= limit
    });
    pieces.sort_by(|a, b| a.steepness.total_cmp(&b.steepness));
    pieces
}

impl Window for Pieces {
    fn solve(&self, queries: &Queries, floors: &[f64]) -> Vec<Outcome> {
        let mut outcomes = Vec::with_capacity(floors.len());
        vectorised(
            #[inline(always)]
            || {
                for (query, &floor) in floors.iter().enumerate() {
                    outcomes.push(self.without(&queries.ratios_of(query), queries.share, floor));
                }
            },
        );
        outcomes
    }
}
