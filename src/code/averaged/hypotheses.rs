//! The hypotheses that one panel weighs: each distribution of effects, with each value of π0.

use std::sync::Arc;

use super::lattice::Lattice;
use super::prior::{Constants, Prior, Sizes, TAIL_MEDIAN};
use crate::numeric::ln_sum;

/// From about this many effective features on, a panel can tell when no distribution fits it.
const LARGE: f64 = 300.0;

/// The finer distributions have a weight of e^(−this / N) beside the others, and are left out
/// while that is negligible.
const FINE: f64 = 1500.0;
const LEAST_FOR_FINE: f64 = 100.0;

/// The share of the effects on the rarer side: where they are lopsided, and in finer distributions.
const RARE: f64 = 0.02;
const FINE_RARE: f64 = 0.2;

/// A prior, laid out for a number of features.
#[derive(Clone, Debug)]
pub(super) struct Hypotheses {
    pub prior: Arc<Prior>,
    /// τ, the power to which each feature's likelihood is raised.
    pub power: f64,
    /// Those with the same sizes are next to each other. Their weights sum to 1.
    pub distributions: Vec<Distribution>,
    pub lattice: Lattice,
}

/// A distribution of signed effects: some [`Sizes`], and some of the tail on both sides alike.
#[derive(Clone, Copy, Debug)]
pub(super) struct Distribution {
    /// The number of its sizes in the prior.
    pub sizes: usize,
    pub tail_share: f64,
    /// The share of the rest that lies on the first side of the null.
    pub balance: f64,
    pub typical_size: f64,
    /// The logarithm of its prior probability.
    pub ln_weight: f64,
}

impl Hypotheses {
    /// All of them, for `size` features that each count with this `power`.
    pub fn new(
        prior: &Arc<Prior>,
        size: f64,
        power: f64,
        is_signed: bool,
        range: [f64; 2],
    ) -> Self {
        let effective = size * power;
        let fine = if effective > LEAST_FOR_FINE { (-FINE / effective).exp() } else { 0.0 };
        let Constants { all_null, sparse, beta, lopsided, .. } = prior.constants;
        let mut balances = vec![if is_signed { (0.5, 1.0 - lopsided) } else { (1.0, 1.0) }];
        // Correlated noise shifts all statistics one way, which must not pass for lopsided effects.
        let rare = power * RARE + (1.0 - power) * FINE_RARE;
        for (rare, weight) in [(rare, lopsided / 2.0), (FINE_RARE, fine / 4.0)] {
            balances
                .extend([(rare, weight), (1.0 - rare, weight)].into_iter().filter(|_| is_signed));
        }
        let mut distributions = Vec::new();
        for (number, sizes) in prior.sizes.iter().enumerate() {
            for &(balance, weight) in &balances {
                let weight = weight * sizes.weight * if sizes.is_fine { fine } else { 1.0 };
                if weight > 0.0 {
                    distributions.push(Distribution::new(prior, number, size, balance, weight));
                }
            }
        }
        let ln_total = ln_sum(distributions.iter().map(|each| each.ln_weight));
        distributions.iter_mut().for_each(|each| each.ln_weight -= ln_total);
        // A large panel leans to the null, so that among misfits one that overstates π0 wins.
        let lean = (effective / LARGE - 1.0).max(0.0);
        let betas = [(1.0 - sparse[0], beta), (sparse[0], [sparse[1], 1.0])];
        let lattice =
            Lattice::new(effective, range, all_null, &betas.map(|(w, [a, b])| (w, [a + lean, b])));
        Self { prior: prior.clone(), power, distributions, lattice }
    }

    /// One broad distribution, for features that each count in full, and a flat prior for π0.
    pub fn broad(prior: &Arc<Prior>, size: f64, is_signed: bool, range: [f64; 2]) -> Self {
        let balance = if is_signed { 0.5 } else { 1.0 };
        let distributions = vec![Distribution::new(prior, prior.broad, size, balance, 1.0)];
        let lattice = Lattice::new(size, range, 0.0, &[(1.0, [1.0, 1.0])]);
        Self { prior: prior.clone(), power: 1.0, distributions, lattice }
    }

    /// Whether weighing them all is quicker than searching for those that count.
    pub fn are_few(&self) -> bool {
        self.lattice.prevalences.len() <= 16
    }

    /// The logarithm of the weight at a `point` of the lattice, where Σⱼ ln m(tⱼ) is this `sum`.
    pub fn ln_weight(&self, distribution: &Distribution, point: usize, sum: f64) -> f64 {
        distribution.ln_weight + self.lattice.ln_weights[point] + self.power * sum
    }

    pub fn sizes(&self, distribution: &Distribution) -> &Sizes {
        &self.prior.sizes[distribution.sizes]
    }
}

impl Distribution {
    fn new(prior: &Prior, sizes: usize, features: f64, balance: f64, weight: f64) -> Self {
        // A fixed share would promise a large panel many huge effects, and far nulls would pass.
        let usual = prior.constants.tail_share * (LARGE / features).min(1.0);
        let tail_share = prior.sizes[sizes].tail_share.unwrap_or(usual);
        let typical_size = (1.0 - tail_share) * prior.sizes[sizes].mean + tail_share * TAIL_MEDIAN;
        Self { sizes, tail_share, balance, typical_size, ln_weight: weight.ln() }
    }

    /// The weight of its sizes on each side.
    pub fn side_shares(&self) -> [f64; 2] {
        [self.balance, 1.0 - self.balance].map(|share| share * (1.0 - self.tail_share))
    }
}

/// m = 1 − α + α a.
#[inline(always)]
pub(super) fn mixed(prevalence: f64, ratio: f64) -> f64 {
    (1.0 - prevalence) + prevalence * ratio
}
