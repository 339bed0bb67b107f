//! A feature's effect with its standard error: whether it exceeds a size, and its posterior.

use super::{Alternative, Direction};
use crate::code::averaged::Shrunken;
use crate::family::{MAX_STATISTIC, two_sided_p};
use crate::numeric::elementary::{exp_m1, ln_1p};
use crate::numeric::{lesser, vectorised};

/// The z up to which the heavy tails of a null t are allowed for.
const KNEE: f64 = 2.5;

/// An estimate whose error, in standard errors, has Student's distribution.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// The size of the effect and its standard error. Either is NaN if the input does not tell it.
    pub size: f64,
    pub error: f64,
    /// Their ratio, which is known even so.
    pub t: f64,
    /// ∞ for a normal error.
    pub df: f64,
    pub direction: Option<Direction>,
    /// Whether it comes from a p-value, which may hide a t with few df.
    pub is_implied: bool,
}

/// What is believed of one feature's effect, in its own units. NaN where the input cannot say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Belief {
    /// The posterior mean, and the ends of a 95% interval.
    pub effect: [f64; 3],
    pub false_sign_rate: f64,
}

impl Belief {
    pub const NONE: Self = Self { effect: [f64::NAN; 3], false_sign_rate: f64::NAN };
}

impl Estimate {
    /// The estimate as a z score: one that is as extreme, by the approximation of Wallace (1959), up
    /// to [`KNEE`]. Beyond, it grows as t does, since a large effect is still known to a few errors.
    pub fn z(&self) -> f64 {
        let t = self.t.min(MAX_STATISTIC);
        if self.df.is_infinite() {
            return t;
        }
        let [knee] = if t < KNEE { [t] } else { self.t_at([KNEE]) };
        let near = t.min(knee);
        self.wallace() * ln_1p((near * near / self.df).min(1e300)).sqrt() + (t - near)
    }

    /// The inverse of [`z`](Self::z).
    fn t_at<const N: usize>(&self, mut scores: [f64; N]) -> [f64; N] {
        if self.df.is_finite() {
            let (df, per_unit) = (self.df, self.wallace().recip());
            vectorised(
                #[inline(always)]
                || {
                    for z in &mut scores {
                        let near = lesser(z.abs(), KNEE);
                        let t =
                            lesser((df * exp_m1((near * per_unit).powi(2))).sqrt(), MAX_STATISTIC);
                        *z = (t + (z.abs() - near)).copysign(*z);
                    }
                },
            );
        }
        scores
    }

    fn wallace(&self) -> f64 {
        self.df.sqrt() * (8.0 * self.df + 1.0) / (8.0 * self.df + 3.0)
    }

    fn sign(&self) -> f64 {
        Direction::sign(self.direction)
    }

    /// How many standard errors an effect of this `size` is.
    fn standardised(&self, size: f64) -> f64 {
        // An effect printed as 0 shows no standard error, and exceeds no size.
        if self.size == 0.0 && self.error.is_nan() { f64::INFINITY } else { size / self.error }
    }

    /// The p-value of the null that the effect's size is at most `least`: the chance of so large an
    /// estimate if it is just that (McCarthy and Smyth 2009).
    pub fn p_value_beyond(&self, least: f64, alternative: Alternative) -> f64 {
        let above = |t: f64| {
            Alternative::Greater.p_value(t, two_sided_p(t.abs().min(MAX_STATISTIC), self.df))
        };
        let (t, margin) = (self.t.min(MAX_STATISTIC), self.standardised(least));
        match alternative {
            Alternative::Greater => above(self.sign() * t - margin),
            Alternative::Less => above(-self.sign() * t - margin),
            _ => (above(t - margin) + above(t + margin)).min(1.0),
        }
    }

    /// The factor by which the standard error would grow were it estimated around an effect of the
    /// `null`'s size. It is then independent of a null t, and so may serve as side information.
    pub fn null_inflation(&self, null: f64) -> f64 {
        let margin = if null > 0.0 { self.standardised(null) } else { 0.0 };
        let t = (self.t - margin).clamp(-MAX_STATISTIC, MAX_STATISTIC);
        ((self.df + t * t) / (self.df + 1.0)).sqrt()
    }

    /// The `posterior` of the mean of its `z`, in the effect's units. The false sign rate is no less
    /// than the `lfdr`.
    pub fn belief(&self, z: f64, posterior: &Shrunken, lfdr: f64) -> Belief {
        let null = posterior.null.max(lfdr);
        let false_sign_rate = (null + (1.0 - null) * posterior.opposed).min(1.0);
        if self.error.is_nan() || self.error <= 0.0 {
            return self
                .direction
                .map_or(Belief::NONE, |_| Belief { false_sign_rate, ..Belief::NONE });
        }
        // A mean of z is the estimate itself, and one of 0 is no effect.
        let [low, high] = posterior.interval();
        let means = [posterior.mean, low, high, 0.0];
        let shifts = self.t_at(means.map(|mean| z - mean));
        let effect =
            |k: usize| if means[k] == 0.0 { 0.0 } else { self.size - self.error * shifts[k] };
        // A t with few df packs unlike effects into like z scores, which then pass for one size.
        // So where only p is known, an effect that is beyond doubt keeps its estimate.
        let trust = if self.is_implied { (10.0 * false_sign_rate).min(1.0) } else { 1.0 };
        let mean = (1.0 - posterior.null) * (self.size + trust * (effect(0) - self.size));
        let [mut low, mut high] = [1, 2].map(effect);
        let mut include = |value: f64| (low, high) = (low.min(value), high.max(value));
        include(mean);
        if false_sign_rate > Shrunken::OUTSIDE {
            include(0.0);
        }
        if self.is_implied && false_sign_rate < 0.5 {
            [self.size - self.error, self.size + self.error].into_iter().for_each(include);
        }
        let effect =
            if self.sign() > 0.0 { [mean, low, high] } else { [0.0 - mean, 0.0 - high, 0.0 - low] };
        let is_finite = effect.iter().all(|x| x.is_finite());
        Belief { effect: if is_finite { effect } else { Belief::NONE.effect }, false_sign_rate }
    }
}
