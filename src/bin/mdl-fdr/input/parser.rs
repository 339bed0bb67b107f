//! Splits the text below the header into cells, on several threads.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;
use mdl_fdr::table::{FileOrigin, Strings, Table, quote_text};
use rayon::prelude::*;

use super::layout::{Layout, RowReader, get_cell, get_offset};
use super::source::Source;

const MAX_COLUMNS: usize = 2_000_000;
const MAX_CELLS: usize = 300_000_000;

/// One thread parses about this many bytes at a time, and this many chunks are merged at once.
const CHUNK_BYTES: usize = 1 << 18;
const BATCH_CHUNKS: usize = 8;

/// Reads the table in a file. `is_known` recognises a heading that the caller expects.
pub fn read_table(path: &Path, is_known: impl Fn(&str) -> bool) -> Result<Table<'static>> {
    let source = Source::open(path)?;
    let layout = Layout::detect_layout(&source.text, is_known)?;
    let layout = layout.with_context(|| format!("{}: the file is empty", source.name))?;
    let parser = Parser::new(&source, &layout)?;
    let Cells { cells, row_offsets } = parser.parse_body()?;
    let (headings, name) = (parser.headings, source.name.clone());
    let origin = FileOrigin {
        header_line: source.find_line(get_offset(layout.get_header())),
        has_title: layout.header_index > 0,
        separator: layout.separator,
        has_short_header: layout.has_short_header(),
        find_line: Box::new(move |row| source.find_line(row_offsets[row])),
    };
    Ok(Table::from_file(&name, &headings, cells, origin))
}

struct Parser<'a> {
    source: &'a Source,
    layout: &'a Layout,
    /// Up to the last column that has a heading or starts with content.
    headings: Vec<String>,
    /// The number of cells that a row may have.
    widths: Range<usize>,
}

