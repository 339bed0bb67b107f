//! Extreme finite input to the whole API: no panic, hang, silent NaN or wrong answer.

#[path = "../common/mod.rs"]
mod common;
mod reports;

use std::f64::consts::{LN_2, TAU};
use std::ops::RangeInclusive;

use common::{
    ALL_CODES, FamilyOf, OWN_NORMAL, Own, PAPER_CODES, Rescaled, assert_close, cases, ln_ratio,
};
use mdl_fdr::{
    AbsoluteNormal, AbsoluteT, Code, Coder, ConditionalBinomial, Designs, Error, Family, Fit,
    NoncentralChiSquare, NoncentralF, NoncentralT, Normal, Row,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use special::Gamma;

const INFINITY: f64 = f64::INFINITY;

fn log_uniform(least: f64, most: f64) -> impl Strategy<Value = f64> {
    (least.ln()..most.ln()).prop_map(move |ln| ln.exp().clamp(least, most))
}

/// Numbers of either sign and any size up to `most`.
fn number(most: f64) -> impl Strategy<Value = f64> {
    let size = prop_oneof![
        6 => 0.0..6.0,
        2 => log_uniform(1e-6, 1e6),
        1 => log_uniform(1e-300, most),
        1 => select(vec![0.0, 5e-324, 1e-310, 1e-300, most]),
    ];
    (size, any::<bool>()).prop_map(|(size, negative): (f64, _)| if negative { -size } else { size })
}

fn statistics() -> impl Strategy<Value = Vec<f64>> {
    vec(number(1e100), 2..9)
}

fn df() -> impl Strategy<Value = f64> {
    prop_oneof![log_uniform(0.5, 1e9), select(vec![0.5, 1.0, 2.0, 18.0, 1e9])]
}

fn scale() -> impl Strategy<Value = f64> {
    prop_oneof![log_uniform(0.1, 10.0), log_uniform(1e-150, 1e150)]
}

fn probability() -> impl Strategy<Value = f64> {
    prop_oneof![0.0..1.0, select(vec![0.0, 5e-324, 1e-300, 1e-17, 1.0 - 1e-16, 1.0])]
}

/// x₁ and its family, with arms of up to 1e9.
fn table() -> impl Strategy<Value = (f64, ConditionalBinomial)> {
    let arm = || {
        (log_uniform(1.0, 1e9), prop_oneof![probability(), log_uniform(1e-9, 1.0)])
            .prop_map(|(size, risk)| ((size.floor() * risk).round() as u64, size as u64))
    };
    (arm(), arm()).prop_map(|((x1, n1), (x2, n2))| {
        (x1 as f64, ConditionalBinomial::new(n1, n2, x1 + x2).unwrap())
    })
}

fn assert_probabilities(values: impl IntoIterator<Item = f64>, place: &str) {
    for value in values {
        assert!((0.0..=1.0).contains(&value), "{place}: {value:e} is no probability");
    }
}

fn assert_numbers(values: impl IntoIterator<Item = f64>, place: &str) {
    assert!(!values.into_iter().any(f64::is_nan), "{place}: NaN");
}

fn check_rows(rows: &[Row], place: &str) {
    for row in rows {
        let place = format!("{place}, {row:?}");
        assert_numbers([row.theta, row.information_bits, row.log_odds_bits()], &place);
        assert_probabilities([row.null_proportion, row.lfdr], &place);
        assert_close(row.lfdr, 1.0 / (1.0 + (-row.log_odds_bits()).exp2()), 1e-9, &place);
    }
}

/// Asks a fit for all that it offers.
fn check_results(fit: &Fit, designs: &(impl Designs + ?Sized)) {
    let place = |what: &str| format!("{}, {what}", fit.code());
    check_rows(fit.rows(), &place("rows"));
    check_rows(&fit.score(fit.statistics(), designs).unwrap(), &place("scores"));
    assert_numbers([fit.theta()], &place("θ"));
    assert_probabilities([fit.null_proportion()], &place("π0"));
    for lengths in fit.codelengths().unwrap() {
        let named = [lengths.null_with_parameter_bits, lengths.alternative_with_parameter_bits];
        let all = [lengths.null_bits, lengths.alternative_bits, lengths.selection_bits];
        assert_numbers(all.into_iter().chain(named), &place("codelengths"));
    }
    for regret in fit.regrets().unwrap() {
        assert_numbers([regret.own_theta], &place("θ̂"));
        assert!(regret.null_bits >= 0.0 && regret.alternative_bits >= 0.0, "{regret:?}");
    }
    assert_numbers(fit.e_values().unwrap_or_default(), &place("e-values"));
    if fit.code() == Code::Averaged {
        assert_probabilities(fit.q_values().unwrap(), &place("q-values"));
        let (low, high) = fit.null_proportion_interval(0.95).unwrap().into_inner();
        assert_probabilities([low, high, high - low], &place("interval"));
        for effect in fit.effects().unwrap() {
            assert!(effect.mean.is_finite(), "{effect:?}");
            assert_probabilities(effect.false_sign, &place("false sign rate"));
        }
    }
}

/// No power of √2 from the null, and no feature's θ̂, may beat θ‡, θ\*\* or another θ̂.
fn check_optimum(fit: &Fit, designs: &(impl Designs + ?Sized)) {
    let (stats, family, regrets) = (fit.statistics(), designs.family(0), fit.regrets());
    let regrets = regrets.unwrap();
    let ratio = |j: usize, theta| ln_ratio(designs.family(j), stats[j], theta);
    let objective = |ratio: f64, pi0: f64| match fit.code() {
        Code::Approximate => ratio.max(0.0),
        _ if pi0 == 1.0 => 0.0,
        _ => {
            let (null, alternative) = (pi0.ln(), (1.0 - pi0).ln() + ratio);
            null.max(alternative) + (-(null - alternative).abs()).exp().ln_1p()
        }
    };
    let beats = |rival: f64, found: f64| rival > found + 1e-6 * (1.0 + found.abs());
    let gain = |row: &Row| objective(-row.information_bits * LN_2, row.null_proportion);
    let found: f64 = fit.rows().iter().map(gain).sum();
    let unit = family.theta_at(1.0).unwrap_or(1.0);
    let ladder = (-20..40).map(|k| unit * (f64::from(k) / 2.0).exp2());
    let rivals = ladder.flat_map(|step| [family.null() - step, family.null() + step]);
    for theta in rivals.chain(regrets.iter().rev().take(16).map(|regret| regret.own_theta)) {
        if !theta.is_finite() || !family.range().contains(&theta) {
            continue;
        }
        let ratios: Vec<f64> = (0..stats.len()).map(|j| ratio(j, theta)).collect();
        for pi0 in [0.0, 0.25, 0.5, 0.75] {
            let rival = ratios.iter().map(|&ratio| objective(ratio, pi0)).sum();
            let (code, best) = (fit.code(), fit.theta());
            assert!(!beats(rival, found), "{code}: {rival:e} at {theta:e}, {found:e} at {best:e}");
        }
        for (ratio, regret) in ratios.into_iter().zip(&regrets) {
            assert!(!beats(ratio, regret.null_bits * LN_2), "{ratio:e} at {theta:e}: {regret:?}");
        }
    }
}

fn check_all_codes(stats: &[f64], designs: &(impl Designs + ?Sized)) {
    for code in ALL_CODES {
        let fit = Coder::new(code).fit(stats, designs).unwrap_or_else(|e| panic!("{code}: {e}"));
        check_results(&fit, designs);
        if matches!(code, Code::Approximate | Code::ApproximateMixture) {
            check_optimum(&fit, designs);
        }
    }
}

/// A user's family with a null and a range of its own.
#[derive(Clone, Debug)]
struct Bounded(Own, f64, RangeInclusive<f64>);

impl Family for Bounded {
    fn ln_density(&self, stat: f64, theta: f64) -> f64 {
        assert!(self.2.contains(&theta), "θ = {theta:e} is outside the family's range");
        self.0.ln_density(stat, theta)
    }

    fn null(&self) -> f64 {
        self.1
    }

    fn range(&self) -> RangeInclusive<f64> {
        self.2.clone()
    }
}

fn ln_factorial(count: f64) -> f64 {
    Gamma::ln_gamma(count + 1.0).0
}

/// Its formula is NaN at the ends of its range.
const BINOMIAL: Own = Own("successes in 30", |x, p| {
    let ways = ln_factorial(30.0) - ln_factorial(x) - ln_factorial(30.0 - x);
    ways + x * p.ln() + (30.0 - x) * (1.0 - p).ln()
});
const POISSON: Own = Own("Poisson", |x, rate| x * rate.ln() - rate - ln_factorial(x));
const UNIFORM: Own = Own("uniform to θ", |x, end| if x <= end { -end.ln() } else { -INFINITY });
const VARIANCE: Own = Own("variance", |x, v| -(x * x / v + (TAU * v).ln()) / 2.0);
const NOISY: Own = Own("single precision", |z, theta| f64::from(OWN_NORMAL.1(z, theta) as f32));

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn densities_are_numbers(stat in number(1e300), theta in number(1e300), df in df(), scale in scale(), (x1, table) in table()) {
        let values = [
            NoncentralT::new(df, scale)?.ln_density(stat, theta),
            AbsoluteT::new(df, scale)?.ln_density(stat, theta.abs()),
            Normal::new(scale)?.ln_density(stat, theta),
            AbsoluteNormal::new(scale)?.ln_density(stat, theta.abs()),
            NoncentralChiSquare::new(df)?.ln_density(stat.abs().max(5e-324), theta.abs()),
        ];
        prop_assert!(values.iter().all(|&value| value < INFINITY), "{values:?}");
        let (tails, x) = (table.lower_tail(x1 as u64) + table.upper_tail(x1 as u64), x1 as u64);
        assert_close(tails, 1.0 + table.ln_density(x1, 0.0).exp(), 1e-9, "the two tails");
        assert_probabilities([table.ln_density(x1, theta).exp(), table.two_sided(x)], "table");
    }

    #[test]
    fn signed_t(t in statistics(), df in df(), scale in scale()) {
        check_all_codes(&t, &NoncentralT::new(df, scale)?);
    }

    #[test]
    fn absolute_t(t in statistics(), df in df(), scale in scale()) {
        check_all_codes(&t, &AbsoluteT::new(df, scale)?);
    }

    #[test]
    fn normal(z in statistics(), scale in scale()) {
        check_all_codes(&z, &Normal::new(scale)?);
        check_all_codes(&z, &AbsoluteNormal::new(scale)?);
    }

    #[test]
    fn chi_square(x in statistics(), df in df()) {
        let x: Vec<f64> = x.into_iter().map(f64::abs).collect();
        check_all_codes(&x, &NoncentralChiSquare::new(df)?);
    }

    #[test]
    fn f(x in statistics(), df1 in log_uniform(1.0, 1e3), df2 in df()) {
        let x: Vec<f64> = x.into_iter().map(f64::abs).collect();
        check_all_codes(&x, &NoncentralF::new(df1, df2)?);
    }

    #[test]
    fn a_design_per_feature(features in vec((number(1e100), df(), scale()), 2..7)) {
        let design = |(t, df, scale)| (t, NoncentralT::new(df, scale).unwrap());
        let (t, families): (Vec<_>, Vec<_>) = features.into_iter().map(design).unzip();
        let scales = || families.iter().map(NoncentralT::scale);
        let spread = scales().fold(0.0, f64::max) / scales().fold(INFINITY, f64::min);
        let refused = matches!(Coder::approximate(&t, &families), Err(Error::Feature { .. } | Error::Parameter { .. }));
        if !(refused && spread > 1e12) {
            check_all_codes(&t, &families);
        }
    }

    #[test]
    fn tables(tables in vec(table(), 2..6)) {
        let (x1, families): (Vec<_>, Vec<_>) = tables.into_iter().unzip();
        check_all_codes(&x1, &families);
    }

    #[test]
    fn the_unit_of_theta_changes_no_evidence(z in vec(-6.0..6.0, 2..9), scale in scale()) {
        for coder in ALL_CODES.map(Coder::new) {
            let expected = coder.fit(&z, &Normal::new(1.0)?)?;
            let mut fits = vec![coder.fit(&z, &Normal::new(scale)?)?];
            if coder.code() != Code::Averaged {
                fits.push(coder.fit(&z, &Rescaled { unit: scale.powf(0.2) })?);
            }
            for (row, expected) in fits.iter().flat_map(|fit| fit.rows().iter().zip(expected.rows())) {
                assert_close(row.information_bits, expected.information_bits, 1e-6, coder.code());
            }
        }
    }

    #[test]
    fn options(t in statistics(), df in df(), code in select(&ALL_CODES[..]), ends in [number(1e300), number(1e300)], pi0 in [probability(), probability()], null in number(1e6), share in probability(), set: [bool; 5]) {
        let span = |[a, b]: [f64; 2], set| if set { a.min(b)..=a.max(b) } else { a..=a };
        let thetas = if set[0] { span(ends, set[4]) } else { -INFINITY..=INFINITY };
        let proportions = if set[1] { span(pi0, set[3]) } else { 0.0..=1.0 };
        let null = if set[2] { null } else { 0.0 };
        let mut coder = Coder::new(code).theta(thetas.clone()).null_proportion(proportions.clone()).null(null);
        if set[3] && matches!(code, Code::Exact | Code::ExactMixture) {
            coder = coder.leave_out(share);
        }
        let family = NoncentralT::new(df, 1.0)?;
        let fit = coder.fit(&t, &family)?;
        check_results(&fit, &family);
        for row in fit.rows() {
            prop_assert!(thetas.contains(&row.theta) || row.theta == null, "{row:?}");
            prop_assert!(proportions.contains(&row.null_proportion), "{row:?}");
        }
    }

    #[test]
    fn a_bounded_range(x in vec(0..=30_u8, 2..9), null in 0.01..0.99) {
        let x: Vec<f64> = x.into_iter().map(f64::from).collect();
        check_all_codes(&x, &Bounded(BINOMIAL, null, 0.0..=1.0));
    }

    #[test]
    fn an_open_end(counts in vec(prop_oneof![0.0..9.0, log_uniform(1.0, 1e9)], 2..9), null in log_uniform(1e-3, 1e6)) {
        let counts: Vec<f64> = counts.into_iter().map(f64::floor).collect();
        let family = Bounded(POISSON, null, 0.0..=INFINITY);
        check_all_codes(&counts, &family);
        let regrets = Coder::approximate(&counts, &family)?.regrets()?;
        for (regret, count) in regrets.iter().zip(counts) {
            assert_close(regret.own_theta, count, 1e-5, "the estimate of a rate");
        }
    }

    #[test]
    fn a_support_that_depends_on_theta(x in vec(0.001..1.0, 2..9)) {
        let family = Bounded(UNIFORM, 1.0, 0.0..=INFINITY);
        check_all_codes(&x, &family);
        let regrets = Coder::approximate(&x, &family)?.regrets()?;
        for (regret, x) in regrets.iter().zip(x) {
            assert_close(regret.own_theta, x, 1e-6, "the estimate of an end");
        }
    }

    /// A zero has infinite density as the variance goes to 0.
    #[test]
    fn an_unbounded_likelihood(mut x in vec(-6.0..6.0, 1..9)) {
        x.push(0.0);
        let family = Bounded(VARIANCE, 1.0, 0.0..=INFINITY);
        for code in PAPER_CODES {
            let fit = Coder::new(code).fit(&x, &family)?;
            check_results(&fit, &family);
            prop_assert!(fit.theta() < 1e-50, "{code}: θ = {:e}", fit.theta());
        }
        check_results(&Coder::averaged(&x, &family)?, &family);
    }
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn large_panels_with_extreme_members(odd in statistics(), df in df(), seed: u64) {
        let mut t = common::Shape::Standard.t(1200, df, &mut common::seeded(seed));
        t.extend(odd);
        check_all_codes(&t, &AbsoluteT::new(df, 1.0)?);
    }

    #[test]
    fn large_panels_with_a_df_each(odd in statistics(), least in df(), seed: u64) {
        let mut t = common::Shape::Standard.t(4000, least, &mut common::seeded(seed));
        t.extend(odd);
        let family = |at: usize| AbsoluteT::new(least * (1.0 + at as f64 / 2e4), 1.0).unwrap();
        let families: Vec<_> = (0..t.len()).map(family).collect();
        let [fast, plain] = [Coder::default(), Coder::default().plain()].map(|coder| coder.fit(&t, &families));
        for (fast, plain) in fast?.rows().iter().zip(plain?.rows()) {
            assert_close(fast.lfdr, plain.lfdr, 1e-8, "LFDR");
        }
    }

    #[test]
    fn a_noisy_density(z in vec(-6.0..6.0, 2..9)) {
        for coder in ALL_CODES.map(Coder::new) {
            let (noisy, clean) = (coder.fit(&z, &NOISY)?, coder.fit(&z, &OWN_NORMAL)?);
            check_results(&noisy, &NOISY);
            assert_close(noisy.theta(), clean.theta(), 0.1, coder.code());
        }
    }
}

