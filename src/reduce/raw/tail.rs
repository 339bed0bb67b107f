//! The null distribution of a ratio of sums of squares.

use crate::family::{Alternative, Family, MAX_STATISTIC, NoncentralF, two_sided_p};

/// The smallest p-value that is converted back to a ratio.
const MIN_P_VALUE: f64 = 1e-280;

/// P(X / Y ≥ `ratio`) for independent χ² variables X and Y with `rank` and `df` degrees of freedom.
pub fn compute_ratio_tail(ratio: f64, rank: f64, df: f64) -> f64 {
    let f = (ratio * df / rank).clamp(0.0, MAX_STATISTIC);
    match rank == 1.0 {
        true => two_sided_p(f.sqrt(), df),
        false => NoncentralF::new(rank, df)
            .ok()
            .and_then(|null| null.p_value(f, Alternative::TwoSided))
            .unwrap_or(1.0),
    }
}

/// The inverse of [`compute_ratio_tail`].
pub fn invert_ratio_tail(p_value: f64, rank: f64, df: f64) -> f64 {
    // √(−ln p) is nearly proportional to √ln(1 + ratio), so the secant method converges quickly.
    let transform = |p: f64| (-p.clamp(f64::MIN_POSITIVE, 1.0).ln()).sqrt();
    let target = transform(p_value.max(MIN_P_VALUE));
    let compute_error = |x: f64| transform(compute_ratio_tail((x * x).exp_m1(), rank, df)) - target;
    let (mut previous, mut bracket) = ((0.0, -target), [0.0, f64::INFINITY]);
    let mut x = if target > 0.0 { ((2.0 * target * target + rank - 1.0) / df).sqrt() } else { 0.0 };
    for _ in 0..60 {
        let error = compute_error(x);
        if error.abs() <= 1e-11 * target {
            break;
        }
        bracket[usize::from(error > 0.0)] = x;
        let next = x - error * (x - previous.0) / (error - previous.1);
        let is_inside = bracket[0] < next && next < bracket[1];
        (previous, x) = (
            (x, error),
            if is_inside { next } else { bracket[0].midpoint(bracket[1]).min(2.0 * x) },
        );
    }
    (x * x).exp_m1().min(MAX_STATISTIC)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inversion_recovers_the_p_value() {
        for (rank, df) in [(1.0, 2.5), (1.0, 40.0), (1.0, 3000.0), (3.0, 8.0), (30.0, 500.0)] {
            for p_value in [1.0, 0.999, 0.7, 0.05, 1e-6, 1e-80] {
                let found = compute_ratio_tail(invert_ratio_tail(p_value, rank, df), rank, df);
                approx::assert_relative_eq!(found, p_value, max_relative = 1e-7);
            }
        }
    }
}
