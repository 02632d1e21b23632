//! The role of each variable, computed once for each format.

use super::graphs::{GraphDefinition, list_vertex_counts};
use super::tables::TableConstraints;
use crate::model::{Comparison, Expr, Format, Kind, Op, ROOT, Rule, Shape, TableId, TableKind, VarId};
use crate::solver;

/// The maximum range for which allowed values are enumerated, unless the values must be distinct.
const MAX_LISTED_RANGE: i64 = 4096;

#[derive(Clone, Debug)]
pub struct VariableRoles {
    /// The table with one row for each test, if an input contains several tests.
    pub test_table: Option<TableId>,
    pub graphs: Vec<GraphDefinition>,
    pub tables: Vec<TableConstraints>,
    pub vars: Vec<VarRole>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct VarRole {
    /// Indices into the table's `conditions` that depend on this variable.
    pub conditions: Vec<usize>,
    /// Whether the variable occurs in a list's count or determines a string's length.
    pub is_count: bool,
    /// The strings whose length this variable determines, as `n` does in `|s| = n`.
    pub sized_texts: Vec<VarId>,
    /// Whether the variable is a string whose length no other variable determines.
    pub has_free_length: bool,
    /// The non-count integers that this variable bounds from above, as `n` does in `1 <= l <= r <= n`.
    pub labels: Vec<VarId>,
    pub label_structures: Vec<LabelStructure>,
    /// Whether the variable has exactly one value per test.
    pub is_scalar: bool,
    /// The shapes of the structures in which this variable is a term.
    pub shapes: Vec<Shape>,
    /// Whether the input size depends on this variable: counts, strings, vertex counts, and their dependencies.
    pub is_size: bool,
    /// Whether the variable counts rows of variable size, as the number of tests does.
    pub counts_tests: bool,
    /// The graph's edge table, if this variable is a vertex count that does not determine the edge count.
    pub edge_table: Option<TableId>,
    /// Whether the variable occurs in another variable's upper bound.
    pub is_limit: bool,
    /// Whether the variable is a numeric value, as opposed to a size or an index.
    pub has_magnitude: bool,
    pub allowed_values: AllowedValues,
}

/// A structure whose terms are all labels of one count, such as `tree(u, v)` or `distinct(x)`.
#[derive(Clone, Debug)]
pub(crate) struct LabelStructure {
    pub shape: Shape,
    pub scope: TableId,
    pub table: TableId,
    pub vars: Vec<VarId>,
}

/// The stored numbers within a variable's range that satisfy its single-variable conditions.
#[derive(Clone, Debug, Default)]
pub(crate) enum AllowedValues {
    #[default]
    All,
    /// `step * k + offset`.
    Progression { step: i64, offset: i64 },
    /// An explicit list of the allowed numbers.
    List(Vec<i64>),
    /// The primes of a range that is too large to list.
    Primes,
}

impl VariableRoles {
    pub fn new(format: &Format) -> Self {
        let (test_table, graphs) = (format.find_test_table(), GraphDefinition::find_all(format));
        let vars = vec![VarRole::default(); format.vars.len()];
        let mut roles = Self { test_table, graphs, tables: Vec::new(), vars };
        roles.find_counts(format);
        roles.find_sizes(format);
        let is_size: Vec<_> = roles.vars.iter().map(|role| role.is_size).collect();
        roles.tables = (0..format.tables.len()).map(|table| TableConstraints::new(format, table, &is_size)).collect();
        for structure in format.rules.iter().filter_map(Rule::as_structure) {
            let vars = structure.parts.iter().flat_map(|part| &part.terms).filter_map(Expr::as_var);
            vars.for_each(|var| roles.vars[var].shapes.push(structure.shape));
        }
        for (id, var) in format.vars.iter().enumerate() {
            let conditions = roles.tables[var.table].conditions.iter().enumerate();
            let dependent_conditions = conditions.filter(|(_, condition)| depends_on(format, condition, id));
            roles.vars[id].conditions = dependent_conditions.map(|(index, _)| index).collect();
            roles.vars[id].allowed_values = roles.find_allowed_values(format, id);
            roles.vars[id].labels = roles.find_labels(format, id);
            roles.vars[id].label_structures = find_label_structures(format, &roles.vars[id].labels);
            roles.vars[id].is_scalar = var.table == ROOT || Some(var.table) == roles.test_table;
            let limits = var.upper.collect_vars();
            limits.iter().for_each(|&limit| roles.vars[limit].is_limit = true);
            let covers_range = |shape: &Shape| matches!(shape, Shape::Tree | Shape::Connected | Shape::Permutation);
            let mut groups = roles.tables[var.table].groups.iter().filter(|group| group.terms.contains(&Expr::Var(id)));
            let is_index = limits.iter().any(|&limit| roles.vars[limit].is_size)
                || groups.any(|group| group.shapes.iter().any(covers_range));
            roles.vars[id].has_magnitude = var.is_number() && !roles.vars[id].is_size && !is_index;
        }
        roles
    }

    fn find_counts(&mut self, format: &Format) {
        for (id, var) in format.vars.iter().enumerate() {
            let has_length_var = self.vars[..id].iter().any(|role| role.sized_texts.contains(&id));
            let role = &mut self.vars[id];
            role.has_free_length = var.is_text() && !has_length_var;
            role.sized_texts = (0..format.vars.len()).filter(|&text| determines_length(format, id, text)).collect();
            role.is_count = !role.sized_texts.is_empty()
                || format.tables.iter().any(|table| table.count.contains_leaf(&Expr::Var(id)));
        }
    }

