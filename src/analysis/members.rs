//! Selects the samples of a comparison, and matches them to the data by name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::compare_spec::{CompareSpec, Design};
use crate::error::{Error, Result};
use crate::table::matrix::{Axes, Matrix};
use crate::table::number::is_missing;
use crate::table::sheet::Sheet;
use crate::table::text::{format_list, normalize_label, normalize_level, quote_text};

const MAX_LISTED_GROUPS: usize = 8;

/// The cases, the controls and any other samples, pair by pair if paired. Under `test`, all are cases.
#[derive(Clone, Default)]
pub struct Members {
    /// Indices into the sheet's samples, if there is a sheet.
    pub sheet_indices: Vec<usize>,
    /// Indices into the data's samples.
    pub data_indices: Vec<usize>,
    pub case_count: usize,
    pub control_count: usize,
    pub is_paired: bool,
    /// The sheet's column of subjects, if some have several samples.
    pub subject_column: Option<usize>,
    pub notes: Vec<String>,
}

impl Members {
    /// Without a `sheet`, every sample is a case. If `keeps_other_groups`, their samples come last.
    pub fn select_samples(
        comparison: &CompareSpec,
        sheet: Option<&Sheet>,
        matrix: &Matrix,
        keeps_other_groups: bool,
    ) -> Result<Self> {
        let names = &matrix.sample_names;
        let Some(sheet) = sheet else {
            let (data_indices, notes) =
                ((0..names.len()).collect(), vec![format!("Samples: {}.", names.len())]);
            return Ok(Self { data_indices, case_count: names.len(), notes, ..Self::default() });
        };
        let mut cases = match &comparison.case {
            Some(case) => find_group(sheet, case, "case")?,
            None => sort_samples(sheet, |_| true),
        };
        let mut controls = comparison
            .control
            .as_ref()
            .map_or(Ok(vec![]), |control| find_group(sheet, control, "control"))?;
        let compared: HashSet<usize> = cases.iter().chain(&controls).copied().collect();
        if compared.len() < cases.len() + controls.len() {
            return Err(sheet.table.locate_error(
                None,
                sheet.group_column,
                "`case` and `control` name the same group here",
            ));
        }
        let positions: HashMap<String, usize> =
            names.iter().map(|name| normalize_label(name)).zip(0..).collect();
        let find_position =
            |sample: usize| positions.get(&normalize_label(&sheet.samples[sample].name)).copied();
        let others = sort_samples(sheet, |&sample| {
            keeps_other_groups
                && !compared.contains(&sample)
                && find_position(sample).is_some()
                && !is_missing(&sheet.get_cell(sample, sheet.group_column))
        });
        let subject_column = match sheet.pair_column {
            Some(_) => None,
            None => find_subject_column(sheet, &[&cases[..], &controls, &others].concat())?,
        };
        let pair_column =
            sheet.pair_column.or(subject_column.filter(|_| comparison.design == Design::Rank));
        let pairing_note = pair_column
            .map(|column| match_pairs(sheet, column, &mut cases, &mut controls))
            .transpose()?
            .flatten();
        let sheet_indices = [&cases[..], &controls, &others].concat();
        let data_indices = sheet_indices
            .iter()
            .map(|&sample| {
                find_position(sample).ok_or_else(|| absent_sample_error(sheet, sample, matrix))
            })
            .collect::<Result<_>>()?;

        let mut notes = describe_groups(sheet, [&cases, &controls]);
        notes.extend(pairing_note);
        if let Some(column) = subject_column.filter(|_| pair_column.is_none()) {
            let (heading, count) = (
                quote_text(sheet.table.get_heading(column)),
                number_subjects(sheet, column, &sheet_indices).1,
            );
            notes.push(format!("Samples are correlated within the {count} subjects in {heading}; `subject=none` treats them as independent."));
        }
        if !others.is_empty() {
            notes.push(format!(
                "Kept {} samples of other groups, without which the model is not estimable.",
                others.len()
            ));
        }
        notes.extend(describe_exclusions(
            sheet,
            compared.into_iter().chain(others).collect(),
            names,
        ));
        let (case_count, control_count, is_paired) =
            (cases.len(), controls.len(), pair_column.is_some());
        Ok(Self {
            sheet_indices,
            data_indices,
            case_count,
            control_count,
            is_paired,
            subject_column,
            notes,
        })
    }

    /// Each member's row in the `sheet`'s table.
    pub fn list_rows(&self, sheet: &Sheet) -> Vec<usize> {
        self.sheet_indices.iter().map(|&sample| sheet.samples[sample].row).collect()
    }
}

