//! The posterior weight of each hypothesis h = (α, distribution of effects):
//! w ∝ prior · Πⱼ m(tⱼ)^τ, where m = 1 − α + α a(t).

use super::block::Tile;
use super::hypotheses::{Distribution, Hypotheses};
use super::left_out::LeftOut;
use super::witnesses::Witnesses;
use crate::error::Result;
use crate::numeric::parallel;

/// Distributions whose ratios are worked out in one pass over the points.
const BATCH: usize = 15;

/// All threads together hold batches for at most this many points, or else one batch.
const MOST_POINTS: usize = 1 << 22;

/// A weight this many nats below the greatest is lost in rounding.
const NEGLIGIBLE: f64 = 32.0;

/// The hypotheses of one distribution that carry any weight.
#[derive(Clone, Debug)]
pub(super) struct Component {
    pub distribution: Distribution,
    /// The lattice point of the first.
    pub first: usize,
    /// Each one's α and weight, which until they are normalised is a logarithm.
    pub hypotheses: Vec<(f64, f64)>,
}

/// The posterior over all hypotheses.
#[derive(Clone, Debug)]
pub(super) struct Weights {
    pub hypotheses: Hypotheses,
    pub components: Vec<Component>,
    /// The weight of α = 0.
    pub all_null: f64,
    pub left_out: LeftOut,
}

impl Weights {
    /// Weighs some `hypotheses`, and apart from them any `broad` ones, which have one distribution.
    pub fn new(
        witnesses: &Witnesses,
        hypotheses: Hypotheses,
        broad: Option<Hypotheses>,
    ) -> Result<(Self, Option<Self>)> {
        let of_table = |hypotheses: Hypotheses| {
            let components =
                walk(witnesses, &hypotheses, |some| witnesses.ratios(&hypotheses, some))?;
            Ok(Self::normalised(witnesses, hypotheses, components))
        };
        if !hypotheses.are_few() {
            return Ok((of_table(hypotheses)?, broad.map(of_table).transpose()?));
        }
        let other = broad.as_ref().map(|broad| broad.distributions[0]);
        let (sums, ratios) = witnesses.of_all(&hypotheses, other)?;
        let component = |(distribution, sums): (&Distribution, &[f64])| {
            let ln_weights =
                sums.iter().enumerate().map(|(k, &sum)| hypotheses.ln_weight(distribution, k, sum));
            Component::new(&hypotheses, *distribution, 0, ln_weights)
        };
        let sums = sums.chunks(hypotheses.lattice.prevalences.len());
        let components = hypotheses.distributions.iter().zip(sums).map(component).collect();
        let of_ratios = |broad: Hypotheses| {
            let components = walk(witnesses, &broad, |_| Ok(std::slice::from_ref(&ratios)))?;
            Ok(Self::normalised(witnesses, broad, components))
        };
        Ok((Self::normalised(witnesses, hypotheses, components), broad.map(of_ratios).transpose()?))
    }

    /// Turns logarithms into weights that sum to 1, and drops those that are negligible.
    fn normalised(
        witnesses: &Witnesses,
        hypotheses: Hypotheses,
        mut components: Vec<Component>,
    ) -> Self {
        let all = components.iter().flat_map(|component| &component.hypotheses);
        let top = all.fold(f64::MIN, |top, hypothesis| top.max(hypothesis.1));
        let floor = least_that_counts(top, witnesses, &hypotheses);
        components.retain_mut(|component| component.cut_to(floor));
        let all_null = (hypotheses.lattice.ln_all_null - top).min(300.0).exp();
        let mut total = all_null;
        for (_, weight) in components.iter_mut().flat_map(|component| &mut component.hypotheses) {
            *weight = (*weight - top).exp();
            total += *weight;
        }
        components
            .iter_mut()
            .flat_map(|component| &mut component.hypotheses)
            .for_each(|(_, weight)| *weight /= total);
        let left_out = LeftOut::new(&hypotheses, &components, witnesses.table.len());
        Self { hypotheses, components, all_null: all_null / total, left_out }
    }

    /// The mean of α times a `value` of its distribution.
    pub fn mean(&self, value: impl Fn(&Distribution) -> f64) -> f64 {
        let mass =
            |part: &Component| part.hypotheses.iter().map(|(alpha, w)| alpha * w).sum::<f64>();
        self.components.iter().map(|part| mass(part) * value(&part.distribution)).sum()
    }
}

