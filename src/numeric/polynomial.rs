//! Polynomials on [−1, 1].

use std::array::from_fn;

/// A polynomial by its coefficients, the constant first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Polynomial<const N: usize>(pub [f64; N]);

impl<const N: usize> Polynomial<N> {
    /// The value at `x`, by four interleaved Horner schemes that run side by side.
    #[inline(always)]
    pub fn at(&self, x: f64) -> f64 {
        let square = x * x;
        let fourth = square * square;
        let (whole, rest) = self.0.as_chunks::<4>();
        let mut parts: [f64; 4] = from_fn(|n| rest.get(n).copied().unwrap_or(0.0));
        for (step, coefficients) in whole.iter().rev().enumerate() {
            let is_first = step == 0 && rest.is_empty();
            for n in 0..4 {
                parts[n] =
                    if is_first { coefficients[n] } else { parts[n] * fourth + coefficients[n] };
            }
        }
        (parts[0] + x * parts[1]) + square * (parts[2] + x * parts[3])
    }

    #[inline(always)]
    pub fn derivative(&self) -> Self {
        Self(from_fn(|n| if n + 1 < N { (n + 1) as f64 * self.0[n + 1] } else { 0.0 }))
    }

    /// This polynomial plus `weight` times the `other`.
    #[inline(always)]
    pub fn plus(&self, weight: f64, other: &Self) -> Self {
        Self(from_fn(|n| self.0[n] + weight * other.0[n]))
    }

    /// A bound on the absolute value over [−1, 1].
    pub fn bound(&self) -> f64 {
        self.0.iter().map(|coefficient| coefficient.abs()).sum()
    }

    /// The root between two points `(x, value)` of opposite signs: Newton's method, bracketed.
    #[inline(always)]
    pub fn root(&self, (mut low, at_low): (f64, f64), (mut high, at_high): (f64, f64)) -> f64 {
        let slope = self.derivative();
        let mut x = low + (high - low) * at_low / (at_low - at_high);
        for _ in 0..60 {
            let value = self.at(x);
            *if (value > 0.0) == (at_low > at_high) { &mut low } else { &mut high } = x;
            let next = x - value / slope.at(x);
            if (next - x).abs() < 1e-8 {
                return next.clamp(low, high);
            }
            x = if low < next && next < high { next } else { low.midpoint(high) };
        }
        x
    }

    /// Visits every local maximum over [`low`, `high`], the two ends included.
    #[inline(always)]
    pub fn for_each_peak(&self, low: f64, high: f64, mut visit: impl FnMut(Peak)) {
        let slope = self.derivative();
        let mut found = |x, stationary| visit(Peak { x, value: self.at(x), stationary });
        let steps = 1 + (4.0 * (high - low)) as usize;
        let mut left = (low, slope.at(low));
        if left.1 <= 0.0 {
            found(low, false);
        }
        for step in (0..steps).rev() {
            let x = high - (high - low) * step as f64 / steps as f64;
            let right = (x, slope.at(x));
            if left.1 > 0.0 && right.1 <= 0.0 {
                found(slope.root(left, right), true);
            }
            left = right;
        }
        if left.1 > 0.0 {
            found(high, false);
        }
    }

    /// The greatest value over [`low`, `high`].
    #[inline(always)]
    pub fn maximum(&self, low: f64, high: f64) -> Peak {
        let mut best = Peak { x: low, value: f64::NEG_INFINITY, stationary: false };
        self.for_each_peak(low, high, |peak| {
            if peak.value > best.value {
                best = peak;
            }
        });
        best
    }
}

/// A local maximum on an interval.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peak {
    pub x: f64,
    pub value: f64,
    /// Whether the slope is zero there, as against an end of the interval.
    pub stationary: bool,
}

/// The sum of the `rows`, each times its weight.
#[inline(always)]
pub(crate) fn combine<const R: usize, const N: usize>(
    rows: &[[f64; N]; R],
    weights: &[f64; R],
) -> [f64; N] {
    let mut sum = [0.0; N];
    for r in (0..R).rev() {
        for n in 0..N {
            sum[n] += weights[r] * rows[r][n];
        }
    }
    sum
}
