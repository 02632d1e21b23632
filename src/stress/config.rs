//! Every budget and threshold of a stress test, grouped by phase.

use std::time::Duration;

use common::InputFamily;
use harness::problem::Size;
use harness::problem::cases::Shard;

/// Declares structs with public fields and a `Default`, so that each default value is next to its doc comment.
macro_rules! declare_config {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty = $value:expr,)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone)]
        pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $value,)* }
            }
        }
    )*};
}

declare_config! {
    /// The defaults are those of `runner stress`.
    struct StressConfig {
        /// The RNG seed, which determines the generated inputs.
        seed: u64 = 1,
        /// Reports only the first failure.
        fail_fast: bool = false,
        corpus: CorpusConfig = CorpusConfig::default(),
        oracle: OracleConfig = OracleConfig::default(),
        search: SearchConfig = SearchConfig::default(),
        scheduler: SchedulerConfig = SchedulerConfig::default(),
        short_timeout: ShortTimeoutConfig = ShortTimeoutConfig::default(),
        sampling: SamplingConfig = SamplingConfig::default(),
        statistics: StatisticsConfig = StatisticsConfig::default(),
        verification: VerificationConfig = VerificationConfig::default(),
        clustering: ClusteringConfig = ClusteringConfig::default(),
        minimization: MinimizationConfig = MinimizationConfig::default(),
        explanation: ExplanationConfig = ExplanationConfig::default(),
        saving: SavingConfig = SavingConfig::default(),
    }

    /// Input provision: the existing cases, the jury's sources and the user's generator.
    struct CorpusConfig {
        /// Cases up to this file size run first, and are mutated into new inputs.
        max_small_case_bytes: u64 = 64 << 10,
        /// How many of the smallest cases are kept in memory for mutation.
        max_seed_inputs: usize = 200,
        /// A larger source file is a library, such as testlib.h, whose literals are irrelevant.
        max_source_bytes: u64 = 64 << 10,
        /// How many source files of each jury program are scanned for literals.
        max_source_files: usize = 20,
        /// A generator that prints one input for this many seeds ignores its seed argument.
        generator_probe_seeds: u64 = 30,
        /// A nondeterministic generator with fewer distinct inputs for those seeds is seeded by the clock.
        min_distinct_inputs: usize = 4,
    }

    /// Input provision: calibration of an oracle that may be a brute force.
    struct OracleConfig {
        /// The jury's default CPU limit. An oracle that exceeds this limit on a tiny input is an error.
        max_timeout: Duration = Duration::from_secs(10),
        /// The minimum CPU limit beyond the calibrated size, where the default is twice the solution's limit.
        min_extended_timeout: Duration = Duration::from_secs(2),
        /// Inputs up to this size run without calibration, so that an early failure is found sooner.
        tiny_size: Size = Size { value_count: 10, magnitude: i32::MAX as u64 },
        /// The CPU limit for inputs up to `tiny_size`.
        uncalibrated_timeout: Duration = Duration::from_millis(300),
        /// The initial CPU limit of calibration, quadrupled until it exceeds the oracle's startup time.
        initial_probe_timeout: Duration = Duration::from_millis(15),
        /// The CPU limit of the larger probes, as a multiple of that startup limit.
        probe_timeout_factor: u32 = 3,
        /// The CPU limit after calibration, as a multiple of the probes' limit: other inputs may be slower.
        calibrated_timeout_factor: u32 = 8,
        /// The value counts to probe. Dense up to 30, so that an oracle that enumerates subsets times out before its
        /// `1 << n` overflows and produces wrong answers.
        probe_counts: &'static [u64] = &[
            3, 5, 7, 9, 12, 15, 18, 21, 24, 27, 30, 40, 64, 100, 200, 500, 1000, 2000, 5000, 20_000, 100_000, 1_000_000,
        ],
        /// The largest absolute values that are probed.
        probe_magnitudes: &'static [u64] =
            &[100, 1000, 20_000, 100_000, 1_000_000, 30_000_000, 2_000_000_000, 1_000_000_000_000, u64::MAX],
        /// An oracle that needs this CPU limit to start is probed at fewer sizes, since each probe is slow.
        slow_startup_timeout: Duration = Duration::from_millis(240),
        /// Replaces `probe_counts` for such an oracle.
        sparse_probe_counts: &'static [u64] = &[3, 12, 30, 1000, 1_000_000],
        /// Replaces `probe_magnitudes` for such an oracle.
        sparse_probe_magnitudes: &'static [u64] = &[100_000, 2_000_000_000, u64::MAX],
        /// If the magnitude is limited, this many variables are probed separately, to exempt them from the limit.
        max_probed_variables: usize = 8,
        /// Only one in this many rounds of a family may reach the calibrated size, where the oracle is slowest.
        full_size_interval: u64 = 4,
        /// How many styles of input are probed at each size.
        probe_styles: u64 = 2,
        /// Calibration is repeated after an oracle timeout until this many rounds have timed out.
        max_timed_out_rounds: usize = 3,
        /// Beyond this multiple of the calibrated size, a brute force may overflow, so it is not run.
        max_size_factor: u64 = 1000,
        /// An oracle calibrated to fewer values is probably exponential, so this value count is its maximum.
        max_exponential_values: u64 = 30,
        /// Wall time for minimizing an input that crashes the oracle, which only improves an error message.
        crash_shrink_time: Duration = Duration::from_secs(5),
        /// The CPU limit for each shrink candidate of an input that crashes the oracle.
        crash_candidate_timeout: Duration = Duration::from_millis(500),
    }

    /// The search for the first failure.
    struct SearchConfig {
        /// The number of rounds that the user requested, over all shards. A later round replaces a duplicate.
        iterations: Option<u64> = None,
        /// The wall time that the user requested.
        duration: Option<Duration> = None,
        shard: Shard = Shard::ALL,
        /// Without a requested budget, the search ends after this many rounds or after `default_duration`.
        default_rounds: u64 = 5000,
        /// The default wall time. Essential rounds ignore this limit, unless they come from an input format.
        default_duration: Duration = Duration::from_secs(5),
        /// Replaces `default_rounds` for an input format.
        format_rounds: usize = 30_000,
        /// Replaces `default_duration` for an input format, and includes `large_input_duration`.
        format_duration: Duration = Duration::from_secs(15),
        /// An input format's first rounds may take `min_rounds_duration`, so that a slow program still gets them.
        min_format_rounds: u64 = 100,
        /// The wall time after which even those rounds are skipped.
        min_rounds_duration: Duration = Duration::from_secs(45),
        /// The wall time of the large inputs. If they take longer, the rounds are not charged for the excess.
        large_input_duration: Duration = Duration::from_secs(5),
        /// How many small inputs, each with another kind of answer, are tiled to the maximum size.
        max_tiled_inputs: usize = 8,
        /// A round is slow if its CPU time exceeds four times the solution's minimum by this margin.
        slow_round_time: Duration = Duration::from_millis(60),
        /// Slow rounds with this total CPU time lower the size limit of later rounds.
        max_slow_time: Duration = Duration::from_millis(600),
        /// The size limit is never lower, and a timeout on an input within this size ends the search at once.
        min_round_size: Size = Size { value_count: 10, magnitude: 1000 },
        /// A longer input is not kept until the end of its batch, so it cannot lower the size limit.
        max_round_bytes: usize = 256 << 10,
        /// After a timeout on a large input, the search continues to this many rounds, and for at least the time limit.
        rounds_after_timeout: usize = 3000,
        /// The maximum value count of those rounds.
        max_values_after_timeout: u64 = 100,
        /// Those rounds end once this many have exceeded a short timeout.
        max_aborted_rounds: usize = 30,
        /// How many mutants of the longest valid input are tried at once, if a validator rejects the large inputs.
        growth_batch_size: usize = 12,
        /// Growth ends after this many consecutive mutants without a larger valid input.
        max_growth_failures: usize = 300,
        /// Replaces `default_duration` if the rounds enumerate every input, so that the search is exhaustive.
        exhaustive_duration: Duration = Duration::from_secs(30),
        /// The essential round count for a user's generator, which has no `count_required_rounds`.
        generator_essential_rounds: u64 = 100,
        /// The maximum number of styles of maximum-size input to run before the deadline.
        max_input_styles: u64 = 24,
        /// How many styles of maximum-size input run regardless of time.
        essential_styles: u64 = 4,
        /// The inputs are exhausted after this many consecutive duplicates, or one per distinct input if that is more.
        min_duplicate_streak: usize = 200,
        /// The maximum number of results in memory at once.
        batch_size: usize = 1000,
        /// A search with fewer valid generated inputs is inconclusive if it also exceeds `max_rejections_per_valid`.
        min_valid_inputs: usize = 20,
        /// The maximum ratio of rejected to valid inputs.
        max_rejections_per_valid: usize = 4,
        /// How many existing cases test that a checker or an interactor can reject an output.
        checker_test_cases: usize = 2,
        /// The rounds that test a checker or an interactor. Early rounds have small inputs.
        checker_test_rounds: &'static [u64] = &[0, 5, 20],
    }

    /// The choice among an input format's families of inputs.
    struct SchedulerConfig {
        /// The number of rounds between two updates of the weights.
        batch_size: usize = 100,
        /// The relative share of each family, before adaptation. `Mixed` must be first.
        weights: &'static [(InputFamily, f64)] = &[
            (InputFamily::Mixed, 25.0),
            (InputFamily::Small, 18.0),
            (InputFamily::Ordering, 40.0),
            (InputFamily::Extreme, 10.0),
            (InputFamily::Literal, 5.0),
            (InputFamily::Medium, 4.0),
            (InputFamily::Mutant, 38.0),
        ],
        /// Novelty raises or lowers a weight by at most this factor.
        max_weight_ratio: f64 = 2.0,
        /// The factor by which each batch discounts the novelty of earlier batches.
        decay: f64 = 0.85,
        /// A finite family has ended after this many consecutive rounds without an input.
        max_skip_streak: usize = 20,
        /// One in this many mutants has an existing case as its parent.
        seed_interval: u64 = 4,
        /// A longer generated input is not mutated.
        max_parent_bytes: usize = 2 << 10,
    }

    /// The reduced limits of sampling and minimization, where each timeout costs the whole limit.
    struct ShortTimeoutConfig {
        /// The default CPU limit and the minimum idle limit. Covers a warm runtime's garbage collection and JIT.
        base: Duration = Duration::from_millis(100),
        /// Unless timeouts are frequent, the CPU limit is at least the real limit divided by this value.
        limit_divisor: u32 = 10,
        /// The CPU limit of a native program whose timeouts are frequent.
        native: Duration = Duration::from_millis(15),
        /// A program that starts in less CPU time counts as native.
        max_native_startup: Duration = Duration::from_millis(4),
        /// The limit is at least this multiple of the CPU time of a run that finished.
        margin_factor: u32 = 3,
        /// Added for each byte of input, for parsing.
        per_byte: Duration = Duration::from_nanos(300),
    }

    /// Failure sampling. Its budgets are CPU time and bytes, so the counts do not depend on machine load.
    struct SamplingConfig {
        /// The distance between consecutive rounds: a prime, so that a short sample has every input size.
        round_stride: u64 = 37,
        /// Inputs in the first batch, and in every batch under `fail_fast`. Later batches double the sample.
        min_batch_size: usize = 12,
        /// The maximum number of inputs in a batch. Budgets are checked between batches.
        max_batch_size: usize = 100,
        /// The solution's total CPU time. The maximum-size inputs may double this budget.
        cpu_budget: Duration = Duration::from_millis(2500),
        /// A run up to this CPU time does not count toward `cpu_budget`, so that noise cannot change the sample.
        free_cpu_time: Duration = Duration::from_millis(10),
        /// The total size of inputs and answers, which bounds memory.
        byte_budget: usize = 48 << 20,
        /// A fallback for solutions that sleep and for slow jury programs.
        wall_timeout: Duration = Duration::from_secs(30),
        /// The size of a round for an oracle program. Larger inputs would exhaust the budget.
        max_input_size: Size = Size { value_count: 2500, magnitude: u64::MAX },
        /// How many existing cases are sampled.
        max_cases: usize = 100,
        /// How many styles of maximum-size input are sampled, to find timeouts too.
        max_input_styles: u64 = 6,
        /// How many rounds of a user's generator are sampled.
        generator_rounds: u64 = 300,
        /// Multiplies the rounds if only a fast native solution runs.
        cheap_round_factor: u64 = 3,
        /// The maximum sample size under `fail_fast`, which reports only one failure.
        max_fail_fast_inputs: usize = 200,
        /// The minimum number of timeouts in the sample that counts as frequent.
        frequent_timeout_count: usize = 2,
        /// How many graded cases form the sample when grading.
        max_graded_cases: usize = 200,
        /// The total size of the sampled graded cases, which bounds memory.
        max_graded_bytes: usize = 24 << 20,
    }

    /// The evidence required before a property or an error pattern is reported, or separates two faults.
    struct StatisticsConfig {
        /// The significance threshold, which corresponds to a p-value of about 1e-7.
        min_chi_squared: f64 = 28.0,
        /// The threshold for testing a property on fresh inputs, and for passing that test: a p-value of 0.001.
        min_hypothesis_chi_squared: f64 = 10.8,
        /// The minimum number of failures with the property, unless every input with the property fails.
        min_failures: usize = 5,
        /// The minimum ratio of failures with the property to failures without the property.
        min_failure_ratio: usize = 4,
        /// The fraction of inputs with the property that must fail.
        min_failure_rate: f64 = 0.25,
        /// The factor by which the property must raise the failure rate.
        min_rate_ratio: f64 = 10.0,
        /// A class of inputs is rare if the other inputs outnumber it by this factor.
        rarity_ratio: usize = 9,
        /// A corner case is a separate fault if the p-value of its failures is below this threshold.
        max_corner_probability: f64 = 0.01,
        /// How many failures supply the candidates for a dominant error pattern.
        pattern_sources: usize = 5,
        /// The minimum percentage of a fault's failures that match its dominant error pattern.
        min_dominant_pattern_percent: usize = 90,
        /// The minimum number of wrong answers that share an error pattern, to exclude coincidence.
        min_pattern_failures: usize = 8,
    }

    /// Testing the properties of one fault on fresh inputs.
    struct VerificationConfig {
        /// The first round of fresh inputs, beyond the rounds of the sample.
        first_round: u64 = 6000,
        /// Every second input is the largest with one of these value counts.
        value_counts: &'static [u64] = &[3, 6, 15, 40, 150],
        /// How many properties are tested before giving up.
        max_hypotheses: usize = 3,
        /// How many inputs of a batch lack the property, and how many have it. Most false claims concern the former.
        batch_sizes: [usize; 2] = [16, 8],
        /// How many inputs are generated at a time, until a batch is full.
        generation_batch_size: u64 = 36,
        /// The maximum number of batches for one property.
        max_batches: usize = 8,
        /// Ends a test at the first batch that confirms the property. Implied by `fail_fast`.
        stops_early: bool = false,
        /// Gives the oracle the short timeout on every input. Grading sets this, since it never calibrates the oracle.
        uses_short_oracle_timeout: bool = false,
        /// This many failures without the property refute it.
        max_control_failures: usize = 13,
        /// How many inputs are generated for one property, which may be rare.
        max_candidates: u64 = 1500,
        /// Replaces `max_candidates` if each input takes a run of the oracle or of the user's generator.
        max_costly_candidates: u64 = 450,
        /// The solution's total CPU time, counted as in sampling.
        cpu_budget: Duration = Duration::from_secs(1),
        /// A fallback for slow jury programs.
        wall_timeout: Duration = Duration::from_secs(10),
    }

    /// Clustering failures into faults.
    struct ClusteringConfig {
        /// How many faults are reported.
        max_faults: usize = 3,
        /// How many failure signatures are minimized. Exceeds `max_faults`, since signatures may share a cause.
        max_signatures: usize = 4,
        /// How many inputs that exceeded a short timeout are rerun under the real limit.
        max_timeout_reruns: usize = 4,
        /// An input that lacks its fault's property is reported too if the one with the property is this many times longer.
        min_outlier_ratio: usize = 4,
    }

    /// Minimization. Times are wall time for one fault.
    struct MinimizationConfig {
        /// The budget for the most frequent fault.
        first_fault_time: Duration = Duration::from_secs(20),
        /// The budget for each other fault.
        later_fault_time: Duration = Duration::from_secs(5),
        /// The budget for a timeout, whose input is rarely small enough to read.
        timeout_fault_time: Duration = Duration::from_secs(3),
        /// The part of a budget that restarts may use.
        restart_time: Duration = Duration::from_secs(3),
        /// A local minimum with at most this value count and `max_tiny_tokens` tokens is final.
        max_tiny_values: u64 = 3,
        max_tiny_tokens: usize = 8,
        /// How many other sampled failures of a fault are shrunk.
        sampled_restarts: usize = 2,
        /// How many smaller inputs are generated in search of a restart, for each value of the local minimum.
        restart_inputs_per_value: u64 = 30,
        /// The total number of those inputs.
        max_restart_inputs: u64 = 600,
        /// The maximum value count of those inputs.
        max_restart_values: u64 = 40,
        /// A larger input is shrunk by one worker: about every second candidate fails, so speculative runs are wasted.
        max_parallel_input_bytes: usize = 8 << 10,
        /// Timeout inputs take about the same time unless one is at most this percentage of the other's length.
        timeout_step_percent: usize = 90,
    }

    /// Explanation: time measurements and sanitizer runs.
    struct ExplanationConfig {
        /// A CPU timeout is rerun with this multiple of the limit, to measure the actual CPU time.
        extended_limit_factor: u32 = 2,
        /// The minimum CPU limit for the rerun of a timeout.
        min_extended_limit: Duration = Duration::from_secs(1),
        /// A timeout with a larger scale is timed at successive halves before it is shrunk.
        min_halving_scale: f64 = 300.0,
        /// Below the original scale divided by this value, only a few inputs are timed until one takes measurable time.
        sparse_scale_divisor: f64 = 64.0,
        /// The same holds below this scale.
        max_sparse_scale: f64 = 16.0,
        /// The minimum ratio of the scales of those few inputs.
        sparse_step: f64 = 4.0,
        /// Once the growth is known, an input is timed only if it takes less than the limit divided by this value.
        measurement_divisor: u32 = 3,
        /// How many of the timed inputs are reported.
        measurement_count: usize = 4,
        /// How many shrink candidates each timed input is chosen from.
        candidate_count: usize = 60,
        /// Replaces `candidate_count` for a large input, whose candidates are expensive and start with its halves.
        large_input_candidate_count: usize = 4,
        /// A longer input counts as large.
        large_input_bytes: usize = 16 << 10,
        /// An input with at most this many values is scaled by its largest value instead of their count.
        max_scalar_values: u64 = 3,
        /// The maximum scale ratio of consecutive timed inputs, so that a polynomial time changes measurably.
        max_step_ratio: f64 = 0.7,
        /// Replaces `max_step_ratio` up to `max_small_scale`, where the time may be exponential.
        max_small_step_ratio: f64 = 0.97,
        /// The largest scale (value count or maximum value) to which `max_small_step_ratio` applies.
        max_small_scale: f64 = 100.0,
        /// The startup time varies by up to itself divided by this value.
        startup_noise_divisor: u32 = 4,
        /// A measurement must exceed the startup time and its variation by this margin.
        min_measurable_time: Duration = Duration::from_millis(2),
        /// A measurement must be less than this fraction of the next larger input's time.
        max_time_ratio: f64 = 0.8,
        /// The minimum ratio of consecutive scales that a polynomial is fitted to.
        min_polynomial_step: f64 = 1.7,
        /// The maximum distance of a polynomial's measured exponent from an integer.
        exponent_tolerance: f64 = 0.35,
        /// The highest degree that is reported.
        max_degree: f64 = 4.0,
        /// Time is exponential if it grows with this power of the scale or more.
        min_exponential_exponent: f64 = 6.5,
        /// The minimum ratio of two times that show exponential growth.
        min_exponential_ratio: f64 = 10.0,
        /// The CPU limit of a sanitizer run on an input that exceeded a limit.
        sanitizer_timeout: Duration = Duration::from_millis(300),
    }

    /// Saving counterexamples to a case directory.
    struct SavingConfig {
        /// The directory belongs to another problem if its first `probe_cases` cases are all incompatible.
        probe_cases: usize = 10,
        /// The oracle's CPU limit on the probed cases. A timeout counts as compatible.
        probe_timeout: Duration = Duration::from_secs(1),
    }
}

