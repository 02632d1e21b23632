//! Selects the order in which a graph's vertices are swept.
//!
//! The frontier is the set of unswept vertices adjacent to swept ones. Each additional frontier vertex nearly triples
//! the cost, so the order dominates the running time. Row-major order is best for a grid without walls; for a maze of
//! corridors, a beam search finds much narrower frontiers.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use arrayvec::ArrayVec;
use foldhash::quality::FixedState;

use super::graph::Graph;
use super::sweep::MAX_FRONTIER_WIDTH;

/// The maximum number of frontiers that the widest beam search expands, in about 1 second.
const MAX_BEAM_EXPANSIONS: usize = 600_000;
/// The minimum ratio of estimated sweep states to frontier expansions at which a beam search runs.
const MIN_STATES_PER_EXPANSION: f64 = 1000.0;

pub struct VertexOrder {
    pub steps: Vec<SweepStep>,
}

pub struct SweepStep {
    pub vertex: usize,
    /// The estimated state count after `vertex` is swept.
    pub estimated_states: f64,
}

impl VertexOrder {
    /// Returns `None` if every candidate order exceeds `MAX_FRONTIER_WIDTH`.
    ///
    /// `total_vertex_count` is the sum over all graphs of the maze, which share one search budget.
    pub fn find_cheapest(graph: &Graph, total_vertex_count: usize) -> Option<Self> {
        let row_major: Vec<_> = (0..graph.cells.len()).collect();
        let mut column_major = row_major.clone();
        column_major.sort_by_key(|&vertex| graph.cells[vertex].col);
        let reverse_order = |order: &[usize]| order.iter().rev().copied().collect();
        let scan_orders = [reverse_order(&row_major), reverse_order(&column_major), column_major, row_major];

        let estimate_cost = |order: &Option<Self>| order.as_ref().map_or(f64::INFINITY, Self::estimate_work);
        let select_cheaper = |a, b| if estimate_cost(&a) < estimate_cost(&b) { a } else { b };
        let mut best_order =
            scan_orders.map(|order| Self::from_vertices(graph, order)).into_iter().fold(None, select_cheaper);
        let max_beam_width = MAX_BEAM_EXPANSIONS.div_ceil(total_vertex_count);
        for beam_width in (0..).map(|exponent| 1 << (2 * exponent)).take_while(|&width| width <= max_beam_width) {
            if (beam_width * graph.cells.len()) as f64 * MIN_STATES_PER_EXPANSION > estimate_cost(&best_order) {
                break;
            }
            let beam_order = run_beam_search(graph, beam_width).and_then(|order| Self::from_vertices(graph, order));
            best_order = select_cheaper(best_order, beam_order);
        }
        best_order
    }

    fn from_vertices(graph: &Graph, vertices: Vec<usize>) -> Option<Self> {
        let mut frontier = Frontier::default();
        let steps = vertices.into_iter().map(|vertex| {
            frontier.sweep_vertex(graph, vertex);
            Some(SweepStep { vertex, estimated_states: frontier.estimate_states()? })
        });
        Some(Self { steps: steps.collect::<Option<_>>()? })
    }

    pub fn estimate_work(&self) -> f64 {
        self.steps.iter().map(|step| step.estimated_states).sum()
    }

    /// Returns the suffix maxima of `estimated_states`.
    pub fn compute_remaining_peaks(&self) -> Vec<f64> {
        let mut peaks: Vec<_> = self.steps.iter().map(|step| step.estimated_states).collect();
        for index in (1..peaks.len()).rev() {
            peaks[index - 1] = peaks[index - 1].max(peaks[index]);
        }
        peaks
    }
}

#[derive(Clone, Default)]
struct Frontier {
    /// Each vertex, with a bitmask of its edges to swept vertices.
    vertices: ArrayVec<(u32, u8), { MAX_FRONTIER_WIDTH + 4 }>,
    endpoint_count: usize,
}

impl Frontier {
    fn sweep_vertex(&mut self, graph: &Graph, vertex: usize) {
        let frontier_index = self.find_or_insert(graph, vertex);
        let (_, swept_edge_mask) = self.vertices.swap_remove(frontier_index);
        for (index, edge) in graph.edges[vertex].iter().enumerate() {
            if swept_edge_mask >> index & 1 == 0 {
                let reverse_edge_index =
                    graph.edges[edge.destination].iter().take_while(|edge| edge.destination != vertex).count();
                let frontier_index = self.find_or_insert(graph, edge.destination);
                self.vertices[frontier_index].1 |= 1 << reverse_edge_index;
            }
        }
    }

    /// Returns the index of `vertex`, inserting it if it is absent.
    fn find_or_insert(&mut self, graph: &Graph, vertex: usize) -> usize {
        self.vertices.iter().position(|&(other_vertex, _)| other_vertex as usize == vertex).unwrap_or_else(|| {
            self.endpoint_count += usize::from(graph.endpoints.contains(&vertex));
            self.vertices.push((vertex as u32, 0));
            self.vertices.len() - 1
        })
    }

