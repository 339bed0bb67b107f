//! The paper's four codes by the fast search. `paper.rs` defines them.

use super::{Code, Parameters, Plan, Row};
use crate::error::Result;
use crate::likelihood::{Likelihood, Merge, Panel, Points, proportion_scale, ratio_scale};
use crate::progress::Progress;
use crate::search::{self, Assignment, Candidate, Goal, Maxima, Mixture};
use crate::statistics::Statistics;

impl From<Candidate> for Parameters {
    fn from(Candidate { theta, null_proportion, .. }: Candidate) -> Self {
        Self { theta, null_proportion }
    }
}

/// The parameters from all features, and each feature's row.
pub(super) fn fit(
    mut plan: Plan,
    statistics: &Statistics,
    progress: &Progress,
) -> Result<(Parameters, Vec<Row>)> {
    let panel = &Panel::new(statistics, Merge::Designs, progress)?;
    progress.reach(0.2)?;
    if plan.share == 0.0 {
        let all = Parameters::from(plan.maximise(panel, 0.0)?.all);
        return Ok((all, all.rows(panel)?));
    }
    if plan.pooled {
        plan.ranges.null_proportion = [plan.maximise(panel, 0.0)?.all.null_proportion; 2];
    }
    let maxima = plan.maximise(panel, plan.share)?;
    let refit = |point| Ok(plan.maximise(&panel.without(point, plan.share), 0.0)?.all);
    let own = |point| maxima.without(point).map_or_else(|| refit(point), Ok);
    let each =
        panel.points.map_blocks(|block| block.map(|point| Ok(own(point)?.into())).collect())?;
    let within_bins = |points: &Points| {
        coded(points, &maxima.within_bins(points)?.into_iter().map(Into::into).collect::<Vec<_>>())
    };
    let ([least, most], null) = (plan.ranges.null_proportion, statistics.model.null);
    let rows = panel.spread(
        &coded(&panel.points, &each)?,
        within_bins,
        |[theta, pi0, ratio]| [(theta - null).abs(), proportion_scale(pi0), ratio_scale(ratio)],
        |_, [theta, pi0, ratio]| Row::new(theta, pi0.clamp(least, most), ratio),
    )?;
    Ok((maxima.all.into(), rows))
}

impl Plan {
    /// Equations (6) and (7), or their counterparts in appendix B.
    fn maximise(&self, panel: &Panel, share: f64) -> Result<Maxima> {
        let ([low, high], null_proportion) = (self.ranges.theta, self.ranges.null_proportion);
        let goal = Goal { low, high, share };
        match self.code {
            Code::Approximate | Code::Exact => {
                search::maximise(&Assignment { panel, null_proportion }, goal)
            }
            _ => search::maximise(&Mixture::new(panel, null_proportion), goal),
        }
    }
}

impl Parameters {
    /// Every feature's row under this one code.
    pub fn rows(self, panel: &Panel) -> Result<Vec<Row>> {
        let ratios = |points: &Points| -> Result<Vec<[f64; 1]>> {
            Ok(coded(points, &vec![self; points.len()])?
                .into_iter()
                .map(|[.., ratio]| [ratio])
                .collect())
        };
        panel.spread(
            &ratios(&panel.points)?,
            ratios,
            |[ratio]| [ratio_scale(ratio)],
            |_, [ratio]| Row::new(self.theta, self.null_proportion, ratio),
        )
    }
}

/// θ, π0 and ℓ(θ) for each point under its own code.
fn coded(points: &Points, codes: &[Parameters]) -> Result<Vec<[f64; 3]>> {
    points.map_blocks(|block| {
        let mut ratios = vec![0.0; block.len()];
        let mut start = block.start;
        for alike in codes[block.clone()].chunk_by(|a, b| a.theta == b.theta) {
            let (theta, out) = (alike[0].theta, &mut ratios[start - block.start..][..alike.len()]);
            if theta.is_finite() {
                points.fill(start..start + alike.len(), &mut [out], &[theta])?;
            } else {
                for (point, out) in (start..).zip(out) {
                    *out = Likelihood::of(points, point).limit(theta.signum())?;
                }
            }
            start += alike.len();
        }
        Ok(codes[block]
            .iter()
            .zip(ratios)
            .map(|(code, ratio)| [code.theta, code.null_proportion, ratio])
            .collect())
    })
}
