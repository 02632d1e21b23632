//! Generated mazes, for bugs that no handwritten case targets.
//!
//! Of about 1,000 candidates, `SAMPLES` detected the most incorrect solutions that pass the handwritten cases.

use super::SuiteBuilder;
use crate::BOOK_MAX_SIDE;
use crate::generate::{Density, EndpointPlacement, GeneratorConfig, Style};

const SEED: u64 = 1;

/// The style, row count, column count, density in percent, endpoint placement, and maze index.
const SAMPLES: &[(Style, usize, usize, usize, EndpointPlacement, u64)] = &[
    (Style::SCATTER, 9, 11, 30, EndpointPlacement::Farthest, 20),
    (Style::SCATTER, 9, 11, 30, EndpointPlacement::Random, 77),
    (Style::SCATTER, 2, 50, 15, EndpointPlacement::Random, 5),
    (Style::SCATTER, 50, 2, 15, EndpointPlacement::Random, 5),
    (Style::SCATTER, 12, 10, 30, EndpointPlacement::Random, 60),
    (Style::SCATTER, 12, 10, 30, EndpointPlacement::Random, 91),
    (Style::SCATTER, 45, 4, 30, EndpointPlacement::Farthest, 21),
    (Style::SCATTER, 45, 4, 30, EndpointPlacement::Random, 26),
    (Style::SCATTER, 13, 17, 33, EndpointPlacement::Random, 31),
    (Style::LOOPS, 16, 31, 92, EndpointPlacement::Farthest, 3),
    (Style::LOOPS, 16, 31, 92, EndpointPlacement::Random, 21),
    (Style::LOOPS, 33, 44, 96, EndpointPlacement::Farthest, 10),
    (Style::LOOPS, 33, 44, 96, EndpointPlacement::Farthest, 6),
    (Style::LOOPS, 47, 36, 96, EndpointPlacement::Farthest, 13),
    (Style::LOOPS, 47, 36, 96, EndpointPlacement::Random, 7),
    (Style::LOOPS, 47, 36, 96, EndpointPlacement::Random, 11),
    (Style::CAVES, 50, 50, 45, EndpointPlacement::Random, 1),
    (Style::CORRIDORS, 50, 50, 90, EndpointPlacement::Farthest, 4),
    (Style::LOOPS, 50, 50, 98, EndpointPlacement::Farthest, 13),
    (Style::LOOPS, 50, 50, 98, EndpointPlacement::Random, 11),
    (Style::SCATTER, 50, 50, 30, EndpointPlacement::Random, 9),
    (Style::SCATTER, 50, 50, 36, EndpointPlacement::Farthest, 2),
    (Style::SNAKE, 50, 50, 99, EndpointPlacement::Farthest, 78),
];

pub fn add_cases(suite: &mut SuiteBuilder, max_side: usize) {
    for &(style, row_count, col_count, percent, placement, index) in SAMPLES {
        let description =
            format!("A generated maze in the {} style: its turns and forks follow no pattern", style.name);
        let density = Density::from_percent(percent);
        let config = GeneratorConfig { row_count, col_count, style, density, placement, allow_unsolvable: false };
        suite.add_case(&description, config.generate_maze(SEED, index));
        if (row_count, col_count) == (BOOK_MAX_SIDE, BOOK_MAX_SIDE) && max_side != BOOK_MAX_SIDE {
            let config = GeneratorConfig { row_count: max_side, col_count: max_side, ..config };
            suite.add_case(description, config.generate_maze(SEED, index));
        }
    }
}
