//! Counts paths exactly, without enumerating them.
//!
//! Counting simple paths takes exponential time in general, so the problem is reduced first:
//!
//! 1. `blocks` removes the cells that no simple path can visit, and splits the graph at articulation points.
//! 2. `graph` applies series and parallel reductions to each block, which yields weighted edges.
//! 3. `order` searches for a vertex order with a narrow frontier, and estimates its cost.
//! 4. `sweep` processes the vertices in that order, with one count per connectivity state of the frontier.
//!
//! The cost is then exponential only in the frontier width.

mod blocks;
mod graph;
mod order;
mod sweep;

use dashu_int::UBig;

use crate::oracle::DistanceMap;
use crate::{Cell, Maze};
use graph::Graph;
use order::VertexOrder;
use sweep::{CountMap, Sweep};
pub use sweep::{LimitExceeded, MEMORY_LIMIT};

/// The maximum number of state transitions, equivalent to 1 to 2 minutes of CPU time.
const WORK_LIMIT: f64 = 3e9;
/// The transition count (a few seconds) before an estimate can abort counting, since estimates are often too high.
const MIN_WORK_BEFORE_ABORT: f64 = 2.5e7;

/// Returns the number of simple paths from the start to the target.
pub fn count_simple_paths(maze: &Maze) -> Result<UBig, LimitExceeded> {
    let Some(blocks) = blocks::find_blocks_between_endpoints(maze) else { return Ok(UBig::ZERO) };
    let graphs: Vec<_> = blocks.into_iter().map(Graph::contract_degree_two_vertices).collect();
    let total_vertex_count = graphs.iter().map(|graph| graph.cells.len()).sum();
    let plans = graphs.iter().map(|graph| Some((VertexOrder::find_cheapest(graph, total_vertex_count)?, graph)));
    let mut plans: Vec<_> = plans.collect::<Option<_>>().ok_or(LimitExceeded::Memory)?;
    // The most expensive block is processed first, so that `LimitExceeded` is returned early.
    plans.sort_by(|(a, _), (b, _)| b.estimate_work().total_cmp(&a.estimate_work()));

    let mut remaining_work: f64 =
        plans.iter().map(|(order, graph)| order.estimate_work() * estimate_cost_per_state(graph)).sum();
    let mut completed_work = 0.0;
    let mut product = UBig::ONE;
    for (order, graph) in &plans {
        let cost_per_state = estimate_cost_per_state(graph);
        let mut sweep = Sweep::new(graph);
        for (step, remaining_peak) in order.steps.iter().zip(order.compute_remaining_peaks()) {
            if completed_work > MIN_WORK_BEFORE_ABORT && !sweep.has_capacity_for(remaining_peak) {
                return Err(LimitExceeded::Memory);
            }
            if completed_work > MIN_WORK_BEFORE_ABORT && remaining_work > WORK_LIMIT {
                return Err(LimitExceeded::Time);
            }
            completed_work += sweep.process_vertex(step.vertex)? as f64 * cost_per_state;
            remaining_work -= step.estimated_states * cost_per_state;
        }
        product *= sweep.path_count;
    }
    Ok(product)
}

/// Returns the relative cost of one state transition: 1, plus a term for big-integer arithmetic.
fn estimate_cost_per_state(graph: &Graph) -> f64 {
    1.0 + graph.estimate_count_bytes() as f64 / 64.0
}

/// Returns the number of shortest paths from the start to the target.
pub fn count_shortest_paths(maze: &Maze) -> UBig {
    let distances = DistanceMap::from_origin(&maze.grid, maze.start);
    let Some(target_distance) = distances.get_distance(maze.target) else { return UBig::ZERO };
    let mut layer_counts = CountMap::<Cell>::from_iter([(maze.start, UBig::ONE)]);
    for distance in 1..=target_distance {
        for (cell, path_count) in std::mem::take(&mut layer_counts) {
            for neighbor in maze.grid.iter_free_neighbors(cell) {
                if distances.get_distance(neighbor) == Some(distance) {
                    *layer_counts.entry(neighbor).or_default() += &path_count;
                }
            }
        }
    }
    layer_counts.swap_remove(&maze.target).unwrap_or_default()
}
