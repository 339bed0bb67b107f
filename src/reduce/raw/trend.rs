//! The variance prior of Smyth (2004), with a trend in the features' level.

use special::Gamma;

use super::ranks::{compute_median, scale_ranks};
use crate::numeric::orthonormal::{Orthonormal, dot};
use crate::numeric::triangular::Triangular;
use crate::reduce::variance::{MIN_FRACTION_OF_MEDIAN, inverse_trigamma, log_bias};

const MIN_FEATURES: usize = 3;
const FEATURES_PER_DEGREE: usize = 30;
const MAX_DEGREE: usize = 3;
/// Limits the prior df to about 2,000.
const MIN_EXCESS_VARIANCE: f64 = 1e-3;

/// A scaled inverse χ² prior for each feature's variance.
pub struct VarianceTrend {
    pub df: f64,
    pub variances: Vec<f64>,
}

impl VarianceTrend {
    /// From each feature's variance and df, which may be 0, and its level. The trend is a polynomial
    /// in the rank of the level. With too few variances the prior has no df.
    pub fn fit_trend(estimates: &[[f64; 2]], levels: &[f64]) -> Self {
        let is_usable = |&[variance, df]: &[f64; 2]| variance > 0.0 && df > 0.0;
        let usable: Vec<usize> =
            (0..estimates.len()).filter(|&index| is_usable(&estimates[index])).collect();
        if usable.len() < MIN_FEATURES {
            return Self { df: 0.0, variances: vec![0.0; estimates.len()] };
        }
        let floor = MIN_FRACTION_OF_MEDIAN
            * compute_median(usable.iter().map(|&index| estimates[index][0]));
        // Each log variance is weighted by the inverse of its sampling variance, ψ′(df / 2).
        let (mut logs, mut roots, mut cached) = (vec![], vec![], [f64::NAN; 3]);
        for [variance, df] in usable.iter().map(|&index| estimates[index]) {
            if df != cached[0] {
                cached = [df, log_bias(df / 2.0), (df / 2.0).trigamma().sqrt().recip()];
            }
            logs.push((variance.max(floor).ln() - cached[1]) * cached[2]);
            roots.push(cached[2]);
        }
        let (ranks, degree) =
            (scale_ranks(levels), MAX_DEGREE.min(usable.len() / FEATURES_PER_DEGREE));
        let (mut basis, mut factor) = (Orthonormal::new(usable.len()), Triangular::default());
        let total_weight: f64 = roots.iter().map(|root| root * root).sum();
        let scale = total_weight.sqrt().recip();
        for power in 0..=degree as i32 {
            basis.push(
                usable
                    .iter()
                    .zip(&roots)
                    .map(|(&index, root)| ranks[index].powi(power) * root * scale),
                &mut factor,
            );
        }
        let (mut projections, mut coefficients) = (vec![], vec![]);
        logs.resize(basis.width(), 0.0);
        basis.project_out(&mut logs, &mut projections);
        factor.solve(&mut projections, &mut coefficients);

        let count = usable.len() as f64;
        let excess =
            (dot(&logs, &logs) * count / (count - basis.rank() as f64) - count) / total_weight;
        let half_df = inverse_trigamma(excess.max(MIN_EXCESS_VARIANCE));
        let (bias, pooled_df) =
            (log_bias(half_df), usable.iter().map(|&index| estimates[index][1]).sum());
        let predict_variance = |rank: &f64| {
            (scale * coefficients.iter().rev().fold(0.0, |sum, term| sum * rank + term) + bias)
                .exp()
        };
        Self {
            df: (2.0 * half_df).min(pooled_df),
            variances: ranks.iter().map(predict_variance).collect(),
        }
    }
}
