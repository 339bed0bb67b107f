//! The entry point of every front end.

use std::sync::Arc;

use super::compare::{COMPARE_ROLES, prepare_comparison};
use super::compare_spec::Layout;
use super::counts::{COUNT_ROLES, prepare_counts};
use super::evidence::{EVIDENCE_ROLES, list_stats_roles};
use super::prepared::Prepared;
use super::spec::{AnalysisSpec, Task};
use super::stats::prepare_stats;
use crate::error::{Error, Result};
use crate::reduce::Reduction;
use crate::report::Report;
use crate::table::sheet::Sheet;
use crate::table::text::is_same_label;
use crate::table::{Role, Table};

/// Analyses `data` as `spec` says. A comparison may take a sample `sheet`.
///
/// # Errors
/// [`Error::Table`] for invalid or ambiguous input, with its location and a remedy, or if no feature
/// can be tested; and those of [`Reduction::report`].
pub fn run_analysis(data: Table, sheet: Option<Table>, spec: &AnalysisSpec) -> Result<Report> {
    spec.validate_options(sheet.is_some())?;
    let name = data.name.clone();
    let prepared = match &spec.task {
        Task::Compare(comparison) => prepare_comparison(data, sheet, comparison, spec),
        Task::Stats(stats) => prepare_stats(data, stats, spec),
        Task::Counts(counts) => prepare_counts(data, counts, spec),
    };
    let report = prepared.and_then(|prepared| fit_prepared(prepared, spec));
    report.map_err(|error| spec.render_error(add_remedy(error, name)))
}

fn fit_prepared(prepared: Prepared, spec: &AnalysisSpec) -> Result<Report> {
    let Prepared { reductions, names, mut source, mut labels, covariate, mut notes } = prepared;
    let missing_count =
        covariate.iter().flat_map(|it| &it.1).filter(|value| value.is_nan()).count();
    if missing_count > 0 {
        notes.push(format!(
            "Features with no covariate, which take its middle rank: {missing_count}."
        ));
    }
    notes.iter_mut().for_each(|note| *note = spec.interface.render_message(note));
    if let Some(size) = spec.fit.min_effect.filter(|&size| size > 0.0) {
        labels.statistic = format!("z of an effect beyond {size} (standard errors)");
    }
    let names = Arc::new(names);
    let fit_reduction = |(contrast, mut reduction): (String, Reduction)| {
        if let Some((name, values)) = &covariate {
            reduction = reduction.covariate(name, values)?;
        }
        reduction = spec.fit.direction.into_iter().fold(reduction, Reduction::alternative);
        reduction = spec.fit.min_effect.into_iter().try_fold(reduction, Reduction::min_effect)?;
        reduction.names = names.clone();
        reduction.notes.splice(..0, notes.iter().cloned());
        Ok((contrast, reduction.report(&spec.build_coder())?.at_fdr(spec.fit.fdr)?))
    };
    let mut parts = reductions.into_iter().map(fit_reduction).collect::<Result<Vec<_>>>()?;
    let mut report = if parts[0].0.is_empty() {
        parts.swap_remove(0).1
    } else {
        let indices = source.indices.unwrap_or_else(|| (0..parts[0].1.records().len()).collect());
        source.indices = Some(indices.repeat(parts.len()));
        Report::stack_contrasts(&parts, notes)
    };
    (report.summary().tested > 0)
        .ok_or_else(|| Error::NothingTested(report.summary().to_string()))?;
    (report.labels, report.feature_source) = (labels, source);
    Ok(report)
}

