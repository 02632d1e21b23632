//! Groups the lists, strings and labels that depend on a count, so that the same indices are removed from each.

use std::ops::Range;

use super::candidate::Candidate;
use crate::analysis::{LabelStructure, VariableRoles};
use crate::model::{Expr, Format, Input, Kind, ROOT, TableId, VarId};

/// The indices 1 to `n` for one value of `n`: tests, elements, vertices, rows or columns.
#[derive(Clone)]
pub struct Axis {
    /// The variable `n`, or a string of length `n`. `None` for the columns of strings with independent lengths.
    pub count_var: Option<VarId>,
    /// The table and row that contain `n`.
    pub scope: (TableId, usize),
    pub len: usize,
    /// The lists whose length depends on `n`.
    pub tables: Vec<TableId>,
    /// The strings with one character per index.
    pub texts: Vec<VarId>,
    /// The variables bounded by `n`, which are probably indices.
    pub labels: Vec<VarId>,
    pub structures: Vec<LabelStructure>,
}

impl Axis {
    /// Returns outer axes first. Edges and queries precede the vertices that they reference.
    pub fn list_axes(candidate: &Candidate) -> Vec<Self> {
        let Candidate { format, roles, input, weight, .. } = candidate;
        let mut axes = Vec::new();
        for count_var in 0..format.vars.len() {
            let Some(axis) = Self::from_count(format, roles, count_var) else { continue };
            for row in candidate.sample_evenly(0..input.count_rows(axis.scope.0)) {
                // A count far above the input size, such as 1e9 for three numbers, is reduced as a value instead.
                let len = usize::try_from(input.numbers(count_var)[row]).unwrap_or(0);
                if (1..=4 * weight.size).contains(&len) {
                    axes.push(Self { scope: (axis.scope.0, row), len, ..axis.clone() });
                }
            }
        }
        axes.extend(Self::from_text_columns(roles, input));
        axes.sort_by_key(|axis| (format.tables[axis.scope.0].depth, !axis.labels.is_empty()));
        axes
    }

    fn from_count(format: &Format, roles: &VariableRoles, count_var: VarId) -> Option<Self> {
        let (definition, role, count_expr) = (&format.vars[count_var], &roles.vars[count_var], Expr::Var(count_var));
        if !role.has_free_length && !matches!(definition.kind, Kind::Integer | Kind::Count) {
            return None;
        }
        let tables = (0..format.tables.len()).filter(|&id| format.tables[id].count.contains_leaf(&count_expr));
        let texts = definition.is_text().then_some(count_var).into_iter().chain(role.sized_texts.iter().copied());
        let (tables, texts) = (tables.collect(), texts.collect());
        let (labels, structures) = (role.labels.clone(), role.label_structures.clone());
        let scope = (definition.table, 0);
        let axis = Self { count_var: Some(count_var), scope, len: 0, tables, texts, labels, structures };
        (axis.tables.len() + axis.texts.len() + axis.labels.len() > 0).then_some(axis)
    }

    /// Returns an axis across all free-length strings, whose lengths a validator may require to match.
    fn from_text_columns(roles: &VariableRoles, input: &Input) -> Option<Self> {
        let texts: Vec<_> = (0..roles.vars.len()).filter(|&var| roles.vars[var].has_free_length).collect();
        let iter_lengths = || texts.iter().flat_map(|&var| input.numbers(var));
        let (has_multiple_texts, len) = (iter_lengths().count() > 1, *iter_lengths().max()? as usize);
        let (tables, labels, structures) = Default::default();
        has_multiple_texts.then_some(Self { count_var: None, scope: (ROOT, 0), len, tables, texts, labels, structures })
    }

    /// Returns the rows of `table` within the scope of this axis.
    pub fn get_rows(&self, format: &Format, input: &Input, table: TableId) -> Range<usize> {
        input.get_descendant_rows(format, table, self.scope.0, self.scope.1)
    }
}
