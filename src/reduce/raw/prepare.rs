//! From values as an instrument wrote them to values that a test can take.

use super::counts::{CountModel, MIN_COUNT};
use super::hypothesis::Hypothesis;
use super::normalize::{
    center_effects, estimate_median_ratios, has_shared_offset, remove_floor, select_shared_rows,
    subtract_offsets,
};
use super::ranks::select_evenly;
use super::scale::{
    MIN_POOLED_FEATURES, are_unlogged, check_scale, check_zeros, has_constant_totals, look_logged,
};
use super::table::RawTable;
use crate::error::{Error, Result, require};
use crate::numeric::extremes;

/// The scale is judged from about this many values, and at least this many rows.
const CHECKED_VALUES: usize = 1 << 13;
const MIN_CHECKED_ROWS: usize = 256;
/// In a smaller panel every feature may really change.
const MIN_OFFSET_FEATURES: usize = 200;

/// The scale on which a table's values are tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transform {
    /// As they are, zeros included.
    None,
    /// Their base-2 logarithms, with zeros taken for missing.
    Log2,
    /// Sequencing counts, or any values whose sample totals are arbitrary: scaled by size factors,
    /// filtered and taken to log2. Zeros are data.
    Counts,
}

/// How samples are brought to one scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Normalization {
    /// They are on one scale already.
    None,
    /// By each sample's median log ratio over the features that the samples share.
    Median,
}

/// What to do to a table of features by samples before it is tested.
///
/// ```
/// use mdl_fdr::reduce::{Preparation, Transform};
///
/// let mut table = [1024.0, 0.0, 4096.0, 2048.0];
/// assert!(Preparation::new().apply(&mut table, 2).is_err());
/// Preparation::new().transform(Transform::Log2).apply(&mut table, 2)?;
/// assert!(table[0] == 10.0 && table[1].is_nan());
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Preparation {
    transform: Option<Transform>,
    normalization: Option<Normalization>,
}

/// What a preparation did.
pub struct PreparedScale {
    pub notes: Vec<String>,
    /// What was subtracted from each sample's logarithms.
    pub offsets: Vec<f64>,
    pub counts: Option<CountModel>,
}

impl Preparation {
    /// Changes nothing, but refuses a table that looks like counts or unlogged intensities, or whose
    /// zeros seem to stand for missing values.
    pub fn new() -> Self {
        Self::default()
    }

    /// States the scale.
    pub fn transform(self, transform: Transform) -> Self {
        Self { transform: Some(transform), ..self }
    }

    /// States how samples are brought to one scale.
    pub fn normalize(self, normalization: Normalization) -> Self {
        Self { normalization: Some(normalization), ..self }
    }

    /// Short for [`Normalization::Median`], which needs logarithms.
    pub fn normalize_median(self) -> Self {
        self.normalize(Normalization::Median)
    }

    /// Prepares some `values` that lie feature by feature, with this many `samples` each. Gives a
    /// sentence on each thing that was done. [`RawAnalysis`](crate::reduce::RawAnalysis) also knows the
    /// design, and so can keep changes in one direction from biasing the normalisation.
    ///
    /// # Errors
    /// If the scale is ambiguous and no transform was stated, a value is negative where that is
    /// impossible, or values that are plainly not logarithms are to be normalised.
    pub fn apply(&self, values: &mut [f64], samples: usize) -> Result<Vec<String>> {
        let is_rectangular = samples > 0 && values.len().is_multiple_of(samples);
        require(
            is_rectangular,
            "the number of samples",
            samples as f64,
            "a divisor of the number of values",
        )?;
        let mut table = RawTable::from_values(values.to_vec(), samples);
        let notes = self.apply_to_table(&mut table, None)?.notes;
        if self.transform.is_none() {
            check_zeros(values)?;
        }
        values.copy_from_slice(table.make_mutable());
        Ok(notes)
    }

