//! Named terms as a design matrix and a contrast.

use std::collections::BTreeSet;

use super::blocks::Blocks;
use super::contrast::{Contrast, ContrastError};
use super::design::MatrixDesign;
use crate::error::{Error, Result};

/// The time for a feature with missing values grows with the square of the column count.
const MAX_COLUMNS: usize = 500;

/// One value for each sample.
#[derive(Clone, Debug)]
pub enum Term {
    Numbers(Vec<f64>),
    /// With the levels that come first, in their order.
    Labels(Vec<Option<String>>, Vec<String>),
}

/// Columns of a design matrix, and their name in messages.
pub struct ColumnBlock {
    pub name: String,
    pub columns: Vec<Vec<f64>>,
}

impl Term {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Labels(labels, _) => labels.len(),
        }
    }

    pub fn is_missing(&self, sample: usize) -> bool {
        match self {
            Self::Numbers(values) => values[sample].is_nan(),
            Self::Labels(labels, _) => labels[sample].is_none(),
        }
    }

    pub fn has_label(&self, sample: usize, label: &str) -> bool {
        matches!(self, Self::Labels(labels, _) if labels[sample].as_deref() == Some(label))
    }

    /// The distinct labels of the `samples`: in the stated order, and otherwise sorted.
    pub fn find_levels(&self, samples: &[usize]) -> Vec<&str> {
        let Self::Labels(labels, order) = self else { return vec![] };
        let levels: BTreeSet<&str> = samples.iter().filter_map(|&i| labels[i].as_deref()).collect();
        let mut levels = Vec::from_iter(levels);
        levels.sort_by_cached_key(|level| {
            order.iter().position(|known| known == level).unwrap_or(usize::MAX)
        });
        levels
    }

    /// The columns that it adds to an intercept: for labels, an indicator of each level but the first.
    pub fn build_columns(&self, name: &str, samples: &[usize]) -> Result<ColumnBlock> {
        let fail = |fault: &str| Err(Error::Design(format!("{name:?} {fault}")));
        let indicator =
            |level: &&str| samples.iter().map(|&i| f64::from(self.has_label(i, level))).collect();
        let columns: Vec<Vec<f64>> = match (self, self.find_levels(samples)) {
            // Subtracting one value is exact where all are close, as dates in seconds are.
            (Self::Numbers(values), _) => {
                vec![samples.iter().map(|&i| values[i] - values[samples[0]]).collect()]
            }
            (_, levels) if levels.len() == samples.len() => {
                return fail("has another label for every sample");
            }
            (_, levels) if levels.len() > MAX_COLUMNS => {
                return fail("has more labels than the limit of 500");
            }
            (_, levels) => levels[1..].iter().map(indicator).collect(),
        };
        match columns.first() {
            Some(column) if column.iter().any(|x| !x.is_finite()) => fail("has an infinite value"),
            Some(column) if column.iter().any(|&x| x != 0.0) => {
                Ok(ColumnBlock { name: format!("{name:?}"), columns })
            }
            _ => fail("is constant over the samples that are used"),
        }
    }
}

/// The products of the columns of several terms. Unless `is_centered`, numbers keep their origin, so
/// that a main effect is the one at 0.
pub fn build_interaction(
    factors: &[&(String, Term)],
    samples: &[usize],
    is_centered: bool,
) -> Result<ColumnBlock> {
    let mut columns = vec![vec![1.0; samples.len()]];
    for (name, term) in factors {
        let own = match (term.build_columns(name, samples)?, term) {
            (_, Term::Numbers(values)) if !is_centered => {
                vec![samples.iter().map(|&i| values[i]).collect()]
            }
            (block, _) => block.columns,
        };
        if columns.len() * own.len() > MAX_COLUMNS {
            return Err(Error::Design(format!(
                "an interaction with {name:?} has more columns than the limit of {MAX_COLUMNS}"
            )));
        }
        let multiply = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).map(|(x, y)| x * y).collect();
        columns = own.iter().flat_map(|b| columns.iter().map(move |a| multiply(a, b))).collect();
    }
    let names: Vec<&str> = factors.iter().map(|factor| &*factor.0).collect();
    Ok(ColumnBlock { name: format!("{:?}", names.join(":")), columns })
}

/// The design of all `blocks`, and the contrast whose `vectors` weight the columns of the last one.
pub fn build_design(
    samples: &[usize],
    weights: &[f64],
    absorbed: Option<&Blocks>,
    blocks: &[ColumnBlock],
    vectors: &[Vec<f64>],
) -> Result<(MatrixDesign, Contrast)> {
    let fail = |fault: String| Err(Error::Design(fault));
    let column_count: usize = blocks.iter().map(|block| block.columns.len()).sum();
    if column_count > MAX_COLUMNS {
        return fail(format!("it has {column_count} columns, and the limit is {MAX_COLUMNS}"));
    }
    let build = |blocks: &[&ColumnBlock]| {
        let columns: Vec<_> = blocks.iter().flat_map(|block| &block.columns).collect();
        let pad =
            |vector: &Vec<f64>| [&vec![0.0; columns.len() - vector.len()][..], vector].concat();
        let vectors: Vec<_> = vectors.iter().map(pad).collect();
        let design = MatrixDesign::new(samples.to_vec(), columns, weights, absorbed.cloned());
        let contrast = Contrast::new(&design, &vectors);
        (design, contrast)
    };
    let (design, contrast) = build(&blocks.iter().collect::<Vec<_>>());
    match (contrast, blocks) {
        _ if design.count_coefficients() >= samples.len() => fail(format!(
            "no degrees of freedom are left: it has {} coefficients for {} samples",
            design.count_coefficients(),
            samples.len()
        )),
        (Ok(contrast), _) => Ok((design, contrast)),
        (Err(ContrastError::AllZero), _) => {
            fail("there is no contrast with a weight other than 0".into())
        }
        (_, [intercept, adjusted @ .., tested]) => {
            let is_confounder =
                |block: &&ColumnBlock| build(&[intercept, block, tested]).1.is_err();
            let all =
                || adjusted.iter().map(|block| &*block.name).collect::<Vec<_>>().join(" and ");
            let is_absorbed = absorbed.is_some() && build(&[intercept, tested]).1.is_err();
            let confounder =
                adjusted.iter().find(is_confounder).map_or_else(all, |block| block.name.clone());
            let confounder = if is_absorbed { "the subjects".into() } else { confounder };
            fail(format!(
                "{} is confounded with {confounder}, so their effects cannot be told apart",
                tested.name
            ))
        }
        _ => fail("a contrast is not estimable: it is confounded with the other columns".into()),
    }
}
