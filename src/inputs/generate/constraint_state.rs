//! Incremental state of multi-row constraints: used values, connected components and remaining sums.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::builder::Scope;
use super::edges::find_forced_order;
use super::graphs::TopologicalOrder;
use super::random::SeededRng;
use crate::io::DisjointSets;
use crate::model::{Expr, Number, Part, Shape, Structure, TableId, TotalId};
use crate::solver::{Bounds, Evaluator, Unknown};

/// Hashes the values of `terms` at the evaluator's current row. Returns `None` if a value is unknown.
pub(super) fn hash_terms(evaluator: &Evaluator, terms: &[Expr]) -> Option<u64> {
    terms.iter().try_fold(0, |key: u64, term| {
        let hasher = FixedState::default();
        Some(match term.is_text() {
            true => hasher.hash_one((key, evaluator.eval_text(term)?)),
            false => hasher.hash_one((key, evaluator.eval_exact(term)?.to_hash_key())),
        })
    })
}

/// The state of one structure or total, for the rows of one table under one scope row.
pub(super) struct ConstraintState<'a> {
    pub rows: Range<usize>,
    pub terms: &'a [Expr],
    /// Hard bounds on the term at the current row.
    pub limits: Vec<Expr>,
    /// A soft bound that distributes a sum over the rows.
    pub quota: Option<Expr>,
    state: State,
}

enum State {
    /// `keys` are the hashes of the committed rows.
    Distinct { keys: HashSet<u64>, is_undirected: bool },
    /// The number of strings of each length, which is limited to `alphabet_size ^ length`.
    DistinctTexts { length_counts: HashMap<i64, u64>, alphabet_size: u64 },
    /// `spare_edge_count` is the number of edges that may still close a cycle.
    Forest { components: DisjointSets, first_vertex: i128, vertex_count: i128, spare_edge_count: i128 },
    /// Every edge must lead from a lower to a higher rank.
    Acyclic(TopologicalOrder),
    /// Values are multiplied by `sign` to make the order ascending. `upper_bounds` keep the later rows feasible.
    Ordered { lower_bound: Option<i128>, upper_bounds: Vec<i128>, step: i128, sign: i128, unit: i64 },
    /// `remaining_sum` bounds the sum from the current row; `suffix_sums[i]` is the achievable sum from row `i`.
    Sum { remaining_sum: Bounds, suffix_sums: Vec<Bounds>, unit: i64, allocation: SumAllocation },
}

/// How the correction of an out-of-range sum is distributed over the rows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SumAllocation {
    /// Early rows keep their values; only the last rows are adjusted.
    Greedy,
    Even,
    Randomized,
}

/// Returns the bounds of `term` at the evaluator's current row, rounded outward to multiples of `1 / unit`.
fn evaluate_term(evaluator: &Evaluator, term: &Expr, unit: i64) -> Option<Bounds> {
    evaluator.eval(term).map(|term| (term.lo.floor_scaled(unit), term.hi.ceil_scaled(unit)))
}

/// Returns the bounds of the term at each of `rows`, before the row's values are chosen.
fn compute_term_bounds(evaluator: &mut Evaluator, part: &Part, rows: Range<usize>, unit: i64) -> Vec<Bounds> {
    let bounds = rows.map(|row| evaluate_term(evaluator.seek(part.table, row), &part.terms[0], unit));
    bounds.map(Option::unwrap_or_default).map(|(lo, hi)| (lo.max(-1 << 90), hi.min(1 << 90))).collect()
}

impl<'a> ConstraintState<'a> {
    fn new(evaluator: &Evaluator, scope: Scope, part: &'a Part, state: State) -> Self {
        let rows = evaluator.input.get_descendant_rows(evaluator.format, part.table, scope.0, scope.1);
        Self { rows, terms: &part.terms, limits: Vec::new(), quota: None, state }
    }

