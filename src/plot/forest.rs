//! The forest plot: the strongest features' effects, as observed and as believed.

use super::axis::Axis;
use super::canvas::{BLUE, Mark};
use super::ranking::Ranking;
use super::{Study, frame, text};
use crate::error::{Error, Result};
use crate::report::Evidence;

const LEGEND: [(Mark, &str); 3] =
    [(Mark::Triangle, "Observed"), (Mark::Circle, "Posterior mean"), (Mark::Solid, "95% interval")];

/// The observed and the posterior effect of the 30 strongest features, with 95% intervals.
///
/// # Errors
/// If the report has no posterior effects.
pub fn forest(study: &Study) -> Result<String> {
    let ranking = Ranking::new(study, |row| effects(row).is_some());
    if ranking.rows.is_empty() {
        let reason = "it takes the averaged code, and an effect for each feature";
        return Err(Error::NotOffered { request: "a forest plot", reason });
    }
    let title = study.title(&format!("Effects of the strongest {}", ranking.rows.len()));
    let rows = || ranking.rows.iter().filter_map(|(_, row)| effects(row));
    // One interval that says nothing must not flatten the others, so it runs to the frame.
    let points = rows().flat_map(|[observed, mean, ..]| [observed, mean]).filter(|x| x.is_finite());
    let reach = 4.0 * points.fold(0.0, |reach, x| x.abs().max(reach));
    let all = rows().flatten().map(|x| if x.is_finite() { x.clamp(-reach, reach) } else { x });
    Ok(ranking.draw(
        (Axis::around(all), &study.effect_label),
        &["Observed", "Posterior", "Low", "High"],
        |row| effects(row).into_iter().flatten().map(text::number).collect(),
        |canvas, frame, y, row| {
            let Some(effects) = effects(row) else { return };
            let [observed, mean, low, high] = effects.map(|x| (frame.at((x, 0.0)).0, y));
            canvas.line(&[low, high], BLUE, 2.0);
            canvas.mark(observed, Mark::Triangle, 4.0);
            canvas.mark(mean, Mark::Circle, 4.0);
        },
        |canvas, room| frame::heading(canvas, room, &title, &LEGEND),
    ))
}

fn effects(row: &Evidence) -> Option<[f64; 4]> {
    Some([row.effect?, row.posterior_effect?, row.effect_low?, row.effect_high?])
}
