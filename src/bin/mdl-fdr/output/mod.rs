//! Writes a report to files or to standard output.

mod file;
pub mod options;
mod rows;
