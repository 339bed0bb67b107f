//! The averaged code against `docs/averaged-code.md`, worked out here term by term.
//!
//! This shares nothing with the library but the densities. A change to the prior is made in both.

mod common;

use common::{Shape, assert_close, cases, seeded};
use mdl_fdr::reduce::Alternative;
use mdl_fdr::{AbsoluteT, Coder, Family, NoncentralT, Normal};
use proptest::prelude::*;
use proptest::sample::select;
use statrs::distribution::{Beta, Continuous};

const NEAR: usize = 22;

fn grid() -> Vec<f64> {
    let near = |k: usize| 4.0 * (k as f64 / 8.0).sinh();
    (1..=NEAR + 15).map(|k| near(k.min(NEAR)) * (k.saturating_sub(NEAR) as f64).exp2()).collect()
}

fn normalised(values: Vec<f64>) -> Vec<f64> {
    let total: f64 = values.iter().sum();
    values.iter().map(|value| value / total).collect()
}

/// A density on the first `len` sizes, each of which stands for the space around it.
fn on_grid(len: usize, density: impl Fn(f64) -> f64) -> Vec<f64> {
    let grid = grid();
    let ends = [&[0.0], &grid[..], &[2.0 * grid[grid.len() - 1]]].concat();
    let mass = |(k, x): (usize, &[f64])| if k < len { density(x[1]) * (x[2] - x[0]) } else { 0.0 };
    normalised(ends.windows(3).enumerate().map(mass).collect())
}

fn log_normal(mean: f64, spread: f64) -> Vec<f64> {
    let centre = mean.ln() - spread * spread / 2.0;
    on_grid(NEAR, |x| (-0.5 * ((x.ln() - centre) / spread).powi(2)).exp() / x)
}

fn gamma(mean: f64) -> Vec<f64> {
    let shape = f64::max(1.5, mean / 2.5);
    on_grid(NEAR, |x| x.powf(shape - 1.0) * (-shape * x / mean).exp())
}

/// Each distribution of sizes: its probabilities, its share of the tail and its weight.
fn sizes(tail: f64, fine: f64) -> Vec<(Vec<f64>, f64, f64)> {
    let means: Vec<f64> = (2..=9).map(|k| 2.0_f64.powf(f64::from(k) / 3.0)).collect();
    let weights = means.iter().map(|mean| (-0.5 * ((mean / 3.4).ln() / 0.5).powi(2)).exp());
    let mut all = vec![];
    for (&mean, weight) in means.iter().zip(normalised(weights.collect())) {
        let shapes =
            [(gamma(mean), 1.0), (log_normal(mean, 0.1), 1.0), (log_normal(mean, 0.5), 0.33)];
        all.extend(shapes.map(|(shape, share)| (shape, tail, weight * share / 2.33 / 1.02)));
    }
    all.extend([0.3, 1.0].map(|tail| (log_normal(4.0, 0.5), tail, 0.01 / 1.02)));
    let ladders = [
        (0.1, 4, 36, 1, 1.0),
        (0.3, 16, 58, 3, 1.0),
        (0.45, 8, 22, 2, 1.0),
        (0.6, 8, 36, 2, 1.0),
        (0.1, 16, 28, 2, 3.0),
        (0.3, 12, 27, 3, 4.0),
    ];
    for (spread, first, last, step, ratio) in ladders.into_iter().filter(|_| fine > 0.0) {
        for mean in (first..=last).step_by(step).map(|k| 2.0_f64.powf(f64::from(k) / 12.0)) {
            let second = log_normal(ratio * mean, if ratio > 1.0 { 0.3 } else { spread });
            let both = log_normal(mean, spread).into_iter().zip(second).map(|(a, b)| (a + b) / 2.0);
            all.push((both.collect(), tail, fine / 84.0));
        }
    }
    all
}

/// Each value of π0 below 1 for this many features, with its probability under a `density`.
fn lattice(n: f64, density: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    let points = (1.3 * n.sqrt()).ceil().max(12.0);
    let angles = (0..points as u32).map(|k| (f64::from(k) + 0.5) / points * 90_f64.to_radians());
    let values: Vec<f64> = angles.map(|angle| angle.cos().powi(2)).collect();
    let weights = values.iter().map(|&pi0| density(pi0) * (pi0 * (1.0 - pi0)).sqrt());
    let weights = normalised(weights.collect());
    values.into_iter().zip(weights).collect()
}

