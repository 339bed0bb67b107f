//! The command line, and the [`AnalysisSpec`] that it asks for.

use std::ops::RangeInclusive;

use clap::{Args, Parser};
use mdl_fdr::Code;
use mdl_fdr::analysis::{AnalysisSpec, FitOptions, Interface};
use mdl_fdr::reduce::Alternative;
use mdl_fdr::table::{Choice, DecimalMark, Role};

use crate::commands::{Command, parse_choice};
use crate::output::options::OutputOptions;

const EXAMPLES: &str = "\
Examples:
  mdl-fdr compare expression.csv --groups samples.csv --case AML --control ALL
  mdl-fdr stats toptable.csv --fdr 0.1 --output results.csv
  mdl-fdr counts adverse_events.csv --figures figures

Tables may use commas, tabs, semicolons or spaces, and may be gzipped; `-` reads standard input.
Limits: 1 GiB, 16,000,000 lines, 2,000,000 columns, 300,000,000 cells, 100,000,000 numbers read,
32 MiB a line, and 4,000,000 features to compare. Within them a run takes at most 6 GB of memory.";

/// Local false discovery rates and bits of evidence, by minimum description length.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    pub output: OutputOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Reading", next_display_order = 100)]
struct Reading {
    /// Say which column holds what, as in p=P.Value or covariate=baseMean; may be repeated
    #[arg(long, global = true, value_name = "ROLE=HEADING", value_parser = parse_assignment)]
    column: Vec<(Role, String)>,
    /// The decimal mark, where numbers such as 1,234 leave it in doubt
    #[arg(long, global = true, value_name = "MARK", value_parser = parse_choice::<DecimalMark>())]
    decimal: Option<DecimalMark>,
}

#[derive(Args)]
#[command(next_help_heading = "Fitting", next_display_order = 200)]
struct Fitting {
    /// The code: averaged for deciding, or one of the paper's four
    #[arg(long, global = true, default_value = "averaged", value_parser = parse_choice::<Code>())]
    code: Code,
    /// The effects to look for; signed is both directions, modelled with their signs
    #[arg(long, global = true, value_parser = parse_choice::<Alternative>())]
    direction: Option<Alternative>,
    /// The false discovery rate at which discoveries are counted
    #[arg(long, global = true, default_value = "0.05", value_name = "LEVEL", value_parser = parse_level)]
    fdr: f64,
    /// The features' root-mean-square correlation; 0 declares them independent [default: measured
    /// from a raw table, else 0.25]
    #[arg(long, global = true, value_name = "R", allow_negative_numbers = true)]
    correlation: Option<f64>,
    /// Keep the effect θ in a range (0.5..2, 0.5.., ..2), or fix it (1)
    #[arg(long, global = true, value_name = "RANGE", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| parse_range(text, f64::NEG_INFINITY..=f64::INFINITY))]
    theta: Option<RangeInclusive<f64>>,
    /// Keep the null proportion π0 in a range (0.8..1), or fix it (0.9)
    #[arg(long, global = true, value_name = "RANGE", visible_alias = "pi0")]
    #[arg(value_parser = |text: &str| parse_range(text, 0.0..=1.0))]
    null_proportion: Option<RangeInclusive<f64>>,
    /// Test whether an effect's size exceeds this, in the units of the effect column
    #[arg(long, global = true, value_name = "X", allow_negative_numbers = true)]
    min_effect: Option<f64>,
    /// The one value of θ under the null, from which no effect at all differs too. To ask for
    /// effects above a size, use --min-effect [default: 0]
    #[arg(long, global = true, value_name = "THETA", allow_negative_numbers = true)]
    null: Option<f64>,
    /// Exact codes: the share of each feature left out of its own code [default: 1]
    #[arg(long, global = true, value_name = "SHARE")]
    leave_out: Option<f64>,
    /// Exact codes: keep π0 at its estimate from all features, and refit θ alone
    #[arg(long, global = true)]
    pool_null_proportion: bool,
}

impl Cli {
    pub fn build_spec(&self) -> AnalysisSpec {
        let flags = &self.fitting;
        let fit = FitOptions {
            code: flags.code,
            direction: flags.direction,
            fdr: flags.fdr,
            correlation: flags.correlation,
            theta: flags.theta.clone(),
            null_proportion: flags.null_proportion.clone(),
            min_effect: flags.min_effect,
            null: flags.null,
            leave_out: flags.leave_out,
            pool_null_proportion: flags.pool_null_proportion,
        };
        AnalysisSpec {
            columns: self.reading.column.clone(),
            decimal: self.reading.decimal,
            fit,
            interface: Interface::Command,
            ..AnalysisSpec::new(self.command.build_task())
        }
    }
}

fn parse_assignment(text: &str) -> Result<(Role, String), String> {
    let (role, heading) = text.split_once('=').ok_or("write ROLE=HEADING, as in p=P.Value")?;
    Ok((Role::parse_name(role).map_err(|error| error.to_string())?, heading.trim().into()))
}

fn parse_level(text: &str) -> Result<f64, &'static str> {
    let level = text.parse().ok().filter(|level| 0.0 < *level && *level < 1.0);
    level.ok_or("write a number between 0 and 1, such as 0.05")
}

/// Reads `low..high` or one value. An end that is left out is that of `widest`.
fn parse_range(
    text: &str,
    widest: RangeInclusive<f64>,
) -> Result<RangeInclusive<f64>, &'static str> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let end = |end: &str, open: f64| if end.is_empty() { Some(open) } else { end.parse().ok() };
    match (end(low, *widest.start()), end(high, *widest.end())) {
        (Some(low), Some(high)) if low <= high && !text.contains("...") => Ok(low..=high),
        _ => Err("write one number, or LOW..HIGH with the lower end first"),
    }
}
