//! Least squares for group means, in closed form.

use super::design::GroupDesign;
use super::fit::{FeatureFit, bound_rounding_error};
use crate::numeric::{extremes, greater, hypot, lesser, total};
use crate::reason::Reason;

pub struct GroupSolver<'a> {
    design: &'a GroupDesign,
    /// The values that are present in each group, and then among any partners.
    values: Vec<Vec<f64>>,
    extents: Vec<Extent>,
}

impl<'a> GroupSolver<'a> {
    pub fn new(design: &'a GroupDesign) -> Self {
        let count = design.groups.len() + usize::from(!design.partners.is_empty());
        Self { design, values: vec![vec![]; count], extents: vec![Extent::EMPTY; count] }
    }

    #[inline(always)]
    pub fn solve(
        &mut self,
        cells: &[f64],
        epsilon: f64,
        fit: &mut FeatureFit,
    ) -> Result<(), Reason> {
        self.gather_values(cells);
        let all = self.extents.iter().fold(Extent::EMPTY, |all, &extent| all.merge_extent(extent));
        let df = self.count_df(all)?;
        if all.is_constant(epsilon) {
            return Err(Reason::Constant);
        }
        // An exact power of two that keeps sums from overflowing and means from going subnormal.
        fit.unit = match all.compute_magnitude() {
            1e280.. => 2f64.powi(64),
            ..1e-200 => 2f64.powi(-400),
            _ => 1.0,
        };
        let per_unit = fit.unit.recip();
        let rounding =
            |extent: Extent| bound_rounding_error(extent.compute_magnitude() * per_unit, epsilon);
        fit.coefficients.clear();
        fit.covariance_factor.clear();
        fit.group_errors.clear();
        let mut residual_norm = 0.0;
        if let ([cases, partners], false) = (&mut self.values[..], self.design.partners.is_empty())
        {
            cases.iter_mut().zip(partners).for_each(|(x, y)| *x = *x * per_unit - *y * per_unit);
            let extent = Extent::new(cases);
            // A difference inherits the rounding error of its operands.
            if extent.compute_magnitude() <= rounding(all) / 2.0 {
                return Err(Reason::Constant);
            }
            fit.level = extent.min;
            residual_norm = add_group(fit, cases, extent, 1.0, rounding(all));
        } else {
            fit.level = all.min * per_unit;
            for (values, &extent) in self.values.iter().zip(&self.extents) {
                let (norm, size) = (
                    add_group(fit, values, extent, per_unit, rounding(extent)),
                    values.len() as f64,
                );
                residual_norm =
                    if residual_norm == 0.0 { norm } else { hypot(residual_norm, norm) };
                if self.design.has_group_variances {
                    fit.group_errors.push([norm / (size * (size - 1.0)).sqrt(), size - 1.0]);
                }
            }
        }
        (fit.df, fit.residual_sd) = (df, residual_norm / df.sqrt());
        Ok(())
    }

    /// The residual df, if there are enough finite values.
    #[inline(always)]
    fn count_df(&self, all: Extent) -> Result<f64, Reason> {
        let sizes = self.values[..self.design.groups.len()].iter().map(Vec::len);
        let (count, min_size) = (sizes.clone().sum::<usize>(), sizes.clone().min().unwrap_or(0));
        match min_size {
            _ if count == 0 => Err(Reason::Missing),
            _ if all.compute_magnitude().is_infinite() => Err(Reason::NotFinite),
            0 => Err(Reason::AbsentFromGroup),
            1 if self.design.has_group_variances || count == sizes.len() => {
                Err(Reason::TooFewValues)
            }
            _ => Ok((count - sizes.len()) as f64),
        }
    }

    /// A member of an incomplete pair counts as missing.
    #[inline(always)]
    fn gather_values(&mut self, cells: &[f64]) {
        let GroupDesign { groups, partners, .. } = self.design;
        let has_missing = cells.iter().fold(false, |found, cell| found | cell.is_nan());
        for (index, (values, extent)) in self.values.iter_mut().zip(&mut self.extents).enumerate() {
            let (columns, others) = match groups.get(index) {
                Some(group) => (group, if partners.is_empty() { group } else { partners }),
                None => (partners, &groups[0]),
            };
            values.resize(columns.len(), 0.0);
            if has_missing {
                // Overwrites missing values: a branch would be mispredicted at each of them.
                let mut count = 0;
                for (&column, &other) in columns.iter().zip(others) {
                    values[count] = cells[column];
                    count += usize::from(!(cells[column].is_nan() | cells[other].is_nan()));
                }
                values.truncate(count);
            } else {
                values.iter_mut().zip(columns).for_each(|(value, &column)| *value = cells[column]);
            }
            *extent = Extent::new(values);
        }
    }

    /// Each group's residuals on an arbitrary scale, with NaN for missing values.
    pub fn residuals(&self, cells: &[f64]) -> Vec<Vec<f64>> {
        let center_group = |group: &Vec<usize>| {
            // Eighths cannot overflow.
            let partner =
                |i: usize| self.design.partners.get(i).map_or(0.0, |&column| cells[column]);
            let mut values =
                Vec::from_fn(group.len(), |i| cells[group[i]] / 8.0 - partner(i) / 8.0);
            let present = values.iter().filter(|x| !x.is_nan());
            let (first, count) =
                (present.clone().next().map_or(0.0, |&x| x), present.clone().count() as f64);
            let offset: f64 = present.map(|x| (x - first) / count).sum();
            values.iter_mut().for_each(|x| *x = (*x - first) - offset);
            values
        };
        self.design.groups.iter().map(center_group).collect()
    }
}

/// Appends the mean of `values` × `per_unit` to the `fit`, and returns the norm of their residuals.
/// A range within `rounding` counts as no variation.
#[inline(always)]
fn add_group(
    fit: &mut FeatureFit,
    values: &[f64],
    extent: Extent,
    per_unit: f64,
    rounding: f64,
) -> f64 {
    let (min, size) = (extent.min * per_unit, values.len() as f64);
    let range = extent.max * per_unit - min;
    let sum = total(values, |x| x * per_unit - min);
    fit.covariance_factor
        .push_column(std::iter::repeat_n(0.0, fit.coefficients.len()), size.sqrt());
    fit.coefficients.push((sum + size * (min - fit.level)) / size);
    if range <= rounding {
        return 0.0;
    }
    // As fractions of the range, deviations can be squared at any magnitude.
    let (range, offset) = (range.max(f64::MIN_POSITIVE), sum / size);
    let per_range = range.recip();
    range * total(values, |x| ((x * per_unit - min - offset) * per_range).powi(2)).sqrt()
}

/// The minimum and maximum of some values, ignoring NaN.
#[derive(Clone, Copy)]
pub struct Extent {
    pub min: f64,
    max: f64,
}

impl Extent {
    const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY };

    #[inline(always)]
    pub fn new(values: &[f64]) -> Self {
        let (min, max) = extremes(values);
        Self { min, max }
    }

    pub fn is_constant(self, epsilon: f64) -> bool {
        self.max - self.min <= bound_rounding_error(self.compute_magnitude(), epsilon)
    }

    #[inline(always)]
    fn compute_magnitude(self) -> f64 {
        greater(self.max, -self.min)
    }

    #[inline(always)]
    fn merge_extent(self, other: Self) -> Self {
        Self { min: lesser(self.min, other.min), max: greater(self.max, other.max) }
    }
}
