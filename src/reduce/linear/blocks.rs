//! A factor with one mean for each block of samples, which is absorbed instead of given columns.

use std::collections::HashMap;
use std::hash::Hash;

/// The block of each sample. Fitting it takes time in proportion to the samples.
#[derive(Clone, Debug)]
pub struct Blocks {
    pub indices: Vec<usize>,
    /// The number of blocks, which are numbered from 0 and not empty.
    pub count: usize,
}

/// The unit vectors of the blocks under some weights, all in one array.
#[derive(Default)]
pub struct BlockProjection {
    /// Each sample's entry in its block's unit vector.
    pub entries: Vec<f64>,
    /// The number of blocks that have weight.
    pub rank: usize,
    sums: Vec<f64>,
}

impl Blocks {
    /// Renumbers arbitrary `labels` in order of first occurrence.
    pub fn new(labels: impl IntoIterator<Item: Eq + Hash>) -> Self {
        let mut numbers = HashMap::new();
        let indices = (labels.into_iter())
            .map(|label| {
                let next = numbers.len();
                *numbers.entry(label).or_insert(next)
            })
            .collect();
        Self { indices, count: numbers.len() }
    }
}

impl BlockProjection {
    pub fn set_weights(&mut self, blocks: &Blocks, root_weights: impl Iterator<Item = f64>) {
        self.entries.clear();
        self.entries.extend(root_weights);
        self.sums.clear();
        self.sums.resize(blocks.count, 0.0);
        self.entries
            .iter()
            .zip(&blocks.indices)
            .for_each(|(root, &block)| self.sums[block] += root * root);
        self.rank = self.sums.iter().filter(|&&sum| sum > 0.0).count();
        for (root, &block) in self.entries.iter_mut().zip(&blocks.indices) {
            *root /= self.sums[block].sqrt().max(f64::MIN_POSITIVE);
        }
    }

    /// Replaces weighted `values` by their residuals from the blocks' means.
    pub fn project_out(&mut self, blocks: &Blocks, values: &mut [f64]) {
        self.sums.fill(0.0);
        for ((value, entry), &block) in values.iter().zip(&self.entries).zip(&blocks.indices) {
            self.sums[block] += value * entry;
        }
        for ((value, entry), &block) in values.iter_mut().zip(&self.entries).zip(&blocks.indices) {
            *value -= self.sums[block] * entry;
        }
    }
}
