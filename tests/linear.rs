//! Linear models against R's `lm` and limma, and the designs that they refuse.

mod common;

use common::{assert_close, bundled, cases, columns, draw_normal, factors, mean, seeded, shared};
use mdl_fdr::reduce::{Direction, LinearModel, Preparation, Reason, TTest, Test, Transform};
use mdl_fdr::{Coder, Error, NoncentralF};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;

fn table(path: &std::path::Path) -> Vec<Vec<f64>> {
    let text = std::fs::read(path).unwrap();
    let text: Box<dyn std::io::Read> = match path.extension().is_some_and(|end| end == "gz") {
        true => Box::new(flate2::read::GzDecoder::new(&text[..])),
        false => Box::new(&text[..]),
    };
    csv::Reader::from_reader(text)
        .deserialize::<(String, Vec<f64>)>()
        .map(|row| row.unwrap().1)
        .collect()
}

/// Twenty genes, with a tenth of their values missing if there are to be `holes`.
fn golub(holes: bool) -> Vec<Vec<f64>> {
    let mut genes = table(&bundled("data/golub_expression.csv"));
    genes.truncate(20);
    for (i, gene) in genes.iter_mut().enumerate().filter(|_| holes) {
        (0..38).filter(|j| (7 * i + 3 * j).is_multiple_of(10)).for_each(|j| gene[j] = f64::NAN);
    }
    genes
}

fn age(sample: u32) -> f64 {
    f64::from(20 + sample * 17 % 41)
}

/// The leukaemias, with made-up ages in some `unit` after an `origin`, and batches.
fn model(origin: f64, unit: f64) -> LinearModel {
    LinearModel::new()
        .labels("group", (0..38).map(|j| Some(if j < 27 { "ALL" } else { "AML" })))
        .numbers("age", (0..38).map(|j| origin + unit * age(j)))
        .labels("batch", (0..38).map(|j| Some((j % 4).to_string())))
}

fn tests(model: &LinearModel, table: &[Vec<f64>]) -> Vec<Test> {
    model.reduce(table).unwrap().tests().unwrap().into_iter().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_same(found: &[Test], expected: &[Test]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert_close(found.statistic, expected.statistic, 1e-9, "the statistic");
        assert_close(found.p_value / expected.p_value, 1.0, 1e-9, "p");
    }
}

#[test]
fn t_f_and_p_are_those_of_lm_and_limma_on_any_scale() {
    let reference = columns(&bundled("tests/reference/reduce/linear.csv"));
    // Years; dates in seconds; and seconds within one minute of a date.
    for (origin, unit) in [(0.0, 1.0), (1.7e9, 86_400.0), (1.7e9, 1.0), (0.0, 1e-100)] {
        let mut row = 0;
        for (holes, term) in [false, true]
            .into_iter()
            .flat_map(|holes| ["group", "age", "batch"].map(|term| (holes, term)))
        {
            let (model, genes) = (model(origin, unit).test(term), golub(holes));
            for (plain, moderated) in
                tests(&model, &genes).iter().zip(tests(&model.moderated(), &genes))
            {
                let effect =
                    plain.effect.map(|effect| effect * if term == "age" { unit } else { 1.0 });
                let found =
                    [plain.statistic, plain.p_value, moderated.statistic, moderated.p_value];
                for (found, heading) in
                    found.into_iter().zip(["statistic", "p", "moderated", "moderated_p"])
                {
                    assert_close(
                        found / reference[heading][row],
                        1.0,
                        1e-9,
                        format!("{heading} of row {row}"),
                    );
                }
                assert_close(effect.unwrap_or(0.0), reference["effect"][row], 1e-11, row);
                row += 1;
            }
        }
        assert_eq!(row, reference["p"].len());
    }
}

#[test]
fn a_design_matrix_with_contrasts_gives_what_named_terms_do() {
    let rows = (0..38).map(|j: u32| {
        let batches = (0..4).map(|batch| f64::from(j % 4 == batch));
        batches.chain([f64::from(j >= 27), 1.7e9 + 3600.0 * age(j)]).collect::<Vec<_>>()
    });
    let (genes, named) = (golub(true), model(0.0, 1.0));
    let by_matrix = |contrasts: &[[f64; 6]]| {
        tests(&LinearModel::from_matrix(rows.clone(), contrasts.to_vec()), &genes)
    };
    let pairs = [
        [1.0, -1.0, 0.0, 0.0, 0.0, 0.0],
        [0.0, 2.0, -2.0, 0.0, 0.0, 0.0],
        [1.0, 0.0, -1.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, -1.0, 0.0, 0.0],
    ];
    assert_same(&by_matrix(&pairs), &tests(&named.clone().test("batch"), &genes));
    let (doubled, single) =
        (by_matrix(&pairs[1..2]), tests(&named.compare("batch", "1", "2"), &genes));
    assert_same(&doubled, &single);
    assert_close(doubled[0].effect.unwrap(), 2.0 * single[0].effect.unwrap(), 1e-12, "the effect");
}

