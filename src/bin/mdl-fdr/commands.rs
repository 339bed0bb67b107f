//! The subcommands' flags, and the [`Task`] that each asks for.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use mdl_fdr::analysis::{CompareSpec, CountsSpec, Design, Layout, Scale, StatsSpec, Task};
use mdl_fdr::reduce::{Normalization, Variance};
use mdl_fdr::table::Choice;

const COMPARE_EXAMPLES: &str = "\
Roles for --column: feature, sample, group, pair, covariate, value.

Examples:
  mdl-fdr compare expression.csv --groups samples.csv --case AML --control ALL
  mdl-fdr compare counts.tsv --groups samples.csv --case treated --control untreated --transform counts
  mdl-fdr compare abundance.csv --groups samples.csv --case HER2 --control healthy \\
      --transform shifted-log --code approximate        # the paper's analysis
  mdl-fdr compare urine.csv --groups samples.csv --case female --control male --adjust age,bmi
  mdl-fdr compare proteins.txt --groups samples.csv --test stage --adjust batch --labels batch \\
      --transform log2 --normalize median
  mdl-fdr compare data.csv --groups samples.csv --case after --control before --design paired
  mdl-fdr compare log_ratios.csv --design one-sample";

const STATS_EXAMPLES: &str = "\
The table's own p-values are the authority: a statistic is fitted only if it reproduces them. A
table with none needs t with df or with the group sizes m and n; estimate with se; z;
chi-square with df; or F with df1 and df2.
Roles for --column: feature, p, log10-p, adjusted-p, t, z, chi-square, f, statistic, df, df1, df2,
m, n, estimate, ratio, se, variance, sign, covariate. ROLE=none passes over a column.

Examples:
  mdl-fdr stats toptable.csv                 # limma, DESeq2, edgeR, broom, ...
  mdl-fdr stats t.csv --df 18 --code exact
  mdl-fdr stats plink.glm.linear.gz --where TEST=ADD
  mdl-fdr stats top_hits.tsv --tested 20000 --column z=Wald";

const COUNTS_EXAMPLES: &str = "\
Roles for --column: feature, x1, n1, x2, n2, covariate.

Examples:
  mdl-fdr counts adverse_events.csv
  mdl-fdr counts trial.csv --direction up --column x1=Drug --column x2=Placebo";

#[derive(Subcommand)]
pub enum Command {
    /// Compare groups of samples, feature by feature
    #[command(after_help = COMPARE_EXAMPLES)]
    Compare(Compare),
    /// Rank another tool's p-values, statistics, or estimates with standard errors
    #[command(after_help = STATS_EXAMPLES)]
    Stats(Stats),
    /// Rank 2x2 tables: x1 events among n1 subjects, against x2 among n2
    #[command(after_help = COUNTS_EXAMPLES)]
    Counts(Counts),
}

#[derive(Args)]
pub struct Compare {
    /// One row a feature and one column a sample
    data: PathBuf,
    /// The sample sheet: columns sample and group, pair for a paired design, and any to adjust for
    #[arg(long, value_name = "SAMPLES")]
    groups: Option<PathBuf>,
    /// The group of interest; effects are case minus control
    #[arg(long, value_name = "GROUP", allow_negative_numbers = true)]
    case: Option<String>,
    /// The group to compare it with
    #[arg(long, value_name = "GROUP", allow_negative_numbers = true)]
    control: Option<String>,
    /// In place of --case and --control: test a column's slope, any difference among its labels,
    /// or an interaction such as group:day
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["case", "control"])]
    test: Option<String>,
    /// Columns of the sample sheet, or their interactions, to adjust for
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    adjust: Vec<String>,
    /// Columns whose numbers are labels, as batches 1, 2 and 3 are
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    labels: Vec<String>,
    /// Compare every pair of the groups, or of the labels in --test, in one report
    #[arg(long, conflicts_with_all = ["case", "control"])]
    all_pairs: bool,
    /// The column of subjects, whose samples are correlated, or none [default: a column pair,
    /// subject, patient or donor that has repeated values]
    #[arg(long, value_name = "COLUMN")]
    subject: Option<String>,
    /// The test: two groups with a pooled variance or each its own, pairs, one group against 0, or
    /// Wilcoxon's
    #[arg(long, default_value = "pooled", value_parser = parse_choice::<Design>())]
    design: Design,
    /// Run exactly limma's moderated test, in place of the default analysis
    #[arg(long)]
    moderated: bool,
    /// Run exactly the textbook test, as the paper's codes do by default
    #[arg(long, conflicts_with = "moderated")]
    unmoderated: bool,
    /// log2 takes zeros for missing; counts is for sequencing counts and proportions; shifted-log is
    /// the paper's ln(x + first quartile of the controls) [default: none, or an error if in doubt]
    #[arg(long, value_parser = parse_choice::<Scale>())]
    transform: Option<Scale>,
    /// median removes each sample's median log ratio [default: none, or an error if the groups
    /// differ by one offset]
    #[arg(long, alias = "normalise", value_parser = parse_choice::<Normalization>())]
    normalize: Option<Normalization>,
    /// The data have one row a sample and one column a feature
    #[arg(long)]
    features_in_columns: bool,
    /// The data have one row a measurement, with columns feature, sample and value
    #[arg(long, conflicts_with = "features_in_columns")]
    long: bool,
}

