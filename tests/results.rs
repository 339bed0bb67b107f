//! Another tool's table in the library: what is trusted, and tables that were cut.

mod common;

use common::{Random, assert_close, cases, draw_normal, draw_t, mean, seeded};
use mdl_fdr::reduce::{Alternative, Input, Results};
use mdl_fdr::{Code, Coder, Error, Family, NoncentralT, Normal};
use proptest::prelude::*;
use proptest::sample::select;
use rand::RngExt;

fn p_of(family: &impl Family, statistics: &[f64]) -> Vec<f64> {
    statistics.iter().map(|&x| family.p_value(x, Alternative::TwoSided).unwrap()).collect()
}

fn printed(values: &[f64], digits: usize) -> Vec<f64> {
    values.iter().map(|value| format!("{value:.*e}", digits - 1).parse().unwrap()).collect()
}

/// p-values in rising order, and whether each is of an effect.
fn panel(size: usize, share: f64, rng: &mut Random) -> (Vec<f64>, Vec<bool>) {
    let draw = |_| {
        let is_real = rng.random_bool(share);
        (
            p_of(&Normal::new(1.0).unwrap(), &[draw_normal(rng) + 3.5 * f64::from(is_real)])[0],
            is_real,
        )
    };
    let mut rows: Vec<(f64, bool)> = (0..size).map(draw).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    rows.into_iter().unzip()
}

/// Some rising p-values, adjusted by a `method`.
fn adjusted(p: &[f64], method: &str) -> Vec<f64> {
    let n = p.len() as f64;
    let multiple = |rank: f64| match method {
        "Bonferroni" => n,
        "Holm" | "Hochberg" => n - rank + 1.0,
        "BH" => n / rank,
        _ => n / rank * (1..=p.len()).map(|k| 1.0 / k as f64).sum::<f64>(),
    };
    let raw: Vec<f64> =
        p.iter().zip(1..).map(|(p, rank)| (p * multiple(f64::from(rank))).min(1.0)).collect();
    let step = |i: usize| match method {
        "Holm" => raw[..=i].iter().copied().fold(0.0, f64::max),
        _ => raw[i..].iter().copied().fold(1.0, f64::min),
    };
    (0..p.len()).map(step).collect()
}

#[test]
fn null_experiments_of_three_against_three_get_lists_as_often_as_the_level_allows() {
    let (mut rng, family) = (seeded(1), NoncentralT::new(4.0, 1.0).unwrap());
    let has_list = |panel: usize| {
        let errors: Vec<f64> =
            (0..100).map(|_| mean((0..4).map(|_| draw_normal(&mut rng).powi(2))).sqrt()).collect();
        let t: Vec<f64> = errors.iter().map(|error| draw_normal(&mut rng) / error).collect();
        let estimates: Vec<f64> = t.iter().zip(&errors).map(|(t, error)| t * error).collect();
        let [estimates, errors, p] = [estimates, errors, p_of(&family, &t)]
            .map(|column| printed(&column, [2, 3, 6, 16][panel % 4]));
        let results =
            Results::new().with(Input::Estimate, &estimates).with(Input::StandardError, &errors);
        let report = results.with(Input::PValue, &p).reduce().unwrap().report(&Coder::default());
        f64::from(report.unwrap().summary().discoveries > 0)
    };
    let share = mean((0..2000).map(has_list));
    println!("a list in {share} of the experiments");
    // Two standard errors above the level.
    assert!(share <= 0.06);
}

#[test]
fn the_strongest_part_of_a_table_keeps_its_rate_and_most_of_its_discoveries() {
    for (share, kept) in [(0.0, 10), (0.02, 10), (0.02, 100), (0.3, 100), (0.3, 500)] {
        let (mut rng, mut outcomes) = (seeded(2), vec![]);
        for _ in 0..400 {
            let (p, is_real) = panel(1000, share, &mut rng);
            let report =
                |results: Results| results.reduce().unwrap().report(&Coder::default()).unwrap();
            let cut = report(Results::new().with(Input::PValue, &p[..kept]).tested(1000));
            let whole = report(Results::new().with(Input::PValue, &p));
            let listed = || cut.tested().zip(&is_real).filter(|(row, _)| row.1.q_value <= 0.05);
            let wrong = listed().filter(|(_, is_real)| !**is_real).count() as f64;
            let plain = whole.tested().take(kept).filter(|row| row.1.adjusted_p <= 0.05).count();
            assert!(listed().count() >= plain || plain == kept);
            let gaps = cut.tested().zip(whole.tested()).map(|(a, b)| (a.1.lfdr - b.1.lfdr).abs());
            outcomes.push([wrong / (listed().count() as f64).max(1.0), mean(gaps)]);
        }
        let [fdr, gap] = [0, 1].map(|k| mean(outcomes.iter().map(|outcome| outcome[k])));
        println!("{share} real, {kept} kept: FDR {fdr:.3}, LFDRs {gap:.3} from the whole table's");
        assert!(fdr <= if share == 0.0 { 0.07 } else { 0.058 } && gap < 0.06);
    }
}