#[test]
fn two_groups_and_pairs_are_the_t_tests() {
    let (genes, group) = (golub(true), |j: usize| Some(if j < 19 { "a" } else { "b" }));
    let groups = LinearModel::new().labels("group", (0..38).map(group)).compare("group", "a", "b");
    let pairs = groups.clone().labels("pair", (0..38).map(|j| Some((j % 19).to_string())));
    for (model, test) in
        [(groups, TTest::two_groups(0..19, 19..38)), (pairs, TTest::paired(0..19, 19..38))]
    {
        let expected = test.moderated().reduce(&genes).unwrap();
        assert_same(
            &tests(&model.clone().moderated(), &genes),
            &expected.tests().unwrap().into_iter().flatten().collect::<Vec<_>>(),
        );
    }
}

#[test]
fn nearly_constant_rows_move_the_others_as_they_do_in_limma() {
    let expected = &columns(&bundled("tests/reference/reduce/tiny_variance.csv"))["t"];
    let reduction = TTest::two_groups(0..3, 3..6)
        .moderated()
        .reduce(table(&bundled("tests/cases/tiny_variance.csv")));
    for (test, &t) in reduction.unwrap().tests().unwrap().into_iter().zip(expected) {
        assert_close(test.unwrap().statistic, t, 1e-9, "t");
    }
}

