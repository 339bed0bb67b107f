//! Correlation between features: how it is measured and stated, and the error rates under it.

mod common;

use common::{Random, Shape, assert_close, bundled, draw_normal, factors, mean, seeded};
use mdl_fdr::reduce::{self, Alternative, Reduction, TTest};
use mdl_fdr::{AbsoluteT, Code, Coder, Correlation, CorrelationSource, Error, Report};
use rand::RngExt;
use rand::seq::SliceRandom;

const LEVEL: f64 = 0.1;

fn measured(test: &TTest, table: &[Vec<f64>]) -> Correlation {
    let report = test.reduce(table).unwrap().report(&Coder::default()).unwrap();
    report.summary().correlation.unwrap()
}

/// Every pair of features has this `correlation`, up to its sign.
fn one_factor(
    features: usize,
    samples: usize,
    correlation: f64,
    rng: &mut Random,
) -> Vec<Vec<f64>> {
    let factor: Vec<f64> = (0..samples).map(|_| draw_normal(rng)).collect();
    let row = |j: usize| {
        let loading = correlation.sqrt() * if j.is_multiple_of(3) { -1.0 } else { 1.0 };
        factor
            .iter()
            .map(|f| 7.0 + loading * f + (1.0 - correlation).sqrt() * draw_normal(rng))
            .collect()
    };
    (0..features).map(row).collect()
}

#[test]
fn the_residuals_give_the_correlation_in_every_design() {
    let mut rng = seeded(1);
    let (first, second) = (|| 0..300, || 300..600);
    let tests = [
        TTest::one_sample(0..600),
        TTest::two_groups(first(), second()).log_transform().moderated(),
        TTest::welch(first(), second()),
        TTest::paired(first(), second()),
        TTest::two_groups(first(), second()),
    ];
    for (features, truth) in [(40, 0.0), (40, 0.3), (700, 0.6)] {
        let mut table = one_factor(features, 600, truth, &mut rng);
        for (design, test) in tests.iter().enumerate() {
            // Differences between the groups are no part of it.
            if design == tests.len() - 1 {
                factors::add_effects(&mut table, &vec![9.0; features / 2]);
            }
            let found = measured(test, &table);
            assert_eq!(found.source, CorrelationSource::Measured);
            assert_close(found.value, truth, 0.05, format!("design {design}"));
        }
    }
}

#[test]
fn chance_is_not_taken_for_correlation_with_few_samples_or_many_gaps() {
    let mut rng = seeded(2);
    for (samples, missing) in [(6, 0.0), (10, 0.2), (20, 0.4)] {
        let mut table = one_factor(400, samples, 0.0, &mut rng);
        table.iter_mut().flatten().filter(|_| rng.random_bool(missing)).for_each(|x| *x = f64::NAN);
        let found = measured(&TTest::two_groups(0..samples / 2, samples / 2..samples), &table);
        assert!(found.value < 0.06 && found.effective_features > 200.0, "{samples}: {found:?}");
    }
}

#[test]
fn gaps_weaken_the_correlation_as_they_do_that_of_the_statistics() {
    let mut rng = seeded(8);
    let draw = |_| {
        let mut table = one_factor(300, 16, 0.7, &mut rng);
        table.iter_mut().flatten().filter(|_| rng.random_bool(0.3)).for_each(|x| *x = f64::NAN);
        measured(&TTest::two_groups(0..8, 8..16), &table).value
    };
    // Two features share seven tenths of their samples.
    assert_close(mean((0..30).map(draw)), 0.7 * 0.7, 0.08, "with three tenths missing");
}

