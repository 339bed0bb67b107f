//! A raw table as batches of rows that threads can share.

use super::Sample;
use crate::error::{Result, require};
use crate::numeric::parallel;

/// The cells that are taken from an iterator at a time, and that one thread takes of those.
const BATCH_CELLS: usize = 1 << 18;
const SHARE_CELLS: usize = 1 << 15;
/// Rows are read this many at a time, for the sake of tables that lie column by column.
const READ_ROWS: usize = 64;

/// A table with one row a feature.
pub(crate) trait Rows {
    fn for_each_batch(self, visit: impl FnMut(&Batch) -> Result<()>) -> Result<()>;
}

/// Some rows of one width.
pub(crate) struct Batch<'a> {
    pub rows: usize,
    pub width: usize,
    /// The relative rounding error of the cells.
    pub epsilon: f64,
    /// Writes as many rows as fit, from a given one on.
    pub read: &'a (dyn Fn(usize, &mut [f64]) + Sync),
}

impl Rows for &Batch<'_> {
    fn for_each_batch(self, mut visit: impl FnMut(&Batch) -> Result<()>) -> Result<()> {
        visit(self)
    }
}

/// Rows that can be read only once, and in order.
pub(crate) struct InTurn<I>(pub I);

impl<S: Sample, I: IntoIterator<Item: IntoIterator<Item = S>>> Rows for InTurn<I> {
    fn for_each_batch(self, mut visit: impl FnMut(&Batch) -> Result<()>) -> Result<()> {
        let (mut all, mut cells, mut first) =
            (self.0.into_iter().enumerate().peekable(), vec![], None);
        let mut rows = 0;
        while let Some((index, row)) = all.next() {
            let start = cells.len();
            cells.extend(row.into_iter().map(|cell| cell.value()));
            let width = cells.len() - start;
            let is_regular = width == *first.get_or_insert(width);
            require(is_regular, "the row length", width as f64, "that of the first row")
                .map_err(|error| error.at_feature(index))?;
            rows += 1;
            if cells.len() >= BATCH_CELLS || width == 0 || all.peek().is_none() {
                let read = |row: usize, out: &mut [f64]| {
                    out.copy_from_slice(&cells[row * width..][..out.len()])
                };
                visit(&Batch { rows, width, epsilon: S::EPSILON, read: &read })?;
                cells.clear();
                rows = 0;
            }
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Does some `work` on each row and its index, with a state that a thread makes `anew` for its share. The
    /// width is above 0.
    pub fn map<S, T: Send>(
        &self,
        anew: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize, &[f64]) -> T + Sync,
    ) -> Vec<Vec<T>> {
        let share = SHARE_CELLS.div_ceil(self.width);
        parallel::map((0..self.rows).step_by(share).collect(), |start| {
            let (mut state, mut cells, end) = (anew(), vec![], self.rows.min(start + share));
            let mut done = Vec::with_capacity(end - start);
            for first in (start..end).step_by(READ_ROWS) {
                cells.resize(READ_ROWS.min(end - first) * self.width, 0.0);
                (self.read)(first, &mut cells);
                done.extend(
                    (first..)
                        .zip(cells.chunks(self.width))
                        .map(|(row, cells)| work(&mut state, row, cells)),
                );
            }
            done
        })
    }
}
