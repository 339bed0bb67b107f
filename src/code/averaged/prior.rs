//! The prior over distributions of effect sizes, in standard errors. It depends on no statistic.
//! `docs/averaged-code.md` sets it out, and `benches/tune` fits its constants.

use std::sync::{Arc, LazyLock};

/// The default prior, which takes longer to build than a small panel takes to fit.
pub(crate) static DEFAULT: LazyLock<Arc<Prior>> =
    LazyLock::new(|| Arc::new(Prior::new(Constants::DEFAULT)));

/// The sizes on the near part of the grid, and the doublings beyond that only the tail reaches.
const NEAR: usize = 22;
const FAR: usize = 15;
pub(super) const GRID: usize = NEAR + FAR;

/// The tail has no mean, so its median stands in.
pub(super) const TAIL_MEDIAN: f64 = 36.0;

/// The gamma distribution with a mean of 2.5 standard errors.
const BROAD: usize = 8;

/// The numbers in the prior that are fitted to simulations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constants {
    /// The probability that every feature is null.
    pub all_null: f64,
    /// Otherwise, the probability that effects are sparse, and a for π0's Beta(a, 1) if they are.
    pub sparse: [f64; 2],
    /// The parameters of its beta distribution if they are not.
    pub beta: [f64; 2],
    /// The mean effect is log-normal, with this median and spread.
    pub mean_effect: [f64; 2],
    /// The weights of the narrow and the wide log-normal shape, against the gamma.
    pub log_normals: [f64; 2],
    /// The probability that nearly all effects have one sign.
    pub lopsided: f64,
    /// The share of the heavy tail in each distribution.
    pub tail_share: f64,
}

impl Constants {
    /// Those that the crate ships with.
    pub const DEFAULT: Self = Self {
        all_null: 0.2,
        sparse: [0.68, 11.0],
        beta: [3.0, 3.5],
        mean_effect: [3.4, 0.5],
        log_normals: [1.0, 0.33],
        lopsided: 0.1,
        tail_share: 0.003,
    };
}

/// A grid of effect sizes, and weighted distributions on it.
#[derive(Debug)]
pub(crate) struct Prior {
    pub constants: Constants,
    /// Half a standard error apart at first, and then wider.
    pub grid: Vec<f64>,
    /// How many of those the distributions cover without their tail.
    pub near: usize,
    /// A heavy tail that every distribution has some of, so that one large effect rules none out.
    pub tail: Vec<f64>,
    /// The coarse ones and then the fine. The weights of each set sum to 1.
    pub sizes: Vec<Sizes>,
    /// The number of one that is made of small effects, and so allows for many.
    pub broad: usize,
}

/// A distribution of effect sizes on the near part of the grid.
#[derive(Clone, Debug)]
pub(crate) struct Sizes {
    pub probabilities: Arc<[f64]>,
    pub mean: f64,
    pub weight: f64,
    /// Its share of the tail, if that is not the usual small one.
    pub tail_share: Option<f64>,
    /// Whether only a large panel can tell it from its neighbours.
    pub is_fine: bool,
}

impl Prior {
    pub fn new(constants: Constants) -> Self {
        let near = (1..=NEAR).map(|k| 4.0 * (k as f64 / 8.0).sinh());
        let mut grid: Vec<f64> = near.collect();
        (0..FAR).for_each(|_| grid.push(2.0 * grid[grid.len() - 1]));
        let tail = discretised(&grid, grid.len(), |x| (x / (16.0 * 16.0 + x * x)).powi(2));
        let sizes = [coarse(&grid, &constants), fine(&grid)].concat();
        Self { constants, grid, near: NEAR, tail, sizes, broad: BROAD }
    }
}

/// Three shapes at each of eight means, and two for panels of huge effects.
fn coarse(grid: &[f64], constants: &Constants) -> Vec<Sizes> {
    let ([median, spread], [narrow, wide]) = (constants.mean_effect, constants.log_normals);
    let shapes = (2..10).map(|step| (f64::from(step) / 3.0).exp2()).flat_map(|mean| {
        let weight = (-((mean / median).ln() / spread).powi(2) / 2.0).exp();
        // The gamma narrows as it grows, so that strong effects bring few tiny ones along.
        let shape = (mean / 2.5).max(1.5);
        let gamma = discretised(grid, NEAR, |x| x.powf(shape - 1.0) * (-shape * x / mean).exp());
        [(log_normal(grid, mean, 0.1), narrow), (log_normal(grid, mean, 0.5), wide), (gamma, 1.0)]
            .map(|(probabilities, share)| Sizes::new(grid, probabilities, share * weight))
    });
    let huge = Sizes::new(grid, log_normal(grid, 4.0, 0.5), 0.01);
    let huge = [0.3, 1.0].map(|share| Sizes { tail_share: Some(share), ..huge.clone() });
    normalised([normalised(shapes.collect()), huge.into()].concat())
}

/// Ladders of log-normal distributions, some with a second peak above.
fn fine(grid: &[f64]) -> Vec<Sizes> {
    // The spread, the means in twelfths of an octave, and the second mean over the first.
    let ladders = [
        (0.1, (4..=36).step_by(1), None),
        (0.3, (16..=58).step_by(3), None),
        (0.45, (8..=22).step_by(2), None),
        (0.6, (8..=36).step_by(2), None),
        (0.1, (16..=28).step_by(2), Some(3.0)),
        (0.3, (12..=27).step_by(3), Some(4.0)),
    ];
    let rungs = ladders.into_iter().flat_map(|(spread, steps, ratio): (f64, _, Option<f64>)| {
        steps.map(move |step: u8| {
            let mean = (f64::from(step) / 12.0).exp2();
            let first = log_normal(grid, mean, spread);
            let second = ratio.map_or(first.clone(), |ratio| log_normal(grid, ratio * mean, 0.3));
            Sizes::new(grid, first.iter().zip(second).map(|(a, b)| a.midpoint(b)).collect(), 1.0)
        })
    });
    normalised(rungs.map(|sizes| Sizes { is_fine: true, ..sizes }).collect())
}

impl Sizes {
    fn new(grid: &[f64], probabilities: Vec<f64>, weight: f64) -> Self {
        let mean = probabilities.iter().zip(grid).map(|(chance, size)| chance * size).sum();
        Self { probabilities: probabilities.into(), mean, weight, tail_share: None, is_fine: false }
    }
}

fn normalised(mut sizes: Vec<Sizes>) -> Vec<Sizes> {
    let total: f64 = sizes.iter().map(|each| each.weight).sum();
    sizes.iter_mut().for_each(|each| each.weight /= total);
    sizes
}

fn log_normal(grid: &[f64], mean: f64, spread: f64) -> Vec<f64> {
    discretised(grid, NEAR, |x| {
        (-((x / mean).ln() / spread + spread / 2.0).powi(2) / 2.0).exp() / x
    })
}

/// A `density` as probabilities on the first `len` sizes of a `grid`.
fn discretised(grid: &[f64], len: usize, density: impl Fn(f64) -> f64) -> Vec<f64> {
    /// Smaller probabilities would only make slow subnormal products.
    const NEGLIGIBLE: f64 = 1e-40;
    let width = |k: usize| {
        grid.get(k + 1).unwrap_or(&(2.0 * grid[k])) - k.checked_sub(1).map_or(0.0, |k| grid[k])
    };
    let masses: Vec<f64> = (0..len).map(|k| density(grid[k]) * width(k)).collect();
    let total: f64 = masses.iter().sum();
    masses.iter().map(|&mass| if mass > NEGLIGIBLE * total { mass / total } else { 0.0 }).collect()
}
