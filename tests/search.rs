//! The fast search against the plain path, and against a dense grid of the tests' own.

mod common;

use common::*;
use mdl_fdr::*;
use proptest::prelude::*;
use proptest::sample::select;

fn ratio(family: &impl Family, stat: f64, theta: f64) -> f64 {
    family.ln_density(stat, theta.clamp(-1e30, 1e30)) - family.ln_density(stat, family.null())
}

/// A code's objective straight from the paper, given each feature's ℓ and weight.
fn objective(code: Code, ratios: impl Iterator<Item = (f64, f64)>, pi0: f64) -> f64 {
    let term = |ratio: f64| match code {
        Code::Approximate | Code::Exact => ratio.max(0.0),
        _ => {
            let (null, alternative) = (pi0.ln(), (1.0 - pi0).ln() + ratio);
            null.max(alternative) + (-(null - alternative).abs()).exp().ln_1p()
        }
    };
    ratios.filter(|&(_, weight)| weight > 0.0).map(|(ratio, weight)| weight * term(ratio)).sum()
}

/// Asserts that two rows agree, or else that they are rival optima of the same objective.
fn assert_agree(fast: Row, plain: Row, objective: impl Fn(Row) -> f64, place: String) {
    let close = |a: f64, b: f64| a == b || (a - b).abs() <= 1e-8 * a.abs().min(b.abs()).max(1.0);
    if close(fast.theta, plain.theta) && close(fast.null_proportion, plain.null_proportion) {
        assert_close(fast.lfdr, plain.lfdr, 1e-8, &place);
        assert_close(fast.information_bits, plain.information_bits, 1e-6, &place);
    } else {
        let place = format!("{place}: {fast:?} against {plain:?}");
        // Away from a true tie the objective is too flat to tell an imprecise answer by.
        let is_near = close(fast.theta / 100.0, plain.theta / 100.0);
        let beside = |step: f64| {
            let mut row = plain;
            row.theta += step * plain.theta.abs().max(1.0);
            objective(plain) - objective(row)
        };
        let is_flat = objective(plain) < 0.1 || beside(-1e-3).min(beside(1e-3)) < 1e-9;
        assert!(!is_near || is_flat, "imprecise at {place}");
        assert_close(objective(fast), objective(plain), 1e-10, place);
    }
}

/// Compares a coder with its plain self. `share` is what it leaves out of each feature.
fn check_fast_path(coder: &Coder, share: f64, stats: &[f64], designs: &(impl Designs + ?Sized)) {
    let [fast, plain] =
        [coder.clone(), coder.clone().plain()].map(|coder| coder.fit(stats, designs).unwrap());
    for (i, (&fast, &plain)) in fast.rows().iter().zip(plain.rows()).enumerate() {
        let value = |row: Row| {
            let weighted = |j| {
                (
                    ratio(designs.family(j), stats[j], row.theta),
                    if j == i { 1.0 - share } else { 1.0 },
                )
            };
            objective(coder.code(), (0..stats.len()).map(weighted), row.null_proportion)
        };
        assert_agree(fast, plain, value, format!("feature {i} of {}, {coder:?}", stats.len()));
    }
}

fn check_all_codes(stats: &[f64], designs: &(impl Designs + ?Sized)) {
    for code in ALL_CODES {
        let share = f64::from(matches!(code, Code::Exact | Code::ExactMixture));
        check_fast_path(&Coder::new(code), share, stats, designs);
    }
}

/// No θ on a dense grid, nor any feature's own statistic taken as θ, beats the optimum found.
fn check_against_grid(stats: &[f64], designs: &(impl Designs + ?Sized)) {
    let ratios = |theta: f64| -> Vec<f64> {
        (0..stats.len()).map(|j| ratio(designs.family(j), stats[j], theta)).collect()
    };
    let value =
        |code, ratios: &[f64], pi0| objective(code, ratios.iter().map(|&ratio| (ratio, 1.0)), pi0);
    let found = [Code::Approximate, Code::ApproximateMixture].map(|code| {
        let fit = Coder::new(code).fit(stats, designs).unwrap();
        (code, value(code, &ratios(fit.theta()), fit.null_proportion()), fit.theta())
    });
    let grid = (-700..=700).map(|k| (f64::from(k) / 50.0).sinh()).chain(stats.iter().copied());
    for theta in grid.filter(|theta| designs.family(0).range().contains(theta)) {
        let ratios = ratios(theta);
        for (code, best, at) in found {
            let proportions = if code == Code::Approximate {
                &[0.5][..]
            } else {
                &[0.0, 0.2, 0.5, 0.7, 0.8, 0.9, 0.97]
            };
            for &pi0 in proportions {
                let rival = value(code, &ratios, pi0);
                assert!(
                    rival <= best + 1e-9 * (1.0 + best),
                    "{code}: {rival} at {theta} beats {best} at {at}"
                );
            }
        }
    }
}

