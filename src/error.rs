//! The crate's one error type.

use crate::input::Input;
use crate::reason::Reason;

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a family, a reduction or a fit was refused. Indices count features from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are fewer features than the code needs.
    #[error("too few features: found {found}, need at least {needed}")]
    TooFewFeatures {
        /// How many were given.
        found: usize,
        /// How many the code needs.
        needed: usize,
    },
    /// Two inputs that must pair up have different lengths.
    #[error("wrong number of {name}: found {found}, expected {expected}")]
    Length {
        /// What was counted.
        name: &'static str,
        /// How many were given.
        found: usize,
        /// How many the other input calls for.
        expected: usize,
    },
    /// A parameter of a family or an option is out of range.
    #[error("{name} is {value:?}, but must be {requirement}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// Its value.
        value: f64,
        /// What it must be.
        requirement: &'static str,
    },
    /// One feature's input is out of range.
    #[error("{name} at index {index} is {value:?}, but must be {requirement}")]
    Feature {
        /// The feature.
        index: usize,
        /// The name of the invalid quantity.
        name: &'static str,
        /// The column that holds it, if it is one of a reduction's columns.
        input: Option<Input>,
        /// Its value.
        value: f64,
        /// What it must be.
        requirement: &'static str,
    },
    /// A family returned NaN or +∞ as a log-likelihood ratio.
    #[error(
        "the family's density is undefined for the statistic at index {index}, at θ = {theta:?} or under the null"
    )]
    Density {
        /// The feature.
        index: usize,
        /// The parameter value that was tried.
        theta: f64,
    },
    /// The fitted code cannot give what was asked for.
    #[error("{request} is not offered: {reason}")]
    NotOffered {
        /// What was asked for.
        request: &'static str,
        /// Why not, and what to use.
        reason: &'static str,
    },
    /// A linear model cannot answer its question, for this reason.
    #[error("the design cannot be tested: {0}")]
    Design(String),
    /// A table's zeros seem to stand for missing values, and no transform was stated.
    #[error("the table has zeros among what look like {}, and such zeros usually mean that nothing was detected", if *are_logged { "logarithms of intensities" } else { "unlogged intensities" })]
    Zeros {
        /// Whether the other values look like logarithms.
        are_logged: bool,
    },
    /// A table seems to hold counts, and no transform was stated.
    #[error(
        "the values look like counts, whose depth differs between samples and whose variance grows with the mean"
    )]
    Counts,
    /// A table's values are positive and strongly skewed, and no transform was stated.
    #[error(
        "the values are positive and strongly skewed, as unlogged intensities are, and a t test fails on them"
    )]
    Skewed,
    /// Nearly all features differ by one amount, and no normalisation was stated.
    #[error(
        "nearly all features share one offset between the groups, as they do when loading or depth differs"
    )]
    SharedOffset,
    /// A sample of a table of counts has none.
    #[error("the sample at index {sample} has no counts")]
    EmptySample {
        /// Its column.
        sample: usize,
    },
    /// A table holds only some of the tests that were made.
    #[error(
        "the table is cut: its adjusted p-values show more than {tests} tests, and the strongest alone would all look real"
    )]
    Cut {
        /// Its rows, or the number of tests that was stated.
        tests: usize,
    },
    /// The one feature that was to be reduced has no statistic.
    #[error("the feature cannot be tested: {0}")]
    Untestable(Reason),
    /// Estimates may be ratios, and nothing in their table tells.
    #[error(
        "no estimate is negative and they lie around 1, so say whether they are ratios or signed effects"
    )]
    MaybeRatios,
    /// Every feature has a reason in place of a test; this counts them. Only the table layer refuses that.
    #[error("no feature could be tested.\n{0}")]
    NothingTested(String),
    /// A table or an option of an analysis is invalid or ambiguous.
    #[error("{}{message}", location.as_ref().map_or_default(|location| format!("{location}: ")))]
    Table {
        /// The table's name, with any line or row and column.
        location: Option<String>,
        /// The cause and its remedy.
        message: String,
    },
    /// The progress callback stopped the fit.
    #[error("the fit was cancelled")]
    Cancelled,
}

impl Error {
    /// An error of the table layer that has no location.
    #[cfg(feature = "table")]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Table { location: None, message: message.into() }
    }

    pub(crate) fn feature(
        index: usize,
        name: &'static str,
        value: f64,
        requirement: &'static str,
    ) -> Self {
        Self::Feature { index, name, input: None, value, requirement }
    }

    /// Attributes a parameter error to the feature at `index`.
    pub(crate) fn at_feature(self, index: usize) -> Self {
        match self {
            Self::Parameter { name, value, requirement } => {
                Self::feature(index, name, value, requirement)
            }
            other => other,
        }
    }

    /// Restates an error about one of some features by its `index` among all.
    pub(crate) fn renumbered(mut self, index_of: impl Fn(usize) -> usize) -> Self {
        if let Self::Feature { index, .. } | Self::Density { index, .. } = &mut self {
            *index = index_of(*index);
        }
        self
    }
}

impl Input {
    /// Fails unless `is_valid`, with an error that names this column and the feature's `index`.
    #[inline]
    pub(crate) fn require(
        self,
        is_valid: bool,
        index: usize,
        value: f64,
        requirement: &'static str,
    ) -> Result<()> {
        let (name, input) = (self.name(), Some(self));
        if is_valid {
            Ok(())
        } else {
            Err(Error::Feature { index, name, input, value, requirement })
        }
    }
}

/// Refuses the parameter `name` unless it `holds`.
#[inline]
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    requirement: &'static str,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Parameter { name, value, requirement }) }
}

pub(crate) fn same_length(name: &'static str, found: usize, expected: usize) -> Result<()> {
    (found == expected).then_some(()).ok_or(Error::Length { name, found, expected })
}
