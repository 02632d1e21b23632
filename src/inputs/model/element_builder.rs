//! Builds element rules, and converts between formulas and the equivalent row expressions.

use super::elements::{
    Aggregate, AggregateKind, ElementRule, Formula, IndexId, IndexRange, IndexSet, Level, MAX_INDICES, Path, Reference,
    collect_indices,
};
use super::expr::{Comparison, Expr};
use super::format::{Format, Part, Predicate, Rule, Shape};
use super::ids::{ROOT, TableId, VarId};
use super::number::Op;

/// Allocates the indices and aggregates of one rule. A method returns `None` if it would exceed [`MAX_INDICES`].
#[derive(Clone, Default)]
pub struct RuleBuilder {
    /// The name of each index, or else the level over which the unnamed index runs.
    pub indices: Vec<Result<String, Level>>,
    pub aggregate_count: usize,
}

impl RuleBuilder {
    pub fn intern_index(&mut self, key: Result<String, Level>) -> Option<IndexId> {
        let index = self.indices.iter().position(|other| *other == key).unwrap_or(self.indices.len());
        if index == self.indices.len() {
            self.indices.push(key);
        }
        (index < MAX_INDICES).then_some(index)
    }

    pub fn get_named_indices(&self) -> IndexSet {
        self.indices.iter().enumerate().fold(0, |indices, (index, key)| indices | u32::from(key.is_ok()) << index)
    }

    /// Returns the path to the current row of `table`.
    pub fn build_path(&mut self, format: &Format, table: TableId) -> Option<Path> {
        if table == ROOT {
            return Some(Path::new());
        }
        let mut path = self.build_path(format, format.tables[table].parent)?;
        path.push((Level::Rows(table), Formula::Index(self.intern_index(Err(Level::Rows(table)))?)));
        Some(path)
    }

    pub fn build_reference(&mut self, format: &Format, var: VarId) -> Option<Reference> {
        Some(Reference { var, path: self.build_path(format, format.vars[var].table)?, is_optional: false })
    }

    /// Extends a `reference` to a string with an unnamed index over its characters, and returns that index's range.
    pub fn select_chars(&mut self, reference: &mut Reference) -> Option<IndexRange> {
        let level = Level::Chars(reference.var);
        let index = self.intern_index(Err(level))?;
        reference.path.push((level, Formula::Index(index)));
        Some(IndexRange { index, path: reference.path.clone() })
    }

    /// Returns the ranges that visit each row of `table` under the current row of `scope`.
    pub fn build_ranges(&mut self, format: &Format, scope: TableId, table: TableId) -> Option<Vec<IndexRange>> {
        let path = self.build_path(format, table)?;
        let build_range = |depth: usize| {
            Some(IndexRange { index: path[depth].1.as_offset_index()?.0, path: path[..=depth].to_vec() })
        };
        (format.tables[scope].depth..path.len()).map(build_range).collect()
    }

    pub fn build_aggregate(&mut self, kind: AggregateKind, ranges: Vec<IndexRange>, terms: Vec<Formula>) -> Aggregate {
        self.aggregate_count += 1;
        let id = self.aggregate_count - 1;
        let mut aggregate = Aggregate { id, kind, ranges: Vec::new(), terms, probe: Vec::new(), outer_indices: 0 };
        aggregate.set_ranges(ranges);
        aggregate
    }

    fn build_sum(&mut self, ranges: Vec<IndexRange>, term: Formula) -> Formula {
        Formula::Aggregate(self.build_aggregate(AggregateKind::Sum, ranges, vec![term]).into())
    }

    pub fn finish(self, ranges: Vec<IndexRange>, condition: Formula) -> ElementRule {
        let index_names = self.indices.into_iter().map(Result::unwrap_or_default).collect();
        ElementRule { ranges, condition, index_names, aggregate_count: self.aggregate_count }
    }

