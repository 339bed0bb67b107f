//! The paper's four codes against tables found by exhaustive search.

mod common;

use std::collections::HashMap;
use std::path::Path;

use common::{assert_close, bundled, columns, shared};
use mdl_fdr::*;

type Table = HashMap<String, Vec<f64>>;

const CODES: [(Code, &str); 4] = [
    (Code::Approximate, "approximate"),
    (Code::Exact, "exact"),
    (Code::ApproximateMixture, "mixture_approximate"),
    (Code::ExactMixture, "mixture_exact"),
];

fn check(name: &str, table: &Table, stats: &[f64], families: &[impl Family]) {
    for (code, prefix) in CODES {
        for coder in [Coder::new(code), Coder::new(code).plain()] {
            let fit = coder.fit(stats, families).unwrap();
            for (i, (row, regret)) in fit.rows().iter().zip(fit.regrets().unwrap()).enumerate() {
                let place = format!("{name}, feature {i}, {coder:?}");
                let expected = |column: &str| table[&format!("{prefix}_{column}")][i];
                for (found, column) in
                    [(row.theta, "theta"), (row.null_proportion, "pi0"), (row.lfdr, "lfdr")]
                {
                    assert_close(
                        found - expected(column),
                        0.0,
                        1e-7,
                        format!("{column} of {place}"),
                    );
                }
                let (information, own) = (expected("information"), table["own_information"][i]);
                assert_close(row.information_bits, information, 1e-6, &place);
                assert_close(regret.alternative_bits, information - own, 1e-6, &place);
                assert_close(regret.null_bits, -own, 1e-6, &place);
                // The tables give θ̂ = 0 for a peak nearer to the null than their first grid point.
                if own != 0.0 {
                    assert_close(
                        regret.own_theta,
                        table["own_theta"][i],
                        1e-7,
                        format!("θ̂ of {place}"),
                    );
                }
            }
        }
    }
}

/// Checks every table in a directory, and tells how many there were.
fn check_directory(directory: &Path) -> usize {
    let paths: Vec<_> = directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    for path in &paths {
        let (name, table) = (path.file_name().unwrap().to_str().unwrap(), columns(path));
        let features = 0..table["own_theta"].len();
        let count = |column: &str, i: usize| table[column][i] as u64;
        let sizes = |i| (count("m", i) as usize, count("n", i) as usize);
        if name.starts_with("absolute_t") {
            let families = features.map(sizes).map(|(m, n)| AbsoluteT::two_sample(m, n).unwrap());
            check(name, &table, &table["t"], &families.collect::<Vec<_>>());
        } else if name.starts_with("noncentral_t") {
            let families = features.map(sizes).map(|(m, n)| NoncentralT::two_sample(m, n).unwrap());
            check(name, &table, &table["t"], &families.collect::<Vec<_>>());
        } else {
            let family = |i| {
                ConditionalBinomial::new(
                    count("n1", i),
                    count("n2", i),
                    count("x1", i) + count("x2", i),
                )
            };
            check(
                name,
                &table,
                &table["x1"],
                &features.map(|i| family(i).unwrap()).collect::<Vec<_>>(),
            );
        }
    }
    paths.len()
}

#[test]
fn the_bundled_tables_are_reproduced() {
    assert_eq!(check_directory(&bundled("tests/reference/codes")), 15);
}

#[test]
#[ignore = "needs ProData"]
fn the_tables_with_prodata_are_reproduced() {
    assert!(check_directory(&shared("reference/codes")) > 15);
}

#[test]
#[ignore = "needs ProData"]
fn the_estimators_of_lfdr_mle_are_reproduced() {
    let exact = || Coder::new(Code::ExactMixture);
    let estimators = [
        ("mle", Coder::new(Code::ApproximateMixture)),
        ("mdl", exact()),
        ("l1o", exact().pool_null_proportion()),
        ("lho", exact().pool_null_proportion().leave_out(0.5)),
    ];
    for (group, size) in [("her2", 55), ("erpr", 35)] {
        let table = columns(&shared(&format!("reference/peers/lfdr_prodata_{group}.csv")));
        for (name, coder) in &estimators {
            let fit = coder.fit(&table["t"], &AbsoluteT::two_sample(size, 64).unwrap()).unwrap();
            for (row, &expected) in fit.rows().iter().zip(&table[*name]) {
                assert_close(row.lfdr, expected, 1e-3, format!("{name} on {group}"));
            }
        }
    }
}
