//! Whether a table holds all the tests that its own adjusted p-values allow for.

use super::printed::Printed;
use crate::numeric::sort::ascending;

/// The methods that hold the family-wise error rate multiply a p-value by at most the number of
/// tests, and most p-values by at least this share of the number that are no smaller.
const LEAST_OF_HOLM: f64 = 0.25;

/// What the adjusted p-values say of the number of tests.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extent {
    /// There may have been no more than were claimed.
    Whole,
    /// There were more.
    Cut,
    /// They do not rise with p, as when tests were weighted or adjusted in groups.
    Unknown,
}

/// The rows that were adjusted, in rising order of `p`. A filter such as DESeq2's leaves some out.
fn in_order(p: &[f64], adjusted: Printed) -> Vec<usize> {
    let rows: Vec<usize> =
        (0..p.len()).filter(|&row| !(p[row] + adjusted.at(row)).is_nan()).collect();
    let order = ascending(&rows.iter().map(|&row| p[row]).collect::<Vec<_>>());
    order.into_iter().map(|place| rows[place]).collect()
}

/// Whether no row of this `order` has a greater `p` than another and a lesser `adjusted` one.
fn rises(order: &[usize], p: &[f64], adjusted: Printed) -> bool {
    let mut highest = 0.0_f64;
    order.chunk_by(|&a, &b| p[a] == p[b]).all(|ties| {
        let before = highest;
        ties.iter().map(|&row| adjusted.ends(row)).all(|[low, high]| {
            highest = highest.max(low);
            high * (1.0 + 1e-9) >= before
        })
    })
}

/// Judges a claim of so many `tests`. `most` gives the greatest that each of the p-values may be.
pub(super) fn extent(
    p: &[f64],
    most: impl Fn(usize) -> f64,
    adjusted: Printed,
    tests: usize,
) -> Extent {
    let order = in_order(p, adjusted);
    if !rises(&order, p, adjusted) {
        // A low weight can put a few past Bonferroni's, but not one in twenty.
        let is_beyond = |&&row: &&usize| {
            adjusted.at(row) < 1.0 && adjusted.ends(row)[0] > tests as f64 * most(row)
        };
        let is_cut = order.iter().filter(is_beyond).count() > 2 + order.len() / 20;
        return if is_cut { Extent::Cut } else { Extent::Unknown };
    }
    // The least number of tests with which Bonferroni's method, and Benjamini and Hochberg's, could
    // give such values.
    let (mut bonferroni, mut step_up) = (0.0_f64, 0.0_f64);
    let (mut rank, mut below_holm) = (0, 0);
    for ties in order.chunk_by(|&a, &b| p[a] == p[b]) {
        let holm = (order.len() - rank) as f64;
        rank += ties.len();
        for &row in ties {
            // An adjustment made by hand may pass 1.
            let [low, high] = adjusted.ends(row).map(|end| end.min(1.0));
            bonferroni = bonferroni.max(low / most(row));
            step_up = step_up.max(rank as f64 * low / most(row));
            below_holm += usize::from(high < LEAST_OF_HOLM * (holm * p[row]).min(1.0));
        }
    }
    let is_family_wise = bonferroni <= tests as f64 && 5 * below_holm <= order.len();
    // Benjamini and Yekutieli multiply the number of tests by its harmonic number, and so end at 1.
    let ends_at_one = order.last().is_some_and(|&last| p[last] > 0.5 && adjusted.at(last) >= 1.0);
    let is_yekutieli = ends_at_one
        && [order.len(), tests].into_iter().any(|tests| {
            let multiple = tests as f64 * (0.6 + (tests as f64 + 0.5).ln());
            step_up <= multiple && (step_up >= 0.85 * multiple || adjusted.at(order[0]) >= 1.0)
        });
    if step_up <= tests as f64 || is_family_wise || is_yekutieli {
        Extent::Whole
    } else {
        Extent::Cut
    }
}
