//! Writes the report as JSON. The schema is stable: fields may be added, but never changed or removed.

use std::borrow::Cow;
use std::io::{self, Write};

use common::message::Message;
use common::verdict::Verdict;
use harness::judging::{CaseResult, Failure, Score, SubtaskResult};
use serde::{Serialize, Serializer};
use stress::{
    Correlation, Counterexample, ErrorPattern, FailureFrequency, GrowthRate, Measurement, SearchStats, ShrinkStatus,
    TimingAnalysis,
};
use submissions::SkippedFile;

use crate::messages;
use crate::model::{Report, ReportKind, Solution, to_milliseconds};

pub fn write_json(report: &Report, writer: &mut impl Write) -> io::Result<()> {
    let mut solutions: Vec<_> = report.solutions.iter().map(|solution| SolutionJson::new(report, solution)).collect();
    for (solution, verification) in solutions.iter_mut().zip(&report.verifications) {
        solution.as_declared = Some(verification.is_ok());
        solution.mismatch = verification.as_ref().err().map(ToString::to_string);
    }
    let seed = if let ReportKind::Stress { seed } = report.kind { Some(seed) } else { None };
    let groups = report.class.group_duplicates().into_iter();
    let duplicate_groups = groups.map(|group| group.into_iter().map(|metadata| &*metadata.name).collect()).collect();
    let json = ReportJson { version: 1, seed, solutions, skipped_files: &report.skipped_files, duplicate_groups };
    serde_json::to_writer_pretty(&mut *writer, &json)?;
    writeln!(writer)
}

#[derive(Serialize)]
struct ReportJson<'a> {
    version: u32,
    seed: Option<u64>,
    solutions: Vec<SolutionJson<'a>>,
    #[serde(rename = "passed_over")]
    skipped_files: &'a [SkippedFile],
    #[serde(rename = "identical")]
    duplicate_groups: Vec<Vec<&'a str>>,
}

#[derive(Serialize)]
struct SolutionJson<'a> {
    name: &'a str,
    files: &'a [String],
    language: Option<&'a str>,
    standard: Option<&'a str>,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    as_declared: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mismatch: Option<String>,
    score: Option<Score>,
    passed: usize,
    total: usize,
    message: Option<&'a Message>,
    time_limit_ms: Option<f64>,
    memory_limit_kib: Option<u64>,
    warnings: &'a [Message],
    notes: &'a [String],
    subtasks: Vec<SubtaskJson<'a>>,
    cases: CasesJson<'a>,
    counterexample: Option<CounterexampleJson<'a>>,
    counterexamples: Vec<CounterexampleJson<'a>>,
    #[serde(rename = "coverage")]
    search_stats: Option<&'a SearchStats>,
}

#[derive(Serialize)]
struct SubtaskJson<'a> {
    name: &'a str,
    full_score: Score,
    #[serde(flatten)]
    result: &'a SubtaskResult,
}

impl<'a> SolutionJson<'a> {
    fn new(report: &'a Report, solution: &'a Solution) -> Self {
        let result = &solution.result;
        let subtasks = report.subtasks.iter().zip(&result.subtasks).map(|(subtask, subtask_result)| SubtaskJson {
            name: &subtask.name,
            full_score: Score::from_points(subtask.score),
            result: subtask_result,
        });
        Self {
            name: &solution.name,
            language: solution.language.as_deref(),
            standard: solution.standard.as_deref(),
            files: &solution.files,
            verdict: result.verdict,
            as_declared: None,
            mismatch: None,
            score: result.score,
            passed: result.passed_count,
            total: result.case_count,
            message: result.build_failure.as_ref().map(|build_failure| &build_failure.message),
            time_limit_ms: solution.limits.map(|limits| to_milliseconds(limits.cpu_time)),
            memory_limit_kib: solution.limits.map(|limits| limits.memory_bytes >> 10),
            cases: CasesJson(report, solution),
            warnings: if result.verdict == Verdict::Accepted { &[] } else { &solution.warnings },
            notes: &solution.notes,
            subtasks: subtasks.collect(),
            counterexample: solution.findings.counterexamples.first().map(CounterexampleJson::new),
            counterexamples: solution.findings.counterexamples.iter().map(CounterexampleJson::new).collect(),
            search_stats: solution.findings.search_stats.as_ref(),
        }
    }
}

/// Streams the case results without collecting them, since there may be millions.
struct CasesJson<'a>(&'a Report, &'a Solution);

