//! Writes the legacy ICPC problem package, for Kattis or DOMjudge.

use common::text;
use harness::problem::compare::Comparison;
use harness::problem::subtasks::Scoring;
use harness::problem::{Protocol, Role, TestCase};
use serde::Serialize;

use super::Format;
use super::archive::Archive;
use super::context::ExportContext;
use super::programs::ExportedProgram;
use super::subtasks::{ExportedSubtask, collect_subtasks, format_case_number};
use crate::error::Result;

/// The languages that DOMjudge enables by default.
const DOMJUDGE_LANGUAGES: [&str; 4] = ["c", "cpp", "java", "python"];

#[derive(Serialize)]
struct Metadata {
    name: String,
    uuid: String,
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    license: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rights_owner: Option<&'static str>,
    validation: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    validator_flags: String,
    limits: Limits,
}

/// Both limits are in MiB.
#[derive(Serialize)]
struct Limits {
    memory: u64,
    output: u64,
}

#[derive(Serialize)]
struct Grading {
    on_reject: &'static str,
    grader_flags: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    accept_score: Option<f64>,
    range: String,
}

/// The format has no time limit key, so this writes `.timelimit`, which most tools other than Kattis read.
pub fn write_package(context: &mut ExportContext, archive: &mut Archive) -> Result<()> {
    write_common_files(context, archive, Format::Icpc)?;
    if context.statements.first().is_some_and(|statement| statement.latex.is_none() && statement.get_pdf().is_none()) {
        context.add_omission("the statement, which must be Markdown, LaTeX or PDF");
    }
    archive.add_file(".timelimit", format!("{}\n", context.limits.cpu_time.as_secs_f64()))
}

/// Adds `domjudge-problem.ini` and `problem.*`; without them DOMjudge uses 10 s and shows no statement.
pub fn write_for_domjudge(context: &mut ExportContext, archive: &mut Archive) -> Result<()> {
    let has_subdirectory = |program: &mut ExportedProgram| program.has_subdirectory();
    if context.accepted_solution.take_if(has_subdirectory).is_some() {
        context.add_omission("the accepted solution, because DOMjudge ignores a solution's subdirectories");
    }
    write_common_files(context, archive, Format::Domjudge)?;
    if !context.get_problem().subtasks.is_empty() {
        context.add_hint("scores require DOMjudge 10 or later");
    }
    if let Some(main_statement) = context.statements.first() {
        let texts: Vec<String> = context.statements.iter().map(|statement| statement.to_plain_text()).collect();
        match &main_statement.document {
            Some((extension, bytes)) => archive.add_file(&format!("problem.{extension}"), bytes)?,
            None => archive.add_file("problem.txt", texts.join("\n\n"))?,
        }
    }
    if let Some(ExportedProgram { language, .. }) = &context.accepted_solution
        && !DOMJUDGE_LANGUAGES.contains(&&**language)
    {
        context.add_hint(format!("DOMjudge skips the accepted solution until {language} is enabled"));
    }
    archive.add_file("domjudge-problem.ini", format!("timelimit = {}\n", context.limits.cpu_time.as_secs_f64()))
}

