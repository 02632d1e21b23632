//! Renders a small tree or graph as SVG.

use std::f64::consts::TAU;

use crate::analysis::graphs::{Edge, Graph};
use crate::analysis::roles::VariableRoles;
use crate::io;
use crate::model::{Expr, Format, Input, Shape, TableId};

/// Inputs that exceed any of these limits are not rendered.
const MAX_GRAPHS: usize = 4;
const MAX_VERTICES: u64 = 16;
const MAX_EDGES: usize = 30;

const VERTEX_RADIUS: f64 = 14.0;
/// In pixels. `MARGIN` separates the outermost vertices from the border.
const VERTEX_SPACING: f64 = 76.0;
const MARGIN: f64 = 62.0;

const VERTEX_COLOR: &str = "#334155";
const EDGE_COLOR: &str = "#94a3b8";
const EDGE_LABEL_COLOR: &str = "#0369a1";
const VERTEX_LABEL_COLOR: &str = "#b45309";

type Point = [f64; 2];

/// Returns an `<svg>` element without ids or a style sheet, so that a page can embed several. The graphs of multiple
/// tests are arranged horizontally.
pub(crate) fn render_svg(format: &Format, roles: &VariableRoles, input: &Input) -> Option<String> {
    let (mut body, mut titles, mut size) = (String::new(), Vec::new(), [0.0, 0.0_f64]);
    for definition in &roles.graphs {
        for row in 0..input.count_rows(definition.scope) {
            let graph = definition.build_graph(format, input, row)?;
            let is_small =
                graph.last_vertex.abs_diff(graph.first_vertex) < MAX_VERTICES && graph.edges.len() <= MAX_EDGES;
            if !is_small || graph.last_vertex < graph.first_vertex || titles.len() == MAX_GRAPHS {
                return None;
            }
            let is_tree = definition.has_shape(Shape::Tree);
            let mut points = if is_tree { lay_out_tree(&graph) } else { lay_out_circle(&graph) };
            size = append_to_canvas(&mut points, size);
            let renderer = GraphRenderer { format, input, graph: &graph, points };
            body += &renderer.render_edges(definition.has_shape(Shape::Acyclic));
            body += &renderer.render_vertices(definition.scope, row);
            let noun = if is_tree { "tree" } else { "graph" };
            titles.push(format!("a {noun} on the vertices {} to {}", graph.first_vertex, graph.last_vertex));
        }
    }
    let [width, height] = size;
    (!titles.is_empty()).then(|| {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width:.0}\" \
             height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" \
             font-family=\"sans-serif\" font-size=\"13\" text-anchor=\"middle\">\
             <title>{}</title><rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>{body}</svg>",
            titles.join(", and ")
        )
    })
}

impl Graph<'_> {
    fn vertex_count(&self) -> usize {
        (self.last_vertex - self.first_vertex) as usize + 1
    }

    fn get_endpoint_indices(&self, edge: &Edge) -> [usize; 2] {
        edge.endpoints.map(|endpoint| (endpoint - self.first_vertex) as usize)
    }
}

/// The first vertex is the root. Each leaf has a separate column, and a parent is centered above its children.
fn lay_out_tree(graph: &Graph) -> Vec<Point> {
    fn lay_out_subtree(graph: &Graph, vertex: usize, y: f64, next_x: &mut f64, points: &mut [Option<Point>]) {
        points[vertex] = Some([*next_x, y]);
        let mut columns = Vec::new();
        for [u, v] in graph.edges.iter().map(|edge| graph.get_endpoint_indices(edge)) {
            let child = if u == vertex { v } else { u };
            if (u == vertex || v == vertex) && points[child].is_none() {
                lay_out_subtree(graph, child, y + VERTEX_SPACING, next_x, points);
                columns.extend(points[child].map(|[x, _]| x));
            }
        }
        match columns.first().zip(columns.last()) {
            Some((left, right)) => points[vertex] = Some([left.midpoint(*right), y]),
            None => *next_x += VERTEX_SPACING,
        }
    }
    let mut points = vec![None; graph.vertex_count()];
    lay_out_subtree(graph, 0, 0.0, &mut 0.0, &mut points);
    points.into_iter().map(Option::unwrap_or_default).collect()
}

fn lay_out_circle(graph: &Graph) -> Vec<Point> {
    let vertex_count = graph.vertex_count() as f64;
    let radius = (VERTEX_SPACING * vertex_count / TAU).max(VERTEX_SPACING);
    let compute_sin_cos = |vertex| (vertex as f64 * TAU / vertex_count).sin_cos();
    (0..graph.vertex_count()).map(compute_sin_cos).map(|(sin, cos)| [-radius * cos, -radius * sin]).collect()
}

/// Translates `points` to the right of a `width` by `height` canvas, and returns the new canvas size.
fn append_to_canvas(points: &mut [Point], [width, height]: Point) -> Point {
    let mut corner = [width, 0.0];
    for axis in 0..2 {
        let min = points.iter().map(|point| point[axis]).fold(f64::MAX, f64::min);
        points.iter_mut().for_each(|point| point[axis] += corner[axis] + MARGIN - min);
        corner[axis] = points.iter().map(|point| point[axis]).fold(0.0, f64::max) + MARGIN;
    }
    [corner[0], corner[1].max(height)]
}

struct GraphRenderer<'a> {
    format: &'a Format,
    input: &'a Input,
    graph: &'a Graph<'a>,
    points: Vec<Point>,
}