impl Component {
    fn new(
        all: &Hypotheses,
        distribution: Distribution,
        first: usize,
        ln_weights: impl IntoIterator<Item = f64>,
    ) -> Self {
        let hypotheses = all.lattice.prevalences[first..].iter().copied().zip(ln_weights).collect();
        Self { distribution, first, hypotheses }
    }

    /// Drops the hypotheses at either end that lie below a `floor`, and tells if any are left.
    fn cut_to(&mut self, floor: f64) -> bool {
        let is_low = |hypothesis: &&(f64, f64)| hypothesis.1 <= floor;
        let below = self.hypotheses.iter().take_while(is_low).count();
        self.first += self.hypotheses.drain(..below).len();
        let above = self.hypotheses.iter().rev().take_while(is_low).count();
        self.hypotheses.truncate(self.hypotheses.len() - above);
        !self.hypotheses.is_empty()
    }
}

/// The least logarithm of a weight that counts beside the `top` one. Leaving a feature out lifts a
/// weight by at most the inverse of α times the tail's share, to the power τ.
fn least_that_counts(top: f64, witnesses: &Witnesses, hypotheses: &Hypotheses) -> f64 {
    top - NEGLIGIBLE - 2.0 * hypotheses.power * witnesses.size.ln()
}

/// Finds each distribution's best α, and walks the lattice outward while the weight lasts. `ratios`
/// gives the points' a(t) under some of the distributions.
fn walk<R: AsRef<[Vec<Tile>]>>(
    witnesses: &Witnesses,
    hypotheses: &Hypotheses,
    ratios: impl Fn(&[Distribution]) -> Result<R> + Sync,
) -> Result<Vec<Component>> {
    type Work<'a> = dyn Fn(&mut [Component], &[Vec<Tile>]) + Sync + 'a;
    let (points, lattice) = (witnesses.table.len(), &hypotheses.lattice);
    let weigh = |distribution: &Distribution, ratios: &[Tile], point: usize| {
        let sum = witnesses.of_one(0..points, ratios, lattice.prevalences[point]);
        hypotheses.ln_weight(distribution, point, sum)
    };
    let in_batches = |parts: &mut [Component], work: &Work| {
        let batch = (parts.len() / 8).clamp(1, BATCH);
        let run = |parts: &mut [Component]| {
            let distributions: Vec<_> = parts.iter().map(|part| part.distribution).collect();
            ratios(&distributions).map(|ratios| work(parts, ratios.as_ref()))
        };
        parts.chunks_mut(batch * (MOST_POINTS / points).max(1)).try_for_each(|parts| {
            parallel::map_sized(points * batch, parts.chunks_mut(batch).collect(), run)
                .into_iter()
                .collect::<Result<()>>()
        })
    };
    let empty = |&distribution: &Distribution| Component::new(hypotheses, distribution, 0, []);
    let mut components: Vec<_> = hypotheses.distributions.iter().map(empty).collect();
    in_batches(&mut components, &|parts, ratios| {
        let mut guess = 0.25;
        for (part, ratios) in parts.iter_mut().zip(ratios) {
            guess = witnesses.best_prevalence(hypotheses, ratios, guess);
            let (distribution, mode) = (part.distribution, lattice.nearest(guess));
            *part = Component::new(
                hypotheses,
                distribution,
                mode,
                [weigh(&distribution, ratios, mode)],
            );
        }
    })?;
    let top = components.iter().fold(f64::MIN, |top, part| top.max(part.hypotheses[0].1));
    let floor = least_that_counts(top, witnesses, hypotheses);
    components.retain_mut(|part| part.cut_to(floor));
    in_batches(&mut components, &|parts, ratios| {
        for (part, ratios) in parts.iter_mut().zip(ratios) {
            let (distribution, mode) = (part.distribution, part.first);
            let counts = |point| Some(weigh(&distribution, ratios, point)).filter(|&ln| ln > floor);
            let below: Vec<f64> = (0..mode).rev().map_while(counts).collect();
            let (first, highest) = (mode - below.len(), part.hypotheses[0].1);
            let above = (mode + 1..lattice.prevalences.len()).map_while(counts);
            let ln_weights = below.into_iter().rev().chain([highest]).chain(above);
            *part = Component::new(hypotheses, distribution, first, ln_weights);
        }
    })?;
    Ok(components)
}
