//! SVG rendering. One user unit is one cell, and the center of cell (1,1) is at coordinates 1,1.

use super::{describe_endpoint, describe_path};
use crate::{Cell, Direction, Grid, Maze, oracle};

const WALL_COLOR: &str = "#334155";
const GRID_LINE_COLOR: &str = "#cbd5e1";
const PATH_COLOR: &str = "#0ea5e9";
const START_COLOR: &str = "#15803d";
const TARGET_COLOR: &str = "#dc2626";

/// Returns an `<svg>` element without IDs or a style sheet, so that one HTML page can embed several.
pub fn render_svg(maze: &Maze) -> String {
    let (row_count, col_count) = maze.grid.dimensions();
    let path = oracle::find_shortest_path(maze);
    let scale = Scale::for_grid(&maze.grid);
    let title = [
        format!("{row_count}x{col_count} maze"),
        describe_endpoint("start", maze.start, maze),
        describe_endpoint("target", maze.target, maze),
        describe_path(path.as_deref()),
    ];

    let (leading_margin, trailing_margin) = (scale.to_units(30), scale.to_units(12));
    let [width, height] = [col_count, row_count].map(|side_length| side_length * scale.pixels_per_cell + 30 + 12);
    let origin = 0.5 - leading_margin;
    let [view_width, view_height] =
        [col_count, row_count].map(|side_length| side_length as f64 + leading_margin + trailing_margin);
    [
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"{origin} {origin} {view_width} {view_height}\" \
             font-family=\"sans-serif\" text-anchor=\"middle\"><title>{}</title>\
             <path fill=\"#fff\" d=\"M{origin} {origin}h{view_width}v{view_height}H{origin}z\"/>",
            title.join(", ")
        ),
        render_grid(&maze.grid, &scale),
        render_axes(&maze.grid, &scale),
        path.map(|path| render_path(&path, &scale)).unwrap_or_default(),
        render_endpoints(maze, &scale),
        "</svg>".into(),
    ]
    .concat()
}

struct Scale {
    /// An integer prevents anti-aliasing of the walls, and a power of two keeps decimal coordinates short.
    pixels_per_cell: usize,
}

impl Scale {
    fn for_grid(grid: &Grid) -> Self {
        Self { pixels_per_cell: 1 << (1024 / grid.longer_side()).clamp(2, 32).ilog2() }
    }

    fn to_units(&self, pixels: usize) -> f64 {
        pixels as f64 / self.pixels_per_cell as f64
    }

    /// Text uses pixel coordinates, because browsers round or enlarge very small font sizes.
    fn render_label(&self, x: f64, y: f64, text: impl std::fmt::Display) -> String {
        let [x, y] = [x, y].map(|units| units * self.pixels_per_cell as f64);
        format!("<text x=\"{x}\" y=\"{}\">{text}</text>", y + 4.0)
    }

    fn render_label_group(&self, attributes: &str, labels: &str) -> String {
        format!("<g transform=\"scale({})\" font-size=\"12\" {attributes}>{labels}</g>", self.to_units(1))
    }
}

/// Renders the grid lines, then each horizontal run of walls as one stroke.
fn render_grid(grid: &Grid, scale: &Scale) -> String {
    let (row_count, col_count) = grid.dimensions();
    let mut grid_line_data = format!("M.5 .5h{col_count}v{row_count}H.5z");
    if scale.pixels_per_cell >= 8 {
        grid_line_data.extend((1..row_count).map(|row| format!("M.5 {row}.5h{col_count}")));
        grid_line_data.extend((1..col_count).map(|col| format!("M{col}.5 .5v{row_count}")));
    }

    let mut wall_data = String::new();
    for (row, cells) in (1..).zip(grid.walls().chunks(col_count)) {
        wall_data += &format!("M.5 {row}");
        let trimmed_length = cells.iter().rposition(|&is_wall| is_wall).map_or(0, |last_index| last_index + 1);
        wall_data.extend(cells[..trimmed_length].chunk_by(|a, b| a == b).map(|run| match run[0] {
            true => format!("h{}", run.len()),
            false => format!("m{} 0", run.len()),
        }));
    }
    format!(
        "<g fill=\"none\" shape-rendering=\"crispEdges\">\
         <path stroke=\"{GRID_LINE_COLOR}\" stroke-width=\"{}\" d=\"{grid_line_data}\"/>\
         <path stroke=\"{WALL_COLOR}\" d=\"{wall_data}\"/></g>",
        scale.to_units(1)
    )
}

fn render_axes(grid: &Grid, scale: &Scale) -> String {
    let label_interval = [1, 5, 10].into_iter().find(|interval| interval * scale.pixels_per_cell >= 32).unwrap_or(50);
    let list_ticks = |side_length| (1..=side_length).filter(move |tick| *tick == 1 || tick % label_interval == 0);
    let [left, top] = [16, 12].map(|pixels| 0.5 - scale.to_units(pixels));
    let row_labels = list_ticks(grid.row_count()).map(|row| scale.render_label(left, row as f64, row));
    let col_labels = list_ticks(grid.col_count()).map(|col| scale.render_label(col as f64, top, col));
    scale.render_label_group("fill=\"#64748b\"", &row_labels.chain(col_labels).collect::<String>())
}

fn render_path(path: &[Cell], scale: &Scale) -> String {
    let directions: Vec<_> = path.array_windows().map(|&[from, to]| Direction::from_cells(from, to)).collect();
    let mut path_data = format!("M{} {}", path[0].col + 1, path[0].row + 1);
    path_data.extend(directions.chunk_by(|a, b| a == b).map(|run| match run[0] {
        Direction::Right => format!("h{}", run.len()),
        Direction::Down => format!("v{}", run.len()),
        Direction::Left => format!("h-{}", run.len()),
        Direction::Up => format!("v-{}", run.len()),
    }));
    format!(
        "<path fill=\"none\" stroke=\"{PATH_COLOR}\" stroke-width=\"{}\" stroke-linejoin=\"round\" \
         d=\"{path_data}\"/>",
        scale.to_units(2).max(0.25)
    )
}

/// Renders circular markers with a minimum radius of 8 pixels, so that they are legible at any cell size.
fn render_endpoints(maze: &Maze, scale: &Scale) -> String {
    let radius = scale.to_units(8).max(0.375);
    let render_marker = |cell: Cell, color, label| {
        let [x, y] = [cell.col, cell.row].map(|index| (index + 1) as f64);
        format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"{radius}\" fill=\"{color}\"/>")
            + &scale.render_label_group("fill=\"#fff\" font-weight=\"bold\"", &scale.render_label(x, y, label))
    };
    if maze.start == maze.target {
        render_marker(maze.start, START_COLOR, "ST")
    } else {
        render_marker(maze.start, START_COLOR, "S") + &render_marker(maze.target, TARGET_COLOR, "T")
    }
}
