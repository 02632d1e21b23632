//! Infers the range of each variable over all inputs by propagating constraints to a fixpoint.

use std::collections::BTreeSet;

use crate::model::{
    Expr, Format, FormatError, Input, Kind, Number, Op, ROOT, Result, Rule, Span, TableId, TotalId, Var,
};
use crate::solver::evaluator::Evaluator;
use crate::solver::interval::{Bounds, Interval};
use crate::solver::propagation::Unknown;

/// The magnitude of each variable's initial bounds.
const UNBOUNDED: i128 = 1 << 100;
/// Stops slow convergence: `a < b; b < a` narrows by only 1 per step. Generation detects that conflict instead.
const MAX_STEPS: usize = 40_000;
const MAX_ROUNDS: usize = 100;

pub(crate) struct Ranges {
    /// Indexed by slot: variables first, then totals.
    bounds: Vec<Bounds>,
    /// Tables that must have no rows, each with the span of a rule that no row can satisfy.
    pub empty_tables: Vec<(TableId, Span)>,
}

impl Ranges {
    pub fn store_ranges(&self, format: &mut Format) {
        for (var, &(lo, hi)) in format.vars.iter_mut().zip(&self.bounds) {
            var.range = (lo.max(if var.is_text() { 0 } else { lo }) as i64, hi as i64);
        }
    }

    /// Returns an evaluator that assumes these ranges for all variables and totals.
    pub fn build_evaluator<'a>(&self, format: &'a Format, empty_input: &'a Input) -> Evaluator<'a> {
        let mut evaluator = Evaluator::new(format, empty_input, &[]);
        for (unknown, &bounds) in list_unknowns(format).iter().zip(&self.bounds) {
            evaluator.assume_bounds(unknown, bounds);
        }
        evaluator
    }
}

fn list_unknowns(format: &Format) -> Vec<Unknown> {
    let vars = (0..format.vars.len()).map(|var| Unknown::from_var(format, var));
    vars.chain((0..format.totals.len()).map(|total| Unknown::from_total(format, total))).collect()
}

/// The `(start, end)` spans of the constraints that imply a bound.
type Provenance = BTreeSet<(usize, usize)>;

struct Propagator<'a> {
    format: &'a Format,
    evaluator: Evaluator<'a>,
    unknowns: Vec<Unknown>,
    ranges: Ranges,
    /// Per slot: the provenance of the lower and the upper bound.
    provenance: Vec<[Provenance; 2]>,
    has_changed: bool,
    step_count: usize,
    /// Whether the rules of a possibly empty list may also narrow unbounded outer variables.
    is_relaxed: bool,
}

pub(super) fn infer_ranges(format: &Format) -> Result<Ranges> {
    let get_initial_bounds = |var: &Var| match &var.kind {
        Kind::Enum(tokens) => (0, tokens.len() as i128 - 1),
        _ if var.is_hidden() => (var.range.0.into(), var.range.1.into()),
        _ => (-UNBOUNDED, UNBOUNDED),
    };
    let mut bounds: Vec<_> = format.vars.iter().map(get_initial_bounds).collect();
    bounds.extend(format.totals.iter().map(|_| Interval::new_unbounded().to_bounds(1)));
    let (ranges, empty_input) = (Ranges { bounds, empty_tables: Vec::new() }, Input::empty(format));
    let mut provenance = vec![<[Provenance; 2]>::default(); ranges.bounds.len()];
    for (var, provenance) in format.vars.iter().zip(&mut provenance).filter(|(var, _)| var.kind == Kind::Count) {
        provenance.fill([(var.span.start, var.span.end)].into());
    }
    let (evaluator, unknowns) = (ranges.build_evaluator(format, &empty_input), list_unknowns(format));
    let mut propagator = Propagator {
        format,
        evaluator,
        unknowns,
        ranges,
        provenance,
        has_changed: true,
        step_count: 0,
        is_relaxed: false,
    };
    propagator.run_to_fixpoint()?;
    if propagator.require_bounds().is_err() {
        (propagator.is_relaxed, propagator.has_changed, propagator.step_count) = (true, true, 0);
        propagator.run_to_fixpoint()?;
        propagator.require_bounds()?;
    }
    Ok(propagator.ranges)
}

fn exceeds_i64((lo, hi): Bounds) -> bool {
    lo < i64::MIN.into() || hi > i64::MAX.into()
}

