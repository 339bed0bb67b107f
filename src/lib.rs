//! Which of many measured features really differ? This crate answers for each in bits of evidence
//! and a local false discovery rate (LFDR), by the minimum description length methods of
//! [Bickel (2010)](https://arxiv.org/abs/1009.5981).
//!
//! ```
//! use mdl_fdr::{AbsoluteT, Coder};
//!
//! let stats = [-0.48, 1.1, -5.1, 0.3, 4.2, -0.9, 0.05, 3.8];
//! let family = AbsoluteT::two_sample(55, 64)?;
//!
//! // The paper's approximate code. Negative bits favour an effect.
//! let fit = Coder::approximate(&stats, &family)?;
//! assert!(fit.rows()[2].information_bits < -10.0);
//!
//! // The default code is the one to decide with.
//! let fit = Coder::default().fit(&stats, &family)?;
//! assert!(fit.discoveries(0.05)?[2]);
//! # Ok::<(), mdl_fdr::Error>(())
//! ```
//!
//! - [`reduce`] turns raw data into one statistic a feature, and on into a named [`Report`].
//! - A [`Family`] gives the statistic's distribution at each effect θ.
//! - A [`Coder`] learns each feature's alternative from the features, by one of five [`Code`]s.
//! - Its [`Fit`] has a [`Row`] for each feature, and makes lists.
//!
//! The default code allows for correlation between the features, and the paper's four do not. All
//! take the theoretical null to be right.
//!
//! | Feature | Adds |
//! |---|---|
//! | `rayon` | Threads, with the same bits as without |
//! | `serde` | Serialisation of reports |
//! | `plot` | Figures as SVG |
//! | `table` | Whole tables with inferred columns, as the command analyses them |
//! | `cli` | The `mdl-fdr` command |

#[cfg(feature = "table")]
pub mod analysis;
mod code;
mod coder;
mod decide;
mod error;
mod family;
mod fit;
mod input;
mod likelihood;
mod numeric;
#[cfg(feature = "plot")]
pub mod plot;
mod progress;
mod reason;
pub mod reduce;
pub mod report;
mod search;
mod statistics;
mod strings;
#[cfg(feature = "table")]
pub mod table;

#[doc(hidden)]
pub use code::averaged::Constants;
pub use code::averaged::{Correlation, CorrelationSource, Effect};
pub use code::{Code, Row, information_bits};
pub use coder::Coder;
pub use error::{Error, Result};
pub use family::{
    AbsoluteNormal, AbsoluteT, ConditionalBinomial, Designs, Family, FamilyShape, MAX_STATISTIC,
    NoncentralChiSquare, NoncentralF, NoncentralT, Normal,
};
pub use fit::{Codelengths, Fit, Regret, Verdict};
pub use report::Report;

/// Runs the examples in the pages that no module includes.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/fitting.md")]
struct Pages;
