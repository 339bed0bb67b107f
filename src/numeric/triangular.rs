//! The factor R of a QR decomposition whose matrix may be rank-deficient.

/// A remainder below this, relative to the solution's norm, is rounding error.
const CONSISTENCY_TOLERANCE: f64 = 1e-9;

/// An upper triangular matrix in echelon form: a dependent column adds no row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Triangular {
    /// For each column, one entry for each earlier row.
    entries: Vec<f64>,
    /// For each column, its diagonal entry, or 0 if it is dependent.
    diagonal: Vec<f64>,
}

impl Triangular {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.entries.clear();
        self.diagonal.clear();
    }

    #[inline(always)]
    pub fn push_column(&mut self, entries: impl IntoIterator<Item = f64>, diagonal: f64) {
        self.entries.extend(entries);
        self.diagonal.push(diagonal);
    }

    /// Solves R x = `right_side`, which it overwrites, with 0 for each dependent column.
    #[inline(always)]
    pub fn solve(&self, right_side: &mut [f64], solution: &mut Vec<f64>) {
        let (mut entries, mut rank) = (&self.entries[..], right_side.len());
        solution.clear();
        solution.resize(self.diagonal.len(), 0.0);
        for (value, &diagonal) in solution.iter_mut().zip(&self.diagonal).rev() {
            if diagonal > 0.0 {
                rank -= 1;
                *value = right_side[rank] / diagonal;
            }
            let column;
            (entries, column) = entries.split_at(entries.len() - rank);
            right_side.iter_mut().zip(column).for_each(|(side, entry)| *side -= entry * *value);
        }
    }

    /// Solves Rᵀ u = `right_side`. Each dependent column leaves a remainder, and the system is
    /// consistent if all `remainders` are 0.
    #[inline(always)]
    pub fn solve_transposed(
        &self,
        right_side: &[f64],
        solution: &mut Vec<f64>,
        remainders: &mut Vec<f64>,
    ) {
        let mut entries = &self.entries[..];
        solution.clear();
        remainders.clear();
        for (&side, &diagonal) in right_side.iter().zip(&self.diagonal) {
            let column;
            (column, entries) = entries.split_at(solution.len());
            let remainder = side - sum_products(column, solution);
            if diagonal > 0.0 {
                solution.push(remainder / diagonal);
            } else {
                let scale = compute_norm(solution) * compute_norm(column).max(1.0);
                remainders.push(if remainder.abs() > CONSISTENCY_TOLERANCE * scale {
                    remainder
                } else {
                    0.0
                });
            }
        }
    }
}

/// The inner product of two short vectors.
#[inline(always)]
pub(crate) fn sum_products(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).fold(0.0, |sum, (x, y)| sum + x * y)
}

#[inline(always)]
pub(crate) fn compute_norm(vector: &[f64]) -> f64 {
    sum_products(vector, vector).sqrt()
}
