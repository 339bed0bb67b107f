//! The scales of θ on which the search has to look.

use crate::likelihood::{Likelihood, Points};

/// Standard errors of θ among some points.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    /// The lower quartile of a sample: the step with which the search sets out.
    pub unit: f64,
    /// The extremes, of those that the families give.
    pub least: f64,
    pub greatest: f64,
}

impl Steps {
    pub fn new(points: &Points) -> Self {
        let sample = (0..points.len()).step_by(points.len().div_ceil(15));
        let mut errors: Vec<f64> =
            sample.filter_map(|point| Likelihood::of(points, point).standard_error()).collect();
        errors.sort_unstable_by(f64::total_cmp);
        let unit = errors.get(errors.len() / 4).copied().unwrap_or(1.0);
        let given = points
            .runs(0..points.len())
            .filter_map(|(family, _)| Some(family.theta_at(1.0)? - family.null()));
        let (least, greatest) = given
            .filter(|error| error.is_normal())
            .fold((unit, unit), |(least, greatest), error| (least.min(error), greatest.max(error)));
        Self { unit, least, greatest }
    }
}