impl Propagator<'_> {
    fn run_to_fixpoint(&mut self) -> Result<()> {
        let format = self.format;
        let mut rules: Vec<&Rule> = format.rules.iter().chain(&format.hints).collect();
        // Apply rules with few leaves first: such rules are fast to evaluate and narrow the ranges for later rules.
        rules.sort_by_key(|rule| rule.as_condition().map(|condition| condition.collect_leaves().len()));
        for _ in 0..MAX_ROUNDS {
            if !std::mem::take(&mut self.has_changed) || self.step_count > MAX_STEPS {
                break;
            }
            for rule in &rules {
                if let Some(condition) = rule.as_condition() {
                    self.apply_condition(condition, rule.table, Some(&rule.span))?;
                }
            }
            (0..format.totals.len()).try_for_each(|total| self.propagate_total(total))?;
        }
        Ok(())
    }

    /// Returns `table` or its nearest ancestor that may have no rows, or else `ROOT`.
    fn find_optional_table(&self, table: TableId) -> TableId {
        let table_def = &self.format.tables[table];
        let has_rows = self.evaluator.eval(&table_def.count).is_some_and(|count| count.lo > 0.into());
        if table != ROOT && has_rows { self.find_optional_table(table_def.parent) } else { table }
    }

    fn get_slot(&self, leaf: &Expr) -> Option<usize> {
        match *leaf {
            Expr::Var(var) | Expr::Text(var) | Expr::CharCount(var, _) => Some(var),
            Expr::Total(total) => Some(self.format.vars.len() + total),
            Expr::Index(table) => self.get_slot(self.format.tables[table].count.collect_leaves().first()?),
            _ => None,
        }
    }

    fn is_always_empty(&self, table: TableId) -> bool {
        self.ranges.empty_tables.iter().any(|&(empty_table, _)| self.format.contains_table(empty_table, table))
    }

    /// Narrows the unknowns in `condition`, except those outside a possibly empty list that contains `table`.
    fn apply_condition(&mut self, condition: &Expr, table: TableId, span: Option<&Span>) -> Result<()> {
        let format = self.format;
        if self.is_always_empty(table) {
            return Ok(());
        }
        let optional_table = self.find_optional_table(table);
        let mut slots: Vec<_> = condition.collect_leaves().into_iter().filter_map(|leaf| self.get_slot(leaf)).collect();
        slots.dedup();
        let mut is_feasible = self.evaluator.can_be_true(condition);
        for &slot in &slots {
            let (unknown, old_bounds) = (&self.unknowns[slot], self.ranges.bounds[slot]);
            let is_inside = format.contains_table(optional_table, format.get_leaf_table(&unknown.leaf));
            if !is_feasible || self.step_count > MAX_STEPS || !(is_inside || self.is_relaxed && exceeds_i64(old_bounds))
            {
                continue;
            }
            self.step_count += 1;
            let new_bounds = self.evaluator.narrow_bounds(&[condition], unknown, old_bounds);
            self.step_count += std::mem::take(&mut self.evaluator.step_count);
            self.evaluator.assume_bounds(unknown, new_bounds.unwrap_or(old_bounds));
            is_feasible = new_bounds.is_some();
            if let Some(new_bounds) = new_bounds.filter(|&bounds| bounds != old_bounds) {
                let provenance = self.merge_provenance(slots.iter().copied().filter(|&other| other != slot), span);
                self.update_bounds(slot, new_bounds, &provenance);
            }
        }
        if is_feasible {
            return Ok(());
        }
        // `1 <= u < v <= n` is infeasible for `n = 1`, but the format is satisfiable if the list can be empty.
        let is_optional = |table| format.contains_table(optional_table, table);
        let is_outer = |leaf: &&Expr| matches!(leaf, Expr::Index(_)) || !is_optional(format.get_leaf_table(leaf));
        let provenance = self.merge_provenance(slots.into_iter(), span);
        let is_conflicting = |rule: &Rule| provenance.contains(&(rule.span.start, rule.span.end));
        let mut conflicting_rules = format.rules.iter().filter(|rule| is_optional(rule.table) && is_conflicting(rule));
        let outer_rule =
            conflicting_rules.find(|rule| rule.as_condition().is_some_and(|c| c.collect_leaves().iter().any(is_outer)));
        if let Some(rule) = outer_rule.filter(|_| optional_table != ROOT) {
            self.ranges.empty_tables.push((optional_table, rule.span.clone()));
            return Ok(());
        }
        Err(build_conflict_error(provenance.into_iter().map(|(start, end)| start..end)))
    }

    fn merge_provenance(&self, slots: impl Iterator<Item = usize>, rule_span: Option<&Span>) -> Provenance {
        let inherited_spans = slots.flat_map(|slot| self.provenance[slot].iter().flatten().copied());
        inherited_spans.chain(rule_span.map(|span| (span.start, span.end))).collect()
    }

    fn update_bounds(&mut self, slot: usize, new_bounds: Bounds, provenance: &Provenance) {
        let old_bounds = std::mem::replace(&mut self.ranges.bounds[slot], new_bounds);
        for (side, is_new) in [(0, old_bounds.0 != new_bounds.0), (1, old_bounds.1 != new_bounds.1)] {
            if is_new {
                self.provenance[slot][side].extend(provenance);
                self.has_changed = true;
            }
        }
    }

    /// Propagates bounds between total `id`, its terms and their row counts.
    fn propagate_total(&mut self, id: TotalId) -> Result<()> {
        let format = self.format;
        let (total, slot) = (&format.totals[id], format.vars.len() + id);
        let mut sum = Some(Interval::from_number(0.into()));
        let mut slots = Vec::new();
        let mut term_minimums = Vec::new();
        for part in &total.parts {
            let mut product = part.terms[0].clone();
            let mut table = part.table;
            while table != total.scope {
                product =
                    product.apply_op(Op::Mul, Expr::from(0).apply_op(Op::Max, format.tables[table].count.clone()));
                table = format.tables[table].parent;
            }
            slots.extend(product.collect_leaves().into_iter().filter_map(|leaf| self.get_slot(leaf)));
            let subtotal = self.evaluator.eval(&product).unwrap_or_else(|| Interval::from_number(0.into()));
            sum = sum.and_then(|sum| sum.apply_op(Op::Add, &subtotal));
            term_minimums.push(self.evaluator.eval(&part.terms[0]).map(|term| term.lo));
        }
        let (unknown, old_bounds) = (&self.unknowns[slot], self.ranges.bounds[slot]);
        let (lo, hi) =
            sum.map_or(old_bounds, |sum| (sum.lo.floor_scaled(unknown.unit), sum.hi.ceil_scaled(unknown.unit)));
        let new_bounds = (lo.max(old_bounds.0), hi.min(old_bounds.1));
        let provenance = self.merge_provenance(slots.into_iter(), None);
        if new_bounds.0 > new_bounds.1 {
            let provenance = provenance.iter().chain(self.provenance[slot].iter().flatten());
            return Err(build_conflict_error(provenance.map(|&(start, end)| start..end)));
        }
        self.evaluator.assume_bounds(unknown, new_bounds);
        self.update_bounds(slot, new_bounds, &provenance);
        // If no term is negative, each term is at most the total, and so is `row count * term_min`.
        let term_minimums: Option<Vec<Number>> = term_minimums.into_iter().collect();
        let term_minimums = term_minimums.filter(|minimums| !minimums.iter().any(Number::is_negative));
        for (part, term_min) in total.parts.iter().zip(term_minimums.unwrap_or_default()) {
            self.apply_condition(&part.terms[0].clone().le(Expr::Total(id)), part.table, None)?;
            let list = &format.tables[part.table];
            if part.table != total.scope && list.parent == total.scope {
                let min_total = list.count.clone().apply_op(Op::Mul, Expr::Number(term_min));
                self.apply_condition(&min_total.le(Expr::Total(id)), total.scope, None)?;
            }
        }
        Ok(())
    }

    fn require_bounds(&mut self) -> Result<()> {
        let format = self.format;
        for (id, var) in format.vars.iter().enumerate() {
            if exceeds_i64(self.ranges.bounds[id]) {
                if !self.is_always_empty(var.table) {
                    return Err(build_unbounded_error(format, id, self.ranges.bounds[id]));
                }
                self.ranges.bounds[id] = (1, 1);
            }
        }
        Ok(())
    }
}

