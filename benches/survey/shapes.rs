//! Panels that are hard on a search, against the standard case.

use mdl_fdr::Coder;
use rand::RngExt;
use rand_distr::Binomial;

use crate::common::markdown::{count, ratio, row, table, time};
use crate::common::panels::{self, Case, PER_FEATURE, Panel, absolute_t, own};
use crate::common::simulate::{ALL_CODES, CAUCHY, LAPLACE, OWN_NORMAL, Shape};
use crate::common::{best, sizes};

const HARD: [Case; 9] = [
    ("All null", |size| absolute_t(Shape::AllNull, 18.0, size)),
    ("Heavy ties", |size| absolute_t(Shape::Ties, 18.0, size)),
    ("Two rival peaks", |size| absolute_t(Shape::RivalPeaks, 18.0, size)),
    ("Three giant outliers", |size| absolute_t(Shape::Outliers, 18.0, size)),
    ("df 2", |size| absolute_t(Shape::Standard, 2.0, size)),
    ("df 1e5", |size| absolute_t(Shape::Standard, 1e5, size)),
    ("User's normal", |size| own(OWN_NORMAL, size)),
    ("User's Cauchy", |size| own(CAUCHY, size)),
    ("User's Laplace", |size| own(LAPLACE, size)),
];

/// As in a drug-safety database: risks from 1e-5 to 0.01, and about a million subjects an arm.
const LARGE_TABLES: Case = ("2×2 tables, 1e6 an arm", |size| {
    panels::margins(panels::draws(size, |effect, rng| {
        let risk = 10_f64.powf(rng.random_range(-5.0..-2.0));
        let [(x1, n1), (x2, n2)] = [risk * (0.1 * effect).exp(), risk].map(|risk| {
            let arm = rng.random_range(500_000..2_000_000);
            (rng.sample(Binomial::new(arm, risk).unwrap()), arm)
        });
        [x1, n1, x2, n2]
    }))
});

pub fn shapes() {
    for size in sizes(&[10_000, 100_000]) {
        table(&format!("Against the standard case at N = {}", count(size)), "Panel", ALL_CODES);
        let standard = each_code(&*panels::standard(size));
        row("Standard", standard.map(time));
        for (name, panel) in HARD.into_iter().chain(PER_FEATURE).chain([LARGE_TABLES]) {
            let seconds = each_code(&*panel(size));
            row(name, seconds.iter().zip(standard).map(|(hard, standard)| ratio(hard / standard)));
        }
    }
}

fn each_code(panel: &dyn Panel) -> [f64; 5] {
    ALL_CODES.map(|code| best(0.1, || panel.fit(&Coder::new(code))))
}
