//! Per-feature results that cost more than a row, and are computed on request.

use std::f64::consts::LOG2_E;
use std::ops::RangeInclusive;

use super::Fit;
use crate::code::averaged::{Averaged, Effect};
use crate::code::{Coded, Learned};
use crate::error::{Error, Result, require};
use crate::likelihood::{Likelihood, Merge, Panel, Points, ratio_scale};
use crate::numeric::parallel;
use crate::progress::Progress;
use crate::statistics::Statistics;

/// The lengths of one statistic's codewords, in bits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Codelengths {
    /// L⁰, under the null.
    pub null_bits: f64,
    /// L†, under the feature's code for the alternative.
    pub alternative_bits: f64,
    /// Equation (9): L⁰ and the cost of naming the null.
    pub null_with_parameter_bits: f64,
    /// Equation (8): L† and the cost of naming the alternative.
    pub alternative_with_parameter_bits: f64,
    /// The model-selection codelength: the shorter of the last two.
    pub selection_bits: f64,
}

/// How many more bits each code spends on a statistic than its own best θ would (section III-A).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Regret {
    /// θ̂, the feature's own maximum-likelihood estimate; ±∞ for a table with a zero cell.
    pub own_theta: f64,
    /// The regret of the feature's code for the alternative.
    pub alternative_bits: f64,
    /// The regret of the null.
    pub null_bits: f64,
}

impl Fit {
    /// Each feature's codelengths.
    pub fn codelengths(&self) -> Result<Vec<Codelengths>> {
        Ok(codelengths(&self.statistics, &self.coded))
    }

    /// Each feature's own θ̂, over the family's whole range, and both regrets.
    ///
    /// # Errors
    /// If a family returns NaN.
    pub fn regrets(&self) -> Result<Vec<Regret>> {
        regrets(&self.statistics, &self.coded)
    }

    /// Each feature's posterior mean effect and false sign rate.
    ///
    /// # Errors
    /// For any code but the averaged one.
    pub fn effects(&self) -> Result<Vec<Effect>> {
        posterior(&self.coded, "a posterior effect")?.effects(&self.statistics, self.rows())
    }

    /// An interval for π0 at a `level` such as 0.95.
    ///
    /// It is the central posterior interval, widened for the misfit of the effect distributions,
    /// so it does not shrink to a point. Effects of under about one standard error pass for nulls.
    ///
    /// # Errors
    /// For any code but the averaged one, or a level outside (0, 1).
    pub fn null_proportion_interval(&self, level: f64) -> Result<RangeInclusive<f64>> {
        let averaged = posterior(&self.coded, "an interval for π0")?;
        require(
            0.0 < level && level < 1.0,
            "the interval's level",
            level,
            "strictly between 0 and 1",
        )?;
        let [low, high] = [-level, level]
            .map(|side| averaged.posterior.null_proportion_limit((1.0 + side) / 2.0));
        Ok(low..=high)
    }
}

fn posterior<'a>(coded: &'a Coded, request: &'static str) -> Result<&'a Averaged> {
    let reason = "the paper's codes have no posterior over their parameters; use the averaged code";
    coded.averaged().ok_or(Error::NotOffered { request, reason })
}

fn codelengths(
    Statistics { values, families, model, .. }: &Statistics,
    coded: &Coded,
) -> Vec<Codelengths> {
    /// A Δ beyond this many bits has lost digits that its sum with L⁰ would need.
    const HUGE: f64 = -1e3;
    let named = |chance: f64, bits| if chance > 0.0 { bits - chance.log2() } else { f64::INFINITY };
    parallel::tabulate(values.len(), |feature| {
        let row = coded.rows[feature];
        let bits = |theta| -families.of(feature).ln_density(values[feature], theta) * LOG2_E;
        let null_bits = bits(model.null);
        let has_theta = matches!(coded.learned, Learned::PlugIn(_)) && row.theta.is_finite();
        let alternative_bits = match has_theta && row.information_bits < HUGE {
            true => bits(model.inside(row.theta)),
            false => null_bits + row.information_bits,
        };
        let null_with_parameter_bits = named(row.null_proportion, null_bits);
        let alternative_with_parameter_bits = named(1.0 - row.null_proportion, alternative_bits);
        Codelengths {
            null_bits,
            alternative_bits,
            null_with_parameter_bits,
            alternative_with_parameter_bits,
            selection_bits: null_with_parameter_bits.min(alternative_with_parameter_bits),
        }
    })
}

fn regrets(statistics: &Statistics, coded: &Coded) -> Result<Vec<Regret>> {
    let progress = Progress::default();
    let panel = Panel::new(statistics, Merge::Designs, &progress)?;
    let peak = |points: &Points, point| Ok(<[f64; 2]>::from(Likelihood::of(points, point).peak()?));
    let peaks =
        |points: &Points| points.map_blocks(|block| block.map(|j| peak(points, j)).collect());
    panel.spread(
        &peaks(&panel.points)?,
        peaks,
        |[theta, ratio]| [(theta - coded.null).abs(), ratio_scale(ratio)],
        |feature, [own_theta, ratio]| {
            let null_bits = ratio.max(0.0) * LOG2_E;
            let alternative_bits = (coded.rows[feature].information_bits + null_bits).max(0.0);
            Regret { own_theta, alternative_bits, null_bits }
        },
    )
}
