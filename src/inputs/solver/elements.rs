//! Evaluates element rules on a complete input.

use std::ops::{ControlFlow, Range, RangeInclusive};

use foldhash::HashMap;

use super::interval::Interval;
use crate::model::{
    Aggregate, AggregateKind, Binding, ElementRule, Format, Formula, IndexId, IndexRange, IndexSet, Input, Kind, Level,
    Number, Op, Reference, VarId,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value<'a> {
    Number(Number),
    Text(&'a str),
}

/// The reason that a formula has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NoValue {
    /// An element is missing for this value of a named index, so the binding does not count.
    Skipped,
    Undefined,
}

/// The location of a value, or of one character of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub var: VarId,
    pub row: usize,
    pub char_index: Option<usize>,
}

#[derive(Clone)]
struct AggregateState {
    sum: Number,
    undefined_count: i64,
    /// The multiplicity of each serialized tuple.
    tuples: HashMap<Vec<u8>, i64>,
}

/// The computed aggregates of one rule, by aggregate and by the values of its outer indices.
pub(crate) struct AggregateCache {
    states: Vec<HashMap<Binding, AggregateState>>,
    /// The number of terms evaluated so far.
    pub term_count: usize,
}

impl AggregateCache {
    pub fn new(rule: &ElementRule) -> Self {
        Self { states: vec![HashMap::default(); rule.aggregate_count], term_count: 0 }
    }

    pub fn invalidate(&mut self, aggregate: &Aggregate) {
        self.states[aggregate.id] = HashMap::default();
    }
}

/// Returns `binding` with only `indices` bound.
pub(crate) fn restrict_binding(binding: &Binding, indices: IndexSet) -> Binding {
    std::array::from_fn(|index| binding[index] * (indices >> index & 1))
}

/// Returns the byte range of the character of `cell`, in constant time unless the string mixes character widths.
pub(crate) fn locate_char(format: &Format, input: &Input, cell: Cell, char_index: usize) -> Range<usize> {
    let text = &input.texts(cell.var)[cell.row];
    let class = format.vars[cell.var].as_class().unwrap_or_default();
    let char_count = input.numbers(cell.var)[cell.row] as usize;
    let mut widths = [class.first(), class.last()].into_iter().flatten().map(|character| character.len_utf8());
    match widths.find(|width| width * char_count == text.len()) {
        Some(width) => char_index * width..(char_index + 1) * width,
        None => text.char_indices().nth(char_index).map_or(0..0, |(start, c)| start..start + c.len_utf8()),
    }
}

fn has_power(formula: &Formula) -> bool {
    matches!(formula, Formula::Binary(op, left, right) if *op == Op::Pow || has_power(left) || has_power(right))
}

fn read_cell<'a>(format: &'a Format, input: &'a Input, cell: Cell) -> Value<'a> {
    let (var, number) = (&format.vars[cell.var], input.numbers(cell.var)[cell.row]);
    match (&var.kind, cell.char_index) {
        (_, Some(index)) => Value::Text(&input.texts(cell.var)[cell.row][locate_char(format, input, cell, index)]),
        (Kind::Text(_) | Kind::Enum(_), _) => Value::Text(input.get_text(format, cell.var, cell.row).unwrap_or("")),
        _ => Value::Number(Number::from_ratio(number.into(), var.get_unit().into())),
    }
}

pub(crate) struct ElementEvaluator<'a, 'c> {
    pub format: &'a Format,
    pub input: &'a Input,
    pub cache: &'c mut AggregateCache,
}

