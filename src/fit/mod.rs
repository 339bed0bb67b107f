//! A fitted code, and what can be asked of it.

mod decisions;
mod density;
mod details;
mod q_values;

pub use decisions::Verdict;
pub use density::{Density, SampleSpace};
pub use details::{Codelengths, Regret};
pub use q_values::QValueRule;

use crate::code::averaged::{Correlation, Trend};
use crate::code::{Code, Coded, Row};
use crate::decide::PValues;
use crate::error::Result;
use crate::family::{Designs, Families};
use crate::statistics::Statistics;

/// The result of every code: one [`Row`] per feature, and costlier results on request.
#[derive(Clone, Debug)]
pub struct Fit {
    coded: Coded,
    statistics: Statistics,
    /// A reduction's p-values, which take precedence over the families' own.
    p_values: Option<PValues>,
}

impl Fit {
    pub(crate) fn new(statistics: Statistics, coded: Coded) -> Self {
        Self { coded, statistics, p_values: None }
    }

    /// The code that was fitted.
    pub fn code(&self) -> Code {
        self.coded.code
    }

    /// The statistics that it was fitted to.
    pub fn statistics(&self) -> &[f64] {
        &self.statistics.values
    }

    /// One row per feature, in input order.
    pub fn rows(&self) -> &[Row] {
        &self.coded.rows
    }

    /// θ as learned from all features: θ‡ or θ\*\*, or for the averaged code the typical effect.
    pub fn theta(&self) -> f64 {
        self.coded.parameters().theta
    }

    /// π0 as learned from all features; for the averaged code, its posterior mean.
    pub fn null_proportion(&self) -> f64 {
        self.coded.parameters().null_proportion
    }

    /// The correlation between the features that the averaged code allowed for.
    pub fn correlation(&self) -> Option<Correlation> {
        self.coded.correlation
    }

    /// What the features' places taught, if the averaged code told them apart.
    pub(crate) fn trend(&self) -> Option<&Trend> {
        self.coded.averaged()?.trend.as_ref()
    }

    /// Whether a range given to the [`Coder`](crate::Coder) held the fit back: some feature's θ or
    /// π0 sits at its end or, for the averaged code, the data press against it.
    pub fn stopped_at_range(&self) -> bool {
        self.coded.stopped_at_range
    }

    /// Rows for new statistics, under the code that all the fitted features teach.
    ///
    /// The new features had no say in that code, so it is legal for them. They have no covariate,
    /// so a fit that had one codes them as features of which nothing is known.
    ///
    /// # Errors
    /// As for [`Coder::fit`](crate::Coder::fit), but that no statistics give no rows.
    pub fn score(&self, stats: &[f64], designs: &(impl Designs + ?Sized)) -> Result<Vec<Row>> {
        if stats.is_empty() {
            return Ok(vec![]);
        }
        let families = Families::clone_from_designs(designs);
        self.coded.score(&Statistics::new(stats.to_vec(), families, Some(self.coded.null), 1)?)
    }
}
