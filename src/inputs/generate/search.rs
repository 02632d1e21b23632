//! The input sequence of a search: the smallest inputs first, then increasingly varied styles and sizes.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::adversarial;
use super::dictionary::Dictionary;
use super::enumerate::enumerate_inputs;
use super::generator::{Budget, GeneratedInput, generate_input};
use super::numbers::Distribution;
use super::plan::{Plan, SizeMode, Style};
use super::random::SeededRng;
use super::styles::{list_styles, sample_style};
use super::text_generator::TextShape;
use crate::analysis::{self, Size, VariableRoles};
use crate::io;
use crate::model::{Format, Input, ROOT, TableKind};

/// The maximum number of values per variable in a search or suite input, except the largest uniformly random one.
const MAX_SEARCH_VALUES: u64 = 10_000_000;
/// A format with at most this many inputs is searched exhaustively.
const MAX_EXHAUSTIVE_INPUTS: usize = 5000;
/// The number of tiny inputs sampled for the first rounds, before deduplication.
const TINY_SAMPLE_COUNT: u64 = 48;

/// Identifiers of the independent random streams derived from one seed.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Tiny = 1,
    Order,
    Round,
    MaxInput,
    Suite,
    Variant,
}

/// A sequence of inputs for finding faults. Each input is a pure function of its round and size limit.
pub struct Search {
    pub(super) format: Format,
    pub(super) roles: VariableRoles,
    seed: u64,
    pub(super) cases: Vec<Input>,
    pub(super) dictionary: Dictionary,
    /// The inputs of the first rounds.
    initial_inputs: Vec<Input>,
    /// Whether `initial_inputs` contains every valid input.
    is_exhaustive: bool,
    /// The inputs of `InputFamily::Ordering`, computed on first use.
    pub(super) orderings: OnceLock<Vec<Input>>,
}

impl Search {
    /// `cases` are valid inputs to mutate. `texts` are programs and answers from which the dictionary is extracted.
    pub(crate) fn new(format: &Format, roles: &VariableRoles, seed: u64, cases: &[Input], texts: &[&str]) -> Self {
        let dictionary = Dictionary::new(format, cases, texts);
        let (format, roles, cases) = (format.clone(), roles.clone(), cases.to_vec());
        let (initial_inputs, is_exhaustive, orderings) = Default::default();
        Self { format, roles, seed, cases, dictionary, initial_inputs, is_exhaustive, orderings }
    }

    /// Enumerates or samples the inputs of the first rounds, which a suite does not need.
    pub(crate) fn with_initial_inputs(self) -> Self {
        match enumerate_inputs(&self.format, &self.roles, MAX_EXHAUSTIVE_INPUTS).filter(|inputs| !inputs.is_empty()) {
            Some(inputs) => Self { initial_inputs: self.order_inputs(inputs), is_exhaustive: true, ..self },
            None => Self { initial_inputs: self.generate_tiny_inputs(), ..self },
        }
    }

    pub(super) fn measure_size(&self, input: &Input) -> Size {
        analysis::measure_size(&self.format, &self.roles, input)
    }

    pub(super) fn create_rng(&self, stream: Stream, index: u64) -> SeededRng {
        SeededRng::new(self.seed, stream as u64, index)
    }

    /// Orders inputs as smallest, largest, then the remainder shuffled, because a search may stop early.
    fn order_inputs(&self, mut inputs: Vec<Input>) -> Vec<Input> {
        inputs.sort_by_cached_key(|input| self.measure_size(input));
        let smallest_count = inputs.len().min(TINY_SAMPLE_COUNT as usize);
        let remainder = &mut inputs[smallest_count..];
        remainder.reverse();
        let largest_count = remainder.len().min(4);
        self.create_rng(Stream::Order, 0).shuffle(&mut remainder[largest_count..]);
        inputs
    }

