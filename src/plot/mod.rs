//! Figures of a [`Report`](crate::Report), each returned as the text of an SVG file.
//!
//! | Function | Shows |
//! |---|---|
//! | [`evidence`] | The strongest features by name |
//! | [`volcano`] | Every feature's effect against its p-value |
//! | [`forest`] | The strongest features' effects, observed and shrunken |
//! | [`histogram`] | The statistics under the fitted null and mixture |
//! | [`information_and_regret`] | The paper's figures 1 and 2 |
//! | [`approximate_against_exact`] | Its figure 3 |
//! | [`log_odds`] | Its figure 4 |
//!
//! ```
//! use mdl_fdr::{Coder, plot, reduce};
//!
//! let report = reduce::z_scores(&[0.3, -1.1, 4.2, 0.8, -3.6])?.report(&Coder::default())?;
//! let study = plot::Study::new("Treated against untreated", &report)?;
//! let svg = plot::histogram(&study.statistic_label("z (standard errors)"))?;
//! assert!(svg.contains("|z| (standard errors)"));
//! # Ok::<(), mdl_fdr::Error>(())
//! ```

mod axis;
mod canvas;
mod evidence;
mod figure;
mod forest;
mod frame;
mod histogram;
mod paper;
mod ranking;
mod study;
mod text;
mod volcano;

pub use evidence::evidence;
pub use figure::Figure;
pub use forest::forest;
pub use histogram::histogram;
pub use paper::{approximate_against_exact, information_and_regret, log_odds};
pub use study::Study;
pub use volcano::volcano;

const INFORMATION_LABEL: &str = "Information for the null (bits)";
