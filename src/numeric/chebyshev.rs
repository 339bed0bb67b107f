//! Interpolation at Chebyshev points.

use std::array::from_fn;
use std::f64::consts::PI;

use super::polynomial::{Polynomial, combine};

/// The Chebyshev series through a function's values at [`Chebyshev::NODES`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chebyshev<const N: usize>([f64; N]);

impl<const N: usize> Chebyshev<N> {
    /// The extrema of a Chebyshev polynomial, rising from −1 to 1.
    pub const NODES: [f64; N] = {
        let (mut nodes, mut k) = ([0.0; N], 0);
        while k < N {
            nodes[k] = cos_pi(N - 1 - k, N - 1);
            k += 1;
        }
        nodes
    };

    /// Row k is what a unit value at node k adds to each term of the series.
    const TO_SERIES: [[f64; N]; N] = {
        let (mut matrix, mut i) = ([[0.0; N]; N], 0);
        while i < N * N {
            let (k, n) = (i / N, i % N);
            let ends = (k % (N - 1) == 0) as u32 + (n % (N - 1) == 0) as u32;
            matrix[k][n] = 2.0 * cos_pi(n * (N - 1 - k), N - 1) / ((N - 1) << ends) as f64;
            i += 1;
        }
        matrix
    };

    /// Row n is the Chebyshev polynomial Tₙ.
    const TO_POWERS: [[f64; N]; N] = {
        let (mut matrix, mut i) = ([[0.0; N]; N], 2 * N);
        (matrix[0][0], matrix[1][1]) = (1.0, 1.0);
        while i < N * N {
            let (n, power) = (i / N, i % N);
            let raised = if power == 0 { 0.0 } else { 2.0 * matrix[n - 1][power - 1] };
            matrix[n][power] = raised - matrix[n - 2][power];
            i += 1;
        }
        matrix
    };

    /// The nodes stretched over [`low`, `high`].
    pub fn nodes(low: f64, high: f64) -> [f64; N] {
        Self::NODES.map(|x| stretch(x, low, high))
    }

    /// Interpolates. A constant comes back exactly.
    #[inline(always)]
    pub fn through(values: &[f64; N]) -> Self {
        let mut series = combine(&Self::TO_SERIES, &from_fn(|k| values[k] - values[0]));
        series[0] += values[0];
        Self(series)
    }

    #[inline(always)]
    pub fn polynomial(&self) -> Polynomial<N> {
        Polynomial(combine(&Self::TO_POWERS, &self.0))
    }

    /// Each of the series' polynomials at `x`.
    #[inline(always)]
    pub fn basis(x: f64) -> [f64; N] {
        let mut basis = [1.0; N];
        basis[1] = x;
        // By T(m + n) = 2 T(m) T(n) − T(m − n), none waits for many others.
        for n in 2..N {
            basis[n] = 2.0 * basis[n / 2] * basis[n - n / 2] - basis[n % 2];
        }
        basis
    }

    /// The weights of the nodes under which the [`basis`](Self::basis) sums to some `moments`.
    pub fn weights(moments: &[f64; N]) -> [f64; N] {
        Self::TO_SERIES
            .map(|terms| terms.iter().zip(moments).map(|(term, moment)| term * moment).sum())
    }

    /// The size of the last two terms: the error of the series, if the function is smooth.
    pub fn tail(&self) -> f64 {
        self.0[N - 1].abs() + self.0[N - 2].abs()
    }

    /// How far the function may rise above its highest node: by the bend of a smooth peak between
    /// two nodes, or by a kink or a jump, which show in the late terms.
    pub fn overshoot(&self) -> f64 {
        let weight = |n: usize| (2.0 * n as f64 / N as f64).powi(2);
        (2..N).map(|n| weight(n) * self.0[n].abs()).sum::<f64>() * 2.0
    }

    /// This series plus `weight` times the `other`.
    #[inline(always)]
    pub fn plus(&self, weight: f64, other: &Self) -> Self {
        Self(Polynomial(self.0).plus(weight, &Polynomial(other.0)).0)
    }

    /// Roughly how far the function moves from its mean.
    pub fn swing(&self) -> f64 {
        self.0[1..].iter().map(|term| term.abs()).sum()
    }
}

/// The point of [`low`, `high`] that answers to `x` in [−1, 1]; exact at the ends.
pub(crate) fn stretch(x: f64, low: f64, high: f64) -> f64 {
    let half = high / 2.0 - low / 2.0;
    if x < 0.0 { low + half * (1.0 + x) } else { high - half * (1.0 - x) }
}

/// cos(π · numerator / denominator), at compile time.
const fn cos_pi(numerator: usize, denominator: usize) -> f64 {
    let turn = numerator % (2 * denominator);
    let folded = if turn > denominator { 2 * denominator - turn } else { turn };
    if 2 * folded > denominator {
        return -cos_pi(denominator - folded, denominator);
    }
    let angle = PI * folded as f64 / denominator as f64;
    let (mut sum, mut n) = (1.0, 30.0);
    while n > 0.0 {
        sum = 1.0 - sum * angle * angle / (n * (n - 1.0));
        n -= 2.0;
    }
    sum
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn interpolation_finds_the_peak_of_a_smooth_function() {
        let series = Chebyshev::<16>::through(&Chebyshev::NODES.map(|x| (x - 0.3).cos()));
        let peak = series.polynomial().maximum(-1.0, 1.0);
        assert!(series.tail() < 1e-14 && peak.stationary);
        assert_abs_diff_eq!(peak.x, 0.3, epsilon = 1e-13);
        assert_abs_diff_eq!(peak.value, 1.0, epsilon = 1e-14);
    }

    #[test]
    fn the_overshoot_covers_a_kink_between_nodes() {
        for apex in (-99..100).map(|i| f64::from(i) / 100.0) {
            let values = Chebyshev::<16>::NODES.map(|x| -(x - apex).abs());
            let highest = values.into_iter().fold(f64::MIN, f64::max);
            assert!(highest + Chebyshev::through(&values).overshoot() >= 0.0, "{apex}");
        }
    }
}
