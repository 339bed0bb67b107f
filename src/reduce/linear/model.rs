//! A linear model for each feature: covariates, several groups and slopes.

use super::blocks::Blocks;
use super::contrast::Contrast;
use super::design::{Design, MatrixDesign};
use super::estimates::TableEstimates;
use super::mixed::check_subjects;
use super::terms::{ColumnBlock, Term, build_design, build_interaction};
use crate::error::{Error, Result, require, same_length};
use crate::reason::Reason;
use crate::reduce::reduction::Reduction;
use crate::reduce::rows::{InTurn, Rows};
use crate::reduce::sample::Sample;

/// A model of each feature's values on what is known of the samples, and what to test in it.
///
/// One coefficient gives a t, with that coefficient as the effect and θ in standard deviations.
/// Several give an F. Missing values shrink a feature's own design.
///
/// ```
/// use mdl_fdr::reduce::LinearModel;
///
/// let model = LinearModel::new()
///     .labels("group", ["ill", "ill", "ill", "well", "well", "well"].map(Some))
///     .numbers("age", [30, 50, 70, 30, 50, 70])
///     .compare("group", "ill", "well");
/// let tests = model.reduce([[5.0, 7.1, 9.0, 3.0, 4.9, 7.0]])?.tests()?;
/// assert!((tests[0].unwrap().effect.unwrap() - 2.0667).abs() < 1e-4);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LinearModel {
    terms: Vec<(String, Term)>,
    /// The names of the terms in each interaction.
    interactions: Vec<Vec<String>>,
    subjects: Option<Vec<String>>,
    test: Option<TestSpecification>,
    weights: Option<Vec<f64>>,
    /// The block of each sample, if each block has its own mean.
    blocks: Option<Vec<usize>>,
    moderated: bool,
}

#[derive(Clone, Debug)]
enum TestSpecification {
    /// All the columns of the term with this name.
    Term(String),
    /// The first of two of its labels minus the second.
    Levels(String, [String; 2]),
    Matrix {
        rows: Vec<Vec<f64>>,
        contrasts: Vec<Vec<f64>>,
    },
}

impl LinearModel {
    /// A model with an intercept and nothing else yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A model from a design matrix with one row a sample, to which no intercept is added. It tests
    /// that all the `contrasts` are 0, each of which has one weight for each column.
    pub fn from_matrix<S: Sample>(
        rows: impl IntoIterator<Item: IntoIterator<Item = S>>,
        contrasts: impl IntoIterator<Item: IntoIterator<Item = f64>>,
    ) -> Self {
        let rows = rows.into_iter().map(|row| row.into_iter().map(|x| x.value()).collect());
        let contrasts = contrasts.into_iter().map(Vec::from_iter).collect();
        Self {
            test: Some(TestSpecification::Matrix { rows: rows.collect(), contrasts }),
            ..Self::new()
        }
    }

    /// Adds a number for each sample. A sample whose number is missing is left out.
    pub fn numbers<S: Sample>(mut self, name: &str, values: impl IntoIterator<Item = S>) -> Self {
        self.terms
            .push((name.into(), Term::Numbers(values.into_iter().map(|x| x.value()).collect())));
        self
    }

    /// Adds a label for each sample, such as its group or batch. A sample with none is left out.
    pub fn labels(
        mut self,
        name: &str,
        labels: impl IntoIterator<Item = Option<impl Into<String>>>,
    ) -> Self {
        let labels = labels.into_iter().map(|label| label.map(Into::into));
        self.terms.push((name.into(), Term::Labels(labels.collect(), vec![])));
        self
    }

    /// Orders the labels of the term called `name`, in place of sorting them.
    pub fn order_labels(
        mut self,
        name: &str,
        levels: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        if let Some((_, Term::Labels(_, order))) = self.terms.iter_mut().find(|term| term.0 == name)
        {
            *order = levels.into_iter().map(Into::into).collect();
        }
        self
    }