#[test]
fn a_billion_unseen_tests_take_no_room_and_need_the_averaged_code() {
    let reduction = Results::new()
        .with(Input::PValue, &[1e-30, 1e-9, 2e-9])
        .tested(1_000_000_000)
        .reduce()
        .unwrap();
    let report = reduction.report(&Coder::default()).unwrap();
    assert_eq!((report.summary().discoveries, report.summary().unseen), (1, 999_999_997));
    assert_close(report.rows()[0].outcome.unwrap().adjusted_p / 1e-21, 1.0, 1e-12, "BH");
    assert!(matches!(reduction.report(&Coder::new(Code::Exact)), Err(Error::NotOffered { .. })));
}

#[test]
fn one_family_out_of_a_table_that_was_adjusted_whole_is_not_cut() {
    let p = panel(400, 0.2, &mut seeded(3)).0;
    let all = adjusted(&p, "BH");
    let (part, its) = (&p[..150], &all[..150]);
    let results = Results::new().with(Input::PValue, part).with(Input::AdjustedP, its);
    assert_eq!(results.reduce().err(), Some(Error::Cut { tests: 150 }));
    assert!(results.clone().part_of(&p, &all).reduce().is_ok());
    assert!(results.part_of(&p[..200], &all[..200]).reduce().is_err());
}

#[test]
fn a_statistic_with_one_sided_p_values_is_tested_on_their_side() {
    let (z, family) = ([-3.0, 0.5, 2.0], Normal::new(1.0).unwrap());
    let p = z.map(|z| family.p_value(z, Alternative::Less).unwrap());
    let tests = Results::new()
        .with(Input::Z, &z)
        .with(Input::PValue, &p)
        .reduce()
        .unwrap()
        .tests()
        .unwrap();
    assert!(
        tests.iter().flatten().map(|test| (test.statistic, test.p_value)).eq(z.into_iter().zip(p))
    );
}

proptest! {
    #![proptest_config(cases(256))]

    #[test]
    fn whole_tables_go_in_and_cut_ones_do_not(method in select(&["Bonferroni", "Holm", "Hochberg", "BH", "BY"][..]), size in 60..600_usize, share in 0.0..0.6, digits in select(&[3, 6, 16][..]), seed: u64) {
        let p = panel(size, share, &mut seeded(seed)).0;
        let [adjusted, p] = [adjusted(&p, method), p].map(|column| printed(&column, digits));
        let reduce = |rows: usize| Results::new().with(Input::PValue, &p[..rows]).with(Input::AdjustedP, &adjusted[..rows]).reduce().err();
        prop_assert_eq!(reduce(size), None);
        // With no small p-value, a column of ones is a whole table's too.
        for rows in [10, size / 4].into_iter().filter(|&rows| p[0] * (rows as f64) < 0.9) {
            prop_assert_eq!(reduce(rows), Some(Error::Cut { tests: rows }));
        }
    }

    #[test]
    fn the_reported_p_is_the_tables_whatever_stands_beside_it(df in 1.0..60.0, bias in select(&[1.0, 1.0, 1.05, 3.0][..]), digits in select(&[3, 6, 16][..]), seed: u64) {
        let mut rng = seeded(seed);
        let t: Vec<f64> = (0..30).map(|i| draw_t(f64::from(i % 5 - 2), df, &mut rng)).collect();
        let p = printed(&p_of(&NoncentralT::new(df, 1.0)?, &t), digits);
        let estimates = printed(&t.iter().enumerate().map(|(i, t)| t * if i == 7 { bias } else { 1.0 }).collect::<Vec<_>>(), digits);
        let results = Results::new().with(Input::Estimate, &estimates).with(Input::StandardError, &[1.0; 30]);
        let tests = results.with(Input::PValue, &p).reduce()?.tests()?;
        for (test, p) in tests.iter().flatten().zip(p) {
            // A last digit of 0 looks like no digit, and the statistic then fills it in.
            prop_assert!(test.p_value == p || digits == 3 && (test.p_value / p - 1.0).abs() < 0.2);
        }
        if digits > 3 && t[7].abs() > 0.3 {
            prop_assert_eq!(tests[0].unwrap().df.is_some(), bias == 1.0);
        }
    }

    #[test]
    fn any_columns_give_a_report_or_an_error(columns in prop::collection::vec((select(&[Input::PValue, Input::Log10P, Input::AdjustedP, Input::T, Input::Z, Input::Statistic, Input::ChiSquare, Input::Df, Input::M, Input::N, Input::Estimate, Input::Ratio, Input::StandardError, Input::Variance, Input::Sign][..]), prop::collection::vec(select(&[0.0, 1e-300, 0.03, 0.5, 0.5, 1.0, 1.0, 4.0, 1e300, -2.0, f64::NAN, f64::INFINITY][..]), 1..4)), 0..5), tested in prop::option::of(0..9_usize)) {
        let mut results = columns.iter().fold(Results::new(), |results, (input, values)| results.with(*input, values));
        if let Some(tests) = tested {
            results = results.tested(tests);
        }
        if let Ok(report) = results.reduce().and_then(|reduction| reduction.report(&Coder::default())) {
            prop_assert!(!format!("{report}").contains("NaN"), "{report}");
        }
    }
}
