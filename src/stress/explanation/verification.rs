//! Tests a property on fresh inputs before it is reported.
//!
//! The sample selects the best of about a hundred properties, and consists mostly of tiny inputs, so its counts
//! overstate a correlation. This test runs fixed numbers of inputs with the property and without, spread evenly over the sizes.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use common::verdict::Verdict;
use harness::problem::{Size, TestCase, ValidatedInput};
use harness::workers::Workers;

use crate::clustering::Fault;
use crate::error::{Error, Result};
use crate::execution::{FailedCase, GeneratedCase};
use crate::findings::{Correlation, ErrorPattern};
use crate::minimization::{Minimizer, skip_on_jury_failure};
use crate::oracle_limits::OracleLimits;
use crate::statistics::{ContingencyTable, FailureSample, Observation, evaluate_flags, hash_input};

/// What attributes a failure to another reported fault with the same signature.
#[derive(Clone, Default)]
pub struct OtherFaults {
    /// Inputs with these properties are left out of the control group.
    pub properties: Vec<usize>,
    /// A control input that fails with one of these patterns does not count as a failure.
    pub error_patterns: Vec<ErrorPattern>,
}

pub struct VerifiedProperty {
    pub index: usize,
    pub correlation: Correlation,
    /// The runs on fresh inputs.
    pub observations: Vec<Observation>,
}

/// A generated input that the solution has not run on.
struct Candidate {
    input: ValidatedInput,
    /// Set if evaluating the property required the answer.
    case: Option<GeneratedCase>,
}

/// The candidates of one group, keyed by the order of magnitude of their value count and of their largest value.
type Strata = BTreeMap<(u32, u32), Vec<Candidate>>;

struct Verifier<'a, W> {
    minimizer: Minimizer<'a, W>,
    fault: &'a Fault<'a>,
    other_faults: &'a OtherFaults,
    seen_hashes: HashSet<u64>,
    next_index: u64,
    used_cpu_time: Duration,
    deadline: Instant,
    /// The results of all tests so far, which inform the next hypothesis.
    observations: Vec<Observation>,
}

/// Returns a property that separates the failures of `fault`. The properties of its
/// minimized input take precedence, and unless `accepts_any_property` no others are tested.
pub fn find_verified_property<W: Send>(
    minimizer: &Minimizer<W>,
    sample: &FailureSample,
    fault: &Fault,
    other_faults: &OtherFaults,
    accepts_any_property: bool,
    workers: &mut Workers<W>,
) -> Result<Option<VerifiedProperty>> {
    let (config, executor) = (minimizer.config, minimizer.cold_executor);
    if fault.evidence.count_failures().is_near_total() {
        return Ok(None);
    }
    // Calibration would take longer than the test, so an uncalibrated oracle gets sizes that no brute force overflows on.
    let mut safe_limits = OracleLimits::new(&config.oracle, executor.limits(), false);
    let needs_calibration = minimizer.oracle_limits.needs_calibration;
    if needs_calibration {
        safe_limits.max_size.value_count = config.oracle.max_exponential_values;
    }
    safe_limits.timeout = config.short_timeout.base;
    let uses_safe_limits = needs_calibration || config.verification.uses_short_oracle_timeout;
    let oracle_limits = if uses_safe_limits { &safe_limits } else { minimizer.oracle_limits };
    // An enumerated domain may have no other inputs than the sampled ones.
    let is_enumerated = minimizer.generator.is_some_and(|generator| generator.count_exhaustive_rounds().is_some());
    let mut verifier = Verifier {
        minimizer: Minimizer { oracle_limits, ..*minimizer },
        fault,
        other_faults,
        seen_hashes: if is_enumerated { HashSet::new() } else { sample.collect_input_hashes() },
        next_index: 0,
        used_cpu_time: Duration::ZERO,
        deadline: Instant::now() + config.verification.wall_timeout,
        observations: Vec::new(),
    };
    let (properties, mut refuted_properties) = (executor.evaluate_properties(&fault.failed_case.case.test), Vec::new());
    while refuted_properties.len() < config.verification.max_hypotheses && verifier.has_budget() {
        let evidence = fault.evidence.clone().with_observations(&verifier.observations, &fault.failed_case.signature);
        let is_untested = |index| !refuted_properties.contains(&index);
        let hypothesis = (evidence.find_hypothesis(|index| is_untested(index) && properties[index].is_satisfied))
            .or_else(|| evidence.find_hypothesis(|index| is_untested(index) && accepts_any_property));
        let Some(index) = hypothesis else { break };
        let needs_answer = other_faults.properties.iter().chain([&index]).any(|&index| properties[index].needs_answer);
        let table @ ContingencyTable { with_property, without_property } =
            verifier.test_property(index, needs_answer, workers)?;
        if verifier.is_confirmed(&table) {
            let property = properties[index].description.clone();
            let correlation = Correlation { property, with_property, without_property };
            return Ok(Some(VerifiedProperty { index, correlation, observations: verifier.observations }));
        }
        refuted_properties.push(index);
    }
    Ok(None)
}

