//! The families of inputs among which an adaptive search chooses.

use common::{InputFamily, InputRequest, VariableSet};

use super::numbers::Distribution::{Boundary, Derived, Dictionary, Extremes, High, LogUniform, Low, Small, Uniform};
use super::plan::{Extension, Plan, SizeMode, Style, Transform};
use super::random::SeededRng;
use super::search::{Search, Stream};
use super::styles::sample_style;
use super::text_generator::TextShape;
use crate::analysis::{self, Size};
use crate::io;
use crate::model::{Input, ROOT, VarId};

/// The maximum number of values per variable in a grown or tiled input.
const MAX_RESIZED_VALUES: u64 = 1_000_000;
const EXTENSIONS: [Extension; 6] =
    [Extension::Random, Extension::Pairs, Extension::Cycle, Extension::Shifted, Extension::Progression, Extension::Run];
/// The maximum number of values that a mutation adds.
const MAX_INSERTED_VALUES: i64 = 1100;

impl Search {
    /// Returns `None` if generation fails, the result exceeds the size limit, or a finite family has ended.
    pub fn generate_variant(&self, request: InputRequest) -> Option<Input> {
        let InputRequest { family, index, max_size, exempt_variables, .. } = request;
        let mut rng = self.create_rng(Stream::Variant, index);
        let rng = &mut rng;
        let read_parent = || io::read_input(&self.format, request.parent).ok();
        let input = match family {
            InputFamily::Mixed => return self.generate_input(index, max_size),
            InputFamily::Ordering => self.list_orderings().get(usize::try_from(index).ok()?)?.clone(),
            InputFamily::Mutant => self.mutate_input(&read_parent()?, max_size, rng)?,
            InputFamily::Grown => self.grow_input(&read_parent()?, max_size, rng)?,
            InputFamily::Tiled => self.tile_input(&read_parent()?, index, max_size, rng)?,
            InputFamily::MaxScalars => {
                self.list_vars(|var| self.format.vars[var].table == ROOT && !self.roles.vars[var].is_size)?;
                let plan = Plan::new(SizeMode::Max, max_size, &self.dictionary);
                self.generate_from_plan(Plan { style: Style::UNIFORM, maximizes_scalars: true, ..plan }, rng)?.input
            }
            _ => self.generate_from_plan(self.plan_family(request, rng), rng)?.input,
        };
        let mut size = self.measure_size(&input);
        if size.value_count <= InputRequest::MAX_EXEMPT_VALUES {
            let measure_var = |var| analysis::measure_magnitude(&self.format, &self.roles, &input, var);
            size.magnitude = exempt_variables.find_max_outside((0..self.format.vars.len()).map(measure_var));
        }
        size.is_within(max_size).then_some(input)
    }

