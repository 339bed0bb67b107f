//! The choice of a code and its options.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use crate::code::averaged::{Constants, Correlation, CorrelationSource, Known, Prior};
use crate::code::{Code, Plan, Ranges};
use crate::error::{Error, Result, require};
use crate::family::{Alternative, Designs, Families};
use crate::fit::Fit;
use crate::numeric::parallel;
use crate::progress::{Callback, Progress};
use crate::statistics::Statistics;

/// Chooses a [`Code`] and its options, and fits it to statistics.
///
/// The five shortcuts need no options. The setters cannot fail; [`fit`](Self::fit) checks them.
///
/// ```
/// use mdl_fdr::{AbsoluteT, Code, Coder};
///
/// let t = [0.3, -1.1, 4.9, 0.7, -5.6, 0.2];
/// let family = AbsoluteT::two_sample(10, 10)?;
///
/// let fit = Coder::approximate(&t, &family)?;
/// assert_eq!(fit.null_proportion(), 4.0 / 6.0);
///
/// let fit = Coder::new(Code::ExactMixture).null_proportion(0.9..=1.0).fit(&t, &family)?;
/// assert_eq!(fit.null_proportion(), 0.9);
/// # Ok::<(), mdl_fdr::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Coder {
    code: Code,
    theta: RangeInclusive<f64>,
    null_proportion: RangeInclusive<f64>,
    pub(crate) null: Option<f64>,
    left_out: Option<f64>,
    pooled: bool,
    plain: bool,
    correlation: Option<(f64, CorrelationSource)>,
    prior: Option<Arc<Prior>>,
    progress: Option<Callback>,
}

impl Default for Coder {
    /// The averaged code: the one to decide with.
    fn default() -> Self {
        Self::new(Code::Averaged)
    }
}

impl Coder {
    /// Fits [`Code::Approximate`], the paper's ‡. Fails as [`fit`](Self::fit) does.
    pub fn approximate(stats: &[f64], designs: &(impl Designs + ?Sized)) -> Result<Fit> {
        Self::new(Code::Approximate).fit(stats, designs)
    }

    /// Fits [`Code::Exact`], the paper's †. Fails as [`fit`](Self::fit) does.
    pub fn exact(stats: &[f64], designs: &(impl Designs + ?Sized)) -> Result<Fit> {
        Self::new(Code::Exact).fit(stats, designs)
    }

    /// Fits [`Code::ApproximateMixture`], the paper's \*\*. Fails as [`fit`](Self::fit) does.
    pub fn approximate_mixture(stats: &[f64], designs: &(impl Designs + ?Sized)) -> Result<Fit> {
        Self::new(Code::ApproximateMixture).fit(stats, designs)
    }

    /// Fits [`Code::ExactMixture`], the paper's \*. Fails as [`fit`](Self::fit) does.
    pub fn exact_mixture(stats: &[f64], designs: &(impl Designs + ?Sized)) -> Result<Fit> {
        Self::new(Code::ExactMixture).fit(stats, designs)
    }

    /// Fits [`Code::Averaged`], the default. Fails as [`fit`](Self::fit) does.
    pub fn averaged(stats: &[f64], designs: &(impl Designs + ?Sized)) -> Result<Fit> {
        Self::new(Code::Averaged).fit(stats, designs)
    }

    /// A coder for a `code`, with θ and π0 free.
    pub fn new(code: Code) -> Self {
        Self {
            code,
            theta: f64::NEG_INFINITY..=f64::INFINITY,
            null_proportion: 0.0..=1.0,
            null: None,
            left_out: None,
            pooled: false,
            plain: false,
            correlation: None,
            prior: None,
            progress: None,
        }
    }

    /// Keeps the alternative's θ within a range; a single point fixes it.
    ///
    /// `0.0..=f64::INFINITY` makes a signed family's test one-sided.
    #[must_use]
    pub fn theta(self, theta: RangeInclusive<f64>) -> Self {
        Self { theta, ..self }
    }

    /// Keeps π0 within a range; a single point fixes it.
    #[must_use]
    pub fn null_proportion(self, null_proportion: RangeInclusive<f64>) -> Self {
        Self { null_proportion, ..self }
    }

    pub(crate) fn limits_null_proportion(&self) -> bool {
        self.null_proportion != (0.0..=1.0)
    }

    /// Tests θ = `null` in place of the family's own null, so that no effect at all is a discovery.
    /// To test whether an effect exceeds a size, see [`Reduction::min_effect`](crate::reduce::Reduction::min_effect).
    #[must_use]
    pub fn null(self, null: f64) -> Self {
        Self { null: Some(null), ..self }
    }

    /// States the features' root-mean-square correlation, from 0 to 1; 0 declares them independent.
    ///
    /// Otherwise the averaged code measures it, where a reduction has the raw table, or takes a
    /// typical 0.25. The paper's codes take the features to be independent.
    #[must_use]
    pub fn correlation(self, correlation: f64) -> Self {
        Self { correlation: Some((correlation, CorrelationSource::Stated)), ..self }
    }

