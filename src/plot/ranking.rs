//! The layout of a figure with one line for each of the strongest features.

use std::borrow::Cow;

use super::axis::Axis;
use super::canvas::{self, Anchor, Canvas, FONT};
use super::frame::{BOTTOM, Frame, TOP};
use super::{Study, text};
use crate::report::Evidence;

const MOST_ROWS: usize = 30;
const ROW: f64 = 19.0;
const EDGE: f64 = 14.0;
const WIDEST_NAME: f64 = 260.0;
const PANEL: f64 = 440.0;
const COLUMN: f64 = 72.0;

/// Names on the left, a panel, and columns of text on the right.
pub struct Ranking<'a> {
    pub rows: Vec<(Cow<'a, str>, Evidence)>,
}

impl<'a> Ranking<'a> {
    /// The strongest of the features that are `wanted`.
    pub fn new(study: &Study<'a>, wanted: impl Fn(&Evidence) -> bool) -> Self {
        let ranked = study.report.ranking().into_iter().map(|index| study.report.record(index));
        let rows = ranked.filter_map(|entry| Some((entry.label(), entry.outcome.ok()?)));
        Self { rows: rows.filter(|(_, row)| wanted(row)).take(MOST_ROWS).collect() }
    }

    /// Draws the axis `x`, each row's name and `cells` under some `headings`, and what `mark` adds
    /// to the panel at the row's height. `head` gets the room for a heading.
    pub fn draw(
        &self,
        (x, label): (Axis, &str),
        headings: &[&str],
        cells: impl Fn(&Evidence) -> Vec<String>,
        mark: impl Fn(&mut Canvas, &Frame, f64, &Evidence),
        head: impl FnOnce(&mut Canvas, [f64; 2]),
    ) -> String {
        let names = self.rows.iter().map(|(name, _)| FONT * text::width(name)).fold(0.0, f64::max);
        let names = (names.ceil() + 1.0).min(WIDEST_NAME);
        let (left, top) = (EDGE + names + 10.0, TOP + ROW);
        let bottom = top + ROW * self.rows.len() as f64;
        let frame = Frame { left, right: left + PANEL, top, bottom, x, y: Axis::around([]) };
        let width = frame.right + COLUMN * headings.len() as f64 + EDGE;

        canvas::draw(width, bottom + BOTTOM, |canvas| {
            frame.x_axis(canvas, label);
            let place = |column: usize| frame.right + COLUMN * (column + 1) as f64;
            for (column, heading) in headings.iter().enumerate() {
                canvas.text((place(column), top - ROW / 2.0), heading, Anchor::End, f64::INFINITY);
            }
            for (index, (name, row)) in self.rows.iter().enumerate() {
                let y = top + ROW * (index as f64 + 0.5);
                canvas.text((left - 10.0, y), name, Anchor::End, names);
                mark(canvas, &frame, y, row);
                for (column, cell) in cells(row).iter().take(headings.len()).enumerate() {
                    canvas.text((place(column), y), cell, Anchor::End, f64::INFINITY);
                }
            }
            head(canvas, [left, width - EDGE]);
        })
    }
}
