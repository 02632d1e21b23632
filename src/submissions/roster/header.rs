//! Separates a roster's title and header from its students.
//!
//! A cell that equals a heading may be data, such as the surname `No` or the role `Student`. So each row is compared
//! with the other rows, and a row that could be a student's is never removed as a title.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use super::columns::{ColumnKind, Row, is_blank};

/// The header is searched for within this many leading rows.
const MAX_TITLE_ROWS: usize = 20;
/// The number of rows that determine the `CellType` of a column.
const MAX_SAMPLE_ROWS: usize = 50;
/// A shorter number may be a heading, such as the number of a question.
const MIN_ID_DIGITS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum CellType {
    Text,
    /// Letters and digits.
    Alphanumeric,
    Email,
    Number,
}

impl CellType {
    /// Returns `None` if the cell at `column` is blank or absent.
    fn from_cell(row: &Row, column: usize) -> Option<Self> {
        let cell = row.get(column).filter(|cell| !is_blank(cell))?;
        Some(match (cell.contains(char::is_numeric), cell.contains(char::is_alphabetic)) {
            _ if cell.contains('@') => Self::Email,
            (true, true) => Self::Alphanumeric,
            (true, false) => Self::Number,
            (false, _) => Self::Text,
        })
    }
}

/// The row at `index`, considered as the header or as a title.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    rows: &'a [Row],
    index: usize,
}

impl<'a> Candidate<'a> {
    /// The rows below the candidate, or above it if it is the last row.
    fn get_sample(self) -> &'a [Row] {
        let (above, below) = (&self.rows[..self.index], &self.rows[self.index + 1..]);
        if below.is_empty() { above } else { &below[..below.len().min(MAX_SAMPLE_ROWS)] }
    }

    fn find_column_type(self, column: usize) -> Option<CellType> {
        find_mode(self.get_sample().iter().filter_map(|row| CellType::from_cell(row, column))).map(|(mode, _)| mode)
    }

    fn has_column_type(self, row: &Row, column: usize) -> bool {
        CellType::from_cell(row, column).is_some_and(|cell_type| Some(cell_type) == self.find_column_type(column))
    }

    /// Whether `column` has numbers, logins or email addresses, from which a heading differs in type.
    fn is_id_column(self, column: usize) -> bool {
        self.find_column_type(column).is_some_and(|cell_type| cell_type != CellType::Text)
    }

    /// Excludes a value that other rows share, and `No` above anything but numbers.
    fn list_heading_columns(self) -> Vec<usize> {
        let row = &self.rows[self.index];
        let is_heading = |&column: &usize| {
            let is_shared = |other_row: &Row| other_row != row && other_row.get(column) == Some(&row[column]);
            ColumnKind::is_heading(&row[column])
                && !self.get_sample().iter().any(is_shared)
                && (self.is_id_column(column) || !row[column].trim().eq_ignore_ascii_case("no"))
        };
        (0..row.len()).filter(is_heading).collect()
    }

    /// Whether `row` has the layout of the students, if the candidate is the header.
    fn is_student(self, row: &Row, heading_columns: &[usize]) -> bool {
        let mut filled_columns = heading_columns.iter().filter(|&&column| CellType::from_cell(row, column).is_some());
        let has_id = |&column: &usize| self.is_id_column(column) && self.has_column_type(row, column);
        filled_columns.clone().any(has_id)
            || count_filled_cells(row) >= count_filled_cells(&self.rows[self.index]).min(2)
                && filled_columns.clone().next().is_some()
                && filled_columns.all(|&column| self.has_column_type(row, column))
    }

    /// One heading above text is not enough if the row has a student's ID, or if a student precedes the row.
    fn is_header(self, heading_columns: &[usize]) -> bool {
        let &[heading_column] = heading_columns else { return !heading_columns.is_empty() };
        let row = &self.rows[self.index];
        let has_id = |column: usize| {
            (column == 0 || row[column].matches(char::is_numeric).count() >= MIN_ID_DIGITS)
                && self.is_id_column(column)
                && self.has_column_type(row, column)
        };
        self.is_id_column(heading_column)
            || !(0..row.len()).any(has_id)
                && !self.rows[..self.index].iter().any(|other_row| self.is_student(other_row, heading_columns))
    }
}

