//! Selects the columns of another tool's table that make a test.

use super::spec::StatsSpec;
use crate::error::{Error, Result, require};
use crate::input::Input;
use crate::table::Role::{self, *};
use crate::table::Table;
use crate::table::resolver::RoleResolver;

/// The roles that can make a test: the statistics, and then the p-values.
pub const EVIDENCE_ROLES: [Role; 8] = [T, Se, Variance, Z, ChiSquare, F, P, Log10P];

/// Each role of numbers, with its input to [`Results`](crate::reduce::Results).
pub const NUMBER_ROLES: [(Role, Input); 18] = [
    (P, Input::PValue),
    (Log10P, Input::Log10P),
    (T, Input::T),
    (Z, Input::Z),
    (ChiSquare, Input::ChiSquare),
    (Statistic, Input::Statistic),
    (F, Input::F),
    (Df, Input::Df),
    (Df1, Input::Df1),
    (Df2, Input::Df2),
    (M, Input::M),
    (N, Input::N),
    (Estimate, Input::Estimate),
    (Ratio, Input::Ratio),
    (Se, Input::StandardError),
    (Variance, Input::Variance),
    (Sign, Input::Sign),
    (AdjustedP, Input::AdjustedP),
];

pub fn list_stats_roles() -> Vec<Role> {
    [Feature, Covariate].into_iter().chain(NUMBER_ROLES.map(|entry| entry.0)).collect()
}

/// The columns to read, with their roles.
pub struct EvidenceColumns(pub Vec<(Role, usize)>);

impl EvidenceColumns {
    pub fn select_columns(
        table: &Table,
        resolver: RoleResolver,
        stats: &StatsSpec,
    ) -> Result<Self> {
        let assigned = EVIDENCE_ROLES.into_iter().filter(|&role| resolver.is_assigned(role));
        let (p_values, statistics): (Vec<Role>, Vec<Role>) =
            assigned.partition(|role| matches!(role, P | Log10P));
        if let [first, second, ..] = statistics[..] {
            return Err(Error::invalid(format!(
                "`column` names both {first} and {second}; choose one statistic"
            )));
        }
        let has_df_option = stats.df.is_some() || stats.sizes.is_some();
        if has_df_option && resolver.is_explicit(table, Df)
            || stats.df.is_some() && stats.sizes.is_some()
        {
            return Err(Error::invalid("give the df once: by `df`, by `sizes` or by a column"));
        }
        let has_column = |role| resolver.has_column(table, role);
        let has_f_df =
            (stats.df1.is_some() || has_column(Df1)) && (stats.df2.is_some() || has_column(Df2));
        let is_selected = |role: Role| match role {
            _ if resolver.is_assigned(role) => true,
            Df => !has_df_option && !resolver.is_explicit(table, M),
            M | N => !has_df_option && [M, N, T].into_iter().all(has_column),
            F | Df1 | Df2 if !has_f_df => false,
            P | Log10P => p_values.is_empty(),
            T | Z | Se | Variance | ChiSquare | F | Statistic => {
                statistics.is_empty() && (p_values.is_empty() || has_df_option)
            }
            _ => true,
        };
        let mut found = Self(vec![]);
        for (role, _) in NUMBER_ROLES.into_iter().filter(|entry| is_selected(entry.0)) {
            found.0.extend(resolver.find_number_column(table, role)?);
        }
        // A t that is not selected still gives the direction.
        if !found.has_any(&[T, Z, Sign])
            && let Ok(Some((_, column))) = resolver.find_number_column(table, T)
        {
            found.0.push((Sign, column));
        }
        let has_df = has_df_option || found.has_any(&[Df, M]);
        // Censored p-values such as "<0.001" are redundant beside a complete statistic.
        let is_complete =
            p_values.is_empty() && (found.has_any(&[Z]) || has_df && found.has_any(&[T]));
        let is_censored =
            |column: usize| table.columns[column].preview_text().any(|cell| cell.starts_with('<'));
        found.0.retain(|&(role, column)| !(role == P && is_complete && is_censored(column)));
        if !found.has_any(&[P, Log10P, Z, F]) {
            found.check_sufficiency(table, resolver, has_df)?;
        }
        found.check_options(stats)?;
        Ok(found)
    }

    pub fn get_column(&self, role: Role) -> Option<usize> {
        self.0.iter().find(|entry| entry.0 == role).map(|entry| entry.1)
    }

    pub fn has_column(&self, column: usize) -> bool {
        self.0.iter().any(|entry| entry.1 == column)
    }

    fn has_any(&self, roles: &[Role]) -> bool {
        self.0.iter().any(|entry| roles.contains(&entry.0))
    }

    fn has_standard_errors(&self) -> bool {
        self.has_any(&[Se, Variance]) && self.has_any(&[Estimate, Ratio])
    }

    /// Rejects columns that make no test, given that none is a p-value, z or complete F.
    fn check_sufficiency(&self, table: &Table, resolver: RoleResolver, has_df: bool) -> Result<()> {
        let has_errors = self.has_standard_errors();
        // Without their p-values, estimates would be taken for normal.
        if has_errors
            && !has_df
            && resolver.get_assignment(P).is_none()
            && let Some(column) = self.find_likely_p_values(table)
        {
            let message =
                "if these are the p-values, pass `column=p=HEADING`; if not, `column=p=none`";
            return Err(table.column_error(column, message));
        }
        let message = match has_errors || self.has_any(&[T, ChiSquare]) {
            true if has_df || has_errors && !self.has_any(&[T]) => return Ok(()),
            true => {
                "the statistic needs its degrees of freedom; pass `df`, or add a column df".into()
            }
            false if resolver.has_column(table, F) => {
                "F needs its two df; pass `df1` and `df2`, or add such columns".into()
            }
            false => format!(
                "no column p, t, z, chi-square, F, or estimate with se, among {}; name the one with the \
                 p-values before any adjustment, as in `column=p=HEADING`, or `column=log10-p=HEADING` \
                 for their logarithms",
                table.format_headings()
            ),
        };
        Err(table.header_error(message))
    }

    /// Rejects options that are out of range, or that no column has a use for.
    fn check_options(&self, stats: &StatsSpec) -> Result<()> {
        for df in [stats.df, stats.df1, stats.df2].into_iter().flatten() {
            require(df > 0.0, "df", df, "above 0")?;
        }
        let takes_df = self.has_standard_errors() || self.has_any(&[T, ChiSquare, Statistic]);
        let message = match stats {
            StatsSpec { df: Some(_), .. } if !takes_df => {
                "`df` needs a column of t, chi-square or se"
            }
            StatsSpec { sizes: Some(_), .. } if !self.has_any(&[T]) => {
                "`sizes` needs a column of t"
            }
            StatsSpec { one_sided_p: true, .. } if !self.has_any(&[P, Log10P]) => {
                "`one-sided-p` needs a column of p"
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(message))
    }

    /// An unselected column of probabilities with a word such as "p" in its heading.
    fn find_likely_p_values(&self, table: &Table) -> Option<usize> {
        let is_p_word = |word: &str| {
            ["p", "sig"].contains(&word) || word.starts_with("pval") || word.starts_with("prob")
        };
        let candidates = table.filter_columns(|index, column| {
            column.heading.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_p_word)
                && column.holds_probabilities()
                && !self.has_column(index)
        });
        candidates.first().copied()
    }
}
