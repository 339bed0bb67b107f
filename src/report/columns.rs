//! The one list of a report's columns, from which the table, CSV and JSON are all written.

use super::{Entry, Evidence};

/// One column of a report.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its name in CSV and JSON.
    pub name: &'static str,
    /// Its heading in the table of text, if it is one of the few shown there.
    pub(super) heading: Option<&'static str>,
    pub(super) field: Field,
}

/// What a row holds in a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Nothing: the feature was not tested, or the input cannot say.
    Empty,
    /// A number, which may be infinite but is not NaN.
    Number(f64),
    /// A name, or one of a few fixed words.
    Text(&'a str),
}

/// Where a column's values live.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only reading sets and checks"))]
pub(super) enum Field {
    Name,
    Direction,
    Status,
    Contrast,
    Number { get: fn(&Evidence) -> Option<f64>, set: fn(&mut Evidence, f64), domain: Domain },
}

/// The values that a tested feature may have in a column of numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Domain {
    Real,
    RealOrEmpty,
    Probability,
    ProbabilityOrEmpty,
}

macro_rules! number {
    ($field:ident, $domain:ident, $heading:expr) => {
        Column::new(
            stringify!($field),
            $heading,
            Field::Number {
                get: |evidence| evidence.$field.into(),
                set: |evidence, value| evidence.$field = value.into(),
                domain: Domain::$domain,
            },
        )
    };
}

macro_rules! columns {
    ($($column:expr,)*) => {
        impl Column {
            /// Every column, in order.
            pub const ALL: &[Self] = &[$($column),*];
        }

        impl<'a> Entry<&'a str> {
            /// What it holds in [every column](Column::ALL).
            #[inline(always)]
            pub fn cells(&self) -> [Cell<'a>; Column::ALL.len()] {
                [$(const { $column }.cell(self)),*]
            }
        }
    };
}

columns! {
    Column::new("feature", None, Field::Name),
    number!(effect, RealOrEmpty, Some("effect")),
    Column::new("direction", Some("dir"), Field::Direction),
    number!(statistic, Real, Some("statistic")),
    number!(p_value, Probability, Some("p")),
    number!(adjusted_p, Probability, Some("BH p")),
    number!(information_bits, Real, Some("bits")),
    number!(log_odds_bits, Real, None),
    number!(lfdr, Probability, Some("LFDR")),
    number!(q_value, Probability, Some("q")),
    Column::new("status", None, Field::Status),
    number!(null_proportion, ProbabilityOrEmpty, Some("π0")),
    number!(posterior_effect, RealOrEmpty, Some("shrunken")),
    number!(effect_low, RealOrEmpty, Some("low")),
    number!(effect_high, RealOrEmpty, Some("high")),
    number!(false_sign_rate, ProbabilityOrEmpty, None),
    Column::new("contrast", None, Field::Contrast),
}

impl Column {
    const fn new(name: &'static str, heading: Option<&'static str>, field: Field) -> Self {
        Self { name, heading, field }
    }

    /// Whether it holds numbers, and not text.
    pub fn is_numeric(&self) -> bool {
        matches!(self.field, Field::Number { .. })
    }

    /// What one row holds here.
    #[inline(always)]
    pub fn cell<'a>(&self, record: &Entry<&'a str>) -> Cell<'a> {
        match (self.field, &record.outcome) {
            (Field::Name, _) => Cell::Text(record.name),
            (Field::Contrast, _) if record.contrast.is_empty() => Cell::Empty,
            (Field::Contrast, _) => Cell::Text(record.contrast),
            (Field::Status, _) => Cell::Text(record.status()),
            (Field::Direction, _) => {
                record.direction().map_or(Cell::Empty, |way| Cell::Text(way.as_str()))
            }
            (_, Err(_)) => Cell::Empty,
            (Field::Number { get, .. }, Ok(row)) => get(row).map_or(Cell::Empty, Cell::Number),
        }
    }
}
