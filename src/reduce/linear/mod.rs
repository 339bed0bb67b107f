//! The linear model behind every test of a raw table, in limma's order: one fit of (values, design,
//! weights) gives coefficients and their covariance; contrasts and moderation follow.

pub(super) mod blocks;
pub(super) mod contrast;
pub(super) mod design;
pub(super) mod estimates;
pub(super) mod fit;
pub(super) mod group_solver;
pub(super) mod mixed;
pub(super) mod model;
pub(super) mod qr_solver;
pub(super) mod solver;
mod terms;
