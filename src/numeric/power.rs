//! One fixed power of many numbers, at a third of the cost of a logarithm and an exponential.

use super::chebyshev::Chebyshev;
use super::polynomial::Polynomial;

/// The power is tabled at the middle of each step that the bits above these can tell apart.
const LOW_BITS: u32 = 47;
const STEPS: usize = 1 << (52 - LOW_BITS);
const OCTAVES: [f64; 2] = [-200.0, 118.0];

/// x ↦ xᵖ for |p| ≤ 1 and x within 2 to the [`OCTAVES`], to about 1e-12.
#[derive(Clone, Debug)]
pub(crate) struct Power {
    first_step: u64,
    of_step: Vec<f64>,
    /// Of x over the middle of its step, less 1.
    of_rest: Polynomial<6>,
}

impl Power {
    /// No x will be less than half the `least`.
    pub fn new(exponent: f64, least: f64) -> Self {
        let (first, radius) = ((least.log2().floor() - 1.0).max(OCTAVES[0]), 0.5 / STEPS as f64);
        let middles: [f64; STEPS] =
            std::array::from_fn(|k| (1.0 + (2 * k + 1) as f64 * radius).powf(exponent));
        let (mut of_step, factor) =
            (Vec::with_capacity((OCTAVES[1] - first) as usize * STEPS), exponent.exp2());
        let mut of_octave = (first * exponent).exp2();
        for _ in 0..(OCTAVES[1] - first) as usize {
            of_step.extend(middles.iter().map(|middle| middle * of_octave));
            of_octave *= factor;
        }
        let values = Chebyshev::nodes(-radius, radius).map(|rest: f64| (1.0 + rest).powf(exponent));
        let mut of_rest = Chebyshev::through(&values).polynomial();
        (0..).zip(&mut of_rest.0).for_each(|(power, term)| *term /= radius.powi(power));
        Self { first_step: first.exp2().to_bits() >> LOW_BITS, of_step, of_rest }
    }

    #[inline(always)]
    pub fn of<const N: usize>(&self, mut values: [f64; N]) -> [f64; N] {
        let (mut steps, mut tabled, [a, b, c, d, e, f]) = ([0; N], [0.0; N], self.of_rest.0);
        for (step, x) in steps.iter_mut().zip(&mut values) {
            let top = x.to_bits() >> LOW_BITS;
            let r = *x / f64::from_bits((2 * top + 1) << (LOW_BITS - 1)) - 1.0;
            *step = top.wrapping_sub(self.first_step) as usize;
            *x = (a + b * r) + (r * r) * ((c + d * r) + (r * r) * (e + f * r));
        }
        // No x lies outside the table, but a check that could panic would slow the loop.
        for (tabled, step) in tabled.iter_mut().zip(steps) {
            *tabled = *self.of_step.get(step).unwrap_or(&self.of_step[0]);
        }
        values.iter_mut().zip(tabled).for_each(|(x, tabled)| *x *= tabled);
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_match_the_standard_library() {
        for exponent in [-1.0, -0.6, -0.03, -1e-6] {
            let power = Power::new(exponent, 1e-50);
            for x in (-11500..8000).map(|k| (f64::from(k) / 100.0).exp()) {
                approx::assert_relative_eq!(
                    power.of([x])[0],
                    x.powf(exponent),
                    epsilon = 0.0,
                    max_relative = 1e-11
                );
            }
        }
    }
}
