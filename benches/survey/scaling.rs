//! Time and memory against the number of features, in the standard case.

use std::process::Command;

use mdl_fdr::{Code, Coder};

use crate::common::markdown::{figure, headings, ratio, row, table, time};
use crate::common::simulate::{ALL_CODES, bundled};
use crate::common::{best, panels};
use crate::figure::{Curve, draw};

/// The variable that asks a child process for one fit, as a code's index and a size.
pub const FRESH_JOB: &str = "MDL_FDR_FRESH_JOB";

const SIZES: [usize; 7] = [10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
/// The sizes before this index are those at which the plain refit is timed.
const LARGE: usize = 3;

pub fn times() {
    table("Time against N", "Code", headings(&SIZES));
    let fast = ALL_CODES.map(|code| curve(code, false, &SIZES));
    let plain = [Code::Exact, Code::ExactMixture].map(|code| curve(code, true, &SIZES[..LARGE]));

    table("The cost of ten times the features", "Code", headings(&SIZES[LARGE + 1..]));
    for curve in &fast {
        row(curve.code, curve.points[LARGE..].windows(2).map(|pair| ratio(pair[1].1 / pair[0].1)));
    }
    table("Each exact code against its approximation", "Code", headings(&SIZES[LARGE..]));
    let [approximate, exact, approximate_mixture, exact_mixture, _] = &fast;
    for (exact, approximate) in [(exact, approximate), (exact_mixture, approximate_mixture)] {
        let pairs = exact.points.iter().zip(&approximate.points).skip(LARGE);
        row(exact.code, pairs.map(|(exact, approximate)| ratio(exact.1 / approximate.1)));
    }
    if std::env::args().any(|argument| argument == "--figure") {
        draw(&bundled("docs/figures/time.svg"), fast.iter().chain(&plain)).unwrap();
    }
}

fn curve(code: Code, plain: bool, sizes: &[usize]) -> Curve {
    let coder = if plain { Coder::new(code).plain() } else { Coder::new(code) };
    let point = |&size: &usize| {
        let panel = panels::standard(size);
        (size as f64, best(0.5, || panel.fit(&coder)))
    };
    let curve = Curve { code, plain, points: sizes.iter().map(point).collect() };
    let cell = |i| curve.points.get(i).map_or("not run".to_owned(), |&(_, seconds)| time(seconds));
    row(curve.label(), (0..SIZES.len()).map(cell));
    curve
}

pub fn memory() {
    if !cfg!(target_os = "linux") {
        return println!("\nPeak memory was not measured: it is read from Linux's /proc.");
    }
    let columns = ["First fit, N = 20", "First fit, N = 1e7", "Peak bytes a feature, N = 1e7"];
    table("In a fresh process", "Code", columns);
    for (index, code) in ALL_CODES.iter().enumerate() {
        let [small, large] = [20, 10_000_000].map(|size| {
            let mut child = Command::new(std::env::current_exe().unwrap());
            let output = child.env(FRESH_JOB, format!("{index} {size}")).output().unwrap();
            pair(&String::from_utf8(output.stdout).unwrap())
        });
        row(code, [time(small.0), time(large.0), figure(large.1 / 1e7)]);
    }
}

/// The child's side: prints one fit's seconds, and the process's peak resident bytes.
pub fn fit_once(job: &str) {
    crate::common::use_one_thread();
    let (index, size) = pair(job);
    let (panel, coder) = (panels::standard(size as usize), Coder::new(ALL_CODES[index as usize]));
    let seconds = best(f64::MIN_POSITIVE, || panel.fit(&coder));
    println!("{seconds} {}", crate::common::files::resident_peak("self").unwrap());
}

fn pair(text: &str) -> (f64, f64) {
    let (first, second) = text.trim().split_once(' ').unwrap();
    (first.parse().unwrap(), second.parse().unwrap())
}
