//! One column of numbers or text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use super::number::parse_number;
use super::role::Role;
use super::text::trim_padding;
use crate::strings::Strings;

/// The content of a column is inferred from this many cells.
const PREVIEW_ROWS: usize = 200;

/// A heading and one cell for each row.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    pub(crate) heading: String,
    pub(crate) kind: ColumnKind,
    /// The order of its labels, if they have one.
    pub(crate) levels: Vec<String>,
    pub(super) row_count: usize,
    storage: Storage<'a>,
    /// Row r is at `start + r * stride` in the storage, which columns may share.
    start: usize,
    stride: usize,
}

/// What the caller knows of a [`Column`] beyond its heading and cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ColumnKind {
    /// Nothing: its role is inferred.
    #[default]
    Plain,
    /// It has this role, whatever its heading.
    Declared(Role),
    /// It holds labels, even if they are numbers.
    Categorical,
    /// It is a data frame's index or row names.
    RowNames,
    /// It is a data frame's default index, which names the rows only if no other column does.
    RowNumbers,
}

#[derive(Clone, Debug)]
enum Storage<'a> {
    Borrowed(&'a [f64]),
    Owned(Arc<[f64]>),
    Text(Arc<Strings>),
}

/// The numbers of a column, which lie `stride` apart.
#[derive(Clone, Copy)]
pub struct NumberView<'a> {
    values: &'a [f64],
    stride: usize,
}

impl NumberView<'_> {
    #[inline(always)]
    pub fn get(self, row: usize) -> f64 {
        self.values[row * self.stride]
    }
}

impl<'a> Column<'a> {
    /// Borrows numbers, with NaN for missing.
    pub fn from_numbers(heading: &str, values: &'a [f64]) -> Self {
        Self::from_strided(heading, values, 1)
    }

    /// Borrows every `stride`-th number from the first on, such as a column of a row-major matrix.
    pub fn from_strided(heading: &str, values: &'a [f64], stride: usize) -> Self {
        let stride = stride.max(1);
        Self::new(heading, Storage::Borrowed(values), values.len().div_ceil(stride), 0, stride)
    }

    /// Copies text, with an empty cell for missing.
    pub fn from_text(heading: &str, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut strings = Strings::default();
        cells.into_iter().for_each(|cell| strings.push(trim_padding(cell.as_ref())));
        Self::from_shared_text(heading, Arc::new(strings), 0, 1)
    }

    /// Sets what is known of the column.
    #[must_use]
    pub fn with_kind(self, kind: ColumnKind) -> Self {
        Self { kind, ..self }
    }

    /// Orders the column's labels, so that an effect is a later one minus an earlier one.
    #[must_use]
    pub fn with_levels(self, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self {
            levels: levels.into_iter().map(|level| trim_padding(level.as_ref()).into()).collect(),
            ..self
        }
    }

    pub(super) fn from_shared_text(
        heading: &str,
        cells: Arc<Strings>,
        start: usize,
        stride: usize,
    ) -> Self {
        let row_count = cells.iter().len() / stride;
        Self::new(heading, Storage::Text(cells), row_count, start, stride)
    }

    fn new(
        heading: &str,
        storage: Storage<'a>,
        row_count: usize,
        start: usize,
        stride: usize,
    ) -> Self {
        let heading = trim_padding(heading).into();
        Self { heading, kind: ColumnKind::Plain, levels: vec![], row_count, storage, start, stride }
    }

    pub(super) fn skip_first_row(&mut self) {
        (self.start, self.row_count) = (self.start + self.stride, self.row_count - 1);
    }

    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        let storage = match self.view_numbers() {
            Some(view) => Storage::Owned(rows.iter().map(|&row| view.get(row)).collect()),
            None => Storage::Text(Arc::new(rows.iter().map(|&row| self.get_text(row)).collect())),
        };
        Self::new(&self.heading, storage, rows.len(), 0, 1).with_kind(self.kind)
    }

    /// `None` for a column of text.
    #[inline(always)]
    pub(crate) fn view_numbers(&self) -> Option<NumberView<'_>> {
        let values = match &self.storage {
            Storage::Borrowed(values) => values,
            Storage::Owned(values) => &values[..],
            Storage::Text(_) => return None,
        };
        Some(NumberView {
            values: values.get(self.start..).unwrap_or_default(),
            stride: self.stride,
        })
    }

    /// The numbers as a slice, if they are stored as one.
    pub(super) fn view_slice(&self) -> Option<&[f64]> {
        self.view_numbers().filter(|view| view.stride == 1).map(|view| view.values)
    }

    /// A cell as text. A number has its shortest form, and is empty if it is missing.
    #[inline(always)]
    pub(crate) fn get_text(&self, row: usize) -> Cow<'_, str> {
        match &self.storage {
            Storage::Text(cells) => cells.get(self.start + row * self.stride).into(),
            _ => self
                .get_number(row)
                .filter(|x| !x.is_nan())
                .map_or_default(|x| x.to_string())
                .into(),
        }
    }

    /// A cell as a number: NaN if it is missing, and `None` if it is text.
    pub(crate) fn get_number(&self, row: usize) -> Option<f64> {
        match &self.storage {
            Storage::Text(cells) => parse_number(cells.get(self.start + row * self.stride)),
            _ => self.view_numbers().map(|view| view.get(row)),
        }
    }

    pub(crate) fn iter_text(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> + Clone {
        (0..self.row_count).map(|row| self.get_text(row))
    }

    pub(crate) fn preview_text(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> + Clone {
        self.iter_text().take(PREVIEW_ROWS)
    }

    pub(super) fn preview_numbers(&self) -> impl Iterator<Item = Option<f64>> {
        (0..self.row_count.min(PREVIEW_ROWS)).map(|row| self.get_number(row))
    }

    pub(super) fn count_distinct_in_preview(&self) -> usize {
        self.preview_text().collect::<HashSet<_>>().len()
    }

    pub(crate) fn is_index(&self) -> bool {
        matches!(self.kind, ColumnKind::RowNames | ColumnKind::RowNumbers)
    }

    /// Whether every previewed cell is empty.
    pub(super) fn is_blank(&self) -> bool {
        self.preview_text().all(|cell| cell.is_empty())
    }

    /// Whether a previewed cell is neither a number nor missing.
    pub(super) fn has_text(&self) -> bool {
        self.view_numbers().is_none() && self.preview_numbers().any(|number| number.is_none())
    }

    pub(super) fn has_fractions(&self) -> bool {
        self.preview_numbers().flatten().any(|x| x.fract().abs() > 0.0)
    }

    /// Whether every previewed cell is missing or between 0 and 1.
    pub(crate) fn holds_probabilities(&self) -> bool {
        self.preview_numbers()
            .all(|cell| cell.is_some_and(|x| x.is_nan() || (0.0..=1.0).contains(&x)))
    }

    /// Whether the previewed cells are all words, as in remarks and annotations.
    pub(crate) fn holds_words(&self) -> bool {
        if self.view_numbers().is_some() {
            return false;
        }
        let mut cells = (self.preview_text().zip(self.preview_numbers()))
            .filter(|(_, number)| !number.is_some_and(f64::is_nan))
            .peekable();
        cells.peek().is_some()
            && cells.all(|(cell, number)| number.is_none() && cell.starts_with(char::is_alphabetic))
    }
}
