//! Simulates panels with known truth, and prints how well each code estimates the LFDR and keeps
//! a false discovery rate of 0.1. `docs/choosing-a-code.md` discusses the table.
//!
//! ```text
//! cargo run --release --example calibration
//! ```

use std::collections::BTreeMap;

use mdl_fdr::{AbsoluteT, Code, Coder, Family, Result};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use rand_distr::{ChiSquared, StandardNormal};
use statrs::distribution::{ContinuousCDF, Normal};

const LEVEL: f64 = 0.1;
const PANELS_PER_SETTING: usize = 50;
const SIZES: [usize; 4] = [10, 20, 50, 200];
const DFS: [f64; 2] = [6.0, 60.0];
const NULL_PROPORTIONS: [f64; 4] = [1.0, 0.9, 0.7, 0.3];
const CODES: [Code; 5] =
    [Code::Averaged, Code::Exact, Code::Approximate, Code::ExactMixture, Code::ApproximateMixture];

/// The distributions of |noncentrality|, each as equally likely values.
fn effect_distributions() -> [Vec<f64>; 4] {
    let quantile = |p| Normal::standard().inverse_cdf(p);
    let steps = (0..200).map(|k| (f64::from(k) + 0.5) / 200.0);
    let half_normal = steps.clone().map(|p| 3.0 * quantile((1.0 + p) / 2.0));
    let log_normal = steps.map(|p| 4.0 * (0.7 * quantile(p)).exp());
    [vec![2.5], vec![4.0], half_normal.collect(), log_normal.collect()]
}

struct Panel {
    t: Vec<f64>,
    is_null: Vec<bool>,
    true_lfdr: Vec<f64>,
}

impl Panel {
    fn draw(size: usize, family: &AbsoluteT, pi0: f64, effects: &[f64], rng: &mut Random) -> Self {
        let variance = ChiSquared::new(family.df()).expect("the df are positive");
        let is_null: Vec<bool> = (0..size).map(|_| rng.random_bool(pi0)).collect();
        let draw = |&is_null: &bool| {
            let effect = if is_null { 0.0 } else { effects[rng.random_range(0..effects.len())] };
            let z = effect + rng.sample::<f64, _>(StandardNormal);
            z.abs() / (rng.sample(variance) / family.df()).sqrt()
        };
        let t: Vec<f64> = is_null.iter().map(draw).collect();
        let posterior = |&t: &f64| {
            let mut ratios = vec![0.0; effects.len()];
            family.ln_ratios(&[t], effects, &mut ratios);
            pi0 / (pi0 + (1.0 - pi0) * mean(ratios.into_iter().map(f64::exp)))
        };
        Self { true_lfdr: t.iter().map(posterior).collect(), t, is_null }
    }
}

/// The largest list whose mean LFDR is within the level: what an LFDR is worth as a list.
fn by_mean_lfdr(lfdr: &[f64]) -> Vec<bool> {
    let mut sorted = lfdr.to_vec();
    sorted.sort_by(f64::total_cmp);
    let up_to = |last: f64| sorted.iter().copied().take_while(move |&other| other <= last);
    let length = sorted.partition_point(|&last| mean(up_to(last)) <= LEVEL);
    lfdr.iter().map(|&value| length > 0 && value <= sorted[length - 1]).collect()
}

/// One method's results, with a value for each panel that has one.
#[derive(Default)]
struct Score {
    squared_errors: Vec<f64>,
    all_null: Vec<f64>,
    /// False discovery proportions by cell: a size, a π0 below 1 and a distribution of effects.
    cells: BTreeMap<usize, Vec<f64>>,
    powers: Vec<f64>,
}

impl Score {
    fn add_estimates(&mut self, panel: &Panel, lfdr: &[f64]) {
        let errors = lfdr.iter().zip(&panel.true_lfdr).map(|(lfdr, truth)| (lfdr - truth).powi(2));
        self.squared_errors.push(mean(errors));
    }

