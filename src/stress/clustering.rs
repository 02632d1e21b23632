//! Clustering: groups failures into distinct faults, first by signature and then by input property.

use std::cmp::Reverse;
use std::mem;
use std::time::Duration;

use common::verdict::Verdict;
use harness::workers::Workers;

use crate::config::{ClusteringConfig, StressConfig};
use crate::error::Result;
use crate::execution::{FailedCase, FailureSignature};
use crate::findings::Counterexample;
use crate::minimization::{FaultInvariant, Minimizer, ShrinkStats, list_matching_failures};
use crate::statistics::{Evidence, FailureSample, evaluate_flags};

/// A fault's minimized input, and the observations that belong to it.
pub struct Fault<'a> {
    pub failed_case: FailedCase,
    pub stats: ShrinkStats,
    pub evidence: Evidence<'a>,
    /// What minimization preserved.
    pub invariant: FaultInvariant,
}

/// The shortest failure of each signature, the most frequent first. `confirmed_failures` ran under the real limits.
pub fn select_representatives<W: Send>(
    &Minimizer { config, cold_executor: cold, .. }: &Minimizer<W>,
    sample: &FailureSample,
    confirmed_failures: &[FailedCase],
    workers: &mut Workers<W>,
) -> Result<Vec<FailedCase>> {
    let mut representatives: Vec<FailedCase> = Vec::new();
    for case in confirmed_failures.iter().chain(sample.iter_failures().filter(|case| !case.is_timeout())) {
        let accepts_new_signature = !config.fail_fast || representatives.is_empty();
        match representatives.iter_mut().find(|other| other.signature == case.signature) {
            Some(shortest_case) if case.input().len() < shortest_case.input().len() => *shortest_case = case.clone(),
            None if accepts_new_signature => representatives.push(case.clone()),
            _ => {}
        }
    }
    let count_matches =
        |case: &FailedCase| sample.iter_failures().filter(|other| other.signature == case.signature).count();
    representatives.sort_by_cached_key(|case| Reverse(count_matches(case)));
    representatives.truncate(config.clustering.max_signatures);
    if !config.fail_fast && !representatives.iter().any(FailedCase::is_timeout) {
        let mut timeouts: Vec<_> = sample.iter_failures().filter(|case| case.is_timeout()).collect();
        timeouts.sort_by_key(|case| Reverse(case.input().len()));
        let cases = timeouts.into_iter().take(config.clustering.max_timeout_reruns).map(|timeout| &timeout.case);
        let rerun = workers.find(cases, |worker, case| cold.find_failure(worker, case.clone(), cold.limits()))?;
        let is_new_signature =
            |case: &FailedCase| representatives.iter().all(|other| other.signature != case.signature);
        representatives.extend(rerun.map(|(_, case)| case).filter(is_new_signature));
    }
    Ok(representatives)
}

/// Splits the failures of one signature into faults. Each fault is minimized without the properties of earlier faults,
/// so that a frequent fault does not shrink into a corner case.
pub fn separate_faults<'a, W: Send>(
    minimizer: &Minimizer<W>,
    representative: FailedCase,
    mut evidence: Evidence<'a>,
    budget: Duration,
    workers: &mut Workers<W>,
) -> Result<Vec<Fault<'a>>> {
    let (StressConfig { fail_fast, clustering, minimization, .. }, executor) =
        (minimizer.config, minimizer.cold_executor);
    let (mut faults, mut invariant) = (Vec::new(), FaultInvariant::default());
    let (mut failed_case, mut stats) =
        minimizer.minimize_failure(representative, &invariant, &evidence, budget, workers)?;
    while faults.len() + 1 < clustering.max_faults
        && !matches!(failed_case.signature, FailureSignature::Presentation(_))
    {
        let Some(partition) = evidence.find_partition(&evaluate_flags(executor, &failed_case.case.test)) else { break };
        if *fail_fast {
            evidence = evidence.restrict_failures(partition.property);
            break;
        }
        let remaining_evidence = evidence.exclude_property(partition.property);
        let mut next_invariant = invariant.clone();
        next_invariant.properties.push((partition.property, false));
        let properties = Vec::from_iter(partition.other_property.map(|property| (property, true)));
        let failed_cases =
            list_matching_failures(&remaining_evidence, &FaultInvariant { properties, error_pattern: None });
        let Some(&shortest_case) = failed_cases.first() else { break };
        let (next_case, next_stats) = minimizer.minimize_failure(
            shortest_case.clone(),
            &next_invariant,
            &remaining_evidence,
            minimization.later_fault_time,
            workers,
        )?;
        // The correlation was spurious if the minimized input lacks the property.
        if partition.other_property.is_some_and(|property| !evaluate_flags(executor, &next_case.case.test)[property]) {
            break;
        }
        faults.push(Fault { failed_case, stats, evidence: evidence.restrict_failures(partition.property), invariant });
        (failed_case, stats, evidence, invariant) = (next_case, next_stats, remaining_evidence, next_invariant);
    }
    faults.push(Fault { failed_case, stats, evidence, invariant });
    Ok(faults)
}

