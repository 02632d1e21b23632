//! Estimates a solution's time complexity from successively smaller inputs.

use std::time::Duration;

use common::verdict::Verdict;
use harness::problem::{InputDomain, Size, ValidatedInput};
use harness::workers::Workers;

use crate::config::ExplanationConfig;
use crate::error::Result;
use crate::execution::FailedCase;
use crate::findings::{GrowthRate, Measurement, TimingAnalysis};
use crate::minimization::{Minimizer, skip_on_jury_failure};

/// An input's scale, and its CPU time in seconds without the runtime's start.
type Point = (f64, f64);

/// The CPU times of smaller versions of an input that timed out. Every run starts a new process.
pub struct TimeProfile<'a> {
    config: &'a ExplanationConfig,
    /// The scale of the smallest input that is known to time out.
    scale: f64,
    /// In ascending order of scale. The fastest measurement is the runtime's start.
    measurements: Vec<(f64, Measurement)>,
    /// Set if one of the smaller inputs timed out too.
    pub smaller_timeout: Option<FailedCase>,
}

/// The value count, or the largest value of an input like `original_size` that has few values.
pub fn get_scale(config: &ExplanationConfig, original_size: Size, size: Size) -> f64 {
    (if original_size.value_count > config.max_scalar_values { size.value_count } else { size.magnitude }) as f64
}

impl<'a> TimeProfile<'a> {
    /// Times smaller inputs in ascending order, until one times out. Once the growth is known, skips the inputs that
    /// would neither finish quickly nor clearly exceed the limit.
    pub fn measure_smaller_inputs<W: Send>(
        minimizer: &Minimizer<'a, W>,
        input: &[u8],
        workers: &mut Workers<W>,
    ) -> Result<Self> {
        let (config, executor) = (&minimizer.config.explanation, minimizer.cold_executor);
        let (domain, limits, size) = (executor.domain(), executor.limits(), executor.domain().measure_size(input));
        let mut profile =
            Self { config, scale: get_scale(config, size, size), measurements: Vec::new(), smaller_timeout: None };
        let skipped_times =
            limits.cpu_time / config.measurement_divisor..limits.cpu_time * config.extended_limit_factor;
        for (scale, input) in list_smaller_inputs(config, domain, input, size).into_iter().rev() {
            workers.context.check_cancelled()?;
            let worker = workers.first_worker_mut();
            let is_negligible = scale < config.max_sparse_scale.max(profile.scale / config.sparse_scale_divisor)
                && profile.measurements.last().is_some_and(|(last_scale, _)| scale < last_scale * config.sparse_step)
                && profile.list_usable_measurements().is_empty();
            if is_negligible
                || profile.predict_time(scale).is_some_and(|time| skipped_times.contains(&time))
                || !minimizer.warm_executor.is_valid(worker, &input.bytes)?
            {
                continue;
            }
            let Some(case) = minimizer.create_case(worker, input, false)? else { continue };
            let Some(result) = skip_on_jury_failure(executor.run_solution(worker, &case, limits))? else { continue };
            if matches!(result.verdict, Verdict::Accepted | Verdict::WrongAnswer) {
                let size_description = domain.describe_size(&case.test.input);
                profile.measurements.push((scale, Measurement { size_description, cpu_time: result.usage.cpu_time }));
            } else if let Some(failed_case) = FailedCase::from_result(case, result).filter(FailedCase::is_timeout) {
                (profile.scale, profile.smaller_timeout) = (scale, Some(failed_case));
                break;
            }
        }
        Ok(profile)
    }

    /// The predicted time of the smallest input that timed out, if the measurements fit a polynomial.
    pub fn predict_timeout(&self) -> Option<Duration> {
        self.predict_time(self.scale)
    }

    fn predict_time(&self, scale: f64) -> Option<Duration> {
        let points: Vec<_> = self.list_usable_measurements().into_iter().map(|(point, _)| point).collect();
        let (exponent, (last_scale, last_time)) = (self.fit_polynomial(&points)?, points.last()?);
        let time = Duration::try_from_secs_f64(last_time * (scale / last_scale).powf(exponent));
        Some(time.unwrap_or(Duration::MAX).saturating_add(self.get_startup_time()))
    }

