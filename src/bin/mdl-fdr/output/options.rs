//! The output flags, and the writing that they ask for.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use mdl_fdr::Report;
use mdl_fdr::plot::Figure;
use mdl_fdr::table::Choice;

use super::file::{Writer, replace_file};
use super::rows::{write_csv, write_json};

const TERMINAL_ROWS: usize = 30;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Writing", next_display_order = 300)]
pub struct OutputOptions {
    /// Write the results to a file
    #[arg(long, short, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: table on a terminal, json for an output named *.json, else csv]
    #[arg(long, global = true)]
    format: Option<Format>,
    /// Put the strongest evidence first in CSV and JSON, which otherwise keep the input's order
    #[arg(long, global = true)]
    ranked: bool,
    /// Write only the N strongest features [default: 30 on a terminal, else all]
    #[arg(long, global = true, value_name = "N")]
    top: Option<usize>,
    /// Draw the evidence, histogram, information, volcano and forest figures in a directory
    #[arg(long, global = true, value_name = "DIRECTORY")]
    figures: Option<PathBuf>,
    /// Print no summary and no progress bar
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

impl OutputOptions {
    /// The file that the results go to, if not to standard output.
    pub fn get_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Refuses to write the results over one of the `inputs`.
    pub fn check_not_input<'a>(&self, mut inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
        if let Some(output) = self.get_file().and_then(|path| path.canonicalize().ok())
            && output.is_file()
            && inputs.any(|input| input.canonicalize().is_ok_and(|input| input == output))
        {
            bail!("{} is an input; give --output another name", output.display());
        }
        Ok(())
    }

    pub fn write_results(&self, report: &Report) -> Result<()> {
        let is_terminal = self.get_file().is_none() && io::stdout().is_terminal();
        let extension = self.get_file().and_then(Path::extension).unwrap_or_default();
        let format = self.format.unwrap_or(match is_terminal {
            true => Format::Table,
            false if extension.eq_ignore_ascii_case("json") => Format::Json,
            false => Format::Csv,
        });
        let write = |out: &mut Writer| match format {
            Format::Table => {
                write_table(out, report, self.top.or(is_terminal.then_some(TERMINAL_ROWS)))
            }
            Format::Csv => write_csv(out, report, self.select_rows(report)),
            Format::Json => write_json(out, report, self.select_rows(report)),
        };
        match self.get_file() {
            Some(path) => replace_file(path, write),
            None => {
                let mut out = BufWriter::new(io::stdout());
                write(&mut out).and_then(|()| out.flush()).context("cannot write the results")
            }
        }
    }

    /// The rows to write, in their order, unless that is all in the input's.
    fn select_rows(&self, report: &Report) -> Option<Vec<usize>> {
        let mut order = (self.ranked || self.top.is_some()).then(|| report.ranking())?;
        order.truncate(self.top.unwrap_or(usize::MAX));
        Some(order)
    }

    pub fn write_figures(&self, report: &Report) -> Result<()> {
        let Some(directory) = &self.figures else { return Ok(()) };
        let draw = |&(name, figure): &(&str, Figure)| match figure.draw_svg(report) {
            Err(mdl_fdr::Error::NotOffered { .. }) => None,
            drawn => Some(drawn.map(|svg| (format!("{name}.svg"), svg))),
        };
        let figures: Result<Vec<_>, _> = Figure::NAMES.iter().filter_map(draw).collect();
        let figures = figures.context("cannot draw the figures")?;
        fs::create_dir_all(directory)
            .with_context(|| format!("cannot create {}", directory.display()))?;
        for (name, svg) in figures {
            replace_file(&directory.join(name), |out| out.write_all(svg.as_bytes()))?;
        }
        Ok(())
    }
}

fn write_table(out: &mut dyn Write, report: &Report, rows: Option<usize>) -> io::Result<()> {
    match rows.filter(|&rows| rows < report.records().len()) {
        // A format's precision is a 16-bit number.
        Some(rows) => writeln!(out, "{:.*}", rows.min(u16::MAX.into()), report.table()),
        None => writeln!(out, "{}", report.table()),
    }
}
