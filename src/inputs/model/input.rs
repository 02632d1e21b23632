//! The parsed value of one input: a column of numbers for each variable.

use std::ops::Range;

use super::format::{Format, Kind, Part};
use super::ids::{ROOT, TableId, VarId};

/// A parsed input, not necessarily valid. Meaningful only with the format that parsed or generated the input.
///
/// Row indices are global within a table, across all tests. A variable has one value per row of its table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub(crate) columns: Vec<Column>,
    /// Per table: the index of the first child row of each parent row, followed by the total row count.
    pub(crate) row_offsets: Vec<Vec<usize>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Column {
    pub numbers: Vec<i64>,
    /// Empty unless the variable is a string.
    pub texts: Vec<String>,
    /// The decimal count of each parsed real, so that `1.50` is written back as `1.50`. Otherwise empty.
    pub decimals: Vec<u8>,
}

impl Column {
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        fn select_values<T: Clone>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().filter_map(|&row| values.get(row).cloned()).collect()
        }
        let (numbers, texts) = (select_values(&self.numbers, rows), select_values(&self.texts, rows));
        Self { numbers, texts, decimals: select_values(&self.decimals, rows) }
    }
}

impl Input {
    /// Creates an input with no values.
    pub(crate) fn empty(format: &Format) -> Self {
        let mut row_offsets = vec![vec![0]; format.tables.len()];
        row_offsets[ROOT].push(1);
        Self { columns: vec![Column::default(); format.vars.len()], row_offsets }
    }

    pub fn var_count(&self) -> usize {
        self.columns.len()
    }

    pub(crate) fn count_rows(&self, table: TableId) -> usize {
        self.row_offsets[table].last().copied().unwrap_or(0)
    }

    pub(crate) fn has_row_offsets(&self, table: TableId) -> bool {
        self.row_offsets[table].len() > 1
    }

    /// Returns the rows of `table` that are children of `parent_row`.
    pub(crate) fn get_rows(&self, table: TableId, parent_row: usize) -> Range<usize> {
        self.row_offsets[table][parent_row]..self.row_offsets[table][parent_row + 1]
    }

    /// Returns the rows of `table` nested, at any depth, in `ancestor_row` of `ancestor`.
    pub(crate) fn get_descendant_rows(
        &self,
        format: &Format,
        table: TableId,
        ancestor: TableId,
        ancestor_row: usize,
    ) -> Range<usize> {
        if table == ancestor {
            return ancestor_row..ancestor_row + 1;
        }
        let parent_rows = self.get_descendant_rows(format, format.tables[table].parent, ancestor, ancestor_row);
        self.row_offsets[table][parent_rows.start]..self.row_offsets[table][parent_rows.end]
    }

    pub(crate) fn get_parent_row(&self, table: TableId, row: usize) -> usize {
        self.row_offsets[table].partition_point(|&start| start <= row) - 1
    }

    /// Returns the row of `ancestor` that contains `row` of `table`.
    pub(crate) fn get_ancestor_row(&self, format: &Format, table: TableId, row: usize, ancestor: TableId) -> usize {
        let parent = format.tables[table].parent;
        if table == ancestor {
            return row;
        }
        self.get_ancestor_row(format, parent, self.get_parent_row(table, row), ancestor)
    }

    /// Returns `(part index, row)` for each row of `parts` nested in `scope_row`, in input order.
    pub(crate) fn list_members(
        &self,
        format: &Format,
        parts: &[Part],
        scope: TableId,
        scope_row: usize,
    ) -> Vec<(usize, usize)> {
        let mut members = Vec::new();
        for (part_index, part) in parts.iter().enumerate() {
            let rows = self.get_descendant_rows(format, part.table, scope, scope_row);
            members.extend(rows.map(|row| (part_index, row)));
        }
        if let [first_part, _, ..] = parts {
            let mut ancestor = first_part.table;
            while !parts.iter().all(|part| format.contains_table(ancestor, part.table)) {
                ancestor = format.tables[ancestor].parent;
            }
            members.sort_by_cached_key(|&(part, row)| self.get_ancestor_row(format, parts[part].table, row, ancestor));
        }
        members
    }

    /// Returns the stored numbers of `var`, one per row. [`Kind`] defines their encoding.
    pub fn numbers(&self, var: VarId) -> &[i64] {
        &self.columns[var].numbers
    }

    /// For a string, whose stored number is its length, use [`Self::set_text`] instead.
    pub(crate) fn numbers_mut(&mut self, var: VarId) -> &mut [i64] {
        &mut self.columns[var].numbers
    }

    /// Returns the values of the string variable `var`, one per row.
    pub fn texts(&self, var: VarId) -> &[String] {
        &self.columns[var].texts
    }

    pub(crate) fn set_text(&mut self, var: VarId, row: usize, text: String) {
        self.columns[var].numbers[row] = text.chars().count() as i64;
        self.columns[var].texts[row] = text;
    }

    /// Returns a string or enum value. Returns `None` for other kinds, or if `row` has no value yet.
    pub(crate) fn get_text<'a>(&'a self, format: &'a Format, var: VarId, row: usize) -> Option<&'a str> {
        let column = &self.columns[var];
        match &format.vars[var].kind {
            Kind::Enum(tokens) => Some(tokens.get(*column.numbers.get(row)? as usize)?),
            _ => Some(column.texts.get(row)?),
        }
    }

    /// Returns a copy in which `table` has only `rows` and their descendants.
    ///
    /// `rows` may repeat or reorder siblings. Call `update_counts` afterwards to fix the count variables.
    pub(crate) fn with_rows(&self, format: &Format, table: TableId, rows: &[usize]) -> Self {
        let mut copy = Self::empty(format);
        for (table_id, table_def) in format.tables.iter().enumerate() {
            if !format.contains_table(table, table_id) {
                copy.row_offsets[table_id].clone_from(&self.row_offsets[table_id]);
                table_def.vars.iter().for_each(|&var| copy.columns[var].clone_from(&self.columns[var]));
            }
        }
        let offsets = self.row_offsets[table].iter();
        copy.row_offsets[table] = offsets.map(|&end| rows.partition_point(|&row| row < end)).collect();
        self.copy_rows(format, table, rows, &mut copy);
        copy
    }

    fn copy_rows(&self, format: &Format, table: TableId, rows: &[usize], copy: &mut Self) {
        for &var in &format.tables[table].vars {
            copy.columns[var] = self.columns[var].select_rows(rows);
        }
        for &child in &format.tables[table].children {
            let mut child_rows = Vec::new();
            for &row in rows {
                child_rows.extend(self.get_rows(child, row));
                copy.row_offsets[child].push(child_rows.len());
            }
            self.copy_rows(format, child, &child_rows, copy);
        }
    }
}
