//! What is left of a distribution's weight when a feature is left out.
//!
//! Dividing a hypothesis's weight by the feature's own m(tᵢ)^τ leaves the feature out exactly.

use std::array::from_fn;

use super::block::{TILE, Tile};
use super::hypotheses::{Hypotheses, mixed};
use super::weights::Component;
use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::elementary::{half_octave, half_octave_start};
use crate::numeric::power::Power;

/// Curves repay their making from this many points on.
const LEAST_POINTS: usize = 1500;

/// Up to this τ, half an octave's polynomial is right to 3e-11.
const MOST_POWER: f64 = 0.01;
const TERMS: usize = 8;
const PIECES: usize = 80;

/// The two sums as polynomials: for each power of x², the terms in 1 and x of one and then the other.
type Piece = [[f64; 4]; TERMS / 2];

/// The factor m^(−τ).
#[derive(Clone, Debug)]
pub(super) struct LeftOut {
    /// `None` if τ is 1.
    power: Option<Power>,
    curves: Option<Curves>,
}

/// Each component's sums as functions of a(t) + `pole`, which is 0 where the first m would be.
#[derive(Clone, Debug)]
struct Curves {
    pole: f64,
    first_piece: u64,
    pieces: Vec<[Piece; PIECES]>,
}

impl LeftOut {
    /// For some `components`, that are to code so many `points`.
    pub fn new(hypotheses: &Hypotheses, components: &[Component], points: usize) -> Self {
        let prevalences = &hypotheses.lattice.prevalences;
        let most = prevalences[prevalences.len() - 1];
        let power = (hypotheses.power < 1.0).then(|| Power::new(-hypotheses.power, 1.0 - most));
        let is_smooth = hypotheses.power <= MOST_POWER && (1e-3..0.999).contains(&most);
        let curves =
            power.as_ref().filter(|_| is_smooth && points >= LEAST_POINTS * prevalences.len() / 12);
        Self { curves: curves.map(|power| Curves::new(prevalences, components, power)), power }
    }

    /// Σ wᵢₕ π0 and Σ wᵢₕ α over the hypotheses of the `component` with this `number`, for points
    /// whose a(t) are these `ratios`.
    #[inline(always)]
    pub fn sums(&self, number: usize, component: &Component, ratios: &Tile) -> [Tile; 2] {
        let Some(curves) = &self.curves else { return self.term_by_term(component, ratios) };
        let (mut pieces, mut xs) = ([0; TILE], [0.0; TILE]);
        for lane in 0..TILE {
            let (piece, x) = half_octave(ratios[lane] + curves.pole);
            (pieces[lane], xs[lane]) = ((piece - curves.first_piece) as usize, x);
        }
        let (curve, mut parts) = (&curves.pieces[number], [[0.0; 4]; TILE]);
        for lane in 0..TILE {
            let ([a, b, c, d], square) =
                (&curve[pieces[lane].min(PIECES - 1)], xs[lane] * xs[lane]);
            for k in 0..4 {
                parts[lane][k] = a[k] + square * (b[k] + square * (c[k] + square * d[k]));
            }
        }
        let [mut null, mut alternative] = [[0.0; TILE]; 2];
        for lane in 0..TILE {
            null[lane] = parts[lane][0] + xs[lane] * parts[lane][1];
            alternative[lane] = parts[lane][2] + xs[lane] * parts[lane][3];
        }
        if pieces.iter().fold(false, |is_beyond, &piece| is_beyond | (piece >= PIECES)) {
            for lane in (0..TILE).filter(|&lane| pieces[lane] >= PIECES) {
                [[null[lane]], [alternative[lane]]] = self.term_by_term(component, &[ratios[lane]]);
            }
        }
        [null, alternative]
    }

    #[inline(always)]
    fn term_by_term<const N: usize>(
        &self,
        component: &Component,
        ratios: &[f64; N],
    ) -> [[f64; N]; 2] {
        let [mut null, mut alternative] = [[0.0; N]; 2];
        for &(prevalence, weight) in &component.hypotheses {
            let mut factors = mixtures(prevalence, *ratios);
            match &self.power {
                Some(power) => factors = power.of(factors),
                None => factors.iter_mut().for_each(|m| *m = m.recip()),
            }
            for lane in 0..N {
                null[lane] += factors[lane] * (weight * (1.0 - prevalence));
                alternative[lane] += factors[lane] * (weight * prevalence);
            }
        }
        [null, alternative]
    }
}

impl Curves {
    fn new(prevalences: &[f64], components: &[Component], power: &Power) -> Self {
        let pole = prevalences[prevalences.len() - 1].recip() - 1.0;
        let first_piece = half_octave(pole).0;
        let start = |piece: usize| half_octave_start(first_piece + piece as u64) - pole;
        let of_one = |&prevalence: &f64| -> [Piece; PIECES] {
            from_fn(|piece| {
                let ratios = Chebyshev::<TERMS>::nodes(start(piece), start(piece + 1));
                let terms =
                    Chebyshev::through(&power.of(mixtures(prevalence, ratios))).polynomial().0;
                let shares = [1.0 - prevalence, prevalence];
                from_fn(|pair| from_fn(|k| shares[k / 2] * terms[2 * pair + k % 2]))
            })
        };
        let basis: Vec<_> = prevalences.iter().map(of_one).collect();
        let of_component = |component: &Component| {
            let mut sums = [[[0.0; 4]; TERMS / 2]; PIECES];
            for (pieces, (_, weight)) in basis[component.first..].iter().zip(&component.hypotheses)
            {
                let terms = pieces.as_flattened().as_flattened();
                let sums = sums.as_flattened_mut().as_flattened_mut();
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
            }
            sums
        };
        Self { pole, first_piece, pieces: components.iter().map(of_component).collect() }
    }
}

#[inline(always)]
fn mixtures<const N: usize>(prevalence: f64, mut ratios: [f64; N]) -> [f64; N] {
    ratios.iter_mut().for_each(|ratio| *ratio = mixed(prevalence, *ratio));
    ratios
}
