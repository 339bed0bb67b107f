//! Section IV of the paper: 20 plasma proteins in two groups of women with breast cancer, each
//! compared with healthy women. `docs/section-iv.md` says how to get the two data files.
//!
//! ```text
//! cargo run --release --example section_iv -- ABUNDANCE SAMPLES
//! cargo run --release --features plot --example section_iv -- ABUNDANCE SAMPLES DIRECTORY
//! ```
//!
//! Two more files, after the directory, overlay another tool's results for HER2 and for ER/PR.

use std::error::Error;
use std::process::ExitCode;

use mdl_fdr::reduce::TTest;
use mdl_fdr::{Code, Coder, Report};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: section_iv ABUNDANCE SAMPLES [DIRECTORY [HER2_LFDR ERPR_LFDR]]";

/// One cancer group against the healthy women.
struct Comparison {
    name: &'static str,
    sizes: (usize, usize),
    approximate: Report,
    exact: Report,
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    run(&arguments).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(arguments: &[String]) -> Result<()> {
    let ([abundance, samples, figures @ ..], 2 | 3 | 5) = (arguments, arguments.len()) else {
        return Err(USAGE.into());
    };
    let (abundance, samples) = (Csv::read(abundance)?, Csv::read(samples)?);
    let her2 = compare("HER2", "HER2", &abundance, &samples)?;
    let erpr = compare("ER/PR", "ERPR", &abundance, &samples)?;
    print(&her2)?;
    print(&erpr)?;
    match figures {
        [] => Ok(()),
        [directory, overlays @ ..] => draw([&her2, &erpr], directory, overlays),
    }
}

fn compare(name: &'static str, group: &str, abundance: &Csv, samples: &Csv) -> Result<Comparison> {
    let (names, groups) = (samples.texts("sample")?, samples.texts("group")?);
    let measurements = |group: &str| -> Result<Vec<Vec<f64>>> {
        let members = names.iter().zip(&groups).filter(|(_, label)| **label == group);
        let columns: Vec<_> = members.map(|(name, _)| abundance.numbers(name)).collect();
        if columns.is_empty() {
            return Err(format!("{}: no sample is in group {group}", samples.path).into());
        }
        columns.into_iter().collect()
    };
    let (cases, controls) = (measurements(group)?, measurements("healthy")?);
    let (m, n) = (cases.len(), controls.len());
    let protein = |row: usize| cases.iter().chain(&controls).map(move |sample| sample[row]);

    let reduction = TTest::two_groups(0..m, m..m + n)
        .log_transform()
        .reduce((0..abundance.rows.len()).map(protein))?
        .named(abundance.rows.iter().map(|row| &row[0]))?;
    let approximate = reduction.report(&Coder::new(Code::Approximate))?;
    let exact = reduction.report(&Coder::new(Code::Exact))?;
    Ok(Comparison { name, sizes: (m, n), approximate, exact })
}

fn print(Comparison { name, sizes: (m, n), approximate, exact }: &Comparison) -> Result<()> {
    let fit = approximate.fit().ok_or("no protein could be tested")?;
    let favoured = fit.rows().iter().filter(|row| row.information_bits < 0.0).count();
    println!("{name}: {m} women against {n} healthy women");
    println!("θ‡ = {:.5}, π0 = {:.2}", fit.theta(), fit.null_proportion());
    println!("{favoured} of {} proteins favour the alternative\n", fit.rows().len());
    println!("protein            t   Δ‡ bits   Δ† bits  regret bits      LFDR‡");
    let mut regrets = approximate.regrets()?.into_iter().map(|regret| regret.alternative_bits);
    for (entry, exact) in approximate.rows().iter().zip(exact.rows()) {
        let (Ok(row), Ok(exact)) = (entry.outcome, exact.outcome) else {
            println!("{:<12} {}", entry.name, entry.status());
            continue;
        };
        println!(
            "{:<12} {:>7.3} {:>9.3} {:>9.3} {:>12.3} {:>10.6}",
            entry.name,
            row.statistic,
            row.information_bits,
            exact.information_bits,
            regrets.next().ok_or("a tested protein has no regret")?,
            row.lfdr
        );
    }
    println!();
    Ok(())
}

#[cfg(not(feature = "plot"))]
fn draw(_: [&Comparison; 2], _: &str, _: &[String]) -> Result<()> {
    Err("the figures need --features plot".into())
}

#[cfg(feature = "plot")]
fn draw(comparisons: [&Comparison; 2], directory: &str, overlays: &[String]) -> Result<()> {
    use mdl_fdr::plot::{self, Study};

    let her2 = study(comparisons[0], overlays.first())?;
    let erpr = study(comparisons[1], overlays.get(1))?;
    let [her2_exact, erpr_exact] = comparisons.map(|group| Study::new(group.name, &group.exact));
    let figures = [
        plot::information_and_regret(&her2)?,
        plot::information_and_regret(&erpr)?,
        plot::approximate_against_exact(&[(&her2, &her2_exact?), (&erpr, &erpr_exact?)])?,
        plot::log_odds(&[&her2, &erpr])?,
    ];
    std::fs::create_dir_all(directory).map_err(|error| format!("{directory}: {error}"))?;
    for (svg, number) in figures.iter().zip(1..) {
        let path = format!("{directory}/figure-{number}.svg");
        std::fs::write(&path, svg).map_err(|error| format!("{path}: {error}"))?;
        println!("Wrote {path}");
    }
    Ok(())
}

/// The approximate code against standardised differences, and the tool in the file `overlay`:
/// one row a protein, with the LFDR in a column `TOOL` and π0 in a column `TOOL_pi0`.
#[cfg(feature = "plot")]
fn study<'a>(group: &'a Comparison, overlay: Option<&String>) -> Result<mdl_fdr::plot::Study<'a>> {
    let scale = mdl_fdr::AbsoluteT::two_sample(group.sizes.0, group.sizes.1)?.scale();
    let rows = group.approximate.rows().iter();
    let effects = rows.map(|entry| entry.outcome.map_or(f64::NAN, |row| row.statistic / scale));
    let study = mdl_fdr::plot::Study::new(group.name, &group.approximate)?
        .effect_label("Cancer minus healthy (standard deviations)")
        .effects(&effects.collect::<Vec<_>>())?;
    let Some(path) = overlay else { return Ok(study) };

    let file = Csv::read(path)?;
    let tool = file.header.iter().find_map(|heading| heading.strip_suffix("_pi0"));
    let tool = tool.ok_or(format!("{path}: no columns TOOL and TOOL_pi0"))?;
    let (lfdr, null_proportion) = (file.numbers(tool)?, file.numbers(&format!("{tool}_pi0"))?[0]);
    if !(0.0 < null_proportion && null_proportion < 1.0) {
        println!(
            "{tool} is not overlaid on {}: it failed there, with π0 = {null_proportion:.2}, and \
             equation (5) needs π0 between 0 and 1",
            group.name
        );
        return Ok(study);
    }
    Ok(study.overlay(tool, &lfdr, null_proportion).map_err(|error| format!("{path}: {error}"))?)
}

