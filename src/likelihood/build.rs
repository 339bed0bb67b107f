//! From statistics and designs to a panel: grouping by design, and merging of ties.

use super::bins::{self, Binning, Grain};
use super::designs::{are_often_shared, by_id, design_ids};
use super::{Bin, Panel, Points, Slot};
use crate::error::Result;
use crate::family::{Bulk, Families};
use crate::numeric::sort::sort_by_key;
use crate::numeric::{extremes, parallel};
use crate::progress::Progress;
use crate::statistics::{Model, Statistics, Unseen};

/// Which features a panel may merge.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Merge {
    /// None: sums stay as they are defined.
    Nothing,
    /// Equal or close statistics of one design.
    Designs,
    /// Those of designs that differ only in scale too, for work in standard errors.
    Shapes,
}

impl<'a> Panel<'a> {
    pub fn new(
        statistics: &'a Statistics,
        merge: Merge,
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        Self::with_grain(statistics, merge, Grain::Fine, progress)
    }

    /// A panel for smooth sums with the weight of so many `effective` features, or `None` if it
    /// would be little smaller than they are.
    pub fn smooth(
        statistics: &'a Statistics,
        merge: Merge,
        effective: f64,
        progress: &'a Progress<'a>,
    ) -> Result<Option<Self>> {
        let (grain, families) = (Grain::Smooth(effective), &statistics.families);
        if statistics.unseen.is_some()
            || merge != Merge::Nothing && are_often_shared(families, merge)
        {
            return Self::with_grain(statistics, merge, grain, progress).map(Some);
        }
        Ok((merge == Merge::Shapes)
            .then(|| Self::empty(statistics, progress).with_patches(grain))
            .flatten())
    }

    fn with_grain(
        statistics: &'a Statistics,
        merge: Merge,
        grain: Grain,
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        let mut panel = Self::of_values(statistics, merge, grain, progress)?;
        if let Some(Unseen { count, stat }) = statistics.unseen {
            panel.push(statistics.families.of(0), 0, stat, count as f64);
            panel.size += count as f64;
        }
        Ok(panel)
    }

    fn empty(
        Statistics { values: stats, families, model, .. }: &'a Statistics,
        progress: &'a Progress<'a>,
    ) -> Self {
        let (points, size) = (Points::new(*model, progress), stats.len() as f64);
        Self {
            points,
            weights: vec![],
            size,
            bins: vec![],
            patches: vec![],
            stats,
            families,
            slots: vec![],
        }
    }

    fn of_values(
        statistics: &'a Statistics,
        merge: Merge,
        grain: Grain,
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        let (stats, families) = (&*statistics.values, &statistics.families);
        let empty = || Self::empty(statistics, progress);
        let mut panel = empty();
        if merge == Merge::Nothing {
            (0..)
                .zip(stats)
                .for_each(|(i, &stat)| panel.push(families.of(i as usize), i, stat, 1.0));
            return Ok(Self { slots: (0..stats.len()).map(Slot::point).collect(), ..panel });
        }
        if families.count().is_none() {
            panel.slots = panel.add(families, stats, grain, |i| i as u32)?;
            return Ok(panel);
        }
        let ids = design_ids(families, merge);
        let (order, ends) = by_id(&ids);
        let groups: Vec<&[u32]> =
            ends.windows(2).map(|ends| &order[ends[0] as usize..ends[1] as usize]).collect();
        let parts = parallel::map_sized(
            stats.len(),
            groups.chunks(groups.len().div_ceil(16)).collect(),
            |groups| {
                let (mut part, mut group) = (empty(), Vec::new());
                for features in groups {
                    group.clear();
                    group.extend(features.iter().map(|&feature| stats[feature as usize]));
                    let slots = part.add(families, &group, grain, |i| features[i])?;
                    part.slots.extend(slots);
                }
                progress.check().map(|()| part)
            },
        );
        let (mut slots, mut features) = (vec![Slot(0); stats.len()], order.iter());
        for part in parts {
            panel
                .append(part?)
                .zip(&mut features)
                .for_each(|(slot, &feature)| slots[feature as usize] = slot);
        }
        panel.slots = slots;
        Ok(panel)
    }

