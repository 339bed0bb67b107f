//! Bad input gets a typed error, and odd input the defined answer.

mod common;

use std::f64::consts::LN_2;

use common::{ALL_CODES, OWN_NORMAL, Own, PAPER_CODES, assert_close, ln_ratio};
use mdl_fdr::{
    AbsoluteNormal, AbsoluteT, Code, Coder, ConditionalBinomial, Error, Family,
    NoncentralChiSquare, NoncentralT, Normal, Result, information_bits,
};

const INFINITY: f64 = f64::INFINITY;
const T: [f64; 4] = [0.3, -1.1, 4.9, 0.7];

fn family() -> AbsoluteT {
    AbsoluteT::new(10.0, 1.0).unwrap()
}

/// The parameter that a refusal names.
#[track_caller]
fn parameter<T: std::fmt::Debug>(result: Result<T>) -> &'static str {
    match result {
        Err(Error::Parameter { name, .. }) => name,
        other => panic!("expected a refused parameter, found {other:?}"),
    }
}

/// The feature and the input that a refusal names.
#[track_caller]
fn feature<T: std::fmt::Debug>(result: Result<T>) -> (usize, &'static str) {
    match result {
        Err(Error::Feature { index, name, .. }) => (index, name),
        other => panic!("expected a refused feature, found {other:?}"),
    }
}

#[test]
fn too_few_features_are_refused() {
    for code in ALL_CODES {
        let needed = if matches!(code, Code::Exact | Code::ExactMixture) { 2 } else { 1 };
        for found in 0..needed {
            let refusal = Err(Error::TooFewFeatures { found, needed });
            assert_eq!(Coder::new(code).fit(&T[..found], &family()).map(drop), refusal);
            let each = vec![family(); found];
            assert_eq!(Coder::new(code).fit(&T[..found], &each).map(drop), refusal);
        }
        assert_eq!(Coder::new(code).fit(&T[..needed], &family()).unwrap().rows().len(), needed);
    }
}

#[test]
fn a_statistic_that_is_not_finite_or_past_the_limit_is_named() {
    for code in ALL_CODES {
        let fit = Coder::new(code).fit(&T, &family()).unwrap();
        for bad in [f64::NAN, INFINITY, -INFINITY, 1.1e100, -1e300] {
            let stats = [0.5, 1.0, bad, f64::NAN];
            assert_eq!(feature(Coder::new(code).fit(&stats, &family())), (2, "the statistic"));
            assert_eq!(feature(fit.score(&stats, &family())), (2, "the statistic"));
        }
    }
    assert_eq!(
        Coder::averaged(&[1.0, f64::NAN], &family()).unwrap_err().to_string(),
        "the statistic at index 1 is NaN, but must be finite, and at most 1e100 in size"
    );
}

#[test]
fn an_impossible_outcome_is_named() {
    // Twelve events in groups of 8 and 6 put from 6 to 8 in the first.
    let table = ConditionalBinomial::new(8, 6, 12).unwrap();
    for coder in ALL_CODES.map(Coder::new) {
        for bad in [5.0, 9.0, 6.5, -1.0] {
            assert_eq!(feature(coder.fit(&[6.0, bad, 8.0], &[table; 3])), (1, "the statistic"));
        }
        let negative = coder.fit(&[1.0, 2.0, -0.1], &NoncentralChiSquare::new(1.0).unwrap());
        assert_eq!(feature(negative), (2, "the statistic"));
    }
}

#[test]
fn unequal_lengths_are_refused() {
    let refusal = Err(Error::Length { name: "families", found: 3, expected: 4 });
    let three = [family(); 3];
    for coder in ALL_CODES.map(Coder::new) {
        assert_eq!(coder.fit(&T, &three).map(drop), refusal);
        let fit = coder.fit(&T, &family()).unwrap();
        assert_eq!(fit.score(&T, &three).map(drop), refusal);
    }
}