    fn generate_tiny_inputs(&self) -> Vec<Input> {
        let (mut inputs, mut seen_inputs, mut value_count) = (Vec::new(), BTreeSet::new(), 0);
        for index in 0..TINY_SAMPLE_COUNT {
            let size_mode = if index < 6 { SizeMode::Min } else { SizeMode::UpTo(2 + index / 24) };
            let distribution = Some(Distribution::Small([0, 1, 2, 3][index.min(1 + index % 3) as usize]));
            let style = Style { distribution, ..Style::default() };
            let plan =
                Plan { style, word_index: index as usize, ..Plan::new(size_mode, Size::UNLIMITED, &self.dictionary) };
            let mut rng = self.create_rng(Stream::Tiny, index);
            let Some(GeneratedInput { input, .. }) = self.generate_from_plan(plan, &mut rng) else { continue };
            value_count += self.measure_size(&input).value_count;
            inputs.extend(seen_inputs.insert(io::write_input(&self.format, &input)).then_some(input));
            // Stop early for formats whose smallest inputs are large, which are slow to generate.
            if value_count >= 10_000 {
                break;
            }
        }
        inputs.sort_by_cached_key(|input| self.measure_size(input));
        inputs
    }

    pub(super) fn generate_from_plan(&self, mut plan: Plan, rng: &mut SeededRng) -> Option<GeneratedInput> {
        if plan.style != Style::UNIFORM {
            plan.limit.value_count = plan.limit.value_count.min(MAX_SEARCH_VALUES);
        }
        let budget = if plan.transform.is_some() { Budget::MUTATION } else { Budget::DEFAULT };
        generate_input(&self.format, &self.roles, plan, rng, budget).ok()
    }

    /// Whether even the smallest input is so large that generating one round takes a noticeable time.
    pub fn has_large_rounds(&self) -> bool {
        let count_values = |input: &Input| self.measure_size(input).value_count;
        self.initial_inputs.first().is_some_and(|input| count_values(input) >= 100_000)
    }

    /// Returns the number of rounds if the search is exhaustive.
    pub fn get_round_count(&self) -> Option<u64> {
        self.is_exhaustive.then_some(self.initial_inputs.len() as u64)
    }

    /// Generates the input for `round`, within `limit` if the format allows. `None` means that the round is skipped.
    pub fn generate_input(&self, round: u64, limit: Size) -> Option<Input> {
        if self.is_exhaustive {
            let input = self.initial_inputs.get(usize::try_from(round).ok()?)?;
            return (round == 0 || self.measure_size(input).is_within(limit)).then(|| input.clone());
        }
        // Every third round bypasses `initial_inputs`, so that large values are tested early.
        let index = usize::try_from(round - round / 3).unwrap_or(usize::MAX);
        let is_eligible = |input: &&Input| round % 3 != 2 && self.measure_size(input).is_within(limit);
        if let Some(input) = self.initial_inputs.get(index).filter(is_eligible) {
            return Some(input.clone());
        }
        let mut rng = self.create_rng(Stream::Round, round);
        let plan = self.create_plan(round, limit, &mut rng);
        let input = self.generate_from_plan(plan, &mut rng)?.input;
        // A mutated case keeps its large values, which may exceed `limit`.
        if plan.base.is_some() && !self.measure_size(&input).is_within(limit) {
            return Some(self.generate_from_plan(Plan { base: None, ..plan }, &mut rng)?.input);
        }
        Some(input)
    }

    /// Generates the largest input that `limit` and the format allow. `style_index` selects from `list_styles`;
    /// out-of-range indices select random styles.
    pub fn generate_max_input(&self, style_index: u64, limit: Size) -> Option<Input> {
        if style_index >= adversarial::FIRST_STYLE {
            return self.generate_adversarial_input(style_index);
        }
        let mut rng = self.create_rng(Stream::MaxInput, style_index);
        let preset = list_styles(&self.format, &self.roles).into_iter().nth(usize::try_from(style_index).ok()?);
        let mut plan = Plan::new(SizeMode::Max, limit, &self.dictionary);
        match preset {
            Some((_, style)) => plan.style = style,
            None => (plan.style, plan.style_percent) = (sample_style(&mut rng), 50),
        }
        Some(self.generate_from_plan(plan, &mut rng)?.input)
    }

