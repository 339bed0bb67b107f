//! The ranked evidence chart.

use super::axis::Axis;
use super::canvas::{BLUE, Mark, SILVER};
use super::ranking::Ranking;
use super::{INFORMATION_LABEL, Study, text};

const COLUMNS: [&str; 4] = ["Bits", "LFDR", "q-value", "Direction"];

/// A bar of information for each of the 30 strongest features, with its name, LFDR and q-value.
pub fn evidence(study: &Study) -> String {
    let (summary, ranking) = (study.report.summary(), Ranking::new(study, |_| true));
    let rows = || ranking.rows.iter().map(|(_, row)| row);
    let title = match rows().len() < summary.tested {
        true => format!("The strongest {} of {} features", rows().len(), summary.tested),
        false => "Features by strength of evidence".into(),
    };
    let label = format!("{INFORMATION_LABEL}; negative favours an effect");
    ranking.draw(
        (Axis::around(rows().map(|row| row.information_bits)), &label),
        &COLUMNS[..COLUMNS.len() - usize::from(rows().all(|row| row.direction.is_none()))],
        |row| {
            let [bits, lfdr, q] = [row.information_bits, row.lfdr, row.q_value].map(text::number);
            vec![bits, lfdr, q, row.direction.map(|way| way.to_string()).unwrap_or_default()]
        },
        |canvas, frame, y, row| {
            let [zero, end] = [0.0, row.information_bits].map(|bits| frame.at((bits, 0.0)).0);
            let colour = if row.q_value <= summary.fdr { BLUE } else { SILVER };
            canvas.rectangle((zero, y - 6.5), (end, y + 6.5), colour);
        },
        |canvas, room| {
            study.discovery_heading(
                canvas,
                room,
                &study.title(&title),
                [BLUE, SILVER].map(Mark::Bar),
            );
        },
    )
}
