//! What a reduction found of each feature, column by column.

use super::each::Each;
use super::{Direction, Reason};
use crate::numeric::parallel;

/// A feature that can be tested, with the `design` that fixes its family: once that is kept
/// elsewhere, the feature's index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reduced<D> {
    pub effect: Option<f64>,
    /// The effect's standard error, or NaN if none was given.
    pub error: f64,
    pub direction: Option<Direction>,
    /// Its statistic, or NaN if that follows from its p-value.
    pub value: f64,
    /// The p-value that it came with, or NaN.
    pub p_value: f64,
    pub design: D,
}

impl<D> Reduced<D> {
    /// A bare statistic, whose sign is no direction.
    pub fn new(value: f64, design: D) -> Self {
        Self { effect: None, error: f64::NAN, direction: None, value, p_value: f64::NAN, design }
    }

    /// With an `effect` and its standard `error`, either of which may be NaN.
    pub fn with_effect(self, effect: f64, error: f64) -> Self {
        let direction = if effect.is_nan() { self.direction } else { Direction::of(effect) };
        Self { effect: Some(effect).filter(|effect| !effect.is_nan()), error, direction, ..self }
    }
}

/// The fields of every [`Reduced`] feature. Those with a reason have no numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Features {
    pub reasons: Vec<Option<Reason>>,
    /// Beside a reason, that of the one group in which the feature was seen.
    pub directions: Vec<Option<Direction>>,
    pub(super) effects: Each<f64>,
    pub(super) errors: Each<f64>,
    pub(super) values: Each<f64>,
    pub(super) p_values: Each<f64>,
}

impl Features {
    /// Adds the next of `all` features.
    #[inline(always)]
    pub(super) fn push<D: Copy>(&mut self, feature: Result<Reduced<D>, Reason>, all: usize) {
        self.reasons.push(feature.err());
        let feature = feature.ok();
        self.directions.push(feature.and_then(|feature| feature.direction));
        self.effects.push(feature.map(|feature| feature.effect.unwrap_or(f64::NAN)), all);
        self.errors.push(feature.map(|feature| feature.error), all);
        self.values.push(feature.map(|feature| feature.value), all);
        self.p_values.push(feature.map(|feature| feature.p_value), all);
    }

    pub fn len(&self) -> usize {
        self.reasons.len()
    }

    /// A feature that has no reason. Its design is its index.
    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Reduced<usize> {
        Reduced {
            effect: Some(self.effects.of(index)).filter(|effect| !effect.is_nan()),
            error: self.errors.of(index),
            direction: self.directions[index],
            value: self.values.of(index),
            p_value: self.p_values.of(index),
            design: index,
        }
    }

    /// All that have no reason.
    pub(super) fn iter(&self) -> impl Iterator<Item = Reduced<usize>> + Clone {
        (0..self.len()).filter(|&index| self.reasons[index].is_none()).map(|index| self.get(index))
    }

    /// Makes each feature that has no reason into a `number`.
    pub(super) fn column(&self, number: impl Fn(Reduced<usize>) -> f64 + Sync) -> Each<f64> {
        let number = |index: usize| {
            self.reasons[index].map_or_else(|| number(self.get(index)), |_| f64::NAN)
        };
        parallel::tabulate(self.len(), number).into()
    }

    pub(super) fn tested(&self) -> Tested {
        let is_tested = |index: usize| self.reasons[index].is_none();
        match self.reasons.iter().all(Option::is_none) {
            true => Tested::All(self.len()),
            false => Tested::Some(parallel::filter(self.len(), is_tested)),
        }
    }
}

/// The features that take part in a fit, where each has a position.
#[derive(Clone, Debug)]
pub(crate) enum Tested {
    All(usize),
    Some(Vec<usize>),
}

impl Tested {
    pub fn len(&self) -> usize {
        match self {
            Self::All(len) => *len,
            Self::Some(indices) => indices.len(),
        }
    }

    #[inline(always)]
    pub fn index(&self, position: usize) -> usize {
        if let Self::Some(indices) = self { indices[position] } else { position }
    }

    #[inline(always)]
    pub fn position(&self, index: usize) -> usize {
        let Self::Some(indices) = self else { return index };
        indices.partition_point(|&other| other < index)
    }

    /// A `value` for each, from its index.
    pub fn map<T: Send>(&self, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
        parallel::tabulate(self.len(), |position| value(self.index(position)))
    }
}
