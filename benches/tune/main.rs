//! Fits the constants of the averaged code's prior to simulated panels, by the least squared error
//! of its LFDRs. `score` prints how the shipped constants do, `search` looks for better ones, and
//! `export` writes the held-out panels as CSV, for another tool to be scored on.

#[path = "../common/mod.rs"]
mod common;
mod suites;

use common::markdown::{row, table};
use common::simulate::{mean, seeded};
use mdl_fdr::{Coder, Constants};
use suites::{Panel, SUITES};

const PANELS_A_SUITE: usize = 1500;
const LEVEL: f64 = 0.1;

/// The search sees only the first.
const TRAINING: u64 = 1;
const HELD_OUT: u64 = 2;

fn main() {
    common::run(&[("score", || print(Constants::DEFAULT)), ("search", search), ("export", export)]);
}

fn draw(seed: u64) -> Vec<Vec<Panel>> {
    let mut rng = seeded(seed);
    SUITES.iter().map(|suite| (0..PANELS_A_SUITE).map(|_| suite.draw(&mut rng)).collect()).collect()
}

/// A panel's squared error of the LFDR, the share of nulls in its list, and the share of it found.
fn score(panel: &Panel, coder: &Coder) -> [f64; 3] {
    let fit = panel.fit(coder);
    let errors = fit.rows().iter().zip(&panel.true_lfdrs).map(|(row, truth)| row.lfdr - truth);
    let listed = fit.discoveries(LEVEL).unwrap().into_iter().zip(&panel.effects).filter(|x| x.0);
    let (wrong, right): (Vec<_>, Vec<_>) = listed.partition(|(_, effect)| **effect == 0.0);
    let [wrong, right] = [wrong, right].map(|features| features.len() as f64);
    [
        mean(errors.map(|error| error * error)),
        wrong / (wrong + right).max(1.0),
        right / panel.t.len() as f64,
    ]
}

/// The mean scores of each suite.
fn scores(constants: Constants, suites: &[Vec<Panel>]) -> Vec<[f64; 3]> {
    let coder = &Coder::default().tuned(constants);
    let means = |panels: &Vec<Panel>| {
        let scores: Vec<_> = panels.iter().map(|panel| score(panel, coder)).collect();
        [0, 1, 2].map(|k| mean(scores.iter().map(|score| score[k])))
    };
    suites.iter().map(means).collect()
}

fn print(constants: Constants) {
    println!("{constants:.4?}");
    table("Held-out panels", "Suite", ["MSE of LFDR", "FDR at 0.1", "Share found"]);
    for (suite, scores) in SUITES.iter().zip(scores(constants, &draw(HELD_OUT))) {
        row(suite.name, scores.map(|score| format!("{score:.4}")));
    }
}

fn free(constants: &mut Constants) -> Vec<&mut f64> {
    let Constants { all_null, sparse, beta, mean_effect, log_normals, lopsided, tail_share } =
        constants;
    let pairs = [sparse, beta, mean_effect, log_normals];
    [all_null, lopsided, tail_share].into_iter().chain(pairs.into_iter().flatten()).collect()
}

/// Scales one constant at a time, by ever smaller factors, for as long as the loss falls.
fn search() {
    let suites = draw(TRAINING);
    // Logarithms make a suite's share of the loss free of the size of its errors.
    let loss = |constants| -> f64 {
        let scores = scores(constants, &suites).into_iter().zip(&SUITES);
        scores.map(|([error, ..], suite)| suite.weight * error.ln()).sum()
    };
    let (mut best, mut least) = (Constants::DEFAULT, loss(Constants::DEFAULT));
    for factor in [1.5, 1.25, 1.1] {
        let steps = (0..free(&mut best).len()).flat_map(|i| [(i, factor), (i, 1.0 / factor)]);
        for (index, factor) in steps {
            loop {
                let mut trial = best;
                *free(&mut trial)[index] *= factor;
                let chances = [trial.all_null, trial.sparse[0], trial.lopsided];
                match chances.iter().all(|&chance| chance < 1.0).then(|| loss(trial)) {
                    Some(loss) if loss < least - 5e-4 => (best, least) = (trial, loss),
                    _ => break,
                }
            }
        }
    }
    print(best);
}

fn export() {
    let mut lines = String::from("suite,panel,df,t,true_lfdr\n");
    for (suite, panels) in SUITES.iter().zip(draw(HELD_OUT)) {
        for (number, panel) in panels.iter().enumerate() {
            for (t, truth) in panel.t.iter().zip(&panel.true_lfdrs) {
                lines += &format!("{},{number},{},{t},{truth}\n", suite.name, panel.df);
            }
        }
    }
    let path = common::files::scratch("held_out.csv");
    std::fs::write(&path, lines).unwrap();
    println!("Wrote {path}");
}
