//! A column of numbers as another tool printed them, and so known only to their last digit.

use std::f64::consts::LOG10_2;
use std::sync::LazyLock;

/// The digits of a column are judged by this many of its values.
const SAMPLE: usize = 400;

#[derive(Clone, Copy)]
pub(super) struct Printed<'a> {
    /// One for each row, or one for all.
    values: &'a [f64],
    /// Half of the last decimal place, and of the last significant digit of a 1.
    absolute: f64,
    relative: f64,
}

impl<'a> Printed<'a> {
    pub fn new(values: &'a [f64]) -> Self {
        let (mut decimals, mut digits) = (0, 1);
        let sample = values.iter().step_by(values.len().div_ceil(SAMPLE).max(1));
        let sample = sample.filter(|value| value.is_normal());
        for value in sample.clone() {
            let text = format!("{:e}", value.abs());
            let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            let length = mantissa.bytes().filter(u8::is_ascii_digit).count() as i32;
            digits = length.max(digits);
            decimals = (length - 1 - exponent.parse().unwrap_or(0)).max(decimals);
        }
        // Nothing but zeros may have been rounded to any places, but hardly to fewer than two.
        let decimals = if values.iter().any(|value| value.is_normal()) { decimals } else { 2 };
        let [absolute, relative] = [decimals, digits - 1].map(|places| 0.5 * 0.1_f64.powi(places));
        // Widening an f32 adds digits but no precision.
        let is_f32 = sample.clone().all(|&value| f64::from(value as f32) == value);
        let min_relative = if is_f32 { 5.0 * f64::from(f32::EPSILON) } else { 0.0 };
        Self { values, absolute, relative: relative.max(min_relative) }
    }

    /// The `logs` of this column of ratios, which lie around 1.
    pub fn logged<'b>(&self, logs: &'b [f64]) -> Printed<'b> {
        Printed { values: logs, absolute: self.relative.max(2.0 * self.absolute), relative: 0.0 }
    }

    /// Known to two digits, as p-values worked out from printed statistics are.
    pub fn blurred(self) -> Self {
        Self { relative: 0.05, ..self }
    }

    pub fn at(&self, row: usize) -> f64 {
        self.values[if self.values.len() == 1 { 0 } else { row }]
    }

    /// How far from its printed value a `row`'s number may lie.
    pub fn slack(&self, row: usize) -> f64 {
        self.absolute.max(self.relative * leading_place(self.at(row).abs()))
    }

    /// The least and the greatest that it may be.
    pub fn ends(&self, row: usize) -> [f64; 2] {
        [-1.0, 1.0].map(|way| self.at(row) + way * self.slack(row))
    }
}

/// The greatest power of ten that is at most `size`, or 0 if that is not a normal number.
fn leading_place(size: f64) -> f64 {
    static POWERS: LazyLock<Vec<f64>> =
        LazyLock::new(|| (-307..=309).map(|power| 10_f64.powf(f64::from(power))).collect());
    if !size.is_normal() {
        return if size.is_infinite() { size } else { 0.0 };
    }
    // An octave holds at most one power.
    let octave = f64::from((size.to_bits() >> 52) as i32 - 1023);
    let below = (octave * LOG10_2 + 307.0) as usize;
    POWERS[below + usize::from(POWERS[below + 1] <= size)]
}
