//! A table of measurements and its sample sheet.

use std::collections::HashMap;

use super::balance::describe_imbalances;
use super::compare_spec::{CompareSpec, Design, FeatureCovariate, Layout, Scale};
use super::members::Members;
use super::model::{Models, build_models, is_categorical};
use super::prepared::{Prepared, locate_feature_error};
use super::spec::AnalysisSpec;
use crate::code::Code;
use crate::error::{Error, Result};
use crate::reduce::raw::table::RawTable;
use crate::reduce::{
    Model, Normalization, Preparation, RawAnalysis, Reduction, Transform, Variance,
};
use crate::report::{FeatureSource, FigureLabels};
use crate::strings::Strings;
use crate::table::matrix::{Axes, Matrix};
use crate::table::measurements::Measurements;
use crate::table::resolver::RoleResolver;
use crate::table::sheet::{Sheet, SheetRequirements};
use crate::table::text::quote_text;
use crate::table::{Role, Table};

pub const COMPARE_ROLES: [Role; 6] =
    [Role::Feature, Role::Sample, Role::Group, Role::Pair, Role::Covariate, Role::Value];

pub fn prepare_comparison(
    data: Table,
    sheet: Option<Table>,
    comparison: &CompareSpec,
    spec: &AnalysisSpec,
) -> Result<Prepared> {
    let (mut matrix, mut sheet) = open_tables(data, sheet, comparison, spec.build_resolver())?;
    let mut notes = matrix.describe_reading();
    if let Some(sheet) = &mut sheet {
        notes.extend(sheet.table.describe_title());
        notes.extend(match_by_position(&mut matrix, sheet)?);
    }
    matrix.check_repeated_samples(sheet.as_ref())?;
    let is_own_sheet =
        sheet.as_ref().is_some_and(|sheet| sheet.table.has_same_headings(&matrix.table));
    let (members, Models { contrasts, note }) =
        select_estimable_members(sheet.as_ref(), &matrix, comparison, spec)?;
    let is_calibrated = comparison
        .variance
        .map_or(spec.fit.code == Code::Averaged, |it| it == Variance::Calibrated);
    if comparison.design == Design::Welch && members.subject_column.is_some() && !is_calibrated {
        return Err(Error::invalid(
            "with subjects, only the default analysis allows for unequal variances; use that, or pass `subject=none`",
        ));
    }
    if comparison.design == Design::Rank && spec.fit.min_effect.is_some_and(|size| size > 0.0) {
        return Err(Error::invalid(
            "a rank test has no standard error, and so takes no `min-effect`",
        ));
    }
    notes.extend(members.notes.iter().cloned().chain(note));
    if let Some(sheet) = sheet
        .as_ref()
        .filter(|_| !members.is_paired && comparison.design != Design::OneSample && !is_own_sheet)
    {
        let rows = members.list_rows(sheet);
        let is_factor = |&column: &usize| {
            sheet.tested_columns.len() == 1
                && is_categorical(sheet, column, &rows, comparison) == Ok(true)
        };
        let groups = sheet.group_column.or(sheet.tested_columns.first().copied().filter(is_factor));
        notes.extend(groups.map_or_default(|column| describe_imbalances(sheet, column, &rows)));
    }

    let Measurements { names, covariate, values, note } =
        Measurements::read(&matrix, &members.data_indices, spec.decimal)?;
    notes.extend(note);
    let sample_names: Vec<&str> =
        members.data_indices.iter().map(|&sample| &*matrix.sample_names[sample]).collect();
    let analyses = contrasts.into_iter().map(|(name, model)| {
        (name, build_analysis(model, comparison, spec.fit.code, &sample_names))
    });
    let reductions = reduce_contrasts(analyses.collect(), values)
        .map_err(|error| locate_matrix_error(error, &matrix, &sample_names))?;
    let covariate = match &comparison.covariate {
        Some(covariate) => Some((covariate.name.clone(), align_covariate(covariate, &names)?)),
        None => covariate,
    };
    let source = match &matrix.axes {
        Axes::FeatureRows => {
            FeatureSource { id_column: matrix.id_column, indices: matrix.table.source_rows.clone() }
        }
        Axes::SampleRows => {
            FeatureSource { id_column: None, indices: Some(matrix.value_columns.clone()) }
        }
        Axes::Long(index) => {
            FeatureSource { id_column: matrix.id_column, indices: Some(index.feature_rows.clone()) }
        }
    };
    let labels = build_figure_labels(comparison, reductions[0].1.statistic_name());
    Ok(Prepared { reductions, names, source, labels, covariate, notes })
}

