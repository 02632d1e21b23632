//! Corridors of width 1 between junctions, which are the cells with two even coordinates.

use super::{Density, SeededRng};
use crate::{Cell, Direction, Grid};

pub const DEFAULT_DEPTH_BIAS: Density = Density::from_percent(90);

/// Exactly one simple path connects any two free cells.
pub fn generate_spanning_tree(row_count: usize, col_count: usize, depth_bias: Density, rng: &mut SeededRng) -> Grid {
    let tree = grow_spanning_tree(row_count, col_count, depth_bias, rng);
    expand_to_size(&tree, row_count, col_count, rng)
}

pub fn generate_with_cycles(row_count: usize, col_count: usize, wall_density: Density, rng: &mut SeededRng) -> Grid {
    let tree = grow_spanning_tree(row_count, col_count, DEFAULT_DEPTH_BIAS, rng);
    let grid = Grid::from_fn(tree.row_count(), tree.col_count(), |cell| {
        let separates_junctions = cell.row % 2 != cell.col % 2;
        tree.is_wall(cell) && (!separates_junctions || rng.sample_bernoulli(wall_density))
    });
    expand_to_size(&grid, row_count, col_count, rng)
}

/// The growing tree algorithm: extends the newest active cell with probability `depth_bias`, otherwise a random one,
/// until all junctions are connected.
fn grow_spanning_tree(row_count: usize, col_count: usize, depth_bias: Density, rng: &mut SeededRng) -> Grid {
    // Round down to odd side lengths, which have a junction at their first and last index.
    let (row_count, col_count) = ((row_count - 1) | 1, (col_count - 1) | 1);
    let mut grid = Grid::from_fn(row_count, col_count, |_| true);
    let root = Cell::new(rng.sample_below(row_count) & !1, rng.sample_below(col_count) & !1);
    grid.set_wall(root, false);
    let mut active_cells = vec![root];
    let mut extensions = Vec::new();
    while let Some(newest_index) = active_cells.len().checked_sub(1) {
        let selected_index =
            if rng.sample_bernoulli(depth_bias) { newest_index } else { rng.sample_range(0..=newest_index) };
        extensions.clear();
        extensions.extend(Direction::ALL.into_iter().filter_map(|direction| {
            let connector = grid.get_neighbor(active_cells[selected_index], direction)?;
            let junction = grid.get_neighbor(connector, direction)?;
            grid.is_wall(junction).then_some((connector, junction))
        }));
        if extensions.is_empty() {
            active_cells.swap_remove(selected_index);
        } else {
            let &(connector, junction) = rng.choose_item(&extensions);
            grid.set_wall(connector, false);
            grid.set_wall(junction, false);
            active_cells.push(junction);
        }
    }
    grid
}

/// Extends an even dimension by duplicating one wall row or column, so that corridors still reach every border.
fn expand_to_size(grid: &Grid, row_count: usize, col_count: usize, rng: &mut SeededRng) -> Grid {
    let mut map_source_indices = |side_length: usize| -> Vec<usize> {
        let duplicated_index =
            if side_length % 2 == 1 { side_length } else { 2 * rng.sample_below((side_length - 1) / 2) + 1 };
        (0..side_length).map(|index| index - usize::from(index > duplicated_index)).collect()
    };
    let (source_rows, source_cols) = (map_source_indices(row_count), map_source_indices(col_count));
    Grid::from_fn(row_count, col_count, |cell| {
        let source_cell = Cell::new(source_rows[cell.row], source_cols[cell.col]);
        // A dimension of 2 has no wall row or column to duplicate, so one is appended.
        source_cell.row == grid.row_count() || source_cell.col == grid.col_count() || grid.is_wall(source_cell)
    })
}
