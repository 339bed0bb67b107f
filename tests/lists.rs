//! The default's lists: their bounds, and the inputs on which a mean of LFDRs goes wrong.

mod common;

use common::{ALL_CODES, OWN_NORMAL, Shape, assert_close, bundled, cases, columns, seeded};
use mdl_fdr::reduce::{self, Alternative, Reduction};
use mdl_fdr::report::{Evidence, QValueRule};
use mdl_fdr::{AbsoluteNormal, Code, Coder, Error, Family, NoncentralT};
use proptest::prelude::*;
use proptest::sample::select;

fn case(name: &str, column: &str) -> Vec<f64> {
    columns(&bundled(&format!("tests/cases/{name}.csv"))).remove(column).unwrap()
}

fn evidence(reduction: mdl_fdr::Result<Reduction>, coder: &Coder) -> Vec<Evidence> {
    reduction.unwrap().report(coder).unwrap().tested().map(|(_, evidence)| *evidence).collect()
}

fn of_p(p: &[f64]) -> Vec<Evidence> {
    evidence(reduce::p_values(p), &Coder::default())
}

fn listed(evidence: &[Evidence]) -> usize {
    evidence.iter().filter(|row| row.q_value <= 0.05).count()
}

fn widest_gap(first: &[Evidence], second: &[Evidence]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a.lfdr - b.lfdr).abs()).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn a_report_keeps_to_the_bounds_and_agrees_with_its_fit(shape in select(&Shape::ALL[..]), size in 2..400_usize, code in select(&ALL_CODES[..]), decimals in 2..5, seed: u64) {
        let t = shape.t(size, 8.0, &mut seeded(seed));
        let of_t = || reduce::t_statistics(&t, &[8.0]);
        let unit = 10.0_f64.powi(decimals);
        let rounded: Vec<f64> = of_t()?.tests()?.iter().flatten().map(|test| (test.p_value * unit).round() / unit).collect();
        let tables = (0..size as u64).map(|j| [(seed >> (j % 60)) % 9, 30, j % 3, 25]);
        let reductions = [
            of_t()?,
            of_t()?.alternative(Alternative::Less),
            reduce::p_values(&rounded)?,
            reduce::p_values(&rounded)?.with_effects(&t)?.alternative(Alternative::Signed),
            reduce::p_values(&rounded)?.with_effects(&t)?.alternative(Alternative::Greater),
            reduce::one_sided_p_values(&rounded)?,
            reduce::counts(tables)?,
        ];
        for reduction in reductions {
            let report = reduction.report(&Coder::new(code))?;
            for ((_, row), q) in report.tested().zip(report.fit().unwrap().q_values()?) {
                prop_assert!(row.q_value == q && row.p_value <= q && q <= row.adjusted_p, "{row:?}");
                prop_assert!(q == row.adjusted_p || (row.lfdr <= 0.5 && code == Code::Averaged), "{row:?}");
            }
        }
        let direct = Coder::new(code).theta(f64::NEG_INFINITY..=0.0).fit(&t, &NoncentralT::new(8.0, 1.0)?)?;
        let reported = evidence(Ok(of_t()?.alternative(Alternative::Less)), &Coder::new(code));
        prop_assert!(direct.q_values()?.into_iter().eq(reported.iter().map(|row| row.q_value)));
    }

    #[test]
    fn one_more_ordinary_feature_moves_no_lfdr_far(shape in select(&Shape::ALL[..]), size in select(&[100, 101, 150, 299, 300, 301, 500, 1000][..]), added in -2.0..2.0, seed: u64) {
        let mut z = shape.t(size, 1e6, &mut seeded(seed));
        let before = evidence(reduce::z_scores(&z), &Coder::default());
        z.push(added);
        let gap = widest_gap(&before, &evidence(reduce::z_scores(&z), &Coder::default()));
        prop_assert!(gap <= 0.02, "{gap}");
    }
}

