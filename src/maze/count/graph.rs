//! A block as a weighted graph: an edge's `multiplicity` is the number of paths that it represents.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use crate::{Cell, Grid};

pub struct Edge {
    pub destination: usize,
    pub multiplicity: UBig,
}

/// Vertices are indexed in row-major order and have degree at most 4.
pub struct Graph {
    pub cells: Vec<Cell>,
    pub edges: Vec<Vec<Edge>>,
    pub endpoints: [usize; 2],
}

impl Graph {
    /// `cells` must contain both `endpoints`.
    pub fn from_cells(grid: &Grid, mut cells: Vec<Cell>, endpoints: [Cell; 2]) -> Self {
        cells.sort_unstable();
        let collect_edges = |&cell| {
            let vertices = grid.iter_free_neighbors(cell).flat_map(|neighbor| cells.binary_search(&neighbor));
            vertices.map(|destination| Edge { destination, multiplicity: UBig::ONE }).collect()
        };
        let edges = cells.iter().map(collect_edges).collect();
        Self { endpoints: endpoints.map(|endpoint| cells.partition_point(|&cell| cell < endpoint)), cells, edges }
    }

    /// Replaces each vertex of degree 2 with an edge, until only junctions and endpoints remain.
    pub fn contract_degree_two_vertices(mut self) -> Self {
        let mut worklist: Vec<_> = (0..self.cells.len()).collect();
        while let Some(vertex) = worklist.pop() {
            if self.edges[vertex].len() == 2 && !self.endpoints.contains(&vertex) {
                let edges = std::mem::take(&mut self.edges[vertex]);
                let multiplicity = &edges[0].multiplicity * &edges[1].multiplicity;
                let [source, sink] = [edges[0].destination, edges[1].destination];
                self.replace_edge(source, vertex, Edge { destination: sink, multiplicity: multiplicity.clone() });
                self.replace_edge(sink, vertex, Edge { destination: source, multiplicity });
                worklist.extend([source, sink]);
            }
        }
        self.remove_isolated_vertices()
    }

    /// Parallel edges are merged by adding their multiplicities, since a simple path uses at most one of them.
    fn replace_edge(&mut self, source: usize, removed_vertex: usize, new_edge: Edge) {
        let edges = &mut self.edges[source];
        edges.retain(|edge| edge.destination != removed_vertex);
        match edges.iter_mut().find(|edge| edge.destination == new_edge.destination) {
            Some(parallel_edge) => parallel_edge.multiplicity += new_edge.multiplicity,
            None => edges.push(new_edge),
        }
    }

    fn remove_isolated_vertices(mut self) -> Self {
        let (mut cells, mut new_indices) = (Vec::new(), Vec::new());
        for (&cell, edges) in self.cells.iter().zip(&self.edges) {
            new_indices.push(cells.len());
            cells.extend((!edges.is_empty()).then_some(cell));
        }
        self.edges.retain(|edges| !edges.is_empty());
        self.edges.iter_mut().flatten().for_each(|edge| edge.destination = new_indices[edge.destination]);
        Self { cells, edges: self.edges, endpoints: self.endpoints.map(|endpoint| new_indices[endpoint]) }
    }

    /// Returns an upper bound on the byte length of a path count: each cycle at most doubles the count, and each edge
    /// multiplies it by `multiplicity`.
    pub fn estimate_count_bytes(&self) -> usize {
        let count_bits = |edge: &Edge| 1 + (&edge.multiplicity - UBig::ONE).bit_len();
        let edge_bits = self.edges.iter().flatten().map(count_bits).sum::<usize>() / 2;
        (edge_bits + 2 - self.cells.len()).div_ceil(8)
    }
}
