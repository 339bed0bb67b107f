//! The native part of `mdl_fdr`: it converts arrays and keywords for the library's `run_analysis`.

mod error;
mod report;
mod spec;
mod table;
mod threads;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;

use error::to_value_error;
use report::Report;
use spec::{Options, Request};
use table::TableBlocks;

#[pyfunction]
fn run_analysis(
    py: Python,
    data: TableBlocks,
    sheet: Option<TableBlocks>,
    request: Request,
    options: &Options,
) -> PyResult<Report> {
    let mut spec = request.build_spec(options)?;
    let data = data.build_table("data")?;
    let sheet = sheet.as_ref().map(|sheet| sheet.build_table("groups")).transpose()?;
    let report = threads::run_interruptibly(py, |is_cancelled| {
        spec.progress = Some(Arc::new(move |_| match is_cancelled.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }));
        mdl_fdr::analysis::run_analysis(data, sheet, &spec)
    })?;
    report.map(Report).map_err(to_value_error)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Options, Report, run_analysis};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
