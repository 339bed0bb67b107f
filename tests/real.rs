//! The default's lists and LFDRs on panels drawn from five real studies, beside
//! those of limma or Benjamini-Hochberg. `docs/choosing-a-code.md` describes the studies and the scores.

mod common;

use std::collections::BTreeMap;
use std::fs::File;

use common::{Random, draw_normal, mean, seeded, shared};
use mdl_fdr::reduce::{self, Alternative, Preparation, RawAnalysis, Reduction, TTest, Transform};
use mdl_fdr::{Coder, Result};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

const LEVEL: f64 = 0.1;
const DRAWS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Scenario {
    Null,
    Sparse,
    Dense,
    Pathway,
    Contrast,
}
use Scenario::*;

struct Study {
    table: Vec<Vec<f64>>,
    features: usize,
    per_group: usize,
    /// The columns of the controls, and those of the cases if there is a real contrast.
    groups: [Vec<usize>; 2],
}

fn studies() -> Vec<Study> {
    let open = |name: &str| File::open(shared(&format!("reference/real/{name}"))).unwrap();
    let study = |(name, features, per_group, control, case): (String, _, _, String, String)| {
        let table = flate2::read::GzDecoder::new(open(&format!("{name}.csv.gz")));
        let rows = csv::Reader::from_reader(table).into_deserialize::<(String, Vec<f64>)>();
        let mut sheet = csv::Reader::from_reader(open(&format!("{name}_samples.csv")));
        let at = sheet.headers().unwrap().iter().position(|heading| heading == "group").unwrap();
        let labels: Vec<String> = sheet.records().map(|row| row.unwrap()[at].into()).collect();
        let group = |label: String| (0..labels.len()).filter(|&j| labels[j] == label).collect();
        let (table, groups) =
            (rows.map(|row| row.unwrap().1).collect(), [control, case].map(group));
        Study { table, features, per_group, groups }
    };
    csv::Reader::from_reader(open("studies.csv"))
        .deserialize()
        .map(|row| study(row.unwrap()))
        .collect()
}

/// Some values' deviations from their mean, and their standard deviation.
fn centred(values: &[f64]) -> (Vec<f64>, f64) {
    let (centre, count) = (mean(values.iter().copied()), values.len() as f64);
    let deviations: Vec<f64> = values.iter().map(|x| x - centre).collect();
    let squares: f64 = deviations.iter().map(|x| x * x).sum();
    (deviations, (squares / (count - 1.0)).sqrt())
}

/// The direction of each feature's added effect, or 0.
fn signs(scenario: Scenario, noise: &[Vec<f64>], rng: &mut Random) -> Vec<f64> {
    if scenario == Pathway {
        let (lead, _) = centred(noise.choose(rng).unwrap());
        let likeness =
            |(row, sd): (Vec<f64>, f64)| row.iter().zip(&lead).map(|(a, b)| a * b / sd).sum();
        let likeness: Vec<f64> = noise.iter().map(|row| likeness(centred(row))).collect();
        let mut sizes: Vec<f64> = likeness.iter().map(|r| r.abs()).collect();
        sizes.sort_by(f64::total_cmp);
        let least = sizes[sizes.len() * 4 / 5];
        return likeness.iter().map(|r| if r.abs() >= least { r.signum() } else { 0.0 }).collect();
    }
    let sign = |_| match (scenario, rng.random::<f64>()) {
        (Sparse, ..0.05) => -1.0,
        (Sparse, ..0.1) | (Dense, ..0.5) => 1.0,
        _ => 0.0,
    };
    noise.iter().map(sign).collect()
}

impl Study {
    /// A table with its cases first, and each feature's added effect or held-out t.
    fn draw(&self, scenario: Scenario, rng: &mut Random) -> (Vec<Vec<f64>>, Vec<f64>) {
        let (rows, n): (Vec<_>, _) =
            (self.table.sample(rng, self.features).collect(), self.per_group);
        let [noise, cases] = self.groups.clone().map(|mut columns| {
            columns.shuffle(rng);
            rows.iter()
                .map(|row| columns.iter().map(|&j| row[j]).collect())
                .collect::<Vec<Vec<f64>>>()
        });
        if scenario == Contrast {
            let held_out = |x: &[f64], y: &[f64]| reduce::two_samples(x, y).map_or(0.0, |t| t.0);
            let split = |(x, y): (&Vec<f64>, &Vec<f64>)| {
                ([&x[..n], &y[..n]].concat(), held_out(&x[n..], &y[n..]))
            };
            return cases.iter().zip(&noise).map(split).unzip();
        }
        let signs = signs(scenario, &noise, rng);
        let shifted = |(row, sign): (&Vec<f64>, f64)| {
            let effect = sign * 3.0 * (0.4 * draw_normal(rng)).exp();
            let shift = effect * centred(row).1 * (2.0 / n as f64).sqrt();
            ((0..2 * n).map(|j| row[j] + if j < n { shift } else { 0.0 }).collect(), effect)
        };
        noise.iter().zip(signs).map(shifted).unzip()
    }
}

type Interface = fn(TTest, &[Vec<f64>]) -> Result<Reduction>;

fn bare(test: TTest, table: &[Vec<f64>]) -> Result<Reduction> {
    let tests = test.reduce(table)?.tests()?;
    let t: Vec<f64> =
        tests.iter().map(|test| test.map_or(f64::NAN, |test| test.statistic)).collect();
    reduce::t_statistics(&t, &[(table[0].len() - 2) as f64])
}

