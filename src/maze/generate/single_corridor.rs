//! Styles with a single corridor: spiral and snake.

use super::{Density, SeededRng};
use crate::{Cell, Direction, Grid};

/// The corridor runs clockwise from the first cell, and turns where the next cell would be adjacent to it.
pub fn build_spiral(row_count: usize, col_count: usize) -> Grid {
    let mut current_cell = Cell::new(0, 0);
    let mut grid = Grid::from_fn(row_count, col_count, |cell| cell != current_cell);
    for (turn_count, direction) in Direction::ALL.into_iter().cycle().enumerate() {
        let segment_start = current_cell;
        while let Some(neighbor) = grid.get_neighbor(current_cell, direction)
            && grid.is_wall(neighbor)
            && grid.iter_free_neighbors(neighbor).count() == 1
        {
            grid.set_wall(neighbor, false);
            current_cell = neighbor;
        }
        // In a grid with one column, the first segment has length 0.
        if current_cell == segment_start && turn_count > 0 {
            break;
        }
    }
    grid
}

/// The corridor alternates direction on every second row, and always reaches the last row.
pub fn build_snake(row_count: usize, col_count: usize) -> Grid {
    Grid::from_fn(row_count, col_count, |Cell { row, col }| {
        // If `row_count` is even, the first wall is two rows thick.
        let pattern_row = row - usize::from(row_count.is_multiple_of(2) && row >= 2);
        let gap_col = if pattern_row % 4 == 1 { col_count - 1 } else { 0 };
        pattern_row % 2 == 1 && col != gap_col
    })
}

pub(super) fn generate_spiral(row_count: usize, col_count: usize, wall_density: Density, rng: &mut SeededRng) -> Grid {
    randomize_pattern(build_spiral, row_count, col_count, wall_density, rng)
}

pub(super) fn generate_snake(row_count: usize, col_count: usize, wall_density: Density, rng: &mut SeededRng) -> Grid {
    randomize_pattern(build_snake, row_count, col_count, wall_density, rng)
}

/// Builds the pattern in a random orientation, and retains each wall with probability `wall_density`.
fn randomize_pattern(
    build_pattern: fn(usize, usize) -> Grid,
    row_count: usize,
    col_count: usize,
    wall_density: Density,
    rng: &mut SeededRng,
) -> Grid {
    let grid = if rng.sample_one_in(2) {
        build_pattern(col_count, row_count).to_transposed()
    } else {
        build_pattern(row_count, col_count)
    };
    let grid = if rng.sample_one_in(2) { grid.to_mirrored() } else { grid };
    Grid::from_fn(row_count, col_count, |cell| grid.is_wall(cell) && rng.sample_bernoulli(wall_density))
}
