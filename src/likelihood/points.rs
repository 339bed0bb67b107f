//! Statistics with their families, and tables of their log-likelihood ratios ℓ.

use std::ops::Range;

use crate::error::Result;
use crate::family::Bulk;
use crate::numeric::parallel;
use crate::progress::Progress;
use crate::statistics::{Model, Statistics};

/// Points worked on at a time: few enough to stay in the cache.
pub(crate) const BLOCK: usize = 512;

/// Statistics in runs that share a design.
#[derive(Clone)]
pub(crate) struct Points<'a> {
    pub model: Model,
    pub progress: &'a Progress<'a>,
    pub stats: Vec<f64>,
    /// For each point, a feature to name in errors.
    features: Vec<u32>,
    /// Each run's family and the point past its end.
    runs: Vec<(&'a dyn Bulk, usize)>,
    /// A point whose ℓ reads as 0, which takes it out of every objective.
    muted: Option<usize>,
}

impl<'a> Points<'a> {
    pub fn new(model: Model, progress: &'a Progress<'a>) -> Self {
        Self { model, progress, stats: vec![], features: vec![], runs: vec![], muted: None }
    }

    /// One point for each of a `range` of features.
    pub fn of_features(
        statistics: &'a Statistics,
        range: Range<usize>,
        progress: &'a Progress,
    ) -> Self {
        let mut points = Self::new(statistics.model, progress);
        range.for_each(|at| {
            points.push(statistics.families.of(at), at as u32, statistics.values[at])
        });
        points
    }

    pub(super) fn emptied(&self) -> Self {
        Self::new(self.model, self.progress)
    }

    pub(super) fn push(&mut self, family: &'a dyn Bulk, feature: u32, stat: f64) {
        self.stats.push(stat);
        self.features.push(feature);
        match self.runs.last_mut() {
            Some((last, end)) if std::ptr::addr_eq(*last, family) => *end += 1,
            _ => self.runs.push((family, self.stats.len())),
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        let start = self.len();
        self.runs.extend(other.runs.into_iter().map(|(family, end)| (family, start + end)));
        self.stats.extend(other.stats);
        self.features.extend(other.features);
    }

    pub(super) fn mute(&mut self, point: usize) {
        self.muted = Some(point);
    }

    pub fn is_muted(&self, point: usize) -> bool {
        self.muted == Some(point)
    }

    pub fn len(&self) -> usize {
        self.stats.len()
    }

    pub fn feature(&self, point: usize) -> usize {
        self.features[point] as usize
    }

    pub fn family(&self, point: usize) -> &'a dyn Bulk {
        self.runs[self.runs.partition_point(|&(_, end)| end <= point)].0
    }

    /// The parts of a `range` of points that share a design.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (&'a dyn Bulk, Range<usize>)> {
        let first = self.runs.partition_point(|&(_, end)| end <= range.start);
        self.runs[first..].iter().scan(range.start, move |start, &(family, end)| {
            let run = *start..end.min(range.end);
            *start = run.end;
            (!run.is_empty()).then_some((family, run))
        })
    }

    /// Does some `work` on each block of points, in parallel, and joins the results.
    pub fn map_blocks<T: Send>(
        &self,
        work: impl Fn(Range<usize>) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let blocks = parallel::map((0..self.len()).step_by(BLOCK).collect(), |start| {
            self.progress.check()?;
            work(start..self.len().min(start + BLOCK))
        });
        let mut joined = Vec::with_capacity(self.len());
        for block in blocks {
            joined.append(&mut block?);
        }
        Ok(joined)
    }

    /// A table of some `rows` over all points, which `fill` writes a block at a time.
    pub fn table(
        &self,
        rows: usize,
        fill: impl Fn(Range<usize>, &mut [&mut [f64]]) -> Result<()> + Sync,
    ) -> Result<Vec<Vec<f64>>> {
        let mut table: Vec<Vec<f64>> = (0..rows).map(|_| vec![0.0; self.len()]).collect();
        let mut chunks: Vec<_> = table.iter_mut().map(|row| row.chunks_mut(BLOCK)).collect();
        let blocks = (0..self.len())
            .step_by(BLOCK)
            .map(|start| (start, chunks.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>()));
        let filled = parallel::map(blocks.collect(), |(start, mut rows)| {
            self.progress.check()?;
            fill(start..self.len().min(start + BLOCK), &mut rows)
        });
        filled.into_iter().collect::<Result<()>>()?;
        Ok(table)
    }

    /// Every point's ℓ at each θ.
    pub fn ratios(&self, thetas: &[f64]) -> Result<Vec<Vec<f64>>> {
        let mut table = self.table(thetas.len(), |range, rows| self.fill(range, rows, thetas))?;
        if let Some(point) = self.muted {
            table.iter_mut().for_each(|row| row[point] = 0.0);
        }
        Ok(table)
    }

    /// Writes to row k the ℓ of a `range` of points at the kth θ.
    pub fn fill(&self, range: Range<usize>, rows: &mut [&mut [f64]], thetas: &[f64]) -> Result<()> {
        let mut ratios = Vec::new();
        for (family, run) in self.runs(range.clone()) {
            ratios.resize(rows.len() * run.len(), 0.0);
            let feature = |j| self.feature(run.start + j);
            self.model.ratios(family, &self.stats[run.clone()], thetas, &mut ratios, feature)?;
            let start = run.start - range.start;
            for (row, ratios) in rows.iter_mut().zip(ratios.chunks_exact(run.len())) {
                match ratios {
                    [ratio] => row[start] = *ratio,
                    _ => row[start..][..run.len()].copy_from_slice(ratios),
                }
            }
        }
        Ok(())
    }
}
