//! The constraints of each table, and the number of values under its rows.

use super::graphs::list_vertex_counts;
use super::groups::{VariableGroup, find_groups};
use crate::model::{Comparison, Expr, Format, Op, Part, Rule, Structure, TableId, TotalId};

#[derive(Clone, Debug)]
pub(crate) struct TableConstraints {
    /// The conditions of this table's rules and hints.
    pub conditions: Vec<Expr>,
    /// Indices of the rules whose structure has a part in this table.
    pub structures: Vec<usize>,
    /// The totals that have a part in this table.
    pub totals: Vec<TotalId>,
    pub groups: Vec<VariableGroup>,
    /// The maximum number of values of any single variable under one row.
    pub weight: Expr,
    /// `weight` with every nested list at its maximum length.
    pub max_weight: Expr,
    /// The limits on this table's totals, with every nested list at its maximum length.
    pub worst_case_limits: Vec<Expr>,
    /// Whether a total of this table may be unsatisfiable even within its bounds, as in `2 * sum(a) = n`.
    pub has_exact_totals: bool,
}

impl TableConstraints {
    /// Yields the scope table and structure of each rule in `structures`.
    pub fn iter_structures<'a>(&'a self, format: &'a Format) -> impl Iterator<Item = (TableId, &'a Structure)> {
        self.structures.iter().filter_map(|&rule| Some((format.rules[rule].table, format.rules[rule].as_structure()?)))
    }

    pub(super) fn new(format: &Format, table: TableId, is_size: &[bool]) -> Self {
        let rules = format.rules.iter().chain(&format.hints).filter(|rule| rule.table == table);
        let conditions: Vec<Expr> = rules.filter_map(Rule::as_condition).cloned().collect();
        let includes_table = |parts: &[Part]| parts.iter().any(|part| part.table == table);
        let has_part =
            |&rule: &usize| format.rules[rule].as_structure().is_some_and(|structure| includes_table(&structure.parts));
        let structures: Vec<_> = (0..format.rules.len()).filter(has_part).collect();
        let worst_case_limits = conditions.iter().filter_map(|condition| match condition {
            Expr::Compare(comparison, left, limit) if *comparison != Comparison::NotEqual => {
                let Expr::Total(total) = **left else { return None };
                let total = &format.totals[total];
                let depends_on_size = format.collect_all_vars(left).iter().any(|&var| is_size[var]);
                depends_on_size.then(|| total.upper.clone().le((**limit).clone()))
            }
            _ => None,
        });
        let is_exact = |condition: &Expr| {
            condition.has_total() && !matches!(condition, Expr::Compare(Comparison::Less | Comparison::LessEqual, ..))
        };
        let weight = compute_weight(format, table);
        Self {
            totals: (0..format.totals.len()).filter(|&total| includes_table(&format.totals[total].parts)).collect(),
            groups: find_groups(format, table, &structures, is_size),
            max_weight: substitute_upper_bounds(format, &weight, table, 0),
            worst_case_limits: worst_case_limits.collect(),
            has_exact_totals: conditions.iter().any(is_exact),
            conditions,
            structures,
            weight,
        }
    }
}

fn compute_weight(format: &Format, table: TableId) -> Expr {
    let definition = &format.tables[table];
    let lengths = definition.vars.iter().filter(|&&var| format.vars[var].is_text()).map(|&var| Expr::Var(var));
    let vertex_counts = list_vertex_counts(format).filter(|&(scope, ..)| scope == table).map(|(.., count)| count);
    let list_weights = definition.children.iter().map(|&child| {
        // A row index is at most the list's length.
        let count = &format.tables[child].count;
        let child_weight =
            compute_weight(format, child).replace_leaves(&|leaf| (*leaf == Expr::Index(child)).then(|| count.clone()));
        count.clone().apply_op(Op::Mul, child_weight)
    });
    let is_count = |&(id, _): &(usize, _)| format.tables.iter().any(|list| list.count.contains_leaf(&Expr::Total(id)));
    let parts = format.totals.iter().enumerate().filter(is_count).flat_map(|(_, total)| &total.parts);
    let summed_terms = parts.filter(|part| part.table == table).map(|part| part.terms[0].clone());
    let weights = lengths.chain(vertex_counts).chain(list_weights).chain(summed_terms);
    weights.fold(1.into(), |max: Expr, term| max.apply_op(Op::Max, term))
}

/// Returns `expr` with the variables of tables nested in `table` replaced by their upper bounds.
fn substitute_upper_bounds(format: &Format, expr: &Expr, table: TableId, depth: usize) -> Expr {
    expr.replace_leaves(&|leaf| {
        let var = &format.vars[leaf.as_var()?];
        (!format.contains_table(var.table, table)).then(|| match depth {
            0..2 => substitute_upper_bounds(format, &var.upper, table, depth + 1),
            _ => var.range.1.into(),
        })
    })
}