#[test]
fn a_design_that_cannot_answer_is_refused_in_words() {
    let groups = || {
        LinearModel::new().labels("group", ["a", "a", "a", "b", "b", "b"].map(Some)).test("group")
    };
    for (model, words) in [
        (
            groups()
                .numbers("age", [3, 1, 4, 1, 5, 9])
                .labels("batch", ["x", "x", "x", "y", "y", "z"].map(Some)),
            "\"group\" is confounded with \"batch\"",
        ),
        (
            groups().numbers("u", [1, 2, 3, 4, 5, 7]).numbers("v", [1, 2, 3, 3, 4, 6]),
            "confounded with \"u\" and \"v\"",
        ),
        (groups().numbers("dose", [2.5; 6]), "\"dose\" is constant"),
        (
            groups().labels("site", ["p", "q", "r", "p", "s", "t"].map(Some)),
            "no degrees of freedom",
        ),
        (groups().numbers("age", [1.0, 2.0, f64::INFINITY, 4.0, 5.0, 6.0]), "infinite"),
        (groups().compare("group", "a", "c"), "not two labels"),
        (groups().test("sex"), "no term \"sex\""),
    ] {
        let error = model.reduce([[1, 2, 4, 8, 16, 32]]).unwrap_err();
        assert!(matches!(error, Error::Design(_)) && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn missing_values_shrink_a_features_design_and_a_missing_covariate_everyones() {
    let model = LinearModel::new()
        .labels("group", ["a", "a", "a", "a", "b", "b", "b", "b", "b"].map(Some))
        .labels(
            "batch",
            ["x", "x", "y", "y", "x", "x", "y", "y"].map(Some).into_iter().chain([None]),
        )
        .compare("group", "b", "a");
    let na = f64::NAN;
    let rows = [
        [1.0, 2.0, 4.0, na, 3.0, 5.0, 6.0, 9.0, 1e9],
        [1.0, 2.0, na, na, na, na, 6.0, 9.0, 1.0],
        [na, na, na, na, 3.0, 5.0, 6.0, 9.0, 1.0],
        [1.0, 2.0, 3.0, 5.0, na, na, na, na, 1.0],
        [0.1, 0.1, 0.7, 0.7, 0.1, 0.1, 0.7, 0.7, 1.0],
        [1.0, na, na, na, 3.0, na, 6.0, na, 1.0],
    ];
    let reduction = model.reduce(rows).unwrap();
    let (tests, report) =
        (reduction.tests().unwrap(), reduction.report(&Coder::default()).unwrap());
    assert_eq!(tests[0].unwrap().df, Some(4.0));
    let reasons = [
        Reason::Confounded,
        Reason::AbsentFromGroup,
        Reason::AbsentFromGroup,
        Reason::Constant,
        Reason::TooFewValues,
    ];
    assert_eq!(tests[1..], reasons.map(Err));
    assert_eq!(
        [1, 2, 3].map(|i| report.rows()[i].direction()),
        [None, Some(Direction::Up), Some(Direction::Down)]
    );
    assert!(report.to_string().contains("missing covariate: 1"));
}

/// The false discovery rates at level 0.1, without and with adjusting for a covariate that differs
/// between the groups and moves half of the features.
fn rates(mut noise: impl FnMut(&mut common::Random) -> Vec<Vec<f64>>, samples: usize) -> [f64; 2] {
    let (mut rng, mut outcomes) = (seeded(1), vec![]);
    for _ in 0..4000 {
        let mut table = noise(&mut rng);
        let is_case = |j: usize| j < samples / 2;
        let covariate: Vec<f64> =
            (0..samples).map(|j| draw_normal(&mut rng) + f64::from(is_case(j))).collect();
        let effects: Vec<f64> =
            table.iter().map(|_| 3.5 * f64::from(rng.random_bool(0.15))).collect();
        factors::add_effects(&mut table, &effects);
        for row in table.iter_mut().step_by(2) {
            let slope = draw_normal(&mut rng);
            row.iter_mut().zip(&covariate).for_each(|(x, covariate)| *x += slope * covariate);
        }
        let plain = LinearModel::new()
            .labels("group", (0..samples).map(|j| Some(is_case(j).to_string())))
            .test("group");
        outcomes.push([plain.clone(), plain.numbers("x", &covariate)].map(|model| {
            let report = model.reduce(&table).unwrap().report(&Coder::default()).unwrap();
            let listed = || report.tested().filter(|(_, row)| row.q_value <= 0.1);
            listed().filter(|(entry, _)| effects[entry.index] == 0.0).count() as f64
                / listed().count().max(1) as f64
        }));
    }
    let rates = [0, 1].map(|k| mean(outcomes.iter().map(|outcome| outcome[k])));
    println!("FDR {:.3} unadjusted, and {:.3} adjusted", rates[0], rates[1]);
    rates
}

#[test]
fn adjusting_for_a_confounder_keeps_the_rate() {
    let [plain, adjusted] = rates(|rng| factors::noise(100, 30, rng), 30);
    assert!(plain > 0.3 && adjusted <= 0.11);
}

#[test]
#[ignore = "needs the urine study in the directory that MDL_FDR_SHARED names"]
fn adjusting_for_a_confounder_keeps_the_rate_on_real_noise() {
    let urine = table(&shared("reference/real/urine.csv.gz"));
    let noise = |rng: &mut common::Random| {
        let mut samples: Vec<usize> = (0..urine[0].len()).collect();
        samples.shuffle(rng);
        let standardised = |row: &Vec<f64>| {
            let centre = mean(row.iter().copied());
            let deviation = mean(row.iter().map(|x| (x - centre).powi(2))).sqrt();
            samples[..40].iter().map(|&j| row[j] / deviation).collect()
        };
        urine.iter().map(standardised).collect()
    };
    let [plain, adjusted] = rates(noise, 40);
    assert!(plain > 0.3 && adjusted <= 0.11);
}

#[test]
fn the_correlation_is_measured_from_a_models_residuals() {
    let mut rng = seeded(2);
    let model = model(0.0, 1.0).test("batch");
    let mut measured = |share: f64| {
        let factor: Vec<f64> = (0..38).map(|_| draw_normal(&mut rng)).collect();
        let mut cell = |j: u32| match rng.random_bool(0.05) {
            true => f64::NAN,
            false => {
                age(j)
                    + share.sqrt() * factor[j as usize]
                    + (1.0 - share).sqrt() * draw_normal(&mut rng)
            }
        };
        let table: Vec<Vec<f64>> = (0..300).map(|_| (0..38).map(&mut cell).collect()).collect();
        model
            .reduce(table)
            .unwrap()
            .report(&Coder::default())
            .unwrap()
            .summary()
            .correlation
            .unwrap()
            .value
    };
    assert!(measured(0.0) < 0.04 && (0.3..0.6).contains(&measured(0.5)));
}

#[test]
fn every_code_takes_an_f_and_merging_changes_nothing() {
    let mut rng = seeded(3);
    for [df1, df2] in [[2.0, 4.0], [5.0, 60.5], [30.0, 12.0]] {
        let mut square = |df: f64, shift: f64| {
            (shift + draw_normal(&mut rng)).powi(2)
                + rng.sample(rand_distr::ChiSquared::new(df - 1.0).unwrap())
        };
        let f: Vec<f64> = (0..2000)
            .map(|i| square(df1, [0.0, 0.0, 0.0, 5.0][i % 4]) / df1 / (square(df2, 0.0) / df2))
            .collect();
        let family = NoncentralF::new(df1, df2).unwrap();
        for code in common::ALL_CODES {
            let f = &f[..if code == mdl_fdr::Code::Averaged { 2000 } else { 25 }];
            let [fast, plain] = [Coder::new(code), Coder::new(code).plain()]
                .map(|coder| coder.fit(f, &family).unwrap());
            for (fast, plain) in fast.rows().iter().zip(plain.rows()) {
                assert_close(
                    fast.information_bits,
                    plain.information_bits,
                    1e-6,
                    format!("{code} at {df1} and {df2} df"),
                );
            }
        }
    }
}

#[test]
fn intensities_are_logged_and_centred_and_their_zeros_need_a_word() {
    let mut table = [8.0, 64.0, 0.0, 256.0, 32.0, 4096.0, 128.0, f64::NAN];
    let notes = Preparation::new()
        .transform(Transform::Log2)
        .normalize_median()
        .apply(&mut table, 2)
        .unwrap();
    // The complete rows have log ratios 3 and 7, so each sample moves by half of 5.
    assert_eq!(format!("{table:?}"), "[5.5, 3.5, NaN, 5.5, 7.5, 9.5, 9.5, NaN]");
    assert!(notes[0].contains("missing: 1"));
    let unstated = |mut table: [f64; 4]| Preparation::new().apply(&mut table, 2).err();
    assert_eq!(unstated([0.0, 3e6, 2e6, 8e5]), Some(Error::Zeros { are_logged: false }));
    assert_eq!(unstated([0.0, 23.1, 24.9, 22.0]), Some(Error::Zeros { are_logged: true }));
    for stray in [2.0, -3.0] {
        let mut table: Vec<f64> = (0..40).map(|i| 1e5 * f64::from(i)).chain([stray]).collect();
        assert!(Preparation::new().apply(&mut table, 1).is_err());
    }
    // Counts, log ratios, and logarithms of counts.
    for table in [[0.0, 1.0, 900.0, 40.0], [0.0, -1.2, 0.4, 2.0], [0.0, 1.0, 1.58, 12.3]] {
        assert_eq!(unstated(table), None);
    }
}

proptest! {
    #![proptest_config(cases(256))]

    #[test]
    fn extreme_tables_give_a_report_or_a_reason(cells in prop::collection::vec(prop::sample::select(&[0.0, 1.0, 2.5, -3.0, 1e-310, 1e-200, 1e200, f64::MAX, f64::NAN, f64::NAN, f64::INFINITY][..]), 8 * 5), scale in prop::sample::select(&[1.0, 1e-140, 1e140, 1e300][..]), term in prop::sample::select(&["group", "x"][..]), moderated: bool) {
        let model = LinearModel::new().labels("group", (0..8).map(|j| Some((j % 3).to_string()))).numbers("x", (0..8).map(|j| scale * age(j))).test(term);
        let model = if moderated { model.moderated() } else { model };
        match model.reduce(cells.chunks(8)) {
            Ok(reduction) => {
                let report = reduction.report(&Coder::default())?.to_string();
                prop_assert!(!report.contains("NaN"), "{report}");
            }
            Err(error) => prop_assert!(scale == 1e300, "{error}"),
        }
    }
}

#[test]
fn sample_weights_give_the_results_of_weighted_lm() {
    let model = LinearModel::new()
        .numbers("group", [1, 1, 1, 1, 0, 0, 0, 0])
        .numbers("age", [30, 52, 41, 66, 35, 58, 29, 61])
        .weights([1.0, 0.25, 2.0, 4.0, 0.5, 1.0, 3.0, 1.5])
        .test("group");
    let complete = vec![5.1, 6.3, 4.8, 7.2, 3.9, 4.4, 2.7, 5.0];
    let incomplete = [&complete[..2], &[f64::NAN], &complete[3..]].concat();
    // The estimate, t and p of R's lm(y ~ group + age, weights = w).
    let expected = [
        [1.765_843_246_726_234, 5.774_250_385_702_74, 0.002_190_279_244_608_92],
        [2.094_082_546_744_424, 9.541_003_556_071_983, 0.000_673_938_634_391_604],
    ];
    for (test, [effect, t, p]) in
        tests(&model, &[complete.clone(), incomplete]).into_iter().zip(expected)
    {
        assert_close(test.effect.unwrap(), effect, 1e-12, "the effect");
        assert_close(test.statistic, t, 1e-12, "t");
        assert_close(test.p_value / p, 1.0, 1e-11, "p");
    }
    let error = model.weights([0.0; 8]).reduce([complete]).unwrap_err();
    assert!(error.to_string().contains("a sample weight is 0.0"), "{error}");
}
