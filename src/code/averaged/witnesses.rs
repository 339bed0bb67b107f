//! What the points of a panel say of each hypothesis: Σⱼ ln m(tⱼ).

use std::f64::consts::LN_2;
use std::ops::Range;

use super::block::{Block, TILE, Tile};
use super::hypotheses::{Distribution, Hypotheses, mixed};
use super::table::Table;
use crate::error::Result;
use crate::numeric::elementary::{ln, take_exponent};
use crate::numeric::{LANES, parallel, total, vectorised};
use crate::search::{BELOW_ONE, best_prevalence};

/// Factors multiplied before their exponent is set aside: as many as cannot overflow.
const FACTORS: usize = 8;

/// Blocks whose sums one thread adds up.
const BLOCKS: usize = 4;

/// A table, and how many features each of its points stands for.
pub(super) struct Witnesses<'a> {
    pub table: &'a Table<'a>,
    pub size: f64,
    /// For each tile, its weights unless they are all 1.
    weights: Vec<Option<Box<Tile>>>,
}

impl<'a> Witnesses<'a> {
    /// Points past the last of the `weights` stand for one feature each.
    pub fn new(table: &'a Table, weights: &[f64], size: f64) -> Self {
        let tile = |weights: &[f64]| {
            let filled = std::array::from_fn(|lane| weights.get(lane).copied().unwrap_or(1.0));
            (filled != [1.0; TILE]).then(|| Box::new(filled))
        };
        let mut weights: Vec<_> = weights.chunks(TILE).map(tile).collect();
        weights.resize(table.len().div_ceil(TILE), None);
        Self { table, size, weights }
    }

    /// The sum for every one of the `hypotheses`, distribution by distribution, in one reading of
    /// the table. It also gives each point's a(t) under any `other`.
    pub fn of_all(
        &self,
        hypotheses: &Hypotheses,
        other: Option<Distribution>,
    ) -> Result<(Vec<f64>, Vec<Tile>)> {
        let Hypotheses { distributions, lattice, .. } = hypotheses;
        let zeros = || vec![0.0; distributions.len() * lattice.prevalences.len()];
        let parts = parallel::map(self.table.ranges().chunks(BLOCKS).collect(), |ranges| {
            let (mut sums, mut kept, mut ratios) = (zeros(), vec![], vec![]);
            for range in ranges {
                let (block, mut sums) = (self.table.block(range.clone())?, sums.iter_mut());
                for alike in distributions.chunk_by(|a, b| a.sizes == b.sizes) {
                    ratios.resize(alike.len(), vec![]);
                    ratios.iter_mut().for_each(Vec::clear);
                    add_ratios(&block, hypotheses, alike, &mut ratios);
                    for ratios in &ratios {
                        for (&prevalence, sum) in lattice.prevalences.iter().zip(&mut sums) {
                            *sum += self.of_one(range.clone(), ratios, prevalence);
                        }
                    }
                }
                add_ratios(&block, hypotheses, other.as_slice(), std::slice::from_mut(&mut kept));
            }
            Ok((sums, kept))
        });
        let (mut sums, mut kept) = (zeros(), vec![]);
        for part in parts {
            let (more, ratios) = part?;
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
            kept.extend(ratios);
        }
        Ok((sums, kept))
    }

    /// Every point's a(t) under each of some `distributions`.
    pub fn ratios(
        &self,
        hypotheses: &Hypotheses,
        distributions: &[Distribution],
    ) -> Result<Vec<Vec<Tile>>> {
        let mut ratios: Vec<_> =
            distributions.iter().map(|_| Vec::with_capacity(self.weights.len())).collect();
        for range in self.table.ranges() {
            add_ratios(&*self.table.block(range)?, hypotheses, distributions, &mut ratios);
        }
        Ok(ratios)
    }

    /// The sum over a `range` of points, whose a(t) are these `ratios`, at one `prevalence`.
    pub fn of_one(&self, range: Range<usize>, ratios: &[Tile], prevalence: f64) -> f64 {
        let weights = &self.weights[range.start / TILE..][..ratios.len()];
        vectorised(
            #[inline(always)]
            || {
                let (mut products, mut twos) = ([1.0; TILE], [0; LANES]);
                for (ratios, weights) in ratios.chunks(FACTORS).zip(weights.chunks(FACTORS)) {
                    for (ratios, _) in ratios.iter().zip(weights).filter(|each| each.1.is_none()) {
                        for lane in 0..TILE {
                            products[lane] *= mixed(prevalence, ratios[lane]);
                        }
                    }
                    for lane in 0..TILE {
                        twos[lane % LANES] += take_exponent(&mut products[lane]);
                    }
                }
                let fourth = |k: usize| {
                    (products[k] * products[k + 4]) * (products[k + 8] * products[k + 12])
                };
                let product = (fourth(0) * fourth(2)) * (fourth(1) * fourth(3));
                let mut sums = [0.0; TILE];
                for (ratios, weights) in ratios.iter().zip(weights) {
                    let Some(weights) = weights else { continue };
                    for lane in 0..TILE {
                        sums[lane] += weights[lane] * ln(mixed(prevalence, ratios[lane]));
                    }
                }
                total(&sums, |sum| sum) + (LN_2 * twos.iter().sum::<i64>() as f64 + ln(product))
            },
        )
    }

    /// The α with the most weight, to well within a step of the lattice.
    pub fn best_prevalence(&self, hypotheses: &Hypotheses, ratios: &[Tile], guess: f64) -> f64 {
        let Hypotheses { lattice, power, .. } = hypotheses;
        let ends = [0, lattice.prevalences.len() - 1];
        let limits = ends.map(|end| lattice.prevalences[end].min(BELOW_ONE));
        // The prior counts as one more point.
        let mut excesses = Vec::with_capacity(ratios.len() * TILE + 1);
        let mut weights = excesses.clone();
        excesses.extend(ratios.as_flattened().iter().map(|ratio| ratio - 1.0));
        self.weights
            .iter()
            .for_each(|tile| weights.extend(tile.as_deref().unwrap_or(&[1.0; TILE])));
        excesses.push(-1.0);
        weights.push(lattice.known_nulls / power);
        best_prevalence(&excesses, &weights, limits, guess, 0.2 / (self.size * power).sqrt().sqrt())
    }
}

/// Adds a block's a(t) under each distribution to its list. The last tile is filled with ones, where m = 1.
fn add_ratios(
    block: &Block,
    hypotheses: &Hypotheses,
    distributions: &[Distribution],
    lists: &mut [Vec<Tile>],
) {
    vectorised(
        #[inline(always)]
        || {
            let mut first = 0;
            for alike in distributions.chunk_by(|a, b| a.sizes == b.sizes) {
                for tile in 0..block.tiles() {
                    let parts = block.parts(hypotheses.sizes(&alike[0]), tile);
                    for (list, distribution) in lists[first..].iter_mut().zip(alike) {
                        list.push(parts.under(distribution));
                    }
                }
                first += alike.len();
            }
        },
    );
    let spare = block.tiles() * TILE - block.ln_scales.len();
    lists
        .iter_mut()
        .filter_map(|list| list.last_mut())
        .for_each(|last| last[TILE - spare..].fill(1.0));
}
