//! Distributions of effect sizes at every scale, and what each predicts of a p-value.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::{LazyLock, OnceLock};

use crate::code::averaged::block::LN_MOST;
use crate::code::averaged::prior::{DEFAULT, GRID};
use crate::family::tails;

/// A witness tells only which of these bands its |z| lies in. Each number starts one.
pub(super) const BANDS: [f64; 18] =
    [0.0, 0.7, 1.3, 1.8, 2.2, 2.6, 3.0, 3.4, 3.9, 4.5, 5.3, 6.3, 8.0, 10.0, 13.0, 17.0, 23.0, 32.0];
/// The band in which lists mostly end.
pub(super) const MARGINAL_BAND: usize = 5;

/// The scales run over these octaves, in steps that are this many to an octave.
const OCTAVES: [f64; 2] = [-6.0, 13.0];
const STEPS: f64 = 4.0;

/// The density of the logarithm of a size x, whose mean is about 1.
type Shape = fn(f64) -> f64;

/// Nearly one size, log-normal, half-normal, a plateau and heavy-tailed, each with its prior weight.
pub(super) const SHAPES: [(f64, Shape); 5] = [
    (2.0, |x| (-(x.ln() / 0.06).powi(2) / 2.0).exp()),
    (0.5, |x| (-(x.ln() / 0.5 + 0.25).powi(2) / 2.0).exp()),
    (1.0, |x| x * (-x * x / PI).exp()),
    (0.6, |x| x / (1.0 + (x / 1.6).powi(12)) / (1.0 + (0.35 / x).powi(6))),
    (0.5, |x| x / (1.0 + x * x / 2.5).powi(2)),
];

pub(super) const NARROW: usize = 0;
pub(super) const HALF_NORMAL: usize = 2;

/// The probability of an effect too small to see, and then of each size on the prior's grid.
pub(in crate::code::averaged) type Sizes = [f64; GRID + 1];

/// The length of the line that each entry of [`Sizes`] stands for, on both sides of 0 together.
pub(super) static SPANS: LazyLock<Sizes> = LazyLock::new(|| {
    let points = [&[0.0; 2], &DEFAULT.grid[..], &[2.0 * DEFAULT.grid[GRID - 1]]].concat();
    from_fn(|k| points[k + 2] - points[k])
});

/// One shape at one scale.
pub(super) struct Rung {
    pub sizes: Sizes,
    /// a: each band's probability over that under the null.
    pub ratios: [f64; BANDS.len()],
}

/// The rung of a `shape` whose mean size is nearest to 2^`octaves` standard errors.
#[inline(always)]
pub(super) fn rung(shape: usize, octaves: f64) -> &'static Rung {
    const RUNGS: usize = ((OCTAVES[1] - OCTAVES[0]) * STEPS) as usize + 1;
    static LADDER: [[OnceLock<Rung>; RUNGS]; SHAPES.len()] =
        [const { [const { OnceLock::new() }; RUNGS] }; _];
    let step = ((octaves.clamp(OCTAVES[0], OCTAVES[1]) - OCTAVES[0]) * STEPS + 0.5) as usize;
    LADDER[shape][step]
        .get_or_init(|| Rung::new(scaled(shape, (OCTAVES[0] + step as f64 / STEPS).exp2())))
}

impl Rung {
    fn new(sizes: Sizes) -> Self {
        static CHANCES: LazyLock<Vec<[f64; BANDS.len()]>> = LazyLock::new(|| {
            [0.0].iter().chain(&DEFAULT.grid).map(|&size| chances(size)).collect()
        });
        // No witness counts for more than it does in the panel's own posterior.
        let null = |band: usize| CHANCES[0][band].max((-LN_MOST).exp());
        let chance =
            |band: usize| sizes.iter().zip(&*CHANCES).map(move |(p, given)| p * given[band]);
        Self { ratios: from_fn(|band| chance(band).sum::<f64>() / null(band)), sizes }
    }
}

/// Each band's share of the null z scores whose size is below a `cut`.
pub(super) fn shares_below(cut: f64) -> [f64; BANDS.len()] {
    let chance = |low: f64, high: f64| tails::ln_normal_between(low, high.min(cut.max(0.1))).exp();
    from_fn(|band| chance(ends(band).0, ends(band).1) / chance(0.0, f64::INFINITY))
}

/// The band of a z score.
pub(super) fn band(z: f64) -> u8 {
    BANDS[1..].iter().map(|&start| u8::from(z.abs() >= start)).sum()
}

/// The band of the z score that has this two-sided p-value.
pub(super) fn band_of_p(p: f64) -> u8 {
    static STARTS: LazyLock<[f64; BANDS.len()]> = LazyLock::new(|| BANDS.map(tails::normal));
    STARTS[1..].iter().map(|&start| u8::from(p <= start)).sum()
}

fn ends(band: usize) -> (f64, f64) {
    (BANDS[band], BANDS.get(band + 1).copied().unwrap_or(f64::INFINITY))
}

/// The probability of each band under an effect of this `size`.
fn chances(size: f64) -> [f64; BANDS.len()] {
    from_fn(|band| {
        let (low, high) = ends(band);
        [size, -size]
            .map(|mean| tails::ln_normal_between(low - mean, high - mean).exp())
            .iter()
            .sum()
    })
}

/// A `shape` at one `scale`, with the prior's share of its heavy tail.
fn scaled(shape: usize, scale: f64) -> Sizes {
    static MASSES: LazyLock<[Vec<(f64, f64)>; SHAPES.len()]> = LazyLock::new(|| {
        let multiples = (-128..=96).map(|step| (f64::from(step) / 16.0).exp2());
        SHAPES.map(|(_, density)| multiples.clone().map(|x| (x, density(x))).collect())
    });
    let (masses, tail_share) = (&MASSES[shape], DEFAULT.constants.tail_share);
    let total: f64 = masses.iter().map(|mass| mass.1).sum();
    let mut sizes: Sizes =
        from_fn(|k| k.checked_sub(1).map_or(0.0, |k| tail_share * DEFAULT.tail[k]));
    for &(x, mass) in masses {
        // Sharing a mass between its neighbours by their squares keeps the variance.
        let (k, [low, high]) = neighbours(scale * x);
        let upper = (((scale * x).powi(2) - low * low) / (high * high - low * low)).min(1.0);
        sizes[k] += (1.0 - upper) * mass * (1.0 - tail_share) / total;
        sizes[k + 1] += upper * mass * (1.0 - tail_share) / total;
    }
    sizes
}

/// The two entries of [`Sizes`] around a `size`: the number of the first, and the size of each.
pub(super) fn neighbours(size: f64) -> (usize, [f64; 2]) {
    let grid = &DEFAULT.grid;
    let k = grid[..GRID - 1].partition_point(|&point| point <= size);
    (k, [k.checked_sub(1).map_or(0.0, |k| grid[k]), grid[k]])
}
