//! The families against 20-digit tables, and against the laws of probability.

mod common;

use common::{assert_close, bundled, columns};
use mdl_fdr::*;

/// Checks both the single and the bulk path on every row of a table.
fn check_table<F: Family>(name: &str, case: impl Fn(&dyn Fn(&str) -> f64) -> (F, f64, f64)) {
    let table = columns(&bundled(&format!("tests/reference/densities/{name}.csv")));
    assert!(table["ln_density"].len() >= 300);
    for (i, &expected) in table["ln_density"].iter().enumerate() {
        let (family, stat, theta) = case(&|column| table[column][i]);
        let place = format!("{name}, line {}", i + 2);
        assert_close(family.ln_density(stat, theta), expected, 1e-12, &place);
        let mut ratio = [0.0];
        family.ln_ratios(&[stat], &[theta], &mut ratio);
        assert_close(ratio[0], table["ln_ratio"][i], 1e-11, format!("ratio of {place}"));
    }
}

#[test]
fn noncentral_t_matches_its_table() {
    check_table("noncentral_t", |at| {
        (NoncentralT::new(at("df"), 1.0).unwrap(), at("t"), at("ncp"))
    });
}

#[test]
fn absolute_t_matches_its_table() {
    check_table("absolute_t", |at| (AbsoluteT::new(at("df"), 1.0).unwrap(), -at("t"), at("ncp")));
}

#[test]
fn conditional_binomial_matches_its_table() {
    check_table("conditional_binomial", |at| {
        let total = at("x1") + at("x2");
        let family = ConditionalBinomial::new(at("n1") as u64, at("n2") as u64, total as u64);
        (family.unwrap(), at("x1"), at("theta"))
    });
}

#[test]
fn noncentral_chi_square_matches_its_table() {
    check_table("noncentral_chi_square", |at| {
        (NoncentralChiSquare::new(at("df")).unwrap(), at("x"), at("ncp"))
    });
}

#[test]
fn noncentral_f_and_its_tail_match_their_table() {
    check_table("noncentral_f", |at| {
        let family = NoncentralF::new(at("df1"), at("df2")).unwrap();
        let p = family.p_value(at("f"), reduce::Alternative::TwoSided).unwrap();
        assert!(
            p < 1e-300 && at("p") < 1e-300 || (p / at("p") - 1.0).abs() < 1e-11,
            "{family:?} at {}: {p}",
            at("f")
        );
        (family, at("f"), at("ncp"))
    });
}

/// The trapezoid rule in ln |stat|, over the signs given.
fn mass(family: &impl Family, theta: f64, signs: &[f64]) -> f64 {
    let sizes = (-8000..8000).map(|i| (f64::from(i) / 100.0).exp());
    let terms = sizes.flat_map(|size| signs.iter().map(move |sign| (sign * size, size)));
    terms.map(|(stat, size)| family.ln_density(stat, theta).exp() * size / 100.0).sum()
}

#[test]
fn every_density_integrates_to_one() {
    for (df, theta) in [(1.0, 0.0), (0.7, 1.5), (4.0, 3.0), (75.5, 0.4), (1e9, 2.0)] {
        let masses = [
            mass(&NoncentralT::new(df, 2.0).unwrap(), -theta, &[-1.0, 1.0]),
            mass(&AbsoluteT::new(df, 2.0).unwrap(), theta, &[1.0]),
            mass(&Normal::new(2.0).unwrap(), theta, &[-1.0, 1.0]),
            mass(&AbsoluteNormal::new(2.0).unwrap(), theta, &[1.0]),
            mass(&NoncentralChiSquare::new(df.min(200.0)).unwrap(), 30.0 * theta, &[1.0]),
            mass(&NoncentralF::new(3.0, df.clamp(2.0, 200.0)).unwrap(), 200.0 * theta, &[1.0]),
        ];
        for (i, mass) in masses.into_iter().enumerate() {
            assert_close(mass, 1.0, 1e-11, format!("family {i} at df {df}"));
        }
    }
    for (n1, n2, total) in [(1, 1, 1), (80, 75, 33), (900, 4000, 2000), (90_000, 80_000, 70_000)] {
        let family = ConditionalBinomial::new(n1, n2, total).unwrap();
        for theta in [f64::NEG_INFINITY, -0.4, 0.0, 800.0] {
            let mass = family.support().map(|x1| family.ln_density(x1 as f64, theta).exp()).sum();
            assert_close(mass, 1.0, 1e-12, format!("{family:?} at {theta}"));
        }
    }
}

#[test]
fn the_bulk_path_matches_the_single_one() {
    let stats: Vec<f64> = (0..37).map(f64::from).collect();
    let thetas: Vec<f64> = (0..19).map(|k| f64::from(k) * 0.7 - 3.0).collect();
    let families: [&dyn Family; 7] = [
        &NoncentralT::new(3.3, 1.5).unwrap(),
        &AbsoluteT::new(18.0, 1.5).unwrap(),
        &Normal::new(1.5).unwrap(),
        &AbsoluteNormal::new(1.5).unwrap(),
        &NoncentralChiSquare::new(2.0).unwrap(),
        &ConditionalBinomial::new(50, 60, 40).unwrap(),
        &ConditionalBinomial::new(2000, 90_000, 1500).unwrap(),
    ];
    for (i, family) in families.into_iter().enumerate() {
        let thetas: Vec<f64> =
            thetas.iter().copied().filter(|theta| family.range().contains(theta)).collect();
        let mut bulk = vec![0.0; stats.len() * thetas.len()];
        family.ln_ratios(&stats, &thetas, &mut bulk);
        for (row, &theta) in bulk.chunks(stats.len()).zip(&thetas) {
            for (&ratio, &stat) in row.iter().zip(&stats) {
                let single = family.ln_density(stat, theta) - family.ln_density(stat, 0.0);
                assert_close(ratio, single, 1e-12, format!("family {i} at {stat}, {theta}"));
            }
        }
    }
}

#[test]
fn tails_are_sums_of_probabilities() {
    for (n1, n2, total) in [(1, 1, 0), (10, 10, 10), (80, 80, 33), (7, 300, 150)] {
        let family = ConditionalBinomial::new(n1, n2, total).unwrap();
        let mass = |x1: u64| family.ln_density(x1 as f64, 0.0).exp();
        for x1 in family.support() {
            let sum = |keep: &dyn Fn(u64) -> bool| {
                family.support().filter(|&x| keep(x)).map(mass).sum::<f64>()
            };
            assert_close(family.lower_tail(x1) / sum(&|x| x <= x1), 1.0, 1e-12, x1);
            assert_close(family.upper_tail(x1) / sum(&|x| x >= x1), 1.0, 1e-12, x1);
            let unlikely = sum(&|x| mass(x) <= mass(x1) * (1.0 + 1e-10));
            assert_close(family.two_sided(x1) / unlikely, 1.0, 1e-12, x1);
        }
    }
}
