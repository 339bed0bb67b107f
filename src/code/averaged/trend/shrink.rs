//! The posterior of each z score's mean, under the distribution that the others show at its place.

use std::array::from_fn;
use std::borrow::Cow;
use std::sync::LazyLock;

use super::census::{corner_weights, corners};
use super::ladder::{SPANS, Sizes, band, neighbours};
use super::{Expectations, Trend, place, share};
use crate::numeric::elementary::exp;
use crate::numeric::orthonormal::dot;
use crate::numeric::{parallel, vectorised};

/// The posterior is worked out at points this far apart, and at this many on either side of z.
const STEP: f64 = 0.5;
const REACH: usize = 12;

const OFFSETS: [f64; 2 * REACH] = {
    let (mut offsets, mut point) = ([0.0; 2 * REACH], 0);
    while point < 2 * REACH {
        (offsets[point], point) = (STEP * (point as f64 - REACH as f64), point + 1);
    }
    offsets
};

/// The prior is laid out ahead for a z of fewer steps than this.
const NEAR: usize = 48;
const LINE: usize = NEAR + 2 * REACH;

static LINE_POINTS: LazyLock<[Point; LINE]> =
    LazyLock::new(|| from_fn(|point| Point::at(STEP * (point as f64 - REACH as f64))));

/// The normal likelihood at each offset, of a z that lies on a point.
static BELL: LazyLock<[f64; 2 * REACH]> = LazyLock::new(|| OFFSETS.map(likelihood));

/// What is believed of the mean of one z score, turned so that z is positive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shrunken {
    /// The probability that there is no effect.
    pub null: f64,
    /// If there is one: its mean, and the probability that its sign is not z's.
    pub mean: f64,
    pub opposed: f64,
    /// The point nearest to z, the masses of the points around it, and their sum.
    nearest: f64,
    masses: [f64; 2 * REACH],
    alternative: f64,
}

/// `finish(feature, kept, posterior)` for so many `features`, which as witnesses have this `power`.
/// `score` gives the size of each one's z, and what is to be kept beside it.
/// `below` has a number of other scores, and the size that they are known to be under.
/// `revise(feature, null)` has the last word on the probability of no effect.
pub(crate) fn shrink<K, T: Send>(
    features: usize,
    score: impl Fn(usize) -> (f64, K) + Sync,
    below: Option<(usize, f64)>,
    trend: Option<&Trend>,
    power: f64,
    revise: impl Fn(usize, f64) -> f64 + Sync,
    finish: impl Fn(usize, K, &Shrunken) -> T + Sync,
) -> Vec<T> {
    let bands = parallel::tabulate(features, |feature| band(score(feature).0));
    let side = trend.map(|trend| &trend.side);
    // The code may have learned from the very same witnesses.
    let expectations = match trend.filter(|trend| trend.bands == bands) {
        Some(trend) => Cow::Borrowed(&trend.fitted[0]),
        None => Cow::Owned(Expectations::learn(side, &bands, below, power).1),
    };
    let line = |sizes: &Sizes| LINE_POINTS.each_ref().map(|point| point.mass(sizes));
    let corners = corners(side);
    let lines = expectations.outlooks.iter().flat_map(|each| each.corner_sizes().take(corners));
    let lines: Vec<[f64; LINE]> = lines.map(line).collect();
    parallel::tabulate(features, |feature| {
        let (outlook, place) = (expectations.of(feature), place(side, feature));
        let ((z, kept), revise) = (score(feature), |null| revise(feature, null));
        let lines = &lines[corners * expectations.groups[feature] as usize..][..corners];
        let posterior = vectorised(
            #[inline(always)]
            || {
                let (steps, mut prior) = ((z / STEP + 0.5).floor(), [0.0; 2 * REACH]);
                if steps < NEAR as f64 {
                    for (line, weight) in lines.iter().zip(corner_weights(place)) {
                        let line = &line[steps as usize..][..2 * REACH];
                        prior.iter_mut().zip(line).for_each(|(sum, mass)| *sum += weight * mass);
                    }
                } else {
                    let sizes = outlook.sizes(place);
                    prior = OFFSETS.map(|offset| Point::at(STEP * steps + offset).mass(&sizes));
                }
                Shrunken::new(z, STEP * steps, share(outlook.odds(place)), prior, revise)
            },
        );
        finish(feature, kept, &posterior)
    })
}

