//! The sample sheet's columns as the model of a comparison.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::compare_spec::{CompareSpec, Design, Scale};
use super::members::Members;
use crate::error::{Error, Result};
use crate::reduce::{LinearModel, Model, TTest};
use crate::table::number::is_missing;
use crate::table::reader::NumberReader;
use crate::table::sheet::Sheet;
use crate::table::text::{format_list, is_same_label, normalize_level, quote_text};
use crate::table::{Column, ColumnKind, DecimalMark, parse_number};

/// A factor with more labels has too many pairs to be meant.
const MAX_COMPARED_LEVELS: usize = 20;

/// What is tested: one unnamed model, or one for each pair of labels with the name of that contrast.
pub struct Models {
    pub contrasts: Vec<(String, Model)>,
    /// How the terms were read.
    pub note: Option<String>,
}

pub fn build_models(
    sheet: Option<&Sheet>,
    members: &Members,
    comparison: &CompareSpec,
    mark: Option<DecimalMark>,
) -> Result<Models> {
    let subject_column = members.subject_column.filter(|_| !members.is_paired);
    let Some(sheet) =
        sheet.filter(|sheet| !sheet.term_columns.is_empty() || subject_column.is_some())
    else {
        return Ok(Models {
            contrasts: vec![(String::new(), build_t_test(members, comparison))],
            note: None,
        });
    };
    if comparison.transform == Some(Scale::ShiftedLog) {
        return Err(Error::invalid(
            "shifted-log is for independent samples; with subjects, use `transform=log2`",
        ));
    }
    let rows = members.list_rows(sheet);
    let (mut model, note) = read_terms(sheet, &rows, comparison, mark)?;
    if comparison.design == Design::OneSample {
        model = LinearModel::from_matrix(rows.iter().map(|_| [1.0]), [[1.0]]);
    }
    if let Some(column) = subject_column {
        let labels = read_labels(&sheet.table.columns[column], &rows).into_iter().enumerate();
        // A sample with no subject is one of its own.
        model = model.with_subjects(
            labels.map(|(index, label)| label.unwrap_or_else(|| format!("\0{index}"))),
        );
    }
    if members.is_paired {
        model = model.with_blocks((0..members.case_count).chain(0..members.case_count));
    }
    let tested = sheet
        .tested_columns
        .iter()
        .map(|&column| sheet.table.get_heading(column))
        .collect::<Vec<_>>()
        .join(":");
    let model = match sheet.group_column {
        _ if comparison.design == Design::OneSample => model,
        _ if comparison.all_pairs => {
            return Ok(Models { contrasts: list_all_pairs(&model, sheet, &rows)?, note });
        }
        None => model.test(&tested),
        Some(column) => compare_groups(model, sheet, column, members),
    };
    Ok(Models { contrasts: vec![(String::new(), model.into())], note })
}

fn build_t_test(members: &Members, comparison: &CompareSpec) -> Model {
    let (cases, controls) = (0..members.case_count, members.case_count..members.data_indices.len());
    let test = match comparison.design {
        _ if members.is_paired => TTest::paired(cases, controls),
        Design::Welch => TTest::welch(cases, controls),
        Design::OneSample => TTest::one_sample(cases),
        _ => TTest::two_groups(cases, controls),
    };
    let test =
        if comparison.transform == Some(Scale::ShiftedLog) { test.log_transform() } else { test };
    if comparison.design == Design::Rank { Model::Ranks(test) } else { test.into() }
}

/// A model of the sheet's terms and interactions, other than the compared groups.
fn read_terms(
    sheet: &Sheet,
    rows: &[usize],
    comparison: &CompareSpec,
    mark: Option<DecimalMark>,
) -> Result<(LinearModel, Option<String>)> {
    let (mut model, mut numeric, mut categorical) = (LinearModel::new(), vec![], vec![]);
    let mut may_absorb = comparison.design != Design::Paired;
    for &index in &sheet.term_columns {
        let (column, is_subject) =
            (&sheet.table.columns[index], sheet.subject_columns.contains(&index));
        let is_interacting = sheet.interactions.iter().flatten().any(|&other| other == index);
        if sheet.group_column == Some(index) && is_interacting {
            continue;
        }
        let is_factor = comparison.all_pairs && sheet.tested_columns == [index];
        if !is_subject && !is_factor && !is_categorical(sheet, index, rows, comparison)? {
            let mut reader = NumberReader::new(&sheet.table, mark, false);
            model = model.numbers(
                &column.heading,
                reader.read_matrix(rows.len(), 1, |i, _| Some((rows[i], index)))?,
            );
            reader.check_decimal_mark()?;
            numeric.push(&column.heading);
            continue;
        }
        let labels = read_labels(column, rows);
        // Subjects may be many, and take linear time as blocks.
        if is_subject
            && may_absorb
            && !is_interacting
            && sheet.tested_columns != [index]
            && !labels.contains(&None)
        {
            (model, may_absorb) = (model.with_blocks(labels), false);
        } else {
            model =
                model.labels(&column.heading, labels).order_labels(&column.heading, &column.levels);
        }
        categorical.push(&column.heading);
    }
    for columns in &sheet.interactions {
        model = model.add_interaction(
            &columns.iter().map(|&column| sheet.table.get_heading(column)).collect::<Vec<_>>(),
        );
    }
    let kinds = [("numbers", numeric), ("labels", categorical)]
        .into_iter()
        .filter(|kind| !kind.1.is_empty());
    let kinds: Vec<String> =
        kinds.map(|(kind, headings)| format!("as {kind}: {}", format_list(headings))).collect();
    Ok((model, (!kinds.is_empty()).then(|| format!("Read {}.", kinds.join("; ")))))
}

