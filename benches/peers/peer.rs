//! Runs a peer's job in its own interpreter, which keeps the clock.

use std::env;
use std::io::ErrorKind;
use std::process::Command;

use crate::BUDGET;
use crate::common::simulate::bundled;

/// A peer's seconds, or why there are none.
pub type Timing = Result<f64, &'static str>;

/// The scripts' exit status when a package is missing.
const NOT_INSTALLED: i32 = 3;

const THREAD_LIMITS: [&str; 4] =
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"];

#[derive(Clone, Copy)]
pub enum Language {
    Python,
    /// With no limit on threads.
    ThreadedPython,
    R,
}

impl Language {
    /// Times a `job` in the first interpreter that has its packages. `PYTHON` and `RSCRIPT` list
    /// interpreters as `PATH` lists directories. The `parameter` is the df, or a table's width.
    pub fn time(self, job: &str, input: &str, parameter: f64) -> Timing {
        let (variable, usual, script) = match self {
            Self::Python | Self::ThreadedPython => ("PYTHON", "python3", "benches/peers/jobs.py"),
            Self::R => ("RSCRIPT", "Rscript", "benches/peers/jobs.R"),
        };
        let limits = if matches!(self, Self::ThreadedPython) { &[][..] } else { &THREAD_LIMITS };
        for interpreter in env::split_paths(&env::var_os(variable).unwrap_or(usual.into())) {
            let output = Command::new(interpreter)
                .arg(bundled(script))
                .args([job, input, &parameter.to_string(), &BUDGET.to_string()])
                .envs(limits.iter().map(|limit| (limit, "1")))
                .output();
            let output = match output {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                output => output.unwrap(),
            };
            match output.status.code() {
                Some(NOT_INSTALLED) => {}
                Some(0) => {
                    let text = String::from_utf8_lossy(&output.stdout);
                    return Ok(text.lines().last().unwrap().parse().unwrap());
                }
                _ => {
                    eprintln!("{job} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
                    return Err("fails");
                }
            }
        }
        Err("not installed")
    }
}
