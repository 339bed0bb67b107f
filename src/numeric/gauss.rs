//! Gauss quadrature for a sample: a few weighted points with the sample's own moments.

use super::{LANES, vectorised};

/// The most points in a rule. They sum every polynomial below degree `2 * ORDER` exactly.
pub(crate) const ORDER: usize = 8;

/// The rule for a `sample` that spans [`low`, `high`], as (point, weight) in rising order.
/// The weights are positive and add up to the sample's size.
pub(crate) fn rule(sample: &[f64], low: f64, high: f64) -> Vec<(f64, f64)> {
    let (diagonal, beside) = lanczos(sample, low, high - low);
    let mut rule: Vec<_> = eigen(diagonal, beside)
        .map(|(x, first)| {
            ((low + x * (high - low)).clamp(low, high), first * first * sample.len() as f64)
        })
        .collect();
    rule.sort_by(|a, b| a.0.total_cmp(&b.0));
    rule
}

/// The recurrence of the polynomials that are orthonormal on the sample, rescaled to [0, 1].
/// It ends early when the sample has too few distinct values.
fn lanczos(sample: &[f64], low: f64, width: f64) -> (Vec<f64>, Vec<f64>) {
    let (mut diagonal, mut beside) = (Vec::new(), Vec::new());
    vectorised(
        #[inline(always)]
        || {
            let mut xs: Vec<f64> = sample.iter().map(|value| (value - low) / width).collect();
            let mut current = vec![1.0; xs.len()];
            // Points at which every polynomial is 0 fill up the last lanes.
            let len = xs.len().next_multiple_of(LANES);
            let mut previous = vec![0.0; len];
            [&mut xs, &mut current].into_iter().for_each(|values| values.resize(len, 0.0));
            let mut last_norm = f64::INFINITY;
            loop {
                let [mut norms, mut moments] = [[0.0; LANES]; 2];
                for (xs, ps) in xs.as_chunks::<LANES>().0.iter().zip(current.as_chunks::<LANES>().0)
                {
                    for lane in 0..LANES {
                        norms[lane] += ps[lane] * ps[lane];
                        moments[lane] += xs[lane] * (ps[lane] * ps[lane]);
                    }
                }
                let (norm, moment): (f64, f64) = (norms.iter().sum(), moments.iter().sum());
                let (centre, ratio) = (moment / norm, norm / last_norm);
                if !diagonal.is_empty() {
                    if ratio < 1e-20 {
                        break;
                    }
                    beside.push(ratio.sqrt());
                }
                diagonal.push(centre);
                if diagonal.len() == ORDER {
                    break;
                }
                for ((next, p), x) in previous.iter_mut().zip(&current).zip(&xs) {
                    *next = (x - centre) * p - ratio * *next;
                }
                (previous, current, last_norm) = (current, previous, norm);
            }
        },
    );
    (diagonal, beside)
}

/// The eigenvalues of a symmetric tridiagonal matrix, each with the first entry of its
/// eigenvector (Golub and Welsch 1969), by implicit QR steps with Wilkinson's shift.
fn eigen(mut diagonal: Vec<f64>, mut beside: Vec<f64>) -> impl Iterator<Item = (f64, f64)> {
    let mut first = vec![0.0; diagonal.len()];
    first[0] = 1.0;
    let negligible = |entry: f64| entry.abs() < 1e-16;
    for _ in 0..30 * ORDER {
        let Some(end) = beside.iter().rposition(|&entry| !negligible(entry)) else { break };
        let start = beside[..end].iter().rposition(|&entry| negligible(entry)).map_or(0, |k| k + 1);
        let (half_gap, square) = ((diagonal[end] - diagonal[end + 1]) / 2.0, beside[end].powi(2));
        let shift = diagonal[end + 1]
            - square / (half_gap + (half_gap * half_gap + square).sqrt().copysign(half_gap));
        let (mut x, mut bulge) = (diagonal[start] - shift, beside[start]);
        for k in start..=end {
            let length = (x * x + bulge * bulge).sqrt();
            let (cos, sin) = (x / length, bulge / length);
            if k > start {
                beside[k - 1] = length;
            }
            let turn = sin * (diagonal[k + 1] - diagonal[k]) + 2.0 * cos * beside[k];
            diagonal[k] += sin * turn;
            diagonal[k + 1] -= sin * turn;
            beside[k] = cos * turn - beside[k];
            (first[k], first[k + 1]) =
                (cos * first[k] + sin * first[k + 1], cos * first[k + 1] - sin * first[k]);
            if k < end {
                (x, bulge) = (beside[k], sin * beside[k + 1]);
                beside[k + 1] *= cos;
            }
        }
    }
    diagonal.into_iter().zip(first)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::numeric::extremes;

    #[test]
    fn a_rule_has_the_moments_of_its_sample() {
        let spread = |i: i32| 1.0 + (f64::from(i) * 0.618).fract();
        let samples: [Vec<f64>; 4] = [
            (0..500).map(spread).collect(),
            (0..500).map(|i| spread(i % 3)).collect(),
            (0..500).map(|i| spread(i % 2) + 1e-9 * spread(i)).collect(),
            (0..500).map(|i| 1.0 + (spread(i) - 1.0).powi(40)).collect(),
        ];
        for sample in samples {
            let (low, high) = extremes(&sample);
            let rule = rule(&sample, low, high);
            for power in 0..16 {
                let summed: f64 = rule.iter().map(|(x, weight)| weight * x.powi(power)).sum();
                let exact: f64 = sample.iter().map(|x| x.powi(power)).sum();
                assert_relative_eq!(summed, exact, max_relative = 1e-12);
            }
        }
    }
}
