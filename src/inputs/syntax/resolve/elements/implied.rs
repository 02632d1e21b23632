//! Adds the conditions on sizes that an element rule implies, because the generator chooses sizes before elements.

use crate::model::{
    Aggregate, AggregateKind, Comparison, ElementRule, Expr, Formula, IndexId, IndexRange, Level, Op, ROOT, Result,
    Span, TableId, advance_cursor, is_at_cursor,
};
use crate::syntax::resolve::resolver::Resolver;

type Cursor = [(TableId, IndexId)];

impl Resolver<'_> {
    pub(super) fn add_implied_conditions(&mut self, rule: &ElementRule, span: &Span) -> Result<()> {
        let is_char_range = |range: &&IndexRange| matches!(range.path.last(), Some((Level::Chars(_), _)));
        let row_range_count = rule.ranges.len() - rule.ranges.last().filter(is_char_range).iter().len();
        let Some(cursor) = advance_cursor(Vec::new(), &rule.ranges[..row_range_count]) else { return Ok(()) };
        let conditions = match row_range_count == rule.ranges.len() {
            true => [self.list_existence_conditions(rule, &cursor), self.list_count_conditions(rule, &cursor)].concat(),
            false => Vec::from_iter(self.limit_increasing_string(rule)),
        };
        let table = cursor.last().map_or(ROOT, |&(table, _)| table);
        conditions.into_iter().try_for_each(|condition| self.add_condition(condition, table, span))
    }

    /// Returns the number of elements that the last subscript of `path` can select, if `cursor` determines it.
    fn get_length(&self, path: &[(Level, Formula)], cursor: &Cursor) -> Option<Expr> {
        let length = match path.last()?.0 {
            Level::Rows(table) => self.format.tables[table].count.clone(),
            Level::Chars(var) => Expr::Var(var),
        };
        let depth = self.format.tables[self.format.get_expr_table(&length)].depth;
        is_at_cursor(&path[..depth], cursor).then_some(length)
    }

    /// Returns `1 <= k` and `k <= n` for each `a[k]` that the rule needs.
    fn list_existence_conditions(&mut self, rule: &ElementRule, cursor: &Cursor) -> Vec<Expr> {
        let (mut references, mut conditions, mut is_conditional) = (Vec::new(), Vec::new(), false);
        rule.condition.walk(&mut |node| {
            references.extend(node.as_reference());
            is_conditional |= matches!(node, Formula::Binary(Op::Or, ..));
        });
        if is_conditional || references.iter().any(|reference| reference.is_optional) {
            return conditions;
        }
        let paths =
            references.iter().flat_map(|reference| (1..=reference.path.len()).map(|end| &reference.path[..end]));
        for path in paths.filter(|path| !is_at_cursor(path, cursor)) {
            if let Some(length) = self.get_length(path, cursor)
                && let Some(position) = self.format.convert_formula(&path[path.len() - 1].1, cursor)
            {
                conditions.extend([Expr::from(1).le(position.clone()), position.le(length)]);
            }
        }
        conditions
    }

    /// Returns `k <= n` for `count(distinct a) = k`, and the like.
    fn list_count_conditions(&mut self, rule: &ElementRule, cursor: &Cursor) -> Vec<Expr> {
        let Formula::Compare(comparison, left, right) = &rule.condition else { return Vec::new() };
        let (operands, comparison) = match comparison {
            Comparison::NotEqual => return Vec::new(),
            Comparison::Equal => (vec![(left, right), (right, left)], Comparison::LessEqual),
            _ => (vec![(left, right)], *comparison),
        };
        let conditions = operands.into_iter().filter_map(|(minimum, count)| {
            let max_count = self.get_max_count(count.as_aggregate()?, cursor)?;
            Some(self.format.convert_formula(minimum, cursor)?.compare(comparison, max_count))
        });
        conditions.collect()
    }

    fn get_max_count(&self, aggregate: &Aggregate, cursor: &Cursor) -> Option<Expr> {
        let is_outer = |(_, index): &&(TableId, IndexId)| aggregate.ranges.iter().all(|range| range.index != *index);
        let cursor = &cursor[..cursor.iter().take_while(is_outer).count()];
        let mut lengths = aggregate.ranges.iter().map(|range| self.get_length(&range.path, cursor));
        let term_count = lengths.try_fold(Expr::from(1), |product, length| Some(product.apply_op(Op::Mul, length?)))?;
        match (aggregate.kind, &aggregate.terms[..]) {
            (AggregateKind::DistinctCount, [Formula::Element(reference)]) if reference.is_char() => {
                Some(term_count.apply_op(Op::Min, self.format.vars[reference.var].as_class()?.len() as i64))
            }
            (AggregateKind::DistinctCount, _) => Some(term_count),
            (_, terms) => terms[0].is_condition().then_some(term_count),
        }
    }

    /// Returns `|s| <= 26` for `s[i] < s[i+1]` on 26 letters.
    fn limit_increasing_string(&self, rule: &ElementRule) -> Option<Expr> {
        let Formula::Compare(Comparison::Less, left, right) = &rule.condition else { return None };
        let (range, outer_ranges) = rule.ranges.split_last()?;
        let (&(level @ Level::Chars(var), _), prefix) = range.path.split_last()? else { return None };
        let get_offset = |operand: &Formula| match operand.as_reference()?.path.strip_prefix(prefix)? {
            [(other_level, subscript)] if *other_level == level => subscript.as_offset_index(),
            _ => None,
        };
        let mut offsets = [get_offset(left)?, get_offset(right)?];
        offsets.sort_unstable();
        let is_chain = [[-1, 0], [0, 1]].iter().any(|pair| offsets == pair.map(|offset| (range.index, offset)));
        let covers_all_strings = outer_ranges.last().map_or(&[][..], |outer| &outer.path) == prefix;
        (is_chain && covers_all_strings).then_some(Expr::Var(var).le(self.format.vars[var].as_class()?.len() as i64))
    }
}