    /// Takes a `measured` correlation, unless one was stated.
    pub(crate) fn or_measured(self, measured: Option<f64>) -> Self {
        let measured = measured.filter(|_| self.code == Code::Averaged);
        let measured = measured.map(|value| (value, CorrelationSource::Measured));
        Self { correlation: self.correlation.or(measured), ..self }
    }

    /// Limits θ to the side of the null that the alternative names.
    pub(crate) fn against(&self, alternative: Alternative, own_null: f64) -> Result<Self> {
        let null = self.null.unwrap_or(own_null);
        let (low, high) = self.theta.clone().into_inner();
        let requirement = "on the side of the null that the alternative names";
        let refuse = |value| Error::Parameter {
            name: "the nearer end of the range of θ",
            value,
            requirement,
        };
        // Unlike `max`, these comparisons keep a NaN, for the fit to refuse.
        let (low, high) = match alternative {
            Alternative::TwoSided | Alternative::Signed => (low, high),
            Alternative::Greater if high < null => return Err(refuse(high)),
            Alternative::Less if low > null => return Err(refuse(low)),
            Alternative::Greater => (if low < null { null } else { low }, high),
            Alternative::Less => (low, if high > null { null } else { high }),
        };
        Ok(self.clone().theta(low..=high))
    }

    /// Makes an exact code leave out only a `share` of the feature that it codes, from 0 to 1.
    ///
    /// Below 1, the default, the code is no longer legal.
    #[must_use]
    pub fn leave_out(self, share: f64) -> Self {
        Self { left_out: Some(share), ..self }
    }

    /// Makes an exact code refit θ alone, and keep π0 at the estimate from all features.
    ///
    /// The code is then no longer legal.
    #[must_use]
    pub fn pool_null_proportion(self) -> Self {
        Self { pooled: true, ..self }
    }

    /// Computes by the definition: sums over every feature, a dense grid for θ, and for an exact
    /// code one refit per feature, in O(N²) time. The answers are the same; this checks that.
    #[must_use]
    pub fn plain(self) -> Self {
        Self { plain: true, ..self }
    }

    /// Gives the averaged code's prior other `constants`, unchecked. For `benches/tune` alone.
    #[doc(hidden)]
    #[must_use]
    pub fn tuned(self, constants: Constants) -> Self {
        Self { prior: Some(Arc::new(Prior::new(constants))), ..self }
    }

    /// Calls back during a fit with the fraction done, perhaps from several threads.
    /// Returning [`ControlFlow::Break`] ends the fit with [`Error::Cancelled`].
    #[must_use]
    pub fn progress(
        self,
        callback: impl Fn(f64) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { progress: Some(Callback(Arc::new(callback))), ..self }
    }

    /// The code that this coder fits.
    pub fn code(&self) -> Code {
        self.code
    }

    /// Fits the code to one statistic per feature, with one family for all or one for each.
    ///
    /// # Errors
    /// If there are no features (or one, for an exact code), a statistic is not finite or not a
    /// possible outcome, the lengths differ, an option is impossible, a family returns NaN, or the
    /// progress callback cancels.
    pub fn fit(&self, stats: &[f64], designs: &(impl Designs + ?Sized)) -> Result<Fit> {
        let stats = parallel::tabulate(stats.len(), |feature| stats[feature]);
        self.fit_owned(stats, Families::clone_from_designs(designs), &Known::default())
    }

    pub(crate) fn fit_owned(
        &self,
        stats: Vec<f64>,
        families: Families,
        known: &Known,
    ) -> Result<Fit> {
        let (&Self { code, pooled, plain, .. }, share) = (self, self.share()?);
        let statistics =
            Statistics::new(stats, families, self.null, if share > 0.0 { 2 } else { 1 })?;
        let statistics = Statistics { unseen: known.unseen, ..statistics };
        let ranges = Ranges::new(&self.theta, &self.null_proportion, &statistics.model)?;
        let correlation = Correlation::new(self.checked_correlation()?, &statistics);
        let plan =
            Plan { code, ranges, share, pooled, plain, prior: self.prior.clone(), correlation };
        let coded = plan.run(&statistics, known, &Progress::new(self.progress.as_ref()))?;
        Ok(Fit::new(statistics, coded))
    }

    fn checked_correlation(&self) -> Result<Option<(f64, CorrelationSource)>> {
        let value = self.correlation.map_or(0.0, |(value, _)| value);
        require((0.0..=1.0).contains(&value), "the correlation", value, "between 0 and 1")?;
        if value > 0.0 && self.code != Code::Averaged {
            let reason = "the paper's codes take features to be independent; use the averaged code";
            return Err(Error::NotOffered { request: "a correlation above 0", reason });
        }
        Ok(self.correlation)
    }

    /// The share of each feature that its own code leaves out.
    fn share(&self) -> Result<f64> {
        if !matches!(self.code, Code::Exact | Code::ExactMixture) {
            let request = "leaving out a share of a feature, or pooling π0,";
            let refusal =
                Error::NotOffered { request, reason: "only the two exact codes refit per feature" };
            return if self.left_out.is_some() || self.pooled { Err(refusal) } else { Ok(0.0) };
        }
        let share = self.left_out.unwrap_or(1.0);
        require((0.0..=1.0).contains(&share), "the share left out", share, "between 0 and 1")?;
        Ok(share)
    }
}
