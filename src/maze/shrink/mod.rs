//! Shrink candidates, for minimizing a maze on which a solution fails.
//!
//! Mazes are ordered lexicographically by cell count, path length, wall perimeter, wall count and endpoint positions.
//! Each key is a non-negative integer, so shrinking terminates.

mod crop;
mod walls;

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::iter::successors;

use crate::generate::{SeededRng, connectivity};
use crate::suite::parse_diagram;
use crate::{Cell, Maze, Rules, oracle};

/// Fixed candidates, because cropping cannot transpose a maze, although one bug may affect both orientations.
const MINIMAL_MAZES: [&str; 5] = ["X", "ST", "TS", "S T", "T S"];

/// Returns a lazy iterator over valid, strictly smaller mazes, with the largest reduction first.
pub fn generate_shrink_candidates(mut maze: Maze, rules: &Rules) -> impl Iterator<Item = Maze> + Send + use<> {
    let requires_path = rules.no_path_output.is_none() || oracle::find_shortest_distance(&maze).is_some();
    repair_maze(&mut maze, requires_path);
    let path = oracle::find_shortest_path(&maze).unwrap_or_else(|| vec![maze.start, maze.target]);

    let cell_count = maze.grid.cell_count();
    let minimal_mazes =
        MINIMAL_MAZES.into_iter().map(parse_diagram).filter(move |candidate| candidate.grid.cell_count() < cell_count);
    let cropped = crop::generate_crop_candidates(maze.clone(), &path).map(move |mut cropped| {
        repair_maze(&mut cropped, requires_path);
        cropped
    });
    // Repeated rows or columns produce duplicate candidates, and each candidate costs the caller one run.
    let mut seen_hashes = HashSet::new();
    let is_new = move |maze: &Maze| seen_hashes.insert(BuildHasherDefault::<DefaultHasher>::default().hash_one(maze));
    let candidates = minimal_mazes.chain(cropped).chain(generate_endpoint_candidates(maze.clone(), &path));
    candidates.filter(is_new).chain(walls::generate_wall_candidates(maze, &path))
}

fn repair_maze(maze: &mut Maze, requires_path: bool) {
    maze.grid.set_wall(maze.start, false);
    maze.grid.set_wall(maze.target, false);
    if requires_path {
        connectivity::connect_endpoints(maze, &mut SeededRng::new(0, 0));
    }
}

/// Moves one endpoint along `path`, then one or both by one step, then swaps them.
fn generate_endpoint_candidates(maze: Maze, path: &[Cell]) -> impl Iterator<Item = Maze> + use<> {
    let Maze { grid, start, target } = maze;
    let last_index = path.len() - 1;
    let mut endpoint_pairs: Vec<_> = iter_halvings(last_index)
        .flat_map(|offset| [(path[offset], target), (start, path[last_index - offset])])
        .collect();
    let list_neighborhood = |cell| grid.iter_free_neighbors(cell).chain([cell]);
    for start in list_neighborhood(start) {
        endpoint_pairs.extend(list_neighborhood(target).map(|target| (start, target)));
    }
    endpoint_pairs.push((target, start));

    let get_size_key =
        |maze: &Maze| (oracle::find_shortest_distance(maze).unwrap_or(usize::MAX), maze.start, maze.target);
    let original_size = get_size_key(&Maze { grid: grid.clone(), start, target });
    let candidates = endpoint_pairs.into_iter().map(move |(start, target)| Maze { grid: grid.clone(), start, target });
    candidates.filter(move |maze| get_size_key(maze) < original_size)
}

/// Yields `initial_size`, then halves it repeatedly, rounding up, down to 1.
fn iter_halvings(initial_size: usize) -> impl Iterator<Item = usize> {
    successors((initial_size > 0).then_some(initial_size), |&size| (size > 1).then(|| size.div_ceil(2)))
}

#[cfg(test)]
mod tests;
