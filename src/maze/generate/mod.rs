//! Seeded maze generation.
//!
//! A style generates the grid, the endpoints are placed, and the minimum number of walls is removed to connect them.
//! There is no rejection sampling, so generation always succeeds, in time linear in the cell count.

pub(crate) mod connectivity;
mod corridors;
pub(crate) mod endpoints;
mod noise;
mod random;
mod rooms;
pub(crate) mod single_corridor;
mod style;

use crate::Maze;
pub use endpoints::EndpointPlacement;
pub use random::Density;
pub(crate) use random::SeededRng;
pub use style::Style;

/// `row_count` and `col_count` must be at least 1.
#[derive(Debug, Clone, Copy)]
pub struct GeneratorConfig {
    pub row_count: usize,
    pub col_count: usize,
    pub style: Style,
    pub density: Density,
    pub placement: EndpointPlacement,
    /// If set, about 1 in 4 mazes has disconnected endpoints.
    pub allow_unsolvable: bool,
}

impl GeneratorConfig {
    /// Configures solvable mazes with the default density of `style` and random endpoints.
    pub fn new(style: Style, row_count: usize, col_count: usize) -> Self {
        let density = style.default_density;
        Self { row_count, col_count, style, density, placement: EndpointPlacement::Random, allow_unsolvable: false }
    }

    /// The result depends only on `self`, `seed` and `index`, and is identical across platforms and releases.
    pub fn generate_maze(&self, seed: u64, index: u64) -> Maze {
        self.generate_with_rng(&mut SeededRng::new(seed, index))
    }

    pub(crate) fn generate_with_rng(&self, rng: &mut SeededRng) -> Maze {
        let grid = (self.style.generate_grid)(self.row_count, self.col_count, self.density, rng);
        let mut maze = self.placement.place_endpoints(grid, rng);
        if self.allow_unsolvable && rng.sample_one_in(4) {
            connectivity::disconnect_endpoints(&mut maze, rng);
        }
        maze
    }
}

#[cfg(test)]
mod tests;
