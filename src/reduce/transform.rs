//! The transform of section IV of the paper: ln(x + the first quartile of the controls).

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::linear::group_solver::Extent;
use crate::reason::Reason;

/// Transforms `rows` of `case_count` cases followed by controls, or sets the reason that they fail.
///
/// A failing row must not move the quartile, yet failure depends on the quartile. So rows are added
/// in descending order of their minimum, and the largest set is kept whose own quartile makes all
/// its values positive.
pub(super) fn apply_shifted_log(
    rows: &mut [Result<Vec<f64>, Reason>],
    case_count: usize,
    epsilon: f64,
) {
    let mut by_minimum: Vec<_> =
        rows.iter().flatten().map(|row| (Extent::new(row).min, row)).collect();
    by_minimum.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut controls, mut floor, mut shift) = (Quartile::default(), f64::INFINITY, 0.0);
    // Positive rows cannot fail, so they are added at once.
    for batch in by_minimum.chunk_by(|a, b| a.0 == b.0 || b.0 > 0.0) {
        let values = batch.iter().flat_map(|(_, row)| &row[case_count..]);
        controls.extend(values.filter(|x| !x.is_nan()).map(|&x| Ordered(x)));
        let (min, quartile) = (batch[batch.len() - 1].0, controls.value());
        if min.midpoint(quartile) > 0.0 {
            (floor, shift) = (min, quartile);
        }
    }
    for row in rows {
        match row {
            Ok(values) if Extent::new(values).min >= floor => {
                transform_row(values, case_count, shift, epsilon)
            }
            Ok(_) => *row = Err(Reason::NotFiniteAfterTransform),
            Err(_) => {}
        }
    }
}

/// ln(x + shift), minus a constant that cancels between cases and controls. Subtracting it first
/// keeps differences that are small beside x + shift. Halved sums cannot overflow.
fn transform_row(values: &mut [f64], case_count: usize, shift: f64, epsilon: f64) {
    let origin = Extent::new(values).min;
    let base = origin.midpoint(shift);
    for group in <[_; 2]>::from(values.split_at_mut(case_count)) {
        // Rounding error would count as variation once the common level is removed.
        let extent = Extent::new(group);
        let is_constant = extent.is_constant(epsilon);
        for x in group.iter_mut().filter(|x| !x.is_nan()) {
            let value = if is_constant { extent.min } else { *x };
            let growth = (value - origin) / base / 2.0;
            *x = if growth < 1e300 {
                growth.ln_1p()
            } else {
                value.midpoint(shift).ln() - base.ln()
            };
        }
    }
}

/// The first quartile (R's type 7) of a growing set, split in two at the quartile.
#[derive(Default)]
struct Quartile {
    below: BinaryHeap<Ordered>,
    above: BinaryHeap<Reverse<Ordered>>,
}

impl Quartile {
    /// Takes at least one value.
    fn extend(&mut self, values: impl Iterator<Item = Ordered>) {
        if self.below.is_empty() {
            let mut below: Vec<_> = values.collect();
            let place = (below.len() - 1) / 4;
            below.select_nth_unstable(place);
            self.above = below.drain(place + 1..).map(Reverse).collect();
            self.below = below.into();
            return;
        }
        for x in values {
            self.below.push(x);
            self.above.extend(self.below.pop().map(Reverse));
            if self.below.len() <= self.gaps() / 4 {
                self.below.extend(self.above.pop().map(|x| x.0));
            }
        }
    }

    fn value(&self) -> f64 {
        let low = self.below.peek().map_or(f64::NAN, |x| x.0);
        let high = self.above.peek().map_or(low, |x| x.0.0);
        let middle = low.midpoint(high);
        [low, low.midpoint(middle), middle, middle.midpoint(high)][self.gaps() % 4]
    }

    fn gaps(&self) -> usize {
        self.below.len() + self.above.len() - 1
    }
}

/// A value that is not NaN.
#[derive(PartialEq)]
struct Ordered(f64);

impl Eq for Ordered {}

impl PartialOrd for Ordered {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Ordered {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}
