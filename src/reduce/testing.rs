//! From a reduction to each feature's statistic and p-value.

use std::sync::Arc;

use super::estimate::Estimate;
use super::features::{Features, Reduced, Tested};
use super::raw::calibration::CalibratedTests;
use super::sampling::StatisticKind::{self, OneSidedP, TwoSidedP};
use super::{Alternative, Direction, Reason, Reduction, Test};
use crate::coder::Coder;
use crate::error::Result;
use crate::family::{Families, tails};
use crate::numeric::parallel;

/// The tests of the features that have one.
pub(super) struct Tests {
    pub features: Arc<Features>,
    pub tested: Tested,
    /// These and the rest go by position.
    pub families: Families,
    pub statistics: Vec<f64>,
    pub p_values: Vec<f64>,
    /// Whether some p-values are only bounds, as their family gives none.
    pub has_bounds: bool,
    /// The default analysis reports these in place of `p_values`.
    pub calibrated: Option<CalibratedTests>,
}

impl Reduction {
    /// Each feature's statistic and p-value, in input order, without fitting a code.
    ///
    /// # Errors
    /// If the alternative needs a sign that the statistics lack.
    pub fn tests(&self) -> Result<Vec<Result<Test, Reason>>> {
        let Tests { features, tested, statistics, p_values, calibrated, .. } =
            self.test_all(0.0)?;
        let p_values = calibrated.map_or(p_values, |tests| tests.p_values);
        let test = |index: usize| {
            let (Reduced { effect, direction, .. }, at) =
                (features.get(index), tested.position(index));
            let df = self.sampling.df(index).filter(|_| self.min_effect.is_none());
            Test { effect, direction, statistic: statistics[at], df, p_value: p_values[at] }
        };
        let outcome = |index: usize| features.reasons[index].map_or_else(|| Ok(test(index)), Err);
        Ok(parallel::tabulate(features.len(), outcome))
    }

    /// A p-value of 0 counts as `zero`.
    pub(super) fn test_all(&self, zero: f64) -> Result<Tests> {
        let has_sign = |each: Reduced<usize>| {
            each.effect.is_some()
                || each.direction.is_some()
                || each.p_value == 1.0
                || each.value == 0.0
        };
        self.sampling.check_alternative(self.alternative, || self.features.iter().all(has_sign))?;
        let (features, families) = (self.testable(zero), self.sampling.families(self.alternative)?);
        let tested = features.tested();
        let p_values = tested.map(|index| match (features.get(index), self.min_effect) {
            (feature, None) => self.p_value(feature, &families, zero),
            (feature, Some(least)) => self.p_value_beyond(feature, zero, least),
        });
        let statistics = parallel::tabulate(tested.len(), |position| {
            let feature = features.get(tested.index(position));
            match self.min_effect {
                None => self.statistic(feature, zero),
                Some(_) => self.z_beyond(p_values[position], feature.direction),
            }
        });
        let families = match &tested {
            Tested::All(_) => families,
            Tested::Some(indices) => families.subset(indices),
        };
        let has_bounds =
            matches!(self.sampling.kind, StatisticKind::Tables(..) | StatisticKind::Other(..))
                && p_values.iter().any(|p| p.is_nan());
        let calibrated = self.sampling.calibration.as_ref().map(|calibration| {
            calibration.calibrate_tests(
                &tested.map(|index| (index, self.compute_excess_f(features.get(index)))),
            )
        });
        let mut tests =
            Tests { features, tested, families, statistics, p_values, has_bounds, calibrated };
        if has_bounds {
            // By Markov's inequality the inverse of an e-value is a p-value, if a cautious one.
            let fit = self.fit(&Coder::default(), tests.statistics.clone(), &tests)?;
            for (p, row) in tests.p_values.iter_mut().zip(fit.rows()).filter(|each| each.0.is_nan())
            {
                *p = row.information_bits.exp2().min(1.0);
            }
        }
        Ok(tests)
    }

    /// The F statistic of the part of a feature's estimate that lies outside the null set.
    fn compute_excess_f(&self, feature: Reduced<usize>) -> f64 {
        let t = match (&self.sampling.kind, self.alternative) {
            (StatisticKind::F(..), _) => return feature.value,
            (_, Alternative::Greater) => feature.value,
            (_, Alternative::Less) => -feature.value,
            _ => feature.value.abs(),
        };
        (t - self.min_effect.map_or(0.0, |size| size / feature.error)).max(0.0).powi(2)
    }

