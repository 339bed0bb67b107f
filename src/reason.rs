//! Why a feature has no statistic.

use std::fmt;

/// Lists each reason once, with its words.
macro_rules! reasons {
    ($($(#[$doc:meta])* $reason:ident = $words:literal,)*) => {
        /// Why a feature cannot be tested. It keeps its row and takes no part in anything else.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Reason {
            $($(#[$doc])* $reason,)*
        }

        impl Reason {
            pub(crate) const ALL: &[(Self, &str)] = &[$((Self::$reason, $words),)*];
        }
    };
}

reasons! {
    /// Every measurement, or an input that the test needs, is missing.
    Missing = "missing",
    /// One of the two groups has no value, or one arm of a table has no subject.
    AbsentFromGroup = "absent from one group",
    /// Too few values remain to estimate a variance.
    TooFewValues = "too few values",
    /// On the samples that have values, what is tested cannot be told from what is adjusted for.
    Confounded = "confounded by its missing values",
    /// All values are equal, up to rounding, or all that a model's other terms leave of them.
    Constant = "constant",
    /// The groups differ, but nothing varies within them. A moderated test can test this.
    NoVariance = "no variance within groups",
    /// An input is infinite.
    NotFinite = "not finite",
    /// The log transform would meet a value that is not positive.
    NotFiniteAfterTransform = "not finite after the transform",
    /// The standard error is 0.
    ZeroStandardError = "zero standard error",
    /// The degrees of freedom are 0 or less.
    NoDf = "no degrees of freedom",
    /// The table's margins allow one outcome only.
    OneOutcome = "margins allow one outcome",
    /// Too few samples have more than a few counts.
    LowCounts = "low counts",
}

impl Reason {
    /// The reason in a few lower-case words.
    pub fn as_str(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
