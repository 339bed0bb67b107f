//! Condensing t statistics that each have a df of their own, as Welch's do.
//!
//! No two share a design, but ℓ is smooth in the df as well as in t. So a grid of points over a patch
//! of both gives any smooth sum over the patch's members, and any smooth value at each of them.

use std::array::from_fn;

use super::bins::{Binning, Grain};
use super::designs::by_id;
use super::spread::{NODES, TOLERANCE};
use super::{Panel, Slot};
use crate::family::{Band, DF_NODES};
use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::{extremes, parallel, vectorised};

/// A patch repays its points from about this many members on, and fewer features make none.
const LEAST_MEMBERS: usize = 3 * NODES * DF_NODES / 2;
const LEAST_FEATURES: usize = 8 * LEAST_MEMBERS;

/// The features of one band of df whose statistics are close.
#[derive(Clone)]
pub(super) struct Patch {
    /// The first of its points, which go by df and then by statistic.
    pub start: usize,
    /// In rising order.
    pub members: Vec<u32>,
    band: Band,
    ends: (f64, f64),
}

impl<'a> Panel<'a> {
    /// Fills an empty panel, if its features are many and all have a t.
    pub(super) fn with_patches(mut self, grain: Grain) -> Option<Self> {
        let (stats, families) = (self.stats, self.families);
        let band = |feature: usize| {
            Band::of(families.of(feature)).map(|(band, _)| u32::from(band.0)).ok_or(())
        };
        let bands = (stats.len() >= LEAST_FEATURES)
            .then(|| parallel::try_tabulate(stats.len(), band))?
            .ok()?;
        let (order, ends) = by_id(&bands);
        let of_band = |ends: &[u32]| {
            let features = &order[ends[0] as usize..ends[1] as usize];
            self.patches_of(Band(bands[features[0] as usize] as u8), features, grain)
        };
        let mut patches = parallel::map(ends.windows(2).collect(), of_band).concat();
        let weights = parallel::map(patches.iter().collect(), |patch| self.weights_of(patch));
        self.slots = vec![Slot::point(0); stats.len()];
        for (number, (patch, weights)) in patches.iter_mut().zip(weights).enumerate() {
            patch.start = self.points.len();
            patch
                .members
                .iter()
                .for_each(|&feature| self.slots[feature as usize] = Slot::bin(number));
            for (family, weights) in patch.band.nodes().into_iter().zip(weights) {
                for (stat, weight) in
                    Chebyshev::<NODES>::nodes(patch.ends.0, patch.ends.1).into_iter().zip(weights)
                {
                    self.push(family, patch.members[0], stat, weight);
                }
            }
        }
        for (feature, &stat) in stats.iter().enumerate() {
            if self.slots[feature].index().is_ok() {
                self.slots[feature] = Slot::point(self.points.len());
                self.push(families.of(feature), feature as u32, stat, 1.0);
            }
        }
        Some(Self { patches, ..self })
    }

    /// The patches that some `features` of one `band` fill.
    fn patches_of(&self, band: Band, features: &[u32], grain: Grain) -> Vec<Patch> {
        let stats: Vec<f64> =
            features.iter().map(|&feature| self.stats[feature as usize]).collect();
        let Some(binning) = Binning::find(band.nodes()[0], &stats, grain) else { return vec![] };
        let mut members = vec![Vec::new(); binning.key_count];
        features
            .iter()
            .zip(&binning.keys)
            .for_each(|(&feature, &key)| members[usize::from(key)].push(feature));
        let patch = |key: usize| {
            let (members, ends) =
                (std::mem::take(&mut members[key]), extremes(&binning.members(key)));
            (members.len() >= LEAST_MEMBERS && (ends.1 - ends.0).is_normal()).then_some(Patch {
                start: 0,
                members,
                band,
                ends,
            })
        };
        binning.full().into_iter().filter_map(patch).collect()
    }

    /// Where a `feature` lies in its `patch`: its statistic and its df, each from −1 to 1.
    #[inline(always)]
    pub(super) fn place_in(&self, patch: &Patch, feature: usize) -> [f64; 2] {
        let (family, (low, high)) = (self.families.of(feature), patch.ends);
        let along = (family.fold(self.stats[feature]) - low) / (high - low);
        [2.0 * along - 1.0, Band::of(family).map_or(0.0, |(_, place)| place)]
    }

    /// The weights with which the points of a `patch` sum any polynomial as its members do.
    fn weights_of(&self, patch: &Patch) -> [[f64; NODES]; DF_NODES] {
        let places: Vec<_> =
            patch.members.iter().map(|&feature| self.place_in(patch, feature as usize)).collect();
        let mut moments = [[0.0; NODES]; DF_NODES];
        vectorised(
            #[inline(always)]
            || {
                for &[x, y] in &places {
                    let along = Chebyshev::<NODES>::basis(x);
                    for (moments, across) in moments.iter_mut().zip(Chebyshev::<DF_NODES>::basis(y))
                    {
                        (0..NODES).for_each(|n| moments[n] += across * along[n]);
                    }
                }
            },
        );
        let by_stat = transposed(moments.map(|moments| Chebyshev::weights(&moments)));
        transposed(by_stat.map(|moments| Chebyshev::weights(&moments)))
    }
}

/// `K` polynomials over a patch: for each power of the statistic, their terms in the df.
pub(super) struct Surface<const K: usize>([[[f64; K]; DF_NODES]; NODES]);

impl<const K: usize> Surface<K> {
    /// The one through the `values` at a patch's points, if it is exact against their `scales`.
    pub fn through(values: impl Fn(usize) -> [f64; K], scales: [f64; K]) -> Option<Self> {
        let mut terms = [[[0.0; K]; DF_NODES]; NODES];
        for k in 0..K {
            let grid: [[f64; NODES]; DF_NODES] =
                from_fn(|df| from_fn(|stat| values(df * NODES + stat)[k]));
            let along = grid.map(|values| Chebyshev::through(&values));
            let across = transposed(grid).map(|values| Chebyshev::through(&values).tail());
            if !along
                .iter()
                .map(Chebyshev::tail)
                .chain(across)
                .all(|tail| tail <= TOLERANCE * scales[k])
            {
                return None;
            }
            for (terms, values) in
                terms.iter_mut().zip(transposed(along.map(|series| series.polynomial().0)))
            {
                let in_df = Chebyshev::through(&values).polynomial().0;
                terms.iter_mut().zip(in_df).for_each(|(terms, term)| terms[k] = term);
            }
        }
        Some(Self(terms))
    }

    #[inline(always)]
    pub fn at(&self, [x, y]: [f64; 2]) -> [f64; K] {
        let mut in_df = [[0.0; K]; DF_NODES];
        for terms in self.0.iter().rev() {
            for (sum, term) in in_df.as_flattened_mut().iter_mut().zip(terms.as_flattened()) {
                *sum = *sum * x + term;
            }
        }
        let mut values = [0.0; K];
        for terms in in_df.iter().rev() {
            (0..K).for_each(|k| values[k] = values[k] * y + terms[k]);
        }
        values
    }
}

fn transposed<const R: usize, const C: usize>(rows: [[f64; C]; R]) -> [[f64; R]; C] {
    from_fn(|column| from_fn(|row| rows[row][column]))
}
