//! Each feature's code: the posterior predictive of the others.

use super::block::{Block, TILE, Tile};
use super::hypotheses::Distribution;
use super::weights::Weights;
use crate::likelihood::values;
use crate::numeric::elementary::ln;
use crate::numeric::vectorised;

/// Whether the features being coded are among those that the weights were learned from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Features {
    Fitted,
    New,
}

/// One distribution's part in the codes of a tile of points.
pub(super) struct Share {
    /// a(t).
    ratio: Tile,
    /// Σ wᵢₕ π0 and Σ wᵢₕ α over the distribution's hypotheses.
    null: Tile,
    pub alternative: Tile,
}

/// One feature's code.
#[derive(Clone, Copy, Default)]
pub(super) struct Predictive {
    /// The typical effect, in standard errors.
    pub size: f64,
    /// The mean balance, less ½.
    pub lean: f64,
    /// α = 1 − π0.
    pub prevalence: f64,
    /// The log-likelihood ratio of its statistic.
    pub ratio: f64,
}

values!(Predictive: 4 { size, lean, prevalence, ratio });

impl Weights {
    /// Visits each distribution with its share.
    #[inline(always)]
    pub fn for_each_share(
        &self,
        block: &Block,
        tile: usize,
        features: Features,
        mut visit: impl FnMut(&Distribution, &Share),
    ) {
        let mut number = 0;
        for alike in self.components.chunk_by(|a, b| a.distribution.sizes == b.distribution.sizes) {
            let parts = block.parts(self.hypotheses.sizes(&alike[0].distribution), tile);
            for component in alike {
                let ratio = parts.under(&component.distribution);
                let sum = |share: fn(f64) -> f64| {
                    component.hypotheses.iter().map(|&(alpha, w)| share(alpha) * w).sum()
                };
                let [null, alternative] = match features {
                    Features::Fitted => self.left_out.sums(number, component, &ratio),
                    Features::New => [[sum(|alpha| 1.0 - alpha); TILE], [sum(|alpha| alpha); TILE]],
                };
                visit(&component.distribution, &Share { ratio, null, alternative });
                number += 1;
            }
        }
    }

    /// The code of each point of a `tile`, but for the scale that the block took out of its ratio.
    pub fn codes(&self, block: &Block, tile: usize, features: Features) -> [Predictive; TILE] {
        vectorised(
            #[inline(always)]
            || {
                let mut null = [self.all_null; TILE];
                let [mut alternative, mut ratio, mut size, mut lean] = [[0.0; TILE]; 4];
                self.for_each_share(
                    block,
                    tile,
                    features,
                    #[inline(always)]
                    |distribution, share| {
                        for (lane, weight) in share.alternative.into_iter().enumerate() {
                            null[lane] += share.null[lane];
                            alternative[lane] += weight;
                            ratio[lane] += weight * share.ratio[lane];
                            size[lane] += weight * distribution.typical_size;
                            lean[lane] += weight * (distribution.balance - 0.5);
                        }
                    },
                );
                let mut codes = [Predictive::default(); TILE];
                for lane in 0..TILE {
                    codes[lane] = Predictive {
                        size: size[lane] / alternative[lane],
                        lean: lean[lane] / alternative[lane],
                        prevalence: alternative[lane] / (null[lane] + alternative[lane]),
                        ratio: ln(ratio[lane] / alternative[lane]),
                    };
                }
                codes
            },
        )
    }
}
