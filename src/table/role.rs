//! What a column can hold, and the headings that tools give it.

use std::fmt;

use super::choice::Choice;
use super::text::normalize_heading;

/// Lists each role once, with its name and its normalised headings from the most specific on.
macro_rules! define_roles {
    ($($(#[$doc:meta])* $role:ident = $name:literal, $headings:literal;)*) => {
        /// What a column holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Role {
            $($(#[$doc])* $role,)*
        }

        impl Choice for Role {
            const NAMES: &[(&str, Self)] = &[$(($name, Self::$role),)*];
        }

        const HEADINGS: &[&str] = &[$($headings,)*];
    };
}

define_roles! {
    /// The features' names.
    Feature = "feature", "feature gene geneid protein proteinid proteinids probe probeid snp rsid \
        metabolite event assay names variantid markername term id name symbol entrez entrezid";
    /// The samples' names.
    Sample = "sample", "sample sampleid samplename id name";
    /// The samples' groups.
    Group = "group", "group condition class treatment";
    /// The subject that each sample is from.
    Pair = "pair", "pair subject patient donor";
    /// The measurements of a long table.
    Value = "value", "value npx intensity abundance expression concentration measurement";
    /// Side information on each feature.
    Covariate = "covariate", "basemean logcpm aveexpr";
    /// p-values before any adjustment.
    P = "p", "p pvalue pvalues pval pvals prt prz pt pz prf prchisq rawp rawpval rawpvalue";
    /// Their base-10 logarithms, of either sign.
    Log10P = "log10-p", "log10p log10pval log10pvalue neglog10p neglog10pval neglog10pvalue mlog10p \
        lp logpvalue minuslog10p minuslog10pvalue";
    /// Adjusted p-values, which only show whether the table is truncated.
    AdjustedP = "adjusted-p", "padj adjp adjustedp pvaladj pvalsadj pvalueadj pcorr pbh bhp fdr bonf \
        holm sidak qval";
    /// t statistics.
    T = "t", "t tstat tstatistic tvalue tscore tval tratio";
    /// z scores.
    Z = "z", "z zstat zstatistic zvalue zscore zval zratio";
    /// χ² statistics.
    ChiSquare = "chi-square", "chisquare chisquared chisq chi2";
    /// F statistics.
    F = "f", "f fvalue fstat fstatistic";
    /// Statistics of no stated distribution.
    Statistic = "statistic", "statistic stat";
    /// Degrees of freedom.
    Df = "df", "df dof dftotal degreesoffreedom";
    /// The numerator df of F.
    Df1 = "df1", "df1 numdf dfnum ndf";
    /// The denominator df of F.
    Df2 = "df2", "df2 dendf dfden ddf";
    /// The size of the first group behind t.
    M = "m", "m";
    /// The size of the second group behind t.
    N = "n", "n";
    /// Signed effects.
    Estimate = "estimate", "estimate effect beta coef logfc log2fc log2foldchange avglogfc avglog2fc \
        logfoldchange logfoldchanges yi";
    /// Odds, risk or hazard ratios.
    Ratio = "ratio", "or oddsratio hr hazardratio rr riskratio expcoef";
    /// Standard errors.
    Se = "se", "se stderr stderror standarderror lfcse sei sebeta secoef logorse";
    /// Squared standard errors.
    Variance = "variance", "vi variance";
    /// Numbers whose signs give the directions.
    Sign = "sign", "scores";
    /// Events in the first arm.
    X1 = "x1", "x1";
    /// Subjects in the first arm.
    N1 = "n1", "n1";
    /// Events in the second arm.
    X2 = "x2", "x2";
    /// Subjects in the second arm.
    N2 = "n2", "n2";
}

impl Role {
    /// Whether the column depends on the outcome of a feature's test.
    pub(super) fn is_test_outcome(self) -> bool {
        use Role::*;
        matches!(
            self,
            T | Z | P | Log10P | AdjustedP | ChiSquare | F | Statistic | Estimate | Ratio
        )
    }

    /// Whether an analysis can do without it, so that the first of several columns is acceptable.
    pub(super) fn is_auxiliary(self) -> bool {
        matches!(self, Self::AdjustedP | Self::Statistic | Self::Sign | Self::Covariate)
    }

    /// The index of `heading` among this role's headings.
    pub(crate) fn rank_heading(self, heading: &str) -> Option<usize> {
        let (heading, keys) = (normalize_heading(heading), HEADINGS[self as usize]);
        let contains_any = |parts: &str| parts.split(' ').any(|part| heading.contains(part));
        match self {
            _ if heading.is_empty() => None,
            // Tools name the method in too many ways to list.
            Self::AdjustedP => (["q", "bh"].contains(&&*heading)
                || contains_any(keys) && !contains_any("lfdr local log"))
            .then_some(0),
            _ => keys.split(' ').position(|key| key == heading),
        }
    }

    pub(crate) fn has_heading(self, heading: &str) -> bool {
        self.rank_heading(heading).is_some()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.get_name())
    }
}
