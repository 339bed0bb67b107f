//! The built-in t families by bands of df, across each of which a few stand for all.

use std::sync::OnceLock;

use super::{AbsoluteT, Bulk, NoncentralT};
use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::elementary::{half_octave, half_octave_start};

/// The families that stand for a band.
pub(crate) const DF_NODES: usize = 12;

/// A band is half an octave of df from 1 up.
const BANDS: usize = 128;

/// The signed or the absolute t, within one band.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Band(pub u8);

impl Band {
    /// A `family`'s band, if it has one, and its place there from −1 to 1.
    #[inline(always)]
    pub fn of(family: &dyn Bulk) -> Option<(Self, f64)> {
        let shape = family.shape()?;
        let is_folded = shape.is_family::<AbsoluteT>();
        if !is_folded && !shape.is_family::<NoncentralT>() {
            return None;
        }
        let (number, place) = half_octave(shape.first_parameter());
        let number = number.checked_sub(half_octave(1.0).0)? as usize;
        (number < BANDS).then_some((Self((2 * number + usize::from(is_folded)) as u8), place))
    }

    /// The families at the Chebyshev points of the band, with a scale of 1.
    pub fn nodes(self) -> [&'static dyn Bulk; DF_NODES] {
        static NODES: [OnceLock<[AbsoluteT; DF_NODES]>; BANDS] = [const { OnceLock::new() }; BANDS];
        let number = usize::from(self.0 / 2);
        let [low, high] =
            [number, number + 1].map(|k| half_octave_start(half_octave(1.0).0 + k as u64));
        let nodes = NODES[number].get_or_init(|| {
            Chebyshev::nodes(low, high).map(|df| AbsoluteT(NoncentralT::standard(df)))
        });
        nodes.each_ref().map(|node| if self.0 % 2 == 1 { node as &dyn Bulk } else { &node.0 })
    }
}
