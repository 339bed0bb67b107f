//! A whole table, reduced.

use std::sync::Arc;

use super::each::Each;
use super::features::{Features, Reduced};
use super::sampling::{Sampling, StatisticKind};
use super::{Alternative, Direction, Reason};
use crate::code::Code;
use crate::coder::Coder;
use crate::error::{Error, Result, require, same_length};
use crate::fit::SampleSpace;
use crate::strings::Strings;

/// One statistic and its family for each feature, or the reason that it has none.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub(super) features: Arc<Features>,
    pub(super) sampling: Sampling,
    pub(crate) names: Arc<Strings>,
    pub(super) alternative: Alternative,
    pub(crate) min_effect: Option<f64>,
    pub(crate) covariate: Option<(String, Vec<f64>)>,
    /// The tests that are not among the features, and are known only to be weaker.
    pub(crate) unseen: usize,
    pub(crate) notes: Vec<String>,
}

impl Reduction {
    /// The outer error of a feature refuses them all; the inner one is a reason in its row.
    pub(super) fn new<D: Copy + PartialEq>(
        all: impl Iterator<Item = Result<Result<Reduced<D>, Reason>>>,
        sampling: impl FnOnce(Each<D>) -> Result<Sampling>,
    ) -> Result<Self> {
        let (mut features, mut designs, count) =
            (Features::default(), Each::default(), all.size_hint().0);
        for (index, feature) in all.enumerate() {
            let feature = feature.map_err(|error| error.at_feature(index))?;
            features.push(feature, count);
            designs.push(feature.ok().map(|feature| feature.design), count);
        }
        if features.len() == 0 {
            return Err(Error::TooFewFeatures { found: 0, needed: 1 });
        }
        Ok(Self {
            features: Arc::new(features),
            sampling: sampling(designs)?,
            names: Arc::default(),
            alternative: Alternative::TwoSided,
            min_effect: None,
            covariate: None,
            unseen: 0,
            notes: vec![],
        })
    }

    /// Sets the direction of the `rows` that have values in one group only.
    pub(super) fn with_one_sided_rows(mut self, rows: Vec<(usize, Direction)>) -> Self {
        let features = Arc::make_mut(&mut self.features);
        rows.into_iter().for_each(|(index, side)| features.directions[index] = Some(side));
        self
    }

    /// Gives some untested rows a more specific reason.
    pub(super) fn replace_reasons(&mut self, rows: impl IntoIterator<Item = (usize, Reason)>) {
        let features = Arc::make_mut(&mut self.features);
        rows.into_iter().for_each(|(index, reason)| features.reasons[index] = Some(reason));
    }

    /// Names the features, in input order.
    ///
    /// # Errors
    /// If there is not one name for each feature.
    pub fn named(self, names: impl IntoIterator<Item: Into<String>>) -> Result<Self> {
        let names: Strings = names.into_iter().map(Into::into).collect();
        same_length("names", names.iter().len(), self.features.len())?;
        Ok(Self { names: Arc::new(names), ..self })
    }

    /// Sets the effects to report, such as another tool's log fold changes. They give two-sided
    /// p-values their sign, and posterior effects their units.
    ///
    /// # Errors
    /// If there is not one effect for each feature.
    pub fn with_effects(mut self, effects: &[f64]) -> Result<Self> {
        same_length("effects", effects.len(), self.features.len())?;
        let features = Arc::make_mut(&mut self.features);
        for (index, &effect) in effects.iter().enumerate() {
            if features.reasons[index].is_none() && !effect.is_nan() {
                features.directions[index] = Direction::of(effect);
            }
        }
        (features.effects, features.errors) = (effects.to_vec().into(), vec![f64::NAN].into());
        if let StatisticKind::Tables(families, _) = self.sampling.kind {
            self.sampling.kind = StatisticKind::Other(families, SampleSpace::Counts);
        }
        Ok(self)
    }

    /// Chooses which departures from the null count, in both the p-values and the fit.
    #[must_use]
    pub fn alternative(self, alternative: Alternative) -> Self {
        Self { alternative, ..self }
    }

    /// Tests whether each effect's size exceeds `size`, in the units of the effects. The p-values are
    /// those of limma's `treat`, or for 2×2 tables exact ones, and the codes are fitted to their z.
    ///
    /// # Errors
    /// If `size` is negative or not finite, or the features have no effects or one-sided p-values.
    pub fn min_effect(self, size: f64) -> Result<Self> {
        require((0.0..f64::INFINITY).contains(&size), "the least effect", size, "0 or more")?;
        if size > 0.0 && matches!(self.sampling.kind, StatisticKind::OneSidedP) {
            let reason = "one-sided p-values do not say which side of an effect they test";
            return Err(Error::NotOffered { request: "a least effect", reason });
        }
        let sizes = || self.features.iter().map(|each| self.estimate(each, 0.0).size);
        if size > 0.0 && sizes().next().is_some() && sizes().all(f64::is_nan) {
            let reason = "it takes each feature's own effect, and a test of that effect alone";
            return Err(Error::NotOffered { request: "a least effect", reason });
        }
        Ok(Self { min_effect: (size > 0.0).then_some(size), ..self })
    }

    /// Lets π0 and the size of effects vary with the rank of some `values`, one for each feature,
    /// such as its mean count. NaN takes the middle rank. The summary calls it by its `name`.
    ///
    /// It must say nothing of a null feature's statistic: a mean over all samples will do, but not
    /// a fold change or a variance within groups.
    ///
    /// # Errors
    /// If there is not one value for each feature.
    pub fn covariate(self, name: &str, values: &[f64]) -> Result<Self> {
        same_length("covariate values", values.len(), self.features.len())?;
        Ok(Self { covariate: Some((name.into(), values.to_vec())), ..self })
    }

    /// What the statistics are, for a label: "t", "z", "χ²", "F" or "statistic".
    pub fn statistic_name(&self) -> &'static str {
        match (&self.sampling.kind, self.min_effect) {
            (StatisticKind::ChiSquare(..), None) => "χ²",
            (StatisticKind::F(..), None) => "F",
            (StatisticKind::Tables(..) | StatisticKind::Other(..), None) => "statistic",
            (StatisticKind::T(_), None) => "t",
            _ => "z",
        }
    }

    /// Refuses options that the `coder` cannot honour.
    pub(super) fn check(&self, coder: &Coder) -> Result<()> {
        if self.covariate.is_some() && coder.code() != Code::Averaged {
            let reason = "the paper's codes take features to be alike; use the averaged code";
            return Err(Error::NotOffered { request: "a covariate", reason });
        }
        if self.unseen > 0 && coder.code() != Code::Averaged {
            let reason = "the paper's codes need every feature's statistic; use the averaged code";
            return Err(Error::NotOffered {
                request: "a fit to the strongest tests alone",
                reason,
            });
        }
        if self.min_effect.is_some() && coder.null.is_some_and(|null| null != 0.0) {
            let reason = "a least effect is a null of its own";
            return Err(Error::NotOffered {
                request: "another null beside a least effect",
                reason,
            });
        }
        Ok(())
    }
}
