//! Inputs, a clock and Markdown tables that the benchmarks share.
#![allow(dead_code, reason = "each benchmark uses its own part")]

pub mod files;
pub mod markdown;
pub mod panels;
#[path = "../../tests/common/mod.rs"]
pub mod simulate;

use std::hint::black_box;
use std::time::Instant;

use mdl_fdr::reduce::Reduction;
use mdl_fdr::{Coder, Result};

/// The least time of repeated calls, in seconds, so that the first call is a warm-up.
///
/// It repeats for a `budget` of seconds and at least five times, but stops at ten budgets.
pub fn best<T>(budget: f64, mut work: impl FnMut() -> T) -> f64 {
    let (mut least, mut spent, mut calls) = (f64::INFINITY, 0.0, 0);
    while spent < budget || (calls < 5 && spent < 10.0 * budget) {
        let start = Instant::now();
        black_box(work());
        let seconds = start.elapsed().as_secs_f64();
        (least, spent, calls) = (least.min(seconds), spent + seconds, calls + 1);
    }
    least
}

/// Takes a reduction to its ranked report under the default code.
pub fn rank(reduction: Result<Reduction>) {
    let report = reduction.and_then(|reduction| reduction.report(&Coder::default())).unwrap();
    black_box(report.ranking());
}

pub fn use_one_thread() {
    #[cfg(feature = "rayon")]
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}

/// Runs, on one thread, the sections that the arguments name, or all if they name none.
pub fn run(sections: &[(&str, fn())]) {
    // `cargo test --all-targets` also runs the benchmarks, without this flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    use_one_thread();
    let is_name = |argument: &String| argument.starts_with(char::is_alphabetic);
    let asked: Vec<String> = std::env::args().skip(1).filter(is_name).collect();
    let names: Vec<&str> = sections.iter().map(|section| section.0).collect();
    for unknown in asked.iter().filter(|name| !names.contains(&name.as_str())) {
        eprintln!("No section is named {unknown:?}. The sections are {}.", names.join(", "));
    }
    for (name, section) in sections {
        if asked.is_empty() || asked.iter().any(|asked| asked == name) {
            section();
        }
    }
}

/// The numbers among the arguments, such as `300 1e4`, or the `usual` sizes if there are none.
pub fn sizes(usual: &[usize]) -> Vec<usize> {
    let numbers = std::env::args().filter_map(|argument| argument.parse::<f64>().ok());
    let asked: Vec<usize> = numbers.map(|size| size as usize).collect();
    if asked.is_empty() { usual.to_vec() } else { asked }
}
