//! What every code reads and a fit keeps: the statistics, their families and the null.

mod model;

pub(crate) use model::Model;

use crate::error::{Error, Result, require, same_length};
use crate::family::{Families, MAX_STATISTIC};
use crate::numeric::parallel;

/// Features are numbered in 31 bits.
pub(crate) const MAX_FEATURES: usize = 1_000_000_000;

/// One statistic for each feature, each a possible outcome of its family.
#[derive(Clone, Debug)]
pub(crate) struct Statistics {
    pub values: Vec<f64>,
    pub families: Families,
    pub model: Model,
    pub unseen: Option<Unseen>,
}

/// Features that are witnesses only, and all have one statistic of the shared family.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unseen {
    pub count: usize,
    pub stat: f64,
}

impl Statistics {
    /// Checks at least the `needed` values against their families and the `null`, if one is set.
    pub fn new(
        values: Vec<f64>,
        families: Families,
        null: Option<f64>,
        needed: usize,
    ) -> Result<Self> {
        let found = values.len();
        same_length("families", families.count().unwrap_or(found), found)?;
        if found < needed {
            return Err(Error::TooFewFeatures { found, needed });
        }
        require(found <= MAX_FEATURES, "the number of features", found as f64, "at most 1e9")?;
        let is_refused = |index| families.of(index).first_refused(&values[index..=index]).is_some();
        let refused = match families.count() {
            None => families.of(0).first_refused(&values),
            Some(_) => parallel::filter(found, is_refused).first().copied(),
        };
        if let Some(index) = refused {
            let requirement = if values[index].abs() <= MAX_STATISTIC {
                "an outcome that its family allows, such as a whole count within the table's margins"
            } else {
                "finite, and at most 1e100 in size"
            };
            let (name, value) = ("the statistic", values[index]);
            return Err(Error::feature(index, name, value, requirement));
        }
        Ok(Self { model: Model::new(&families, null)?, values, families, unseen: None })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// How many features there are beside those with values.
    pub fn unseen(&self) -> usize {
        self.unseen.map_or(0, |unseen| unseen.count)
    }
}