    /// The caller checks zeros outside the sampled rows, with [`check_read_zeros`](Self::check_read_zeros).
    pub(super) fn apply_to_table(
        &self,
        table: &mut RawTable,
        hypothesis: Option<&Hypothesis>,
    ) -> Result<PreparedScale> {
        let (width, row_count) = (table.width, table.row_count);
        let mut prepared = PreparedScale { notes: vec![], offsets: vec![0.0; width], counts: None };
        if row_count == 0 {
            return Ok(prepared);
        }
        let rows = select_evenly(
            &Vec::from_iter(0..row_count),
            MIN_CHECKED_ROWS.max(CHECKED_VALUES / width),
        );
        let sample = table.select_rows(&rows);
        let may_have_offset = row_count >= MIN_OFFSET_FEATURES
            || row_count >= MIN_POOLED_FEATURES && has_constant_totals(&sample, width);
        match self.transform {
            None => check_scale(&sample, width, row_count)?,
            Some(Transform::None) => {}
            Some(Transform::Log2) => {
                check_non_negative(
                    table,
                    "0 or more to have a logarithm; the table may be in logs already",
                )?;
                let zero_count = table.make_mutable().iter().filter(|&&value| value == 0.0).count();
                table.update_rows(|_, cells| {
                    cells.iter_mut().for_each(|x| *x = if *x == 0.0 { f64::NAN } else { x.log2() })
                });
                prepared
                    .notes
                    .push(format!("Values are in log2. Zeros taken for missing: {zero_count}."));
                if look_logged(&sample, width) {
                    prepared.notes.push(
                        "The values look logged already; if they are, do not transform them."
                            .into(),
                    );
                }
            }
            Some(Transform::Counts) => return self.prepare_counts(table, hypothesis, prepared),
        }
        match (self.normalization, hypothesis) {
            (Some(Normalization::Median), _) => {
                self.normalize_table(table, hypothesis, &mut prepared)?
            }
            (None, Some(hypothesis)) if may_have_offset && !hypothesis.tests_mean() => {
                let shared = select_shared_rows(&table.select_rows(&rows), width);
                (!has_shared_offset(&mut RawTable::from_values(shared, width), hypothesis))
                    .ok_or(Error::SharedOffset)?;
            }
            _ => {}
        }
        Ok(prepared)
    }

    /// Judges the zeros of a `table` that has been read in full, if it had any.
    pub(super) fn check_read_zeros(&self, table: &mut RawTable) -> Result<()> {
        let is_unchanged =
            self.transform.is_none() && self.normalization != Some(Normalization::Median);
        if is_unchanged && table.has_read_zero() {
            check_zeros(table.make_mutable())
        } else {
            Ok(())
        }
    }

    fn normalize_table(
        &self,
        table: &mut RawTable,
        hypothesis: Option<&Hypothesis>,
        prepared: &mut PreparedScale,
    ) -> Result<()> {
        if self.transform.is_none() {
            check_zeros(table.make_mutable())?;
        }
        if self.transform != Some(Transform::Log2) && are_unlogged(table.make_mutable()) {
            let reason = "these values are not logarithms; transform them to log2 too";
            return Err(Error::NotOffered { request: "median normalisation", reason });
        }
        if let floor_count @ 1.. = remove_floor(table) {
            prepared.notes.push(format!(
                "The smallest value fills {floor_count} cells, and is taken for missing."
            ));
        }
        let width = table.width;
        let shared = select_shared_rows(table.make_mutable(), width);
        prepared.offsets = estimate_median_ratios(&shared, width);
        prepared.notes.push(format!(
            "Samples are normalised by median ratios over {} features.",
            shared.len() / width
        ));
        if let Some(hypothesis) = hypothesis {
            center_effects(
                &mut RawTable::from_values(shared, width),
                hypothesis,
                &mut prepared.offsets,
            );
        }
        subtract_offsets(table, &prepared.offsets);
        Ok(())
    }

    fn prepare_counts(
        &self,
        table: &mut RawTable,
        hypothesis: Option<&Hypothesis>,
        mut prepared: PreparedScale,
    ) -> Result<PreparedScale> {
        check_non_negative(table, "a count, which is 0 or more")?;
        let (width, normalizes) = (table.width, self.normalization != Some(Normalization::None));
        let model = CountModel::transform_table(table, hypothesis, normalizes)?;
        if let Some(hypothesis) = hypothesis.filter(|it| normalizes && !it.tests_mean()) {
            let shared = select_shared_rows(table.make_mutable(), width);
            center_effects(
                &mut RawTable::from_values(shared, width),
                hypothesis,
                &mut prepared.offsets,
            );
            subtract_offsets(table, &prepared.offsets);
        }
        let (min, max) = extremes(&model.size_factors);
        prepared.notes.push(format!(
            "Counts are in log2, with size factors from {min:.2} to {max:.2}. A feature needs a scaled count of \
             {MIN_COUNT} in as many samples as the smallest group has."
        ));
        Ok(PreparedScale { counts: Some(model), ..prepared })
    }
}

fn check_non_negative(table: &mut RawTable, requirement: &'static str) -> Result<()> {
    let (width, values) = (table.width, table.make_mutable());
    match values.iter().position(|&value| value < 0.0) {
        Some(index) => Err(Error::feature(index / width, "a value", values[index], requirement)),
        None => Ok(()),
    }
}