#[test]
fn the_measure_ignores_order_and_units_and_barely_feels_one_more_feature() {
    let (mut rng, test) = (seeded(3), TTest::two_groups(0..8, 8..16));
    let mut table = factors::noise(3000, 16, &mut rng);
    let (all, fewer) = (measured(&test, &table).value, measured(&test, &table[1..]).value);
    assert_close(fewer, all, 1e-3, "one feature fewer");
    table.shuffle(&mut rng);
    for (row, unit) in table.iter_mut().zip([1e-300, -3.0, 1e300].into_iter().cycle()) {
        row.iter_mut().for_each(|x| *x *= unit);
    }
    assert_close(measured(&test, &table).value, all, 1e-9, "shuffled and rescaled");
}

#[test]
fn a_stated_value_wins_and_a_typical_one_stands_in() {
    let table = factors::noise(100, 12, &mut seeded(4));
    let reduction = TTest::two_groups(0..6, 6..12).reduce(&table).unwrap();
    let stated = reduction.report(&Coder::default().correlation(0.0)).unwrap();
    let found = stated.summary().correlation.unwrap();
    assert_eq!(
        (found.value, found.source, found.effective_features),
        (0.0, CorrelationSource::Stated, 100.0)
    );
    assert!(
        stated
            .to_string()
            .contains("Correlation: 0 (as stated); effective number of features: 100")
    );

    // Neither one feature nor two degrees of freedom can show a correlation.
    let bare = Coder::averaged(&[1.0, 2.0], &AbsoluteT::new(4.0, 1.0).unwrap()).unwrap();
    let lone = measured(&TTest::two_groups(0..6, 6..12), &table[..1]);
    for found in
        [bare.correlation().unwrap(), lone, measured(&TTest::two_groups(0..2, 2..4), &table)]
    {
        assert_eq!((found.value, found.source), (0.25, CorrelationSource::Assumed));
    }
    let copies = measured(&TTest::two_groups(0..6, 6..12), &vec![table[0].clone(); 50]);
    assert_close(copies.effective_features, 1.0, 1e-9, "fifty copies");

    for bad in [-0.1, 1.1, f64::NAN] {
        let refusal = reduction.report(&Coder::default().correlation(bad));
        assert!(matches!(refusal, Err(Error::Parameter { name: "the correlation", .. })));
    }
    let paper = |coder: Coder| reduction.report(&coder).map(|report| report.summary().correlation);
    assert_eq!(paper(Coder::new(Code::Exact)), Ok(None));
    assert!(matches!(
        paper(Coder::new(Code::Exact).correlation(0.2)),
        Err(Error::NotOffered { .. })
    ));
}

#[test]
fn the_interval_for_the_null_proportion_widens_with_correlation() {
    let (t, family) =
        (Shape::Standard.t(2000, 18.0, &mut seeded(5)), AbsoluteT::new(18.0, 1.0).unwrap());
    let widths = [0.0, 0.1, 0.25, 0.5].map(|correlation| {
        let fit = Coder::default().correlation(correlation).fit(&t, &family).unwrap();
        let interval = fit.null_proportion_interval(0.95).unwrap();
        assert!(
            interval.contains(&0.8) && interval.contains(&fit.null_proportion()),
            "{interval:?}"
        );
        interval.end() - interval.start()
    });
    assert!(widths.is_sorted() && widths[2] > 3.0 * widths[0], "{widths:?}");
}

#[test]
fn the_largest_of_very_many_nulls_is_no_finding() {
    let z = Shape::AllNull.t(200_000, 1e6, &mut seeded(6));
    let report = reduce::z_scores(&z).unwrap().report(&Coder::default()).unwrap();
    let largest = report.ranked()[0].outcome.unwrap();
    assert!(largest.statistic.abs() > 4.2 && largest.lfdr > 0.3, "{largest:?}");
}

/// Means over panels.
#[derive(Debug)]
struct Scores {
    fdr: f64,
    share_listed: f64,
    brier: f64,
    /// True discoveries, over Benjamini-Hochberg's.
    gain: f64,
}