#[test]
fn impossible_designs_are_named() {
    for bad in [0.0, -1.0, f64::NAN, INFINITY, 1e300, 5e-324] {
        assert_eq!(parameter(NoncentralT::new(bad, 1.0)), "df");
        assert_eq!(parameter(AbsoluteT::new(bad, 1.0)), "df");
        assert_eq!(parameter(NoncentralChiSquare::new(bad)), "df");
        assert_eq!(parameter(NoncentralT::new(5.0, bad)), "scale");
        assert_eq!(parameter(Normal::new(bad)), "scale");
        assert_eq!(parameter(AbsoluteNormal::new(bad)), "scale");
    }
    assert_eq!(parameter(AbsoluteT::two_sample(0, 5)), "the group size m");
    assert_eq!(parameter(AbsoluteT::two_sample(5, 0)), "the group size n");
    assert_eq!(parameter(AbsoluteT::two_sample(1, 1)), "the sum of the group sizes m + n");
    assert_eq!(parameter(ConditionalBinomial::new(0, 5, 1)), "the group size n1");
    assert_eq!(parameter(ConditionalBinomial::new(5, u64::MAX, 1)), "the group size n2");
    assert_eq!(parameter(ConditionalBinomial::new(5, 5, 11)), "the total of events");
}

#[test]
fn impossible_options_are_named() {
    for code in ALL_CODES {
        let coder = || Coder::new(code);
        let refused = [
            (coder().theta(f64::NAN..=1.0), "the lower end of θ's range"),
            (coder().theta(INFINITY..=INFINITY), "the lower end of θ's range"),
            (coder().theta(0.0..=f64::NAN), "the upper end of θ's range"),
            (coder().theta(2.0..=1.0), "the upper end of θ's range"),
            (coder().theta(-2.0..=-1.0), "the upper end of θ's range"),
            (coder().null_proportion(-0.1..=1.0), "the lower end of π0's range"),
            (coder().null_proportion(f64::NAN..=1.0), "the lower end of π0's range"),
            (coder().null_proportion(0.0..=1.1), "the upper end of π0's range"),
            (coder().null_proportion(0.9..=0.5), "the upper end of π0's range"),
            (coder().null(-1.0), "the null"),
            (coder().null(INFINITY), "the null"),
            (coder().null(f64::NAN), "the null"),
        ];
        for (coder, name) in refused {
            assert_eq!(parameter(coder.fit(&T, &family())), name, "{coder:?}");
        }
        for share in [-0.1, 1.1, f64::NAN] {
            let result = coder().leave_out(share).fit(&T, &family());
            match code {
                Code::Exact | Code::ExactMixture => {
                    assert_eq!(parameter(result), "the share left out");
                }
                _ => assert!(matches!(result, Err(Error::NotOffered { .. }))),
            }
        }
    }
}

#[test]
fn impossible_requests_are_named() {
    let fit = Coder::averaged(&T, &family()).unwrap();
    for bad in [-0.1, f64::NAN] {
        assert_eq!(parameter(fit.select(bad)), "the threshold in bits");
        assert_eq!(parameter(fit.misleading_evidence_bound(bad)), "the threshold in bits");
    }
    for bad in [-0.1, 1.1, f64::NAN] {
        assert_eq!(parameter(fit.discoveries(bad)), "the false discovery rate");
        assert_eq!(parameter(fit.e_bh(bad)), "the false discovery rate");
        assert_eq!(parameter(information_bits(bad, 0.5)), "the LFDR");
    }
    for bad in [0.0, 1.0, 3.97, f64::NAN] {
        assert_eq!(parameter(fit.null_proportion_interval(bad)), "the interval's level");
        assert_eq!(parameter(information_bits(0.5, bad)), "π0");
    }
}

#[test]
fn a_family_that_returns_nan_is_named() {
    let broken = [
        Own("always", |x, theta| if x == 4.9 { f64::NAN } else { OWN_NORMAL.1(x, theta) }),
        Own("at the null", |x, theta| match (x, theta) {
            (4.9, 0.0) => f64::NAN,
            _ => OWN_NORMAL.1(x, theta),
        }),
        Own("near the peak", |x, theta| match (x, theta) {
            (4.9, 3.0..7.0) => f64::NAN,
            _ => OWN_NORMAL.1(x, theta),
        }),
        Own("infinite", |x, theta| match (x, theta) {
            (4.9, 3.0..7.0) => INFINITY,
            _ => OWN_NORMAL.1(x, theta),
        }),
    ];
    for (code, family) in ALL_CODES.into_iter().flat_map(|code| broken.map(|own| (code, own))) {
        let result = Coder::new(code).fit(&T, &family);
        assert!(matches!(result, Err(Error::Density { index: 2, .. })), "{family:?}: {result:?}");
    }
}

