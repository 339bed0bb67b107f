//! Seeded panels of every family, with one design for all features or one for each.
//!
//! Unless its name says otherwise, a fifth of a panel's features are three standard errors out.

use std::f64::consts::TAU;
use std::hint::black_box;

use mdl_fdr::{
    AbsoluteNormal, AbsoluteT, Coder, ConditionalBinomial, Designs, Family, Fit,
    NoncentralChiSquare, NoncentralT, Normal, Result,
};
use rand::RngExt;
use rand_distr::Binomial;

use super::simulate::{OWN_NORMAL, Own, Random, Shape, draw_normal, draw_t, seeded};

/// A result that a fit computes on request.
#[derive(Clone, Copy, Debug)]
pub enum Detail {
    Regrets,
    Codelengths,
    Effects,
    Score,
}

/// Statistics and their designs, whatever the family.
pub trait Panel: Sync {
    /// Builds the families, fits, and reads every row.
    fn fit(&self, coder: &Coder) -> Fit;

    /// Computes a detail.
    fn ask(&self, fit: &Fit, detail: Detail);
}

impl<D: Designs, Build: Fn() -> Result<D> + Sync> Panel for (Vec<f64>, Build) {
    fn fit(&self, coder: &Coder) -> Fit {
        let fit = coder.fit(&self.0, &self.1().unwrap()).unwrap();
        black_box(fit.rows().iter().map(|row| row.lfdr + row.information_bits).sum::<f64>());
        fit
    }

    fn ask(&self, fit: &Fit, detail: Detail) {
        match detail {
            Detail::Regrets => drop(black_box(fit.regrets().unwrap())),
            Detail::Codelengths => drop(black_box(fit.codelengths().unwrap())),
            Detail::Effects => drop(black_box(fit.effects().unwrap())),
            Detail::Score => drop(black_box(fit.score(&self.0, &self.1().unwrap()).unwrap())),
        }
    }
}