    /// Takes over the points and bins of a `part`, and tells where its features now are.
    fn append(&mut self, part: Self) -> impl Iterator<Item = Slot> + use<> {
        let (points, bins) = (self.points.len(), self.bins.len());
        let moved = |bin: Bin<'a>| Bin {
            points: bin.points.start + points..bin.points.end + points,
            ..bin
        };
        self.bins.extend(part.bins.into_iter().map(moved));
        self.points.append(part.points);
        self.weights.extend(part.weights);
        part.slots.into_iter().map(move |slot| match slot.index() {
            Ok(point) => Slot::point(points + point),
            Err(bin) => Slot::bin(bins + bin),
        })
    }

    /// Adds the statistics of one design, and tells where each went.
    fn add(
        &mut self,
        families: &'a Families,
        stats: &[f64],
        grain: Grain,
        feature: impl Fn(usize) -> u32,
    ) -> Result<Vec<Slot>> {
        let family = families.of(feature(0) as usize);
        // Bins are cut for the detail that ℓ has against a null near the family's own.
        let Model { null, shifted, .. } = self.points.model;
        let is_near = |theta: f64| (null - family.null()).abs() <= theta - family.null();
        let may_bin = !shifted || family.theta_at(2.0).is_some_and(is_near);
        let binning = if may_bin { Binning::find(family, stats, grain) } else { None };
        let (mut slots, loose) = match binning {
            Some(binning) => self.add_bins(family, feature(0), binning, grain)?,
            None => (vec![Slot(0); stats.len()], (0..stats.len()).collect()),
        };
        let mut loose: Vec<_> = loose.into_iter().map(|i| (family.fold(stats[i]), i)).collect();
        sort_by_key(&mut loose, |&(stat, _)| stat);
        for ties in loose.chunk_by(|a, b| a.0 == b.0) {
            let mut first = usize::MAX;
            for &(_, i) in ties {
                (slots[i], first) = (Slot::point(self.points.len()), first.min(i));
            }
            self.push(family, feature(first), ties[0].0, ties.len() as f64);
        }
        Ok(slots)
    }

    /// Adds the full bins. Returns the slots, and the statistics that are in none.
    fn add_bins(
        &mut self,
        family: &'a dyn Bulk,
        feature: u32,
        binning: Binning,
        grain: Grain,
    ) -> Result<(Vec<Slot>, Vec<usize>)> {
        let progress = self.points.progress;
        let rules = parallel::map_sized(binning.keys.len() / 8, binning.full(), |key| {
            let members = binning.members(key);
            progress.check().map(|()| (key, bins::weighted_points(&members, grain), members))
        });
        let mut slot_of_key = vec![None; binning.key_count];
        for rule in rules {
            let (key, rule, members) = rule?;
            let (points, ends) =
                (self.points.len()..self.points.len() + rule.len(), extremes(&members));
            rule.into_iter().for_each(|(stat, weight)| self.push(family, feature, stat, weight));
            slot_of_key[key] = Some(if ends.0 == ends.1 {
                Slot::point(points.start)
            } else {
                self.bins.push(Bin { points, ends, members, family, feature });
                Slot::bin(self.bins.len() - 1)
            });
        }
        let slot = |i: usize| slot_of_key[usize::from(binning.keys[i])];
        let slots = parallel::tabulate(binning.keys.len(), |i| slot(i).unwrap_or(Slot(0)));
        Ok((slots, parallel::filter(binning.keys.len(), |i| slot(i).is_none())))
    }

    pub(super) fn push(&mut self, family: &'a dyn Bulk, feature: u32, stat: f64, weight: f64) {
        self.points.push(family, feature, stat);
        self.weights.push(weight);
    }
}