impl Shrunken {
    /// The probability on either side of the interval.
    pub const OUTSIDE: f64 = 0.025;

    /// `masses` are the prior's, at the points around the one that is `nearest` to `z`.
    #[inline(always)]
    fn new(
        z: f64,
        nearest: f64,
        prevalence: f64,
        mut masses: [f64; 2 * REACH],
        revise: impl Fn(f64) -> f64,
    ) -> Self {
        // Off a point by d, the bell is tilted by a constant factor at each step.
        let (gap, centre) = (nearest - z, (nearest / STEP).min(1e6) as usize);
        let (tilt, first) = (exp(-gap * STEP), exp(-gap * (gap / 2.0 + OFFSETS[0])));
        let square = tilt * tilt;
        let mut tilts = [1.0, tilt, square, square * tilt].map(|tilt| first * tilt);
        for (masses, bell) in masses.as_chunks_mut::<4>().0.iter_mut().zip(BELL.as_chunks::<4>().0)
        {
            for lane in 0..4 {
                masses[lane] *= bell[lane] * tilts[lane];
                tilts[lane] *= square * square;
            }
        }
        let (alternative, moment) = (dot(&masses, &[1.0; 2 * REACH]), dot(&masses, &OFFSETS));
        // The point at 0 counts for either side.
        let below = |zero: usize| masses[..zero].iter().sum::<f64>() + masses[zero] / 2.0;
        let opposed = REACH.checked_sub(centre).map_or(0.0, below) / alternative;
        let mean = nearest + moment / alternative;
        let null = (1.0 - prevalence) * likelihood(z.min(40.0));
        let null = revise(null / (null + prevalence * alternative).max(f64::MIN_POSITIVE));
        Self { null, mean, opposed, nearest, masses, alternative }
    }

    /// The central 95% interval, the null's share included.
    pub fn interval(&self) -> [f64; 2] {
        let &Self { null, opposed, nearest, ref masses, alternative, .. } = self;
        // Each point's mass is spread evenly over its step, and the null's lies at 0.
        let quantile = |probability: f64| {
            let below_null = (1.0 - null) * opposed;
            if (below_null..=below_null + null).contains(&probability) {
                return 0.0;
            }
            let passed = if probability < below_null { 0.0 } else { null };
            let (mut left, mut point) = ((probability - passed) / (1.0 - null) * alternative, 0);
            while point + 1 < 2 * REACH && left > masses[point] {
                (left, point) = (left - masses[point], point + 1);
            }
            nearest + OFFSETS[point] + STEP * (left / masses[point] - 0.5)
        };
        [Self::OUTSIDE, 1.0 - Self::OUTSIDE].map(quantile)
    }
}

#[inline(always)]
fn likelihood(distance: f64) -> f64 {
    exp(-distance * distance / 2.0)
}

/// A step around a signed effect: the first of two entries of [`Sizes`], and their weights in its
/// probability. The density runs straight between the points of the grid.
struct Point(usize, [f64; 2]);

impl Point {
    fn at(effect: f64) -> Self {
        let (k, [low, high]) = neighbours(effect.abs());
        let upper = ((effect.abs() - low) / (high - low)).min(1.0);
        Self(k, [STEP * (1.0 - upper) / SPANS[k], STEP * upper / SPANS[k + 1]])
    }

    fn mass(&self, sizes: &Sizes) -> f64 {
        let &Self(k, [lower, upper]) = self;
        lower * sizes[k] + upper * sizes[k + 1]
    }
}
