//! Finds the bindings that read a cell, by solving the subscripts of each reference for their indices.

use std::ops::ControlFlow;

use super::state::{Instance, Repairer};
use crate::model::{Aggregate, Binding, ElementRule, Format, Formula, IndexSet, Level, Reference, collect_indices};
use crate::solver::{Cell, restrict_binding};

/// One term of an aggregate.
type Term<'a> = (Instance, &'a Aggregate);

/// The maximum number of bindings per reference that a move is checked against. The next sweep checks the others.
const MAX_DEPENDENTS: usize = 16;

/// One reference to a variable.
#[derive(Clone)]
pub(super) struct Use<'a> {
    rule: usize,
    reference: &'a Reference,
    /// Whether only the length of the string is read.
    is_length: bool,
    /// The aggregates whose terms contain the reference, outermost first.
    aggregates: Vec<&'a Aggregate>,
}

/// Returns the uses of each variable.
pub(super) fn list_uses<'a>(format: &Format, rules: &'a [ElementRule]) -> Vec<Vec<Use<'a>>> {
    fn visit<'a>(formula: &'a Formula, rule: usize, aggregates: &[&'a Aggregate], uses: &mut [Vec<Use<'a>>]) {
        formula.walk(&mut |node| {
            if let Some(reference) = node.as_reference() {
                let is_length = matches!(node, Formula::Length(_));
                uses[reference.var].push(Use { rule, reference, is_length, aggregates: aggregates.to_vec() });
            } else if let Some(aggregate) = node.as_aggregate() {
                aggregate.terms.iter().for_each(|term| visit(term, rule, &[aggregates, &[aggregate]].concat(), uses));
            }
        });
    }
    let mut uses = vec![Vec::new(); format.vars.len()];
    rules.iter().enumerate().for_each(|(index, rule)| visit(&rule.condition, index, &[], &mut uses));
    uses
}

fn get_bound_indices(binding: &Binding) -> IndexSet {
    binding.iter().enumerate().fold(0, |indices, (index, &value)| indices | u32::from(value > 0) << index)
}

impl<'a> Repairer<'a> {
    /// Returns the index values for which use `use_index` reads `cell`, or `None` if it never does. An index that the
    /// subscripts do not determine stays unbound.
    fn solve_use(&mut self, use_index: usize, cell: Cell) -> Option<Binding> {
        let Use { rule, reference, is_length, .. } = self.uses[cell.var][use_index];
        if is_length && cell.char_index.is_some() {
            return None;
        }
        let (format, mut evaluator) = (self.format, self.create_evaluator(rule));
        let (mut binding, mut bound_indices, mut parent_row) = (Binding::default(), 0, 0);
        for (level, subscript) in &reference.path {
            let position = 1 + match *level {
                Level::Rows(table) => {
                    let row = evaluator.input.get_ancestor_row(format, format.vars[cell.var].table, cell.row, table);
                    row - evaluator.input.get_rows(table, std::mem::replace(&mut parent_row, row)).start
                }
                Level::Chars(_) if let Some(index) = cell.char_index => index,
                Level::Chars(_) => break,
            };
            let unbound_indices: IndexSet = subscript.find_free_indices() & !bound_indices;
            let index = unbound_indices.trailing_zeros() as usize;
            if unbound_indices == 0 {
                (evaluator.eval_subscript(subscript, &binding) == Ok(position as i64)).then_some(())?;
            } else if unbound_indices.is_power_of_two() && subscript.is_linear_in(index) {
                binding[index] = evaluator.solve_subscript(subscript, index, &binding, (position, position))?.next()?;
                bound_indices |= unbound_indices;
            }
        }
        Some(binding)
    }

    /// Returns the terms of aggregates that read `cell`, and the aggregates whose affected terms are unknown.
    pub fn find_dependent_terms(&mut self, cell: Cell) -> (Vec<Term<'a>>, Vec<(usize, &'a Aggregate)>) {
        let (mut terms, mut stale_aggregates) = (Vec::<Term>::new(), Vec::new());
        for use_index in 0..self.uses[cell.var].len() {
            let Use { rule, ref aggregates, .. } = self.uses[cell.var][use_index];
            let Some(&aggregate) = aggregates.last() else { continue };
            let Some(binding) = self.solve_use(use_index, cell) else { continue };
            let aggregates = self.uses[cell.var][use_index].aggregates.iter().rev();
            let is_solved =
                (aggregate.outer_indices | collect_indices(&aggregate.ranges)) == get_bound_indices(&binding);
            stale_aggregates.extend(aggregates.skip(is_solved.into()).map(|&aggregate| (rule, aggregate)));
            let instance = Instance { rule, binding };
            let is_new = terms.iter().all(|term| (term.0, term.1.id) != (instance, aggregate.id));
            let mut evaluator = self.create_evaluator(rule);
            let mut stop = |_: &mut _, _: &_| ControlFlow::Break(());
            if is_solved && is_new && evaluator.visit_bindings(&aggregate.ranges, binding, &mut stop).is_break() {
                terms.push((instance, aggregate));
            }
        }
        let is_stale =
            |rule, id| stale_aggregates.iter().any(|stale: &(usize, &Aggregate)| (stale.0, stale.1.id) == (rule, id));
        terms.retain(|(instance, aggregate)| !is_stale(instance.rule, aggregate.id));
        (terms, stale_aggregates)
    }

    /// Adds to `instances` the bindings of rules that read `cell`.
    pub fn find_dependents(&mut self, cell: Cell, instances: &mut Vec<Instance>) {
        for use_index in 0..self.uses[cell.var].len() {
            let Some(binding) = self.solve_use(use_index, cell) else { continue };
            let Use { rule, ref aggregates, .. } = self.uses[cell.var][use_index];
            let binding = restrict_binding(&binding, aggregates.first().map_or(!0, |outer| outer.outer_indices));
            let (ranges, mut count) = (&self.rules[rule].ranges, 0);
            let _ = self.create_evaluator(rule).visit_bindings(ranges, binding, &mut |_, &binding| {
                instances.extend(Some(Instance { rule, binding }).filter(|instance| !instances.contains(instance)));
                count += 1;
                if count < MAX_DEPENDENTS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        }
    }
}
