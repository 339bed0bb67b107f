//! Posterior effects and their intervals, and tests of a least effect.

mod common;

use common::{Random, assert_close, bundled, cases, columns, draw_normal, mean, seeded};
use mdl_fdr::reduce::{self, Alternative, Reduction, TTest};
use mdl_fdr::report::Evidence;
use mdl_fdr::{Coder, Normal};
use proptest::prelude::*;
use rand::RngExt;
use rand_distr::Binomial;

fn rows(reduction: mdl_fdr::Result<Reduction>) -> Vec<Evidence> {
    let report = reduction.unwrap().report(&Coder::default()).unwrap();
    report.rows().iter().map(|row| row.outcome.unwrap_or(Evidence::default())).collect()
}

/// For each discovery, whether its interval holds its true effect.
fn covered<'a>(rows: &'a [Evidence], truths: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    let listed = rows.iter().zip(truths).filter(|(row, _)| row.q_value <= 0.1);
    listed.filter_map(|(row, truth)| {
        Some(f64::from((row.effect_low?..=row.effect_high?).contains(truth)))
    })
}

/// Effects that are 0 with probability `pi0`, and otherwise normal with this `deviation`.
fn draw_effects(size: usize, pi0: f64, deviation: f64, rng: &mut Random) -> Vec<f64> {
    (0..size)
        .map(|_| if rng.random_bool(pi0) { 0.0 } else { deviation * draw_normal(rng) })
        .collect()
}

#[test]
fn posterior_effects_come_near_those_of_the_true_prior_whether_or_not_effects_scale() {
    for (size, allowed) in [(30, 1.15), (1000, 1.04)] {
        for (pi0, scaling) in [(0.5, 0), (0.5, 1), (0.9, 0), (0.9, 1)] {
            let (mut rng, mut errors, mut covers) = (seeded(1), [0.0; 2], vec![]);
            for _ in 0..12_000 / size {
                let se: Vec<f64> = (0..size).map(|_| (0.8 * draw_normal(&mut rng)).exp()).collect();
                let truths = draw_effects(size, pi0, 3.0, &mut rng).into_iter().zip(&se);
                let truths: Vec<f64> =
                    truths.map(|(effect, se)| effect * se.powi(scaling)).collect();
                let estimates: Vec<f64> =
                    (0..size).map(|i| truths[i] + se[i] * draw_normal(&mut rng)).collect();
                let rows = rows(reduce::estimates(&estimates, &se, None));
                covers.extend(covered(&rows, &truths));
                for i in 0..size {
                    let (z, variance) = (estimates[i] / se[i], 9.0 * se[i].powi(2 * scaling - 2));
                    let kept = variance / (1.0 + variance);
                    let ratio = (1.0 - kept).sqrt() * (kept * z * z / 2.0).exp();
                    let best = kept * z / (1.0 + pi0 / (1.0 - pi0) / ratio);
                    errors[0] += ((rows[i].posterior_effect.unwrap() - truths[i]) / se[i]).powi(2);
                    errors[1] += (best - truths[i] / se[i]).powi(2);
                }
            }
            let (excess, coverage) = (errors[0] / errors[1], mean(covers));
            println!(
                "N = {size}, π0 = {pi0}, scaling {scaling}: {excess:.3} of the least error, covers {coverage:.3}"
            );
            assert!(excess < allowed && coverage >= 0.92);
        }
    }
}

#[test]
fn intervals_cover_in_the_datas_units_with_few_samples() {
    for (half, kind, spread) in [2, 3, 10].into_iter().flat_map(|half| {
        [
            ("pooled", 0.0),
            ("pooled", 0.5),
            ("pooled", 3.0),
            ("moderated", 0.5),
            ("Welch", 0.5),
            ("p", 0.5),
        ]
        .map(|(kind, spread)| (half, kind, spread))
    }) {
        let (mut rng, mut covers) = (seeded(2), vec![]);
        for _ in 0..40 {
            let truths = draw_effects(200, 0.6, 3.0, &mut rng);
            let row = |&effect: &f64| {
                let sd = 0.7 * (spread * draw_normal(&mut rng)).exp();
                (0..2 * half)
                    .map(|j| sd * draw_normal(&mut rng) + if j < half { effect } else { 0.0 })
                    .collect::<Vec<_>>()
            };
            let test = TTest::two_groups(0..half, half..2 * half);
            let test = match kind {
                "moderated" | "p" => test.moderated(),
                "Welch" => TTest::welch(0..half, half..2 * half),
                _ => test,
            };
            let mut found = rows(test.reduce(truths.iter().map(row)));
            if kind == "p" {
                let (p, effects): (Vec<f64>, Vec<f64>) =
                    found.iter().map(|row| (row.p_value, row.effect.unwrap())).unzip();
                found = rows(reduce::p_values(&p).unwrap().with_effects(&effects));
            }
            covers.extend(covered(&found, &truths));
        }
        let coverage = mean(covers);
        println!("{half} against {half}, {kind}, spread {spread}: covers {coverage:.3}");
        assert!(coverage >= 0.92);
    }
}