    fn find_sizes(&mut self, format: &Format) {
        let iter_lists = || format.tables.iter().enumerate().filter(|(_, table)| table.kind != TableKind::Block);
        let mut size_vars: Vec<_> = iter_lists().flat_map(|(_, table)| format.collect_all_vars(&table.count)).collect();
        size_vars.extend((0..format.vars.len()).filter(|&var| format.vars[var].is_text()));
        for (_, edge_table, count) in list_vertex_counts(format) {
            for var in count.collect_vars() {
                size_vars.push(var);
                if !format.tables[edge_table].count.collect_vars().contains(&var) {
                    self.vars[var].edge_table = Some(edge_table);
                }
            }
        }
        while let Some(var) = size_vars.pop() {
            if !std::mem::replace(&mut self.vars[var].is_size, true) {
                size_vars.extend(format.vars[var].lower.collect_vars());
                for condition in format.rules.iter().filter_map(Rule::as_condition) {
                    if let Expr::Compare(Comparison::Equal, left, right) = condition
                        && [&**left, &**right].contains(&&Expr::Var(var))
                    {
                        size_vars.extend(condition.collect_vars().iter().filter(|&&id| format.vars[id].is_number()));
                    }
                }
            }
        }
        for (id, table) in iter_lists().skip(1) {
            let mut nested_vars =
                format.vars.iter().zip(&self.vars).filter(|(var, _)| format.contains_table(id, var.table));
            if nested_vars.any(|(var, role)| role.is_size && var.lower != var.upper) {
                table.count.collect_vars().into_iter().for_each(|var| self.vars[var].counts_tests = true);
            }
        }
    }

    fn find_allowed_values(&self, format: &Format, var: VarId) -> AllowedValues {
        let constraints = &self.tables[format.vars[var].table];
        let progression = constraints.conditions.iter().find_map(|condition| {
            let Expr::Compare(Comparison::Equal, left, right) = condition else { return None };
            let (Expr::Binary(Op::Rem, value, step), Expr::Number(offset)) = (&**left, &**right) else { return None };
            let Expr::Number(step) = &**step else { return None };
            let is_integer_var = **value == Expr::Var(var) && format.vars[var].get_unit() == 1;
            let step = step.to_i64().filter(|&step| is_integer_var && step > 0)?;
            Some(AllowedValues::Progression { step, offset: offset.to_i64()? })
        });
        let mut groups = constraints.groups.iter().filter(|group| group.terms.contains(&Expr::Var(var)));
        let is_distinct = groups.any(|group| group.shapes.iter().any(|shape| shape.is_distinct()));
        let max_range = if is_distinct && progression.is_none() { i64::MAX } else { MAX_LISTED_RANGE };
        let is_prime = constraints.conditions.contains(&Expr::Prime(Expr::Var(var).into()));
        let primes = (is_prime && format.vars[var].get_unit() == 1).then_some(AllowedValues::Primes);
        let list = solver::list_allowed_values(format, var, max_range).map(AllowedValues::List);
        list.or(primes).or(progression).unwrap_or_default()
    }

    fn find_labels(&self, format: &Format, count_var: VarId) -> Vec<VarId> {
        let (mut bounds, mut next_index) = (vec![count_var], 0);
        while let Some(&bound) = bounds.get(next_index) {
            next_index += 1;
            for condition in format.rules.iter().filter_map(Rule::as_condition) {
                if let Expr::Compare(Comparison::Less | Comparison::LessEqual, left, right) = condition
                    && let Expr::Var(var) = **left
                    && right.contains_leaf(&Expr::Var(bound))
                    && format.vars[var].kind == Kind::Integer
                    && format.contains_table(format.vars[count_var].table, format.vars[var].table)
                    && !self.vars[var].is_count
                    && !bounds.contains(&var)
                {
                    bounds.push(var);
                }
            }
        }
        (0..format.vars.len()).filter(|var| bounds[1..].contains(var)).collect()
    }
}

fn find_label_structures(format: &Format, labels: &[VarId]) -> Vec<LabelStructure> {
    let structures = format.rules.iter().filter_map(|rule| {
        let structure = rule.as_structure()?;
        let [part] = &structure.parts[..] else { return None };
        let vars = part.terms.iter().map(|term| term.as_var().filter(|var| labels.contains(var)));
        let vars = vars.collect::<Option<_>>()?;
        Some(LabelStructure { shape: structure.shape, scope: rule.table, table: part.table, vars })
    });
    structures.collect()
}

/// Whether `var` occurs in `condition`, or in the bounds of a total in `condition`.
fn depends_on(format: &Format, condition: &Expr, var: VarId) -> bool {
    let has_var = |bound: &Expr| bound.contains_leaf(&Expr::Var(var));
    let has_var_in_bounds = |id: usize| has_var(&format.totals[id].lower) || has_var(&format.totals[id].upper);
    condition.collect_vars().contains(&var)
        || condition.any_leaf(&mut |leaf| matches!(*leaf, Expr::Total(total) if has_var_in_bounds(total)))
}

/// Whether an equality such as `|text| = count` relates the two variables.
fn determines_length(format: &Format, count_var: VarId, text_var: VarId) -> bool {
    let is_length_equality = |condition: &Expr| {
        matches!(condition, Expr::Compare(Comparison::Equal, ..))
            && [count_var, text_var].iter().all(|&var| condition.contains_leaf(&Expr::Var(var)))
    };
    count_var < text_var
        && format.vars[text_var].is_text()
        && format.contains_table(format.vars[count_var].table, format.vars[text_var].table)
        && format.rules.iter().filter_map(Rule::as_condition).any(is_length_equality)
}
