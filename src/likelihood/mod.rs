//! The features' likelihoods as the codes read them: few weighted points that stand for all.
//!
//! Equal statistics of one design become one point. Many close ones become a [`Bin`], whose Gauss
//! points give any smooth sum over its members; a [`Patch`] does so across df. What the codes then work out at points,
//! [`Panel::spread`] carries back to every feature.

mod bins;
mod build;
mod designs;
mod outward;
mod patches;
mod points;
mod single;
mod spread;

use std::ops::Range;

pub(crate) use build::Merge;
use outward::SETTLED;
pub(crate) use outward::{HORIZON, has_levelled, outward};
use patches::Patch;
pub(crate) use points::{BLOCK, Points};
pub(crate) use single::Likelihood;
pub(crate) use spread::{proportion_scale, ratio_scale, values};

use crate::family::{Bulk, Families};

/// A set of features, condensed.
#[derive(Clone)]
pub(crate) struct Panel<'a> {
    pub points: Points<'a>,
    /// How many features each point stands for.
    pub weights: Vec<f64>,
    /// The sum of the weights.
    pub size: f64,
    pub bins: Vec<Bin<'a>>,
    /// A panel has these or bins, and not both.
    patches: Vec<Patch>,
    stats: &'a [f64],
    families: &'a Families,
    slots: Vec<Slot>,
}

/// Close statistics of one design.
#[derive(Clone)]
pub(crate) struct Bin<'a> {
    /// Its Gauss points. For a search they lie between two of weight 0, at its `ends`.
    pub points: Range<usize>,
    /// Its least and its greatest member.
    ends: (f64, f64),
    pub members: Vec<f64>,
    family: &'a dyn Bulk,
    /// A feature to name in errors.
    feature: u32,
}

/// Where a feature went: to a point or, with the top bit set, to a bin or a patch.
#[derive(Clone, Copy, PartialEq)]
struct Slot(u32);

impl Slot {
    const BIN: u32 = 1 << 31;

    fn point(index: usize) -> Self {
        Self(index as u32)
    }

    fn bin(index: usize) -> Self {
        Self(index as u32 | Self::BIN)
    }

    /// The index of the point, or else of the bin.
    fn index(self) -> Result<usize, usize> {
        let index = (self.0 & !Self::BIN) as usize;
        if self.0 < Self::BIN { Ok(index) } else { Err(index) }
    }
}

impl<'a> Panel<'a> {
    /// Some statistics as points with the design of a `bin`.
    pub fn points_in(&self, bin: &Bin<'a>, stats: &[f64]) -> Points<'a> {
        let mut points = self.points.emptied();
        stats.iter().for_each(|&stat| points.push(bin.family, bin.feature, stat));
        points
    }

    /// Whether some `points` only stand in for the members of bins.
    pub fn are_in_bins(&self, mut points: Range<usize>) -> bool {
        points.all(|point| {
            let next = self.bins.partition_point(|bin| bin.points.end <= point);
            self.bins.get(next).is_some_and(|bin| bin.points.start <= point)
        })
    }

    /// The panel with a `share` of one feature at a `point` left out.
    pub fn without(&self, point: usize, share: f64) -> Self {
        let mut rest = self.clone();
        rest.weights[point] -= share;
        rest.size -= share;
        if rest.weights[point] == 0.0 {
            rest.points.mute(point);
        }
        rest
    }
}
