//! The volcano plot: each feature's effect against its p-value.

use super::axis::Axis;
use super::canvas::{self, Anchor, FONT, GREY, Mark, Point};
use super::frame::{self, Frame};
use super::{Study, text};

const SIZE: Point = (720.0, 520.0);
const MOST_NAMES: usize = 10;
const WIDEST_NAME: f64 = 200.0;

/// −log₁₀ p against the effect, with the discoveries coloured and the ten strongest named.
pub fn volcano(study: &Study) -> String {
    let (report, summary) = (study.report, study.report.summary());
    let tested = report.records().filter_map(|record| Some((record.index, record.outcome.ok()?)));
    let shown = tested.zip(&study.effects).filter(|(_, effect)| !effect.is_nan());
    let (mut found, mut rest) = (Vec::new(), Vec::new());
    for ((index, row), &effect) in shown {
        let point = (effect, -row.p_value.log10());
        if row.q_value <= summary.fdr {
            found.push((point, row.log_odds_bits, index))
        } else {
            rest.push(point)
        }
    }
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    let discoveries: Vec<Point> = found.iter().map(|each| each.0).collect();
    let points = || discoveries.iter().chain(&rest);
    let x = Axis::around(
        points().flat_map(|point| [point.0, if point.0.is_finite() { -point.0 } else { 0.0 }]),
    );
    let frame = Frame::new(0.0, SIZE, x, Axis::around(points().map(|point| point.1).chain([1.0])));

    canvas::draw(SIZE.0, SIZE.1, |canvas| {
        frame.x_axis(canvas, &study.effect_label);
        frame.y_axis(canvas, "−log₁₀ p");
        frame.points(canvas, &rest, Mark::Dot);
        frame.points(canvas, &discoveries, Mark::Circle);
        let strongest = &found[..found.len().min(MOST_NAMES)];
        let spot = |&(point, ..): &(Point, _, _)| Label::around(frame.at(point), 5.0);
        let mut taken: Vec<Label> = found.iter().take(4 * MOST_NAMES).map(spot).collect();
        for &(point, _, index) in strongest {
            let (name, at) = (report.record(index).label(), frame.at(point));
            let reach = (FONT * text::width(&name)).min(WIDEST_NAME) / 2.0;
            if let Some(label) = Label::beside(at, reach, &frame, &taken) {
                let (x, y) = label.centre;
                if y != at.1 {
                    canvas.line(&[at, (x - reach.copysign(x - at.0), y)], GREY, 0.7);
                }
                canvas.text(label.centre, &name, Anchor::Middle, WIDEST_NAME);
                taken.push(label);
            }
        }
        let title = study.title(&format!("Effects of {} features", points().count()));
        study.discovery_heading(
            canvas,
            [frame.left, frame.right],
            &title,
            [Mark::Circle, Mark::Dot],
        );
    })
}

/// The room that a name or a point takes, in pixels.
struct Label {
    centre: Point,
    reach: Point,
}

impl Label {
    fn around(centre: Point, reach: f64) -> Self {
        Self { centre, reach: (reach, reach) }
    }

    /// The nearest room for a name beside a point that is inside the `frame` and not `taken`.
    fn beside((x, y): Point, reach: f64, frame: &Frame, taken: &[Self]) -> Option<Self> {
        let lines = (0..24).map(|k: i32| f64::from((k + 1) / 2 * if k % 2 == 0 { 1 } else { -1 }));
        let places = lines.flat_map(|line| {
            let gap = reach + if line == 0.0 { 6.0 } else { 16.0 };
            [(x + gap, y + line * (FONT + 2.0)), (x - gap, y + line * (FONT + 2.0))]
        });
        places.map(|centre| Self { centre, reach: (reach, FONT / 2.0) }).find(|label| {
            let (x, y) = label.centre;
            (frame.left + reach..frame.right + frame::RIGHT - reach).contains(&x)
                && (frame.top..frame.bottom).contains(&y)
                && !taken.iter().any(|other| label.overlaps(other))
        })
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.centre.0 - other.centre.0).abs() < self.reach.0 + other.reach.0
            && (self.centre.1 - other.centre.1).abs() < self.reach.1 + other.reach.1
    }
}
