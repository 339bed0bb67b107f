//! From effects in standard errors to values of θ.

use crate::family::Bulk;
use crate::likelihood::{Likelihood, Merge};
use crate::numeric::{extremes, greater, lesser, parallel};
use crate::statistics::{Model, Statistics};

/// A smaller lean is the rounding of an even balance.
const LEAST_LEAN: f64 = 1e-9;

/// Turns effects into values of θ, each feature by its own design's standard error.
#[derive(Clone, Debug)]
pub(super) struct Scale {
    pub model: Model,
    pub range: [f64; 2],
    /// The standard error for families that give none.
    pub unit: f64,
}

impl Scale {
    #[inline(always)]
    pub fn theta(&self, family: &dyn Bulk, effect: f64) -> f64 {
        let mut thetas = [effect];
        self.thetas(family, &mut thetas);
        thetas[0]
    }

    /// Replaces each of some `effects` by its θ.
    #[inline(always)]
    pub fn thetas(&self, family: &dyn Bulk, effects: &mut [f64]) {
        family.shifts_at(effects, &|effect| self.measured_shift(effect * self.unit));
        for shift in effects {
            *shift = lesser(greater(self.model.null + *shift, self.range[0]), self.range[1]);
        }
    }

    /// Steps towards an end of the parameter space shrink with the room left, as on a log scale.
    fn measured_shift(&self, step: f64) -> f64 {
        let room = if step < 0.0 { self.model.low } else { self.model.high } - self.model.null;
        if room.is_normal() { -room * (-step / room).exp_m1() } else { step }
    }

    /// A typical `size` of effect, on the side to which the distributions `lean`.
    #[inline(always)]
    pub fn typical(&self, size: f64, lean: f64) -> f64 {
        size * self.sides()[0] * if lean < -LEAST_LEAN { -1.0 } else { 1.0 }
    }

    /// Whether a range that starts far out on the side with this `sign` still holds `theta` at its start.
    #[inline(always)]
    pub fn holds_back(&self, sign: f64, theta: f64) -> bool {
        theta == self.range[usize::from(sign < 0.0)] && self.range[0] < self.range[1]
    }

    /// The sides of the null on which θ may lie.
    #[inline(always)]
    pub fn sides(&self) -> &'static [f64] {
        match (self.range[0] < self.model.null, self.range[1] > self.model.null) {
            (true, true) => &[1.0, -1.0],
            (true, false) => &[-1.0],
            (false, _) => &[1.0],
        }
    }

    /// The share of the effects on each of those sides, if they `lean` so far to the first.
    #[inline(always)]
    pub fn side_shares(&self, lean: f64) -> impl Iterator<Item = f64> + Clone + use<> {
        let first = if self.is_signed() { 0.5 + lean } else { 1.0 };
        [first, 1.0 - first].into_iter().take(self.sides().len())
    }

    pub fn is_signed(&self) -> bool {
        self.sides().len() == 2
    }

    /// In standard errors, designs that differ only in scale are one, unless θ has a range.
    pub fn merge(&self) -> Merge {
        let unbounded = self.range.iter().all(|&end| end == 0.0 || end.is_infinite());
        if unbounded && self.model.null == 0.0 { Merge::Shapes } else { Merge::Designs }
    }
}

/// The unit of effect where families give none: for each feature the median of the others' measured
/// standard errors, rounded. It takes at most two values, and keeps the code legal.
pub(super) struct Units {
    pub usual: f64,
    /// The other value, and the features that take it.
    pub exceptions: Option<(f64, Vec<usize>)>,
    /// False where one statistic alone shows a standard error, and so has to go by its own.
    pub is_legal: bool,
}

impl Units {
    pub fn new(statistics: &Statistics) -> Self {
        let Statistics { families, model, .. } = statistics;
        let single = |usual, is_legal| Self { usual, exceptions: None, is_legal };
        let gives_none = |feature| families.of(feature).theta_at(1.0).is_none();
        if !gives_none(0) && parallel::filter(families.distinct(), gives_none).is_empty() {
            return single(1.0, true);
        }
        let errors = parallel::tabulate(statistics.len(), |feature| {
            Likelihood::new(statistics, feature).standard_error()
        });
        let rounded = |error: f64| ((16.0 * error.log2()).round() / 16.0).exp2();
        let mut measured: Vec<f64> = errors.iter().flatten().copied().collect();
        let count = measured.len();
        if count < 2 {
            let rooms = [model.null - model.low, model.high - model.null];
            let room = rooms.into_iter().filter(|room| room.is_normal()).reduce(f64::min);
            return single(measured.first().copied().or(room).map_or(1.0, rounded), count == 0);
        }
        let (_, &mut lower, above) = measured.select_nth_unstable_by(count / 2 - 1, f64::total_cmp);
        let (usual, other) = (rounded(lower), rounded(extremes(above).0));
        let takes_other =
            |&feature: &usize| errors[feature].map_or(count % 2 == 1, |error| error <= lower);
        let exceptions =
            (other != usual).then(|| (other, (0..statistics.len()).filter(takes_other).collect()));
        Self { usual, exceptions, is_legal: true }
    }
}
