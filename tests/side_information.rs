//! Trends along a covariate or along precision: what they gain, and that they stay legal.

mod common;

use common::{Random, assert_close, cases, draw_normal, factors, mean, seeded, shared};
use mdl_fdr::reduce::{self, Reduction, TTest};
use mdl_fdr::report::Evidence;
use mdl_fdr::{Coder, ConditionalBinomial, Family, Normal};
use proptest::prelude::*;
use rand::RngExt;
use rand_distr::Binomial;

const LEVEL: f64 = 0.1;

fn rows(reduction: mdl_fdr::Result<Reduction>) -> Vec<Option<Evidence>> {
    let report = reduction.unwrap().report(&Coder::default()).unwrap();
    report.rows().iter().map(|row| row.outcome.ok()).collect()
}

/// The false discovery proportion, and the true discoveries of the list and of Benjamini-Hochberg's.
fn outcome(rows: &[Option<Evidence>], is_real: &[bool]) -> [f64; 3] {
    let count = |real: bool, rate: fn(&Evidence) -> f64| {
        let listed = rows.iter().map(|row| row.is_some_and(|row| rate(&row) <= LEVEL));
        listed.zip(is_real).filter(|&(listed, &is_real)| listed && is_real == real).count() as f64
    };
    let [wrong, right] = [false, true].map(|real| count(real, |row| row.q_value));
    [wrong / (wrong + right).max(1.0), right, count(true, |row| row.adjusted_p)]
}

/// The false discovery rate less two of its standard errors, the rate, and the gain over BH.
fn rates(panels: usize, mut panel: impl FnMut(&mut Random) -> [f64; 3]) -> [f64; 3] {
    let mut rng = seeded(12);
    let outcomes: Vec<[f64; 3]> = (0..panels).map(|_| panel(&mut rng)).collect();
    let [fdr, found, plain] = [0, 1, 2].map(|k| mean(outcomes.iter().map(|outcome| outcome[k])));
    let variance = mean(outcomes.iter().map(|outcome| (outcome[0] - fdr).powi(2)));
    [fdr - 2.0 * (variance / panels as f64).sqrt(), fdr, found / plain]
}

/// z scores whose share of effects runs from none to a half along the covariate.
fn sloped(size: usize, rng: &mut Random) -> (Vec<f64>, Vec<f64>, Vec<bool>) {
    let covariate: Vec<f64> = (0..size).map(|_| rng.random()).collect();
    let is_real: Vec<bool> = covariate.iter().map(|x| rng.random_bool(x / 2.0)).collect();
    let z = is_real.iter().map(|&is_real| draw_normal(rng) + if is_real { 2.5 } else { 0.0 });
    (z.collect(), covariate, is_real)
}

#[test]
fn a_telling_covariate_finds_more_and_keeps_the_rate() {
    for (size, panels, least) in [(200, 500, 1.08), (2000, 100, 1.15), (20_000, 40, 1.2)] {
        let [surely, fdr, gain] = rates(panels, |rng| {
            let (z, covariate, is_real) = sloped(size, rng);
            outcome(&rows(reduce::z_scores(&z).unwrap().covariate("x", &covariate)), &is_real)
        });
        println!("N = {size}: FDR {fdr:.3}, {gain:.3} times BH's");
        assert!(surely <= LEVEL && gain >= least);
    }
}

#[test]
fn a_useless_covariate_costs_next_to_nothing() {
    for (size, panels) in [(30, 400), (200, 200), (2000, 30), (20_000, 4)] {
        let [.., share] = rates(panels, |rng| {
            let ((z, _, is_real), noise) = (sloped(size, rng), sloped(size, rng).1);
            let with =
                outcome(&rows(reduce::z_scores(&z).unwrap().covariate("x", &noise)), &is_real);
            [with[0], with[1], outcome(&rows(reduce::z_scores(&z)), &is_real)[1]]
        });
        println!("N = {size}: {share:.3} of the discoveries without it");
        assert!(share > 0.97);
    }
}

