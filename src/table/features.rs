//! Finds the names in a table of results, which must have one row for each feature.

use super::column::{Column, ColumnKind};
use super::families::{
    LabelColumn, check_repeats_across_families, check_stacked_results, count_distinct, hash_text,
    is_family_column,
};
use super::frame::Table;
use super::reader::read_names;
use super::resolver::{IdEvidence, RoleResolver, score_id_column};
use super::role::Role;
use super::text::quote_text;
use crate::error::Result;
use crate::strings::Strings;

/// Later columns of labels are annotations.
const MAX_LABEL_COLUMNS: usize = 24;

/// The features of a table with one row for each.
pub struct FeatureNames {
    pub id_column: Option<usize>,
    pub names: Strings,
}

impl FeatureNames {
    /// Reads the names from the best of the available columns. Rejects a table in which features
    /// repeat across terms, contrasts or the like.
    pub fn read(
        table: &Table,
        resolver: RoleResolver,
        is_available: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let id_column = select_feature_column(table, resolver, is_available)?;
        let features = Self { id_column, names: read_names(table, id_column)? };
        if let Some(column) = id_column.filter(|_| resolver.get_assignment(Role::Feature).is_none())
        {
            check_repeated_names(table, column, &features.names)?;
        }
        Ok(features)
    }

    /// Rejects results that are stacked by a column before the names, unless the user chose those.
    pub fn check_stacking(&self, table: &Table, resolver: RoleResolver) -> Result<()> {
        let id_column = self.id_column.filter(|_| !resolver.is_assigned(Role::Feature));
        check_stacked_results(table, id_column.unwrap_or(0))
    }

    /// A note on where the names are from, if that was inferred.
    pub fn describe_source(&self, table: &Table) -> Option<String> {
        let source = match self.id_column {
            None if table.file.is_none() => return None,
            None => "row numbers".into(),
            Some(column) if table.columns[column].is_index() => return None,
            Some(column) if table.get_heading(column).is_empty() => {
                format!("column {}", column + 1)
            }
            Some(column) => quote_text(table.get_heading(column)),
        };
        Some(format!("Names are from {source}."))
    }
}

fn select_feature_column(
    table: &Table,
    resolver: RoleResolver,
    is_available: impl Fn(usize) -> bool,
) -> Result<Option<usize>> {
    let assigned = resolver.select_id_column(table, Role::Feature, |_| false)?;
    if assigned.is_none() && resolver.get_assignment(Role::Feature).is_some() {
        return Ok(None);
    }
    let others = table.filter_columns(|index, column| {
        assigned != Some(index) && is_available(index) && may_hold_labels(column)
    });
    let indices: Vec<usize> =
        assigned.into_iter().chain(others.into_iter().take(MAX_LABEL_COLUMNS)).collect();
    if indices.len() <= 1 && !indices.iter().any(|&index| is_family_column(&table.columns[index])) {
        return resolver.select_id_column(table, Role::Feature, is_available);
    }
    let labels: Vec<_> = indices.into_iter().map(|index| LabelColumn::new(table, index)).collect();
    check_repeats_across_families(
        table,
        if assigned.is_some() { &labels[..1] } else { &labels },
        &labels,
    )?;
    // A key is best, unless it only numbers the rows and there are mostly distinct names.
    let score_label = |label: &LabelColumn| {
        let evidence = score_id_column(table, Role::Feature, label.index);
        let tier = match (evidence.is_some_and(|it| it < IdEvidence::RowNumbers), label.is_key()) {
            (true, true) => 0,
            (true, false) if 2 * label.distinct_count > table.row_count() => 1,
            (false, true) => 2,
            _ => return None,
        };
        Some((tier, evidence.is_none(), evidence, label.index))
    };
    // Known names are selected even with repeats, which are then rejected.
    let is_known = |label: &&LabelColumn| {
        (label.has_feature_heading() || label.column.kind == ColumnKind::RowNames)
            && label.distinct_count > 1
    };
    Ok(assigned
        .or_else(|| Some(labels.iter().filter_map(score_label).min()?.3))
        .or_else(|| Some(labels.iter().find(is_known)?.index)))
}

fn may_hold_labels(column: &Column) -> bool {
    let has_few_levels = || {
        let level_count = column.count_distinct_in_preview();
        (2..=8).contains(&level_count) && 2 * level_count <= column.preview_text().len()
    };
    let has_integers = || {
        (column.preview_text().zip(column.preview_numbers()))
            .all(|(cell, number)| cell.parse::<u64>().is_ok() || number.is_none_or(f64::is_nan))
    };
    !matches!(column.kind, ColumnKind::Declared(_))
        && !column.is_blank()
        && (column.has_text()
            || column.is_index()
            || is_family_column(column)
            || Role::Feature.has_heading(&column.heading)
            || has_few_levels()
            || has_integers())
}

/// Rejects `names` that occur twice on average.
fn check_repeated_names(table: &Table, column: usize, names: &Strings) -> Result<()> {
    let present = names.iter().filter(|name| !name.is_empty());
    let (row_count, hashes) = (present.clone().count(), present.map(hash_text));
    // The set bits of a bitmap bound the distinct count from below, which settles most tables.
    let (mut bitmap, mut set_count) = (vec![0_u64; row_count / 8 + 1], 0);
    for hash in hashes.clone() {
        let (word, bit) = ((((hash >> 32) * bitmap.len() as u64) >> 32) as usize, 1 << (hash % 64));
        set_count += usize::from(bitmap[word] & bit == 0);
        bitmap[word] |= bit;
        if 2 * set_count > row_count {
            return Ok(());
        }
    }
    let distinct_count = count_distinct(hashes.collect());
    if distinct_count > 1 && 2 * distinct_count <= row_count {
        let message = format!(
            "{row_count} rows have only {distinct_count} names, and no column tells them apart; keep one \
             row a feature or, if each row is a test of its own, pass `column=feature={}`",
            quote_text(table.get_heading(column))
        );
        return Err(table.column_error(column, message));
    }
    Ok(())
}
