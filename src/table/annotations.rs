//! Rows below the header that describe the samples, and are not features.

use std::collections::HashSet;

use super::frame::Table;
use super::number::{is_missing, parse_number};
use super::text::{is_listed, is_same_label, is_sample_covariate, quote_text};
use crate::error::Result;

const LABEL_ROW_NAMES: &str =
    "label labels group groups class condition treatment phenotype batch type";

/// The name of Perseus's row of column types.
pub const TYPE_ROW_NAME: &str = "#!{Type}";

pub struct AnnotationRow {
    pub name: String,
    /// One for each column of the table.
    pub cells: Vec<String>,
}

/// Removes Perseus's leading rows, which start as `#!{Type}` or `#!{C:Group}` does.
pub fn take_perseus_rows(table: &mut Table) -> Vec<AnnotationRow> {
    std::iter::from_fn(|| {
        let cell = table.columns.first()?.iter_text().next()?.into_owned();
        let (tag, first_cell) = cell.strip_prefix("#!{")?.split_once('}')?;
        let mut row = take_first_row(
            table,
            tag.split_once(':').map_or(TYPE_ROW_NAME, |parts| parts.1).into(),
        );
        row.cells[0] = first_cell.into();
        Some(row)
    })
    .collect()
}

/// Moves to `annotations` the leading rows that label the `sample_columns`, as in MetaboAnalyst's
/// tables, or that are named like one of the model's `terms`.
pub fn take_label_rows(
    table: &mut Table,
    id_column: usize,
    sample_columns: &[usize],
    terms: &[&str],
    annotations: &mut Vec<AnnotationRow>,
) -> Result<()> {
    while table.row_count() >= 2 {
        let name = table.columns[id_column].get_text(0).into_owned();
        let cells = sample_columns.iter().map(|&column| table.columns[column].get_text(0));
        let levels: HashSet<_> = cells.filter(|cell| !is_missing(cell)).collect();
        let are_words = levels.len() > 1 && levels.iter().all(|cell| parse_number(cell).is_none());
        let are_codes = (2..=sample_columns.len() / 2).contains(&levels.len())
            && levels.iter().all(|cell| matches!(cell.as_bytes(), [b'0'..=b'9']))
            && sample_columns.iter().any(|&column| table.columns[column].has_fractions());
        let are_labels =
            levels.len() < sample_columns.len() && (are_words || is_listed(LABEL_ROW_NAMES, &name));
        let is_covariate = !annotations.is_empty() && (are_codes || is_sample_covariate(&name));
        if are_labels || is_covariate || terms.iter().any(|term| is_same_label(term, &name)) {
            annotations.push(take_first_row(table, name));
        } else if are_codes {
            let advice = "looks like a row of group labels; rename it Label if it is, or move it down if it is a feature";
            return Err(table.cell_error(0, id_column, format!("{} {advice}", quote_text(&name))));
        } else {
            break;
        }
    }
    Ok(())
}

fn take_first_row(table: &mut Table, name: String) -> AnnotationRow {
    let cells = table.columns.iter().map(|column| column.get_text(0).into_owned()).collect();
    table.skip_first_row();
    AnnotationRow { name, cells }
}
