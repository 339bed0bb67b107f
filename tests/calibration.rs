//! Whatever names an error rate keeps it, on panels whose truth is known.

mod common;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;

use common::{
    LEGAL_CODES, OWN_NORMAL, Random, assert_close, draw_normal, draw_t, mean, seeded, shared,
};
use mdl_fdr::reduce::{Alternative, TTest, p_values, table};
use mdl_fdr::{AbsoluteNormal, AbsoluteT, Coder, ConditionalBinomial, Family, NoncentralT};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::Binomial;

const LEVEL: f64 = 0.1;

/// A distribution of the sizes of effects, in standard errors.
type Sizes = (&'static str, fn(&mut Random) -> f64);
const POINT: Sizes = ("point", |_| 3.0);
const HALF_NORMAL: Sizes = ("half-normal", |rng| 3.0 * draw_normal(rng).abs());
const LOG_NORMAL: Sizes = ("log-normal", |rng| 4.0 * (0.7 * draw_normal(rng)).exp());
const SIZES: [Sizes; 3] = [POINT, HALF_NORMAL, LOG_NORMAL];

#[derive(Clone, Copy)]
struct Setting {
    size: usize,
    pi0: f64,
    sizes: Sizes,
    positive: f64,
    df: f64,
}

impl Setting {
    const DF: f64 = 18.0;

    fn grid(panel_sizes: &[usize], proportions: &[f64], positive: f64) -> Vec<Self> {
        let pairs =
            panel_sizes.iter().flat_map(|&size| proportions.iter().map(move |&pi0| (size, pi0)));
        pairs
            .flat_map(|(size, pi0)| {
                SIZES.map(|sizes| Self { size, pi0, sizes, positive, df: Self::DF })
            })
            // Without effects, one distribution of them is as good as another.
            .filter(|setting| setting.pi0 < 1.0 || setting.sizes.0 == POINT.0)
            .collect()
    }

    /// The true effects and the t statistics of one panel.
    fn draw(self, rng: &mut Random) -> (Vec<f64>, Vec<f64>) {
        let feature = |_| {
            let sign = if rng.random_bool(self.positive) { 1.0 } else { -1.0 };
            let effect = if rng.random_bool(self.pi0) { 0.0 } else { sign * self.sizes.1(rng) };
            (effect, draw_t(effect, self.df, rng))
        };
        (0..self.size).map(feature).unzip()
    }

    /// The FDR and the power of a rule, over panels with about this many `features` in all.
    fn rates(self, features: usize, list: impl Fn(&[f64]) -> Vec<bool>) -> (f64, f64) {
        let mut rng = seeded(4);
        // Without effects a panel's proportion is 0 or 1, so its mean needs more of them.
        let count = features / self.size * if self.pi0 == 1.0 { 20 } else { 1 };
        let panels = (0..count).map(|_| self.draw(&mut rng));
        rates(panels.map(|(effects, t)| outcome(&list(&t), &effects)).collect())
    }
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { size, pi0, sizes: (sizes, _), positive, .. } = self;
        write!(f, "N = {size}, π0 = {pi0}, {sizes}, {positive} positive")
    }
}

/// A list's false discovery proportion, and its power if there is anything to find.
type Outcome = (f64, Option<f64>);

fn outcome(listed: &[bool], effects: &[f64]) -> Outcome {
    let found = || effects.iter().zip(listed).filter(|(_, listed)| **listed);
    let right = found().filter(|(effect, _)| **effect != 0.0).count() as f64;
    let (all, real) =
        (found().count() as f64, effects.iter().filter(|&&effect| effect != 0.0).count());
    ((all - right) / all.max(1.0), (real > 0).then(|| right / real as f64))
}

fn rates(outcomes: Vec<Outcome>) -> (f64, f64) {
    (mean(outcomes.iter().map(|each| each.0)), mean(outcomes.iter().filter_map(|each| each.1)))
}

fn signed() -> NoncentralT {
    NoncentralT::new(Setting::DF, 1.0).unwrap()
}

fn absolute() -> AbsoluteT {
    AbsoluteT::new(Setting::DF, 1.0).unwrap()
}

