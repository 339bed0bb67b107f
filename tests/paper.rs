//! The paper's claims and equations.

mod common;

use std::f64::consts::LN_2;

use common::{
    ALL_CODES, CAUCHY, LEGAL_CODES, OWN_NORMAL, Own, Shape, assert_close, cases, draw_normal,
    draw_t, mean, seeded,
};
use mdl_fdr::{
    AbsoluteT, Code, Coder, Designs, Family, NoncentralT, Normal, Row, Verdict, information_bits,
};
use proptest::prelude::*;
use proptest::sample::select;
use rand::seq::SliceRandom;

/// The maximum-likelihood θ and the share of nulls, over all 2^N ways to call z scores null or not.
/// Given the assignment, θ is the mean of the alternatives.
fn enumerate_assignments(z: &[f64]) -> (f64, f64) {
    let fit = |assignment: u32| {
        let is_alternative = |j: usize| assignment >> j & 1 == 1;
        let theta = mean((0..z.len()).filter(|&j| is_alternative(j)).map(|j| z[j]));
        let term = |j| OWN_NORMAL.ln_density(z[j], if is_alternative(j) { theta } else { 0.0 });
        let share = 1.0 - f64::from(assignment.count_ones()) / z.len() as f64;
        ((0..z.len()).map(term).sum::<f64>(), theta, share)
    };
    let (_, theta, share) = (1..1 << z.len()).map(fit).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    (theta, share)
}

/// Asserts that feature `i` keeps its code when its statistic becomes `other`.
fn check_legal(stats: &[f64], designs: &(impl Designs + ?Sized), i: usize, other: f64) {
    let mut changed = stats.to_vec();
    changed[i] = other;
    for code in LEGAL_CODES {
        let [before, after] =
            [stats, &changed].map(|stats| Coder::new(code).fit(stats, designs).unwrap().rows()[i]);
        assert_close(after.theta, before.theta, 1e-7, format!("{code}, θ"));
        assert_close(after.null_proportion, before.null_proportion, 1e-7, format!("{code}, π0"));
    }
}

fn shapes() -> impl Strategy<Value = Shape> {
    select(&Shape::ALL[..])
}

fn replacements() -> impl Strategy<Value = f64> {
    prop_oneof![-8.0..8.0, select(vec![0.0, 15.0, -240.0, 1e6])]
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn theorem_5_and_corollary_6_agree_with_enumeration(z in proptest::collection::vec(-5.0..5.0, 2..11)) {
        let family = Normal::new(1.0)?;
        let (approximate, exact) = (Coder::approximate(&z, &family)?, Coder::exact(&z, &family)?);
        for i in 0..z.len() {
            let others = [&z[..i], &z[i + 1..]].concat();
            for (row, z) in [(approximate.rows()[i], &z), (exact.rows()[i], &others)] {
                let (theta, share) = enumerate_assignments(z);
                assert_close(row.theta, theta, 1e-8, "θ");
                assert_close(row.null_proportion, share, 1e-12, "π0");
            }
        }
    }

    #[test]
    fn a_statistic_has_no_say_in_its_own_code(shape in shapes(), size in 2..50_usize, other in replacements(), seed: u64) {
        let (t, i) = (shape.t(size, 12.0, &mut seeded(seed)), seed as usize % size);
        check_legal(&t, &AbsoluteT::new(12.0, 2.0)?, i, other);
        check_legal(&t, &NoncentralT::new(12.0, 2.0)?, i, other);
    }

    #[test]
    fn nor_in_a_large_panel(shape in shapes(), size in 1001..4000_usize, other in replacements(), seed: u64) {
        let (t, i) = (shape.t(size, 12.0, &mut seeded(seed)), seed as usize % size);
        check_legal(&t, &AbsoluteT::new(12.0, 2.0)?, i, other);
    }

    #[test]
    fn nor_for_a_users_family(shape in shapes(), size in 2..30_usize, other in replacements(), seed: u64) {
        // Its measured standard error, the averaged code's unit, depends on the statistic.
        let waiting = Own("exponential", |time, theta| -theta - time * (-theta).exp());
        let (x, i) = (shape.t(size, 12.0, &mut seeded(seed)), seed as usize % size);
        check_legal(&x, &OWN_NORMAL, i, other);
        check_legal(&x, &CAUCHY, i, other);
        let time = |x: &f64| x.abs() + 0.01;
        let times: Vec<f64> = x.iter().enumerate().map(|(j, x)| time(x) + 1e-3 * j as f64).collect();
        check_legal(&times, &waiting, i, time(&other));
    }

    #[test]
    fn permuting_features_permutes_rows(shape in shapes(), size in select(&[2, 7, 40, 1500][..]), seed: u64) {
        let mut rng = seeded(seed);
        let t = shape.t(size, 12.0, &mut rng);
        let design = |j: usize| AbsoluteT::two_sample(7, 5 + j % 3).unwrap();
        let mut order: Vec<usize> = (0..size).collect();
        let fit = |code, order: &[usize]| {
            let (t, families): (Vec<_>, Vec<_>) = order.iter().map(|&j| (t[j], design(j))).unzip();
            Coder::new(code).fit(&t, &families).unwrap()
        };
        let fits = ALL_CODES.map(|code| fit(code, &order));
        order.shuffle(&mut rng);
        for original in fits {
            for (row, &j) in fit(original.code(), &order).rows().iter().zip(&order) {
                let values = |row: &Row| [row.theta, row.null_proportion, row.information_bits, row.lfdr];
                for (found, expected) in values(row).into_iter().zip(values(&original.rows()[j])) {
                    assert_close(found, expected, 1e-7, original.code());
                }
            }
        }
    }
}

