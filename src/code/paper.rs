//! The paper's four codes as it states them. [`Coder::plain`](crate::Coder::plain) runs these, and
//! `search/` is held to their answers.
//!
//! Write ℓⱼ(θ) = ln g_θ(tⱼ) − ln g_θ₀(tⱼ), and let feature j count with a weight wⱼ, which is 1
//! unless it is left out.

use super::exhaustive::Exhaustive;
use super::{Code, Parameters, Plan, Row};
use crate::error::Result;
use crate::numeric::{maximum::crossing, sums};
use crate::progress::Progress;
use crate::statistics::Statistics;

/// Equation (7) minimises Σ min(reg(g_θ, xⱼ), reg(g_θ₀, xⱼ)). The null's regret is free of θ, and
/// exceeds the other by ℓⱼ(θ), so this is what θ saves.
fn regret_saved(ratios: &[f64], weights: &[f64]) -> f64 {
    sums(ratios, weights, |ratio, weight| [weight * ratio.max(0.0)])[0]
}

/// Section III-E: the share of the features whose information does not favour the alternative.
fn share_of_nulls(ratios: &[f64], weights: &[f64]) -> f64 {
    let [nulls, all] = sums(ratios, weights, |ratio, w| [if ratio <= 0.0 { w } else { 0.0 }, w]);
    nulls / all
}

/// Appendix B: ln Π (π0 g_θ₀(tⱼ) + (1 − π0) g_θ(tⱼ)), less the same under the null.
fn mixture_ln_likelihood(ratios: &[f64], weights: &[f64], pi0: f64) -> f64 {
    let ln_sum = |a: f64, b: f64| a.max(b) + (-(a - b).abs()).exp().ln_1p();
    let (null, alternative) = (pi0.ln(), (1.0 - pi0).ln());
    sums(ratios, weights, |ratio, weight| [weight * ln_sum(null, alternative + ratio)])[0]
}

/// The π0 in a range that maximises it. It is concave, so its slope crosses 0 once at most.
fn mixture_null_proportion(
    ratios: &[f64],
    weights: &[f64],
    range @ [least, most]: [f64; 2],
) -> f64 {
    let odds: Vec<f64> = ratios.iter().map(|ratio| ratio.clamp(-600.0, 600.0).exp()).collect();
    let slope =
        |pi0: f64| sums(&odds, weights, |a, w| [w * (1.0 - a) / (pi0 + (1.0 - pi0) * a)])[0];
    match (slope(least), slope(most)) {
        (_, 0.0..) => most,
        (..=0.0, _) => least,
        _ => crossing(slope, range),
    }
}

/// θ‡ or θ\*\*, and its π0, from features with these `weights`.
fn estimate(plan: &Plan, thetas: &Exhaustive, weights: &[f64]) -> Result<Parameters> {
    let range @ [least, most] = plan.ranges.null_proportion;
    let profile = |ratios: &[f64]| match plan.code {
        Code::Approximate | Code::Exact => {
            (regret_saved(ratios, weights), share_of_nulls(ratios, weights).clamp(least, most))
        }
        _ => {
            let pi0 = mixture_null_proportion(ratios, weights, range);
            (mixture_ln_likelihood(ratios, weights, pi0), pi0)
        }
    };
    let theta = thetas.maximise(|ratios| profile(ratios).0)?;
    Ok(Parameters { theta, null_proportion: profile(&thetas.ratios(theta)?).1 })
}

/// The estimate from all features, and each feature's row.
pub(super) fn fit(
    mut plan: Plan,
    statistics: &Statistics,
    progress: &Progress,
) -> Result<(Parameters, Vec<Row>)> {
    let (thetas, size) = (Exhaustive::new(statistics, plan.ranges.theta)?, statistics.len());
    let all = estimate(&plan, &thetas, &vec![1.0; size])?;
    if plan.pooled {
        plan.ranges.null_proportion = [all.null_proportion; 2];
    }
    let row = |i: usize| {
        progress.reach(i as f64 / size as f64)?;
        // Equation (6), and θᵢ* of appendix B: the same estimate from the other features.
        let others = || (0..size).map(|j| if j == i { 1.0 - plan.share } else { 1.0 }).collect();
        let weights: Option<Vec<f64>> = (plan.share > 0.0).then(others);
        let own = weights.map_or(Ok(all), |weights| estimate(&plan, &thetas, &weights))?;
        Ok(Row::new(own.theta, own.null_proportion, thetas.ratio(i, own.theta)?))
    };
    Ok((all, (0..size).map(row).collect::<Result<_>>()?))
}
