//! Which of a table's statistics to fit: the first that reproduces the table's own p-values.

use super::p_column::PColumn;
use super::printed::Printed;
use super::{Input, Results};
use crate::error::{Error, Result};
use crate::family::{Alternative, Family, NoncentralChiSquare, NoncentralF, two_sided_p};
use crate::numeric::maximum::crossing;
use crate::numeric::parallel;
use crate::reduce::given::LARGEST_DF;
use crate::reduce::{self, Reduction};

/// However few its digits, a statistic may be off by at most this much of 1 + its size.
const MOST_SLACK: f64 = 0.01;

/// Some df would fit fewer rows than this by chance.
const LEAST_ROWS: usize = 3;

/// A null is taken for normal only if the p-values tell it from a t with this many df.
const MANY_DF: f64 = 2000.0;

/// The column that the statistic comes from, in order of preference.
const SOURCES: [Input; 6] =
    [Input::T, Input::StandardError, Input::Z, Input::ChiSquare, Input::F, Input::Statistic];

/// Degrees of freedom.
#[derive(Clone, Copy, PartialEq)]
enum Df {
    Given,
    Infinite,
    /// The one value with which a t has the table's p-values.
    Implied(f64),
}

/// A statistic with its null distribution.
#[derive(Clone, Copy)]
pub(super) struct Basis<'a> {
    source: Input,
    /// The statistic itself, or the standard errors of the `effects`.
    column: Printed<'a>,
    effects: Option<Printed<'a>>,
    df: Df,
    pub alternative: Alternative,
}

impl<'a> Basis<'a> {
    /// Each statistic that the table has, with the df that it would be taken to have.
    fn all(results: &Results<'a>, effects: Option<Printed<'a>>) -> Vec<Self> {
        let basis = |source| {
            let column = results.column(source)?;
            let effects = if source == Input::StandardError { Some(effects?) } else { None };
            let df = if results.has_df() && source != Input::Z || source == Input::F {
                Df::Given
            } else {
                Df::Infinite
            };
            let is_usable = match source {
                Input::ChiSquare => df == Df::Given,
                Input::F => results.f_df().is_some(),
                Input::Statistic => results.has_signs(source),
                _ => true,
            };
            is_usable.then_some(Self {
                source,
                column,
                effects,
                df,
                alternative: Alternative::TwoSided,
            })
        };
        let mut all: Vec<Self> = SOURCES.into_iter().filter_map(basis).collect();
        all.sort_by_key(|basis| basis.source == Input::T && basis.df != Df::Given);
        all
    }

    /// The one to take on trust, in a table with no p-values.
    pub fn unchecked(results: &Results<'a>, effects: Option<Printed<'a>>) -> Result<Self> {
        let all = Self::all(results, effects);
        let has_bare_t = all.iter().any(|basis| basis.source == Input::T && basis.df != Df::Given);
        // Beside a t, an estimate without its df would be taken for normal and look too certain.
        let is_known = |basis: &Self| match basis.source {
            Input::T | Input::StandardError => !has_bare_t,
            source => source != Input::Statistic,
        };
        all.iter().copied().find(is_known).ok_or(Error::NotOffered {
            request: "a table without p-values",
            reason: "it then needs z, t, χ² or F with df, or estimates with standard errors",
        })
    }

    /// The first that reproduces every p-value.
    pub fn reproducing(
        results: &Results<'a>,
        effects: Option<Printed<'a>>,
        p: &PColumn,
    ) -> Option<Self> {
        Self::all(results, effects).into_iter().find_map(|basis| {
            let holding = |basis: Self| basis.holds(results, p).then_some(basis);
            let with_df = |df| holding(Self { df, ..basis });
            let on_side = |alternative| holding(Self { alternative, ..basis });
            let is_stated = basis.df == Df::Given || basis.source == Input::Z;
            if basis.is_of_squares() {
                return holding(basis);
            }
            // Coarse p-values, and zeros above all, agree with many nulls, of which the normal is
            // the boldest.
            (is_stated.then(|| holding(basis)).flatten())
                .or_else(|| {
                    with_df(Df::Infinite).filter(|_| with_df(Df::Implied(MANY_DF)).is_none())
                })
                .or_else(|| basis.exact_df(p).into_iter().flatten().find_map(with_df))
                .or_else(|| with_df(basis.least_df(p)?))
                .or_else(|| [Alternative::Greater, Alternative::Less].into_iter().find_map(on_side))
        })
    }

