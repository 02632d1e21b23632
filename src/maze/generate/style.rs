//! The table of styles.

use super::{Density, SeededRng, corridors, noise, rooms, single_corridor};
use crate::Grid;

/// A named grid generation algorithm.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub name: &'static str,
    /// Help text that describes the style and its density parameter.
    pub summary: &'static str,
    pub default_density: Density,
    pub(super) generate_grid: fn(usize, usize, Density, &mut SeededRng) -> Grid,
}

impl Style {
    pub const ALL: [Self; 8] =
        [Self::SCATTER, Self::CORRIDORS, Self::LOOPS, Self::ROOMS, Self::CAVES, Self::SPIRAL, Self::SNAKE, Self::OPEN];

    pub const SCATTER: Self = Self {
        name: "scatter",
        summary: "Scattered walls; density is the fraction of cells (0.3)",
        default_density: Density::from_percent(30),
        generate_grid: noise::generate_scatter,
    };
    pub const CORRIDORS: Self = Self {
        name: "corridors",
        summary: "Corridors without loops; density is how far they wind between forks (0.9)",
        default_density: corridors::DEFAULT_DEPTH_BIAS,
        generate_grid: corridors::generate_spanning_tree,
    };
    pub const LOOPS: Self = Self {
        name: "loops",
        summary: "Corridors with loops; density is the fraction of walls kept between them (0.85)",
        default_density: Density::from_percent(85),
        generate_grid: corridors::generate_with_cycles,
    };
    pub const ROOMS: Self = Self {
        name: "rooms",
        summary: "Rooms joined by doors; a higher density makes them smaller (0.2)",
        default_density: Density::from_percent(20),
        generate_grid: rooms::generate_rooms,
    };
    pub const CAVES: Self = Self {
        name: "caves",
        summary: "Rounded caves; density is the fraction of walls before smoothing (0.45)",
        default_density: Density::from_percent(45),
        generate_grid: noise::generate_caves,
    };
    pub const SPIRAL: Self = Self {
        name: "spiral",
        summary: "One corridor that winds inward; density is the fraction of its walls kept (1)",
        default_density: Density::from_percent(100),
        generate_grid: single_corridor::generate_spiral,
    };
    pub const SNAKE: Self = Self {
        name: "snake",
        summary: "One corridor that runs back and forth; density is the fraction of its walls kept (1)",
        default_density: Density::from_percent(100),
        generate_grid: single_corridor::generate_snake,
    };
    pub const OPEN: Self = Self {
        name: "open",
        summary: "An open grid; density adds isolated walls (0)",
        default_density: Density::from_percent(0),
        generate_grid: noise::generate_open,
    };
}