/// The number of its distribution of effects, π0, and its prior probability.
type Hypothesis = (usize, f64, f64);

/// The posterior of some hypotheses without each feature in turn.
fn posteriors(hypotheses: &[Hypothesis], ratios: &[Vec<f64>], power: f64) -> Vec<Vec<f64>> {
    let ln_m = |&(law, pi0, _): &Hypothesis, i: usize| (pi0 + (1.0 - pi0) * ratios[law][i]).ln();
    let features = 0..ratios[0].len();
    let totals: Vec<f64> =
        hypotheses.iter().map(|h| features.clone().map(|i| ln_m(h, i)).sum()).collect();
    let posterior = |i: usize| {
        let ln_weight = |(h, total): (&Hypothesis, &f64)| h.2.ln() + power * (total - ln_m(h, i));
        let logs: Vec<f64> = hypotheses.iter().zip(&totals).map(ln_weight).collect();
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        normalised(logs.iter().map(|ln| (ln - top).exp()).collect())
    };
    features.clone().map(posterior).collect()
}

/// Each feature's π0 and LFDR.
fn averaged(stats: &[f64], family: &impl Family, r: f64) -> Vec<(f64, f64)> {
    let (n, signed) = (stats.len() as f64, *family.range().start() < 0.0);
    let share = if signed { 0.8 } else { 0.5 };
    let power = 1.0 / (1.0 + (n - 1.0) * (share * r.powi(2) + (1.0 - share) * r.powi(4)));
    let (effective, tail) = (power * n, 0.003 * (300.0 / n).min(1.0));
    let fine = if effective > 100.0 { (-1500.0 / effective).exp() } else { 0.0 };

    // Each feature's likelihood ratios above and below the null, as a witness; and its true scale.
    let likelihoods = |&t: &f64| {
        let theta = |size: f64| family.theta_at(if signed { size } else { size.abs() }).unwrap();
        let ln_ratio = |size| family.ln_density(t, theta(size)) - family.ln_density(t, 0.0);
        let logs = [1.0, -1.0]
            .map(|sign| grid().iter().map(|size| ln_ratio(sign * size)).collect::<Vec<_>>());
        let excess = logs.concat().into_iter().fold(80.0, f64::max) - 80.0;
        (
            logs.map(|side| side.iter().map(|ln| (ln - excess).exp()).collect::<Vec<_>>()),
            excess.exp(),
        )
    };
    let (likelihoods, scales): (Vec<_>, Vec<f64>) = stats.iter().map(likelihoods).unzip();
    let heavy = on_grid(usize::MAX, |x| (x / (256.0 + x * x)).powi(2));
    let mean = |over: &[f64], of: &[f64]| over.iter().zip(of).map(|(p, x)| p * x).sum::<f64>();
    let ratios_under = |sizes: &[f64], tail: f64, up: f64| -> Vec<f64> {
        let ratio = |[above, below]: &[Vec<f64>; 2]| {
            (1.0 - tail) * (up * mean(sizes, above) + (1.0 - up) * mean(sizes, below))
                + tail * (mean(&heavy, above) + mean(&heavy, below)) / 2.0
        };
        likelihoods.iter().map(ratio).collect()
    };

    let rare = 0.2 - 0.18 * power;
    let balances =
        [(0.5, 0.9), (rare, 0.05), (1.0 - rare, 0.05), (0.2, fine / 4.0), (0.8, fine / 4.0)];
    let balances = if signed { &balances[..] } else { &[(0.5, 1.0 + fine / 2.0)] };
    let lean = (effective / 300.0 - 1.0).max(0.0);
    let beta = |a: f64, b, pi0| Beta::new(a + lean, b).unwrap().pdf(pi0);
    let proportions =
        lattice(effective, |pi0| 0.32 * beta(3.0, 3.5, pi0) + 0.68 * beta(11.0, 1.0, pi0));
    let (mut hypotheses, mut ratios) = (vec![(0, 1.0, 0.2)], vec![]);
    for (sizes, tail, weight) in sizes(tail, fine) {
        for &(up, chance) in balances.iter().filter(|balance| balance.1 > 0.0) {
            let prior = 0.8 * weight / (1.0 + fine) * chance / (1.0 + fine / 2.0);
            hypotheses.extend(
                proportions.iter().map(|&(pi0, chance)| (ratios.len(), pi0, prior * chance)),
            );
            ratios.push(ratios_under(&sizes, tail, up));
        }
    }
    let broad: Vec<Hypothesis> =
        lattice(n, |_| 1.0).into_iter().map(|(pi0, chance)| (0, pi0, chance)).collect();
    let in_full =
        posteriors(&broad, &[ratios_under(&gamma(2.0_f64.powf(4.0 / 3.0)), tail, 0.5)], 1.0);
    let weights = posteriors(&hypotheses, &ratios, power);

    let expect = |set: &[Hypothesis], weights: &[f64], value: &dyn Fn(&Hypothesis) -> f64| {
        set.iter().zip(weights).map(|(h, weight)| weight * value(h)).sum::<f64>()
    };
    let code = |i: usize| {
        let prevalence = expect(&hypotheses, &weights[i], &|h| 1.0 - h.1);
        let ratio =
            expect(&hypotheses, &weights[i], &|h| (1.0 - h.1) * ratios[h.0][i]) / prevalence;
        let ceiling = 1.0 / (1.0 - power) * expect(&broad, &in_full[i], &|h| 1.0 - h.1);
        let prevalence = (prevalence.powi(-4) + ceiling.powi(-4)).powf(-0.25);
        (1.0 - prevalence, 1.0 / (1.0 + prevalence / (1.0 - prevalence) * ratio * scales[i]))
    };
    (0..stats.len()).map(code).collect()
}