/// Removes the title and the header from `rows`. Returns the header, if there is one.
pub fn remove_header(rows: &mut Vec<Row>) -> Option<Row> {
    let candidates = (0..rows.len().min(MAX_TITLE_ROWS)).map(|index| Candidate { rows, index });
    let headers = candidates.clone().map(|candidate| (candidate, candidate.list_heading_columns()));
    let best_header = headers
        .filter(|(candidate, columns)| candidate.is_header(columns))
        .min_by_key(|(candidate, columns)| Reverse((columns.len(), count_filled_cells(&rows[candidate.index]))));
    let Some((header, heading_columns)) = best_header else {
        let has_columns = find_mode(rows.iter().map(count_filled_cells)).is_some_and(|(mode, _)| mode > 1);
        let is_title = |candidate: &Candidate| {
            let row = &rows[candidate.index];
            count_filled_cells(row) == 1 && !(0..row.len()).any(|column| candidate.has_column_type(row, column))
        };
        let title_count = if has_columns { candidates.take_while(is_title).count() } else { 0 };
        rows.drain(..title_count);
        return None;
    };
    // Sorting a spreadsheet can move students above the header.
    let students = rows[..header.index].iter().filter(|row| header.is_student(row, &heading_columns));
    let (students, header_index): (Vec<Row>, _) = (students.cloned().collect(), header.index);
    rows.splice(..=header_index, students).next_back()
}

pub fn count_filled_cells(row: &Row) -> usize {
    row.iter().filter(|cell| !is_blank(cell)).count()
}

/// Returns the most frequent of `values` (the largest on a tie) and its count.
pub fn find_mode<T: Copy + Ord + Hash>(values: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = HashMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(value, count)| (count, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_every_student() {
        // `|` separates rows. An empty expectation means that all rows are students.
        for (table, expected_header, expected_rows) in [
            ("1001,Ann,Lee|1002,Minji,No|1003,Di,Rao", None, ""),
            ("Minji,No|Ann,Lee", None, ""),
            ("1001,Anna,Last|1002,Bob,Wu", None, ""),
            ("Ann,Lee|Anna,Last|Bob,Wu", None, ""),
            ("Ann Lee,Student,No|Bob Wu,Student,Yes|Cy Ng,Tutor,No", None, ""),
            ("ann|user|cy", None, ""),
            ("1001,|1002,Bob|1003,Cy", None, ""),
            ("Algorithms|1001,Ann|1002,Bob", None, "1001,Ann|1002,Bob"),
            ("No,Surname|1,No|2,Last", Some("No,Surname"), "1,No|2,Last"),
            ("Name,1,2|Ann,5,7|Bob,3,4", Some("Name,1,2"), "Ann,5,7|Bob,3,4"),
            ("Algorithms|ID|1001", Some("ID"), "1001"),
            ("Course,CS101|Spring 2027|ID,Name|1001,Ann", Some("ID,Name"), "1001,Ann"),
            ("1001,Ann|1002,Bob|ID,Name", Some("ID,Name"), "1001,Ann|1002,Bob"),
            ("Ann,1001|Name,ID|Zoe,1002", Some("Name,ID"), "Ann,1001|Zoe,1002"),
        ] {
            let mut rows: Vec<Row> = table.split('|').map(|row| row.split(',').map(Into::into).collect()).collect();
            let header = remove_header(&mut rows).map(|row| row.join(","));
            let rows = rows.iter().map(|row| row.join(",")).collect::<Vec<_>>().join("|");
            let expected_rows = if expected_rows.is_empty() { table } else { expected_rows };
            assert_eq!((header.as_deref(), &*rows), (expected_header, expected_rows));
        }
    }
}
