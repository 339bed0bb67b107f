//! The plot of time against N.

use std::error::Error;
use std::path::Path;

use mdl_fdr::Code;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use crate::common::markdown::{count, time};

/// A code's seconds at each size.
pub struct Curve {
    pub code: Code,
    pub plain: bool,
    pub points: Vec<(f64, f64)>,
}

impl Curve {
    pub fn label(&self) -> String {
        format!("{}{}", self.code, if self.plain { ", plain refit" } else { "" })
    }

    /// One of Okabe and Ito's colours.
    fn colour(&self) -> RGBColor {
        match self.code {
            Code::Approximate => RGBColor(86, 180, 233),
            Code::Exact => RGBColor(0, 114, 178),
            Code::ApproximateMixture => RGBColor(230, 159, 0),
            Code::ExactMixture => RGBColor(213, 94, 0),
            _ => BLACK,
        }
    }
}

pub fn draw<'a>(
    path: &Path,
    curves: impl Iterator<Item = &'a Curve>,
) -> Result<(), Box<dyn Error>> {
    let page = SVGBackend::new(path, (720, 460)).into_drawing_area();
    let font = ("sans-serif", 15);
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(20)
        .x_label_area_size(44)
        .y_label_area_size(76)
        .build_cartesian_2d((8.0_f64..1.3e7).log_scale(), (1e-6..100.0).log_scale())?;
    chart
        .configure_mesh()
        .label_style(font)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .x_desc("Features, N")
        .y_desc("Time of a fit on one thread")
        .x_label_formatter(&|size| count(size.round() as usize))
        .y_label_formatter(&|seconds| {
            time(seconds * 1.000_001).replace(".00", "").replace(".0", "")
        })
        .draw()?;
    for curve in curves {
        let (style, gap) = (curve.colour().stroke_width(2), if curve.plain { 5 } else { 0 });
        let dot = |&point| Circle::new(point, 3, curve.colour().filled());
        chart.draw_series(curve.points.iter().map(dot))?;
        let line = if curve.plain {
            chart.draw_series([DashedPathElement::new(curve.points.clone(), 6, gap, style)])?
        } else {
            chart.draw_series([PathElement::new(curve.points.clone(), style)])?
        };
        line.label(curve.label())
            .legend(move |(x, y)| DashedPathElement::new([(x, y), (x + 28, y)], 6, gap, style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .legend_area_size(38)
        .label_font(font)
        .background_style(WHITE)
        .draw()?;
    Ok(page.present()?)
}
