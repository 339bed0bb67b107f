//! From the posterior to a row for every feature.

use std::ops::Range;

use super::block::{Block, TILE};
use super::posterior::Posterior;
use super::predictive::{Features, Predictive};
use super::table::{Source, Table};
use super::trend::Shift;
use crate::code::Row;
use crate::error::Result;
use crate::family::Families;
use crate::likelihood::{Panel, Points, proportion_scale, ratio_scale};
use crate::numeric::{greater, lesser, vectorised};
use crate::statistics::Statistics;

impl Posterior {
    /// The `table` is that of the `panel`'s points, or failing one of the features themselves.
    pub(super) fn rows(
        &self,
        statistics: &Statistics,
        panel: Option<&Panel>,
        table: &Table,
        features: Features,
        shift: Option<impl Fn(usize) -> Shift + Sync>,
    ) -> Result<Vec<Row>> {
        let finish =
            |range: Range<usize>, block: &Block, mut codes: Vec<_>, rows: &mut Vec<Row>| {
                if let Some(shift) = &shift {
                    self.shift(
                        &mut codes,
                        block,
                        #[inline(always)]
                        |point| shift(range.start + point),
                    );
                }
                self.add_rows(&statistics.families, range, &codes, rows);
                Ok(())
            };
        let Some(panel) = panel else {
            return table.map(|range, block, rows| {
                finish(range, block, self.codes(block, features, |_| true), rows)
            });
        };
        let codes = |table: &Table, is_wanted: &(dyn Fn(Range<usize>) -> bool + Sync)| {
            table.map(|range, block, codes| {
                let points = |tile: usize| {
                    range.start + tile * TILE..range.end.min(range.start + (tile + 1) * TILE)
                };
                codes.extend(self.codes(block, features, |tile| is_wanted(points(tile))));
                Ok(())
            })
        };
        let at_points = codes(table, &|points| !panel.are_in_bins(points))?;
        let elsewhere = |points: &Points| {
            codes(&Table::new(table.prior, table.scale, Source::Points(points)), &|_| true)
        };
        let scales = |code: Predictive| Predictive {
            size: code.size,
            lean: 1.0,
            prevalence: proportion_scale(code.prevalence),
            ratio: ratio_scale(code.ratio),
        };
        let spread = panel.spreader(&at_points, elsewhere, scales)?;
        if shift.is_none() {
            return spread
                .map(|range, codes, rows| self.add_rows(&statistics.families, range, codes, rows));
        }
        let each =
            Table::new(table.prior, table.scale, Source::Features(statistics, table.progress()));
        each.map(|range, block, rows| finish(range.clone(), block, spread.at(range), rows))
    }

    /// The code of each point of a block, or a blank where its tile is not wanted.
    fn codes(
        &self,
        block: &Block,
        features: Features,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<Predictive> {
        let mut all = Vec::with_capacity(block.ln_scales.len());
        for (tile, ln_scales) in block.ln_scales.chunks(TILE).enumerate() {
            let mut codes = [Predictive::default(); TILE];
            if is_wanted(tile) {
                codes = self.weights.codes(block, tile, features);
                self.ceiling
                    .iter()
                    .for_each(|ceiling| ceiling.limit(&mut codes, block, tile, features));
            }
            let scaled = codes.into_iter().zip(ln_scales);
            all.extend(
                scaled.map(|(code, ln_scale)| Predictive { ratio: code.ratio + ln_scale, ..code }),
            );
        }
        all
    }

    /// Adds the rows of a `range` of features, which have these `codes`.
    fn add_rows(
        &self,
        families: &Families,
        range: Range<usize>,
        codes: &[Predictive],
        rows: &mut Vec<Row>,
    ) {
        let mut thetas: Vec<f64> =
            codes.iter().map(|code| self.scale.typical(code.size, code.lean)).collect();
        let run = if families.count().is_some() { 1 } else { range.len() };
        for (thetas, feature) in thetas.chunks_mut(run).zip(range) {
            self.scale.thetas(families.of(feature), thetas);
        }
        let ([least, most], start) = (self.null_proportion, rows.len());
        rows.resize(start + codes.len(), Row::new(0.0, 1.0, 0.0));
        vectorised(
            #[inline(always)]
            || {
                for ((row, code), theta) in rows[start..].iter_mut().zip(codes).zip(thetas) {
                    *row = Row::new(
                        theta,
                        lesser(greater(1.0 - code.prevalence, least), most),
                        code.ratio,
                    );
                }
            },
        );
    }
}
