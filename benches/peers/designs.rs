//! The command's default analysis of counts and of repeated measures, beside R without its reading.

use rand::RngExt;

use crate::common::files;
use crate::common::markdown::{row, table};
use crate::common::simulate::{draw_normal, seeded};
use crate::peer::Language::R;
use crate::{against, shown};

/// lmerTest is timed on this many features, and its time is scaled to all.
const MIXED_MODEL_SAMPLE: usize = 30;

/// The seconds from files to a file for row-major `values`, whose sheet has these `headings` and `rows`.
fn time_command(values: &[f64], headings: &str, rows: Vec<String>, flags: &[&str]) -> f64 {
    let header = format!("feature,{}", files::names(rows.len()).join(","));
    let lines = values
        .chunks(rows.len())
        .map(|row| row.iter().map(f64::to_string).collect::<Vec<_>>().join(","));
    let data = files::csv("data.csv", &header, lines);
    let sheet = files::csv("sheet.csv", &format!("sample,{headings}"), rows.into_iter());
    files::least_time(5, &[&["compare", &data, "--groups", &sheet], flags].concat())
}

pub fn time_designs() {
    if !cfg!(feature = "cli") {
        return println!("\nThe command was not timed: it needs `--features cli`.");
    }
    table("The default analysis, file to file", "Job", ["R", "mdl-fdr"]);
    let rng = &mut seeded(1);
    let draw_gene = |_| {
        let level = rng.random_range(0.0..8.0);
        Vec::from_fn(12, |sample| {
            (level + sample as f64 / 20.0 + 0.3 * draw_normal(rng)).exp().floor()
        })
    };
    let counts: Vec<f64> = (0..20_000).flat_map(draw_gene).collect();
    let groups = Vec::from_fn(12, |sample| (sample / 6).to_string());
    let ours = time_command(
        &counts,
        "group",
        groups,
        &["--case", "0", "--control", "1", "--transform", "counts"],
    );
    let voom = R.time("edgeR", &files::doubles(&counts), 12.0);
    row("20,000 genes by 12 samples of counts, against voom", [shown(&voom), against(ours, voom)]);

    let draw_subject = |_| {
        let level = draw_normal(rng);
        [(); 3].map(|()| ((level + draw_normal(rng)) * 1e4).round() / 1e4)
    };
    let values: Vec<f64> = (0..3000 * 40).flat_map(draw_subject).collect();
    let visits = Vec::from_fn(120, |visit| format!("{},{},{}", visit / 60, visit / 3, visit % 3));
    let ours = time_command(&values, "group,subject,day", visits, &["--test", "group:day"]);
    let sample = R.time("lmerTest", &files::doubles(&values[..120 * MIXED_MODEL_SAMPLE]), 120.0);
    let mixed = sample.map(|seconds| seconds * 3000.0 / MIXED_MODEL_SAMPLE as f64);
    row(
        "3,000 features at 3 visits of 40 subjects, against lmerTest",
        [shown(&mixed), against(ours, mixed)],
    );
}
