//! What Laplace's method misses of K(z).
//!
//! The remainder is small, and smooth in 1/k and in s = |z|/√(z² + 4k). One table of polynomials in
//! those two holds it for every k and z.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::sync::OnceLock;

use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::elementary::{exp, exp_remainder};
use crate::numeric::polynomial::{Polynomial, combine};
use crate::numeric::vectorised;

const S_TERMS: usize = 12;
const K_TERMS: usize = 8;

/// A polynomial in s for each power of 1/k.
type Patch = [[f64; S_TERMS]; K_TERMS];

/// Eight bands of k an octave from 1 to 64, then one for the rest. Each is built on first use.
static BANDS: [OnceLock<Band>; 49] = [const { OnceLock::new() }; 49];

/// The remainder at one k.
pub(super) struct Remainder {
    band: &'static Band,
    powers: [f64; K_TERMS],
}

impl Remainder {
    #[inline(always)]
    pub fn new(k: f64) -> Self {
        let index = (((k.to_bits() - 1.0_f64.to_bits()) >> 49) as usize).min(BANDS.len() - 1);
        let band = BANDS[index].get_or_init(|| Band::new(index));
        let x = (k.recip() - band.centre) * band.inverse_radius;
        let (square, cube, fourth) = (x * x, x * x * x, (x * x) * (x * x));
        let powers = [1.0, x, square, cube, fourth, fourth * x, fourth * square, fourth * cube];
        Self { band, powers }
    }

    /// Its value at one s, on the side where z is `positive` or not.
    #[inline(always)]
    pub fn at(&self, s: f64, positive: bool) -> f64 {
        let (piece, x) = locate(s, self.band.patches.len());
        Polynomial(combine(&self.band.patches[piece][usize::from(positive)], &self.powers)).at(x)
    }

    /// The same function, made ready for some number of `uses`.
    #[inline(always)]
    pub fn prepared(self, uses: usize) -> Prepared {
        // A few uses are those of one t at rising effects, and go through the pieces in order.
        let mut all = Vec::new();
        if uses > 4 * self.band.patches.len() {
            all.reserve(self.band.patches.len());
            for piece in 0..self.band.patches.len() {
                all.push(self.piece(piece));
            }
        }
        Prepared { remainder: self, all, last: (usize::MAX, [[0.0; 4]; S_TERMS / 2]) }
    }

    #[inline(always)]
    fn piece(&self, piece: usize) -> Piece {
        let [negative, positive] = &self.band.patches[piece];
        let (negative, positive) =
            (combine(negative, &self.powers), combine(positive, &self.powers));
        let mut piece = [[0.0; 4]; S_TERMS / 2];
        for (pair, terms) in piece.iter_mut().enumerate() {
            *terms = [
                negative[2 * pair],
                negative[2 * pair + 1],
                positive[2 * pair],
                positive[2 * pair + 1],
            ];
        }
        piece
    }
}

/// A patch with k put in: for each power of x², the terms in 1 and x on one side and then the other.
type Piece = [[f64; 4]; S_TERMS / 2];

/// A [`Remainder`] with all its pieces at hand, or the last that was used.
pub(super) struct Prepared {
    remainder: Remainder,
    all: Vec<Piece>,
    last: (usize, Piece),
}

impl Prepared {
    /// Its values at the first `len` of some s, where z is negative and where it is positive.
    #[inline(always)]
    pub fn at<const N: usize>(&mut self, s: &[f64; N], len: usize) -> [[f64; N]; 2] {
        let (mut pieces, mut xs, mut parts) = ([0; N], [0.0; N], [[0.0; 4]; N]);
        for i in 0..N {
            (pieces[i], xs[i]) = locate(s[i], self.remainder.band.patches.len());
        }
        for ((parts, &piece), x) in parts.iter_mut().zip(&pieces).zip(&xs).take(len) {
            if self.all.is_empty() && self.last.0 != piece {
                self.last = (piece, self.remainder.piece(piece));
            }
            let [a, b, c, d, e, f] = self.all.get(piece).unwrap_or(&self.last.1);
            let (square, fourth) = (x * x, (x * x) * (x * x));
            for k in 0..4 {
                let rest = (c[k] + square * d[k]) + fourth * (e[k] + square * f[k]);
                parts[k] = (a[k] + square * b[k]) + fourth * rest;
            }
        }
        let mut sides = [[0.0; N]; 2];
        for i in 0..N {
            sides[0][i] = parts[i][0] + xs[i] * parts[i][1];
            sides[1][i] = parts[i][2] + xs[i] * parts[i][3];
        }
        sides
    }
}

