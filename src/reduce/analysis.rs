//! From a reduction's tests to its fit, its lists and its posterior effects.

use std::mem::take;
use std::sync::Arc;

use super::estimate::{Belief, Estimate};
use super::features::{Features, Reduced, Tested};
use super::intervals::UNSEEN;
use super::sampling::standard_normal_family;
use super::testing::Tests;
use super::variance::VarianceShrinkage;
use super::{Alternative, Reduction};
use crate::code::Code;
use crate::code::averaged::{Known, shrink};
use crate::coder::Coder;
use crate::decide::{PValues, benjamini_hochberg};
use crate::error::{Error, Result};
use crate::family::{MAX_STATISTIC, tails};
use crate::fit::{Fit, QValueRule, SampleSpace};
use crate::numeric::parallel;
use crate::statistics::Unseen;

/// All that is found of the tested features, by their position.
#[derive(Debug)]
pub(crate) struct Analysis {
    pub tested: Tested,
    pub fit: Fit,
    pub space: SampleSpace,
    pub adjusted_p: Vec<f64>,
    pub rule: QValueRule,
    pub q_values: Vec<f64>,
    /// Empty if the code or the input can say nothing of effects.
    pub beliefs: Vec<Belief>,
}

impl Analysis {
    /// The effect and the statistic of one of the `features`, with its `position`.
    #[inline(always)]
    pub fn observed(
        &self,
        features: &Features,
        index: usize,
        position: usize,
    ) -> (Option<f64>, f64) {
        let (Reduced { effect, value, .. }, fitted) =
            (features.get(index), self.fit.statistics()[position]);
        (effect, if fitted.abs() < MAX_STATISTIC { fitted } else { value })
    }
}

impl Reduction {
    /// What a printed 0 counts as, if there is one. The paper's codes take it at its word.
    pub(crate) fn zero_p_value(&self, coder: &Coder) -> Option<f64> {
        Some(self.sampling.coarsening.rounding)
            .filter(|&p| p > 0.0 && coder.code() == Code::Averaged)
    }

    /// The features, and what is found of them if any can be tested.
    pub(crate) fn analyse(&self, coder: &Coder) -> Result<(Arc<Features>, Option<Analysis>)> {
        self.check(coder)?;
        let zero = self.zero_p_value(coder).unwrap_or(0.0);
        let mut tests = self.test_all(zero)?;
        if tests.tested.len() == 0 {
            return Ok((tests.features, None));
        }
        let statistics = take(&mut tests.statistics);
        let calibrated = tests.calibrated.take();
        let adjust = || {
            benjamini_hochberg(
                calibrated.as_ref().map_or(&tests.p_values, |it| &it.p_values),
                self.unseen,
            )
        };
        let (fit, adjusted_p) =
            parallel::join(tests.tested.len(), || self.fit(coder, statistics, &tests), adjust);
        let Tests { features, tested, p_values: values, has_bounds, .. } = tests;
        let rounding = if self.min_effect.is_some() { 0.0 } else { zero };
        let null_proportion = calibrated.as_ref().map(|tests| tests.null_proportion);
        let mut p =
            PValues::new(calibrated.map_or(values, |tests| tests.p_values), !has_bounds, rounding);
        p.estimated_null_proportion = null_proportion;
        let attainable = &self.sampling.attainable_p_values;
        if !attainable.is_empty()
            && self.min_effect.is_none()
            && matches!(self.alternative, Alternative::TwoSided | Alternative::Signed)
        {
            p.add_discrete(tested.len(), |position| {
                attainable[tested.index(position)].as_deref().map(Vec::from)
            });
        }
        let fit = fit?.with_p_values(p, self.alternative);
        let (rule, q_values) =
            fit.q_values_from(fit.p_values().as_deref().zip(Some(&adjusted_p)))?;
        let (beliefs, space) = (self.beliefs(coder, &tested, &fit), self.space());
        Ok((features, Some(Analysis { tested, fit, space, adjusted_p, rule, q_values, beliefs })))
    }

    fn space(&self) -> SampleSpace {
        match (self.min_effect, self.alternative) {
            (None, _) => self.sampling.sample_space(self.alternative),
            (_, Alternative::TwoSided) => SampleSpace::NonNegative,
            _ => SampleSpace::Real,
        }
    }

