//! The probability that a value is missing, as a function of that value.

use crate::family::tails;
use crate::numeric::elementary::ln;
use crate::numeric::orthonormal::dot;
use crate::numeric::{parallel, vectorised};

/// Bins of equal count for the predicted level. Their means are also the candidate limits.
const BIN_COUNT: usize = 48;
/// Candidate scales of the curve run from 1 residual SD up, by half octaves.
const SCALE_COUNT: i32 = 11;
/// Candidate log odds of a value missing at random run from −7 up, by quarters.
const RATE_COUNT: i32 = 33;
/// Further candidate limits, in scales below the lowest bin.
const LOW_LIMITS: [f64; 5] = [3.0, 2.0, 1.5, 1.0, 0.5];
/// The log-likelihood that a curve must gain over missing at random.
pub const MIN_GAIN: f64 = 10.0;
/// No curve gains that much unless missingness falls with the level by this many standard errors.
const MIN_TREND_Z: f64 = 3.0;

/// P(missing | y) = rate + (1 − rate) Φ((limit − y) / width), with a limit and a rate for each sample.
#[derive(Clone)]
pub struct DetectionCurve {
    pub limits: Vec<f64>,
    pub rates: Vec<f64>,
    pub width: f64,
}

/// For each sample, the missing and observed cells in each bin of their predicted level.
pub struct DetectionCounts {
    centers: Vec<f64>,
    missing: Vec<[f64; BIN_COUNT]>,
    observed: Vec<[f64; BIN_COUNT]>,
}

pub fn compute_normal_cdf(z: f64) -> f64 {
    let half = tails::normal(z) / 2.0;
    if z < 0.0 { half } else { 1.0 - half }
}

impl DetectionCounts {
    /// From row-major `values` with NaN for missing, and their `predictions` with NaN for none.
    pub fn new(values: &[f64], predictions: &[f64], width: usize) -> Self {
        const MAX_SORTED: usize = 1 << 16;
        let mut sorted: Vec<f64> =
            predictions.iter().copied().filter(|level| !level.is_nan()).collect();
        // Beyond the limit, thinning by a hash of the value keeps the edges independent of the row order.
        let step = sorted.len().div_ceil(MAX_SORTED).max(1) as u64;
        sorted.retain(|&level| {
            (u64::from((level as f32).to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32)
                .is_multiple_of(step)
        });
        sorted.sort_unstable_by(f64::total_cmp);
        let mut edges: Vec<f64> = (1..BIN_COUNT)
            .filter_map(|bin| sorted.get(bin * sorted.len() / BIN_COUNT).copied())
            .collect();
        edges.dedup();
        let (mut missing, mut observed) =
            (vec![[0.0; BIN_COUNT]; width], vec![[0.0; BIN_COUNT]; width]);
        let mut totals = vec![[0.0; 2]; edges.len() + 1];
        for ((value, &level), sample) in
            values.iter().zip(predictions).zip((0..width).cycle()).filter(|cell| !cell.0.1.is_nan())
        {
            let bin = edges.partition_point(|&edge| edge < level);
            (if value.is_nan() { &mut missing } else { &mut observed })[sample][bin] += 1.0;
            totals[bin] = [totals[bin][0] + level, totals[bin][1] + 1.0];
        }
        let centers = totals.iter().map(|[sum, count]| sum / count.max(1.0)).collect();
        Self { centers, missing, observed }
    }

    /// Each sample's rate of missing values, with half a value added.
    pub fn compute_flat_rates(&self) -> Vec<f64> {
        self.iter_totals()
            .map(|[missing, observed]| (missing + 0.5) / (missing + observed + 1.0))
            .collect()
    }

    fn iter_totals(&self) -> impl Iterator<Item = [f64; 2]> {
        self.missing
            .iter()
            .zip(&self.observed)
            .map(|(missing, observed)| [missing.iter().sum(), observed.iter().sum()])
    }

    /// The best curve on a grid, unless it gains too little over the flat one.
    pub fn fit_curve(&self, residual_sd: f64) -> Option<DetectionCurve> {
        if !self.has_falling_trend() {
            return None;
        }
        let flat = (self.iter_totals().zip(self.compute_flat_rates())).map(
            |([missing, observed], rate)| (missing + 0.5) * rate.ln() + observed * (-rate).ln_1p(),
        );
        // Each sample's limit costs 1, as in AIC.
        let required = flat.sum::<f64>() + self.missing.len() as f64 + MIN_GAIN;
        let fits = parallel::map((0..SCALE_COUNT).collect(), |step| {
            self.fit_at_scale(residual_sd * (f64::from(step) / 2.0).exp2(), residual_sd)
        });
        fits.into_iter()
            .filter(|fit| fit.0 > required)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|fit| fit.1)
    }

