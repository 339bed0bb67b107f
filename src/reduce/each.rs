//! A column that takes no room while all its values are the same.

use crate::numeric::parallel;

/// One value for all features, or one each.
#[derive(Clone, Debug)]
pub(crate) struct Each<T> {
    values: Vec<T>,
    len: usize,
}

impl<T> Default for Each<T> {
    fn default() -> Self {
        Self { values: vec![], len: 0 }
    }
}

impl<T> From<Vec<T>> for Each<T> {
    fn from(values: Vec<T>) -> Self {
        Self { len: values.len(), values }
    }
}

impl<T: Copy + PartialEq> Each<T> {
    /// Adds the next of `all` values. `None` stands for one that will never be read.
    #[inline(always)]
    pub(super) fn push(&mut self, value: Option<T>, all: usize) {
        #[allow(clippy::eq_op, reason = "NaN is the same as NaN")]
        let is_same = |a: T, b: T| a == b || (a != a && b != b);
        match (self.values.last(), value) {
            (Some(&last), _) if self.values.len() > 1 => self.values.push(value.unwrap_or(last)),
            (Some(&first), Some(value)) if !is_same(first, value) => {
                self.values.reserve(all);
                self.values.resize(self.len, first);
                self.values.push(value);
            }
            (None, Some(value)) => self.values.push(value),
            _ => {}
        }
        self.len += 1;
    }

    #[inline(always)]
    pub fn of(&self, feature: usize) -> T {
        self.values[if self.values.len() == 1 { 0 } else { feature }]
    }

    /// None, one for all, or one each.
    pub(super) fn held(&self) -> &[T] {
        &self.values
    }

    pub(super) fn into_held(self) -> Vec<T> {
        self.values
    }

    pub(super) fn map<U: Send>(&self, change: impl Fn(T) -> U + Sync) -> Each<U>
    where
        T: Sync,
    {
        let values = parallel::tabulate(self.values.len(), |i| change(self.values[i]));
        Each { values, len: self.len }
    }
}
