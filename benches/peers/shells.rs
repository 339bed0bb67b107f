//! The command and the Python package beside their peers, with every core for both sides.

use mdl_fdr::{Coder, reduce};

use crate::common::markdown::{figure, ratio, row, table, time};
use crate::common::{best, files, panels};
use crate::peer::Language::ThreadedPython;
use crate::{BUDGET, against, shown};

const ROWS: usize = 1_000_000;

fn p_values() -> Vec<f64> {
    let tests = reduce::z_scores(&panels::z(ROWS)).and_then(|z| z.tests()).unwrap();
    tests.iter().flatten().map(|test| test.p_value).collect()
}

pub fn command() {
    if !cfg!(feature = "cli") {
        return println!("\nThe command was not timed: it needs `--features cli`.");
    }
    let p = files::csv("p.csv", "feature,p", p_values().iter().map(|p| format!("{p:?}")));
    let welch = panels::draws(ROWS, panels::welch_t).into_iter().map(|(t, df)| format!("{t},{df}"));
    let inputs = [
        ("p-values", "stats", p.clone()),
        ("t, with a real df in each row", "stats", files::csv("t.csv", "feature,t,df", welch)),
        ("2×2 tables with their own margins", "counts", files::counts(&panels::tables(ROWS))),
    ];
    let columns = ["Time", "Against our p-values", "Peak bytes a row"];
    table("A million rows from file to CSV", "Input", columns);
    let mut of_p = None;
    for (label, subcommand, path) in &inputs {
        let seconds = files::least_time(5, &[subcommand, path]);
        let bytes = files::peak_bytes(&[subcommand, path]) / ROWS as f64;
        row(label, [time(seconds), ratio(seconds / *of_p.get_or_insert(seconds)), figure(bytes)]);
    }
    let polars = ThreadedPython.time("polars", &p, 0.0);
    let slower = polars.map_or(String::new(), |seconds| ratio(seconds / of_p.unwrap()));
    row("p-values, by polars, statsmodels and SciPy", [shown(&polars), slower, String::new()]);
}

pub fn python() {
    table("From Python", "Job", ["Beside", "Its time", "mdl_fdr"]);
    let beside = |label, peer, theirs, job, values: &[f64], parameter| {
        let ours = ThreadedPython.time(job, &files::doubles(values), parameter);
        let ours = ours.map_or_else(String::from, |ours| against(ours, theirs));
        row(label, [String::from(peer), shown(&theirs), ours]);
    };
    let p = p_values();
    let theirs = ThreadedPython.time("statsmodels-p", &files::doubles(&p), 0.0);
    beside(
        "A million p-values to LFDRs and q-values",
        "statsmodels and SciPy",
        theirs,
        "ours-p",
        &p,
        0.0,
    );
    let cells = files::matrix(20_000, 100, 0.0);
    let theirs = ThreadedPython.time("pylimma", &files::doubles(&cells), 100.0);
    beside(
        "A 20,000 by 100 data frame to a ranked one",
        "pylimma",
        theirs,
        "ours-frame",
        &cells,
        100.0,
    );
    beside("The same, to LFDRs and q-values", "pylimma", theirs, "ours-arrays", &cells, 100.0);
    let t = panels::standard_t(20);
    let rust = best(BUDGET, || reduce::t_statistics(&t, &[18.0])?.report(&Coder::default()));
    beside("20 t statistics to a report", "The Rust call", Ok(rust), "ours-t", &t, 18.0);
}
