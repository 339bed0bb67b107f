//! A whole table of features by samples, which is copied only if it has to change.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::numeric::parallel;
use crate::reduce::rows::Batch;

/// One thread copies this many rows at a time.
const CHUNK_ROWS: usize = 64;

/// Fills a buffer with the rows from a given one on.
pub(crate) type RowReader<'a> = Box<dyn Fn(usize, &mut [f64]) + Sync + 'a>;

pub(crate) struct RawTable<'a> {
    pub row_count: usize,
    pub width: usize,
    /// The relative rounding error of the values.
    pub epsilon: f64,
    /// In row-major order, unless there is a `reader`.
    values: Vec<f64>,
    reader: Option<RowReader<'a>>,
    has_read_zero: AtomicBool,
}

impl<'a> RawTable<'a> {
    /// From row-major `values`, with `width` above 0.
    pub fn from_values(values: Vec<f64>, width: usize) -> Self {
        let (row_count, has_read_zero) = (values.len() / width, AtomicBool::new(false));
        Self { row_count, width, epsilon: f64::EPSILON, values, reader: None, has_read_zero }
    }

    #[cfg(feature = "table")]
    pub fn from_reader(row_count: usize, width: usize, reader: RowReader<'a>) -> Self {
        Self { row_count, reader: Some(reader), ..Self::from_values(vec![], width) }
    }

    pub fn copy_rows(&self, first_row: usize, output: &mut [f64]) {
        match &self.reader {
            Some(read) => read(first_row, output),
            None => output.copy_from_slice(&self.values[first_row * self.width..][..output.len()]),
        }
        if output.iter().fold(false, |found, &value| found | (value == 0.0)) {
            self.has_read_zero.store(true, Relaxed);
        }
    }

    /// Whether any row that was copied so far held a 0.
    pub fn has_read_zero(&self) -> bool {
        self.has_read_zero.load(Relaxed)
    }

    /// All values, in row-major order.
    pub fn make_mutable(&mut self) -> &mut [f64] {
        if let Some(read) = self.reader.take() {
            self.values = vec![0.0; self.row_count * self.width];
            let chunks = self.values.chunks_mut(CHUNK_ROWS * self.width).enumerate().collect();
            parallel::map(chunks, |(index, chunk)| read(index * CHUNK_ROWS, chunk));
        }
        &mut self.values
    }

    /// Changes each row in place, on several threads.
    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [f64]) + Sync) {
        let width = self.width;
        let chunks = self.make_mutable().chunks_mut(8 * CHUNK_ROWS * width).enumerate().collect();
        parallel::map(chunks, |(index, chunk): (usize, &mut [f64])| {
            (index * 8 * CHUNK_ROWS..)
                .zip(chunk.chunks_mut(width))
                .for_each(|(row, cells)| update(row, cells));
        });
    }

    /// The row-major values of some `rows`.
    pub fn select_rows(&self, rows: &[usize]) -> Vec<f64> {
        let mut values = vec![0.0; rows.len() * self.width];
        values
            .chunks_mut(self.width)
            .zip(rows)
            .for_each(|(output, &row)| self.copy_rows(row, output));
        values
    }

    pub fn with_batch<T>(&self, work: impl FnOnce(&Batch) -> T) -> T {
        let read = |first_row: usize, output: &mut [f64]| self.copy_rows(first_row, output);
        work(&Batch { rows: self.row_count, width: self.width, epsilon: self.epsilon, read: &read })
    }

    /// Maps each row, with its index and a state that each thread creates for itself.
    pub fn map_rows<S, T: Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize, &[f64]) -> T + Sync,
    ) -> Vec<T> {
        let mut results = Vec::with_capacity(self.row_count);
        self.with_batch(|batch| batch.map(new_state, work))
            .into_iter()
            .for_each(|part| results.extend(part));
        results
    }
}
