//! Indexes a table with one row for each measurement by feature and sample.

use foldhash::HashMap;

use super::frame::Table;
use super::reader::check_number_count;
use super::resolver::RoleResolver;
use super::role::Role;
use super::text::{normalize_label, quote_text};
use crate::error::Result;

/// A table that fills fewer of its feature-sample pairs was read by the wrong columns.
const MAX_CELLS_PER_ROW: usize = 100;
/// A column of fractions with more values than this is a further measurement, and not a condition.
const MAX_CONDITION_LEVELS: usize = 8;
const NO_ROW: usize = usize::MAX;

pub struct LongIndex {
    pub feature_column: usize,
    pub sample_column: usize,
    pub value_column: usize,
    /// The first row of each feature and of each sample.
    pub feature_rows: Vec<usize>,
    pub sample_rows: Vec<usize>,
    /// The row of each feature and sample, feature by feature.
    cell_rows: Vec<usize>,
    /// The feature, sample and row of each further well or injection.
    pub replicates: Vec<[usize; 3]>,
}

/// Numbers the distinct names in order of first occurrence.
#[derive(Default)]
struct NameInterner {
    indices: HashMap<String, usize>,
    first_rows: Vec<usize>,
}

impl NameInterner {
    fn intern_name(&mut self, name: &str, row: usize) -> usize {
        self.indices.get(name).copied().unwrap_or_else(|| {
            self.indices.insert(name.into(), self.first_rows.len());
            self.first_rows.push(row);
            self.first_rows.len() - 1
        })
    }
}

impl LongIndex {
    pub fn new(table: &Table, resolver: RoleResolver) -> Result<Self> {
        let value_column = resolver.find_column(table, Role::Value)?;
        let has_role = |role, column: usize| resolver.matches_column(role, &table.columns[column]);
        let sample_column = match resolver.is_assigned(Role::Sample) {
            true => resolver.find_column(table, Role::Sample)?,
            false => (0..table.columns.len())
                .find(|&column| has_role(Role::Sample, column) && !has_role(Role::Feature, column))
                .ok_or_else(|| resolver.missing_column_error(table, Role::Sample))?,
        };
        let feature_column = resolver
            .select_id_column(table, Role::Feature, |column| {
                column != sample_column && has_role(Role::Feature, column)
            })?
            .ok_or_else(|| resolver.missing_column_error(table, Role::Feature))?;

        let get_name = |row: usize, column: usize| {
            let name = Some(table.columns[column].get_text(row)).filter(|name| !name.is_empty());
            name.ok_or_else(|| table.cell_error(row, column, "this measurement has no name here"))
        };
        let (mut features, mut samples) = (NameInterner::default(), NameInterner::default());
        let index_row = |row| {
            let feature = features.intern_name(&get_name(row, feature_column)?, row);
            Ok((
                feature,
                samples.intern_name(&normalize_label(&get_name(row, sample_column)?), row),
            ))
        };
        let pairs = (0..table.row_count()).map(index_row).collect::<Result<Vec<_>>>()?;
        let (feature_rows, sample_rows) = (features.first_rows, samples.first_rows);
        let cell_count = feature_rows.len().saturating_mul(sample_rows.len());
        if cell_count > MAX_CELLS_PER_ROW * pairs.len() {
            return Err(table.header_error(format!(
                "{} features and {} samples have only {} measurements; name the right columns with \
                 `column=feature=HEADING` and `column=sample=HEADING`",
                feature_rows.len(),
                sample_rows.len(),
                pairs.len()
            )));
        }
        check_number_count(table, cell_count)?;
        let identifying = table.filter_columns(|index, column| {
            ![feature_column, sample_column, value_column].contains(&index)
                && !column.heading.is_empty()
                && !(column.has_fractions()
                    && column.count_distinct_in_preview() > MAX_CONDITION_LEVELS)
                && !is_replicate_heading(&column.heading)
        });
        let (mut cell_rows, mut replicates) = (vec![NO_ROW; cell_count], vec![]);
        for (row, (feature, sample)) in pairs.into_iter().enumerate() {
            let first_row = &mut cell_rows[feature * sample_rows.len() + sample];
            if *first_row == NO_ROW {
                *first_row = row;
                continue;
            }
            let differs = |&&column: &&usize| {
                table.columns[column].get_text(row) != table.columns[column].get_text(*first_row)
            };
            if let Some(&column) = identifying.iter().find(differs) {
                let message = format!(
                    "{} is measured twice in {}, and this column tells the two apart. If it names features \
                     or samples, pass it as `column=feature=HEADING` or `column=sample=HEADING`; if they are \
                     technical replicates, delete it",
                    quote_text(&get_name(row, feature_column)?),
                    quote_text(&get_name(row, sample_column)?)
                );
                return Err(table.cell_error(row, column, message));
            }
            replicates.push([feature, sample, row]);
        }
        Ok(Self {
            feature_column,
            sample_column,
            value_column,
            feature_rows,
            sample_rows,
            cell_rows,
            replicates,
        })
    }

    pub fn find_row(&self, feature: usize, sample: usize) -> Option<usize> {
        Some(self.cell_rows[feature * self.sample_rows.len() + sample]).filter(|&row| row != NO_ROW)
    }
}

/// Whether a column with this `heading` tells technical replicates apart.
fn is_replicate_heading(heading: &str) -> bool {
    heading.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| {
        ["rep", "run", "runid"].contains(&word)
            || ["well", "replicate", "inject", "plate", "file"]
                .iter()
                .any(|stem| word.starts_with(stem))
    })
}