impl Serialize for CasesJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(report, Solution { result, .. }) = self;
        serializer.collect_seq(result.results.iter().map(|&CaseResult { case_index, verdict, credit, usage }| {
            CaseJson {
                name: &report.case_names[case_index],
                verdict,
                credit,
                cpu_ms: to_milliseconds(usage.cpu_time),
                wall_ms: to_milliseconds(usage.wall_time),
                memory_kib: usage.memory_bytes >> 10,
                failure: result.failures.get(&case_index).map(FailureJson::new),
            }
        }))
    }
}

#[derive(Serialize)]
struct CaseJson<'a> {
    name: &'a str,
    verdict: Verdict,
    credit: f64,
    cpu_ms: f64,
    wall_ms: f64,
    memory_kib: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<FailureJson<'a>>,
}

#[derive(Serialize)]
struct FailureJson<'a> {
    reason: Message,
    expected: &'a str,
    #[serde(rename = "found")]
    actual: &'a str,
    stderr: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dialogue: Vec<String>,
}

impl<'a> FailureJson<'a> {
    fn new(failure: &'a Failure) -> Self {
        let Failure { expected, actual, stderr, .. } = failure;
        let (reason, transcript) = (messages::describe_cause(failure), messages::format_transcript(failure).collect());
        Self { reason, expected, actual, stderr, dialogue: transcript }
    }
}

#[derive(Serialize)]
struct CounterexampleJson<'a> {
    input: Cow<'a, str>,
    expected: Cow<'a, str>,
    output: Cow<'a, str>,
    verdict: Verdict,
    reason: Message,
    stderr: &'a str,
    #[serde(rename = "shrinking")]
    shrink_status: ShrinkStatus,
    deterministic: bool,
    #[serde(rename = "pattern")]
    correlation: Option<&'a Correlation>,
    crash_site: Option<String>,
    saved_as: Option<&'a str>,
    file: Option<&'a str>,
    has_answer: bool,
    repeatable: bool,
    shrink_runs: usize,
    frequency: FailureFrequency,
    #[serde(rename = "habit")]
    error_pattern: Option<&'a ErrorPattern>,
    timing: Option<TimingJson<'a>>,
}

impl<'a> CounterexampleJson<'a> {
    fn new(counterexample: &'a Counterexample) -> Self {
        Self {
            input: String::from_utf8_lossy(&counterexample.test.input),
            expected: String::from_utf8_lossy(&counterexample.test.answer),
            output: String::from_utf8_lossy(&counterexample.output),
            verdict: counterexample.verdict,
            reason: messages::describe_cause(&counterexample.failure),
            stderr: &counterexample.failure.stderr,
            shrink_status: counterexample.shrink_status,
            deterministic: counterexample.is_deterministic,
            correlation: counterexample.correlation.as_ref(),
            crash_site: counterexample.crash_site.as_ref().map(ToString::to_string),
            saved_as: counterexample.case_path.as_deref(),
            file: counterexample.input_path.as_deref(),
            has_answer: counterexample.has_answer,
            repeatable: counterexample.can_regenerate,
            shrink_runs: counterexample.shrink_run_count,
            frequency: counterexample.frequency,
            error_pattern: counterexample.error_pattern.as_ref(),
            timing: counterexample.timing.as_ref().map(TimingJson::new),
        }
    }
}

#[derive(Serialize)]
struct TimingJson<'a> {
    #[serde(rename = "allowed_ms")]
    limit_ms: f64,
    #[serde(rename = "needs_ms")]
    rerun_ms: Option<f64>,
    #[serde(rename = "smaller")]
    measurements: Vec<MeasurementJson<'a>>,
    growth: Option<GrowthRate>,
}

#[derive(Serialize)]
struct MeasurementJson<'a> {
    size: &'a str,
    cpu_ms: f64,
}

impl<'a> TimingJson<'a> {
    fn new(timing: &'a TimingAnalysis) -> Self {
        let to_json = |Measurement { size_description: size, cpu_time }: &'a _| MeasurementJson {
            size,
            cpu_ms: to_milliseconds(*cpu_time),
        };
        let (limit_ms, rerun_ms) = (to_milliseconds(timing.cpu_limit), timing.cpu_time.map(to_milliseconds));
        let measurements = timing.measurements.iter().map(to_json).collect();
        Self { limit_ms, rerun_ms, measurements, growth: timing.growth }
    }
}
