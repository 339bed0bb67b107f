//! A table, and error messages that point into it.

use std::fmt::{self, Display};
use std::sync::Arc;

use super::column::Column;
use super::text::{format_list, is_same_label, quote_text};
use crate::error::{Error, Result};
use crate::strings::Strings;

/// Named columns of equal length.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    pub(crate) name: String,
    pub(crate) columns: Vec<Column<'a>>,
    pub(crate) file: Option<Arc<FileOrigin>>,
    /// The caller's index of each row, if rows have been removed.
    pub(crate) source_rows: Option<Vec<usize>>,
}

/// What a parser of delimited text knows of a [`Table`]'s file.
pub struct FileOrigin {
    /// Gives the line number, from 1, of the row with an index.
    pub find_line: Box<dyn Fn(usize) -> usize + Send + Sync>,
    /// The line number of the header.
    pub header_line: usize,
    /// Whether lines above the header were skipped.
    pub has_title: bool,
    /// The byte between cells.
    pub separator: u8,
    /// Whether the header has no cell over the row names, as R writes it.
    pub has_short_header: bool,
}

impl fmt::Debug for FileOrigin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("FileOrigin").finish_non_exhaustive()
    }
}

impl<'a> Table<'a> {
    /// A table that error messages call `name`. If no column has a heading, samples are matched by
    /// position.
    ///
    /// # Errors
    /// If the columns differ in length.
    pub fn new(name: &str, columns: impl IntoIterator<Item = Column<'a>>) -> Result<Self> {
        let columns = columns.into_iter().collect();
        let table = Self { name: name.into(), columns, file: None, source_rows: None };
        let expected = table.row_count();
        match table.columns.iter().find(|column| column.row_count != expected) {
            Some(Column { heading, row_count, .. }) => Err(table.header_error(format!(
                "wrong number of {} values: found {row_count}, expected {expected}",
                heading.escape_debug()
            ))),
            None => Ok(table),
        }
    }

    /// A table from the trimmed `cells` of a file, row by row, with one cell for each heading.
    pub fn from_file(name: &str, headings: &[String], cells: Strings, origin: FileOrigin) -> Self {
        let cells = Arc::new(cells);
        let columns = Vec::from_fn(headings.len(), |index| {
            Column::from_shared_text(&headings[index], cells.clone(), index, headings.len())
        });
        Self { name: name.into(), columns, file: Some(Arc::new(origin)), source_rows: None }
    }

    /// The name for a message, without the characters that delimit options and quoted text there.
    pub(crate) fn format_name(&self) -> String {
        self.name.replace(['`', '"'], "'")
    }

