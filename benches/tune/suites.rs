//! Simulated panels of t whose truth is known.

use mdl_fdr::{AbsoluteT, Coder, Family, Fit, NoncentralT, reduce};
use rand::RngExt;
use rand::seq::IndexedRandom;
use statrs::distribution::{ContinuousCDF, Gamma, Normal};

use crate::common::simulate::{Random, draw_t, factors, mean};

/// The ranges from which a panel's setting is drawn.
#[derive(Clone, Copy)]
pub struct Suite {
    pub name: &'static str,
    /// Its share of the loss.
    pub weight: f64,
    noise: Noise,
    is_signed: bool,
    sizes: [f64; 2],
    /// How often every feature is null, and the range of π0 otherwise.
    all_null: f64,
    null_proportion: [f64; 2],
    /// Of the mean effect, in standard errors.
    means: [f64; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Noise {
    /// Independent, and the fit is told so.
    Declared,
    Independent,
    Factors,
}

const USUAL: Suite = Suite {
    name: "usual",
    weight: 0.3,
    noise: Noise::Independent,
    is_signed: false,
    sizes: [8.0, 300.0],
    all_null: 0.25,
    null_proportion: [0.2, 0.95],
    means: [2.0, 5.0],
};
const WIDE: Suite = Suite {
    name: "wide",
    weight: 0.1,
    noise: Noise::Declared,
    sizes: [5.0, 1000.0],
    all_null: 0.15,
    null_proportion: [0.0, 1.0],
    means: [1.5, 9.0],
    ..USUAL
};
const FACTORS: Suite = Suite { name: "factors", weight: 0.15, noise: Noise::Factors, ..USUAL };

pub const SUITES: [Suite; 6] = [
    USUAL,
    WIDE,
    Suite { name: "sparse", weight: 0.3, all_null: 0.15, null_proportion: [0.85, 1.0], ..WIDE },
    FACTORS,
    Suite {
        name: "dense",
        all_null: 0.0,
        null_proportion: [0.0, 0.4],
        means: [1.2, 3.0],
        weight: 0.05,
        ..FACTORS
    },
    Suite { name: "signed", weight: 0.1, is_signed: true, all_null: 0.5, ..FACTORS },
];

pub struct Panel {
    suite: Suite,
    pub df: f64,
    pub t: Vec<f64>,
    pub effects: Vec<f64>,
    /// Given the feature's own statistic and the setting.
    pub true_lfdrs: Vec<f64>,
}

impl Panel {
    pub fn fit(&self, coder: &Coder) -> Fit {
        let declared =
            (self.suite.noise == Noise::Declared).then(|| coder.clone().correlation(0.0));
        let (coder, t) = (declared.as_ref().unwrap_or(coder), &self.t);
        match self.suite.is_signed {
            true => coder.fit(t, &NoncentralT::new(self.df, 1.0).unwrap()).unwrap(),
            false => coder.fit(t, &AbsoluteT::new(self.df, 1.0).unwrap()).unwrap(),
        }
    }
}

fn log_uniform([low, high]: [f64; 2], rng: &mut Random) -> f64 {
    rng.random_range(low.ln()..high.ln()).exp()
}

/// Equally likely sizes of effect with a mean of 1, from one of several shapes.
fn shape(rng: &mut Random) -> Vec<f64> {
    let normal = |p: f64| Normal::standard().inverse_cdf(p);
    let (kind, shape) = (rng.random_range(0..9), rng.random_range(1.0..6.0));
    let quantile = |p: f64| match kind {
        0 | 1 => 1.0,
        2 | 3 => normal((1.0 + p) / 2.0),
        4 | 5 => ((0.1 + shape / 8.0) * normal(p)).exp(),
        6 => Gamma::new(shape, 1.0).unwrap().inverse_cdf(p),
        7 => 1.0 + shape * p,
        _ => 1.0 + f64::from(p > 0.7) * shape / 2.0,
    };
    let sizes: Vec<f64> = (0..60).map(|k| quantile((f64::from(k) + 0.5) / 60.0)).collect();
    sizes.iter().map(|size| size / mean(sizes.iter().copied())).collect()
}

impl Suite {
    pub fn draw(self, rng: &mut Random) -> Panel {
        let (size, half) =
            (log_uniform(self.sizes, rng) as usize, log_uniform([2.5, 60.0], rng) as usize);
        let ([least, most], df) = (self.null_proportion, (2 * half - 2) as f64);
        let pi0 = if rng.random_bool(self.all_null) { 1.0 } else { rng.random_range(least..most) };
        let (scale, up) =
            (log_uniform(self.means, rng), *[0.5, 0.5, 0.75, 1.0].choose(rng).unwrap());
        let sizes: Vec<f64> = shape(rng).iter().map(|size| scale * size).collect();
        let effect = |_| {
            let sign = if rng.random_bool(up) { 1.0 } else { -1.0 };
            if rng.random_bool(pi0) { 0.0 } else { sign * sizes.choose(rng).unwrap() }
        };
        let effects: Vec<f64> = (0..size).map(effect).collect();
        let t: Vec<f64> = if self.noise == Noise::Factors {
            let mut table = factors::noise(size, 2 * half, rng);
            factors::add_effects(&mut table, &effects);
            table
                .iter()
                .map(|row| reduce::two_samples(&row[..half], &row[half..]).unwrap().0)
                .collect()
        } else {
            effects.iter().map(|&effect| draw_t(effect, df, rng)).collect()
        };
        let ratio = |t: f64| {
            let mut ratios = vec![0.0; sizes.len()];
            NoncentralT::new(df, 1.0).unwrap().ln_ratios(&[t], &sizes, &mut ratios);
            mean(ratios.iter().map(|ratio| ratio.min(600.0).exp()))
        };
        let up = if self.is_signed { up } else { 0.5 };
        let posterior =
            |&t: &f64| pi0 / (pi0 + (1.0 - pi0) * (up * ratio(t) + (1.0 - up) * ratio(-t)));
        Panel { suite: self, df, true_lfdrs: t.iter().map(posterior).collect(), t, effects }
    }
}
