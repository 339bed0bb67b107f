//! Which column has which role: by the user's assignment, or else by its heading.

use super::choice::Choice;
use super::column::{Column, ColumnKind};
use super::frame::Table;
use super::role::Role;
use super::text::{is_same_label, normalize_heading, quote_text};
use crate::error::{Error, Result};

/// Finds columns by role, given the user's assignments.
#[derive(Clone, Copy)]
pub struct RoleResolver<'a> {
    /// Roles with their headings. The heading "none" turns a role off.
    pub assignments: &'a [(Role, String)],
}

/// Why a column may name the rows, from the strongest reason to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IdEvidence {
    RoleName,
    RowNames,
    KnownHeading(usize),
    FirstColumn,
    DistinctText,
    RowNumbers,
}

impl RoleResolver<'_> {
    /// Rejects a role that is assigned twice, or is not among the `supported` ones.
    pub fn validate_assignments(&self, supported: &[Role]) -> Result<()> {
        for (index, (role, _)) in self.assignments.iter().enumerate() {
            if !supported.contains(role) {
                let names =
                    supported.iter().map(|role| role.get_name()).collect::<Vec<_>>().join(", ");
                return Err(Error::invalid(format!(
                    "`column` {role} has no use here; the roles are {names}"
                )));
            }
            if self.assignments[..index].iter().any(|earlier| earlier.0 == *role) {
                return Err(Error::invalid(format!("`column` {role} is given twice")));
            }
        }
        Ok(())
    }

    pub fn get_assignment(&self, role: Role) -> Option<&str> {
        self.assignments.iter().find(|entry| entry.0 == role).map(|entry| entry.1.as_str())
    }

    /// Whether the user named a column for `role`.
    pub fn is_assigned(&self, role: Role) -> bool {
        self.get_assignment(role).is_some_and(|heading| !is_same_label(heading, "none"))
    }

    /// Whether the user named or declared a column for `role`.
    pub fn is_explicit(&self, table: &Table, role: Role) -> bool {
        self.is_assigned(role)
            || table.columns.iter().any(|it| it.kind == ColumnKind::Declared(role))
    }

    pub fn matches_heading(&self, role: Role, heading: &str) -> bool {
        match self.get_assignment(role) {
            Some(assigned) => is_same_label(assigned, heading),
            None => {
                role.has_heading(heading)
                    && !self.assignments.iter().any(|entry| is_same_label(&entry.1, heading))
            }
        }
    }

    pub fn matches_column(&self, role: Role, column: &Column) -> bool {
        match column.kind {
            ColumnKind::Declared(declared) => declared == role,
            ColumnKind::RowNames
                if !matches!(role, Role::Feature | Role::Sample | Role::Group | Role::Pair) =>
            {
                false
            }
            _ => self.matches_heading(role, &column.heading),
        }
    }

    pub fn has_column(&self, table: &Table, role: Role) -> bool {
        self.is_assigned(role)
            || table.columns.iter().any(|column| self.matches_column(role, column))
    }

    /// The one column that has `role`.
    pub fn find_column(&self, table: &Table, role: Role) -> Result<usize> {
        let mut found = table.filter_columns(|_, column| self.matches_column(role, column));
        let is_exact = |&index: &usize| {
            table.columns[index].kind == ColumnKind::Declared(role)
                || Some(table.get_heading(index)) == self.get_assignment(role)
        };
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        match found[..] {
            [column] => Ok(column),
            [] => Err(self.missing_column_error(table, role)),
            [first, second, ..] => Err(table.column_error(
                second,
                format!(
                    "this and {} could both be {role}; rename one, or choose with `column={role}=HEADING`",
                    quote_text(table.get_heading(first))
                ),
            )),
        }
    }

    /// The column of numbers that has `role`, if any, with the role that its heading implies.
    pub fn find_number_column(&self, table: &Table, role: Role) -> Result<Option<(Role, usize)>> {
        if !self.is_explicit(table, role) {
            let candidates = table.filter_columns(|_, column| {
                let is_cochran_q =
                    || normalize_heading(&column.heading) == "q" && !column.holds_probabilities();
                self.matches_column(role, column)
                    && !column.holds_words()
                    && !(role == Role::AdjustedP && is_cochran_q())
            });
            return match candidates[..] {
                [] => Ok(None),
                [column, ref others @ ..] if others.is_empty() || role.is_auxiliary() => {
                    Ok(Some((role, column)))
                }
                _ => self.find_column(table, role).map(|column| Some((role, column))),
            };
        }
        let column = self.find_column(table, role)?;
        let is_headed_as =
            |other: Role| self.is_assigned(role) && other.has_heading(table.get_heading(column));
        let is_test_outcome =
            || Role::NAMES.iter().any(|it| it.1.is_test_outcome() && is_headed_as(it.1));
        let message = match role {
            Role::P if is_headed_as(Role::Log10P) => return Ok(Some((Role::Log10P, column))),
            Role::Estimate if is_headed_as(Role::Ratio) => return Ok(Some((Role::Ratio, column))),
            Role::Se if is_headed_as(Role::Variance) => return Ok(Some((Role::Variance, column))),
            Role::P if is_headed_as(Role::AdjustedP) => {
                "these p-values are adjusted already; export the raw ones too"
            }
            Role::Covariate if is_test_outcome() => {
                "a covariate must say nothing of a null feature's test, and this is part of it"
            }
            _ => return Ok(Some((role, column))),
        };
        Err(table.column_error(column, message))
    }

    /// The column of side information that the user chose or, if `may_infer`, a tool's mean level.
    pub fn find_covariate(&self, table: &Table, may_infer: bool) -> Result<Option<usize>> {
        if !may_infer && !self.is_explicit(table, Role::Covariate) {
            return Ok(None);
        }
        Ok(self.find_number_column(table, Role::Covariate)?.map(|found| found.1))
    }

    pub fn missing_column_error(&self, table: &Table, role: Role) -> Error {
        table.header_error(format!(
            "no column {} among {}; name it with `column={role}=HEADING`",
            quote_text(self.get_assignment(role).unwrap_or(role.get_name())),
            table.format_headings(),
        ))
    }

    /// The column that best names the rows as features or samples, among those that are available.
    pub fn select_id_column(
        &self,
        table: &Table,
        role: Role,
        is_available: impl Fn(usize) -> bool,
    ) -> Result<Option<usize>> {
        if self.get_assignment(role).is_some() {
            return self.is_assigned(role).then(|| self.find_column(table, role)).transpose();
        }
        let scored = (0..table.columns.len())
            .filter_map(|index| Some((score_id_column(table, role, index)?, index)));
        Ok(scored.filter(|&(_, index)| is_available(index)).min().map(|best| best.1))
    }
}

