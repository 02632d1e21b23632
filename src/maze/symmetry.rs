//! Transformations that preserve the shortest path length.

use crate::{Cell, Grid, Maze};

impl Grid {
    pub fn to_transposed(&self) -> Self {
        Self::from_fn(self.col_count(), self.row_count(), |cell| self.is_wall(Cell::new(cell.col, cell.row)))
    }

    /// Reverses the column order.
    pub fn to_mirrored(&self) -> Self {
        let last_col = self.col_count() - 1;
        Self::from_fn(self.row_count(), self.col_count(), |Cell { row, col }| {
            self.is_wall(Cell::new(row, last_col - col))
        })
    }
}

impl Maze {
    pub fn to_transposed(&self) -> Self {
        self.map_endpoints(self.grid.to_transposed(), |cell| Cell::new(cell.col, cell.row))
    }

    /// Reverses the column order.
    pub fn to_mirrored(&self) -> Self {
        let last_col = self.grid.col_count() - 1;
        self.map_endpoints(self.grid.to_mirrored(), |cell| Cell::new(cell.row, last_col - cell.col))
    }

    pub fn to_flipped_vertically(&self) -> Self {
        self.to_transposed().to_mirrored().to_transposed()
    }

    /// Swaps `start` and `target`. The path length is preserved only if both are free.
    pub fn to_reversed(&self) -> Self {
        Self { grid: self.grid.clone(), start: self.target, target: self.start }
    }

    /// Returns a maze on `grid` whose endpoints are transformed by `map_cell`.
    pub(crate) fn map_endpoints(&self, grid: Grid, map_cell: impl Fn(Cell) -> Cell) -> Self {
        Self { grid, start: map_cell(self.start), target: map_cell(self.target) }
    }
}