#[test]
fn a_covariate_that_follows_correlated_noise_keeps_the_rate() {
    let [surely, fdr, _] = rates(400, |rng| {
        let mut table = factors::noise(200, 12, rng);
        let centred = |row: &[f64]| row.iter().map(|x| x - mean(row.to_vec())).collect::<Vec<_>>();
        let first = centred(&factors::noise(1, 12, &mut rng.clone())[0]);
        let likeness =
            |row: &Vec<f64>| row.iter().zip(&first).map(|(x, y)| x * y).sum::<f64>().abs();
        let covariate: Vec<f64> = table.iter().map(likeness).collect();
        let is_real: Vec<bool> = (0..200).map(|_| rng.random_bool(0.15)).collect();
        factors::add_effects(
            &mut table,
            &is_real.iter().map(|&real| 3.5 * f64::from(real)).collect::<Vec<_>>(),
        );
        outcome(
            &rows(TTest::two_groups(0..6, 6..12).reduce(table).unwrap().covariate("x", &covariate)),
            &is_real,
        )
    });
    println!("FDR {fdr:.3}");
    assert!(surely <= LEVEL);
}

#[test]
fn the_rate_holds_where_the_nulls_have_missing_values() {
    for (size, share) in [(40, 0.25), (400, 0.25), (400, 0.7)] {
        let [surely, fdr, gain] = rates(40_000 / size, |rng| {
            let is_real: Vec<bool> = (0..size).map(|_| rng.random_bool(share)).collect();
            let cell = |is_real: bool, j: usize, noise: f64| match is_real {
                true => noise + 1.5 * f64::from(j < 10),
                false => {
                    if j % 10 < 2 {
                        noise
                    } else {
                        f64::NAN
                    }
                }
            };
            let row = |&is_real: &bool| {
                (0..20).map(|j| cell(is_real, j, draw_normal(rng))).collect::<Vec<_>>()
            };
            outcome(
                &rows(TTest::two_groups(0..10, 10..20).reduce(is_real.iter().map(row))),
                &is_real,
            )
        });
        println!("N = {size}, {share} real: FDR {fdr:.3}, {gain:.3} times BH's");
        assert!(surely <= LEVEL && gain > 1.0);
    }
}

fn draw_tables(size: usize, rng: &mut Random) -> (Vec<[u64; 4]>, Vec<bool>) {
    let table = |_| {
        let is_real = rng.random_bool(0.3);
        let risk =
            if is_real { rng.random_range(0.03..0.15) } else { rng.random_range(0.002..0.03) };
        let [x1, x2] = [if is_real { 2.2 * risk } else { risk }, risk]
            .map(|risk| rng.sample(Binomial::new(200, risk).unwrap()));
        ([x1, 200, x2, 200], is_real)
    };
    (0..size).map(table).unzip()
}

#[test]
fn the_rate_holds_where_the_nulls_have_few_events() {
    for size in [30, 400] {
        let [surely, fdr, gain] = rates(20_000 / size, |rng| {
            let (tables, is_real) = draw_tables(size, rng);
            outcome(&rows(reduce::counts(tables)), &is_real)
        });
        println!("N = {size}: FDR {fdr:.3}, {gain:.3} times BH's");
        assert!(surely <= LEVEL && gain > 1.1);
    }
}

#[test]
fn the_rate_holds_where_standard_errors_are_noisy_estimates_of_one() {
    let [surely, fdr, _] = rates(200, |rng| {
        let is_real: Vec<bool> = (0..300).map(|_| rng.random_bool(0.2)).collect();
        let estimates: Vec<f64> =
            is_real.iter().map(|&real| draw_normal(rng) + 4.0 * f64::from(real)).collect();
        let errors: Vec<f64> =
            (0..300).map(|_| mean((0..4).map(|_| draw_normal(rng).powi(2))).sqrt()).collect();
        outcome(&rows(reduce::estimates(&estimates, &errors, Some(&[4.0]))), &is_real)
    });
    println!("FDR {fdr:.3}");
    assert!(surely <= LEVEL);
}

