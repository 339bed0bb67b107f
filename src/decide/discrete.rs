//! What discrete tests can give under the null.

use super::LARGE_P;

/// The null distributions of the p-values that can take only some values, summed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Discrete {
    /// The features' weight in all, and what of it is expected above [`LARGE_P`].
    pub weight: f64,
    pub large: f64,
    /// The probability in each narrow band of p, from the highest band down.
    chances: Vec<f64>,
}

impl Discrete {
    /// Below this p no list is in doubt, and every feature counts as continuous.
    const LEAST: f64 = 1e-12;

    /// There are 2⁸ bands to an octave, so a p-value counts as at most 0.4% more than it is.
    fn band(p: f64) -> usize {
        // The hair keeps a value such as ½ in one band, however it was rounded.
        let p = (p * (1.0 - 1e-9)).clamp(Self::LEAST, 1.0);
        ((1.0_f64.to_bits() - p.to_bits()) >> (52 - 8)) as usize
    }

    /// Adds this many `features` of one `weight`, whose p-values can take these rising values.
    pub fn add(&mut self, attainable: &[f64], features: f64, weight: f64) {
        let (mut below, mut large, per_weight) = (0.0, 0.0, weight.recip());
        let deepest = attainable.first().map_or(0, |least| Self::band(least * per_weight) + 1);
        self.chances.resize(self.chances.len().max(deepest), 0.0);
        for &p in attainable {
            let chance = p - std::mem::replace(&mut below, p);
            self.chances[Self::band(p * per_weight).min(deepest - 1)] += features * chance;
            large += if p > LARGE_P * (1.0 + 1e-9) { chance } else { 0.0 };
        }
        self.large += features * weight * large;
        self.weight += features * weight;
    }

    /// Adds the features of `another`.
    pub fn join(&mut self, another: Self) {
        self.chances.resize(self.chances.len().max(another.chances.len()), 0.0);
        self.chances.iter_mut().zip(another.chances).for_each(|(chance, more)| *chance += more);
        (self.weight, self.large) = (self.weight + another.weight, self.large + another.large);
    }

    /// How many of some p-values, of this `weight` in all, are expected up to each of some rising
    /// ones if all are null.
    pub fn expected(&self, weight: f64) -> impl FnMut(f64) -> f64 {
        let (mut chances, mut sum) = (&self.chances[..], 0.0);
        move |p| {
            if p < Self::LEAST {
                return weight * p;
            }
            let passed;
            (chances, passed) = chances.split_at(Self::band(p).min(chances.len()));
            sum += passed.iter().rev().sum::<f64>();
            (weight - self.weight).max(0.0) * p + sum
        }
    }
}