    /// Adds the interaction of the terms with these `names`, and the interactions within it. Its own
    /// name joins theirs with colons, as in `group:day`.
    pub fn add_interaction(mut self, names: &[&str]) -> Self {
        for left_out in (0..names.len()).filter(|_| names.len() > 2) {
            self = self.add_interaction(&[&names[..left_out], &names[left_out + 1..]].concat());
        }
        let is_same = |other: &Vec<String>| {
            other.len() == names.len() && other.iter().all(|name| names.contains(&&**name))
        };
        if names.len() > 1 && !self.interactions.iter().any(is_same) {
            self.interactions.push(names.iter().map(|&name| name.into()).collect());
        }
        self
    }

    /// Names the subject of each sample, and gives each feature a random intercept for them.
    /// [`reduce`](Self::reduce) then fits by REML, with Satterthwaite's degrees of freedom.
    pub fn with_subjects(self, subjects: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { subjects: Some(subjects.into_iter().map(Into::into).collect()), ..self }
    }

    /// Tests the slope of the numbers of this `name`, or any difference among its labels. Of two
    /// labels, the effect is the later in sorted order less the earlier.
    pub fn test(self, name: &str) -> Self {
        Self { test: Some(TestSpecification::Term(name.into())), ..self }
    }

    /// Tests the samples labelled `case` less those labelled `control`. Those with other labels get
    /// their own means, and inform the variance and the other terms.
    pub fn compare(self, name: &str, case: &str, control: &str) -> Self {
        Self {
            test: Some(TestSpecification::Levels(name.into(), [case.into(), control.into()])),
            ..self
        }
    }

    /// Gives each sample a positive weight, inversely proportional to its variance.
    pub fn weights(self, weights: impl IntoIterator<Item = f64>) -> Self {
        Self { weights: Some(weights.into_iter().collect()), ..self }
    }

    /// Gives each block of samples, such as a pair, its own mean.
    #[cfg(feature = "table")]
    pub(crate) fn with_blocks(self, blocks: impl IntoIterator<Item: Eq + std::hash::Hash>) -> Self {
        Self { blocks: Some(Blocks::new(blocks).indices), ..self }
    }

    /// Whether the design can estimate the contrast.
    #[cfg(feature = "table")]
    pub(crate) fn is_estimable(&self) -> bool {
        self.compile_fixed_effects().is_ok()
    }

    /// Shares variance across features, as [`TTest::moderated`](crate::reduce::TTest::moderated) does.
    pub fn moderated(self) -> Self {
        Self { moderated: true, ..self }
    }

    /// Reduces a table with one row a feature and one column a sample.
    ///
    /// # Errors
    /// If the lengths differ, or the design cannot estimate the contrast
    /// ([`Error::Design`]): a term is constant, the tested one is confounded
    /// with others, or no degrees of freedom are left.
    pub fn reduce<S: Sample>(
        &self,
        rows: impl IntoIterator<Item: IntoIterator<Item = S>>,
    ) -> Result<Reduction> {
        self.reduce_rows(InTurn(rows))
    }

    pub(crate) fn reduce_rows(&self, rows: impl Rows) -> Result<Reduction> {
        let model = self.compile()?;
        let design = Design::Matrix(Box::new(model.design.clone()));
        let mut estimates = TableEstimates::new(&design, &model.contrast);
        rows.for_each_batch(|batch| {
            model.check_width(batch.width).map(|()| estimates.add_batch(batch))
        })?;
        let reduction = estimates.into_reduction(self.moderated)?;
        Ok(Reduction { notes: model.notes, ..reduction })
    }

    pub(in crate::reduce) fn compile(&self) -> Result<CompiledModel> {
        let mut model = self.compile_fixed_effects()?;
        let Some(subjects) = &self.subjects else { return Ok(model) };
        same_length("subjects", subjects.len(), model.sample_count)?;
        model.design.subjects =
            Some(Blocks::new(model.design.samples.iter().map(|&sample| &subjects[sample])));
        if check_subjects(&model.design, &model.contrast) == Err(Reason::Confounded) {
            let term = match &self.test {
                Some(TestSpecification::Term(name) | TestSpecification::Levels(name, _)) => {
                    format!("{name:?}")
                }
                _ => "the contrast".into(),
            };
            return Err(Error::Design(format!(
                "too few subjects inform {term}: one alone determines it, as when a group has one subject"
            )));
        }
        Ok(model)
    }

