//! The paper's figures: one point a feature, in panels side by side.

use super::axis::Axis;
use super::canvas::{self, Mark, Point};
use super::frame::{self, Frame};
use super::{INFORMATION_LABEL, Study};
use crate::error::{Error, Result, same_length};

const PANEL: Point = (470.0, 400.0);

/// Figures 1 and 2: each feature's information and regret against its estimated effect.
///
/// An overlaid tool's regret may be negative, since its density need not be in the family.
///
/// # Errors
/// If the report was deserialised, and so has no fit.
pub fn information_and_regret(study: &Study) -> Result<String> {
    let information = study.column(|row| row.information_bits);
    let regrets = study.report.regrets()?;
    let regret = |information: &[f64]| -> Vec<f64> {
        // The null's regret is what the best θ saves, and the information is counted from the null.
        information.iter().zip(&regrets).map(|(bits, regret)| bits + regret.null_bits).collect()
    };
    let ours: Vec<f64> = regrets.iter().map(|regret| regret.alternative_bits).collect();
    let theirs = study.overlay.as_ref().map(|other| other.information.as_slice());
    Ok(draw(&[
        Panel::of_effects(study, "Information", INFORMATION_LABEL, &information, theirs),
        Panel::of_effects(study, "Regret", "Regret (bits)", &ours, theirs.map(regret).as_deref()),
    ]))
}

/// Figure 3: a panel for each pair of an approximate and an exact study of the same features.
///
/// # Errors
/// If there is no pair, or the studies of a pair differ in their number of tested features.
pub fn approximate_against_exact(pairs: &[(&Study, &Study)]) -> Result<String> {
    let panel = |&(approximate, exact): &(&Study, &Study)| {
        let [y, x] = [approximate, exact].map(|study| study.column(|row| row.information_bits));
        same_length("exact rows", x.len(), y.len())?;
        Ok(Panel {
            title: approximate.title("Information"),
            x_label: "Exact information (bits)",
            y_label: "Approximate information (bits)",
            series: vec![(Mark::Circle, "Features".into(), points(&x, &y))],
            diagonal: true,
        })
    };
    draw_some(&pairs.iter().map(panel).collect::<Result<Vec<_>>>()?)
}

/// Figure 4: a panel for each study, of the information with the parameter distribution (the
/// posterior log-odds of the null) against the estimated effect.
///
/// # Errors
/// If there is no study.
pub fn log_odds(studies: &[&Study]) -> Result<String> {
    let panels = studies.iter().map(|study| {
        let ours = study.column(|row| row.log_odds_bits);
        let theirs = study.overlay.as_ref().map(|other| other.log_odds.as_slice());
        let label = "Information with the parameter distribution (bits)";
        Panel::of_effects(study, "Log-odds of the null", label, &ours, theirs)
    });
    draw_some(&panels.collect::<Vec<_>>())
}

struct Panel<'a> {
    title: String,
    x_label: &'a str,
    y_label: &'a str,
    series: Vec<(Mark, String, Vec<Point>)>,
    /// Whether both axes have one scale, and a line marks where they agree.
    diagonal: bool,
}

impl<'a> Panel<'a> {
    fn of_effects(
        study: &'a Study,
        subject: &str,
        y_label: &'a str,
        ours: &[f64],
        theirs: Option<&[f64]>,
    ) -> Self {
        let code = format!("{} code", study.report.summary().code);
        let mut series = vec![(Mark::Circle, code, points(&study.effects, ours))];
        if let Some((other, bits)) = study.overlay.as_ref().zip(theirs) {
            series.push((Mark::Triangle, other.name.clone(), points(&study.effects, bits)));
        }
        let (title, x_label) = (study.title(subject), study.effect_label.as_str());
        Self { title, x_label, y_label, series, diagonal: false }
    }

    fn draw(&self, canvas: &mut canvas::Canvas, offset: f64) {
        let all = || self.series.iter().flat_map(|series| &series.2);
        let (xs, ys) = (all().map(|point| point.0), all().map(|point| point.1));
        let (x, y) = if self.diagonal {
            let both = Axis::around(xs.chain(ys));
            (both, both)
        } else {
            (Axis::around(xs), Axis::around(ys))
        };
        let frame = Frame::new(offset, PANEL, x, y);
        frame.x_axis(canvas, self.x_label);
        frame.y_axis(canvas, self.y_label);
        let mut legend: Vec<_> =
            self.series.iter().map(|(mark, name, _)| (*mark, &**name)).collect();
        if self.diagonal {
            let corners = [(frame.left, frame.bottom), (frame.right, frame.top)];
            canvas.curve(&corners, Mark::Dashed);
            legend.push((Mark::Dashed, "Equal information"));
        }
        for (mark, _, points) in &self.series {
            frame.points(canvas, points, *mark);
        }
        frame::heading(canvas, [frame.left, frame.right], &self.title, &legend);
    }
}

fn points(x: &[f64], y: &[f64]) -> Vec<Point> {
    x.iter().zip(y).map(|(&x, &y)| (x, y)).filter(|(x, y)| !x.is_nan() && !y.is_nan()).collect()
}

fn draw_some(panels: &[Panel]) -> Result<String> {
    let none = Error::NotOffered { request: "a figure", reason: "no study was given" };
    if panels.is_empty() { Err(none) } else { Ok(draw(panels)) }
}

fn draw(panels: &[Panel]) -> String {
    canvas::draw(PANEL.0 * panels.len() as f64, PANEL.1, |canvas| {
        for (index, panel) in panels.iter().enumerate() {
            panel.draw(canvas, PANEL.0 * index as f64);
        }
    })
}
