//! The library's report, read a column at a time.

use mdl_fdr::plot::Figure;
use mdl_fdr::report::{Cell, Column};
use numpy::PyArray1;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::{parse_choice, to_value_error};
use crate::threads::run_interruptibly;

/// Fewer rows than this are read sooner than another thread could wake.
const CHUNK_ROWS: usize = 2048;

#[pyclass(frozen, module = "mdl_fdr._native")]
pub struct Report(pub mdl_fdr::Report);

#[pymethods]
impl Report {
    /// Reads what [`to_json`](Self::to_json) wrote, in this release or an earlier one.
    #[new]
    fn from_json(py: Python, json: &str) -> PyResult<Self> {
        py.detach(|| serde_json::from_str(json)).map(Self).map_err(to_value_error)
    }

    fn to_json(&self, py: Python) -> PyResult<String> {
        run_interruptibly(py, |_| serde_json::to_string(&self.0))?.map_err(to_value_error)
    }

    /// Each column's name, and whether it holds numbers.
    #[staticmethod]
    fn list_columns() -> Vec<(&'static str, bool)> {
        Column::ALL.iter().map(|column| (column.name, column.is_numeric())).collect()
    }

    fn __len__(&self) -> usize {
        self.0.records().len()
    }

    /// The column that names the features, and each feature's row or column in the input.
    fn get_feature_source<'py>(
        &self,
        py: Python<'py>,
    ) -> (Option<usize>, Option<Bound<'py, PyArray1<isize>>>) {
        let source = self.0.get_feature_source();
        (source.id_column, source.indices.as_ref().map(|indices| convert_indices(py, indices)))
    }

    fn list_names(&self) -> Vec<&str> {
        self.0.records().map(|record| record.name).collect()
    }

    /// The columns with these `names`, row by row.
    fn read_numbers<'py>(
        &self,
        py: Python<'py>,
        names: Vec<String>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let columns = names.iter().map(|name| find_column(name)).collect::<PyResult<Vec<_>>>()?;
        let width = columns.len().max(1);
        let fill_chunk = |(chunk, values): (usize, &mut [f64])| {
            for (row, values) in (chunk * CHUNK_ROWS..).zip(values.chunks_mut(width)) {
                let cells = self.0.record(row).cells();
                for (value, &column) in values.iter_mut().zip(&columns) {
                    *value =
                        if let Cell::Number(number) = cells[column] { number } else { f64::NAN };
                }
            }
        };
        let mut values = vec![0.0; self.__len__() * width];
        if self.__len__() <= CHUNK_ROWS {
            fill_chunk((0, &mut values));
        } else {
            run_interruptibly(py, |_| {
                values.par_chunks_mut(CHUNK_ROWS * width).enumerate().for_each(fill_chunk)
            })?;
        }
        Ok(PyArray1::from_vec(py, values))
    }

    /// A column of a few distinct words: those, and each row's index among them.
    fn read_categories(&self, name: &str) -> PyResult<(Vec<Option<&str>>, Vec<u8>)> {
        let (column, mut categories) = (Column::ALL[find_column(name)?], Vec::new());
        let codes = self.0.records().map(|record| {
            let word = if let Cell::Text(word) = column.cell(&record) { Some(word) } else { None };
            categories.iter().position(|&known| known == word).unwrap_or_else(|| {
                categories.push(word);
                categories.len() - 1
            }) as u8
        });
        let codes = codes.collect();
        Ok((categories, codes))
    }

    fn rename_features(&self, names: Vec<String>) -> PyResult<Self> {
        self.0.rename_features(names).map(Self).map_err(to_value_error)
    }

    fn rank_rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<isize>>> {
        Ok(convert_indices(py, &run_interruptibly(py, |_| self.0.ranking())?))
    }

    fn format_table(&self, py: Python, row_count: u16) -> PyResult<String> {
        run_interruptibly(py, |_| format!("{:.*}", row_count.into(), self.0.table()))
    }

    /// As JSON, and as text.
    fn format_summary(&self) -> PyResult<(String, String)> {
        let summary = self.0.summary();
        Ok((serde_json::to_string(summary).map_err(to_value_error)?, summary.to_string()))
    }

    fn draw_figure(&self, py: Python, name: &str) -> PyResult<String> {
        let figure: Figure = parse_choice("figure", name)?;
        run_interruptibly(py, |_| figure.draw_svg(&self.0))?.map_err(to_value_error)
    }
}

fn convert_indices<'py>(py: Python<'py>, indices: &[usize]) -> Bound<'py, PyArray1<isize>> {
    PyArray1::from_iter(py, indices.iter().map(|&index| index as isize))
}

fn find_column(name: &str) -> PyResult<usize> {
    let index = Column::ALL.iter().position(|column| column.name == name);
    index.ok_or_else(|| to_value_error(format!("a report has no column {name:?}")))
}
