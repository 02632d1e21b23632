//! Subtasks and case numbers as other judges represent them.

use harness::problem::TestData;
use harness::problem::subtasks::Scoring;

/// A subtask whose `cases` also include its required cases.
pub struct ExportedSubtask {
    pub name: String,
    pub score: f64,
    pub scoring: Scoring,
    pub cases: Vec<usize>,
}

/// Every case is in at least one returned subtask. If the problem has no subtasks, the cases share 100 points.
pub fn collect_subtasks(data: &TestData) -> Vec<ExportedSubtask> {
    let mut subtasks = Vec::new();
    for (index, subtask) in data.jury.problem.subtasks.iter().enumerate() {
        let mut cases = data.subtask_cases[index].clone();
        if subtask.scoring == Scoring::All {
            cases.extend(&data.required_cases[index]);
            cases.sort_unstable();
            cases.dedup();
        }
        let (name, score, scoring) = (subtask.name.clone(), subtask.score, subtask.scoring);
        subtasks.push(ExportedSubtask { name, score, scoring, cases });
    }
    let is_unscored = |index: &usize| subtasks.iter().all(|subtask| subtask.cases.binary_search(index).is_err());
    let cases: Vec<usize> = (0..data.cases.list.len()).filter(is_unscored).collect();
    if !cases.is_empty() {
        let score = if subtasks.is_empty() { 100.0 } else { 0.0 };
        subtasks.push(ExportedSubtask { name: "unscored".into(), score, scoring: Scoring::Each, cases });
    }
    subtasks
}

/// Formats `index + 1`, zero-padded to the width of `case_count`.
pub fn format_case_number(index: usize, case_count: usize) -> String {
    format!("{:01$}", index + 1, case_count.to_string().len())
}
