//! The plain path's way to a global maximum over θ: a dense grid, refined where it could matter.
//! It reads each feature's own density, and shares only its meaning of a tie with `search/`.

use crate::error::{Error, Result};
use crate::likelihood::Likelihood;
use crate::numeric::maximum::{climb, highest, refine};
use crate::numeric::{ROUNDING, extremes};
use crate::search::TIE;
use crate::statistics::{Model, Statistics};

/// The grid has this many steps to an octave of the distance from the null, and spans these
/// octaves beyond the least and the greatest standard error.
const STEPS: f64 = 6.0;
const OCTAVES: [f64; 2] = [-10.0, 7.0];

/// How far around the best sample a polynomial is fitted, in standard errors: the wider the more
/// precise, unless it takes in a lesser peak.
const REACHES: [f64; 2] = [2e-2, 2e-3];

/// The values of θ to try for some statistics.
pub(super) struct Exhaustive<'a> {
    statistics: &'a Statistics,
    null_densities: Vec<f64>,
    range: [f64; 2],
    grid: Vec<f64>,
    least_error: f64,
}

impl<'a> Exhaustive<'a> {
    pub fn new(statistics: &'a Statistics, range @ [low, high]: [f64; 2]) -> Result<Self> {
        let null = statistics.model.null;
        let each = || (0..statistics.len()).map(|feature| Likelihood::new(statistics, feature));
        let errors: Vec<f64> = each().filter_map(|own| own.standard_error()).collect();
        let (least_error, greatest) =
            if errors.is_empty() { (1.0, 1.0) } else { extremes(&errors) };
        // A heavy tail's peak is narrow however far out it lies, so each feature's own is tried.
        let mut grid = Vec::new();
        for own in each() {
            grid.push(null + ((own.peak()?.0 - null) / least_error).round() * least_error);
        }
        grid.retain(|theta| theta.is_finite());
        let farthest =
            grid.iter().fold(greatest, |far, theta| far.max((theta - null).abs() / 32.0));
        let [first, last] = [least_error.log2() + OCTAVES[0], farthest.log2() + OCTAVES[1]];
        let distances = (0..=(STEPS * (last - first)) as u32).map(|k| first + f64::from(k) / STEPS);
        grid.extend(distances.map(f64::exp2).flat_map(|far| [null - far, null + far]));
        grid.extend([low, null, high]);
        grid = grid.iter().map(|theta| theta.clamp(low, high)).filter(|x| x.is_finite()).collect();
        grid.sort_by(f64::total_cmp);
        grid.dedup();
        let null_densities = each().map(|own| own.family.ln_density(own.stat, null)).collect();
        Ok(Self { statistics, null_densities, range, grid, least_error })
    }

    /// One feature's ℓ(θ), or its limit.
    pub fn ratio(&self, index: usize, theta: f64) -> Result<f64> {
        let own = Likelihood::new(self.statistics, index);
        let ratio = match (theta.is_finite(), self.null_densities[index]) {
            (false, _) => own.limit(theta.signum())?,
            // At a pole, as χ² has at 0, only the ratio is defined.
            (true, f64::INFINITY) => own.at(&[theta])?[0],
            (true, null) => own.family.ln_density(own.stat, own.model.inside(theta)) - null,
        };
        let defined = (ratio < f64::INFINITY).then_some(ratio.max(Model::IMPOSSIBLE));
        defined.ok_or(Error::Density { index, theta })
    }

    pub fn ratios(&self, theta: f64) -> Result<Vec<f64>> {
        (0..self.statistics.len()).map(|feature| self.ratio(feature, theta)).collect()
    }

    /// The θ whose ratios have the greatest `objective`. A tie goes to the θ nearest the null if
    /// nothing is gained, and otherwise to a limit or else the greater θ.
    pub fn maximise(&self, objective: impl Fn(&[f64]) -> f64 + Sync) -> Result<f64> {
        let ([low, high], null) = (self.range, self.statistics.model.null);
        let value = |theta| self.ratios(theta).map(|ratios| objective(&ratios));
        let samples = refine(value, self.grid.clone(), TIE / 100.0)?;
        let best = samples[highest(samples.iter().map(|sample| sample.1))].1;
        let noise = ROUNDING * (self.statistics.len() as f64 + best.abs());
        let ties = |value: f64| value >= best - TIE / 10.0 * best.abs() - noise;
        if value(null.clamp(low, high))? >= best - noise {
            return Ok(null.clamp(low, high));
        }
        for end in [high, low] {
            if end.is_infinite() && ties(value(end)?) {
                return Ok(end);
            }
        }
        let (theta, _) = samples[highest(samples.iter().map(|sample| f64::from(ties(sample.1))))];
        // Values alone place a smooth peak to half their digits; a polynomial gives the rest.
        let values = |thetas: &[f64; 16]| {
            let values = thetas.iter().map(|&theta| value(theta)).collect::<Result<Vec<_>>>()?;
            Ok(std::array::from_fn(|node| values[node]))
        };
        for reach in REACHES.map(|share| share * self.least_error.max((theta - null).abs())) {
            let bracket = [low.max(theta - reach), high.min(theta + reach)];
            let (peak, height) = climb(values, bracket, noise / 100.0)?;
            if ties(height) {
                return Ok(peak);
            }
        }
        Ok(theta)
    }
}