#[derive(Args)]
pub struct Stats {
    /// One row a feature
    table: PathBuf,
    /// The degrees of freedom of every feature, where the table has no df column
    #[arg(long, allow_negative_numbers = true)]
    df: Option<f64>,
    /// The two group sizes behind every t, which put θ in standard deviations
    #[arg(long, num_args = 2, value_names = ["M", "N"], conflicts_with = "df")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..).map(f64::from))]
    sizes: Option<Vec<f64>>,
    /// The numerator's degrees of freedom of every F
    #[arg(long, requires = "df2", conflicts_with_all = ["df", "sizes"])]
    df1: Option<f64>,
    /// The denominator's
    #[arg(long, requires = "df1")]
    df2: Option<f64>,
    /// The p-values are one-sided
    #[arg(long, conflicts_with_all = ["df", "sizes"])]
    one_sided_p: bool,
    /// The table holds only the strongest of this many tests
    #[arg(long, value_name = "N")]
    tested: Option<usize>,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Args)]
pub struct Counts {
    /// One row a feature, with columns x1, n1, x2 and n2
    table: PathBuf,
    /// What the figures call the arm of x1 [default: the heading given for x1]
    #[arg(long, value_name = "LABEL")]
    case: Option<String>,
    /// What they call the arm of x2
    #[arg(long, value_name = "LABEL")]
    control: Option<String>,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Args)]
struct Filter {
    /// Use only the rows that hold this value, as in term=age; may be repeated
    #[arg(long = "where", value_name = "HEADING=VALUE", value_parser = parse_condition)]
    conditions: Vec<(String, String)>,
}

impl Command {
    /// The paths of the data and of any sample sheet.
    pub fn get_paths(&self) -> (&Path, Option<&Path>) {
        match self {
            Self::Compare(compare) => (&compare.data, compare.groups.as_deref()),
            Self::Stats(Stats { table, .. }) | Self::Counts(Counts { table, .. }) => (table, None),
        }
    }

    pub fn build_task(&self) -> Task {
        match self {
            Self::Compare(flags) => Task::Compare(CompareSpec {
                case: flags.case.clone(),
                control: flags.control.clone(),
                test: flags.test.clone(),
                adjust: flags.adjust.clone(),
                labels: flags.labels.clone(),
                all_pairs: flags.all_pairs,
                subject: flags.subject.clone(),
                design: flags.design,
                variance: (flags.moderated.then_some(Variance::Moderated))
                    .or(flags.unmoderated.then_some(Variance::Unmoderated)),
                transform: flags.transform,
                normalize: flags.normalize,
                layout: match (flags.features_in_columns, flags.long) {
                    (true, _) => Layout::FeaturesInColumns,
                    (_, true) => Layout::Long,
                    _ => Layout::FeaturesInRows,
                },
                covariate: None,
            }),
            Self::Stats(flags) => Task::Stats(StatsSpec {
                df: flags.df,
                sizes: flags.sizes.as_ref().and_then(|sizes| sizes.last_chunk().copied()),
                df1: flags.df1,
                df2: flags.df2,
                one_sided_p: flags.one_sided_p,
                tested: flags.tested,
                conditions: flags.filter.conditions.clone(),
            }),
            Self::Counts(flags) => Task::Counts(CountsSpec {
                case: flags.case.clone(),
                control: flags.control.clone(),
                conditions: flags.filter.conditions.clone(),
            }),
        }
    }
}

pub fn parse_choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let names = T::NAMES.iter().map(|entry| PossibleValue::new(entry.0));
    let aliases = T::ALIASES.iter().map(|entry| PossibleValue::new(entry.0).hide(true));
    PossibleValuesParser::new(names.chain(aliases)).try_map(|name| T::parse_name(&name))
}

fn parse_condition(text: &str) -> Result<(String, String), &'static str> {
    let (heading, value) = text.split_once('=').ok_or("write HEADING=VALUE, as in term=age")?;
    Ok((heading.trim().into(), value.trim().into()))
}
