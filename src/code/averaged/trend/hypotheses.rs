//! The prior over trends. Each has odds of an effect ∝ e^(bx), and sizes ∝ 2^(cx − γu).

use std::array::from_fn;
use std::sync::LazyLock;

use super::ladder::{self, Rung, SHAPES};
use super::side::{Place, Side};
use crate::code::averaged::block::Tile;
use crate::code::averaged::prior::Constants;
use crate::numeric::gamma::ln_gamma;

/// The log-odds of the share of effects over all features: close where a panel can tell them apart.
const LEVELS: Tile =
    [-9.5, -8.0, -6.6, -5.4, -4.4, -3.6, -2.9, -2.3, -1.8, -1.3, -0.8, -0.3, 0.3, 0.9, 1.7, 2.8];

/// The values of b and of c above 0, each with its weight against 0. Their negatives have the same.
const SLOPES: [(f64, f64); 4] = [(0.4, 0.14), (0.9, 0.14), (1.7, 0.08), (3.2, 0.04)];
const GROWTHS: [(f64, f64); 1] = [(0.35, 0.15)];

/// The mean size at the centre is log-normal, with this median and spread, over these octaves from 1.
const MEAN_SIZE: [f64; 2] = [2.5, 0.55];
const OCTAVES: u8 = 4;

/// How large effects are at each place.
#[derive(Clone, Copy, Debug)]
pub(super) struct SizeTrend {
    pub shape: usize,
    /// log₂ of the mean size at the centre, in standard errors.
    octaves: f64,
    /// c.
    growth: f64,
    /// γ: 0 if effects scale with the standard error, and 1 if they do not.
    absolute: f64,
    pub weight: f64,
}

impl SizeTrend {
    pub fn all(side: Option<&Side>) -> Vec<Self> {
        let variety = side.map_or(Place::default(), |side| side.variety);
        // Along precision itself, γ is the trend.
        let ranked = side.is_some_and(|side| side.has_covariate);
        let growths = around_zero(&GROWTHS, if ranked { variety.position } else { 0.0 });
        let mut all = Vec::new();
        for (absolute, scaling) in [(0.0, 1.0), (1.0, variety.error)] {
            for &(growth, growing) in &growths {
                for (shape, octaves, weight) in central_sizes(absolute > 0.0) {
                    let weight = scaling * growing * weight;
                    all.push(Self { shape, octaves, growth, absolute, weight });
                }
            }
        }
        all.retain(|trend| trend.weight > 0.0);
        all.sort_by_key(|trend| trend.shape);
        let total: f64 = all.iter().map(|trend| trend.weight).sum();
        all.into_iter().map(|trend| Self { weight: trend.weight / total, ..trend }).collect()
    }

    pub fn is_flat(&self) -> bool {
        self.growth == 0.0 && self.absolute == 0.0
    }

    #[inline(always)]
    pub fn at(&self, Place { position, error }: Place) -> &'static Rung {
        ladder::rung(self.shape, self.octaves + self.growth * position - self.absolute * error)
    }
}

/// Each shape and log₂ of its mean size at the centre, with their weight.
fn central_sizes(are_absolute: bool) -> impl Iterator<Item = (usize, f64, f64)> {
    let usual = SHAPES.into_iter().enumerate().flat_map(|(shape, (weight, _))| {
        let steps = if shape == ladder::NARROW { 4 } else { 2 };
        (0..OCTAVES * steps).map(move |step| f64::from(step) / f64::from(steps)).map(
            move |octaves| {
                let deviation = (octaves.exp2() / MEAN_SIZE[0]).ln() / MEAN_SIZE[1];
                (shape, octaves, 2.0 / f64::from(steps) * weight * (-deviation.powi(2) / 2.0).exp())
            },
        )
    });
    // Effects that just show in the poorest features are huge in precise ones.
    let huge = (4..=14).filter(move |_| are_absolute);
    usual.chain(huge.map(|octaves| (ladder::HALF_NORMAL, f64::from(octaves), 0.02)))
}

/// How common effects are at each position, for one b and every level.
#[derive(Clone, Debug)]
pub(super) struct ShareTrend {
    pub slope: f64,
    /// The odds of an effect at position 0.
    odds: Tile,
    pub weight: f64,
}

impl ShareTrend {
    /// `positions` has each one's share of the features.
    pub fn all(side: Option<&Side>, positions: &[(f64, f64)]) -> Vec<Self> {
        let trend = |(slope, weight)| {
            let odds = SHARES.map(|level| central_odds(level, slope, positions));
            Self { slope, odds, weight }
        };
        let variety = side.map_or(0.0, |side| side.variety.position);
        around_zero(&SLOPES, variety).into_iter().map(trend).collect()
    }

    pub fn at(&self, position: f64) -> Tile {
        let factor = (self.slope * position).exp();
        self.odds.map(|odds| share(odds * factor))
    }
}

/// The shares of effects over all features.
pub(super) static SHARES: LazyLock<Tile> = LazyLock::new(|| LEVELS.map(|level| share(level.exp())));

/// The probability of each of the [`SHARES`], under the averaged code's prior for π0.
pub(super) fn level_weights(&Constants { all_null, sparse, beta, .. }: &Constants) -> Tile {
    let (levels, last) = (*SHARES, LEVELS.len() - 1);
    let weights: Tile = from_fn(|k| {
        let density = |[a, b]: [f64; 2]| {
            let constant = (ln_gamma(a + b) - ln_gamma(a) - ln_gamma(b)).exp();
            constant * (1.0 - levels[k]).powf(a) * levels[k].powf(b)
        };
        let (below, above) = (k.saturating_sub(1), last.min(k + 1));
        let width = (LEVELS[above] - LEVELS[below]) / (above - below) as f64;
        width * (sparse[0] * density([sparse[1], 1.0]) + (1.0 - sparse[0]) * density(beta))
    });
    let total: f64 = weights.iter().sum();
    weights.map(|weight| (1.0 - all_null) * weight / total)
}

/// The odds at position 0 with which a `slope` gives this `level` over all features.
///
/// Were the level free to move with the slope, a slope could win by filling a gap between levels.
pub(super) fn central_odds(level: f64, slope: f64, positions: &[(f64, f64)]) -> f64 {
    let factors: Vec<_> = positions.iter().map(|&(x, part)| ((slope * x).exp(), part)).collect();
    // The level is concave in the odds, so Newton's steps rise to the root from 0.
    let (mut odds, mut step) = (0.0, 1.0);
    while step > 1e-13 * odds {
        let (mut short, mut rate) = (level, 0.0);
        for (factor, part) in &factors {
            let null = (1.0 + odds * factor).recip();
            short -= part * odds * factor * null;
            rate += part * factor * null * null;
        }
        step = short / rate;
        odds += step;
    }
    odds
}

#[inline(always)]
pub(super) fn share(odds: f64) -> f64 {
    odds / (1.0 + odds)
}

/// 0 and the `values` of either sign, whose weights count for this `variety` and sum to 1.
fn around_zero(values: &[(f64, f64)], variety: f64) -> Vec<(f64, f64)> {
    let others = values.iter().filter(|_| variety > 0.0);
    let others = others.flat_map(|&(value, weight)| [value, -value].map(|v| (v, variety * weight)));
    let all: Vec<_> = [(0.0, 1.0)].into_iter().chain(others).collect();
    let total: f64 = all.iter().map(|each| each.1).sum();
    all.into_iter().map(|(value, weight)| (value, weight / total)).collect()
}
