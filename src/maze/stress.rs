//! The infinite sequence of mazes for stress testing.

use crate::generate::EndpointPlacement::{Corners, Farthest, Random};
use crate::generate::{Density, GeneratorConfig, SeededRng, Style};
use crate::{BOOK_MAX_SIDE, Maze, Rules, suite};

/// The length of the sequence prefix that includes every suite case with the requested dimensions.
pub const INITIAL_PHASE_LENGTH: u64 = 400;

/// Builds the suite once; each maze is then a pure function of its index.
pub struct StressGenerator {
    seed: u64,
    rules: Rules,
    row_count: Option<usize>,
    col_count: Option<usize>,
    suite: Vec<Maze>,
    /// Sorted by cell count, because a timeout on a large maze would mask the underlying bug.
    initial_phase: Vec<PlannedMaze>,
}

struct PlannedMaze {
    dimensions: (usize, usize),
    /// An index into `suite`, or `None` for a random maze.
    suite_index: Option<usize>,
}

impl StressGenerator {
    /// `row_count` and `col_count`, if `Some`, apply to every maze.
    pub fn new(seed: u64, rules: &Rules, row_count: Option<usize>, col_count: Option<usize>) -> Self {
        let has_requested_size = |Maze { grid, .. }: &Maze| {
            row_count.is_none_or(|row_count| row_count == grid.row_count())
                && col_count.is_none_or(|col_count| col_count == grid.col_count())
        };
        let suite = suite::build_cases(rules).into_iter().map(|case| case.maze).filter(has_requested_size).collect();
        let mut generator = Self { seed, rules: rules.clone(), row_count, col_count, suite, initial_phase: Vec::new() };
        generator.initial_phase = generator.plan_initial_phase();
        generator
    }

    pub fn generate_maze(&self, index: u64) -> Maze {
        let rng = &mut SeededRng::new(self.seed, index);
        let (row_count, col_count) = match usize::try_from(index).ok().and_then(|index| self.initial_phase.get(index)) {
            Some(&PlannedMaze { suite_index: Some(suite_index), .. }) => return self.suite[suite_index].clone(),
            Some(plan) => plan.dimensions,
            None if !self.suite.is_empty() && rng.sample_one_in(8) => return self.sample_suite_variant(rng),
            None => {
                let max_side = *rng.choose_item(&[6, 8, 12, 12, 16, 24, 32, BOOK_MAX_SIDE, self.rules.max_side]);
                self.sample_dimensions(rng.sample_range(max_side.div_ceil(2)..=max_side), rng)
            }
        };
        self.generate_random_maze(row_count, col_count, rng)
    }

    fn plan_initial_phase(&self) -> Vec<PlannedMaze> {
        let suite_sizes = self.suite.iter().map(|maze| maze.grid.dimensions());
        let suite_plans = suite_sizes.zip(0..).map(|(dimensions, i)| PlannedMaze { dimensions, suite_index: Some(i) });
        let rng = &mut SeededRng::new(self.seed, u64::MAX);
        let random_count = INITIAL_PHASE_LENGTH as usize - self.suite.len();
        let random_plans = (1..=random_count).map(|index| {
            // Quadratic growth keeps a third of these mazes within 8×8.
            let long_side = 3 + (BOOK_MAX_SIDE - 3) * index * index / (random_count * random_count);
            PlannedMaze { dimensions: self.sample_dimensions(long_side, rng), suite_index: None }
        });
        let mut initial_phase: Vec<_> = suite_plans.chain(random_plans).collect();
        initial_phase.sort_by_key(|&PlannedMaze { dimensions: (rows, cols), .. }| (rows * cols, rows));
        initial_phase
    }

    /// Returns wide, tall or square dimensions, with `long_side` as the larger one.
    fn sample_dimensions(&self, long_side: usize, rng: &mut SeededRng) -> (usize, usize) {
        let long_side = long_side.min(self.rules.max_side);
        let short_side = match rng.sample_below(4) {
            0 => long_side,
            1 => rng.sample_range(1..=long_side),
            _ => rng.sample_range(long_side.div_ceil(2)..=long_side),
        };
        let (row_count, col_count) =
            if rng.sample_one_in(2) { (long_side, short_side) } else { (short_side, long_side) };
        (self.row_count.unwrap_or(row_count), self.col_count.unwrap_or(col_count))
    }

