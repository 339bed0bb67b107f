//! Another tool's output: estimates, test statistics and p-values.

use super::each::Each;
use super::features::Reduced;
use super::intervals::Coarsening;
use super::sampling::{Sampling, StatisticKind};
use super::{Alternative, Direction, Input, Reason, Reduction};
use crate::error::{Result, require, same_length};
use crate::family::{Designs, Families, NoncentralF};
use crate::fit::SampleSpace;
use crate::numeric::parallel;

/// Stands for an infinite df: here t and z have the same p-value to 12 digits.
pub(super) const LARGEST_DF: f64 = 1e18;

/// Reduces estimates with their standard errors. θ is in the units of the estimates.
///
/// The statistic, estimate / standard error, is a t if `df` is given (one value for all features,
/// or one each) and a z otherwise.
///
/// # Errors
/// If the lengths differ, a standard error is negative or of a size beyond 1e±149, or a `df` is
/// not positive.
pub fn estimates(
    estimates: &[f64],
    standard_errors: &[f64],
    df: Option<&[f64]>,
) -> Result<Reduction> {
    same_length("standard errors", standard_errors.len(), estimates.len())?;
    let df = df.map(|df| shared_or_each("degrees of freedom", df, estimates)).transpose()?;
    let ratio = |index: usize, estimate| {
        let error = standard_errors[index];
        require_non_negative(Input::StandardError, index, error)?;
        let extreme = error > 0.0 && error.is_finite() && !(1e-149..=1e149).contains(&error);
        Input::StandardError.require(
            !extreme,
            index,
            error,
            "between 1e-149 and 1e149: change the unit",
        )?;
        let design =
            t_design(index, df.as_ref().map_or(f64::INFINITY, |df| df(index)), error.recip())?;
        Ok(design.and_then(|design| match (finite(estimate)?, finite(error)?) {
            (_, 0.0) => Err(Reason::ZeroStandardError),
            _ => Ok(Reduced::new(estimate / error, design).with_effect(estimate, error)),
        }))
    };
    reduce_each(estimates, ratio, |designs| match df {
        Some(_) => Ok(Sampling { has_estimated_errors: true, ..import_t_designs(designs)? }),
        None => Ok(Sampling::new(StatisticKind::Z(designs.map(|[_, scale]| scale)))),
    })
}

/// Reduces t statistics, with one `df` for all features or one each. θ is the noncentrality.
///
/// # Errors
/// If the lengths differ or a `df` is not positive.
pub fn t_statistics(t: &[f64], df: &[f64]) -> Result<Reduction> {
    let df = shared_or_each("degrees of freedom", df, t)?;
    let reduce =
        |index, t| Ok(t_design(index, df(index), 1.0)?.and_then(|design| signed(t, design)));
    reduce_each(t, reduce, import_t_designs)
}

/// Reduces pooled t statistics of groups of `m` and `n` (one size for all features, or one each).
/// θ is the difference of means in standard deviations.
///
/// # Errors
/// If the lengths differ, or sizes are not whole numbers from 1 up that sum to at least 3.
pub fn two_sample_t_statistics(t: &[f64], m: &[f64], n: &[f64]) -> Result<Reduction> {
    let (m, n) = (shared_or_each("group sizes", m, t)?, shared_or_each("group sizes", n, t)?);
    let reduce = |index, t: f64| {
        let (m, n) = (m(index), n(index));
        if t.is_nan() || m.is_nan() || n.is_nan() {
            return Ok(Err(Reason::Missing));
        }
        for size in [m, n] {
            let whole = size >= 1.0 && size.fract() == 0.0;
            require(whole, "the group size", size, "a whole number from 1 up")?;
        }
        require(m + n >= 3.0, "the sum of the group sizes", m + n, "at least 3")?;
        let scale = (m.recip() + n.recip()).recip().sqrt();
        Ok(t_design(index, m + n - 2.0, scale)?.and_then(|design| signed(t, design)))
    };
    reduce_each(t, reduce, import_t_designs)
}