impl StressConfig {
    /// Uses smaller budgets, since grading minimizes the failures of every submission.
    pub fn for_grading() -> Self {
        let mut minimization = MinimizationConfig::with_time(Duration::from_secs(1));
        minimization.first_fault_time = Duration::from_secs(2);
        (minimization.sampled_restarts, minimization.max_restart_inputs) = (1, 0);
        let verification = VerificationConfig {
            stops_early: true,
            uses_short_oracle_timeout: true,
            max_candidates: 600,
            ..Default::default()
        };
        Self { minimization, verification, ..Self::default() }
    }
}

impl MinimizationConfig {
    /// Sets the budget of every fault to `time`.
    pub fn with_time(time: Duration) -> Self {
        Self { first_fault_time: time, later_fault_time: time, timeout_fault_time: time, ..Self::default() }
    }
}

impl SearchConfig {
    /// The planned rounds of this shard.
    pub fn iter_rounds(&self) -> impl Iterator<Item = u64> + Send + use<> {
        let default_end = self.default_rounds.max(if self.duration.is_some() { self.shard.count } else { 0 });
        (self.shard.number - 1..self.iterations.unwrap_or(default_end)).step_by(self.shard.count as usize)
    }

    pub(crate) fn count_planned_rounds(&self) -> usize {
        self.iter_rounds().size_hint().0
    }
}
