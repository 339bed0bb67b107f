//! The result of one feature's least-squares fit, which is independent of any contrast.

use crate::numeric::triangular::Triangular;

/// Coefficients and their covariance. All values are in multiples of `unit`.
#[derive(Clone, Debug, Default)]
pub struct FeatureFit {
    /// A power of two that keeps sums of squares in range.
    pub unit: f64,
    /// A constant that was subtracted from the values, so that a large mean cancels exactly.
    pub level: f64,
    /// In the design's basis.
    pub coefficients: Vec<f64>,
    /// R, such that the covariance is σ² (RᵀR)⁻¹. It is the identity if `is_orthonormal`.
    pub covariance_factor: Triangular,
    pub is_orthonormal: bool,
    /// The estimate of σ, and its degrees of freedom.
    pub residual_sd: f64,
    pub df: f64,
    /// If each group has its own variance, the standard error and df of each coefficient.
    pub group_errors: Vec<[f64; 2]>,
    /// The sum of squares that the rounding of the values explains.
    pub rounding_squares: f64,
}

/// The largest difference that rounding to a relative `epsilon` causes at this `magnitude`.
pub fn bound_rounding_error(magnitude: f64, epsilon: f64) -> f64 {
    4.0 * epsilon * magnitude
}
