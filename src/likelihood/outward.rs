//! The walk outward from the null, which finds how far a likelihood reaches.

/// No walk goes farther from the null than this.
pub(crate) const HORIZON: f64 = 1e300;

/// A change in ℓ by this share is the last: what is still to come shrinks doubly exponentially.
pub(super) const SETTLED: f64 = 1e-10;

/// Values of θ from `origin` towards `end`: a `first` step away, and then twice as far each time.
/// The last is the `end` itself, or lies past the [`HORIZON`].
pub(crate) fn outward(origin: f64, first: f64, end: f64) -> impl Iterator<Item = f64> {
    let room = (end - origin).abs();
    let next = move |&distance: &f64| (distance < room.min(HORIZON)).then_some(2.0 * distance);
    std::iter::successors((room > 0.0).then_some(first), next).map(move |distance| {
        if distance < room { origin + distance.copysign(end - origin) } else { end }
    })
}

/// Whether ℓ has stopped moving between two far values of θ, as it does for a zero cell.
pub(crate) fn has_levelled(inner: f64, outer: f64) -> bool {
    (outer - inner).abs() <= SETTLED * inner.abs() + crate::numeric::ROUNDING
}
