//! The named, ranked list that [`Reduction::report`](crate::reduce::Reduction::report) gives.

mod columns;
mod entry;
mod labels;
#[cfg(feature = "serde")]
mod serial;
#[cfg(feature = "table")]
mod stack;
mod summary;
mod table;

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

pub use columns::{Cell, Column};
pub use entry::{Entry, Evidence};
pub use labels::{FeatureSource, FigureLabels};
#[cfg(feature = "serde")]
pub use serial::FORMAT_VERSION;
pub use summary::Summary;
#[cfg(feature = "plot")]
pub(crate) use table::number;

use crate::coder::Coder;
use crate::decide;
use crate::error::{Error, Result, same_length};
pub use crate::fit::{Density, QValueRule, SampleSpace};
use crate::fit::{Fit, Regret};
use crate::numeric::parallel;
use crate::numeric::sort::ascending;
use crate::reduce::{Analysis, Features, Reason, Reduction};
use crate::strings::Strings;

/// A row for every feature, tested or not, and a summary.
///
/// `Display` writes the ranked table and then the summary. `{:.20}` stops after 20 rows, and
/// `{:#}` keeps the input order. Two reports are equal if their rows and summaries are.
#[derive(Clone, Debug)]
pub struct Report {
    summary: Summary,
    source: Source,
    names: Arc<Strings>,
    /// One for each row, or none.
    contrasts: Arc<Strings>,
    pub(crate) labels: FigureLabels,
    pub(crate) feature_source: FeatureSource,
    /// Several times the size of all else, and so made on request.
    entries: OnceLock<Vec<Entry>>,
}

/// Where the rows come from.
#[derive(Clone, Debug)]
enum Source {
    /// There is no analysis if no feature could be tested.
    Fitted(Arc<Features>, Option<Arc<Analysis>>),
    #[cfg(any(feature = "serde", feature = "table"))]
    Stored(Arc<[Entry<()>]>),
}

impl Reduction {
    /// Fits a code to the features that can be tested, and reports on all of them.
    ///
    /// # Errors
    /// Those of [`Self::tests`] and [`Coder::fit`].
    pub fn report(&self, coder: &Coder) -> Result<Report> {
        let (features, analysis) = self.analyse(coder)?;
        let summary = Summary::new(self, coder, &features, analysis.as_ref())?;
        let source = Source::Fitted(features, analysis.map(Arc::new));
        let labels = FigureLabels::new(String::new(), self.statistic_name(), Some("Effect".into()));
        Report::new(summary, source, self.names.clone(), labels).at_fdr(0.05)
    }
}

impl Report {
    fn new(summary: Summary, source: Source, names: Arc<Strings>, labels: FigureLabels) -> Self {
        let (feature_source, entries) = (FeatureSource::default(), OnceLock::new());
        Self { summary, source, names, contrasts: Arc::default(), labels, feature_source, entries }
    }

    /// The features in input order.
    pub fn rows(&self) -> &[Entry] {
        let entry = |index| {
            let record = self.record(index);
            record.with_text(record.name.to_owned(), record.contrast.to_owned())
        };
        // Not in `get_or_init`, where a thread that waits for its share could be handed another call.
        if self.entries.get().is_none() {
            let _ = self.entries.set(parallel::tabulate(self.len(), entry));
        }
        self.entries.wait()
    }

    /// The tested features in input order: one for each row of the [`fit`](Self::fit).
    pub fn tested(&self) -> impl Iterator<Item = (&Entry, &Evidence)> {
        self.rows().iter().filter_map(|entry| Some((entry, entry.outcome.as_ref().ok()?)))
    }

    /// The features from the strongest evidence to the weakest, then those that were not tested.
    ///
    /// The order is that of the log-odds, which still differ where LFDRs have underflowed; ties go
    /// to the smaller p-value. A p-value of 0 comes before all others.
    pub fn ranked(&self) -> Vec<&Entry> {
        let rows = self.rows();
        self.ranking().into_iter().map(|index| &rows[index]).collect()
    }

    /// The indices of the [`ranked`](Self::ranked) features.
    pub fn ranking(&self) -> Vec<usize> {
        let keys = |key: fn(&Evidence) -> f64| {
            let key = |index| self.record(index).outcome.as_ref().map_or(f64::NAN, key);
            parallel::tabulate(self.len(), key)
        };
        // Where p has underflowed, the statistic still tells features apart.
        let p = keys(|each| if each.p_value > 0.0 { each.p_value } else { -each.statistic.abs() });
        let odds = keys(|each| each.log_odds_bits);
        let mut order = ascending(&odds);
        for tied in order.chunk_by_mut(|&a, &b| odds[a] == odds[b]) {
            tied.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
        }
        if p.iter().any(|&p| p <= 0.0) {
            order.sort_by_key(|&index| p[index] > 0.0 || p[index].is_nan());
        }
        order
    }

