//! Two binomial counts, conditional on their sum (example 1).

mod margins;
mod normaliser;
mod series;

use std::ops::RangeInclusive;

use super::{Alternative, Family, FamilyShape};
use crate::error::{Result, require};
use crate::numeric::vectorised;
use margins::Margins;
use normaliser::{BATCH, normalisers};

/// Tables that tie but for rounding count as no likelier.
const AS_LIKELY: f64 = 1.0 + 1e-10;

/// With this null standard deviation, a table's p-values lie too close for their gaps to matter.
const NEARLY_CONTINUOUS: f64 = 8.0;

/// The events in the first group of a 2×2 table, given the table's margins (example 1).
///
/// θ is the log odds ratio of the first group against the second, and may be ±∞. This is Fisher's
/// noncentral hypergeometric distribution.
///
/// ```
/// use mdl_fdr::{ConditionalBinomial, Family};
///
/// // One event between two groups of 80 falls in either with equal chance.
/// let family = ConditionalBinomial::new(80, 80, 1)?;
/// assert!((family.ln_density(1.0, 0.0) - 0.5_f64.ln()).abs() < 1e-14);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConditionalBinomial {
    n1: f64,
    n2: f64,
    total: f64,
}

impl ConditionalBinomial {
    /// The family for groups of `n1` and `n2` subjects with `total` events between them.
    ///
    /// # Errors
    /// If a group is empty or has over 10¹² subjects, or there are more events than subjects.
    pub fn new(n1: u64, n2: u64, total: u64) -> Result<Self> {
        let [n1, n2, total] = [n1, n2, total].map(|count| count as f64);
        for (name, size) in [("the group size n1", n1), ("the group size n2", n2)] {
            require((1.0..=1e12).contains(&size), name, size, "between 1 and 1e12")?;
        }
        require(total <= n1 + n2, "the total of events", total, "at most n1 + n2")?;
        Ok(Self { n1, n2, total })
    }

    /// Made at each use, since a million tables are kept at once.
    #[inline(always)]
    fn margins(&self) -> Margins {
        Margins::new(self.n1, self.n2, self.total)
    }

    /// The counts that the margins allow in the first group.
    pub fn support(&self) -> RangeInclusive<u64> {
        let (low, high) = self.margins().ends();
        low as u64..=high as u64
    }

    /// The null probability of at most `x1` events in the first group.
    pub fn lower_tail(&self, x1: u64) -> f64 {
        self.margins().null_tail(x1 as f64, |x, _| x <= x1 as f64)
    }

    /// The null probability of at least `x1` events in the first group.
    pub fn upper_tail(&self, x1: u64) -> f64 {
        self.margins().null_tail(x1 as f64, |x, _| x >= x1 as f64)
    }

    /// Fisher's two-sided p-value: the null probability of a table no likelier than this one.
    pub fn two_sided(&self, x1: u64) -> f64 {
        self.margins().null_tail(x1 as f64, |_, likelihood| likelihood <= AS_LIKELY)
    }

    /// A finite log odds ratio and its standard error, for a likelihood that is taken to be normal.
    pub(crate) fn estimate(&self, x1: f64) -> (f64, f64) {
        let margins = self.margins();
        let (Margins { n1, n2, total, null_deviation, .. }, cells) = (margins, margins.cells(x1));
        // Two subjects shared as the arms are pull toward the null; half in each cell can cross it.
        let (first, second) = (n1 / (n1 + n2), n2 / (n1 + n2));
        let [a, d, b, c] =
            [cells[0] + first, cells[1] + second, cells[2] + first, cells[3] + second];
        let woolf = |cells: [f64; 4]| cells.map(f64::recip).iter().sum::<f64>().sqrt();
        let error = woolf(cells.map(|cell| cell + 0.5))
            .max(woolf([a, b, c, d]).min(null_deviation.recip()));
        // Their ratio must not claim more than the deviance does. Beside an empty cell it is the
        // estimate that gives way, and otherwise its error.
        let others = n1 + n2 - total;
        let expected = [first * total, second * others, first * others, second * total];
        let term =
            |k: usize| if cells[k] > 0.0 { cells[k] * (cells[k] / expected[k]).ln() } else { 0.0 };
        let root_deviance = (2.0 * (0..4).map(term).sum::<f64>()).max(0.0).sqrt();
        let (estimate, most) = ((a * d / (b * c)).ln(), error * root_deviance);
        match cells.contains(&0.0) || root_deviance < 1.0 {
            true => (estimate.clamp(-most, most), error),
            false => (estimate, error.max(estimate.abs() / root_deviance)),
        }
    }