fn draw_tables(truths: &[f64], arms: [u64; 2], rng: &mut Random) -> Vec<[u64; 4]> {
    let table = |effect: &f64| {
        let odds = rng.random_range(-4.5..-1.0_f64).exp();
        let [x1, x2] = [(odds * effect.exp(), arms[0]), (odds, arms[1])]
            .map(|(odds, arm)| rng.sample(Binomial::new(arm, odds / (1.0 + odds)).unwrap()));
        [x1, arms[0], x2, arms[1]]
    };
    truths.iter().map(table).collect()
}

#[test]
fn intervals_cover_log_odds_ratios() {
    for arms in [[60, 60], [2000, 2000], [30, 20_000], [5000, 40]] {
        let (mut rng, mut covers) = (seeded(3), vec![]);
        for _ in 0..40 {
            let truths = draw_effects(150, 0.7, 1.5, &mut rng);
            let rows = rows(reduce::counts(draw_tables(&truths, arms, &mut rng)));
            covers.extend(covered(&rows, &truths));
            let agrees = |row: &Evidence| {
                row.effect
                    .zip(row.posterior_effect)
                    .is_none_or(|(raw, mean)| raw.signum() * mean > -1e-9)
            };
            assert!(rows.iter().all(agrees));
        }
        let coverage = mean(covers);
        println!("arms of {arms:?}: covers {coverage:.3}");
        assert!(coverage >= 0.92);
    }
}

#[test]
fn a_fits_own_effects_need_not_scale_with_the_standard_error() {
    let table = columns(&bundled("tests/cases/unequal_se.csv"));
    let z: Vec<f64> = table["estimate"].iter().zip(&table["se"]).map(|(x, se)| x / se).collect();
    let families: Vec<_> = table["se"].iter().map(|se| Normal::new(1.0 / se).unwrap()).collect();
    let effects = Coder::averaged(&z, &families).unwrap().effects().unwrap();
    assert!(effects.iter().all(|effect| effect.mean.abs() < 4.5));
}

#[test]
fn a_least_effect_has_the_p_values_of_treat() {
    let (golub, expected) = (
        columns(&bundled("data/golub_expression.csv")),
        columns(&bundled("tests/reference/reduce/treat.csv")),
    );
    let table = (0..59)
        .map(|gene| ["S28", "S29", "S30", "S01", "S02", "S03"].map(|sample| golub[sample][gene]));
    let reduction = TTest::two_groups(0..3, 3..6).moderated().reduce(table).unwrap();
    for (least, heading) in [(0.25, "p_quarter"), (1.0, "p_one")] {
        for (row, p) in rows(reduction.clone().min_effect(least)).iter().zip(&expected[heading]) {
            assert_close(row.p_value / p, 1.0, 1e-9, heading);
        }
    }
}

#[test]
fn a_least_odds_ratio_has_exact_p_values() {
    let table = columns(&bundled("tests/reference/reduce/tables_beyond.csv"));
    let sides = [
        ("two_sided", Alternative::TwoSided),
        ("greater", Alternative::Greater),
        ("less", Alternative::Less),
    ];
    for (i, &least) in table["least"].iter().enumerate() {
        let counts = ["x1", "n1", "x2", "n2"].map(|heading| table[heading][i] as u64);
        for (heading, side) in sides {
            let reduction =
                reduce::counts([counts]).unwrap().min_effect(least).unwrap().alternative(side);
            let p = reduction.tests().unwrap()[0].unwrap().p_value;
            assert_close(
                p / table[heading][i],
                1.0,
                1e-9,
                format!("{counts:?}, {least}, {heading}"),
            );
        }
    }
}

