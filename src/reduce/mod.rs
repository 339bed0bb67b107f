//! From raw input to one statistic a feature (section II of the paper).
//!
//! | You hold | Call |
//! |---|---|
//! | A table of features by samples | [`RawAnalysis`] of a [`TTest`] or [`LinearModel`]; or those alone, for the textbook test |
//! | 2×2 tables | [`counts`] |
//! | Another tool's table, with several of the columns below | [`Results`] |
//! | Estimates with standard errors | [`estimates`] |
//! | Test statistics | [`t_statistics`], [`two_sample_t_statistics`], [`z_scores`], [`chi_squares`], [`f_statistics`] |
//! | p-values | [`p_values`], [`one_sided_p_values`] |
//! | Statistics of a family of your own | [`statistics`] |
//!
//! Each gives a [`Reduction`], and [`Reduction::report`] fits a code to it. NaN means missing. A
//! feature that cannot be tested keeps its row, with a [`Reason`]. To feed a [`Coder`] by hand,
//! [`two_samples`] and [`table`] reduce one feature to its statistic and family.
//!
//! [`Coder`]: crate::Coder
#![doc = ""]
#![doc = include_str!("../../docs/reductions.md")]

mod analysis;
mod counts;
mod each;
mod estimate;
mod features;
mod given;
mod intervals;
mod linear;
pub(crate) mod raw;
mod reduction;
mod residuals;
mod results;
pub(crate) mod rows;
mod sample;
mod sampling;
mod t_test;
mod test;
mod testing;
mod transform;
mod variance;

pub(crate) use analysis::Analysis;
pub use counts::{counts, table};
pub(crate) use estimate::Belief;
pub(crate) use features::Features;
pub use given::{
    chi_squares, estimates, f_statistics, one_sided_p_values, p_values, statistics, t_statistics,
    two_sample_t_statistics, z_scores,
};
pub use linear::model::LinearModel;
pub use raw::analysis::{Model, RawAnalysis, Variance};
pub use raw::prepare::{Normalization, Preparation, Transform};
pub use reduction::Reduction;
pub use results::Results;
pub use sample::Sample;
pub use t_test::{TTest, two_samples};
pub use test::{Direction, Test};

pub use crate::family::Alternative;
pub use crate::input::Input;
pub use crate::reason::Reason;