fn build_unbounded_error(format: &Format, id: usize, (lo, hi): Bounds) -> FormatError {
    let var = &format.vars[id];
    let name = if var.is_text() { format!("|{}|", var.name) } else { var.name.clone() };
    let is_oversized = |number: &Number| i64::try_from(number.floor_scaled(var.get_unit())).is_err();
    let has_oversized_limit = |condition: &Expr| {
        condition.contains_leaf(&Expr::Var(id))
            && condition.any_leaf(&mut |leaf| matches!(leaf, Expr::Number(number) if is_oversized(number)))
    };
    let rules = format.rules.iter().filter(|rule| rule.as_condition().is_some_and(has_oversized_limit));
    let spans: Vec<_> = rules.map(|rule| rule.span.clone()).collect();
    let missing_bound = match (lo < -UNBOUNDED >> 20, hi > UNBOUNDED >> 20) {
        (true, true) if spans.is_empty() => "bounds",
        (true, false) if spans.is_empty() => "lower bound",
        (false, true) if spans.is_empty() => "upper bound",
        _ => {
            let help = match var.kind {
                Kind::Real { .. } => "a real number is limited to 18 digits in total: allow fewer decimals".into(),
                _ => format!("describe a longer number as a string: `{0} in [0-9]; 1 <= |{0}| <= 100`", var.name),
            };
            let spans = spans.into_iter().chain([var.span.clone()]);
            return FormatError::from_spans(spans, format!("`{name}` may not fit in 64 bits")).with_help(help);
        }
    };
    let mut help = format!("specify both bounds, as in `1 <= {name} <= 100`");
    if missing_bound == "bounds" && var.kind == Kind::Integer {
        help += &format!("; for a string write `{name} in [a-z]` and `1 <= |{name}| <= 100`");
    }
    FormatError::new(&var.span, format!("`{name}` has no {missing_bound}")).with_help(help)
}

fn build_conflict_error(spans: impl IntoIterator<Item = Span>) -> FormatError {
    FormatError::from_spans(spans, "no input can satisfy these constraints").with_help("relax or remove one of them")
}