#[test]
fn signed_t_keeps_its_rate_in_one_direction_or_both() {
    for positive in [0.5, 1.0] {
        for setting in Setting::grid(&[20, 200, 2000], &[1.0, 0.9, 0.5], positive) {
            let list =
                |t: &[f64]| Coder::averaged(t, &signed()).unwrap().discoveries(LEVEL).unwrap();
            let (fdr, power) = setting.rates(20_000, list);
            println!("{setting}: FDR {fdr:.3}, power {power:.3}");
            assert!(fdr <= 0.13 && (setting.pi0 == 1.0 || power > 0.1), "{setting}");
        }
    }
}

/// Where effects follow none of the prior's distributions, and nothing tempers the fit.
#[test]
fn the_harshest_settings_keep_their_rate_with_independence_declared() {
    let coder = Coder::default().correlation(0.0);
    let (weak, huge): (Sizes, Sizes) = (("1", |_| 1.0), ("30", |_| 30.0));
    let two_peaks: Sizes = ("2 and 7", |rng| if rng.random() { 2.0 } else { 7.0 });
    let narrow: Sizes = ("1.7", |_| 1.7);
    let harsh = [
        (weak, 0.5, 18.0),
        (weak, 0.1, 60.0),
        (huge, 0.99, 3.0),
        (POINT, 0.3, 3.0),
        (POINT, 0.1, 3.0),
        (two_peaks, 0.3, 18.0),
        (narrow, 0.2, 60.0),
        (LOG_NORMAL, 0.3, 3.0),
    ];
    for (sizes, pi0, df) in harsh {
        for (size, features) in
            [(50, 30_000), (500, 100_000), (20_000, 600_000), (1_000_000, 1_000_000)]
        {
            let setting = Setting { size, pi0, sizes, positive: 0.9, df };
            let (signed, absolute) =
                (NoncentralT::new(df, 1.0).unwrap(), AbsoluteT::new(df, 1.0).unwrap());
            let lists = [
                setting.rates(features, |t| {
                    coder.fit(t, &absolute).unwrap().discoveries(LEVEL).unwrap()
                }),
                setting.rates(features / 2 + size / 2, |t| {
                    coder.fit(t, &signed).unwrap().discoveries(LEVEL).unwrap()
                }),
            ];
            println!("{setting}, df {df}: FDR and power {lists:.3?}");
            assert!(lists.iter().all(|(fdr, _)| *fdr <= 0.115), "{setting}");
        }
    }
}

#[test]
fn a_few_features_keep_their_rate() {
    for setting in Setting::grid(&[2, 3, 5, 10], &[1.0, 0.8, 0.6, 0.3], 0.5) {
        let list = |t: &[f64]| Coder::averaged(t, &absolute()).unwrap().discoveries(LEVEL).unwrap();
        let (fdr, power) = setting.rates(2000 * setting.size, list);
        println!("{setting}: FDR {fdr:.3}, power {power:.3}");
        assert!(fdr <= 0.115, "{setting}");
    }
}

/// It has no p-values, so its lists go by e-values.
#[test]
fn a_users_family_keeps_its_rate() {
    let weak: Sizes = ("1.5", |_| 1.5);
    for mut setting in Setting::grid(&[20, 200, 2000], &[0.99, 0.9, 0.5, 0.2], 0.5) {
        for sizes in
            [setting.sizes, weak].into_iter().take(1 + usize::from(setting.sizes.0 == POINT.0))
        {
            (setting.sizes, setting.df) = (sizes, 1e6);
            let list =
                |z: &[f64]| Coder::averaged(z, &OWN_NORMAL).unwrap().discoveries(LEVEL).unwrap();
            let (fdr, power) = setting.rates(4000 + 10 * setting.size, list);
            println!("{setting}: FDR {fdr:.3}, power {power:.3}");
            assert!(fdr <= LEVEL, "{setting}");
        }
    }
}

