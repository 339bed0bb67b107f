//! The key under which features share likelihood computations.

use std::any::TypeId;

/// Identifies a distribution up to a rescaling of θ; see [`Family::shape`](crate::Family::shape).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FamilyShape {
    family: TypeId,
    /// Bit patterns. A tuple hashes several times faster than an array.
    parameters: (u64, u64, u64),
}

impl FamilyShape {
    /// The shape of the family type `F` with these design `parameters`. Pad unused ones with 0.
    #[inline(always)]
    pub fn new<F: 'static>(parameters: [f64; 3]) -> Self {
        Self { family: TypeId::of::<F>(), parameters: parameters.map(f64::to_bits).into() }
    }

    #[inline(always)]
    pub(super) fn is_family<F: 'static>(&self) -> bool {
        self.family == TypeId::of::<F>()
    }

    #[inline(always)]
    pub(super) fn first_parameter(&self) -> f64 {
        f64::from_bits(self.parameters.0)
    }
}
