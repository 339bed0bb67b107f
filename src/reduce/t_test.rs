//! Tables of features by samples (examples 2 and 3 of the paper).

use super::linear::blocks::Blocks;
use super::linear::contrast::{Contrast, ContrastEstimate};
use super::linear::design::{Design, GroupDesign, MatrixDesign};
use super::linear::estimates::TableEstimates;
use super::linear::group_solver::Extent;
use super::linear::solver::Solver;
use super::reduction::Reduction;
use super::rows::{Batch, InTurn, Rows};
use super::sample::Sample;
use super::test::Direction;
use super::transform::apply_shifted_log;
use crate::error::{Error, Result, require};
use crate::family::{AbsoluteT, MAX_STATISTIC};
use crate::reason::Reason;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Comparison {
    Pooled,
    Welch,
    Paired,
    OneSample,
}

/// Which columns of a table to compare, and how. Columns count from 0.
///
/// The effect is the mean of the cases less that of the controls, and θ is that difference in
/// standard deviations.
///
/// ```
/// use mdl_fdr::reduce::{Reason, TTest};
///
/// let rows = [[5.1, 4.9, 5.3, 1.0, f64::NAN, 1.2], [0.1; 6]];
/// let tests = TTest::two_groups(0..3, 3..6).reduce(rows)?.tests()?;
/// assert_eq!(tests[0].map(|test| test.df), Ok(Some(3.0)));
/// assert_eq!(tests[1], Err(Reason::Constant));
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TTest {
    comparison: Comparison,
    case: Vec<usize>,
    control: Vec<usize>,
    moderated: bool,
    pub(super) log_transform: bool,
}

impl TTest {
    /// Two independent groups with one variance: Student's pooled t.
    pub fn two_groups(
        case: impl IntoIterator<Item = usize>,
        control: impl IntoIterator<Item = usize>,
    ) -> Self {
        let (case, control) = (case.into_iter().collect(), control.into_iter().collect());
        let comparison = Comparison::Pooled;
        Self { comparison, case, control, moderated: false, log_transform: false }
    }

    /// Two independent groups, each with its own variance: Welch's t.
    pub fn welch(
        case: impl IntoIterator<Item = usize>,
        control: impl IntoIterator<Item = usize>,
    ) -> Self {
        Self { comparison: Comparison::Welch, ..Self::two_groups(case, control) }
    }

    /// Each case against the control at the same position. A pair counts if both are present.
    pub fn paired(
        case: impl IntoIterator<Item = usize>,
        control: impl IntoIterator<Item = usize>,
    ) -> Self {
        Self { comparison: Comparison::Paired, ..Self::two_groups(case, control) }
    }

    /// One group against a mean of 0, as for log ratios.
    pub fn one_sample(columns: impl IntoIterator<Item = usize>) -> Self {
        Self { comparison: Comparison::OneSample, ..Self::two_groups(columns, []) }
    }

    /// Shares variance across features (Smyth 2004), which gains most with few replicates. Not
    /// defined for Welch's t.
    pub fn moderated(self) -> Self {
        Self { moderated: true, ..self }
    }

    /// First replaces x by ln(x + q), as the paper does, where q is the first quartile of the
    /// controls of all features that can be tested. Not defined for one sample.
    pub fn log_transform(self) -> Self {
        Self { log_transform: true, ..self }
    }

    /// Reduces a table with one row a feature. Columns in neither group are ignored.
    ///
    /// # Errors
    /// If there are no rows, rows differ in length or lack a column, a column is used twice, the
    /// groups are too small for any test, or the options do not go together.
    pub fn reduce<S: Sample>(
        &self,
        rows: impl IntoIterator<Item: IntoIterator<Item = S>>,
    ) -> Result<Reduction> {
        self.reduce_rows(InTurn(rows))
    }

    pub(crate) fn reduce_rows(&self, rows: impl Rows) -> Result<Reduction> {
        if self.log_transform {
            return self.reduce_transformed(self.transform_rows(rows, self.moderated)?);
        }
        let (design, contrast) = self.compile();
        self.estimate_rows(rows, &design, &contrast, |_| ())?.into_reduction(self.moderated)
    }

