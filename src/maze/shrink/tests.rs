use std::collections::{BTreeSet, VecDeque};

use super::*;
use crate::stress::StressGenerator;
use crate::{Direction, features};

fn sample_mazes(rules: &Rules) -> impl Iterator<Item = Maze> + use<> {
    let generator = StressGenerator::new(1, rules, None, None);
    (0..600).step_by(3).map(move |index| generator.generate_maze(index))
}

fn minimize_maze(mut maze: Maze, rules: &Rules, is_failing: impl Fn(&Maze) -> bool) -> Maze {
    while let Some(candidate) = generate_shrink_candidates(maze.clone(), rules).find(&is_failing) {
        maze = candidate;
    }
    maze
}

/// Minimizes every sampled maze that satisfies `is_failing`, and returns the distinct dimensions.
fn collect_minimal_dimensions(is_failing: impl Fn(&Maze) -> bool) -> Vec<(usize, usize)> {
    let rules = Rules::default();
    let minimal_mazes = sample_mazes(&rules).filter(&is_failing).map(|maze| minimize_maze(maze, &rules, &is_failing));
    BTreeSet::from_iter(minimal_mazes.map(|maze| maze.grid.dimensions())).into_iter().collect()
}

/// Returns whether a BFS restricted to `directions` and to `col_count` columns computes the wrong distance.
fn is_wrong_answer(maze: &Maze, directions: &[Direction], col_count: usize) -> bool {
    let is_wall = |cell: Cell| cell.col < maze.grid.col_count() && maze.grid.is_wall(cell);
    let mut unvisited_grid = crate::Grid::from_fn(maze.grid.row_count(), col_count, is_wall);
    let mut queue = VecDeque::from([(maze.start, 0)]);
    while let Some((current_cell, distance)) = queue.pop_front() {
        if current_cell == maze.target {
            return Some(distance) != oracle::find_shortest_distance(maze);
        }
        for &direction in directions {
            if let Some(neighbor) = unvisited_grid.get_free_neighbor(current_cell, direction) {
                unvisited_grid.set_wall(neighbor, true);
                queue.push_back((neighbor, distance + 1));
            }
        }
    }
    true
}

/// The sort key that the module documentation specifies.
fn get_size_key(maze: &Maze) -> impl Ord + use<> {
    let grid = &maze.grid;
    let iter_walls = || grid.iter_cells().filter(|&cell| grid.is_wall(cell));
    let wall_perimeter: usize = iter_walls().map(|wall| grid.iter_free_neighbors(wall).count()).sum();
    let path_length = oracle::find_shortest_distance(maze).unwrap_or(usize::MAX);
    (grid.cell_count(), path_length, wall_perimeter, iter_walls().count(), maze.start, maze.target)
}

#[test]
fn every_candidate_is_valid_and_strictly_smaller() {
    for no_path_output in [None, Some("No Way!".to_owned())] {
        let rules = Rules { max_side: 14, no_path_output };
        for maze in sample_mazes(&rules) {
            let original_size = get_size_key(&maze);
            for candidate in generate_shrink_candidates(maze.clone(), &rules) {
                assert!(get_size_key(&candidate) < original_size, "{maze:?} to {candidate:?}");
                assert!(candidate.has_free_endpoints());
                assert!(rules.no_path_output.is_some() || oracle::find_shortest_distance(&candidate).is_some());
            }
        }
    }
}

#[test]
fn invalid_maze_yields_valid_candidates() {
    let mut maze = parse_diagram("S#.. ##.. ...T");
    maze.grid.set_wall(maze.target, true);
    let candidates: Vec<_> = generate_shrink_candidates(maze, &Rules::default()).collect();
    assert!(candidates.len() > MINIMAL_MAZES.len());
    assert!(candidates.iter().all(|maze| maze.has_free_endpoints() && oracle::find_shortest_distance(maze).is_some()));
}

#[test]
fn common_bugs_shrink_to_minimal_dimensions() {
    let assumes_square = |maze: &Maze| is_wrong_answer(maze, &Direction::ALL, maze.grid.row_count());
    assert_eq!(collect_minimal_dimensions(assumes_square), [(1, 2)]);
    let omits_up = |maze: &Maze| is_wrong_answer(maze, &Direction::ALL[..3], maze.grid.col_count());
    assert_eq!(collect_minimal_dimensions(omits_up), [(2, 1)]);
    assert_eq!(collect_minimal_dimensions(|maze| maze.start == maze.target), [(1, 1)]);
}

#[test]
fn bugs_that_require_walls_or_cycles_shrink_to_minimal_dimensions() {
    let has_detour =
        |maze: &Maze| oracle::find_shortest_distance(maze) > Some(maze.start.manhattan_distance(maze.target));
    assert_eq!(collect_minimal_dimensions(has_detour), [(2, 3), (3, 2)]);
    assert_eq!(collect_minimal_dimensions(|maze| features::count_cycles(maze) > 0), [(2, 2)]);
}

#[test]
fn unsolvable_maze_stays_unsolvable_if_rules_allow() {
    let rules = Rules { no_path_output: Some("-1".into()), ..Rules::default() };
    let is_unsolvable = |maze: &Maze| oracle::find_shortest_distance(maze).is_none();
    let maze = minimize_maze(parse_diagram("S..#.. ..#... .#...T"), &rules, is_unsolvable);
    assert!(maze.grid.cell_count() <= 4, "{maze:?}");
}
