//! Each point's likelihood ratio at the prior's effects, and its mean a(t) under a distribution.

use std::ops::Range;

use super::hypotheses::Distribution;
use super::prior::{Prior, Sizes};
use super::reader::Reader;
use super::scale::Scale;
use crate::error::Result;
use crate::likelihood::Points;
use crate::numeric::elementary::exp;
use crate::numeric::{greater, vectorised};

/// Points that are worked on side by side, and one value for each.
pub(super) const TILE: usize = 16;
pub(super) type Tile = [f64; TILE];

/// As a witness for the others, a point has its largest e^ℓ scaled to within these logarithms, so
/// that products cannot overflow. Its own bits are not limited.
const LN_LEAST: f64 = -40.0;
pub(super) const LN_MOST: f64 = 80.0;
/// Against its largest, no e^ℓ is taken as less: products stay clear of slow subnormal numbers.
const LN_FLOOR: f64 = -200.0;

/// e^ℓ at every effect, for a block of points filled up to whole tiles.
#[derive(Clone)]
pub(super) struct Block {
    ratios: Vec<Tile>,
    /// For each tile and side, its ratios at one effect after another, as far as a point needs them.
    rows: Vec<[Range<usize>; 2]>,
    /// The ratio under the tail.
    tails: Vec<Tile>,
    /// The logarithm of the scale that was taken out of each point.
    pub ln_scales: Vec<f64>,
}

impl Block {
    pub fn new(prior: &Prior, scale: &Scale, points: &Points, range: Range<usize>) -> Result<Self> {
        let (tiles, sides) = (range.len().div_ceil(TILE), scale.sides().len());
        let ratios = Vec::with_capacity(tiles * sides * prior.near);
        let mut block = Self { ratios, rows: vec![], tails: vec![], ln_scales: vec![] };
        let mut reader = Reader::new(prior, scale, points);
        for start in range.clone().step_by(TILE) {
            let tile = start..range.end.min(start + TILE);
            vectorised(
                #[inline(always)]
                || {
                    reader.read(tile.clone())?;
                    block.push(&reader, tile.len(), prior);
                    Ok(())
                },
            )?;
        }
        Ok(block)
    }

    /// Adds the tile of `len` points that was last read.
    #[inline(always)]
    fn push(&mut self, reader: &Reader, len: usize, prior: &Prior) {
        let (highest, mut tops) = (reader.highest, reader.highest);
        tops.iter_mut().for_each(|top| *top = top.clamp(LN_LEAST, LN_MOST));
        self.ln_scales.extend((0..len).map(|lane| highest[lane] - tops[lane]));
        let (start, [first, second]) = (self.ratios.len(), reader.counts);
        self.ratios.extend_from_slice(&reader.ratios[0][..first]);
        self.ratios.extend_from_slice(&reader.ratios[1][..second]);
        for row in &mut self.ratios[start..] {
            for lane in 0..TILE {
                row[lane] = exp(greater(row[lane] - highest[lane], LN_FLOOR) + tops[lane]);
            }
        }
        self.rows.push([start..start + first, start + first..self.ratios.len()]);
        let [mut tail, other] = self.means(&prior.tail, self.tails.len());
        tail.iter_mut().zip(other).for_each(|(tail, other)| *tail = (*tail + other) / 2.0);
        self.tails.push(tail);
    }

    pub fn tiles(&self) -> usize {
        self.tails.len()
    }

    /// A tile's e^ℓ at each effect on one side. Past the last it is negligible or has levelled off.
    #[inline(always)]
    pub fn side(&self, side: usize, tile: usize) -> &[Tile] {
        &self.ratios[self.rows[tile][side].clone()]
    }

    /// The mean of e^ℓ under some `probabilities` on each side; one side counts as both.
    #[inline(always)]
    fn means(&self, probabilities: &[f64], tile: usize) -> [Tile; 2] {
        let (first, second) = (mean(self.side(0, tile), probabilities), self.side(1, tile));
        [first, if second.is_empty() { first } else { mean(second, probabilities) }]
    }

    /// What a tile's ratios under all the distributions with these `sizes` are made of.
    #[inline(always)]
    pub fn parts(&self, sizes: &Sizes, tile: usize) -> Parts {
        Parts { sides: self.means(&sizes.probabilities, tile), tail: self.tails[tile] }
    }
}

#[inline(always)]
fn mean(rows: &[Tile], probabilities: &[f64]) -> Tile {
    let (rest, mut mean) =
        (probabilities.iter().skip(rows.len()).sum::<f64>(), rows[rows.len() - 1]);
    mean.iter_mut().for_each(|last| *last *= rest);
    for (ratios, probability) in rows.iter().zip(probabilities) {
        for lane in 0..TILE {
            mean[lane] += probability * ratios[lane];
        }
    }
    mean
}

/// A tile's ratios under some sizes on each side, and under the tail.
pub(super) struct Parts {
    sides: [Tile; 2],
    tail: Tile,
}

impl Parts {
    /// a(t) under a distribution with those sizes.
    #[inline(always)]
    pub fn under(&self, distribution: &Distribution) -> Tile {
        let ([first, second], mut ratios) = (distribution.side_shares(), self.tail);
        for (lane, ratio) in ratios.iter_mut().enumerate() {
            *ratio = distribution.tail_share * *ratio
                + first * self.sides[0][lane]
                + second * self.sides[1][lane];
        }
        ratios
    }
}
