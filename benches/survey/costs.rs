//! The cost per feature of everything, in nanoseconds.

use std::fs::File;

use flate2::Compression;
use flate2::write::GzEncoder;
use mdl_fdr::plot::{self, Study};
use mdl_fdr::reduce::{self, Alternative, LinearModel, TTest};
use mdl_fdr::{Code, Coder};

use crate::common::markdown::{count, figure, headings, row, table};
use crate::common::panels::{self, Detail, PER_FEATURE, SHARED};
use crate::common::simulate::ALL_CODES;
use crate::common::{best, files, rank};

/// The samples of a raw table: two groups of ten.
const SAMPLES: usize = 20;

fn sizes() -> Vec<usize> {
    crate::common::sizes(&[20, 300, 10_000, 1_000_000])
}

fn cost<T>(size: usize, work: impl FnMut() -> T) -> String {
    figure(best(0.05, work) * 1e9 / size as f64)
}

/// Prints a table with a column for each size, from the named `costs` at each.
fn by_size(title: &str, costs: impl Fn(usize) -> Vec<(&'static str, String)>) {
    let columns: Vec<_> = sizes().into_iter().map(costs).collect();
    table(&format!("{title}, ns a feature"), "Job", headings(&sizes()));
    for (i, (name, _)) in columns[0].iter().enumerate() {
        row(name, columns.iter().map(|column| &column[i].1));
    }
}

pub fn fits() {
    for size in sizes() {
        table(&format!("Fits at N = {}, ns a feature", count(size)), "Panel", ALL_CODES);
        for (name, panel) in SHARED.into_iter().chain(PER_FEATURE) {
            let panel = panel(size);
            row(name, ALL_CODES.map(|code| cost(size, || panel.fit(&Coder::new(code)))));
        }
    }
}

pub fn details() {
    let columns = ["regrets", "codelengths", "effects", "score, averaged", "score, mixture"];
    for size in sizes() {
        table(&format!("Details at N = {}, ns a feature", count(size)), "Panel", columns);
        for (name, panel) in SHARED.into_iter().chain(PER_FEATURE) {
            let panel = panel(size);
            let [averaged, mixture] =
                [Code::Averaged, Code::ApproximateMixture].map(|code| panel.fit(&Coder::new(code)));
            let asked = [Detail::Regrets, Detail::Codelengths, Detail::Effects, Detail::Score]
                .map(|detail| (&averaged, detail));
            let asked = asked.into_iter().chain([(&mixture, Detail::Score)]);
            row(name, asked.map(|(fit, detail)| cost(size, || panel.ask(fit, detail))));
        }
    }
}

pub fn decisions() {
    by_size("Decisions", |size| {
        let fit = panels::standard(size).fit(&Coder::default());
        vec![
            ("select", cost(size, || fit.select(3.0).unwrap())),
            ("q_values", cost(size, || fit.q_values().unwrap())),
            ("discoveries", cost(size, || fit.discoveries(0.1).unwrap())),
            ("e_values", cost(size, || fit.e_values().unwrap())),
            ("e_bh", cost(size, || fit.e_bh(0.1).unwrap())),
            ("null_proportion_interval", cost(size, || fit.null_proportion_interval(0.9).unwrap())),
        ]
    });
}

pub fn reductions() {
    by_size("From raw input to a ranked report", |size| {
        let [complete, holed] = [0.0, 0.1].map(|missing| files::matrix(size, SAMPLES, missing));
        let raw =
            |test: &TTest, cells: &[f64]| cost(size, || rank(test.reduce(cells.chunks(SAMPLES))));
        let (pooled, welch) = (TTest::two_groups(0..10, 10..20), TTest::welch(0..10, 10..20));
        let centred: Vec<f64> = complete.iter().map(|cell| cell - 8.0).collect();

        let (t, z) = (panels::standard_t(size), panels::z(size));
        let (squares, tables) = (panels::chi_squares(size), panels::tables(size));
        let of_t = || reduce::t_statistics(&t, &[18.0]);
        let tests = of_t().and_then(|reduction| reduction.tests()).unwrap();
        let p: Vec<f64> = tests.iter().flatten().map(|test| test.p_value).collect();
        let errors: Vec<f64> = (0..size).map(|i| 0.5 + i as f64 / size as f64).collect();
        let times_errors = |ratios: &[f64]| -> Vec<f64> {
            ratios.iter().zip(&errors).map(|(ratio, error)| ratio * error).collect()
        };
        let (normal, student) = (times_errors(&z), times_errors(&t));
        let estimates = || reduce::estimates(&normal, &errors, None);
        let levels: Vec<f64> = (0..size).map(|i| (i as f64).sin()).collect();
        let groups = |count: usize| {
            LinearModel::new()
                .labels("group", (0..SAMPLES).map(move |i| Some((i * count / SAMPLES).to_string())))
        };
        let adjusted = groups(2).numbers("age", (0..SAMPLES).map(|i| i % 7)).test("group");
        let several = groups(4).test("group");
        let given = |reduce: &dyn Fn() -> _| cost(size, || rank(reduce()));
        vec![
            ("Two groups of 10", raw(&pooled, &complete)),
            ("Two groups, a tenth missing", raw(&pooled, &holed)),
            ("Moderated", raw(&pooled.clone().moderated(), &complete)),
            ("Moderated, a tenth missing", raw(&pooled.clone().moderated(), &holed)),
            ("Transformed", raw(&pooled.clone().log_transform(), &complete)),
            ("Welch", raw(&welch, &complete)),
            ("Welch, a tenth missing", raw(&welch, &holed)),
            ("Paired", raw(&TTest::paired(0..10, 10..20), &complete)),
            ("One sample", raw(&TTest::one_sample(0..10), &centred)),
            ("t", given(&of_t)),
            ("t, signed", given(&|| Ok(of_t()?.alternative(Alternative::Signed)))),
            ("t, one-sided", given(&|| Ok(of_t()?.alternative(Alternative::Greater)))),
            ("t and sizes", given(&|| reduce::two_sample_t_statistics(&t, &[10.0], &[10.0]))),
            ("z", given(&|| reduce::z_scores(&z))),
            ("χ²", given(&|| reduce::chi_squares(&squares, &[1.0]))),
            ("p", given(&|| reduce::p_values(&p))),
            ("One-sided p", given(&|| reduce::one_sided_p_values(&p))),
            ("Estimates", given(&estimates)),
            ("Estimates and df", given(&|| reduce::estimates(&student, &errors, Some(&[18.0])))),
            ("Counts", given(&|| reduce::counts(tables.iter().copied()))),
            ("Adjusted for age", given(&|| adjusted.reduce(complete.chunks(SAMPLES)))),
            ("Adjusted, a tenth missing", given(&|| adjusted.reduce(holed.chunks(SAMPLES)))),
            ("F of four groups", given(&|| several.reduce(complete.chunks(SAMPLES)))),
            ("F, a tenth missing", given(&|| several.reduce(holed.chunks(SAMPLES)))),
            ("p and a covariate", given(&|| reduce::p_values(&p)?.covariate("", &levels))),
            ("Estimates and a covariate", given(&|| estimates()?.covariate("", &levels))),
            ("Estimates, a least effect", given(&|| estimates()?.min_effect(0.5))),
            (
                "Counts, a least effect",
                given(&|| reduce::counts(tables.iter().copied())?.min_effect(0.5)),
            ),
        ]
    });
}

pub fn reports() {
    by_size("Reports and figures", |size| {
        let reduction = reduce::t_statistics(&panels::standard_t(size), &[18.0]).unwrap();
        let reduction = reduction.named(files::names(size)).unwrap();
        let reports = [Code::Averaged, Code::Approximate, Code::Exact]
            .map(|code| reduction.report(&Coder::new(code)).unwrap());
        let [study, approximate, exact] = reports.each_ref().map(|r| Study::new("", r).unwrap());
        let ([report, ..], pair) = (&reports, [(&approximate, &exact)]);
        vec![
            ("ranked", cost(size, || report.ranked())),
            ("Display", cost(size, || report.to_string())),
            ("JSON", cost(size, || serde_json::to_vec(report).unwrap())),
            ("Study::new", cost(size, || Study::new("", report).unwrap())),
            ("evidence", cost(size, || plot::evidence(&study))),
            ("volcano", cost(size, || plot::volcano(&study))),
            ("histogram", cost(size, || plot::histogram(&study).unwrap())),
            (
                "information_and_regret",
                cost(size, || plot::information_and_regret(&study).unwrap()),
            ),
            (
                "approximate_against_exact",
                cost(size, || plot::approximate_against_exact(&pair).unwrap()),
            ),
            ("log_odds", cost(size, || plot::log_odds(&[&study]).unwrap())),
        ]
    });
}

pub fn commands() {
    by_size("The command, from file to file", |size| {
        let (t, tables) = (panels::standard_t(size), panels::tables(size));
        let stats = files::csv("stats.csv", "feature,t,df", t.iter().map(|t| format!("{t},18")));
        let (counts, packed) = (files::counts(&tables), files::scratch("stats.csv.gz"));
        let mut packer = GzEncoder::new(File::create(&packed).unwrap(), Compression::default());
        std::io::copy(&mut File::open(&stats).unwrap(), &mut packer)
            .and_then(|_| packer.finish())
            .unwrap();

        let groups = (0..SAMPLES).map(|sample| if sample < 10 { "a" } else { "b" }.to_owned());
        let sheet = files::csv("sheet.csv", "sample,group", groups);
        let cells = files::matrix(size, SAMPLES, 0.0);
        let line =
            |row: &[f64]| row.iter().map(|x| format!("{x:.4}")).collect::<Vec<_>>().join(",");
        let header = format!("feature,{}", files::names(SAMPLES).join(","));
        let data = files::csv("data.csv", &header, cells.chunks(SAMPLES).map(line));

        let (run, directory) =
            (|line: &[&str]| cost(size, || files::command(line)), files::scratch("figures"));
        vec![
            ("compare", run(&["compare", &data, "--groups", &sheet, "--case=a", "--control=b"])),
            ("stats", run(&["stats", &stats])),
            ("stats, gzipped", run(&["stats", &packed])),
            ("stats --format json", run(&["stats", &stats, "--format", "json"])),
            ("stats --figures", run(&["stats", &stats, "--figures", &directory])),
            ("counts", run(&["counts", &counts])),
            ("counts --figures", run(&["counts", &counts, "--figures", &directory])),
        ]
    });
}
