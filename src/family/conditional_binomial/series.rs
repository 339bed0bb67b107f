//! K(θ) near the null as a power series, whose cost does not grow with the counts.
//!
//! With cells a, b, c and d, E[ad] = e^θ E[bc]. Let y be the mean count less its null value, so that
//! y′ is the variance, and let the cells be the null's expected ones. Among N subjects that reads
//!
//! N y = (e^θ − 1) R, where R = bc − (b + c) y + y² + y′,
//!
//! and gives each term of y from those before. K has no singularity within π of 0.

use std::f64::consts::PI;

use super::margins::Margins;
use crate::numeric::greater;

/// The series serves θ up to this size.
pub(super) const REACH: f64 = 1.6;
const MOST_TERMS: usize = 56;

/// ln E₀[e^(θ(X − the null's mode))].
pub(super) struct Series {
    /// From that of θ on.
    terms: [f64; MOST_TERMS + 1],
    len: usize,
}

impl Series {
    /// With as many terms as some `thetas` need. The table must have more subjects than that.
    #[inline(always)]
    pub fn new(
        &Margins { n1, n2, total: events, null_mode, .. }: &Margins,
        thetas: &[f64],
    ) -> Self {
        let widest = thetas
            .iter()
            .map(|theta| theta.abs())
            .filter(|&size| size <= REACH)
            .fold(1e-9, greater);
        let (all, len) = (n1 + n2, (2 + (35.0 / (PI / widest).ln()) as usize).min(MOST_TERMS));
        let (b, c) = (n1 * ((all - events) / all), n2 * (events / all));
        // y, and the sums that are still to get y's later terms: those of y², and of (e^θ − 1) R.
        let (mut y, mut squares, mut sums) =
            ([0.0; MOST_TERMS + 1], [0.0; 2 * MOST_TERMS + 2], [0.0; 2 * MOST_TERMS + 2]);
        let mut terms = [0.0; MOST_TERMS + 1];
        for n in 1..=len {
            let known = if n == 1 { b * c } else { squares[n - 1] - (b + c) * y[n - 1] };
            y[n] = (known + sums[n]) / (all - n as f64);
            let (rest, twice) = (known + n as f64 * y[n], 2.0 * y[n]);
            sums[n + 1..=len]
                .iter_mut()
                .zip(&INVERSE_FACTORIALS[2..])
                .for_each(|(sum, part)| *sum += rest * part);
            squares[n + 1..(2 * n).min(len + 1)]
                .iter_mut()
                .zip(&y[1..])
                .for_each(|(sum, y)| *sum += twice * y);
            squares[2 * n] += y[n] * y[n];
            terms[n] = y[n] / (n + 1) as f64;
        }
        // Whole numbers keep the digits of the gap between the mean and the mode.
        let [n1, events, mode, subjects] =
            [n1, events, null_mode, all].map(|count| i128::from(count as i64));
        terms[0] = (n1 * events - mode * subjects) as f64 / all;
        Self { terms, len }
    }

    #[inline(always)]
    pub fn at<const N: usize>(&self, thetas: [f64; N]) -> [f64; N] {
        let mut sums = [0.0; N];
        for term in self.terms[..=self.len].iter().rev() {
            for lane in 0..N {
                sums[lane] = (sums[lane] + term) * thetas[lane];
            }
        }
        sums
    }
}

const INVERSE_FACTORIALS: [f64; MOST_TERMS + 2] = {
    let (mut terms, mut n) = ([1.0; MOST_TERMS + 2], 2);
    while n < terms.len() {
        (terms[n], n) = (terms[n - 1] / n as f64, n + 1);
    }
    terms
};

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_series_matches_the_sum_over_tables() {
        for [n1, n2, events] in [
            [700.0, 700.0, 700.0],
            [1e6, 2e6, 400.0],
            [400.0, 1e9, 6e8],
            [1e6, 1e6, 1999e3],
            [1e12, 3e11, 5e11],
        ] {
            let margins = Margins::new(n1, n2, events);
            for theta in [-REACH, -0.7, -1e-5, 3e-3, 0.2, REACH] {
                let (null, mode) = (margins.null_mode, margins.mode(theta));
                let sum = margins.ln_weight(mode, null, theta) + margins.ln_total(mode, theta)
                    - margins.ln_total(null, 0.0);
                let [found] = Series::new(&margins, &[theta]).at([theta]);
                assert_relative_eq!(found, sum, epsilon = 1e-9, max_relative = 1e-13);
            }
        }
    }
}
