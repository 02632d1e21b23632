//! Derives a package's missing time limit by timing the package's submissions.

use std::fs;
use std::time::Duration;

use common::event::Notice;
use common::units;
use harness::problem::{Jury, TestData};
use harness::workers::Workers;
use package::verification::{DeclaredSubmission, DerivedTimeLimit, PROVISIONAL_TIME_LIMIT, Verifier};
use package::{Derivation, Package};
use submissions::Submission;
use toolchain::{BuildFailure, BuildOptions, Runnable};

use super::environment::BuildEnvironment;
use crate::error::Result;
use crate::problem::LoadedProblem;

/// The file in a cache entry that contains the time limit in seconds.
const CACHED_LIMIT_FILE: &str = "time_limit";

/// Returns the problem's time limit. A derived limit is measured once, and then read from the cache.
pub fn resolve_time_limit(loaded_problem: &LoadedProblem, environment: &mut BuildEnvironment) -> Result<Duration> {
    let (problem, context) = (&loaded_problem.problem, environment.cache.context().clone());
    let Some(package @ Package { derivation: Some(derivation), .. }) = &loaded_problem.package else {
        return Ok(problem.time_limit);
    };
    let cache_key = format!("time-{}", package.compute_digest(&context.cancellation)?);
    let cache_entry = environment.cache.find_entry(&cache_key);
    let cached_text = cache_entry.map(|entry| fs::read_to_string(entry.directory.join(CACHED_LIMIT_FILE)));
    if let Some(limit) = cached_text.and_then(|text| units::parse_duration(&text.ok()?).ok()) {
        return Ok(limit);
    }

    context.notify(Notice::DerivingTimeLimit);
    let mut submissions = package.load_submissions(&environment.languages)?.programs;
    package.apply_source_rules(&mut submissions, &environment.languages)?;
    let limit = {
        let (builder, mut workers) = environment.borrow_builder_and_workers()?;
        submissions.retain(|Submission { name, source }| {
            package.get_declaration(name).rules.iter().any(|rule| rule.sets_time_limit)
                && builder.check_tools(source, &[]).is_ok()
        });
        // No validators: the caller validates the cases afterwards.
        let jury = Jury::with_validators(problem, &[], &builder, &mut workers)?;
        let data = TestData::load(&package.cases, &jury, &mut workers)?;
        let limits = problem.compute_limits(PROVISIONAL_TIME_LIMIT);
        let time_multiplier = package.compile_time_multiplier;
        let options = BuildOptions { limits, sanitize: false, time_multiplier, standards: &[] };
        let mut builds = workers.map(submissions.iter().collect(), |worker, submission| {
            builder.build(worker, &submission.source, options)
        })?;
        let mut submissions = pair_with_declarations(package, &submissions, &mut builds);
        derive_time_limit(&data, &mut submissions, *derivation, &mut workers)?
    };

    environment.cache.check_entries()?;
    let entry_directory = environment.temp_directory().join(&cache_key);
    fs::create_dir(&entry_directory)?;
    fs::write(entry_directory.join(CACHED_LIMIT_FILE), limit.as_secs_f64().to_string())?;
    environment.cache.store_directory(&cache_key, &entry_directory)?;
    Ok(limit)
}

/// Times `submissions`, applies the derived limit to their programs, and reports the limit as a notice.
pub fn derive_time_limit(
    data: &TestData,
    submissions: &mut [DeclaredSubmission],
    derivation: Derivation,
    workers: &mut Workers,
) -> Result<Duration> {
    let DerivedTimeLimit { limit, slowest_name, cpu_time } =
        Verifier::new(data).derive_time_limit(submissions, derivation, workers)?;
    workers.context.notify(Notice::TimeLimitDerived { limit, slowest_solution: slowest_name, slowest_time: cpu_time });
    Ok(limit)
}

pub fn pair_with_declarations<'a>(
    package: &Package,
    submissions: &'a [Submission],
    builds: &'a mut [Result<Runnable, BuildFailure>],
) -> Vec<DeclaredSubmission<'a>> {
    let declare_submission = |(Submission { name, .. }, program): (&'a Submission, &'a mut Result<_, _>)| {
        DeclaredSubmission { name, program, declaration: package.get_declaration(name), result: None }
    };
    submissions.iter().zip(builds).map(declare_submission).collect()
}
