//! Initial values for a variable group that is a graph: edges and vertex labels.

use super::builder::InputBuilder;
use super::graphs::{EdgeRules, TopologicalOrder, TreeShape, add_edges};
use super::numbers::Distribution;
use super::plan::SizeMode;
use crate::analysis::VariableGroup;
use crate::model::{Comparison, Expr, Format, Shape, TableId};
use crate::solver::{Bounds, Evaluator};

/// Returns the vertex order that a condition such as `u < v` imposes on `endpoints`.
pub(crate) fn find_forced_order(format: &Format, endpoints: &[Expr]) -> Option<TopologicalOrder> {
    let is_ordered =
        |lhs, rhs| matches!(format.find_relation(lhs, rhs), Some(Comparison::Less | Comparison::LessEqual));
    match (is_ordered(&endpoints[0], &endpoints[1]), is_ordered(&endpoints[1], &endpoints[0])) {
        (true, _) => Some(TopologicalOrder::Ascending),
        (_, true) => Some(TopologicalOrder::Descending),
        _ => None,
    }
}

impl InputBuilder<'_> {
    /// Returns one column for each edge endpoint that is a variable.
    pub fn generate_graph(
        &mut self,
        group: &VariableGroup,
        vertices: &(Expr, Expr),
        table: TableId,
        row: usize,
        edge_count: usize,
    ) -> Vec<Vec<i64>> {
        let (format, terms) = (self.format, &group.terms);
        let mut evaluator = Evaluator::new(format, &self.input, &self.totals);
        let range = evaluator.seek(group.scope, row).eval_between(&vertices.0, &vertices.1);
        let (first_vertex, last_vertex) = range.map_or((0, 0), |range| range.to_bounds(1));
        let range @ (first_vertex, last_vertex) =
            (first_vertex.max(i64::MIN.into()), last_vertex.min(i64::MAX.into()).max(first_vertex));
        if let Some(child) = terms.iter().find(|term| term.as_var().is_none()) {
            let rows = self.get_rows(table, (group.scope, row));
            let labels = rows.map(|row| evaluator.seek(table, row).eval_exact(child)?.to_i64());
            return vec![self.generate_parents(table, &Vec::from_iter(labels.map(Option::unwrap_or_default)), range)];
        }
        let shape = self.choose_tree_shape();
        let has_shape = |shape| group.shapes.contains(&shape);
        let forced_order = find_forced_order(format, terms);
        let (is_spanning, is_acyclic) =
            (has_shape(Shape::Tree) || has_shape(Shape::Connected), has_shape(Shape::Acyclic));
        let relation = format.find_relation(&terms[0], &terms[1]).or(format.find_relation(&terms[1], &terms[0]));
        let is_simple = has_shape(Shape::Simple) || has_shape(Shape::Tree);
        let mut rules = EdgeRules {
            allows_loops: !is_simple && !is_acyclic && matches!(relation, None | Some(Comparison::LessEqual)),
            allows_duplicates: !is_simple && !has_shape(Shape::Distinct),
            is_directed: !is_simple && !is_acyclic && forced_order.is_none(),
        };
        // // Only endpoints need labels, and `edge_count` bounds the number of endpoints.
        let vertex_count = (last_vertex - first_vertex + 1).min(2 * edge_count as i128 + 1) as usize;
        let simple_rules = EdgeRules { allows_loops: false, allows_duplicates: false, ..rules };
        if simple_rules.count_max_edges(vertex_count) >= edge_count as u64 && self.rng.sample_percent(50) {
            rules = simple_rules;
        }
        let (mut edges, is_max) = (Vec::new(), self.plan.size_mode == SizeMode::Max);
        if is_spanning || is_max || self.rng.sample_percent(70) {
            edges = shape.generate_edges(self.rng, vertex_count.min(edge_count + 1));
            if !is_spanning && !is_max && self.rng.sample_percent(30) {
                edges.retain(|_| self.rng.sample_percent(75));
            }
        }
        add_edges(self.rng, &mut edges, vertex_count, edge_count, rules);
        edges.resize(edge_count, (0, 0));

        let is_shuffled = shape == TreeShape::Random && is_max || self.rng.sample_percent(55);
        let vertex_order = forced_order.or(is_acyclic.then_some(self.vertex_order));
        let distribution = if is_shuffled { Distribution::Uniform } else { Distribution::Low(0) };
        let mut labels = self.create_number_generator().sample_distinct(distribution, range, vertex_count);
        match vertex_order {
            Some(order) if is_acyclic => labels.sort_by_key(|&label| order.get_rank(label)),
            _ if is_shuffled => self.rng.shuffle(&mut labels),
            _ => {}
        }
        if is_shuffled {
            self.rng.shuffle(&mut edges);
        }
        let is_reversible = !rules.is_directed || rules.allows_duplicates;
        let may_flip = is_shuffled && is_reversible && (is_spanning || self.rng.sample_percent(50));
        let labeled_edges = edges.into_iter().map(|(u, v)| {
            let (u, v) = (labels[u as usize], labels[v as usize]);
            match vertex_order {
                Some(order) if order.get_rank(u) > order.get_rank(v) => (v, u),
                None if may_flip && self.rng.next_u64() & 1 == 1 => (v, u),
                _ => (u, v),
            }
        });
        let (sources, targets) = labeled_edges.unzip();
        let mut columns = vec![sources, targets];
        let lower_index = vertex_order.map(|_| usize::from(matches!(forced_order, Some(TopologicalOrder::Descending))));
        self.constrain_edges(group, (table, row), range, (shape, rules, lower_index), &mut columns);
        columns
    }

    fn choose_tree_shape(&mut self) -> TreeShape {
        self.choose_style().tree_shape.unwrap_or_else(|| TreeShape::sample(self.rng))
    }

    /// Generates a tree as the parent of each of `children`, the non-root vertices, as in `tree(p, index(p) + 1)`.
    fn generate_parents(&mut self, table: TableId, children: &[i64], (first_vertex, last_vertex): Bounds) -> Vec<i64> {
        let shape = self.choose_tree_shape();
        let mut order: Vec<usize> = (0..children.len()).collect();
        let root = if children.contains(&(first_vertex as i64)) { last_vertex } else { first_vertex } as i64;
        order.sort_by_key(|&index| children[index].abs_diff(root));
        let is_not_equal = |condition: &Expr| matches!(condition, Expr::Compare(Comparison::NotEqual, ..));
        let orders_rows = |condition: &Expr| condition.contains_leaf(&Expr::Index(table)) && !is_not_equal(condition);
        let is_ordered = self.roles.tables[table].conditions.iter().any(orders_rows);
        if !is_ordered && self.rng.sample_percent(55) {
            self.rng.shuffle(&mut order);
        }
        let mut parents = vec![root; children.len()];
        for (parent, vertex) in shape.generate_edges(self.rng, children.len() + 1) {
            if parent > 0 {
                parents[order[vertex as usize - 1]] = children[order[parent as usize - 1]];
            }
        }
        parents
    }
}