/// Consecutive rows.
struct Cells {
    cells: Strings,
    /// The byte at which each row starts.
    row_offsets: Vec<usize>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source, layout: &'a Layout) -> Result<Self> {
        let (header, name) = (layout.get_header(), &source.name);
        ensure!(
            header.len() <= MAX_COLUMNS,
            "{name}: more than the limit of {MAX_COLUMNS} columns"
        );
        let headings = (0..header.len()).map(|column| get_cell(header, column));
        let mut headings: Vec<String> = layout
            .has_short_header()
            .then_some("")
            .into_iter()
            .chain(headings)
            .map(String::from)
            .collect();
        let widths =
            headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1)
                ..headings.len() + 1;
        let has_content =
            |&column: &usize| layout.get_body().iter().any(|row| !get_cell(row, column).is_empty());
        headings.truncate(
            (widths.start..headings.len()).rfind(has_content).map_or(widths.start, |last| last + 1),
        );
        ensure!(
            source.line_count * headings.len() <= MAX_CELLS,
            "{name}: more than the limit of {MAX_CELLS} cells; keep only the columns that the analysis needs"
        );
        let parser = Self { source, layout, headings, widths };
        parser.check_quotes(header, get_offset(header))?;
        Ok(parser)
    }

    fn parse_body(&self) -> Result<Cells> {
        let (text, row_count) = (&self.source.text, self.source.line_count + 1);
        let cells = Strings::with_capacity(row_count * self.headings.len(), text.len());
        let mut all = Cells { cells, row_offsets: Vec::with_capacity(row_count) };
        // A chunk that starts inside quotes does not start where the previous one ends.
        let (mut previous_end, mut pending) = (None, Vec::<Result<(Cells, Range<usize>)>>::new());
        let mut merge_chunk = |(chunk, bytes): (Cells, Range<usize>)| {
            all.cells.append(&chunk.cells);
            all.row_offsets.extend(chunk.row_offsets);
            previous_end.replace(bytes.end).is_none_or(|end| end == bytes.start)
        };
        let chunks = split_at_lines(text.as_bytes());
        let is_consistent = chunks.len() > 1
            && chunks.chunks(BATCH_CHUNKS).chain([&[][..]]).all(|batch| {
                let ready = std::mem::take(&mut pending);
                let merge_ready =
                    || ready.into_iter().all(|chunk| chunk.is_ok_and(&mut merge_chunk));
                rayon::join(merge_ready, || {
                    pending.par_extend(batch.par_iter().map(|bytes| self.parse_range(bytes)))
                })
                .0
            });
        if is_consistent {
            return Ok(all);
        }
        // Only a sequential pass finds the first error.
        drop(all);
        Ok(self.parse_range(&(0..text.len()))?.0)
    }

    /// Parses the rows that start within `bytes`. Also returns where the first and the next start.
    fn parse_range(&self, bytes: &Range<usize>) -> Result<(Cells, Range<usize>)> {
        let (source, header_start) =
            (self.source, self.source.skip_line_ends(get_offset(self.layout.get_header())));
        // From the line feed on, since the reader would drop a byte-order mark at its start.
        let base = bytes.start.saturating_sub(1);
        let mut reader =
            RowReader::new(&source.text[base..], self.layout.separator, self.layout.has_escapes);
        let mut chunk = Cells {
            cells: Strings::with_capacity(CHUNK_BYTES / 4, CHUNK_BYTES + CHUNK_BYTES / 8),
            row_offsets: vec![],
        };
        let (mut row, mut first_start) = (StringRecord::new(), None);
        while reader.read_row(&mut row)? {
            let start = source.skip_line_ends(base + get_offset(&row));
            let first_start = *first_start.get_or_insert(start);
            if start >= bytes.end {
                return Ok((chunk, first_start..start));
            }
            if start > header_start {
                self.check_quotes(&row, start)?;
                self.check_width(&row, start)?;
                (0..self.headings.len())
                    .for_each(|column| chunk.cells.push(get_cell(&row, column)));
                chunk.row_offsets.push(start);
            }
        }
        Ok((chunk, first_start.unwrap_or(source.text.len())..source.text.len()))
    }

    fn check_width(&self, row: &StringRecord, offset: usize) -> Result<()> {
        let max_width = self.widths.end - 1;
        // Perseus leaves out the empty cells at the end of an annotation row.
        let is_short = row.len() < self.widths.start && !get_cell(row, 0).starts_with("#!{");
        ensure!(
            !is_short && (max_width..row.len()).all(|column| get_cell(row, column).is_empty()),
            "{}, line {}: the table has {max_width} columns, but the row that starts {} has {}; write NA \
             for missing values, quote text that holds the separator, and delete notes inside or below the table",
            self.source.name,
            self.source.find_line(offset),
            quote_text(get_cell(row, 0)),
            row.len(),
        );
        Ok(())
    }

    /// An unclosed quote would make one cell of the rows that follow it.
    fn check_quotes(&self, row: &StringRecord, offset: usize) -> Result<()> {
        if row.as_slice().bytes().fold(u8::MAX, u8::min) > b'\r' {
            return Ok(());
        }
        let is_row = |line: &str| {
            !line.is_empty()
                && line.split(char::from(self.layout.separator)).count() >= self.widths.end - 1
        };
        if let Some(column) =
            row.iter().position(|cell| cell.split(['\n', '\r']).skip(1).any(is_row))
        {
            let (name, line, column) =
                (&self.source.name, self.source.find_line(offset), column + 1);
            bail!(
                "{name}, line {line}, column {column}: a quote opens here and takes in the rows below; close it or delete it"
            );
        }
        Ok(())
    }
}

/// Ranges of about [`CHUNK_BYTES`] that end after line feeds.
fn split_at_lines(text: &[u8]) -> Vec<Range<usize>> {
    let find_chunk = |start: usize| {
        let rest = text.get(start + CHUNK_BYTES..).unwrap_or_default();
        let end = rest
            .iter()
            .position(|&byte| byte == b'\n')
            .map_or(text.len(), |index| start + CHUNK_BYTES + index + 1);
        (start < text.len()).then_some(start..end)
    };
    std::iter::successors(find_chunk(0), |chunk| find_chunk(chunk.end)).collect()
}
