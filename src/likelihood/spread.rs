//! From values at points to values at every feature.
//!
//! Within a bin a value is a function of the statistic. It is interpolated where that is seen to
//! be exact, and worked out member by member around kinks and jumps. A patch is treated alike.

use std::array::from_fn;
use std::ops::Range;

use super::patches::Surface;
use super::{BLOCK, Bin, Panel, Points};
use crate::error::Result;
use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::polynomial::Polynomial;
use crate::numeric::{parallel, vectorised};

pub(super) const NODES: usize = 16;

/// The interpolation error allowed, as a share of a value's scale.
pub(super) const TOLERANCE: f64 = 1e-10;

/// The size against which an error in ℓ counts: one nat, or more where ℓ dwarfs that.
pub(crate) fn ratio_scale(ratio: f64) -> f64 {
    1.0 + ratio.abs() / 100.0
}

/// The same for π0, whose odds matter near either end, but not beyond its own rounding.
pub(crate) fn proportion_scale(proportion: f64) -> f64 {
    proportion.min(1.0 - proportion) + 1e-5
}

/// Lets a struct of numbers be spread, by converting it to an array and back.
macro_rules! values {
    ($name:ident: $len:literal { $($field:ident),* }) => {
        impl From<$name> for [f64; $len] {
            fn from(values: $name) -> Self {
                [$(values.$field),*]
            }
        }

        impl From<[f64; $len]> for $name {
            fn from([$($field),*]: [f64; $len]) -> Self {
                Self { $($field),* }
            }
        }
    };
}
pub(crate) use values;

/// A function of the statistic up to some `end`.
struct Segment<const K: usize> {
    end: f64,
    form: Form<K>,
}

enum Form<const K: usize> {
    Constant([f64; K]),
    Smooth { centre: f64, inverse_radius: f64, polynomials: Box<[Polynomial<NODES>; K]> },
}

impl<const K: usize> Form<K> {
    /// The interpolant through `values` at the nodes of [`low`, `high`], if it is exact.
    fn through(values: &[[f64; K]], low: f64, high: f64, scales: [f64; K]) -> Option<Self> {
        if values.iter().all(|value| *value == values[0]) {
            return Some(Self::Constant(values[0]));
        }
        let series: [Chebyshev<NODES>; K] =
            from_fn(|k| Chebyshev::through(&from_fn(|node| values[node][k])));
        let inverse_radius = 2.0 / (high - low);
        let exact = |k: usize| series[k].tail() <= TOLERANCE * scales[k];
        (inverse_radius.is_finite() && (0..K).all(exact)).then(|| Self::Smooth {
            centre: low.midpoint(high),
            inverse_radius,
            polynomials: Box::new(series.map(|series| series.polynomial())),
        })
    }

    #[inline(always)]
    fn at(&self, stat: f64) -> [f64; K] {
        match self {
            Self::Constant(values) => *values,
            Self::Smooth { centre, inverse_radius, polynomials } => {
                let mut values = [(stat - centre) * inverse_radius; K];
                for (value, polynomial) in values.iter_mut().zip(&**polynomials) {
                    *value = polynomial.at(*value);
                }
                values
            }
        }
    }
}

/// `K` numbers that are known at a point.
pub(crate) trait Values<const K: usize>:
    Copy + Send + Sync + From<[f64; K]> + Into<[f64; K]>
{
}

impl<const K: usize, V: Copy + Send + Sync + From<[f64; K]> + Into<[f64; K]>> Values<K> for V {}

/// Values at a panel's points and along its bins.
pub(crate) struct Spreader<'a, const K: usize, V> {
    panel: &'a Panel<'a>,
    at_points: &'a [V],
    curves: Vec<Vec<Segment<K>>>,
    /// For each patch its surface or, where that is not exact, the values of its members.
    surfaces: Vec<Result<Surface<K>, Vec<V>>>,
}