impl<'a> ElementEvaluator<'a, '_> {
    pub fn eval(&mut self, formula: &'a Formula, binding: &Binding) -> Result<Value<'a>, NoValue> {
        let from_truth = |is_true: bool| Number::from(i64::from(is_true));
        Ok(Value::Number(match formula {
            Formula::Number(number) => number.clone(),
            Formula::Quoted(text) => return Ok(Value::Text(text)),
            Formula::Index(index) => i64::from(binding[*index]).into(),
            Formula::Element(reference) => {
                return Ok(read_cell(self.format, self.input, self.locate(reference, binding)?));
            }
            Formula::Length(reference) => {
                self.input.numbers(reference.var)[self.locate(reference, binding)?.row].into()
            }
            Formula::Abs(operand) => self.eval_number(operand, binding)?.abs(),
            Formula::Prime(operand) => match self.eval_operand(operand, binding)? {
                Some(Value::Number(number)) => Interval::from_number(number).test_primality().lo,
                _ => from_truth(false),
            },
            Formula::OneOf(operand, members) => {
                let value = self.eval_operand(operand, binding)?;
                from_truth(members.binary_search_by(|member| self.eval(member, binding).ok().cmp(&value)).is_ok())
            }
            Formula::Binary(Op::Rem, dividend, modulus)
                if has_power(dividend)
                    && let Ok(modulus) = self.eval_number(modulus, binding)
                    && modulus.is_integer()
                    && let Some(residue) = self.eval_residue(dividend, &modulus.abs(), binding) =>
            {
                residue
            }
            Formula::Binary(op, left, right) => match (self.eval_operand(left, binding)?, self.eval(right, binding)?) {
                (Some(Value::Number(left)), Value::Number(right)) => {
                    left.apply_op(*op, &right).ok_or(NoValue::Undefined)?
                }
                _ => return Err(NoValue::Undefined),
            },
            Formula::Compare(comparison, left, right) => {
                let operands = self.eval_operand(left, binding)?.zip(self.eval_operand(right, binding)?);
                from_truth(operands.is_some_and(|(left, right)| comparison.is_satisfied(&left, &right)))
            }
            Formula::Aggregate(aggregate) => {
                let probe = match self.serialize_tuple(&aggregate.probe, binding) {
                    Err(NoValue::Undefined) => return Ok(Value::Number(from_truth(false))),
                    probe => probe?,
                };
                let state = self.get_state(aggregate, binding);
                match aggregate.kind {
                    AggregateKind::Contains => from_truth(state.tuples.contains_key(&probe)),
                    _ if state.undefined_count > 0 => return Err(NoValue::Undefined),
                    AggregateKind::Sum => state.sum.clone(),
                    AggregateKind::DistinctCount => (state.tuples.len() as i64).into(),
                }
            }
        }))
    }

    /// Evaluates `formula % modulus` without its powers, which may saturate. Returns `None` unless every operand is an
    /// integer and every exponent is non-negative.
    fn eval_residue(&mut self, formula: &'a Formula, modulus: &Number, binding: &Binding) -> Option<Number> {
        let value = match formula {
            Formula::Binary(op @ (Op::Add | Op::Sub | Op::Mul), left, right) => self
                .eval_residue(left, modulus, binding)?
                .apply_op(*op, &self.eval_residue(right, modulus, binding)?)?,
            Formula::Binary(Op::Pow, base, exponent) => {
                let exponent = self.eval_number(exponent, binding).ok()?;
                self.eval_residue(base, modulus, binding)?.pow_modulo(&exponent, modulus)?
            }
            _ => self.eval_number(formula, binding).ok().filter(Number::is_integer)?,
        };
        value.apply_op(Op::Rem, modulus)
    }

    /// Like [`Self::eval`], but an undefined value is `None`.
    pub fn eval_operand(&mut self, formula: &'a Formula, binding: &Binding) -> Result<Option<Value<'a>>, NoValue> {
        match self.eval(formula, binding) {
            Err(NoValue::Undefined) => Ok(None),
            result => result.map(Some),
        }
    }

    pub fn eval_number(&mut self, formula: &'a Formula, binding: &Binding) -> Result<Number, NoValue> {
        if let Value::Number(number) = self.eval(formula, binding)? { Ok(number) } else { Err(NoValue::Undefined) }
    }

    #[inline]
    pub fn eval_subscript(&mut self, formula: &'a Formula, binding: &Binding) -> Result<i64, NoValue> {
        match formula.as_offset_index() {
            Some((index, offset)) => Ok(offset.saturating_add(binding[index].into())),
            None => self.eval_number(formula, binding)?.to_i64().ok_or(NoValue::Undefined),
        }
    }

    pub fn is_violated(&mut self, condition: &'a Formula, binding: &Binding) -> bool {
        if let Formula::Binary(Op::Or, left, right) = condition {
            return self.is_violated(left, binding) && self.is_violated(right, binding);
        }
        self.eval_number(condition, binding).map_or_else(|cause| cause == NoValue::Undefined, |truth| truth.is_zero())
    }

    /// Returns the rows, or the character indices, that `level` has under `row`.
    #[inline]
    fn get_extent(&self, level: Level, row: usize) -> Range<usize> {
        match level {
            Level::Rows(table) => self.input.get_rows(table, row),
            Level::Chars(var) => 0..self.input.numbers(var)[row] as usize,
        }
    }

    /// Returns the row and the character index that `path` selects.
    #[inline]
    fn follow(&mut self, path: &'a [(Level, Formula)], binding: &Binding) -> Result<(usize, Option<usize>), NoValue> {
        let mut row = 0;
        for (level, subscript) in path {
            let offset = usize::try_from(self.eval_subscript(subscript, binding)?.saturating_sub(1)).ok();
            let index = offset.and_then(|offset| self.get_extent(*level, row).nth(offset)).ok_or(NoValue::Undefined)?;
            match level {
                Level::Rows(_) => row = index,
                Level::Chars(_) => return Ok((row, Some(index))),
            }
        }
        Ok((row, None))
    }

    pub fn locate(&mut self, reference: &'a Reference, binding: &Binding) -> Result<Cell, NoValue> {
        match self.follow(&reference.path, binding) {
            Ok((row, char_index)) => Ok(Cell { var: reference.var, row, char_index }),
            Err(cause) => Err(if reference.is_optional { NoValue::Skipped } else { cause }),
        }
    }

    /// Returns the cells that `formula` reads outside the terms of aggregates.
    pub fn list_cells(&mut self, formula: &'a Formula, binding: &Binding) -> Vec<Cell> {
        let mut cells = Vec::new();
        formula.walk(&mut |node| {
            if let Formula::Element(reference) = node {
                cells.extend(self.locate(reference, binding).ok().filter(|cell| !cells.contains(cell)));
            }
        });
        cells
    }

    /// Returns the positive values of `index` for which the linear `subscript` is within `min..=max`.
    pub fn solve_subscript(
        &mut self,
        subscript: &'a Formula,
        index: IndexId,
        binding: &Binding,
        (min, max): (usize, usize),
    ) -> Option<RangeInclusive<u32>> {
        let mut eval_at = |value| {
            let mut binding = *binding;
            binding[index] = value;
            self.eval_subscript(subscript, &binding).ok().map(i128::from)
        };
        let (intercept, slope) = (eval_at(0)?, eval_at(1)? - eval_at(0)?);
        let (min, max) = (min as i128 - intercept, max as i128 - intercept);
        let (min, max) = if slope < 0 { (-max, -min) } else { (min, max) };
        let (first, last) = (-(-min).checked_div_euclid(slope.abs())?, max.div_euclid(slope.abs()));
        Some(first.max(1).try_into().ok()?..=last.try_into().ok()?)
    }

    pub fn get_index_values(&mut self, range: &'a IndexRange, binding: &Binding) -> Option<RangeInclusive<u32>> {
        let ((level, subscript), prefix) = range.path.split_last()?;
        let (row, _) = self.follow(prefix, binding).ok()?;
        let length = self.get_extent(*level, row).len();
        self.solve_subscript(subscript, range.index, binding, (1, length))
    }

    /// Calls `visit` for each way to complete `binding` over `ranges`. An index that is already bound keeps its value.
    pub fn visit_bindings<T>(
        &mut self,
        ranges: &'a [IndexRange],
        mut binding: Binding,
        visit: &mut impl FnMut(&mut Self, &Binding) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let [range, inner_ranges @ ..] = ranges else { return visit(self, &binding) };
        let Some(mut values) = self.get_index_values(range, &binding) else { return ControlFlow::Continue(()) };
        if let value @ 1.. = binding[range.index] {
            values = value.max(*values.start())..=value.min(*values.end());
        }
        values.try_for_each(|value| {
            binding[range.index] = value;
            match inner_ranges {
                [] => visit(self, &binding),
                _ => self.visit_bindings(inner_ranges, binding, visit),
            }
        })
    }

    /// Calls `visit` for each binding of the terms of `aggregate`.
    pub fn visit_terms(
        &mut self,
        aggregate: &'a Aggregate,
        outer: &Binding,
        mut visit: impl FnMut(&mut Self, &Binding),
    ) {
        let binding = restrict_binding(outer, aggregate.outer_indices);
        let _ = self.visit_bindings::<()>(&aggregate.ranges, binding, &mut |evaluator, binding| {
            visit(evaluator, binding);
            ControlFlow::Continue(())
        });
    }

    /// Returns the first binding for which the condition of `rule` is false.
    pub fn find_violation(&mut self, rule: &'a ElementRule) -> Option<Binding> {
        self.find_violation_in(&rule.ranges, &rule.condition, Binding::default())
    }

    /// Returns the first way to complete `outer` over `ranges` for which `condition` is false.
    pub fn find_violation_in(
        &mut self,
        ranges: &'a [IndexRange],
        condition: &'a Formula,
        outer: Binding,
    ) -> Option<Binding> {
        let mut check = |evaluator: &mut Self, binding: &Binding| match evaluator.is_violated(condition, binding) {
            true => ControlFlow::Break(*binding),
            false => ControlFlow::Continue(()),
        };
        self.visit_bindings(ranges, outer, &mut check).break_value()
    }

    /// Returns the row and the character index of everything that the last subscript of `path` can select.
    pub fn list_elements(&mut self, path: &'a [(Level, Formula)], binding: &Binding) -> Vec<(usize, Option<usize>)> {
        let Some((&(level, _), prefix)) = path.split_last() else { return Vec::new() };
        let Ok((row, _)) = self.follow(prefix, binding) else { return Vec::new() };
        let get_element = |index| if matches!(level, Level::Chars(_)) { (row, Some(index)) } else { (index, None) };
        self.get_extent(level, row).map(get_element).collect()
    }

    fn serialize_tuple(&mut self, terms: &'a [Formula], binding: &Binding) -> Result<Vec<u8>, NoValue> {
        let mut bytes = Vec::new();
        for term in terms {
            match self.eval(term, binding)? {
                Value::Number(number) if let Some(integer) = number.to_i64() => {
                    bytes.extend([0].into_iter().chain(integer.to_le_bytes()));
                }
                // UTF-8 never contains the terminator 0xff.
                Value::Number(number) => bytes.extend(number.to_string().bytes().chain([0xff])),
                Value::Text(text) => bytes.extend(text.bytes().chain([0xff])),
            }
        }
        Ok(bytes)
    }

    fn get_state(&mut self, aggregate: &'a Aggregate, binding: &Binding) -> &AggregateState {
        let key = restrict_binding(binding, aggregate.outer_indices);
        if !self.cache.states[aggregate.id].contains_key(&key) {
            let mut state = AggregateState { sum: 0.into(), undefined_count: 0, tuples: HashMap::default() };
            self.visit_terms(aggregate, &key, |evaluator, binding| {
                evaluator.add_term(aggregate, binding, 1, &mut state)
            });
            self.cache.states[aggregate.id].insert(key, state);
        }
        &self.cache.states[aggregate.id][&key]
    }

    fn add_term(&mut self, aggregate: &'a Aggregate, binding: &Binding, sign: i64, state: &mut AggregateState) {
        self.cache.term_count += 1;
        let result = match aggregate.kind {
            AggregateKind::Sum => self.eval_number(&aggregate.terms[0], binding).map(|term| {
                state.sum = if sign > 0 { &state.sum + &term } else { &state.sum - &term };
            }),
            _ => self.serialize_tuple(&aggregate.terms, binding).map(|tuple| match state.tuples.get_mut(&tuple) {
                Some(count) if *count + sign > 0 => *count += sign,
                Some(_) => drop(state.tuples.remove(&tuple)),
                None => drop(state.tuples.insert(tuple, 1)),
            }),
        };
        state.undefined_count += sign * i64::from(result == Err(NoValue::Undefined));
    }

    /// Adds `offset` to a cached sum, to test the effect of a change before making it.
    pub fn offset_sum(&mut self, aggregate: &Aggregate, binding: &Binding, offset: i64) {
        let key = restrict_binding(binding, aggregate.outer_indices);
        if let Some(state) = self.cache.states[aggregate.id].get_mut(&key) {
            state.sum = &state.sum + &offset.into();
        }
    }

    /// Adds (`sign` is 1) or removes (-1) the term at `binding`, if its aggregate is cached.
    pub fn update_aggregate(&mut self, aggregate: &'a Aggregate, binding: &Binding, sign: i64) {
        let key = restrict_binding(binding, aggregate.outer_indices);
        if let Some(mut state) = self.cache.states[aggregate.id].remove(&key) {
            self.add_term(aggregate, binding, sign, &mut state);
            self.cache.states[aggregate.id].insert(key, state);
        }
    }
}
