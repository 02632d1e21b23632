//! Sweeps over the rules, and chooses the move that repairs each violation.

use std::ops::ControlFlow;

use super::state::{Instance, Move, Repairer};
use super::{Goal, RepairResult};
use crate::model::{AggregateKind, Binding, Comparison, Formula, IndexRange, Op};
use crate::solver::{Cell, ElementEvaluator, NoValue, Value};

const MAX_SWEEPS: usize = 40;
/// The search fails after this many sweeps that do not reduce the number of violations.
const MAX_STALLED_SWEEPS: usize = 6;
/// The search fails once a sweep finds no move for this many violations.
const MAX_STUCK_COUNT: usize = 16;
const BASE_STEPS: usize = 4000;
const STEPS_PER_VALUE: usize = 100;
/// How far a move's side effects are repaired immediately, instead of in a later sweep.
const MAX_CASCADE_DEPTH: usize = 3;
/// The distance of two integers that differ by 1.
pub(super) const UNIT_DISTANCE: i64 = 1_000_000_000;

/// Which moves [`Repairer::apply_best_move`] may apply.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'c> {
    pub instance: &'c Instance,
    /// The cells whose change broke `instance`, which therefore must not change back.
    pub fixed_cells: &'c [Cell],
    pub depth: usize,
    pub may_break_others: bool,
}

#[derive(Default)]
struct SweepCounts {
    violated: usize,
    stuck: usize,
}

