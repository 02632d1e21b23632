//! Generates one input, relaxing the plan after each failed attempt.

use super::builder::{Failure, InputBuilder};
use super::dictionary::Dictionary;
use super::numbers::Distribution;
use super::plan::{Plan, SizeMode, Style, TestCount};
use super::random::SeededRng;
use crate::analysis::{self, Size, VariableRoles};
use crate::io;
use crate::model::{Format, Input, MAX_VALUES, ROOT, Rule, Table, TableId};

/// The satisfiability check is skipped, as too slow, if the smallest input exceeds this value count.
const MAX_EXAMPLE_VALUES: u64 = 200_000;
/// The lower threshold for formats with at most one structure or total, where bounds inference is nearly exact.
const MAX_SIMPLE_EXAMPLE_VALUES: u64 = 10_000;

/// Resource limits for generating one input.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    max_attempts: u32,
    /// Solver steps per attempt, in addition to `STEPS_PER_VALUE` for each value.
    max_steps: usize,
    max_values: u64,
}

impl Budget {
    pub const DEFAULT: Self = Self { max_attempts: 24, max_steps: 40_000, max_values: MAX_VALUES };
    /// Later attempts would deviate from the input to mutate.
    pub const MUTATION: Self = Self { max_attempts: 2, ..Self::DEFAULT };
}

pub(crate) struct GeneratedInput {
    pub input: Input,
    /// False if the input comes from a retry with a relaxed plan.
    pub matches_plan: bool,
}

/// Returns a random input of the maximum size, or `None` if generation fails.
pub(crate) fn generate_max_input(format: &Format, roles: &VariableRoles, seed: u64) -> Option<Input> {
    let dictionary = Dictionary::default();
    let plan = Plan { style: Style::UNIFORM, ..Plan::new(SizeMode::Max, Size::UNLIMITED, &dictionary) };
    let result = generate_input(format, roles, plan, &mut SeededRng::new(seed, 0, 0), Budget::DEFAULT).ok();
    result.map(|result| result.input).or_else(|| generate_example(format, roles).ok())
}

/// Returns a valid input that preserves as many values of `input` as possible. List lengths follow its count variables.
pub(crate) fn repair_with_generator(format: &Format, roles: &VariableRoles, input: &Input) -> Option<Input> {
    let dictionary = Dictionary::default();
    let style = Style { distribution: Some(Distribution::Small(0)), ..Style::UNIFORM };
    let plan = Plan { style, base: Some((input, 0)), ..Plan::new(SizeMode::Min, Size::UNLIMITED, &dictionary) };
    let budget = Budget { max_attempts: 1, ..Budget::DEFAULT };
    Some(generate_input(format, roles, plan, &mut SeededRng::new(0, 0, 1), budget).ok()?.input)
}