/// The places of a panel's scores. In a contrast, wrong means of the wrong sign and found, confirmed.
const WRONG: usize = 0;
const FOUND: usize = 1;
const LISTED: usize = 2;
const BRIER: usize = 3;

/// The scores of the first reduction's default list, and then of Benjamini-Hochberg's on the second.
fn score_reductions(
    reductions: [Reduction; 2],
    scenario: Scenario,
    truths: &[f64],
) -> [[f64; 4]; 2] {
    [0, 1].map(|rule| {
        let report = reductions[rule].report(&Coder::default()).unwrap();
        let rows = || report.tested().map(|(entry, row)| (row, truths[entry.index]));
        let brier = mean(rows().map(|(row, truth)| (row.lfdr - f64::from(truth == 0.0)).powi(2)));
        let (mut wrong, mut found, mut listed) = (0.0, 0.0, 0.0_f64);
        for (row, truth) in rows().filter(|(row, _)| [row.q_value, row.adjusted_p][rule] <= LEVEL) {
            let agreement = row.statistic.signum() * truth;
            wrong += f64::from(if scenario == Contrast { agreement < 0.0 } else { truth == 0.0 });
            found += f64::from(if scenario == Contrast { agreement > 2.0 } else { truth != 0.0 });
            listed += 1.0;
        }
        [wrong / listed.max(1.0), found, listed / truths.len() as f64, brier]
    })
}

/// Prints the figures of both rules, and holds the default's to their bounds.
fn check_gain(interface: Interface, baseline: Interface, [min_gain, min_confirmed]: [f64; 2]) {
    let (mut rng, mut cells) = (seeded(11), BTreeMap::<_, Vec<[[f64; 4]; 2]>>::new());
    for study in studies() {
        let scenarios =
            &[Null, Sparse, Dense, Pathway, Contrast][..4 + study.groups[1].len().min(1)];
        for &scenario in scenarios {
            let panel = |_| {
                let ((table, truths), n) = (study.draw(scenario, &mut rng), study.per_group);
                let reduce = |interface: Interface| {
                    interface(TTest::two_groups(0..n, n..2 * n), &table).unwrap()
                };
                score_reductions([interface, baseline].map(reduce), scenario, &truths)
            };
            let panels: Vec<_> = (0..DRAWS).map(panel).collect();
            let cell =
                [0, 1].map(|rule| [0, 1, 2, 3].map(|k| mean(panels.iter().map(|p| p[rule][k]))));
            cells.entry(scenario).or_default().push(cell);
        }
    }
    let cells = &cells;
    let gains = |scenario| cells[&scenario].iter().map(|[ours, plain]| ours[FOUND] / plain[FOUND]);
    let known = [Null, Sparse, Dense, Pathway];
    let [ours, plain] = [0, 1].map(|rule| {
        let over = |scenario, k: usize| mean(cells[&scenario].iter().map(|cell| cell[rule][k]));
        let worst_cell =
            known.iter().flat_map(|s| &cells[s]).map(|cell| cell[rule][WRONG]).fold(0.0, f64::max);
        let worst = known.map(|scenario| over(scenario, WRONG)).into_iter().fold(0.0, f64::max);
        [
            worst,
            worst_cell,
            over(Null, LISTED),
            over(Contrast, WRONG),
            mean(known.map(|s| over(s, BRIER))),
            over(Null, BRIER),
        ]
    });
    let least = [Sparse, Dense, Pathway].into_iter().flat_map(gains).fold(f64::MAX, f64::min);
    let confirmed = mean(gains(Contrast));
    println!(
        "FDR in the worst scenario and cell, share listed of nulls, wrong signs, Brier scores"
    );
    println!("  default {ours:.4?}\n  baseline {:.4?}", &plain[..4]);
    println!(
        "Over the baseline's: {least:.3} in the worst cell, {confirmed:.3} confirmed in contrasts"
    );
    let bounds = [0.105, 0.125, 0.006, 0.035, 0.063, 0.011];
    assert!(ours.into_iter().zip(bounds).all(|(figure, bound)| figure <= bound));
    assert!(least >= min_gain && confirmed >= min_confirmed);
}

fn analyze_by_default(test: TTest, table: &[Vec<f64>]) -> Result<Reduction> {
    RawAnalysis::new(test)
        .with_preparation(Preparation::new().transform(Transform::None))
        .reduce(table)
}

/// Benjamini-Hochberg on a moderated t is limma's list.
fn analyze_as_limma(test: TTest, table: &[Vec<f64>]) -> Result<Reduction> {
    test.moderated().reduce(table)
}

#[test]
#[ignore = "needs the real studies in the directory that MDL_FDR_SHARED names"]
fn a_raw_table_gives_more_than_limma() {
    check_gain(analyze_by_default, analyze_as_limma, [0.98, 1.35]);
}

#[test]
#[ignore = "needs the real studies in the directory that MDL_FDR_SHARED names"]
fn a_signed_fit_gives_more_than_limma() {
    check_gain(
        |test, table| Ok(analyze_by_default(test, table)?.alternative(Alternative::Signed)),
        analyze_as_limma,
        [0.98, 1.35],
    );
}

#[test]
#[ignore = "needs the real studies in the directory that MDL_FDR_SHARED names"]
fn bare_t_gives_more_than_benjamini_hochberg() {
    check_gain(bare, bare, [1.0, 1.25]);
}
