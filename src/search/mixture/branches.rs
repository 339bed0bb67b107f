//! The mixture's profile likelihood on a window.
//!
//! It has up to three smooth branches: α free, and α held at either limit. Every maximum is a peak
//! of one of them, so each is interpolated on its own.

use std::array::from_fn;

use super::Mixture;
use super::likelihood::terms;
use super::profile::Profile;
use crate::numeric::chebyshev::Chebyshev;
use crate::numeric::{ROUNDING, extremes, parallel, vectorised};
use crate::search::{Candidate, Interval, NODES, Outcome, Queries, Window, ceiling, margin};

/// One branch for all features.
struct Branch {
    values: [f64; NODES],
    series: Chebyshev<NODES>,
    noise: f64,
}

impl Branch {
    fn new(values: [f64; NODES], weight: f64) -> Self {
        let (least, most) = extremes(&values);
        Self {
            values,
            series: Chebyshev::through(&values),
            noise: ROUNDING * (most.max(-least) + weight),
        }
    }
}

/// The profile likelihood on a window.
pub(super) struct Branches {
    interval: Interval,
    profiles: Vec<Profile>,
    free: Branch,
    held: [Branch; 2],
    limits: [f64; 2],
    null_proportion: [f64; 2],
    /// A node at the null, where α makes no difference.
    null_node: Option<usize>,
    spans_null: bool,
}

impl Branches {
    pub(super) fn new(objective: &Mixture, interval: Interval, ratios: &[Vec<f64>]) -> Self {
        let (panel, limits) = (objective.panel, objective.limits());
        let node = |ratios: &Vec<f64>, guess| {
            let profile =
                Profile::new(ratios.clone(), objective.weights.clone(), limits, true, guess);
            (limits.map(|limit| profile.at(limit)), profile)
        };
        let middle = node(&ratios[NODES / 2], 0.25);
        let others = ratios[..NODES / 2].iter().chain(&ratios[NODES / 2 + 1..]).collect();
        let mut nodes = parallel::map_sized(panel.points.len(), others, |ratios| {
            node(ratios, middle.1.prevalence)
        });
        nodes.insert(NODES / 2, middle);
        let held = from_fn(|end| {
            Branch::new(from_fn(|node| nodes[node].0[end]), panel.size * limits[end])
        });
        let profiles: Vec<Profile> = nodes.into_iter().map(|(_, profile)| profile).collect();
        let prevalence =
            profiles.iter().fold(0.0, |most: f64, profile| most.max(profile.prevalence.abs()));
        let free = Branch::new(from_fn(|node| profiles[node].value), 1.0 + panel.size * prevalence);
        let (thetas, null) = (interval.nodes(), panel.points.model.null);
        let null_node = thetas.iter().position(|&theta| theta == null);
        let spans_null = (thetas[0]..=thetas[NODES - 1]).contains(&null);
        let null_proportion = objective.null_proportion;
        Self { interval, profiles, free, held, limits, null_proportion, null_node, spans_null }
    }

    /// π0, exactly at an end of its range where α is at a limit.
    fn null_proportion(&self, prevalence: f64) -> f64 {
        let (least, most) = (self.null_proportion[0], self.null_proportion[1]);
        match self.limit_passed(prevalence) {
            Some(end) => [most, least][end],
            None => (1.0 - prevalence).clamp(least, most),
        }
    }

    /// The limit that an α has reached or passed.
    fn limit_passed(&self, prevalence: f64) -> Option<usize> {
        if prevalence <= self.limits[0] {
            Some(0)
        } else {
            (prevalence >= self.limits[1]).then_some(1)
        }
    }

