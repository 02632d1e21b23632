//! Generates rooms by recursive division, until no side of a region exceeds `max_room_side`.

use super::{Density, SeededRng};
use crate::{Cell, Grid};

/// Walls have odd indices and doors have even indices, so a later wall cannot block a door.
pub fn generate_rooms(row_count: usize, col_count: usize, density: Density, rng: &mut SeededRng) -> Grid {
    let mut grid = Grid::from_fn(row_count, col_count, |_| false);
    // A room with side length `s` adds about `2 * s` wall cells.
    let Some(max_room_side) = density.divide_count(2) else { return grid };
    let mut regions = vec![[0..row_count, 0..col_count]];
    while let Some(region) = regions.pop() {
        let axis = usize::from(region[1].len() > region[0].len());
        let (split_range, wall_range) = (region[axis].clone(), region[1 - axis].clone());
        if split_range.len() <= max_room_side {
            continue;
        }
        let margin = (split_range.len() - 3) / 4;
        let wall_index = rng.sample_range(split_range.start + margin..=split_range.end - 3 - margin) | 1;
        let get_wall_cell = |index| if axis == 0 { Cell::new(wall_index, index) } else { Cell::new(index, wall_index) };
        for index in wall_range.clone() {
            grid.set_wall(get_wall_cell(index), true);
        }
        for _door_index in 0..=wall_range.len() / (2 * max_room_side) {
            grid.set_wall(get_wall_cell((wall_range.start + rng.sample_below(wall_range.len())) & !1), false);
        }
        for subrange in [split_range.start..wall_index, wall_index + 1..split_range.end] {
            let mut region = region.clone();
            region[axis] = subrange;
            regions.push(region);
        }
    }
    grid
}
