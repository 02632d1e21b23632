//! Hydro's `config.yaml`.

use std::collections::BTreeMap;

use harness::problem::cases::Cases;
use harness::problem::compare::Comparison;
use harness::problem::{Channel, Checker, Protocol};
use regex_lite::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::builder::{ProblemBuilder, ScoredGroup};
use crate::foreign_error::{ConfigError, Result};

/// For each language: our name, Hydro's ID, and Hydro's default `time_limit_rate`.
pub const LANGUAGES: [(&str, &str, f64); 7] = [
    ("c", "c", 1.0),
    ("cpp", "cc.cc17o2", 1.0),
    ("go", "go", 1.0),
    ("java", "java", 2.0),
    ("javascript", "js", 1.0),
    ("python", "py.py3", 1.0),
    ("rust", "rs", 1.0),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    #[serde(rename = "type")]
    kind: Option<String>,
    time: Option<Quantity>,
    memory: Option<Quantity>,
    filename: Option<String>,
    checker_type: Option<String>,
    checker: Option<Program>,
    interactor: Option<Program>,
    validator: Option<Program>,
    cases: Vec<Case>,
    subtasks: Vec<Subtask>,
    time_limit_rate: BTreeMap<String, f64>,
    memory_limit_rate: BTreeMap<String, f64>,
    user_extra_files: Vec<String>,
    judge_extra_files: Vec<String>,
    multi_pass: Option<u32>,
    langs: Vec<String>,
    // These do not affect a default or an interactive problem's verdicts.
    #[serde(rename = "detail")]
    _detail: IgnoredAny,
    #[serde(rename = "score")]
    _score: IgnoredAny,
    #[serde(rename = "subType")]
    _subtype: IgnoredAny,
    #[serde(rename = "num_processes")]
    _process_count: IgnoredAny,
    #[serde(rename = "manager")]
    _manager: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Subtask {
    id: Option<u64>,
    #[serde(rename = "type")]
    kind: Option<String>,
    score: f64,
    time: Option<Quantity>,
    memory: Option<Quantity>,
    #[serde(rename = "if")]
    dependencies: Vec<u64>,
    cases: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    input: String,
    output: Option<String>,
    score: f64,
    time: Option<Quantity>,
    memory: Option<Quantity>,
    #[serde(rename = "id")]
    _id: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or a number with a unit")]
enum Quantity {
    Number(f64),
    Text(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a file name, or `file` with `lang`")]
enum Program {
    Name(String),
    WithLanguage { file: String },
}

/// The units of a time, in milliseconds.
const TIME_UNITS: &[(&str, f64)] = &[("", 1.0), ("s", 1e3), ("ms", 1.0), ("m", 1.0), ("us", 1e-3), ("u", 1e-3)];
/// The units of a memory size, in MiB.
const MEMORY_UNITS: &[(&str, f64)] =
    &[("", 1.0), ("k", 1.0 / 1024.0), ("kb", 1.0 / 1024.0), ("m", 1.0), ("mb", 1.0), ("g", 1024.0), ("gb", 1024.0)];

impl Quantity {
    fn convert_units(&self, key: &'static str, units: &[(&str, f64)]) -> Result<f64> {
        let text = match self {
            Self::Number(number) => return Ok(*number),
            Self::Text(text) => text,
        };
        let lowercase_text = text.to_lowercase();
        let parse_with_unit =
            |(unit, factor): &(&str, f64)| Some(lowercase_text.strip_suffix(unit)?.parse::<f64>().ok()? * factor);
        units.iter().find_map(parse_with_unit).ok_or_else(|| ConfigError::InvalidValue(key, text.clone()))
    }
}

impl Program {
    fn get_name(&self) -> &str {
        let (Self::Name(name) | Self::WithLanguage { file: name }) = self;
        name
    }
}

pub fn has_valid_schema(text: &str) -> bool {
    serde_norway::from_str::<Config>(text).is_ok()
}

pub fn read_config(text: &str, discovered_cases: &Cases, builder: &mut ProblemBuilder) -> Result<()> {
    let mut config = serde_norway::from_str::<Option<Config>>(text)?.unwrap_or_default();
    read_programs(&config, builder)?;
    for (language, id, default_rate) in LANGUAGES {
        if config.memory_limit_rate.get(id).is_some_and(|&rate| rate != 1.0) {
            return Err(ConfigError::UnsupportedKey("memory_limit_rate"));
        }
        let rate = config.time_limit_rate.get(id).copied().unwrap_or(default_rate);
        if !(0.1..=100.0).contains(&rate) {
            return Err(ConfigError::InvalidValue("time_limit_rate", rate.to_string()));
        }
        builder.problem.time_factors.insert(language.into(), rate);
    }
    if !config.langs.is_empty() {
        builder.notes.push("`langs` is ignored; solutions in every language are judged".into());
    }
    if !config.cases.is_empty() {
        let cases = std::mem::take(&mut config.cases);
        config.subtasks = vec![Subtask { kind: Some("sum".into()), cases, ..Subtask::default() }];
    } else if config.subtasks.iter().all(|subtask| subtask.cases.is_empty()) {
        add_implicit_cases(&mut config.subtasks, discovered_cases);
    }
    read_subtasks(&config, builder)
}

fn read_programs(config: &Config, builder: &mut ProblemBuilder) -> Result<()> {
    builder.problem.has_default_scale = true;
    if config.multi_pass.is_some_and(|count| count > 0) {
        return Err(ConfigError::UnsupportedKey("multi_pass"));
    } else if !config.user_extra_files.is_empty() {
        return Err(ConfigError::UnsupportedKey("user_extra_files"));
    }
    // A jury program can include any header of the problem, but cannot open other files.
    let is_header = |name: &&String| name.ends_with(".h") || name.ends_with(".hpp");
    if let Some(name) = config.judge_extra_files.iter().find(|name| !is_header(name)) {
        return Err(ConfigError::UnsupportedValue("judge_extra_files", name.clone()));
    }
    if config.validator.is_some() {
        builder.notes.push("`validator` is not run, because Hydro applies it only to hacks".into());
    }
    match config.kind.as_deref().unwrap_or("default") {
        "default" => {
            let stem = config.filename.as_ref().filter(|stem| !stem.is_empty());
            builder.set_named_files("filename", ["in", "out"].map(|suffix| Some(format!("{}.{suffix}", stem?))))?;
            builder.problem.checker = read_checker(config, builder)?;
        }
        // Hydro runs no checker after an interactor.
        "interactive" => {
            let name = config.interactor.as_ref().ok_or(ConfigError::MissingKey("interactor"))?.get_name();
            builder.problem.channel = Channel::Interactor(builder.create_program(name, Protocol::Testlib)?);
        }
        kind => return Err(ConfigError::UnsupportedValue("type", kind.into())),
    }
    Ok(())
}

fn read_checker(config: &Config, builder: &ProblemBuilder) -> Result<Checker> {
    let tokens = Comparison::default();
    let protocol = match config.checker_type.as_deref().unwrap_or("default") {
        kind @ ("default" | "strict") => {
            return Ok(Checker::Compare(Comparison { compare_lines: true, exact: kind == "strict", ..tokens }));
        }
        "testlib" => Protocol::Testlib,
        "kattis" => Protocol::Icpc,
        kind => return Err(ConfigError::UnsupportedValue("checker_type", kind.into())),
    };
    let with_tolerance =
        |tolerance| Comparison { absolute_tolerance: Some(tolerance), relative_tolerance: Some(tolerance), ..tokens };
    // A name without a dot selects one of testlib's standard checkers.
    Ok(Checker::Compare(match config.checker.as_ref().ok_or(ConfigError::MissingKey("checker"))?.get_name() {
        name if name.contains('.') => return builder.create_program(name, protocol).map(Checker::Program),
        "wcmp" | "ncmp" => tokens,
        "yesno" | "nyesno" => Comparison { ignore_case: true, ..tokens },
        "rcmp4" => with_tolerance(1e-4),
        "rcmp6" => with_tolerance(1e-6),
        "rcmp9" => with_tolerance(1e-9),
        name => return Err(ConfigError::UnsupportedValue("checker", name.into())),
    }))
}

/// Assigns cases by their names: `a2-1.in` is in the subtask 2, which must pass as a whole, and `a1.in` in subtask 1.
fn add_implicit_cases(subtasks: &mut Vec<Subtask>, cases: &Cases) {
    let pattern = Regex::new(r"^[\w.-]*?(?:(\d*)[-_])?\d+$|^\d+[-_]").expect("the pattern is valid");
    subtasks.retain(|subtask| subtask.id.is_some());
    for case in &cases.list {
        let name = case.name();
        let (Some(captures), Some(answer_path)) = (pattern.captures(&name), cases.get_answer_paths(case).next()) else {
            continue;
        };
        let explicit_id: Option<u64> = captures.get(1).and_then(|digits| digits.as_str().parse().ok());
        let id = explicit_id.or(Some(1));
        let index = subtasks.iter().position(|subtask| subtask.id == id).unwrap_or_else(|| {
            let kind = Some(if explicit_id.is_some() { "min" } else { "sum" }.into());
            subtasks.push(Subtask { id, kind, ..Subtask::default() });
            subtasks.len() - 1
        });
        let [input, output] = [cases.get_input_path(case), answer_path]
            .map(|path| path.strip_prefix(&cases.directory).unwrap_or(&path).to_string_lossy().into_owned());
        subtasks[index].cases.push(Case { input, output: Some(output), ..Case::default() });
    }
}

fn read_subtasks(config: &Config, builder: &mut ProblemBuilder) -> Result<()> {
    let mut subtasks = Vec::from_iter(&config.subtasks);
    if subtasks.iter().all(|subtask| subtask.id.is_some()) {
        subtasks.sort_by_key(|subtask| subtask.id);
    }
    let scores = distribute_score(100.0, subtasks.iter().map(|subtask| subtask.score).collect());
    let (mut groups, mut times, mut memory_sizes) = (Vec::new(), Vec::new(), Vec::new());
    for ((subtask, score), default_id) in subtasks.into_iter().zip(scores).zip(1..) {
        let explicit_scores: Vec<f64> = subtask.cases.iter().map(|case| case.score).collect();
        let bundle_score = match subtask.kind.as_deref().unwrap_or("min") {
            "min" => Some(explicit_scores.iter().copied().filter(|&score| score != 0.0).fold(score, f64::min)),
            "sum" => None,
            kind => return Err(ConfigError::UnsupportedValue("subtasks.type", kind.into())),
        };
        let mut cases = Vec::new();
        for (case, case_score) in subtask.cases.iter().zip(distribute_score(score, explicit_scores)) {
            let answer_name = case.output.as_deref().filter(|name| !["", "/dev/null"].contains(name));
            let answer_path = answer_name.map(|name| builder.resolve_file(name)).transpose()?;
            cases.push((builder.add_case(&builder.resolve_file(&case.input)?, answer_path.as_deref())?, case_score));
            let time = [&case.time, &subtask.time, &config.time].into_iter().flatten().next();
            times.push(time.map_or(Ok(1000.0), |time| time.convert_units("time", TIME_UNITS))?.round());
            let memory = [&case.memory, &subtask.memory, &config.memory].into_iter().flatten().next();
            let mebibytes = memory.map_or(Ok(256.0), |memory| memory.convert_units("memory", MEMORY_UNITS))?;
            memory_sizes.push(mebibytes.ceil() * f64::from(1 << 20));
        }
        let dependencies = subtask.dependencies.iter().map(u64::to_string).collect();
        groups.push(ScoredGroup {
            name: subtask.id.unwrap_or(default_id).to_string(),
            bundle_score,
            cases,
            dependencies,
        });
    }
    builder.set_time_limit("time", &times)?;
    builder.set_memory_limit("memory", &memory_sizes)?;
    builder.set_scoring(&groups, "if")
}

/// Replaces each 0 in `scores` with a whole share of what remains of `total`. The last ones get the remainder.
fn distribute_score(total: f64, mut scores: Vec<f64>) -> Vec<f64> {
    let remaining_score = (total - scores.iter().sum::<f64>()).max(0.0);
    let unset_count = scores.iter().filter(|&&score| score == 0.0).count() as f64;
    for (score, index) in scores.iter_mut().filter(|score| **score == 0.0).zip(0..) {
        let has_extra_point = f64::from(index) >= unset_count - remaining_score % unset_count;
        *score = (remaining_score / unset_count).floor() + f64::from(has_extra_point);
    }
    scores
}