    /// The p-value of the null that θ is at most `least` in size: the greatest chance, under such a
    /// θ, of a table that Fisher's test finds as extreme.
    pub(crate) fn p_value_beyond(&self, x1: f64, least: f64, alternative: Alternative) -> f64 {
        let margins = &self.margins();
        let p = match alternative {
            Alternative::Greater => margins.tail(x1, 1.0, least),
            Alternative::Less => margins.tail(x1, -1.0, -least),
            Alternative::TwoSided | Alternative::Signed => {
                let starts =
                    [-1.0, 1.0].map(|way| (margins.first_as_rare(x1, way, AS_LIKELY), way));
                let chance = |theta| starts.map(|(start, way)| margins.tail(start, way, theta));
                // The chance of both tails is greatest at an end of the null's range.
                [least, -least]
                    .map(chance)
                    .map(|[low, high]| low + high)
                    .into_iter()
                    .fold(0.0, f64::max)
            }
        };
        p.min(1.0)
    }
}

impl Family for ConditionalBinomial {
    fn ln_density(&self, x1: f64, theta: f64) -> f64 {
        if x1.is_nan() || theta.is_nan() {
            return f64::NAN;
        }
        if !self.admits(x1) {
            return f64::NEG_INFINITY;
        }
        let margins = self.margins();
        let mode = margins.mode(theta);
        margins.ln_weight(x1, mode, theta) - margins.ln_total(mode, theta)
    }

    fn admits(&self, x1: f64) -> bool {
        let (low, high) = self.margins().ends();
        (low..=high).contains(&x1) && x1.fract() == 0.0
    }

    fn p_value(&self, x1: f64, alternative: Alternative) -> Option<f64> {
        Some(match alternative {
            Alternative::Greater => self.upper_tail(x1 as u64),
            Alternative::Less => self.lower_tail(x1 as u64),
            Alternative::TwoSided | Alternative::Signed => self.two_sided(x1 as u64),
        })
    }

    fn attainable_p_values(&self, alternative: Alternative) -> Option<Vec<f64>> {
        let margins = self.margins();
        let chances =
            (margins.null_deviation < NEARLY_CONTINUOUS).then(|| margins.null_chances())?;
        let is_two_sided = matches!(alternative, Alternative::TwoSided | Alternative::Signed);
        let (mut tails, mut left, mut tail, mut last) =
            (Vec::with_capacity(chances.len()), 0..chances.len(), 0.0, 0.0);
        while !left.is_empty() {
            // The rarest table that is left lies at one end or the other.
            let is_low = chances[left.start] <= chances[left.end - 1];
            let is_low = if is_two_sided { is_low } else { alternative == Alternative::Less };
            let chance = chances[if is_low { left.start } else { left.end - 1 }];
            left = left.start + usize::from(is_low)..left.end - usize::from(!is_low);
            if is_two_sided && chance <= last * AS_LIKELY {
                tails.pop();
            }
            (tail, last) = (tail + chance, chance);
            tails.push(tail);
        }
        Some(tails)
    }

    fn theta_at(&self, standard_errors: f64) -> Option<f64> {
        // Margins that allow one outcome have no standard error, and any θ will do.
        let deviation = self.margins().null_deviation;
        Some(if deviation > 0.0 { standard_errors / deviation } else { standard_errors })
    }

    fn ln_ratios(&self, stats: &[f64], thetas: &[f64], out: &mut [f64]) {
        let margins = self.margins();
        let (low, high) = margins.ends();
        if low == high {
            return out.fill(0.0);
        }
        let rows = out.chunks_mut(BATCH * stats.len().max(1)).zip(thetas.chunks(BATCH));
        vectorised(
            #[inline(always)]
            || {
                let (mut anchors, mut found) = ([0.0; BATCH], [0.0; BATCH]);
                for (out, thetas) in rows {
                    let (anchors, found) =
                        (&mut anchors[..thetas.len()], &mut found[..thetas.len()]);
                    normalisers(&margins, thetas, anchors, found);
                    for (j, &x1) in stats.iter().enumerate() {
                        for (k, theta) in thetas.iter().enumerate() {
                            let rise =
                                if x1 == anchors[k] { 0.0 } else { theta * (x1 - anchors[k]) };
                            out[k * stats.len() + j] = rise - found[k];
                        }
                    }
                }
            },
        );
    }

    fn shape(&self) -> Option<FamilyShape> {
        Some(FamilyShape::new::<Self>([self.n1, self.n2, self.total]))
    }
}