#[test]
fn permutation_p_values_keep_their_rate() {
    let (mut rng, normal) = (seeded(9), AbsoluteNormal::new(1.0).unwrap());
    for permutations in [99, 999, 9999] {
        for (size, pi0) in
            [50, 500].into_iter().flat_map(|size| [0.9, 0.6, 0.3].map(|pi0| (size, pi0)))
        {
            for sizes in [POINT, LOG_NORMAL] {
                let panel = |_| {
                    let (effects, z) =
                        Setting { size, pi0, sizes, positive: 0.5, df: 1e6 }.draw(&mut rng);
                    let mut permuted = |z: f64| {
                        let exact = normal.p_value(z, Alternative::TwoSided).unwrap();
                        let beyond = rng.sample(Binomial::new(permutations, exact).unwrap());
                        (beyond + 1) as f64 / (permutations + 1) as f64
                    };
                    let p: Vec<f64> = z.into_iter().map(&mut permuted).collect();
                    let report = p_values(&p).unwrap().report(&Coder::default()).unwrap();
                    outcome(&report.fit().unwrap().discoveries(0.05).unwrap(), &effects)
                };
                let (fdr, power) = rates((0..60_000 / size).map(panel).collect());
                let place =
                    format!("{permutations} permutations, N = {size}, π0 = {pi0}, {}", sizes.0);
                println!("{place}: FDR {fdr:.3}, power {power:.3}");
                assert!(fdr <= 0.06, "{place}");
            }
        }
    }
}

#[test]
fn very_sparse_panels_keep_their_rate() {
    for setting in Setting::grid(&[100_000], &[0.999], 0.5) {
        let list = |t: &[f64]| Coder::averaged(t, &absolute()).unwrap().discoveries(LEVEL).unwrap();
        let (fdr, power) = setting.rates(4_000_000, list);
        println!("{setting}: FDR {fdr:.3}, power {power:.3}");
        assert!(fdr <= 0.13 && power > 0.0, "{setting}");
    }
}

/// One table of a trial with equal arms, whose control arm has this `risk`.
fn draw_table(
    arm: u64,
    risk: f64,
    ln_odds_ratio: f64,
    rng: &mut Random,
) -> (f64, ConditionalBinomial) {
    let odds = risk / (1.0 - risk) * ln_odds_ratio.exp();
    let [x1, x2] =
        [odds / (1.0 + odds), risk].map(|risk| rng.sample(Binomial::new(arm, risk).unwrap()));
    table(x1, arm, x2, arm).unwrap()
}

/// An effect also moves a table's total, so the tables with most events are seldom null.
#[test]
fn tables_with_small_counts_keep_their_rate() {
    let mut rng = seeded(5);
    let trials =
        [(10, 0.2, 1.0), (30, 0.1, 0.5), (80, 0.03, 1.0), (500, 0.004, 0.5), (500, 0.004, 1.0)];
    for (arm, risk, harmful) in trials {
        for (size, pi0) in [(30, 1.0), (30, 0.8), (400, 1.0), (400, 0.8), (400, 0.4)] {
            let panel = |_| {
                let effect = |_| {
                    let sign = if rng.random_bool(harmful) { 1.0 } else { -1.0 };
                    if rng.random_bool(pi0) { 0.0 } else { sign * rng.random_range(1.0..3.0) }
                };
                let effects: Vec<f64> = (0..size).map(effect).collect();
                let (x1, families): (Vec<_>, Vec<_>) =
                    effects.iter().map(|&effect| draw_table(arm, risk, effect, &mut rng)).unzip();
                let fit = Coder::averaged(&x1, &families).unwrap();
                outcome(&fit.discoveries(LEVEL).unwrap(), &effects)
            };
            let (fdr, power) =
                rates((0..if pi0 == 1.0 { 400 } else { 12_000 / size }).map(panel).collect());
            let place =
                format!("arms of {arm}, risk {risk}, {harmful} harmful, N = {size}, π0 = {pi0}");
            println!("{place}: FDR {fdr:.3}, power {power:.3}");
            assert!(fdr <= 0.13 && (pi0 == 1.0 || power > 0.1), "{place}");
        }
    }
}

#[test]
fn e_bh_keeps_its_rate_for_every_legal_code() {
    for coder in LEGAL_CODES.map(Coder::new) {
        for setting in Setting::grid(&[10, 100], &[1.0, 0.9, 0.5], 0.5) {
            let list = |t: &[f64]| coder.fit(t, &absolute()).unwrap().e_bh(LEVEL).unwrap();
            let (fdr, power) = setting.rates(4000, list);
            println!("{}, {setting}: FDR {fdr:.3}, power {power:.3}", coder.code());
            assert!(fdr <= LEVEL && (setting.pi0 == 1.0 || power > 0.0));
        }
    }
}