    /// Also passes each batch to `visit`.
    fn estimate_rows<'a>(
        &self,
        rows: impl Rows,
        design: &'a Design,
        contrast: &'a Contrast,
        mut visit: impl FnMut(&Batch),
    ) -> Result<TableEstimates<'a>> {
        let (last_column, mut estimates) =
            (self.validate_columns()?, TableEstimates::new(design, contrast));
        rows.for_each_batch(|batch| {
            check_column(last_column, batch.width)?;
            estimates.add_batch(batch);
            visit(batch);
            Ok(())
        })?;
        Ok(estimates)
    }

    /// The cases and the controls, and whether they are ranked as differences.
    pub(super) fn get_columns(&self) -> (&[usize], &[usize], bool) {
        (
            &self.case,
            &self.control,
            matches!(self.comparison, Comparison::Paired | Comparison::OneSample),
        )
    }

    /// The same test as a design matrix for a table of this `width`, and whether it is Welch's.
    pub(super) fn compile_matrix(&self, width: usize) -> Result<(MatrixDesign, Contrast, bool)> {
        check_column(self.validate_columns()?, width)?;
        let (samples, case_count) = ([&self.case[..], &self.control].concat(), self.case.len());
        let (ones, is_case) =
            (vec![1.0; samples.len()], Vec::from_fn(samples.len(), |j| f64::from(j < case_count)));
        let (columns, vector) = match self.comparison {
            Comparison::OneSample => (vec![&ones], vec![1.0]),
            _ => (vec![&ones, &is_case], vec![0.0, 1.0]),
        };
        let blocks = (self.comparison == Comparison::Paired)
            .then(|| Blocks::new((0..case_count).chain(0..case_count)));
        let design = MatrixDesign::new(samples, columns, &ones, blocks);
        let mut contrast = Contrast::new(&design, &[vector])
            .map_err(|_| Error::Design("a group is empty".into()))?;
        contrast.sides = self.compile().1.sides;
        Ok((design, contrast, self.comparison == Comparison::Welch))
    }

    fn compile(&self) -> (Design, Contrast) {
        let (case, control) = (self.case.clone(), self.control.clone());
        let sides =
            (self.comparison != Comparison::OneSample).then(|| [case.clone(), control.clone()]);
        let (groups, partners, weights) = match self.comparison {
            Comparison::Pooled | Comparison::Welch => {
                (vec![case, control], vec![], vec![1.0, -1.0])
            }
            Comparison::Paired | Comparison::OneSample => (vec![case], control, vec![1.0]),
        };
        let has_group_variances = self.comparison == Comparison::Welch;
        let mut contrast = Contrast::of_group_means(weights);
        contrast.sides = sides;
        (Design::Groups(GroupDesign { groups, partners, has_group_variances }), contrast)
    }

    /// The cases and then the controls, with NaN for both members of an incomplete pair.
    fn copy_used_values(&self, cells: &[f64]) -> Vec<f64> {
        let mut values: Vec<f64> =
            self.case.iter().chain(&self.control).map(|&column| cells[column]).collect();
        if self.comparison == Comparison::Paired {
            let (cases, controls) = values.split_at_mut(self.case.len());
            for (x, y) in cases.iter_mut().zip(controls).filter(|(x, y)| x.is_nan() || y.is_nan()) {
                (*x, *y) = (f64::NAN, f64::NAN);
            }
        }
        values
    }

    /// Applies the shifted logarithm. Rows that are untestable under any transform do not count toward
    /// its quartile; one with no variance within groups is testable if variances `are_shared`.
    pub(super) fn transform_rows(
        &self,
        rows: impl Rows,
        are_shared: bool,
    ) -> Result<TransformedRows> {
        let ((design, contrast), case_count) = (self.compile(), self.case.len());
        let (mut values, mut epsilon) = (Vec::new(), f64::EPSILON);
        let raw = self.estimate_rows(rows, &design, &contrast, |batch| {
            values.extend(
                batch.map(|| (), |(), _, cells| self.copy_used_values(cells)).into_iter().flatten(),
            );
            epsilon = batch.epsilon;
        })?;
        let screen_row = |(estimate, values): (&Result<ContrastEstimate, Reason>, Vec<f64>)| {
            // Equal differences from unequal controls are unequal ratios.
            let will_vary = (*estimate)?.residual_sd > 0.0
                || !Extent::new(&values[case_count..]).is_constant(epsilon);
            (will_vary || are_shared).then_some(values).ok_or(Reason::NoVariance)
        };
        let mut rows: Vec<_> = raw.rows.iter().zip(values).map(screen_row).collect();
        apply_shifted_log(&mut rows, case_count, epsilon);
        Ok(TransformedRows { rows, one_sided_rows: raw.one_sided_rows, epsilon })
    }

    fn reduce_transformed(
        &self,
        TransformedRows { rows, one_sided_rows, epsilon }: TransformedRows,
    ) -> Result<Reduction> {
        let (case_count, width) = (self.case.len(), self.case.len() + self.control.len());
        let read = |first: usize, out: &mut [f64]| {
            for (out, row) in out.chunks_mut(width).zip(&rows[first..]) {
                match row {
                    Ok(values) => out.copy_from_slice(values),
                    Err(_) => out.fill(f64::NAN),
                }
            }
        };
        let packed = Self {
            case: (0..case_count).collect(),
            control: (case_count..width).collect(),
            ..*self
        };
        let (design, contrast) = packed.compile();
        let mut estimates = TableEstimates::new(&design, &contrast);
        estimates.add_batch(&Batch { rows: rows.len(), width, epsilon, read: &read });
        for (estimate, row) in estimates.rows.iter_mut().zip(rows) {
            *estimate = row.and(*estimate);
        }
        estimates.one_sided_rows = one_sided_rows;
        estimates.into_reduction(self.moderated)
    }

    /// Refuses a design under which no feature could be tested, or gives its last column.
    fn validate_columns(&self) -> Result<usize> {
        let (m, n) = (self.case.len(), self.control.len());
        let refuse = |request, reason| Err(Error::NotOffered { request, reason });
        match self.comparison {
            Comparison::Welch if self.moderated => {
                return refuse("a moderated Welch t", "moderation assumes one variance a feature");
            }
            Comparison::OneSample if self.log_transform => {
                return refuse("the transform of one sample", "it needs controls for its quartile");
            }
            Comparison::Pooled => {
                require(m >= 1, "the number of cases", m as f64, "at least 1")?;
                require(n >= 1, "the number of controls", n as f64, "at least 1")?;
                let needed = "at least 3: one sample against one leaves no variance to estimate";
                require(m + n >= 3, "the number of samples", (m + n) as f64, needed)?;
            }
            Comparison::Welch => {
                let needed = "at least 2, to estimate its variance";
                require(m.min(n) >= 2, "the size of a group", m.min(n) as f64, needed)?;
            }
            Comparison::Paired if m != n => {
                return Err(Error::Length { name: "paired controls", found: n, expected: m });
            }
            Comparison::Paired | Comparison::OneSample => {
                let needed = "at least 2, to estimate a variance";
                require(m >= 2, "the number of cases", m as f64, needed)?;
            }
        }
        let mut columns = [&self.case[..], &self.control].concat();
        columns.sort_unstable();
        for pair in columns.windows(2) {
            require(pair[0] != pair[1], "a column", pair[0] as f64, "used only once")?;
        }
        Ok(columns[m + n - 1])
    }
}