    /// Returns the formula that is equivalent to `expr`.
    pub fn convert_expr(&mut self, format: &Format, expr: &Expr) -> Option<Formula> {
        let mut convert = |operand: &Expr| self.convert_expr(format, operand);
        Some(match expr {
            Expr::Number(number) => Formula::Number(number.clone()),
            Expr::Quoted(text) => Formula::Quoted(text.clone()),
            Expr::Abs(operand) => Formula::Abs(convert(operand)?.into()),
            Expr::Prime(operand) => Formula::Prime(convert(operand)?.into()),
            Expr::OneOf(operand, numbers) => {
                Formula::OneOf(convert(operand)?.into(), numbers.iter().cloned().map(Formula::Number).collect())
            }
            Expr::Binary(op, left, right) => convert(left)?.apply_op(*op, convert(right)?),
            Expr::Compare(comparison, left, right) => convert(left)?.compare(*comparison, convert(right)?),
            &Expr::Var(var) if format.vars[var].is_text() => Formula::Length(self.build_reference(format, var)?),
            &(Expr::Var(var) | Expr::Text(var)) => Formula::Element(self.build_reference(format, var)?),
            &Expr::Index(table) => self.build_path(format, table)?.pop()?.1,
            &Expr::CharCount(var, character) => {
                let mut reference = self.build_reference(format, var)?;
                let ranges = vec![self.select_chars(&mut reference)?];
                let target = Formula::Quoted(character.into());
                self.build_sum(ranges, Formula::Element(reference).compare(Comparison::Equal, target))
            }
            &Expr::Total(total) => {
                let (total, mut sums) = (&format.totals[total], Vec::new());
                for Part { table, terms } in &total.parts {
                    let mut ranges = self.build_ranges(format, total.scope, *table)?;
                    let term = match self.convert_expr(format, &terms[0])? {
                        Formula::Aggregate(mut char_count) if matches!(terms[0], Expr::CharCount(..)) => {
                            ranges.append(&mut char_count.ranges);
                            char_count.terms.pop()?
                        }
                        term => term,
                    };
                    sums.push(self.build_sum(ranges, term));
                }
                sums.into_iter().reduce(|left, right| left.apply_op(Op::Add, right))?
            }
        })
    }

    /// Returns a rule that is equivalent to a condition, an order or a distinctness constraint.
    pub fn convert_rule(format: &Format, rule: &Rule) -> Option<ElementRule> {
        let mut builder = Self::default();
        let ranges = builder.build_ranges(format, ROOT, rule.table)?;
        if let Predicate::Elements(rule) = &rule.predicate {
            return Some(rule.clone());
        }
        if let Some(condition) = rule.as_condition() {
            let condition = builder.convert_expr(format, condition)?;
            return Some(builder.finish(ranges, condition));
        }
        let structure = rule.as_structure().filter(|structure| !structure.shape.is_graph())?;
        let [Part { table, terms }] = &structure.parts[..] else { return None };
        let terms = terms.iter().map(|term| builder.convert_expr(format, term)).collect::<Option<_>>()?;
        let member_ranges = builder.build_ranges(format, rule.table, *table)?;
        builder.build_structure(structure.shape, ranges, member_ranges, terms)
    }

    /// Returns the rule that `terms` are ordered or distinct over `member_ranges`, for each binding of `ranges`.
    pub fn build_structure(
        mut self,
        shape: Shape,
        mut ranges: Vec<IndexRange>,
        member_ranges: Vec<IndexRange>,
        mut terms: Vec<Formula>,
    ) -> Option<ElementRule> {
        if !shape.is_order() {
            let member_count = match &terms[..] {
                [Formula::Element(character)] if character.is_char() => {
                    Formula::Length(Reference { path: character.path.split_last()?.1.to_vec(), ..*character })
                }
                _ => self.build_sum(member_ranges.clone(), Formula::Number(1.into())),
            };
            let distinct_count = self.build_aggregate(AggregateKind::DistinctCount, member_ranges, terms);
            let condition = member_count.compare(Comparison::LessEqual, Formula::Aggregate(distinct_count.into()));
            return Some(self.finish(ranges, condition));
        }
        let (Formula::Element(current), [_]) = (terms.pop()?, &member_ranges[..]) else { return None };
        let mut next = Reference { is_optional: true, ..current.clone() };
        let (_, subscript) = next.path.last_mut()?;
        *subscript = subscript.clone().apply_op(Op::Add, Formula::Number(1.into()));
        let (lesser, greater) = if shape.is_descending() { (next, current) } else { (current, next) };
        let comparison = if shape.is_distinct() { Comparison::Less } else { Comparison::LessEqual };
        ranges.extend(member_ranges);
        Some(self.finish(ranges, Formula::Element(lesser).compare(comparison, Formula::Element(greater))))
    }
}

