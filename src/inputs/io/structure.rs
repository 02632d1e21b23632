//! Checks distinctness, ordering and graph constraints.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use self::StructureViolation::{Conflict, Global, Member};
use super::violation::ViolationKind;
use crate::model::{Expr, Number, Shape, Structure, TableId};
use crate::solver::Evaluator;

/// Union-find over vertices numbered from 0.
pub(crate) struct DisjointSets {
    /// The parent of each vertex. A root stores the negated size of its set.
    links: Vec<i32>,
}

impl DisjointSets {
    pub fn new(vertex_count: usize) -> Self {
        Self { links: vec![-1; vertex_count] }
    }

    pub fn find_root(&mut self, mut vertex: usize) -> usize {
        while let Ok(parent) = usize::try_from(self.links[vertex]) {
            if self.links[parent] >= 0 {
                self.links[vertex] = self.links[parent];
            }
            vertex = parent;
        }
        vertex
    }

    /// Merges the sets of `a` and `b`. Returns `false` if they were already the same set.
    pub fn union(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.find_root(a), self.find_root(b));
        let (larger_root, smaller_root) = if self.links[a] <= self.links[b] { (a, b) } else { (b, a) };
        if larger_root != smaller_root {
            self.links[larger_root] += self.links[smaller_root];
            self.links[smaller_root] = larger_root as i32;
        }
        larger_root != smaller_root
    }
}

/// A violation located by member index. `Conflict` contains the later index, then the earlier index.
enum StructureViolation {
    Conflict(usize, usize),
    Member(usize, ViolationKind),
    Global(ViolationKind),
}

/// Checks `structure` under `row` of `scope`. Returns the table, row and kind of the first violation.
pub(crate) fn find_structure_violation(
    evaluator: &mut Evaluator,
    structure: &Structure,
    scope: TableId,
    row: usize,
) -> Option<(TableId, usize, ViolationKind)> {
    let Structure { shape, parts, vertices } = structure;
    let keys = Vec::from_iter((0..parts[0].terms.len()).map(|i| compute_keys(evaluator, structure, i, scope, row)));
    let violation = match (vertices, &keys[..]) {
        (Some((first_vertex, last_vertex)), _) => {
            let bounds = evaluator.seek(scope, row).eval(first_vertex).zip(evaluator.eval(last_vertex));
            let bounds = bounds.map_or((1, 0), |(first, last)| (first.lo.ceil_scaled(1), last.hi.floor_scaled(1)));
            find_graph_violation(*shape, &keys[0], &keys[1], bounds)
        }
        _ if shape.is_order() => find_order_violation(*shape, &keys[0]),
        (_, [column]) => find_first_duplicate(column.iter().copied()),
        (_, [left, right]) => find_first_duplicate(left.iter().copied().zip(right.iter().copied())),
        _ => find_first_duplicate((0..keys[0].len()).map(|i| Vec::from_iter(keys.iter().map(|column| column[i])))),
    }?;
    let members = evaluator.input.list_members(evaluator.format, parts, scope, row);
    let locate_member = |index: usize| (parts[members[index].0].table, members[index].1);
    let ((table, row), kind) = match violation {
        Conflict(index, earlier_index) => {
            let build_kind = if shape.is_order() { ViolationKind::OutOfOrder } else { ViolationKind::Duplicate };
            (locate_member(index), build_kind(locate_member(earlier_index).0, locate_member(earlier_index).1))
        }
        Member(index, kind) => (locate_member(index), kind),
        Global(kind) if members.is_empty() => ((scope, row), kind),
        Global(kind) => (locate_member(members.len() - 1), kind),
    };
    Some((table, row, kind))
}

/// Returns an order-preserving integer key for one term of each member. For a graph, the key is the vertex.
fn compute_keys<'a>(
    evaluator: &mut Evaluator<'a>,
    structure: &Structure,
    term_index: usize,
    scope: TableId,
    row: usize,
) -> Cow<'a, [i64]> {
    let (format, input, parts) = (evaluator.format, evaluator.input, &structure.parts);
    if let [part] = &parts[..]
        && let Expr::Var(var) = part.terms[term_index]
        && format.vars[var].table == part.table
    {
        return Cow::Borrowed(&input.numbers(var)[input.get_descendant_rows(format, part.table, scope, row)]);
    }
    let members = input.list_members(format, parts, scope, row).into_iter();
    let values = members.map(|(part_index, row)| {
        let term = &parts[part_index].terms[term_index];
        evaluator.seek(parts[part_index].table, row);
        let text_var = term.as_var().filter(|_| term.is_text());
        let text = text_var.and_then(|var| input.get_text(format, var, evaluator.get_row(format.vars[var].table)?));
        (evaluator.eval_exact(term), text)
    });
    if structure.shape.is_graph() {
        return values.map(|(number, _)| number.and_then(|number| number.to_i64()).unwrap_or(i64::MIN)).collect();
    }
    let values: Vec<(Option<Number>, Option<&str>)> = values.collect();
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by_key(|&index| &values[index]);
    let mut ranks = vec![0; values.len()];
    for pair in order.windows(2) {
        ranks[pair[1]] = ranks[pair[0]] + i64::from(values[pair[0]] != values[pair[1]]);
    }
    Cow::Owned(ranks)
}

