//! The Cholesky factor of a small positive definite matrix.

use super::triangular::sum_products;

/// L, such that the matrix is L Lᵀ.
#[derive(Default)]
pub(crate) struct Cholesky {
    size: usize,
    /// Row-major, with the upper triangle unused.
    entries: Vec<f64>,
}

impl Cholesky {
    /// Factors the matrix whose lower triangle `get_entry` gives. If it is singular, results are NaN.
    pub fn factor_matrix(&mut self, size: usize, get_entry: impl Fn(usize, usize) -> f64) {
        self.size = size;
        self.entries.resize(size * size, 0.0);
        for i in 0..size {
            for j in 0..=i {
                let rest = get_entry(i, j)
                    - sum_products(&self.entries[i * size..][..j], &self.entries[j * size..][..j]);
                self.entries[i * size + j] = match i == j {
                    true if rest > 1e-13 * get_entry(i, i) => rest.sqrt(),
                    true => f64::NAN,
                    false => rest / self.entries[j * size + j],
                };
            }
        }
    }

    /// Replaces `vector` by L⁻¹ `vector`.
    pub fn solve_lower(&self, vector: &mut [f64]) {
        for (i, row) in self.entries.chunks(self.size).enumerate() {
            vector[i] = (vector[i] - sum_products(&row[..i], vector)) / row[i];
        }
    }

    /// Replaces `vector` by L⁻ᵀ `vector`.
    pub fn solve_upper(&self, vector: &mut [f64]) {
        for (i, row) in self.entries.chunks(self.size).enumerate().rev() {
            vector[i] /= row[i];
            (0..i).for_each(|j| vector[j] -= row[j] * vector[i]);
        }
    }

    pub fn compute_ln_determinant(&self) -> f64 {
        2.0 * self.entries.iter().step_by(self.size + 1).map(|diagonal| diagonal.ln()).sum::<f64>()
    }
}
