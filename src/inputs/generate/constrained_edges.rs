//! Initial values for a large graph whose edges must satisfy conditions, such as `v - u <= 10`.
//!
//! Each edge joins a vertex to a lower one. The sampler adapts to the distances that the conditions accept, and calls
//! the solver only when sampling fails.

use foldhash::HashSet;

use super::builder::InputBuilder;
use super::graphs::{EdgeRules, TreeShape};
use super::random::SeededRng;
use crate::analysis::VariableGroup;
use crate::io::DisjointSets;
use crate::model::{Expr, Shape, TableId};
use crate::solver::{Bounds, Evaluator, Unknown};

/// Smaller graphs are left to the row solver, which can produce every labeling.
const MIN_EDGE_COUNT: usize = 64;
/// The number of leading edges that are checked for a violated condition.
const CHECKED_EDGE_COUNT: usize = 64;
const MAX_SAMPLE_ATTEMPTS: usize = 4;
const MAX_JOIN_ATTEMPTS: usize = 200;

/// The values of the group's two terms.
type LabeledEdge = [i128; 2];

struct EdgeSampler<'a> {
    evaluator: Evaluator<'a>,
    rng: &'a mut SeededRng,
    conditions: Vec<&'a Expr>,
    endpoints: [Unknown; 2],
    first_vertex: i128,
    /// The index of the endpoint that gets the lower vertex; `None` chooses randomly for each edge.
    lower_index: Option<usize>,
    /// The largest sampled distance between endpoints. Shrinks after a rejection and grows after a success.
    max_distance: i128,
}

impl InputBuilder<'_> {
    /// Replaces `columns`, the edges under `row` of the group's scope, if they violate a condition on the endpoints.
    /// Edges that remain invalid are left to the row solver.
    pub fn constrain_edges(
        &mut self,
        group: &VariableGroup,
        (table, row): (TableId, usize),
        vertices: Bounds,
        (shape, rules, lower_index): (TreeShape, EdgeRules, Option<usize>),
        columns: &mut [Vec<i64>],
    ) -> Option<()> {
        let (format, edge_count) = (self.format, columns[0].len());
        if edge_count < MIN_EDGE_COUNT || group.shapes.is_empty() || group.parts.len() > 1 || vertices.0 == vertices.1 {
            return None;
        }
        let endpoints = [group.terms[0].as_var()?, group.terms[1].as_var()?].map(|var| Unknown::from_var(format, var));
        let mut evaluator = Evaluator::new(format, &self.input, &self.totals);
        evaluator.seek(table, self.get_rows(table, (group.scope, row)).start);
        evaluator.max_steps = self.remaining_steps;
        endpoints.iter().for_each(|endpoint| evaluator.assume_bounds(endpoint, vertices));
        let conditions = self.roles.tables[table].conditions.iter().filter(|condition| {
            group.terms.iter().any(|term| condition.contains_leaf(term))
                && !condition.contains_leaf(&Expr::Index(table))
                && !evaluator.is_true(condition)
        });
        let (conditions, first_vertex, max_distance) = (conditions.collect(), vertices.0, vertices.1 - vertices.0);
        let rng = &mut *self.rng;
        let mut sampler =
            EdgeSampler { evaluator, rng, conditions, endpoints, first_vertex, lower_index, max_distance };
        if (0..CHECKED_EDGE_COUNT).all(|index| sampler.accepts_edge([0, 1].map(|end| columns[end][index].into()))) {
            return None;
        }
        let mut edges = Vec::new();
        if group.shapes.iter().any(|shape| matches!(shape, Shape::Tree | Shape::Connected)) {
            let vertex_count = (max_distance as usize).min(edge_count) + 1;
            edges = sampler.generate_tree(shape, vertex_count)?;
        }
        sampler.add_edges(&mut edges, edge_count, vertices.1, rules.allows_duplicates);
        self.rng.shuffle(&mut edges);
        for (end, column) in columns.iter_mut().enumerate() {
            column.iter_mut().zip(&edges).for_each(|(label, edge)| *label = edge[end] as i64);
        }
        Some(())
    }
}