    /// Returns a plan with a random style for lists of up to about `length` values.
    pub(super) fn plan_length(&self, length: u64, limit: Size, rng: &mut SeededRng) -> Plan<'_> {
        // Nested list lengths multiply, so only short lists may reach `length` in every dimension.
        let is_nested = self.format.vars.iter().any(|var| {
            let lists = self.format.tables.iter().enumerate().filter(|(id, table)| {
                self.format.contains_table(*id, var.table) && !matches!(table.kind, TableKind::Root | TableKind::Block)
            });
            lists.count() + usize::from(var.is_text()) > 1
        });
        let max_values = length * if is_nested { length.clamp(4, 24) } else { 2 };
        let size_limit = Size { value_count: max_values.min(limit.value_count), ..limit };
        let mut plan = Plan::new(SizeMode::UpTo(length), size_limit, &self.dictionary);
        plan.style = sample_style(rng);
        plan.style_percent = rng.choose(&[100, 100, 70, 70, 30]);
        plan
    }

    fn create_plan(&self, round: u64, limit: Size, rng: &mut SeededRng) -> Plan<'_> {
        // Formats with few tiny inputs, such as trees, need longer lists to avoid duplicates.
        let has_few_inputs = self.initial_inputs.len() < TINY_SAMPLE_COUNT as usize / 3;
        let length = self.sample_length(round, rng) + if has_few_inputs { (round / 30).min(4) } else { 0 };
        let mut plan = self.plan_length(length, limit, rng);
        plan.word_index = (round / 4) as usize;
        if round.is_multiple_of(3) && self.format.vars.iter().all(|var| var.table == ROOT && !var.is_text()) {
            // Without lists, the magnitude grows instead. A single variable takes consecutive values.
            let (distribution, max) = match self.format.vars.len() {
                1 => (Distribution::High(0), round / 3),
                _ => (Distribution::Uniform, 3 + round / 30),
            };
            (plan.style.distribution, plan.style_percent) = (Some(distribution), 100);
            plan.limit.magnitude = limit.magnitude.min(max);
        } else if round % 4 == 1 && self.dictionary.has_words() && rng.sample_percent(70) {
            (plan.style.text_shape, plan.style_percent) = (Some(TextShape::Dictionary), plan.style_percent.max(70));
        } else if !self.cases.is_empty() && rng.sample_percent(18) {
            let case = &self.cases[rng.sample_index(self.cases.len())];
            let case_size = self.measure_size(case).value_count;
            let mutation_count = rng.choose(&[1, 2, 2, 3, 4, 6, 10, 20]);
            plan.limit.value_count =
                limit.value_count.min(if case_size <= 1000 { 4 * case_size + 4 } else { plan.limit.value_count });
            plan.base = Some((case, mutation_count));
        } else if length > 20 && rng.sample_percent(40) {
            plan.size_mode = SizeMode::Max;
        }
        plan
    }

    /// Samples the approximate list length for `round`. Short lists are cheap and expose most faults.
    fn sample_length(&self, round: u64, rng: &mut SeededRng) -> u64 {
        let bounds = match round {
            0..30 => (2, 4),
            30..80 => rng.choose_weighted(&[(70, (2, 5)), (30, (6, 10))]),
            _ => rng.choose_weighted(&[
                (44, (2, 5)),
                (28, (6, 10)),
                (14, (11, 20)),
                (9, (21, 80)),
                (4, (81, 500)),
                (1, (501, 5000)),
            ]),
        };
        // A constant in the source code is often an array capacity.
        let constants = self.dictionary.numbers.iter().map(|&number| i128::from(number));
        let constants: Vec<_> = constants.filter(|number| (bounds.0..=bounds.1).contains(number)).collect();
        if !constants.is_empty() && rng.sample_percent(25) {
            return rng.choose(&constants) as u64 + rng.sample_up_to(1);
        }
        rng.sample_range(bounds) as u64
    }
}