#[test]
fn a_likelihood_that_grows_for_ever_is_refused_or_followed_to_the_horizon() {
    let rising = [Own("linear", |x, theta| x * theta), Own("slow", |x, theta| x * theta.asinh())];
    for (code, family) in PAPER_CODES.into_iter().flat_map(|code| rising.map(|own| (code, own))) {
        match Coder::new(code).fit(&[1.0, 2.0, 0.5], &family) {
            Ok(fit) => {
                check_rows(fit.rows(), family.0);
                assert!(fit.theta() > 1e200, "{code}, {family:?}: θ = {:e}", fit.theta());
            }
            Err(error) => assert!(matches!(error, Error::Density { .. }), "{error}"),
        }
    }
}

#[test]
fn a_statistic_that_the_null_cannot_give_is_named() {
    let family = Bounded(UNIFORM, 1.0, 0.0..=INFINITY);
    for code in ALL_CODES {
        let result = Coder::new(code).fit(&[0.5, 2.0, 0.1], &family);
        assert!(matches!(result, Err(Error::Density { index: 1, .. })), "{code}: {result:?}");
    }
}

#[test]
fn a_code_at_an_open_end_has_a_codelength() {
    let family = Bounded(POISSON, 1e6, 0.0..=INFINITY);
    for code in PAPER_CODES {
        let fit = Coder::new(code).fit(&[0.0; 3], &family).unwrap();
        // At a rate of 0, a count of 0 is certain.
        assert_close(fit.codelengths().unwrap()[0].alternative_bits, 0.0, 1e-6, code);
    }
}