/// Adds the groups in `column`, and tests the cases against the controls.
fn compare_groups(
    model: LinearModel,
    sheet: &Sheet,
    column: usize,
    members: &Members,
) -> LinearModel {
    let get_label = |member: usize| sheet.get_cell(members.sheet_indices[member], Some(column));
    let (factor, compared_count) =
        (sheet.table.get_heading(column), members.case_count + members.control_count);
    let [case, control] = [0, members.case_count].map(get_label);
    let groups = (0..members.sheet_indices.len()).map(|member| match member {
        _ if member < members.case_count => Some(case.to_string()),
        _ if member < compared_count => Some(control.to_string()),
        _ => Some(normalize_level(&get_label(member))),
    });
    model.labels(factor, groups).compare(factor, &case, &control)
}

/// Each later label of the tested factor against each earlier one.
fn list_all_pairs(
    model: &LinearModel,
    sheet: &Sheet,
    rows: &[usize],
) -> Result<Vec<(String, Model)>> {
    let [index] = sheet.tested_columns[..] else {
        return Err(Error::invalid("`all-pairs` takes one column in `test`, and no interaction"));
    };
    let column = &sheet.table.columns[index];
    let mut levels =
        Vec::from_iter(read_labels(column, rows).into_iter().flatten().collect::<BTreeSet<_>>());
    if levels.iter().all(|level| parse_number(level).is_some()) {
        levels.sort_by(|a, b| {
            parse_number(a).partial_cmp(&parse_number(b)).unwrap_or(Ordering::Equal)
        });
    }
    levels.sort_by_cached_key(|level| {
        column.levels.iter().position(|known| known == level).unwrap_or(usize::MAX)
    });
    if !(2..=MAX_COMPARED_LEVELS).contains(&levels.len()) {
        let message = format!(
            "`all-pairs` takes 2 to {MAX_COMPARED_LEVELS} labels, and this column has {}",
            levels.len()
        );
        return Err(sheet.table.column_error(index, message));
    }
    let pairs = levels.iter().enumerate().flat_map(|(position, control)| {
        levels[position + 1..].iter().map(move |case| (case, control))
    });
    Ok(pairs
        .map(|(case, control)| {
            (
                format!("{case} - {control}"),
                model.clone().compare(&column.heading, case, control).into(),
            )
        })
        .collect())
}

/// Whether a term holds labels. Fails on text among numbers, such as "unknown" among ages.
pub fn is_categorical(
    sheet: &Sheet,
    index: usize,
    rows: &[usize],
    comparison: &CompareSpec,
) -> Result<bool> {
    let column = &sheet.table.columns[index];
    if column.kind == ColumnKind::Categorical
        || comparison.labels.iter().any(|name| is_same_label(name, &column.heading))
    {
        return Ok(true);
    }
    let present = rows.iter().filter(|&&row| !column.get_number(row).is_some_and(f64::is_nan));
    let (number_rows, text_rows): (Vec<usize>, Vec<usize>) =
        present.partition(|&&row| column.get_number(row).is_some());
    let numbers: HashSet<_> = number_rows.iter().map(|&row| column.get_text(row)).collect();
    match text_rows.first() {
        _ if text_rows.len() >= number_rows.len() && numbers.len() <= 2 => Ok(true),
        None => Ok(false),
        Some(&row) => {
            let (cell, heading) = (quote_text(&column.get_text(row)), quote_text(&column.heading));
            let message = format!(
                "{cell} is not a number, as others here are; correct it, write NA, or pass `labels={heading}`"
            );
            Err(sheet.table.cell_error(row, index, message))
        }
    }
}

/// Each row's label, spelt as its first equivalent is.
fn read_labels(column: &Column, rows: &[usize]) -> Vec<Option<String>> {
    // "null" is a genotype, unless it is a database's NULL among labels that are not all capitals.
    let has_capitals = rows.iter().all(|&row| !column.get_text(row).contains(char::is_lowercase));
    let has_words = rows.iter().any(|&row| column.get_number(row).is_none());
    let is_label = |cell: &str| {
        !is_missing(cell)
            || has_words && cell.eq_ignore_ascii_case("null") && (cell != "NULL" || has_capitals)
    };
    let mut spellings = HashMap::new();
    let read_label = |&row: &usize| {
        let cell = Some(column.get_text(row)).filter(|cell| is_label(cell))?;
        let key =
            parse_number(&cell).map_or_else(|| normalize_level(&cell), |number| number.to_string());
        Some(spellings.entry(key).or_insert(cell).to_string())
    };
    rows.iter().map(read_label).collect()
}