/// Which of the equal `pieces` of [0, 1] holds s, and where in it.
#[inline(always)]
fn locate(s: f64, pieces: usize) -> (usize, f64) {
    let scaled = s * f64::from(pieces as u32);
    let piece = (scaled as u32).min(pieces as u32 - 1);
    (piece as usize, 2.0 * (scaled - f64::from(piece)) - 1.0)
}

/// The remainder over an interval of 1/k: for each piece of s, a patch for each sign of z.
struct Band {
    centre: f64,
    inverse_radius: f64,
    patches: Vec<[Patch; 2]>,
}

impl Band {
    fn new(index: usize) -> Self {
        let start = |index: usize| f64::from_bits(1.0_f64.to_bits() + ((index as u64) << 49));
        let low = if index + 1 < BANDS.len() { start(index + 1).recip() } else { 1e-30 };
        let high = start(index).recip();
        let ks = Chebyshev::<K_TERMS>::nodes(low, high).map(f64::recip);
        let at_zero = ks.map(|k| laplace_error(k, 0.0));
        // The remainder has finer detail at small k.
        let pieces = [64, 32, 16].get(index / 8).copied().unwrap_or(8);
        let patch = |piece: u32, sign: f64| -> Patch {
            let end = |piece| f64::from(piece) / f64::from(pieces);
            let by_s = Chebyshev::<S_TERMS>::nodes(end(piece), end(piece + 1)).map(|s| {
                let remainder =
                    |i: usize| s.ln_1p() / 2.0 + laplace_error(ks[i], sign * s) - at_zero[i];
                Chebyshev::<K_TERMS>::through(&from_fn(remainder)).polynomial()
            });
            from_fn(|power| Chebyshev::through(&by_s.map(|in_k| in_k.0[power])).polynomial().0)
        };
        Self {
            centre: low.midpoint(high),
            inverse_radius: 2.0 / (high - low),
            patches: (0..pieces).map(|piece| [patch(piece, -1.0), patch(piece, 1.0)]).collect(),
        }
    }
}

/// The logarithm of ∫ r^(k−1) exp(zr − r²/2) dr over its Laplace approximation, with s signed
/// like z. The trapezoid rule in ln r converges geometrically.
fn laplace_error(k: f64, s: f64) -> f64 {
    let share = (1.0 + s) / 2.0;
    let width = ((1.0 - share).max(1e-30) / k).sqrt();
    let step = (0.1 / width).min(0.5);
    let mut total = 1.0;
    for stride in [step * width, -step * width] {
        for block in 0.. {
            let mut terms: [f64; 16] = from_fn(|i| stride * f64::from(16 * block + i as u32 + 1));
            vectorised(
                #[inline(always)]
                || {
                    for v in &mut terms {
                        let remainder = exp_remainder(*v);
                        *v = exp(-k * remainder - share * ((*v + remainder) / width).powi(2) / 2.0);
                    }
                },
            );
            total += terms.iter().rev().sum::<f64>();
            if terms[15] < 1e-18 {
                break;
            }
        }
    }
    (total * step / TAU.sqrt()).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_matches_the_integral_between_its_nodes() {
        for k in (0..70).map(|i| 1.07_f64.powi(i)).chain([1e3, 1e9]) {
            let remainder = Remainder::new(k);
            let worst = (-301..=301).map(|i| f64::from(i) / 301.0).fold(0.0, |worst: f64, s| {
                let exact = s.abs().ln_1p() / 2.0 + laplace_error(k, s) - laplace_error(k, 0.0);
                worst.max((remainder.at(s.abs(), s > 0.0) - exact).abs())
            });
            assert!(worst < 3e-14, "k = {k}: {worst:e}");
        }
    }
}