    /// The features, of which those with no effect cannot be tested for its size.
    fn testable(&self, zero: f64) -> Arc<Features> {
        let mut features = self.features.clone();
        if self.min_effect.is_some() {
            for each in self.features.iter().filter(|&each| self.estimate(each, zero).size.is_nan())
            {
                let features = Arc::make_mut(&mut features);
                features.reasons[each.design] = Some(Reason::Missing);
                features.directions[each.design] = None;
            }
        }
        features
    }

    /// NaN if the feature's family gives none.
    #[inline(always)]
    fn p_value(&self, feature: Reduced<usize>, families: &Families, zero: f64) -> f64 {
        let (Reduced { direction, value, p_value, design, .. }, alternative) =
            (feature, self.alternative);
        match self.sampling.kind {
            OneSidedP => p_value.max(zero),
            TwoSidedP => alternative.p_value(Direction::sign(direction), p_value.max(zero)),
            _ if !p_value.is_nan() => alternative.p_value(value, p_value.max(zero)),
            _ => families.of(design).p_value(value, alternative).unwrap_or(f64::NAN),
        }
    }

    #[inline(always)]
    fn statistic(&self, feature: Reduced<usize>, zero: f64) -> f64 {
        let Reduced { direction, value, p_value, .. } = feature;
        match self.sampling.kind {
            OneSidedP => tails::normal_quantile(2.0 * p_value.max(zero)),
            TwoSidedP => {
                let z =
                    if value.is_nan() { tails::normal_quantile(p_value.max(zero)) } else { value };
                z * Direction::sign(direction)
            }
            _ => value,
        }
    }

    /// The p-value of the null that an effect does not exceed the `least` size.
    fn p_value_beyond(&self, feature: Reduced<usize>, zero: f64, least: f64) -> f64 {
        match self.sampling.table(feature.design) {
            Some(table) => table.p_value_beyond(feature.value, least, self.alternative),
            None => self.estimate(feature, zero).p_value_beyond(least, self.alternative),
        }
    }

    /// The statistic of that test: the z of its p-value.
    fn z_beyond(&self, p_value: f64, direction: Option<Direction>) -> f64 {
        match self.alternative {
            Alternative::Greater => tails::normal_quantile(2.0 * p_value),
            Alternative::Less => -tails::normal_quantile(2.0 * p_value),
            _ => tails::normal_quantile(p_value) * Direction::sign(direction),
        }
    }

    /// Where no standard error was given, it is the one that the effect and its test imply.
    #[inline(always)]
    pub(super) fn estimate(&self, feature: Reduced<usize>, zero: f64) -> Estimate {
        let Reduced { effect, error, mut direction, value, design, .. } = feature;
        let normal = f64::INFINITY;
        if let Some(table) = self.sampling.table(design) {
            let (estimate, error) = table.estimate(value);
            let (size, direction) = (estimate.abs(), Direction::of(estimate));
            return Estimate {
                size,
                error,
                t: size / error,
                df: normal,
                direction,
                is_implied: false,
            };
        }
        let (t, df) = match self.sampling.kind {
            StatisticKind::T(_) | StatisticKind::Z(_) => {
                (value.abs(), self.sampling.df(design).unwrap_or(normal))
            }
            TwoSidedP | OneSidedP => (self.statistic(feature, zero).abs(), normal),
            _ => {
                let family = self.sampling.family(design);
                let p = family.and_then(|family| family.p_value(value, Alternative::TwoSided));
                // A test of several effects at once tells the standard error of none.
                let is_single = self.sampling.df(design).is_none_or(|df| df == 1.0);
                direction = direction.filter(|_| p.is_some() && is_single);
                (tails::normal_quantile(p.unwrap_or(1.0).clamp(0.0, 1.0)), normal)
            }
        };
        let size = effect.filter(|&effect| effect == 0.0 || direction.is_some());
        let size = size.map_or(f64::NAN, f64::abs);
        let is_implied = !matches!(self.sampling.kind, StatisticKind::T(_) | StatisticKind::Z(_));
        let implied = if size > 0.0 { size / t } else { f64::NAN };
        Estimate {
            size,
            error: if error.is_nan() { implied } else { error },
            t,
            df,
            direction,
            is_implied,
        }
    }
}
