//! The averaged code's answers on given panels, and the lists made from them.

mod common;

use common::{ALL_CODES, LEGAL_CODES, Rescaled, Shape, assert_close, cases, seeded};
use mdl_fdr::{
    AbsoluteT, Code, Coder, ConditionalBinomial, Designs, Error, Family, NoncentralT, Normal,
};
use proptest::prelude::*;
use proptest::sample::select;

fn lfdrs(stats: &[f64], designs: &(impl Designs + ?Sized)) -> Vec<f64> {
    Coder::default().fit(stats, designs).unwrap().rows().iter().map(|row| row.lfdr).collect()
}

fn absolute_t(df: f64) -> AbsoluteT {
    AbsoluteT::new(df, 1.0).unwrap()
}

#[test]
fn noise_gives_no_discovery() {
    let fit = Coder::averaged(&[0.3, 0.6, 1.0, 1.3, 1.7], &absolute_t(10.0)).unwrap();
    assert_eq!(fit.discoveries(0.5).unwrap(), [false; 5]);
}

#[test]
fn a_lone_hit_is_found() {
    let t: Vec<f64> = (0..19).map(|j| f64::from(j) / 19.0).chain([8.0]).collect();
    let lfdrs = lfdrs(&t, &absolute_t(97.0));
    assert!(lfdrs[19] < 1e-4 && lfdrs[..19].iter().all(|&lfdr| lfdr > 0.9), "{lfdrs:?}");
}

#[test]
fn a_giant_effect_leaves_moderate_ones_standing() {
    for giant in [15.0, 40.0, 240.0, 1e6] {
        let t: Vec<f64> =
            [giant, 4.4, 4.6].into_iter().chain((0..17).map(|j| f64::from(j) / 10.0)).collect();
        let lfdrs = lfdrs(&t, &absolute_t(97.0));
        assert!(lfdrs[..3].iter().all(|&lfdr| lfdr < 0.02), "{lfdrs:?}");
    }
}

#[test]
fn one_feature_gets_a_sensible_answer() {
    let [zero, borderline, strong] = [0.0, 2.0, 5.0].map(|t| lfdrs(&[t], &absolute_t(10.0))[0]);
    assert!(zero > 0.9 && (0.5..0.8).contains(&borderline) && strong < 0.05);
}

#[test]
fn a_panel_of_significant_features_is_listed_whole() {
    let t: Vec<f64> = (0..20).map(|j| 4.0 + f64::from(j) / 5.0).collect();
    let fit = Coder::averaged(&t, &absolute_t(20.0)).unwrap();
    assert_eq!(fit.discoveries(0.01).unwrap(), [true; 20]);
    assert!(fit.null_proportion() < 0.2);
}

#[test]
fn a_strong_effect_against_the_majority_is_found() {
    let family = NoncentralT::new(30.0, 1.0).unwrap();
    for size in [100, 5000] {
        let mut t = Shape::Standard.t(size, 30.0, &mut seeded(1));
        t[0] = -7.0;
        let fit = Coder::averaged(&t, &family).unwrap();
        let effect = fit.effects().unwrap()[0];
        assert!(fit.rows()[0].lfdr < 0.01 && effect.false_sign.unwrap() < 0.01, "{effect:?}");
        assert!(effect.mean < -2.5, "{effect:?}");
    }
}

#[test]
fn giant_effects_are_estimated_near_their_statistics() {
    for giant in [12.0, 20.0, 33.0, 50.0, -240.0, 1e4, 3e6, -1e12] {
        let (family, mut z) =
            (Normal::new(4.0).unwrap(), Shape::Standard.t(50, 1e6, &mut seeded(2)));
        z[0] = giant;
        let effect = Coder::averaged(&z, &family).unwrap().effects().unwrap()[0];
        assert!((4.0 * effect.mean - giant).abs() < 1.0, "z = {giant}: {effect:?}");
        assert!(effect.false_sign.unwrap() < 1e-12);
    }
}

#[test]
fn a_users_family_may_have_any_standard_error() {
    let z = Shape::Standard.t(60, 1e6, &mut seeded(3));
    let expected = lfdrs(&z, &Normal::new(1.0).unwrap());
    for unit in [1e-30, 1e-6, 0.03, 1.0, 70.0, 1e9, 1e30] {
        // The measured unit is rounded, by up to 2%.
        for (found, expected) in lfdrs(&z, &Rescaled { unit }).into_iter().zip(&expected) {
            assert_close(found, *expected, 0.01, format!("standard error {unit:e}"));
        }
    }
}

