//! The effects and directions that a table supports.

use super::basis::Basis;
use super::columns::TOO_MANY;
use super::p_column::PColumn;
use super::printed::Printed;
use super::{Input, Results};
use crate::error::{Error, Result};
use crate::numeric::parallel;
use crate::reduce::Direction;

/// A p-value above this belongs to an estimate near 0, and not this many standard errors from it.
const LARGE_P: f64 = 0.3;
const TOO_FAR: f64 = 4.0;

/// Each row's effect, which is 0 under the null; NaN if it has none.
pub(super) struct Effects<'a> {
    pub values: Option<Vec<f64>>,
    /// The column whose logarithms they are, if any.
    ratios: Option<Printed<'a>>,
    pub note: Option<&'static str>,
}

impl<'a> Effects<'a> {
    pub fn new(results: &Results<'a>, p: Option<&PColumn>) -> Result<Self> {
        let all = |value: &dyn Fn(usize) -> f64| (0..results.rows()).map(value).collect::<Vec<_>>();
        let plain = |values, note| Ok(Self { values, ratios: None, note });
        let estimates = results.column(Input::Estimate);
        if let Some(ratios) = results.column(Input::Ratio) {
            results.require_each(Input::Ratio, |ratio| ratio >= 0.0, "0 or more")?;
            let given = |row| estimates.map(|column| column.at(row)).filter(|x| !x.is_nan());
            let values = Some(all(&|row| given(row).unwrap_or_else(|| ratios.at(row).ln())));
            return match estimates {
                Some(_) => plain(values, None),
                None => Ok(Self {
                    values,
                    ratios: Some(ratios),
                    note: Some("Effects are the logarithms of the ratios."),
                }),
            };
        }
        let Some(estimates) = estimates else { return plain(None, None) };
        if results.count(Input::Estimate, f64::NEG_INFINITY..0.0) == 0 {
            let logs = all(&|row| estimates.at(row).ln());
            if are_ratios(results, p, estimates, estimates.logged(&logs)) {
                let note =
                    "The estimates are ratios, as their tests show; effects are their logarithms.";
                return Ok(Self { values: Some(logs), ratios: Some(estimates), note: Some(note) });
            }
            if p.is_some_and(|p| lack_signs(results, p, estimates)) {
                return plain(
                    None,
                    Some(
                        "The estimates are not signed effects, as their p-values show, and are not used.",
                    ),
                );
            }
            if may_be_ratios(results, p, estimates) {
                p.ok_or(Error::MaybeRatios)?;
                return plain(
                    None,
                    Some("The estimates may be ratios, as none is negative, and are not used."),
                );
            }
        }
        plain(Some(all(&|row| estimates.at(row))), None)
    }

    pub fn printed(&self) -> Option<Printed<'_>> {
        let values = self.values.as_ref()?;
        Some(self.ratios.map_or_else(|| Printed::new(values), |ratios| ratios.logged(values)))
    }

    /// Each row's direction, from its effect or its statistic, which must agree.
    pub fn directions(&self, results: &Results) -> Result<Vec<Option<Direction>>> {
        let mut others: Vec<_> = signed_statistics(results).map(|each| (each, 0.0)).collect();
        others.extend(results.column(Input::Ratio).map(|ratios| ((Input::Ratio, ratios), 1.0)));
        let spare = results.column(Input::Sign);
        let direction = |index: usize| {
            let mut known = self.values.as_ref().and_then(|effects| Direction::of(effects[index]));
            for &((input, column), null) in &others {
                let value = column.at(index);
                let agrees =
                    Direction::of(value - null).is_none_or(|own| own == *known.get_or_insert(own));
                let requirement =
                    "in the direction of the row's effect; check that both come from one contrast";
                input.require(agrees, index, value, requirement)?;
            }
            Ok(known.or_else(|| Direction::of(spare?.at(index))))
        };
        parallel::try_tabulate(results.rows(), direction)
    }
}

fn signed_statistics<'a>(results: &Results<'a>) -> impl Iterator<Item = (Input, Printed<'a>)> {
    let is_signed = |&input: &Input| results.has_signs(input);
    let inputs = [Input::T, Input::Z, Input::Statistic].into_iter().filter(is_signed);
    inputs.filter_map(|input| Some((input, results.column(input)?)))
}

/// Whether `estimates` with no negative among them were tested by their `logs`.
fn are_ratios(results: &Results, p: Option<&PColumn>, estimates: Printed, logs: Printed) -> bool {
    let rows = || 0..results.rows();
    let follows_logs = |(_, column): (_, Printed)| {
        rows().any(|row| column.at(row) < 0.0 && logs.at(row) < 0.0)
            && !rows().any(|row| column.at(row) * logs.at(row) < 0.0)
    };
    signed_statistics(results).any(follows_logs)
        || (!explain(results, p, estimates) && explain(results, p, logs))
}

/// Whether `estimates` with no negative among them lie around 1, and nothing shows that they are signed.
fn may_be_ratios(results: &Results, p: Option<&PColumn>, estimates: Printed) -> bool {
    let [below, above] =
        [0.0..1.0, 1.0..f64::INFINITY].map(|range| results.count(Input::Estimate, range));
    let are_signed = || {
        results.has_signed_estimates
            || signed_statistics(results).next().is_some()
            || explain(results, p, estimates)
    };
    below > 0 && above > 0 && below + above >= TOO_MANY && !are_signed()
}

/// Whether some `effects` over the table's standard errors give its p-values.
fn explain(results: &Results, p: Option<&PColumn>, effects: Printed) -> bool {
    p.is_some_and(|p| Basis::reproducing(&results.only_errors(), Some(effects), p).is_some())
}

fn lack_signs(results: &Results, p: &PColumn, estimates: Printed) -> bool {
    let mut weak = p.rows().filter(|&row| p.values[row] > LARGE_P && estimates.at(row) > 0.0);
    let errors = results.column(Input::StandardError);
    let is_far = |row| errors.is_some_and(|errors| estimates.at(row) > TOO_FAR * errors.at(row));
    let is_unlike_an_effect = weak.clone().count() >= TOO_MANY || weak.any(is_far);
    is_unlike_an_effect && !results.is_one_sided && !explain(results, Some(p), estimates)
}
