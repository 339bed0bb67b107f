//! What a census says of each trend.

use std::f64::consts::LN_2;

use super::census::{Cell, Census};
use super::hypotheses::SizeTrend;
use super::ladder::Rung;
use crate::code::averaged::block::{TILE, Tile};
use crate::code::averaged::hypotheses;
use crate::numeric::elementary::{ln, take_exponent};
use crate::numeric::vectorised;

/// Σⱼ ln mⱼ at each level, for each of some trends of `sizes` and each trend of shares.
pub(super) fn ln_likelihoods(
    census: &Census,
    prevalences: &[Vec<Tile>],
    sizes: &[SizeTrend],
) -> Vec<Vec<Tile>> {
    let mut sums = vec![vec![[0.0; TILE]; prevalences[0].len()]; sizes.len()];
    for (cell, prevalences) in census.cells.iter().zip(prevalences) {
        let (rungs, digits) = (by_rung(sizes.iter(), cell), binary_digits(&cell.counts));
        vectorised(
            #[inline(always)]
            || {
                for alike in rungs.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
                    for (share, prevalences) in prevalences.iter().enumerate() {
                        let more = ln_product(&digits, prevalences, &alike[0].0.ratios);
                        for &(_, trend) in alike {
                            sums[trend][share]
                                .iter_mut()
                                .zip(more)
                                .for_each(|(sum, more)| *sum += more);
                        }
                    }
                }
            },
        );
    }
    sums
}

/// Each trend's rung in a `cell`, with its number. Many agree on that, and are put side by side.
pub(super) fn by_rung<'a>(
    trends: impl Iterator<Item = &'a SizeTrend>,
    cell: &Cell,
) -> Vec<(&'static Rung, usize)> {
    let mut rungs: Vec<_> = trends.map(|trend| trend.at(cell.mean)).zip(0..).collect();
    // They all lie in one array, so this order is the same in every run.
    rungs.sort_by_key(|each| std::ptr::from_ref(each.0));
    rungs
}

/// For each binary digit from the highest down, the bands whose count has it.
fn binary_digits(counts: &[(usize, f64)]) -> Vec<Vec<usize>> {
    let most = counts.iter().map(|&(_, count)| count as u64).fold(1, u64::max);
    let with = |digit: u32| counts.iter().filter(move |each| each.1 as u64 >> digit & 1 == 1);
    (0..=most.ilog2()).rev().map(|digit| with(digit).map(|each| each.0).collect()).collect()
}

/// ln Π m over the bands, each to the power of its count: by squaring, with one logarithm in all.
#[inline(always)]
fn ln_product(digits: &[Vec<usize>], prevalences: &Tile, ratios: &[f64]) -> Tile {
    let (mut products, mut twos) = ([1.0; TILE], [0; TILE]);
    for bands in digits {
        products.iter_mut().for_each(|product| *product *= *product);
        for &band in bands {
            let mixed = mixed(prevalences, ratios[band]);
            (0..TILE).for_each(|level| products[level] *= mixed[level]);
        }
        for level in 0..TILE {
            twos[level] = 2 * twos[level] + take_exponent(&mut products[level]);
        }
    }
    for level in 0..TILE {
        products[level] = ln(products[level]) + LN_2 * twos[level] as f64;
    }
    products
}

/// m at each level.
#[inline(always)]
pub(super) fn mixed(prevalences: &Tile, ratio: f64) -> Tile {
    let mut mixed = *prevalences;
    mixed.iter_mut().for_each(|alpha| *alpha = hypotheses::mixed(*alpha, ratio));
    mixed
}
