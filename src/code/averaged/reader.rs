//! ℓ at the prior's effects, outward from the null for as long as it matters.

use std::ops::Range;

use super::block::{TILE, Tile};
use super::prior::{GRID, Prior};
use super::scale::Scale;
use crate::error::Result;
use crate::family::Bulk;
use crate::likelihood::{Points, has_levelled};
use crate::numeric::{extremes, greater};
use crate::statistics::Model;

/// An ℓ that is falling, and this far below its peak, adds nothing to any mean.
const SPENT: f64 = 48.0;

/// ℓ is read at this many effects, which is all that most points need, and then at this many more
/// at a time.
const FIRST: usize = 16;
const FURTHER: usize = 8;

/// Reads one tile of points after another.
pub(super) struct Reader<'a> {
    prior: &'a Prior,
    scale: &'a Scale,
    points: &'a Points<'a>,
    /// For each side, ℓ at each effect.
    pub ratios: [[Tile; GRID]; 2],
    /// How many effects that is.
    pub counts: [usize; 2],
    pub highest: Tile,
    answers: [f64; 2 * FIRST * TILE],
}

impl<'a> Reader<'a> {
    pub fn new(prior: &'a Prior, scale: &'a Scale, points: &'a Points<'a>) -> Self {
        let (ratios, answers) = ([[[0.0; TILE]; GRID]; 2], [0.0; _]);
        Self { prior, scale, points, ratios, counts: [0; 2], highest: [0.0; TILE], answers }
    }

    #[inline(always)]
    pub fn read(&mut self, tile: Range<usize>) -> Result<()> {
        self.highest = [Model::IMPOSSIBLE; TILE];
        let mut counts = [[0; 2]; TILE];
        for (family, run) in self.points.runs(tile.clone()) {
            let lanes = run.start - tile.start..run.end - tile.start;
            counts[lanes.clone()].fill(self.read_run(family, run, lanes)?);
        }
        for (side, ratios) in self.ratios.iter_mut().enumerate() {
            self.counts[side] = counts.iter().map(|count| count[side]).fold(0, usize::max);
            for (lane, count) in counts.iter().map(|count| count[side]).enumerate() {
                let last =
                    count.checked_sub(1).map_or(Model::IMPOSSIBLE, |last| ratios[last][lane]);
                ratios[count..self.counts[side]].iter_mut().for_each(|row| row[lane] = last);
            }
        }
        Ok(())
    }

    /// Reads a `run` of points of one design into their `lanes`, and tells how far on each side.
    #[inline(always)]
    fn read_run(
        &mut self,
        family: &dyn Bulk,
        run: Range<usize>,
        lanes: Range<usize>,
    ) -> Result<[usize; 2]> {
        let (signs, points) = (self.scale.sides(), self.points);
        let (mut open, mut counts, mut effects) = (0..signs.len(), [0; 2], 0..FIRST);
        while !open.is_empty() && !effects.is_empty() {
            let mut thetas = [0.0; 2 * FIRST];
            let thetas = &mut thetas[..open.len() * effects.len()];
            for (k, sign) in signs[open.clone()].iter().enumerate() {
                let (thetas, sizes) =
                    (&mut thetas[k * effects.len()..], &self.prior.grid[effects.clone()]);
                thetas.iter_mut().zip(sizes).for_each(|(theta, size)| *theta = sign * size);
            }
            self.scale.thetas(family, thetas);
            let answers = &mut self.answers[..thetas.len() * run.len()];
            let feature = |j| points.feature(run.start + j);
            points.model.ratios(family, &points.stats[run.clone()], thetas, answers, feature)?;
            for (k, side) in open.clone().enumerate() {
                let answers =
                    &answers[k * effects.len() * run.len()..][..effects.len() * run.len()];
                store(
                    answers,
                    &mut self.ratios[side][effects.clone()],
                    lanes.clone(),
                    &mut self.highest,
                );
                counts[side] = effects.end;
            }
            let first = open.start;
            let is_done = |side: usize| {
                let is_held = self
                    .scale
                    .holds_back(signs[side], thetas[(side - first + 1) * effects.len() - 1]);
                !is_held && lanes.clone().all(|lane| self.is_done(side, effects.end, lane))
            };
            open.start += usize::from(is_done(open.start));
            open.end -= usize::from(!open.is_empty() && is_done(open.end - 1));
            effects = effects.end..GRID.min(effects.end + FURTHER);
        }
        Ok(counts)
    }

    /// Whether a point's ℓ at the last of so many effects will do for all the rest.
    #[inline(always)]
    fn is_done(&self, side: usize, count: usize, lane: usize) -> bool {
        let (inner, outer) =
            (self.ratios[side][count - 2][lane], self.ratios[side][count - 1][lane]);
        (outer < inner && outer < self.highest[lane] - SPENT) || has_levelled(inner, outer)
    }
}

/// Writes a table of `answers` to some `lanes` of the `rows`, and raises their `highest`.
#[inline(always)]
fn store(answers: &[f64], rows: &mut [Tile], lanes: Range<usize>, highest: &mut Tile) {
    if let (1, lane) = (lanes.len(), lanes.start % TILE) {
        rows.iter_mut().zip(answers).for_each(|(row, &ratio)| row[lane] = ratio);
        highest[lane] = greater(highest[lane], extremes(answers).1);
        return;
    }
    for (row, answers) in rows.iter_mut().zip(answers.chunks(lanes.len())) {
        let cells = row[lanes.clone()].iter_mut().zip(&mut highest[lanes.clone()]);
        cells
            .zip(answers)
            .for_each(|((cell, top), &ratio)| (*cell, *top) = (ratio, greater(*top, ratio)));
    }
}
