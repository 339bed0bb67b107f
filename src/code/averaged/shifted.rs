//! Each feature's own code, where side information tells the features apart.

use super::block::{Block, TILE};
use super::posterior::Posterior;
use super::predictive::Predictive;
use super::prior::{GRID, TAIL_MEDIAN};
use super::trend::Shift;
use crate::numeric::elementary::{exp, ln};
use crate::numeric::{greater, total, vectorised};

impl Posterior {
    /// Moves the `codes` of a block's points, each by its `shift`.
    pub(super) fn shift(
        &self,
        codes: &mut [Predictive],
        block: &Block,
        shift: impl Fn(usize) -> Shift,
    ) {
        let grid = &self.weights.hypotheses.prior.grid;
        let sizes: [f64; GRID] = std::array::from_fn(|k| grid[k].min(TAIL_MEDIAN));
        vectorised(
            #[inline(always)]
            || {
                for (tile, codes) in codes.chunks_mut(TILE).enumerate() {
                    // The panel's code, the trend's visible effects, and those too small to change anything.
                    let [mut shares, mut logs] = [[[0.0; TILE]; 3]; 2];
                    for (lane, code) in codes.iter_mut().enumerate() {
                        let shift = shift(tile * TILE + lane);
                        let (chances, mut visible) = (&shift.sizes[1..], 0.0);
                        for (side, share) in self.scale.side_shares(code.lean).enumerate() {
                            let rows = block.side(side, tile);
                            let read =
                                rows.iter().zip(chances).map(|(row, chance)| chance * row[lane]);
                            let rest = total(&chances[rows.len()..], |chance| chance);
                            visible +=
                                share * (read.sum::<f64>() + rest * rows[rows.len() - 1][lane]);
                        }
                        let mut size = sizes;
                        size.iter_mut().zip(chances).for_each(|(size, chance)| *size *= chance);
                        code.size += shift.share * (total(&size, |part| part) - code.size);
                        code.prevalence = shift.prevalence(code.prevalence);
                        shares[0][lane] = 1.0 - shift.share;
                        (shares[1][lane], shares[2][lane]) =
                            (shift.share * visible, shift.share * shift.sizes[0]);
                        (logs[0][lane], logs[1][lane]) =
                            (code.ratio, block.ln_scales[tile * TILE + lane]);
                    }
                    let mut ratios = [0.0; TILE];
                    for lane in 0..TILE {
                        let part =
                            |k: usize| if shares[k][lane] > 0.0 { logs[k][lane] } else { f64::MIN };
                        let parts = [part(0), part(1), part(2)];
                        let top = greater(greater(parts[0], parts[1]), parts[2]);
                        let sum = shares[0][lane] * exp(parts[0] - top)
                            + shares[1][lane] * exp(parts[1] - top)
                            + shares[2][lane] * exp(parts[2] - top);
                        ratios[lane] = top + ln(sum);
                    }
                    codes.iter_mut().zip(ratios).for_each(|(code, ratio)| code.ratio = ratio);
                }
            },
        );
    }
}
