//! Correlations that random sampling rarely produces: copied lists, disjoint intervals and symmetric matrices.
//! Problem statements often guarantee these properties, but a format cannot express them.

use std::ops::Range;

use super::builder::{Columns, InputBuilder, Scope};
use super::numbers::{ListPattern, apply_pattern};
use crate::model::{Comparison, Expr, Kind, ROOT, TableId, VarId};

impl InputBuilder<'_> {
    /// Correlates the newly initialized rows of `free_vars`, the variables that belong to no structure.
    pub fn correlate_columns(&mut self, table: TableId, free_vars: &[VarId], scope: Scope, columns: &mut Columns) {
        let (format, rows) = (self.format, self.get_rows(table, scope));
        for (index, &var) in free_vars.iter().enumerate().filter(|_| rows.len() > 1) {
            let get_type = |var: VarId| (&format.vars[var].kind, format.vars[var].range);
            let is_same_type = |other: &&VarId| get_type(var) == get_type(**other);
            if let Some(&source_var) =
                free_vars[..index].iter().rfind(is_same_type).filter(|_| self.should_correlate(8))
            {
                let mut copy = columns[source_var][rows.clone()].to_vec();
                let patterns =
                    [ListPattern::Ascending, ListPattern::Descending, ListPattern::NearlySorted, ListPattern::None];
                let pattern = self.rng.choose(&patterns);
                apply_pattern(self.rng, pattern, &mut copy);
                columns[var][rows.clone()].copy_from_slice(&copy);
            }
        }
        self.order_pairs(table, free_vars, rows.clone(), columns);
        if let ([var], Some(matrices)) = (free_vars, self.find_square_matrices(table, rows))
            && self.should_correlate(35)
        {
            let (lo, hi) = format.vars[*var].range;
            let diagonal = self.rng.sample_percent(70).then_some(0.clamp(lo, hi));
            matrices.into_iter().for_each(|matrix| make_symmetric(&mut columns[*var][matrix], diagonal));
        }
    }

    /// Swaps the values of each `l <= r` pair that violates the condition.
    fn order_pairs(&mut self, table: TableId, free_vars: &[VarId], rows: Range<usize>, columns: &mut Columns) {
        let format = self.format;
        let pairs = self.roles.tables[table].conditions.iter().filter_map(|condition| {
            let Expr::Compare(Comparison::Less | Comparison::LessEqual, lower, upper) = condition else { return None };
            let pair = [lower.as_var()?, upper.as_var()?];
            let [lower, upper] = pair.map(|var| &format.vars[var]);
            (pair.iter().all(|var| free_vars.contains(var)) && lower.is_number() && lower.kind == upper.kind)
                .then_some(pair)
        });
        let pairs: Vec<_> = pairs.collect();
        for &pair in pairs.iter().cycle().take(pairs.len() * pairs.len().min(3)) {
            let Ok([lower, upper]) = columns.get_disjoint_mut(pair) else { continue };
            let (lower, upper) = (&mut lower[rows.clone()], &mut upper[rows.clone()]);
            let mut endpoints = Vec::new();
            if self.should_correlate(20) {
                endpoints = [&*lower, &*upper].concat();
                endpoints.sort_unstable();
            }
            for (row, (lower, upper)) in lower.iter_mut().zip(upper).enumerate() {
                (*lower, *upper) = match endpoints.get(2 * row..2 * row + 2) {
                    Some(interval) => (interval[0], interval[1]),
                    None => ((*lower).min(*upper), (*lower).max(*upper)),
                };
            }
        }
    }

    /// Returns the row range of each matrix, if `table` stores the cells of square matrices and `rows` covers `table`.
    fn find_square_matrices(&self, table: TableId, rows: Range<usize>) -> Option<Vec<Range<usize>>> {
        let (format, line_table) = (self.format, self.format.tables[table].parent);
        let scope = format.tables[line_table].parent;
        let is_square = line_table != ROOT && format.tables[table].count == format.tables[line_table].count;
        let matrices = (0..self.input.count_rows(scope)).map(|row| self.get_rows(table, (scope, row)));
        (is_square && rows.len() == self.input.count_rows(table)).then(|| matrices.collect())
    }

    /// Randomly adds a `#` border to a character grid, or makes a square grid symmetric.
    pub fn apply_grid_patterns(&mut self, var: VarId) {
        let (format, definition) = (self.format, &self.format.vars[var]);
        let (Kind::Text(class), table) = (&definition.kind, &format.tables[definition.table]) else { return };
        if definition.table == ROOT || definition.lower != definition.upper {
            return;
        }
        let has_border = class.contains(&'#') && self.should_correlate(20);
        let is_symmetric = definition.lower == table.count && self.should_correlate(20);
        for scope_row in (0..self.input.count_rows(table.parent)).filter(|_| has_border || is_symmetric) {
            let rows = self.input.get_rows(definition.table, scope_row);
            let lines = &mut self.input.columns[var].texts[rows];
            let mut cells: Vec<char> = lines.iter().flat_map(|line| line.chars()).collect();
            let Some(width @ 1..) = cells.len().checked_div(lines.len()) else { continue };
            if is_symmetric {
                make_symmetric(&mut cells, Some(self.rng.choose(class)));
            }
            let last_row = lines.len() - 1;
            for (row, (line, cells)) in lines.iter_mut().zip(cells.chunks(width)).enumerate() {
                let is_border =
                    |column: usize| has_border && (row == 0 || row == last_row || column == 0 || column == width - 1);
                *line = (0..width).map(|column| if is_border(column) { '#' } else { cells[column] }).collect();
            }
        }
    }
}

/// Makes the square matrix `cells` symmetric, and fills its diagonal with `diagonal`, if any.
fn make_symmetric<T: Copy>(cells: &mut [T], diagonal: Option<T>) {
    let dimension = cells.len().isqrt();
    for row in 0..dimension {
        (0..row).for_each(|column| cells[row * dimension + column] = cells[column * dimension + row]);
        cells[row * dimension + row] = diagonal.unwrap_or(cells[row * dimension + row]);
    }
}
