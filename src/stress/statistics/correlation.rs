//! Correlates failures with input properties, and partitions the failures by cause.

use harness::judging::Failure;

use super::sample::{FailureSample, Observation};
use crate::config::StatisticsConfig;
use crate::execution::{FailedCase, FailureSignature};
use crate::findings::{ErrorPattern, FailureFrequency};

/// The failure counts of the inputs with and without one property.
#[derive(Clone, Copy, Default)]
pub struct ContingencyTable {
    pub with_property: FailureFrequency,
    pub without_property: FailureFrequency,
}

impl ContingencyTable {
    pub fn add_result(&mut self, has_property: bool, is_failure: bool) {
        let frequency = if has_property { &mut self.with_property } else { &mut self.without_property };
        frequency.sample_count += 1;
        frequency.failure_count += usize::from(is_failure);
    }

    pub fn is_significant(&self, config: &StatisticsConfig, min_chi_squared: f64) -> bool {
        let Self { with_property, without_property } = *self;
        let min_failures = if with_property.is_total() { 2 } else { config.min_failures };
        // A property of nearly every input has too small a control group.
        without_property.sample_count * config.rarity_ratio >= with_property.sample_count
            && with_property.failure_count
                >= min_failures.max(config.min_failure_ratio * without_property.failure_count)
            && with_property.compute_rate() >= config.min_failure_rate
            && without_property.compute_rate() <= with_property.compute_rate() / config.min_rate_ratio
            && self.compute_chi_squared() > min_chi_squared
    }

    /// Pearson's statistic.
    fn compute_chi_squared(&self) -> f64 {
        let [[a, b], [c, d]] = [self.with_property, self.without_property]
            .map(|row| [row.failure_count as f64, (row.sample_count - row.failure_count) as f64]);
        (a + b + c + d) * (a * d - b * c).powi(2) / ((a + b) * (c + d) * (a + c) * (b + d))
    }
}

/// The observations in which a failure signature was detectable, each paired with whether the signature occurred.
#[derive(Clone)]
pub struct Evidence<'a> {
    config: &'a StatisticsConfig,
    observations: Vec<(&'a Observation, bool)>,
}

/// Failures with `property` and failures without `property` have different causes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Partition {
    pub property: usize,
    /// The property that correlates with the remaining failures, if any does.
    pub other_property: Option<usize>,
}

impl<'a> Evidence<'a> {
    pub fn new(config: &'a StatisticsConfig, sample: &'a FailureSample, signature: &FailureSignature) -> Self {
        Self { config, observations: Vec::new() }.with_observations(&sample.observations, signature)
    }

    pub fn with_observations(mut self, observations: &'a [Observation], signature: &FailureSignature) -> Self {
        let classify_observation =
            |observation: &'a Observation| Some((observation, observation.has_signature(signature)?));
        self.observations.extend(observations.iter().filter_map(classify_observation));
        self
    }

    /// Removes the inputs that have `property`.
    pub fn exclude_property(&self, property: usize) -> Self {
        let observations = self.observations.iter().filter(|(observation, _)| !observation.properties[property]);
        Self { observations: observations.copied().collect(), ..*self }
    }

    pub fn exclude_failures(&self, is_excluded: impl Fn(&Observation, &FailedCase) -> bool) -> Self {
        let observations = self.observations.iter().filter(|(observation, _)| {
            observation.failed_case.as_ref().is_none_or(|case| !is_excluded(observation, case))
        });
        Self { observations: observations.copied().collect(), ..*self }
    }

    /// Removes the failures without `property`, or counts them as passes if almost no control group would remain.
    pub fn restrict_failures(&self, property: usize) -> Self {
        let keeps_failures = self.exclude_property(property).count_failures().is_near_total();
        let observations = self.observations.iter().filter_map(|&(observation, is_failure)| {
            let has_property = observation.properties[property];
            (keeps_failures || has_property || !is_failure).then_some((observation, is_failure && has_property))
        });
        Self { observations: observations.collect(), ..*self }
    }

