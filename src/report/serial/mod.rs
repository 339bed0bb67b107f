//! Reports in serde's data model: flat rows, and infinities that survive JSON.

mod read;

use std::fmt;

use serde::de::{self, Deserializer, Visitor};
use serde::ser::{SerializeMap, SerializeStruct};
use serde::{Deserialize, Serialize, Serializer};

use super::{Cell, Column, Entry, Report};

/// The `version` field of a serialised [`Report`]. Formats 1 and 2 have no such field.
pub const FORMAT_VERSION: u32 = 3;

/// A number that is not NaN. Text formats get its infinities as "inf" and "-inf".
#[derive(Clone, Copy)]
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_infinite() && serializer.is_human_readable() {
            serializer.collect_str(&self.0)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(NumberVisitor)
        } else {
            deserializer.deserialize_f64(NumberVisitor)
        }
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a number, "inf" or "-inf""#)
    }

    fn visit_f64<E: de::Error>(self, x: f64) -> Result<Number, E> {
        if x.is_nan() {
            Err(E::invalid_value(de::Unexpected::Float(x), &self))
        } else {
            Ok(Number(x))
        }
    }

    fn visit_i64<E>(self, x: i64) -> Result<Number, E> {
        Ok(Number(x as f64))
    }

    fn visit_u64<E>(self, x: u64) -> Result<Number, E> {
        Ok(Number(x as f64))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Number, E> {
        match text {
            "inf" => Ok(Number(f64::INFINITY)),
            "-inf" => Ok(Number(f64::NEG_INFINITY)),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}

pub(super) fn optional_number<S: Serializer>(x: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
    x.map(Number).serialize(to)
}

impl Serialize for Cell<'_> {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Empty => serializer.serialize_none(),
            Self::Number(x) => serializer.serialize_some(&Number(x)),
            Self::Text(text) => serializer.serialize_some(text),
        }
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Rows<'a>(&'a Report);
        impl Serialize for Rows<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.records())
            }
        }
        let mut report = serializer.serialize_struct("Report", 4)?;
        report.serialize_field("version", &FORMAT_VERSION)?;
        report.serialize_field("labels", &self.labels)?;
        report.serialize_field("summary", &self.summary)?;
        report.serialize_field("rows", &Rows(self))?;
        report.end()
    }
}

impl<Name: AsRef<str>> Serialize for Entry<Name> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = serializer.serialize_map(Some(Column::ALL.len()))?;
        for (column, cell) in Column::ALL
            .iter()
            .zip(self.with_text(self.name.as_ref(), self.contrast.as_ref()).cells())
        {
            row.serialize_entry(column.name, &cell)?;
        }
        row.end()
    }
}