impl<W: Send> Verifier<'_, W> {
    fn has_budget(&self) -> bool {
        self.used_cpu_time < self.minimizer.config.verification.cpu_budget && Instant::now() < self.deadline
    }

    fn is_confirmed(&self, table: &ContingencyTable) -> bool {
        let config = &self.minimizer.config.statistics;
        table.is_significant(config, config.min_hypothesis_chi_squared)
    }

    fn test_property(
        &mut self,
        property: usize,
        needs_answer: bool,
        workers: &mut Workers<W>,
    ) -> Result<ContingencyTable> {
        let config = &self.minimizer.config.verification;
        let stops_early = config.stops_early || self.minimizer.config.fail_fast;
        let runs_program = needs_answer || self.minimizer.generator.is_none();
        let end_index =
            self.next_index + if runs_program { config.max_costly_candidates } else { config.max_candidates };
        let (mut table, mut groups) = (ContingencyTable::default(), [Strata::new(), Strata::new()]);
        for _ in 0..config.max_batches {
            // Every batch adds candidates, so that the rarer sizes are replenished.
            while self.next_index < end_index && self.has_budget() {
                self.add_candidates(property, needs_answer, &mut groups, workers)?;
                let mut counts =
                    groups.iter().map(|strata| strata.values().map(Vec::len).sum::<usize>()).zip(config.batch_sizes);
                if counts.all(|(count, batch_size)| count >= batch_size) {
                    break;
                }
            }
            let batch = groups
                .iter_mut()
                .zip(config.batch_sizes)
                .flat_map(|(strata, count)| take_evenly(strata, count))
                .collect();
            for (cpu_time, observation) in
                workers.map(batch, |worker, candidate| self.run_candidate(worker, candidate))?
            {
                self.add_cpu_time(cpu_time);
                let Some(observation) = observation else { continue };
                let Some(is_failure) = observation.has_signature(&self.fault.failed_case.signature) else { continue };
                let has_property = observation.properties[property];
                let is_other_fault = observation.failed_case.as_ref().is_some_and(|case| {
                    !has_property
                        && self.other_faults.error_patterns.iter().any(|pattern| pattern.is_match(&case.failure))
                });
                table.add_result(has_property, is_failure && !is_other_fault);
                self.observations.extend((!is_other_fault).then_some(observation));
            }
            let is_refuted = table.without_property.failure_count >= config.max_control_failures;
            if is_refuted || !self.has_budget() || stops_early && self.is_confirmed(&table) {
                break;
            }
        }
        Ok(table)
    }

    fn add_cpu_time(&mut self, cpu_time: Duration) {
        if cpu_time > self.minimizer.config.sampling.free_cpu_time {
            self.used_cpu_time += cpu_time;
        }
    }

    /// Generates inputs, and adds them to `groups`, which is indexed by the value of `property`.
    fn add_candidates(
        &mut self,
        property: usize,
        needs_answer: bool,
        groups: &mut [Strata; 2],
        workers: &mut Workers<W>,
    ) -> Result<()> {
        let Minimizer { config, cold_executor: executor, oracle_limits, .. } = self.minimizer;
        let (start_index, value_counts) = (self.next_index, config.verification.value_counts);
        self.next_index += config.verification.generation_batch_size;
        let results = workers.map((start_index..self.next_index).collect(), |worker, index| {
            let value_count = value_counts[index as usize / 2 % value_counts.len()];
            let max_size =
                if index % 2 == 0 { config.sampling.max_input_size } else { Size { value_count, ..Size::UNLIMITED } };
            let input =
                self.minimizer.generate_fresh_input(worker, index, max_size.min_per_field(oracle_limits.max_size))?;
            let Some(input) = input else { return Ok::<_, Error>((Duration::ZERO, None)) };
            let mut case = None;
            if needs_answer {
                case = self.minimizer.create_case(worker, input.clone(), true)?;
                if case.is_none() {
                    return Ok((config.short_timeout.base, None));
                }
            }
            let answer = case.as_ref().map(|case| case.test.answer.clone()).unwrap_or_default();
            let properties = evaluate_flags(executor, &TestCase { input: input.bytes.clone(), answer });
            let size = executor.domain().measure_size(&input.bytes);
            Ok((Duration::ZERO, Some((properties, size, Candidate { input, case }))))
        })?;
        for (cpu_time, result) in results {
            self.add_cpu_time(cpu_time);
            let Some((properties, size, candidate)) = result else { continue };
            let is_masked =
                !properties[property] && self.other_faults.properties.iter().any(|&index| properties[index]);
            if !is_masked && self.seen_hashes.insert(hash_input(&candidate.input.bytes)) {
                let stratum = (size.value_count.max(1).ilog(3), size.magnitude.max(1).ilog2().max(2).ilog(3));
                groups[usize::from(properties[property])].entry(stratum).or_default().push(candidate);
            }
        }
        Ok(())
    }

    /// Returns the CPU time to charge, and `None` for an input that is invalid or has no answer.
    fn run_candidate(
        &self,
        worker: &mut W,
        Candidate { input, case }: Candidate,
    ) -> Result<(Duration, Option<Observation>)> {
        let (minimizer, example) = (&self.minimizer, &self.fault.failed_case);
        let executor = minimizer.warm_executor;
        if skip_on_jury_failure(executor.is_valid(worker, &input.bytes))? != Some(true) {
            return Ok((Duration::ZERO, None));
        }
        let case = if case.is_some() {
            case
        } else {
            minimizer.create_case(worker, input, example.signature.needs_answer())?
        };
        let Some(case) = case else { return Ok((minimizer.config.short_timeout.base, None)) };
        let timeout = minimizer.create_short_timeout(minimizer.has_frequent_timeouts || example.is_timeout());
        let timeout = if example.is_timeout() { timeout } else { timeout.with_margin_for(example.usage.cpu_time) };
        let result =
            skip_on_jury_failure(executor.run_solution(worker, &case, timeout.compute_limits(&case.test.input)))?;
        let Some(result) = result else { return Ok((Duration::ZERO, None)) };
        // An idle run uses no CPU time, but takes as long.
        let cpu_time = result.usage.cpu_time.max(if result.verdict == Verdict::TimeLimit {
            timeout.cpu_limit
        } else {
            Duration::ZERO
        });
        let observation = Observation::new(executor, &case);
        Ok((cpu_time, Some(Observation { failed_case: FailedCase::from_result(case, result), ..observation })))
    }
}

/// Removes up to `count` candidates, one from each stratum in turn, starting with the largest inputs.
fn take_evenly(strata: &mut Strata, count: usize) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    while candidates.len() < count && !strata.is_empty() {
        let missing_count = count - candidates.len();
        candidates.extend(strata.values_mut().rev().filter_map(Vec::pop).take(missing_count));
        strata.retain(|_, stratum| !stratum.is_empty());
    }
    candidates
}
