//! Collects the properties of one input.

use std::ops::Range;

use common::InputProperty;

use crate::analysis::roles::VariableRoles;
use crate::model::{Format, Input, VarId};

/// Breaks ties between properties that correlate equally with failures: the earlier variant is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    EdgeCase,
    Shape,
    Overflow,
    Detail,
    Size,
}

pub(super) struct PropertyCollector<'a> {
    pub format: &'a Format,
    pub roles: &'a VariableRoles,
    pub input: &'a Input,
    pub properties: Vec<(Priority, InputProperty)>,
}

impl PropertyCollector<'_> {
    pub fn add_property(&mut self, priority: Priority, description: impl Into<String>, is_satisfied: bool) {
        self.properties.push((priority, InputProperty::new(description, is_satisfied)));
    }

    /// Returns the prefix for the name of `var` in a description.
    pub fn get_quantifier(&self, var: VarId) -> &'static str {
        if self.roles.vars[var].is_scalar { "" } else { "some " }
    }

    /// Returns the row range of each non-empty list of `var`.
    pub fn get_list_ranges(&self, var: VarId) -> Vec<Range<usize>> {
        let table = self.format.vars[var].table;
        let scope = self.format.tables[self.format.skip_blocks(table)].parent;
        let get_rows = |row| self.input.get_descendant_rows(self.format, table, scope, row);
        (0..self.input.count_rows(scope)).map(get_rows).filter(|rows| !rows.is_empty()).collect()
    }
}

pub(super) fn has_duplicate<T: Ord>(values: impl IntoIterator<Item = T>) -> bool {
    let mut sorted_values = Vec::from_iter(values);
    sorted_values.sort_unstable();
    sorted_values.array_windows().any(|[a, b]| a == b)
}