fn write_common_files(context: &mut ExportContext, archive: &mut Archive, format: Format) -> Result<()> {
    let problem = context.get_problem();
    let (uuid, max_answer_bytes) = write_cases(context, archive, format)?;
    write_statements(context, archive)?;
    write_input_validators(context, archive)?;
    match &context.accepted_solution {
        Some(solution) if solution.files.len() == 1 => solution.add_to_archive("submissions/accepted", archive)?,
        Some(solution) => {
            // DOMjudge finds a multi-file solution by its directory's entry, and starts the file that follows it.
            archive.add_directory("submissions/accepted/model")?;
            solution.add_to_archive("submissions/accepted/model", archive)?;
        }
        None => context.add_hint("the judge requires an accepted solution; pass --oracle SOURCE"),
    }

    let check_support = if format == Format::Domjudge { check_domjudge_support } else { |_: &_| Ok(()) };
    let (validation, flags) = match context.adapt_checker(Protocol::Icpc, check_support)? {
        Some(validator) => {
            if validator.has_linked_sources && matches!(&*validator.language, "c" | "cpp") {
                let standards = if validator.language == "c" { ["c17", "c23"] } else { ["c++17", "c++20"] };
                context.select_standard(&validator, &standards)?;
            }
            validator.add_to_archive("output_validators/validator", archive)?;
            if format == Format::Domjudge && validator.language == "python" && validator.files.len() > 1 {
                // Without a `run` script, DOMjudge starts whichever Python file it lists first.
                let entry_name = text::quote_string(&validator.files[0].0);
                let script = format!("#!/bin/sh\nexec python3 \"${{0%/*}}\"/{entry_name} \"$@\"\n");
                archive.add_script("output_validators/validator/run", &script)?;
            }
            let args = problem.get_interactor().or(problem.get_checker()).map(|spec| spec.args.clone());
            (if problem.get_interactor().is_some() { "custom interactive" } else { "custom" }, args.unwrap_or_default())
        }
        None => ("default", format_validator_flags(context.get_comparison().unwrap_or_default())),
    };
    let output_limit = problem.output_limit.unwrap_or(context.limits.output_bytes.max(2 * max_answer_bytes));
    let [memory, output] = [context.limits.memory_bytes, output_limit].map(|bytes| bytes.div_ceil(1 << 20));
    let metadata = Metadata {
        name: context.title.clone(),
        uuid: uuid.to_string(),
        kind: if problem.subtasks.is_empty() { "pass-fail" } else { "scoring" },
        license: context.rights_owner.and(Some("educational")),
        rights_owner: context.rights_owner,
        validation,
        validator_flags: flags.join(" "),
        limits: Limits { memory, output },
    };
    archive.add_yaml("problem.yaml", &metadata)
}

/// DOMjudge flattens the validator's directory, and builds one source file that it selects by extension.
fn check_domjudge_support(validator: &ExportedProgram) -> Result<(), &'static str> {
    match &*validator.language {
        _ if validator.has_subdirectory() => Err("DOMjudge does not keep a validator's subdirectories"),
        "c" | "cpp" | "python" => Ok(()),
        "java" if validator.files.len() == 1 => Ok(()),
        _ => Err("DOMjudge builds only C, C++, Python or a single Java file"),
    }
}

fn format_validator_flags(comparison: Comparison) -> Vec<String> {
    let Comparison { exact, ignore_case, absolute_tolerance, relative_tolerance, .. } = comparison;
    let flags = [
        (!ignore_case).then(|| "case_sensitive".into()),
        exact.then(|| "space_change_sensitive".into()),
        absolute_tolerance.map(|tolerance| format!("float_absolute_tolerance {tolerance:e}")),
        relative_tolerance.map(|tolerance| format!("float_relative_tolerance {tolerance:e}")),
    ];
    flags.into_iter().flatten().collect()
}

/// Returns a UUID hashed from the cases, and the maximum answer size in bytes.
fn write_cases(context: &mut ExportContext, archive: &mut Archive, format: Format) -> Result<(uuid::Uuid, u64)> {
    let (mut hasher, mut max_answer_bytes) = (blake3::Hasher::new(), 0);
    let mut add_case = |archive: &mut Archive, stem: String, test: &TestCase| {
        hasher.update(&test.input).update(&test.answer);
        max_answer_bytes = max_answer_bytes.max(test.answer.len() as u64);
        archive.add_case(&format!("data/{stem}"), "ans", test)
    };
    let samples = context.load_samples()?;
    for (index, sample) in samples.iter().enumerate() {
        add_case(archive, format!("sample/{}", format_case_number(index, samples.len())), sample)?;
    }
    if samples.is_empty() {
        context.add_hint("the package has no samples; start a case name with `sample` to add one");
    }

    let (subtasks, case_count) = (collect_subtasks(context.data), context.data.cases.list.len());
    let is_scored = !context.get_problem().subtasks.is_empty();
    for (index, subtask) in subtasks.iter().enumerate() {
        let name = subtask.name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let group = format!("secret/{}-{name:.40}", format_case_number(index, subtasks.len()));
        let directory = if is_scored { &group } else { "secret" };
        // DOMjudge awards `accept_score` once per group, so each case that scores separately is a subgroup.
        let has_subgroups =
            format == Format::Domjudge && is_scored && subtask.scoring != Scoring::All && subtask.score > 0.0;
        let mut written_count = 0;
        for &case_index in &subtask.cases {
            let test = context.load_test(case_index)?;
            let is_only_secret_case = !is_scored && written_count == 0 && case_index + 1 == case_count;
            // Samples are judged too, and `verifyproblem` warns about duplicate cases.
            if is_scored && subtask.score > 0.0 || !samples.contains(&test) || is_only_secret_case {
                let number = format_case_number(case_index, case_count);
                let mut stem = format!("{directory}/{number}");
                if has_subgroups {
                    let grading = create_grading(compute_case_score(subtask, written_count), Scoring::All, 1);
                    archive.add_yaml(&format!("data/{stem}/testdata.yaml"), &grading)?;
                    stem = format!("{stem}/{number}");
                }
                add_case(archive, stem, &test)?;
                written_count += 1;
            }
        }
        if is_scored && written_count > 0 {
            let mut grading = create_grading(subtask.score, subtask.scoring, subtask.cases.len());
            grading.accept_score.take_if(|_| has_subgroups);
            archive.add_yaml(&format!("data/{directory}/testdata.yaml"), &grading)?;
        }
    }
    if is_scored {
        write_root_grading(subtasks.iter().map(|subtask| subtask.score).sum(), !samples.is_empty(), archive)?;
    }
    let mut uuid_bytes = [0; 16];
    hasher.finalize_xof().fill(&mut uuid_bytes);
    Ok((uuid::Builder::from_custom_bytes(uuid_bytes).into_uuid(), max_answer_bytes))
}

