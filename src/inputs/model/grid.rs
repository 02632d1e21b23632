//! The cells of a list of strings, or of a matrix.

use std::collections::VecDeque;
use std::ops::Range;

use super::format::Format;
use super::ids::{TableId, VarId};
use super::input::Input;

pub struct Grid {
    /// Character codes or stored numbers, in input order.
    pub cells: Vec<i64>,
    /// The index of the first cell of each line, followed by the cell count. Lines may differ in length.
    pub line_starts: Vec<usize>,
    /// The rows of the variable's table that the grid covers.
    pub rows: Range<usize>,
    line_indices: Vec<u32>,
}

impl Grid {
    /// Reads the values of `var` under `scope_row` of `scope`.
    pub fn from_input(format: &Format, input: &Input, var: VarId, (scope, scope_row): (TableId, usize)) -> Self {
        let table = format.vars[var].table;
        let rows = input.get_descendant_rows(format, table, scope, scope_row);
        let (mut cells, mut line_starts, mut line_indices) = (Vec::new(), vec![0], Vec::new());
        let is_text = format.vars[var].is_text();
        let line_table = if is_text { table } else { format.tables[table].parent };
        for (index, line) in input.get_descendant_rows(format, line_table, scope, scope_row).enumerate() {
            if is_text {
                cells.extend(input.texts(var)[line].chars().map(|character| i64::from(u32::from(character))));
            } else {
                cells.extend(&input.numbers(var)[input.get_rows(table, line)]);
            }
            line_starts.push(cells.len());
            line_indices.resize(cells.len(), index as u32);
        }
        Self { cells, line_starts, rows, line_indices }
    }

    /// The inverse of [`Self::from_input`].
    pub fn write_cells(&self, format: &Format, input: &mut Input, var: VarId) {
        if !format.vars[var].is_text() {
            return input.numbers_mut(var)[self.rows.clone()].copy_from_slice(&self.cells);
        }
        for (row, &[start, end]) in self.rows.clone().zip(self.line_starts.array_windows()) {
            let characters = self.cells[start..end].iter().filter_map(|&code| char::from_u32(code as u32));
            input.set_text(var, row, characters.collect());
        }
    }

    /// Returns the 0-based line and column of `cell`.
    pub fn get_position(&self, cell: usize) -> (usize, usize) {
        let line = self.line_indices[cell] as usize;
        (line, cell - self.line_starts[line])
    }

    pub fn find_cell(&self, line: usize, column: usize) -> Option<usize> {
        let (start, end) = (*self.line_starts.get(line)?, *self.line_starts.get(line.checked_add(1)?)?);
        (column < end - start).then(|| start + column)
    }

    /// Returns the cells above, below, left and right of `cell`.
    pub fn list_neighbors(&self, cell: usize) -> [Option<usize>; 4] {
        let (line, column) = self.get_position(cell);
        [(line.wrapping_sub(1), column), (line + 1, column), (line, column.wrapping_sub(1)), (line, column + 1)]
            .map(|(line, column)| self.find_cell(line, column))
    }

    /// Runs a 0-1 breadth-first search from `root`. `is_free` returns whether entering a cell costs 0 instead of 1,
    /// or `None` for an impassable cell. Returns each reached cell with its parent, in order of cost.
    pub fn build_search_tree(&self, root: usize, is_free: impl Fn(usize) -> Option<bool>) -> Vec<(u32, u32)> {
        let (mut tree, mut queue) = (Vec::new(), VecDeque::from([(root as u32, root as u32)]));
        let mut is_visited = vec![false; self.cells.len()];
        is_visited[root] = true;
        while let Some((cell, parent)) = queue.pop_front() {
            tree.push((cell, parent));
            for neighbor in self.list_neighbors(cell as usize).into_iter().flatten() {
                match (!std::mem::replace(&mut is_visited[neighbor], true)).then(|| is_free(neighbor)).flatten() {
                    Some(true) => queue.push_front((neighbor as u32, cell)),
                    Some(false) => queue.push_back((neighbor as u32, cell)),
                    None => {}
                }
            }
        }
        tree
    }
}
