//! Groups a table's structures by the variables that they constrain.

use crate::model::{Expr, Format, Kind, Op, Part, Shape, TableId, TableKind, VarId};

/// Variables that are generated together, so that their structures hold by construction.
#[derive(Clone, Debug)]
pub struct VariableGroup {
    pub scope: TableId,
    pub parts: Vec<Part>,
    /// The terms of the part in this group's table.
    pub terms: Vec<Expr>,
    /// Empty for a pair of variables from `find_likely_edges`.
    pub shapes: Vec<Shape>,
    pub vertices: Option<(Expr, Expr)>,
}

pub fn find_groups(format: &Format, table: TableId, structures: &[usize], is_size: &[bool]) -> Vec<VariableGroup> {
    let mut groups: Vec<VariableGroup> = Vec::new();
    for rule in structures.iter().map(|&rule| &format.rules[rule]) {
        let Some(structure) = rule.as_structure() else { continue };
        let Some(table_part) = structure.parts.iter().find(|part| part.table == table) else { continue };
        let (scope, terms) = (rule.table, table_part.terms.clone());
        let has_same_terms =
            |other: &[Expr]| other.len() == terms.len() && terms.iter().all(|term| other.contains(term));
        let (parts, shapes, vertices) = (structure.parts.clone(), vec![structure.shape], structure.vertices.clone());
        match groups.iter_mut().find(|group| group.scope == scope && has_same_terms(&group.terms)) {
            Some(group) => {
                group.shapes.extend(shapes);
                group.vertices = group.vertices.take().or(vertices);
            }
            None => groups.push(VariableGroup { scope, parts, terms, shapes, vertices }),
        }
    }
    find_likely_edges(format, table, &mut groups);
    // A variable belongs to the first group that contains it. Graphs sort first, then orderings.
    groups.sort_by_key(|group| {
        let has_shape = |predicate: fn(Shape) -> bool| group.shapes.iter().any(|&shape| predicate(shape));
        (!has_shape(Shape::is_graph), !has_shape(Shape::is_order), group.shapes.is_empty(), group.terms.len())
    });
    let mut grouped_vars: Vec<VarId> = Vec::new();
    groups.retain(|group| {
        let vars = group.terms.iter().filter_map(Expr::as_var);
        let vars = Vec::from_iter(vars.filter(|&var| format.vars[var].table == table && !is_size[var]));
        let is_row_index = |term: &Expr| term.collect_leaves() == [&Expr::Index(table)];
        let is_parent_array =
            group.shapes.contains(&Shape::Tree) && vars.len() == 1 && group.terms.iter().any(is_row_index);
        let is_usable =
            (is_parent_array || vars.len() == group.terms.len()) && !vars.iter().any(|var| grouped_vars.contains(var));
        grouped_vars.extend(vars.iter().filter(|_| is_usable));
        is_usable
    });
    groups
}

/// Treats two adjacent variables with the same non-constant bounds as edges, even without a graph constraint.
fn find_likely_edges(format: &Format, table: TableId, groups: &mut Vec<VariableGroup>) {
    let scope = format.tables[table].parent;
    for pair in format.tables[table].vars.windows(2).filter(|_| format.tables[table].kind == TableKind::Counted) {
        let (u, v) = (&format.vars[pair[0]], &format.vars[pair[1]]);
        let terms = vec![Expr::Var(pair[0]), Expr::Var(pair[1])];
        let relation = format.find_relation(&terms[0], &terms[1]).or(format.find_relation(&terms[1], &terms[0]));
        let has_same_bounds = u.upper == v.upper && u.lower == v.lower && !u.upper.collect_vars().is_empty();
        if u.kind != Kind::Integer || v.kind != Kind::Integer || !has_same_bounds && relation.is_none() {
            continue;
        }
        let first_vertex = u.lower.clone().apply_op(Op::Min, v.lower.clone());
        let vertices = Some((first_vertex, u.upper.clone().apply_op(Op::Max, v.upper.clone())));
        match groups.iter_mut().find(|group| group.terms == terms) {
            Some(group) if group.scope == scope => group.vertices = group.vertices.take().or(vertices),
            None if has_same_bounds => {
                let parts = vec![Part { table, terms: terms.clone() }];
                groups.push(VariableGroup { scope, parts, terms, shapes: Vec::new(), vertices });
            }
            _ => {}
        }
    }
}
