//! Parametric families {g_θ} for one feature's statistic (section II).

mod bands;
mod bulk;
mod censored;
mod chi_square;
mod conditional_binomial;
mod designs;
mod families;
mod fisher;
mod normal;
mod shape;
mod student;
pub(crate) mod tails;

use std::ops::RangeInclusive;

use dyn_clone::DynClone;

pub(crate) use bands::{Band, DF_NODES};
pub(crate) use bulk::Bulk;
pub(crate) use censored::Censored;
pub use chi_square::NoncentralChiSquare;
pub use conditional_binomial::ConditionalBinomial;
pub use designs::Designs;
pub(crate) use families::Families;
pub use fisher::NoncentralF;
pub use normal::{AbsoluteNormal, Normal};
pub use shape::FamilyShape;
pub(crate) use student::two_sided_p;
pub use student::{AbsoluteT, NoncentralT};
pub use tails::Alternative;

use crate::error::{Result, require};

/// The largest magnitude of a statistic that the coders accept.
pub const MAX_STATISTIC: f64 = 1e100;

/// The distributions g_θ of one feature's statistic, free of nuisance parameters.
///
/// Only [`ln_density`](Self::ln_density) is required, and a family with nothing more gets every
/// code. The methods down to [`theta_at`](Self::theta_at) complete the *model*. The four after them
/// are *promises* about it, which let a fit save work. A fit trusts them, so a false one changes
/// answers; [`Coder::plain`](crate::Coder::plain) merges no features on their word, and so checks
/// them.
///
/// A [`Fit`](crate::Fit) stores a copy of its families, so a family must be `Clone`.
///
/// The search for θ takes each statistic's likelihood to have at most one peak on either side of
/// the null. It needs no derivatives, and copes with kinks.
///
/// ```
/// use mdl_fdr::{Coder, Family};
///
/// /// A waiting time whose rate is e^θ.
/// #[derive(Clone)]
/// struct Exponential;
///
/// impl Family for Exponential {
///     fn ln_density(&self, time: f64, theta: f64) -> f64 {
///         theta - theta.exp() * time
///     }
/// }
///
/// let fit = Coder::approximate(&[0.9, 1.2, 0.4, 18.0, 22.0], &Exponential)?;
/// assert!((fit.theta() + 20.0_f64.ln()).abs() < 1e-9);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
pub trait Family: DynClone + Send + Sync + 'static {
    /// ln g_θ(stat): the natural logarithm of the normalised density or probability.
    fn ln_density(&self, stat: f64, theta: f64) -> f64;

    /// θ₀, the parameter under the null hypothesis; 0 by default.
    fn null(&self) -> f64 {
        0.0
    }

    /// Θ, the parameter space; the whole line by default.
    fn range(&self) -> RangeInclusive<f64> {
        f64::NEG_INFINITY..=f64::INFINITY
    }

    /// Whether the statistic is a possible outcome. The coders refuse one that is not.
    fn admits(&self, _stat: f64) -> bool {
        true
    }

    /// The p-value of a statistic under the family's own null, if it is known. With it, the
    /// family's lists are calibrated on the null; see [`Fit::q_values`](crate::Fit::q_values).
    fn p_value(&self, _stat: f64, _alternative: Alternative) -> Option<f64> {
        None
    }

    /// For a discrete family, all the p-values above 1e-15 that it can give, in rising order.
    /// A list then counts no null where none can be, and finds more.
    fn attainable_p_values(&self, _alternative: Alternative) -> Option<Vec<f64>> {
        None
    }

    /// The θ that lies a signed number of standard errors from the null.
    ///
    /// This is the averaged code's unit of effect. By default one unit is measured for all
    /// features, so give it when their designs differ much in precision. The code then
    /// also learns how effects vary with precision.
    fn theta_at(&self, _standard_errors: f64) -> Option<f64> {
        None
    }

    /// Promises to write ln g_θ(stat) − ln g_θ₀(stat) to `out`: all the `stats` at the first θ,
    /// then all at the second, and so on.
    fn ln_ratios(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        for (j, &stat) in stats.iter().enumerate() {
            let null = self.ln_density(stat, self.null());
            for (k, &theta) in thetas.iter().enumerate() {
                out[k * stats.len() + j] = self.ln_density(stat, theta) - null;
            }
        }
    }

    /// Promises a statistic with the same likelihood as this one, such as |t| for t.
    fn fold(&self, stat: f64) -> f64 {
        stat
    }

    /// Roughly how many standard deviations a folded statistic lies above the null's centre.
    ///
    /// Giving it promises that it rises with the statistic, that the likelihood ratio is monotone
    /// in the statistic, and that the density is as smooth on this scale as a normal one. The
    /// coders then replace many close statistics by a few weighted ones, without loss.
    fn normal_score(&self, _stat: f64) -> Option<f64> {
        None
    }

    /// Promises that the families of a fit with equal shapes are one family, but for a rescaling of
    /// θ about 0 that [`theta_at`](Self::theta_at) shows. Their features then share their work.
    fn shape(&self) -> Option<FamilyShape> {
        None
    }
}

dyn_clone::clone_trait_object!(Family);

/// Refuses degrees of freedom or a scale that no arithmetic could follow.
pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64> {
    require((1e-150..=1e150).contains(&value), name, value, "between 1e-150 and 1e150")?;
    Ok(value)
}

/// Replaces each entry of [`Family::ln_ratios`]'s table by `update(entry, stat, θ)`.
#[inline(always)]
fn fill_rows(
    stats: &[f64],
    thetas: &[f64],
    out: &mut [f64],
    update: impl Fn(f64, f64, f64) -> f64,
) {
    if let [stat] = *stats {
        return out
            .iter_mut()
            .zip(thetas)
            .for_each(|(out, &theta)| *out = update(*out, stat, theta));
    }
    for (row, &theta) in out.chunks_mut(stats.len().max(1)).zip(thetas) {
        row.iter_mut().zip(stats).for_each(|(out, &stat)| *out = update(*out, stat, theta));
    }
}

/// The standard error of θ, if a `family` gives one.
pub(crate) fn stated_error(family: &dyn Family) -> Option<f64> {
    family.theta_at(1.0).map(|theta| (theta - family.null()).abs())
}