    fn add_list(&mut self, panel: &Panel, cell: Option<usize>, listed: &[bool]) {
        let count = |kind: fn(bool, bool) -> bool| {
            listed.iter().zip(&panel.is_null).filter(|&(&a, &b)| kind(a, b)).count() as f64
        };
        let (wrong, right) =
            (count(|listed, null| listed && null), count(|listed, null| listed && !null));
        let proportions =
            cell.map_or(&mut self.all_null, |cell| self.cells.entry(cell).or_default());
        proportions.push(wrong / (wrong + right).max(1.0));
        let effects = count(|_, null| !null);
        self.powers.extend((effects > 0.0).then_some(right / effects));
    }

    fn print(self, method: &str) {
        let error = mean(self.squared_errors);
        let error = if error.is_nan() { String::new() } else { format!("{error:.4}") };
        let worst = self.cells.into_values().map(mean).fold(0.0, f64::max);
        let (all_null, power) = (mean(self.all_null), mean(self.powers));
        println!(
            "| {method:<20} | {error:>11} | {all_null:>13.3} | {worst:>15.3} | {power:>5.3} |"
        );
    }
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(s, n), value| (s + value, n + 1.0));
    sum / count
}

fn main() -> Result<()> {
    let (mut rng, distributions) = (Random::seed_from_u64(2010), effect_distributions());
    let [mut truth, mut default, mut plain] = [0; 3].map(|_| Score::default());
    let mut scores = CODES.map(|code| (code, Score::default(), Score::default()));
    let settings = SIZES.iter().flat_map(|&size| NULL_PROPORTIONS.map(|pi0| (size, pi0)));
    let cells = settings.flat_map(|setting| distributions.each_ref().map(|each| (setting, each)));
    for (cell, ((size, pi0), effects)) in cells.enumerate() {
        let cell = (pi0 < 1.0).then_some(cell);
        for df in DFS.repeat(PANELS_PER_SETTING) {
            let family = AbsoluteT::new(df, 1.0)?;
            let panel = Panel::draw(size, &family, pi0, effects, &mut rng);
            truth.add_estimates(&panel, &panel.true_lfdr);
            truth.add_list(&panel, cell, &by_mean_lfdr(&panel.true_lfdr));
            for (code, by_lfdr, by_e_values) in &mut scores {
                let fit = Coder::new(*code).fit(&panel.t, &family)?;
                let lfdr: Vec<f64> = fit.rows().iter().map(|row| row.lfdr).collect();
                by_lfdr.add_estimates(&panel, &lfdr);
                by_lfdr.add_list(&panel, cell, &by_mean_lfdr(&lfdr));
                // The lists of the paper's codes are Benjamini-Hochberg's.
                match code {
                    Code::Averaged => default.add_list(&panel, cell, &fit.discoveries(LEVEL)?),
                    Code::Exact => plain.add_list(&panel, cell, &fit.discoveries(LEVEL)?),
                    _ => {}
                }
                if let Ok(listed) = fit.e_bh(LEVEL) {
                    by_e_values.add_list(&panel, cell, &listed);
                }
            }
        }
    }

    println!("{} panels, lists at level {LEVEL}\n", truth.squared_errors.len());
    println!("| Method               | MSE of LFDR | FDR, all null | FDR, worst cell | Power |");
    println!("|----------------------|------------:|--------------:|----------------:|------:|");
    truth.print("true LFDR");
    let legal = scores.map(|(code, by_lfdr, by_e_values)| {
        by_lfdr.print(&code.to_string());
        (!by_e_values.cells.is_empty()).then_some((code, by_e_values))
    });
    default.print("the default's list");
    plain.print("Benjamini-Hochberg");
    for (code, score) in legal.into_iter().flatten() {
        score.print(&format!("e-BH, {code}"));
    }
    Ok(())
}
