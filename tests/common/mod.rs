//! Reference tables and simulated panels that several test files use.
#![allow(dead_code, reason = "each test file uses its own part")]

pub mod factors;

use std::collections::HashMap;
use std::f64::consts::{LN_2, PI, TAU};
use std::path::{Path, PathBuf};

use mdl_fdr::{Code, ConditionalBinomial, Designs, Family};
use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use rand::{RngExt, SeedableRng};
use rand_distr::{Binomial, ChiSquared, StandardNormal};

/// A file of the crate.
pub fn bundled(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the directory with the data that cannot be bundled.
pub fn shared(path: &str) -> PathBuf {
    let directory = std::env::var_os("MDL_FDR_SHARED").expect("MDL_FDR_SHARED names the directory");
    Path::new(&directory).join(path)
}

/// The numeric columns of a CSV file, by name.
pub fn columns(path: &Path) -> HashMap<String, Vec<f64>> {
    let mut reader = csv::Reader::from_path(path).unwrap();
    let names = reader.headers().unwrap().clone();
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    let column =
        |i: usize| records.iter().map(|record| record[i].parse().ok()).collect::<Option<_>>();
    names.iter().enumerate().filter_map(|(i, name)| Some((name.to_owned(), column(i)?))).collect()
}

/// Asserts agreement within `tolerance` · max(1, |expected|). Infinities must be equal.
#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64, place: impl std::fmt::Display) {
    let close =
        approx::relative_eq!(found, expected, epsilon = tolerance, max_relative = tolerance);
    assert!(close, "{place}: found {found:e}, expected {expected:e}");
}

/// Parameters in standard errors for a panel of some size, in shapes that are hard on a search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Standard,
    AllNull,
    AllAlternative,
    Sparse,
    Weak,
    RivalPeaks,
    Outliers,
    Scattered,
    /// The standard shape, with statistics rounded to one decimal.
    Ties,
}

impl Shape {
    pub const ALL: [Self; 9] = [
        Self::Standard,
        Self::AllNull,
        Self::AllAlternative,
        Self::Sparse,
        Self::Weak,
        Self::RivalPeaks,
        Self::Outliers,
        Self::Scattered,
        Self::Ties,
    ];

    pub fn effect(self, feature: usize, rng: &mut Random) -> f64 {
        let draw: f64 = rng.random();
        match self {
            Self::Outliers if feature < 3 => [240.0, 1e3, 1e6][feature],
            Self::Standard | Self::Ties | Self::Outliers if draw < 0.2 => 3.0,
            Self::AllAlternative => 4.0,
            Self::Sparse if draw < 0.01 => 4.5,
            Self::Weak if draw < 0.6 => 0.7,
            Self::RivalPeaks if draw < 0.03 => 14.0,
            Self::RivalPeaks if draw < 0.33 => 2.7,
            Self::Scattered if draw < 0.5 => {
                (8.0 * draw).exp() * if rng.random() { 1.0 } else { -1.0 }
            }
            _ => 0.0,
        }
    }

    /// A panel of t statistics.
    pub fn t(self, size: usize, df: f64, rng: &mut Random) -> Vec<f64> {
        let draw = |feature| {
            let t = draw_t(self.effect(feature, rng), df, rng);
            if self == Self::Ties { (10.0 * t).round() / 10.0 } else { t }
        };
        (0..size).map(draw).collect()
    }

    /// A panel of 2×2 tables with arms of up to `largest` subjects: x₁ and its family.
    pub fn tables(
        self,
        size: usize,
        largest: u64,
        rng: &mut Random,
    ) -> (Vec<f64>, Vec<ConditionalBinomial>) {
        let draw = |feature| {
            let (risk, odds_ratio) =
                (rng.random_range(0.01..0.4), (0.4 * self.effect(feature, rng)).min(30.0).exp());
            let [(x1, n1), (x2, n2)] = [risk * odds_ratio / (1.0 - risk + risk * odds_ratio), risk]
                .map(|risk: f64| {
                    let arm = rng.random_range(largest.div_ceil(10)..=largest);
                    (rng.sample(Binomial::new(arm, risk.min(1.0)).unwrap()), arm)
                });
            (x1 as f64, ConditionalBinomial::new(n1, n2, x1 + x2).unwrap())
        };
        (0..size).map(draw).unzip()
    }
}

/// A generator whose stream is the same on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn draw_normal(rng: &mut Random) -> f64 {
    rng.sample(StandardNormal)
}

pub fn draw_t(noncentrality: f64, df: f64, rng: &mut Random) -> f64 {
    (noncentrality + draw_normal(rng)) / (rng.sample(ChiSquared::new(df).unwrap()) / df).sqrt()
}

/// A family of a user's own, with nothing but a density.
#[derive(Clone, Copy, Debug)]
pub struct Own(pub &'static str, pub fn(f64, f64) -> f64);

impl Family for Own {
    fn ln_density(&self, stat: f64, theta: f64) -> f64 {
        self.1(stat, theta)
    }
}

pub const OWN_NORMAL: Own = Own("normal", |z, theta| -((z - theta).powi(2) + TAU.ln()) / 2.0);
pub const CAUCHY: Own = Own("Cauchy", |x, theta| -(PI * (1.0 + (x - theta).powi(2))).ln());
pub const LAPLACE: Own = Own("Laplace", |x, theta| -(x - theta).abs() - LN_2);

pub const PAPER_CODES: [Code; 4] =
    [Code::Approximate, Code::Exact, Code::ApproximateMixture, Code::ExactMixture];
pub const ALL_CODES: [Code; 5] =
    [Code::Approximate, Code::Exact, Code::ApproximateMixture, Code::ExactMixture, Code::Averaged];

/// Property tests that are the same on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for
/// more or other cases.
pub fn cases(count: u32) -> ProptestConfig {
    let (given, asked) = (ProptestConfig::default(), |name| std::env::var_os(name).is_some());
    ProptestConfig {
        cases: if asked("PROPTEST_CASES") { given.cases } else { count },
        rng_seed: if asked("PROPTEST_RNG_SEED") { given.rng_seed } else { RngSeed::Fixed(2010) },
        failure_persistence: None,
        max_shrink_iters: 0,
        ..given
    }
}

/// The codes in which a feature's own statistic has no say.
pub const LEGAL_CODES: [Code; 3] = [Code::Exact, Code::ExactMixture, Code::Averaged];

/// ℓ(θ), the log-likelihood ratio against the family's null.
pub fn ln_ratio(family: &impl Family, stat: f64, theta: f64) -> f64 {
    let mut ratio = [0.0];
    family.ln_ratios(&[stat], &[theta], &mut ratio);
    ratio[0]
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(s, n), value| (s + value, n + 1.0));
    sum / count
}

/// A user's family whose θ is measured in `unit`s: normal with mean θ / `unit`.
#[derive(Clone, Copy, Debug)]
pub struct Rescaled {
    pub unit: f64,
}

impl Family for Rescaled {
    fn ln_density(&self, z: f64, theta: f64) -> f64 {
        OWN_NORMAL.ln_density(z, theta / self.unit)
    }
}

/// One feature's family, whether the designs are shared or not.
pub trait FamilyOf: Designs {
    fn family(&self, feature: usize) -> &Self::Family {
        &self.families()[if Self::SHARED { 0 } else { feature }]
    }
}

impl<D: Designs + ?Sized> FamilyOf for D {}
