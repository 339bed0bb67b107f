//! Finds a table in its text: the separator, and the header among any titles.

use csv::{Reader, ReaderBuilder, StringRecord};
use mdl_fdr::table::{parse_number, trim_padding};

/// Tabs and semicolons come first, since their tables may also hold decimal commas.
const SEPARATORS: [u8; 4] = *b"\t;, ";
const PREVIEW_ROWS: usize = 200;
const PREVIEW_CELLS: usize = 2000;
const PREVIEW_BYTES: usize = 4 << 20;

/// Reads the rows that are not blank.
pub struct RowReader<'a> {
    reader: Reader<&'a [u8]>,
    separator: u8,
    padded: StringRecord,
}

impl<'a> RowReader<'a> {
    pub fn new(text: &'a str, separator: u8, has_escapes: bool) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .escape(has_escapes.then_some(b'\\'))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { reader, separator, padded: StringRecord::new() }
    }

    /// Puts the next row in `row`, and returns false at the end.
    pub fn read_row(&mut self, row: &mut StringRecord) -> csv::Result<bool> {
        while self.reader.read_record(row)? {
            if self.separator == b' ' {
                // Columns may be aligned with runs of spaces.
                std::mem::swap(row, &mut self.padded);
                row.clear();
                row.extend(self.padded.iter().filter(|cell| !cell.is_empty()));
                row.set_position(self.padded.position().cloned());
            }
            if (0..row.len()).any(|column| !get_cell(row, column).is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The byte at which `row` starts.
pub fn get_offset(row: &StringRecord) -> usize {
    row.position().map_or(0, |position| position.byte() as usize)
}

/// A cell without its padding, or the quotes that a leading space hid from the CSV reader.
#[inline]
pub fn get_cell(row: &StringRecord, column: usize) -> &str {
    let cell = row.get(column).unwrap_or_default();
    match trim_padding(cell) {
        trimmed if cell.starts_with(' ') => {
            trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(trimmed)
        }
        trimmed => trimmed,
    }
}

/// The first rows of a text under its separator, and which of them is the header.
#[derive(Clone)]
pub struct Layout {
    pub separator: u8,
    /// R's write.table writes a quote inside quotes as `\"`, where all others double it.
    pub has_escapes: bool,
    pub header_index: usize,
    rows: Vec<StringRecord>,
}

impl Layout {
    /// The header is the first row with a heading that the caller knows, or else the first that
    /// is about as full as the rest. A blank text has no layout.
    pub fn detect_layout(text: &str, is_known: impl Fn(&str) -> bool) -> csv::Result<Option<Self>> {
        let has_escapes = text.contains('\\') && text.contains("\\\"");
        let read_preview = |separator| {
            Self::read_preview(text, separator, has_escapes && b" \t".contains(&separator))
        };
        let mut candidates =
            SEPARATORS.into_iter().map(read_preview).collect::<csv::Result<Vec<_>>>()?;
        let lines = candidates[0].clone();
        candidates.retain(|layout| layout.compute_median(StringRecord::len) > 1);
        let has_known = |row: &StringRecord| {
            (0..row.len().min(PREVIEW_CELLS)).any(|column| is_known(get_cell(row, column)))
        };

        let by_known_heading = || {
            candidates.iter().find_map(|layout| {
                layout.find_header(|row| count_filled(row) > 1 && has_known(row))
            })
        };
        let by_single_heading = || {
            let is_header = |row: &StringRecord| count_filled(row) == 1 && has_known(row);
            // Under one heading, 1,5 is a number and not a row name beside a 5.
            let unsplit = lines.find_header(is_header);
            let has_numbers = unsplit.as_ref().is_some_and(|layout| {
                layout.get_body().iter().all(|row| parse_number(get_cell(row, 0)).is_some())
            });
            candidates
                .iter()
                .find_map(|layout| layout.find_header(is_header))
                .filter(|_| !has_numbers)
                .or(unsplit)
        };
        let by_width = || {
            candidates.iter().find_map(|layout| {
                let median = layout.compute_median(count_filled);
                layout.find_header(|row| count_filled(row) > 1 && count_filled(row) + 1 >= median)
            })
        };
        Ok(by_known_heading()
            .or_else(by_single_heading)
            .or_else(by_width)
            .or_else(|| lines.find_header(|_| true)))
    }

    pub fn get_header(&self) -> &StringRecord {
        &self.rows[self.header_index]
    }

    /// The first rows below the header.
    pub fn get_body(&self) -> &[StringRecord] {
        &self.rows[self.header_index + 1..]
    }

    /// Whether the header lacks a cell over the row names, as R writes it.
    pub fn has_short_header(&self) -> bool {
        let (header, body) = (self.get_header(), self.get_body());
        let headed_count = (0..header.len())
            .rfind(|&column| !get_cell(header, column).is_empty())
            .map_or(0, |last| last + 1);
        body.iter().all(|row| row.len() == header.len() + 1)
            && 2 * body.iter().filter(|row| !get_cell(row, headed_count).is_empty()).count()
                > body.len()
    }

    fn read_preview(text: &str, separator: u8, has_escapes: bool) -> csv::Result<Self> {
        let (mut reader, mut row, mut rows) =
            (RowReader::new(text, separator, has_escapes), StringRecord::new(), Vec::new());
        while rows.len() < PREVIEW_ROWS && reader.read_row(&mut row)? {
            rows.push(row.clone());
            if get_offset(&row) > PREVIEW_BYTES {
                break;
            }
        }
        Ok(Self { separator, has_escapes, rows, header_index: 0 })
    }

    fn find_header(&self, is_header: impl Fn(&StringRecord) -> bool) -> Option<Self> {
        Some(Self { header_index: self.rows.iter().position(is_header)?, ..self.clone() })
    }

    /// The median size of the later rows, which titles do not reach.
    fn compute_median(&self, measure_size: impl Fn(&StringRecord) -> usize) -> usize {
        let mut sizes: Vec<usize> =
            self.rows[self.rows.len() / 2..].iter().map(measure_size).collect();
        sizes.sort_unstable();
        sizes.get(sizes.len() / 2).copied().unwrap_or(0)
    }
}

fn count_filled(row: &StringRecord) -> usize {
    (0..row.len()).filter(|&column| !get_cell(row, column).is_empty()).count()
}