    /// Fits the `statistics` that were taken out of some `tests`.
    pub(super) fn fit(
        &self,
        coder: &Coder,
        mut statistics: Vec<f64>,
        tests: &Tests,
    ) -> Result<Fit> {
        statistics.iter_mut().for_each(|x| *x = x.clamp(-MAX_STATISTIC, MAX_STATISTIC));
        // The paper's codes are defined for points, and for features that are alike.
        let (censored, known) = match coder.code() {
            Code::Averaged => (self.censored(), self.known(tests)),
            _ => (None, Known::default()),
        };
        let families = censored.unwrap_or_else(|| match self.min_effect {
            None => tests.families.clone(),
            Some(_) => standard_normal_family(self.alternative),
        });
        let coder = coder.against(self.alternative, families.of(0).null())?;
        let fit =
            coder.or_measured(self.sampling.correlation).fit_owned(statistics, families, &known);
        fit.map_err(|error: Error| error.renumbered(|position| tests.tested.index(position)))
    }

    /// The side information on the features that have `tests`.
    fn known<'a>(&self, Tests { tested, families, p_values, .. }: &'a Tests) -> Known<'a> {
        let (least, are_estimated) = (self.min_effect, self.sampling.has_estimated_errors);
        let error = |index| {
            let estimate = || self.estimate(self.features.get(index), 0.0);
            let inflation = || estimate().null_inflation(least.unwrap_or(0.0));
            self.sampling.standard_error(index) * if are_estimated { inflation() } else { 1.0 }
        };
        let has_errors = families.count().is_some() && (are_estimated || least.is_some());
        Known {
            unseen: (self.unseen > 0).then_some(Unseen { count: self.unseen, stat: UNSEEN }),
            covariate: self.covariate.as_ref().map(|(_, values)| tested.map(|i| values[i])),
            errors: has_errors.then(|| tested.map(error)),
            p_values: Some(p_values),
        }
    }

    /// What is believed of each effect that the `coder`'s `fit` has a row for; empty if nothing.
    fn beliefs(&self, coder: &Coder, tested: &Tested, fit: &Fit) -> Vec<Belief> {
        let is_signed = |each: Reduced<usize>| each.direction.is_some() || each.effect.is_some();
        let Some(correlation) = fit.correlation().filter(|_| self.features.iter().any(is_signed))
        else {
            return vec![];
        };
        let zero = self.zero_p_value(coder).unwrap_or(0.0);
        let plain = |i: usize| self.estimate(self.features.get(tested.index(i)), zero);
        let has_errors = self.sampling.df(tested.index(0)).is_some() && !self.sampling.is_moderated;
        let shrinkage =
            has_errors.then(|| VarianceShrinkage::new((0..tested.len()).map(plain))).flatten();
        let estimate =
            |i| shrinkage.as_ref().map_or_else(|| plain(i), |by| by.shrink_error(plain(i)));
        let score = |i| {
            let estimate = estimate(i);
            let z = estimate.z();
            (z, (z, estimate))
        };
        let tests_no_effect =
            matches!(self.alternative, Alternative::TwoSided | Alternative::Signed)
                && self.min_effect.is_none()
                && coder.null.is_none_or(|null| null == 0.0);
        let lfdr = |i: usize| tests_no_effect.then(|| fit.rows()[i].lfdr);
        let revise = |i, null: f64| match lfdr(i) {
            Some(lfdr) if coder.limits_null_proportion() => lfdr,
            // The z of a small table says less than its exact likelihood does.
            Some(lfdr) if self.sampling.table(0).is_some() => null.min(lfdr),
            _ => null,
        };
        let belief = |i: usize, (z, estimate): (f64, Estimate), posterior: &_| {
            estimate.belief(z, posterior, lfdr(i).unwrap_or(0.0))
        };
        let below =
            (self.unseen > 0).then(|| (self.unseen, tails::normal_quantile(self.largest_p())));
        let power = correlation.power(tested.len() + self.unseen);
        shrink(tested.len(), score, below, fit.trend(), power, revise, belief)
    }
}