/// The evidence that the column at `index` names the rows in this `role`.
pub fn score_id_column(table: &Table, role: Role, index: usize) -> Option<IdEvidence> {
    let column = &table.columns[index];
    let (is_first, is_headed) = (index == 0, !column.heading.is_empty());
    let has_integers = || column.preview_text().all(|cell| cell.parse::<u64>().is_ok());
    let is_mostly_distinct =
        || 2 * column.count_distinct_in_preview() > column.preview_text().len();
    let evidence = match (column.kind, role.rank_heading(&column.heading)) {
        (ColumnKind::Declared(_), _) => return None,
        (_, Some(0)) => IdEvidence::RoleName,
        (ColumnKind::RowNames, _) => IdEvidence::RowNames,
        (ColumnKind::RowNumbers, _) => IdEvidence::RowNumbers,
        (_, Some(rank)) => IdEvidence::KnownHeading(rank),
        _ if is_first && !is_headed && column.has_text() => IdEvidence::RowNames,
        // R and pandas write row numbers under an empty heading.
        _ if is_first && !is_headed && table.has_headings() => IdEvidence::RowNumbers,
        _ if is_first && is_headed && (column.has_text() || has_integers()) => {
            IdEvidence::FirstColumn
        }
        _ if column.has_text() && is_mostly_distinct() => IdEvidence::DistinctText,
        _ => return None,
    };
    (!column.is_blank()).then_some(evidence)
}

/// Whether `column` would name the rows only because it comes first and holds integers, in a table
/// that is not from a file and so need not have names.
pub fn is_integer_guess(table: &Table, role: Role, column: usize) -> bool {
    table.file.is_none()
        && score_id_column(table, role, column) == Some(IdEvidence::FirstColumn)
        && !table.columns[column].has_text()
}
