//! Columns that divide a table into several families of tests, which must not be pooled.

use std::hash::BuildHasher;

use super::column::Column;
use super::filter::list_distinct_values;
use super::frame::Table;
use super::role::Role;
use super::text::{format_list, is_listed, quote_text};
use crate::error::{Error, Result};
use crate::numeric::parallel;

const FAMILY_HEADINGS: &str =
    "term test contrast comparison cluster group label celltype parameter";

/// A name and a family column identify a row up to this many; other columns may divide them further.
const MAX_ROWS_PER_PAIR: usize = 6;

/// A column of words or integers, with a hash of each cell.
pub struct LabelColumn<'t> {
    pub index: usize,
    pub column: &'t Column<'t>,
    pub distinct_count: usize,
    hashes: Vec<u64>,
    has_text: bool,
}

impl<'t> LabelColumn<'t> {
    pub fn new(table: &'t Table, index: usize) -> Self {
        let column = &table.columns[index];
        let hashes = parallel::tabulate(table.row_count(), |row| match column.view_numbers() {
            Some(view) => {
                foldhash::quality::FixedState::default().hash_one(view.get(row).to_bits())
            }
            None => hash_text(&column.get_text(row)),
        });
        Self {
            index,
            column,
            distinct_count: count_distinct(hashes.clone()),
            hashes,
            has_text: column.has_text(),
        }
    }

    pub fn is_key(&self) -> bool {
        self.distinct_count == self.hashes.len()
    }

    pub fn has_feature_heading(&self) -> bool {
        Role::Feature.has_heading(&self.column.heading)
    }

    fn may_hold_names(&self) -> bool {
        self.has_text || self.has_feature_heading()
    }

    fn holds_model_terms(&self) -> bool {
        is_listed("term", &self.column.heading) || has_intercept(self.column)
    }

    /// Whether these names repeat across the values of `family`.
    fn repeats_across(&self, family: &Self) -> bool {
        let pairs = self.hashes.iter().zip(&family.hashes).map(|(a, b)| a ^ b.rotate_left(1));
        let (pair_count, name_count) = (count_distinct(pairs.collect()), self.distinct_count);
        let is_coarser = family.distinct_count <= name_count || has_intercept(family.column);
        // "Term" may also head the features themselves, as it does adverse events.
        let is_plausible =
            if is_family_column(family.column) && (is_coarser || !family.holds_model_terms()) {
                self.may_hold_names() || self.index == 0
            } else {
                // Under any other heading, most names must occur with most values.
                let is_crossed = 10 * pair_count >= 14 * name_count
                    && 2 * pair_count >= name_count * family.distinct_count;
                is_crossed && is_coarser && name_count > 2 && self.may_hold_names()
            };
        is_plausible
            && pair_count > name_count
            && MAX_ROWS_PER_PAIR * pair_count >= self.hashes.len()
    }
}

pub fn hash_text(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}

pub fn count_distinct(mut hashes: Vec<u64>) -> usize {
    parallel::sort_unstable(&mut hashes);
    hashes.dedup();
    hashes.len()
}

pub fn is_family_column(column: &Column) -> bool {
    is_listed(FAMILY_HEADINGS, &column.heading) || has_intercept(column)
}

fn has_intercept(column: &Column) -> bool {
    column.view_numbers().is_none() && column.preview_text().any(|cell| is_intercept(&cell))
}

fn is_intercept(cell: &str) -> bool {
    is_listed("intercept const", cell)
}

/// Rejects a table in which one of the `names` repeats across the values of one of the `labels`.
pub fn check_repeats_across_families(
    table: &Table,
    names: &[LabelColumn],
    labels: &[LabelColumn],
) -> Result<()> {
    let keys = || names.iter().filter(|name| name.is_key());
    // R makes repeated row names unique, so a key under another heading is weak evidence.
    if keys().any(|key| key.has_text && key.has_feature_heading()) {
        return Ok(());
    }
    let has_key =
        keys().any(|key| !key.column.heading.is_empty() && (key.has_text || key.index > 0));
    let max_family_count = (table.row_count() / 2).max(2);
    let mut families: Vec<_> = (labels.iter())
        .filter(|label| (2..=max_family_count).contains(&label.distinct_count))
        .filter(|label| is_family_column(label.column) || !has_key)
        .collect();
    families.sort_by_key(|family| (!is_family_column(family.column), family.distinct_count));
    let family = families.into_iter().find(|family| {
        let mut others = names.iter().filter(|name| name.index != family.index);
        let is_unnamed = !others.clone().any(LabelColumn::may_hold_names);
        (is_unnamed && family.holds_model_terms() && !family.is_key())
            || others.any(|name| !name.is_key() && name.repeats_across(family))
    });
    family.map_or(Ok(()), |family| Err(pooling_error(table, family.index, "features repeat", "")))
}

/// Rejects a table with a family column before its `id_column`, as in stacked results, even if no
/// feature is in two of the families.
pub fn check_stacked_results(table: &Table, id_column: usize) -> Result<()> {
    for index in (0..id_column).filter(|&index| is_family_column(&table.columns[index])) {
        if (2..=table.row_count() / 2).contains(&LabelColumn::new(table, index).distinct_count) {
            let heading = quote_text(table.get_heading(id_column));
            let advice =
                format!(". If it only describes the features, pass `column=feature={heading}`");
            return Err(pooling_error(table, index, "results are stacked", &advice));
        }
    }
    Ok(())
}

fn pooling_error(table: &Table, index: usize, problem: &str, advice: &str) -> Error {
    let values = list_distinct_values(&table.columns[index]);
    let example = values.iter().find(|value| !is_intercept(value)).unwrap_or(&values[0]);
    let condition = format!("{}={}", quote_text(table.get_heading(index)), quote_text(example));
    let message = format!(
        "{problem} across this column's values, {}, which must not be pooled; choose one, as in \
         `where={condition}`{advice}",
        format_list(&values)
    );
    table.column_error(index, message)
}
