//! The command, run as a user runs it.
#![cfg(feature = "cli")]

mod choices;
mod designs;
mod effects;
mod forms;
mod output;
mod properties;
mod raw;
mod refusals;
mod subjects;
mod tools;

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const EXPRESSION: &str = include_str!("../../data/golub_expression.csv");
const SAMPLES: &str = include_str!("../../data/golub_samples.csv");
const EVENTS: &str = include_str!("../../data/adverse_events.csv");
const T: &str =
    "gene,t,df\nalpha,0.25,18\nbeta,-4.5,18\ngamma,NA,18\ndelta,3.125,12\nomega,-1,18\n";

const COMPARE: &str = "compare data.csv --groups samples.csv --case AML --control ALL";

/// A scratch directory that starts with `data.csv`, `samples.csv`, `events.csv` and `t.csv`.
struct TestDirectory(TempDir);

impl TestDirectory {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
            .with("data.csv", EXPRESSION)
            .with("samples.csv", SAMPLES)
            .with("events.csv", EVENTS)
            .with("t.csv", T)
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Adds a file of `tests/cases`.
    fn case(self, name: &str) -> Self {
        self.with(
            name,
            fs::read(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap(),
        )
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        if let Some(root) = std::env::var_os("MDL_FDR_RECORD") {
            self.record_run(arguments, root.as_ref());
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_mdl-fdr"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Copies a run's `arguments` and input files under `root`, for the other front ends' tests.
    fn record_run(&self, arguments: &str, root: &Path) {
        const MAX_BYTES: u64 = 1 << 22;
        let is_input = |name: &&str| {
            fs::metadata(self.0.path().join(name))
                .is_ok_and(|file| file.is_file() && file.len() < MAX_BYTES)
        };
        let names =
            arguments.split_whitespace().filter(|name| !name.starts_with('/')).filter(is_input);
        let mut files: Vec<_> =
            names.map(|name| (name, fs::read(self.0.path().join(name)).unwrap())).collect();
        files.push(("arguments", arguments.into()));
        let directory =
            root.join(BuildHasherDefault::<DefaultHasher>::new().hash_one(&files).to_string());
        for (name, content) in files {
            fs::create_dir_all(directory.join(name).parent().unwrap()).unwrap();
            fs::write(directory.join(name), content).unwrap();
        }
    }

    /// Runs a command that must succeed.
    #[track_caller]
    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs a command that must fail with no results, and with each of `words` in its message.
    #[track_caller]
    fn refuses(&self, arguments: &str, words: &[&str]) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{}: {message}", output.status);
        assert!(output.stdout.is_empty());
        for word in words {
            assert!(message.contains(word), "no {word:?} in: {message}");
        }
    }
}

struct Run {
    results: String,
    summary: String,
}

impl Run {
    #[track_caller]
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let summary = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{summary}");
        Self { results: String::from_utf8(output.stdout).unwrap(), summary }
    }

    fn texts(&self, heading: &str) -> Vec<String> {
        column(&self.results, heading)
    }

    fn numbers(&self, heading: &str) -> Vec<f64> {
        numbers(&self.results, heading)
    }

    #[track_caller]
    fn says(&self, words: &str) {
        assert!(self.summary.contains(words), "no {words:?} in: {}", self.summary);
    }
}

fn column(table: &str, heading: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let at = reader.headers().unwrap().iter().position(|cell| cell == heading).unwrap();
    reader.records().map(|row| row.unwrap()[at].to_owned()).collect()
}

/// A column's numbers, with NaN for an empty cell.
fn numbers(table: &str, heading: &str) -> Vec<f64> {
    let number = |cell: &String| if cell.is_empty() { f64::NAN } else { cell.parse().unwrap() };
    column(table, heading).iter().map(number).collect()
}

/// Rewrites each line of a plain table from its number and cells.
fn rewrite(table: &str, line: impl Fn(usize, Vec<&str>) -> String) -> String {
    table.lines().enumerate().map(|(at, text)| line(at, text.split(',').collect()) + "\n").collect()
}

fn transpose(table: &str) -> String {
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let line = |at: usize| rows.iter().map(|row| row[at]).collect::<Vec<_>>().join(",") + "\n";
    (0..rows[0].len()).map(line).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        approx::assert_relative_eq!(found, expected, epsilon = tolerance, max_relative = tolerance);
    }
}
