//! Updates labels (values that reference an index, such as a vertex) when indices are removed.

use std::collections::{HashSet, VecDeque};

use super::axis::Axis;
use crate::analysis::LabelStructure;
use crate::model::{Format, Input, Shape, TableId, TableKind, VarId};

pub struct Labels<'a> {
    pub format: &'a Format,
    pub input: &'a Input,
    pub axis: &'a Axis,
}

impl Labels<'_> {
    pub fn iter_graphs(&self) -> impl Iterator<Item = &LabelStructure> {
        self.axis.structures.iter().filter(|structure| structure.shape.is_graph())
    }

    /// Returns the index base (0 or 1) of the labels in the table of `var`. In `0 <= u < v < n`, only `u` can be 0.
    fn get_index_base(&self, var: VarId) -> i64 {
        let labels = self.axis.labels.iter().map(|&label| &self.format.vars[label]);
        let mut siblings = labels.filter(|label| label.table == self.format.vars[var].table);
        i64::from(siblings.all(|label| label.range.0 > 0))
    }

    /// Returns each row of `var` with the referenced index, which may equal `axis.len`.
    fn iter_targets(&self, var: VarId) -> impl Iterator<Item = (usize, Option<usize>)> {
        let (base, numbers) = (self.get_index_base(var), self.input.numbers(var));
        self.axis.get_rows(self.format, self.input, self.format.vars[var].table).map(move |row| {
            let index = usize::try_from(numbers[row].saturating_sub(base)).ok();
            (row, index.filter(|&index| index <= self.axis.len))
        })
    }

    /// Sets each label to the new index of its target or, if the target is removed, of its merge target.
    pub fn renumber_labels(&self, keep_mask: &[bool], new_input: &mut Input) {
        let mut new_indices = vec![0];
        for (index, &is_kept) in keep_mask.iter().enumerate() {
            new_indices.push(new_indices[index] + i64::from(is_kept));
        }
        let merge_targets = self.find_merge_targets(keep_mask);
        for &var in &self.axis.labels {
            let base = self.get_index_base(var);
            for (row, index) in self.iter_targets(var) {
                let Some(index) = index else { continue };
                let target = merge_targets.get(index).copied().flatten().unwrap_or(index);
                new_input.numbers_mut(var)[row] = base + new_indices[target];
            }
        }
    }

    /// Returns the nearest kept index for each index. Merging contracts edges, so trees, parent arrays and permutation
    /// cycles remain valid.
    fn find_merge_targets(&self, keep_mask: &[bool]) -> Vec<Option<usize>> {
        let mut links = self.list_links();
        links.retain(|&(_, neighbor)| keep_mask.get(neighbor) == Some(&false));
        links.sort_unstable();
        let mut merge_targets: Vec<_> = (0..keep_mask.len()).map(|index| keep_mask[index].then_some(index)).collect();
        let mut queue: VecDeque<_> = merge_targets.iter().flatten().copied().collect();
        while let Some(index) = queue.pop_front() {
            let out_links = links[links.partition_point(|link| link.0 < index)..].iter();
            for &(_, neighbor) in out_links.take_while(|link| link.0 == index) {
                if merge_targets[neighbor].is_none() {
                    merge_targets[neighbor] = merge_targets[index];
                    queue.push_back(neighbor);
                }
            }
        }
        merge_targets
    }

    /// Returns pairs `(a, b)` such that index `b` can be merged into index `a`.
    fn list_links(&self) -> Vec<(usize, usize)> {
        if let Some(graph) = self.iter_graphs().next() {
            let endpoints = self.iter_targets(graph.vars[0]).zip(self.iter_targets(graph.vars[1]));
            let edges = endpoints.filter_map(|((_, u), (_, v))| u.zip(v));
            return edges.flat_map(|(u, v)| [(u, v), (v, u)]).collect();
        }
        let is_pointer = |var: &&VarId| self.axis.tables.contains(&self.format.vars[**var].table);
        let Some(&pointer) = self.axis.labels.iter().find(is_pointer) else { return Vec::new() };
        let targets: Vec<_> = self.iter_targets(pointer).map(|(_, target)| target).collect();
        // A parent array has no row for the root, so align from the end.
        let pairs = targets.into_iter().rev().zip((0..self.axis.len).rev());
        pairs.filter_map(|(target, index)| Some((target?, index))).collect()
    }

    /// Returns the list, such as the edges or queries, from which a row of `var` can be removed.
    pub fn find_enclosing_list(&self, var: VarId) -> Option<TableId> {
        let mut table = self.format.vars[var].table;
        while table != self.axis.scope.0 && self.format.tables[table].kind == TableKind::Block {
            table = self.format.tables[table].parent;
        }
        (table != self.axis.scope.0 && !self.axis.tables.contains(&table)).then_some(table)
    }

    /// Returns the rows that reference a removed index.
    pub fn find_dangling_rows(&self, keep_mask: &[bool]) -> Vec<(TableId, usize)> {
        let mut rows = Vec::new();
        for &var in &self.axis.labels {
            let (table, Some(list)) = (self.format.vars[var].table, self.find_enclosing_list(var)) else { continue };
            for (row, index) in self.iter_targets(var) {
                if index.and_then(|index| keep_mask.get(index)) == Some(&false) {
                    rows.push((list, self.input.get_ancestor_row(self.format, table, row, list)));
                }
            }
        }
        rows
    }

    /// Returns the rows that [`Self::renumber_labels`] turned into self-loops or forbidden duplicates.
    pub fn find_degenerate_rows(&self, new_input: &Input) -> Vec<(TableId, usize)> {
        let mut rows = Vec::new();
        for &LabelStructure { shape, scope, table, ref vars } in &self.axis.structures {
            let forbids_duplicates =
                shape == Shape::Simple || (shape.is_distinct() && !self.axis.tables.contains(&table));
            let mut seen_tuples = HashSet::new();
            for row in self.axis.get_rows(self.format, self.input, table) {
                let is_loop = |input: &Input| input.numbers(vars[0])[row] == input.numbers(vars[1])[row];
                let mut is_duplicate = || {
                    let mut tuple: Vec<_> = vars.iter().map(|&var| new_input.numbers(var)[row]).collect();
                    if shape == Shape::Simple {
                        tuple.sort_unstable();
                    }
                    !seen_tuples.insert((new_input.get_ancestor_row(self.format, table, row, scope), tuple))
                };
                let is_new_loop = shape.is_graph() && is_loop(new_input) && !is_loop(self.input);
                if is_new_loop || (forbids_duplicates && is_duplicate()) {
                    rows.push((table, row));
                }
            }
        }
        rows
    }
}
