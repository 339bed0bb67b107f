//! The posterior over trends, and what it leads one to expect of a feature that is left out.

use std::array::from_fn;

use super::census::{Cell, Census, corner_weights, corners};
use super::hypotheses::{SHARES, ShareTrend, SizeTrend, central_odds, level_weights, share};
use super::ladder::{MARGINAL_BAND, Rung, Sizes, shares_below};
use super::likelihood::{by_rung, ln_likelihoods, mixed};
use super::side::{Place, Side};
use crate::code::averaged::block::{TILE, Tile};
use crate::code::averaged::predictive::Features;
use crate::code::averaged::prior::DEFAULT;
use crate::numeric::elementary::exp;
use crate::numeric::orthonormal::dot;
use crate::numeric::power::Power;
use crate::numeric::{parallel, vectorised};

/// More witnesses than this would resolve the gaps between hypotheses, and take them for trends.
const MOST_WITNESSES: f64 = 2000.0;

/// A weight this many nats below the greatest is lost in rounding. Leaving a feature out can lift
/// it by as many again, times the power.
const NEGLIGIBLE: f64 = 28.0;

/// The weights of all hypotheses that have any.
#[derive(Clone, Debug)]
pub(super) struct Posterior {
    shares: Vec<ShareTrend>,
    /// Each trend of sizes, with the weights of the levels under each trend of shares.
    weights: Vec<(SizeTrend, Vec<(usize, Tile)>)>,
    all_null: f64,
    corners: usize,
    positions: Vec<(f64, f64)>,
    inverse_power: Power,
}

/// What the other features lead one to expect of those in one group.
#[derive(Clone, Debug)]
pub(super) struct Outlook {
    /// The odds of an effect at position 0, and the mean of b. With a mean over the odds instead,
    /// a slope that nothing speaks for would favour a feature that stands alone.
    odds: f64,
    slope: f64,
    /// The probability that sizes have a trend.
    pub size_trend: f64,
    /// At each corner of the cell: the sizes, and a in the marginal band.
    corners: [(Sizes, f64); 4],
}

impl Posterior {
    /// `power` is τ. Correlation blurs a trend far less than a level, so witnesses count for √τ.
    pub fn new(
        census: &Census,
        below: Option<(usize, f64)>,
        side: Option<&Side>,
        power: f64,
    ) -> Self {
        let (unseen, bands) =
            below.map_or((0.0, None), |(count, cut)| (count as f64, Some(shares_below(cut))));
        let power = power.sqrt().min(MOST_WITNESSES / (census.groups.len() as f64 + unseen));
        let positions = census.positions();
        let shares = ShareTrend::all(side, &positions);
        let ln_levels = level_weights(&DEFAULT.constants).map(f64::ln);
        let at_cell =
            |cell: &Cell| shares.iter().map(|trend| trend.at(cell.mean.position)).collect();
        let prevalences: Vec<Vec<Tile>> = census.cells.iter().map(at_cell).collect();
        let weigh = |(&sizes, mut sums): (&SizeTrend, Vec<Tile>)| {
            if let Some(bands) = bands {
                let ratios = sizes.at(Place::default()).ratios;
                let mixed =
                    mixed(&SHARES, bands.iter().zip(ratios).map(|(share, a)| share * a).sum());
                sums[0].iter_mut().zip(mixed).for_each(|(sum, m)| *sum += unseen * m.ln());
            }
            let ln_weights = sums.into_iter().zip(&shares);
            let ln_weights = ln_weights.map(|(ln_likelihoods, share)| -> Tile {
                let ln_prior = (sizes.weight * share.weight).ln();
                from_fn(|level| ln_prior + ln_levels[level] + power * ln_likelihoods[level])
            });
            (sizes, ln_weights.enumerate().collect::<Vec<_>>())
        };
        let work = 16 * census.cells.len() * shares.len() * TILE;
        let trends = SizeTrend::all(side);
        let of_shape = |alike: &[SizeTrend]| -> Vec<_> {
            alike.iter().zip(ln_likelihoods(census, &prevalences, alike)).map(weigh).collect()
        };
        let by_shape = trends.chunk_by(|a, b| a.shape == b.shape).collect();
        let mut weights: Vec<_> =
            parallel::map_sized(work, by_shape, of_shape).into_iter().flatten().collect();

        let highest = |tile: &Tile| tile.iter().copied().fold(f64::MIN, f64::max);
        let top = weights
            .iter()
            .flat_map(|each| &each.1)
            .fold(f64::MIN, |top, each| top.max(highest(&each.1)));
        weights.retain_mut(|(_, weights)| {
            weights
                .retain(|(_, ln_weights)| highest(ln_weights) > top - NEGLIGIBLE * (1.0 + power));
            // A floor keeps the products clear of slow subnormal numbers.
            weights
                .iter_mut()
                .flat_map(|each| &mut each.1)
                .for_each(|w| *w = exp((*w - top).max(-200.0)));
            !weights.is_empty()
        });
        let all_null = (DEFAULT.constants.all_null.ln() - top).min(300.0).exp();
        let corners = corners(side);
        Self {
            shares,
            weights,
            all_null,
            corners,
            positions,
            inverse_power: Power::new(-power, 1e-18),
        }
    }

