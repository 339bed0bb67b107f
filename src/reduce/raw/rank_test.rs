//! Wilcoxon's rank-sum and signed-rank tests, with the estimates of Hodges and Lehmann.

use std::collections::HashMap;
use std::sync::Arc;

use super::normalize::is_varying;
use super::table::RawTable;
use crate::error::Result;
use crate::family::tails;
use crate::numeric::sort::ascending;
use crate::reason::Reason;
use crate::reduce::given::p_values;
use crate::reduce::reduction::Reduction;
use crate::reduce::test::Direction;

/// The null is exact if each group, or the nonzero differences, number fewer than this.
const EXACT_SIZE_LIMIT: usize = 50;
/// With ties each feature has a null of its own, which is exact up to this many values.
const MAX_EXACT_TIED_COUNT: usize = 30;

/// The columns of the cases and of the controls. Paired ones are matched by position.
pub struct RankDesign<'a> {
    pub cases: &'a [usize],
    pub controls: &'a [usize],
    pub is_paired: bool,
}

struct RankTest {
    effect: f64,
    direction: Option<Direction>,
    p_value: f64,
    /// The rising p-values that an exact null can give.
    attainable: Option<Arc<[f64]>>,
}

/// The two-sided p-value of each sum of scores, and those that can occur.
struct ExactNull {
    p_values: Vec<f64>,
    attainable: Arc<[f64]>,
}

/// Exact nulls by their sorted scores, and the size of the chosen subset if that is fixed.
type NullCache = HashMap<(Vec<usize>, Option<usize>), ExactNull>;

impl RankDesign<'_> {
    pub fn reduce_table(&self, table: &RawTable) -> Result<Reduction> {
        let rows = table.map_rows(NullCache::new, |cache, _, cells| {
            let side = Direction::of_presence(cells, self.cases, self.controls)
                .filter(|_| !self.controls.is_empty());
            side.map_or_else(
                || self.test_row(cells, cache).map_err(|reason| (reason, None)),
                |_| Err((Reason::AbsentFromGroup, side)),
            )
        });
        let list_column = |get: fn(&RankTest) -> f64| {
            rows.iter().map(|row| row.as_ref().map_or(f64::NAN, get)).collect::<Vec<_>>()
        };
        let mut reduction = p_values(&list_column(|test| test.p_value))?
            .with_effects(&list_column(|test| test.effect))?;
        reduction.replace_reasons(
            rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.as_ref().err()?.0))),
        );
        Arc::make_mut(&mut reduction.features).directions =
            rows.iter().map(|row| row.as_ref().map_or_else(|it| it.1, |it| it.direction)).collect();
        reduction.sampling.attainable_p_values =
            rows.into_iter().map(|row| row.ok()?.attainable).collect();
        let name = if self.is_paired { "signed-rank" } else { "rank-sum" };
        reduction
            .notes
            .push(format!("Tested: Wilcoxon's {name} test, with Hodges-Lehmann effects."));
        Ok(reduction)
    }

    fn test_row(&self, cells: &[f64], cache: &mut NullCache) -> Result<RankTest, Reason> {
        let gather =
            |columns: &[usize]| columns.iter().map(|&column| cells[column]).collect::<Vec<_>>();
        let (mut cases, mut controls) = (gather(self.cases), gather(self.controls));
        (!cases.iter().chain(&controls).any(|value| value.is_infinite()))
            .ok_or(Reason::NotFinite)?;
        if self.is_paired {
            cases.iter_mut().zip(controls.drain(..)).for_each(|(case, control)| *case -= control);
        }
        for values in [&mut cases, &mut controls] {
            values.retain(|value| !value.is_nan());
            values.sort_unstable_by(f64::total_cmp);
        }
        (!cases.is_empty()).ok_or(Reason::Missing)?;
        if self.is_paired {
            let halves: Vec<f64> = cases.iter().map(|difference| difference / 2.0).collect();
            cases.retain(|&difference| difference != 0.0);
            (!cases.is_empty()).ok_or(Reason::Constant)?;
            let scores = compute_scores(
                &cases.iter().map(|difference| difference.abs()).collect::<Vec<_>>(),
            );
            let sum =
                scores.iter().zip(&cases).filter(|pair| *pair.1 > 0.0).map(|pair| pair.0).sum();
            return Ok(test_sum(
                scores,
                None,
                sum,
                compute_median_sum(&halves, &halves, true),
                cache,
            ));
        }
        let values = [&cases[..], &controls].concat();
        is_varying(&values).ok_or(Reason::Constant)?;
        let scores = compute_scores(&values);
        let (sum, negated) = (
            scores[..cases.len()].iter().sum(),
            controls.iter().rev().map(|value| -value).collect::<Vec<_>>(),
        );
        Ok(test_sum(
            scores,
            Some(cases.len()),
            sum,
            compute_median_sum(&cases, &negated, false),
            cache,
        ))
    }
}

/// Twice the average rank of each value, which is an integer.
fn compute_scores(values: &[f64]) -> Vec<usize> {
    let (mut scores, mut below) = (vec![0; values.len()], 0);
    for ties in ascending(values).chunk_by(|&a, &b| values[a] == values[b]) {
        ties.iter().for_each(|&index| scores[index] = 2 * below + ties.len() + 1);
        below += ties.len();
    }
    scores
}

