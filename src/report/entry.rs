//! One row of a report.

use std::borrow::Cow;

use crate::reduce::{Analysis, Belief, Direction, Features, Reason};

/// One feature of a report. Its name is owned, or in [`records`](crate::Report::records) borrowed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry<Name = String> {
    /// Its index in the input, from 0.
    pub index: usize,
    /// Its name, which is empty unless the reduction was named.
    pub name: Name,
    /// Its contrast, which is empty unless the report has several.
    pub contrast: Name,
    /// Its evidence, or why it was not tested.
    pub outcome: Result<Evidence, Reason>,
    /// For a feature that was seen in one group only, and so not tested: up if that is the cases.
    pub seen_only: Option<Direction>,
}

impl<Name> Entry<Name> {
    /// The direction of its effect or, if it was not tested, of the one group that it was seen in.
    #[inline(always)]
    pub fn direction(&self) -> Option<Direction> {
        self.outcome.as_ref().map_or(self.seen_only, |evidence| evidence.direction)
    }

    /// "tested", or the reason that it was not.
    #[inline(always)]
    pub fn status(&self) -> &'static str {
        self.outcome.as_ref().map_or_else(|reason| reason.as_str(), |_| "tested")
    }

    #[inline(always)]
    pub(super) fn with_text<Other>(&self, name: Other, contrast: Other) -> Entry<Other> {
        Entry {
            index: self.index,
            name,
            contrast,
            outcome: self.outcome,
            seen_only: self.seen_only,
        }
    }
}

impl<'a> Entry<&'a str> {
    /// Its label in tables and figures: its name, or else `#` and its index, and any contrast.
    pub(crate) fn label(&self) -> Cow<'a, str> {
        let name =
            if self.name.is_empty() { format!("#{}", self.index).into() } else { self.name.into() };
        if self.contrast.is_empty() { name } else { format!("{name} ({})", self.contrast).into() }
    }
}

/// What the data say about one tested feature. No number is NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The difference of means, the estimate or the sample log odds ratio, if the input has one.
    pub effect: Option<f64>,
    /// The sign of the effect, or failing that of a t or z. `None` if 0 or unknown.
    pub direction: Option<Direction>,
    /// t, z, χ², F or a table's `x1`. A p-value becomes a z.
    pub statistic: f64,
    /// The p-value of no effect, or of none above the summary's `min_effect`.
    pub p_value: f64,
    /// The p-value after Benjamini and Hochberg's adjustment over the tested features.
    pub adjusted_p: f64,
    /// The information for discrimination, Δ. Negative bits favour an effect.
    pub information_bits: f64,
    /// Δ with the parameter distribution: log₂ of the posterior odds of the null.
    pub log_odds_bits: f64,
    /// The local false discovery rate.
    pub lfdr: f64,
    /// The least FDR at which this is a discovery, by the summary's [rule](super::QValueRule).
    pub q_value: f64,
    /// The feature's own π0, which turns its bits into its LFDR. A stored report may lack it.
    pub null_proportion: Option<f64>,
    /// The posterior mean of the effect, in its units. It takes the averaged code and an `effect`.
    pub posterior_effect: Option<f64>,
    /// The lower end of a 95% interval for the effect, which allows for its being null.
    pub effect_low: Option<f64>,
    /// The upper end.
    pub effect_high: Option<f64>,
    /// The probability that the effect is null or opposite to the observed one. It takes the
    /// averaged code and a `direction`.
    pub false_sign_rate: Option<f64>,
}

impl Evidence {
    /// That of the tested feature at an `index`.
    #[inline(always)]
    pub(super) fn new(features: &Features, analysis: &Analysis, index: usize) -> Self {
        let position = analysis.tested.position(index);
        let (effect, statistic) = analysis.observed(features, index, position);
        let coded = analysis.fit.rows()[position];
        let belief = analysis.beliefs.get(position).unwrap_or(&Belief::NONE);
        let known = |number: f64| (!number.is_nan()).then_some(number);
        Self {
            effect,
            direction: features.directions[index],
            statistic,
            p_value: analysis.fit.given_p_values()[position],
            adjusted_p: analysis.adjusted_p[position],
            information_bits: coded.information_bits,
            log_odds_bits: coded.log_odds_bits(),
            lfdr: coded.lfdr,
            q_value: analysis.q_values[position],
            null_proportion: Some(coded.null_proportion),
            posterior_effect: known(belief.effect[0]),
            effect_low: known(belief.effect[1]),
            effect_high: known(belief.effect[2]),
            false_sign_rate: known(belief.false_sign_rate),
        }
    }
}
