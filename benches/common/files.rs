//! Raw tables, the files that hold inputs, and the command that reads them.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Child, Command};

use rand::RngExt;

use super::simulate::{draw_normal, seeded};

const BINARY: Option<&str> = option_env!("CARGO_BIN_EXE_mdl-fdr");

/// The cells of a table with two equal groups of samples, row by row. A fifth of the features are
/// three standard errors apart, and a share of the cells is `missing`.
pub fn matrix(features: usize, samples: usize, missing: f64) -> Vec<f64> {
    let (mut rng, shift) = (seeded(1), 6.0 / (samples as f64).sqrt());
    let cell = |i: usize| {
        let shifted = (i / samples).is_multiple_of(5) && i % samples < samples / 2;
        let value = 8.0 + draw_normal(&mut rng) + if shifted { shift } else { 0.0 };
        if rng.random_bool(missing) { f64::NAN } else { value }
    };
    (0..features * samples).map(cell).collect()
}

pub fn names(features: usize) -> Vec<String> {
    (0..features).map(|i| format!("gene{i}")).collect()
}

/// A path in Cargo's scratch directory.
pub fn scratch(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"))
}

/// Writes a CSV file whose lines start with the [`names`], and gives its path.
pub fn csv(name: &str, header: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let path = scratch(name);
    let mut file = BufWriter::new(File::create(&path).unwrap());
    writeln!(file, "{header}").unwrap();
    for (name, line) in names(lines.len()).iter().zip(lines) {
        writeln!(file, "{name},{line}").unwrap();
    }
    file.flush().unwrap();
    path
}

/// Writes numbers as little-endian doubles, and gives the file's path.
pub fn doubles(values: &[f64]) -> String {
    let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let path = scratch("input.f64");
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Writes 2×2 tables, and gives the file's path.
pub fn counts(tables: &[[u64; 4]]) -> String {
    let lines = tables.iter().map(|[x1, n1, x2, n2]| format!("{x1},{n1},{x2},{n2}"));
    csv("counts.csv", "feature,x1,n1,x2,n2", lines)
}

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(BINARY.expect("the `cli` feature builds it"));
    command.args(arguments).args(["--quiet", "--output", &scratch("output")]).spawn().unwrap()
}

/// Runs `mdl-fdr` from a file to a file.
pub fn command(arguments: &[&str]) {
    assert!(start(arguments).wait().unwrap().success(), "mdl-fdr {arguments:?} failed");
}

/// The least time of some such runs, each to a new file.
pub fn least_time(runs: usize, arguments: &[&str]) -> f64 {
    let time = |_| {
        let _ = std::fs::remove_file(scratch("output"));
        let start = std::time::Instant::now();
        command(arguments);
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::INFINITY, f64::min)
}

/// The most memory that such a run is seen to have held.
pub fn peak_bytes(arguments: &[&str]) -> f64 {
    let (mut child, mut peak) = (start(arguments), f64::NAN);
    while child.try_wait().unwrap().is_none() {
        peak = resident_peak(&child.id().to_string()).unwrap_or(peak);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    peak
}

/// A process's peak resident size in bytes, where Linux tells it.
pub fn resident_peak(process: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1024.0 * line.trim().strip_suffix(" kB")?.parse::<f64>().ok()?)
}