/// The others leave two mirror peaks of equal height, and the feature must not choose between them.
#[test]
fn a_statistic_does_not_break_a_tie_in_its_own_code() {
    for other in (-8..=8).map(|k| 2.5 * f64::from(k)) {
        for peak in [2.0, 3.0, 4.7, 11.0] {
            check_legal(&[0.0, peak, -peak, 0.5, -0.5], &Normal::new(1.0).unwrap(), 0, other);
            check_legal(&[0.0, peak, -peak], &NoncentralT::new(9.0, 1.0).unwrap(), 0, other);
            check_legal(&[0.0, 14.0, 14.0 + 2.0 * peak], &CAUCHY, 0, other);
        }
    }
}

/// The averaged code is a whole distribution, which θ and π0 only summarise. It integrates to 1
/// over the feature's own statistic only if it stays the same as that statistic moves.
#[test]
fn a_legal_code_is_a_distribution_of_its_own_statistic() {
    let family = Normal::new(1.0).unwrap();
    for size in [6, 1200] {
        let mut z = Shape::Standard.t(size, 1e6, &mut seeded(1));
        z[1] = 3.5;
        for code in LEGAL_CODES {
            let density = |step: i32| {
                z[0] = f64::from(step) / 2.0;
                let bits = Coder::new(code).fit(&z, &family).unwrap().rows()[0].information_bits;
                (family.ln_density(z[0], 0.0) - bits * LN_2).exp()
            };
            let total: f64 = (-90..=90).map(density).sum::<f64>() / 2.0;
            // The averaged code keeps a little of its mass for effects beyond this sum.
            let tolerance = if code == Code::Averaged { 3e-3 } else { 1e-7 };
            assert_close(total, 1.0, tolerance, format!("{code}, N = {size}"));
            assert!(total < 1.0 + 1e-7, "{code}, N = {size}: {total}");
        }
    }
}

#[test]
fn theorem_9_the_approximation_closes_in_as_features_are_added() {
    let family = AbsoluteT::new(18.0, 1.0).unwrap();
    for code in [Code::Exact, Code::ExactMixture] {
        let gaps = [30, 300, 3000, 30_000].map(|size| {
            mean((0..8).map(|seed| {
                let t = Shape::Standard.t(size, 18.0, &mut seeded(seed));
                let fit = Coder::new(code).fit(&t, &family).unwrap();
                mean(fit.rows().iter().map(|row| (row.theta - fit.theta()).abs()))
            }))
        });
        println!("{code}: mean gap in θ {gaps:?}");
        assert!(gaps.windows(2).all(|pair| pair[1] < pair[0] / 4.0), "{code}: {gaps:?}");
    }
}

