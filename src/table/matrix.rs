//! The measurements of features in samples, in a table of any layout.

use std::collections::HashSet;

use super::annotations::{AnnotationRow, TYPE_ROW_NAME, take_label_rows, take_perseus_rows};
use super::column::{Column, ColumnKind};
use super::frame::Table;
use super::long::LongIndex;
use super::number::parse_number;
use super::resolver::{RoleResolver, is_integer_guess};
use super::role::Role;
use super::sheet::{Sheet, may_name_samples};
use super::text::{format_list, is_sample_covariate, normalize_label, quote_text};
use crate::error::{Error, Result};

/// Where the features and samples are in a table.
pub struct Matrix<'a> {
    pub table: Table<'a>,
    pub axes: Axes,
    /// In the table's order. They are empty strings if the table has no sample names.
    pub sample_names: Vec<String>,
    /// The column that names the rows.
    pub id_column: Option<usize>,
    pub covariate_column: Option<usize>,
    /// The columns that are read as measurements.
    pub value_columns: Vec<usize>,
    annotations: Vec<AnnotationRow>,
}

pub enum Axes {
    FeatureRows,
    SampleRows,
    Long(LongIndex),
}

impl<'a> Matrix<'a> {
    /// From a table with one row for each feature. Leading rows may hold the model's `terms`.
    pub fn from_feature_rows(
        mut table: Table<'a>,
        resolver: RoleResolver,
        sheet: Option<&Sheet>,
        terms: &[&str],
    ) -> Result<Self> {
        let mut annotations = take_perseus_rows(&mut table);
        table.validate_header()?;
        let covariate_column = resolver.find_covariate(&table, false)?;
        // Perseus marks its main columns with an E.
        let types = annotations.iter().find(|row| row.name == TYPE_ROW_NAME);
        let is_listed =
            |column: &Column| sheet.is_some_and(|sheet| sheet.has_sample(&column.heading));
        let mut value_columns = list_data_columns(&table, |index, column| {
            covariate_column != Some(index)
                && (is_listed(column)
                    || types
                        .map_or_else(|| holds_measurements(column), |row| row.cells[index] == "E"))
        });
        let has_named_sheet = sheet.is_some_and(|sheet| sheet.id_column.is_some());
        // A positional sheet with one row for each column of numbers leaves none for the names.
        let are_all_samples =
            sheet.is_some_and(|it| !has_named_sheet && it.samples.len() == value_columns.len());
        let id_column = resolver.select_id_column(&table, Role::Feature, |index| {
            let column = &table.columns[index];
            let is_sample = is_listed(column)
                || are_all_samples && value_columns.contains(&index)
                || !has_named_sheet && is_like_measurements(&table, Role::Feature, index);
            column.is_index() || !is_sample && covariate_column != Some(index)
        })?;
        value_columns.retain(|&column| id_column != Some(column));
        let sample_names: Vec<String> =
            value_columns.iter().map(|&column| table.get_heading(column).into()).collect();
        // With no sheet to check them against, a first row of data would pass for the names.
        let numbers: Option<Vec<f64>> =
            sample_names.iter().map(|name| parse_number(name)).collect();
        if sheet.is_none()
            && numbers.is_some_and(|numbers| numbers.iter().any(|x| x.fract().abs() > 0.0))
        {
            return Err(
                table.header_error("this is a row of data; add a header that names the samples")
            );
        }
        if let Some(id_column) =
            id_column.filter(|&it| table.columns[it].kind != ColumnKind::RowNumbers)
        {
            let mut listed = value_columns.clone();
            listed.retain(|&column| {
                sheet.is_none_or(|it| it.id_column.is_none()) || is_listed(&table.columns[column])
            });
            take_label_rows(&mut table, id_column, &listed, terms, &mut annotations)?;
        }
        Ok(Self {
            table,
            axes: Axes::FeatureRows,
            sample_names,
            id_column,
            covariate_column,
            value_columns,
            annotations,
        })
    }

    /// From a table with one row for each sample, which may also be the `sheet`.
    pub fn from_sample_rows(
        table: Table<'a>,
        resolver: RoleResolver,
        sheet: Option<&Sheet>,
    ) -> Result<Self> {
        table.validate_header()?;
        let (mut label_headings, mut sheet_headings) = (HashSet::new(), HashSet::new());
        if let Some(sheet) = sheet {
            let used =
                sheet.group_column.iter().chain(&sheet.term_columns).chain(&sheet.subject_columns);
            label_headings
                .extend(used.map(|&column| normalize_label(sheet.table.get_heading(column))));
            if !sheet.table.has_same_headings(&table) {
                let headings =
                    sheet.table.columns.iter().map(|column| normalize_label(&column.heading));
                sheet_headings.extend(headings.filter(|heading| !heading.is_empty()));
            }
        }
        let is_label = |column: &Column| {
            [Role::Group, Role::Pair].iter().any(|&role| resolver.matches_column(role, column))
                || label_headings.contains(&normalize_label(&column.heading))
        };
        let id_column = resolver.select_id_column(&table, Role::Sample, |index| {
            let is_listed =
                || sheet.is_some_and(|sheet| sheet.has_sample(&table.columns[index].get_text(0)));
            !is_label(&table.columns[index])
                && may_name_samples(&table, index)
                && (!is_like_measurements(&table, Role::Sample, index)
                    || is_listed()
                        && !table.columns[index].heading.starts_with(|c: char| c.is_ascii_digit()))
        })?;
        let value_columns = list_data_columns(&table, |index, column| {
            id_column != Some(index)
                && holds_measurements(column)
                && !is_label(column)
                && !resolver.matches_column(Role::Sample, column)
                && !is_sample_covariate(&column.heading)
                && !sheet_headings.contains(&normalize_label(&column.heading))
        });
        let get_name =
            |row| id_column.map_or_default(|column| table.columns[column].get_text(row).into());
        let sample_names = Vec::from_fn(table.row_count(), get_name);
        let (axes, annotations) = (Axes::SampleRows, vec![]);
        Ok(Self {
            table,
            axes,
            sample_names,
            id_column,
            covariate_column: None,
            value_columns,
            annotations,
        })
    }