/// Reduces statistics that are standard normal under the null. θ is their mean.
///
/// # Errors
/// If there are none.
pub fn z_scores(z: &[f64]) -> Result<Reduction> {
    let sampling = |scales| Ok(Sampling::new(StatisticKind::Z(scales)));
    reduce_each(z, |_, z| Ok(signed(z, 1.0)), sampling)
}

/// Reduces χ² statistics, with one `df` for all features or one each. θ is the noncentrality.
///
/// # Errors
/// If the lengths differ, a statistic is negative, or a `df` is outside 0.5 to 10,000.
pub fn chi_squares(statistics: &[f64], df: &[f64]) -> Result<Reduction> {
    let df = shared_or_each("degrees of freedom", df, statistics)?;
    let reduce = |index, statistic: f64| {
        let df = df(index);
        if df.is_nan() || statistic.is_nan() {
            return Ok(Err(Reason::Missing));
        }
        require_non_negative(Input::ChiSquare, index, statistic)?;
        // Past this, statrs's tail probability loses digits and time.
        Input::Df.require((0.5..=1e4).contains(&df), index, df, "between 0.5 and 10,000")?;
        Ok(bare(statistic, df))
    };
    reduce_each(statistics, reduce, Sampling::chi_square)
}

/// Reduces F statistics, with one `df1` and `df2` for all features or one each. θ is the
/// noncentrality.
///
/// # Errors
/// If the lengths differ, a statistic is negative, or [`NoncentralF::new`] refuses the df.
pub fn f_statistics(statistics: &[f64], df1: &[f64], df2: &[f64]) -> Result<Reduction> {
    let df1 = shared_or_each("degrees of freedom", df1, statistics)?;
    let df2 = shared_or_each("degrees of freedom", df2, statistics)?;
    let reduce = |index, statistic: f64| {
        if [statistic, df1(index), df2(index)].iter().any(|value| value.is_nan()) {
            return Ok(Err(Reason::Missing));
        }
        require_non_negative(Input::F, index, statistic)?;
        Ok(bare(statistic, NoncentralF::new(df1(index), df2(index).min(LARGEST_DF))?.df()))
    };
    reduce_each(statistics, reduce, Sampling::f)
}

/// Reduces two-sided p-values to the size of the z that has each.
///
/// The averaged code takes floored, rounded and discrete p-values as the intervals that they are.
/// A 0 among those counts as about one step of their grid; any other, or under the paper's codes,
/// as z = 40.
///
/// [`Reduction::with_effects`] gives them a sign, as limma's `logFC` does for its `P.Value`.
///
/// # Errors
/// If a p-value is outside 0 to 1.
pub fn p_values(p: &[f64]) -> Result<Reduction> {
    reduce_p(p, StatisticKind::TwoSidedP)
}

/// Reduces one-sided p-values to the z that has each as its upper tail, so that the alternative
/// is [`Alternative::Greater`]. Coarse ones and 0 count as for [`p_values`], and 1 as z = −40.
///
/// # Errors
/// If a p-value is outside 0 to 1.
pub fn one_sided_p_values(p: &[f64]) -> Result<Reduction> {
    Ok(reduce_p(p, StatisticKind::OneSidedP)?.alternative(Alternative::Greater))
}

fn reduce_p(p: &[f64], kind: StatisticKind) -> Result<Reduction> {
    // `abs` turns −0 into 0.
    let valid = p.iter().filter(|p| (0.0..=1.0).contains(*p)).map(|p| p.abs());
    let reduce = |index, p: f64| {
        Input::PValue.require(
            p.is_nan() || (0.0..=1.0).contains(&p),
            index,
            p,
            "between 0 and 1",
        )?;
        Ok(finite(p.abs()).map(|p_value| Reduced { p_value, ..Reduced::new(f64::NAN, ()) }))
    };
    let sampling = |_| Ok(Sampling::new(kind));
    let (coarsening, reduction) =
        parallel::join(p.len(), || Coarsening::of(valid), || reduce_each(p, reduce, sampling));
    let mut reduction = reduction?;
    reduction.sampling.coarsening = coarsening;
    Ok(reduction)
}