fn find_order_violation(shape: Shape, keys: &[i64]) -> Option<StructureViolation> {
    let is_out_of_order =
        |[a, b]: &[i64; 2]| if a == b { shape.is_distinct() } else { (a > b) != shape.is_descending() };
    keys.array_windows().position(is_out_of_order).map(|index| Conflict(index + 1, index))
}

/// Sorts first, which is faster than hashing in the common case of no duplicates.
fn find_first_duplicate<T: Ord + std::hash::Hash>(keys: impl Iterator<Item = T> + Clone) -> Option<StructureViolation> {
    let mut sorted_keys: Vec<T> = keys.clone().collect();
    sorted_keys.sort_unstable();
    sorted_keys.windows(2).find(|pair| pair[0] == pair[1])?;
    let mut indices_by_key = HashMap::new();
    keys.enumerate().find_map(|(index, key)| Some(Conflict(index, indices_by_key.insert(key, index)?)))
}

fn find_graph_violation(
    shape: Shape,
    sources: &[i64],
    targets: &[i64],
    (first_vertex, last_vertex): (i128, i128),
) -> Option<StructureViolation> {
    let iter_edges = || sources.iter().copied().zip(targets.iter().copied());
    let is_out_of_range = |vertex: i64| !(first_vertex..=last_vertex).contains(&vertex.into());
    if let Some(index) = iter_edges().position(|(u, v)| is_out_of_range(u) || is_out_of_range(v)) {
        return Some(Member(index, ViolationKind::Condition));
    }
    if shape != Shape::Connected
        && let Some(index) = iter_edges().position(|(u, v)| u == v)
    {
        return Some(Member(index, ViolationKind::SelfLoop));
    }
    let vertex_count = (last_vertex - first_vertex + 1).max(0);
    match shape {
        Shape::Simple => find_first_duplicate(iter_edges().map(|(u, v)| (u.min(v), u.max(v)))),
        Shape::Acyclic => find_directed_cycle(sources, targets).map(|index| Member(index, ViolationKind::Cycle)),
        _ if vertex_count > sources.len() as i128 + 1 => {
            Some(Global(ViolationKind::TooFewEdges { edge_count: sources.len(), vertex_count }))
        }
        _ => {
            let first_vertex = first_vertex as i64;
            let mut components = DisjointSets::new(vertex_count as usize);
            for (index, (u, v)) in iter_edges().enumerate() {
                if !components.union((u - first_vertex) as usize, (v - first_vertex) as usize) && shape == Shape::Tree {
                    return Some(Member(index, ViolationKind::Cycle));
                }
            }
            if shape == Shape::Tree {
                return None;
            }
            let index = (1..vertex_count as usize).find(|&v| components.find_root(v) != components.find_root(0))?;
            Some(Global(ViolationKind::UnreachableVertex(first_vertex + index as i64)))
        }
    }
}

/// Returns the highest edge index in the first cycle found by depth-first search.
fn find_directed_cycle(sources: &[i64], targets: &[i64]) -> Option<usize> {
    let mut ids = HashMap::new();
    let mut intern_vertex = |vertex: i64| {
        let next_id = ids.len();
        *ids.entry(vertex).or_insert(next_id)
    };
    let edges: Vec<_> = sources.iter().zip(targets).map(|(&u, &v)| (intern_vertex(u), intern_vertex(v))).collect();
    // Adjacency lists: the outgoing edges of each vertex, as a linked list.
    let (mut heads, mut next_edges) = (vec![None; ids.len()], vec![None; edges.len()]);
    for (index, &(u, _)) in edges.iter().enumerate() {
        next_edges[index] = heads[u].replace(index);
    }
    let mut on_path = vec![false; ids.len()];
    for start in 0..ids.len() {
        let mut path: Vec<(usize, usize)> = vec![(start, 0)];
        while let Some(&(vertex, _)) = path.last() {
            on_path[vertex] = heads[vertex].is_some();
            let Some(edge) = heads[vertex] else {
                path.pop();
                continue;
            };
            // An edge remains the head of its list until its target is fully explored.
            let target = edges[edge].1;
            if on_path[target] {
                let cycle = path.iter().rev().take_while(|&&(vertex, _)| vertex != target);
                return cycle.map(|&(_, edge)| edge).chain([edge]).max();
            }
            match heads[target] {
                Some(_) => path.push((target, edge)),
                None => heads[vertex] = next_edges[edge],
            }
        }
    }
    None
}
