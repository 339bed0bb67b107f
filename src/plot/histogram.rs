//! The histogram of statistics, under the fitted null and mixture.

use super::axis::{Axis, round_step};
use super::canvas::{self, Anchor, Mark, Point, SILVER};
use super::frame::{self, Frame};
use super::{Study, text};
use crate::error::{Error, Result};
use crate::family::{Family, MAX_STATISTIC, Normal};
use crate::fit::Fit;
use crate::report::{Density, SampleSpace};

const SIZE: Point = (720.0, 420.0);
const CURVE_POINTS: usize = 240;
/// Expected counts are sums over every whole number on the axis, so they stop at this many.
const MOST_COUNTS: f64 = 2000.0;

/// The statistics, with the numbers that the fit expects of all features and of null ones.
///
/// A two-sided fit is of absolute values. Statistics far beyond the rest are counted in a note,
/// so that they do not flatten the figure. Counts whose margins differ share no scale, so they are
/// drawn in standard errors from their null means, all of them, under the normal curve.
///
/// # Errors
/// If the report was deserialised, and so has no fit.
pub fn histogram(study: &Study) -> Result<String> {
    let no_fit = Error::NotOffered { request: "a histogram", reason: "the report has no fit" };
    let space = study.report.sample_space().ok_or(no_fit)?;
    let counts = study.report.fit().filter(|_| space == SampleSpace::Counts);
    let standardised = counts.and_then(Fit::standardised);
    let (is_standardised, mut label) = (standardised.is_some(), study.statistic_label.clone());
    let mut values = standardised.unwrap_or_else(|| study.column(|row| row.statistic));
    let space = if is_standardised { SampleSpace::Real } else { space };
    if is_standardised {
        label += ", less the null's mean (standard errors)";
    }
    if space == SampleSpace::NonNegative && values.iter().any(|value| *value < 0.0) {
        values.iter_mut().for_each(|value| *value = value.abs());
        let (name, unit) = label.split_at(label.find(" (").unwrap_or(label.len()));
        label = format!("|{name}|{unit}");
    }
    let bins =
        Bins::new(&values, space, if is_standardised { f64::INFINITY } else { fence(&values) });
    let null_proportion = study.report.summary().null_proportion.unwrap_or(1.0);
    let scale = values.len() as f64 * bins.width;
    let expected = match study.report.summary().min_effect {
        // The fit puts every null at the least effect, and real ones lie anywhere below it.
        Some(_) => vec![],
        None if is_standardised => bins.normal(),
        None => bins.densities(study, space)?,
    };
    let curve = |height: &dyn Fn(&Density) -> f64| -> Vec<Point> {
        expected.iter().map(|(x, density)| (*x, scale * height(density))).collect()
    };
    let mixture = if is_standardised { vec![] } else { curve(&|at| at.mixture) };
    let null = curve(&|at| null_proportion * at.null);

    // A density may have a pole, as χ² does at 0.
    let tallest = bins.counts.iter().copied().fold(1.0, f64::max);
    let ceiling =
        mixture.iter().chain(&null).fold(tallest, |top, point| top.max(point.1)).min(2.0 * tallest);
    let least_step = if space == SampleSpace::Counts { 1.0 } else { 0.0 };
    let x = Axis::tight([bins.edge(0), bins.edge(bins.counts.len())], least_step);
    let frame = Frame::new(0.0, SIZE, x, Axis::tight([1.05 * ceiling], 1.0));

    Ok(canvas::draw(SIZE.0, SIZE.1, |canvas| {
        frame.x_axis(canvas, &label);
        frame.y_axis(canvas, &format!("Features (per bin of {})", text::number(bins.width)));
        for (index, &count) in bins.counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            let (left, bottom) = frame.at((bins.edge(index), 0.0));
            let (right, top) = frame.at((bins.edge(index + 1), count));
            canvas.rectangle((left + 0.5, bottom), (right - 0.5, top.min(bottom - 1.0)), SILVER);
        }
        let null_name = format!("Fitted null (π0 = {})", text::number(null_proportion));
        let mut legend = vec![(Mark::Bar(SILVER), "Observed")];
        let curves = [(Mark::Solid, "Fitted mixture", mixture), (Mark::Dashed, &*null_name, null)];
        for (mark, name, points) in curves.into_iter().filter(|curve| !curve.2.is_empty()) {
            let shown = points.into_iter().filter(|point| point.1 <= ceiling);
            canvas.curve(&shown.map(|point| frame.at(point)).collect::<Vec<_>>(), mark);
            legend.push((mark, name));
        }
        let title = study.title(&format!("Statistics of {} features", values.len()));
        frame::heading(canvas, [frame.left, frame.right], &title, &legend);
        if let Some(farthest) = bins.beyond.iter().max_by(|a, b| a.abs().total_cmp(&b.abs())) {
            let (count, farthest) = (bins.beyond.len(), text::number(*farthest));
            let note = format!("{count} off the axis, out to {farthest}");
            canvas.text((frame.right, frame.top - 2.0), &note, Anchor::End, f64::INFINITY);
        }
    }))
}