    pub fn iter_failed_observations(&self) -> impl Iterator<Item = &'a Observation> {
        self.observations.iter().filter(|(_, is_failure)| *is_failure).map(|(observation, _)| *observation)
    }

    fn list_failures(&self) -> Vec<&'a Failure> {
        let failed_cases = self.iter_failed_observations().filter_map(|observation| observation.failed_case.as_ref());
        failed_cases.map(|case| &case.failure).collect()
    }

    pub fn count_failures(&self) -> FailureFrequency {
        let failure_count = self.iter_failed_observations().count();
        FailureFrequency { failure_count, sample_count: self.observations.len() }
    }

    /// The most specific pattern that `example` shares with all failures, if their expected answers vary.
    pub fn find_error_pattern(&self, example: &Failure) -> Option<ErrorPattern> {
        let failures = self.list_failures();
        let has_varied_answers = failures.len() >= self.config.min_pattern_failures
            && failures.iter().any(|other| other.expected != example.expected);
        let mut patterns = ErrorPattern::list_matches(example).into_iter();
        patterns.find(|pattern| has_varied_answers && pattern.count_matches(&failures) == failures.len())
    }

    /// The most specific pattern that nearly all failures match.
    pub fn find_dominant_pattern(&self) -> Option<ErrorPattern> {
        let (config, failures) = (self.config, self.list_failures());
        let min_count =
            (failures.len() * config.min_dominant_pattern_percent).div_ceil(100).max(config.min_pattern_failures);
        let mut patterns = failures.iter().copied().take(config.pattern_sources).flat_map(ErrorPattern::list_matches);
        patterns.find(|pattern| pattern.count_matches(&failures) >= min_count)
    }

    fn compute_correlation(&self, property: usize) -> ContingencyTable {
        let mut table = ContingencyTable::default();
        for &(observation, is_failure) in &self.observations {
            table.add_result(observation.properties[property], is_failure);
        }
        table
    }

    /// The significant correlation with the highest chi-squared value, and the index of its property.
    pub fn find_best_correlation(&self, is_eligible: impl Fn(usize) -> bool) -> Option<(usize, ContingencyTable)> {
        self.find_correlation_above(self.config.min_chi_squared, is_eligible)
    }

    /// The most promising property to verify on fresh inputs. This needs less evidence than a correlation.
    pub fn find_hypothesis(&self, is_eligible: impl Fn(usize) -> bool) -> Option<usize> {
        Some(self.find_correlation_above(self.config.min_hypothesis_chi_squared, is_eligible)?.0)
    }

    fn find_correlation_above(
        &self,
        min_chi_squared: f64,
        is_eligible: impl Fn(usize) -> bool,
    ) -> Option<(usize, ContingencyTable)> {
        // On a tie `min_by` returns the first property, which is the simplest.
        (0..self.observations.first()?.0.properties.len())
            .filter(|&property| is_eligible(property))
            .map(|property| (property, self.compute_correlation(property)))
            .filter(|(_, correlation)| correlation.is_significant(self.config, min_chi_squared))
            .min_by(|(_, a), (_, b)| b.compute_chi_squared().total_cmp(&a.compute_chi_squared()))
    }

    /// Partitions the failures by one of `properties`, the properties of a minimal failing input. Requires statistical
    /// significance, since one fault often affects several classes of input.
    pub fn find_partition(&self, properties: &[bool]) -> Option<Partition> {
        let best_correlation = self.find_best_correlation(|index| properties[index]);
        if best_correlation.is_some_and(|(_, correlation)| correlation.without_property.failure_count < 2) {
            return None;
        }
        (0..properties.len()).filter(|&index| properties[index]).find_map(|property| {
            let other_property =
                self.exclude_property(property).find_best_correlation(|_| true).map(|(index, _)| index);
            let has_two_causes = match other_property {
                Some(other) => !properties[other] && self.are_separate_causes(property, other),
                None => self.is_corner_case(property),
            };
            has_two_causes.then_some(Partition { property, other_property })
        })
    }

    /// Whether each property explains failures that the other does not, and either has a failure rate of 100%.
    fn are_separate_causes(&self, property: usize, other_property: usize) -> bool {
        let correlation = self.exclude_property(other_property).compute_correlation(property);
        let other_correlation = self.exclude_property(property).compute_correlation(other_property);
        let is_conclusive = correlation.with_property.is_total()
            || other_correlation.with_property.is_total()
                && correlation.is_significant(self.config, self.config.min_chi_squared);
        // Two frequent classes of input with the same error pattern more likely share one fault.
        let has_shared_pattern =
            self.list_failures().first().is_some_and(|failure| self.find_error_pattern(failure).is_some());
        is_conclusive && (self.is_rare(property) || self.is_rare(other_property) || !has_shared_pattern)
    }

    fn is_rare(&self, property: usize) -> bool {
        let ContingencyTable { with_property, without_property } = self.compute_correlation(property);
        with_property.sample_count * self.config.rarity_ratio <= without_property.sample_count
    }

    /// Whether `property` is rare, and all its inputs fail, differently from the other failures.
    fn is_corner_case(&self, property: usize) -> bool {
        let (config, ContingencyTable { with_property, without_property }) =
            (self.config, self.compute_correlation(property));
        if !with_property.is_total() || !self.is_rare(property) || without_property.failure_count < 2 {
            return false;
        }
        let (corner_failures, other_failures) =
            (self.restrict_failures(property).list_failures(), self.exclude_property(property).list_failures());
        let is_distinguishing = |pattern: ErrorPattern| {
            pattern.count_matches(&other_failures) * 100 >= other_failures.len() * config.min_dominant_pattern_percent
                && pattern.count_matches(&corner_failures) == 0
        };
        let pattern_sources = other_failures.iter().copied().take(config.pattern_sources);
        without_property.compute_rate().powi(with_property.sample_count as i32) < config.max_corner_probability
            || pattern_sources.flat_map(ErrorPattern::list_matches).any(is_distinguishing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROPERTY_NAMES: [&str; 4] = ["even", "round", "a multiple of 7", "not 0"];

    fn evaluate_properties(n: usize) -> Vec<bool> {
        vec![n.is_multiple_of(2), n.is_multiple_of(10), n.is_multiple_of(7), n != 0]
    }

    /// The inputs are the numbers below 300.
    fn query_evidence<T>(is_failure: impl Fn(usize) -> bool, query: impl Fn(Evidence) -> T) -> T {
        let create_observation =
            |n| Observation { input_hash: 0, properties: evaluate_properties(n), has_answer: true, failed_case: None };
        let observations: Vec<_> = (0..300).map(create_observation).collect();
        let observations = observations.iter().zip((0..).map(is_failure)).collect();
        query(Evidence { config: &StatisticsConfig::default(), observations })
    }

    fn find_correlation(is_failure: impl Fn(usize) -> bool) -> Option<(usize, ContingencyTable)> {
        query_evidence(is_failure, |evidence| evidence.find_best_correlation(|_| true))
    }

    #[test]
    fn selects_the_strongest_correlation() {
        let (property, correlation) = find_correlation(|n| n.is_multiple_of(20) || n == 1).unwrap();
        assert_eq!(PROPERTY_NAMES[property], "round");
        assert_eq!(correlation.with_property, FailureFrequency { failure_count: 15, sample_count: 30 });
        assert_eq!(correlation.without_property, FailureFrequency { failure_count: 1, sample_count: 270 });
    }

    #[test]
    fn rejects_insignificant_correlations() {
        assert!(find_correlation(|n| n.is_multiple_of(3)).is_none());
        assert!(find_correlation(|n| n == 10).is_none());
        assert!(find_correlation(|n| n != 0).is_none());
        assert!(find_correlation(|_| true).is_none());
        assert!(find_correlation(|_| false).is_none());
    }

    #[test]
    fn partition_requires_two_causes() {
        let find_partition = |minimal_input, is_failure: fn(usize) -> bool| {
            query_evidence(is_failure, |evidence| evidence.find_partition(&evaluate_properties(minimal_input)))
        };
        let partition = find_partition(7, |n| n.is_multiple_of(7) || n.is_multiple_of(10));
        assert_eq!(partition, Some(Partition { property: 2, other_property: Some(1) }));
        assert_eq!(find_partition(10, |n| n.is_multiple_of(2)), None);
        assert_eq!(find_partition(7, |n| n.is_multiple_of(7)), None);
        assert_eq!(find_partition(7, |_| true), None);
    }
}
