//! Collects the cases, limits and scores that every judge's configuration lists.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use harness::problem::cases::{Case, Cases};
use harness::problem::subtasks::{Scoring, Subtask};
use harness::problem::{Channel, JuryProgramSpec, Problem, Protocol};

use crate::foreign_error::{ConfigError, Result};

/// Cases that are scored together.
pub struct ScoredGroup {
    pub name: String,
    /// With `Scoring::All`, the group's score. With `Scoring::Each`, `None`.
    pub bundle_score: Option<f64>,
    /// Each case's name and score. The score is unused if `bundle_score` is set.
    pub cases: Vec<(String, f64)>,
    /// The names of the groups that must pass.
    pub dependencies: Vec<String>,
}

pub struct ProblemBuilder {
    pub problem: Problem,
    pub cases: Cases,
    pub model_solution: Option<PathBuf>,
    /// Notes on ignored settings that do not affect verdicts.
    pub notes: Vec<String>,
    /// The directory that the configuration's paths are relative to. It is inside `cases.directory`.
    pub base_directory: PathBuf,
    case_indexes: HashMap<String, usize>,
}

impl ProblemBuilder {
    pub fn new(root: &Path, base_directory: &Path) -> Self {
        Self {
            problem: Problem { directory: Some(root.into()), has_time_multipliers: false, ..Problem::default() },
            cases: Cases { directory: root.into(), list: Vec::new(), is_complete: true },
            model_solution: None,
            notes: Vec::new(),
            base_directory: base_directory.into(),
            case_indexes: HashMap::new(),
        }
    }

    /// Returns an error unless `name` is a file under `base_directory`.
    pub fn resolve_file(&self, name: &str) -> Result<PathBuf> {
        let components = Path::new(name).components().filter(|component| *component != Component::CurDir);
        let is_relative = components.clone().all(|component| matches!(component, Component::Normal(_)));
        let path = self.base_directory.join(components.collect::<PathBuf>());
        if is_relative && path.is_file() { Ok(path) } else { Err(ConfigError::MissingFile(name.into())) }
    }

    pub fn create_program(&self, name: &str, protocol: Protocol) -> Result<JuryProgramSpec> {
        Ok(JuryProgramSpec { protocol: Some(protocol), ..JuryProgramSpec::new(self.resolve_file(name)?) })
    }

    /// Adds a case unless it is already present, and returns its name.
    pub fn add_case(&mut self, input_path: &Path, answer_path: Option<&Path>) -> Result<String> {
        let to_relative = |path: &Path| path.strip_prefix(&self.cases.directory).unwrap_or(path).to_owned();
        let case = Case::from_files(to_relative(input_path), answer_path.map(to_relative));
        let name = case.name();
        let index = *self.case_indexes.entry(name.clone()).or_insert(self.cases.list.len());
        match self.cases.list.get(index) {
            None => self.cases.list.push(case),
            Some(existing_case) if *existing_case == case => {}
            Some(_) => return Err(ConfigError::AmbiguousCase(name)),
        }
        Ok(name)
    }

    /// Sets the time limit from the limit of each case. `key` names the setting in errors.
    pub fn set_time_limit(&mut self, key: &'static str, milliseconds: &[f64]) -> Result<()> {
        self.problem.time_limit = Duration::from_micros((get_common_limit(key, milliseconds, 3.6e6)? * 1e3) as u64);
        Ok(())
    }

    /// Sets the memory limit from the limit of each case. `key` names the setting in errors.
    pub fn set_memory_limit(&mut self, key: &'static str, bytes: &[f64]) -> Result<()> {
        self.problem.memory_limit = get_common_limit(key, bytes, 1e12)? as u64;
        Ok(())
    }

    pub fn set_named_files(&mut self, key: &'static str, names: [Option<String>; 2]) -> Result<()> {
        let is_file_name = |name: &&String| Path::new(name).file_name().is_some_and(|actual| actual == name.as_str());
        if let Some(name) = names.iter().flatten().find(|name| !is_file_name(name)) {
            return Err(ConfigError::InvalidValue(key, name.clone()));
        }
        let [input_file, output_file] = names;
        self.problem.channel = Channel::Direct { input_file, output_file };
        Ok(())
    }

    /// Converts `groups` to subtasks. `dependency_key` names the dependencies in errors.
    pub fn set_scoring(&mut self, groups: &[ScoredGroup], dependency_key: &'static str) -> Result<()> {
        let mut subtasks = Vec::new();
        for group in groups.iter().filter(|group| !group.cases.is_empty()) {
            let requires = list_required_cases(group, groups, dependency_key)?;
            // The cases of a subtask have equal scores, so each distinct score needs its own subtask.
            let mut partitions: Vec<(f64, Vec<String>)> = Vec::new();
            for (name, case_score) in &group.cases {
                let score = group.bundle_score.unwrap_or(*case_score);
                match partitions.iter_mut().find(|(existing_score, _)| *existing_score == score) {
                    Some((_, patterns)) => patterns.push(glob::Pattern::escape(name)),
                    None => partitions.push((score, vec![glob::Pattern::escape(name)])),
                }
            }
            let is_split = partitions.len() > 1;
            for (score, cases) in partitions {
                let name = if is_split { format!("{} ({score} each)", group.name) } else { group.name.clone() };
                let (score, scoring) = match group.bundle_score {
                    Some(_) => (score, Scoring::All),
                    None => ((score * cases.len() as f64 * 1e4).round() / 1e4, Scoring::Each),
                };
                subtasks.push(Subtask {
                    name,
                    score,
                    scoring,
                    cases,
                    requires: requires.clone(),
                    ..Subtask::default()
                });
            }
        }
        let is_default_scoring = matches!(&subtasks[..], [subtask]
            if (subtask.score, subtask.scoring, subtask.cases.len()) == (100.0, Scoring::Each, self.cases.list.len()));
        self.problem.subtasks = if is_default_scoring { Vec::new() } else { subtasks };
        Ok(())
    }
}

fn get_common_limit(key: &'static str, limits: &[f64], max_limit: f64) -> Result<f64> {
    let &first_limit = limits.first().ok_or(ConfigError::NoCases)?;
    if !(1.0..=max_limit).contains(&first_limit) {
        return Err(ConfigError::InvalidValue(key, first_limit.to_string()));
    }
    if limits.iter().all(|&limit| limit == first_limit) { Ok(first_limit) } else { Err(ConfigError::PerCaseLimit(key)) }
}

/// Returns a pattern for each case of the direct and indirect dependencies of `group`.
fn list_required_cases(group: &ScoredGroup, groups: &[ScoredGroup], key: &'static str) -> Result<Vec<String>> {
    let (mut pending_names, mut visited_names) = (Vec::from_iter(&group.dependencies), BTreeSet::new());
    let mut patterns = Vec::new();
    while let Some(name) = pending_names.pop() {
        let dependency = groups.iter().find(|other_group| other_group.name == *name && *name != group.name);
        let dependency = dependency.ok_or_else(|| ConfigError::InvalidValue(key, name.clone()))?;
        if visited_names.insert(name) {
            patterns.extend(dependency.cases.iter().map(|(case_name, _)| glob::Pattern::escape(case_name)));
            pending_names.extend(&dependency.dependencies);
        }
    }
    Ok(patterns)
}
