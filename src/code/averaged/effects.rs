//! Each feature's posterior over its own effect, given that it has one.

use std::ops::Range;

use super::block::{Block, TILE, Tile};
use super::posterior::Posterior;
use super::predictive::Features;
use super::trend::Shift;
use crate::error::Result;
use crate::likelihood::{Likelihood, Points, values};
use crate::numeric::vectorised;

/// What the averaged code believes of one feature's θ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// The posterior mean of θ, the null's share included.
    pub mean: f64,
    /// The probability that θ is not on its likelier side of the null, but on the other or at the
    /// null: the local false sign rate. `None` where θ has one side only.
    pub false_sign: Option<f64>,
}

impl Effect {
    /// An effect that was taken not to be `null`, with the null's share put back.
    pub(super) fn with_null(self, null: f64, lfdr: f64) -> Self {
        let false_sign = self.false_sign.map(|chance| lfdr + (1.0 - lfdr) * chance);
        Self { mean: null + (1.0 - lfdr) * (self.mean - null), false_sign }
    }
}

/// The posterior of θ given that it is not null.
#[derive(Clone, Copy)]
pub(super) struct NonNull {
    pub mean: f64,
    /// The log-odds of the first side.
    pub ln_odds: f64,
}

values!(NonNull: 2 { mean, ln_odds });

/// With a `shift`, the points are the features themselves.
pub(super) fn of_block(
    posterior: &Posterior,
    points: &Points,
    range: Range<usize>,
    shift: Option<impl Fn(usize) -> Shift>,
) -> Result<Vec<NonNull>> {
    let (prior, scale) = (&*posterior.weights.hypotheses.prior, &posterior.scale);
    let (block, grid) = (Block::new(prior, scale, points, range.clone())?, &prior.grid);
    let mut effects = Vec::with_capacity(range.len());
    for (tile, start) in range.clone().step_by(TILE).enumerate() {
        let mut priors = learned_priors(posterior, &block, tile);
        for (lane, point) in (start..range.end).take(TILE).enumerate() {
            let family = points.family(point);
            let unseen = shift.as_ref().map_or(0.0, |shift| {
                let chance = blend(&mut priors, lane, &shift(point));
                chance * (-block.ln_scales[point - range.start]).min(600.0).exp()
            });
            let (mut by_side, mut commonest) = ([1e-300 + unseen / 2.0; 2], (0.0, 0));
            let mut moment = unseen * scale.model.null;
            for (side, sign) in scale.sides().iter().enumerate() {
                // Where a likelihood levels off, the tail's infinite mean is not the data's.
                let rows = block.side(side, tile);
                let likelihood = |k: usize| rows[k.min(rows.len() - 1)][lane];
                let last = likelihood(grid.len() - 1);
                let levels_off = (0..grid.len()).all(|k| likelihood(k) <= 1.001 * last);
                let cap = (0..grid.len())
                    .find(|&k| levels_off && likelihood(k) >= 0.9 * last)
                    .unwrap_or(grid.len());
                for k in 0..grid.len() {
                    let mass = priors[side][k][lane] * likelihood(k);
                    by_side[side] += mass;
                    moment += mass * scale.theta(family, sign * grid[k.min(cap)]);
                    commonest = if mass > commonest.0 { (mass, k) } else { commonest };
                }
            }
            let total = by_side[0] + by_side[1];
            let mut mean = moment / total;
            // Far out the grid is coarser than a sharp likelihood, and the prior flat across it.
            if grid[commonest.1] > 10.0 && (commonest.0 > 0.4 * total || commonest.1 >= prior.near)
            {
                let own =
                    Likelihood::of(points, point).peak()?.0.clamp(scale.range[0], scale.range[1]);
                mean = if own.is_finite() { own } else { mean };
            }
            let ln_odds = if scale.is_signed() { by_side[0].ln() - by_side[1].ln() } else { 0.0 };
            effects.push(NonNull { mean, ln_odds });
        }
    }
    Ok(effects)
}

/// Moves one `lane` of the `priors` by its `shift`, and gives the weight of effects too small to see.
fn blend(priors: &mut [Vec<Tile>], lane: usize, shift: &Shift) -> f64 {
    let mut total = 0.0;
    for side in priors {
        let weight: f64 = side.iter().map(|prior| prior[lane]).sum();
        for (prior, chance) in side.iter_mut().zip(&shift.sizes[1..]) {
            prior[lane] = (1.0 - shift.share) * prior[lane] + shift.share * weight * chance;
        }
        total += weight;
    }
    total * shift.share * shift.sizes[0]
}

/// The weight that the other features give to each effect on each side, for a tile of points.
fn learned_priors(posterior: &Posterior, block: &Block, tile: usize) -> Vec<Vec<Tile>> {
    let (tail, sides) = (&posterior.weights.hypotheses.prior.tail, posterior.scale.sides().len());
    let mut priors = vec![vec![[0.0; TILE]; tail.len()]; sides];
    vectorised(
        #[inline(always)]
        || {
            posterior.weights.for_each_share(
                block,
                tile,
                Features::Fitted,
                #[inline(always)]
                |distribution, share| {
                    let sizes = &posterior.weights.hypotheses.sizes(distribution).probabilities;
                    for (priors, side_share) in priors.iter_mut().zip(distribution.side_shares()) {
                        for (k, priors) in priors.iter_mut().enumerate() {
                            let near = side_share * sizes.get(k).unwrap_or(&0.0);
                            let probability =
                                near + distribution.tail_share * tail[k] / sides as f64;
                            for (prior, weight) in priors.iter_mut().zip(share.alternative) {
                                *prior += probability * weight;
                            }
                        }
                    }
                },
            );
        },
    );
    priors
}