    fn is_of_squares(&self) -> bool {
        matches!(self.source, Input::ChiSquare | Input::F)
    }

    fn holds(&self, results: &Results, p: &PColumn) -> bool {
        let fails = |row: usize| !p.values[row].is_nan() && !self.reproduces(results, p, row);
        !p.rows().take(64).any(fails) && parallel::filter(p.values.len(), fails).is_empty()
    }

    /// A `row`'s statistic.
    fn at(&self, row: usize) -> f64 {
        self.effects.map_or(self.column.at(row), |effects| effects.at(row) / self.column.at(row))
    }

    /// How far that may be off.
    fn slack(&self, row: usize) -> f64 {
        let (size, own) = (self.at(row).abs(), self.column.slack(row));
        let of_ratio = |effects: Printed| (effects.slack(row) + size * own) / self.column.at(row);
        self.effects.map_or(own, of_ratio).min(MOST_SLACK * (1.0 + size))
    }

    /// NaN if the df are impossible. `df` is the last of an F's two.
    fn p_value(&self, results: &Results, row: usize, statistic: f64, df: f64) -> f64 {
        let of_square = |family: &dyn Family| family.p_value(statistic.max(0.0), self.alternative);
        match (self.source, results.f_df()) {
            (Input::ChiSquare, _) => NoncentralChiSquare::new(df)
                .ok()
                .filter(|_| df <= 1e4)
                .and_then(|null| of_square(&null)),
            (Input::F, Some([df1, _])) => NoncentralF::new(df1.at(row), df.min(LARGEST_DF))
                .ok()
                .and_then(|null| of_square(&null)),
            _ => Some(self.alternative.p_value(statistic, two_sided_p(statistic, df))),
        }
        .unwrap_or(f64::NAN)
    }

    fn df(&self, results: &Results, row: usize) -> f64 {
        match self.df {
            Df::Given if self.source == Input::F => results
                .f_df()
                .filter(|_| !results.lacks_df(row))
                .map_or(f64::NAN, |df| df[1].at(row)),
            Df::Given => results.df(row),
            Df::Infinite => f64::INFINITY,
            Df::Implied(df) => df,
        }
    }

    fn reproduces(&self, results: &Results, p: &PColumn, row: usize) -> bool {
        let (statistic, df, [low, high]) = (self.at(row), self.df(results, row), p.ends(row));
        if !statistic.is_finite() || df.is_nan() {
            return false;
        }
        let within_digits = || {
            let printed = results
                .column(if self.source == Input::F { Input::Df2 } else { Input::Df })
                .filter(|_| self.df == Df::Given && df.fract() > 0.0);
            let (slack, df_slack) = (self.slack(row), printed.map_or(0.0, |df| df.slack(row)));
            let corners = [-slack, slack].map(|by| {
                [-df_slack, df_slack]
                    .map(|more| self.p_value(results, row, statistic + by, df + more))
            });
            let corners = || corners.as_flattened().iter();
            corners().any(|&p| p <= high)
                && (corners().any(|&p| p >= low) || statistic.abs() <= slack)
        };
        // The far tail has underflowed, so compare the statistics instead.
        if let Some(z) = p.z_beyond(row) {
            return df.is_infinite() && (statistic.abs() - z).abs() <= self.slack(row) + 1e-4 * z;
        }
        (low..=high).contains(&self.p_value(results, row, statistic, df)) || within_digits()
    }