/// Each row's cases and then its controls, after the shifted logarithm.
pub(super) struct TransformedRows {
    pub rows: Vec<Result<Vec<f64>, Reason>>,
    one_sided_rows: Vec<(usize, Direction)>,
    epsilon: f64,
}

fn check_column(column: usize, width: usize) -> Result<()> {
    require(column < width, "a column", column as f64, "less than the row length")
}

/// Reduces one feature's two samples to the pooled t of `x` less `y`, and its family.
///
/// Missing values shrink the sample sizes. For the signed family, pass this one's `df` and
/// `scale` to [`NoncentralT::new`](crate::NoncentralT::new).
///
/// ```
/// let (t, family) = mdl_fdr::reduce::two_samples([4, 5, 6], [1, 2, 3])?;
/// assert!((t - 13.5f64.sqrt()).abs() < 1e-12);
/// assert_eq!(family, mdl_fdr::AbsoluteT::two_sample(3, 3)?);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
///
/// # Errors
/// [`Error::Untestable`], with the reason, if the samples give no t.
pub fn two_samples<S: Sample>(
    x: impl IntoIterator<Item = S>,
    y: impl IntoIterator<Item = S>,
) -> Result<(f64, AbsoluteT)> {
    let is_present = |value: &f64| !value.is_nan();
    let mut cells: Vec<f64> = x.into_iter().map(|x| x.value()).filter(is_present).collect();
    let m = cells.len();
    cells.extend(y.into_iter().map(|y| y.value()).filter(is_present));
    let (design, contrast) = TTest::two_groups(0..m, m..cells.len()).compile();
    let mut solver = Solver::new(&design, S::EPSILON);
    let estimate = solver.estimate_row(&cells, &contrast);
    let t = estimate.and_then(ContrastEstimate::t).map_err(Error::Untestable)?;
    Ok((t.clamp(-MAX_STATISTIC, MAX_STATISTIC), AbsoluteT::two_sample(m, cells.len() - m)?))
}
