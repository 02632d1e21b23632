//! A deterministic suite of grading cases, from smallest to largest, each with a description of its purpose.

use std::sync::Arc;

use super::adversarial::Family;
use super::numbers::Distribution;
use super::plan::{Plan, SizeMode, Style, TestCount};
use super::search::{Search, Stream};
use super::styles::{list_styles, sample_style};
use super::text_generator::TextShape;
use crate::analysis::{Size, VariableRoles};
use crate::io;
use crate::model::{Format, Input, ROOT};

/// Only the 75 orderings of four scalars make a suite larger.
pub const MAX_CASES: usize = 50;
/// The number of slots that orderings cannot displace.
const MIN_PLANNED_SLOTS: usize = 25;
/// The number of candidates generated for a slot before the slot is skipped.
const MAX_ATTEMPTS: u64 = 40;
/// The number of attempts that use the slot's style. Later attempts vary the style to satisfy the validator.
const PLANNED_ATTEMPTS: u64 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// The input text with normalized whitespace.
    pub bytes: Vec<u8>,
    pub purpose: String,
}

#[derive(Clone)]
pub struct Suite {
    /// The search for the whole format, followed by the title and search of each subtask and ordering.
    searches: Arc<[(Option<String>, Search)]>,
    slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// An index into `searches`.
    search_index: usize,
    size_mode: SizeMode,
    max_values: u64,
    style: Option<(&'static str, Style)>,
    /// The first attempt, before the other parameters apply.
    family: Option<(&'static str, Family)>,
}

impl Slot {
    fn new(search_index: usize, size_mode: SizeMode, max_values: u64, style: Option<(&'static str, Style)>) -> Self {
        Self { search_index, size_mode, max_values, style, family: None }
    }
}

impl Suite {
    /// Each of `subtasks` and `orderings` is a name and the format restricted by its condition.
    /// `cases` are inputs to mutate.
    pub(crate) fn new(
        format: &Format,
        roles: &VariableRoles,
        seed: u64,
        subtasks: &[(&str, &Format, &VariableRoles)],
        orderings: &[(&str, &Format, &VariableRoles)],
        cases: &[Input],
    ) -> Self {
        let mut searches = vec![(None, Search::new(format, roles, seed, cases, &[]))];
        let mut slots = Vec::new();
        let slots_per_subtask = (MAX_CASES / 2 / subtasks.len().max(1)).clamp(1, 6);
        for &(name, subtask, roles) in subtasks {
            let styles = list_styles(subtask, roles).into_iter().map(Some).chain(std::iter::repeat(None));
            let slot = Slot::new(searches.len(), SizeMode::Max, u64::MAX, None);
            slots.extend(styles.take(slots_per_subtask).map(|style| Slot { style, ..slot }));
            let cases = cases.iter().filter_map(|case| io::read_input(subtask, &io::write_input(format, case)).ok());
            let search = Search::new(subtask, roles, seed, &Vec::from_iter(cases), &[]);
            searches.push((Some(format!("subtask {name}")), search));
        }
        slots.truncate(MAX_CASES);
        let slot_count = MAX_CASES.saturating_sub(orderings.len()).max(MIN_PLANNED_SLOTS);
        slots.extend(plan_slots(&searches[0].1).into_iter().take(slot_count.saturating_sub(slots.len())));
        for &(chain, ordering, roles) in orderings {
            let style = Style { distribution: Some(Distribution::Small(20)), ..Style::UNIFORM };
            slots.push(Slot::new(searches.len(), SizeMode::UpTo(3), 100, Some(("small values", style))));
            searches.push((Some(chain.into()), Search::new(ordering, roles, seed, &[], &[])));
        }
        Self { searches: searches.into(), slots }
    }

    /// Returns the number of slots. A slot may produce no case.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Generates a candidate for `slot_index`. If a validator rejects the candidate, retry with the next `attempt`;
    /// later attempts are smaller or mutate the existing cases.
    pub fn generate_case(&self, slot_index: usize, attempt: u64) -> Option<Case> {
        let Slot { search_index, size_mode, max_values, style, family } = self.slots[slot_index];
        let (title, search) = &self.searches[search_index];
        let mut rng = search.create_rng(Stream::Suite, (slot_index as u64) << 32 | attempt);
        let create_case = |input: &Input, mut purpose: String| {
            if let Some(sizes) = format_sizes(&search.format, &search.roles, input) {
                purpose += &format!(" ({sizes})");
            }
            if let Some(title) = title {
                purpose = format!("{title}, {purpose}");
            }
            Case { bytes: io::write_input(&search.format, input), purpose }
        };
        if let Some((purpose, family)) = family.filter(|_| attempt == 0)
            && let Some(input) = family.generate_input(&search.format, &search.roles, &mut rng)
        {
            return Some(create_case(&input, purpose.into()));
        }
        let mut plan = Plan::new(size_mode, Size { value_count: max_values, ..Size::UNLIMITED }, &search.dictionary);
        plan.word_index = slot_index + attempt as usize;
        let style = style.filter(|_| attempt < PLANNED_ATTEMPTS);
        plan.style =
            style.map_or_else(|| Style { test_count: TestCount::Many, ..sample_style(&mut rng) }, |(_, style)| style);
        let scale = match size_mode {
            SizeMode::Min => "smallest",
            SizeMode::Max if max_values == u64::MAX => "largest",
            _ if max_values > 100 => "medium",
            _ => "small",
        };
        let fallback_index = attempt.checked_sub(2 * PLANNED_ATTEMPTS);
        if let Some(fallback_index) = fallback_index {
            (plan.size_mode, plan.limit.value_count) =
                (SizeMode::UpTo((10_000 >> fallback_index.min(13)).max(3)), max_values.min(10_000));
            if fallback_index % 2 == 1 && !search.cases.is_empty() {
                plan.base = Some((&search.cases[rng.sample_index(search.cases.len())], 3));
            }
        }
        let result = search.generate_from_plan(plan, &mut rng)?;
        let is_mixed = fallback_index.is_some() || !result.matches_plan && size_mode != SizeMode::Min;
        let purpose = match style.filter(|_| result.matches_plan) {
            _ if plan.base.is_some() => "a given case, changed".into(),
            _ if is_mixed => "mixed values".into(),
            Some((name, _)) => format!("{scale}: {name}"),
            None => format!("{scale}: mixed values"),
        };
        Some(create_case(&result.input, purpose))
    }

    /// Like [`Self::generate_case`], but returns `None` as soon as the format's token is cancelled.
    fn generate_detached(&self, slot_index: usize, attempt: u64) -> Option<Case> {
        let (suite, cancellation) = (self.clone(), &self.searches[0].1.format.cancellation);
        cancellation.run_detached(move || suite.generate_case(slot_index, attempt)).ok()?
    }

    /// Returns the first accepted, non-duplicate candidate of each slot, sorted by byte length.
    pub fn generate_cases<E>(&self, mut is_accepted: impl FnMut(&[u8]) -> Result<bool, E>) -> Result<Vec<Case>, E> {
        let mut cases: Vec<Case> = Vec::new();
        for slot_index in 0..self.len() {
            let mut duplicate_count = 0;
            for case in (0..MAX_ATTEMPTS).map_while(|attempt| self.generate_detached(slot_index, attempt)) {
                if cases.iter().any(|other| other.bytes == case.bytes) {
                    duplicate_count += 1;
                    if duplicate_count == 2 * PLANNED_ATTEMPTS {
                        break;
                    }
                } else if is_accepted(&case.bytes)? {
                    cases.push(case);
                    break;
                }
            }
        }
        cases.sort_by_key(|case| case.bytes.len());
        Ok(cases)
    }
}

/// Returns the slots for the whole format, in priority order.
fn plan_slots(search: &Search) -> Vec<Slot> {
    let styles = list_styles(&search.format, &search.roles);
    let create_slot = |size_mode, max_values, style| Slot::new(0, size_mode, max_values, style);
    let create_slots = |size_mode, max_values, range: std::ops::Range<usize>| {
        let styles = styles.iter().take(range.end).skip(range.start);
        styles.map(move |&style| create_slot(size_mode, max_values, Some(style)))
    };
    let base_style = Style { test_count: TestCount::Many, ..Style::UNIFORM };
    let create_style = |name, distribution| Some((name, Style { distribution: Some(distribution), ..base_style }));
    let mut slots =
        vec![create_slot(SizeMode::Min, u64::MAX, create_style("values nearest to zero", Distribution::Small(0)))];
    slots.extend(create_slots(SizeMode::Max, u64::MAX, 0..6));
    slots.push(create_slot(SizeMode::Min, u64::MAX, create_style("the highest values", Distribution::High(0))));
    slots.extend([2, 3, 5, 8].map(|length| {
        create_slot(SizeMode::UpTo(length), 64, create_style("small values", Distribution::Small(length.into())))
    }));
    let families = Family::list_applicable(&search.format, &search.roles).into_iter();
    slots.extend(families.map(|family| Slot { family: Some(family), ..create_slot(SizeMode::UpTo(6), 100, None) }));
    slots.extend(create_slots(SizeMode::Max, 1000, 0..1));
    slots.extend(create_slots(SizeMode::Max, 12, 0..6));
    if search.dictionary.has_words() {
        let style = Style { text_shape: Some(TextShape::Dictionary), ..Style::UNIFORM };
        let dictionary_style = Some(("words of the cases and programs", style));
        slots.extend([4, 10].map(|length| create_slot(SizeMode::UpTo(length), 100, dictionary_style)));
    }
    slots.extend(create_slots(SizeMode::Max, u64::MAX, 6..16));
    slots.extend([30, 100, 300, 3000].map(|length| create_slot(SizeMode::UpTo(length), 10 * length + 1, None)));
    slots.extend(create_slots(SizeMode::Max, 30, 6..16));
    let lengths = [3, 4, 6, 7, 10].into_iter().cycle().take(MAX_CASES);
    slots.extend(lengths.map(|length| create_slot(SizeMode::UpTo(length), 100, None)));
    slots
}

/// Formats the first three top-level counts and lengths, such as `n = 5, m = 3`.
fn format_sizes(format: &Format, roles: &VariableRoles, input: &Input) -> Option<String> {
    let size_vars =
        format.tables[ROOT].vars.iter().filter(|&&var| roles.vars[var].is_size && !format.vars[var].is_hidden());
    let entries = size_vars.take(3).map(|&id| match &format.vars[id] {
        var if var.is_text() => format!("|{}| = {}", var.name, input.numbers(id)[0]),
        var => format!("{} = {}", var.name, io::write_value(format, input, id, 0)),
    });
    entries.reduce(|text, entry| format!("{text}, {entry}"))
}