/// The mean bits that a code spends on an alternative beyond what the true θ = 1 would, with `n`
/// subjects a group and every fourth of `size` features an alternative.
fn redundancy(code: Code, n: usize, size: usize, panels: usize) -> f64 {
    let (family, mut rng) = (AbsoluteT::two_sample(n, n).unwrap(), seeded(8));
    mean((0..panels).flat_map(|_| {
        let effect = |j| if j % 4 == 0 { family.scale() } else { 0.0 };
        let t: Vec<f64> = (0..size).map(|j| draw_t(effect(j), family.df(), &mut rng)).collect();
        let lengths = Coder::new(code).fit(&t, &family).unwrap().codelengths().unwrap();
        let excess = |(t, lengths): (f64, mdl_fdr::Codelengths)| {
            lengths.alternative_bits + family.ln_density(t, 1.0) / LN_2
        };
        t.into_iter().zip(lengths).step_by(4).map(excess).collect::<Vec<_>>()
    }))
}

#[test]
fn theorem_8_the_exact_code_is_universal_as_samples_grow() {
    let per_subject = [10, 100, 1000].map(|n| redundancy(Code::Exact, n, 20, 300) / n as f64);
    println!("excess bits per subject {per_subject:?}");
    assert!(per_subject.windows(2).all(|pair| 0.0 < pair[1] && pair[1] < pair[0] / 5.0));
    // Four other alternatives give θ a variance of a quarter, which costs half of that in nats.
    assert_close(1000.0 * per_subject[2], 0.125 / LN_2, 0.03, "excess bits");
}

#[test]
fn theorem_10_the_exact_mixture_is_universal_as_features_are_added() {
    let excess = [20, 200, 2000].map(|size| redundancy(Code::ExactMixture, 20, size, 200));
    println!("excess bits {excess:?}");
    assert!(excess.windows(2).all(|pair| pair[1].abs() < pair[0] / 4.0), "{excess:?}");
    assert!(excess[2].abs() < 0.005, "{excess:?}");
}

#[test]
fn misleading_evidence_is_as_rare_as_the_bound_says() {
    let family = AbsoluteT::new(10.0, 1.0).unwrap();
    for (code, effect) in LEGAL_CODES.into_iter().flat_map(|code| [(code, 0.0), (code, 2.0)]) {
        let mut rng = seeded(3);
        // Features 0 to 7 are null.
        let fits: Vec<_> = (0..600)
            .map(|_| {
                let draw = |j| draw_t(if j < 8 { 0.0 } else { effect }, 10.0, &mut rng);
                Coder::new(code).fit(&(0..12).map(draw).collect::<Vec<_>>(), &family).unwrap()
            })
            .collect();
        for bits in [1.0, 3.0, 5.0] {
            let verdicts =
                fits.iter().flat_map(|fit| fit.select(bits).unwrap().into_iter().take(8));
            let rate = mean(verdicts.map(|verdict| f64::from(verdict == Verdict::Alternative)));
            let bound = fits[0].misleading_evidence_bound(bits).unwrap();
            println!("{code}, other effects {effect}, {bits} bits: {rate:.4}");
            assert_eq!(bound, 0.5_f64.powf(bits));
            assert!(0.0 < rate && rate <= bound, "{code}: {rate} at {bits} bits");
        }
    }
}

/// A table has few outcomes, so the mean is an exact sum.
#[test]
fn e_values_have_null_mean_one() {
    for seed in 0..12 {
        let (mut x1, families) = Shape::ALL[seed % 9].tables(8, 30, &mut seeded(seed as u64));
        for code in LEGAL_CODES {
            let term = |count| {
                x1[0] = count as f64;
                let e_value = Coder::new(code).fit(&x1, &families).unwrap().e_values().unwrap()[0];
                families[0].ln_density(x1[0], 0.0).exp() * e_value
            };
            assert_close(families[0].support().map(term).sum(), 1.0, 1e-7, code);
        }
    }
}