/// The number of each of the `samples`' subject in `column`, and the count of subjects.
fn number_subjects(sheet: &Sheet, column: usize, samples: &[usize]) -> (Vec<usize>, usize) {
    let mut numbers = HashMap::new();
    let number_subject = |&sample: &usize| {
        let (cell, next) = (sheet.get_cell(sample, Some(column)), numbers.len());
        *numbers
            .entry(if is_missing(&cell) { Err(sample) } else { Ok(normalize_level(&cell)) })
            .or_insert(next)
    };
    (samples.iter().map(number_subject).collect(), numbers.len())
}

/// The column in which some `samples` share a subject, unless the model has such a column as a term.
fn find_subject_column(sheet: &Sheet, samples: &[usize]) -> Result<Option<usize>> {
    let candidates = sheet
        .subject_columns
        .iter()
        .map(|&column| (column, number_subjects(sheet, column, samples)));
    let (terms, others): (Vec<_>, Vec<_>) = candidates
        .filter(|(_, subjects)| subjects.1 < samples.len())
        .partition(|(column, _)| sheet.term_columns.contains(column));
    let mut others =
        others.iter().filter(|(_, subjects)| terms.iter().all(|term| term.1 != *subjects));
    let Some((first, subjects)) = others.next() else { return Ok(None) };
    if let Some(&(second, _)) = others.find(|other| other.1 != *subjects) {
        let message = format!(
            "this and {} could both be the subjects; choose with `subject=HEADING`",
            quote_text(sheet.table.get_heading(*first))
        );
        return Err(sheet.table.column_error(second, message));
    }
    Ok(Some(*first))
}

fn describe_groups(sheet: &Sheet, groups: [&Vec<usize>; 2]) -> Vec<String> {
    let mut notes = vec![match sheet.group_column {
        Some(column) => format!(
            "Samples by {}: {}.",
            quote_text(sheet.table.get_heading(column)),
            format_group_sizes(sheet, groups)
        ),
        None => format!("Samples: {}.", groups[0].len()),
    }];
    for group in groups {
        let spellings: BTreeSet<_> =
            group.iter().map(|&sample| sheet.get_cell(sample, sheet.group_column)).collect();
        if spellings.len() > 1 {
            notes.push(format!("Taken for one group: {}.", format_list(spellings)));
        }
    }
    notes
}

/// The samples that satisfy `predicate` by name, so that no table's order can change a rounding.
fn sort_samples(sheet: &Sheet, predicate: impl Fn(&usize) -> bool) -> Vec<usize> {
    let mut samples: Vec<usize> = (0..sheet.samples.len()).filter(predicate).collect();
    samples.sort_by_cached_key(|&sample| normalize_label(&sheet.samples[sample].name));
    samples
}

/// The samples of the group whose `label` is the value of `option`.
fn find_group(sheet: &Sheet, label: &str, option: &str) -> Result<Vec<usize>> {
    let get_group = |sample| sheet.get_cell(sample, sheet.group_column);
    let match_samples = |normalize: fn(&str) -> String| {
        sort_samples(sheet, |&sample| normalize(&get_group(sample)) == normalize(label))
    };
    let members = Some(match_samples(normalize_level))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| match_samples(normalize_label));
    if members.is_empty() {
        let groups = format_list((0..sheet.samples.len()).map(get_group).collect::<BTreeSet<_>>());
        let message =
            format!("no sample is in group {}; give `{option}` one of {groups}", quote_text(label));
        return Err(sheet.table.locate_error(None, sheet.group_column, message));
    }
    Ok(members)
}

/// Keeps the complete pairs of `column`, with each control at its case's position, and notes the rest.
fn match_pairs(
    sheet: &Sheet,
    column: usize,
    cases: &mut Vec<usize>,
    controls: &mut Vec<usize>,
) -> Result<Option<String>> {
    let get_pair = |sample: usize| sheet.get_cell(sample, Some(column));
    let index_group = |samples: &[usize]| {
        let mut by_pair = HashMap::new();
        for &sample in samples {
            let problem = match by_pair.insert(normalize_label(&get_pair(sample)), sample) {
                _ if get_pair(sample).is_empty() => "is empty",
                Some(_) => "is repeated within its group",
                None => continue,
            };
            let pair = quote_text(&get_pair(sample));
            let message = format!(
                "pair {pair} {problem}; a pair has one case and one control, and repeated measures take no `design`"
            );
            return Err(sheet.table.cell_error(sheet.samples[sample].row, column, message));
        }
        Ok(by_pair)
    };
    let (case_index, control_index) = (index_group(cases)?, index_group(controls)?);
    let is_complete = |&sample: &usize| {
        [&case_index, &control_index]
            .iter()
            .all(|index| index.contains_key(&normalize_label(&get_pair(sample))))
    };
    let incomplete: Vec<_> = cases
        .iter()
        .chain(&*controls)
        .filter(|sample| !is_complete(sample))
        .map(|&sample| get_pair(sample))
        .collect();
    cases.retain(is_complete);
    (!cases.is_empty())
        .ok_or_else(|| sheet.table.column_error(column, "no pair has both a case and a control"))?;
    *controls =
        cases.iter().map(|&case| control_index[&normalize_label(&get_pair(case))]).collect();
    Ok((!incomplete.is_empty()).then(|| {
        format!(
            "Left out: {} in incomplete pairs ({}).",
            incomplete.len(),
            format_list(&incomplete)
        )
    }))
}

