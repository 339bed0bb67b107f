//! The entry point from a raw table to its reduction.

use super::default_test::DefaultTest;
use super::hypothesis::Hypothesis;
use super::prepare::{Preparation, PreparedScale, Transform};
use super::rank_test::RankDesign;
use super::table::RawTable;
use crate::error::{Error, Result, same_length};
use crate::reason::Reason;
use crate::reduce::linear::mixed::check_subjects;
use crate::reduce::linear::model::LinearModel;
use crate::reduce::reduction::Reduction;
use crate::reduce::rows::{InTurn, Rows};
use crate::reduce::sample::Sample;
use crate::reduce::t_test::TTest;

/// Samples with a smaller weight are named in the summary.
const MAX_NAMED_WEIGHT: f64 = 0.95;
const MAX_NAMED_SAMPLES: usize = 8;

/// How each feature's variance is estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variance {
    /// The default analysis: a prior with a trend, weights for samples and hypotheses, calibrated
    /// p-values, and missing values as evidence.
    #[default]
    Calibrated,
    /// Exactly limma's `eBayes` test of the observed values.
    Moderated,
    /// Exactly the textbook test of the observed values.
    Unmoderated,
}

/// The whole analysis of a table of features by samples, as `mdl-fdr compare` runs it.
///
/// `docs/default-analysis.md` has its steps and its measured error rates.
///
/// ```
/// use mdl_fdr::reduce::{RawAnalysis, TTest};
///
/// let nan = f64::NAN;
/// let table = [[9.1, 8.7, 9.4, 5.0, 5.3, 4.8], [2.0, nan, 2.6, 2.2, 2.5, 1.9], [4.1, 4.4, 3.9, 4.0, 4.5, 4.2]];
/// let reduction = RawAnalysis::new(TTest::two_groups(0..3, 3..6)).reduce(table)?;
/// assert_eq!(reduction.report(&mdl_fdr::Coder::default())?.summary().discoveries, 1);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RawAnalysis {
    model: Model,
    preparation: Preparation,
    variance: Variance,
    sample_names: Option<Vec<String>>,
}

/// What a [`RawAnalysis`] tests. A [`TTest`] and a [`LinearModel`] convert into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// Two groups, pairs or one sample.
    TTest(TTest),
    /// Any linear model.
    Linear(LinearModel),
    /// Wilcoxon's test of the same samples: the signed-rank test for pairs or one sample, and else
    /// the rank-sum test. It has no variance to estimate.
    Ranks(TTest),
}

impl From<TTest> for Model {
    fn from(test: TTest) -> Self {
        Self::TTest(test)
    }
}

impl From<LinearModel> for Model {
    fn from(model: LinearModel) -> Self {
        Self::Linear(model)
    }
}

impl RawAnalysis {
    /// The default analysis of a [`TTest`] or a [`LinearModel`].
    pub fn new(model: impl Into<Model>) -> Self {
        Self {
            model: model.into(),
            preparation: Preparation::new(),
            variance: Variance::Calibrated,
            sample_names: None,
        }
    }

    /// States the transform and the normalisation.
    pub fn with_preparation(self, preparation: Preparation) -> Self {
        Self { preparation, ..self }
    }

    /// Chooses how variances are estimated.
    pub fn with_variance(self, variance: Variance) -> Self {
        Self { variance, ..self }
    }

