//! Derives hints: conditions implied by the layout and the structures, which the generator uses for lookahead.

use super::ranges::Ranges;
use super::symbolic::{self, BoundDeriver, Side};
use crate::model::Comparison::{Equal, Less, LessEqual, NotEqual};
use crate::model::{
    Expr, Format, Input, Item, Kind, Number, Op, Predicate, ROOT, Rule, Shape, Span, Statement, Structure, TableId,
    TableKind, Total, VarId, get_first_item,
};
use crate::solver::domain::list_allowed_values;

struct HintBuilder<'a> {
    format: &'a Format,
    deriver: BoundDeriver<'a>,
    hints: Vec<Rule>,
}

pub(super) fn add_hints(format: &mut Format, ranges: &Ranges) {
    let rules = format.rules.clone();
    let structures = rules.iter().filter_map(|rule| Some((rule, rule.as_structure()?)));
    let sized_structures: Vec<_> = structures
        .filter(|(_, structure)| structure.shape.is_distinct() || structure.shape.is_graph())
        .map(|(rule, structure)| (rule, structure, format.build_row_count(&structure.parts, rule.table)))
        .collect();
    symbolic::store_total_bounds(format, ranges);
    let empty_input = Input::empty(format);
    let mut builder = HintBuilder { format, deriver: ranges.build_deriver(format, &empty_input), hints: Vec::new() };
    for table in 1..format.tables.len() {
        builder.visit_table(table);
    }
    for (table, span) in &ranges.empty_tables {
        builder.add_if_nonempty(*table, Expr::from(1).le(0), span);
    }
    for (rule, structure, row_count) in sized_structures {
        builder.deriver.scope = Some(rule.table);
        match &structure.vertices {
            Some(vertices) => builder.visit_graph(rule, structure.shape, vertices, row_count),
            None => builder.visit_distinct(rule, structure, row_count),
        }
    }
    rules.iter().for_each(|rule| builder.visit_condition(rule));
    for (id, var) in format.vars.iter().enumerate().filter(|(_, var)| var.is_text()) {
        // Bypass `add_hint`, which would drop this hint because the stored range already implies it.
        let predicate = Predicate::Condition(Expr::from(0).le(Expr::Var(id)));
        builder.hints.push(Rule { table: var.table, predicate, span: var.span.clone() });
    }
    builder.visit_char_counts();
    builder.visit_statements(&format.layout);
    format.hints = builder.hints;
}

/// Returns the number of integers in `lower..=upper`.
fn count_integers((lower, upper): (Expr, Expr)) -> Expr {
    upper.apply_op(Op::Sub, lower.apply_op(Op::Sub, 1))
}

/// Returns the number of ordered pairs of distinct elements among `count`.
fn count_pairs(count: &Expr) -> Expr {
    count.clone().apply_op(Op::Mul, count.clone().apply_op(Op::Sub, 1))
}

