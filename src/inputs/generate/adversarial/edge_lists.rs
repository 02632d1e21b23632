//! The families for lists of vertex pairs.
//!
//! Vertices are numbered from 0 here. Each edge goes from the lower to the higher vertex, and no edge repeats until
//! all pairs are used, so the graphs are simple, connected and acyclic wherever the edge count allows.

use std::collections::HashSet;

use super::arrays::MIN_DEPTH;
use super::template::{Template, compute_max_length, get_scope};
use crate::analysis::VariableRoles;
use crate::generate::plan::SizeMode;
use crate::generate::random::SeededRng;
use crate::model::{Format, Input, Kind, Shape, TableId, VarId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::generate) enum GraphFamily {
    Path,
    /// A path with random chords: each additional edge on a route shortens it, so each pass improves every distance.
    Spfa,
    /// A path with a hub that is queued once per earlier vertex, and has an edge to every other vertex.
    Dijkstra,
    /// A path, then a star at its start. `is_mirrored` serves code that links the roots in the other direction.
    UnionFind {
        is_mirrored: bool,
    },
}

/// Two variables of one table that are vertices of the same graph.
pub(in crate::generate) struct EdgeList {
    pub table: TableId,
    endpoints: [VarId; 2],
    /// The variable that bounds the vertices, unless their bounds are constants.
    vertex_count: Option<VarId>,
    /// The other numbers of an edge.
    weights: Vec<VarId>,
}

pub(super) fn find_edge_lists(format: &Format, roles: &VariableRoles) -> Vec<EdgeList> {
    let find_edge_list = |table: TableId| {
        let vars = &format.tables[table].vars;
        vars.windows(2).find_map(|pair| {
            let bounds_pair = |&var: &VarId| {
                format.contains_table(format.vars[var].table, get_scope(format, table))
                    && pair.iter().all(|endpoint| roles.vars[var].labels.contains(endpoint))
            };
            let vertex_count = (0..format.vars.len()).find(bounds_pair);
            let is_graph = pair.iter().all(|&var| roles.vars[var].shapes.iter().any(|shape| shape.is_graph()));
            let is_weight = |&var: &VarId| !pair.contains(&var) && roles.vars[var].has_magnitude;
            let weights = vars.iter().copied().filter(is_weight).collect();
            let endpoints = [pair[0], pair[1]];
            (is_graph || vertex_count.is_some()).then_some(EdgeList { table, endpoints, vertex_count, weights })
        })
    };
    (1..format.tables.len()).filter_map(find_edge_list).collect()
}

impl GraphFamily {
    pub const ALL: [(&str, Self); 5] = [
        ("a path with costly shortcuts, against SPFA", Self::Spfa),
        ("a hub that is queued many times, against Dijkstra without a stale-entry check", Self::Dijkstra),
        ("a path from the first vertex, against deep recursion", Self::Path),
        ("a chain from the first vertex, against unbalanced union-find", Self::UnionFind { is_mirrored: false }),
        ("a chain from the last vertex, against unbalanced union-find", Self::UnionFind { is_mirrored: true }),
    ];

    fn needs_chords(self) -> bool {
        matches!(self, Self::Spfa | Self::Dijkstra)
    }

    pub fn find_edge_lists(self, format: &Format, roles: &VariableRoles) -> Vec<EdgeList> {
        let mut lists = find_edge_lists(format, roles);
        lists.retain(|&EdgeList { table, endpoints: [from, _], ref weights, .. }| {
            let is_tree = roles.vars[from].shapes.contains(&Shape::Tree);
            let has_weight = weights.iter().any(|&var| format.vars[var].range.1 > 2);
            compute_max_length(format, table) >= MIN_DEPTH / 2 && (!self.needs_chords() || has_weight && !is_tree)
        });
        lists
    }

    pub(super) fn generate_input(self, mut template: Template, rng: &mut SeededRng) -> Option<Input> {
        let (format, lists) = (template.format, self.find_edge_lists(template.format, template.roles));
        let edge_count = compute_max_length(format, lists.first()?.table);
        template.select_single_test(lists[0].table);
        if let Some(var) = lists[0].vertex_count {
            let vertex_count = if self.needs_chords() { edge_count / 2 } else { edge_count + 1 };
            template.narrow_range(var, vertex_count, vertex_count);
        }
        let mut input = template.generate_input(SizeMode::Max, rng)?;
        let mut is_changed = false;
        for list in &lists {
            is_changed |= self.overwrite_edges(&template, list, &mut input, rng).is_some();
        }
        is_changed.then_some(input)
    }