    fn compile_fixed_effects(&self) -> Result<CompiledModel> {
        match &self.test {
            None => Err(Error::Design("it does not say what to test".into())),
            Some(TestSpecification::Matrix { .. }) if !self.terms.is_empty() => {
                Err(Error::Design("a design matrix takes no further terms".into()))
            }
            Some(TestSpecification::Matrix { rows, contrasts }) => {
                self.compile_matrix(rows, contrasts)
            }
            Some(TestSpecification::Term(name)) => self.compile_terms(name, None),
            Some(TestSpecification::Levels(name, pair)) => self.compile_terms(name, Some(pair)),
        }
    }

    fn compile_matrix(&self, rows: &[Vec<f64>], contrasts: &[Vec<f64>]) -> Result<CompiledModel> {
        let width = rows.first().map_or(0, Vec::len);
        rows.iter().try_for_each(|row| same_length("columns of the design", row.len(), width))?;
        contrasts
            .iter()
            .try_for_each(|row| same_length("weights of a contrast", row.len(), width))?;
        if rows.iter().flatten().any(|x| x.is_infinite())
            || contrasts.iter().flatten().any(|x| !x.is_finite())
        {
            return Err(Error::Design(
                "the matrix or a contrast has a value that is not finite".into(),
            ));
        }
        let (samples, weights) =
            self.select_samples(rows.len(), |i| rows[i].iter().any(|x| x.is_nan()))?;
        let columns = Vec::from_fn(width, |k| samples.iter().map(|&i| rows[i][k]).collect());
        let block = ColumnBlock { name: "the design matrix".into(), columns };
        let (design, contrast) = build_design(&samples, &weights, None, &[block], contrasts)?;
        Ok(CompiledModel::new(rows.len(), design, contrast))
    }

