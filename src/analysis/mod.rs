//! From a user's tables to a [`Report`](crate::Report), as the command and the Python package do it.
//!
//! [`run_analysis`] infers which column holds what, matches samples to their groups, and words
//! every error. A front end only converts its input to [`Table`](crate::table::Table)s and its
//! options to an [`AnalysisSpec`].
//!
//! ```
//! use mdl_fdr::analysis::{AnalysisSpec, StatsSpec, Task, run_analysis};
//! use mdl_fdr::table::{Column, Table};
//!
//! let p = [0.62, 0.00001, 0.34, 0.0004];
//! let genes = Column::from_text("gene", ["TP53", "MYC", "EGFR", "KRAS"]);
//! let table = Table::new("results", [genes, Column::from_numbers("P.Value", &p)])?;
//! let report = run_analysis(table, None, &AnalysisSpec::new(Task::Stats(StatsSpec::default())))?;
//! assert_eq!(report.ranked()[0].name, "MYC");
//! # Ok::<(), mdl_fdr::Error>(())
//! ```

mod balance;
mod compare;
mod compare_spec;
mod counts;
mod evidence;
mod interface;
mod members;
mod model;
mod prepared;
mod run;
mod spec;
mod stats;

pub use compare_spec::{CompareSpec, Design, FeatureCovariate, Layout, Scale};
pub use interface::Interface;
pub use run::run_analysis;
pub use spec::{AnalysisSpec, CountsSpec, FitOptions, ProgressCallback, StatsSpec, Task};