#[test]
fn the_interval_for_the_null_proportion_covers_unless_effects_are_too_small_to_see() {
    let settings = Setting::grid(&[20, 200, 2000, 20_000], &[0.9, 0.5], 0.5);
    for (setting, correlation) in settings.into_iter().flat_map(|each| [(each, 0.25), (each, 0.0)])
    {
        let (mut rng, coder) = (seeded(6), Coder::default().correlation(correlation));
        let interval = |_| {
            let fit = coder.fit(&setting.draw(&mut rng).1, &absolute()).unwrap();
            fit.null_proportion_interval(0.95).unwrap()
        };
        let intervals: Vec<_> = (0..100).map(interval).collect();
        let covers = mean(intervals.iter().map(|range| f64::from(range.contains(&setting.pi0))));
        let too_low = mean(intervals.iter().map(|range| f64::from(*range.end() < setting.pi0)));
        let [low, high] = [
            mean(intervals.iter().map(|range| *range.start())),
            mean(intervals.iter().map(|range| *range.end())),
        ];
        println!(
            "{setting}, r = {correlation}: covers {covers:.2}, too low {too_low:.2}, mean {low:.3} to {high:.3}"
        );
        // A quarter of the half-normal effects are under one standard error, and pass for nulls.
        let hidden = correlation == 0.0 && setting.sizes.0 == HALF_NORMAL.0;
        assert!(too_low <= 0.05 && (hidden || covers >= 0.9), "{setting}");
        assert!(low < setting.pi0 + (1.0 - setting.pi0) / 4.0, "{setting}");
    }
}

#[test]
fn posterior_means_and_false_sign_rates_are_calibrated() {
    for setting in Setting::grid(&[50, 2000], &[0.8, 0.4], 0.7) {
        let (mut rng, mut features) = (seeded(7), Vec::new());
        for _ in 0..20_000 / setting.size {
            let (truths, t) = setting.draw(&mut rng);
            let effects =
                Coder::default().correlation(0.0).fit(&t, &signed()).unwrap().effects().unwrap();
            let estimates = effects.iter().map(|effect| (effect.mean, effect.false_sign.unwrap()));
            features.extend(truths.into_iter().zip(t).zip(estimates));
        }
        // Regressing the truth on a posterior mean gives a slope of 1.
        let slope = mean(features.iter().map(|((truth, _), (mean, _))| truth * mean))
            / mean(features.iter().map(|(_, (mean, _))| mean * mean));
        let gain = mean(features.iter().map(|((truth, _), (mean, _))| (truth - mean).powi(2)))
            / mean(features.iter().map(|((truth, t), _)| (truth - t).powi(2)));
        let confident = || features.iter().filter(|(_, (_, rate))| *rate < 0.3);
        let claimed = mean(confident().map(|(_, (_, rate))| *rate));
        let wrong = mean(confident().map(|((truth, _), (mean, _))| f64::from(truth * mean <= 0.0)));
        println!(
            "{setting}: slope {slope:.3}, error {gain:.2} of t's, signs {wrong:.3} for {claimed:.3}"
        );
        assert_close(slope, 1.0, 0.1, setting);
        assert_close(wrong, claimed, 0.025, setting);
        assert!(gain < 0.9, "{setting}");
    }
}