#[test]
fn error_rates_are_offered_only_where_they_hold() {
    let refused = |error: Option<Error>| matches!(error, Some(Error::NotOffered { .. }));
    let (t, family) = ([0.3, 4.0, 1.1, 5.0], absolute_t(10.0));
    let legal = ALL_CODES.map(|code| (Coder::new(code), LEGAL_CODES.contains(&code)));
    let weakened = [Code::Exact, Code::ExactMixture].map(Coder::new).map(|coder| {
        [(coder.clone().leave_out(0.5), false), (coder.pool_null_proportion(), false)]
    });
    for (coder, legal) in legal.into_iter().chain(weakened.into_iter().flatten()) {
        let fit = coder.fit(&t, &family).unwrap();
        for error in
            [fit.e_values().err(), fit.e_bh(0.1).err(), fit.misleading_evidence_bound(3.0).err()]
        {
            assert_eq!(refused(error), !legal, "{coder:?}");
        }
        let (interval, effects) = (fit.null_proportion_interval(0.9), fit.effects());
        for error in [interval.err(), effects.err()] {
            assert_eq!(refused(error), coder.code() != Code::Averaged, "{coder:?}");
        }
    }
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn lfdr_never_rises_with_the_statistic(shape in select(&Shape::ALL[..]), df in select(&[2.0, 7.5, 18.0, 1e5][..]), size in select(&[2, 20, 300, 5000][..]), seed: u64) {
        let mut t: Vec<f64> = shape.t(size, df, &mut seeded(seed)).into_iter().map(f64::abs).collect();
        t.sort_by(f64::total_cmp);
        for (j, pair) in lfdrs(&t, &absolute_t(df)).windows(2).enumerate() {
            prop_assert!(pair[1] <= pair[0] * (1.0 + 1e-9), "{pair:?} at {:?}", &t[j..j + 2]);
            prop_assert!(t[j] != t[j + 1] || pair[0] == pair[1], "tie at {}: {pair:?}", t[j]);
        }
    }

    #[test]
    fn lists_follow_their_definitions(shape in select(&Shape::ALL[..]), size in 1..80_usize, level in 0.0..0.5, seed: u64) {
        let mut t = shape.t(size, 18.0, &mut seeded(seed));
        t.extend_from_within(..size.div_ceil(2));
        let fit = Coder::averaged(&t, &absolute_t(18.0))?;
        let (q_values, discoveries, e_bh) = (fit.q_values()?, fit.discoveries(level)?, fit.e_bh(level)?);
        let e_values = fit.e_values()?;
        let rank = |e: f64| e_values.iter().filter(|&&other| other >= e).count() as f64;
        let passing = e_values.iter().filter(|&&e| e * rank(e) * level >= t.len() as f64);
        let threshold = passing.copied().reduce(f64::min);
        for j in 0..t.len() {
            prop_assert_eq!(discoveries[j], q_values[j] <= level);
            prop_assert_eq!(e_bh[j], threshold.is_some_and(|least| e_values[j] >= least));
        }
        prop_assert_eq!(&q_values[size..], &q_values[..size.div_ceil(2)]);
    }
}

/// A family of a user's own with a null and a range.
#[derive(Clone)]
struct Bounded(fn(f64, f64) -> f64, f64, f64);

impl Family for Bounded {
    fn ln_density(&self, stat: f64, theta: f64) -> f64 {
        self.0(stat, theta)
    }

    fn null(&self) -> f64 {
        self.1
    }

    fn range(&self) -> std::ops::RangeInclusive<f64> {
        0.0..=self.2
    }
}

#[test]
fn a_users_family_is_served_in_any_parametrisation() {
    let lfdrs = |stats: &[f64], family| -> Vec<f64> {
        Coder::averaged(stats, &family).unwrap().rows().iter().map(|row| row.lfdr).collect()
    };
    // Zeros show no standard error.
    let rate = Bounded(|x, theta| x * theta.ln() - 1000.0 * theta, 3e-4, f64::INFINITY);
    let found = lfdrs(&[&[9.0, 7.0, 8.0][..], &[0.0; 37]].concat(), rate);
    assert!(found[..3].iter().all(|&lfdr| lfdr < 0.01) && found[3] > 0.1, "{found:?}");

    let risk = || Bounded(|x, theta| x * theta.ln() + (1000.0 - x) * (1.0 - theta).ln(), 0.5, 1.0);
    assert!(lfdrs(&[580.0], risk())[0] < 0.01 && lfdrs(&[505.0], risk())[0] > 0.8);
    assert!(Coder::averaged(&[580.0], &risk()).unwrap().e_values().is_err());

    // The null is within two standard errors of the range's end.
    let scale = Bounded(|x, theta| -3.0 * theta.ln() - x / theta, 1.0, f64::INFINITY);
    let found = lfdrs(&[0.01, 0.02, 0.015, 3.0, 2.0, 4.0, 2.5, 3.3], scale);
    assert!(found[..3].iter().all(|&lfdr| lfdr < 1e-3), "{found:?}");
}

