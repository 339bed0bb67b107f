//! The report as CSV or JSON, with the shortest digits that give each number back exactly.

use std::io;

use mdl_fdr::Report;
use mdl_fdr::report::{Cell, Column, Entry, FORMAT_VERSION};
use rayon::prelude::*;

use super::file::Writer;

/// Printing numbers is most of a large run, so threads each take this many rows of a batch.
const CHUNK_ROWS: usize = 512;
const CHUNKS: usize = 32;

/// Most q-values are the adjusted p-value, this many cells before.
const TO_Q_VALUE: usize = 4;

/// Most numbers have from this many bytes to twice as many.
const HALF: usize = 16;

/// Writes the rows in `selection`, or all.
pub fn write_csv(
    out: &mut Writer,
    report: &Report,
    selection: Option<Vec<usize>>,
) -> io::Result<()> {
    let names: Vec<_> = Column::ALL.iter().map(|column| column.name).collect();
    writeln!(out, "{}", names.join(","))?;
    write_rows(out, report, selection, |text, _, record| {
        let [_, fixed @ .., _] = &record.cells();
        push_text(text, record.name);
        push_cells(text, fixed);
        push_text(text, record.contrast);
        text.push(b'\n');
        Ok(())
    })
}

pub fn write_json(
    out: &mut Writer,
    report: &Report,
    selection: Option<Vec<usize>>,
) -> io::Result<()> {
    let (labels, summary) =
        (serde_json::to_string(report.get_labels())?, serde_json::to_string(report.summary())?);
    write!(out, r#"{{"version":{FORMAT_VERSION},"labels":{labels},"summary":{summary},"rows":["#)?;
    write_rows(out, report, selection, |text, row, record| {
        text.extend((row > 0).then_some(b','));
        Ok(serde_json::to_writer(text, record)?)
    })?;
    writeln!(out, "]}}")
}

/// Writes one batch of rows while the next is printed.
fn write_rows(
    out: &mut Writer,
    report: &Report,
    selection: Option<Vec<usize>>,
    print: impl Fn(&mut Vec<u8>, usize, &Entry<&str>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let rows = selection.as_ref().map_or(report.records().len(), Vec::len);
    let record =
        |row: usize| report.record(selection.as_ref().map_or(row, |selection| selection[row]));
    let [mut ready, mut next] =
        [(); 2].map(|()| vec![Vec::new(); CHUNKS.min(rows.div_ceil(CHUNK_ROWS))]);
    for batch in 0..=rows.div_ceil(CHUNKS * CHUNK_ROWS) {
        let fill = |(chunk, kept): (usize, &mut Vec<u8>)| {
            // Side by side in the batch, the threads' lengths would share a line of the cache.
            let (mut text, start) = (std::mem::take(kept), (batch * CHUNKS + chunk) * CHUNK_ROWS);
            text.clear();
            (start..rows.min(start + CHUNK_ROWS))
                .try_for_each(|row| print(&mut text, row, &record(row)))?;
            *kept = text;
            io::Result::Ok(())
        };
        let (written, printed) = rayon::join(
            || ready.iter().try_for_each(|text| out.write_all(text)),
            || next.par_iter_mut().enumerate().with_max_len(1).try_for_each(fill),
        );
        written.and(printed)?;
        std::mem::swap(&mut ready, &mut next);
    }
    Ok(())
}

/// Adds some `cells` that hold nothing of the user's, with commas around each.
#[inline(always)]
fn push_cells<const N: usize>(text: &mut Vec<u8>, cells: &[Cell; N]) {
    const { assert!(N <= 32) };
    // All are printed before any is copied, which would have to wait for its digits.
    let (mut digits, mut printed) = (<[zmij::Buffer; 32]>::default(), [""; N]);
    for (at, digits) in digits.iter_mut().enumerate().take(N) {
        let earlier = at.checked_sub(TO_Q_VALUE).map(|earlier| (cells[earlier], printed[earlier]));
        printed[at] = match (cells[at], earlier) {
            (Cell::Empty, _) => "",
            (Cell::Number(value), Some((Cell::Number(same), text)))
                if same.to_bits() == value.to_bits() =>
            {
                text
            }
            (Cell::Number(value), _) => digits.format(value),
            (Cell::Text(words), _) => words,
        };
    }
    let mut end = text.len();
    text.resize(end + printed.iter().map(|cell| 1 + cell.len()).sum::<usize>() + 1, b',');
    for cell in printed.iter().map(|cell| cell.as_bytes()) {
        let room = &mut text[end + 1..][..cell.len()];
        match cell.len() {
            0 => {}
            // Two copies of a fixed size need no call.
            len if (HALF..=2 * HALF).contains(&len) => {
                room[..HALF].copy_from_slice(&cell[..HALF]);
                room[len - HALF..].copy_from_slice(&cell[len - HALF..]);
            }
            _ => room.copy_from_slice(cell),
        }
        end += 1 + cell.len();
    }
}

/// An apostrophe keeps a spreadsheet from running a name as a formula. Semicolons and tabs are
/// quoted too, since a spreadsheet may split on them.
fn push_text(text: &mut Vec<u8>, name: &str) {
    let guard = if name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if name.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t')) {
        text.extend(format!("\"{guard}{}\"", name.replace('"', "\"\"")).bytes());
    } else {
        text.extend(guard.bytes().next());
        text.extend_from_slice(name.as_bytes());
    }
}