#[test]
#[ignore = "needs the calibration panels in the directory that MDL_FDR_SHARED names"]
fn the_calibration_panels_are_scored_at_about_half_of_ashrs_error() -> Result<(), Box<dyn Error>> {
    /// Panel, N, df, π0, effects, t, whether null, the true LFDR and ashr's.
    type Record = (u32, u32, f64, String, String, f64, f64, f64, f64);
    let file = File::open(shared("reference/calibration/panels.csv.gz"))?;
    let mut reader = csv::Reader::from_reader(flate2::read::GzDecoder::new(file));
    let records: Vec<Record> = reader.deserialize().collect::<Result<_, _>>()?;

    let (mut errors, mut cells) = (vec![], BTreeMap::<_, [Vec<_>; 2]>::new());
    for panel in records.chunk_by(|a, b| a.0 == b.0) {
        let (_, size, df, pi0, effects, ..) = &panel[0];
        let (t, truths): (Vec<f64>, Vec<f64>) = panel.iter().map(|r| (r.5, 1.0 - r.6)).unzip();
        let family = AbsoluteT::new(*df, 1.0)?;
        // The lists of the paper's codes are Benjamini-Hochberg's.
        let fits = [Coder::averaged(&t, &family)?, Coder::approximate(&t, &family)?];
        errors
            .push(mean(fits[0].rows().iter().zip(panel).map(|(row, r)| (row.lfdr - r.7).powi(2))));
        let cell = cells.entry((pi0 != "1").then_some((size, pi0, effects))).or_default();
        for (outcomes, fit) in cell.iter_mut().zip(fits) {
            outcomes.push(outcome(&fit.discoveries(LEVEL)?, &truths));
        }
    }
    assert_eq!((errors.len(), cells.len()), (3200, 49));
    let [all_null, plain_all_null] = cells.remove(&None).unwrap().map(|cell| rates(cell).0);
    let [(worst, power), (plain_worst, plain_power)] = [0, 1].map(|rule| {
        let worst = cells.values().map(|cell| rates(cell[rule].clone()).0).fold(0.0, f64::max);
        (worst, rates(cells.values().flat_map(|cell| cell[rule].clone()).collect()).1)
    });
    let error = mean(errors);
    println!("MSE {error:.6}, all null {all_null:.4}, worst cell {worst:.4}, power {power:.4}");
    println!(
        "BH: all null {plain_all_null:.4}, worst cell {plain_worst:.4}, power {plain_power:.4}"
    );
    assert!(error <= 0.52 * 0.0215 && power >= 0.55 && power > plain_power);
    // A cell has 50 panels, so chance lifts the worst above the level for any rule that spends it.
    assert!(all_null == plain_all_null && worst <= plain_worst.max(0.13) + 0.01);
    Ok(())
}

/// ProData's abundances, proteins by samples, and the columns of the healthy and ER/PR groups.
fn prodata() -> (Vec<Vec<f64>>, [Vec<usize>; 2]) {
    let open = |name| csv::Reader::from_path(shared(&format!("data/prodata_{name}.csv"))).unwrap();
    let samples: Vec<(String, String)> =
        open("samples").deserialize().map(Result::unwrap).collect();
    let group = |name| (0..samples.len()).filter(|&j| samples[j].1 == name).collect();
    let rows = open("abundance").into_deserialize::<(String, Vec<f64>)>();
    (rows.map(|row| row.unwrap().1).collect(), ["healthy", "ERPR"].map(group))
}

fn t_statistics(case: &[usize], control: &[usize], abundances: &[Vec<f64>]) -> Vec<f64> {
    let test = TTest::two_groups(case.to_vec(), control.to_vec()).log_transform();
    let tests = test.reduce(abundances.to_vec()).unwrap().tests().unwrap();
    tests.into_iter().map(|test| test.unwrap().statistic).collect()
}

#[test]
#[ignore = "needs ProData in the directory that MDL_FDR_SHARED names"]
fn halves_of_the_healthy_women_seldom_differ() {
    let ((abundances, [mut healthy, _]), mut rng) = (prodata(), seeded(8));
    let family = AbsoluteT::two_sample(32, 32).unwrap();
    let any_discovery = |_| {
        healthy.shuffle(&mut rng);
        let fit =
            Coder::averaged(&t_statistics(&healthy[..32], &healthy[32..], &abundances), &family);
        f64::from(fit.unwrap().discoveries(LEVEL).unwrap().contains(&true))
    };
    let share = mean((0..1000).map(any_discovery));
    println!("a discovery in {share} of the halvings");
    assert!(share <= LEVEL);
}

#[test]
#[ignore = "needs ProData in the directory that MDL_FDR_SHARED names"]
fn a_giant_protein_leaves_the_two_real_hits() {
    let (abundances, [healthy, cancer]) = prodata();
    let mut t = t_statistics(&cancer, &healthy, &abundances);
    let family = AbsoluteT::two_sample(cancer.len(), healthy.len()).unwrap();
    let fit = Coder::approximate(&t, &family).unwrap();
    let hits: Vec<usize> = (0..t.len()).filter(|&j| fit.rows()[j].lfdr < 0.005).collect();
    assert_eq!(hits.len(), 2);
    for giant in [15.0, 40.0, 240.0] {
        t[0] = giant;
        let fit = Coder::averaged(&t, &family).unwrap();
        let lfdrs = [0, hits[0], hits[1]].map(|j| fit.rows()[j].lfdr);
        println!("t = {giant}: LFDRs {lfdrs:?}");
        assert!(lfdrs.iter().all(|&lfdr| lfdr < 0.02));
    }
}