impl Repairer<'_> {
    pub fn run(&mut self) -> RepairResult {
        let rules = self.rules;
        if matches!(self.goal, Goal::Variety) {
            for rule in 0..rules.len() {
                self.sort_for_rule(rule);
                self.copy_for_rule(rule);
            }
        }
        self.reset_caches();
        let (mut min_violated, mut stalled_count, spreads_values) = (usize::MAX, 0, self.spreads_values);
        for sweep_index in 0..MAX_SWEEPS {
            let mut counts = SweepCounts::default();
            let is_complete = rules.iter().enumerate().all(|(rule, definition)| {
                // In a chain, a distant value would leave no room for the values beyond it.
                self.spreads_values = spreads_values && sweep_index == 0 && !self.is_chain(definition);
                let mut instance = Instance { rule, binding: Binding::default() };
                self.sweep(&mut instance, &definition.ranges, &mut counts).is_some()
            });
            if is_complete && counts.violated == 0 {
                return RepairResult::Repaired;
            }
            stalled_count = if counts.violated < min_violated { 0 } else { stalled_count + 1 };
            if !is_complete || stalled_count == MAX_STALLED_SWEEPS {
                break;
            }
            (min_violated, self.is_backward) = (min_violated.min(counts.violated), !self.is_backward);
        }
        RepairResult::Failed { step_count: self.step_count }
    }

    /// Fast path for a symmetry such as `A[i][j] = A[j][i]`: copies the earlier element of each pair to the later one,
    /// without checking side effects.
    fn copy_for_rule(&mut self, rule: usize) -> Option<()> {
        let definition = &self.rules[rule];
        let Formula::Compare(Comparison::Equal, left, right) = &definition.condition else { return None };
        let (Formula::Element(left), Formula::Element(right)) = (&**left, &**right) else { return None };
        let (range, outer_ranges) = definition.ranges.split_last()?;
        (left.var == right.var && self.is_mutable[left.var]).then_some(())?;
        let mut bindings = Vec::new();
        let _ = self.create_evaluator(rule).visit_bindings::<()>(outer_ranges, Binding::default(), &mut |_, outer| {
            bindings.push(*outer);
            ControlFlow::Continue(())
        });
        for mut binding in bindings {
            for value in self.create_evaluator(rule).get_index_values(range, &binding).into_iter().flatten() {
                binding[range.index] = value;
                let mut evaluator = self.create_evaluator(rule);
                if let (Ok(lhs), Ok(rhs)) = (evaluator.locate(left, &binding), evaluator.locate(right, &binding)) {
                    self.store(lhs.max(rhs), self.read(lhs.min(rhs)));
                }
            }
            self.has_steps_left().then_some(())?;
        }
        Some(())
    }

    pub fn has_steps_left(&self) -> bool {
        self.step_count < BASE_STEPS + STEPS_PER_VALUE * self.value_count && !self.format.cancellation.is_cancelled()
    }

    /// Repairs `instance` for each binding of `ranges`. Returns `None` if the search fails.
    fn sweep(&mut self, instance: &mut Instance, ranges: &[IndexRange], counts: &mut SweepCounts) -> Option<()> {
        let [range, inner_ranges @ ..] = ranges else {
            if !self.is_violated(instance) {
                return Some(());
            }
            counts.violated += 1;
            if !self.repair_instance(Attempt { instance, fixed_cells: &[], depth: 0, may_break_others: true }) {
                counts.stuck += 1;
                self.perturb_instance(instance);
            }
            return (counts.stuck < MAX_STUCK_COUNT && self.has_steps_left()).then_some(());
        };
        let values = self.create_evaluator(instance.rule).get_index_values(range, &instance.binding);
        let Some(mut values) = values else { return Some(()) };
        while let Some(value) = if self.is_backward { values.next_back() } else { values.next() } {
            if !inner_ranges.is_empty() && !self.has_steps_left() {
                return None;
            }
            instance.binding[range.index] = value;
            self.sweep(instance, inner_ranges, counts)?;
        }
        Some(())
    }

    /// Applies moves until the instance is satisfied, or no move brings it closer. Returns whether it is satisfied.
    fn repair_instance(&mut self, attempt: Attempt) -> bool {
        let (rules, instance) = (self.rules, attempt.instance);
        let (condition, mut aggregates) = (&rules[instance.rule].condition, Vec::new());
        condition.walk(&mut |node| aggregates.extend(node.as_aggregate()));
        let has_membership = aggregates.iter().any(|aggregate| aggregate.kind == AggregateKind::Contains);
        let max_sample_count = if has_membership { 2 * self.value_count } else { 64 };
        let mut sample_count = 2;
        for _ in 0..16 {
            let is_last = sample_count >= max_sample_count || attempt.depth > 0;
            let attempt = Attempt { may_break_others: is_last || !has_membership, ..attempt };
            // A shrunk list takes precedence over a value derived from it, such as `k` in `count(distinct a) = k`.
            let is_simplifying = matches!(self.goal, Goal::Simplicity(_));
            self.rng.shuffle(&mut aggregates);
            let has_moved = is_simplifying && self.change_operand(attempt, sample_count, true)
                || aggregates.iter().any(|aggregate| self.change_aggregate(attempt, aggregate, sample_count))
                || (is_last || !has_membership) && self.change_operand(attempt, sample_count, false);
            if !self.is_violated(instance) {
                return true;
            }
            if !has_moved && is_last || !self.has_steps_left() {
                break;
            }
            sample_count *= if has_moved { 1 } else { 6 };
        }
        false
    }

    /// Changes a cell that the condition reads outside its aggregates.
    fn change_operand(&mut self, attempt: Attempt, sample_count: usize, must_simplify: bool) -> bool {
        let Instance { rule, binding } = attempt.instance;
        let condition = &self.rules[*rule].condition;
        let cells = self.list_mutable_cells(*rule, condition, binding);
        self.change_cells(attempt, &cells, &[(condition, binding)], sample_count, must_simplify)
    }

    /// Changes one of `cells` to a value that the formulas in `sources` suggest.
    pub fn change_cells(
        &mut self,
        attempt: Attempt,
        cells: &[Cell],
        sources: &[(&Formula, &Binding)],
        sample_count: usize,
        must_simplify: bool,
    ) -> bool {
        let rule = attempt.instance.rule;
        // Fast path: most equalities are repaired by copying the other operand.
        if matches!((self.goal, sources[0].0), (Goal::Variety, Formula::Compare(Comparison::Equal, ..))) {
            let moves = cells.iter().take(1).flat_map(|&cell| self.list_copies(rule, cell, &sources[..1])).collect();
            if self.apply_best_move(Attempt { may_break_others: false, ..attempt }, moves) {
                return true;
            }
        }
        let mut moves: Vec<_> =
            cells.iter().flat_map(|&cell| self.list_moves(rule, cell, sources, sample_count)).collect();
        self.sort_by_simplicity(&mut moves, must_simplify);
        self.apply_best_move(attempt, moves)
    }

    /// Among the `moves` that bring the instance closer to true, applies the first with the fewest side effects.
    pub fn apply_best_move(&mut self, attempt: Attempt, moves: Vec<Move>) -> bool {
        let (instance, distance) = (attempt.instance, self.measure_distance(attempt.instance));
        let mut best: Option<(_, Move, Vec<Instance>)> = None;
        for mut writes in moves {
            self.add_swaps(&mut writes);
            if writes.iter().any(|(cell, _)| attempt.fixed_cells.contains(cell)) || !self.has_steps_left() {
                continue;
            }
            let term_count = self.count_evaluated_terms();
            self.toggle_move(&mut writes);
            let new_distance = self.measure_distance(instance);
            let mut dependents = Vec::new();
            if new_distance < distance {
                writes.iter().for_each(|&(cell, _)| self.find_dependents(cell, &mut dependents));
                dependents.retain(|other| other != instance && self.is_violated(other));
            }
            self.step_count += 1 + (self.count_evaluated_terms() - term_count) / 8;
            if new_distance == 0 && dependents.is_empty() {
                return true;
            }
            self.toggle_move(&mut writes);
            dependents.retain(|other| !self.is_violated(other));
            // A rule on one fixed element can be repaired only by undoing the move, so breaking it costs more.
            let get_cost = |other: &Instance| if self.is_pinned(other.rule) { 4 } else { 1 };
            let cost = (new_distance > 0, dependents.iter().map(get_cost).sum::<usize>(), new_distance);
            if new_distance < distance
                && (attempt.may_break_others || dependents.is_empty())
                && best.as_ref().is_none_or(|(best_cost, ..)| cost < *best_cost)
            {
                best = Some((cost, writes, dependents));
                if cost.1 == 0 && (new_distance == 0 || self.rules[instance.rule].aggregate_count > 0) {
                    break;
                }
            }
        }
        let Some((_, mut writes, broken_instances)) = best else { return false };
        self.toggle_move(&mut writes);
        let fixed_cells = &Vec::from_iter(writes.iter().map(|&(cell, _)| cell));
        for instance in broken_instances.iter().filter(|_| attempt.depth < MAX_CASCADE_DEPTH) {
            if self.rules[instance.rule].aggregate_count == 0 && self.is_violated(instance) {
                self.repair_instance(Attempt { instance, fixed_cells, depth: attempt.depth + 1, ..attempt });
            }
        }
        true
    }

    fn count_evaluated_terms(&self) -> usize {
        self.caches.iter().map(|cache| cache.term_count).sum()
    }

    fn is_pinned(&self, rule: usize) -> bool {
        let mut is_pinned = false;
        self.rules[rule].condition.walk(&mut |node| {
            let subscript = node.as_reference().and_then(|reference| reference.path.last());
            is_pinned |= subscript.is_some_and(|(_, subscript)| subscript.as_offset_index().is_none());
        });
        is_pinned
    }

    /// Returns 0 if `instance` is satisfied; otherwise how far its operands are from satisfying it.
    pub fn measure_distance(&mut self, Instance { rule, binding }: &Instance) -> i128 {
        let condition = &self.rules[*rule].condition;
        measure_distance(&mut self.create_evaluator(*rule), condition, binding).unwrap_or(0)
    }
}

