//! A table with one 2×2 table in each row.

use super::prepared::{Prepared, locate_row_error};
use super::spec::{AnalysisSpec, CountsSpec};
use crate::error::Result;
use crate::input::Input;
use crate::reduce::{self, Reduction};
use crate::report::FigureLabels;
use crate::table::annotations::take_perseus_rows;
use crate::table::features::FeatureNames;
use crate::table::filter::filter_rows;
use crate::table::reader::NumberReader;
use crate::table::{Role, Table};

pub const COUNT_ROLES: [Role; 4] = [Role::X1, Role::N1, Role::X2, Role::N2];
const COUNT_INPUTS: [Input; 4] = [Input::X1, Input::N1, Input::X2, Input::N2];

pub fn prepare_counts(
    mut data: Table,
    counts: &CountsSpec,
    spec: &AnalysisSpec,
) -> Result<Prepared> {
    take_perseus_rows(&mut data);
    data.validate_header()?;
    let resolver = spec.build_resolver();
    let (table, filter_note) = filter_rows(&data, &counts.conditions)?;
    let columns = COUNT_ROLES
        .iter()
        .map(|&role| resolver.find_column(&table, role))
        .collect::<Result<Vec<_>>>()?;
    let covariate_column = resolver.find_covariate(&table, false)?;
    let is_available = |column| !columns.contains(&column) && covariate_column != Some(column);
    let features = FeatureNames::read(&table, resolver, is_available)?;

    let mut reader = NumberReader::new(&table, spec.decimal, true);
    let cells =
        reader.read_matrix(table.row_count(), 4, |row, index| Some((row, columns[index])))?;
    let covariate = reader.read_covariate(covariate_column)?;
    reader.check_decimal_mark()?;
    let inputs: Vec<_> = COUNT_INPUTS.into_iter().zip(columns).collect();
    let reduction =
        reduce_cells(&cells).map_err(|error| locate_row_error(error, &table, &inputs))?;

    // An arm has the user's label, or else the user's heading for its events.
    let case = counts.case.as_deref().or(resolver.get_assignment(Role::X1)).unwrap_or("group 1");
    let control =
        counts.control.as_deref().or(resolver.get_assignment(Role::X2)).unwrap_or("group 2");
    let labels = FigureLabels {
        title: format!("{case} against {control}"),
        statistic: format!("Events in {case}"),
        effect: "Log odds ratio (natural log)".into(),
    };
    let notes = [table.describe_title(), filter_note, features.describe_source(&table)]
        .into_iter()
        .flatten()
        .collect();
    Ok(Prepared::from_rows(&table, features, reduction, labels, covariate, notes))
}

/// `cells` holds x1, n1, x2 and n2 for each feature, with NaN for missing.
fn reduce_cells(cells: &[f64]) -> Result<Reduction> {
    let is_count = |value: &f64| *value == (*value as u64) as f64 && *value < 1e18;
    for (index, cell) in cells.iter().enumerate() {
        let requirement = "a count: a whole number of subjects, or missing";
        COUNT_INPUTS[index % 4].require(
            cell.is_nan() || is_count(cell),
            index / 4,
            *cell,
            requirement,
        )?;
    }
    let convert_table =
        |table: &[f64; 4]| table.iter().all(is_count).then(|| table.map(|x| x as u64));
    reduce::counts(cells.as_chunks().0.iter().map(convert_table))
}