/// A plain CSV file with a header and at least one row.
struct Csv {
    path: String,
    header: csv::StringRecord,
    rows: Vec<csv::StringRecord>,
}

impl Csv {
    fn read(path: &str) -> Result<Self> {
        let read = || -> csv::Result<_> {
            let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path)?;
            Ok((reader.headers()?.clone(), reader.records().collect::<csv::Result<Vec<_>>>()?))
        };
        let (header, rows) = read().map_err(|error| format!("{path}: {error}"))?;
        if rows.is_empty() {
            return Err(format!("{path}: no rows").into());
        }
        Ok(Self { path: path.into(), header, rows })
    }

    fn texts(&self, heading: &str) -> Result<Vec<&str>> {
        let column = self.header.iter().position(|cell| cell == heading);
        let column = column.ok_or_else(|| format!("{}: no column {heading}", self.path))?;
        Ok(self.rows.iter().map(|row| &row[column]).collect())
    }

    fn numbers(&self, heading: &str) -> Result<Vec<f64>> {
        let number = |(cell, row): (&str, usize)| {
            let place = || format!("{}, row {row}, column {heading}", self.path);
            cell.parse().map_err(|_| format!("{}: {cell:?} is not a number", place()).into())
        };
        self.texts(heading)?.into_iter().zip(1..).map(number).collect()
    }
}
