//! A report's figures, with the labels that the report carries.

use super::{Study, evidence, forest, histogram, information_and_regret, volcano};
use crate::error::Result;
use crate::report::Report;

/// One of a report's figures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Figure {
    /// [`evidence()`].
    Evidence,
    /// [`volcano()`].
    Volcano,
    /// [`forest()`], which needs posterior effects.
    Forest,
    /// [`histogram()`], which needs the fit.
    Histogram,
    /// [`information_and_regret`], which needs the fit.
    Information,
}

impl Figure {
    /// Draws this figure of `report` as SVG, with [its labels](Report::get_labels).
    ///
    /// # Errors
    /// If the report lacks what the figure shows.
    pub fn draw_svg(self, report: &Report) -> Result<String> {
        let labels = report.get_labels();
        let mut study = Study::new(&labels.title, report)?;
        if !labels.statistic.is_empty() {
            study = study.statistic_label(&labels.statistic).effect_label(&labels.effect);
        }
        match self {
            Self::Evidence => Ok(evidence(&study)),
            Self::Volcano => Ok(volcano(&study)),
            Self::Forest => forest(&study),
            Self::Histogram => histogram(&study),
            Self::Information => information_and_regret(&study),
        }
    }
}
