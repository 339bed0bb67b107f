//! Least squares by Gram and Schmidt's orthogonalisation, repeated where it has cancelled.

use super::LANES;
use super::triangular::Triangular;

/// A column that keeps less of its length than this lies in the span of those before it.
const DEPENDENT: f64 = 1e-10;

/// Orthonormal columns, each padded with zeros to whole vectors.
#[derive(Clone, Debug)]
pub(crate) struct Orthonormal {
    width: usize,
    cells: Vec<f64>,
    /// Buffers for the two passes of `push`.
    projections: [Vec<f64>; 2],
}

impl Orthonormal {
    /// No columns yet, of this `len`.
    pub fn new(len: usize) -> Self {
        Self {
            width: len.next_multiple_of(LANES).max(LANES),
            cells: vec![],
            projections: Default::default(),
        }
    }

    /// The length of a column with its padding.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn rank(&self) -> usize {
        self.cells.len() / self.width
    }

    pub fn clear(&mut self) {
        self.cells.clear();
    }

    pub fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.cells.chunks_exact(self.width)
    }

    /// Replaces padded `values` by their residuals, and writes their `projections` on the columns.
    #[inline(always)]
    pub fn project_out(&self, values: &mut [f64], projections: &mut Vec<f64>) {
        remove(&self.cells, values, projections);
    }

    /// Appends a `column` whose norm is about 1 or less to the QR decomposition with this `factor`.
    /// The basis grows unless the column is dependent.
    #[inline(always)]
    pub fn push(&mut self, column: impl Iterator<Item = f64>, factor: &mut Triangular) {
        let start = self.cells.len();
        self.cells.extend(column);
        self.cells.resize(start + self.width, 0.0);
        let ((others, new), [projections, corrections]) =
            (self.cells.split_at_mut(start), &mut self.projections);
        let initial_square = dot(new, new);
        remove(others, new, projections);
        let mut square = dot(new, new);
        if square <= initial_square / 2.0 {
            remove(others, new, corrections);
            projections
                .iter_mut()
                .zip(corrections)
                .for_each(|(sum, correction)| *sum += *correction);
            square = dot(new, new);
        }
        let norm = if square.sqrt() < DEPENDENT { 0.0 } else { square.sqrt() };
        factor.push_column(projections.iter().copied(), norm);
        match norm {
            0.0 => self.cells.truncate(start),
            _ => new.iter_mut().for_each(|cell| *cell *= norm.recip()),
        }
    }
}

/// Takes from some `values` their part along each of some unit `columns`, and notes the
/// `coefficients`. Their sums do not wait for each other, and so overlap in the processor.
#[inline(always)]
fn remove(columns: &[f64], values: &mut [f64], coefficients: &mut Vec<f64>) {
    coefficients.clear();
    for column in columns.chunks_exact(values.len()) {
        coefficients.push(dot(column, values));
    }
    for (column, coefficient) in columns.chunks_exact(values.len()).zip(coefficients) {
        values.iter_mut().zip(column).for_each(|(value, unit)| *value -= *coefficient * unit);
    }
}

/// Of two padded columns.
#[inline(always)]
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let mut sums = [0.0; LANES];
    for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}
