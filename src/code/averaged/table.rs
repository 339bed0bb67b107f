//! The likelihood ratios of some points, a block at a time.

use std::borrow::Cow;
use std::ops::Range;

use super::block::Block;
use super::prior::Prior;
use super::scale::Scale;
use crate::error::Result;
use crate::likelihood::{BLOCK, Panel, Points};
use crate::numeric::parallel;
use crate::progress::Progress;
use crate::statistics::Statistics;

/// What a table has a column for.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Points(&'a Points<'a>),
    /// Each feature as it is.
    Features(&'a Statistics, &'a Progress<'a>),
}

impl<'a> Source<'a> {
    /// The points of a `panel`, if the `statistics` were condensed to one.
    pub fn of(
        panel: Option<&'a Panel>,
        statistics: &'a Statistics,
        progress: &'a Progress,
    ) -> Self {
        panel.map_or(Self::Features(statistics, progress), |panel| Self::Points(&panel.points))
    }
}

/// The [`Block`]s of some points, which are worked out at each reading unless they are kept.
pub(super) struct Table<'a> {
    pub prior: &'a Prior,
    pub scale: &'a Scale,
    pub source: Source<'a>,
    kept: Vec<Block>,
}

impl<'a> Table<'a> {
    pub fn new(prior: &'a Prior, scale: &'a Scale, source: Source<'a>) -> Self {
        Self { prior, scale, source, kept: vec![] }
    }

    pub fn kept(self) -> Result<Self> {
        let blocks = parallel::map(self.ranges(), |range| self.block(range).map(Cow::into_owned));
        Ok(Self { kept: blocks.into_iter().collect::<Result<_>>()?, ..self })
    }

    pub fn len(&self) -> usize {
        match self.source {
            Source::Points(points) => points.len(),
            Source::Features(statistics, _) => statistics.len(),
        }
    }

    pub fn progress(&self) -> &'a Progress<'a> {
        match self.source {
            Source::Points(points) => points.progress,
            Source::Features(_, progress) => progress,
        }
    }

    /// The points of each block.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        (0..self.len()).step_by(BLOCK).map(|start| start..self.len().min(start + BLOCK)).collect()
    }

    /// The block for one of the [`ranges`](Self::ranges).
    pub fn block(&self, range: Range<usize>) -> Result<Cow<'_, Block>> {
        self.progress().check()?;
        let block = match (self.kept.get(range.start / BLOCK), self.source) {
            (Some(block), _) => return Ok(Cow::Borrowed(block)),
            (_, Source::Points(points)) => Block::new(self.prior, self.scale, points, range),
            (_, Source::Features(statistics, progress)) => {
                let points = Points::of_features(statistics, range, progress);
                Block::new(self.prior, self.scale, &points, 0..points.len())
            }
        };
        block.map(Cow::Owned)
    }

    /// One value for each point, which some `work` adds to a list block by block.
    pub fn map<T: Copy + Send + Sync>(
        &self,
        work: impl Fn(Range<usize>, &Block, &mut Vec<T>) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        parallel::in_parts(self.len(), BLOCK, |range, out| {
            work(range.clone(), &*self.block(range)?, out)
        })
    }
}