    fn compile_terms(&self, name: &str, pair: Option<&[String; 2]>) -> Result<CompiledModel> {
        let terms = &self.terms;
        let find_term = |name: &str| {
            terms
                .iter()
                .find(|term| term.0 == name)
                .ok_or_else(|| Error::Design(format!("it has no term {name:?}")))
        };
        let tested_interaction = self
            .interactions
            .iter()
            .find(|names| names.join(":") == name && find_term(name).is_err());
        // An interaction has no labels of its own.
        let unlabelled = Term::Numbers(vec![]);
        let tested = if tested_interaction.is_some() { &unlabelled } else { &find_term(name)?.1 };
        let sample_count = terms.first().map_or(0, |term| term.1.len());
        terms
            .iter()
            .try_for_each(|term| same_length("samples in a term", term.1.len(), sample_count))?;
        let (samples, weights) =
            self.select_samples(sample_count, |i| terms.iter().any(|term| term.1.is_missing(i)))?;
        let levels = tested.find_levels(&samples);
        let incomplete = terms.iter().find(|term| (0..sample_count).any(|i| term.1.is_missing(i)));
        if let Some((incomplete, _)) = incomplete.filter(|_| levels.len() == 1) {
            return Err(Error::Design(format!(
                "the samples that have {incomplete:?} all have one label of {name:?}"
            )));
        }
        let build_product = |names: &Vec<String>| {
            let factors = names.iter().map(|name| find_term(name)).collect::<Result<Vec<_>>>()?;
            // The highest interaction does not depend on the numbers' origin.
            let is_highest = tested_interaction.is_some_and(|tested| {
                self.interactions.iter().all(|it| it.iter().all(|name| tested.contains(name)))
            });
            build_interaction(&factors, &samples, is_highest)
        };
        let tested_block = tested_interaction
            .map_or_else(|| tested.build_columns(name, &samples), build_product)?;
        let pair = match (pair, &levels[..]) {
            (Some([case, control]), _) => Some([case.as_str(), control]),
            (None, &[control, case]) => Some([case, control]),
            _ => None,
        };
        let width = tested_block.columns.len();
        let vectors = match pair {
            Some([case, control])
                if case == control || !levels.contains(&case) || !levels.contains(&control) =>
            {
                return Err(Error::Design(format!(
                    "{case:?} and {control:?} are not two labels of {name:?} among the samples that are used"
                )));
            }
            Some([case, control]) => vec![
                levels[1..]
                    .iter()
                    .map(|&level| f64::from(level == case) - f64::from(level == control))
                    .collect(),
            ],
            None => {
                Vec::from_fn(width, |row| Vec::from_fn(width, |column| f64::from(row == column)))
            }
        };
        let mut blocks = vec![ColumnBlock {
            name: "the intercept".into(),
            columns: vec![vec![1.0; samples.len()]],
        }];
        let tested_index = terms.iter().position(|term| term.0 == name);
        for (_, (name, term)) in
            terms.iter().enumerate().filter(|&(index, _)| Some(index) != tested_index)
        {
            blocks.push(term.build_columns(name, &samples)?);
        }
        for names in self.interactions.iter().filter(|&names| Some(names) != tested_interaction) {
            blocks.push(build_product(names)?);
        }
        blocks.push(tested_block);
        let absorbed =
            self.blocks.as_ref().map(|all| Blocks::new(samples.iter().map(|&sample| all[sample])));
        let (design, mut contrast) =
            build_design(&samples, &weights, absorbed.as_ref(), &blocks, &vectors)?;
        let find_members =
            |label| samples.iter().copied().filter(|&i| tested.has_label(i, label)).collect();
        contrast.sides = pair.map(|pair| pair.map(find_members));
        let mut model = CompiledModel::new(sample_count, design, contrast);
        model.notes.push(match (pair, levels.len()) {
            (Some([case, control]), _) => format!("Tested: {case:?} less {control:?} in {name:?}."),
            _ if tested_interaction.is_some() => format!("Tested: the interaction {name:?}."),
            (None, 0) => format!("Tested: the slope of {name:?}."),
            (None, count) => {
                format!("Tested: any difference among the {count} labels of {name:?}.")
            }
        });
        Ok(model)
    }

    /// The indices and weights of the samples that have all their covariates.
    fn select_samples(
        &self,
        count: usize,
        is_incomplete: impl Fn(usize) -> bool,
    ) -> Result<(Vec<usize>, Vec<f64>)> {
        let weights = self.weights.clone().unwrap_or_else(|| vec![1.0; count]);
        same_length("sample weights", weights.len(), count)?;
        for &weight in &weights {
            require(
                weight > 0.0 && weight.is_finite(),
                "a sample weight",
                weight,
                "positive and finite",
            )?;
        }
        let selected: (Vec<_>, Vec<_>) =
            weights.into_iter().enumerate().filter(|&(sample, _)| !is_incomplete(sample)).unzip();
        (selected.0.len() >= 2).ok_or_else(|| {
            Error::Design("fewer than two samples have all their covariates".into())
        })?;
        Ok(selected)
    }
}

/// A validated model.
pub struct CompiledModel {
    /// The number of columns in the table, including those that the design leaves out.
    sample_count: usize,
    pub design: MatrixDesign,
    pub contrast: Contrast,
    pub notes: Vec<String>,
}

impl CompiledModel {
    pub fn check_width(&self, width: usize) -> Result<()> {
        (width == self.sample_count).ok_or_else(|| {
            Error::feature(0, "the row length", width as f64, "the number of samples")
        })
    }

    fn new(sample_count: usize, design: MatrixDesign, contrast: Contrast) -> Self {
        let excluded = sample_count - design.samples.len();
        let note = (excluded > 0)
            .then(|| format!("Samples left out for a missing covariate: {excluded}."));
        Self { sample_count, design, contrast, notes: note.into_iter().collect() }
    }
}
