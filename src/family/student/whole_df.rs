//! The cumulant as a piecewise polynomial in z, for the whole numbers of df that most designs have.

use std::array::from_fn;
use std::sync::OnceLock;

use super::any_df;
use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::polynomial::Polynomial;

pub(super) const MOST_DF: usize = 512;
const TERMS: usize = 8;

/// The pieces are even within each octave of v = 2 + |z|√k, so the leading bits of v name its piece.
const START: f64 = 2.0;
const PIECE_BITS: u32 = 5;
const PIECES: usize = 11 << PIECE_BITS;
const LOW_BITS: u32 = 52 - PIECE_BITS;

/// A signed and a folded table for each df, built from [`any_df`] on first use.
static TABLES: [[OnceLock<Table>; 2]; MOST_DF] =
    [const { [const { OnceLock::new() }; 2] }; MOST_DF];

/// A df's place among the tabled ones.
#[inline(always)]
pub(super) fn index(df: f64) -> Option<usize> {
    let whole = df as u32;
    Some((whole as usize).wrapping_sub(1))
        .filter(|&index| index < MOST_DF && f64::from(whole) == df)
}

pub(super) struct Table {
    df: f64,
    folded: bool,
    root_k: f64,
    /// Each piece of positive z and, unless folded, its mirror image after it.
    pieces: Vec<Polynomial<TERMS>>,
}

impl Table {
    /// The table for a df, if it has one.
    #[inline(always)]
    pub fn of(df: f64, folded: bool) -> Option<&'static Self> {
        Some(TABLES[index(df)?][usize::from(folded)].get_or_init(|| Self::new(df, folded)))
    }

    #[cold]
    fn new(df: f64, folded: bool) -> Self {
        let (root_k, signs) = ((df + 1.0).sqrt(), if folded { &[1.0][..] } else { &[1.0, -1.0] });
        let z = |piece: usize| {
            (f64::from_bits(START.to_bits() + ((piece as u64) << LOW_BITS)) - START) / root_k
        };
        let nodes = (0..PIECES).map(|piece| Chebyshev::<TERMS>::nodes(z(piece), z(piece + 1)));
        let mut values: Vec<f64> = nodes
            .flat_map(|nodes| signs.iter().flat_map(move |sign| nodes.map(|z| sign * z)))
            .collect();
        any_df::cumulants(df, folded, &mut values);
        let pieces =
            values.as_chunks().0.iter().map(|values| Chebyshev::through(values).polynomial());
        Self { df, folded, root_k, pieces: pieces.collect() }
    }

    /// The index of z's piece, which is past the last if z is out of reach, and z's place in it.
    #[inline(always)]
    fn locate(&self, z: f64) -> (usize, f64) {
        let bits = (START + z.abs() * self.root_k).to_bits();
        let piece = (bits.wrapping_sub(START.to_bits()) >> LOW_BITS) << u32::from(!self.folded);
        // The remaining bits as a number in [2, 4).
        let within =
            f64::from_bits(2.0_f64.to_bits() | (bits & ((1 << LOW_BITS) - 1)) << PIECE_BITS);
        ((piece | z.to_bits() >> 63) as usize, within - 3.0)
    }

    /// The cumulant at z, if the table reaches that far.
    #[inline(always)]
    pub fn cumulant(&self, z: f64) -> Option<f64> {
        let (piece, x) = self.locate(z);
        Some(self.pieces.get(piece)?.at(x))
    }

    /// The same as [`any_df::cumulants`], which takes over where the table ends.
    #[inline(always)]
    pub fn cumulants(&self, zs: &mut [f64]) {
        const BLOCK: usize = 64;
        let (mut pieces, mut xs) = ([0; BLOCK], [0.0; BLOCK]);
        for zs in zs.chunks_mut(BLOCK) {
            let mut within_reach = true;
            pieces.fill(0);
            for ((piece, x), &z) in pieces.iter_mut().zip(&mut xs).zip(&*zs) {
                (*piece, *x) = self.locate(z);
                within_reach &= *piece < self.pieces.len();
            }
            if !within_reach {
                any_df::cumulants(self.df, self.folded, zs);
                continue;
            }
            // Four at a time, so that their polynomials are summed side by side.
            let fours = pieces.as_chunks::<4>().0.iter().zip(xs.as_chunks_mut::<4>().0);
            for (pieces, xs) in fours.take(zs.len().div_ceil(4)) {
                let pieces: [_; 4] = from_fn(|lane| &self.pieces[pieces[lane]].0);
                for lane in 0..4 {
                    xs[lane] = Polynomial(*pieces[lane]).at(xs[lane]);
                }
            }
            zs.copy_from_slice(&xs[..zs.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn tables_match_their_source_between_nodes() {
        for df in [1.0, 2.0, 5.0, 18.0, 512.0] {
            for (folded, sign) in [(false, 1.0), (false, -1.0), (true, 1.0)] {
                let mut tabled: Vec<f64> =
                    (-2000..2500).map(|i| sign * (f64::from(i) / 300.0).exp()).collect();
                let mut exact = tabled.clone();
                any_df::cumulants(df, folded, &mut exact);
                Table::of(df, folded).unwrap().cumulants(&mut tabled);
                for (tabled, exact) in tabled.into_iter().zip(exact) {
                    assert_relative_eq!(tabled, exact, epsilon = 3e-14, max_relative = 3e-14);
                }
            }
        }
    }
}