struct Bins {
    start: f64,
    width: f64,
    counts: Vec<f64>,
    /// The values that are too far out to bin.
    beyond: Vec<f64>,
}

/// The size past which a value is far beyond the rest.
fn fence(values: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    let ninth_decile = 9 * (sizes.len() - 1) / 10;
    let usual = *sizes.select_nth_unstable_by(ninth_decile, f64::total_cmp).1;
    (5.0 * usual).clamp(12.0, 0.5 * MAX_STATISTIC)
}

impl Bins {
    fn new(values: &[f64], space: SampleSpace, fence: f64) -> Self {
        let (within, beyond): (Vec<f64>, _) = values.iter().partition(|value| value.abs() <= fence);

        // The axis always has room for the null.
        let low = within
            .iter()
            .copied()
            .fold(if space == SampleSpace::Real { -3.0 } else { 0.0 }, f64::min);
        let high = within.iter().copied().fold(3.0, f64::max);
        let wanted = (3.0 * (values.len() as f64).sqrt()).clamp(14.0, 100.0);
        let mut width = round_step((high - low) / wanted);
        let mut start = (low / width).floor() * width;
        if space == SampleSpace::Counts {
            (start, width) = (-0.5, width.max(1.0));
        }
        let bin = |value: f64| ((value - start) / width) as usize;
        let mut counts = vec![0.0; bin(high) + 1];
        within.iter().for_each(|&value| counts[bin(value)] += 1.0);
        Self { start, width, counts, beyond }
    }

    fn edge(&self, index: usize) -> f64 {
        self.start + index as f64 * self.width
    }

    /// The standard normal density, where it shows.
    fn normal(&self) -> Vec<(f64, Density)> {
        let places = (-50..=50).map(|tenths| f64::from(tenths) / 10.0);
        let shown = places.filter(|z| (self.start..=self.edge(self.counts.len())).contains(z));
        let null = |z| Normal::STANDARD.ln_density(z, 0.0).exp();
        shown.map(|z| (z, Density { null: null(z), ..Density::default() })).collect()
    }

    /// The fitted densities along the axis. For counts, their mean over each bin.
    fn densities(&self, study: &Study, space: SampleSpace) -> Result<Vec<(f64, Density)>> {
        let span = self.width * self.counts.len() as f64;
        if space != SampleSpace::Counts {
            let place = |index| self.start + span * (index as f64 + 0.5) / CURVE_POINTS as f64;
            let places: Vec<f64> = (0..CURVE_POINTS).map(place).collect();
            return Ok(places.iter().copied().zip(study.report.densities(&places)?).collect());
        }
        if span > MOST_COUNTS {
            return Ok(Vec::new());
        }
        let places: Vec<f64> = (0..span as u32).map(f64::from).collect();
        let masses = study.report.densities(&places)?;
        let bins = masses.chunks(self.width as usize).enumerate().map(|(index, bin)| {
            let mean = |mass: fn(&Density) -> f64| bin.iter().map(mass).sum::<f64>() / self.width;
            let density = Density { null: mean(|at| at.null), mixture: mean(|at| at.mixture) };
            (self.edge(index) + 0.5 * self.width, density)
        });
        Ok(bins.collect())
    }
}
