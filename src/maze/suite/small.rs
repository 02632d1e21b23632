//! Mazes small enough to trace manually.

use super::{SuiteBuilder, parse_diagram};

pub fn build_textbook_suite() -> SuiteBuilder {
    let mut suite = SuiteBuilder::default();
    suite.add_case("The book's sample", parse_diagram("S.#. .... ..#. .#T. ...#"));
    let classroom_diagram = "
        ##########
        #S.#...#.#
        #..#...#.#
        #....##..#
        #.###....#
        #...#....#
        #.#...#..#
        #.###.##.#
        ##......T#
        ##########";
    suite.add_case("The classroom maze of the two depth-first walks", parse_diagram(classroom_diagram));
    suite
}

pub fn add_cases(suite: &mut SuiteBuilder) {
    // Bug: the start is assumed to differ from the target.
    suite.add_case("The start is the target, in the only cell: the answer is 0", parse_diagram("X"));
    suite.add_case("The start is the target, with free cells all round: the answer is 0", parse_diagram("#.# .X. #.#"));

    // Bug: a direction is missing.
    suite.add_rotations("One step {way}, in a maze of two cells", parse_diagram("ST"));
    suite.add_rotations("All four ways are open, and only the one {way} leads on", parse_diagram("#.## .S.T #.##"));

    // Bug: coordinates are swapped.
    suite.add_case(
        "Neither end is in a corner, and their four coordinates all differ",
        parse_diagram("#.S. #.#. #.#. T..."),
    );

    // Bug: an illegal move is allowed.
    suite.add_case("The only wall lies straight between the ends", parse_diagram("S#T ..."));
    suite.add_rotations(
        "A wall meets the {edge} edge: no path may leave the grid or jump the wall",
        parse_diagram("..S .## ..T"),
    );
    suite.add_rotations(
        "A corner of the grid is a wall, and the ends touch diagonally across it",
        parse_diagram("#S. T#. ..."),
    );

    // Bug: the first path found is returned.
    suite.add_rotations(
        "Two routes: the one that sets off {way}, toward the target, is 2 steps longer",
        super::max_size::build_two_route_maze(4),
    );

    // Bug: every path is enumerated.
    let open_diagram = "S....... ........ ........ ........ ........ ........ ........ .......T";
    suite.add_case("Open 8x8 ground: it has far too many paths to try them all", parse_diagram(open_diagram));
}
