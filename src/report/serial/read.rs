//! Reading a stored report, and checking it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::{FORMAT_VERSION, Number};
use crate::code::Code;
use crate::code::averaged::Correlation;
use crate::reduce::Reason;
use crate::report::columns::{Domain, Field};
use crate::report::{Column, Entry, Evidence, FigureLabels, QValueRule, Report, Source, Summary};

/// A row as it was read.
#[derive(Default)]
struct UncheckedRow {
    name: String,
    contrast: String,
    status: String,
    evidence: Evidence,
    /// The columns of numbers that have a value.
    filled: Vec<&'static str>,
}

impl<'de> Deserialize<'de> for UncheckedRow {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for UncheckedRow {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a row of a report")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(name) = map.next_key::<String>()? {
            let Some(column) = Column::ALL.iter().find(|column| column.name == name) else {
                map.next_value::<de::IgnoredAny>()?;
                continue;
            };
            match column.field {
                Field::Name => self.name = map.next_value::<Option<_>>()?.unwrap_or_default(),
                Field::Status => self.status = map.next_value::<Option<_>>()?.unwrap_or_default(),
                Field::Contrast => {
                    self.contrast = map.next_value::<Option<_>>()?.unwrap_or_default()
                }
                Field::Direction => self.evidence.direction = map.next_value()?,
                Field::Number { set, .. } => {
                    if let Some(Number(value)) = map.next_value()? {
                        set(&mut self.evidence, value);
                        self.filled.push(column.name);
                    }
                }
            }
        }
        Ok(self)
    }
}

impl UncheckedRow {
    fn outcome(&self) -> Result<Result<Evidence, Reason>, String> {
        if self.status != "tested" {
            let reason = Reason::ALL.iter().find(|(_, words)| *words == self.status);
            let blank =
                self.filled.is_empty().then_some(Err(reason.ok_or("the status is unknown")?.0));
            return blank.ok_or("it is untested but has values".into());
        }
        for &Column { name, field, .. } in Column::ALL {
            let Field::Number { get, domain, .. } = field else { continue };
            if matches!(domain, Domain::Real | Domain::Probability) && !self.filled.contains(&name)
            {
                return Err(format!("no {name}"));
            }
            if matches!(domain, Domain::Probability | Domain::ProbabilityOrEmpty)
                && !get(&self.evidence).iter().all(is_probability)
            {
                return Err(format!("{name} is not between 0 and 1"));
            }
        }
        Ok(Ok(self.evidence))
    }
}

/// Reads a [`Summary`], which has no `Deserialize` of its own as only its rows can check it.
#[derive(Deserialize)]
#[serde(remote = "Summary")]
struct UncheckedSummary {
    tested: usize,
    untested: usize,
    #[serde(default)]
    reasons: BTreeMap<String, usize>,
    #[serde(default)]
    unseen: usize,
    code: Code,
    #[serde(deserialize_with = "read_optional_number")]
    theta: Option<f64>,
    null_proportion: Option<f64>,
    null_proportion_interval: Option<RangeInclusive<f64>>,
    correlation: Option<Correlation>,
    zero_p_value: Option<f64>,
    null: Option<f64>,
    min_effect: Option<f64>,
    covariate: Option<String>,
    #[serde(default)]
    notes: Vec<String>,
    stopped_at_range: bool,
    q_value_rule: QValueRule,
    fdr: f64,
    discoveries: usize,
}

fn read_optional_number<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    Ok(Option::<Number>::deserialize(from)?.map(|x| x.0))
}

fn check_version<'de, D: Deserializer<'de>>(from: D) -> Result<(), D::Error> {
    match u32::deserialize(from)? {
        ..=FORMAT_VERSION => Ok(()),
        version => Err(de::Error::custom(format!(
            "the report has format version {version}, and this release reads up to {FORMAT_VERSION}; upgrade mdl-fdr"
        ))),
    }
}

#[derive(Deserialize)]
struct UncheckedReport {
    #[serde(default, deserialize_with = "check_version")]
    version: (),
    #[serde(default)]
    labels: FigureLabels,
    #[serde(with = "UncheckedSummary")]
    summary: Summary,
    rows: Vec<UncheckedRow>,
}

impl<'de> Deserialize<'de> for Report {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let UncheckedReport { version: (), labels, summary, rows } =
            UncheckedReport::deserialize(deserializer)?;
        let names = Arc::new(rows.iter().map(|row| &row.name).collect());
        let contrasts = Arc::new(rows.iter().map(|row| &row.contrast).collect());
        let rows = rows.into_iter().enumerate().map(|(index, row)| match row.outcome() {
            Ok(outcome) => {
                let seen_only = row.evidence.direction.filter(|_| outcome.is_err());
                Ok(Entry { index, name: (), contrast: (), outcome, seen_only })
            }
            Err(fault) => Err(de::Error::custom(format!("row at index {index}: {fault}"))),
        });
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        match find_inconsistency(&summary, &rows) {
            Some(field) => Err(de::Error::custom(format!("the summary has an impossible {field}"))),
            None => Ok(Self {
                contrasts,
                ..Self::new(summary, Source::Stored(rows.into()), names, labels)
            }),
        }
    }
}

/// The first field of the summary that is out of range or at odds with the rows.
fn find_inconsistency(summary: &Summary, rows: &[Entry<()>]) -> Option<&'static str> {
    let tested = rows.iter().filter(|row| row.outcome.is_ok()).count();
    let (untested, fitted) = (rows.len() - tested, summary.tested > 0);
    // The strongest rows may stand alone, and the untested ones rank last.
    let is_cut = tested < summary.tested && untested == 0;
    let is_listed = |row: &&Entry<()>| row.outcome.is_ok_and(|found| found.q_value <= summary.fdr);
    let listed = rows.iter().filter(is_listed).count();
    let is_interval = |interval: &RangeInclusive<f64>| {
        !interval.is_empty() && is_probability(interval.start()) && is_probability(interval.end())
    };
    let interval = summary.null_proportion_interval.as_ref();
    let averaged = fitted && summary.code == Code::Averaged;
    let checks = [
        ("tested", summary.tested == tested || is_cut),
        ("untested", summary.untested >= untested),
        ("reasons", summary.reasons.values().all(|&count| count <= summary.untested)),
        ("theta", summary.theta.is_some() == fitted),
        (
            "null_proportion",
            summary.null_proportion.map_or(!fitted, |p| fitted && is_probability(&p)),
        ),
        ("null_proportion_interval", interval.map_or(!averaged, |i| averaged && is_interval(i))),
        ("null", summary.null.is_none_or(f64::is_finite)),
        ("min_effect", summary.min_effect.is_none_or(|size| size > 0.0)),
        ("covariate", averaged || summary.covariate.is_none()),
        (
            "correlation",
            summary
                .correlation
                .is_none_or(|c| averaged && is_probability(&c.value) && c.effective_features > 0.0),
        ),
        (
            "q_value_rule",
            !fitted || averaged != (summary.q_value_rule == QValueRule::BenjaminiHochberg),
        ),
        ("zero_p_value", summary.zero_p_value.iter().all(is_probability)),
        ("fdr", is_probability(&summary.fdr)),
        (
            "discoveries",
            (listed..=listed + summary.tested.saturating_sub(tested))
                .contains(&summary.discoveries),
        ),
    ];
    checks.into_iter().find(|(_, holds)| !holds).map(|(field, _)| field)
}

fn is_probability(p: &f64) -> bool {
    (0.0..=1.0).contains(p)
}
