//! Luogu's `config.yml`, with the `checker.cpp` and `interactive_lib.cpp` beside it.

use std::collections::{BTreeMap, HashMap};

use harness::problem::cases::Cases;
use harness::problem::compare::Comparison;
use harness::problem::subtasks::Scoring;
use harness::problem::{Channel, Checker, Protocol};
use serde::Deserialize;

use super::builder::{ProblemBuilder, ScoredGroup};
use super::detection;
use crate::foreign_error::{ConfigError, Result};

const DEFAULT_MILLISECONDS: f64 = 1000.0;
const DEFAULT_KIBIBYTES: f64 = 128.0 * 1024.0;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Case {
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    score: Option<f64>,
    subtask_id: u32,
    #[serde(rename = "isPretest")]
    _is_pretest: bool,
}

/// The format has no key for a subtask's scoring, so a comment states it.
pub fn format_scoring_comment(subtask_id: u32, scoring: Scoring) -> String {
    format!("# subtask {subtask_id}: {}", if scoring == Scoring::All { "min" } else { "sum" })
}

pub fn has_valid_schema(text: &str) -> bool {
    serde_norway::from_str::<BTreeMap<String, Option<Case>>>(text).is_ok()
}

pub fn read_config(text: &str, cases: &Cases, builder: &mut ProblemBuilder) -> Result<()> {
    let config: Option<BTreeMap<String, Option<Case>>> = serde_norway::from_str(text)?;
    let mut settings_by_path = HashMap::new();
    for (name, settings) in config.unwrap_or_default() {
        settings_by_path.insert(builder.resolve_file(&name)?, settings.unwrap_or_default());
    }
    read_programs(builder)?;

    let mut subtasks: BTreeMap<u32, Vec<(String, f64)>> = BTreeMap::new();
    let (mut times, mut memory_sizes) = (Vec::new(), Vec::new());
    let has_scores = settings_by_path.values().any(|settings| settings.score.is_some());
    for case in &cases.list {
        let (input_path, answer_path) = (cases.get_input_path(case), cases.get_answer_paths(case).next());
        // The key is the name of either file.
        let settings = settings_by_path.get(&input_path).or_else(|| settings_by_path.get(answer_path.as_ref()?));
        let Case { time_limit, memory_limit, score, subtask_id, .. } = settings.copied().unwrap_or_default();
        let name = builder.add_case(&input_path, answer_path.as_deref())?;
        if has_scores && score.is_none() {
            return Err(ConfigError::MissingScore(name));
        }
        subtasks.entry(subtask_id).or_default().push((name, score.unwrap_or(100.0 / cases.list.len() as f64)));
        times.push(time_limit.unwrap_or(DEFAULT_MILLISECONDS));
        memory_sizes.push(memory_limit.unwrap_or(DEFAULT_KIBIBYTES) * 1024.0);
    }
    builder.set_time_limit("timeLimit", &times)?;
    builder.set_memory_limit("memoryLimit", &memory_sizes)?;
    builder.set_scoring(&resolve_scoring(text, subtasks)?, "subtaskId")
}

fn read_programs(builder: &mut ProblemBuilder) -> Result<()> {
    builder.problem.has_default_scale = true;
    let checker = builder.create_program("checker.cpp", Protocol::Testlib);
    match builder.resolve_file("interactive_lib.cpp") {
        // A nonempty library is linked into each solution.
        Ok(path) if !detection::read_config(&path)?.trim().is_empty() => {
            return Err(ConfigError::UnsupportedKey("interactive_lib.cpp"));
        }
        Ok(_) => builder.problem.channel = Channel::Interactor(checker?),
        Err(_) => {
            let by_lines = Checker::Compare(Comparison { compare_lines: true, ..Comparison::default() });
            builder.problem.checker = checker.map_or(by_lines, Checker::Program);
        }
    }
    Ok(())
}

/// Takes each subtask's scoring from its comment in `text`, or else uses the scoring that makes the total 100.
fn resolve_scoring(text: &str, subtasks: BTreeMap<u32, Vec<(String, f64)>>) -> Result<Vec<ScoredGroup>> {
    let compute_sum = |cases: &Vec<(String, f64)>| cases.iter().map(|(_, score)| score).sum::<f64>();
    let compute_min = |cases: &Vec<(String, f64)>| cases.iter().map(|(_, score)| *score).fold(f64::MAX, f64::min);
    let is_full_score = |total: f64| (total - 100.0).abs() < 1e-6;
    let is_sum = is_full_score(subtasks.values().map(compute_sum).sum());
    let is_min = is_full_score(subtasks.values().map(compute_min).sum());
    let create_group = |(id, cases): (u32, Vec<(String, f64)>)| {
        let has_comment = |&scoring: &Scoring| {
            let comment = format_scoring_comment(id, scoring);
            text.lines().any(|line| line.trim() == comment)
        };
        let bundle_score = match [Scoring::All, Scoring::Each].into_iter().find(has_comment) {
            Some(scoring) => (scoring == Scoring::All).then(|| compute_min(&cases)),
            None if is_sum || compute_sum(&cases) == compute_min(&cases) => None,
            None if is_min => Some(compute_min(&cases)),
            None => return Err(ConfigError::AmbiguousScoring(id)),
        };
        Ok(ScoredGroup { name: id.to_string(), bundle_score, cases, dependencies: Vec::new() })
    };
    subtasks.into_iter().map(create_group).collect()
}
