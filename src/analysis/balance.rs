//! Finds columns of the sample sheet that are not in the model, but differ between the groups.

use std::collections::BTreeMap;

use crate::family::{Alternative, Family, NoncentralChiSquare};
use crate::table::Column;
use crate::table::sheet::Sheet;
use crate::table::text::{normalize_level, quote_text};

const MAX_P_VALUE: f64 = 0.1;
/// A column of numbers with more distinct values is a measurement.
const MAX_NUMERIC_LEVELS: usize = 6;
const MAX_NOTES: usize = 4;

/// A note on each unused column that is unbalanced across the labels of `group_column` in some `rows`.
pub fn describe_imbalances(sheet: &Sheet, group_column: usize, rows: &[usize]) -> Vec<String> {
    let groups = index_levels(&sheet.table.columns[group_column], rows);
    let unbalanced = sheet.table.filter_columns(|index, column| {
        !sheet.is_used(index)
            && !column.is_index()
            && test_balance(column, rows, &groups).is_some_and(|p| p < MAX_P_VALUE)
    });
    let describe_column = |&index: &usize| {
        let heading = quote_text(sheet.table.get_heading(index));
        format!(
            "The sheet's column {heading} is unbalanced across the groups; to allow for it, pass `adjust={heading}`."
        )
    };
    unbalanced.iter().take(MAX_NOTES).map(describe_column).collect()
}

/// The positions in `rows` that have each label.
fn index_levels(column: &Column, rows: &[usize]) -> Vec<Vec<usize>> {
    let mut levels = BTreeMap::<String, Vec<usize>>::new();
    rows.iter().enumerate().for_each(|(position, &row)| {
        levels.entry(normalize_level(&column.get_text(row))).or_default().push(position)
    });
    levels.into_values().collect()
}

/// The p-value of a χ² test of no association. `None` for names, constants and aliases of the groups.
fn test_balance(column: &Column, rows: &[usize], groups: &[Vec<usize>]) -> Option<f64> {
    let (levels, count) = (index_levels(column, rows), rows.len() as f64);
    let numbers: Option<Vec<f64>> =
        rows.iter().map(|&row| column.get_number(row).filter(|x| x.is_finite())).collect();
    // The sum of squares between the groups, about the overall mean.
    let sum_between = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / count;
        let between = groups.iter().map(|group| {
            group.iter().map(|&i| values[i] - mean).sum::<f64>().powi(2) / group.len() as f64
        });
        (between.sum::<f64>(), values.iter().map(|value| (value - mean).powi(2)).sum::<f64>())
    };
    let (statistic, df) = match numbers {
        Some(values) if levels.len() > MAX_NUMERIC_LEVELS => {
            let (between, total) = sum_between(&values);
            ((count - 1.0) * between / total, groups.len() - 1)
        }
        _ if 2 * levels.len() > rows.len()
            || levels.iter().all(|level| {
                groups.iter().any(|group| level.iter().all(|i| group.binary_search(i).is_ok()))
            }) =>
        {
            return None;
        }
        _ => {
            let compute_term = |level: &Vec<usize>| {
                sum_between(&Vec::from_fn(rows.len(), |i| {
                    f64::from(level.binary_search(&i).is_ok())
                }))
                .0 * count
                    / level.len() as f64
            };
            (levels.iter().map(compute_term).sum(), (groups.len() - 1) * (levels.len() - 1))
        }
    };
    NoncentralChiSquare::new(df as f64).ok()?.p_value(statistic, Alternative::TwoSided)
}
