//! Proposes new values for one cell: the operands that it is compared with, the roots of those comparisons, and
//! samples.

use super::Goal;
use super::state::{Content, Instance, Move, Repairer};
use crate::model::{Binding, CharClass, Format, Formula, Kind, Number, ROOT};
use crate::solver::{Cell, Value};

type Sources<'s> = [(&'s Formula, &'s Binding)];

impl Repairer<'_> {
    /// Returns the cells of `formula` that a move may change. A forward sweep prefers the later ones.
    pub fn list_mutable_cells(&mut self, rule: usize, formula: &Formula, binding: &Binding) -> Vec<Cell> {
        let mut cells = self.create_evaluator(rule).list_cells(formula, binding);
        cells.retain(|cell| self.is_mutable[cell.var]);
        // Inner tables come later, and so do later rows of the same table.
        cells.sort_by_key(|cell| (self.format.vars[cell.var].table, cell.row, cell.var, cell.char_index));
        if !self.is_backward {
            cells.reverse();
        }
        cells
    }

    /// Returns the content of `cell` that is equal to `value`, if its variable allows one.
    pub fn encode_value(format: &Format, cell: Cell, value: &Value) -> Option<Content> {
        let var = &format.vars[cell.var];
        let is_in_range = |number: &i64| (var.range.0..=var.range.1).contains(number);
        Some(Content::Number(match (value, &var.kind) {
            (Value::Number(number), Kind::Integer | Kind::Real { .. }) => {
                (number * &var.get_unit().into()).to_i64().filter(is_in_range)?
            }
            (Value::Text(text), Kind::Enum(tokens)) => tokens.iter().position(|token| token == text)? as i64,
            (Value::Text(text), Kind::Text(class)) if cell.char_index.is_some() => {
                class.binary_search(&text.parse().ok()?).ok()? as i64
            }
            (Value::Text(text), Kind::Text(class)) => {
                let is_valid = CharClass::new(class).find_invalid_char(text).is_none();
                return (is_valid && is_in_range(&(text.chars().count() as i64)))
                    .then(|| Content::Text((*text).into()));
            }
            _ => return None,
        }))
    }

    fn list_operand_values(&mut self, rule: usize, cell: Cell, sources: &Sources) -> Vec<Content> {
        let (format, old_content, mut contents) = (self.format, self.read(cell), Vec::new());
        let (offset, mut evaluator) = ((self.rng.next_u64() >> 32) as usize, self.create_evaluator(rule));
        for (formula, binding) in sources {
            formula.walk(&mut |node| {
                let operands: Vec<&Formula> = match node {
                    Formula::Compare(_, left, right) => vec![left, right],
                    Formula::OneOf(_, members) => {
                        members.iter().cycle().skip(offset % members.len().max(1)).take(members.len().min(8)).collect()
                    }
                    _ => return,
                };
                let values = operands.into_iter().filter_map(|operand| evaluator.eval(operand, binding).ok());
                contents.extend(values.filter_map(|value| Self::encode_value(format, cell, &value)));
            });
        }
        contents.retain(|content| *content != old_content);
        contents
    }

    /// Returns the moves that make `cell` equal to an operand of a comparison.
    pub fn list_copies(&mut self, rule: usize, cell: Cell, sources: &Sources) -> Vec<Move> {
        self.list_operand_values(rule, cell, sources).into_iter().map(|content| vec![(cell, content)]).collect()
    }

    /// Returns `left - right` for each numeric comparison, and the argument of each absolute value.
    fn list_differences(&mut self, rule: usize, sources: &Sources) -> Vec<Option<Number>> {
        let (mut evaluator, mut differences) = (self.create_evaluator(rule), Vec::new());
        for (formula, binding) in sources {
            formula.walk(&mut |node| {
                let mut eval = |operand| evaluator.eval_number(operand, binding).ok();
                match node {
                    Formula::Compare(_, left, right) => {
                        differences.push(eval(left).zip(eval(right)).map(|(left, right)| &left - &right));
                    }
                    Formula::Abs(operand) => differences.push(eval(operand)),
                    _ => {}
                }
            });
        }
        differences
    }

    /// Returns the numbers at which a comparison would become an equality, if it were linear in `cell`.
    fn find_roots(&mut self, rule: usize, cell: Cell, number: i64, sources: &Sources) -> Vec<i128> {
        let differences = self.list_differences(rule, sources);
        let step = if number < self.format.vars[cell.var].range.1 { 1 } else { -1 };
        self.write(cell, Content::Number(number.saturating_add(step)));
        let next_differences = self.list_differences(rule, sources);
        self.write(cell, Content::Number(number));
        let roots = differences.into_iter().zip(next_differences).filter_map(|(difference, next_difference)| {
            let step_count = difference.as_ref()?.divide(&(&difference.clone()? - &next_difference?))?;
            Some(i128::from(number) + (&step_count * &step.into()).floor_scaled(1))
        });
        roots.collect()
    }

    /// Returns a random cell of the same variable, in the same string or list as `cell`.
    fn sample_peer(&mut self, cell: Cell) -> Cell {
        let table = self.format.vars[cell.var].table;
        match cell.char_index {
            Some(_) => {
                let length = self.input.numbers(cell.var)[cell.row] as usize;
                Cell { char_index: Some(self.rng.sample_index(length)), ..cell }
            }
            None if table == ROOT => cell,
            None => {
                let rows = self.input.get_rows(table, self.input.get_parent_row(table, cell.row));
                Cell { row: rows.start + self.rng.sample_index(rows.len()), ..cell }
            }
        }
    }

    /// Returns the moves on `cell`, in order of preference. `sample_count` scales the number of random ones.
    pub fn list_moves(&mut self, rule: usize, cell: Cell, sources: &Sources, sample_count: usize) -> Vec<Move> {
        let Content::Number(number) = self.read(cell) else {
            // A whole string is replaced by an operand, or else changed in one character.
            let (mut moves, length) = (self.list_copies(rule, cell, sources), self.input.numbers(cell.var)[cell.row]);
            for index in [self.rng.sample_index(length.max(1) as usize), 0].into_iter().filter(|_| length > 0) {
                moves.extend(self.list_moves(rule, Cell { char_index: Some(index), ..cell }, &[], sample_count));
            }
            return moves;
        };
        let (old_number, (lo, hi)) = (i128::from(number), self.get_bounds(cell));
        let (lo, hi) = (i128::from(lo), i128::from(hi));
        let to_number = |content| if let Content::Number(number) = content { Some(i128::from(number)) } else { None };
        let is_number = self.format.vars[cell.var].is_number();
        let mut roots = if is_number { self.find_roots(rule, cell, number, sources) } else { Vec::new() };
        roots.extend(self.list_operand_values(rule, cell, sources).into_iter().filter_map(to_number));
        let mut samples = Vec::new();
        for &root in &roots {
            let direction = if root == old_number { self.rng.choose(&[-1, 1]) } else { (root - old_number).signum() };
            let offset = self.rng.sample_log_uniform(hi - lo);
            samples.extend([offset, offset.isqrt(), offset % 5].map(|offset| root + direction * offset));
        }
        samples.retain(|sample| (lo..=hi).contains(sample));
        for _ in 0..sample_count {
            let peer = self.sample_peer(cell);
            samples.extend(to_number(self.read(peer)));
            samples.push(self.rng.sample_range((lo, hi)));
        }
        let sign = if self.is_backward { -1 } else { 1 };
        let nearest = roots.iter().chain([&old_number]).flat_map(|root| [*root, root + sign, root - sign]).collect();
        let scan = (2..=sample_count as i128).flat_map(|offset| [old_number + offset, old_number - offset]).collect();
        let groups: [Vec<_>; 3] = if self.spreads_values { [samples, nearest, scan] } else { [nearest, scan, samples] };
        let mut numbers = vec![old_number];
        for number in groups.concat().into_iter().chain([0, lo, hi]).map(|number| number.clamp(lo, hi)) {
            if !numbers.iter().take(64).any(|&other| other == number) {
                numbers.push(number);
            }
        }
        numbers[1..].iter().map(|&number| vec![(cell, Content::Number(number as i64))]).collect()
    }

    /// When shrinking, puts the moves to simpler values first, the smallest change first. `must_simplify` drops the
    /// other moves.
    pub fn sort_by_simplicity(&self, moves: &mut Vec<Move>, must_simplify: bool) {
        let Goal::Simplicity(get_char_rank) = self.goal else { return };
        let get_rank = |cell: Cell, content: &Content| match (content, self.format.vars[cell.var].as_class()) {
            (&Content::Number(index), Some(class)) => i128::from(get_char_rank(class[index as usize])),
            (&Content::Number(number), None) => 2 * i128::from(number).abs() - i128::from(number > 0),
            (Content::Text(text), _) => text.chars().map(|c| (1 << 32) + i128::from(get_char_rank(c))).sum(),
        };
        let get_change = |writes: &Move| -> i128 {
            writes.iter().map(|(cell, content)| get_rank(*cell, content) - get_rank(*cell, &self.read(*cell))).sum()
        };
        moves.retain(|writes| !must_simplify || get_change(writes) < 0);
        moves.sort_by_cached_key(|writes| (get_change(writes) >= 0, get_change(writes).abs()));
    }

    /// Applies a random move to a cell of `instance`, to leave a local minimum.
    pub fn perturb_instance(&mut self, Instance { rule, binding }: &Instance) {
        let rules = self.rules;
        let cells = self.list_mutable_cells(*rule, &rules[*rule].condition, binding);
        let moves: Vec<_> = cells.into_iter().flat_map(|cell| self.list_moves(*rule, cell, &[], 2)).collect();
        if !moves.is_empty() {
            let mut writes = self.rng.choose(&moves);
            self.add_swaps(&mut writes);
            self.toggle_move(&mut writes);
        }
    }
}