    /// The rows in input order, for writing them out [`Column`] by column.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Entry<&str>> + Clone {
        (0..self.len()).map(|index| self.record(index))
    }

    /// One of the [`records`](Self::records).
    ///
    /// # Panics
    /// If there is none at this `index`.
    #[inline(always)]
    pub fn record(&self, index: usize) -> Entry<&str> {
        match &self.source {
            Source::Fitted(features, analysis) => {
                let outcome = match (features.reasons[index], analysis) {
                    (None, Some(analysis)) => Ok(Evidence::new(features, analysis, index)),
                    (reason, _) => Err(reason.unwrap_or(Reason::Missing)),
                };
                let seen_only = features.directions[index].filter(|_| outcome.is_err());
                Entry { index, name: self.names.get(index), contrast: "", outcome, seen_only }
            }
            #[cfg(any(feature = "serde", feature = "table"))]
            Source::Stored(records) => {
                records[index].with_text(self.names.get(index), self.contrasts.get(index))
            }
        }
    }

    /// A copy of the report with other feature `names`, in input order.
    ///
    /// # Errors
    /// If there is not one name for each feature.
    pub fn rename_features(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let names: Strings = names.into_iter().collect();
        same_length("names", names.iter().len(), self.len())?;
        let report = Self::new(
            self.summary.clone(),
            self.source.clone(),
            Arc::new(names),
            self.labels.clone(),
        );
        Ok(Self {
            feature_source: self.feature_source.clone(),
            contrasts: self.contrasts.clone(),
            ..report
        })
    }

    /// The title and axis labels of the report's figures.
    pub fn get_labels(&self) -> &FigureLabels {
        &self.labels
    }

    /// Where the features are in the table that was analysed. It is not serialised.
    pub fn get_feature_source(&self) -> &FeatureSource {
        &self.feature_source
    }

    fn len(&self) -> usize {
        match &self.source {
            Source::Fitted(features, _) => features.len(),
            #[cfg(any(feature = "serde", feature = "table"))]
            Source::Stored(records) => records.len(),
        }
    }

    /// The evidence of each tested feature.
    pub(crate) fn evidence(&self) -> impl Iterator<Item = Evidence> + Clone {
        self.records().filter_map(|record| record.outcome.ok())
    }

    /// What was tested and what the fit found.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Counts the summary's discoveries at this false discovery rate, in place of 0.05.
    ///
    /// # Errors
    /// If `fdr` is outside 0 to 1, or the report was stored without some of its tested rows.
    pub fn at_fdr(mut self, fdr: f64) -> Result<Self> {
        decide::check_rate(fdr)?;
        let stored = || self.evidence().map(|each| each.q_value).collect::<Vec<_>>().into();
        let q_values: Cow<[f64]> =
            self.analysis().map_or_else(|_| stored(), |all| (&all.q_values).into());
        if q_values.len() < self.summary.tested {
            let reason = "only the strongest rows were stored";
            return Err(Error::NotOffered { request: "another count of discoveries", reason });
        }
        let discoveries = q_values.iter().filter(|&&q| q <= fdr).count();
        (self.summary.fdr, self.summary.discoveries) = (fdr, discoveries);
        Ok(self)
    }

    /// The table without the summary. It takes the same formatting flags as the report.
    pub fn table(&self) -> impl fmt::Display + '_ {
        table::Table(self)
    }

    /// The fit of the [`tested`](Self::tested) features: pair its rows with those, not with
    /// [`rows`](Self::rows). There is none if nothing was tested, or the report was deserialised.
    pub fn fit(&self) -> Option<&Fit> {
        Some(&self.analysis().ok()?.fit)
    }

    /// The values that the fitted statistics can take, if there is a [`fit`](Self::fit).
    pub fn sample_space(&self) -> Option<SampleSpace> {
        Some(self.analysis().ok()?.space)
    }

    /// The regrets of the [`tested`](Self::tested) features.
    ///
    /// # Errors
    /// If there is no [`fit`](Self::fit).
    pub fn regrets(&self) -> Result<Vec<Regret>> {
        self.analysis()?.fit.regrets()
    }

    /// The fitted densities of the statistic at each of `points`, averaged over the designs of up
    /// to 64 evenly spaced features. They are 0 outside the [sample space](Self::sample_space).
    ///
    /// # Errors
    /// If there is no [`fit`](Self::fit), or a point is not a valid statistic.
    pub fn densities(&self, points: &[f64]) -> Result<Vec<Density>> {
        self.analysis().and_then(|found| found.fit.densities(points, found.space))
    }

    fn analysis(&self) -> Result<&Analysis> {
        let Source::Fitted(_, Some(analysis)) = &self.source else {
            let reason =
                "no feature was tested, or the report was deserialised or has several contrasts";
            return Err(Error::NotOffered { request: "the fitted code", reason });
        };
        Ok(analysis)
    }
}

impl PartialEq for Report {
    fn eq(&self, other: &Self) -> bool {
        self.summary == other.summary && self.records().eq(other.records())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table().fmt(f)?;
        write!(f, "\n\n{}", self.summary)
    }
}