impl EdgeSampler<'_> {
    fn accepts_edge(&mut self, edge: LabeledEdge) -> bool {
        for (endpoint, label) in self.endpoints.iter().zip(edge) {
            self.evaluator.assume_bounds(endpoint, (label, label));
        }
        self.conditions.iter().all(|condition| self.evaluator.can_be_true(condition))
    }

    /// Returns the edge between `lower` and `upper` in a direction that the conditions accept.
    fn try_edge(&mut self, lower: i128, upper: i128) -> Option<LabeledEdge> {
        let lower_index = self.lower_index.unwrap_or_else(|| self.rng.sample_index(2));
        let edges = if lower_index == 0 { [[lower, upper], [upper, lower]] } else { [[upper, lower], [lower, upper]] };
        edges.into_iter().take(if self.lower_index.is_some() { 1 } else { 2 }).find(|&edge| self.accepts_edge(edge))
    }

    /// Returns an edge between `vertex` and a lower vertex, or `None` if the solver finds none.
    fn sample_edge(&mut self, vertex: i128) -> Option<LabeledEdge> {
        let vertex_index = vertex - self.first_vertex;
        for _ in 0..MAX_SAMPLE_ATTEMPTS {
            let distance = self.rng.sample_range((1, self.max_distance.min(vertex_index)));
            if let Some(edge) = self.try_edge(vertex - distance, vertex) {
                self.max_distance = vertex_index.min(self.max_distance + self.max_distance / 8 + 1);
                return Some(edge);
            }
            self.max_distance = (distance - 1).max(1);
        }
        let target = self.rng.sample_range((self.first_vertex, vertex - 1));
        let edge = self.solve_edge(vertex, (self.first_vertex, vertex - 1), target)?;
        self.max_distance = (edge[0] - edge[1]).abs();
        Some(edge)
    }

    /// Returns an edge between `vertex` and the feasible vertex nearest to `target` within `bounds`.
    fn solve_edge(&mut self, vertex: i128, bounds: Bounds, target: i128) -> Option<LabeledEdge> {
        let target_index = self.lower_index.map(|index| if target < vertex { index } else { 1 - index });
        target_index.map_or(0..2, |index| index..index + 1).find_map(|index| {
            self.evaluator.assume_bounds(&self.endpoints[1 - index], (vertex, vertex));
            let mut edge = [vertex; 2];
            edge[index] = self.evaluator.find_nearest(&self.conditions, &self.endpoints[index], bounds, target)?;
            Some(edge)
        })
    }

    /// Returns a spanning tree that follows `shape` where the conditions allow.
    fn generate_tree(&mut self, shape: TreeShape, vertex_count: usize) -> Option<Vec<LabeledEdge>> {
        let (first_vertex, last_vertex) = (self.first_vertex, self.first_vertex + vertex_count as i128 - 1);
        let (mut edges, mut roots) = (Vec::with_capacity(vertex_count), Vec::new());
        for (parent, vertex) in shape.generate_edges(self.rng, vertex_count) {
            let [parent, vertex] = [parent, vertex].map(|index| first_vertex + i128::from(index));
            // A random parent would rarely be accepted, and sampling is random already.
            let edge = (shape != TreeShape::Random).then(|| self.try_edge(parent, vertex)).flatten();
            match edge.or_else(|| self.sample_edge(vertex)) {
                Some(edge) => edges.push(edge),
                None if vertex == last_vertex || self.evaluator.is_exhausted() => return None,
                None => roots.push(vertex),
            }
        }
        // A vertex that can have no lower neighbor is joined to a higher vertex of another component.
        let mut components = DisjointSets::new(vertex_count);
        let mut join_endpoints =
            |edge: &LabeledEdge| components.union((edge[0] - first_vertex) as usize, (edge[1] - first_vertex) as usize);
        edges.iter().for_each(|edge| _ = join_endpoints(edge));
        for root in roots {
            let mut candidates = (0..MAX_JOIN_ATTEMPTS).map_while(|_| {
                let target = root + 1 + self.rng.sample_log_uniform(last_vertex - root - 1);
                self.solve_edge(root, (root + 1, last_vertex), target)
            });
            edges.push(candidates.find(&mut join_endpoints)?);
        }
        Some(edges)
    }

    /// Extends `edges` to `edge_count` edges. Stops early after too many rejections.
    fn add_edges(
        &mut self,
        edges: &mut Vec<LabeledEdge>,
        edge_count: usize,
        last_vertex: i128,
        allows_duplicates: bool,
    ) {
        let normalize_edge = |[u, v]: LabeledEdge| (u.min(v), u.max(v));
        let missing_count = edge_count - edges.len();
        let mut seen_edges = HashSet::default();
        seen_edges.extend(edges.iter().copied().map(normalize_edge).filter(|_| missing_count > 0));
        for _ in 0..missing_count * 16 {
            if edges.len() == edge_count || self.evaluator.is_exhausted() {
                break;
            }
            let vertex = self.rng.sample_range((self.first_vertex + 1, last_vertex));
            let edge = self.sample_edge(vertex);
            edges.extend(edge.filter(|&edge| allows_duplicates || seen_edges.insert(normalize_edge(edge))));
        }
    }
}
