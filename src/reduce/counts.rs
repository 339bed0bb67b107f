//! 2×2 tables (example 1 of the paper).

use super::features::Reduced;
use super::sampling::Sampling;
use super::{Input, Reason, Reduction};
use crate::error::{Result, require};
use crate::family::ConditionalBinomial;

/// Reduces `x1` events among `n1` cases and `x2` among `n2` controls to a statistic and family.
///
/// ```
/// let (statistic, family) = mdl_fdr::reduce::table(25, 80, 8, 80)?;
/// assert_eq!((statistic, family.support()), (25.0, 0..=33));
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
///
/// # Errors
/// If an arm has more events than subjects, or the family refuses the margins.
pub fn table(x1: u64, n1: u64, x2: u64, n2: u64) -> Result<(f64, ConditionalBinomial)> {
    require(x1 <= n1, "x1", x1 as f64, "at most n1")?;
    require(x2 <= n2, "x2", x2 as f64, "at most n2")?;
    Ok((x1 as f64, ConditionalBinomial::new(n1, n2, x1.saturating_add(x2))?))
}

/// Reduces tables `[x1, n1, x2, n2]`, one a feature; `None` is a missing table.
///
/// The p-value is Fisher's exact test. The effect is the sample log odds ratio of arm 1 against
/// arm 2, which a zero cell makes infinite.
///
/// # Errors
/// If there is no table, or [`table`] refuses one.
pub fn counts(tables: impl IntoIterator<Item: Into<Option<[u64; 4]>>>) -> Result<Reduction> {
    let features = tables.into_iter().enumerate().map(|(index, table)| {
        table.into().map_or(Ok(Err(Reason::Missing)), |table| reduce_table(index, table))
    });
    Reduction::new(features, Sampling::tables)
}

fn reduce_table(
    index: usize,
    [x1, n1, x2, n2]: [u64; 4],
) -> Result<Result<Reduced<ConditionalBinomial>, Reason>> {
    Input::X1.require(x1 <= n1, index, x1 as f64, "at most n1")?;
    Input::X2.require(x2 <= n2, index, x2 as f64, "at most n2")?;
    if n1 == 0 || n2 == 0 {
        return Ok(Err(Reason::AbsentFromGroup));
    }
    let (statistic, family) = table(x1, n1, x2, n2)?;
    if family.support().start() == family.support().end() {
        return Ok(Err(Reason::OneOutcome));
    }
    let odds_ratio = (x1 as f64 * (n2 - x2) as f64) / (x2 as f64 * (n1 - x1) as f64);
    Ok(Ok(Reduced::new(statistic, family).with_effect(odds_ratio.ln(), f64::NAN)))
}
