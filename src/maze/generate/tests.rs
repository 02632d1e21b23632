use super::*;
use crate::oracle::{self, DistanceMap};
use crate::{Grid, features};

/// Returns all small dimensions, plus narrow, odd and even ones at `BOOK_MAX_SIDE`.
fn list_dimensions() -> impl Iterator<Item = (usize, usize)> {
    let list_side_lengths = || (1..=8).chain([49, 50]);
    list_side_lengths().flat_map(move |row_count| list_side_lengths().map(move |col_count| (row_count, col_count)))
}

/// Returns one maze per combination of dimensions, endpoint placement and density.
fn generate_mazes(style: Style, percents: &[usize]) -> impl Iterator<Item = Maze> {
    let configs = list_dimensions().flat_map(move |(row_count, col_count)| {
        EndpointPlacement::ALL
            .map(|placement| GeneratorConfig { placement, ..GeneratorConfig::new(style, row_count, col_count) })
    });
    let configs = configs.flat_map(|config| {
        percents.iter().map(move |&percent| GeneratorConfig { density: Density::from_percent(percent), ..config })
    });
    configs.zip(0..).map(|(config, index)| {
        let maze = config.generate_maze(1, index);
        assert_eq!(maze.grid.dimensions(), (config.row_count, config.col_count));
        maze
    })
}

fn count_walls(grid: &Grid) -> usize {
    grid.walls().iter().filter(|&&is_wall| is_wall).count()
}

#[test]
fn every_maze_has_free_endpoints_and_a_path() {
    for style in Style::ALL {
        for maze in generate_mazes(style, &[0, 1, 30, 60, 99, 100]) {
            assert!(maze.has_free_endpoints() && oracle::find_shortest_distance(&maze).is_some(), "{maze:?}");
        }
    }
}

#[test]
fn corridor_spiral_and_snake_styles_are_acyclic() {
    let corridor_mazes = generate_mazes(Style::CORRIDORS, &[0, 50, 100]);
    let pattern_mazes = [Style::SPIRAL, Style::SNAKE].into_iter().flat_map(|style| generate_mazes(style, &[100]));
    for maze in corridor_mazes.chain(pattern_mazes) {
        assert_eq!(features::count_cycles(&maze), 0, "{maze:?}");
    }
    assert!(features::count_cycles(&GeneratorConfig::new(Style::LOOPS, 50, 50).generate_maze(1, 0)) > 40);
}

#[test]
fn structured_styles_are_connected() {
    for style in [Style::CORRIDORS, Style::LOOPS, Style::ROOMS, Style::OPEN] {
        for Maze { grid, start, .. } in generate_mazes(style, &[20, 100]) {
            let distances = DistanceMap::from_origin(&grid, start);
            assert!(grid.iter_cells().all(|cell| grid.is_wall(cell) || distances.get_distance(cell).is_some()));
        }
    }
}

#[test]
fn scatter_wall_count_matches_density() {
    for percent in [0, 10, 30, 70] {
        let density = Density::from_percent(percent);
        let maze = GeneratorConfig { density, ..GeneratorConfig::new(Style::SCATTER, 200, 200) }.generate_maze(1, 0);
        assert!(count_walls(&maze.grid).abs_diff(400 * percent) < 400, "{percent}%");
    }
}

#[test]
fn full_density_clears_only_one_shortest_path() {
    let all_walls_config =
        GeneratorConfig { density: Density::from_percent(100), ..GeneratorConfig::new(Style::SCATTER, 20, 30) };
    for index in 0..50 {
        let Maze { grid, start, target } = all_walls_config.generate_maze(1, index);
        assert_eq!(grid.cell_count() - count_walls(&grid), start.manhattan_distance(target) + 1);
    }
}

#[test]
fn farthest_placement_maximizes_target_distance() {
    for style in Style::ALL {
        let maze = GeneratorConfig { placement: EndpointPlacement::Farthest, ..GeneratorConfig::new(style, 23, 30) }
            .generate_maze(1, 0);
        let distances = DistanceMap::from_origin(&maze.grid, maze.start);
        assert!(maze.grid.iter_cells().all(|cell| distances.get_distance(cell) <= distances.get_distance(maze.target)));
    }
}

#[test]
fn allow_unsolvable_changes_only_about_a_quarter_of_mazes() {
    for style in Style::ALL {
        let solvable_config = GeneratorConfig::new(style, 12, 15);
        let mut unsolvable_count = 0;
        for index in 0..200 {
            let maze = GeneratorConfig { allow_unsolvable: true, ..solvable_config }.generate_maze(1, index);
            assert!(maze.has_free_endpoints());
            match oracle::find_shortest_distance(&maze) {
                Some(_) => assert_eq!(maze, solvable_config.generate_maze(1, index)),
                None => unsolvable_count += 1,
            }
        }
        assert!((25..75).contains(&unsolvable_count), "{}: {unsolvable_count}", style.name);
    }
}