    /// The df that gives the least p-value, if that is printed finely: rounded, and as it is.
    fn exact_df(&self, p: &PColumn) -> Option<[Df; 2]> {
        let rows = p.rows().filter(|&row| p.values[row] > 1e-300);
        let row = rows.clone().min_by(|&a, &b| p.values[a].total_cmp(&p.values[b]))?;
        let is_fine = p.ends(row)[1] < 1.001 * p.values[row] && rows.count() >= LEAST_ROWS;
        let df = is_fine.then(|| df_at(self.at(row), p.values[row]))?;
        Some([df.round(), df].map(Df::Implied))
    }

    /// The least df that leaves no p-value too great, which is the cautious end of those that fit.
    fn least_df(&self, p: &PColumn) -> Option<Df> {
        let raised = |df: f64, row: usize| {
            let (t, most) = (self.at(row).abs() + self.slack(row), p.ends(row)[1]);
            let df = if two_sided_p(t, df) > most { df_at(t, most) * (1.0 + 1e-9) } else { df };
            (two_sided_p(t, df) <= most).then_some(df)
        };
        p.rows().nth(LEAST_ROWS - 1).and(p.rows().try_fold(1.0, raised)).map(Df::Implied)
    }

    /// Reduces the rows that are `tested`.
    pub fn reduce(&self, results: &Results, tested: impl Fn(usize) -> bool) -> Result<Reduction> {
        let column = |value: &dyn Fn(usize) -> f64| -> Vec<f64> {
            (0..results.rows()).map(|row| if tested(row) { value(row) } else { f64::NAN }).collect()
        };
        let values = column(&|row| self.column.at(row));
        let df = (self.df != Df::Infinite).then(|| column(&|row| self.df(results, row)));
        let sizes = results.sizes().filter(|_| self.df == Df::Given);
        let reduction = match (self.effects, df, sizes) {
            (Some(effects), df, _) => {
                reduce::estimates(&column(&|row| effects.at(row)), &values, df.as_deref())
            }
            (_, Some(df), _) if self.source == Input::ChiSquare => {
                reduce::chi_squares(&values, &df)
            }
            (_, Some(df2), _) if self.source == Input::F => {
                let df1 = column(&|row| results.f_df().map_or(f64::NAN, |df| df[0].at(row)));
                reduce::f_statistics(&values, &df1, &df2)
            }
            (_, _, Some(sizes)) => {
                let [m, n] = sizes.map(|sizes| column(&|row| sizes.at(row)));
                reduce::two_sample_t_statistics(&values, &m, &n)
            }
            (_, Some(df), _) => reduce::t_statistics(&values, &df),
            _ => reduce::z_scores(&values),
        };
        Ok(reduction?.alternative(self.alternative))
    }

    /// Whether it is the size of a t or z, whose sign must come from the effect.
    pub fn is_folded(&self, results: &Results) -> bool {
        matches!(self.source, Input::T | Input::Z) && !results.has_signs(self.source)
    }

    pub fn has_errors(&self) -> bool {
        self.effects.is_some()
    }

    /// What the summary should say of it, in a table that `has_p` or not.
    pub fn note(&self, has_p: bool) -> Option<String> {
        let name = match self.source {
            Input::StandardError => "Estimate over standard error",
            Input::ChiSquare => "χ²",
            Input::F => "F",
            Input::T => "t",
            Input::Z => "z",
            _ => "The statistic",
        };
        let df = match self.df {
            Df::Infinite if !has_p => {
                return Some("With neither p-values nor df, normality is assumed.".into());
            }
            Df::Given => "its df".into(),
            Df::Infinite => "a normal null".into(),
            Df::Implied(df) => format!("the {} df that they imply", (df * 1e3).round() / 1e3),
        };
        let sides = if self.alternative == Alternative::TwoSided { "" } else { " one-sided" };
        has_p.then(|| format!("{name} reproduces the table's{sides} p-values, with {df}."))
    }
}

/// The df with which a `t` has this two-sided `p`.
fn df_at(t: f64, p: f64) -> f64 {
    crossing(|ln_df| two_sided_p(t, ln_df.exp()) - p, [0.0, 16.0]).exp()
}
