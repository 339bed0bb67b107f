//! Reads a table's cells as numbers, and its names.

use std::borrow::Cow;

use super::frame::Table;
use super::number::{CellIndex, DecimalMark, NumberParser};
use super::text::{is_listed, quote_text};
use crate::error::Result;
use crate::numeric::parallel;
use crate::strings::Strings;

const MAX_NUMBERS: usize = 100_000_000;
/// One thread parses about this many cells at a time.
const CHUNK_CELLS: usize = 1 << 14;

/// Reads numbers from one table, all with the same decimal mark.
pub struct NumberReader<'t> {
    table: &'t Table<'t>,
    parser: NumberParser,
    /// A column in which a bound such as `<0.001` is a missing value.
    pub censored_column: Option<usize>,
    number_count: usize,
}

impl<'t> NumberReader<'t> {
    /// `1.000` is ambiguous if the cells `are_counts` or are separated by semicolons.
    pub fn new(table: &'t Table<'t>, mark: Option<DecimalMark>, are_counts: bool) -> Self {
        let has_semicolons = table.file.as_ref().is_some_and(|file| file.separator == b';');
        let parser = NumberParser::new(mark, are_counts || has_semicolons);
        Self { table, parser, censored_column: None, number_count: 0 }
    }

    pub fn read_column(&mut self, column: usize) -> Result<Cow<'t, [f64]>> {
        match self.table.columns[column].view_slice() {
            Some(values) => Ok(values.into()),
            None => Ok(self
                .read_matrix(self.table.row_count(), 1, |row, _| Some((row, column)))?
                .into()),
        }
    }

    /// The heading and values of a `column` of side information.
    pub fn read_covariate(&mut self, column: Option<usize>) -> Result<Option<(String, Vec<f64>)>> {
        let Some(column) = column else { return Ok(None) };
        Ok(Some((self.table.get_heading(column).into(), self.read_column(column)?.into())))
    }

    /// A row-major matrix whose entry (i, j) is the cell at `locate(i, j)`, or NaN for `None`.
    pub fn read_matrix(
        &mut self,
        height: usize,
        width: usize,
        locate: impl Fn(usize, usize) -> Option<CellIndex> + Sync,
    ) -> Result<Vec<f64>> {
        self.number_count = self.number_count.saturating_add(height.saturating_mul(width));
        check_number_count(self.table, self.number_count)?;
        let (table, censored_column) = (self.table, self.censored_column);
        let fill_rows = |parser: &mut NumberParser, first_row: usize, values: &mut [f64]| {
            for (i, values) in (first_row..).zip(values.chunks_mut(width.max(1))) {
                for (j, value) in values.iter_mut().enumerate() {
                    *value = f64::NAN;
                    let Some((row, column)) = locate(i, j) else { continue };
                    if let Some(view) = table.columns[column].view_numbers() {
                        *value = view.get(row);
                        continue;
                    }
                    let cell = table.columns[column].get_text(row);
                    if censored_column != Some(column) || !cell.starts_with('<') {
                        *value = (parser.parse_cell(&cell, (row, column)))
                            .map_err(|message| (row, column, message))?;
                    }
                }
            }
            Ok(())
        };
        let (mut values, chunk_rows) =
            (vec![0.0; height * width], CHUNK_CELLS.div_ceil(width.max(1)));
        let chunks = values.chunks_mut(chunk_rows * width.max(1)).enumerate().collect();
        let parsers = parallel::map(chunks, |(index, values)| {
            let mut parser = self.parser.clone();
            fill_rows(&mut parser, index * chunk_rows, values).ok().map(|()| parser)
        });
        let mut merged = self.parser.clone();
        if parsers.into_iter().all(|parser| parser.is_some_and(|parser| merged.merge(parser))) {
            self.parser = merged;
        } else {
            // Only a sequential pass finds the first error.
            fill_rows(&mut self.parser, 0, &mut values)
                .map_err(|(row, column, message)| table.cell_error(row, column, message))?;
        }
        Ok(values)
    }

    /// Fails if no cell has confirmed the decimal mark of an ambiguous one.
    pub fn check_decimal_mark(self) -> Result<()> {
        match self.parser.find_ambiguity() {
            Some(((row, column), message)) => Err(self.table.cell_error(row, column, message)),
            None => Ok(()),
        }
    }
}

/// Limits the memory that a file can demand. A caller that holds the numbers already has no limit.
pub fn check_number_count(table: &Table, count: usize) -> Result<()> {
    (count <= MAX_NUMBERS || table.file.is_none()).ok_or_else(|| {
        table.header_error(format!(
            "{count} is more than the limit of {MAX_NUMBERS} numbers; use the library"
        ))
    })
}

/// The rows' names from `id_column`. Without one, a file's rows are numbered from 1, and other
/// tables have no names.
pub fn read_names(table: &Table, id_column: Option<usize>) -> Result<Strings> {
    let Some(column) = id_column else {
        let count = if table.file.is_some() { table.row_count() } else { 0 };
        return Ok((1..=count).map(|number| number.to_string()).collect());
    };
    let names: Strings = table.columns[column].iter_text().collect();
    let last = names.iter().enumerate().next_back();
    match last {
        Some((row, name)) if is_listed("total totals grandtotal sum", name) => {
            let advice = "looks like a row of totals; delete it, or rename it if it is data";
            Err(table.cell_error(row, column, format!("{} {advice}", quote_text(name))))
        }
        _ => Ok(names),
    }
}