    fn get_startup_time(&self) -> Duration {
        self.measurements.iter().map(|(_, measurement)| measurement.cpu_time).min().unwrap_or_default()
    }

    /// The measurements that are distinguishable from the runtime's start and from each other.
    fn list_usable_measurements(&self) -> Vec<(Point, &Measurement)> {
        let (config, startup_time) = (self.config, self.get_startup_time());
        let min_time = (startup_time / config.startup_noise_divisor + config.min_measurable_time).as_secs_f64();
        let (mut usable_measurements, mut max_time) = (Vec::new(), f64::MAX);
        for (scale, measurement) in self.measurements.iter().rev() {
            let time = (measurement.cpu_time - startup_time).as_secs_f64();
            if (min_time..max_time).contains(&time) {
                usable_measurements.insert(0, ((*scale, time), measurement));
                max_time = time * config.max_time_ratio;
            }
        }
        usable_measurements
    }

    /// Returns the exponent if the last two wide intervals between `points` have about the same
    /// integer exponent. The exponent of an exponential time would grow in proportion to the scale.
    fn fit_polynomial(&self, points: &[Point]) -> Option<f64> {
        let (config, last) = (self.config, *points.last()?);
        let find_previous =
            |(scale, _): Point| points.iter().copied().rfind(|point| point.0 * config.min_polynomial_step <= scale);
        let middle = find_previous(last)?;
        let first = find_previous(middle)?;
        let exponent = compute_exponent(first, last);
        let is_consistent =
            (compute_exponent(first, middle) - compute_exponent(middle, last)).abs() <= 2.0 * config.exponent_tolerance;
        let is_integer = (exponent - exponent.round().clamp(1.0, config.max_degree)).abs() <= config.exponent_tolerance;
        (is_consistent && is_integer).then_some(exponent)
    }

    /// `cpu_time` is the time of the input that timed out, or `None` if that run exceeded `cpu_limit`.
    pub fn estimate_growth(&self, cpu_limit: Duration, cpu_time: Option<Duration>) -> TimingAnalysis {
        let config = self.config;
        let (mut points, mut measurements): (Vec<_>, Vec<_>) =
            self.list_usable_measurements().into_iter().map(|(point, row)| (point, row.clone())).unzip();
        measurements.drain(..measurements.len().saturating_sub(config.measurement_count));
        let last_point =
            (self.scale, cpu_time.unwrap_or(cpu_limit).saturating_sub(self.get_startup_time()).as_secs_f64());
        // The time of a killed run is a lower bound. It can show exponential growth, or contradict a polynomial.
        let is_exponential = points.iter().rev().skip(1).any(|&point| {
            last_point.1 >= point.1 * config.min_exponential_ratio
                && compute_exponent(point, last_point) >= config.min_exponential_exponent
        });
        let last_exponent = points.last().map_or(0.0, |&point| compute_exponent(point, last_point));
        points.extend(cpu_time.map(|_| last_point));
        let exponent =
            self.fit_polynomial(&points).filter(|exponent| last_exponent <= exponent + 2.0 * config.exponent_tolerance);
        let growth = exponent
            .map(|exponent| GrowthRate::Polynomial(exponent.exp2()))
            .or(is_exponential.then_some(GrowthRate::Exponential));
        TimingAnalysis { cpu_limit, cpu_time, measurements, growth }
    }
}

/// The log-log slope of time against scale.
fn compute_exponent((min_scale, min_time): Point, (max_scale, max_time): Point) -> f64 {
    (max_time / min_time).ln() / (max_scale / min_scale).ln()
}