    fn overwrite_edges(
        self,
        template: &Template,
        list: &EdgeList,
        input: &mut Input,
        rng: &mut SeededRng,
    ) -> Option<()> {
        let (format, [from, to]) = (template.format, list.endpoints);
        let rows = template.get_first_list(input, list.table)?;
        let (from_bounds, to_bounds) = (template.compute_bounds(input, from)?, template.compute_bounds(input, to)?);
        let first_vertex = from_bounds.0.min(to_bounds.0);
        let last_index = from_bounds.1.max(to_bounds.1).saturating_sub(first_vertex).min(rows.len() as i64);
        let max_weight = list.weights.iter().map(|&var| format.vars[var].range.1).max().unwrap_or(0);
        let edges = self.build_edges(last_index + 1, rows.len(), max_weight, rng)?;
        let has_endpoints = [[from, to], [to, from]].into_iter().any(|[from, to]| {
            template.try_update(input, |input| {
                for (row, edge) in rows.clone().zip(&edges) {
                    input.numbers_mut(from)[row] = first_vertex + edge.0;
                    input.numbers_mut(to)[row] = first_vertex + edge.1;
                }
                Some(())
            })
        });
        has_endpoints.then_some(())?;
        let has_weights = template.try_update(input, |input| {
            for &var in &list.weights {
                let bounds @ (lo, hi) = template.compute_bounds(input, var)?;
                for (index, &(from, to)) in edges.iter().enumerate() {
                    // Ascending weights keep the order of the edges in Kruskal's algorithm.
                    let rank = index as i64 * hi.saturating_sub(lo).saturating_add(1).min(edges.len() as i64)
                        / edges.len() as i64;
                    input.numbers_mut(var)[rows.start + index] =
                        if self.needs_chords() { compute_weight(to - from, bounds) } else { lo + rank };
                }
            }
            Some(())
        });
        // Single vertices, such as a source and a target, become the ends of the path.
        let labels = list.vertex_count.iter().flat_map(|&var| &template.roles.vars[var].labels);
        let is_single = |&&var: &&VarId| {
            format.contains_table(format.vars[var].table, get_scope(format, list.table))
                && format.vars[var].kind == Kind::Integer
                && !template.roles.vars[var].is_size
        };
        template.try_update(input, |input| {
            for (&var, index) in labels.filter(is_single).zip([0, last_index]) {
                *input.numbers_mut(var).first_mut()? = first_vertex + index;
            }
            Some(())
        });
        (has_weights || !self.needs_chords()).then_some(())
    }

    /// Returns `edge_count` edges, or `None` if `vertex_count` is too small for the family.
    fn build_edges(
        self,
        vertex_count: i64,
        edge_count: usize,
        max_weight: i64,
        rng: &mut SeededRng,
    ) -> Option<Vec<(i64, i64)>> {
        let last = (vertex_count >= 8).then_some(vertex_count - 1)?;
        let iter_span = move |span: i64| (0..vertex_count - span).map(move |from| (from, from + span));
        let by_span = (1..vertex_count).flat_map(iter_span);
        Some(match self {
            Self::Path => by_span.cycle().take(edge_count).collect(),
            Self::Spfa => {
                let (max_span, mut used_edges) = ((max_weight / 2).clamp(3, last), HashSet::new());
                let chords = (0..4 * edge_count).map(|_| {
                    let span = rng.sample_range((2, max_span.into())) as i64;
                    let from = rng.sample_up_to((last - span) as u64) as i64;
                    (from, from + span)
                });
                let new_edges =
                    iter_span(1).chain(chords).chain(by_span.clone()).filter(|&edge| used_edges.insert(edge));
                let mut edges = Vec::from_iter(new_edges.chain(by_span.cycle()).take(edge_count));
                // In input order, one pass of Bellman-Ford would follow the whole path.
                rng.shuffle(&mut edges);
                edges
            }
            Self::Dijkstra => {
                let hub = (last / 2).min(max_weight / 2).max(2);
                let spokes = (0..hub - 1).map(|from| (from, hub)).chain((hub + 2..=last).map(|to| (hub, to)));
                let chords = by_span.skip(last as usize).filter(|&(from, to)| from != hub && to != hub);
                iter_span(1).chain(spokes).chain(chords).cycle().take(edge_count).collect()
            }
            Self::UnionFind { is_mirrored } => {
                let middle = last / 2;
                let star = (middle + 1..=last).chain(2..=middle).map(|to| (0, to));
                let others = (1..last).flat_map(|from| (from + 2..=last).map(move |to| (from, to)));
                let edges = iter_span(1)
                    .take(middle as usize)
                    .chain(star)
                    .chain(others)
                    .chain(iter_span(1).skip(middle as usize));
                let mirror = |(from, to)| if is_mirrored { (last - to, last - from) } else { (from, to) };
                edges.cycle().take(edge_count).map(mirror).collect()
            }
        })
    }
}

/// Returns the weight of an edge over `span` edges of the path, which exceeds their total by `span - 1`.
fn compute_weight(span: i64, (lo, hi): (i64, i64)) -> i64 {
    lo.max(1).saturating_mul(span).saturating_add(span - 1).min(hi)
}