fn shapes() -> impl Strategy<Value = Shape> {
    select(&Shape::ALL[..])
}

fn dfs() -> impl Strategy<Value = f64> {
    select(&[1.0, 2.0, 4.0, 18.0, 1e5][..])
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn fast_is_plain_on_small_t_panels(shape in shapes(), df in dfs(), size in 2..60_usize, seed: u64) {
        let stats = shape.t(size, df, &mut seeded(seed));
        check_all_codes(&stats, &AbsoluteT::new(df, 1.0).unwrap());
        check_all_codes(&stats, &NoncentralT::new(df, 2.5).unwrap());
    }

    #[test]
    fn fast_is_plain_with_a_design_per_feature(shape in shapes(), size in 2..40_usize, seed: u64) {
        let mut rng = seeded(seed);
        let stats = shape.t(size, 10.0, &mut rng);
        let sizes: Vec<_> = (0..size).map(|i| AbsoluteT::two_sample(2 + i % 7, 3 + i * i % 90).unwrap()).collect();
        check_all_codes(&stats, &sizes);
        let errors: Vec<_> = (0..size).map(|_| Normal::new((2.0 * draw_normal(&mut rng)).exp()).unwrap()).collect();
        check_all_codes(&stats, &errors);
        check_against_grid(&stats, &errors);
    }

    #[test]
    fn fast_is_plain_on_tables(shape in shapes(), largest in select(&[4_u64, 30, 300, 20_000][..]), size in 2..25_usize, seed: u64) {
        let (stats, families) = shape.tables(size, largest, &mut seeded(seed));
        check_all_codes(&stats, &families);
        check_against_grid(&stats, &families);
    }

    #[test]
    fn fast_is_plain_for_a_users_family(shape in shapes(), family in select(&[OWN_NORMAL, CAUCHY, LAPLACE][..]), size in 2..30_usize, seed: u64) {
        let stats = shape.t(size, 3.0, &mut seeded(seed));
        check_all_codes(&stats, &family);
        check_against_grid(&stats, &family);
    }

    #[test]
    fn fast_is_plain_under_every_option(shape in shapes(), code in select(&[Code::Exact, Code::ExactMixture][..]), size in 2..40_usize, share in 0.05..1.0, seed: u64) {
        let (stats, family) = (shape.t(size, 8.0, &mut seeded(seed)), NoncentralT::new(8.0, 1.0).unwrap());
        let coder = || Coder::new(code);
        check_fast_path(&coder().leave_out(share), share, &stats, &family);
        let restricted = [
            coder().pool_null_proportion(),
            coder().theta(0.5..=2.5),
            coder().theta(-1.0..=f64::INFINITY).null_proportion(0.3..=0.9),
            coder().theta(2.0..=2.0),
            coder().null_proportion(share..=share),
            coder().null_proportion(0.0..=0.0),
        ];
        for coder in restricted {
            check_fast_path(&coder, 1.0, &stats, &family);
        }
    }

    #[test]
    fn no_theta_on_a_dense_grid_beats_the_optimum(shape in shapes(), df in dfs(), size in 1..60_usize, seed: u64) {
        let stats = shape.t(size, df, &mut seeded(seed));
        check_against_grid(&stats, &AbsoluteT::new(df, 1.0).unwrap());
        check_against_grid(&stats, &NoncentralT::new(df, 1.0).unwrap());
        let squares: Vec<f64> = stats.iter().map(|t| t * t + 1e-9).collect();
        check_against_grid(&squares, &NoncentralChiSquare::new(df.min(4.0)).unwrap());
    }
}

