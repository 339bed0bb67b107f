//! The options for a table of measurements.

use crate::error::{Error, Result};
use crate::reduce::{Normalization, Variance};
#[cfg(doc)]
use crate::reduce::{TTest, Transform};
use crate::table::Choice;
use crate::table::sheet::SheetRequirements;
use crate::table::text::{is_same_label, normalize_level, quote_text};

/// What to compare in a table of measurements, and how.
#[derive(Clone, Debug, Default)]
pub struct CompareSpec {
    /// The group of interest.
    pub case: Option<String>,
    /// The group to compare it with.
    pub control: Option<String>,
    /// A column of the sheet to test, instead of two groups.
    pub test: Option<String>,
    /// Columns of the sheet to adjust for.
    pub adjust: Vec<String>,
    /// The tested or adjusted columns whose numbers are labels.
    pub labels: Vec<String>,
    /// Whether to compare every pair of the labels in `test`, or else of the groups.
    pub all_pairs: bool,
    /// The column of subjects, or "none". By default it is one of the pair role with repeated values.
    pub subject: Option<String>,
    /// The kind of test.
    pub design: Design,
    /// How variances are estimated, if not by the default for the code.
    pub variance: Option<Variance>,
    /// The scale on which values are tested, if it is stated.
    pub transform: Option<Scale>,
    /// How samples are brought to one scale, if that is stated.
    pub normalize: Option<Normalization>,
    /// What a row of the table is.
    pub layout: Layout,
    /// Side information that is not a column of the table.
    pub covariate: Option<FeatureCovariate>,
}

/// What a row of a table of measurements is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Layout {
    /// A feature, with one column for each sample.
    #[default]
    FeaturesInRows,
    /// A sample, with one column for each feature.
    FeaturesInColumns,
    /// A measurement, with columns for its feature, sample and value.
    Long,
}

/// One value of side information for each feature.
#[derive(Clone, Debug)]
pub struct FeatureCovariate {
    /// Its name in the summary.
    pub name: String,
    /// NaN is missing.
    pub values: Vec<f64>,
    /// The feature of each value. Without names on both sides, values are matched by position.
    pub features: Option<Vec<String>>,
}

/// The kind of test.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Design {
    /// [`TTest::two_groups`].
    #[default]
    Pooled,
    /// [`TTest::welch`].
    Welch,
    /// [`TTest::paired`].
    Paired,
    /// [`TTest::one_sample`].
    OneSample,
    /// [`Model::Ranks`](crate::reduce::Model::Ranks): the signed-rank test if the sheet has pairs, and
    /// else the rank-sum test.
    Rank,
}

/// The scale on which values are tested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// [`Transform::None`].
    None,
    /// [`Transform::Log2`].
    Log2,
    /// [`Transform::Counts`].
    Counts,
    /// [`TTest::log_transform`].
    ShiftedLog,
}

impl Choice for Design {
    const NAMES: &[(&str, Self)] = &[
        ("pooled", Self::Pooled),
        ("welch", Self::Welch),
        ("paired", Self::Paired),
        ("one-sample", Self::OneSample),
        ("rank", Self::Rank),
    ];
}

impl Choice for Scale {
    const NAMES: &[(&str, Self)] = &[
        ("none", Self::None),
        ("log2", Self::Log2),
        ("counts", Self::Counts),
        ("shifted-log", Self::ShiftedLog),
    ];
}

impl Choice for Normalization {
    const NAMES: &[(&str, Self)] = &[("none", Self::None), ("median", Self::Median)];
}

impl CompareSpec {
    /// The headings of the tested column and then of the adjusted ones.
    pub(super) fn list_terms(&self) -> Vec<&str> {
        self.test.iter().chain(&self.adjust).map(|term| term.trim()).collect()
    }

    /// Those terms, and the headings within their interactions.
    pub(super) fn list_headings(&self) -> Vec<&str> {
        let parts = self.list_terms().into_iter().flat_map(|term| term.split(':').map(str::trim));
        parts.chain(self.list_terms()).collect()
    }

    pub(super) fn build_sheet_requirements(&self) -> SheetRequirements<'_> {
        SheetRequirements {
            case: self.case.as_deref(),
            control: self.control.as_deref(),
            is_paired: self.design == Design::Paired,
            terms: self.list_terms(),
            tests_groups: self.all_pairs && self.test.is_none(),
            subject: self.subject.as_deref(),
            allows_repeats: self.layout == Layout::Long,
            data: None,
        }
    }

    /// Rejects options that contradict each other.
    pub(super) fn validate_options(&self, has_sheet: bool) -> Result<()> {
        let (terms, fail) = (self.list_headings(), |message: &str| Err(Error::invalid(message)));
        if let Some(name) =
            self.labels.iter().find(|name| !terms.iter().any(|term| is_same_label(term, name)))
        {
            return fail(&format!(
                "`labels` {} is in neither `adjust` nor `test`",
                quote_text(name)
            ));
        }
        if self.transform == Some(Scale::ShiftedLog)
            && (!terms.is_empty() || self.normalize == Some(Normalization::Median))
        {
            return fail(
                "shifted-log is for a plain t test; with `adjust`, `test` or `normalize`, use `transform=log2`",
            );
        }
        if self.design == Design::Rank
            && (self.variance.is_some() || self.transform == Some(Scale::ShiftedLog))
        {
            return fail("a rank test has no variance to estimate, and needs no shifted-log");
        }
        if self.design == Design::Rank && self.transform == Some(Scale::Counts) {
            return fail(
                "the ranks of counts follow the samples' depth; leave out `design`, or pass `transform=none` if the depths are equal",
            );
        }
        match (self.design, &self.case, &self.control) {
            (Design::Pooled, None, None) if self.all_pairs => Ok(()),
            _ if self.all_pairs => fail(
                "`all-pairs` takes the place of `case`, `control` and `design`; name its column in `test`",
            ),
            (Design::Pooled, None, None) if self.test.is_some() => Ok(()),
            (Design::Pooled, ..) if self.test.is_some() => {
                fail("`test` takes the place of `case` and `control`")
            }
            _ if self.test.is_some() => {
                fail("`test` takes no `design`; for pairs, name their column in `adjust`")
            }
            (Design::Welch | Design::OneSample | Design::Rank, ..) if !terms.is_empty() => {
                fail("`adjust` needs a pooled or a paired design")
            }
            (Design::OneSample, _, Some(_)) => fail("a one-sample design has no `control`"),
            (Design::OneSample, None, _) if has_sheet => fail("`groups` needs `case`"),
            (Design::OneSample, ..) => Ok(()),
            (_, Some(case), Some(control)) if normalize_level(case) == normalize_level(control) => {
                fail(&format!(
                    "`case` and `control` are both {}; name two groups",
                    quote_text(case)
                ))
            }
            (_, Some(_), Some(_)) => Ok(()),
            _ => fail(
                "pass `groups` with `case` and `control` or with `test`, or else `design=one-sample`",
            ),
        }
    }
}
