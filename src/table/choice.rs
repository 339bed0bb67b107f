//! Enumerations whose values users select by name.

use super::text::quote_text;
use crate::error::{Error, Result};

/// An enumeration with a name for each value.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each value under its name.
    const NAMES: &[(&str, Self)];
    /// Other accepted names.
    const ALIASES: &[(&str, Self)] = &[];

    /// The value called `name`, in any letter case and with `_` for `-`.
    ///
    /// # Errors
    /// If there is none. The message lists the names.
    fn parse_name(name: &str) -> Result<Self> {
        let spelling = name.trim().replace('_', "-").to_lowercase();
        let entry = Self::NAMES.iter().chain(Self::ALIASES).find(|entry| entry.0 == spelling);
        entry.map(|entry| entry.1).ok_or_else(|| {
            let names: Vec<_> = Self::NAMES.iter().map(|entry| entry.0).collect();
            Error::invalid(format!("{} is not one of {}", quote_text(name), names.join(", ")))
        })
    }

    /// The name of this value.
    fn get_name(self) -> &'static str {
        Self::NAMES.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }
}