#[test]
fn lists_of_effects_beyond_a_size_keep_their_rate_with_every_null_at_that_size() {
    for (size, large) in [(40, 0.0), (40, 0.3), (1000, 0.3)] {
        let (mut rng, mut outcomes) = (seeded(4), vec![]);
        for _ in 0..if size < 100 { 600 } else { 30 } {
            let truths: Vec<f64> = (0..size).map(|_| if rng.random_bool(large) { 2.5 } else { 1.0 } * if rng.random() { 1.0 } else { -1.0 }).collect();
            let row = |truth: &f64| {
                let sd = 0.6 * (0.4 * draw_normal(&mut rng)).exp();
                [(); 6].map(|()| truth + sd * draw_normal(&mut rng))
            };
            let raw =
                TTest::one_sample(0..6).reduce(truths.iter().map(row)).unwrap().tests().unwrap();
            let (effects, errors): (Vec<f64>, Vec<f64>) = raw
                .iter()
                .flatten()
                .map(|test| (test.effect.unwrap(), test.effect.unwrap() / test.statistic))
                .unzip();
            let rows =
                rows(reduce::estimates(&effects, &errors, Some(&[5.0])).unwrap().min_effect(1.0));
            let listed = || rows.iter().zip(&truths).filter(|(row, _)| row.q_value <= 0.1);
            let wrong = listed().filter(|(_, truth)| truth.abs() <= 1.0).count() as f64;
            outcomes.push((
                wrong / (listed().count() as f64).max(1.0),
                listed().count() as f64 / size as f64,
            ));
        }
        let (fdr, listed) =
            (mean(outcomes.iter().map(|o| o.0)), mean(outcomes.iter().map(|o| o.1)));
        println!("N = {size}, {large} large: FDR {fdr:.3}, listed {listed:.3}");
        assert!(fdr <= if large == 0.0 { 0.125 } else { 0.105 } && listed >= 0.8 * large);
    }
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn effects_are_ordered_and_follow_the_unit_and_the_sign(features in prop::collection::vec((-12.0..12.0, -3.0..3.0_f64), 1..40), df in prop::option::of(0.5..30.0), octaves in -60..60) {
        let report = |unit: f64| {
            let (estimates, errors): (Vec<f64>, Vec<f64>) = features.iter().map(|(t, ln)| (unit * t * ln.exp(), unit.abs() * ln.exp())).unzip();
            rows(reduce::estimates(&estimates, &errors, df.as_ref().map(std::slice::from_ref)))
        };
        let unit = -2.0_f64.powi(octaves);
        for (row, turned) in report(1.0).iter().zip(report(unit)) {
            let [mean, low, high] = [row.posterior_effect, row.effect_low, row.effect_high].map(Option::unwrap);
            prop_assert!(low <= mean && mean <= high, "{row:?}");
            prop_assert!(mean * row.effect.unwrap() >= 0.0, "{row:?}");
            prop_assert!((row.lfdr..=1.0).contains(&row.false_sign_rate.unwrap()));
            prop_assert!(row.false_sign_rate.unwrap() <= 0.025 || low * high <= 0.0);
            assert_close(turned.posterior_effect.unwrap() / unit, mean, 1e-6, "the mean");
            assert_close(turned.effect_low.unwrap() / unit, high, 1e-6, "the interval");
        }
    }
}

#[test]
fn a_few_poor_estimates_among_precise_ones_keep_their_effects() {
    for precise in [0.03, 0.001] {
        let (mut rng, mut covers, mut errors) = (seeded(5), vec![], vec![]);
        for _ in 0..10 {
            let truths = draw_effects(1000, 0.2, 4.0, &mut rng);
            let se: Vec<f64> = (0..1000).map(|i| if i < 100 { 1.0 } else { precise }).collect();
            let estimates: Vec<f64> =
                (0..1000).map(|i| truths[i] + se[i] * draw_normal(&mut rng)).collect();
            let rows = rows(reduce::estimates(&estimates, &se, None));
            covers.extend(covered(&rows[..100], &truths));
            errors
                .extend((0..100).map(|i| (rows[i].posterior_effect.unwrap() - truths[i]).powi(2)));
        }
        let (coverage, error) = (mean(covers), mean(errors));
        assert!(coverage >= 0.92 && error < 1.0, "{precise}: covers {coverage}, error {error}");
    }
}

#[test]
fn a_rounded_p_value_does_not_shrink_a_certain_effect() {
    let p: Vec<f64> =
        (0..100).map(|i| if i < 30 { 0.0 } else { f64::from(i * 7 - 190) / 1000.0 }).collect();
    let effects: Vec<f64> = (0..100).map(|i| if i < 30 { 3.0 } else { 0.1 }).collect();
    let first = rows(reduce::p_values(&p).unwrap().with_effects(&effects))[0];
    assert!(first.posterior_effect > Some(2.8), "{first:?}");
}

#[test]
fn a_stated_null_proportion_reaches_the_effects() {
    let mean = |pi0: f64| {
        let reduction = reduce::estimates(&[5.0, 3.0, 2.0], &[1.0; 3], None).unwrap();
        let report = reduction.report(&Coder::default().null_proportion(pi0..=pi0)).unwrap();
        report.rows()[2].outcome.unwrap().posterior_effect.unwrap()
    };
    assert!(mean(0.0) > 1.5 && mean(0.999) < 0.02);
}
