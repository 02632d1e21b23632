//! Luogu's test data: the cases, their limits and scores, and a checker.

use std::collections::BTreeMap;

use common::text;
use harness::problem::subtasks::Scoring;
use serde::Serialize;

use super::archive::Archive;
use super::context::{ExportContext, create_unsupported_error};
use super::subtasks::{collect_subtasks, format_case_number};
use crate::error::{ExportError, Result};
use crate::foreign::format_scoring_comment;

pub const MAX_ZIP_BYTES: u64 = 50_000_000;
const MAX_UNCOMPRESSED_BYTES: u64 = 100_000_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    time_limit: u64,
    memory_limit: u64,
    score: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    subtask_id: Option<usize>,
}

pub fn write_package(context: &mut ExportContext, archive: &mut Archive) -> Result<()> {
    let check_size = |archive: &Archive| {
        (archive.uncompressed_bytes <= MAX_UNCOMPRESSED_BYTES).then_some(()).ok_or(ExportError::TooLargeForLuogu)
    };
    let (subtasks, has_subtasks) = (collect_subtasks(context.data), !context.get_problem().subtasks.is_empty());
    // In Luogu a case belongs to one subtask, so a shared case is written once per subtask.
    let case_count: usize = subtasks.iter().map(|subtask| subtask.cases.len()).sum();
    let (mut config, mut comments) = (BTreeMap::new(), String::new());
    for (id, subtask) in subtasks.iter().enumerate() {
        let share_count = if subtask.scoring == Scoring::All { 1 } else { subtask.cases.len() };
        let share = subtask.score / share_count as f64;
        if has_subtasks && (share - share.round()).abs() > 1e-6 {
            let title = format!("the subtask `{}`", text::escape_control_chars(subtask.name.as_bytes()));
            let reason = format!("a case would be worth {share:.2} points, but Luogu supports only whole points");
            return Err(create_unsupported_error(&title, &reason));
        }
        comments += &(format_scoring_comment(id as u32, subtask.scoring) + "\n");
        // Without subtasks, every case must be worth at least 1 point.
        let total_score = if has_subtasks { subtask.score.round() as usize } else { case_count.max(100) };
        let sum_scores = |prefix_length: usize| total_score * prefix_length / subtask.cases.len();
        for (index, &case_index) in subtask.cases.iter().enumerate() {
            let number = format_case_number(config.len(), case_count);
            archive.add_case(&number, "out", &context.load_test(case_index)?)?;
            check_size(archive)?;
            let settings = Case {
                time_limit: context.limits.cpu_time.as_millis() as u64,
                memory_limit: context.limits.memory_bytes.div_ceil(1 << 10),
                score: match subtask.scoring {
                    Scoring::All => total_score,
                    Scoring::Each | Scoring::Sum => sum_scores(index + 1) - sum_scores(index),
                },
                subtask_id: has_subtasks.then_some(id),
            };
            config.insert(format!("{number}.in"), settings);
        }
    }
    if !has_subtasks && !100_usize.is_multiple_of(case_count) {
        context.add_hint(format!("Luogu has only whole points, so the {case_count} cases cannot share 100 equally"));
    }
    let min_subtasks = subtasks.iter().enumerate().filter(|(_, subtask)| subtask.scoring == Scoring::All);
    let subtask_ids: Vec<String> = min_subtasks.map(|(id, _)| format!("#{id}")).collect();
    if !subtask_ids.is_empty() {
        let id_list = subtask_ids.join(", ");
        context.add_hint(format!("on the problem page, set these subtasks to minimum scoring: {id_list}"));
    }
    write_checker(context, archive)?;
    if !context.statements.is_empty() {
        context.add_omission("the statement, which must be entered on the problem page");
    }
    archive.add_file("config.yml", comments + &serde_norway::to_string(&config).map_err(ExportError::Yaml)?)?;
    Ok(check_size(archive)?)
}

fn write_checker(context: &mut ExportContext, archive: &mut Archive) -> Result<()> {
    let program = context.adapt_testlib_checker()?;
    if program.language != "cpp" {
        return Err(context.create_checker_error("Luogu supports only C++"));
    }
    context.select_standard(&program, &["c++14"])?;
    archive.add_file("checker.cpp", &program.files[0].1)?;
    if context.get_problem().get_interactor().is_some() {
        archive.add_file("interactive_lib.cpp", "")?;
        context.add_hint("add the problem tags 交互题 and Special Judge");
    } else {
        context.add_hint("add the problem tag Special Judge");
    }
    Ok(())
}