/// Generates an input for `plan`. Each failed attempt increases the allowed deviation from `plan`.
pub(crate) fn generate_input(
    format: &Format,
    roles: &VariableRoles,
    mut plan: Plan,
    rng: &mut SeededRng,
    budget: Budget,
) -> Result<GeneratedInput, Failure> {
    plan.limit.value_count = plan.limit.value_count.min(MAX_VALUES);
    let mut failures: Vec<Failure> = Vec::new();
    let (mut total_cost, mut count_limit) = (0, None);
    for attempt in 0..budget.max_attempts {
        let mut builder = InputBuilder::new(format, roles, plan, rng, budget.max_steps, budget.max_values);
        // The planned sizes may be too small or too large for the constraints.
        if let Some((table, max_count)) = count_limit {
            let table: &Table = &format.tables[table];
            builder.count_limits.push((table.parent, table.count.clone().le(max_count)));
        } else if attempt >= 3 && builder.rng.sample_percent(60) {
            builder.size_slack = 1 << builder.rng.sample_up_to(u64::from(attempt / 3).min(6));
        } else if attempt >= 5 && (plan.size_mode != SizeMode::Max || attempt >= 12) {
            builder.plan.size_mode = SizeMode::UpTo(1 + builder.rng.sample_up_to(3));
            (builder.plan.style.test_count, builder.plan.base) = (TestCount::Few, None);
        }
        // A list that fails repeatedly may be satisfiable only when empty.
        if let Some(failure) =
            failures.last().filter(|failure| attempt >= 8 && attempt % 2 == 0 && failure.table != ROOT)
        {
            let table = &format.tables[failure.table];
            builder.count_limits.push((table.parent, table.count.clone().le(0)));
        }
        match builder
            .build()
            .and_then(|()| builder.repair_elements_and_patterns())
            .and_then(|()| verify_input(format, &builder))
        {
            Ok(()) => return Ok(GeneratedInput { input: builder.input, matches_plan: attempt < 2 }),
            Err(failure) if failure.is_too_large && plan.size_mode == SizeMode::Min => return Err(failure),
            Err(failure) => failures.push(failure),
        }
        let value_count = analysis::measure_size(format, roles, &builder.input).value_count as usize;
        total_cost += value_count + builder.used_steps;
        let is_over_budget = total_cost > budget.max_steps * 50 && (plan.size_mode == SizeMode::Min || attempt >= 16);
        if is_over_budget || format.cancellation.is_cancelled() {
            break;
        }
        count_limit = find_count_limit(&builder, failures[attempt as usize].table, attempt);
        if attempt >= 1 {
            plan.style = plan.style.to_relaxed();
        }
        if attempt >= 2 && plan.size_mode == SizeMode::Max && value_count > 16 && count_limit.is_none() {
            plan.limit.value_count =
                plan.limit.value_count.min(value_count as u64 / if attempt < 5 { 1 } else { 3 }).max(16);
        }
    }
    Err(failures.swap_remove(0))
}

/// Returns a smaller maximum row count for the failed `table`, if each parent row has its own count variable.
/// Shortening only these lists preserves the outer sizes.
fn find_count_limit(builder: &InputBuilder, table: TableId, attempt: u32) -> Option<(TableId, i64)> {
    let (format, definition) = (builder.format, &builder.format.tables[table]);
    let count_var = &format.vars[definition.count.as_var()?];
    let percent = *[None, Some(100), Some(90), Some(50), Some(50), Some(25)].get(attempt as usize)?;
    let longest = builder.input.row_offsets[table].windows(2).map(|pair| pair[1] - pair[0]).max()? as i64;
    let max_count = (longest - 1) * percent? / 100;
    let is_adjustable = count_var.table == definition.parent && definition.parent != ROOT;
    (is_adjustable && builder.plan.size_mode == SizeMode::Max && max_count >= count_var.range.0.max(1))
        .then_some((table, max_count))
}

fn verify_input(format: &Format, builder: &InputBuilder) -> Result<(), Failure> {
    let result = io::validate_input_except(format, &builder.input, &builder.verified_rules);
    result.map_err(|error| Failure { vars: io::find_violated_vars(format, &error), ..Failure::from_table(error.table) })
}

/// Generates a small input, with more attempts than the default budget.
pub(crate) fn generate_example(format: &Format, roles: &VariableRoles) -> Result<Input, Failure> {
    let dictionary = Dictionary::default();
    let style = Style { distribution: Some(Distribution::Small(2)), ..Style::default() };
    let plan = Plan { style, ..Plan::new(SizeMode::Min, Size::UNLIMITED, &dictionary) };
    let is_simple = format.rules.iter().filter_map(Rule::as_structure).count() + format.totals.len() < 2;
    let max_values = if is_simple { MAX_SIMPLE_EXAMPLE_VALUES } else { MAX_EXAMPLE_VALUES };
    let budget = Budget { max_attempts: 100, max_steps: 20_000, max_values };
    let mut rng = SeededRng::new(0, 0, 0);
    let result = generate_input(format, roles, plan, &mut rng, budget).or_else(|failure| {
        if failure.is_too_large {
            return Err(failure);
        }
        // Some formats have no small input, although their bounds allow small sizes.
        let plan = Plan::new(SizeMode::Max, Size { value_count: 2000, ..Size::UNLIMITED }, &dictionary);
        generate_input(format, roles, plan, &mut rng, Budget { max_attempts: 2, ..budget }).map_err(|_| failure)
    });
    Ok(result?.input)
}
