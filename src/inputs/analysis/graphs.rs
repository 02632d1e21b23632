//! The graphs that a format defines, and their edges in an input.

use crate::model::{Expr, Format, Input, Op, Part, Shape, Structure, TableId};
use crate::solver;

/// An edge list and all the shapes that the format requires of it.
#[derive(Clone, Debug)]
pub struct GraphDefinition {
    pub scope: TableId,
    structure: Structure,
    shapes: Vec<Shape>,
}

/// The graph under one row of the scope table.
pub struct Graph<'a> {
    pub first_vertex: i64,
    pub last_vertex: i64,
    pub edges: Vec<Edge<'a>>,
}

pub struct Edge<'a> {
    pub endpoints: [i64; 2],
    /// With `row`, locates the edge's other values, such as a weight.
    pub part: &'a Part,
    pub row: usize,
}

impl GraphDefinition {
    pub fn find_all(format: &Format) -> Vec<Self> {
        let mut definitions: Vec<Self> = Vec::new();
        for rule in &format.rules {
            let Some(structure) = rule.as_structure().filter(|structure| structure.shape.is_graph()) else { continue };
            let shapes = vec![structure.shape];
            match definitions.iter_mut().find(|definition| definition.structure.parts == structure.parts) {
                Some(definition) => definition.shapes.extend(shapes),
                None => definitions.push(Self { scope: rule.table, structure: structure.clone(), shapes }),
            }
        }
        definitions
    }

    pub fn has_shape(&self, shape: Shape) -> bool {
        self.shapes.contains(&shape)
    }

    pub fn build_graph(&self, format: &Format, input: &Input, scope_row: usize) -> Option<Graph<'_>> {
        let Structure { parts, vertices, .. } = &self.structure;
        let evaluate_integer = |expr, table, row| solver::evaluate_at_row(format, input, expr, table, row)?.to_i64();
        let (first_vertex, last_vertex) = vertices.as_ref()?;
        let build_edge = |(part_index, row): (usize, usize)| {
            let part = &parts[part_index];
            let [from, to] = [0, 1].map(|side| evaluate_integer(&part.terms[side], part.table, row));
            Some(Edge { endpoints: [from?, to?], part, row })
        };
        let members = input.list_members(format, parts, self.scope, scope_row);
        Some(Graph {
            first_vertex: evaluate_integer(first_vertex, self.scope, scope_row)?,
            last_vertex: evaluate_integer(last_vertex, self.scope, scope_row)?,
            edges: members.into_iter().map(build_edge).collect::<Option<_>>()?,
        })
    }
}

/// A vertex count whose upper bound exceeds this limit does not contribute to the input size.
const MAX_COUNTED_VERTICES: i64 = 10_000_000;

/// Returns the scope table, an edge table and the vertex count of each graph.
pub(super) fn list_vertex_counts(format: &Format) -> impl Iterator<Item = (TableId, TableId, Expr)> {
    format.rules.iter().filter_map(|rule| {
        let structure = rule.as_structure()?;
        let (first_vertex, last_vertex) = structure.vertices.clone()?;
        let count = last_vertex.apply_op(Op::Sub, first_vertex.apply_op(Op::Sub, 1));
        let is_small = count.collect_vars().iter().all(|&var| format.vars[var].range.1 <= MAX_COUNTED_VERTICES);
        (is_small && !count.collect_vars().is_empty()).then_some((rule.table, structure.parts[0].table, count))
    })
}
