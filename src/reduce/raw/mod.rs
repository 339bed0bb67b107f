//! The default analysis of a raw table, and the preparation of its values.
//!
//! `analysis` has the steps in order, and `docs/default-analysis.md` their formulas.

pub(super) mod analysis;
pub(super) mod calibration;
mod censored;
mod counts;
mod default_test;
mod detection;
pub(super) mod hypothesis;
mod incomplete;
mod normalize;
pub(super) mod prepare;
mod rank_test;
mod ranks;
mod sample_weights;
mod scale;
pub(crate) mod table;
mod tail;
mod trend;
