//! Terminal rendering. A cell is two characters wide, so that its aspect ratio is about 1.

use std::ops::Range;

use anstyle::{AnsiColor, Style};

use super::{describe_endpoint, describe_path};
use crate::walk::{CellMark, Walk};
use crate::{Cell, Direction, Maze, oracle};

const DEAD_END_STYLE: Style = AnsiColor::Red.on_default();
const DIM_STYLE: Style = Style::new().dimmed();
const PATH_STYLE: Style = AnsiColor::Cyan.on_default().bold();
const START_STYLE: Style = AnsiColor::Green.on_default().bold().invert();
const TARGET_STYLE: Style = AnsiColor::Red.on_default().bold().invert();

/// The style and text of one cell.
type Tile = (Style, &'static str);

/// A Windows console in a Chinese locale renders the block character at double width.
const WALL_GLYPH: &str = if cfg!(windows) { "##" } else { "██" };
const WALL_TILE: Tile = (Style::new(), WALL_GLYPH);
const FREE_TILE: Tile = (DIM_STYLE, " .");

/// Renders the grid with row and column numbers, then a legend. The output is unambiguous without color.
pub fn render_text(maze: &Maze) -> String {
    let grid = &maze.grid;
    let path = oracle::find_shortest_path(maze);
    let margin_width = grid.row_count().to_string().len();
    let mut output = render_column_header(grid.col_count(), margin_width);
    for (row, tiles) in (1..).zip(build_tiles(maze, path.as_deref()).chunks(grid.col_count())) {
        output += &format!("{DIM_STYLE}{row:>margin_width$}{DIM_STYLE:#} ");
        output += &render_row(tiles);
    }

    let start_label = describe_endpoint("start", maze.start, maze);
    let target_label = describe_endpoint("target", maze.target, maze);
    let has_arrows = path.as_ref().is_some_and(|path| path.len() > 2);
    let path_label = describe_path(path.as_deref());
    let path_label =
        if has_arrows { format!("{PATH_STYLE}>v<^{PATH_STYLE:#} {path_label}") } else { format!("({path_label})") };
    let endpoint_labels =
        format!("{START_STYLE}S{START_STYLE:#} {start_label}  {TARGET_STYLE}T{TARGET_STYLE:#} {target_label}");
    format!("{output}{endpoint_labels}  {WALL_GLYPH} wall  {path_label}\n")
}

/// Renders the current state of `walk`, clipped to `visible_rows` and `visible_cols`, then a legend.
pub fn render_walk(maze: &Maze, walk: &Walk, visible_rows: Range<usize>, visible_cols: Range<usize>) -> String {
    let get_tile = |cell| match walk.get_mark(cell) {
        _ if walk.get_position() == Some(cell) => (START_STYLE, " @"),
        _ if cell == maze.target => (TARGET_STYLE, " T"),
        CellMark::Wall => WALL_TILE,
        CellMark::Unvisited => FREE_TILE,
        CellMark::DeadEnd => (DEAD_END_STYLE, " x"),
        CellMark::OnPath => (PATH_STYLE, " *"),
    };
    let get_row_tiles = |row| visible_cols.clone().map(|col| get_tile(Cell::new(row, col))).collect::<Vec<_>>();
    visible_rows.map(|row| render_row(&get_row_tiles(row))).collect::<String>()
        + &format!(
            "{START_STYLE}@{START_STYLE:#} walker  {TARGET_STYLE}T{TARGET_STYLE:#} target  \
             {PATH_STYLE}*{PATH_STYLE:#} on the path  {DEAD_END_STYLE}x{DEAD_END_STYLE:#} dead end\n"
        )
}

fn render_row(tiles: &[Tile]) -> String {
    let runs = tiles.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let (style, characters) = (run[0].0, run.iter().map(|tile| tile.1).collect::<String>());
        format!("{style}{characters}{style:#}")
    });
    runs.collect::<String>() + "\n"
}

/// Renders two lines: the number of every tenth column, then the last digit of every column.
fn render_column_header(col_count: usize, margin_width: usize) -> String {
    let tens_line: String = (1..=col_count / 10).map(|tens_index| format!("{:>20}", 10 * tens_index)).collect();
    let units_line: String = (1..=col_count).map(|col| format!("{:>2}", col % 10)).collect();
    let lines = [tens_line, units_line].into_iter().filter(|line| !line.is_empty());
    lines.map(|line| format!("{:margin_width$} {DIM_STYLE}{line}{DIM_STYLE:#}\n", "")).collect()
}

fn build_tiles(maze: &Maze, path: Option<&[Cell]>) -> Vec<Tile> {
    let &Maze { ref grid, start, target } = maze;
    let get_base_tile = |&is_wall: &bool| if is_wall { WALL_TILE } else { FREE_TILE };
    let mut tiles: Vec<_> = grid.walls().iter().map(get_base_tile).collect();
    for &[cell, next_cell] in path.unwrap_or_default().array_windows() {
        let arrow = [" >", " v", " <", " ^"][Direction::from_cells(cell, next_cell) as usize];
        tiles[grid.get_index(cell)] = (PATH_STYLE, arrow);
    }
    tiles[grid.get_index(target)] = (TARGET_STYLE, if grid.is_wall(target) { "█T" } else { " T" });
    tiles[grid.get_index(start)] = match (start == target, grid.is_wall(start)) {
        (true, _) => (START_STYLE, "ST"),
        (false, true) => (START_STYLE, "█S"),
        (false, false) => (START_STYLE, " S"),
    };
    tiles
}