/// The members and their models. Other groups join only if they make the model estimable.
fn select_estimable_members(
    sheet: Option<&Sheet>,
    matrix: &Matrix,
    comparison: &CompareSpec,
    spec: &AnalysisSpec,
) -> Result<(Members, Models)> {
    let select_members = |keeps_other_groups| {
        let members = Members::select_samples(comparison, sheet, matrix, keeps_other_groups)?;
        build_models(sheet, &members, comparison, spec.decimal).map(|models| (members, models))
    };
    let is_estimable = |(_, models): &(Members, Models)| !matches!(&models.contrasts[0].1, Model::Linear(model) if !model.is_estimable());
    let selection = select_members(false)?;
    if comparison.design != Design::Pooled || comparison.case.is_none() || is_estimable(&selection)
    {
        return Ok(selection);
    }
    Ok(select_members(true).ok().filter(is_estimable).unwrap_or(selection))
}

/// All but the last analysis read a view of the `table`, since each may change its values.
fn reduce_contrasts(
    mut analyses: Vec<(String, RawAnalysis)>,
    table: RawTable,
) -> Result<Vec<(String, Reduction)>> {
    let (last, mut reductions) = (analyses.pop(), vec![]);
    for (name, analysis) in analyses {
        let view = RawTable::from_reader(
            table.row_count,
            table.width,
            Box::new(|row, output| table.copy_rows(row, output)),
        );
        reductions.push((name, analysis.reduce_table(view)?));
    }
    if let Some((name, analysis)) = last {
        reductions.push((name, analysis.reduce_table(table)?));
    }
    Ok(reductions)
}

fn locate_matrix_error(error: Error, matrix: &Matrix, sample_names: &[&str]) -> Error {
    match error {
        Error::EmptySample { sample } if !sample_names[sample].is_empty() => {
            matrix.table.header_error(format!(
                "sample {} has no counts; leave it out",
                quote_text(sample_names[sample])
            ))
        }
        _ => locate_feature_error(error, &matrix.table, |feature, _| match &matrix.axes {
            Axes::FeatureRows => (Some(feature), None),
            Axes::SampleRows => (None, Some(matrix.value_columns[feature])),
            Axes::Long(index) => (Some(index.feature_rows[feature]), None),
        }),
    }
}

/// The data's layout, and the sample sheet: the given one, or else the data's own labels.
fn open_tables<'a>(
    data: Table<'a>,
    sheet: Option<Table<'a>>,
    comparison: &CompareSpec,
    resolver: RoleResolver,
) -> Result<(Matrix<'a>, Option<Sheet<'a>>)> {
    let required = comparison.build_sheet_requirements();
    let needs_sheet =
        comparison.case.is_some() || comparison.test.is_some() || comparison.all_pairs;
    let is_own_sheet = needs_sheet && comparison.layout != Layout::FeaturesInRows;
    let checked = SheetRequirements { data: Some(&data), ..comparison.build_sheet_requirements() };
    let sheet = sheet.or_else(|| is_own_sheet.then(|| data.clone()));
    let sheet = sheet.map(|table| Sheet::new(table, resolver, &checked)).transpose()?;
    if comparison.layout == Layout::FeaturesInRows {
        let matrix =
            Matrix::from_feature_rows(data, resolver, sheet.as_ref(), &comparison.list_headings())?;
        if sheet.is_some() || !needs_sheet {
            return Ok((matrix, sheet));
        }
        let message = "the data have no row of labels; pass the sample sheet with `groups`";
        let table = matrix.build_sheet_table().ok_or_else(|| Error::invalid(message))??;
        return Ok((matrix, Some(Sheet::new(table, resolver, &required)?)));
    }
    if resolver.is_assigned(Role::Covariate) {
        return Err(Error::invalid(
            "a covariate is a column with one row a feature; save the data that way round",
        ));
    }
    let matrix = match comparison.layout {
        Layout::Long => Matrix::from_long(data, resolver)?,
        _ => Matrix::from_sample_rows(data, resolver, sheet.as_ref())?,
    };
    Ok((matrix, sheet))
}

