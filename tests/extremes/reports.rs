//! The same for reductions, with every option of a report.

use mdl_fdr::reduce::{self, Alternative, Reduction, TTest};
use mdl_fdr::report::{Cell, Column};
use mdl_fdr::{Coder, Result};
use proptest::collection::vec;
use proptest::option::of;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::cases;
use crate::{INFINITY, assert_probabilities, df, log_uniform, number, probability, scale};

const ROWS: usize = 6;

#[derive(Debug)]
struct Options {
    alternative: Alternative,
    min_effect: Option<f64>,
    covariate: Option<Vec<f64>>,
    correlation: Option<f64>,
}

fn cell() -> impl Strategy<Value = f64> {
    prop_oneof![12 => number(1e300), 1 => select(vec![f64::NAN, INFINITY, -INFINITY])]
}

fn options() -> impl Strategy<Value = Options> {
    use Alternative::{Greater, Less, Signed, TwoSided};
    let alternative = select(vec![TwoSided, TwoSided, Signed, Greater, Less]);
    (alternative, of(number(1e300).prop_map(f64::abs)), of(vec(cell(), ROWS)), of(probability()))
        .prop_map(|(alternative, min_effect, covariate, correlation)| Options {
            alternative,
            min_effect,
            covariate,
            correlation,
        })
}

/// Checks the report, or else that an option was refused in words.
fn check(reduction: Reduction, options: Options) {
    let report = || -> Result<_> {
        let mut reduction = reduction.alternative(options.alternative);
        reduction = reduction.min_effect(options.min_effect.unwrap_or(0.0))?;
        if let Some(values) = &options.covariate {
            reduction = reduction.covariate("x", values)?;
        }
        reduction
            .report(&options.correlation.into_iter().fold(Coder::default(), Coder::correlation))
    };
    let report = match report() {
        Err(mdl_fdr::Error::NotOffered { .. }) => return,
        report => report.unwrap(),
    };
    for record in report.records() {
        let is_nan =
            |column: &Column| matches!(column.cell(&record), Cell::Number(x) if x.is_nan());
        assert!(!Column::ALL.iter().any(is_nan), "{record:?}");
    }
    for (_, row) in report.tested() {
        let ordered = [row.q_value - row.p_value, row.adjusted_p - row.q_value];
        assert_probabilities([row.lfdr, row.p_value].into_iter().chain(ordered), "a report");
        assert_probabilities(
            row.false_sign_rate.into_iter().chain(row.null_proportion),
            "a report",
        );
        assert!([row.effect_low, row.posterior_effect, row.effect_high].is_sorted(), "{row:?}");
    }
    let mut ranking = report.ranking();
    ranking.sort_unstable();
    assert!(ranking.into_iter().eq(0..ROWS));
    #[cfg(feature = "serde")]
    assert_eq!(report, serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap());
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn estimates(estimates in vec(cell(), ROWS), errors in vec(scale(), ROWS), df in of(vec(df(), ROWS)), options in options()) {
        let errors: Vec<f64> = errors.into_iter().map(|error| error.clamp(1e-149, 1e149)).collect();
        check(reduce::estimates(&estimates, &errors, df.as_deref())?, options);
    }

    #[test]
    fn p_values_with_effects(p in vec(probability(), ROWS), effects in vec(cell(), ROWS), options in options()) {
        check(reduce::p_values(&p)?.with_effects(&effects)?, options);
    }

    #[test]
    fn counts(arms in vec([(log_uniform(1.0, 1e9), probability()), (log_uniform(1.0, 1e9), probability())], ROWS), options in options()) {
        let arm = |(size, risk): (f64, f64)| [(size.floor() * risk).round() as u64, size as u64];
        let table = |arms: [_; 2]| <[u64; 4]>::try_from(arms.map(arm).concat()).unwrap();
        check(reduce::counts(arms.into_iter().map(table))?, options);
    }

    #[test]
    fn raw_tables(cells in vec(cell(), 7 * ROWS), design in 0..4_usize, options in options()) {
        let pooled = TTest::two_groups(0..3, 3..7);
        let tests = [pooled.clone(), pooled.moderated(), TTest::welch(0..3, 3..7), TTest::paired(0..3, 3..6)];
        check(tests[design].reduce(cells.chunks(7))?, options);
    }
}
