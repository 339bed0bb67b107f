//! Python's keywords as an [`AnalysisSpec`].

use std::ops::RangeInclusive;

use mdl_fdr::analysis::{
    AnalysisSpec, CompareSpec, CountsSpec, FeatureCovariate, FitOptions, Interface, Layout,
    StatsSpec, Task,
};
use mdl_fdr::reduce::Variance;
use pyo3::prelude::*;

use crate::error::parse_choice;

/// The keywords that choose the fit.
#[pyclass(frozen, module = "mdl_fdr._native")]
pub struct Options(FitOptions);

/// One value, or two ends of which either may be `None`.
#[derive(FromPyObject)]
enum Range {
    Point(f64),
    Ends([Option<f64>; 2]),
}

impl Range {
    fn close_ends(self, [min, max]: [f64; 2]) -> RangeInclusive<f64> {
        match self {
            Self::Point(value) => value..=value,
            Self::Ends([low, high]) => low.unwrap_or(min)..=high.unwrap_or(max),
        }
    }
}

#[pymethods]
impl Options {
    #[new]
    #[pyo3(signature = (
        *, code = "averaged", direction = None, fdr = 0.05, correlation = None, theta = None,
        null_proportion = None, min_effect = None, null = None, leave_out = None,
        pool_null_proportion = false,
    ))]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        code: &str,
        direction: Option<&str>,
        fdr: f64,
        correlation: Option<f64>,
        theta: Option<Range>,
        null_proportion: Option<Range>,
        min_effect: Option<f64>,
        null: Option<f64>,
        leave_out: Option<f64>,
        pool_null_proportion: bool,
    ) -> PyResult<Self> {
        Ok(Self(FitOptions {
            code: parse_choice("code", code)?,
            direction: direction.map(|name| parse_choice("direction", name)).transpose()?,
            fdr,
            correlation,
            theta: theta.map(|range| range.close_ends([f64::NEG_INFINITY, f64::INFINITY])),
            null_proportion: null_proportion.map(|range| range.close_ends([0.0, 1.0])),
            min_effect,
            null,
            leave_out,
            pool_null_proportion,
        }))
    }
}

/// The other keywords, from a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request<'py> {
    function: String,
    keywords: Bound<'py, PyAny>,
    columns: Vec<(String, String)>,
    decimal: Option<String>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct CompareKeywords {
    case: Option<String>,
    control: Option<String>,
    test: Option<String>,
    adjust: Vec<String>,
    labels: Vec<String>,
    all_pairs: bool,
    subject: Option<String>,
    design: String,
    moderated: Option<bool>,
    transform: Option<String>,
    normalize: Option<String>,
    features_in_columns: bool,
    long: bool,
    covariate: Option<(String, Vec<f64>, Option<Vec<String>>)>,
}

impl Request<'_> {
    pub fn build_spec(&self, Options(fit): &Options) -> PyResult<AnalysisSpec> {
        let parse_assignment = |(role, heading): &(String, String)| {
            Ok((parse_choice("columns", role)?, heading.clone()))
        };
        Ok(AnalysisSpec {
            columns: self.columns.iter().map(parse_assignment).collect::<PyResult<_>>()?,
            decimal: self.decimal.as_ref().map(|name| parse_choice("decimal", name)).transpose()?,
            fit: fit.clone(),
            interface: Interface::Python,
            ..AnalysisSpec::new(self.build_task()?)
        })
    }

    fn build_task(&self) -> PyResult<Task> {
        let get_keyword = |name: &str| self.keywords.get_item(name);
        Ok(match self.function.as_str() {
            "stats" => Task::Stats(StatsSpec {
                df: get_keyword("df")?.extract()?,
                sizes: get_keyword("sizes")?.extract()?,
                df1: get_keyword("df1")?.extract()?,
                df2: get_keyword("df2")?.extract()?,
                one_sided_p: get_keyword("one_sided_p")?.extract()?,
                tested: get_keyword("tested")?.extract()?,
                conditions: get_keyword("where")?.extract()?,
            }),
            "counts" => Task::Counts(CountsSpec {
                case: get_keyword("case")?.extract()?,
                control: get_keyword("control")?.extract()?,
                conditions: get_keyword("where")?.extract()?,
            }),
            _ => Task::Compare(self.keywords.extract::<CompareKeywords>()?.into_spec()?),
        })
    }
}

impl CompareKeywords {
    fn into_spec(self) -> PyResult<CompareSpec> {
        Ok(CompareSpec {
            case: self.case,
            control: self.control,
            test: self.test,
            adjust: self.adjust,
            labels: self.labels,
            all_pairs: self.all_pairs,
            subject: self.subject,
            design: parse_choice("design", &self.design)?,
            variance: self.moderated.map(|is_moderated| {
                if is_moderated { Variance::Moderated } else { Variance::Unmoderated }
            }),
            transform: self.transform.map(|name| parse_choice("transform", &name)).transpose()?,
            normalize: self.normalize.map(|name| parse_choice("normalize", &name)).transpose()?,
            layout: match (self.features_in_columns, self.long) {
                (true, _) => Layout::FeaturesInColumns,
                (_, true) => Layout::Long,
                _ => Layout::FeaturesInRows,
            },
            covariate: self.covariate.map(|(name, values, features)| FeatureCovariate {
                name,
                values,
                features,
            }),
        })
    }
}
