//! Shapes and text in pixels. The only file that knows the drawing library.

use plotters::backend::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontTransform, IntoFont, RGBColor};

use super::text;

/// The library takes whole coordinates, so it draws this much larger and the viewer scales down.
const ZOOM: f64 = 10.0;
/// The library divides a font's size by this.
const FONT_SHRINK: f64 = 1.24;

pub const FONT: f64 = 12.0;

pub type Point = (f64, f64);
pub type Colour = RGBColor;

// Blue and vermilion are Okabe and Ito's, which stay apart in the common colour blindnesses.
pub const BLUE: Colour = RGBColor(0, 114, 178);
pub const VERMILION: Colour = RGBColor(213, 94, 0);
pub const INK: Colour = RGBColor(34, 34, 34);
pub const GREY: Colour = RGBColor(130, 130, 130);
pub const SILVER: Colour = RGBColor(200, 200, 200);
pub const MIST: Colour = RGBColor(236, 236, 236);
const WHITE: Colour = RGBColor(255, 255, 255);

/// Where a text lies relative to its point.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and read from the bottom up.
    Upright,
}

/// How a series is drawn. Shape tells series apart where colour cannot.
#[derive(Clone, Copy)]
pub enum Mark {
    Circle,
    /// A grey circle, for the crowd behind the points that matter.
    Dot,
    Triangle,
    Bar(Colour),
    Solid,
    Dashed,
}

pub struct Canvas<'a>(SVGBackend<'a>);

/// The SVG text of what `paint` draws on a white canvas of this size.
pub fn draw(width: f64, height: f64, paint: impl FnOnce(&mut Canvas)) -> String {
    let (mut inner, (across, down)) = (String::new(), zoom((width, height)));
    let mut canvas = Canvas(SVGBackend::with_string(&mut inner, (across as u32, down as u32)));
    canvas.rectangle((0.0, 0.0), (width, height), WHITE);
    paint(&mut canvas);
    drop(canvas);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {across} {down}\">\n{inner}</svg>\n"
    )
}

// Drawing into a string cannot fail, so the library's results are dropped.
impl Canvas<'_> {
    pub fn rectangle(&mut self, (x0, y0): Point, (x1, y1): Point, colour: Colour) {
        let (from, to) = ((x0.min(x1), y0.min(y1)), (x0.max(x1), y0.max(y1)));
        let _ = self.0.draw_rect(zoom(from), zoom(to), &colour.filled(), true);
    }

    pub fn line(&mut self, points: &[Point], colour: Colour, width: f64) {
        let style = colour.stroke_width((ZOOM * width) as u32);
        let _ = self.0.draw_path(points.iter().copied().map(zoom), &style);
    }

    pub fn dashes(&mut self, points: &[Point], colour: Colour, width: f64) {
        let mut pixels: Vec<Point> = Vec::new();
        let mut along = 0.0;
        for ends in points.windows(2) {
            let (dx, dy) = (ends[1].0 - ends[0].0, ends[1].1 - ends[0].1);
            let length = dx.hypot(dy);
            while along < length {
                pixels.push((ends[0].0 + dx * along / length, ends[0].1 + dy * along / length));
                along += 1.0;
            }
            along -= length;
        }
        for period in pixels.chunks(10) {
            self.line(&[period[0], period[6.min(period.len() - 1)]], colour, width);
        }
    }

    /// One point of a series, or a sample of its bars or lines, reaching `radius` from its centre.
    pub fn mark(&mut self, (x, y): Point, mark: Mark, radius: f64) {
        let stroke = [(x - 2.0 * radius, y), (x + 2.2 * radius, y)];
        match mark {
            Mark::Circle | Mark::Dot => {
                let colour = if matches!(mark, Mark::Dot) { SILVER } else { BLUE };
                let style = colour.mix(0.75).filled();
                let _ = self.0.draw_circle(zoom((x, y)), (ZOOM * radius) as u32, &style, true);
            }
            Mark::Triangle => {
                let corners = [(0.0, -1.3), (1.15, 0.7), (-1.15, 0.7)];
                let corners = corners.map(|(dx, dy)| zoom((x + dx * radius, y + dy * radius)));
                let _ = self.0.fill_polygon(corners, &VERMILION.mix(0.85).filled());
            }
            Mark::Bar(colour) => {
                let reach = 1.3 * radius;
                self.rectangle((x - reach, y - reach), (x + reach, y + reach), colour);
            }
            Mark::Solid | Mark::Dashed => self.curve(&stroke, mark),
        }
    }

    pub fn curve(&mut self, points: &[Point], mark: Mark) {
        match mark {
            Mark::Dashed => self.dashes(points, VERMILION, 2.0),
            _ => self.line(points, BLUE, 2.0),
        }
    }

    /// Writes `words` at the usual size, shortened to `room` pixels.
    pub fn text(&mut self, at: Point, words: &str, anchor: Anchor, room: f64) {
        self.sized_text(at, words, anchor, room, FONT);
    }

    pub fn sized_text(&mut self, at: Point, words: &str, anchor: Anchor, room: f64, size: f64) {
        let side = match anchor {
            Anchor::Start => HPos::Left,
            Anchor::Middle | Anchor::Upright => HPos::Center,
            Anchor::End => HPos::Right,
        };
        let mut font = ("sans-serif", ZOOM * FONT_SHRINK * size).into_font();
        if anchor == Anchor::Upright {
            font = font.transform(FontTransform::Rotate270);
        }
        let style = font.color(&INK).pos(Pos::new(side, VPos::Center));
        let _ = self.0.draw_text(&text::fit(words, room / size), &style, zoom(at));
    }
}

fn zoom((x, y): Point) -> (i32, i32) {
    ((ZOOM * x).round() as i32, (ZOOM * y).round() as i32)
}