#[test]
fn the_prior_has_no_jump_at_any_size() {
    let (z, family) = (case("n301", "z"), AbsoluteNormal::new(1.0).unwrap());
    for coder in [Coder::default(), Coder::default().correlation(0.0)] {
        let lfdrs = |size: usize| {
            // The panel's own values, spread evenly, so that its make-up barely changes.
            let mut sorted: Vec<f64> = z.iter().map(|z| z.abs()).collect();
            sorted.sort_by(f64::total_cmp);
            let value = |k: usize| {
                let place = 300.0 * (k as f64 + 0.5) / size as f64;
                let (below, above) = (sorted[place as usize], sorted[place as usize + 1]);
                below + place.fract() * (above - below)
            };
            let fit = coder.fit(&(0..size).map(value).collect::<Vec<_>>(), &family).unwrap();
            fit.score(&[0.0, 1.0, 1.5, 2.0, 2.5, 3.0], &family).unwrap()
        };
        let all: Vec<_> = (90..1100).map(lfdrs).collect();
        for (pair, size) in all.windows(2).zip(90..) {
            for (before, after) in pair[0].iter().zip(&pair[1]) {
                assert_close(after.lfdr, before.lfdr, 0.005, format!("{coder:?} after {size}"));
            }
        }
        let [before, after] =
            [case("n300", "z"), z.clone()].map(|z| evidence(reduce::z_scores(&z), &coder));
        assert!(
            widest_gap(&before, &after) <= 0.02 && listed(&before).abs_diff(listed(&after)) <= 2
        );
    }
}

#[test]
fn a_strong_list_is_not_padded_with_a_certain_null() {
    let z = case("padded_list", "z");
    assert_eq!(listed(&evidence(reduce::z_scores(&z), &Coder::default())), 19);
    let own = Coder::averaged(&z, &OWN_NORMAL).unwrap().discoveries(0.05).unwrap();
    assert!(own.iter().zip(&z).all(|(listed, z)| *listed == (*z > 0.0)));
}

#[test]
fn a_floor_of_permutations_is_an_interval() {
    let rows = of_p(&case("p_floored", "p"));
    assert!(listed(&rows) >= 21 && rows[0].lfdr < 0.02, "{:?}", rows[0]);
}

#[test]
fn a_feature_entered_twice_is_no_floor() {
    let mut p: Vec<f64> = (1..=200).map(|k| (f64::from(k) / 201.3).powf(1.1)).collect();
    let once = of_p(&p)[0].information_bits;
    p.push(p[0]);
    assert_close(of_p(&p)[0].information_bits, once, 0.03, "the least p-value's bits");
}

#[test]
fn a_discrete_test_lists_no_p_above_the_level() {
    let rows = of_p(&case("p_wilcoxon", "p"));
    assert!(listed(&rows) > 0 && rows.iter().all(|row| row.q_value > 0.05 || row.p_value <= 0.05));
}

#[test]
fn rounding_to_three_decimals_changes_little() {
    let [exact, rounded] = ["p_exact", "p_rounded"].map(|name| of_p(&case(name, "p")));
    assert!(listed(&exact) >= 15 && listed(&exact).abs_diff(listed(&rounded)) <= 1);
    assert!(widest_gap(&exact, &rounded) < 0.06, "{}", widest_gap(&exact, &rounded));
}

#[test]
fn a_printed_zero_is_not_infinite_evidence() {
    let even = |parts: u32| {
        (0..=193).map(move |k| (f64::from(k * parts) / 193.0).round() / f64::from(parts))
    };
    for parts in [20, 100, 300, 1000] {
        let zero = of_p(&even(parts).collect::<Vec<_>>())[0];
        assert_eq!(zero.p_value, 1.0 / f64::from(parts + 1));
        assert!(
            zero.q_value > 0.05 && zero.lfdr > 0.05 && zero.information_bits > -12.0,
            "{zero:?}"
        );
    }
    // Neither a finer value higher up nor the printing of shares hides the grid.
    let mixed: Vec<f64> = even(100).chain([0.123_456_789]).collect();
    let printed: Vec<f64> = even(999).map(|p| (1e6 * p).round() / 1e6).collect();
    assert_eq!([of_p(&mixed)[0].p_value, of_p(&printed)[0].p_value], [1.0 / 101.0, 0.001]);
    let report = reduce::p_values(&mixed).unwrap().report(&Coder::default()).unwrap();
    assert!(report.to_string().contains("A p-value of 0 counts as 0.00990"));
    assert_eq!(evidence(reduce::p_values(&mixed), &Coder::new(Code::Exact))[0].statistic, 40.0);

    // Among values with all their digits, a 0 has underflowed.
    let zero = of_p(&[0.0, 0.731_884_205_117_3, 0.208_113_679_402_1])[0];
    assert_eq!((zero.p_value, zero.q_value), (0.0, 0.0));
}

