//! The values of chosen samples, feature by feature, without a copy where the table holds numbers.

use std::collections::{HashMap, HashSet};

use super::column::NumberView;
use super::long::LongIndex;
use super::matrix::{Axes, Matrix};
use super::number::DecimalMark;
use super::reader::{NumberReader, read_names};
use crate::error::Result;
use crate::reduce::raw::table::{RawTable, RowReader};
use crate::strings::Strings;

/// Limits the memory that a file can demand.
const MAX_FEATURES: usize = 4_000_000;

pub struct Measurements<'t> {
    pub names: Strings,
    pub covariate: Option<(String, Vec<f64>)>,
    pub values: RawTable<'t>,
    pub note: Option<String>,
}

impl<'t> Measurements<'t> {
    /// Reads the `samples`, which are indices into the matrix's sample names, in that order.
    pub fn read(
        matrix: &'t Matrix,
        samples: &'t [usize],
        mark: Option<DecimalMark>,
    ) -> Result<Self> {
        let (table, columns, sample_count) = (&matrix.table, &matrix.value_columns, samples.len());
        if samples.is_empty() || columns.is_empty() {
            return Err(table.header_error("there is no column of measurements beside the names"));
        }
        let feature_count = match &matrix.axes {
            Axes::FeatureRows => table.row_count(),
            Axes::SampleRows => columns.len(),
            Axes::Long(index) => index.feature_rows.len(),
        };
        if feature_count > MAX_FEATURES && table.file.is_some() {
            return Err(table.header_error(format!(
                "more than the limit of {MAX_FEATURES} features; use the library"
            )));
        }
        let view_columns = |columns: &[usize]| -> Option<Vec<_>> {
            columns.iter().map(|&column| table.columns[column].view_numbers()).collect()
        };
        let mut reader = NumberReader::new(table, mark, false);
        let mut note = None;
        let (values, names) = match &matrix.axes {
            Axes::FeatureRows => {
                let columns: Vec<usize> = samples.iter().map(|&sample| columns[sample]).collect();
                let values = match view_columns(&columns) {
                    Some(views) => RawTable::from_reader(
                        feature_count,
                        sample_count,
                        build_column_reader(views),
                    ),
                    None => RawTable::from_values(
                        reader.read_matrix(feature_count, sample_count, |i, j| {
                            Some((i, columns[j]))
                        })?,
                        sample_count,
                    ),
                };
                (values, read_names(table, matrix.id_column)?)
            }
            Axes::SampleRows => {
                let values = match view_columns(columns) {
                    Some(views) => RawTable::from_reader(
                        feature_count,
                        sample_count,
                        build_row_reader(views, samples),
                    ),
                    None => RawTable::from_values(
                        reader.read_matrix(feature_count, sample_count, |i, j| {
                            Some((samples[j], columns[i]))
                        })?,
                        sample_count,
                    ),
                };
                let headings = columns.iter().map(|&column| table.get_heading(column));
                let distinct_count = headings.clone().collect::<HashSet<_>>().len();
                if table.has_headings() && 2 * distinct_count <= feature_count {
                    return Err(table.header_error(format!(
                        "{feature_count} columns have only {distinct_count} distinct headings; if a later row names \
                         the features, delete the rows above it"
                    )));
                }
                // The sample names are read only to reject a row of totals.
                read_names(table, matrix.id_column)?;
                (values, headings.filter(|heading| !heading.is_empty()).collect())
            }
            Axes::Long(index) => {
                let locate =
                    |i, j: usize| Some((index.find_row(i, samples[j])?, index.value_column));
                let names = index
                    .feature_rows
                    .iter()
                    .map(|&row| table.columns[index.feature_column].get_text(row));
                let mut values = reader.read_matrix(feature_count, sample_count, locate)?;
                note = average_replicates(&mut values, index, samples, &mut reader)?;
                (RawTable::from_values(values, sample_count), names.collect())
            }
        };
        let covariate = reader.read_covariate(matrix.covariate_column)?;
        reader.check_decimal_mark()?;
        Ok(Self { names, covariate, values, note })
    }
}

/// Reads features from `views` that each hold one sample.
fn build_column_reader(views: Vec<NumberView<'_>>) -> RowReader<'_> {
    Box::new(move |first_feature, output| {
        for (sample, view) in views.iter().enumerate() {
            for (feature, row) in (first_feature..).zip(output.chunks_exact_mut(views.len())) {
                row[sample] = view.get(feature);
            }
        }
    })
}

/// Reads some `samples` from `views` that each hold one feature.
fn build_row_reader<'t>(views: Vec<NumberView<'t>>, samples: &'t [usize]) -> RowReader<'t> {
    Box::new(move |first_feature, output| {
        for (view, row) in views[first_feature..].iter().zip(output.chunks_exact_mut(samples.len()))
        {
            row.iter_mut().zip(samples).for_each(|(value, &sample)| *value = view.get(sample));
        }
    })
}

/// Replaces each of the row-major `values` of some `samples` by the mean of its observed replicates.
fn average_replicates(
    values: &mut [f64],
    index: &LongIndex,
    samples: &[usize],
    reader: &mut NumberReader,
) -> Result<Option<String>> {
    let positions: HashMap<usize, usize> = samples.iter().copied().zip(0..).collect();
    let locate_cell = |&[feature, sample, row]: &[usize; 3]| {
        Some((feature * samples.len() + positions.get(&sample)?, row))
    };
    let cells: Vec<(usize, usize)> = index.replicates.iter().filter_map(locate_cell).collect();
    let replicates =
        reader.read_matrix(cells.len(), 1, |i, _| Some((cells[i].1, index.value_column)))?;
    let mut counts = HashMap::new();
    for (&(cell, _), value) in
        cells.iter().zip(replicates).filter(|replicate| !replicate.1.is_nan())
    {
        let count = counts.entry(cell).or_insert(f64::from(!values[cell].is_nan()));
        *count += 1.0;
        values[cell] =
            if *count == 1.0 { value } else { values[cell] + (value - values[cell]) / *count };
    }
    Ok((!cells.is_empty()).then(|| {
        format!(
            "Technical replicates of a feature in a sample are averaged: {} further rows.",
            cells.len()
        )
    }))
}
