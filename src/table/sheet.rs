//! The sample sheet: one row for each sample, with its group, pair and model terms.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::column::{Column, ColumnKind};
use super::frame::Table;
use super::resolver::{IdEvidence, RoleResolver, is_integer_guess, score_id_column};
use super::role::Role;
use super::text::{is_same_label, normalize_label, quote_text};
use crate::error::Result;

/// What a comparison needs from a sheet.
pub struct SheetRequirements<'a> {
    /// Labels among the groups, if groups are compared.
    pub case: Option<&'a str>,
    pub control: Option<&'a str>,
    pub is_paired: bool,
    /// The model's terms, the tested one first: headings, or several joined by colons.
    pub terms: Vec<&'a str>,
    /// Whether the column of groups is the tested term.
    pub tests_groups: bool,
    /// The heading of the subjects, or "none", if they are not to be inferred.
    pub subject: Option<&'a str>,
    /// Whether a sample may have several rows that agree, as in a long table.
    pub allows_repeats: bool,
    /// The data, if they can confirm that a column of integers names their samples.
    pub data: Option<&'a Table<'a>>,
}

pub struct Sheet<'a> {
    pub table: Table<'a>,
    /// `None` if samples are matched by position.
    pub id_column: Option<usize>,
    pub group_column: Option<usize>,
    pub pair_column: Option<usize>,
    /// The main effects, the columns of each interaction, and those of the tested term.
    pub term_columns: Vec<usize>,
    pub interactions: Vec<Vec<usize>>,
    pub tested_columns: Vec<usize>,
    /// The columns that may name the subject of each sample.
    pub subject_columns: Vec<usize>,
    pub samples: Vec<Sample>,
    /// The index in `samples` of each normalised name.
    indices: HashMap<String, usize>,
}

pub struct Sample {
    pub name: String,
    /// Its first row in the sheet's table.
    pub row: usize,
}

impl<'a> Sheet<'a> {
    pub fn new(
        table: Table<'a>,
        resolver: RoleResolver,
        required: &SheetRequirements,
    ) -> Result<Self> {
        (table.row_count() > 0)
            .ok_or_else(|| table.header_error("there are no rows of samples"))?;
        table.validate_header()?;
        let group_column =
            required.case.map(|case| find_group_column(&table, resolver, case)).transpose()?;
        let subject = required.subject.filter(|heading| !is_same_label(heading, "none"));
        let subject_column = subject.map(|heading| table.find_column(heading)).transpose()?;
        let find_pairs =
            || subject_column.map_or_else(|| resolver.find_column(&table, Role::Pair), Ok);
        let pair_column = required.is_paired.then(find_pairs).transpose()?;
        let groups = required
            .tests_groups
            .then(|| resolver.find_column(&table, Role::Group).map(|column| vec![column]));
        let terms = groups
            .into_iter()
            .chain(required.terms.iter().map(|term| find_term_columns(&table, term)))
            .collect::<Result<Vec<_>>>()?;
        let tested_columns =
            terms.first().filter(|_| group_column.is_none()).cloned().unwrap_or_default();
        let (mut term_columns, interactions): (Vec<_>, Vec<_>) =
            (terms.concat(), terms.into_iter().filter(|term| term.len() > 1).collect());
        // A main effect may be named again by an interaction.
        let mut seen = HashSet::new();
        term_columns.retain(|column| {
            seen.insert(*column) || !interactions.iter().any(|term| term.contains(column))
        });
        let used: Vec<usize> = [group_column, pair_column, subject_column]
            .iter()
            .flatten()
            .chain(&term_columns)
            .copied()
            .collect();
        let id_column = resolver.select_id_column(&table, Role::Sample, |column| {
            let is_confirmed =
                || required.data.is_none_or(|data| has_sample_names(data, &table.columns[column]));
            !used.contains(&column)
                && (required.allows_repeats || may_name_samples(&table, column))
                && (!is_integer_guess(&table, Role::Sample, column) || is_confirmed())
        })?;
        if id_column.is_none() && table.file.is_some() {
            return Err(resolver.missing_column_error(&table, Role::Sample));
        }
        let is_headed_by_label = |&column: &usize| {
            required
                .case
                .iter()
                .chain(&required.control)
                .any(|label| is_same_label(label, table.get_heading(column)))
        };
        if let Some(column) = group_column.filter(is_headed_by_label) {
            return Err(table.column_error(
                column,
                "this is a sample's row; add the header sample,group above it",
            ));
        }
        let is_inferred = |index, column: &Column| {
            let is_allowed = required.subject.is_none() || term_columns.contains(&index);
            (resolver.matches_column(Role::Pair, column) && is_allowed)
                && ![id_column, group_column].contains(&Some(index))
        };
        let subject_columns = table.filter_columns(|index, column| {
            subject_column == Some(index) || is_inferred(index, column)
        });
        let (samples, indices) = (vec![], HashMap::new());
        let mut sheet = Self {
            table,
            id_column,
            group_column,
            pair_column,
            term_columns,
            interactions,
            tested_columns,
            subject_columns,
            samples,
            indices,
        };
        match id_column {
            Some(column) => sheet.read_samples(column, required.allows_repeats.then_some(&used))?,
            None => sheet.name_by_position(),
        }
        Ok(sheet)
    }