/// Takes the statistics of any family, or of one family each, on to a named report.
///
/// Where [`Family::p_value`](crate::Family::p_value) gives none, the p-value is the inverse of
/// the default code's e-value, which is valid but cautious.
///
/// # Errors
/// If the lengths differ.
pub fn statistics(values: &[f64], designs: impl Designs) -> Result<Reduction> {
    let families = Families::clone_from_designs(&designs);
    same_length("families", families.count().unwrap_or(values.len()), values.len())?;
    let folded = |(index, &x): (usize, &f64)| families.of(index).fold(x);
    let seen = || values.iter().enumerate().filter(|(_, x)| x.is_finite()).map(folded);
    let space = match (seen().all(|x| x >= 0.0), seen().all(|x| x.fract() == 0.0)) {
        (true, true) => SampleSpace::Counts,
        (true, false) => SampleSpace::NonNegative,
        (false, _) => SampleSpace::Real,
    };
    let sampling = |_| Ok(Sampling::new(StatisticKind::Other(families, space)));
    reduce_each(values, |_, value| Ok(bare(value, ())), sampling)
}

fn reduce_each<D: Copy + PartialEq>(
    values: &[f64],
    reduce: impl Fn(usize, f64) -> Result<Result<Reduced<D>, Reason>>,
    sampling: impl FnOnce(Each<D>) -> Result<Sampling>,
) -> Result<Reduction> {
    Reduction::new(values.iter().enumerate().map(|(index, &value)| reduce(index, value)), sampling)
}

fn shared_or_each<'a>(
    name: &'static str,
    values: &'a [f64],
    features: &[f64],
) -> Result<impl Fn(usize) -> f64 + use<'a>> {
    let shared = values.len() == 1;
    if !shared {
        same_length(name, values.len(), features.len())?;
    }
    Ok(move |index| values[if shared { 0 } else { index }])
}

fn t_design(index: usize, df: f64, scale: f64) -> Result<Result<[f64; 2], Reason>> {
    Input::Df.require(df.is_nan() || df >= 1e-150, index, df, "positive (at least 1e-150)")?;
    Ok(finite(df.clamp(0.0, LARGEST_DF)).map(|df| [df, scale]))
}

fn bare<D>(value: f64, design: D) -> Result<Reduced<D>, Reason> {
    Ok(Reduced::new(finite(value)?, design))
}

fn signed<D>(value: f64, design: D) -> Result<Reduced<D>, Reason> {
    Ok(Reduced { direction: Direction::of(value), ..bare(value, design)? })
}

fn finite(value: f64) -> Result<f64, Reason> {
    match value {
        _ if value.is_nan() => Err(Reason::Missing),
        _ if value.is_infinite() => Err(Reason::NotFinite),
        _ => Ok(value),
    }
}

/// Accepts NaN, which means missing.
fn require_non_negative(input: Input, index: usize, value: f64) -> Result<()> {
    input.require(value.is_nan() || value >= 0.0, index, value, "0 or more")
}

/// The sampling model of another tool's t statistics. Its table does not state whether variances
/// were moderated, but residual df are integers and Welch's df vary by feature, so only a prior's
/// df can give every feature the same fractional part.
fn import_t_designs(designs: Each<[f64; 2]>) -> Result<Sampling> {
    let mut fractions = designs.held().iter().map(|[df, _]| df.fract());
    let first = fractions.next().unwrap_or(0.0);
    let is_moderated = first != 0.0 && fractions.all(|fraction| (fraction - first).abs() < 1e-9);
    Ok(Sampling { is_moderated, ..Sampling::t(designs)? })
}
