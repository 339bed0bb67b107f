//! Raw tables whose noise follows a few hidden factors, as that of real panels does.

use rand::RngExt;

use super::{Random, draw_normal};

/// Rows of `samples` values with variance 1. Factors explain from a fifth to three fifths of that,
/// and in most panels the first moves most features the same way.
pub fn noise(features: usize, samples: usize, rng: &mut Random) -> Vec<Vec<f64>> {
    let (count, explained) = (rng.random_range(2..8_u32), rng.random_range(0.2..0.6));
    let drift = rng.random_range(0.0..1.5);
    let factor = |_| (0..samples).map(|_| draw_normal(rng)).collect();
    let factors: Vec<Vec<f64>> = (0..count).map(factor).collect();
    let feature = |_| {
        let loading =
            |k| (draw_normal(rng) + if k == 0 { drift } else { 0.0 }) / f64::from(k + 1).sqrt();
        let loadings: Vec<f64> = (0..count).map(loading).collect();
        let common: f64 = explained * rng.random_range(0.4..1.6);
        let scale = (common / loadings.iter().map(|x| x * x).sum::<f64>()).sqrt();
        let value = |sample: usize| {
            let shared: f64 = loadings.iter().zip(&factors).map(|(x, by)| x * by[sample]).sum();
            scale * shared + (1.0 - common).sqrt() * draw_normal(rng)
        };
        (0..samples).map(value).collect()
    };
    (0..features).map(feature).collect()
}

/// Moves the first half of each row by its effect, in standard errors of the difference of halves.
pub fn add_effects(table: &mut [Vec<f64>], effects: &[f64]) {
    for (row, effect) in table.iter_mut().zip(effects) {
        let half = row.len() / 2;
        row[..half].iter_mut().for_each(|x| *x += effect * (2.0 / half as f64).sqrt());
    }
}
