//! Rebuilds the solution with sanitizers, and reruns the counterexamples.

use std::iter;

use common::event::{Notice, Stage};
use common::verdict::Verdict;
use harness::problem::Jury;
use sandbox::Worker;
use submissions::Submission;
use toolchain::{BuildOptions, Builder, CrashSite, Runnable};

use crate::clustering::deduplicate_faults;
use crate::config::StressConfig;
use crate::error::Result;
use crate::execution::{Executor, GeneratedCase, SandboxExecutor, ShortTimeout};
use crate::findings::Counterexample;

/// The solution under test, with its `builder` and build `options`.
#[derive(Clone, Copy)]
pub struct Target<'a, 'b> {
    pub submission: &'a Submission,
    pub solution: &'a Runnable,
    pub builder: &'a Builder<'b>,
    pub options: BuildOptions<'a>,
}

impl Target<'_, '_> {
    /// Adds the sanitizers' crash sites, then removes duplicate faults. Under `fail_fast`, only a crash causes a rebuild.
    pub(crate) fn finalize_counterexamples(
        &self,
        config: &StressConfig,
        jury: &Jury,
        mut counterexamples: Vec<Counterexample>,
        worker: &mut Worker,
    ) -> Vec<Counterexample> {
        let needs_sanitizers = |&Counterexample { verdict, .. }: &Counterexample| {
            verdict == Verdict::RuntimeError || !config.fail_fast && verdict == Verdict::WrongAnswer
        };
        if counterexamples.iter().any(needs_sanitizers) {
            match self.find_crash_sites(config, jury, &counterexamples, worker) {
                Ok(sites) => iter::zip(&mut counterexamples, sites).for_each(|(fault, site)| fault.crash_site = site),
                Err(_) if worker.cancellation().is_cancelled() => {}
                // The counterexamples are valid without crash sites.
                Err(error) => self.builder.context().notify(Notice::SanitizersUnavailable(error.into())),
            }
        }
        deduplicate_faults(&config.clustering, counterexamples)
    }

    fn find_crash_sites(
        &self,
        config: &StressConfig,
        jury: &Jury,
        counterexamples: &[Counterexample],
        worker: &mut Worker,
    ) -> Result<Vec<Option<CrashSite>>> {
        // MinGW's gcc has no sanitizers.
        let language = self.builder.get_language(&self.submission.source).filter(|_| !cfg!(windows));
        if self.options.sanitize || language.is_none_or(|language| language.sanitizer_flags.is_none()) {
            return Ok(Vec::new());
        }
        let _progress = self.builder.context().start_stage(Stage::RunningSanitizers, None);
        let build_result =
            self.builder.build(worker, &self.submission.source, BuildOptions { sanitize: true, ..self.options });
        let Ok(runnable) = build_result.map_err(harness::Error::from)? else { return Ok(Vec::new()) };
        let executor = SandboxExecutor::new(jury, &runnable, jury.start_mode);
        let cpu_limit = config.explanation.sanitizer_timeout;
        let timeout = ShortTimeout { config: &config.short_timeout, real_limits: runnable.limits, cpu_limit };
        let find_crash_site = |Counterexample { verdict, test, has_answer, .. }: &Counterexample| {
            let has_finished = matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError);
            let limits = if has_finished { runnable.limits } else { timeout.compute_limits(&test.input) };
            let case = GeneratedCase { test: test.clone(), has_answer: *has_answer, stored_case: None };
            Ok(executor.run_solution(worker, &case, limits)?.failure.and_then(|failure| failure.crash_site))
        };
        counterexamples.iter().map(find_crash_site).collect()
    }
}