    /// A sample may repeat only if its rows agree in the `compared_columns`.
    fn read_samples(&mut self, id_column: usize, compared_columns: Option<&[usize]>) -> Result<()> {
        let table = &self.table;
        for (row, name) in table.columns[id_column].iter_text().enumerate() {
            if name.is_empty() {
                return Err(table.cell_error(
                    row,
                    id_column,
                    "this sample has no name; name it, or delete the row",
                ));
            }
            let index = *self.indices.entry(normalize_label(&name)).or_insert(self.samples.len());
            let Some(&Sample { row: first_row, .. }) = self.samples.get(index) else {
                self.samples.push(Sample { name: name.into(), row });
                continue;
            };
            let is_equal = |&column: &usize| {
                table.columns[column].get_text(row) == table.columns[column].get_text(first_row)
            };
            if !compared_columns.is_some_and(|columns| columns.iter().all(is_equal)) {
                let (name, first) = (quote_text(&name), table.describe_row(first_row));
                return Err(table.cell_error(
                    row,
                    id_column,
                    format!("sample {name} is also on {first}; list it once"),
                ));
            }
        }
        Ok(())
    }

    /// Names each row by its position, in a form that sorts in row order.
    pub fn name_by_position(&mut self) {
        let width = self.table.row_count().to_string().len();
        self.samples = Vec::from_fn(self.table.row_count(), |row| Sample {
            name: format!("#{row:0width$}"),
            row,
        });
        self.indices =
            self.samples.iter().map(|sample| (sample.name.clone(), sample.row)).collect();
    }

    /// Whether `column` names, groups or pairs the samples, or is in the model.
    pub fn is_used(&self, column: usize) -> bool {
        let roles = [self.id_column, self.group_column, self.pair_column].into_iter().flatten();
        roles
            .chain(self.term_columns.iter().chain(&self.subject_columns).copied())
            .any(|used| used == column)
    }

    pub fn has_sample(&self, name: &str) -> bool {
        self.indices.contains_key(&normalize_label(name))
    }

    /// The cell of the `sample` with this index, or an empty string if there is no such `column`.
    pub fn get_cell(&self, sample: usize, column: Option<usize>) -> Cow<'_, str> {
        column
            .map_or_default(|column| self.table.columns[column].get_text(self.samples[sample].row))
    }
}

/// The column headed `term`, or else those of the interaction that it spells.
fn find_term_columns(table: &Table, term: &str) -> Result<Vec<usize>> {
    match table.find_column(term) {
        Err(_) if term.contains(':') => {
            term.split(':').map(|heading| table.find_column(heading.trim())).collect()
        }
        found => Ok(vec![found?]),
    }
}

/// Whether `column` can hold sample names. Outside files, where position is an alternative, a
/// column with no known heading must have no repeats.
pub fn may_name_samples(table: &Table, column: usize) -> bool {
    let is_guess = matches!(
        score_id_column(table, Role::Sample, column),
        Some(IdEvidence::FirstColumn | IdEvidence::DistinctText)
    );
    let column = &table.columns[column];
    table.file.is_some()
        || !is_guess
        || column.count_distinct_in_preview() == column.preview_text().len()
}

/// Whether most `names` are among the headings of `data`, or in one of its first columns. Headings
/// that only number the columns do not count.
fn has_sample_names(data: &Table, names: &Column) -> bool {
    let has_most = |cells: HashSet<Cow<str>>| {
        2 * names.iter_text().filter(|name| cells.contains(name)).count() > names.row_count
    };
    let columns = || data.columns.iter().filter(|column| column.kind != ColumnKind::RowNumbers);
    let is_numbered = columns()
        .filter(|it| !it.is_index())
        .zip(0..)
        .all(|(column, index)| column.heading.parse() == Ok(index));
    !is_numbered && has_most(columns().map(|column| column.heading.as_str().into()).collect())
        || columns().take(8).any(|column| has_most(column.iter_text().collect()))
}

/// The column with a heading of groups. With several or none, the one that holds the label `case`.
fn find_group_column(table: &Table, resolver: RoleResolver, case: &str) -> Result<usize> {
    resolver.find_column(table, Role::Group).or_else(|error| {
        let (case, has_heading) = (normalize_label(case), resolver.has_column(table, Role::Group));
        let candidates = table.filter_columns(|_, column| {
            !column.is_index()
                && (!has_heading || resolver.matches_column(Role::Group, column))
                && column.preview_text().any(|cell| normalize_label(&cell) == case)
        });
        if let [column] = candidates[..] { Ok(column) } else { Err(error) }
    })
}