    /// The Cochran-Armitage test over the bins, stratified by sample.
    fn has_falling_trend(&self) -> bool {
        let (mut score, mut variance) = (0.0, 0.0);
        for ((missing, observed), [missing_count, observed_count]) in
            self.missing.iter().zip(&self.observed).zip(self.iter_totals())
        {
            let count = (missing_count + observed_count).max(1.0);
            let sum_bins = |term: &dyn Fn(usize) -> f64| (0..BIN_COUNT).map(term).sum::<f64>();
            // A logarithmic scale stresses the lowest bins, where a limit acts.
            let position = |bin: usize| (bin as f64 + 0.5).ln();
            let mean = sum_bins(&|bin| (missing[bin] + observed[bin]) * position(bin)) / count;
            score += sum_bins(&|bin| missing[bin] * (mean - position(bin)));
            variance += missing_count * observed_count / (count * count)
                * sum_bins(&|bin| (missing[bin] + observed[bin]) * (position(bin) - mean).powi(2));
        }
        score > MIN_TREND_Z * variance.sqrt()
    }

    /// The maximal log-likelihood where a prediction's error and the curve's width together have this `scale`.
    fn fit_at_scale(&self, scale: f64, residual_sd: f64) -> (f64, DetectionCurve) {
        let observed_totals: Vec<f64> = self.iter_totals().map(|totals| totals[1]).collect();
        let mut best = vec![(f64::NEG_INFINITY, 0.0, 0.0); self.missing.len()];
        for limit in LOW_LIMITS
            .iter()
            .map(|depth| self.centers[0] - depth * scale)
            .chain(self.centers.iter().copied())
        {
            let detected: [f64; BIN_COUNT] = std::array::from_fn(|bin| {
                self.centers
                    .get(bin)
                    .map_or(0.5, |center| compute_normal_cdf((center - limit) / scale))
            });
            let ln_detected = detected.map(|probability| probability.max(1e-300).ln());
            let observed_terms: Vec<f64> =
                self.observed.iter().map(|counts| dot(counts, &ln_detected)).collect();
            for rate in
                (0..RATE_COUNT).map(|step| (1.0 + (7.0 - f64::from(step) / 4.0).exp()).recip())
            {
                let (ln_rate, ln_complement) = (rate.ln(), (-rate).ln_1p());
                vectorised(
                    #[inline(always)]
                    || {
                        let mut ln_missing = detected;
                        ln_missing.iter_mut().for_each(|it| *it = ln(1.0 - *it * (1.0 - rate)));
                        for (sample, best) in best.iter_mut().enumerate() {
                            let observed =
                                observed_terms[sample] + observed_totals[sample] * ln_complement;
                            let value =
                                dot(&self.missing[sample], &ln_missing) + observed + ln_rate / 2.0;
                            *best = if value > best.0 { (value, limit, rate) } else { *best };
                        }
                    },
                );
            }
        }
        let (limits, rates) = best.iter().map(|best| (best.1, best.2)).unzip();
        let width = (scale * scale - residual_sd * residual_sd).max(0.0).sqrt();
        (best.iter().map(|best| best.0).sum(), DetectionCurve { limits, rates, width })
    }
}