fn format_group_sizes<'a>(
    sheet: &Sheet,
    groups: impl IntoIterator<Item = &'a Vec<usize>>,
) -> String {
    let format_size = |group: &Vec<usize>| {
        Some(format!(
            "{} in {}",
            group.len(),
            quote_text(&sheet.get_cell(*group.first()?, sheet.group_column))
        ))
    };
    groups.into_iter().filter_map(format_size).collect::<Vec<_>>().join(", ")
}

/// Counts the sheet's other samples, and the data's samples that the sheet does not list.
fn describe_exclusions(sheet: &Sheet, members: HashSet<usize>, names: &[String]) -> Vec<String> {
    let mut groups = BTreeMap::<String, Vec<usize>>::new();
    for sample in (0..sheet.samples.len()).filter(|sample| !members.contains(sample)) {
        groups
            .entry(normalize_level(&sheet.get_cell(sample, sheet.group_column)))
            .or_default()
            .push(sample);
    }
    let mut notes = Vec::new();
    if let count @ 1.. = sheet.samples.len() - members.len() {
        let ellipsis = if groups.len() > MAX_LISTED_GROUPS { ", …" } else { "" };
        let sizes = format_group_sizes(sheet, groups.values().take(MAX_LISTED_GROUPS));
        notes.push(format!("Left out: {count} in other groups ({sizes}{ellipsis})."));
    }
    let unlisted: Vec<_> = names.iter().filter(|name| !sheet.has_sample(name)).collect();
    if !unlisted.is_empty() {
        notes.push(format!(
            "Left out: {} not in the sample sheet ({}).",
            unlisted.len(),
            format_list(&unlisted)
        ));
    }
    notes
}

/// The error for a `sample` of the sheet that the data lack, with its likeliest remedy.
fn absent_sample_error(sheet: &Sheet, sample: usize, matrix: &Matrix) -> Error {
    let (name, table) = (&sheet.samples[sample].name, &matrix.table);
    let has_affix = |long: &str, short: &str| {
        let (long, short) = (normalize_label(long), normalize_label(short));
        let is_boundary = |c: char| !c.is_alphanumeric() || c == 'x';
        long.strip_suffix(&short).is_some_and(|rest| rest.ends_with(is_boundary))
            || long.strip_prefix(&short).is_some_and(|rest| rest.starts_with(is_boundary))
    };
    let is_similar = |other: &&String| {
        !sheet.has_sample(other) && (has_affix(other, name) || has_affix(name, other))
    };
    let similar = format_list(matrix.sample_names.iter().filter(is_similar));
    let has_repeated_samples = table.columns.iter().take(50).any(|column| {
        let listed: Vec<_> = column.preview_text().filter(|cell| sheet.has_sample(cell)).collect();
        listed.iter().collect::<HashSet<_>>().len() < listed.len()
    });
    let is_named_by_numbers = sheet
        .id_column
        .map(|it| &sheet.table.columns[it])
        .is_some_and(|it| it.is_index() && it.view_numbers().is_some());
    // In the wrong layout, one sample's row passes for the header.
    let has_matches = matrix.sample_names.iter().filter(|name| sheet.has_sample(name)).count() >= 2;
    let remedy = match matrix.axes {
        _ if is_named_by_numbers && !has_matches => {
            "labels are never matched by position, so index the groups by sample or pass them as a list"
        }
        _ if !similar.is_empty() => {
            &format!("it has {similar}, so write the name in the sheet as it stands there")
        }
        _ if has_matches => "correct its name, or delete it from the sheet",
        _ if has_repeated_samples => "pass `long=true` if the data have one row a measurement",
        Axes::FeatureRows => "pass `features-in-columns=true` if the data have one row a sample",
        _ => "leave out `features-in-columns` or `long` if the data have one row a feature",
    };
    let message =
        format!("sample {} is not in {}; {remedy}", quote_text(name), table.format_name());
    sheet.table.locate_error(Some(sheet.samples[sample].row), sheet.id_column, message)
}
