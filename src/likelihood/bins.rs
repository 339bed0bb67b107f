//! Sorts statistics into bins so narrow that a Gauss rule can stand for each.

use crate::family::Bulk;
use crate::numeric::{extremes, gauss, greater, lesser, parallel};

/// How finely statistics are binned.
#[derive(Clone, Copy)]
pub(super) enum Grain {
    /// For objectives with kinks.
    Fine,
    /// For smooth ones, whose sums count as those of this many independent features.
    Smooth(f64),
}

impl Grain {
    /// Below these sizes a design, and a bin, are quicker to take as they are.
    fn least_sizes(self) -> [usize; 2] {
        if matches!(self, Self::Fine) { [256, 40] } else { [96, 28] }
    }

    /// The bins to a step of the [`ruler`], for a design with so many `features`.
    fn zoom(self, features: f64) -> f64 {
        match self {
            // More features pay for finer bins, fewer of which then hold a kink.
            Self::Fine => (features / 5e3).cbrt().clamp(1.0, 10.0),
            // The error of a sum grows with its weight, and a bin should fit in the cache.
            Self::Smooth(weight) => {
                0.4 * (weight / 30.0).powf(0.125).max((features / 2e4).cbrt()).max(1.0)
            }
        }
    }
}

/// Statistics that one thread bins, and that it places at a time.
const CHUNK: usize = 1 << 16;
const STRETCH: usize = 256;

/// The statistics of one design, binned by a key that rises with them.
pub(super) struct Binning {
    pub keys: Vec<u16>,
    /// The first and the last key collect whatever lies beyond them, and never become bins.
    pub key_count: usize,
    least_members: usize,
    /// For each chunk of the input, its folded statistics by key.
    chunks: Vec<Vec<Vec<f64>>>,
}

/// A ruler on which every term of every objective is as good as a polynomial over one step.
/// The steps shorten in the tails, where ℓ is steep.
#[inline(always)]
fn ruler(normal_score: f64) -> f64 {
    normal_score * (4.0 + 0.7 * normal_score.abs())
}

impl Binning {
    /// Bins the statistics, if they are many and their `family` allows it.
    pub fn find(family: &dyn Bulk, stats: &[f64], grain: Grain) -> Option<Self> {
        let [least_design, least_members] = grain.least_sizes();
        if stats.len() < least_design {
            return None;
        }
        let sample = stats
            .iter()
            .step_by(stats.len() / 15)
            .map(|&stat| family.normal_score(family.fold(stat)).map(ruler));
        let mut sample = sample.collect::<Option<Vec<f64>>>()?;
        sample.sort_unstable_by(f64::total_cmp);
        let zoom = grain.zoom(stats.len() as f64);
        let key_count = (stats.len() / 32).clamp(256, 1 << 15).min((640.0 * zoom * zoom) as usize);
        let offset = (key_count / 2) as f64 - (sample[sample.len() / 2] * zoom).round();

        let mut keys = vec![0; stats.len()];
        let work = stats.chunks(CHUNK).zip(keys.chunks_mut(CHUNK)).collect();
        let chunks = parallel::map(work, |(stats, keys): (&[f64], &mut [u16])| {
            let mut folded = stats.to_vec();
            for (stats, keys) in folded.chunks_mut(STRETCH).zip(keys.chunks_mut(STRETCH)) {
                let mut scores = [0.0; STRETCH];
                family.fold_and_score(stats, &mut scores);
                for (key, place) in keys.iter_mut().zip(scores.map(ruler)) {
                    *key =
                        floor(lesser(greater(place * zoom + offset, 0.5), key_count as f64 - 0.5));
                }
            }
            let mut counts = vec![0; key_count];
            keys.iter().for_each(|&key| counts[usize::from(key)] += 1);
            let mut bins: Vec<Vec<f64>> = counts.into_iter().map(Vec::with_capacity).collect();
            for (&key, &stat) in keys.iter().zip(&folded) {
                bins[usize::from(key)].push(stat);
            }
            bins
        });
        Some(Self { keys, key_count, least_members, chunks })
    }

    /// The keys with enough members for a bin.
    pub fn full(&self) -> Vec<usize> {
        let size = |key: usize| self.chunks.iter().map(|bins| bins[key].len()).sum::<usize>();
        (1..self.key_count - 1).filter(|&key| size(key) >= self.least_members).collect()
    }

    pub fn members(&self, key: usize) -> Vec<f64> {
        self.chunks.iter().map(|bins| &bins[key][..]).collect::<Vec<_>>().concat()
    }
}

/// The integer part of a small positive number, in a form that vectorises; 0 for NaN.
#[inline(always)]
fn floor(x: f64) -> u16 {
    if x > 0.5 { (x - 0.5 + (1_u64 << 52) as f64).to_bits() as u16 } else { 0 }
}

/// The weighted points that stand for a bin: one, if its members are all equal.
pub(super) fn weighted_points(members: &[f64], grain: Grain) -> Vec<(f64, f64)> {
    let (low, high) = extremes(members);
    if low == high {
        return vec![(low, members.len() as f64)];
    }
    let rule = gauss::rule(members, low, high);
    match grain {
        Grain::Fine => [vec![(low, 0.0)], rule, vec![(high, 0.0)]].concat(),
        Grain::Smooth(_) => rule,
    }
}
