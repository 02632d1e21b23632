//! Hydro's import format.

use std::collections::BTreeMap;
use std::time::Duration;

use common::text;
use harness::problem::subtasks::Scoring;
use serde::{Serialize, Serializer};

use super::archive::Archive;
use super::context::ExportContext;
use super::subtasks::{ExportedSubtask, collect_subtasks, format_case_number};
use crate::error::Result;
use crate::foreign::HYDRO_LANGUAGES;

/// Hydro's default limits. Hydro cancels judging for a problem that exceeds them.
const MAX_CASES: usize = 100;
const MAX_TOTAL_TIME: Duration = Duration::from_secs(60);
const MAX_MEMORY: u64 = 512 << 20;
/// Hydro treats a score of 0 as unset, and rounds a total down to hundredths, which removes this score.
const NEGLIGIBLE_SCORE: f64 = 1e-9;

#[derive(Default, Serialize)]
struct Config {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    time: String,
    memory: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    time_limit_rate: BTreeMap<&'static str, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    filename: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checker_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checker: Option<Program>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interactor: Option<Program>,
    subtasks: Vec<Subtask>,
}

#[derive(Serialize)]
struct Program {
    file: String,
    lang: &'static str,
}

#[derive(Serialize)]
struct Subtask {
    id: usize,
    #[serde(serialize_with = "serialize_score")]
    score: f64,
    #[serde(rename = "type")]
    kind: &'static str,
    cases: Vec<Case>,
}

#[derive(Serialize)]
struct Case {
    input: String,
    output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
}

fn serialize_score<S: Serializer>(score: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if score.fract() == 0.0 { serializer.serialize_u64(*score as u64) } else { serializer.serialize_f64(*score) }
}

/// Returns `None` if the run count exceeds `MAX_CASES`.
pub fn compute_max_time_limit(subtasks: &[ExportedSubtask]) -> Option<Duration> {
    // A case counts once for each subtask that contains it.
    let run_count: usize = subtasks.iter().map(|subtask| subtask.cases.len()).sum();
    let milliseconds = MAX_TOTAL_TIME.as_millis() as u64 / run_count as u64;
    (run_count <= MAX_CASES).then(|| Duration::from_millis(milliseconds / 50 * 50))
}

pub fn write_package(context: &mut ExportContext, archive: &mut Archive) -> Result<()> {
    let titles: Vec<&str> = context.statements.iter().map(|statement| &*statement.title).collect();
    let title = if titles.len() > 1 { titles.join(" / ") } else { context.title.clone() };
    archive.add_yaml("problem.yaml", &BTreeMap::from([("title", title)]))?;
    write_statements(context, archive)?;

    let milliseconds = context.limits.cpu_time.as_millis();
    let (amount, unit) =
        if milliseconds.is_multiple_of(1000) { (milliseconds / 1000, "s") } else { (milliseconds, "ms") };
    let mut config = Config {
        time: format!("{amount}{unit}"),
        memory: format!("{}m", context.limits.memory_bytes.div_ceil(1 << 20)),
        subtasks: write_cases(context, archive)?,
        ..Config::default()
    };
    apply_judge_limits(context, &mut config);
    write_checker(context, archive, &mut config)?;
    let [input, output] = context.get_problem().get_named_files();
    let stem = input.and_then(|name| name.strip_suffix(".in"));
    if stem.is_some() && stem == output.and_then(|name| name.strip_suffix(".out")) {
        config.filename = stem.map(Into::into);
    } else {
        context.reject_named_files("Hydro supports only NAME.in with NAME.out")?;
    }
    archive.add_yaml("testdata/config.yaml", &config)
}

fn write_statements(context: &mut ExportContext, archive: &mut Archive) -> Result<()> {
    let samples = if context.get_problem().get_interactor().is_some() { Vec::new() } else { context.load_samples()? };
    let mut has_statement = false;
    for statement in &context.statements {
        let stem = format!("problem_{}", statement.language.replace('-', "_"));
        if let Some(pdf) = statement.get_pdf() {
            archive.add_file(&format!("{stem}.md"), "@[PDF](file://problem.pdf)\n")?;
            archive.add_file("additional_file/problem.pdf", pdf)?;
        } else if let Some(mut markdown) = statement.markdown.clone() {
            for (name, bytes) in &statement.images {
                archive.add_file(&format!("additional_file/{name}"), bytes)?;
                markdown = markdown.replace(&format!("]({name}"), &format!("](file://{name}"));
            }
            let has_samples = markdown.contains("```input");
            for (sample, number) in samples.iter().zip(1..).filter(|_| !has_samples) {
                for (kind, bytes) in [("input", &sample.input), ("output", &sample.answer)] {
                    let text = String::from_utf8_lossy(bytes.trim_ascii_end());
                    let fence = "`".repeat(3 + if text.contains("```") { text.matches('`').count() } else { 0 });
                    markdown += &format!("\n{fence}{kind}{number}\n{text}\n{fence}\n");
                }
            }
            archive.add_file(&format!("{stem}.md"), markdown)?;
        } else {
            continue;
        }
        has_statement = true;
    }
    if context.statements.is_empty() {
        context.add_hint("the problem has no statement; pass --statement FILE");
    } else if !has_statement {
        context.add_omission("the statement, which must be Markdown or PDF");
    }
    Ok(())
}