#[test]
fn a_more_lopsided_table_never_visibly_gains_lfdr() {
    let (mut rng, mut worst) = (seeded(13), 0.0_f64);
    for size in [3, 12, 40, 300] {
        let mut tables = draw_tables(size, &mut rng).0;
        let mut lfdr = |x1: u64, x2: u64| {
            tables[0] = [x1, 200, x2, 200];
            rows(reduce::counts(tables.clone()))[0].unwrap().lfdr
        };
        for other in [0, 1, 3, 10, 30] {
            let more: Vec<f64> = (other + 1..other + 30).map(|x1| lfdr(x1, other)).collect();
            let fewer: Vec<f64> = (0..=other).rev().map(|x2| lfdr(other + 2, x2)).collect();
            worst = more
                .windows(2)
                .chain(fewer.windows(2))
                .fold(worst, |worst, pair| worst.max(pair[1] - pair[0]));
        }
    }
    println!("the greatest rise is {worst:.4}");
    assert!(worst < 0.02);
}

#[test]
fn a_tables_code_sums_to_one_beside_tables_of_other_sizes() {
    let (mut tables, mut total) = (draw_tables(25, &mut seeded(14)).0, 0.0);
    let family = ConditionalBinomial::new(200, 200, 14).unwrap();
    for x1 in 0..=14 {
        tables[0] = [x1, 200, 14 - x1, 200];
        let bits = rows(reduce::counts(tables.clone()))[0].unwrap().information_bits;
        total += family.ln_density(x1 as f64, 0.0).exp() * (-bits).exp2();
    }
    assert_close(total, 1.0, 1e-8, "the code's total");
}

#[test]
#[ignore = "needs the airway results in the directory that MDL_FDR_SHARED names"]
fn the_airway_genes_give_more_discoveries_than_ihw() {
    let file = flate2::read::GzDecoder::new(
        std::fs::File::open(shared("data/airway_deseq2.csv.gz")).unwrap(),
    );
    let genes = csv::Reader::from_reader(file).into_deserialize::<(String, [f64; 5], String)>();
    let genes: Vec<[f64; 5]> = genes.map(|gene| gene.unwrap().1).collect();
    let [level, effects, errors] =
        [0, 1, 2].map(|k| genes.iter().map(|gene| gene[k]).collect::<Vec<_>>());
    let reduction =
        reduce::estimates(&effects, &errors, None).unwrap().covariate("baseMean", &level);
    assert!(reduction.unwrap().report(&Coder::default()).unwrap().summary().discoveries > 3373);
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn a_features_own_statistic_has_no_say_in_its_prior(size in prop::sample::select(&[2, 9, 60, 700][..]), own in -45.0..45.0, ranked: bool, independent: bool, seed: u64) {
        let mut rng = seeded(seed);
        let (mut z, covariate, _) = sloped(size, &mut rng);
        let families: Vec<_> = (0..size).map(|_| Normal::new(draw_normal(&mut rng).exp()).unwrap()).collect();
        let row = |z: &[f64]| {
            let reduction = reduce::statistics(z, families.clone()).unwrap();
            let reduction = if ranked { reduction.covariate("x", &covariate).unwrap() } else { reduction };
            let coder = Coder::default().correlation(if independent { 0.0 } else { 0.25 });
            reduction.report(&coder).unwrap().fit().unwrap().rows()[0]
        };
        let before = row(&z);
        z[0] = own;
        assert_close(row(&z).null_proportion, before.null_proportion, 1e-7, "π0");
        assert_close(row(&z).theta, before.theta, 1e-6, "θ");
    }

    #[test]
    fn only_the_ranks_of_a_covariate_count_and_the_list_holds_bhs(size in 1..300_usize, seed: u64) {
        let (mut z, mut covariate, _) = sloped(size, &mut seeded(seed));
        let plain = rows(reduce::z_scores(&z).unwrap().covariate("x", &covariate));
        covariate.iter_mut().for_each(|x| *x = -(30.0 * *x).exp());
        z.reverse();
        covariate.reverse();
        let turned = rows(reduce::z_scores(&z).unwrap().covariate("x", &covariate));
        for (row, turned) in plain.iter().flatten().zip(turned.iter().flatten().rev()) {
            prop_assert!(row.p_value <= row.q_value && row.q_value <= row.adjusted_p);
            // A rank on the edge between two cells changes sides.
            assert_close(turned.lfdr, row.lfdr, 0.05, "the LFDR");
        }
    }
}
