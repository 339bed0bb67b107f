//! The classical test of one feature.

use std::fmt;

/// The sign of an observed effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Direction {
    /// Positive: cases above controls.
    Up,
    /// Negative.
    Down,
}

impl Direction {
    /// `None` for 0 and NaN.
    pub(super) fn of(effect: f64) -> Option<Self> {
        (effect.abs() > 0.0).then_some(if effect > 0.0 { Self::Up } else { Self::Down })
    }

    /// That of a feature whose `cells` have values among the `cases` or the `controls` only.
    pub(super) fn of_presence(cells: &[f64], cases: &[usize], controls: &[usize]) -> Option<Self> {
        let is_seen = |columns: &[usize]| f64::from(columns.iter().any(|&at| !cells[at].is_nan()));
        Self::of(is_seen(cases) - is_seen(controls))
    }

    /// −1 for down, and otherwise 1.
    pub(super) fn sign(direction: Option<Self>) -> f64 {
        if direction == Some(Self::Down) { -1.0 } else { 1.0 }
    }

    pub(crate) fn as_str(self) -> &'static str {
        if self == Self::Up { "up" } else { "down" }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The classical test of one feature.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Test {
    /// The difference of means, the estimate or the sample log odds ratio, if the input has one.
    pub effect: Option<f64>,
    /// The sign of the effect, or failing that of a t or z. `None` if 0 or unknown.
    pub direction: Option<Direction>,
    /// t, z, χ², F or a table's `x1`. A p-value becomes a z.
    pub statistic: f64,
    /// The degrees of freedom of a t or χ², or of the numerator of an F.
    pub df: Option<f64>,
    /// The p-value of no effect, or of none above the least size, against the chosen [`Alternative`](super::Alternative).
    pub p_value: f64,
}