/// Adds effects of about three standard errors to a `share` of the features of some `noise`.
fn scores(
    mut noise: impl FnMut(&mut Random) -> Vec<Vec<f64>>,
    share: f64,
    interface: fn(Reduction) -> Reduction,
) -> Scores {
    let mut rng = seeded(7);
    let panel = |_| {
        let mut table = noise(&mut rng);
        let effect =
            |_| f64::from(rng.random_bool(share)) * 3.0 * (0.4 * draw_normal(&mut rng)).exp();
        let (effects, half): (Vec<f64>, _) =
            ((0..table.len()).map(effect).collect(), table[0].len() / 2);
        factors::add_effects(&mut table, &effects);
        let reduction = TTest::two_groups(0..half, half..2 * half).reduce(&table).unwrap();
        let report: Report = interface(reduction).report(&Coder::default()).unwrap();
        let rows = || report.tested().map(|(entry, row)| (row, effects[entry.index] == 0.0));
        let wrong = mean(rows().map(|(row, is_null)| f64::from(is_null && row.q_value <= LEVEL)));
        let listed = mean(rows().map(|(row, _)| f64::from(row.q_value <= LEVEL)));
        let plain =
            mean(rows().map(|(row, is_null)| f64::from(!is_null && row.adjusted_p <= LEVEL)));
        let brier = mean(rows().map(|(row, is_null)| (row.lfdr - f64::from(is_null)).powi(2)));
        [if listed > 0.0 { wrong / listed } else { 0.0 }, listed, brier, listed - wrong, plain]
    };
    let panels: Vec<[f64; 5]> = (0..600).map(panel).collect();
    let [fdr, share_listed, brier, found, plain] =
        [0, 1, 2, 3, 4].map(|k| mean(panels.iter().map(|panel| panel[k])));
    Scores { fdr, share_listed, brier, gain: found / plain }
}

fn check_rates(noise: impl Fn(&mut Random) -> Vec<Vec<f64>>) {
    fn bare(reduction: Reduction) -> Reduction {
        let tests: Vec<_> = reduction.tests().unwrap().into_iter().flatten().collect();
        let t: Vec<f64> = tests.iter().map(|test| test.statistic).collect();
        reduce::t_statistics(&t, &[tests[0].df.unwrap()]).unwrap()
    }
    let interfaces: [(_, fn(_) -> _); 4] = [
        ("raw", |reduction| reduction),
        ("bare", bare),
        ("signed", |reduction: Reduction| reduction.alternative(Alternative::Signed)),
        ("one-sided", |reduction: Reduction| reduction.alternative(Alternative::Greater)),
    ];
    for (name, interface) in interfaces {
        let [null, sparse, dense] = [0.0, 0.1, 0.5].map(|share| scores(&noise, share, interface));
        println!("{name}: {null:.4?}\n  {sparse:.4?}\n  {dense:.4?}");
        // Chance moves these rates by about 0.012.
        assert!([&null, &sparse, &dense].iter().all(|scores| scores.fdr <= 0.125), "{name}");
        assert!(null.share_listed <= 0.015 && null.brier <= 0.02, "{name}");
        assert!(sparse.gain >= 1.0 && dense.gain >= 1.05, "{name}");
    }
}

#[test]
fn lists_keep_their_rate_and_find_more_on_factor_noise() {
    check_rates(|rng| factors::noise(100, 20, rng));
}

#[test]
fn and_on_random_halves_of_one_kind_of_leukaemia() {
    let genes = csv::Reader::from_path(bundled("data/golub_expression.csv")).unwrap();
    let genes: Vec<Vec<f64>> =
        genes.into_deserialize::<(String, Vec<f64>)>().map(|row| row.unwrap().1).collect();
    check_rates(|rng| {
        let mut samples: Vec<usize> = (0..27).collect();
        samples.shuffle(rng);
        let scaled = |gene: &Vec<f64>| {
            let centre = mean(gene[..27].iter().copied());
            let sd = mean(gene[..27].iter().map(|x| (x - centre).powi(2))).sqrt();
            samples[..20].iter().map(|&sample| gene[sample] / sd).collect()
        };
        genes.iter().map(scaled).collect()
    });
}