/// With θ and π0 fixed, the bits are those of the interval's probability, here from SciPy.
#[test]
fn an_interval_has_the_likelihood_of_its_probability() {
    let fixed = Coder::default().theta(3.0..=3.0).null_proportion(0.5..=0.5);
    let ratios = |reduction| -> Vec<f64> {
        evidence(reduction, &fixed).iter().map(|row| (-row.information_bits).exp2()).collect()
    };
    let p = [0.0, 0.01, 0.37];
    let signed = reduce::p_values(&p).and_then(|r| r.with_effects(&[1.0, -1.0, 1.0]));
    let found = [
        ratios(reduce::p_values(&p))[0],
        ratios(reduce::p_values(&p))[1],
        ratios(reduce::one_sided_p_values(&p))[0],
        ratios(signed.map(|r| r.alternative(Alternative::Signed)))[1],
        ratios(reduce::p_values(&[0.001, 0.001, 0.4]))[0],
    ];
    for (found, expected) in found.into_iter().zip([
        115.30145921,
        13.8346539578,
        132.855866998,
        4.92487095541e-06,
        385.706651886,
    ]) {
        assert_close(found / expected, 1.0, 1e-9, expected);
    }
}

#[test]
fn adverse_events_keep_the_gain_from_their_discreteness() {
    let counts = columns(&bundled("data/cdisc_adverse_events.csv"));
    let table = |j: usize| ["x1", "n1", "x2", "n2"].map(|name| counts[name][j] as u64);
    let rows = evidence(reduce::counts((0..230).map(table)), &Coder::default());
    assert_eq!(listed(&rows), 4);
    assert!(rows.iter().filter(|row| row.adjusted_p <= 0.05).count() < 4);
}

#[test]
fn a_tables_attainable_p_values_are_its_p_values() {
    for (n1, n2, total) in [(80, 80, 7), (9, 30, 12), (5, 5, 9), (40, 3, 1)] {
        let table = mdl_fdr::ConditionalBinomial::new(n1, n2, total).unwrap();
        for alternative in [Alternative::TwoSided, Alternative::Greater, Alternative::Less] {
            let mut p: Vec<f64> =
                table.support().filter_map(|x| table.p_value(x as f64, alternative)).collect();
            p.sort_by(f64::total_cmp);
            p.dedup_by(|a, b| *a < *b * (1.0 + 1e-12));
            approx::assert_relative_eq!(
                table.attainable_p_values(alternative).unwrap()[..],
                p[..],
                max_relative = 1e-12
            );
        }
    }
}

#[test]
fn without_p_values_for_its_null_a_list_goes_by_e_values() {
    let z = Shape::Standard.t(60, 1e6, &mut seeded(1));
    let own = reduce::statistics(&z, OWN_NORMAL).unwrap().report(&Coder::default()).unwrap();
    let shifted = reduce::z_scores(&z).unwrap().report(&Coder::default().null(0.5)).unwrap();
    for report in [&own, &shifted] {
        assert_eq!(report.summary().q_value_rule, QValueRule::EValues);
    }
    let direct = Coder::averaged(&z, &OWN_NORMAL).unwrap().q_values().unwrap();
    assert!(direct.into_iter().eq(own.tested().map(|(_, row)| row.q_value)));
    let fit = shifted.fit().unwrap();
    assert!(fit.discoveries(0.3) == fit.e_bh(0.3) && fit.e_bh(0.3).unwrap().contains(&true));
    let refused = Coder::exact(&z, &OWN_NORMAL).unwrap().q_values();
    assert!(matches!(refused, Err(Error::NotOffered { .. })));
}
