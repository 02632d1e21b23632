//! Styles based on random noise: scatter, open and caves.

use super::{Density, SeededRng};
use crate::{Cell, Grid};

pub fn generate_scatter(row_count: usize, col_count: usize, density: Density, rng: &mut SeededRng) -> Grid {
    Grid::from_fn(row_count, col_count, |_| rng.sample_bernoulli(density))
}

/// Walls are placed only where both coordinates are odd, so no two are adjacent.
pub fn generate_open(row_count: usize, col_count: usize, density: Density, rng: &mut SeededRng) -> Grid {
    Grid::from_fn(row_count, col_count, |Cell { row, col }| {
        row % 2 == 1 && col % 2 == 1 && rng.sample_bernoulli(density)
    })
}

pub fn generate_caves(row_count: usize, col_count: usize, density: Density, rng: &mut SeededRng) -> Grid {
    (0..3).fold(generate_scatter(row_count, col_count, density, rng), |grid, _| apply_majority_filter(&grid))
}

/// Sets each cell to the majority value of its 3×3 neighborhood. Out-of-range indices are clamped.
fn apply_majority_filter(grid: &Grid) -> Grid {
    let (row_count, col_count) = grid.dimensions();
    let get_row = |row: usize| &grid.walls()[row * col_count..][..col_count];
    let mut walls = Vec::with_capacity(grid.cell_count());
    let mut column_sums = vec![0; col_count + 2];
    for row in 0..row_count {
        let adjacent_rows = [row.saturating_sub(1), row, (row + 1).min(row_count - 1)].map(get_row);
        for (col, sum) in column_sums[1..=col_count].iter_mut().enumerate() {
            *sum = adjacent_rows.iter().map(|row_walls| u8::from(row_walls[col])).sum();
        }
        (column_sums[0], column_sums[col_count + 1]) = (column_sums[1], column_sums[col_count]);
        walls.extend(column_sums.windows(3).map(|sums| sums[0] + sums[1] + sums[2] >= 5));
    }
    Grid::new(row_count, col_count, walls)
}
