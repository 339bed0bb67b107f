//! Sums over the 2×2 tables that share their margins, each weighted by C(n₁, x) C(n₂, s − x) e^(θx).
//!
//! Weights are only ever taken relative to a nearby table's, as lnΓ of a large count has lost the
//! digits that matter.

use crate::numeric::gamma::ln_gamma_step;
use crate::numeric::total;

/// A term this far below the sum ends it.
pub(super) const NEGLIGIBLE: f64 = 1e-18;

/// From this standard deviation on, a sum takes strides.
pub(super) const WIDE: f64 = 64.0;

/// A table's margins: the two group sizes and the number of events.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Margins {
    pub n1: f64,
    pub n2: f64,
    pub total: f64,
    /// The mode and the standard deviation at θ = 0.
    pub null_mode: f64,
    pub null_deviation: f64,
}

impl Margins {
    #[inline(always)]
    pub fn new(n1: f64, n2: f64, total: f64) -> Self {
        let all = n1 + n2;
        let [first, events, subjects] =
            [n1 + 1.0, total + 1.0, all + 2.0].map(|count| u128::from(count as u64));
        let null_mode = (first * events / subjects.max(1)) as u64 as f64;
        let variance = n1 * n2 * total * (all - total) / (all * all * (all - 1.0));
        Self { n1, n2, total, null_mode, null_deviation: variance.sqrt() }
    }

    /// The least and the greatest count of events in the first group.
    pub fn ends(&self) -> (f64, f64) {
        ((self.total - self.n2).max(0.0), self.n1.min(self.total))
    }

    /// The four cells, the two that rise with x first.
    pub fn cells(&self, x: f64) -> [f64; 4] {
        [x, self.n2 - self.total + x, self.n1 - x, self.total - x]
    }

    /// The weight of the next count in a `direction` of ±1 over that of x, at θ = 0.
    #[inline(always)]
    pub fn step(&self, x: f64, direction: f64) -> f64 {
        let [a, d, b, c] = self.cells(x);
        if direction > 0.0 {
            b * c / ((a + 1.0) * (d + 1.0))
        } else {
            a * d / ((b + 1.0) * (c + 1.0))
        }
    }

    pub fn mode(&self, theta: f64) -> f64 {
        let ((mut low, mut high), odds) = (self.ends(), (-theta).exp());
        while low < high {
            let middle = low.midpoint(high).floor();
            if self.step(middle, 1.0) <= odds { high = middle } else { low = middle + 1.0 }
        }
        low
    }

    /// ln of the weight of `x` over that of `anchor`.
    pub fn ln_weight(&self, x: f64, anchor: f64, theta: f64) -> f64 {
        let ([a, d, b, c], step) = (self.cells(anchor).map(|cell| cell + 1.0), x - anchor);
        if step == 0.0 {
            return 0.0;
        }
        let rising = ln_gamma_step(a, step) + ln_gamma_step(d, step);
        let falling = ln_gamma_step(b, -step) + ln_gamma_step(c, -step);
        step * (theta + (b * c / (a * d)).ln()) - rising - falling
    }

    /// ln of the total weight over that of the `mode`.
    pub fn ln_total(&self, mode: f64, theta: f64) -> f64 {
        let deviation =
            self.cells(mode).iter().map(|cell| cell.recip()).sum::<f64>().recip().sqrt();
        if deviation < WIDE {
            let side = |direction| {
                self.outward(mode, 1.0, direction, theta)
                    .map(|count| count.1)
                    .take_while(|&weight| weight > NEGLIGIBLE / 100.0)
            };
            return (side(1.0).sum::<f64>() + side(-1.0).sum::<f64>()).ln_1p();
        }
        // A wide bell is so smooth that points two thirds of a deviation apart sum it exactly.
        let stride = (deviation / 1.5).floor();
        let weight = |i| self.ln_weight(mode + f64::from(i) * stride, mode, theta).exp();
        ((-14..=14).map(weight).sum::<f64>() * stride).ln()
    }

