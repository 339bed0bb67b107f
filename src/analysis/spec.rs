//! What to analyse, and how.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use super::compare_spec::CompareSpec;
use super::interface::Interface;
use crate::code::Code;
use crate::coder::Coder;
use crate::family::Alternative;
use crate::table::resolver::RoleResolver;
use crate::table::{Choice, DecimalMark, Role};

/// Receives the completed fraction of a fit, and may cancel it; see [`Coder::progress`].
pub type ProgressCallback = Arc<dyn Fn(f64) -> ControlFlow<()> + Send + Sync>;

/// All options of [`run_analysis`](super::run_analysis).
#[derive(Clone)]
pub struct AnalysisSpec {
    /// What the table holds.
    pub task: Task,
    /// Headings for roles that are not to be inferred. The heading "none" turns a role off.
    pub columns: Vec<(Role, String)>,
    /// The decimal mark of numbers in text, where cells such as `1,234` are ambiguous.
    pub decimal: Option<DecimalMark>,
    /// The options of the fit.
    pub fit: FitOptions,
    /// How messages spell options.
    pub interface: Interface,
    /// Follows the fit.
    pub progress: Option<ProgressCallback>,
}

/// What a table holds, with the options for that.
#[derive(Clone, Debug)]
pub enum Task {
    /// Measurements of features in samples.
    Compare(CompareSpec),
    /// Another tool's results.
    Stats(StatsSpec),
    /// 2×2 tables.
    Counts(CountsSpec),
}

/// The options for another tool's results.
#[derive(Clone, Debug, Default)]
pub struct StatsSpec {
    /// The degrees of freedom of every feature.
    pub df: Option<f64>,
    /// The two group sizes behind every t.
    pub sizes: Option<[f64; 2]>,
    /// The numerator df of every F.
    pub df1: Option<f64>,
    /// The denominator df of every F.
    pub df2: Option<f64>,
    /// Whether the p-values are one-sided.
    pub one_sided_p: bool,
    /// The number of tests, if the table holds only the strongest.
    pub tested: Option<usize>,
    /// Headings, and the values that a row must have there to be read.
    pub conditions: Vec<(String, String)>,
}

/// The options for 2×2 tables.
#[derive(Clone, Debug, Default)]
pub struct CountsSpec {
    /// The name of the first arm in figures.
    pub case: Option<String>,
    /// The name of the second arm in figures.
    pub control: Option<String>,
    /// Headings, and the values that a row must have there to be read.
    pub conditions: Vec<(String, String)>,
}

/// The options of the fit, as plain values.
#[derive(Clone, Debug)]
pub struct FitOptions {
    /// See [`Coder::new`].
    pub code: Code,
    /// See [`Reduction::alternative`](crate::reduce::Reduction::alternative).
    pub direction: Option<Alternative>,
    /// See [`Report::at_fdr`](crate::Report::at_fdr).
    pub fdr: f64,
    /// See [`Coder::correlation`].
    pub correlation: Option<f64>,
    /// See [`Coder::theta`].
    pub theta: Option<RangeInclusive<f64>>,
    /// See [`Coder::null_proportion`].
    pub null_proportion: Option<RangeInclusive<f64>>,
    /// See [`Reduction::min_effect`](crate::reduce::Reduction::min_effect).
    pub min_effect: Option<f64>,
    /// See [`Coder::null`].
    pub null: Option<f64>,
    /// See [`Coder::leave_out`].
    pub leave_out: Option<f64>,
    /// See [`Coder::pool_null_proportion`].
    pub pool_null_proportion: bool,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            code: Code::Averaged,
            direction: None,
            fdr: 0.05,
            correlation: None,
            theta: None,
            null_proportion: None,
            min_effect: None,
            null: None,
            leave_out: None,
            pool_null_proportion: false,
        }
    }
}

impl AnalysisSpec {
    /// The default options for a `task`.
    pub fn new(task: Task) -> Self {
        let (fit, interface) = (FitOptions::default(), Interface::Rust);
        Self { task, columns: vec![], decimal: None, fit, interface, progress: None }
    }

    pub(super) fn build_resolver(&self) -> RoleResolver<'_> {
        RoleResolver { assignments: &self.columns }
    }

    pub(super) fn build_coder(&self) -> Coder {
        fn set_option<T>(
            coder: Coder,
            value: Option<T>,
            setter: impl Fn(Coder, T) -> Coder,
        ) -> Coder {
            value.into_iter().fold(coder, setter)
        }
        let fit = self.fit.clone();
        let coder = set_option(Coder::new(fit.code), fit.theta, Coder::theta);
        let coder = set_option(coder, fit.null_proportion, Coder::null_proportion);
        let coder = set_option(coder, fit.correlation, Coder::correlation);
        let coder = set_option(coder, fit.null, Coder::null);
        let coder = set_option(coder, fit.leave_out, Coder::leave_out);
        let coder = set_option(coder, self.progress.clone(), |coder, callback| {
            coder.progress(move |fraction| callback(fraction))
        });
        if fit.pool_null_proportion { coder.pool_null_proportion() } else { coder }
    }
}

impl Choice for Code {
    const NAMES: &[(&str, Self)] = &[
        ("averaged", Self::Averaged),
        ("approximate", Self::Approximate),
        ("exact", Self::Exact),
        ("approximate-mixture", Self::ApproximateMixture),
        ("exact-mixture", Self::ExactMixture),
    ];
}

impl Choice for Alternative {
    const NAMES: &[(&str, Self)] = &[
        ("both", Self::TwoSided),
        ("signed", Self::Signed),
        ("up", Self::Greater),
        ("down", Self::Less),
    ];
    const ALIASES: &[(&str, Self)] =
        &[("two-sided", Self::TwoSided), ("greater", Self::Greater), ("less", Self::Less)];
}

#[cfg(feature = "plot")]
impl Choice for crate::plot::Figure {
    const NAMES: &[(&str, Self)] = &[
        ("evidence", Self::Evidence),
        ("volcano", Self::Volcano),
        ("forest", Self::Forest),
        ("histogram", Self::Histogram),
        ("information", Self::Information),
    ];
}
