//! The best α without each feature in turn, in constant time each.

use std::array::from_fn;
use std::sync::{Arc, OnceLock};

use super::likelihood::{FOR_ESTIMATE, best_prevalence, excess, mapped, slope, term, total};
use crate::numeric::elementary::ln_1p;
use crate::numeric::polynomial::Polynomial;
use crate::numeric::{LANES, extremes, greater, lesser, vectorised};

/// The terms of the power series in α, and how far it is trusted as a share of its radius.
const TERMS: usize = 24;
const TRUST: f64 = 0.27;

/// Newton's method doubles its digits, so a step this small leaves only rounding.
const LAST_STEP: f64 = 1e-8;

/// The log-likelihood at one θ as a function of α, about its maximum.
pub(super) struct Profile {
    pub prevalence: f64,
    pub value: f64,
    ratios: Vec<f64>,
    excesses: Vec<f64>,
    weights: Arc<[f64]>,
    limits: [f64; 2],
    relaxed: bool,
    /// The limits in force, and the steepest term's slope: the inverse of the series' radius.
    bounds: [f64; 2],
    steepest: f64,
    series: OnceLock<Polynomial<TERMS>>,
}

impl Profile {
    /// A `relaxed` profile lets α pass its limits, at most halfway to where a term is undefined.
    /// It stays smooth in θ where the true maximum meets a limit.
    pub fn new(
        ratios: Vec<f64>,
        weights: Arc<[f64]>,
        limits: [f64; 2],
        relaxed: bool,
        guess: f64,
    ) -> Self {
        let excesses = mapped(&ratios, excess);
        let (least, most) = extremes(&excesses);
        let mut bounds = limits;
        if relaxed && limits[0] < limits[1] {
            bounds[0] -= (limits[0] + most.max(1e-3).recip()).min(1.0) / 2.0;
            bounds[1] += ((-least).max(1e-3).recip() - limits[1]).min(1.0) / 2.0;
        }
        let prevalence = best_prevalence(&excesses, &weights, bounds, guess, FOR_ESTIMATE);
        let value = total(prevalence, &ratios, &excesses, &weights);
        let steepest = slope(prevalence, most).max(-slope(prevalence, least)).max(1e-100);
        Self {
            prevalence,
            value,
            ratios,
            excesses,
            weights,
            limits,
            relaxed,
            bounds,
            steepest,
            series: OnceLock::new(),
        }
    }

    /// The log-likelihood at another α.
    pub fn at(&self, prevalence: f64) -> f64 {
        total(prevalence, &self.ratios, &self.excesses, &self.weights)
    }

    /// The slope of the log-likelihood in e = `steepest` · (α − α̂), from the terms' power sums.
    fn series(&self) -> &Polynomial<TERMS> {
        self.series.get_or_init(|| {
            vectorised(
                #[inline(always)]
                || {
                    let mut sums = [[0.0; LANES]; TERMS];
                    for (excesses, weights) in
                        self.excesses.chunks(LANES).zip(self.weights.chunks(LANES))
                    {
                        let [mut factors, mut powers] = [[0.0; LANES]; 2];
                        factors[..excesses.len()].copy_from_slice(excesses);
                        powers[..weights.len()].copy_from_slice(weights);
                        for (factor, power) in factors.iter_mut().zip(&mut powers) {
                            let slope = slope(self.prevalence, *factor) / self.steepest;
                            // Powers of a negligible slope would only be slow subnormals.
                            (*factor, *power) =
                                (if slope.abs() < 1e-12 { 0.0 } else { -slope }, *power * slope);
                        }
                        for sum in &mut sums {
                            for lane in 0..LANES {
                                sum[lane] += powers[lane];
                                powers[lane] *= factors[lane];
                            }
                        }
                    }
                    Polynomial(sums.map(|lanes| lanes.iter().sum()))
                },
            )
        })
    }

    /// The best α, and the change in the maximum, without a `share` of each of some features.
    ///
    /// The series serves all but those that move α far. Their leverages sum to 1, so they are few.
    pub fn without(
        &self,
        ratios: &[f64],
        share: f64,
        first_point: Option<usize>,
    ) -> Vec<(f64, f64)> {
        if share == 0.0 {
            return vec![(self.prevalence, 0.0); ratios.len()];
        }
        let rise = *self.series();
        let (bend, gain) =
            (rise.derivative(), Polynomial::<TERMS>(from_fn(|n| rise.0[n] / (n + 1) as f64)));
        let [low, high] = self
            .bounds
            .map(|bound| ((bound - self.prevalence) * self.steepest).clamp(-TRUST, TRUST));
        let mut slopes = mapped(ratios, excess);
        let (mut changes, mut steps) = (ratios.to_vec(), vec![0.0; ratios.len()]);
        vectorised(
            #[inline(always)]
            || {
                for (change, excess) in changes.iter_mut().zip(&mut slopes) {
                    *change = -share * term(self.prevalence, *change, *excess);
                    *excess = slope(self.prevalence, *excess) / self.steepest;
                }
                for _ in 0..12 {
                    let mut moving = false;
                    for (step, &scaled) in steps.iter_mut().zip(&slopes) {
                        let own = slope(*step, scaled);
                        let curvature = greater(-bend.at(*step) - share * own * own, 1e-100);
                        let next = lesser(
                            greater(*step + (rise.at(*step) - share * own) / curvature, low),
                            high,
                        );
                        moving |= (next - *step).abs() > LAST_STEP;
                        *step = next;
                    }
                    if !moving {
                        break;
                    }
                }
                for ((change, &step), &scaled) in changes.iter_mut().zip(&steps).zip(&slopes) {
                    *change += step * gain.at(step) - share * ln_1p(step * scaled);
                }
            },
        );
        let solution = |(query, (step, change)): (usize, (f64, f64))| match step {
            _ if step.abs() == TRUST => {
                self.refit(ratios[query], share, first_point.map(|first| first + query))
            }
            _ if step == low => (self.bounds[0], change),
            _ if step == high => (self.bounds[1], change),
            _ => (self.prevalence + step / self.steepest, change),
        };
        steps.into_iter().zip(changes).enumerate().map(solution).collect()
    }

    /// The same as [`without`](Self::without) for one feature, from the definition.
    fn refit(&self, ratio: f64, share: f64, point: Option<usize>) -> (f64, f64) {
        let (mut ratios, mut weights) = (self.ratios.clone(), self.weights.to_vec());
        match point {
            Some(point) if weights[point] == share => ratios[point] = 0.0,
            Some(point) => weights[point] -= share,
            None => {
                ratios.push(ratio);
                weights.push(-share);
            }
        }
        let rest = Self::new(ratios, weights.into(), self.limits, self.relaxed, self.prevalence);
        (rest.prevalence, rest.value - self.value)
    }
}