    /// Returns an approximate upper bound on the state count, or `None` if the width exceeds `MAX_FRONTIER_WIDTH`.
    fn estimate_states(&self) -> Option<f64> {
        let corner_count = self.vertices.iter().filter(|(_, edge_mask)| edge_mask.count_ones() > 1).count();
        Some(STATE_ESTIMATES.get(self.vertices.len())?[corner_count][self.endpoint_count])
    }
}

/// State count estimates, indexed by frontier width, corner count and endpoint count.
///
/// Path fragments cannot cross, so they pair the frontier vertices like balanced parentheses, which the Motzkin numbers
/// count. A fragment from an endpoint can end at any vertex. A corner (a vertex with two swept neighbors) can also be
/// interior to a fragment.
static STATE_ESTIMATES: LazyLock<Vec<Vec<[f64; 3]>>> = LazyLock::new(|| {
    let mut motzkin_numbers = vec![1.0, 1.0];
    let mut table = vec![vec![[1.0; 3]]];
    for width in 1..=MAX_FRONTIER_WIDTH {
        let (n, current_motzkin, previous_motzkin) = (width as f64, motzkin_numbers[width], motzkin_numbers[width - 1]);
        motzkin_numbers.push(((2.0 * n + 3.0) * current_motzkin + 3.0 * n * previous_motzkin) / (n + 3.0));
        let two_endpoint_states = n * (n - 1.0) / 2.0 * motzkin_numbers[width.saturating_sub(2)];
        let mut row = vec![[current_motzkin, n * previous_motzkin, two_endpoint_states.max(1.0)]];
        for (corner_count, narrower_estimates) in table[width - 1].iter().enumerate() {
            row.push([0, 1, 2].map(|index| row[corner_count][index] + narrower_estimates[index]));
        }
        table.push(row);
    }
    table
});

/// A partial vertex order in the beam.
#[derive(Clone, Default)]
struct Candidate {
    frontier: Frontier,
    estimated_states: f64,
    estimated_work: f64,
    /// A hash of the set of swept vertices.
    swept_set_hash: u64,
    /// The last swept vertex, and the index of the parent candidate in the previous level.
    predecessor: (usize, usize),
}

/// Extends `beam_width` partial orders by one vertex per level, and retains those with the cheapest frontiers.
fn run_beam_search(graph: &Graph, beam_width: usize) -> Option<Vec<usize>> {
    let vertex_count = graph.cells.len();
    let extend_candidate = |candidate: &Candidate, index: usize, vertex: usize| {
        let mut frontier = candidate.frontier.clone();
        frontier.sweep_vertex(graph, vertex);
        let estimated_states = frontier.estimate_states()?;
        let swept_set_hash = candidate.swept_set_hash ^ FixedState::default().hash_one(vertex);
        let estimated_work = candidate.estimated_work + estimated_states;
        Some(Candidate { frontier, estimated_states, estimated_work, swept_set_hash, predecessor: (vertex, index) })
    };

    let start_vertices = (0..vertex_count).step_by(vertex_count.div_ceil(beam_width));
    let mut candidates: Vec<_> =
        start_vertices.flat_map(|start_vertex| extend_candidate(&Candidate::default(), 0, start_vertex)).collect();
    let mut levels = Vec::new();
    loop {
        levels.push(candidates.iter().map(|candidate| candidate.predecessor).collect::<Vec<_>>());
        if levels.len() == vertex_count {
            break;
        }
        let mut successors = Vec::new();
        for (index, candidate) in candidates.iter().enumerate() {
            let vertices = candidate.frontier.vertices.iter();
            successors.extend(vertices.flat_map(|&(vertex, _)| extend_candidate(candidate, index, vertex as usize)));
        }
        candidates = select_cheapest(&successors, beam_width);
        candidates.first()?;
    }

    let mut index = 0;
    let mut order = vec![0; vertex_count];
    for (vertex, level) in order.iter_mut().zip(&levels).rev() {
        (*vertex, index) = level[index];
    }
    Some(order)
}

/// Returns at most `beam_width` candidates, with distinct sets of swept vertices.
fn select_cheapest(candidates: &[Candidate], beam_width: usize) -> Vec<Candidate> {
    let mut ranking: Vec<_> = candidates.iter().collect();
    // Positive floats have the same order as their bit patterns.
    ranking.sort_by_cached_key(|candidate| (candidate.estimated_states.to_bits(), candidate.estimated_work.to_bits()));
    let mut seen_hashes = foldhash::HashSet::default();
    let distinct_candidates = ranking.into_iter().filter(|candidate| seen_hashes.insert(candidate.swept_set_hash));
    distinct_candidates.take(beam_width).cloned().collect()
}
