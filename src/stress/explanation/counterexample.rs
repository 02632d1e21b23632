//! Builds a counterexample for each fault in a sample.

use std::cmp::Reverse;

use harness::problem::{InputDomain, InputPreview};
use harness::workers::Workers;

use super::timeout::{TimeoutAnalysis, analyze_timeout};
use super::verification::{OtherFaults, VerifiedProperty, find_verified_property};
use crate::clustering::{Fault, select_representatives, separate_faults};
use crate::error::Result;
use crate::execution::{FailedCase, FailureSignature};
use crate::findings::{Counterexample, FailureFrequency};
use crate::minimization::{FaultInvariant, Minimizer};
use crate::statistics::{Evidence, FailureSample, Observation, evaluate_flags};

/// Returns the most frequent fault first. `confirmed_failures` ran under the real limits, and must not be empty.
pub fn explain_failures<W: Send>(
    minimizer: &Minimizer<W>,
    sample: &FailureSample,
    confirmed_failures: &[FailedCase],
    workers: &mut Workers<W>,
) -> Result<Vec<Counterexample>> {
    let (config, domain) = (minimizer.config, minimizer.cold_executor.domain());
    let mut counterexamples = Vec::new();
    for representative in select_representatives(minimizer, sample, confirmed_failures, workers)? {
        let evidence = Evidence::new(&config.statistics, sample, &representative.signature);
        if representative.is_timeout() {
            let TimeoutAnalysis { mut failed_case, stats, timing, is_reproduced } =
                analyze_timeout(minimizer, representative, workers)?;
            failed_case.case = minimizer.add_answer(workers.first_worker_mut(), failed_case.case)?;
            let fault = Fault { failed_case, stats, evidence, invariant: FaultInvariant::default() };
            let property = match is_reproduced {
                true => find_verified_property(minimizer, sample, &fault, &OtherFaults::default(), false, workers)?,
                false => None,
            };
            let counterexample = build_counterexample(domain, sample, fault, property, is_reproduced);
            let failure_count = counterexample.frequency.failure_count + sample.predicted_timeout_count;
            counterexamples.push((failure_count, Counterexample { timing, ..counterexample }));
            continue;
        }
        let budgets = &config.minimization;
        let budget = if counterexamples.is_empty() { budgets.first_fault_time } else { budgets.later_fault_time };
        let faults = separate_faults(minimizer, representative, evidence, budget, workers)?;
        let other_faults: Vec<_> =
            (0..faults.len()).map(|index| describe_other_faults(minimizer, &faults, index)).collect();
        for (mut fault, other_faults) in faults.into_iter().zip(other_faults) {
            let property = find_verified_property(minimizer, sample, &fault, &other_faults, true, workers)?;
            let outlier =
                fault.restore_invariant(minimizer, property.as_ref().map(|property| property.index), workers)?;
            let property = property.filter(|property| {
                evaluate_flags(minimizer.cold_executor, &fault.failed_case.case.test)[property.index]
            });
            for (fault, property) in [(fault, property)].into_iter().chain(outlier.map(|fault| (fault, None))) {
                let (failed_case, is_reproduced) =
                    minimizer.confirm_failure(workers.first_worker_mut(), fault.failed_case)?;
                let counterexample =
                    build_counterexample(domain, sample, Fault { failed_case, ..fault }, property, is_reproduced);
                counterexamples.push((counterexample.frequency.failure_count, counterexample));
            }
        }
    }
    counterexamples.sort_by_key(|(failure_count, _)| Reverse(*failure_count));
    Ok(counterexamples.into_iter().map(|(_, counterexample)| counterexample).collect())
}

/// Identifies each of `faults` except `faults[own_index]` by its property, or else by its error pattern.
fn describe_other_faults<W>(minimizer: &Minimizer<W>, faults: &[Fault], own_index: usize) -> OtherFaults {
    let mut other_faults = OtherFaults::default();
    for (_, Fault { failed_case, evidence, .. }) in faults.iter().enumerate().filter(|(index, _)| *index != own_index) {
        let properties = evaluate_flags(minimizer.cold_executor, &failed_case.case.test);
        match evidence.find_best_correlation(|index| properties[index]) {
            Some((property, _)) => other_faults.properties.push(property),
            None => other_faults.error_patterns.extend(
                evidence
                    .find_dominant_pattern()
                    .filter(|pattern| !pattern.is_match(&faults[own_index].failed_case.failure)),
            ),
        }
    }
    other_faults
}

/// Reports only an error pattern that the minimized input of `fault` has.
fn build_counterexample(
    domain: &dyn InputDomain,
    sample: &FailureSample,
    fault: Fault,
    property: Option<VerifiedProperty>,
    is_deterministic: bool,
) -> Counterexample {
    let Fault { failed_case: FailedCase { case, verdict, signature, failure, output, .. }, stats, evidence, .. } =
        fault;
    // A timeout masks every other failure.
    let is_detectable = |observation: &&Observation| {
        let is_timeout = observation.failed_case.as_ref().is_some_and(FailedCase::is_timeout);
        signature == FailureSignature::Timeout || !is_timeout && (observation.has_answer || !signature.needs_answer())
    };
    let sample_count = sample.observations.iter().filter(is_detectable).count();
    let frequency = FailureFrequency { sample_count, ..evidence.count_failures() };
    let (correlation, observations) =
        property.map(|property| (Some(property.correlation), property.observations)).unwrap_or_default();
    Counterexample {
        verdict,
        preview: InputPreview::new(domain, &case.test.input),
        size_description: domain.describe_size(&case.test.input),
        error_pattern: evidence
            .with_observations(&observations, &signature)
            .find_error_pattern(&failure)
            .filter(|_| is_deterministic),
        correlation: correlation.filter(|_| is_deterministic),
        frequency,
        timing: None,
        test: case.test,
        has_answer: case.has_answer,
        output,
        failure,
        shrink_status: stats.status,
        shrink_run_count: stats.run_count,
        is_only_fault: sample.iter_failures().count() == frequency.failure_count,
        is_deterministic,
        crash_site: None,
        case_path: None,
        input_path: None,
        can_regenerate: true,
    }
}