/// Tests the `sum` of a subset of `scores`, which under the null is any of its `size`, or any at all.
fn test_sum(
    mut scores: Vec<usize>,
    size: Option<usize>,
    sum: usize,
    effect: f64,
    cache: &mut NullCache,
) -> RankTest {
    scores.sort_unstable();
    let (count, sum_squares) = (scores.len() as f64, |center: f64| {
        scores.iter().map(|&score| (score as f64 - center).powi(2)).sum::<f64>()
    });
    let (mean, variance) = match size.map(|size| size as f64) {
        Some(size) => (
            size * (count + 1.0),
            size * (count - size) / (count * (count - 1.0)) * sum_squares(count + 1.0),
        ),
        None => (count * (count + 1.0) / 2.0, sum_squares(0.0) / 4.0),
    };
    let (direction, has_ties) =
        (Direction::of(sum as f64 - mean), scores.array_windows().any(|[a, b]| a == b));
    let largest_group = size.map_or(scores.len(), |size| size.max(scores.len() - size));
    if largest_group >= EXACT_SIZE_LIMIT || has_ties && scores.len() > MAX_EXACT_TIED_COUNT {
        // The continuity correction is half a rank, and so one score.
        let p_value = tails::normal(((sum as f64 - mean).abs() - 1.0).max(0.0) / variance.sqrt());
        return RankTest { effect, direction, p_value, attainable: None };
    }
    let null = cache
        .entry((scores, size))
        .or_insert_with_key(|(scores, size)| enumerate_null(scores, *size));
    RankTest {
        effect,
        direction,
        p_value: null.p_values[sum],
        attainable: Some(null.attainable.clone()),
    }
}

/// Counts the subsets of `scores` by their size and sum.
fn enumerate_null(scores: &[usize], size: Option<usize>) -> ExactNull {
    let mut counts =
        vec![vec![0.0; scores.iter().sum::<usize>() + 1]; size.map_or(1, |size| size + 1)];
    let mut reach = 0;
    counts[0][0] = 1.0;
    for &score in scores {
        reach += score;
        for subset_size in (1..counts.len()).rev() {
            let (smaller, larger) = counts.split_at_mut(subset_size);
            larger[0][score..=reach]
                .iter_mut()
                .zip(&smaller[subset_size - 1])
                .for_each(|(count, more)| *count += more);
        }
        if size.is_none() {
            (score..=reach).rev().for_each(|sum| counts[0][sum] += counts[0][sum - score]);
        }
    }
    let counts = counts.pop().unwrap_or_default();
    let accumulate = |total: &mut f64, count: &f64| {
        *total += count;
        Some(*total)
    };
    let (lower, upper): (Vec<f64>, Vec<f64>) = (
        counts.iter().scan(0.0, accumulate).collect(),
        counts.iter().rev().scan(0.0, accumulate).collect(),
    );
    let total = lower[reach];
    let p_values: Vec<f64> = lower
        .iter()
        .zip(upper.iter().rev())
        .map(|(lower, upper)| (2.0 * lower.min(*upper) / total).min(1.0))
        .collect();
    let mut attainable: Vec<f64> =
        p_values.iter().zip(&counts).filter(|pair| *pair.1 > 0.0).map(|pair| *pair.0).collect();
    attainable.sort_unstable_by(f64::total_cmp);
    attainable.dedup();
    ExactNull { p_values, attainable: attainable.into() }
}

/// The median of `left[i] + right[j]` over sorted values, with j ≥ i if `is_triangular`. It bisects
/// on the sum, so that the pairs are never listed.
fn compute_median_sum(left: &[f64], right: &[f64], is_triangular: bool) -> f64 {
    // The number of sums up to `bound`, the largest of those, and the smallest of the others.
    let split_sums = |bound: f64| {
        let (mut end, mut count, mut below, mut above) =
            (right.len(), 0, f64::NEG_INFINITY, f64::INFINITY);
        for (i, value) in left.iter().enumerate() {
            while end > 0 && value + right[end - 1] > bound {
                end -= 1;
            }
            let start = if is_triangular { i } else { 0 };
            if end > start {
                (count, below) = (count + end - start, below.max(value + right[end - 1]));
            }
            above = right.get(end.max(start)).map_or(above, |next| above.min(value + next));
        }
        (count, below, above)
    };
    let select_sum = |rank: usize| {
        let (mut low, mut high) =
            (left[0] + right[0], left[left.len() - 1] + right[right.len() - 1]);
        while low < high {
            let middle = low.max(f64::MIN).midpoint(high.min(f64::MAX)).min(high.next_down());
            match split_sums(middle) {
                (count, below, _) if count > rank => high = below,
                (_, _, above) => low = above,
            }
        }
        low
    };
    let pair_count =
        if is_triangular { left.len() * (left.len() + 1) / 2 } else { left.len() * right.len() };
    select_sum((pair_count - 1) / 2).midpoint(select_sum(pair_count / 2))
}