fn measure_distance<'a>(
    evaluator: &mut ElementEvaluator<'a, '_>,
    condition: &'a Formula,
    binding: &Binding,
) -> Result<i128, NoValue> {
    let unit = i128::from(UNIT_DISTANCE);
    Ok(match condition {
        Formula::Binary(op, left, right) => {
            let left = measure_distance(evaluator, left, binding)?;
            let right = measure_distance(evaluator, right, binding)?;
            if *op == Op::Or { left.min(right) } else { left.saturating_add(right) }
        }
        Formula::Compare(comparison, left, right) => {
            match evaluator.eval_operand(left, binding)?.zip(evaluator.eval_operand(right, binding)?) {
                Some((left, right)) if comparison.is_satisfied(&left, &right) => 0,
                Some((Value::Number(left), Value::Number(right))) => {
                    1 + (&left - &right).abs().ceil_scaled(UNIT_DISTANCE)
                }
                Some((Value::Text(left), Value::Text(right))) if *comparison != Comparison::Equal => {
                    let get_code = |text: &str| i128::from(text.chars().next().map_or(0, u32::from));
                    1 + unit * (get_code(left) - get_code(right)).abs()
                }
                Some(_) => unit,
                None => 1 << 121,
            }
        }
        _ => unit * i128::from(evaluator.eval_number(condition, binding)?.is_zero()),
    })
}