impl Fault<'_> {
    /// Minimizes again if `failed_case` lacks what the counted failures share: the verified `property`, or else their
    /// error pattern. A much shorter original input becomes a separate fault with its own count. That fault is
    /// returned, or replaces `self` under `fail_fast`.
    pub fn restore_invariant<W: Send>(
        &mut self,
        minimizer: &Minimizer<W>,
        property: Option<usize>,
        workers: &mut Workers<W>,
    ) -> Result<Option<Self>> {
        let (config, mut invariant) = (minimizer.config, self.invariant.clone());
        invariant.properties.extend(property.map(|property| (property, true)));
        let has_properties =
            invariant.accepts_properties(&evaluate_flags(minimizer.cold_executor, &self.failed_case.case.test));
        invariant.error_pattern = property.is_none().then(|| self.evidence.find_dominant_pattern()).flatten();
        if has_properties && invariant.accepts_failure(&self.failed_case) {
            return Ok(None);
        }
        let Some(&shortest_case) = list_matching_failures(&self.evidence, &invariant).first() else { return Ok(None) };
        let budget = config.minimization.later_fault_time;
        let (failed_case, stats) =
            minimizer.minimize_failure(shortest_case.clone(), &invariant, &self.evidence, budget, workers)?;
        let is_much_shorter =
            self.failed_case.input().len() * config.clustering.min_outlier_ratio < failed_case.input().len();
        let evidence = self.evidence.exclude_failures(|observation, case| {
            invariant.accepts_properties(&observation.properties) && invariant.accepts_failure(case)
        });
        if is_much_shorter && config.fail_fast {
            self.evidence = evidence;
            return Ok(None);
        }
        let outlier = mem::replace(self, Self { failed_case, stats, evidence: self.evidence.clone(), invariant });
        Ok(is_much_shorter.then_some(Self { evidence, ..outlier }))
    }
}

/// Removes counterexamples that share a cause with an earlier counterexample, and keeps at most `max_faults`.
pub fn deduplicate_faults(config: &ClusteringConfig, counterexamples: Vec<Counterexample>) -> Vec<Counterexample> {
    let mut faults: Vec<Counterexample> = Vec::new();
    for candidate in counterexamples {
        // One buffer overflow may cause a wrong answer, a crash or an infinite loop, depending on the input.
        let has_same_cause = |prior_fault: &Counterexample| {
            let verdicts = [prior_fault.verdict, candidate.verdict];
            let has_same_site = prior_fault.crash_site.is_some() && prior_fault.crash_site == candidate.crash_site;
            let are_correlated = prior_fault.correlation.is_some() && candidate.correlation.is_some();
            let are_separated = are_correlated && verdicts == [Verdict::WrongAnswer; 2];
            verdicts == [Verdict::OutputLimit; 2]
                || has_same_site && !are_separated
                || !prior_fault.is_deterministic && !candidate.is_deterministic
        };
        if !faults.iter().any(has_same_cause) {
            faults.push(candidate);
        }
    }
    while faults.len() > config.max_faults {
        // Repeated verdicts are removed first, so that every verdict is reported.
        let is_repeated_verdict =
            |&index: &usize| faults[..index].iter().any(|prior_fault| prior_fault.verdict == faults[index].verdict);
        faults.remove((0..faults.len()).rfind(is_repeated_verdict).unwrap_or(faults.len() - 1));
    }
    faults
}
