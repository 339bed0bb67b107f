//! Typed columns, and the rules that find features, samples and statistics in them.
//!
//! A [`Table`] is what [`run_analysis`](crate::analysis::run_analysis) takes. Its columns hold
//! numbers or text; text is parsed only where the analysis needs numbers.

pub(crate) mod annotations;
pub(crate) mod choice;
pub(crate) mod column;
mod families;
pub(crate) mod features;
pub(crate) mod filter;
pub(crate) mod frame;
mod long;
pub(crate) mod matrix;
pub(crate) mod measurements;
pub(crate) mod number;
pub(crate) mod reader;
pub(crate) mod resolver;
pub(crate) mod role;
pub(crate) mod sheet;
pub(crate) mod text;

pub use choice::Choice;
pub use column::{Column, ColumnKind};
pub use frame::{FileOrigin, Table};
pub use number::{DecimalMark, parse_number};
pub use role::Role;
pub use text::{quote_text, trim_padding};

pub use crate::strings::Strings;