#[test]
fn families_must_agree_on_the_null() {
    #[derive(Clone)]
    struct Centred(f64);
    impl Family for Centred {
        fn ln_density(&self, z: f64, theta: f64) -> f64 {
            OWN_NORMAL.ln_density(z, theta)
        }
        fn null(&self) -> f64 {
            self.0
        }
    }
    let differing = Coder::averaged(&T, &[0.0, 0.0, 0.0, 1.0].map(Centred));
    assert_eq!(feature(differing), (3, "the family's null"));
    assert_eq!(feature(Coder::averaged(&T, &Centred(f64::NAN))), (0, "the family's null"));
}

#[test]
fn zeros_are_all_null() {
    for size in [2, 20, 5000] {
        for code in PAPER_CODES {
            for row in Coder::new(code).fit(&vec![0.0; size], &family()).unwrap().rows() {
                let found = [row.theta, row.null_proportion, row.information_bits, row.lfdr];
                assert_eq!(found, [0.0, 1.0, 0.0, 1.0], "{code}");
            }
        }
        let fit = Coder::averaged(&vec![0.0; size], &family()).unwrap();
        assert!(fit.rows().iter().all(|row| row.lfdr > 0.95 && row.information_bits > 0.0));
    }
}

#[test]
fn equal_statistics_are_coded_by_their_own_estimate() {
    for size in [2, 20, 5000] {
        for code in PAPER_CODES {
            let fit = Coder::new(code).fit(&vec![3.0; size], &Normal::new(2.0).unwrap()).unwrap();
            for row in fit.rows() {
                assert_close(row.theta, 1.5, 1e-9, code);
                assert_close(row.information_bits, -4.5 / LN_2, 1e-9, code);
                assert_eq!([row.null_proportion, row.lfdr], [0.0; 2], "{code}");
            }
        }
    }
}

#[test]
fn a_t_of_a_million_is_followed_all_the_way() {
    let t = [0.3, 1e6, -1.1, 0.7];
    for code in [Code::Approximate, Code::ApproximateMixture] {
        let fit = Coder::new(code).fit(&t, &family()).unwrap();
        // Far out, t is θ over a χ variate, whose likelihood peaks at θ = t.
        assert_close(fit.theta(), 1e6, 1e-7, code);
        assert_close(fit.null_proportion(), 0.75, 1e-9, code);
        let bits = -ln_ratio(&family(), 1e6, 1e6) / LN_2;
        assert_close(fit.rows()[1].information_bits, bits, 1e-9, code);
    }
    let fit = Coder::averaged(&t, &family()).unwrap();
    assert_eq!(fit.discoveries(1e-20).unwrap(), [false, true, false, false]);
}

#[test]
fn tables_that_all_have_a_zero_cell_put_theta_at_infinity() {
    let totals = [1, 2, 3, 5];
    let families = totals.map(|total| ConditionalBinomial::new(20, 20, total).unwrap());
    for (x1, theta) in [(totals.map(|total| total as f64), INFINITY), ([0.0; 4], -INFINITY)] {
        for code in PAPER_CODES {
            let fit = Coder::new(code).fit(&x1, &families).unwrap();
            let regrets = fit.regrets().unwrap();
            for ((row, regret), total) in fit.rows().iter().zip(regrets).zip(totals) {
                let chance: f64 = (0..total).map(|k| (20 - k) as f64 / (40 - k) as f64).product();
                assert_eq!([row.theta, regret.own_theta, row.lfdr], [theta, theta, 0.0], "{code}");
                assert_close(row.information_bits, chance.log2(), 1e-9, code);
                assert_close(regret.alternative_bits, 0.0, 1e-9, code);
            }
        }
    }
}

#[test]
fn a_table_with_one_possible_outcome_carries_no_information() {
    let families = [0, 40, 9, 12].map(|total| ConditionalBinomial::new(20, 20, total).unwrap());
    for code in ALL_CODES {
        let fit = Coder::new(code).fit(&[0.0, 20.0, 8.0, 11.0], &families).unwrap();
        for row in &fit.rows()[..2] {
            assert_close(row.information_bits, 0.0, 1e-12, code);
        }
    }
}
