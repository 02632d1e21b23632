use super::*;
use crate::oracle::{self, DistanceMap};
use crate::{features, format};

#[test]
fn cases_are_solvable_and_within_max_side() {
    for max_side in (1..=52).chain([100]) {
        let cases = build_cases(&Rules { max_side, no_path_output: None });
        assert_eq!(cases.iter().map(|case| case.maze.grid.longer_side()).max(), Some(max_side));
        for SuiteCase { name, description, maze } in &cases {
            assert!(maze.has_free_endpoints() && oracle::find_shortest_distance(maze).is_some(), "{max_side}: {name}");
            assert!(description.lines().count() == 1 && !description.contains('{'), "{description}");
        }
    }
}

#[test]
fn suite_starts_with_the_sample_and_is_sorted_by_size() {
    let cases = build_cases(&Rules::default());
    let expected_sample = "5 4\n0 0 1 0\n0 0 0 0\n0 0 1 0\n0 1 0 0\n0 0 0 1\n1 1 4 3\n";
    assert_eq!((&*cases[0].name, format::serialize_maze(&cases[0].maze)), ("001", expected_sample.into()));
    assert!(cases[2..].is_sorted_by_key(|case| case.maze.grid.cell_count()));
    assert!(cases.len() <= 100);
}

#[test]
fn no_path_output_adds_only_unsolvable_mazes() {
    for max_side in [2, 5, 8, 50, 51] {
        let build_mazes =
            |no_path_output| build_cases(&Rules { max_side, no_path_output }).into_iter().map(|case| case.maze);
        let (solvable_mazes, unsolvable_mazes): (Vec<_>, Vec<_>) =
            build_mazes(Some("No Way!".into())).partition(|maze| oracle::find_shortest_distance(maze).is_some());
        assert_eq!(solvable_mazes, build_mazes(None).collect::<Vec<_>>());
        assert!(!unsolvable_mazes.is_empty() && unsolvable_mazes.iter().all(Maze::has_free_endpoints));
    }
}

#[test]
fn max_distance_increases_with_max_side() {
    for (max_side, min_distance) in [(50, 1500), (100, 6400)] {
        let cases = build_cases(&Rules { max_side, no_path_output: None });
        let max_distance = cases.iter().filter_map(|case| oracle::find_shortest_distance(&case.maze)).max();
        assert!(max_distance >= Some(min_distance), "{max_distance:?}");
    }
}

#[test]
fn bfs_queue_exceeds_256_cells_before_reaching_the_target() {
    // For any direction order, the queue contains exactly one BFS layer at some point.
    let find_max_layer_size = |SuiteCase { maze, .. }: &SuiteCase| {
        let distances = DistanceMap::from_origin(&maze.grid, maze.start);
        let mut layer_sizes = vec![0; distances.get_distance(maze.target).unwrap()];
        for distance in maze.grid.iter_cells().filter_map(|cell| distances.get_distance(cell)) {
            layer_sizes.get_mut(distance).into_iter().for_each(|layer_size| *layer_size += 1);
        }
        layer_sizes.into_iter().max()
    };
    assert_eq!(build_cases(&Rules::default()).iter().filter_map(find_max_layer_size).max(), Some(394));
}

#[test]
fn at_most_8_cases_have_over_40_cycles() {
    let cases = build_cases(&Rules::default());
    assert!(cases.iter().filter(|case| features::count_cycles(&case.maze) > 40).count() <= 8);
}
