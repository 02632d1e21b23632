//! Sorts the values of a chain such as `r[i] < l[i+1]`. Single moves would push them all against one bound.

use std::ops::ControlFlow;

use super::state::{Content, Instance, Move, Repairer};
use crate::model::{
    Aggregate, Binding, Comparison, ElementRule, Expr, Formula, IndexRange, Number, Op, Reference, VarId,
};
use crate::solver::Cell;

/// A comparison of neighboring elements.
struct Chain {
    /// The variables of one row, in sorted order: `l` and `r` for `r[i] < l[i+1]`.
    vars: Vec<VarId>,
    is_ascending: bool,
    /// The minimum difference between stored numbers within a row, and between rows.
    gaps: [i128; 2],
}

/// Collects each addend of `formula` with its sign.
fn collect_addends<'a>(formula: &'a Formula, sign: i64, addends: &mut Vec<(&'a Formula, i64)>) {
    if let Formula::Binary(op @ (Op::Add | Op::Sub), left, right) = formula {
        collect_addends(left, sign, addends);
        collect_addends(right, if *op == Op::Sub { -sign } else { sign }, addends);
    } else {
        addends.push((formula, sign));
    }
}

impl Repairer<'_> {
    fn find_chain(&self, condition: &Formula, range: &IndexRange) -> Option<Chain> {
        let Formula::Compare(comparison @ (Comparison::Less | Comparison::LessEqual), left, right) = condition else {
            return None;
        };
        let (format, mut addends, mut elements, mut gap) = (self.format, Vec::new(), Vec::new(), Number::from(0));
        collect_addends(left, -1, &mut addends);
        collect_addends(right, 1, &mut addends);
        let ((level, _), prefix) = range.path.split_last()?;
        for (addend, sign) in addends {
            match addend {
                Formula::Number(number) => gap = &gap - &(number * &sign.into()),
                Formula::Element(Reference { var, path, .. }) if self.is_mutable[*var] => {
                    let step = path.strip_prefix(prefix).filter(|steps| steps.len() == 1 && steps[0].0 == *level);
                    let offset = step.and_then(|steps| steps[0].1.as_offset_index());
                    elements.extend(offset.map(|(_, offset)| (*var, sign, offset)));
                }
                _ => {}
            }
        }
        let pairs = elements.iter().flat_map(|&lesser| elements.iter().map(move |&greater| (lesser, greater)));
        let ((lesser, _, lesser_offset), (greater, _, greater_offset)) = pairs
            .filter(|(lesser, greater)| lesser.1 < greater.1 && lesser.2.abs_diff(greater.2) == 1)
            .filter(|(lesser, greater)| format.vars[lesser.0].kind == format.vars[greater.0].kind)
            .min_by_key(|(lesser, greater)| lesser.0 != greater.0)?;
        let (is_ascending, unit) = (lesser_offset < greater_offset, format.vars[lesser].get_unit());
        let mut vars = vec![greater, lesser];
        vars.dedup();
        let is_row_strict = format.find_relation(&Expr::Var(greater), &Expr::Var(lesser)) == Some(Comparison::Less);
        let gap = if *comparison == Comparison::Less { gap.floor_scaled(unit) + 1 } else { gap.ceil_scaled(unit) };
        (gap >= 0).then_some(Chain { vars, is_ascending, gaps: [is_row_strict.into(), gap.min(1 << 64)] })
    }

    pub fn is_chain(&self, rule: &ElementRule) -> bool {
        rule.ranges.last().is_some_and(|range| self.find_chain(&rule.condition, range).is_some())
    }

    /// Returns the move that sorts the list over which `range` runs at `outer`, and widens the gaps that are too small.
    fn build_sort(&mut self, rule: usize, chain: &Chain, range: &IndexRange, outer: &Binding) -> Move {
        let mut elements = self.create_evaluator(rule).list_elements(&range.path, outer);
        if !chain.is_ascending {
            elements.reverse();
        }
        let list_cells = |(row, char_index)| chain.vars.iter().map(move |&var| Cell { var, row, char_index });
        let cells: Vec<_> = elements.into_iter().flat_map(list_cells).collect();
        let mut contents: Vec<_> = cells.iter().map(|&cell| self.read(cell)).collect();
        contents.sort_unstable();
        let get_gap = |index: usize| chain.gaps[usize::from(index.is_multiple_of(chain.vars.len()))];
        let bounds: Vec<_> = cells.iter().map(|&cell| self.get_bounds(cell)).collect();
        let mut limit = i128::MIN;
        for (index, content) in contents.iter_mut().enumerate() {
            let Content::Number(number) = content else { continue };
            *number = limit.max((*number).into()).clamp(bounds[index].0.into(), bounds[index].1.into()) as i64;
            limit = i128::from(*number) + get_gap(index + 1);
        }
        limit = i128::MAX;
        for (index, content) in contents.iter_mut().enumerate().rev() {
            let Content::Number(number) = content else { continue };
            *number = limit.min((*number).into()).max(bounds[index].0.into()) as i64;
            limit = i128::from(*number) - get_gap(index);
        }
        cells.into_iter().zip(contents).collect()
    }

    /// If `rule` orders neighboring elements of a list or string, sorts each one in which it is violated.
    pub fn sort_for_rule(&mut self, rule: usize) -> Option<()> {
        let definition = &self.rules[rule];
        let (range, outer_ranges) = definition.ranges.split_last()?;
        let (chain, mut lists) = (self.find_chain(&definition.condition, range)?, Vec::new());
        let mut evaluator = self.create_evaluator(rule);
        let _ = evaluator.visit_bindings::<()>(outer_ranges, Binding::default(), &mut |evaluator, outer| {
            let violation = evaluator.find_violation_in(std::slice::from_ref(range), &definition.condition, *outer);
            lists.extend(violation.map(|_| *outer));
            ControlFlow::Continue(())
        });
        for outer in lists {
            for (cell, content) in self.build_sort(rule, &chain, range, &outer) {
                self.store(cell, content);
            }
        }
        Some(())
    }

    /// Sorts the list of a count such as `count(a[i] > a[i+1])`, in either order, if that brings `instance` closer to
    /// true. A single write cannot join two sorted runs.
    pub fn sort_for_count(&mut self, instance: &Instance, aggregate: &Aggregate) -> Option<()> {
        let [range] = &aggregate.ranges[..] else { return None };
        let (chain, distance) = (self.find_chain(&aggregate.terms[0], range)?, self.measure_distance(instance));
        for is_ascending in [chain.is_ascending, !chain.is_ascending] {
            let chain = Chain { is_ascending, vars: chain.vars.clone(), gaps: [0, 0] };
            let mut writes = self.build_sort(instance.rule, &chain, range, &instance.binding);
            self.step_count += writes.len();
            self.toggle_move(&mut writes);
            if self.measure_distance(instance) < distance / 2 {
                return Some(());
            }
            self.toggle_move(&mut writes);
        }
        None
    }
}
