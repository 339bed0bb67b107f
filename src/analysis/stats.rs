//! A table of another tool's results.

use std::borrow::Cow;

use super::evidence::{EvidenceColumns, NUMBER_ROLES};
use super::prepared::{Prepared, locate_row_error};
use super::spec::{AnalysisSpec, StatsSpec};
use crate::code::Code;
use crate::error::Result;
use crate::input::Input;
use crate::reduce::Results;
use crate::report::FigureLabels;
use crate::table::annotations::take_perseus_rows;
use crate::table::features::FeatureNames;
use crate::table::filter::filter_rows;
use crate::table::reader::NumberReader;
use crate::table::text::{normalize_heading, quote_text};
use crate::table::{ColumnKind, Role, Table};

pub fn prepare_stats(mut data: Table, stats: &StatsSpec, spec: &AnalysisSpec) -> Result<Prepared> {
    take_perseus_rows(&mut data);
    data.validate_header()?;
    let resolver = spec.build_resolver();
    let (table, filter_note) = filter_rows(&data, &stats.conditions)?;
    let evidence = EvidenceColumns::select_columns(&table, resolver, stats)?;
    // An inferred covariate must not make the paper's codes fail.
    let covariate_column = resolver
        .find_covariate(&table, stats.tested.is_none() && spec.fit.code == Code::Averaged)?;
    let features = FeatureNames::read(&table, resolver, |index| {
        let column = &table.columns[index];
        let mut roles = NUMBER_ROLES.iter().map(|entry| entry.0).chain([Role::Covariate]);
        !evidence.has_column(index)
            && (column.holds_words() || !roles.any(|role| resolver.matches_column(role, column)))
    })?;
    features.check_stacking(&table, resolver)?;

    let columns: Vec<usize> = evidence.0.iter().map(|entry| entry.1).collect();
    let mut reader = NumberReader::new(&table, spec.decimal, false);
    reader.censored_column = evidence.get_column(Role::AdjustedP);
    let values =
        columns.iter().map(|&column| reader.read_column(column)).collect::<Result<Vec<_>>>()?;
    let covariate = reader.read_covariate(covariate_column)?;
    reader.check_decimal_mark()?;
    check_split_decimals(&table, &values[0])?;
    let unfiltered =
        if stats.conditions.is_empty() { None } else { read_p_columns(&data, &evidence, spec)? };

    let find_input = |&(role, column): &(Role, usize)| {
        Some((NUMBER_ROLES.iter().find(|it| it.0 == role)?.1, column))
    };
    let inputs: Vec<_> = evidence.0.iter().filter_map(find_input).collect();
    let mut results = apply_options(stats);
    for (&(input, _), values) in inputs.iter().zip(&values) {
        results = results.with(input, values);
    }
    if let Some([p, adjusted]) = &unfiltered {
        results = results.part_of(p, adjusted);
    }
    let has_signed_heading = |column: usize| {
        ["log", "beta", "yi"]
            .iter()
            .any(|part| normalize_heading(table.get_heading(column)).contains(part))
    };
    if resolver.is_explicit(&table, Role::Estimate)
        || evidence.get_column(Role::Estimate).is_some_and(has_signed_heading)
    {
        results = results.signed_estimates();
    }
    let reduction = results.reduce().map_err(|error| locate_row_error(error, &table, &inputs))?;

    let effect_column = evidence.get_column(Role::Estimate).or(evidence.get_column(Role::Ratio));
    let effect = effect_column.map(|column| format!("Effect, from {}", table.get_heading(column)));
    let labels = FigureLabels::new(String::new(), reduction.statistic_name(), effect);
    let reading = [describe_columns(&table, &evidence), features.describe_source(&table)]
        .into_iter()
        .flatten();
    let reading = reading.reduce(|columns, names| format!("{columns} {names}"));
    let notes = [table.describe_title(), filter_note, reading].into_iter().flatten().collect();
    Ok(Prepared::from_rows(&table, features, reduction, labels, covariate, notes))
}

/// A table of results that has only what the options say.
fn apply_options(stats: &StatsSpec) -> Results<'_> {
    let mut results = Results::new();
    for (input, df) in [(Input::Df, &stats.df), (Input::Df1, &stats.df1), (Input::Df2, &stats.df2)]
    {
        results = if df.is_some() { results.with(input, df.as_slice()) } else { results };
    }
    if let Some(sizes) = &stats.sizes {
        results = results.with(Input::M, &sizes[..1]).with(Input::N, &sizes[1..]);
    }
    results = stats.tested.into_iter().fold(results, Results::tested);
    if stats.one_sided_p { results.one_sided() } else { results }
}

/// The raw and adjusted p-values of `table`, if it has both.
fn read_p_columns<'t>(
    table: &'t Table,
    evidence: &EvidenceColumns,
    spec: &AnalysisSpec,
) -> Result<Option<[Cow<'t, [f64]>; 2]>> {
    let Some((p, adjusted)) =
        evidence.get_column(Role::P).zip(evidence.get_column(Role::AdjustedP))
    else {
        return Ok(None);
    };
    let mut reader = NumberReader::new(table, spec.decimal, false);
    reader.censored_column = Some(adjusted);
    Ok(Some([reader.read_column(p)?, reader.read_column(adjusted)?]))
}

/// Rejects a comma-separated file whose extra cell in each row may be the fraction of a number.
fn check_split_decimals(table: &Table, first_values: &[f64]) -> Result<()> {
    let has_extra_cells =
        table.file.as_ref().is_some_and(|file| file.has_short_header && file.separator == b',');
    if has_extra_cells && first_values.iter().all(|value| value.is_nan() || value.fract() == 0.0) {
        return Err(table.header_error(
            "each row has one cell more than the header, as if decimal commas had split its \
             numbers; save the table with decimal points, or give every column a heading",
        ));
    }
    Ok(())
}

/// A note on the columns whose roles were not declared.
fn describe_columns(table: &Table, evidence: &EvidenceColumns) -> Option<String> {
    let parts: Vec<String> = (evidence.0.iter())
        .filter(|&&(_, column)| !matches!(table.columns[column].kind, ColumnKind::Declared(_)))
        .map(|&(role, column)| format!("{role} from {}", quote_text(table.get_heading(column))))
        .collect();
    (!parts.is_empty()).then(|| format!("Read {}.", parts.join(", ")))
}