    pub(crate) fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |column| column.row_count)
    }

    pub(crate) fn get_heading(&self, column: usize) -> &str {
        &self.columns[column].heading
    }

    pub(crate) fn has_headings(&self) -> bool {
        self.columns.iter().any(|column| !column.heading.is_empty())
    }

    /// Whether two tables have the same headings, as when the data are their own sample sheet.
    pub(crate) fn has_same_headings(&self, other: &Table) -> bool {
        let [own, others] = [self, other].map(|table| {
            table.columns.iter().map(|column| &column.heading).filter(|it| !it.is_empty())
        });
        own.eq(others)
    }

    pub(crate) fn format_headings(&self) -> String {
        let columns = self.columns.iter().filter(|it| !(it.is_index() && it.heading.is_empty()));
        format_list(columns.map(|column| &column.heading))
    }

    /// The indices of the columns that satisfy `predicate`.
    pub(crate) fn filter_columns(&self, predicate: impl Fn(usize, &Column) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&index| predicate(index, &self.columns[index])).collect()
    }

    /// The one column with this `heading`: as it is spelt, or else in any letter case.
    pub(crate) fn find_column(&self, heading: &str) -> Result<usize> {
        let mut found = self.filter_columns(|_, column| column.heading == heading);
        if found.is_empty() {
            found = self.filter_columns(|_, column| is_same_label(&column.heading, heading));
        }
        match found[..] {
            [column] => Ok(column),
            [_, second, ..] => {
                Err(self.column_error(second, "an earlier column has this heading too; rename one"))
            }
            [] => {
                let (heading, headings) = (quote_text(heading), self.format_headings());
                Err(self.header_error(format!("no column {heading} among {headings}")))
            }
        }
    }

    pub(crate) fn get_source_row(&self, row: usize) -> usize {
        self.source_rows.as_ref().map_or(row, |rows| rows[row])
    }

    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            name: self.name.clone(),
            columns: self.columns.iter().map(|column| column.select_rows(rows)).collect(),
            file: self.file.clone(),
            source_rows: Some(rows.iter().map(|&row| self.get_source_row(row)).collect()),
        }
    }

    pub(super) fn skip_first_row(&mut self) {
        self.source_rows =
            Some((1..self.row_count()).map(|row| self.get_source_row(row)).collect());
        self.columns.iter_mut().for_each(Column::skip_first_row);
    }

    /// Rejects a table with no rows, or one whose headings are shifted against its cells.
    pub(crate) fn validate_header(&self) -> Result<()> {
        if self.row_count() == 0 {
            return Err(
                self.header_error("there are no rows below the header, and so too few features")
            );
        }
        // A spreadsheet pads R's short header on the right.
        let unheaded =
            self.columns.iter().rposition(|it| !it.heading.is_empty()).map_or(0, |it| it + 1);
        let is_shifted = self.columns.get(unheaded).is_some_and(|column| {
            !column.is_index() && column.preview_numbers().flatten().any(|x| !x.is_nan())
        });
        if is_shifted && !self.get_heading(0).is_empty() {
            let message = "these numbers have no heading; give them one, or insert an empty first \
                           cell in the header if its headings sit one column to the left";
            return Err(self.column_error(unheaded, message));
        }
        Ok(())
    }

    /// A note that lines above the header were skipped.
    pub(crate) fn describe_title(&self) -> Option<String> {
        let line = self.file.as_ref().filter(|file| file.has_title)?.header_line;
        Some(format!("{}: took line {line} as the header, below a title.", self.format_name()))
    }

    /// "line 3" for a file, and otherwise the caller's row index.
    pub(super) fn describe_row(&self, row: usize) -> String {
        let row = self.get_source_row(row);
        match &self.file {
            Some(file) => format!("line {}", (file.find_line)(row)),
            None => format!("row {row}"),
        }
    }

    pub(crate) fn header_error(&self, message: impl Display) -> Error {
        self.locate_error(None, None, message)
    }

    pub(crate) fn column_error(&self, column: usize, message: impl Display) -> Error {
        self.locate_error(None, Some(column), message)
    }

    pub(crate) fn cell_error(&self, row: usize, column: usize, message: impl Display) -> Error {
        self.locate_error(Some(row), Some(column), message)
    }

    /// An error at a `row`, or else at the header, and optionally in one `column`.
    pub(crate) fn locate_error(
        &self,
        row: Option<usize>,
        column: Option<usize>,
        message: impl Display,
    ) -> Error {
        let header = || self.file.as_ref().map(|file| format!("line {}", file.header_line));
        let row = row.map(|row| self.describe_row(row)).or_else(header);
        let column = column.and_then(|index| match (&self.file, self.get_heading(index)) {
            (Some(_), "") => Some(format!("column {}", index + 1)),
            (Some(_), heading) => Some(format!("column {} ({})", index + 1, quote_text(heading))),
            (None, "") => (!self.columns[index].is_index()).then(|| format!("column {index}")),
            (None, heading) => Some(format!("column {}", quote_text(heading))),
        });
        let parts: Vec<String> =
            [Some(self.name.clone()), row, column].into_iter().flatten().collect();
        Error::Table { location: Some(parts.join(", ")), message: message.to_string() }
    }
}
