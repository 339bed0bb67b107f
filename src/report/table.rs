//! A report's rows as aligned text.

use std::fmt::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{Cell, Column, Entry, Report};

/// A longer name pushes its own row out of line, in place of widening every row.
const WIDEST_NAME: usize = 48;

pub(super) struct Table<'a>(pub &'a Report);

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = if f.alternate() { (0..self.0.len()).collect() } else { self.0.ranking() };
        let (shown, hidden) = rows.split_at(f.precision().unwrap_or(usize::MAX).min(rows.len()));
        let shown = shown.iter().map(|&index| self.0.record(index));

        // Cells are formatted twice, so that a million rows are never held as text.
        let columns = shown_columns(self.0);
        let mut name_width = "feature".len();
        let headings: Vec<String> = columns.iter().map(|&(_, heading)| heading.into()).collect();
        let mut widths = vec![0; headings.len()];
        for row in shown.clone() {
            name_width = name_width.max(printable(&row.label()).width().min(WIDEST_NAME));
            for (widest, cell) in widths.iter_mut().zip(format_cells(&row, &columns)) {
                *widest = cell.len().max(*widest);
            }
        }
        let line = |f: &mut fmt::Formatter<'_>, name: &str, cells: &[String]| {
            write!(f, "{name}{:1$}", "", name_width.saturating_sub(name.width()))?;
            let columns = cells.iter().zip(&headings).zip(widths.iter().copied());
            columns.filter(|&(_, widest)| widest > 0).try_for_each(|((cell, heading), widest)| {
                write!(f, "  {cell:>0$}", widest.max(heading.width()))
            })
        };

        line(f, "feature", &headings)?;
        for row in shown {
            f.write_char('\n')?;
            line(f, &printable(&row.label()), &format_cells(&row, &columns))?;
            if let Err(reason) = row.outcome {
                write!(f, "  not tested: {reason}")?;
                row.seen_only.iter().try_for_each(|direction| write!(f, " ({direction})"))?;
            }
        }
        if !hidden.is_empty() {
            write!(f, "\n… and {} more", hidden.len())?;
        }
        Ok(())
    }
}

/// The columns that the table shows, with their headings.
fn shown_columns(report: &Report) -> Vec<(&'static Column, &'static str)> {
    let has_trend = report.summary().covariate.is_some();
    let telling = Column::ALL.iter().filter(|column| has_trend || column.name != "null_proportion");
    telling.filter_map(|column| Some((column, column.heading?))).collect()
}

fn format_cells(row: &Entry<&str>, columns: &[(&Column, &str)]) -> Vec<String> {
    let text = |(column, _): &(&Column, _)| match column.cell(row) {
        Cell::Empty => String::new(),
        Cell::Number(x) => number(x),
        Cell::Text(text) => text.into(),
    };
    if row.outcome.is_ok() { columns.iter().map(text).collect() } else { vec![] }
}

/// At least three significant digits, or a whole number as it is.
pub(crate) fn number(x: f64) -> String {
    match x.abs() {
        0.0 => "0".into(),
        ..1e6 if x.fract() == 0.0 => format!("{x}"),
        1e-3..1e-2 => format!("{x:.5}"),
        1e-2..1e-1 => format!("{x:.4}"),
        1e-1..1.0 => format!("{x:.3}"),
        1.0..1e6 => format!("{x:.2}"),
        _ => format!("{x:.2e}"),
    }
}

/// A name, with characters escaped that would break the line or drive the terminal.
pub(super) fn printable(name: &str) -> String {
    let mut printable = String::with_capacity(name.len());
    for c in name.chars() {
        let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders {
            printable.extend(c.escape_default());
        } else {
            printable.push(c);
        }
    }
    printable
}
