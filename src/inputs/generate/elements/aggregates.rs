//! Moves that change a sum, a count, a number of distinct values or a membership.

use std::collections::BTreeSet;

use super::Goal;
use super::search::{Attempt, UNIT_DISTANCE};
use super::state::{Content, Instance, Move, Repairer};
use crate::model::{Aggregate, AggregateKind, Binding, Formula};
use crate::solver::{Cell, restrict_binding};

impl Repairer<'_> {
    /// Returns whether a move on `aggregate` brought the instance closer to true.
    pub fn change_aggregate(&mut self, attempt: Attempt, aggregate: &Aggregate, sample_count: usize) -> bool {
        let is_generating = matches!(self.goal, Goal::Variety);
        match aggregate.kind {
            AggregateKind::Contains => self.change_membership(attempt, aggregate, sample_count),
            AggregateKind::DistinctCount if self.change_distinct_count(attempt, aggregate).is_some() => true,
            AggregateKind::Sum if is_generating && self.sort_for_count(attempt.instance, aggregate).is_some() => true,
            _ => self.change_terms(attempt, aggregate, sample_count),
        }
    }

    /// Copies a member of the list to the probe, or else the probe to a member.
    fn change_membership(&mut self, attempt: Attempt, aggregate: &Aggregate, sample_count: usize) -> bool {
        let Instance { rule, binding: outer } = attempt.instance;
        let sample_count = if matches!(self.goal, Goal::Variety) { sample_count } else { sample_count.max(32) };
        let members: Vec<_> = (0..sample_count).filter_map(|_| self.sample_term(*rule, aggregate, outer)).collect();
        let probe = (&aggregate.probe[..], outer);
        let mut groups = [Vec::new(), Vec::new()];
        for member in members.iter().map(|binding| (&aggregate.terms[..], binding)) {
            groups[0].extend(self.build_copy(*rule, probe, member));
            if attempt.may_break_others || groups[0].is_empty() {
                groups[1].extend(self.build_copy(*rule, member, probe));
            }
        }
        groups.into_iter().any(|mut moves| {
            self.sort_by_simplicity(&mut moves, false);
            self.apply_best_move(attempt, moves)
        })
    }

    fn sample_term(&mut self, rule: usize, aggregate: &Aggregate, outer: &Binding) -> Option<Binding> {
        let mut binding = restrict_binding(outer, aggregate.outer_indices);
        for range in &aggregate.ranges {
            let values = self.create_evaluator(rule).get_index_values(range, &binding)?;
            let (first, last) = Some(values).filter(|values| !values.is_empty())?.into_inner();
            binding[range.index] = self.rng.sample_range((first.into(), last.into())) as u32;
        }
        Some(binding)
    }

    /// Returns the move that makes the `targets` equal to the `sources`, where they are mutable elements.
    fn build_copy(
        &mut self,
        rule: usize,
        targets: (&[Formula], &Binding),
        sources: (&[Formula], &Binding),
    ) -> Option<Move> {
        let (format, mut writes) = (self.format, Move::new());
        for (target, source) in targets.0.iter().zip(sources.0) {
            let Formula::Element(reference) = target else { continue };
            if self.is_mutable[reference.var] {
                let mut evaluator = self.create_evaluator(rule);
                let cell = evaluator.locate(reference, targets.1).ok()?;
                writes.push((cell, Self::encode_value(format, cell, &evaluator.eval(source, sources.1).ok()?)?));
            }
        }
        Some(writes).filter(|writes| !writes.is_empty())
    }

    /// Visits the terms in random order, and changes each for which that brings the instance closer to true.
    fn change_terms(&mut self, attempt: Attempt, aggregate: &Aggregate, sample_count: usize) -> bool {
        let (Instance { rule, binding: outer }, ranges) = (attempt.instance, &aggregate.ranges);
        let condition = &self.rules[*rule].condition;
        if aggregate.terms.iter().all(|term| term.list_references().is_empty()) {
            return false;
        }
        let mut index_values = Vec::new();
        self.create_evaluator(*rule).visit_terms(aggregate, outer, |_, binding| {
            index_values.extend(ranges.iter().map(|range| binding[range.index]));
        });
        let mut terms: Vec<_> = index_values.chunks(ranges.len()).collect();
        self.rng.shuffle(&mut terms);
        self.step_count += terms.len() / 8;
        // The first pass over the terms avoids side effects.
        let (mut binding, mut has_moved) = (*outer, false);
        let attempt = Attempt { may_break_others: sample_count > 2, ..attempt };
        for values in terms {
            if !self.is_violated(attempt.instance) || !self.has_steps_left() {
                break;
            }
            ranges.iter().zip(values).for_each(|(range, &value)| binding[range.index] = value);
            if aggregate.kind == AggregateKind::Sum && !self.can_term_help(attempt.instance, aggregate, &binding) {
                continue;
            }
            let mut sources: Vec<_> = aggregate.terms.iter().map(|term| (term, &binding)).collect();
            let cells = sources.iter().flat_map(|(term, binding)| self.list_mutable_cells(*rule, term, binding));
            let mut cells: Vec<_> = cells.collect();
            // A cell that every term reads, such as `s[1]` in `count(s != s[1])`, would change all of them.
            let outer_cells =
                self.list_mutable_cells(*rule, &aggregate.terms[0], &restrict_binding(outer, aggregate.outer_indices));
            cells.retain(|cell| !outer_cells.contains(cell));
            sources.push((condition, outer));
            has_moved |= self.change_cells(attempt, &cells, &sources, sample_count, false);
        }
        has_moved
    }

    /// Whether the instance could get closer to true by a change of this term. A condition can only be negated.
    fn can_term_help(&mut self, instance: &Instance, aggregate: &Aggregate, binding: &Binding) -> bool {
        if !aggregate.terms[0].is_condition() {
            return true;
        }
        let distance = self.measure_distance(instance);
        let mut evaluator = self.create_evaluator(instance.rule);
        let change = if evaluator.is_violated(&aggregate.terms[0], binding) { 1 } else { -1 };
        evaluator.offset_sum(aggregate, binding, change);
        let new_distance = self.measure_distance(instance);
        self.create_evaluator(instance.rule).offset_sum(aggregate, binding, -change);
        new_distance < distance
    }

    /// Sets the number of distinct values in one move, which single writes could not: a value disappears only with all
    /// of its occurrences.
    fn change_distinct_count(&mut self, attempt: Attempt, aggregate: &Aggregate) -> Option<()> {
        let (instance, [Formula::Element(reference)]) = (attempt.instance, &aggregate.terms[..]) else { return None };
        let (mut cells, is_mutable) = (Vec::new(), self.is_mutable[reference.var]);
        self.create_evaluator(instance.rule).visit_terms(aggregate, &instance.binding, |evaluator, binding| {
            cells.extend(evaluator.locate(reference, binding).ok().filter(|_| is_mutable));
        });
        self.rng.shuffle(&mut cells);
        self.step_count += cells.len();
        let distance = self.measure_distance(instance);
        // A strict comparison of equal operands has a distance just above 0, and needs one more than the difference.
        let difference = usize::try_from(distance / i128::from(UNIT_DISTANCE)).ok()?;
        let mut best: Option<(i128, Move)> = None;
        for (change, is_increase) in
            [difference, difference + 1].into_iter().flat_map(|change| [(change, false), (change, true)])
        {
            let mut writes =
                if is_increase { self.add_values(&cells, change) } else { self.merge_values(&cells, change) };
            self.toggle_move(&mut writes);
            let new_distance = self.measure_distance(instance);
            if new_distance == 0 {
                return Some(());
            }
            self.toggle_move(&mut writes);
            if new_distance < best.as_ref().map_or(distance, |best| best.0) {
                best = Some((new_distance, writes));
            }
        }
        self.toggle_move(&mut best?.1);
        Some(())
    }

    /// Replaces `count` values, in all of their cells, by the nearest smaller value that remains.
    fn merge_values(&mut self, cells: &[Cell], count: usize) -> Move {
        let contents: Vec<_> = cells.iter().map(|&cell| self.read(cell)).collect();
        let mut values = Vec::from_iter(BTreeSet::from_iter(&contents));
        if matches!(self.goal, Goal::Variety) {
            self.rng.shuffle(&mut values);
        }
        values.truncate(values.len().saturating_sub(count).max(1));
        values.sort_unstable();
        let merge = |(&cell, content): (&Cell, &Content)| {
            let kept_value = values[values.partition_point(|&value| value <= content).saturating_sub(1)];
            (kept_value != content).then(|| (cell, kept_value.clone()))
        };
        cells.iter().zip(&contents).filter_map(merge).collect()
    }

    /// Gives unused numbers to at most `count` cells whose value also occurs in an earlier cell.
    fn add_values(&mut self, cells: &[Cell], count: usize) -> Move {
        let mut used_values = BTreeSet::new();
        let duplicates: Vec<_> = cells.iter().filter(|&&cell| !used_values.insert(self.read(cell))).collect();
        let Some((&&first_cell, Content::Number(_))) = duplicates.first().zip(used_values.first()) else {
            return Move::new();
        };
        let (lo, hi) = self.get_bounds(first_cell);
        let start = match (self.goal, self.read(first_cell)) {
            (Goal::Variety, Content::Number(number)) => number.clamp(lo, hi),
            _ => 0.clamp(lo, hi),
        };
        let is_sparse = matches!(self.goal, Goal::Variety) && self.spreads_values;
        let samples = (0..if is_sparse { count.min(cells.len()) } else { 0 })
            .map(|_| self.rng.sample_range((lo.into(), hi.into())) as i64);
        let numbers = samples.chain(start..=hi).chain((lo..start).rev()).map(Content::Number);
        let unused_values = numbers.filter(|content| used_values.insert(content.clone()));
        duplicates.into_iter().copied().zip(unused_values).take(count).collect()
    }
}
