//! A table's own p-values, from a column of p or of its logarithm.

use std::f64::consts::LN_10;

use super::printed::Printed;
use super::{Input, Results};
use crate::error::Result;
use crate::family::tails;
use crate::numeric::parallel;

/// Tools differ in the last digits of a tail, and some give 0 for all below the rounding of 1.
pub(super) const TOOLS_DIFFER: f64 = 1e-6;
const MAY_BE_ZERO: f64 = 1e-15;

pub(super) struct PColumn<'a> {
    /// NaN where a row has none.
    pub values: Vec<f64>,
    printed: Printed<'a>,
    pub is_logged: bool,
}

impl<'a> PColumn<'a> {
    pub fn new(results: &Results<'a>) -> Result<Option<Self>> {
        let logs = results.column(Input::Log10P);
        let Some(printed) = logs.or(results.column(Input::PValue)) else { return Ok(None) };
        // Tools write "log10 p" for its negative too.
        let sign = if (0..results.rows()).any(|row| printed.at(row) > 0.0) { -1.0 } else { 1.0 };
        let has_df =
            [Input::Df, Input::Df1, Input::Df2].iter().any(|&df| results.column(df).is_some());
        let p = |row: usize| {
            let value = printed.at(row);
            let (p, input, requirement) = match logs {
                Some(_) => (10_f64.powf(sign * value), Input::Log10P, "of the others' sign"),
                None => (value, Input::PValue, "between 0 and 1"),
            };
            input.require(p.is_nan() || (0.0..=1.0).contains(&p), row, value, requirement)?;
            Ok(if has_df && results.lacks_df(row) { f64::NAN } else { p.abs() })
        };
        let values = parallel::try_tabulate(results.rows(), p)?;
        Ok(Some(Self { values, printed, is_logged: logs.is_some() }))
    }

    /// The rows that have one.
    pub fn rows(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.values.len()).filter(|&row| !self.values[row].is_nan())
    }

    /// The least and the greatest that a `row`'s p-value may be.
    pub fn ends(&self, row: usize) -> [f64; 2] {
        let p = self.values[row];
        let [low, high] = match self.is_logged {
            true => [-1.0, 1.0].map(|way| p * 10_f64.powf(way * self.printed.slack(row))),
            false => self.printed.ends(row),
        };
        let high = high.max(if p == 0.0 { MAY_BE_ZERO } else { 0.0 });
        [(low * (1.0 - TOOLS_DIFFER) - 1e-300).max(0.0), high * (1.0 + TOOLS_DIFFER) + 1e-300]
    }

    /// Whether it is known to two digits, so that a statistic could add little.
    pub fn is_precise(&self, row: usize) -> bool {
        self.ends(row)[1] < 1.051 * self.values[row]
    }

    /// The z of a two-sided p-value too small for a number to hold.
    pub fn z_beyond(&self, row: usize) -> Option<f64> {
        let ln_p = -LN_10 * self.printed.at(row).abs();
        (self.is_logged && ln_p < -690.0 && ln_p.is_finite())
            .then(|| tails::far_normal_quantile(ln_p))
    }
}
