//! Decides which indices a rule and each of its aggregates run over, and what their ranges are.

use super::formulas::FormulaResolver;
use crate::model::{
    Aggregate, Formula, IndexRange, IndexSet, Level, ROOT, Reference, Result, TableId, collect_indices,
};

impl FormulaResolver<'_, '_> {
    /// Sets the ranges of the aggregates in `condition`, and returns the ranges of its remaining indices.
    pub fn bind_indices(&mut self, condition: &mut Formula, block: TableId) -> Result<Vec<IndexRange>> {
        let visible_indices = find_direct_indices(std::slice::from_ref(condition));
        self.bind_aggregates(condition, visible_indices)?;
        let indices = condition.find_free_indices();
        let table = self.resolver.get_inner_table(self.find_innermost_table(indices)?, block, &self.span)?;
        let ranges = self.builder.build_ranges(&self.resolver.format, ROOT, table);
        let mut ranges = self.require_capacity(ranges)?;
        let named_indices = indices & self.builder.get_named_indices();
        ranges.extend(self.find_named_ranges(&condition.list_references(), named_indices, collect_indices(&ranges))?);
        Ok(ranges)
    }

    /// `visible_indices` occur outside the aggregates of `formula`, which therefore do not bind the named ones.
    fn bind_aggregates(&mut self, formula: &mut Formula, visible_indices: IndexSet) -> Result<()> {
        for operand in formula.list_operands_mut() {
            self.bind_aggregates(operand, visible_indices)?;
        }
        match formula {
            Formula::Aggregate(aggregate) => {
                let ranges = self.find_aggregate_ranges(aggregate, visible_indices)?;
                let visible_indices = visible_indices | collect_indices(&ranges);
                aggregate.terms.iter_mut().try_for_each(|term| self.bind_aggregates(term, visible_indices))?;
                aggregate.set_ranges(ranges);
                let mut pairs = aggregate.terms.iter().zip(&aggregate.probe);
                pairs.try_for_each(|(term, value)| self.require_matching_literal(term, value))
            }
            Formula::Compare(_, left, right) => {
                self.require_matching_literal(left, right).and(self.require_matching_literal(right, left))
            }
            Formula::OneOf(operand, members) if members.iter().all(is_one_char) => {
                members.iter().try_for_each(|member| self.require_matching_literal(operand, member))
            }
            _ => Ok(()),
        }
    }

    /// An aggregate runs over its own named indices; or else the characters of its string; or else its innermost list.
    fn find_aggregate_ranges(&mut self, aggregate: &mut Aggregate, visible: IndexSet) -> Result<Vec<IndexRange>> {
        let (resolver, indices) = (self.resolver, find_direct_indices(&aggregate.terms));
        let own_indices = indices & self.builder.get_named_indices() & !visible;
        let mut depth = self.all_counts[aggregate.id];
        if own_indices != 0 {
            if depth > 0 {
                return Err(self.build_error("`all` does not apply to subscripts", "write a subscript for each list"));
            }
            let references: Vec<_> = aggregate.terms.iter().flat_map(Formula::list_references).collect();
            return self.find_named_ranges(&references, own_indices, !own_indices);
        }
        let table = self.find_innermost_table(indices)?;
        let mut char_ranges = Vec::new();
        let list = resolver.format.skip_blocks(table);
        let is_in_list = list != ROOT && Some(list) != resolver.format.find_test_table();
        for term in &mut aggregate.terms {
            self.select_string_chars(term, is_in_list, &mut char_ranges)?;
        }
        char_ranges.dedup();
        if char_ranges.len() > 1 {
            let help = "write their positions, as in `count(s[i] != t[i])`";
            return Err(self.build_error("this function could run over the characters of several strings", help));
        }
        depth += usize::from(char_ranges.is_empty());
        let get_scope = |table, _| Ok(resolver.format.tables[resolver.find_innermost_list(table, &self.span)?].parent);
        let scope = (0..depth).try_fold(table, get_scope)?;
        let ranges = self.builder.build_ranges(&resolver.format, scope, table);
        Ok([self.require_capacity(ranges)?, char_ranges].concat())
    }

    /// Makes each whole string in `formula` stand for its characters, unless the aggregate has a list to run over.
    fn select_string_chars(
        &mut self,
        formula: &mut Formula,
        is_in_list: bool,
        ranges: &mut Vec<IndexRange>,
    ) -> Result<()> {
        if !is_in_list
            && self.is_string(formula)
            && let Formula::Element(reference) = formula
        {
            let range = self.builder.select_chars(reference);
            ranges.push(self.require_capacity(range)?);
        }
        formula
            .list_operands_mut()
            .into_iter()
            .try_for_each(|operand| self.select_string_chars(operand, is_in_list, ranges))
    }

    /// Returns the innermost table among those that the unnamed `indices` run over.
    fn find_innermost_table(&self, indices: IndexSet) -> Result<TableId> {
        self.builder.indices.iter().enumerate().try_fold(ROOT, |innermost, (index, key)| match key {
            Err(Level::Rows(table)) if indices >> index & 1 == 1 => {
                self.resolver.get_inner_table(innermost, *table, &self.span)
            }
            _ => Ok(innermost),
        })
    }

    /// Finds a subscript in `references` that limits each of `indices`, given the `bound_indices`.
    fn find_named_ranges(
        &self,
        references: &[&Reference],
        mut indices: IndexSet,
        mut bound_indices: IndexSet,
    ) -> Result<Vec<IndexRange>> {
        let mut ranges = Vec::new();
        while indices != 0 {
            let candidates = references.iter().filter_map(|reference| {
                let get_unbound = |subscript: &Formula| subscript.find_free_indices() & !bound_indices;
                let depth = reference.path.iter().position(|(_, subscript)| get_unbound(subscript) != 0)?;
                let subscript = &reference.path[depth].1;
                let index = get_unbound(subscript).trailing_zeros() as usize;
                let is_limit = get_unbound(subscript) == 1 << index & indices && subscript.is_linear_in(index);
                is_limit.then(|| IndexRange { index, path: reference.path[..=depth].to_vec() })
            });
            let has_offset = |range: &IndexRange| !matches!(range.path.last(), Some((_, Formula::Index(_))));
            let Some(range) = candidates.min_by_key(has_offset) else {
                let name = self.builder.indices[indices.trailing_zeros() as usize].clone().unwrap_or_default();
                let help = format!(
                    "use it as a subscript in the same comparison, as in `a[{name}]` or `a[{name}+1]`; to limit it, \
                     write `{name} < 2 or a[{name}] > 0`"
                );
                return Err(self.build_error(format!("the index `{name}` has no list to run over"), help));
            };
            (indices, bound_indices) = (indices & !(1 << range.index), bound_indices | 1 << range.index);
            ranges.push(range);
        }
        Ok(ranges)
    }
}

fn is_one_char(formula: &Formula) -> bool {
    matches!(formula, Formula::Quoted(text) if text.chars().count() == 1)
}

/// Returns the indices in `formulas` outside the terms of aggregates.
fn find_direct_indices(formulas: &[Formula]) -> IndexSet {
    let mut indices = 0;
    for formula in formulas {
        formula.walk(&mut |node| {
            if let Formula::Index(index) = node {
                indices |= 1 << index;
            }
        });
    }
    indices
}