    /// Names the table's columns, for the note on noisy samples.
    pub fn with_sample_names(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { sample_names: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Prepares and tests a table with one row for each feature.
    ///
    /// # Errors
    /// Those of [`Preparation::apply`] and of the model's own `reduce`, and [`Error::SharedOffset`].
    pub fn reduce<S: Sample>(
        &self,
        rows: impl IntoIterator<Item: IntoIterator<Item = S>>,
    ) -> Result<Reduction> {
        let (mut values, mut width) = (Vec::new(), 0);
        InTurn(rows).for_each_batch(|batch| {
            let start = values.len();
            values.resize(start + batch.rows * batch.width, 0.0);
            (batch.read)(0, &mut values[start..]);
            width = batch.width;
            Ok(())
        })?;
        (!values.is_empty()).ok_or(Error::TooFewFeatures { found: 0, needed: 1 })?;
        let mut table = RawTable::from_values(values, width);
        table.epsilon = S::EPSILON;
        self.reduce_table(table)
    }

    pub(crate) fn reduce_table(&self, mut table: RawTable) -> Result<Reduction> {
        self.sample_names
            .iter()
            .try_for_each(|names| same_length("sample names", names.len(), table.width))?;
        let (hypothesis, model_notes) = self.compile_hypothesis(table.width)?;
        let mut scale = match self.preparation.apply_to_table(&mut table, Some(&hypothesis)) {
            // Ranks do not depend on the scale.
            Err(Error::Skewed) if matches!(self.model, Model::Ranks(_)) => self
                .preparation
                .transform(Transform::None)
                .apply_to_table(&mut table, Some(&hypothesis)),
            scale => scale,
        }?;
        let (mut notes, means) =
            (std::mem::take(&mut scale.notes), scale.counts.as_ref().map(|it| it.means.clone()));
        let mut reduction = match (self.variance, self.model.clone()) {
            (_, Model::Ranks(test)) => {
                let (cases, controls, is_paired) = test.get_columns();
                RankDesign { cases, controls, is_paired }.reduce_table(&table)
            }
            (Variance::Calibrated, _) => {
                notes.extend(model_notes);
                self.run_default_test(&mut table, hypothesis, scale)
            }
            (Variance::Moderated, Model::TTest(test)) => {
                table.with_batch(|batch| test.moderated().reduce_rows(batch))
            }
            (Variance::Moderated, Model::Linear(model)) => {
                table.with_batch(|batch| model.moderated().reduce_rows(batch))
            }
            (Variance::Unmoderated, Model::TTest(test)) => {
                table.with_batch(|batch| test.reduce_rows(batch))
            }
            (Variance::Unmoderated, Model::Linear(model)) => {
                table.with_batch(|batch| model.reduce_rows(batch))
            }
        }?;
        self.preparation.check_read_zeros(&mut table)?;
        let filtered = means.iter().flatten().enumerate().filter(|(_, mean)| mean.is_nan());
        reduction.replace_reasons(filtered.map(|(row, _)| (row, Reason::LowCounts)));
        reduction.notes.splice(..0, notes);
        Ok(reduction)
    }

    fn compile_hypothesis(&self, width: usize) -> Result<(Hypothesis, Vec<String>)> {
        match &self.model {
            Model::TTest(test) | Model::Ranks(test) => {
                let (design, contrast, has_group_variances) = test.compile_matrix(width)?;
                Ok((
                    Hypothesis { has_group_variances, ..Hypothesis::new(design, contrast) },
                    vec![],
                ))
            }
            Model::Linear(model) => {
                let compiled = model.compile()?;
                compiled.check_width(width)?;
                if self.variance == Variance::Calibrated
                    && check_subjects(&compiled.design, &compiled.contrast).is_err()
                {
                    return Err(Error::Design(format!(
                        "too few subjects for a robust test of {} coefficients; test fewer, or use the \
                         unmoderated test, which assumes that subjects differ in level alone",
                        compiled.contrast.rank()
                    )));
                }
                Ok((Hypothesis::new(compiled.design, compiled.contrast), compiled.notes))
            }
        }
    }

    fn run_default_test(
        &self,
        table: &mut RawTable,
        mut hypothesis: Hypothesis,
        mut scale: PreparedScale,
    ) -> Result<Reduction> {
        let (samples, mut failures, mut selected) =
            (hypothesis.design.samples.clone(), vec![], None);
        if let Model::TTest(test) = &self.model
            && test.log_transform
        {
            let rows = table.with_batch(|batch| test.transform_rows(batch, true))?.rows;
            failures.extend(
                rows.iter()
                    .enumerate()
                    .filter_map(|(index, row)| Some((index, *row.as_ref().err()?))),
            );
            selected = Some(
                rows.into_iter()
                    .flat_map(|row| row.unwrap_or_else(|_| vec![f64::NAN; samples.len()]))
                    .collect(),
            );
        } else if !samples.iter().copied().eq(0..table.width) {
            selected = Some(
                table
                    .map_rows(
                        || (),
                        |(), _, cells| samples.iter().map(|&j| cells[j]).collect::<Vec<_>>(),
                    )
                    .concat(),
            );
        }
        let selected = selected.map(|values| {
            hypothesis.renumber_samples();
            let select = |all: &[f64]| samples.iter().map(|&sample| all[sample]).collect();
            scale.offsets = select(&scale.offsets);
            scale
                .counts
                .iter_mut()
                .for_each(|counts| counts.size_factors = select(&counts.size_factors));
            let mut selected = RawTable::from_values(values, samples.len());
            selected.epsilon = table.epsilon;
            selected
        });
        let test = DefaultTest {
            table: selected.as_ref().unwrap_or(table),
            hypothesis: &hypothesis,
            scale: &scale,
        };
        let (mut reduction, weights) = test.reduce_table()?;
        reduction.replace_reasons(failures);
        reduction.notes.splice(..0, self.describe_weights(&samples, &weights));
        Ok(reduction)
    }

    fn describe_weights(&self, samples: &[usize], weights: &[f64]) -> Option<String> {
        let mut outliers: Vec<_> =
            samples.iter().zip(weights).filter(|sample| *sample.1 < MAX_NAMED_WEIGHT).collect();
        outliers.sort_by(|a, b| a.1.total_cmp(b.1));
        let describe_sample = |&(&sample, weight): &(&usize, &f64)| match &self.sample_names {
            Some(names) => format!("{:?} {weight:.2}", names[sample]),
            None => format!("#{sample} {weight:.2}"),
        };
        let named = outliers
            .iter()
            .take(MAX_NAMED_SAMPLES)
            .map(describe_sample)
            .collect::<Vec<_>>()
            .join(", ");
        let others = outliers
            .len()
            .checked_sub(MAX_NAMED_SAMPLES + 1)
            .map_or_default(|it| format!(" and {} more", it + 1));
        (!outliers.is_empty())
            .then(|| format!("Noisy samples, with their weights: {named}{others}."))
    }
}
