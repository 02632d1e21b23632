//! Small mazes on which an incorrect search returns a path 2 steps too long.
//!
//! Most were selected by automated search to detect many such solutions, for any direction order and tie-breaking rule.

use super::{SuiteBuilder, parse_diagram};

pub fn add_cases(suite: &mut SuiteBuilder) {
    // Bug: a cell is marked as visited prematurely.
    let diagram = "
        ...T###
        .######
        .#...#.
        .#.....
        .....#.
        #.#.##.
        #.#...S
        #...###";
    let description = "Routes merge before a detour: the first to reach a cell need not be the shortest";
    suite.add_rotations(description, parse_diagram(diagram));

    // Bug: the heuristic is inadmissible.
    let diagram = "
        #...###
        #......
        S.##.#.
        #....#.
        ######.
        ######T";
    let description = "Routes differ by 2 steps: an estimate that is ever too high picks the wrong one";
    suite.add_rotations(description, parse_diagram(diagram));

    // Bug: a relaxation is missed.
    let diagram = "
        .......##
        .#.###.##
        ....##.##
        #.#.#....
        #...#..#S
        T.####...";
    let description = "Loops in a row: a shorter way into a cell must be passed on to the cells beyond it";
    suite.add_rotations(description, parse_diagram(diagram));

    // Bug: the search terminates early.
    let diagram = "
        ...#...#...#...#...#...#...
        S#...#...#...#...#...#...#T
        .#########################.
        .#########################.
        .#########################.
        .#########################.
        .#########################.
        .#########################.
        .#########################.
        ...........................";
    let description = "The shorter route has many more turns: sweeps over the grid find the other one first";
    suite.add_case(description, parse_diagram(diagram));
}
