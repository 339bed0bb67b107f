//! From a file's bytes to a table of text cells: [`source`] → [`layout`] → [`parser`].

mod layout;
pub mod parser;
mod source;