/// Returns successively smaller inputs with their scales, down to a minimal one.
fn list_smaller_inputs(
    config: &ExplanationConfig,
    domain: &dyn InputDomain,
    original_input: &[u8],
    original_size: Size,
) -> Vec<(f64, ValidatedInput)> {
    let add_scale =
        |input: ValidatedInput| (get_scale(config, original_size, domain.measure_size(&input.bytes)), input);
    let original_scale = get_scale(config, original_size, original_size);
    let mut inputs: Vec<(f64, ValidatedInput)> = Vec::new();
    loop {
        let (scale, input) =
            inputs.last().map_or((original_scale, original_input), |(scale, input)| (*scale, &input.bytes));
        let is_small_step = original_scale <= config.max_small_scale && inputs.len() < config.measurement_count;
        let max_scale = scale * if is_small_step { config.max_small_step_ratio } else { config.max_step_ratio };
        let is_smaller = |(next_scale, _): &(f64, _)| *next_scale <= max_scale && *next_scale < scale;
        let halved_input =
            (!is_small_step).then(|| domain.halve_input(input)).flatten().map(add_scale).filter(is_smaller);
        let next_input = halved_input.or_else(|| {
            let is_large = input.len() > config.large_input_bytes;
            let count = if is_large { config.large_input_candidate_count } else { config.candidate_count };
            let candidates =
                domain.generate_shrink_candidates(input)?.take(count).map(|candidate| add_scale(candidate.input));
            candidates.filter(is_smaller).min_by(|a, b| b.0.total_cmp(&a.0))
        });
        let Some(next_input) = next_input else { return inputs };
        inputs.push(next_input);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `points` are (scale, milliseconds) pairs of inputs smaller than an input of `scale` that exceeds 1 s.
    fn estimate_growth(scale: f64, points: &[(f64, u64)]) -> Option<GrowthRate> {
        let to_measurement = |&(scale, millis)| {
            (scale, Measurement { size_description: String::new(), cpu_time: Duration::from_millis(millis) })
        };
        let (config, measurements) = (&ExplanationConfig::default(), points.iter().map(to_measurement).collect());
        let profile = TimeProfile { config, scale, measurements, smaller_timeout: None };
        profile.estimate_growth(Duration::from_secs(1), None).growth
    }

    #[test]
    fn exponential_growth_requires_two_measurable_times() {
        assert_eq!(estimate_growth(48.0, &[(1.0, 0), (36.0, 8), (42.0, 130)]), Some(GrowthRate::Exponential));
        assert_eq!(estimate_growth(48.0, &[(1.0, 0), (42.0, 130)]), None);
        assert_eq!(estimate_growth(48.0, &[(1.0, 0), (36.0, 0), (42.0, 0)]), None);
        assert_eq!(estimate_growth(48.0, &[(1.0, 0), (46.0, 600), (47.0, 800)]), None);
    }

    #[test]
    fn subtracts_the_startup_time() {
        let growth = estimate_growth(800.0, &[(1.0, 100), (100.0, 140), (200.0, 260), (400.0, 740)]);
        assert!(matches!(growth, Some(GrowthRate::Polynomial(factor)) if (factor - 4.0).abs() < 0.01), "{growth:?}");
        let points = [(1.0, 100), (30.0, 104), (36.0, 135), (42.0, 300)];
        assert_eq!(estimate_growth(48.0, &points), Some(GrowthRate::Exponential));
    }

    #[test]
    fn polynomial_growth_requires_one_exponent_over_a_wide_range() {
        assert_eq!(estimate_growth(48.0, &[(1.0, 0), (12.0, 100), (24.0, 400)]), None);
        assert_eq!(estimate_growth(48.0, &[(1.0, 0), (30.0, 400), (36.0, 576), (42.0, 784)]), None);
        assert_eq!(estimate_growth(800.0, &[(1.0, 0), (100.0, 40), (200.0, 80), (400.0, 640)]), None);
        // The fit predicts 40 ms for the input that timed out.
        assert_eq!(estimate_growth(800.0, &[(1.0, 0), (100.0, 5), (200.0, 10), (400.0, 20)]), None);
    }
}
