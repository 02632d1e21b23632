//! Properties of the trees and graphs in an input.

use super::collector::Priority::{Detail, Shape, Size};
use super::collector::{PropertyCollector, has_duplicate};
use crate::analysis::graphs::{Edge, Graph};
use crate::model;

/// Metrics from a breadth-first search of each component, with edges treated as undirected.
struct GraphMetrics {
    component_count: u64,
    has_isolated_vertex: bool,
    has_cycle: bool,
    has_self_loop: bool,
    has_parallel_edges: bool,
    root_degree: usize,
    max_degree: usize,
    edge_count: usize,
    /// The maximum distance in edges from the first vertex.
    depth: usize,
}

impl GraphMetrics {
    fn from_graph(Graph { first_vertex, last_vertex, edges }: &Graph) -> Self {
        // Vertices may far outnumber edges, so index only the endpoints and the first vertex.
        let mut vertices: Vec<_> = edges.iter().flat_map(|edge| edge.endpoints).chain([*first_vertex]).collect();
        vertices.sort_unstable();
        vertices.dedup();
        let mut neighbours = vec![Vec::new(); vertices.len()];
        for edge in edges {
            let [from, to] = edge.endpoints.map(|endpoint| vertices.partition_point(|&vertex| vertex < endpoint));
            neighbours[from].push(to);
            neighbours[to].push(from);
        }
        let (mut visited, mut depths) = (vec![false; vertices.len()], Vec::new());
        for start in 0..vertices.len() {
            if std::mem::replace(&mut visited[start], true) {
                continue;
            }
            let layers = std::iter::successors(Some(vec![start]), |layer| {
                let adjacent_vertices = layer.iter().flat_map(|&vertex| &neighbours[vertex]).copied();
                let next_layer = adjacent_vertices.filter(|&vertex| !std::mem::replace(&mut visited[vertex], true));
                Some(Vec::from_iter(next_layer)).filter(|layer| !layer.is_empty())
            });
            depths.push(layers.count() - 1);
        }
        let isolated_count = last_vertex.abs_diff(*first_vertex).saturating_sub(vertices.len() as u64 - 1);
        let pairs = edges.iter().map(|&Edge { endpoints: [u, v], .. }| (u.min(v), u.max(v)));
        Self {
            component_count: isolated_count + depths.len() as u64,
            has_isolated_vertex: isolated_count > 0 || neighbours[0].is_empty(),
            has_cycle: edges.len() + depths.len() > vertices.len(),
            has_self_loop: pairs.clone().any(|(u, v)| u == v),
            has_parallel_edges: has_duplicate(pairs),
            root_degree: neighbours[0].len(),
            max_degree: neighbours.iter().map(Vec::len).max().unwrap_or(0),
            edge_count: edges.len(),
            depth: depths[0],
        }
    }
}

type GraphPredicate<'a> = &'a dyn Fn(&GraphMetrics) -> bool;

impl PropertyCollector<'_> {
    pub fn collect_graph_properties(&mut self) {
        let (format, input) = (self.format, self.input);
        for definition in &self.roles.graphs {
            let graphs = (0..input.count_rows(definition.scope)).map(|row| definition.build_graph(format, input, row));
            let all_metrics: Vec<_> = graphs.flatten().map(|graph| GraphMetrics::from_graph(&graph)).collect();
            let is_tree = definition.has_shape(model::Shape::Tree);
            let noun = if is_tree { "tree" } else { "graph" };
            let mut add_property = |priority, is_possible: bool, predicate_text: &str, predicate: GraphPredicate| {
                if is_possible {
                    let is_satisfied = all_metrics.iter().any(predicate);
                    self.add_property(priority, format!("where the {noun} {predicate_text}"), is_satisfied);
                }
            };
            let may_be_disconnected = !is_tree && !definition.has_shape(model::Shape::Connected);
            let may_be_multigraph = !is_tree && !definition.has_shape(model::Shape::Simple);
            // An undirected cycle in a directed acyclic graph is not reported.
            let may_have_cycle = !is_tree && !definition.has_shape(model::Shape::Acyclic);

            add_property(Shape, is_tree, "is not a path", &|graph| graph.max_degree > 2);
            add_property(Shape, is_tree, "is a path", &|graph| graph.max_degree <= 2);
            add_property(Shape, is_tree, "is a star", &|graph| graph.max_degree == graph.edge_count);
            add_property(Shape, is_tree, "is not a star", &|graph| graph.max_degree < graph.edge_count);
            add_property(Shape, may_be_disconnected, "is not connected", &|graph| graph.component_count > 1);
            add_property(Shape, may_be_disconnected, "is connected", &|graph| graph.component_count == 1);
            add_property(Shape, may_be_disconnected, "has a vertex without edges", &|graph| graph.has_isolated_vertex);
            add_property(Shape, may_be_multigraph && may_have_cycle, "has a loop", &|graph| graph.has_self_loop);
            add_property(Shape, may_be_multigraph, "joins two vertices twice", &|graph| graph.has_parallel_edges);
            add_property(Shape, may_have_cycle, "has a cycle", &|graph| graph.has_cycle);
            add_property(Detail, may_have_cycle, "has no cycle", &|graph| !graph.has_cycle);
            add_property(Detail, true, "branches at its first vertex", &|graph| graph.root_degree > 1);
            add_property(Detail, is_tree, "has its first vertex as a leaf", &|graph| graph.root_degree == 1);
            for (threshold, label) in [(3, "3"), (10, "10"), (100, "100"), (990, "990"), (10_000, "10,000")] {
                let depth_text = format!("is over {label} edges deep");
                add_property(Size, true, &depth_text, &|graph| graph.depth > threshold);
                let degree_text = format!("has over {label} edges at one vertex");
                add_property(Size, true, &degree_text, &|graph| graph.max_degree > threshold);
            }
        }
    }
}