    /// The outlook of each group of a `census`.
    pub fn outlooks(&self, census: &Census, features: Features) -> Vec<Outlook> {
        let of_cell = |cell: &Cell| {
            let at_cell: Vec<Tile> =
                self.shares.iter().map(|trend| trend.at(cell.mean.position)).collect();
            let rungs = by_rung(self.weights.iter().map(|each| &each.0), cell);
            let left_out = |band| (features == Features::Fitted).then_some(band);
            let outlook =
                |&(band, _): &(usize, f64)| self.outlook(cell, &at_cell, &rungs, left_out(band));
            cell.counts.iter().map(outlook).collect::<Vec<_>>()
        };
        let work = self.weights.len() * self.shares.len() * TILE;
        parallel::map_sized(work, census.cells.iter().collect(), of_cell).concat()
    }

    /// Dividing each weight by a witness's own m, to the power, leaves it out exactly.
    fn outlook(
        &self,
        cell: &Cell,
        prevalences: &[Tile],
        rungs: &[(&Rung, usize)],
        left_out: Option<usize>,
    ) -> Outlook {
        let (levels, mut corners) = (*SHARES, [([0.0; _], 0.0); 4]);
        let [mut total, mut effects, mut slope, mut size_trend] = [self.all_null, 0.0, 0.0, 0.0];
        vectorised(
            #[inline(always)]
            || {
                let [mut totals, mut slopes] = [[0.0; TILE]; 2];
                let (mut factors, mut last) = (prevalences.to_vec(), f64::NAN);
                for &(rung, trend) in rungs {
                    let (sizes, weights) = &self.weights[trend];
                    let ratio = left_out.map_or(1.0, |band| rung.ratios[band]);
                    if std::mem::replace(&mut last, ratio) != ratio {
                        for (factors, prevalences) in factors.iter_mut().zip(prevalences) {
                            *factors = self.inverse_power.of(mixed(prevalences, ratio));
                        }
                    }
                    let mut masses = [0.0; TILE];
                    for (share, weights) in weights {
                        let (factors, slope) = (&factors[*share], self.shares[*share].slope);
                        for level in 0..TILE {
                            let weight = weights[level] * factors[level];
                            masses[level] += weight;
                            slopes[level] += weight * slope;
                        }
                    }
                    (0..TILE).for_each(|level| totals[level] += masses[level]);
                    let mass = dot(&masses, &levels);
                    effects += mass;
                    size_trend += if sizes.is_flat() { 0.0 } else { mass };
                    for ((sums, marginal), corner) in
                        corners.iter_mut().zip(cell.corners()).take(self.corners)
                    {
                        let rung = sizes.at(corner);
                        add(sums, mass, &rung.sizes);
                        *marginal += mass * rung.ratios[MARGINAL_BAND];
                    }
                }
                total += totals.iter().sum::<f64>();
                slope = dot(&slopes, &levels) / effects;
            },
        );
        Outlook {
            odds: central_odds(effects / total, slope, &self.positions),
            slope,
            size_trend: (size_trend / effects).min(1.0),
            corners: corners
                .map(|(sizes, ratio): (Sizes, _)| (sizes.map(|p| p / effects), ratio / effects)),
        }
    }
}

impl Outlook {
    /// The odds of an effect at a `place` in the group's cell.
    #[inline(always)]
    pub fn odds(&self, place: Place) -> f64 {
        self.odds * exp(self.slope * place.position)
    }

    /// The distribution of its size there.
    #[inline(always)]
    pub fn sizes(&self, place: Place) -> Sizes {
        let mut sizes = [0.0; _];
        for ((corner, _), weight) in self.corners.iter().zip(corner_weights(place)) {
            add(&mut sizes, weight, corner);
        }
        sizes
    }

    /// The same at each corner.
    pub fn corner_sizes(&self) -> impl Iterator<Item = &Sizes> {
        self.corners.iter().map(|corner| &corner.0)
    }

    /// What a list gains there by a higher threshold: the odds of an effect at its margin.
    pub fn marginal_odds(&self, place: Place) -> f64 {
        let ratios =
            self.corners.iter().zip(corner_weights(place)).map(|(at, weight)| weight * at.1);
        /// Past these odds most effects are listed already, and a higher threshold finds few more.
        const SATED: f64 = 3.0;
        SATED * share(self.odds(place) / SATED) * ratios.sum::<f64>()
    }
}

#[inline(always)]
fn add(sums: &mut Sizes, weight: f64, sizes: &Sizes) {
    sums.iter_mut().zip(sizes).for_each(|(sum, size)| *sum += weight * size);
}
