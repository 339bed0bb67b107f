//! The columns of a table of results, and the inputs that an error can name.

/// One of a feature's inputs to a reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// Its p-value.
    PValue,
    /// Its standard error.
    StandardError,
    /// Its χ² statistic.
    ChiSquare,
    /// Its degrees of freedom.
    Df,
    /// The events in the first arm of its table.
    X1,
    /// Those in the second.
    X2,
    /// The base-10 logarithm of its p-value, or minus that.
    Log10P,
    /// Its p-value as a tool adjusted it, which tells only whether the table is whole.
    AdjustedP,
    /// Its t statistic.
    T,
    /// Its z score.
    Z,
    /// A statistic of no stated kind, which counts as a t or z if some are negative.
    Statistic,
    /// Any number whose sign is its direction where no effect or statistic gives one.
    Sign,
    /// Its effect, which is 0 under the null.
    Estimate,
    /// Its odds, risk or hazard ratio. A standard error beside it is that of its logarithm.
    Ratio,
    /// The square of its standard error.
    Variance,
    /// The size of the first group behind its t.
    M,
    /// That of the second.
    N,
    /// Its F statistic.
    F,
    /// The degrees of freedom of that one's numerator.
    Df1,
    /// Those of its denominator.
    Df2,
    /// The subjects in the first arm of its table.
    N1,
    /// Those in the second.
    N2,
}

impl Input {
    pub(crate) fn is_p(self) -> bool {
        matches!(self, Self::PValue | Self::Log10P)
    }

    /// Whether a test can be made from it.
    pub(crate) fn is_evidence(self) -> bool {
        use Input::{ChiSquare, F, StandardError, Statistic, T, Variance, Z};
        self.is_p() || matches!(self, T | Z | F | ChiSquare | Statistic | StandardError | Variance)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::PValue => "the p-value",
            Self::StandardError => "the standard error",
            Self::ChiSquare => "the χ² statistic",
            Self::Df => "df",
            Self::X1 => "x1",
            Self::X2 => "x2",
            Self::N1 => "n1",
            Self::N2 => "n2",
            Self::Log10P => "the logarithm of the p-value",
            Self::AdjustedP => "the adjusted p-value",
            Self::T => "t",
            Self::Z => "z",
            Self::F => "F",
            Self::Df1 => "df1",
            Self::Df2 => "df2",
            Self::Statistic => "the test statistic",
            Self::Sign => "the sign",
            Self::Estimate => "the estimate",
            Self::Ratio => "the ratio",
            Self::Variance => "the variance",
            Self::M => "the first group size",
            Self::N => "the second group size",
        }
    }
}