    /// Returns `None` if `structure` needs no state. An ordering is tracked only if `enforce_order` is set.
    pub fn from_structure(
        evaluator: &mut Evaluator,
        structure: &'a Structure,
        scope: Scope,
        table: TableId,
        enforce_order: bool,
        vertex_order: TopologicalOrder,
    ) -> Option<Self> {
        let (format, input, shape) = (evaluator.format, evaluator.input, structure.shape);
        let part = structure.parts.iter().find(|part| part.table == table)?;
        let get_rows = |part: &Part| match input.has_row_offsets(part.table) {
            true => input.get_descendant_rows(format, part.table, scope.0, scope.1),
            false => 0..0,
        };
        let class = if let Expr::Text(var) = part.terms[0] { format.vars[var].as_class() } else { None };
        let state = match (shape, class.map(|class| class.len() as u64)) {
            (_, Some(alphabet_size)) if shape.is_distinct() && part.terms.len() == 1 => {
                State::DistinctTexts { length_counts: HashMap::default(), alphabet_size }
            }
            _ if shape.is_order() && enforce_order && !part.terms[0].is_text() && structure.parts.len() == 1 => {
                let units = part.terms[0].collect_vars().into_iter().map(|var| format.vars[var].get_unit());
                let unit = units.max().unwrap_or(1);
                let (sign, step) = (if shape.is_descending() { -1 } else { 1 }, i128::from(shape.is_distinct()));
                let bounds = compute_term_bounds(evaluator, part, get_rows(part), unit);
                let mut upper_bounds: Vec<_> = bounds.into_iter().map(|(lo, hi)| (lo * sign).max(hi * sign)).collect();
                for i in (1..upper_bounds.len()).rev() {
                    upper_bounds[i - 1] = upper_bounds[i - 1].min(upper_bounds[i] - step);
                }
                State::Ordered { lower_bound: None, upper_bounds, step, sign, unit }
            }
            (Shape::Tree | Shape::Connected, _) => {
                let (first_vertex, last_vertex) = structure.vertices.as_ref()?;
                let (first_vertex, last_vertex) =
                    evaluator.seek(scope.0, scope.1).eval_between(first_vertex, last_vertex)?.to_bounds(1);
                let edge_count: usize = structure.parts.iter().map(|part| get_rows(part).len()).sum();
                let vertex_count = (last_vertex - first_vertex + 1).clamp(0, edge_count as i128 + 1);
                let components = DisjointSets::new(vertex_count as usize);
                let spare_edge_count = edge_count as i128 + 1 - vertex_count;
                State::Forest { components, first_vertex, vertex_count, spare_edge_count }
            }
            (Shape::Acyclic, _) => State::Acyclic(find_forced_order(format, &part.terms).unwrap_or(vertex_order)),
            _ if shape.is_distinct() || shape == Shape::Simple => {
                State::Distinct { keys: HashSet::default(), is_undirected: shape == Shape::Simple }
            }
            _ => return None,
        };
        let mut tracker = Self::new(evaluator, scope, part, state);
        for earlier_part in structure.parts.iter().filter(|part| part.table < table) {
            tracker.terms = &earlier_part.terms;
            get_rows(earlier_part).for_each(|row| tracker.commit_row(evaluator.seek(earlier_part.table, row)));
        }
        tracker.terms = &part.terms;
        Some(tracker)
    }

    /// Returns `None` if `total` is within its planned range for all row values.
    pub fn from_total(
        evaluator: &mut Evaluator<'a>,
        total: TotalId,
        scope_row: usize,
        table: TableId,
        allocation: SumAllocation,
    ) -> Option<Self> {
        let (format, input) = (evaluator.format, evaluator.input);
        let (definition, unit) = (&format.totals[total], Unknown::from_total(format, total).unit);
        let mut remaining_sum = evaluator.seek(definition.scope, scope_row).eval(&Expr::Total(total))?.to_bounds(unit);
        let mut suffix_sums = Vec::new();
        for part in definition.parts.iter().filter(|part| input.has_row_offsets(part.table)) {
            let rows = input.get_descendant_rows(format, part.table, definition.scope, scope_row);
            let term_bounds = compute_term_bounds(evaluator, part, rows, unit);
            if part.table == table {
                suffix_sums = term_bounds;
            } else {
                remaining_sum = term_bounds.iter().fold(remaining_sum, |(lo, hi), (min, max)| (lo - max, hi - min));
            }
        }
        suffix_sums.push((0, 0));
        for i in (1..suffix_sums.len()).rev() {
            suffix_sums[i - 1] = (suffix_sums[i - 1].0 + suffix_sums[i].0, suffix_sums[i - 1].1 + suffix_sums[i].1);
        }
        let part = definition.parts.iter().find(|part| part.table == table)?;
        let is_binding = remaining_sum.0 > suffix_sums[0].0 || remaining_sum.1 < suffix_sums[0].1;
        let state = State::Sum { remaining_sum, suffix_sums, unit, allocation };
        is_binding.then(|| Self::new(evaluator, (definition.scope, scope_row), part, state))
    }

    pub fn is_sum(&self) -> bool {
        matches!(self.state, State::Sum { .. })
    }