/// Names the samples of both tables by position, if one of them has no names.
fn match_by_position(matrix: &mut Matrix, sheet: &mut Sheet) -> Result<Option<String>> {
    let are_named =
        [sheet.id_column.is_some(), matrix.sample_names.iter().any(|name| !name.is_empty())];
    if are_named == [true; 2] || matrix.sample_names.is_empty() && are_named[0] {
        return Ok(None);
    }
    if matrix.table.file.is_some() {
        return Err(matrix
            .table
            .header_error("no column names the samples; name it with `column=sample=HEADING`"));
    }
    if matches!(matrix.axes, Axes::Long(_)) {
        return Err(Error::invalid(
            "with `long=true` the samples have no order, so the groups must name them",
        ));
    }
    sheet.name_by_position();
    if sheet.samples.len() != matrix.sample_names.len() {
        return Err(Error::invalid(format!(
            "the data have {} samples and the groups {}; `features-in-columns` says whether a row is a sample",
            matrix.sample_names.len(),
            sheet.samples.len()
        )));
    }
    matrix.sample_names = sheet.samples.iter().map(|sample| sample.name.clone()).collect();
    Ok(are_named.contains(&true).then(|| "Samples are matched to their groups by position.".into()))
}

/// The paper's codes are defined on the textbook test, and take that unless another is asked for.
fn build_analysis(
    model: Model,
    comparison: &CompareSpec,
    code: Code,
    sample_names: &[&str],
) -> RawAnalysis {
    let preparation = match comparison.transform {
        None => Preparation::new(),
        Some(Scale::None) => Preparation::new().transform(Transform::None),
        Some(Scale::Log2) => Preparation::new().transform(Transform::Log2),
        Some(Scale::Counts) => Preparation::new().transform(Transform::Counts),
        Some(Scale::ShiftedLog) => {
            Preparation::new().transform(Transform::None).normalize(Normalization::None)
        }
    };
    let default = if code == Code::Averaged { Variance::Calibrated } else { Variance::Unmoderated };
    let analysis = RawAnalysis::new(model)
        .with_preparation(
            comparison.normalize.into_iter().fold(preparation, Preparation::normalize),
        )
        .with_variance(comparison.variance.unwrap_or(default));
    if sample_names.contains(&"") {
        analysis
    } else {
        analysis.with_sample_names(sample_names.iter().copied())
    }
}

/// The covariate's values in the order of the features' `names`.
fn align_covariate(covariate: &FeatureCovariate, names: &Strings) -> Result<Vec<f64>> {
    let features = covariate
        .features
        .as_ref()
        .filter(|features| names.iter().len() > 0 && !names.iter().eq(*features));
    let Some(features) = features else { return Ok(covariate.values.clone()) };
    let values: HashMap<&str, f64> =
        features.iter().map(String::as_str).zip(covariate.values.iter().copied()).collect();
    if values.len() < features.len() {
        return Err(Error::invalid(
            "the covariate has other labels than the features, and some are repeated",
        ));
    }
    let missing_value_error = |name| {
        Error::invalid(format!("the covariate has no value for feature {}", quote_text(name)))
    };
    names
        .iter()
        .map(|name| values.get(name).copied().ok_or_else(|| missing_value_error(name)))
        .collect()
}

fn build_figure_labels(comparison: &CompareSpec, statistic: &str) -> FigureLabels {
    let groups = [&comparison.test, &comparison.case, &comparison.control].into_iter().flatten();
    let unit = match comparison.transform {
        Some(Scale::Log2 | Scale::Counts) => "log2",
        Some(Scale::ShiftedLog) => "natural log",
        _ => "the data's units",
    };
    let effect = match comparison.design {
        Design::OneSample => "Mean",
        Design::Rank => "Hodges-Lehmann shift",
        _ if comparison.test.is_some() && !comparison.all_pairs => "Coefficient",
        _ => "Difference of means",
    };
    let effect = (statistic != "F").then(|| format!("{effect} ({unit})"));
    FigureLabels::new(groups.cloned().collect::<Vec<_>>().join(" against "), statistic, effect)
}