    /// From a table with one row for each measurement.
    pub fn from_long(table: Table<'a>, resolver: RoleResolver) -> Result<Self> {
        table.validate_header()?;
        let index = LongIndex::new(&table, resolver)?;
        let samples = &table.columns[index.sample_column];
        Ok(Self {
            sample_names: index
                .sample_rows
                .iter()
                .map(|&row| samples.get_text(row).into())
                .collect(),
            id_column: Some(index.feature_column),
            covariate_column: None,
            value_columns: vec![index.sample_column, index.value_column],
            annotations: vec![],
            axes: Axes::Long(index),
            table,
        })
    }

    /// The sample sheet that the annotation rows form, if there are any.
    pub fn build_sheet_table(&self) -> Option<Result<Table<'a>>> {
        let rows = || self.annotations.iter().filter(|row| row.name != TYPE_ROW_NAME);
        let convert_row = |row: &AnnotationRow| {
            Column::from_text(&row.name, self.value_columns.iter().map(|&it| &row.cells[it]))
        };
        let columns = [Column::from_text("sample", &self.sample_names)]
            .into_iter()
            .chain(rows().map(convert_row));
        rows().next().map(|_| Table::new(&format!("the labels in {}", self.table.name), columns))
    }

    /// Notes on the names, and on rows and columns that are not read as measurements.
    pub fn describe_reading(&self) -> Vec<String> {
        let (table, read) = (&self.table, self.value_columns.iter().collect::<HashSet<_>>());
        let unread = table.filter_columns(|index, column| {
            !read.contains(&index)
                && ![self.id_column, self.covariate_column].contains(&Some(index))
                && !column.is_index()
                && !column.is_blank()
        });
        let unread = [
            ("Columns", format_list(unread.iter().map(|&column| table.get_heading(column)))),
            ("Rows", format_list(self.annotations.iter().map(|row| &row.name))),
        ];
        let unread = (unread.into_iter().filter(|(_, names)| !names.is_empty()))
            .map(|(axis, names)| format!("{axis} not read as measurements: {names}."));
        let names = (self.id_column.map(|column| &table.columns[column]))
            .filter(|column| !column.heading.is_empty() && !column.is_index())
            .map(|column| format!("Read names from {}.", quote_text(&column.heading)));
        table.describe_title().into_iter().chain(names).chain(unread).collect()
    }

    /// Rejects a repeated name among the samples that the `sheet` lists, or among all without one.
    pub fn check_repeated_samples(&self, sheet: Option<&Sheet>) -> Result<()> {
        let mut seen = HashSet::new();
        let is_repeat = |name: &String| {
            !name.is_empty()
                && sheet.is_none_or(|sheet| sheet.has_sample(name))
                && !seen.insert(normalize_label(name))
        };
        self.sample_names
            .iter()
            .position(is_repeat)
            .map_or(Ok(()), |sample| Err(self.repeated_sample_error(sample)))
    }

    fn repeated_sample_error(&self, sample: usize) -> Error {
        let name = quote_text(&self.sample_names[sample]);
        let message = format!("sample {name} is repeated; give each sample its own name");
        match self.axes {
            Axes::FeatureRows => self.table.column_error(self.value_columns[sample], message),
            _ => {
                let message = format!("{message}, or pass `long=true` if a row is one measurement");
                self.table.locate_error(Some(sample), self.id_column, message)
            }
        }
    }
}

/// Whether a first column of integers is followed by more of them, and so may well be data.
fn is_like_measurements(table: &Table, role: Role, index: usize) -> bool {
    is_integer_guess(table, role, index)
        && !table.columns.iter().skip(1).take(8).any(Column::has_fractions)
}

fn holds_measurements(column: &Column) -> bool {
    column.kind != ColumnKind::Categorical && !column.holds_words()
}

/// The columns that satisfy `predicate`, except indices and those whose heading is missing.
fn list_data_columns(table: &Table, predicate: impl Fn(usize, &Column) -> bool) -> Vec<usize> {
    let has_headings = table.has_headings();
    table.filter_columns(|index, column| {
        !column.is_index()
            && !(has_headings && column.heading.is_empty())
            && predicate(index, column)
    })
}