impl Aggregate {
    pub fn set_ranges(&mut self, ranges: Vec<IndexRange>) {
        let subscripts = ranges.iter().flat_map(|range| &range.path).map(|(_, subscript)| subscript);
        let indices = self.terms.iter().chain(subscripts).fold(0, |indices, term| indices | term.find_free_indices());
        self.outer_indices = indices & !collect_indices(&ranges);
        self.ranges = ranges;
    }
}

/// The tables from the outermost to the current one, each with the index that selects its row.
pub type RowCursor = Vec<(TableId, IndexId)>;

/// Whether each subscript of `path` selects the row that `cursor` is at.
pub fn is_at_cursor(path: &[(Level, Formula)], cursor: &[(TableId, IndexId)]) -> bool {
    let is_same_row = |(step, &(table, index))| step == &(Level::Rows(table), Formula::Index(index));
    path.len() <= cursor.len() && path.iter().zip(cursor).all(is_same_row)
}

/// Moves `cursor` into `ranges`. Returns `None` unless they visit every row of nested tables.
pub fn advance_cursor(mut cursor: RowCursor, ranges: &[IndexRange]) -> Option<RowCursor> {
    for IndexRange { index, path } in ranges {
        let Some(&(Level::Rows(table), _)) = path.last() else { return None };
        cursor.push((table, *index));
        (path.len() == cursor.len() && is_at_cursor(path, &cursor)).then_some(())?;
    }
    Some(cursor)
}

impl Format {
    /// Returns the equivalent of `formula` at the rows of `cursor`, or `None` if it reads any other element.
    pub(crate) fn convert_formula(&mut self, formula: &Formula, cursor: &[(TableId, IndexId)]) -> Option<Expr> {
        let mut convert = |operand: &Formula| self.convert_formula(operand, cursor);
        Some(match formula {
            Formula::Number(number) => Expr::Number(number.clone()),
            Formula::Quoted(text) => Expr::Quoted(text.clone()),
            Formula::Abs(operand) => Expr::Abs(convert(operand)?.into()),
            Formula::Prime(operand) => Expr::Prime(convert(operand)?.into()),
            Formula::OneOf(operand, members) => {
                let get_number = |member: &Formula| match member {
                    Formula::Number(number) => Some(number.clone()),
                    _ => None,
                };
                Expr::OneOf(convert(operand)?.into(), members.iter().map(get_number).collect::<Option<_>>()?)
            }
            Formula::Binary(op, left, right) => convert(left)?.apply_op(*op, convert(right)?),
            Formula::Compare(comparison, left, right) => convert(left)?.compare(*comparison, convert(right)?),
            Formula::Index(index) => Expr::Index(cursor.iter().rfind(|(_, other)| other == index)?.0),
            Formula::Element(Reference { var, path, .. }) if !self.vars[*var].is_number() => {
                is_at_cursor(path, cursor).then_some(Expr::Text(*var))?
            }
            Formula::Element(Reference { var, path, .. }) | Formula::Length(Reference { var, path, .. }) => {
                is_at_cursor(path, cursor).then_some(Expr::Var(*var))?
            }
            Formula::Aggregate(aggregate) => {
                // The generator chooses the characters of strings after it has solved the totals.
                let is_on_string = |reference: &&Reference| self.vars[reference.var].is_text();
                if aggregate.kind != AggregateKind::Sum || formula.list_references().iter().any(is_on_string) {
                    return None;
                }
                let scope_cursor = cursor.get(..aggregate.ranges.first()?.path.len() - 1)?;
                let term_cursor = advance_cursor(scope_cursor.to_vec(), &aggregate.ranges)?;
                let terms = vec![self.convert_formula(&aggregate.terms[0], &term_cursor)?];
                let scope = scope_cursor.last().map_or(ROOT, |&(table, _)| table);
                self.intern_total(scope, vec![Part { table: term_cursor.last()?.0, terms }])
            }
        })
    }
}