impl HintBuilder<'_> {
    fn add_hint(&mut self, table: TableId, condition: Expr, span: &Span) {
        let is_new = self.hints.iter().all(|hint| hint.table != table || hint.as_condition() != Some(&condition));
        if is_new && !self.deriver.evaluator.is_true(&condition) {
            self.hints.push(Rule { table, predicate: Predicate::Condition(condition), span: span.clone() });
        }
    }

    /// Adds `condition` to the parent of `table`, applicable only if `table` has rows.
    fn add_if_nonempty(&mut self, table: TableId, condition: Expr, span: &Span) {
        let table_def = &self.format.tables[table];
        self.add_hint(table_def.parent, table_def.count.clone().le(0).apply_op(Op::Or, condition), span);
    }

    fn visit_table(&mut self, table: TableId) {
        let format = self.format;
        let table_def = &format.tables[table];
        self.add_hint(table_def.parent, Expr::from(0).le(table_def.count.clone()), &table_def.span);
        if !format.is_integer(&table_def.count) {
            let is_integer = table_def.count.clone().apply_op(Op::Rem, 1).compare(Equal, 0);
            self.add_hint(table_def.parent, is_integer, &table_def.span);
        }
        for var in table_def.vars.iter().map(|&var| &format.vars[var]) {
            if var.lower != var.upper {
                self.add_if_nonempty(table, var.lower.clone().le(var.upper.clone()), &var.span);
            }
        }
    }

    fn visit_condition(&mut self, rule: &Rule) {
        let Some(Expr::Compare(comparison, left, right)) = rule.as_condition() else { return };
        let get_length = |text: &Expr| match text {
            Expr::Text(var) => self.format.vars[*var].is_text().then_some(Expr::Var(*var)),
            Expr::Quoted(text) => Some((text.chars().count() as i64).into()),
            _ => None,
        };
        match (comparison, get_length(left), get_length(right)) {
            (Equal, Some(left), Some(right)) => self.add_hint(rule.table, left.compare(Equal, right), &rule.span),
            (NotEqual, ..) if rule.table != ROOT && !left.is_text() => {
                self.deriver.scope = Some(self.format.tables[rule.table].parent);
                let (lower, upper) = self.deriver.derive_hull([&**left, &**right].into_iter());
                self.add_if_nonempty(rule.table, lower.compare(Less, upper), &rule.span);
            }
            _ => {}
        }
    }

    fn visit_graph(&mut self, rule: &Rule, shape: Shape, vertices: &(Expr, Expr), edge_count: Expr) {
        let vertex_count = count_integers(vertices.clone());
        let tree_edge_count = vertex_count.clone().apply_op(Op::Sub, 1);
        let condition = match shape {
            Shape::Tree if edge_count == tree_edge_count => return,
            Shape::Tree => edge_count.compare(Equal, tree_edge_count),
            Shape::Connected => tree_edge_count.le(edge_count),
            Shape::Simple => edge_count.apply_op(Op::Mul, 2).le(count_pairs(&vertex_count)),
            _ => edge_count.le(0).apply_op(Op::Or, Expr::from(2).le(vertex_count)),
        };
        self.add_hint(rule.table, condition, &rule.span);
    }

    fn visit_distinct(&mut self, rule: &Rule, structure: &Structure, row_count: Expr) {
        let format = self.format;
        let terms = &structure.parts[0].terms;
        let mut domain_sizes = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            let column_terms = structure.parts.iter().map(|part| &part.terms[index]);
            domain_sizes.push(match term {
                Expr::Text(var) if structure.parts.len() == 1 => self.count_strings(*var),
                term if term.is_text() => return,
                Expr::Var(var) if structure.parts.len() == 1 => {
                    let (lower, upper) = self.deriver.derive_hull(column_terms);
                    let unit = format.vars[*var].get_unit();
                    let excluded_count = self.count_excluded_values(*var, rule.table, (&lower, &upper));
                    let range_size = count_integers((lower.apply_op(Op::Mul, unit), upper.apply_op(Op::Mul, unit)));
                    let range_size = range_size.apply_op(Op::Sub, excluded_count);
                    list_allowed_values(format, *var, i64::MAX)
                        .map_or(range_size.clone(), |values| range_size.apply_op(Op::Min, values.len() as i64))
                }
                _ if column_terms.clone().all(|term| !term.is_text() && format.is_integer(term)) => {
                    count_integers(self.deriver.derive_hull(column_terms))
                }
                _ => return,
            });
        }
        let mut max_rows =
            domain_sizes.into_iter().fold(Expr::from(1), |product, size| product.apply_op(Op::Mul, size));
        if let ([lhs, rhs], [_]) = (&terms[..], &structure.parts[..])
            && terms.iter().all(|term| format.is_integer(term))
            && !lhs.is_text()
        {
            let count = count_integers(self.deriver.derive_hull(terms.iter()));
            let mut structures = format.rules.iter().filter_map(Rule::as_structure);
            let is_acyclic = structures.any(|other| other.shape == Shape::Acyclic && other.parts == structure.parts);
            let relation = format.find_relation(lhs, rhs).or(format.find_relation(rhs, lhs));
            max_rows = match if is_acyclic { Some(Less) } else { relation } {
                Some(Less) => max_rows.apply_op(Op::Min, count_pairs(&count).apply_op(Op::Div, 2)),
                Some(LessEqual) => {
                    max_rows.apply_op(Op::Min, count_pairs(&count.apply_op(Op::Add, 1)).apply_op(Op::Div, 2))
                }
                Some(_) => max_rows.apply_op(Op::Min, count_pairs(&count)),
                None => max_rows,
            };
        }
        self.add_hint(rule.table, row_count.le(max_rows.apply_op(Op::Max, 0)), &rule.span);
    }

    /// Returns the number of distinct integers within `lower..=upper` that conditions such as `var != i` exclude from
    /// all rows under one row of `scope`.
    fn count_excluded_values(&self, var: VarId, scope: TableId, (lower, upper): (&Expr, &Expr)) -> Expr {
        const MAX_EXCLUSIONS: usize = 4;
        let format = self.format;
        let values = format.iter_conditions(format.vars[var].table).filter_map(|condition| {
            let Expr::Compare(NotEqual, left, right) = condition else { return None };
            let (_, value) = [(left, right), (right, left)].into_iter().find(|pair| **pair.0 == Expr::Var(var))?;
            (format.is_integer(value) && format.contains_table(format.get_expr_table(value), scope)).then_some(&**value)
        });
        let values: Vec<&Expr> = values.take(MAX_EXCLUSIONS).collect();
        values.iter().enumerate().fold(0.into(), |count: Expr, (index, &value)| {
            let is_in_range = lower.clone().le(value.clone()).apply_op(Op::And, value.clone().le(upper.clone()));
            let differences = values[..index].iter().map(|&earlier| earlier.clone().compare(NotEqual, value.clone()));
            count.apply_op(Op::Add, differences.fold(is_in_range, |all, is_new| all.apply_op(Op::And, is_new)))
        })
    }

    /// Returns an upper bound on the number of distinct values of the string or enum variable `var`.
    fn count_strings(&mut self, var: VarId) -> Expr {
        let (min_length, max_length) = self.deriver.derive_hull([Expr::Var(var)].iter());
        let Kind::Text(class) = &self.format.vars[var].kind else { return count_integers((min_length, max_length)) };
        let class_size = class.len() as i64;
        // Cap the exponent: `2^64` strings exceed any row count.
        let count_with_length = |length: Expr| Expr::from(class_size).apply_op(Op::Pow, length.apply_op(Op::Min, 64));
        match class_size {
            1 => count_integers((min_length, max_length)),
            _ if min_length == max_length => count_with_length(max_length),
            _ => {
                let sum = count_with_length(max_length.apply_op(Op::Add, 1))
                    .apply_op(Op::Sub, count_with_length(min_length.apply_op(Op::Min, 32)));
                sum.apply_op(Op::Div, class_size - 1)
            }
        }
    }

    /// Adds hints that character counts sum to at most the string length, or exactly that length if they cover the
    /// class.
    fn visit_char_counts(&mut self) {
        let format = self.format;
        let mut char_counts = Vec::new();
        for (id, total @ &Total { scope, .. }) in format.totals.iter().enumerate() {
            let [part] = &total.parts[..] else { continue };
            let Expr::CharCount(var, character) = part.terms[0] else { continue };
            let Some(class) = format.vars[var].as_class() else { continue };
            char_counts.push((var, (id, scope, character)));
            let uses_total = |rule: &&Rule| rule.as_condition().is_some_and(|c| c.contains_leaf(&Expr::Total(id)));
            let Some(rule) = format.rules.iter().find(uses_total) else { continue };
            if !class.contains(&character) {
                self.add_hint(scope, Expr::Total(id).le(0), &rule.span);
            }
            let mut var_counts = char_counts.iter().filter(|(other, _)| *other == var).map(|&(_, count)| count);
            let earlier_counts =
                var_counts.clone().filter(|&(other, other_scope, _)| other != id && other_scope == scope);
            let char_count = earlier_counts.clone().count() + 1;
            let count_sum =
                earlier_counts.fold(Expr::Total(id), |sum, (id, ..)| sum.apply_op(Op::Add, Expr::Total(id)));
            if class.len() == char_count && var_counts.all(|(.., character)| class.contains(&character)) {
                self.deriver.scope = Some(scope);
                let row_count = self.deriver.derive_row_bound(format.vars[var].table, Side::Lower);
                let min_chars = row_count.apply_op(Op::Mul, self.deriver.derive_bound(&Expr::Var(var), Side::Lower));
                self.add_hint(scope, min_chars.le(count_sum.clone()), &rule.span);
            }
            if char_count > 1 {
                self.add_hint(scope, count_sum.le(total.upper.clone()), &rule.span);
            }
        }
    }

    /// Adds hints that no list row starts with its sentinel, and no block with another block's literal.
    fn visit_statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            if let Statement::Line(items) = statement {
                self.visit_items(items);
            }
            for list in statement.as_lists() {
                if let Some(Statement::Line(items)) = list.body.first() {
                    self.exclude_sentinel(list.table, items);
                }
                for sibling in statement.as_lists() {
                    if let Some(value @ Item::Value(_)) = get_first_item(&list.body)
                        && let Some(Item::Quoted(text)) = get_first_item(&sibling.body)
                    {
                        let token = text.split(' ').next().unwrap_or_default();
                        self.exclude_prefix(list.table, std::slice::from_ref(value), token);
                    }
                }
                self.visit_statements(&list.body);
            }
        }
    }

    fn visit_items(&mut self, items: &[Item]) {
        for item in items {
            if let Item::Array(list) = item {
                self.exclude_sentinel(list.table, &list.body);
                self.visit_items(&list.body);
            }
        }
    }

    fn exclude_sentinel(&mut self, table: TableId, items: &[Item]) {
        if let TableKind::Open { sentinel: Some(text), .. } = &self.format.tables[table].kind {
            self.exclude_prefix(table, items, text);
        }
    }

    /// Adds a hint that the leading `items` of a row of `table` differ from `text`.
    fn exclude_prefix(&mut self, table: TableId, items: &[Item], text: &str) {
        let format = self.format;
        let mut inequalities = Vec::new();
        for (item, token) in items.iter().zip(text.split(' ')) {
            let var = match item {
                Item::Value(var) => *var,
                Item::Quoted(literal) if literal == token => continue,
                _ => return,
            };
            let var_def = &format.vars[var];
            let (left, right) = match Number::parse(token) {
                _ if var_def.is_rest_of_line() => (Expr::Text(var), Expr::Quoted(text.into())),
                _ if !var_def.is_number() => (Expr::Text(var), Expr::Quoted(token.into())),
                Some(number) => (Expr::Var(var), Expr::Number(number)),
                None => return,
            };
            inequalities.push(left.compare(NotEqual, right));
        }
        if let Some(condition) = inequalities.into_iter().reduce(|a, b| a.apply_op(Op::Or, b)) {
            self.add_hint(table, condition, &format.tables[table].span);
        }
    }
}
