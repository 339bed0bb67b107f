//! Which features favour the alternative where in a window: the sums and the kinks of F.

use std::array::from_fn;

use super::{Assignment, saving};
use crate::error::Result;
use crate::likelihood::BLOCK;
use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::polynomial::Polynomial;
use crate::numeric::{extremes, greater, lesser, parallel, sums, vectorised};
use crate::search::{Interval, NODES};

/// The sum of ℓ over the features that favour the alternative, and their number.
#[derive(Clone, Copy)]
pub(super) struct Active {
    pub sum: Polynomial<NODES>,
    pub count: f64,
}

impl Active {
    const NONE: Self = Self { sum: Polynomial([0.0; NODES]), count: 0.0 };

    #[inline(always)]
    fn add(&mut self, weight: f64, other: &Self) {
        *self = Self {
            sum: self.sum.plus(weight, &other.sum),
            count: self.count + weight * other.count,
        };
    }
}

/// What some features add to F on a window.
pub(super) struct Tally {
    /// At the window's lower end.
    start: Active,
    /// Where a feature joins or, with a negative count, leaves.
    kinks: Vec<(f64, Active)>,
    /// F and the count at each node.
    pub values: [f64; NODES],
    pub counts: [f64; NODES],
    /// The error of the polynomials, and how far they move.
    pub tail: f64,
    pub swing: f64,
}

impl Tally {
    /// Tallies points by their ℓ at the nodes. `weights` enter the sums and `counts` the counts.
    #[inline(always)]
    fn new(ratios: [&[f64]; NODES], weights: &[f64], counts: &[f64]) -> Self {
        let (least, most) = extents(&ratios);
        let throughout = |values: &[f64]| -> Vec<f64> {
            values
                .iter()
                .zip(&least)
                .map(|(&value, &least)| if least > 0.0 { value } else { 0.0 })
                .collect()
        };
        let (steady, count) = (throughout(weights), throughout(counts).iter().sum());
        let mut values = [0.0; NODES];
        for (value, ratios) in values.iter_mut().zip(ratios) {
            [*value] = sums(ratios, &steady, |ratio, weight| [weight * ratio]);
        }
        let series = Chebyshev::through(&values);
        let (start, counts) = (Active { sum: series.polynomial(), count }, [count; NODES]);
        let mut tally = Self {
            start,
            kinks: vec![],
            values,
            counts,
            tail: series.tail(),
            swing: series.swing(),
        };
        for j in 0..least.len() {
            if least[j] <= 0.0 && most[j] > 0.0 && weights[j] > 0.0 {
                tally.add_crossing(&from_fn(|node| ratios[node][j]), weights[j]);
            }
        }
        tally
    }

    /// Adds a point whose ℓ changes sign within the window.
    #[inline(always)]
    fn add_crossing(&mut self, ratios: &[f64; NODES], weight: f64) {
        let series = Chebyshev::through(ratios);
        let own = Active { sum: series.polynomial(), count: 1.0 };
        self.tail += weight * series.tail();
        self.swing += weight * series.swing().min(1e3 * (1.0 + extremes(ratios).1));
        for (node, &ratio) in ratios.iter().enumerate() {
            self.values[node] += weight * saving(ratio);
            self.counts[node] += if ratio > 0.0 { weight } else { 0.0 };
        }
        if ratios[0] > 0.0 {
            self.start.add(weight, &own);
        }
        for node in (1..NODES).filter(|&node| (ratios[node - 1] > 0.0) != (ratios[node] > 0.0)) {
            let [before, after] =
                [node - 1, node].map(|node| (Chebyshev::<NODES>::NODES[node], ratios[node]));
            let mut change = Active::NONE;
            change.add(if after.1 > 0.0 { weight } else { -weight }, &own);
            self.kinks.push((own.sum.root(before, after), change));
        }
    }
}

/// Each point's least and greatest ℓ over the nodes.
#[inline(always)]
fn extents(ratios: &[&[f64]; NODES]) -> (Vec<f64>, Vec<f64>) {
    let (mut least, mut most) = (ratios[0].to_vec(), ratios[0].to_vec());
    for ratios in ratios {
        for ((least, most), &ratio) in least.iter_mut().zip(&mut most).zip(*ratios) {
            (*least, *most) = (lesser(*least, ratio), greater(*most, ratio));
        }
    }
    (least, most)
}

/// Tallies a whole panel. A bin that holds a kink is opened, and its members taken one by one.
pub(super) fn tally_panel(
    objective: &Assignment,
    interval: Interval,
    ratios: &[Vec<f64>],
) -> Result<Vec<Tally>> {
    let panel = objective.panel;
    let (mut weights, mut counts, mut opened) =
        (panel.weights.clone(), panel.weights.clone(), vec![]);
    for bin in &panel.bins {
        let signs =
            ratios.iter().flat_map(|ratios| &ratios[bin.points.clone()]).map(|&ratio| ratio > 0.0);
        counts[bin.points.clone()].fill(0.0);
        if signs.clone().any(|positive| positive) && !signs.clone().all(|positive| positive) {
            weights[bin.points.clone()].fill(0.0);
            opened.extend(bin.members.chunks(BLOCK).map(|members| (bin, members)));
        } else {
            counts[bin.points.start] = bin.members.len() as f64;
        }
    }
    let tally = |ratios: [&[f64]; NODES], weights: &[f64], counts: &[f64]| {
        vectorised(
            #[inline(always)]
            || Tally::new(ratios, weights, counts),
        )
    };
    let mut tallies = panel.points.map_blocks(|range| {
        let ratios = from_fn(|node| &ratios[node][range.clone()]);
        Ok(vec![tally(ratios, &weights[range.clone()], &counts[range.clone()])])
    })?;
    for opened in parallel::map(opened, |(bin, members)| -> Result<Tally> {
        let (ratios, ones) = (
            panel.points_in(bin, members).ratios(&interval.nodes())?,
            &[1.0; BLOCK][..members.len()],
        );
        Ok(tally(from_fn(|node| &ratios[node][..]), ones, ones))
    }) {
        tallies.push(opened?);
    }
    Ok(tallies)
}

/// Sweeps the kinks in order, with a running sum.
pub(super) fn sweep(tallies: &[Tally], mut visit: impl FnMut(f64, f64, &Active)) {
    let mut kinks: Vec<(f64, &Active)> =
        tallies.iter().flat_map(|tally| &tally.kinks).map(|(x, change)| (*x, change)).collect();
    kinks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut active, mut low) = (Active::NONE, -1.0);
    tallies.iter().for_each(|tally| active.add(1.0, &tally.start));
    for (high, change) in kinks.into_iter().chain([(1.0, &Active::NONE)]) {
        if high > low {
            visit(low, high, &active);
        }
        active.add(1.0, change);
        low = high;
    }
}
