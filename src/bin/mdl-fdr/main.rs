//! The `mdl-fdr` command: it parses flags and bytes for [`run_analysis`], and writes the report.

mod args;
mod commands;
mod input;
mod output;
mod progress;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Error, Result, ensure};
use clap::Parser;
use mdl_fdr::analysis::run_analysis;
use rayon::ThreadPoolBuilder;

use args::Cli;
use input::parser::read_table;
use progress::Progress;

fn main() -> ExitCode {
    let cli = Cli::parse();
    // Where no thread can be started, the work runs on this one.
    let use_current_thread =
        |_| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
    let pool = ThreadPoolBuilder::new().build().or_else(use_current_thread);
    match pool.map_err(Error::from).and_then(|pool| pool.install(|| run_command(&cli))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // A failure to write to standard error cannot be reported.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_command(cli: &Cli) -> Result<()> {
    let (output, (data_path, sheet_path)) = (&cli.output, cli.command.get_paths());
    ensure!(
        data_path != Path::new("-") || sheet_path != Some(data_path),
        "only one of the data and the sample sheet can be standard input"
    );
    output.check_not_input([data_path].into_iter().chain(sheet_path))?;
    let (mut spec, progress) = (cli.build_spec(), Progress::start(output.quiet));
    spec.validate_options(sheet_path.is_some())?;
    spec.progress = Some(progress.build_callback());

    progress.show_stage("Reading");
    let sheet = sheet_path
        .map(|path| read_table(path, |heading| spec.is_sheet_heading(heading)))
        .transpose()?;
    let data = read_table(data_path, spec.build_data_heading_matcher(sheet.as_ref())?)?;
    let report = run_analysis(data, sheet, &spec)?;

    // The results come last, so that no failure can follow the replacement of their file.
    progress.show_stage("Writing");
    output.write_figures(&report)?;
    // Standard output may be the terminal that shows the progress.
    let progress = output.get_file().map(|_| progress);
    output.write_results(&report)?;
    drop(progress);
    if !output.quiet {
        let _ = writeln!(io::stderr(), "{}", report.summary());
    }
    Ok(())
}

fn is_closed_pipe(error: &Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