#[test]
fn equations_5_and_8_to_10_hold_in_every_row() {
    let (family, t) =
        (AbsoluteT::two_sample(9, 9).unwrap(), Shape::Standard.t(40, 16.0, &mut seeded(5)));
    for code in ALL_CODES {
        let fit = Coder::new(code).fit(&t, &family).unwrap();
        let details = fit.codelengths().unwrap().into_iter().zip(fit.regrets().unwrap());
        for ((row, &t), (lengths, regret)) in fit.rows().iter().zip(&t).zip(details) {
            let check = |found, expected, what| {
                assert_close(found, expected, 1e-9, format!("{code}, {what}"))
            };
            let (pi0, bits) = (row.null_proportion, |theta| -family.ln_density(t, theta) / LN_2);
            let (null, alternative) = (lengths.null_bits, lengths.alternative_bits);
            check(null, bits(0.0), "L⁰");
            if code != Code::Averaged {
                check(alternative, bits(row.theta), "L†");
            }
            check(row.information_bits, alternative - null, "Δ");
            check(regret.null_bits, null - bits(regret.own_theta), "the null's regret");
            check(
                regret.alternative_bits,
                alternative - bits(regret.own_theta),
                "the code's regret",
            );

            let (eight, nine) = (alternative - (1.0 - pi0).log2(), null - pi0.log2());
            check(lengths.alternative_with_parameter_bits, eight, "equation (8)");
            check(lengths.null_with_parameter_bits, nine, "equation (9)");
            check(lengths.selection_bits, eight.min(nine), "the selection code");
            check(row.log_odds_bits(), eight - nine, "the log-odds");
            check(row.lfdr, 1.0 / (1.0 + 1.0 / (eight - nine).exp2()), "equation (10)");
            check(information_bits(row.lfdr, pi0).unwrap(), row.information_bits, "equation (5)");
        }
    }
}

#[test]
fn a_tiny_lfdr_keeps_its_digits() {
    let coder = Coder::new(Code::Approximate).theta(10.0..=10.0).null_proportion(0.5..=0.5);
    let fit = coder.fit(&[15.0, 0.0], &Normal::new(1.0).unwrap()).unwrap();
    assert_close(fit.rows()[0].lfdr / (-100.0_f64).exp(), 1.0, 1e-12, "the LFDR");
}

#[test]
fn selection_needs_the_threshold_in_either_direction() {
    use Verdict::{Alternative, Null, Undecided};
    // At θ = 2, Δ is 2 − 2z nats: 5.8, 1.4, −1.4 and −5.8 bits.
    let coder = Coder::new(Code::Exact).theta(2.0..=2.0);
    let fit = coder.fit(&[-1.0, 0.5, 1.5, 3.0], &Normal::new(1.0).unwrap()).unwrap();
    assert_eq!(fit.select(1.0).unwrap(), [Null, Null, Alternative, Alternative]);
    assert_eq!(fit.select(3.0).unwrap(), [Null, Undecided, Undecided, Alternative]);
    assert_eq!(fit.select(6.0).unwrap(), [Undecided; 4]);
}

#[test]
fn scoring_a_new_statistic_is_coding_it_by_the_others() {
    let (family, mut rng) = (NoncentralT::new(14.0, 2.0).unwrap(), seeded(6));
    let t = Shape::Standard.t(30, 14.0, &mut rng);
    for code in LEGAL_CODES {
        // Under correlation, one feature more would make each of the others count for less.
        let coder = Coder::new(code).correlation(0.0);
        let fit = coder.fit(&t, &family).unwrap();
        assert_eq!(fit.score(&[], &family).unwrap(), []);
        let new = [0; 5].map(|_| 3.0 * draw_normal(&mut rng));
        for (row, new) in fit.score(&new, &family).unwrap().into_iter().zip(new) {
            let joined = coder.fit(&[&t[..], &[new]].concat(), &family).unwrap();
            let expected = joined.rows()[t.len()];
            assert_close(row.theta, expected.theta, 1e-7, code);
            assert_close(row.information_bits, expected.information_bits, 1e-6, code);
            assert_close(row.lfdr, expected.lfdr, 1e-7, code);
        }
    }
}

/// The docs describe these, and the four codes must stay as the paper defines them.
#[test]
fn the_papers_codes_keep_their_weak_spots() {
    let noise = [0.3, 0.6, 1.0, 1.3, 1.7];
    let fit = Coder::approximate_mixture(&noise, &AbsoluteT::new(10.0, 1.0).unwrap()).unwrap();
    assert!(fit.rows().iter().all(|row| row.lfdr == 0.0));

    let lone: Vec<f64> = (0..19).map(|j| f64::from(j) / 19.0).chain([8.0]).collect();
    let fit = Coder::exact(&lone, &AbsoluteT::new(97.0, 1.0).unwrap()).unwrap();
    assert_eq!(fit.rows()[19].lfdr, 1.0);
}
