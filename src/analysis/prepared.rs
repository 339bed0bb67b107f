//! A reduction that is ready to fit, and no longer refers to its tables.

use crate::error::Error;
use crate::input::Input;
use crate::reduce::Reduction;
use crate::report::{FeatureSource, FigureLabels};
use crate::strings::Strings;
use crate::table::Table;
use crate::table::features::FeatureNames;

pub struct Prepared {
    /// One with an empty name, or one for each named contrast.
    pub reductions: Vec<(String, Reduction)>,
    /// Empty if the features have no names.
    pub names: Strings,
    pub source: FeatureSource,
    pub labels: FigureLabels,
    /// The name and values of any side information.
    pub covariate: Option<(String, Vec<f64>)>,
    /// What was read and what was left out, a sentence each.
    pub notes: Vec<String>,
}

impl Prepared {
    /// One contrast, whose features are the rows of `table`.
    pub fn from_rows(
        table: &Table,
        FeatureNames { id_column, names }: FeatureNames,
        reduction: Reduction,
        labels: FigureLabels,
        covariate: Option<(String, Vec<f64>)>,
        notes: Vec<String>,
    ) -> Self {
        let source = FeatureSource { id_column, indices: table.source_rows.clone() };
        let reductions = vec![(String::new(), reduction)];
        Self { reductions, names, source, labels, covariate, notes }
    }
}

/// Restates an error about the feature in a row of `table`. `inputs` are the columns it may name.
pub fn locate_row_error(error: Error, table: &Table, inputs: &[(Input, usize)]) -> Error {
    locate_feature_error(error, table, |row, input| {
        (Some(row), inputs.iter().find(|entry| Some(entry.0) == input).map(|entry| entry.1))
    })
}

/// Restates an error about one feature at the row and column that `locate` gives for its index.
pub fn locate_feature_error(
    error: Error,
    table: &Table,
    locate: impl Fn(usize, Option<Input>) -> (Option<usize>, Option<usize>),
) -> Error {
    let Error::Feature { index, name, input, value, requirement } = error else { return error };
    match locate(index, input) {
        (Some(row), _) if table.file.is_none() => error.renumbered(|_| table.get_source_row(row)),
        (row, column) => table.locate_error(
            row,
            column,
            format!("{name} is {value:?}, but must be {requirement}"),
        ),
    }
}