    fn generate_random_maze(&self, row_count: usize, col_count: usize, rng: &mut SeededRng) -> Maze {
        // Scattered walls produce many paths of similar length, which expose incorrect pruning.
        let (style, density) = if rng.sample_one_in(2) {
            (Style::SCATTER, Density::from_percent(rng.sample_range(10..=42)))
        } else {
            let style = *rng.choose_item(&Style::ALL);
            let random_density = Density::from_percent(rng.sample_range(0..=100));
            (style, *rng.choose_item(&[style.default_density, style.default_density, random_density]))
        };
        let placement = *rng.choose_item(&[Corners, Random, Random, Farthest]);
        let allow_unsolvable = self.rules.no_path_output.is_some();
        let mut maze = GeneratorConfig { row_count, col_count, style, density, placement, allow_unsolvable }
            .generate_with_rng(rng);
        if rng.sample_one_in(40) {
            maze.target = maze.start;
        }
        apply_random_symmetry(maze, rng)
    }

    fn sample_suite_variant(&self, rng: &mut SeededRng) -> Maze {
        let maze = rng.choose_item(&self.suite).clone();
        let should_transpose = self.row_count == self.col_count && rng.sample_one_in(2);
        let maze = if should_transpose { maze.to_transposed() } else { maze };
        apply_random_symmetry(maze, rng)
    }
}

/// Randomly reflects `maze` and swaps its endpoints. The dimensions are unchanged.
fn apply_random_symmetry(maze: Maze, rng: &mut SeededRng) -> Maze {
    let transforms = [Maze::to_mirrored, Maze::to_flipped_vertically, Maze::to_reversed];
    transforms.into_iter().fold(maze, |maze, transform| if rng.sample_one_in(2) { transform(&maze) } else { maze })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle;

    fn generate_prefix(
        maze_count: u64,
        rules: &Rules,
        row_count: Option<usize>,
        col_count: Option<usize>,
    ) -> Vec<Maze> {
        let generator = StressGenerator::new(7, rules, row_count, col_count);
        (0..maze_count).map(|index| generator.generate_maze(index)).collect()
    }

    #[test]
    fn initial_phase_is_sorted_by_size_and_contains_the_suite() {
        for rules in [Rules::default(), Rules { max_side: 100, no_path_output: Some("No Way!".into()) }] {
            let initial_phase = generate_prefix(INITIAL_PHASE_LENGTH, &rules, None, None);
            assert!(initial_phase.is_sorted_by_key(|maze| maze.grid.cell_count()));
            assert_eq!([0, 1].map(|index| initial_phase[index].grid.dimensions()), [(1, 1), (1, 2)]);
            assert!(suite::build_cases(&rules).iter().all(|case| initial_phase.contains(&case.maze)));
        }
    }

    #[test]
    fn generated_mazes_satisfy_the_rules() {
        for max_side in [1, 2, 7, 50, 64] {
            for no_path_output in [None, Some("-1".to_owned())] {
                let allow_unsolvable = no_path_output.is_some() && max_side > 1;
                let mazes = generate_prefix(1000, &Rules { max_side, no_path_output }, None, None);
                assert!(mazes.iter().all(Maze::has_free_endpoints));
                assert_eq!(mazes.iter().map(|maze| maze.grid.longer_side()).max(), Some(max_side));
                assert_eq!(mazes.iter().any(|maze| oracle::find_shortest_distance(maze).is_none()), allow_unsolvable);
            }
        }
    }

    #[test]
    fn fixed_dimension_applies_to_every_maze() {
        let rules = Rules::default();
        assert!(generate_prefix(600, &rules, Some(3), Some(50)).iter().all(|maze| maze.grid.dimensions() == (3, 50)));
        assert!(generate_prefix(600, &rules, None, Some(3)).iter().all(|maze| maze.grid.col_count() == 3));
    }

    #[test]
    fn maze_depends_only_on_seed_and_index() {
        let create_generator = |seed| StressGenerator::new(seed, &Rules::default(), None, None);
        let (same_generator, other_generator) = (create_generator(7), create_generator(8));
        let expected_mazes = generate_prefix(500, &Rules::default(), None, None);
        assert!((0..500).rev().all(|index| same_generator.generate_maze(index) == expected_mazes[index as usize]));
        let is_different = |&index: &u64| other_generator.generate_maze(index) != expected_mazes[index as usize];
        assert!((0..500).filter(is_different).count() > 300);
    }
}
