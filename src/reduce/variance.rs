//! Variances shared across features: Smyth (2004), "Linear models and empirical Bayes methods for
//! assessing differential expression in microarray experiments".

use special::Gamma;

use super::estimate::Estimate;
use super::given::LARGEST_DF;
use super::linear::contrast::ContrastEstimate;
use crate::numeric::maximum::crossing;
use crate::numeric::{hypot, ln_sum, middle_pair, total};
use crate::reason::Reason;

/// In estimating the prior, no variance counts as less than this share of their median.
pub(super) const MIN_FRACTION_OF_MEDIAN: f64 = 1e-5;

/// Replaces each variance by its posterior value, and adds the prior's degrees of freedom.
/// As in limma, those of a t are `capped`, and those of an F are not. Returns false if too few
/// variances are positive to estimate a prior.
pub(super) fn moderate_variances(
    contrasts: &mut [Result<ContrastEstimate, Reason>],
    capped: bool,
) -> bool {
    let Some(prior) = Prior::estimate(contrasts.iter().flatten()) else { return false };
    // However alike the variances look, they are known no better than all the data allow.
    let pooled_df: f64 = contrasts.iter().flatten().map(|contrast| contrast.df).sum();
    let sd_in = |unit: f64| (prior.ln_variance / 2.0 - unit.ln()).exp().min(f64::MAX);
    let usual_sd = sd_in(1.0);
    for contrast in contrasts.iter_mut().flatten() {
        let own_share = contrast.df / (contrast.df + prior.df);
        let prior_sd = if contrast.unit == 1.0 { usual_sd } else { sd_in(contrast.unit) };
        contrast.residual_sd =
            hypot(own_share.sqrt() * contrast.residual_sd, (1.0 - own_share).sqrt() * prior_sd);
        contrast.df = (contrast.df + prior.df).min(if capped { pooled_df } else { LARGEST_DF });
    }
    true
}

/// A scaled inverse χ² distribution of the true variances.
struct Prior {
    df: f64,
    ln_variance: f64,
}

impl Prior {
    /// Matches the mean and variance of the log variances, which takes two that are not 0.
    fn estimate<'a>(contrasts: impl Iterator<Item = &'a ContrastEstimate>) -> Option<Self> {
        let ln_variance = |contrast: &ContrastEstimate| {
            [2.0 * (contrast.residual_sd.ln() + contrast.unit.ln()), contrast.df]
        };
        let mut variances: Vec<[f64; 2]> =
            contrasts.filter(|contrast| contrast.residual_sd > 0.0).map(ln_variance).collect();
        // The logarithm of a nearly constant row would swamp the others' spread.
        let floor = ln_median(variances.iter().map(|each| each[0]).collect())?
            + MIN_FRACTION_OF_MEDIAN.ln();
        variances.iter_mut().for_each(|each| each[0] = each[0].max(floor));
        let LogVarianceMoments { mean, excess, .. } = LogVarianceMoments::new(&variances)?;
        Some(if excess > 0.0 {
            let half = inverse_trigamma(excess);
            Self { df: 2.0 * half, ln_variance: mean + log_bias(half) }
        } else {
            // Sampling explains all the spread: there is one variance, and the mean estimates it.
            let ln_total = ln_sum(variances.iter().map(|&[ln_variance, _]| ln_variance));
            Self { df: f64::INFINITY, ln_variance: ln_total - (variances.len() as f64).ln() }
        })
    }
}

/// How the logarithms of the true variances are spread.
struct LogVarianceMoments {
    mean: f64,
    /// Their variance: that of the estimates, less what sampling explains. It may be negative.
    excess: f64,
    /// The standard error of that.
    standard_error: f64,
}

impl LogVarianceMoments {
    /// From the logarithm of each estimated variance and its df, if there are two.
    fn new(variances: &[[f64; 2]]) -> Option<Self> {
        let (mut unbiased, mut sampling) = (Vec::with_capacity(variances.len()), 0.0);
        for alike in variances.chunk_by(|a, b| a[1] == b[1]) {
            let half = alike[0][1] / 2.0;
            let bias = log_bias(half);
            unbiased.extend(alike.iter().map(|[ln, _]| ln - bias));
            sampling += half.trigamma() * alike.len() as f64 / variances.len() as f64;
        }
        let count = variances.len() as f64;
        let mean = total(&unbiased, |x| x) / count;
        let total = total(&unbiased, |x| (x - mean).powi(2)) / (count - 1.0);
        let standard_error = total.max(sampling) * (3.0 / (count - 1.0)).sqrt();
        (count >= 2.0).then_some(Self { mean, excess: total - sampling, standard_error })
    }
}

/// Gives an estimate the standard error that the others' make likeliest, and the df of that.
///
/// With few df, the discoveries are the features whose errors came out too small, and their
/// intervals would miss. The prior is log-normal, which leaves features in other units alone.
pub(super) struct VarianceShrinkage {
    mean: f64,
    precision: f64,
}

impl VarianceShrinkage {
    /// `None` if the `estimates` need none.
    pub fn new(estimates: impl Iterator<Item = Estimate>) -> Option<Self> {
        let mut variances: Vec<_> =
            estimates.filter(is_noisy).map(|each| [each.error, each.df]).collect();
        variances.iter_mut().for_each(|[error, _]| *error = 2.0 * error.ln());
        let LogVarianceMoments { mean, excess, standard_error } =
            LogVarianceMoments::new(&variances)?;
        Some(Self { mean, precision: 2.0 / (excess.max(0.0) + standard_error) })
    }

    pub fn shrink_error(&self, estimate: Estimate) -> Estimate {
        let (&Self { mean, precision }, Estimate { error, t, df, .. }) = (self, estimate);
        if !is_noisy(&estimate) {
            return estimate;
        }
        // Newton's steps for the change in the log variance, on a convex slope.
        let (gap, mut change, mut own_df) = (mean - 2.0 * error.ln(), 0.0, df);
        for _ in 0..6 {
            change += (own_df - df + precision * (gap - change)) / (own_df + precision);
            own_df = df * (-change).min(30.0).exp();
        }
        let factor = (change / 2.0).exp();
        Estimate { error: error * factor, t: t / factor, df: own_df + precision, ..estimate }
    }
}

fn is_noisy(estimate: &Estimate) -> bool {
    estimate.df < 500.0 && estimate.error.is_normal()
}

/// The logarithm of the median of some values, from their `logs`.
fn ln_median(logs: Vec<f64>) -> Option<f64> {
    Some(ln_sum(middle_pair(logs)?.into_iter()) - 2.0_f64.ln())
}

/// E ln(s² / σ²) for a variance estimate with 2 × `half_df` degrees of freedom.
pub(super) fn log_bias(half_df: f64) -> f64 {
    half_df.digamma() - half_df.ln()
}

/// Solves ψ′(x) = y by bisection, from 1/x < ψ′(x) < 1/x + 1/x².
pub(super) fn inverse_trigamma(y: f64) -> f64 {
    crossing(|x| x.trigamma() - y, [y.recip(), (0.5 + (0.25 + y).sqrt()) / y])
}
