//! One report of several contrasts, each of which is its own family of tests.

use std::sync::Arc;

use super::{Entry, Report, Source, Summary};
use crate::strings::Strings;

impl Report {
    /// Joins the nonempty `parts`, each a contrast's name and its report, in their order. The
    /// summary's estimates are means over the contrasts, and its notes have each contrast's own.
    pub(crate) fn stack_contrasts(parts: &[(String, Self)], notes: Vec<String>) -> Self {
        let records = || {
            parts.iter().flat_map(|(contrast, report)| {
                report.records().map(move |record| (contrast, record))
            })
        };
        let entries = records()
            .enumerate()
            .map(|(index, (_, record))| Entry { index, ..record.with_text((), ()) });
        let names: Strings = records().map(|(_, record)| record.name).collect();
        let summaries = || parts.iter().map(|part| &part.1.summary);
        let average = |get: fn(&Summary) -> Option<f64>| {
            let values: Vec<f64> = summaries().filter_map(get).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        let intervals = summaries().filter_map(|summary| summary.null_proportion_interval.clone());
        let mut summary = Summary {
            tested: summaries().map(|summary| summary.tested).sum(),
            untested: summaries().map(|summary| summary.untested).sum(),
            discoveries: summaries().map(|summary| summary.discoveries).sum(),
            theta: average(|summary| summary.theta),
            null_proportion: average(|summary| summary.null_proportion),
            null_proportion_interval: intervals
                .reduce(|a, b| a.start().min(*b.start())..=a.end().max(*b.end())),
            reasons: Default::default(),
            notes,
            ..summaries()
                .max_by_key(|summary| summary.tested)
                .unwrap_or(&parts[0].1.summary)
                .clone()
        };
        for (contrast, Self { summary: part, .. }) in parts {
            part.reasons.iter().for_each(|(reason, count)| {
                *summary.reasons.entry(reason.clone()).or_default() += count
            });
            let new_notes = part
                .notes
                .iter()
                .filter(|note| !note.starts_with("Tested:") && !summary.notes.contains(note));
            summary.notes.extend(new_notes.cloned().collect::<Vec<_>>());
            summary.notes.push(format!(
                "Contrast {contrast:?}: {} of {} tested features are discoveries.",
                part.discoveries, part.tested
            ));
        }
        summary.notes.push("Each contrast is its own family of tests. The estimates below are means over the contrasts.".into());
        let report = Self::new(
            summary,
            Source::Stored(entries.collect()),
            Arc::new(names),
            parts[0].1.labels.clone(),
        );
        Self { contrasts: Arc::new(records().map(|(contrast, _)| contrast).collect()), ..report }
    }
}