/// Checks a large fit at its extreme features and some others, each against a plain refit.
fn check_sample(stats: &[f64], family: &impl Family, samples: usize) {
    let mut order: Vec<usize> = (0..stats.len()).collect();
    order.sort_by(|&a, &b| family.fold(stats[a]).total_cmp(&family.fold(stats[b])));
    let ranks =
        (0..samples).map(|k| stats.len() - 1 - (stats.len() - 1) * k.pow(3) / (samples - 1).pow(3));
    for (exact, approximate) in
        [(Code::Exact, Code::Approximate), (Code::ExactMixture, Code::ApproximateMixture)]
    {
        let fit = Coder::new(exact).fit(stats, family).unwrap();
        for i in ranks.clone().map(|rank| order[rank]) {
            let others = [&stats[..i], &stats[i + 1..]].concat();
            let plain = Coder::new(approximate).plain().fit(&others, family).unwrap();
            let value = |row: Row| {
                objective(
                    exact,
                    others.iter().map(|&stat| (ratio(family, stat, row.theta), 1.0)),
                    row.null_proportion,
                )
            };
            assert_agree(
                fit.rows()[i],
                plain.score(&[stats[i]], family).unwrap()[0],
                value,
                format!("{exact}, feature {i}"),
            );
        }
    }
    for code in [Code::Approximate, Code::ApproximateMixture, Code::Averaged] {
        check_fast_path(&Coder::new(code), 0.0, stats, family);
    }
}

proptest! {
    #![proptest_config(cases(18))]

    #[test]
    fn fast_is_plain_where_bins_stand_for_features(shape in shapes(), df in dfs(), size in 400..4000_usize, kind in 0..4, seed: u64) {
        let stats = shape.t(size, df, &mut seeded(seed));
        match kind {
            0 => check_sample(&stats, &AbsoluteT::new(df, 1.0).unwrap(), 16),
            1 => check_sample(&stats, &NoncentralT::new(df, 3.0).unwrap(), 16),
            2 => check_sample(&shape.t(size, 1e9, &mut seeded(seed)), &AbsoluteNormal::new(1.0).unwrap(), 16),
            _ => {
                let squares: Vec<f64> = shape.t(size / 2, 1e9, &mut seeded(seed)).iter().map(|z| z * z + 1e-9).collect();
                check_sample(&squares, &NoncentralChiSquare::new(1.0).unwrap(), 8);
            }
        }
    }
}

#[test]
fn a_likelihood_that_is_straight_on_one_side_is_searched_at_its_own_scale() {
    check_against_grid(&[-0.88, -0.43, -0.08], &LAPLACE);
}

#[test]
fn a_limit_that_gains_nothing_leaves_the_null_in_place() {
    let (stats, families) = Shape::Sparse.tables(10, 4, &mut seeded(4_789_836_783_141_312_471));
    let row = Coder::exact_mixture(&stats, &families).unwrap().rows()[3];
    assert_eq!((row.theta, row.null_proportion, row.information_bits), (0.0, 1.0, 0.0));
}

#[test]
fn fast_is_plain_against_a_nearby_null() {
    let stats = Shape::Standard.t(600, 18.0, &mut seeded(4));
    for code in ALL_CODES {
        let coder = Coder::new(code).null(1.9);
        let [fast, plain] = [coder.clone(), coder.plain()]
            .map(|coder| coder.fit(&stats, &AbsoluteT::new(18.0, 1.0).unwrap()).unwrap());
        for (fast, plain) in fast.rows().iter().zip(plain.rows()) {
            assert_close(fast.theta, plain.theta, 1e-8, code);
            assert_close(fast.lfdr, plain.lfdr, 1e-8, code);
        }
    }
}

#[test]
fn fast_is_plain_on_sampled_features_of_a_hundred_thousand() {
    for shape in [Shape::Standard, Shape::AllNull, Shape::RivalPeaks] {
        check_sample(
            &shape.t(100_000, 18.0, &mut seeded(3)),
            &AbsoluteT::new(18.0, 1.0).unwrap(),
            4,
        );
    }
}
