//! Compares path enumeration, counting and walks with brute force and published values.

use maze::count::{self, LimitExceeded};
use maze::paths::PathEnumerator;
use maze::walk::{Walk, WalkMethod};
use maze::{Cell, Direction, Grid, Maze, Rules, format, oracle};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::judge;

pub fn create_corner_maze(grid: Grid) -> Maze {
    Maze { start: Cell::new(0, 0), target: Cell::new(grid.row_count() - 1, grid.col_count() - 1), grid }
}

pub fn create_open_maze(row_count: usize, col_count: usize) -> Maze {
    create_corner_maze(Grid::from_fn(row_count, col_count, |_| false))
}

/// Endpoints may be walls. Mazes above 25 cells use a higher wall density to bound the brute-force time.
fn generate_random_mazes(seed: u64, max_side: usize) -> impl Iterator<Item = Maze> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    std::iter::repeat_with(move || {
        let [row_count, col_count] = [(); 2].map(|()| rng.random_range(1..=max_side));
        let density = rng.random_range(if row_count * col_count > 25 { 0.28..0.4 } else { 0.0..0.3 });
        let grid = Grid::from_fn(row_count, col_count, |_| rng.random_bool(density));
        let [start, target] =
            [(); 2].map(|()| Cell::new(rng.random_range(0..row_count), rng.random_range(0..col_count)));
        Maze { grid, start, target }
    })
}

/// Appends every simple path to `paths`, using the book's exhaustive DFS.
fn enumerate_all_paths(maze: &Maze, cells: &mut Vec<Cell>, moves: &str, paths: &mut Vec<String>) {
    let current_cell = cells[cells.len() - 1];
    if current_cell == maze.target {
        return paths.push(moves.to_owned());
    }
    for (direction, move_char) in Direction::ALL.into_iter().zip("RDLU".chars()) {
        if let Some(neighbor) =
            maze.grid.get_free_neighbor(current_cell, direction).filter(|neighbor| !cells.contains(neighbor))
        {
            cells.push(neighbor);
            enumerate_all_paths(maze, cells, &format!("{moves}{move_char}"), paths);
            cells.pop();
        }
    }
}

fn collect_paths(mut enumerator: PathEnumerator) -> Vec<String> {
    std::iter::from_fn(|| enumerator.next_path().map(str::to_owned)).collect()
}

#[test]
fn paths_and_counts_match_brute_force() {
    for maze in generate_random_mazes(1, 7).take(1500) {
        let mut expected = Vec::new();
        enumerate_all_paths(&maze, &mut vec![maze.start], "", &mut expected);
        assert_eq!(collect_paths(PathEnumerator::for_simple_paths(&maze)), expected, "{maze:?}");
        assert_eq!(count::count_simple_paths(&maze), Ok(expected.len().into()), "{maze:?}");

        let min_length = expected.iter().map(String::len).min();
        expected.retain(|path| Some(path.len()) == min_length);
        assert_eq!(collect_paths(PathEnumerator::for_shortest_paths(&maze)), expected, "{maze:?}");
        assert_eq!(count::count_shortest_paths(&maze), expected.len().into(), "{maze:?}");
    }
}

/// Transposing changes the sweep order. Sides up to 24 are large enough to trigger the beam search.
#[test]
fn count_is_invariant_under_reversal_and_transposition() {
    let transpose_cell = |cell: Cell| Cell::new(cell.col, cell.row);
    for maze in generate_random_mazes(2, 24).take(300) {
        let Maze { grid, start, target } = &maze;
        if !grid.is_wall(*start) && !grid.is_wall(*target) {
            let grid = Grid::from_fn(grid.col_count(), grid.row_count(), |cell| grid.is_wall(transpose_cell(cell)));
            let transposed_maze = Maze { grid, start: transpose_cell(*target), target: transpose_cell(*start) };
            assert_eq!(
                count::count_simple_paths(&maze).unwrap(),
                count::count_simple_paths(&transposed_maze).unwrap(),
                "{maze:?}"
            );
        }
    }
}

#[test]
fn open_grids_match_oeis_a007764() {
    let expected_counts = "1 2 12 184 8512 1262816 575780564 789360053252 3266598486981642 \
        41044208702632496804 1568758030464750013214100 182413291514248049241470885236 \
        64528039343270018963357185158482118 69450664761521361664274701548907358996488";
    for (side, expected_count) in (1..).zip(expected_counts.split(' ')) {
        assert_eq!(count::count_simple_paths(&create_open_maze(side, side)).unwrap().to_string(), expected_count);
    }
}

#[test]
fn count_exceeds_128_bits() {
    let is_center_wall = |cell: Cell| cell.row == 1 && cell.col % 4 == 1;
    let is_connector_wall = |cell: Cell| cell.row != 1 && cell.col % 4 == 3;
    let grid = Grid::from_fn(3, 4 * 150 - 1, |cell| is_center_wall(cell) || is_connector_wall(cell));
    let maze = Maze { start: Cell::new(1, 0), target: Cell::new(1, grid.col_count() - 1), grid };
    for path_count in [count::count_simple_paths(&maze).unwrap(), count::count_shortest_paths(&maze)] {
        assert_eq!(format!("{path_count:b}"), format!("1{}", "0".repeat(150)));
    }
}

/// Without contraction, the 30 corridors that cross the middle column exceed the sweep's frontier limit.
#[test]
fn counts_paths_through_parallel_corridors() {
    let get_ring_index = |Cell { row, col }| row.min(col).min(60 - row).min(60 - col);
    let is_middle_row = |cell: Cell| cell.row == 30;
    let grid = Grid::from_fn(61, 61, |cell| get_ring_index(cell) % 2 == 1 && !is_middle_row(cell));
    let maze = Maze { grid, start: Cell::new(30, 0), target: Cell::new(30, 60) };
    // Two paths around each of the 15 rings, plus the straight path through the center.
    assert_eq!(count::count_simple_paths(&maze), Ok(31u8.into()));
}

#[test]
fn count_stops_at_time_limit() {
    assert_eq!(count::count_simple_paths(&create_open_maze(12, 1000)), Err(LimitExceeded::Time));
}

#[test]
fn walks_and_judge_match_oracle() {
    for maze in generate_random_mazes(3, 50).take(300) {
        for method in [WalkMethod::Recursive, WalkMethod::Stack] {
            let mut walk = Walk::new(&maze, method);
            walk.by_ref().for_each(drop);
            assert_eq!(walk.has_reached_target(), oracle::find_shortest_distance(&maze).is_some(), "{maze:?}");
        }
        let answer = judge::source::solve(&format::serialize_maze(&maze)[..]);
        assert_eq!(answer, Ok(Rules::default().compute_answer(&maze)), "{maze:?}");
    }
}
