//! The families of a reduction's features, and what kind of statistic they describe.

use std::sync::Arc;

use StatisticKind::*;

use super::each::Each;
use super::intervals::Coarsening;
use super::raw::calibration::Calibration;
use crate::code::averaged::standard_error;
use crate::error::{Error, Result};
use crate::family::{AbsoluteNormal, AbsoluteT, Alternative, Families, Family, positive};
use crate::family::{ConditionalBinomial, NoncentralChiSquare, NoncentralF, NoncentralT, Normal};
use crate::fit::SampleSpace;
use crate::numeric::parallel;

/// The kind of statistic, with each feature's design. The families of t and z are built once the
/// alternative is known, since it may fold them.
#[derive(Clone, Debug)]
pub(super) enum StatisticKind {
    /// With the df and the scale.
    T(Each<[f64; 2]>),
    /// With the scale.
    Z(Each<f64>),
    /// p-values are stored as given, since conversion to z and back would round them.
    TwoSidedP,
    OneSidedP,
    /// With the df.
    ChiSquare(Families, Each<f64>),
    /// With the numerator df.
    F(Families, Each<f64>),
    /// 2×2 tables whose effects are log odds ratios.
    Tables(Families, Arc<Vec<ConditionalBinomial>>),
    Other(Families, SampleSpace),
}

/// How the statistics are distributed.
#[derive(Clone, Debug)]
pub(super) struct Sampling {
    pub kind: StatisticKind,
    /// The features' root-mean-square correlation, if it could be measured.
    pub correlation: Option<f64>,
    pub coarsening: Coarsening,
    /// Whether each family's scale comes from the same data as its statistic.
    pub has_estimated_errors: bool,
    /// Whether the variances are already shrunk towards a prior.
    pub is_moderated: bool,
    /// Present if the p-values are those of the default analysis.
    pub calibration: Option<Arc<Calibration>>,
    /// If not empty, the two-sided p-values that each feature's discrete test can give.
    pub attainable_p_values: Vec<Option<Arc<[f64]>>>,
}

impl Sampling {
    pub fn new(kind: StatisticKind) -> Self {
        let coarsening = Coarsening::default();
        Self {
            kind,
            correlation: None,
            coarsening,
            has_estimated_errors: false,
            is_moderated: false,
            calibration: None,
            attainable_p_values: vec![],
        }
    }

    /// Of t statistics, from each one's df and scale.
    pub fn t(designs: Each<[f64; 2]>) -> Result<Self> {
        for &[df, scale] in designs.held() {
            positive("df", df).and(positive("scale", scale))?;
        }
        Ok(Self::new(StatisticKind::T(designs)))
    }

    pub fn chi_square(df: Each<f64>) -> Result<Self> {
        let families = build_families(&df, NoncentralChiSquare::new)?;
        Ok(Self::new(StatisticKind::ChiSquare(families, df)))
    }

    /// Of F statistics, from each one's two df.
    pub fn f(designs: Each<[f64; 2]>) -> Result<Self> {
        let families = build_families(&designs, |[df1, df2]| NoncentralF::new(df1, df2))?;
        Ok(Self::new(StatisticKind::F(families, designs.map(|df| df[0]))))
    }

    pub fn tables(tables: Each<ConditionalBinomial>) -> Result<Self> {
        let tables = Arc::new(tables.into_held());
        Ok(Self::new(StatisticKind::Tables(Families::one_or_each(tables.clone()), tables)))
    }

    /// The families to fit against an `alternative`.
    pub fn families(&self, alternative: Alternative) -> Result<Families> {
        match (&self.kind, alternative == Alternative::TwoSided) {
            (T(designs), true) => build_families(designs, |[df, scale]| AbsoluteT::new(df, scale)),
            (T(designs), false) => {
                build_families(designs, |[df, scale]| NoncentralT::new(df, scale))
            }
            (Z(scales), true) => build_families(scales, AbsoluteNormal::new),
            (Z(scales), false) => build_families(scales, Normal::new),
            (TwoSidedP | OneSidedP, _) => Ok(standard_normal_family(alternative)),
            (ChiSquare(all, _) | F(all, _) | Tables(all, _) | Other(all, _), _) => Ok(all.clone()),
        }
    }

    pub fn sample_space(&self, alternative: Alternative) -> SampleSpace {
        match (&self.kind, alternative) {
            (Other(_, space), _) => *space,
            (Tables(..), _) => SampleSpace::Counts,
            (ChiSquare(..) | F(..), _) | (_, Alternative::TwoSided) => SampleSpace::NonNegative,
            _ => SampleSpace::Real,
        }
    }

    /// A `feature`'s family, unless its statistic is a t or a z.
    pub fn family(&self, feature: usize) -> Option<&dyn Family> {
        match &self.kind {
            T(_) | Z(_) | TwoSidedP | OneSidedP => None,
            ChiSquare(all, _) | F(all, _) | Tables(all, _) | Other(all, _) => Some(all.of(feature)),
        }
    }

    /// The standard error of a `feature`'s θ, or NaN.
    pub fn standard_error(&self, feature: usize) -> f64 {
        match &self.kind {
            T(designs) => designs.of(feature)[1].recip(),
            Z(scales) => scales.of(feature).recip(),
            _ => self.family(feature).map_or(1.0, standard_error),
        }
    }

    #[inline(always)]
    pub fn df(&self, feature: usize) -> Option<f64> {
        match &self.kind {
            T(designs) => Some(designs.of(feature)[0]),
            ChiSquare(_, df) | F(_, df) => Some(df.of(feature)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn table(&self, feature: usize) -> Option<&ConditionalBinomial> {
        let Tables(_, tables) = &self.kind else { return None };
        tables.get(feature).or(tables.first())
    }

    /// Rejects an alternative that needs a sign which the statistics lack.
    pub fn check_alternative(
        &self,
        alternative: Alternative,
        has_signs: impl Fn() -> bool,
    ) -> Result<()> {
        let reason = match (&self.kind, alternative) {
            (OneSidedP, Alternative::Greater) => return Ok(()),
            (OneSidedP, _) => "one-sided p-values have their direction already",
            (_, Alternative::TwoSided) => return Ok(()),
            (ChiSquare(..), _) => "a χ² statistic has no sign",
            (F(..), _) => "an F statistic has no sign",
            (TwoSidedP, _) if !has_signs() => {
                "each two-sided p-value needs an effect to give it a sign"
            }
            (T(_) | Z(_), _) if !has_signs() => "the statistics are sizes, with no sign",
            _ => return Ok(()),
        };
        Err(Error::NotOffered { request: "that alternative", reason })
    }
}

/// The family of a z score with scale 1, folded for a two-sided `alternative`.
pub(super) fn standard_normal_family(alternative: Alternative) -> Families {
    match alternative {
        Alternative::TwoSided => Families::shared(AbsoluteNormal(Normal::STANDARD)),
        _ => Families::shared(Normal::STANDARD),
    }
}

/// The `family` of each of some `designs`.
fn build_families<D: Copy + PartialEq + Sync, F: Family + Copy>(
    designs: &Each<D>,
    family: impl Fn(D) -> Result<F> + Sync,
) -> Result<Families> {
    let designs = designs.held();
    let families = parallel::try_tabulate(designs.len(), |feature| family(designs[feature]))?;
    Ok(Families::one_or_each(Arc::new(families)))
}
