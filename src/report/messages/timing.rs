//! Describes the time measurements of a counterexample that timed out.

use common::message::{BlockKind, Message};
use common::text::format_duration;
use stress::{Counterexample, GrowthRate, TimingAnalysis};

pub fn describe_timing(noun: &str, counterexample: &Counterexample, timing: &TimingAnalysis) -> Message {
    let (rerun_time, rerun_result) = match (timing.cpu_time.map(format_duration), format_duration(timing.cpu_limit)) {
        (Some(time), _) if !counterexample.is_deterministic => {
            let paragraph = format!("A second run took {time}, so the solution is close to the time limit.");
            return Message::from_paragraph(&paragraph);
        }
        (Some(time), _) => (time.clone(), format!("With a higher time limit, the solution finishes in {time}.")),
        (None, time) => {
            (format!("over {time}"), format!("With a time limit of {time}, the solution still does not finish."))
        }
    };
    let is_rerun_skipped =
        matches!(timing.growth, Some(GrowthRate::Exponential | GrowthRate::Polynomial(_))) && timing.cpu_time.is_none();
    let mut message = if is_rerun_skipped { Message::default() } else { Message::from_paragraph(&rerun_result) };
    if !timing.measurements.is_empty() {
        let rows = timing.measurements.iter().map(|row| (&row.size_description, format_duration(row.cpu_time)));
        let rows: Vec<_> = rows.chain([(&counterexample.size_description, rerun_time)]).collect();
        let width = rows.iter().map(|(size, _)| size.chars().count()).max().unwrap_or(0);
        message.push_paragraph(&format!("CPU time by {noun} size:"));
        for (size, time) in rows {
            message.push(BlockKind::Preformatted, &format!("  {size:width$}  {time}"));
        }
    }
    message.extend_paragraphs(timing.growth.map(|growth| {
        match growth {
            GrowthRate::InfiniteLoop => {
                format!("Smaller {noun}s finish immediately, so look for an infinite loop.")
            }
            GrowthRate::Exponential => "The time grows exponentially with the input size. A faster machine will \
            not help: use an algorithm that does not try every possibility."
                .into(),
            GrowthRate::Polynomial(factor) if factor < 2.8 => {
                "Doubling the input size about doubles the time, so look for a slow step, such as input or output."
                    .into()
            }
            GrowthRate::Polynomial(factor) => format!(
                "Doubling the input size multiplies the time by about {}, so look for nested loops.",
                factor.log2().round().exp2()
            ),
        }
    }));
    message
}