    /// The counts past `start` in a `direction` of ±1, with their weights if its own is `weight`.
    #[inline(always)]
    fn outward(
        &self,
        start: f64,
        weight: f64,
        direction: f64,
        theta: f64,
    ) -> impl Iterator<Item = (f64, f64)> {
        let ((low, high), odds) =
            (self.ends(), if theta == 0.0 { 1.0 } else { (direction * theta).exp() });
        let end = if direction > 0.0 { high } else { low };
        let next = move |&(x, weight): &(f64, f64)| {
            (x != end).then(|| (x + direction, weight * (odds * self.step(x, direction))))
        };
        std::iter::successors(next(&(start, weight)), next)
    }

    /// The probability at `theta` of `start` and all counts past it in a `direction` of ±1.
    pub fn tail(&self, start: f64, direction: f64, theta: f64) -> f64 {
        let ((low, high), mode) = (self.ends(), self.mode(theta));
        if (start - mode) * direction <= 0.0 {
            return 1.0 - self.tail(start - direction, -direction, theta);
        }
        if !(low..=high).contains(&start) {
            return 0.0;
        }
        let weights = self.outward(start, 1.0, direction, theta).map(|count| count.1);
        let rest: f64 = weights.take_while(|&weight| weight > NEGLIGIBLE).sum();
        (self.ln_weight(start, mode, theta) - self.ln_total(mode, theta)).exp() * (1.0 + rest)
    }

    /// The first count from the null's mode in a `direction` of ±1 whose null probability is at most
    /// this `multiple` of an `observed` one's. It is one past the end if there is none.
    pub fn first_as_rare(&self, observed: f64, direction: f64, multiple: f64) -> f64 {
        let (low, high) = self.ends();
        let (mut near, mut far) =
            (0.0, 1.0 + if direction > 0.0 { high - self.null_mode } else { self.null_mode - low });
        while near < far {
            let middle = f64::midpoint(near, far).floor();
            let ln_ratio = self.ln_weight(self.null_mode + direction * middle, observed, 0.0);
            if ln_ratio <= multiple.ln() { far = middle } else { near = middle + 1.0 }
        }
        self.null_mode + direction * near
    }

    /// The null probability of each count that is not negligible, from the least count up.
    pub fn null_chances(&self) -> Vec<f64> {
        let side = |direction| {
            let weights = self.outward(self.null_mode, 1.0, direction, 0.0).map(|count| count.1);
            weights.take_while(|&weight| weight > NEGLIGIBLE)
        };
        let mut chances = Vec::with_capacity(20 * (self.null_deviation as usize + 2));
        side(-1.0).for_each(|weight| chances.push(weight));
        chances.reverse();
        chances.push(1.0);
        side(1.0).for_each(|weight| chances.push(weight));
        let per_total = total(&chances, |weight| weight).recip();
        chances.iter_mut().for_each(|chance| *chance *= per_total);
        chances
    }

    /// The null probability of the counts that `belong` to the tail of an `observed` one, going by
    /// the count and by its probability over the observed one's.
    pub fn null_tail(&self, observed: f64, belongs: impl Fn(f64, f64) -> bool) -> f64 {
        // A large weight at the mode leaves room for the smallest p-value.
        let (mode, top, least) = (self.null_mode, 1e100, 1e-250);
        let side = |direction: f64| self.outward(mode, top, direction, 0.0);
        let path = side((observed - mode).signum()).take_while(|&(_, weight)| weight > least);
        let own = path.take((observed - mode).abs() as usize).last().unwrap_or((mode, top));
        let own = if own.0 == observed { own.1 } else { least };
        let (mut tail, mut total) = (0.0, 0.0);
        let (per_own, counts) = (own.recip(), |count: &(f64, f64)| count.1 > NEGLIGIBLE * own);
        let mut add = |(x, weight): (f64, f64)| {
            total += weight;
            tail += if belongs(x, weight * per_own) { weight } else { 0.0 };
        };
        side(-1.0).take_while(counts).for_each(&mut add);
        side(1.0).take_while(counts).for_each(&mut add);
        add((mode, top));
        tail / total
    }
}
