//! Another tool's table of results, with whatever columns it has.

mod basis;
mod columns;
mod effects;
mod p_column;
mod printed;
mod whole;

use std::sync::Arc;

use basis::Basis;
use effects::Effects;
use p_column::{PColumn, TOOLS_DIFFER};
use printed::Printed;
use whole::Extent;

use super::{
    Alternative, Direction, Features, Input, Reason, Reduction, one_sided_p_values, p_values,
};
use crate::error::{Error, Result, require};
use crate::statistics::MAX_FEATURES;

/// The columns of another tool's table, from which [`reduce`](Self::reduce) takes what agrees.
///
/// The table's own p-values are the authority. A statistic, or an estimate with its standard error,
/// is fitted only if it reproduces all of them within the digits given. The report's
/// [notes](crate::report::Summary::notes) say what was used.
///
/// ```
/// use mdl_fdr::reduce::{Input, Results};
///
/// // From three samples against three, so the ratio of 11 is no z.
/// let (estimates, errors, p) = ([2.2, -0.1], [0.2, 0.3], [0.000388, 0.756]);
/// let results = Results::new().with(Input::Estimate, &estimates).with(Input::StandardError, &errors);
/// let tests = results.with(Input::PValue, &p).reduce()?.tests()?;
/// assert_eq!(tests[0].map(|test| test.p_value), Ok(0.000388));
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Results<'a> {
    columns: Vec<(Input, Printed<'a>)>,
    lengths: Vec<(Input, usize)>,
    is_one_sided: bool,
    has_signed_estimates: bool,
    tested: Option<usize>,
    whole_table: Option<[&'a [f64]; 2]>,
}

impl<'a> Results<'a> {
    /// A table with no columns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column, in which NaN is missing. A df or a group size may be one value for all rows.
    pub fn with(mut self, input: Input, values: &'a [f64]) -> Self {
        if values.len() != 1
            || ![Input::Df, Input::Df1, Input::Df2, Input::M, Input::N].contains(&input)
        {
            self.lengths.push((input, values.len()));
        }
        if !values.iter().all(|value| value.is_nan()) {
            self.columns.insert(0, (input, Printed::new(values)));
        }
        self
    }

    /// Takes the p-values to be one-sided, as [`one_sided_p_values`] does, and uses no statistic.
    pub fn one_sided(self) -> Self {
        Self { is_one_sided: true, ..self }
    }

    /// Says that the estimates are signed effects, where they are all positive and could be ratios.
    pub fn signed_estimates(self) -> Self {
        Self { has_signed_estimates: true, ..self }
    }

    /// Says that the rows are the strongest of this many `tests`. The rest are known only to be
    /// weaker; they count in every adjustment and in the fit, which takes the averaged code.
    pub fn tested(self, tests: usize) -> Self {
        Self { tested: Some(tests), ..self }
    }

    /// Says that the rows are one family of tests out of a table with these p-values and adjusted
    /// ones, so that an adjustment over all of it is not taken for a sign of a cut.
    pub fn part_of(self, p: &'a [f64], adjusted: &'a [f64]) -> Self {
        Self { whole_table: Some([p, adjusted]), ..self }
    }

    /// Reduces the table. A row whose df is 0 or less is not tested.
    ///
    /// # Errors
    /// If the lengths differ, a value is impossible, a row's signs contradict each other, no columns
    /// make a test, or the adjusted p-values show that the table was cut ([`Error::Cut`]).
    pub fn reduce(&self) -> Result<Reduction> {
        self.check_lengths()?;
        for input in [Input::AdjustedP, Input::StandardError, Input::Variance] {
            self.require_each(input, |value| value >= 0.0, "0 or more")?;
        }
        match self.column(Input::Variance).filter(|_| self.column(Input::StandardError).is_none()) {
            Some(variances) => {
                let errors: Vec<f64> =
                    (0..self.rows()).map(|row| variances.at(row).sqrt()).collect();
                let mut results: Results = self.clone();
                results.columns.push((Input::StandardError, Printed::new(&errors)));
                results.reduce_checked()
            }
            None => self.reduce_checked(),
        }
    }

    fn reduce_checked(&self) -> Result<Reduction> {
        let p = PColumn::new(self)?;
        let effects = Effects::new(self, p.as_ref())?;
        let (directions, printed) = (effects.directions(self)?, effects.printed());
        let is_cut = |p: &PColumn| self.tested.is_some_and(|tests| tests != p.rows().count());
        let basis = match &p {
            Some(p) if self.is_one_sided || is_cut(p) => None,
            Some(p) => Basis::reproducing(self, printed, p),
            None if self.is_blank() => {
                return p_values(&vec![f64::NAN; self.rows()]);
            }
            None => Some(Basis::unchecked(self, printed)?),
        };
        let mut reduction = match (&basis, &p) {
            (Some(basis), _) => {
                basis.reduce(self, |row| p.as_ref().is_none_or(|p| !p.values[row].is_nan()))?
            }
            (None, Some(p)) if self.is_one_sided => one_sided_p_values(&p.values)?,
            (None, p) => p_values(p.as_ref().map_or(&[], |p| &p.values))?,
        };
        if let Some(values) =
            effects.values.as_ref().filter(|_| !basis.is_some_and(|basis| basis.has_errors()))
        {
            reduction = reduction.with_effects(values)?;
        }
        self.settle(Arc::make_mut(&mut reduction.features), directions, basis, p.as_ref());
        let has_statistics = self.columns.iter().any(|each| each.0.is_evidence() && !each.0.is_p());
        let unused = (basis.is_none()
            && has_statistics
            && !self.is_one_sided
            && self.tested.is_none())
        .then_some("The table's p-values are used, as no statistic in it reproduces them all.");
        reduction.notes.extend(basis.and_then(|basis| basis.note(p.is_some())));
        reduction.notes.extend(unused.into_iter().chain(effects.note).map(String::from));
        self.complete(reduction, p)
    }

    /// Gives the `features` what the table says beyond the numbers that were reduced.
    fn settle(
        &self,
        features: &mut Features,
        mut directions: Vec<Option<Direction>>,
        basis: Option<Basis>,
        p: Option<&PColumn>,
    ) {
        for (row, reason) in features.reasons.iter_mut().enumerate().filter(|each| each.1.is_some())
        {
            *reason = if self.lacks_df(row) { Some(Reason::NoDf) } else { *reason };
            directions[row] = None;
        }
        features.directions = directions;
        if basis.is_some_and(|basis| basis.is_folded(self)) {
            features.values = features.column(|each| each.value * Direction::sign(each.direction));
        }
        match (p, basis) {
            (Some(p), None) if p.is_logged => {
                features.values =
                    features.column(|each| p.z_beyond(each.design).unwrap_or(f64::NAN));
            }
            (Some(p), Some(basis)) if basis.alternative == Alternative::TwoSided => {
                let precise = |row: usize| if p.is_precise(row) { p.values[row] } else { f64::NAN };
                features.p_values = features.column(|each| precise(each.design));
            }
            _ => {}
        }
    }

    /// Refuses a table that was cut, or notes the tests that it lacks.
    fn complete(&self, mut reduction: Reduction, p: Option<PColumn>) -> Result<Reduction> {
        let Some(p) = p else {
            if self.tested.is_none() && self.column(Input::AdjustedP).is_none() {
                return Ok(reduction);
            }
            let p: Vec<f64> = reduction
                .tests()?
                .iter()
                .map(|test| test.map_or(f64::NAN, |test| test.p_value))
                .collect();
            let mut results: Results = self.clone();
            results.columns.push((Input::PValue, Printed::new(&p).blurred()));
            return results
                .reduce_checked()
                .map(|checked| if checked.unseen > 0 { checked } else { reduction });
        };
        let (rows, tests) = (p.rows().count(), self.tested.unwrap_or(self.rows()));
        require(
            tests >= rows,
            "the number of tests",
            tests as f64,
            "at least that of the rows with a test",
        )?;
        require(tests <= MAX_FEATURES, "the number of tests", tests as f64, "at most 1e9")?;
        let is_whole = |[p, adjusted]: [&[f64]; 2]| {
            let printed = Printed::new(p);
            p.len() == adjusted.len()
                && whole::extent(
                    p,
                    |row| printed.ends(row)[1] * (1.0 + TOOLS_DIFFER),
                    Printed::new(adjusted),
                    p.len(),
                ) == Extent::Whole
        };
        if let Some(adjusted) = self.column(Input::AdjustedP)
            && whole::extent(&p.values, |row| p.ends(row)[1], adjusted, tests) == Extent::Cut
            && !self.whole_table.is_some_and(is_whole)
        {
            return Err(Error::Cut { tests });
        }
        reduction.unseen = self.tested.map_or(0, |tests| tests - rows);
        Ok(reduction)
    }
}