fn write_cases(context: &mut ExportContext, archive: &mut Archive) -> Result<Vec<Subtask>> {
    let case_count = context.data.cases.list.len();
    for case_index in 0..case_count {
        let stem = format!("testdata/{}", format_case_number(case_index, case_count));
        archive.add_case(&stem, "out", &context.load_test(case_index)?)?;
    }
    let subtasks = collect_subtasks(context.data);
    // Hydro distributes the remainder of 100 points among zero-score subtasks.
    let has_remainder = subtasks.iter().map(|subtask| subtask.score).sum::<f64>() < 100.0;
    let to_subtask = |(subtask, id): (&ExportedSubtask, usize)| {
        let is_sum = subtask.scoring == Scoring::Each;
        let score = if has_remainder { subtask.score.max(NEGLIGIBLE_SCORE) } else { subtask.score };
        // Hydro's own shares are whole numbers. Rounding up makes the shares add up to at least `score`.
        let share = score / subtask.cases.len() as f64;
        let case_score = (is_sum && share.fract() != 0.0).then(|| (share * 1e10).ceil() / 1e10);
        let to_case = |&case_index: &usize| {
            let number = format_case_number(case_index, case_count);
            Case { input: format!("{number}.in"), output: format!("{number}.out"), score: case_score }
        };
        let cases = subtask.cases.iter().map(to_case).collect();
        Subtask { id, score, kind: if is_sum { "sum" } else { "min" }, cases }
    };
    Ok(subtasks.iter().zip(1..).map(to_subtask).collect())
}

/// Writes each language's time multiplier, and returns the largest. Hydro applies it before checking `MAX_TOTAL_TIME`.
fn write_time_factors(context: &mut ExportContext, total_time: Duration, config: &mut Config) -> f64 {
    let max_factor = (MAX_TOTAL_TIME.div_duration_f64(total_time) * 8.0).floor() / 8.0;
    let (problem, mut reduced_names, mut largest_factor) = (context.get_problem(), Vec::new(), 1.0);
    for (name, id, default_factor) in HYDRO_LANGUAGES {
        let language = context.builder.languages().iter().find(|language| language.name == name);
        let own_factor = language.and_then(|language| language.time_factor).filter(|_| problem.has_time_multipliers);
        let imported_factor = problem.time_factors.get(name).filter(|_| !problem.has_time_multipliers);
        let mut factor = own_factor.or(imported_factor.copied()).unwrap_or(1.0);
        if context.has_default_time_limit && (1.0..factor).contains(&max_factor) {
            factor = max_factor;
            reduced_names.push(name);
        }
        largest_factor = factor.max(largest_factor);
        config.time_limit_rate.extend((factor != default_factor).then_some((id, factor)));
    }
    if !reduced_names.is_empty() {
        let (names, limit) =
            (reduced_names.join(", "), text::format_duration(context.limits.cpu_time.mul_f64(max_factor)));
        context.add_hint(format!("the time limit is {limit} in {names}, because more would exceed 60 s in total"));
    }
    largest_factor
}

fn apply_judge_limits(context: &mut ExportContext, config: &mut Config) {
    let run_count: usize = config.subtasks.iter().map(|subtask| subtask.cases.len()).sum();
    let (total_time, memory_bytes) = (context.limits.cpu_time.mul_f64(run_count as f64), context.limits.memory_bytes);
    let max_total_time = total_time.mul_f64(write_time_factors(context, total_time, config));
    let settings = [
        (run_count > MAX_CASES).then(|| format!("testcases_max to {run_count}")),
        (max_total_time > MAX_TOTAL_TIME)
            .then(|| format!("total_time_limit to {}", max_total_time.as_secs_f64().ceil())),
        (memory_bytes > MAX_MEMORY).then(|| format!("memoryMax to {}m", memory_bytes.div_ceil(1 << 20))),
    ];
    let settings: Vec<String> = settings.into_iter().flatten().collect();
    if !settings.is_empty() {
        context.add_hint(format!(
            "Hydro's default limits reject {} at {} in the slowest language and {}; in hydrojudge's settings, raise {}",
            text::format_count(run_count, "case"),
            text::format_duration(max_total_time / run_count as u32),
            text::format_size(memory_bytes),
            settings.join(" and ")
        ));
    }
}

fn write_checker(context: &mut ExportContext, archive: &mut Archive, config: &mut Config) -> Result<()> {
    let program = context.adapt_testlib_checker()?;
    let is_interactive = context.get_problem().get_interactor().is_some();
    let (extension, lang) = match &*program.language {
        "cpp" => {
            let standard_index = context.select_standard(&program, &["c++17", "c++14", "c++20"])?;
            ("cc", ["cc.cc17o2", "cc.cc14o2", "cc.cc20o2"][standard_index])
        }
        "c" => context.select_standard(&program, &["c99"]).map(|_| ("c", "c"))?,
        _ => ("py", "py.py3"),
    };
    let file = format!("{}.{extension}", if is_interactive { "interactor" } else { "checker" });
    archive.add_file(&format!("testdata/{file}"), &program.files[0].1)?;
    if is_interactive {
        (config.kind, config.interactor) = (Some("interactive"), Some(Program { file, lang }));
    } else {
        (config.checker_type, config.checker) = (Some("testlib"), Some(Program { file, lang }));
    }
    Ok(())
}
