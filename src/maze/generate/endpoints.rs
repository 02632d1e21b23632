//! Placement of the start and the target.

use super::{SeededRng, connectivity};
use crate::oracle::DistanceMap;
use crate::{Cell, Grid, Maze};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EndpointPlacement {
    Corners,
    Random,
    Farthest,
}

impl EndpointPlacement {
    pub const ALL: [Self; 3] = [Self::Corners, Self::Random, Self::Farthest];

    pub fn name(self) -> &'static str {
        match self {
            Self::Corners => "corners",
            Self::Random => "random",
            Self::Farthest => "farthest",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Corners => "From the first cell to the last",
            Self::Random => "Any two free cells, which may be the same",
            Self::Farthest => "A remote cell, and the cell that is the most steps from it",
        }
    }

    /// The returned maze is solvable, and both endpoints are free.
    pub(crate) fn place_endpoints(self, grid: Grid, rng: &mut SeededRng) -> Maze {
        let [start, target] = match self {
            Self::Corners => [Cell::new(0, 0), Cell::new(grid.row_count() - 1, grid.col_count() - 1)],
            Self::Random | Self::Farthest => choose_two_cells(&grid, rng),
        };
        let mut maze = Maze { grid, start, target };
        connectivity::connect_endpoints(&mut maze, rng);
        if self == Self::Farthest { place_farthest_endpoints(maze.grid, start) } else { maze }
    }
}

/// Samples from the free cells, or from all cells if fewer than 2 are free.
fn choose_two_cells(grid: &Grid, rng: &mut SeededRng) -> [Cell; 2] {
    let mut candidate_indices = Vec::with_capacity(grid.cell_count());
    candidate_indices.extend((0..grid.cell_count()).filter(|&index| !grid.walls()[index]));
    if candidate_indices.len() < 2 {
        candidate_indices = (0..grid.cell_count()).collect();
    }
    let indices = [(); 2].map(|()| *rng.choose_item(&candidate_indices));
    indices.map(|index| Cell::new(index / grid.col_count(), index % grid.col_count()))
}

/// Runs BFS twice, from the free cell `origin`. If its component is acyclic, the endpoints span its diameter.
pub fn place_farthest_endpoints(grid: Grid, origin: Cell) -> Maze {
    let find_farthest_cell = |origin| {
        let distances = DistanceMap::from_origin(&grid, origin);
        grid.iter_cells().max_by_key(|&cell| distances.get_distance(cell)).unwrap_or(origin)
    };
    let start = find_farthest_cell(origin);
    let target = find_farthest_cell(start);
    Maze { grid, start, target }
}
