//! A report, and what its figures need to know beside it.

use super::canvas::{Canvas, Mark};
use super::frame;
use crate::code::information_bits;
use crate::error::{Error, Result, same_length};
use crate::report::{Evidence, Report};

/// A [`Report`] with a title, labels for its axes, and perhaps another tool's results to overlay.
///
/// Features that were not tested are not drawn.
#[derive(Clone, Debug)]
pub struct Study<'a> {
    title: String,
    pub(super) report: &'a Report,
    pub(super) statistic_label: String,
    pub(super) effect_label: String,
    /// One for each tested feature.
    pub(super) effects: Vec<f64>,
    pub(super) overlay: Option<Overlay>,
}

/// Another tool's results in bits, one for each tested feature.
#[derive(Clone, Debug)]
pub(super) struct Overlay {
    pub name: String,
    pub information: Vec<f64>,
    pub log_odds: Vec<f64>,
}

impl<'a> Study<'a> {
    /// Takes each feature's effect from the report, or its statistic if the report has no effects.
    ///
    /// # Errors
    /// If no feature was tested.
    pub fn new(title: &str, report: &'a Report) -> Result<Self> {
        if report.evidence().next().is_none() {
            return Err(Error::NotOffered { request: "a figure", reason: "no feature was tested" });
        }
        let has_effects = report.evidence().any(|row| row.effect.is_some());
        let effect = |row: Evidence| {
            if has_effects { row.effect.unwrap_or(f64::NAN) } else { row.statistic }
        };
        Ok(Self {
            title: title.into(),
            report,
            statistic_label: "Statistic".into(),
            effect_label: if has_effects { "Estimated effect" } else { "Statistic" }.into(),
            effects: report.evidence().map(effect).collect(),
            overlay: None,
        })
    }

    /// Names the statistic and its unit, as in `"t (standard errors)"`.
    #[must_use]
    pub fn statistic_label(self, label: &str) -> Self {
        Self { statistic_label: label.into(), ..self }
    }

    /// Names the effect and its unit, as in `"Fold change (log2)"`.
    #[must_use]
    pub fn effect_label(self, label: &str) -> Self {
        Self { effect_label: label.into(), ..self }
    }

    /// Plots against other effects, one for each row of the report. NaN leaves a feature out.
    ///
    /// # Errors
    /// If their number is not the report's.
    pub fn effects(self, effects: &[f64]) -> Result<Self> {
        let effects = self.of_tested("effects", effects)?.map(|(_, effect)| effect).collect();
        Ok(Self { effects, ..self })
    }

    /// Overlays another tool's LFDRs, one for each row of the report, as bits by equation (5).
    /// NaN leaves a feature out.
    ///
    /// # Errors
    /// If their number is not the report's, an LFDR is outside [0, 1], or `null_proportion` is
    /// not strictly between 0 and 1.
    pub fn overlay(self, name: &str, lfdr: &[f64], null_proportion: f64) -> Result<Self> {
        let bits = |null_proportion| -> Result<Vec<f64>> {
            let bits = |(index, value): (usize, f64)| match value {
                0.0..=1.0 => information_bits(value, null_proportion),
                _ if value.is_nan() => Ok(value),
                _ => Err(Error::feature(index, "LFDR", value, "in [0, 1]")),
            };
            self.of_tested("LFDRs", lfdr)?.map(bits).collect()
        };
        // At even prior odds, the information is the posterior log-odds.
        let (information, log_odds) = (bits(null_proportion)?, bits(0.5)?);
        Ok(Self { overlay: Some(Overlay { name: name.into(), information, log_odds }), ..self })
    }

    fn of_tested(
        &self,
        name: &'static str,
        values: &[f64],
    ) -> Result<impl Iterator<Item = (usize, f64)>> {
        let report = self.report;
        same_length(name, values.len(), report.records().len())?;
        Ok(values
            .iter()
            .copied()
            .enumerate()
            .filter(|&(index, _)| report.record(index).outcome.is_ok()))
    }

    /// One number from each tested feature.
    pub(super) fn column(&self, value: impl Fn(&Evidence) -> f64) -> Vec<f64> {
        self.report.evidence().map(|row| value(&row)).collect()
    }

    /// Writes a `title`, and a legend with the `marks` of discoveries and of the rest.
    pub(super) fn discovery_heading(
        &self,
        canvas: &mut Canvas,
        room: [f64; 2],
        title: &str,
        marks: [Mark; 2],
    ) {
        let summary = self.report.summary();
        let found = format!("Discovery at FDR {} ({} in all)", summary.fdr, summary.discoveries);
        frame::heading(canvas, room, title, &[(marks[0], &found), (marks[1], "Not a discovery")]);
    }

    /// The title of a panel about `subject`.
    pub(super) fn title(&self, subject: &str) -> String {
        if self.title.is_empty() { subject.into() } else { format!("{subject}: {}", self.title) }
    }
}