#[test]
fn a_zero_cell_has_a_moderate_effect_that_grows_with_the_events() {
    let mean = |x1: u64, x2: u64| {
        let family = ConditionalBinomial::new(80, 80, x1 + x2).unwrap();
        Coder::averaged(&[x1 as f64], &family).unwrap().effects().unwrap()[0].mean
    };
    let means = [mean(12, 1), mean(12, 0), mean(20, 0)];
    assert!(means.is_sorted() && means[2] < 6.0, "{means:?}");
}

#[test]
fn a_range_stops_the_averaged_code_only_when_the_data_press_against_it() {
    let stopped = |coder: &Coder, stats: &[f64]| {
        coder.fit(stats, &Normal::new(1.0).unwrap()).unwrap().stopped_at_range()
    };
    let (effects, noise) = ([8.0, 9.0, 7.0, 8.0, 9.0, 10.0], [0.1, -0.3, 0.5, 0.2, -1.0, 0.4]);
    for coder in [Coder::default().null_proportion(0.9..=1.0), Coder::default().theta(0.0..=3.0)] {
        assert!(stopped(&coder, &effects) && stopped(&coder, &effects.repeat(400)), "{coder:?}");
        assert!(!stopped(&coder, &noise), "{coder:?}");
    }
    assert!(stopped(&Coder::default().null_proportion(0.0..=0.5), &noise.repeat(10)));
    assert!(!stopped(&Coder::default().theta(0.0..=20.0), &effects));
}

#[test]
fn the_typical_effect_of_some_tables_follows_the_informative_ones() {
    let mut tables = vec![(0, 1); 20];
    tables.push((25, 8));
    let stats: Vec<f64> = tables.iter().map(|table| table.0 as f64).collect();
    let families: Vec<_> =
        tables.iter().map(|(x1, x2)| ConditionalBinomial::new(80, 80, x1 + x2).unwrap()).collect();
    let theta = Coder::averaged(&stats, &families).unwrap().theta();
    assert!((0.5..2.5).contains(&theta.abs()), "{theta}");
}

/// The shortcuts of large panels: patches over df, curves for leaving out, and a table not kept.
#[test]
fn large_panels_of_own_designs_get_the_rows_of_their_definition() {
    fn check<F: Family>(stats: &[f64], families: &[F], coder: Coder) {
        let [fast, plain] =
            [coder.clone(), coder.plain()].map(|coder| coder.fit(stats, families).unwrap());
        for (fast, plain) in fast.rows().iter().zip(plain.rows()) {
            assert_close(fast.null_proportion, plain.null_proportion, 1e-9, "π0");
            assert_close(fast.information_bits, plain.information_bits, 1e-8, "bits");
        }
    }
    let df = |feature: usize, least: f64| least * (1.0 + (feature as f64 * 0.618_034).fract());
    for (size, least, shape) in [(140_000, 9.0, Shape::Standard), (20_000, 1.5, Shape::Outliers)] {
        let t = shape.t(size, 1.5 * least, &mut seeded(4));
        let folded: Vec<_> = (0..size).map(|feature| absolute_t(df(feature, least))).collect();
        check(&t, &folded, Coder::default());
        let signed: Vec<_> =
            (0..9000).map(|at| NoncentralT::new(df(at, least), 1.0).unwrap()).collect();
        check(&t[..9000], &signed, Coder::default());
        check(&t[..9000], &signed, Coder::default().correlation(0.0));
        // Here the fast fit has few points, and so leaves each out term by term.
        check(&t, &vec![absolute_t(least); size], Coder::default());
    }
}

#[test]
fn a_range_that_starts_far_out_still_reaches_the_effects_beyond() {
    for sign in [1.0, -1.0] {
        let bits = |start: f64| {
            let range = if sign > 0.0 { start..=f64::INFINITY } else { f64::NEG_INFINITY..=-start };
            let fit =
                Coder::default().theta(range).fit(&[0.1, sign * 500.0], &Normal::new(1.0).unwrap());
            fit.unwrap().rows()[1].information_bits
        };
        assert_close(bits(250.0), bits(2.0), 1e-4, "the bits of z = 500");
    }
}
