//! NumPy arrays and lists of strings as the library's columns.

use mdl_fdr::table::{Column, ColumnKind, Table};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::error::{parse_choice, to_value_error};

/// Groups of adjacent columns: their headings, their kind, their cells, and any order of labels.
#[derive(FromPyObject)]
pub struct TableBlocks<'py>(Vec<(Vec<String>, String, Cells<'py>, Vec<String>)>);

#[derive(FromPyObject)]
enum Cells<'py> {
    /// Contiguous in either order, with one column for each heading.
    Numbers(PyReadonlyArray2<'py, f64>),
    Text(Bound<'py, PyList>),
}

impl TableBlocks<'_> {
    /// The table borrows the numbers.
    pub fn build_table(&self, name: &str) -> PyResult<Table<'_>> {
        let mut columns = Vec::new();
        for (headings, kind, cells, levels) in &self.0 {
            let kind = match kind.as_str() {
                "plain" => ColumnKind::Plain,
                "categorical" => ColumnKind::Categorical,
                "row-names" => ColumnKind::RowNames,
                "row-numbers" => ColumnKind::RowNumbers,
                role => ColumnKind::Declared(parse_choice("role", role)?),
            };
            for (index, heading) in headings.iter().enumerate() {
                columns
                    .push(cells.build_column(heading, index)?.with_kind(kind).with_levels(levels));
            }
        }
        Table::new(name, columns).map_err(to_value_error)
    }
}

impl Cells<'_> {
    fn build_column(&self, heading: &str, index: usize) -> PyResult<Column<'_>> {
        match self {
            Self::Numbers(array) => {
                let (values, height, width) =
                    (array.as_slice()?, array.shape()[0], array.shape()[1]);
                Ok(match array.is_fortran_contiguous() {
                    true => Column::from_numbers(heading, &values[index * height..][..height]),
                    false => Column::from_strided(heading, &values[index..], width),
                })
            }
            Self::Text(list) => {
                let cells =
                    list.iter()
                        .map(|cell| cell.cast_into::<PyString>())
                        .collect::<Result<Vec<_>, _>>()?;
                let cells = cells.iter().map(|cell| cell.to_str()).collect::<PyResult<Vec<_>>>()?;
                Ok(Column::from_text(heading, cells))
            }
        }
    }
}