impl<const K: usize, V: Values<K>> Spreader<'_, K, V> {
    /// Those of some `features`.
    pub fn at(&self, features: Range<usize>) -> Vec<V> {
        let (Panel { slots, stats, bins, patches, .. }, mut values) =
            (self.panel, Vec::with_capacity(features.len()));
        vectorised(
            #[inline(always)]
            || {
                for feature in features {
                    values.push(match slots[feature].index() {
                        Ok(point) => self.at_points[point],
                        Err(number) if !patches.is_empty() => {
                            match (&self.surfaces[number], &patches[number]) {
                                (Ok(surface), patch) => {
                                    surface.at(self.panel.place_in(patch, feature)).into()
                                }
                                (Err(values), patch) => {
                                    values[patch
                                        .members
                                        .partition_point(|&other| (other as usize) < feature)]
                                }
                            }
                        }
                        Err(bin) => {
                            let (stat, curve) =
                                (bins[bin].family.fold(stats[feature]), &self.curves[bin]);
                            let index = curve[..curve.len() - 1]
                                .partition_point(|segment| segment.end < stat);
                            curve[index].form.at(stat).into()
                        }
                    });
                }
            },
        );
        values
    }

    /// One result for each feature, which `finish` adds to a list given some of them and their values.
    pub fn map<T: Copy + Send + Sync>(
        &self,
        finish: impl Fn(Range<usize>, &[V], &mut Vec<T>) + Sync,
    ) -> Result<Vec<T>> {
        parallel::in_parts(self.panel.stats.len(), 2 * BLOCK, |features, done| {
            finish(features.clone(), &self.at(features), done);
            Ok(())
        })
    }
}

impl<'a> Panel<'a> {
    /// `finish(feature, values)` for every feature in input order.
    ///
    /// The values are those known `at_points`, or those that `evaluate` gives at any others.
    /// `scales` tells against what size the error in each value counts.
    pub fn spread<const K: usize, V: Values<K>, T: Copy + Send + Sync>(
        &self,
        at_points: &[V],
        evaluate: impl Fn(&Points<'a>) -> Result<Vec<V>> + Sync,
        scales: impl Fn(V) -> V + Sync,
        finish: impl Fn(usize, V) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.spreader(at_points, evaluate, scales)?.map(|features, values, done| {
            done.extend(features.zip(values).map(|(feature, &values)| finish(feature, values)));
        })
    }

    /// What [`spread`](Self::spread) reads the features' values from.
    pub fn spreader<'b, const K: usize, V: Values<K>>(
        &'b self,
        at_points: &'b [V],
        evaluate: impl Fn(&Points<'a>) -> Result<Vec<V>> + Sync,
        scales: impl Fn(V) -> V + Sync,
    ) -> Result<Spreader<'b, K, V>> {
        let surfaces = parallel::map(self.patches.iter().collect(), |patch| {
            let (at, mut members) = (&at_points[patch.start..], self.points.emptied());
            if let Some(surface) = Surface::through(|point| at[point].into(), scales(at[0]).into())
            {
                return Ok(Ok(surface));
            }
            let push = |&at: &u32| {
                members.push(self.families.of(at as usize), at, self.stats[at as usize])
            };
            patch.members.iter().for_each(push);
            evaluate(&members).map(Err)
        });
        let surfaces = surfaces.into_iter().collect::<Result<_>>()?;
        let evaluate = |points: &_| Ok(evaluate(points)?.into_iter().map(V::into).collect());
        let scales = |values| scales(V::from(values)).into();
        let curves = parallel::map_sized(self.stats.len() / 4, self.bins.iter().collect(), |bin| {
            self.curve(bin, &evaluate, &scales)
        });
        self.points.progress.reach(0.8)?;
        Ok(Spreader {
            panel: self,
            at_points,
            surfaces,
            curves: curves.into_iter().collect::<Result<_>>()?,
        })
    }

    /// The segments that cover a bin's members, in rising order.
    fn curve<const K: usize>(
        &self,
        bin: &Bin<'a>,
        evaluate: &impl Fn(&Points<'a>) -> Result<Vec<[f64; K]>>,
        scales: &impl Fn([f64; K]) -> [f64; K],
    ) -> Result<Vec<Segment<K>>> {
        let smooth = |low: f64, end: f64| -> Result<_> {
            let values = evaluate(&self.points_in(bin, &Chebyshev::<NODES>::nodes(low, end)))?;
            Ok(Form::through(&values, low, end, scales(values[0]))
                .map(|form| Segment { end, form }))
        };
        if let Some(segment) = smooth(bin.ends.0, bin.ends.1)? {
            return Ok(vec![segment]);
        }
        let mut distinct = bin.members.clone();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let (first, second) = distinct.split_at(distinct.len() / 2);
        let (mut segments, mut pending) = (Vec::new(), vec![second, first]);
        while let Some(stats) = pending.pop() {
            if stats.len() <= 2 * NODES {
                let values = evaluate(&self.points_in(bin, stats))?.into_iter().map(Form::Constant);
                segments.extend(stats.iter().zip(values).map(|(&end, form)| Segment { end, form }));
            } else if let Some(segment) = smooth(stats[0], stats[stats.len() - 1])? {
                segments.push(segment);
            } else {
                let (first, second) = stats.split_at(stats.len() / 2);
                pending.extend([second, first]);
            }
        }
        Ok(segments)
    }
}