/// The least of N · score / rank over the lists that hold each feature.
fn step_up(scores: &[f64]) -> Vec<f64> {
    let rank = |score: f64| scores.iter().filter(|&&other| other <= score).count() as f64;
    let rates: Vec<f64> =
        scores.iter().map(|&score| scores.len() as f64 * score / rank(score)).collect();
    let least = |own: &f64| {
        scores.iter().zip(&rates).filter(|(score, _)| *score >= own).fold(1.0, |q, x| x.1.min(q))
    };
    scores.iter().map(least).collect()
}

fn check(stats: &[f64], family: &impl Family, correlation: f64) {
    let fit = Coder::default().correlation(correlation).fit(stats, family).unwrap();
    let codes = averaged(stats, family, correlation);
    let p: Vec<f64> =
        stats.iter().map(|&t| family.p_value(t, Alternative::TwoSided).unwrap()).collect();
    let (plain, q) = (step_up(&p), fit.q_values().unwrap());
    let storey = (1 + p.iter().filter(|&&p| p > 0.625).count()) as f64 / (0.375 * p.len() as f64);
    let simes = plain.iter().copied().fold(1.0, f64::min);
    for (i, (row, (pi0, lfdr))) in fit.rows().iter().zip(codes).enumerate() {
        assert_close(row.null_proportion, pi0, 1e-8, format!("π0 of feature {i}"));
        assert_close(row.lfdr.ln(), lfdr.ln(), 1e-8, format!("the LFDR of feature {i}"));
        let own = if lfdr > 0.5 {
            1.0
        } else {
            (storey.max((2.7 * correlation).min(2.0 / 3.0)) * plain[i]).max(simes).max(p[i])
        };
        assert_close(
            q[i].ln(),
            own.min(plain[i]).ln(),
            1e-7,
            format!("the q-value of feature {i}"),
        );
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_averaged_code_is_its_formulas(shape in select(&Shape::ALL[..]), size in select(&[1, 2, 7, 40, 101, 301, 700][..]), correlation in select(&[0.0, 0.04, 0.25, 0.25, 0.6][..]), seed: u64) {
        // Within these bounds no likelihood ratio overflows.
        let t: Vec<f64> = shape.t(size, 12.0, &mut seeded(seed)).iter().map(|t| t.clamp(-30.0, 30.0)).collect();
        check(&t, &AbsoluteT::new(12.0, 2.0)?, correlation);
        check(&t, &NoncentralT::new(12.0, 1.0)?, correlation);
        check(&t, &Normal::new(0.5)?, correlation);
    }
}