    /// The maximum without a `share` of a feature: given its `ratios`, and the free branch's α and
    /// change in value at each node.
    #[inline(always)]
    fn without(
        &self,
        ratios: &[f64; NODES],
        share: f64,
        free: [(f64, f64); NODES],
        floor: f64,
    ) -> Outcome {
        let (prevalences, changes) = (free.map(|free| free.0), free.map(|free| free.1));
        let passed = prevalences.map(|prevalence| self.limit_passed(prevalence));
        let occurs =
            |limit| (0..NODES).any(|node| passed[node] == limit && Some(node) != self.null_node);
        let reached = [occurs(Some(0)), occurs(Some(1))];
        let held_changes = |end: usize| -> [f64; NODES] {
            let terms = if self.limits[end] == 0.0 {
                vec![0.0; NODES]
            } else {
                terms(self.limits[end], ratios)
            };
            from_fn(|node| -share * terms[node])
        };
        let mut held =
            [0, 1].map(|end| (reached[end] || self.spans_null).then(|| held_changes(end)));
        let values: [f64; NODES] =
            from_fn(|node| match passed[node].and_then(|end| Some((end, held[end].as_ref()?))) {
                Some((end, changes)) => self.held[end].values[node] + changes[node],
                None => self.free.values[node] + changes[node],
            });
        let highest = ceiling(&values) + margin(2.0 * self.free.noise);
        // A peak may hide between the null and the next node.
        if highest < floor && !self.spans_null {
            return Outcome::skipped(highest);
        }

        let (mut best, mut roughness, mut hidden) = (Candidate::NONE, None, f64::MIN);
        if occurs(None) || reached == [true, true] {
            let series = self.free.series.plus(1.0, &Chebyshev::through(&changes));
            let (prevalence, (least, most)) =
                (Chebyshev::through(&prevalences), extremes(&prevalences));
            roughness = (self.interval.roughness(series.tail(), series.swing(), self.free.noise))
                .or(self.interval.roughness(prevalence.tail(), 10.0 * most.max(-least), 0.0));
            if roughness.is_none() {
                let (prevalence, error) =
                    (prevalence.polynomial(), self.free.noise + series.tail());
                series.polynomial().for_each_peak(-1.0, 1.0, |peak| {
                    let prevalence = prevalence.at(peak.x);
                    match self.limit_passed(prevalence) {
                        Some(end) => held[end] = Some(held_changes(end)),
                        None => best.improve(self.interval.candidate(
                            peak,
                            error,
                            self.null_proportion(prevalence),
                        )),
                    }
                });
            }
        }
        for ((branch, changes), limit) in self.held.iter().zip(held).zip(self.limits) {
            let Some(changes) = changes else { continue };
            let series = branch.series.plus(1.0, &Chebyshev::through(&changes));
            match self.interval.roughness(series.tail(), series.swing(), branch.noise) {
                None => {
                    let (peak, error) =
                        (series.polynomial().maximum(-1.0, 1.0), branch.noise + series.tail());
                    best.improve(self.interval.candidate(peak, error, self.null_proportion(limit)));
                }
                misfit => {
                    roughness = roughness.or(misfit);
                    hidden =
                        hidden.max(ceiling(&from_fn(|node| branch.values[node] + changes[node])));
                }
            }
        }
        let Some(roughness) = roughness else { return Outcome::settled(best) };
        let null_proportion = |node: usize| self.null_proportion(prevalences[node]);
        let mut outcome =
            self.interval.unsettled(&values, self.free.noise, roughness, null_proportion);
        outcome.best.improve(best);
        outcome.ceiling = outcome.ceiling.max(hidden);
        outcome
    }
}

impl Window for Branches {
    fn solve(&self, queries: &Queries, floors: &[f64]) -> Vec<Outcome> {
        let free: [_; NODES] = from_fn(|node| {
            self.profiles[node].without(queries.ratios[node], queries.share, queries.first_point)
        });
        let mut outcomes = Vec::with_capacity(floors.len());
        vectorised(
            #[inline(always)]
            || {
                for (query, &floor) in floors.iter().enumerate() {
                    let free = from_fn(|node| free[node][query]);
                    outcomes.push(self.without(
                        &queries.ratios_of(query),
                        queries.share,
                        free,
                        floor,
                    ));
                }
            },
        );
        outcomes
    }
}