/// Returns the share of the case at `index`, rounded to DOMjudge's 9 decimals so that the shares add up exactly.
fn compute_case_score(subtask: &ExportedSubtask, index: usize) -> f64 {
    let compute_prefix_sum = |count: usize| (subtask.score * 1e9 * count as f64 / subtask.cases.len() as f64).round();
    (compute_prefix_sum(index + 1) - compute_prefix_sum(index)) / 1e9
}

fn create_grading(score: f64, scoring: Scoring, case_count: usize) -> Grading {
    let (on_reject, grader_flags, case_score) = match scoring {
        Scoring::All => ("break", "min", score),
        Scoring::Each | Scoring::Sum => ("continue", "sum accept_if_any_accepted", score / case_count as f64),
    };
    Grading { on_reject, grader_flags, accept_score: Some(case_score), range: format!("0 {score}") }
}

fn write_root_grading(total_score: f64, has_samples: bool, archive: &mut Archive) -> Result<()> {
    let range = format!("0 {total_score}");
    let create_group_grading =
        |grader_flags| Grading { on_reject: "continue", grader_flags, accept_score: None, range: range.clone() };
    archive.add_yaml("data/testdata.yaml", &create_group_grading("ignore_sample"))?;
    if has_samples {
        let sample_grading = Grading { accept_score: Some(0.0), ..create_group_grading("first_error") };
        archive.add_yaml("data/sample/testdata.yaml", &sample_grading)?;
    }
    archive.add_yaml("data/secret/testdata.yaml", &create_group_grading("first_error accept_if_any_accepted"))
}

fn write_statements(context: &mut ExportContext, archive: &mut Archive) -> Result<()> {
    for statement in &context.statements {
        let stem = format!("problem_statement/problem.{}", statement.language);
        match (&statement.latex, statement.get_pdf()) {
            (Some(latex), _) => archive.add_file(&format!("{stem}.tex"), latex)?,
            (_, Some(pdf)) => archive.add_file(&format!("{stem}.pdf"), pdf)?,
            _ => {}
        }
        for (name, bytes) in &statement.images {
            archive.add_file(&format!("problem_statement/{name}"), bytes)?;
        }
    }
    if context.statements.is_empty() {
        context.add_hint("the judge requires a statement; pass --statement FILE");
    }
    Ok(())
}

fn write_input_validators(context: &mut ExportContext, archive: &mut Archive) -> Result<()> {
    let problem = context.get_problem();
    if let Some(program) = &context.checktestdata {
        archive.add_file("input_validators/validate.ctd", program)?;
    }
    for (index, validator) in problem.validators.iter().enumerate() {
        let path = text::format_path(&validator.path);
        let program = ExportedProgram::adapt_to_protocol(
            Protocol::Icpc,
            Role::Validator,
            validator,
            context.data.jury,
            context.builder.languages(),
        );
        match program.unwrap_or(Err("it cannot be read")) {
            Ok(_) if !validator.args.is_empty() => {
                context.add_omission(format!("the validator {path}, because it takes arguments"))
            }
            Ok(program) => program.add_to_archive(&format!("input_validators/validator{}", index + 1), archive)?,
            Err(reason) => context.add_omission(format!("the validator {path}, because {reason}")),
        }
    }
    if context.checktestdata.is_none() && problem.validators.is_empty() {
        context.add_hint("verifyproblem requires an input validator; pass --input-format or --validator");
    }
    Ok(())
}
