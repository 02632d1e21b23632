//! Obstacle mazes: a snake whose corridor is wide enough to contain scattered walls.
//!
//! The shortest path passes hundreds of consecutive branch points, in every direction and at every distance from the
//! endpoints. This triggers rare search errors, and no later branch can compensate for one.

use super::SuiteBuilder;
use crate::generate::endpoints::place_farthest_endpoints;
use crate::generate::{Density, SeededRng, connectivity};
use crate::{Cell, Grid, Maze};

const SEED: u64 = 1;
/// The 2 of 150 RNG streams whose mazes detected the most incorrect solutions.
const RNG_STREAMS: [u64; 2] = [60, 123];
const CORRIDOR_WIDTH: usize = 6;

pub fn add_cases(suite: &mut SuiteBuilder, side_length: usize) {
    if side_length > 2 * CORRIDOR_WIDTH {
        let description = "A long course with walls strewn along it: each of its many choices must be right";
        suite.add_case(description, generate_obstacle_maze(side_length, RNG_STREAMS[0]));
        suite.add_case(description, generate_obstacle_maze(side_length, RNG_STREAMS[1]).to_transposed().to_reversed());
    }
}

fn generate_obstacle_maze(side_length: usize, stream: u64) -> Maze {
    let rng = &mut SeededRng::new(SEED, stream);
    let grid = Grid::from_fn(side_length, side_length, |Cell { row, col }| match row % (2 * CORRIDOR_WIDTH + 2) {
        CORRIDOR_WIDTH => col < side_length - CORRIDOR_WIDTH,
        row_offset if row_offset == 2 * CORRIDOR_WIDTH + 1 => col >= CORRIDOR_WIDTH,
        _ => rng.sample_bernoulli(Density::from_percent(18)),
    });
    let mut maze = Maze { grid, start: Cell::new(0, 0), target: Cell::new(side_length - 2, side_length - 1) };
    connectivity::connect_endpoints(&mut maze, rng);
    place_farthest_endpoints(maze.grid, maze.start)
}