/// A name, and the panel of each size.
pub type Case = (&'static str, fn(usize) -> Box<dyn Panel>);

pub const SHARED: [Case; 7] = [
    ("Absolute t", standard),
    ("Signed t", |size| Box::new((standard_t(size), || NoncentralT::new(18.0, 1.0)))),
    ("Absolute normal", |size| Box::new((z(size), || AbsoluteNormal::new(1.0)))),
    ("Normal", |size| Box::new((z(size), || Normal::new(1.0)))),
    ("χ²", |size| Box::new((chi_squares(size), || NoncentralChiSquare::new(1.0)))),
    ("2×2 tables", equal_margins),
    ("User's normal", |size| own(OWN_NORMAL, size)),
];

pub const PER_FEATURE: [Case; 8] = [
    ("Absolute t, own sizes", |size| each(size, sized_t, |(m, n)| AbsoluteT::two_sample(m, n))),
    ("Absolute t, own real df", |size| each(size, welch_t, |df| AbsoluteT::new(df, 1.0))),
    ("Signed t, own sizes", |size| each(size, sized_t, |(m, n)| NoncentralT::two_sample(m, n))),
    ("Absolute normal, own scale", |size| each(size, scaled_z, AbsoluteNormal::new)),
    ("Normal, own scale", |size| each(size, scaled_z, Normal::new)),
    ("χ², own df", |size| each(size, chi_square, NoncentralChiSquare::new)),
    ("2×2 tables, own margins", |size| margins(tables(size))),
    ("User's normal, own scale, kept", |size| each(size, scaled_z, |scale| Ok(OwnScaled(scale)))),
];

/// The standard case: absolute t with 18 degrees of freedom.
pub fn standard(size: usize) -> Box<dyn Panel> {
    absolute_t(Shape::Standard, 18.0, size)
}

pub fn standard_t(size: usize) -> Vec<f64> {
    Shape::Standard.t(size, 18.0, &mut seeded(1))
}

pub fn absolute_t(shape: Shape, df: f64, size: usize) -> Box<dyn Panel> {
    Box::new((shape.t(size, df, &mut seeded(1)), move || AbsoluteT::new(df, 1.0)))
}

/// Normal statistics under a family that has nothing but a density.
pub fn own(family: Own, size: usize) -> Box<dyn Panel> {
    Box::new((z(size), move || Ok(family)))
}

pub fn z(size: usize) -> Vec<f64> {
    draws(size, |effect, rng| effect + draw_normal(rng))
}

pub fn chi_squares(size: usize) -> Vec<f64> {
    z(size).into_iter().map(|z| z * z).collect()
}

/// Tables `[x1, n1, x2, n2]` with 20 to 200 subjects an arm and risks from 0.01 to 0.4.
pub fn tables(size: usize) -> Vec<[u64; 4]> {
    draws(size, |effect, rng| {
        let odds: f64 = rng.random_range(0.01..0.67);
        let [(x1, n1), (x2, n2)] = [odds * (0.4 * effect).exp(), odds].map(|odds| {
            let arm = rng.random_range(20..=200);
            (rng.sample(Binomial::new(arm, odds / (1.0 + odds)).unwrap()), arm)
        });
        [x1, n1, x2, n2]
    })
}

pub fn margins(tables: Vec<[u64; 4]>) -> Box<dyn Panel> {
    let draws = tables.into_iter().map(|[x1, n1, x2, n2]| (x1 as f64, (n1, n2, x1 + x2)));
    per_feature(draws.collect(), |(n1, n2, total)| ConditionalBinomial::new(n1, n2, total))
}

/// Forty events among so many subjects that the first arm's share is nearly binomial.
fn equal_margins(size: usize) -> Box<dyn Panel> {
    let x1 = draws(size, |effect, rng| {
        rng.sample(Binomial::new(40, 1.0 / (1.0 + (-effect / 3.0).exp())).unwrap()) as f64
    });
    Box::new((x1, || ConditionalBinomial::new(1000, 1000, 40)))
}

pub fn draws<T>(size: usize, draw: impl Fn(f64, &mut Random) -> T) -> Vec<T> {
    let mut rng = seeded(1);
    (0..size).map(|feature| draw(Shape::Standard.effect(feature, &mut rng), &mut rng)).collect()
}

fn each<D: Copy + Sync + 'static, F: Family + 'static>(
    size: usize,
    draw: fn(f64, &mut Random) -> (f64, D),
    family: fn(D) -> Result<F>,
) -> Box<dyn Panel> {
    per_feature(draws(size, draw), family)
}

fn per_feature<D: Copy + Sync + 'static, F: Family + 'static>(
    draws: Vec<(f64, D)>,
    family: fn(D) -> Result<F>,
) -> Box<dyn Panel> {
    let (stats, designs): (Vec<f64>, Vec<D>) = draws.into_iter().unzip();
    Box::new((stats, move || designs.iter().copied().map(family).collect::<Result<Vec<F>>>()))
}

/// Groups of 5 to 15 samples.
fn sized_t(effect: f64, rng: &mut Random) -> (f64, (usize, usize)) {
    let (m, n) = (rng.random_range(5..=15), rng.random_range(5..=15));
    let precision = ((m * n) as f64 / (m + n) as f64 / 5.0).sqrt();
    (draw_t(effect * precision, (m + n - 2) as f64, rng), (m, n))
}

/// No two features share their degrees of freedom, as in Welch's test.
pub fn welch_t(effect: f64, rng: &mut Random) -> (f64, f64) {
    let df = rng.random_range(9.0..18.0);
    (draw_t(effect, df, rng), df)
}

fn scaled_z(effect: f64, rng: &mut Random) -> (f64, f64) {
    let scale = rng.random_range(0.5..1.5);
    (effect * scale + draw_normal(rng), scale)
}

fn chi_square(effect: f64, rng: &mut Random) -> (f64, f64) {
    let df = rng.random_range(1..=5);
    let square = |term| (draw_normal(rng) + if term == 0 { effect } else { 0.0 }).powi(2);
    ((0..df).map(square).sum(), f64::from(df))
}

/// A user's normal family whose precision differs by feature.
#[derive(Clone)]
struct OwnScaled(f64);

impl Family for OwnScaled {
    fn ln_density(&self, z: f64, theta: f64) -> f64 {
        -((z - self.0 * theta).powi(2) + TAU.ln()) / 2.0
    }
}

/// The sum of one `ln_density` call for each statistic.
pub fn one_by_one(family: &impl Family, stats: &[f64], theta: f64) -> f64 {
    stats.iter().map(|&stat| black_box(family).ln_density(stat, black_box(theta))).sum()
}
