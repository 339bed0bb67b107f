//! What a report says of the features as a whole.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use super::table::{number, printable};
use crate::code::Code;
use crate::code::averaged::{Correlation, CorrelationSource};
use crate::coder::Coder;
use crate::error::Result;
use crate::fit::{Fit, QValueRule};
use crate::reduce::{Analysis, Features, Reason, Reduction};

const DESIGN: &str = "the design";

/// The counts and estimates of a report. The estimates are `None` if nothing was tested.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Summary {
    /// How many features took part in the fit.
    pub tested: usize,
    /// How many have a reason in place of evidence.
    pub untested: usize,
    /// How many have each reason, by its words. A report that an earlier release stored has none.
    pub reasons: BTreeMap<String, usize>,
    /// How many more tests were made, which are known only to be weaker than these.
    pub unseen: usize,
    /// The code that was fitted.
    pub code: Code,
    /// The estimate of θ from all features.
    #[cfg_attr(feature = "serde", serde(serialize_with = "super::serial::optional_number"))]
    pub theta: Option<f64>,
    /// The estimate of π0 from all features.
    pub null_proportion: Option<f64>,
    /// The averaged code's 95% interval for π0.
    pub null_proportion_interval: Option<RangeInclusive<f64>>,
    /// The correlation between features that the averaged code allowed for.
    pub correlation: Option<Correlation>,
    /// What a p-value of 0 was counted as, where the others show that it was rounded.
    pub zero_p_value: Option<f64>,
    /// The null value of θ, if the coder set one. The p-values still test θ = 0.
    pub null: Option<f64>,
    /// The size that an effect had to exceed, if one was set.
    pub min_effect: Option<f64>,
    /// What π0 and the size of effects could vary with: a covariate's name, or "the design" for each
    /// feature's precision.
    pub covariate: Option<String>,
    /// What else a reader should know of how the input was used, a sentence each.
    pub notes: Vec<String>,
    /// Whether θ or π0 stopped at an end of a range that was set on the coder.
    pub stopped_at_range: bool,
    /// Where the q-values come from.
    pub q_value_rule: QValueRule,
    /// The false discovery rate at which `discoveries` are counted.
    pub fdr: f64,
    /// How many features have a q-value of at most `fdr`.
    pub discoveries: usize,
}

impl Summary {
    /// All but the count of discoveries.
    pub(super) fn new(
        reduction: &Reduction,
        coder: &Coder,
        features: &Features,
        analysis: Option<&Analysis>,
    ) -> Result<Self> {
        let fit = analysis.map(|analysis| &analysis.fit);
        let averaged = fit.filter(|fit| fit.code() == Code::Averaged);
        let tested = fit.map_or(0, |fit| fit.rows().len());
        let is_used = fit.and_then(Fit::trend).is_some_and(|trend| trend.side.has_covariate);
        let unused =
            reduction.covariate.as_ref().filter(|_| !is_used && tested > 0).map(|(name, _)| {
                let why =
                    if reduction.unseen > 0 { "the table is cut" } else { "it hardly varies" };
                format!("The covariate \"{name}\" is not used, as {why}.")
            });
        let mut counts = [0; Reason::ALL.len()];
        features.reasons.iter().flatten().for_each(|&reason| counts[reason as usize] += 1);
        let counts = Reason::ALL.iter().zip(counts);
        Ok(Self {
            tested,
            untested: features.len() - tested,
            reasons: counts
                .map(|(&(_, words), count)| (words.into(), count))
                .filter(|each| each.1 > 0)
                .collect(),
            unseen: reduction.unseen,
            code: coder.code(),
            theta: fit.map(Fit::theta),
            null_proportion: fit.map(Fit::null_proportion),
            null_proportion_interval: averaged
                .map(|fit| fit.null_proportion_interval(0.95))
                .transpose()?,
            correlation: fit.and_then(Fit::correlation),
            zero_p_value: reduction.zero_p_value(coder),
            null: coder.null,
            min_effect: reduction.min_effect,
            covariate: fit.and_then(Fit::trend).map(|trend| match &reduction.covariate {
                Some((name, _)) if trend.side.has_covariate => name.clone(),
                _ => DESIGN.into(),
            }),
            notes: reduction.notes.iter().cloned().chain(unused).collect(),
            stopped_at_range: fit.is_some_and(Fit::stopped_at_range),
            q_value_rule: analysis.map_or(QValueRule::BenjaminiHochberg, |analysis| analysis.rule),
            fdr: 0.05,
            discoveries: 0,
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notes.iter().try_for_each(|note| writeln!(f, "{}", printable(note)))?;
        write!(f, "Features: {} tested, {} not tested", self.tested, self.untested)?;
        if !self.reasons.is_empty() {
            let reasons =
                self.reasons.iter().map(|(words, count)| format!("{}: {count}", printable(words)));
            write!(f, " ({})", reasons.collect::<Vec<_>>().join("; "))?;
        }
        if self.unseen > 0 {
            write!(f, ", and {} weaker tests outside the table", self.unseen)?;
        }
        let (Some(theta), Some(null_proportion)) = (self.theta, self.null_proportion) else {
            return Ok(());
        };
        // The paper's θ is an estimate to quote; the averaged code's only a typical size.
        let quotable = self.code != Code::Averaged && (1e-2..1e4).contains(&theta.abs());
        let theta = if quotable { format!("{theta:.5}") } else { number(theta) };
        let null_proportion = number(null_proportion);
        write!(f, "\nCode: {}, with θ = {theta} and π0 = {null_proportion}", self.code)?;
        if let Some(interval) = &self.null_proportion_interval {
            let (low, high) = (number(*interval.start()), number(*interval.end()));
            write!(f, " (95% interval {low} to {high})")?;
        }
        if let Some(Correlation { value, source, effective_features }) = self.correlation {
            let source = match source {
                CorrelationSource::Stated => "as stated",
                CorrelationSource::Measured => "measured",
                CorrelationSource::Assumed => "assumed, not measured",
            };
            let (value, effective) = (number(value), format!("{effective_features:.1}"));
            write!(
                f,
                "\nCorrelation: {value} ({source}); effective number of features: {effective}"
            )?;
        }
        match self.covariate.as_deref() {
            Some(DESIGN) => {
                write!(f, "\nSide information: the precision of each feature's design")?
            }
            Some(name) => write!(f, "\nSide information: the covariate \"{}\"", printable(name))?,
            None => {}
        }
        if let Some(size) = self.min_effect {
            write!(
                f,
                "\nNull: an effect of at most {size} in size; statistics are the z of each p"
            )?;
        }
        let rule = match self.q_value_rule {
            QValueRule::Adaptive => "Benjamini-Hochberg's, adapted to π0",
            QValueRule::EValues => "e-BH's, as this null has no p-values",
            QValueRule::MeanLfdr => "mean LFDRs",
            QValueRule::BenjaminiHochberg => "Benjamini-Hochberg adjusted p-values",
        };
        let (count, fdr) = (self.discoveries, self.fdr);
        write!(f, "\nDiscoveries: {count} at FDR {fdr} (q-values are {rule})")?;
        if let Some(p) = self.zero_p_value.map(number) {
            write!(
                f,
                "\nA p-value of 0 counts as {p}, as the others are no finer; more digits may find more"
            )?;
        }
        if let Some(null) = self.null.filter(|&null| null != 0.0) {
            write!(f, "\nBits and LFDRs are against θ = {null}; p-values are against θ = 0")?;
        }
        if self.stopped_at_range {
            write!(f, "\nThe fit stopped at an end of the range set for θ or π0")?;
        }
        Ok(())
    }
}
