//! Trees and graphs, on vertices numbered from 0.

use foldhash::{HashSet, HashSetExt};

use super::random::SeededRng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TreeShape {
    Random,
    Path,
    Star,
    Caterpillar,
    Binary,
    /// A path that ends in a star.
    Broom,
    /// Each vertex's parent is one of the three preceding vertices.
    Deep,
    /// Paths that meet at the root.
    Spider,
}

impl TreeShape {
    pub fn sample(rng: &mut SeededRng) -> Self {
        rng.choose_weighted(&[
            (8, Self::Random),
            (3, Self::Path),
            (2, Self::Star),
            (2, Self::Caterpillar),
            (2, Self::Binary),
            (1, Self::Broom),
            (3, Self::Deep),
            (1, Self::Spider),
        ])
    }

    /// Returns a `(parent, vertex)` edge with `parent < vertex` for each vertex from 1.
    pub fn generate_edges(self, rng: &mut SeededRng, vertex_count: usize) -> Vec<Edge> {
        let (half_count, leg_count) = (vertex_count.div_ceil(2), vertex_count.isqrt().max(2));
        let mut choose_parent = |vertex: usize| match self {
            Self::Random => rng.sample_index(vertex),
            Self::Path => vertex - 1,
            Self::Star => 0,
            Self::Caterpillar | Self::Broom if vertex < half_count => vertex - 1,
            Self::Caterpillar => rng.sample_index(half_count),
            Self::Broom => half_count - 1,
            Self::Binary => (vertex - 1) / 2,
            Self::Deep => vertex - 1 - rng.sample_index(vertex.min(3)),
            Self::Spider => vertex.saturating_sub(leg_count),
        };
        (1..vertex_count).map(|vertex| (choose_parent(vertex) as u32, vertex as u32)).collect()
    }
}

pub(crate) type Edge = (u32, u32);

/// The kinds of edge that a graph allows.
#[derive(Clone, Copy)]
pub(crate) struct EdgeRules {
    pub allows_loops: bool,
    pub allows_duplicates: bool,
    /// Whether `u v` and `v u` are different edges.
    pub is_directed: bool,
}

impl EdgeRules {
    /// Returns the number of distinct edges on `vertex_count` vertices.
    pub fn count_max_edges(self, vertex_count: usize) -> u64 {
        let vertex_count = vertex_count as u64;
        vertex_count * vertex_count.saturating_sub(1) / if self.is_directed { 1 } else { 2 }
            + vertex_count * u64::from(self.allows_loops)
    }
}

/// Extends `edges` to `edge_count` edges, or to the maximum that `rules` allow.
pub(crate) fn add_edges(
    rng: &mut SeededRng,
    edges: &mut Vec<Edge>,
    vertex_count: usize,
    edge_count: usize,
    rules: EdgeRules,
) {
    if edges.len() >= edge_count || rules.count_max_edges(vertex_count) == 0 {
        return;
    }
    let normalize_edge = |(u, v): Edge| if rules.is_directed { (u, v) } else { (u.min(v), u.max(v)) };
    let mut seen_edges = HashSet::with_capacity(if rules.allows_duplicates { 0 } else { edge_count });
    let mut try_add_edge = |edges: &mut Vec<Edge>, edge: Edge| {
        let is_allowed = (rules.allows_loops || edge.0 != edge.1)
            && (rules.allows_duplicates || seen_edges.insert(normalize_edge(edge)));
        edges.extend(is_allowed.then_some(edge));
        is_allowed
    };
    for edge in std::mem::take(edges) {
        try_add_edge(edges, edge);
    }
    if !rules.allows_duplicates && rules.count_max_edges(vertex_count) < 2 * edge_count as u64 {
        // The graph is dense, so rejection sampling would mostly produce duplicates.
        let candidates = (0..vertex_count as u32).flat_map(|u| (0..vertex_count as u32).map(move |v| (u, v)));
        let mut candidates: Vec<Edge> = candidates.filter(|&edge| normalize_edge(edge) == edge).collect();
        rng.shuffle(&mut candidates);
        candidates.into_iter().find(|&edge| try_add_edge(edges, edge) && edges.len() == edge_count);
        return;
    }
    let (strategy, clique_size) = (rng.sample_index(8), (2 * edge_count).isqrt() as u32 + 2);
    if strategy == 0 {
        try_add_edge(edges, (vertex_count as u32 - 1, 0));
    }
    while edges.len() < edge_count {
        let (u, v) = (rng.sample_index(vertex_count) as u32, rng.sample_index(vertex_count) as u32);
        let biased_edge = match strategy {
            1 => (u, (u + 1 + v % 3).min(vertex_count as u32 - 1)),
            2 => (u % clique_size, v % clique_size),
            3 => (u % 2, v),
            4 if rules.allows_duplicates && !edges.is_empty() && rng.sample_percent(40) => rng.choose(edges),
            _ => (u, v),
        };
        if !try_add_edge(edges, biased_edge) {
            try_add_edge(edges, (u, v));
        }
    }
}

/// A vertex order that every edge of an acyclic graph follows. Ranks are computed, not stored.
#[derive(Clone, Copy)]
pub(crate) enum TopologicalOrder {
    Ascending,
    Descending,
    /// Ordered by a multiplicative hash with this odd factor.
    Hashed(i64),
}

impl TopologicalOrder {
    pub fn get_rank(self, vertex: i64) -> i64 {
        match self {
            Self::Ascending => vertex,
            Self::Descending => !vertex,
            Self::Hashed(factor) => vertex.wrapping_mul(factor).rotate_left(29).wrapping_mul(factor),
        }
    }
}
