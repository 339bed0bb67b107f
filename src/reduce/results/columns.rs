//! What the columns of a table hold.

use std::ops::Range;

use super::printed::Printed;
use super::{Input, Results};
use crate::error::{Result, same_length};

/// A signed number near 0 is negative half the time, so this many that are not show that it has no
/// sign.
pub(super) const TOO_MANY: usize = 8;

impl<'a> Results<'a> {
    pub(super) fn rows(&self) -> usize {
        self.lengths.first().map_or(0, |first| first.1)
    }

    pub(super) fn check_lengths(&self) -> Result<()> {
        self.lengths
            .iter()
            .try_for_each(|&(input, len)| same_length(input.name(), len, self.rows()))
    }

    /// `None` if it is absent or wholly missing.
    pub(super) fn column(&self, input: Input) -> Option<Printed<'a>> {
        self.columns.iter().find(|each| each.0 == input).map(|each| each.1)
    }

    /// How many of a column's values lie in a range.
    pub(super) fn count(&self, input: Input, range: Range<f64>) -> usize {
        let count = |column: Printed| {
            (0..self.rows()).filter(|&row| range.contains(&column.at(row))).count()
        };
        self.column(input).map_or(0, count)
    }

    /// Whether a column of statistics tells directions. One of sizes has many small values and no
    /// negative one; a χ² may still have a few that rounding took below 0.
    pub(super) fn has_signs(&self, input: Input) -> bool {
        let [negative, far] = [0.0, -1.0].map(|end| self.count(input, f64::NEG_INFINITY..end));
        match input {
            Input::Statistic => far > 0 || 50 * negative > self.rows(),
            _ => negative > 0 || self.count(input, f64::MIN_POSITIVE..1.0) < TOO_MANY,
        }
    }

    pub(super) fn f_df(&self) -> Option<[Printed<'a>; 2]> {
        Some([self.column(Input::Df1)?, self.column(Input::Df2)?])
    }

    /// Whether it has columns that could make a test, and all of them are wholly missing.
    pub(super) fn is_blank(&self) -> bool {
        self.lengths.iter().any(|each| each.0.is_evidence())
            && !self.columns.iter().any(|each| each.0.is_evidence())
    }

    /// The table with no statistic but what its standard errors give.
    pub(super) fn only_errors(&self) -> Self {
        let mut results = self.clone();
        results.columns.retain(|each| each.0 == Input::StandardError || !each.0.is_evidence());
        results
    }

    /// The group sizes. A df beside them may be Welch's or a moderated one, and so comes first.
    pub(super) fn sizes(&self) -> Option<[Printed<'a>; 2]> {
        let sizes = [self.column(Input::M)?, self.column(Input::N)?];
        self.column(Input::Df).is_none().then_some(sizes)
    }

    pub(super) fn has_df(&self) -> bool {
        self.column(Input::Df).is_some() || self.sizes().is_some()
    }

    /// NaN if a `row` has none that is usable.
    pub(super) fn df(&self, row: usize) -> f64 {
        let of_sizes = || self.sizes().map(|[m, n]| m.at(row) + n.at(row) - 2.0);
        self.column(Input::Df)
            .map(|df| df.at(row))
            .or_else(of_sizes)
            .filter(|&df| df > 0.0)
            .unwrap_or(f64::NAN)
    }

    pub(super) fn lacks_df(&self, row: usize) -> bool {
        let columns =
            [Input::Df, Input::Df1, Input::Df2].into_iter().filter_map(|df| self.column(df));
        columns.into_iter().any(|df| df.at(row) <= 0.0)
    }

    /// Refuses the first value of a column that is neither missing nor one that `holds`.
    pub(super) fn require_each(
        &self,
        input: Input,
        holds: impl Fn(f64) -> bool,
        requirement: &'static str,
    ) -> Result<()> {
        let Some(column) = self.column(input) else { return Ok(()) };
        (0..self.rows()).map(|row| (row, column.at(row))).try_for_each(|(row, value)| {
            input.require(value.is_nan() || holds(value), row, value, requirement)
        })
    }
}