impl GraphRenderer<'_> {
    /// Parallel edges are curved so that they do not overlap.
    fn render_edges(&self, is_directed: bool) -> String {
        let (mut lines, mut labels) = (String::new(), String::new());
        let edges = &self.graph.edges;
        for (index, edge) in edges.iter().enumerate() {
            let [u, v] = edge.endpoints;
            let is_parallel = |other_edge: &&Edge| [[u, v], [v, u]].contains(&other_edge.endpoints);
            let parallel_index = edges[..index].iter().filter(is_parallel).count() as f64;
            let parallel_count = edges.iter().filter(is_parallel).count() as f64;
            let [from, to] = self.graph.get_endpoint_indices(edge).map(|index| self.points[index]);
            let label_position = if from == to {
                let radius = 12.0 + 7.0 * parallel_index.min(2.0);
                let [x, y] = [from[0], from[1] - radius - 4.0];
                lines += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\"/>");
                [x, y - radius]
            } else {
                let side = if u < v { 1.0 } else { -1.0 };
                let [dx, dy] = compute_direction(from, to);
                let curve_offset = side * (parallel_index - (parallel_count - 1.0) / 2.0) * 44.0;
                let control_point =
                    [from[0].midpoint(to[0]) - dy * curve_offset, from[1].midpoint(to[1]) + dx * curve_offset];
                let [start, control, end] = [from, control_point, to].map(format_point);
                lines += &format!("<path d=\"M{start}Q{control} {end}\"/>");
                if is_directed {
                    lines += &render_arrowhead(control_point, to);
                }
                // Offset the label from the midpoint, where the diagonals of a circular layout intersect.
                [0, 1].map(|axis| 0.36 * from[axis] + 0.48 * control_point[axis] + 0.16 * to[axis])
            };
            labels += &self.render_label(edge.part.table, edge.row, &edge.part.terms, label_position);
        }
        format!(
            "<g fill=\"none\" stroke=\"{EDGE_COLOR}\" stroke-width=\"2\">{lines}</g>\
             <g fill=\"{EDGE_LABEL_COLOR}\">{labels}</g>"
        )
    }

    /// A list with one row per vertex supplies the vertex labels.
    fn render_vertices(&self, scope: TableId, scope_row: usize) -> String {
        let tables = &self.format.tables;
        let endpoint_var = self.graph.edges.first().and_then(|edge| edge.part.terms[0].as_var());
        let bound_vars = endpoint_var.map(|var| self.format.vars[var].upper.collect_vars()).unwrap_or_default();
        let label_table = tables[scope].children.iter().copied().find(|&label_table| {
            self.input.get_rows(label_table, scope_row).len() == self.graph.vertex_count()
                && tables[label_table].count.as_var().is_some_and(|var| bound_vars.contains(&var))
                && self.graph.edges.iter().all(|edge| edge.part.table != label_table)
        });
        let render_vertex = |(index, &[x, y]): (usize, &Point)| {
            let label_group = label_table.map(|label_table| {
                let row = self.input.get_rows(label_table, scope_row).start + index;
                let label = self.render_label(label_table, row, &[], [x + VERTEX_RADIUS + 3.0, y - 6.0]);
                format!("<g text-anchor=\"start\" fill=\"{VERTEX_LABEL_COLOR}\">{label}</g>")
            });
            format!(
                "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{VERTEX_RADIUS}\" fill=\"{VERTEX_COLOR}\"/>{}{}",
                render_text([x, y], "fill=\"#fff\" font-weight=\"bold\"", self.graph.first_vertex + index as i64),
                label_group.unwrap_or_default()
            )
        };
        self.points.iter().enumerate().map(render_vertex).collect()
    }

    /// Renders the numbers of `row` other than `endpoints`. Strings are omitted, so no XML escaping is needed.
    fn render_label(&self, table: TableId, row: usize, endpoints: &[Expr], position: Point) -> String {
        let vars = self.format.tables[table].vars.iter().copied();
        let label_vars = vars.filter(|&var| self.format.vars[var].is_number() && !endpoints.contains(&Expr::Var(var)));
        let values: Vec<_> = label_vars.map(|var| io::write_value(self.format, self.input, var, row)).collect();
        if values.is_empty() {
            return String::new();
        }
        let label = values.join(" ");
        let outline = render_text(position, "fill=\"#fff\" stroke=\"#fff\" stroke-width=\"6\"", &label);
        outline + &render_text(position, "", &label)
    }
}

fn compute_direction([x, y]: Point, [to_x, to_y]: Point) -> Point {
    let length = (to_x - x).hypot(to_y - y);
    [(to_x - x) / length, (to_y - y) / length]
}

fn render_arrowhead(from: Point, to: Point) -> String {
    let [dx, dy] = compute_direction(from, to);
    let [tip, left, right] = [(2.0, 0.0), (11.0, 4.0), (11.0, -4.0)].map(|(gap, lateral_offset)| {
        let axial_offset = VERTEX_RADIUS + gap;
        format_point([to[0] - dx * axial_offset - dy * lateral_offset, to[1] - dy * axial_offset + dx * lateral_offset])
    });
    format!("<path fill=\"{EDGE_COLOR}\" d=\"M{tip}L{left} {right}z\"/>")
}

fn render_text([x, y]: Point, attributes: &str, text: impl std::fmt::Display) -> String {
    format!("<text x=\"{x:.1}\" y=\"{:.1}\" {attributes}>{text}</text>", y + 4.5)
}

fn format_point([x, y]: Point) -> String {
    format!("{x:.1} {y:.1}")
}
