//! Selects the rows that satisfy conditions of the form heading = value.

use std::borrow::Cow;
use std::collections::HashSet;

use super::column::Column;
use super::frame::Table;
use super::text::{format_list, normalize_label, quote_text};
use crate::error::Result;

/// The rows in which each heading has its value, and a note that counts them.
pub fn filter_rows<'t, 'a>(
    table: &'t Table<'a>,
    conditions: &[(String, String)],
) -> Result<(Cow<'t, Table<'a>>, Option<String>)> {
    let (mut table, mut counts) = (Cow::Borrowed(table), Vec::new());
    for (heading, value) in conditions {
        let index = table.find_column(heading)?;
        let (column, label, number) =
            (&table.columns[index], normalize_label(value), value.parse::<f64>());
        // A spreadsheet or a data frame may have written 1 as 1.0.
        let is_match = |cell: &str| {
            cell == value
                || normalize_label(cell) == label
                || number.is_ok() && cell.parse() == number
        };
        let rows: Vec<usize> =
            (0..table.row_count()).filter(|&row| is_match(&column.get_text(row))).collect();
        let (heading, value) = (quote_text(heading), quote_text(value));
        if rows.is_empty() {
            let values = format_list(list_distinct_values(column));
            return Err(table
                .column_error(index, format!("no row has {value} here; the values are {values}")));
        }
        counts.push(format!(
            "{} of {} rows, where {heading} is {value}",
            rows.len(),
            table.row_count()
        ));
        table = Cow::Owned(table.select_rows(&rows));
    }
    Ok((table, (!counts.is_empty()).then(|| format!("Kept {}.", counts.join("; and ")))))
}

/// In order of first occurrence.
pub fn list_distinct_values<'c>(column: &'c Column) -> Vec<Cow<'c, str>> {
    let mut seen = HashSet::new();
    column.iter_text().filter(|cell| seen.insert(cell.clone())).collect()
}