    /// Sets `limits` and `quota` for `row`.
    pub fn begin_row(&mut self, row: usize, rng: &mut SeededRng) {
        let (index, term) = (row - self.rows.start, &self.terms[0]);
        let build_limit = |value: i128, unit: i64, is_upper: bool| {
            let value = Expr::Number(Number::from_ratio(value, unit.into()));
            if is_upper { term.clone().le(value) } else { value.le(term.clone()) }
        };
        self.limits.clear();
        self.quota = None;
        match self.state {
            State::Ordered { lower_bound, ref upper_bounds, sign, unit, .. } => {
                self.limits.push(build_limit(upper_bounds[index] * sign, unit, sign > 0));
                self.limits.extend(lower_bound.map(|lower_bound| build_limit(lower_bound * sign, unit, sign < 0)));
            }
            State::Sum { remaining_sum, ref suffix_sums, unit, allocation } => {
                let (suffix, next_suffix) = (suffix_sums[index], suffix_sums[index + 1]);
                let (has_min, has_max) = (remaining_sum.0 > suffix.0, remaining_sum.1 < suffix.1);
                self.limits.extend(has_min.then(|| build_limit(remaining_sum.0 - next_suffix.1, unit, false)));
                self.limits.extend(has_max.then(|| build_limit(remaining_sum.1 - next_suffix.0, unit, true)));
                let row_count = (self.rows.end - row) as i128;
                if allocation != SumAllocation::Greedy && row_count > 1 && (has_min || has_max) {
                    let is_upper = has_max && (!has_min || rng.sample_percent(50));
                    let slack = (if is_upper { remaining_sum.1 } else { remaining_sum.0 } - suffix.0).max(0);
                    let slack =
                        if allocation == SumAllocation::Randomized { rng.sample_range((0, 2 * slack)) } else { slack };
                    let quota = suffix.0 - next_suffix.0 + (slack + rng.sample_range((0, row_count - 1))) / row_count;
                    self.quota = Some(build_limit(quota, unit, is_upper));
                }
            }
            _ => {}
        }
    }

    /// Whether the evaluator's current row can be committed. Returns true while a term is unknown.
    pub fn accepts_row(&mut self, evaluator: &Evaluator) -> bool {
        let terms = self.terms;
        match self.state {
            State::Distinct { ref keys, is_undirected } => {
                !(is_undirected && get_edge(evaluator, terms).is_some_and(|(u, v)| u == v))
                    && hash_row(evaluator, terms, is_undirected).is_none_or(|key| !keys.contains(&key))
            }
            State::DistinctTexts { ref length_counts, alphabet_size } => {
                get_length(evaluator, terms).is_none_or(|len| {
                    let has_capacity = |&count: &u64| count < alphabet_size.saturating_pow(len.min(64) as u32);
                    length_counts.get(&len).is_none_or(has_capacity)
                })
            }
            State::Acyclic(order) => {
                get_edge(evaluator, terms).is_none_or(|(u, v)| order.get_rank(u) < order.get_rank(v))
            }
            State::Forest { spare_edge_count, .. } => get_edge(evaluator, terms)
                .is_none_or(|edge| self.find_roots(edge).is_some_and(|(u, v)| u != v || spare_edge_count > 0)),
            State::Ordered { .. } | State::Sum { .. } => true,
        }
    }

    fn find_roots(&mut self, (u, v): (i64, i64)) -> Option<(usize, usize)> {
        let State::Forest { components, first_vertex, vertex_count, .. } = &mut self.state else { return None };
        let mut find_root = |vertex: i64| {
            let index = i128::from(vertex) - *first_vertex;
            (0..*vertex_count).contains(&index).then(|| components.find_root(index as usize))
        };
        find_root(u).zip(find_root(v))
    }

    /// Records the evaluator's current row, whose values are final.
    pub fn commit_row(&mut self, evaluator: &Evaluator) {
        let terms = self.terms;
        match self.state {
            State::Distinct { ref mut keys, is_undirected } => keys.extend(hash_row(evaluator, terms, is_undirected)),
            State::DistinctTexts { ref mut length_counts, .. } => {
                if let Some(length) = get_length(evaluator, terms) {
                    *length_counts.entry(length).or_default() += 1;
                }
            }
            State::Forest { .. } => {
                let roots = get_edge(evaluator, terms).and_then(|edge| self.find_roots(edge));
                if let (Some((u, v)), State::Forest { components, spare_edge_count, .. }) = (roots, &mut self.state) {
                    *spare_edge_count -= i128::from(!components.union(u, v));
                }
            }
            State::Ordered { ref mut lower_bound, step, sign, unit, .. } => {
                *lower_bound = evaluate_term(evaluator, &terms[0], unit).map(|(value, _)| value * sign + step)
            }
            State::Sum { ref mut remaining_sum, unit, .. } => {
                let (min, max) = evaluate_term(evaluator, &terms[0], unit).unwrap_or_default();
                *remaining_sum = (remaining_sum.0 - max, remaining_sum.1 - min);
            }
            State::Acyclic(_) => {}
        }
    }
}

fn get_edge(evaluator: &Evaluator, terms: &[Expr]) -> Option<(i64, i64)> {
    Some((evaluator.eval_exact(&terms[0])?.to_i64()?, evaluator.eval_exact(terms.get(1)?)?.to_i64()?))
}

fn hash_row(evaluator: &Evaluator, terms: &[Expr], is_undirected: bool) -> Option<u64> {
    match is_undirected {
        true => get_edge(evaluator, terms).map(|(u, v)| FixedState::default().hash_one((u.min(v), u.max(v)))),
        false => hash_terms(evaluator, terms),
    }
}

fn get_length(evaluator: &Evaluator, terms: &[Expr]) -> Option<i64> {
    evaluator.eval_exact(&Expr::Var(terms[0].as_var()?))?.to_i64()
}
