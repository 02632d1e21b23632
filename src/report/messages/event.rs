//! The text of stages and notices.

use common::event::{Notice, Stage};
use common::text::{format_count, format_duration, format_error, format_path, format_size};

pub fn describe_stage(stage: &Stage) -> String {
    match stage {
        Stage::Building => "building".into(),
        Stage::CheckingCases => "checking the cases".into(),
        Stage::GeneratingCases => "generating the cases".into(),
        Stage::Judging { solution_count, case_count } => {
            format!("judging {} on {}", format_count(*solution_count, "solution"), format_count(*case_count, "case"))
        }
        Stage::Searching { solution_name, seed } => format!("testing {solution_name} with seed {seed}"),
        Stage::SamplingFailures { fail_fast: true } => "measuring which inputs fail".into(),
        Stage::SamplingFailures { fail_fast: false } => "searching for other bugs".into(),
        Stage::Shrinking => "shrinking the input".into(),
        Stage::ShrinkingFailedCases => "shrinking the failing inputs".into(),
        Stage::MeasuringTime => "measuring the running time".into(),
        Stage::RunningSanitizers => "running the sanitizers".into(),
    }
}

pub fn describe_notice(notice: &Notice) -> String {
    let note = match notice {
        Notice::FailureFound { verdict, fail_fast } => {
            let next_step = if *fail_fast { "" } else { " and searching for other bugs" };
            return format!("found a failure ({verdict}); shrinking the input{next_step}");
        }
        Notice::LimitExceededOnLargeInput(verdict) => {
            return format!(
                "found a failure ({verdict}) on a large input; searching smaller inputs for other failures"
            );
        }
        Notice::SearchInterrupted { solution_name, pass_count, input_noun } => {
            let inputs = format_count(*pass_count, input_noun);
            return format!("the search is incomplete, so there is no verdict: {solution_name} had passed {inputs}");
        }
        Notice::SeedChosen(seed) => return format!("to generate the same cases again, use --seed {seed}"),
        Notice::CacheUnavailable(error) => {
            format!("builds are not cached ({error}); set XIAOHA_CACHE to a writable directory with free space")
        }
        Notice::PrecompilingLibrary { name } => format!("precompiling the {name} library, to make later builds faster"),
        Notice::ValidatorUnavailable(error) => {
            format!("continuing without an input validator: {}", format_error(&**error))
        }
        Notice::UnscoredCases { count, first_name } => {
            format!("no subtask awards points for {}, such as {first_name}", format_count(*count, "case"))
        }
        Notice::InvalidCasesSkipped { count, first_reason } => {
            format!("skipped {}, such as {first_reason}", format_count(*count, "invalid case"))
        }
        Notice::SamplingStopped(error) => format!("stopped searching for other bugs: {}", format_error(&**error)),
        Notice::SanitizersUnavailable(error) => format!("cannot run the sanitizers: {}", format_error(&**error)),
        Notice::DerivingTimeLimit => "the package has no time limit; timing its submissions once to derive one".into(),
        Notice::TimeLimitDerived { limit, slowest_solution, slowest_time } => format!(
            "the time limit is {}, because {slowest_solution} takes {} on this machine; use --time-limit to override it",
            format_duration(*limit),
            format_duration(*slowest_time)
        ),
        Notice::GeneratorIgnoresSeed => {
            "the generator ignores its seed argument, so these inputs cannot be regenerated".into()
        }
        Notice::InputsExhausted { count, requested_count } => {
            format!("found only {count} of {requested_count} distinct inputs; further seeds produced only duplicates")
        }
        Notice::CasesWithoutAnswers => {
            "no answer files are written; use --oracle PROGRAM to compute the answers".into()
        }
        Notice::PackageFeatureIgnored(description) | Notice::ClassWarning(description) => description.clone(),
        Notice::GradebookBackedUp(path) => format!(
            "the previous gradebook may have edits or scores that the new one lacks; it is saved as {}",
            format_path(path)
        ),
        Notice::ReportNotWritten(error) => format_error(&**error),
        Notice::SandboxedCommandCrashed => {
            "a sandboxed command can read only the files named on its command line; --allow-read adds more".into()
        }
        Notice::StackLimited { stack_bytes, memory_bytes } => format!(
            "the stack was limited to {}, below the memory limit of {}; raise `ulimit -Hs`",
            format_size(*stack_bytes),
            format_size(*memory_bytes)
        ),
    };
    format!("note: {note}")
}