    /// Plans an input of a family that has no parent.
    fn plan_family(&self, request: InputRequest, rng: &mut SeededRng) -> Plan<'_> {
        let InputRequest { family, index, max_size, exempt_variables, .. } = request;
        let few_values = Size { value_count: max_size.value_count.min(InputRequest::MAX_EXEMPT_VALUES), ..max_size };
        let mut plan;
        match family {
            InputFamily::Small => {
                let length = rng.sample_range((3, 12));
                plan = self.plan_length(length as u64, max_size, rng);
                let distribution = Small(rng.choose(&[1, 2, 3, 4, 6, 9, length, 2 * length]));
                let text_shape = TextShape::SmallAlphabet(rng.choose(&[2, 2, 3, 4]));
                plan.style = Style { distribution: Some(distribution), text_shape: Some(text_shape), ..plan.style };
                plan.style_percent = rng.choose(&[100, 100, 85]);
            }
            InputFamily::Extreme => {
                plan = self.plan_length(rng.choose(&[1, 2, 2, 3, 3, 4, 6, 16]), few_values, rng);
                let distributions = [High(0), High(0), High(3), High(1000), Extremes, Low(1), Boundary, Uniform];
                plan.style.distribution = Some(rng.choose(&distributions));
                plan.style_percent = rng.choose(&[100, 70, 50, 50]);
                plan.magnitude_override = (exempt_variables, u64::MAX);
            }
            InputFamily::Literal => {
                plan = self.plan_length(rng.choose(&[2, 3, 4, 8]), few_values, rng);
                plan.style.distribution = Some(rng.choose(&[Dictionary, Dictionary, Dictionary, Derived]));
                (plan.style.text_shape, plan.word_index) = (Some(TextShape::Dictionary), index as usize);
                plan.magnitude_override = (exempt_variables, u64::MAX);
            }
            InputFamily::Probe(magnitude) => {
                plan = Plan::new(SizeMode::Max, few_values, &self.dictionary);
                plan.style = Style { distribution: Some([High(0), Uniform][index as usize % 2]), ..Style::UNIFORM };
                plan.magnitude_override = (exempt_variables, magnitude);
            }
            _ => {
                let length = (16 << rng.choose(&[0, 0, 1, 1, 2, 3, 4, 4, 5, 6])) * rng.sample_range((8, 16)) as u64 / 8;
                plan = self.plan_length(length, max_size, rng);
                let distribution = rng.choose(&[Small(length.into()), Uniform, Uniform, LogUniform, High(20), Low(20)]);
                (plan.style.distribution, plan.style_percent) = (Some(distribution), rng.choose(&[0, 50, 50, 100]));
            }
        }
        plan
    }

    fn mutate_input(&self, parent: &Input, limit: Size, rng: &mut SeededRng) -> Option<Input> {
        let transform = match rng.sample_index(20) {
            0..4 => self.sample_affine_map(parent, rng),
            4..6 => Some(Transform::Rearrange(rng.sample_index(self.format.tables.len()))),
            6 => self.sample_sizes(rng).map(|vars| {
                // A constant in the source code is often a capacity or a threshold.
                let literals = self.dictionary.numbers.iter().copied();
                let mut deltas = Vec::from_iter(literals.filter(|delta| (10..MAX_INSERTED_VALUES).contains(delta)));
                deltas.extend([20, 40, 70, 130, 260]);
                let extension = rng.choose(&[Extension::Run, Extension::Run, Extension::Cycle, Extension::Progression]);
                Transform::Resize {
                    vars,
                    percent: 0,
                    delta: rng.choose(&deltas) + rng.choose(&[-1, 0, 1, 5]),
                    extension,
                }
            }),
            7..11 => self.sample_sizes(rng).map(|vars| {
                let (percent, delta) =
                    rng.choose(&[(0, 1), (0, 1), (0, 2), (0, 3), (0, -1), (100, 0), (100, 1), (400, 0)]);
                Transform::Resize { vars, percent, delta, extension: rng.choose(&EXTENSIONS) }
            }),
            _ => None,
        };
        let mutation_counts: &[usize] = if transform.is_some() { &[0, 0, 1, 2] } else { &[1, 1, 2, 2, 3, 4, 8] };
        let mutation_count = rng.choose(mutation_counts);
        let delta = if let Some(Transform::Resize { delta, .. }) = transform { delta.unsigned_abs() } else { 0 };
        let value_count = limit.value_count.min(5 * (self.measure_size(parent).value_count + delta) + 8);
        let mut plan = Plan::new(SizeMode::UpTo(8), Size { value_count, ..limit }, &self.dictionary);
        (plan.style, plan.base, plan.transform) = (sample_style(rng), Some((parent, mutation_count)), transform);
        Some(self.generate_from_plan(plan, rng)?.input)
    }

    /// Returns `parent` with up to about twice as many values.
    pub(super) fn grow_input(&self, parent: &Input, limit: Size, rng: &mut SeededRng) -> Option<Input> {
        let (vars, extension) = (self.sample_sizes(rng)?, rng.choose(&EXTENSIONS));
        let (percent, delta) = (rng.choose(&[10, 50, 100, 100]), rng.choose(&[0, 0, 1, 2]));
        self.resize_input(parent, Transform::Resize { vars, percent, delta, extension }, limit, rng)
    }

    /// Maximizes the top-level counts, or other sizes for every fourth `index`.
    fn tile_input(&self, parent: &Input, index: u64, limit: Size, rng: &mut SeededRng) -> Option<Input> {
        let is_outer_count = |&var: &VarId| self.roles.vars[var].is_count && self.format.vars[var].table == ROOT;
        let counts: VariableSet = (0..self.format.vars.len()).filter(is_outer_count).collect();
        let uses_counts = counts != VariableSet::default() && index % 4 != 3;
        let vars = if uses_counts { counts } else { self.sample_sizes(rng)? };
        let delta = MAX_RESIZED_VALUES as i64;
        self.resize_input(
            parent,
            Transform::Resize { vars, percent: 0, delta, extension: Extension::Cycle },
            limit,
            rng,
        )
    }

    fn resize_input(&self, parent: &Input, transform: Transform, limit: Size, rng: &mut SeededRng) -> Option<Input> {
        let limit = Size { value_count: limit.value_count.min(MAX_RESIZED_VALUES), ..limit };
        let mut plan = Plan::new(SizeMode::UpTo(limit.value_count), limit, &self.dictionary);
        plan.style = if rng.sample_percent(70) { Style::UNIFORM } else { sample_style(rng) };
        (plan.base, plan.transform) = (Some((parent, 0)), Some(transform));
        Some(self.generate_from_plan(plan, rng)?.input)
    }

    /// Returns one or all of the counts and free lengths, or `None` if every size is fixed.
    fn sample_sizes(&self, rng: &mut SeededRng) -> Option<VariableSet> {
        let sizes = self.list_vars(|var| {
            let (definition, role) = (&self.format.vars[var], &self.roles.vars[var]);
            role.is_size && definition.range.0 < definition.range.1 && (!definition.is_text() || role.has_free_length)
        })?;
        let size = rng.choose(&sizes);
        Some(if rng.sample_percent(30) { sizes.into_iter().collect() } else { VariableSet::default().with(size) })
    }

    /// Samples a shift or a scaling of one variable, of those with its range, or of all. Some reach a limit exactly.
    fn sample_affine_map(&self, parent: &Input, rng: &mut SeededRng) -> Option<Transform> {
        let (format, roles) = (&self.format, &self.roles);
        let candidates = self
            .list_vars(|var| format.vars[var].is_text() || format.vars[var].is_number() && !roles.vars[var].is_size)?;
        let (var, scope) = (rng.choose(&candidates), rng.sample_index(3));
        let (definition, range @ (lo, hi)) = (&format.vars[var], format.vars[var].range);
        let is_selected = |&other: &VarId| {
            let is_similar = format.vars[other].kind == definition.kind;
            [other == var, is_similar && format.vars[other].range == range, is_similar][scope]
        };
        let vars: Vec<_> = candidates.into_iter().filter(is_selected).collect();
        let values = vars.iter().flat_map(|&var| parent.numbers(var)).copied();
        let (min, max) = (values.clone().min()?, values.max()?);
        let (step, noise) = (rng.sample_range((1, 10)) as i64, rng.choose(&[0, 0, 0, 1, 2]));
        let literal = if self.dictionary.numbers.is_empty() { step } else { rng.choose(&self.dictionary.numbers) };
        let (factor, offset) = match rng.sample_index(if definition.is_text() { 3 } else { 12 }) {
            0 | 1 => (1, step),
            2 => (1, -step),
            3 => (1, hi.saturating_sub(max).saturating_sub(noise)),
            4 => (1, lo.saturating_sub(min).saturating_add(noise)),
            5 => (1, literal.saturating_sub(rng.choose(&[0, min, max]))),
            6 => (1, rng.sample_log_uniform(i128::from(hi) - i128::from(lo)).min(i64::MAX.into()) as i64),
            7 => (-1, rng.choose(&[0, min.saturating_add(max), lo.saturating_add(hi)])),
            8 => (step + 1, 0),
            9 => (literal, 0),
            _ => (hi / max.saturating_abs().max(min.saturating_abs()).max(1), 0),
        };
        Some(Transform::Affine { vars: vars.into_iter().collect(), factor, offset, is_partial: rng.sample_percent(25) })
    }

    /// Returns `None` if no variable matches.
    fn list_vars(&self, is_match: impl Fn(VarId) -> bool) -> Option<Vec<VarId>> {
        Some((0..self.format.vars.len()).filter(|&var| is_match(var)).collect())
            .filter(|vars: &Vec<_>| !vars.is_empty())
    }
}
