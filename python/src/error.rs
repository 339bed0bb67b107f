//! The library's errors as Python's.

use std::fmt::Display;

use mdl_fdr::table::Choice;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub fn to_value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Parses the `name` that was passed for a `keyword`.
pub fn parse_choice<T: Choice>(keyword: &str, name: &str) -> PyResult<T> {
    T::parse_name(name).map_err(|error| to_value_error(format!("{keyword}: {error}")))
}
