//! Times this crate beside whichever peers are installed.

#[path = "../common/mod.rs"]
mod common;
mod designs;
mod peer;
mod shells;

use std::hint::black_box;

use common::markdown::{headings, ratio, row, table, time};
use common::simulate::{ALL_CODES, Shape, seeded};
use common::{best, files, panels, rank};
use mdl_fdr::reduce::{LinearModel, TTest};
use mdl_fdr::{Code, Coder, Family, NoncentralT};
use peer::{Language, Timing};

/// The seconds for which each side repeats each job.
const BUDGET: f64 = 1.0;

/// Each LFDR peer's language and job, and the most features that it is given.
const LFDR_PEERS: [(Language, &str, usize); 7] = [
    (Language::Python, "statsmodels", usize::MAX),
    (Language::R, "fdrtool", usize::MAX),
    (Language::R, "locfdr", usize::MAX),
    (Language::R, "qvalue", usize::MAX),
    (Language::R, "ashr", 10_000),
    (Language::R, "lfdr.mle", 10_000),
    (Language::R, "lfdr.mdl", 200),
];

fn main() {
    common::run(&[
        ("lfdr", lfdr),
        ("density", density),
        ("limma", limma),
        ("designs", designs::time_designs),
        ("command", shells::command),
        ("python", shells::python),
    ]);
}

fn lfdr() {
    let sizes = common::sizes(&[20, 200, 10_000, 1_000_000]);
    table("From t statistics to LFDRs", "Peer", headings(&sizes));
    let peers = LFDR_PEERS.map(|(language, job, most)| {
        let measure = |&size: &usize| {
            if size > most {
                return Err("not run");
            }
            language.time(job, &files::doubles(&panels::standard_t(size)), 18.0)
        };
        let timings: Vec<Timing> = sizes.iter().map(measure).collect();
        row(job, timings.iter().map(shown));
        timings
    });
    let fastest = |i: usize| {
        peers.iter().filter_map(|timings| timings[i].ok()).reduce(f64::min).ok_or("no peer")
    };

    table("Our time, and how many times faster than the fastest peer", "Code", headings(&sizes));
    let ours = ALL_CODES.map(|code| {
        let measure = |&size: &usize| {
            let panel = panels::standard(size);
            best(BUDGET, || panel.fit(&Coder::new(code)))
        };
        let seconds: Vec<f64> = sizes.iter().map(measure).collect();
        row(code, seconds.iter().enumerate().map(|(i, &ours)| against(ours, fastest(i))));
        (code, seconds)
    });

    table("The same estimator in LFDR.MLE", "Code", headings(&sizes));
    let [.., mle, mdl] = &peers;
    for (code, seconds) in ours {
        let (job, theirs) = match code {
            Code::ApproximateMixture => ("lfdr.mle", mle),
            Code::ExactMixture => ("lfdr.mdl", mdl),
            _ => continue,
        };
        let cells = seconds.iter().zip(theirs).map(|(&ours, &theirs)| against(ours, theirs));
        row(format!("{code} against {job}"), cells);
    }
}

fn density() {
    const SIZE: usize = 10_000;
    let columns = ["SciPy `nct.logpdf`", "`ln_density`", "`ln_ratios`"];
    table("The noncentral t density, per value", "df", columns);
    for df in [4.0, 18.0, 117.0] {
        let (t, mut out) = (Shape::Standard.t(SIZE, df, &mut seeded(1)), vec![0.0; SIZE]);
        let family = || NoncentralT::new(black_box(df), 1.0).unwrap();
        let scipy = Language::Python.time("scipy", &files::doubles(&t), df);
        let scipy = scipy.map(|seconds| seconds / SIZE as f64);
        let [single, bulk] = [
            best(BUDGET, || panels::one_by_one(&family(), &t, 3.0)),
            best(BUDGET, || family().ln_ratios(&t, black_box(&[3.0]), black_box(&mut out))),
        ]
        .map(|seconds| against(seconds / SIZE as f64, scipy));
        row(df, [shown(&scipy), single, bulk]);
    }
}

fn limma() {
    table("20,000 features by 100 samples to a ranked report", "Table", ["limma", "mdl-fdr"]);
    let (names, test) = (files::names(20_000), TTest::two_groups(0..50, 50..100).moderated());
    let groups = (0..100).map(|sample| Some(if sample < 50 { "case" } else { "control" }));
    let mut model = LinearModel::new().labels("group", groups).compare("group", "case", "control");
    for k in 1..=5 {
        model = model.numbers(&k.to_string(), (1..=100).map(|sample| f64::from(k * sample).sin()));
    }
    let model = model.moderated();
    for (label, missing) in [("Complete", 0.0), ("A tenth missing", 0.1)] {
        let cells = files::matrix(20_000, 100, missing);
        let limma = Language::R.time("limma", &files::doubles(&cells), 100.0);
        let reduce = || test.reduce(cells.chunks(100))?.named(&names);
        row(label, [shown(&limma), against(best(BUDGET, || rank(reduce())), limma)]);
        let limma = Language::R.time("limma.adjusted", &files::doubles(&cells), 100.0);
        let reduce = || model.reduce(cells.chunks(100))?.named(&names);
        let ours = against(best(BUDGET, || rank(reduce())), limma);
        row(format!("{label}, with 5 covariates"), [shown(&limma), ours]);
    }
}

fn shown(timing: &Timing) -> String {
    timing.map_or_else(str::to_owned, time)
}

/// Our time, and how many times faster that is than a peer's.
fn against(ours: f64, theirs: Timing) -> String {
    let faster = theirs.map(|theirs| format!(" ({})", ratio(theirs / ours)));
    time(ours) + &faster.unwrap_or_default()
}