/// Adds the table's `name`, and the options that resolve an error about the whole table.
fn add_remedy(error: Error, name: String) -> Error {
    let remedy = match error {
        Error::Cut { .. } => {
            ". Export every test with its raw p-value, as with topTable(number = Inf), \
             topTags(n = Inf) or FindMarkers(logfc.threshold = 0, min.pct = 0), and no filter on p. \
             If that cannot be done, pass `tested` with the number of features that the analysis \
             tested. If the column holds something else, such as local FDRs, pass \
             `column=adjusted-p=none`"
        }
        Error::MaybeRatios => ", with `column=ratio=HEADING` or `column=estimate=HEADING`",
        Error::Zeros { are_logged: true } => {
            ". If so, write NA in their place; if they are true zeros, pass `transform=none`"
        }
        Error::Zeros { are_logged: false } => {
            ". If so, pass `transform=log2`; for counts or proportions, pass `transform=counts`; if \
             they are true zeros, pass `transform=none`"
        }
        Error::Counts => {
            ". Pass `transform=counts`; or `transform=log2` if they are intensities, or \
             `transform=none` to test them as they are"
        }
        Error::Skewed => {
            ". Pass `transform=log2` for intensities or concentrations, `transform=counts` for counts \
             or proportions, or `transform=none` to test them as they are"
        }
        Error::SharedOffset => {
            ". Pass `normalize=median` to remove it from logarithms, or `normalize=none` if it is real"
        }
        Error::TooFewFeatures { .. } | Error::NothingTested(_) => "",
        _ => return error,
    };
    Error::Table { location: Some(name), message: format!("{error}{remedy}") }
}

impl AnalysisSpec {
    /// Checks the options alone, so that a front end can fail before it reads any table.
    ///
    /// # Errors
    /// If options contradict each other, or a role has no use in the task.
    pub fn validate_options(&self, has_sheet: bool) -> Result<()> {
        let resolver = self.build_resolver();
        let outcome = match &self.task {
            Task::Compare(comparison) => comparison
                .validate_options(has_sheet)
                .and_then(|()| resolver.validate_assignments(&COMPARE_ROLES)),
            _ if has_sheet => Err(Error::invalid("only a comparison takes a sample sheet")),
            Task::Stats(_) => resolver.validate_assignments(&list_stats_roles()),
            Task::Counts(_) => resolver.validate_assignments(
                &[&[Role::Feature], &COUNT_ROLES[..], &[Role::Covariate]].concat(),
            ),
        };
        outcome.map_err(|error| self.render_error(error))
    }

    /// Whether a sample sheet may have this `heading`, which lets a parser find the header row.
    pub fn is_sheet_heading(&self, heading: &str) -> bool {
        let Task::Compare(comparison) = &self.task else { return false };
        [Role::Sample, Role::Group]
            .iter()
            .any(|&role| self.build_resolver().matches_heading(role, heading))
            || comparison.list_headings().iter().any(|term| is_same_label(term, heading))
    }

    /// The same predicate for the data, whose headings may be the samples of the `sheet`.
    ///
    /// # Errors
    /// If the `sheet` is invalid.
    pub fn build_data_heading_matcher<'a>(
        &'a self,
        sheet: Option<&Table<'a>>,
    ) -> Result<impl Fn(&str) -> bool + use<'a>> {
        let resolver = self.build_resolver();
        let (roles, sheet): (&[Role], _) = match &self.task {
            Task::Compare(comparison) if comparison.layout == Layout::FeaturesInRows => {
                let read_sheet = |table: &Table<'a>| {
                    Sheet::new(table.clone(), resolver, &comparison.build_sheet_requirements())
                };
                (&[], sheet.map(read_sheet).transpose().map_err(|error| self.render_error(error))?)
            }
            Task::Compare(_) => (&[Role::Sample], None),
            Task::Stats(_) => (&EVIDENCE_ROLES, None),
            Task::Counts(_) => (&COUNT_ROLES, None),
        };
        Ok(move |heading: &str| {
            roles.iter().any(|&role| resolver.matches_heading(role, heading))
                || sheet.as_ref().is_some_and(|sheet| sheet.has_sample(heading))
        })
    }

    fn render_error(&self, mut error: Error) -> Error {
        if let Error::Table { message, .. } = &mut error {
            *message = self.interface.render_message(message);
        }
        error
    }
}
