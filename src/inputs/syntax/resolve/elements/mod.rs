//! Resolves constraints on individual elements. One that reads only the current rows becomes an ordinary rule, from
//! which bounds are inferred.

mod formulas;
mod implied;
mod ranges;
mod subscripts;

use self::formulas::FormulaResolver;
pub(super) use self::subscripts::as_plain_name;
use super::resolver::Resolver;
use crate::model::{
    Comparison, ElementRule, Expr, Formula, Level, Part, Predicate, ROOT, Result, Shape, Span, Structure, TableId,
    advance_cursor, is_at_cursor,
};
use crate::syntax::ast::{Node, Term};

impl Resolver<'_> {
    pub fn add_element_constraint(&mut self, node: &Node, block: TableId) -> Result<()> {
        for context in self.list_contexts(node, block) {
            for comparison in split_chain(node) {
                let rule = FormulaResolver::new(self, node, context).resolve_rule(&comparison, block)?;
                self.add_element_rule(rule, &node.span)?;
            }
        }
        Ok(())
    }

    /// Returns each `either` block that declares one of the names of `node` anew, or else only `block`.
    fn list_contexts(&self, node: &Node, block: TableId) -> Vec<TableId> {
        let mut contexts = vec![block];
        for name in self.list_names(node) {
            let declarations = self.names.iter().filter(|declaration| declaration.name == name.base);
            let tables = declarations.map(|declaration| declaration.target.table);
            let tables: Vec<_> = tables.filter(|&table| !self.are_exclusive(table, block)).collect();
            if tables.len() > contexts.len() {
                contexts = tables;
            }
        }
        contexts
    }

    fn add_element_rule(&mut self, rule: ElementRule, span: &Span) -> Result<()> {
        if let Some(cursor) = advance_cursor(Vec::new(), &rule.ranges) {
            let total_count = self.format.totals.len();
            if let Some(condition) = self.format.convert_formula(&rule.condition, &cursor) {
                let table = cursor.last().map_or(ROOT, |&(table, _)| table);
                if cursor.last().is_some_and(|&(_, index)| !rule.index_names[index].is_empty()) {
                    self.format.indexed_rules.push(self.format.rules.len());
                }
                return self.add_condition(condition, table, span);
            }
            self.format.totals.truncate(total_count);
            if let Some((scope, structure)) = self.find_order(&rule.condition, &cursor) {
                return self.add_rule(Predicate::Structure(structure), scope, span);
            }
        }
        self.add_implied_conditions(&rule, span)?;
        self.add_rule(Predicate::Elements(rule), ROOT, span)
    }

    /// Recognizes `a[i] < a[i+1]` and the like. Returns the order and its scope.
    fn find_order(&self, condition: &Formula, cursor: &[(TableId, usize)]) -> Option<(TableId, Structure)> {
        let Formula::Compare(comparison, left, right) = condition else { return None };
        let (&(table, index), outer_cursor) = cursor.split_last()?;
        let get_offset = |operand: &Formula| {
            let Formula::Element(reference) = operand else { return None };
            let ((level, subscript), prefix) = reference.path.split_last()?;
            let (other_index, offset) = subscript.as_offset_index()?;
            let is_neighbor =
                (*level, other_index) == (Level::Rows(table), index) && is_at_cursor(prefix, outer_cursor);
            is_neighbor.then_some((reference.var, offset))
        };
        let ((var, left_offset), (right_var, right_offset)) = (get_offset(left)?, get_offset(right)?);
        let shape = match (comparison, right_offset.checked_sub(left_offset)?) {
            (Comparison::Less, 1) => Shape::Increasing,
            (Comparison::Less, -1) => Shape::Decreasing,
            (Comparison::LessEqual, 1) => Shape::Nondecreasing,
            (Comparison::LessEqual, -1) => Shape::Nonincreasing,
            _ => return None,
        };
        let term = if self.format.vars[var].is_number() { Expr::Var(var) } else { Expr::Text(var) };
        let structure = Structure { shape, parts: vec![Part { table, terms: vec![term] }], vertices: None };
        (var == right_var).then_some((self.format.tables[table].parent, structure))
    }
}

/// Splits `a < b < c` into its comparisons. A chain of `!=` stays whole, and is rejected later.
fn split_chain(node: &Node) -> Vec<Node> {
    match &node.term {
        Term::Chain(operands, relations) if !formulas::has_repeated_not_equal(relations) => {
            let build_comparison = |(pair, relation): (&[Node], _)| Node {
                term: Term::Chain(pair.to_vec(), vec![relation]),
                span: node.span.clone(),
            };
            operands.windows(2).zip(relations.iter().copied()).map(build_comparison).collect()
        }
        _ => vec![node.clone()],
    }
}
