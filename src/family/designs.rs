//! What can stand for the families of a fit: one for all features or one each, also by pointer.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Alternative, Family, FamilyShape};

/// The families of a set of features: one [`Family`] that all share, or a slice, array or `Vec`
/// with one for each.
pub trait Designs: Sync {
    /// The type of each feature's family.
    type Family: Family;

    /// Whether one family serves any number of features.
    const SHARED: bool = false;

    /// The shared family, or one for each feature.
    fn families(&self) -> &[Self::Family];
}

impl<F: Family> Designs for F {
    type Family = F;
    const SHARED: bool = true;

    fn families(&self) -> &[F] {
        std::slice::from_ref(self)
    }
}

macro_rules! one_each {
    ($($list:ty $(where const $length:ident)?),*) => {$(
        impl<F: Family $(, const $length: usize)?> Designs for $list {
            type Family = F;

            fn families(&self) -> &[F] {
                self
            }
        }
    )*};
}

one_each!([F], &[F], [F; N] where const N, Vec<F>);

macro_rules! forward {
    ($($method:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $method(&self $(, $argument: $kind)*) -> $result {
            (**self).$method($($argument),*)
        }
    )*};
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<F: Family + ?Sized> Family for $pointer where Self: Clone {
            forward! {
                ln_density(stat: f64, theta: f64) -> f64;
                null() -> f64;
                range() -> RangeInclusive<f64>;
                admits(stat: f64) -> bool;
                p_value(stat: f64, alternative: Alternative) -> Option<f64>;
                attainable_p_values(alternative: Alternative) -> Option<Vec<f64>>;
                theta_at(standard_errors: f64) -> Option<f64>;
                ln_ratios(stats: &[f64], thetas: &[f64], out: &mut [f64]) -> ();
                fold(stat: f64) -> f64;
                normal_score(stat: f64) -> Option<f64>;
                shape() -> Option<FamilyShape>;
            }
        }
    )*};
}

pointers!(Box<F>, Arc<F>);
