//! Parses a roster from CSV, detecting its delimiter.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::columns::{ColumnKind, Row, is_blank};
use super::header::{self, count_filled_cells, find_mode};
use super::tokens;
use crate::error::{Error, Result, RosterError};
use common::text;

const MAX_ROSTER_BYTES: u64 = 16 << 20;

/// The first cell of a row that summarizes the whole class.
const SUMMARY_ROW_LABELS: [&str; 7] = ["pointspossible", "total", "average", "合计", "总计", "平均", "平均分"];

/// Cells are stored unmodified, and every row has the same length as `header`.
#[derive(Debug)]
pub struct Roster {
    /// All cells are empty if the file has no header.
    pub header: Row,
    pub rows: Vec<Row>,
    pub(super) columns: Vec<ColumnKind>,
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_ROSTER_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::ReadRoster(path.into(), error))?;
        Self::parse(&bytes).map_err(|error| Error::InvalidRoster(path.into(), error))
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self, RosterError> {
        if bytes.len() as u64 > MAX_ROSTER_BYTES {
            return Err(RosterError::TooLarge { limit: MAX_ROSTER_BYTES });
        }
        let is_workbook = bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0");
        let text = text::decode_spreadsheet(bytes);
        if is_workbook || text.contains('\0') || text.trim_start().starts_with('<') {
            return Err(RosterError::NotCsv);
        }
        let mut rows = parse_table(&text)?;
        let header = header::remove_header(&mut rows);
        let has_header = header.is_some();
        rows.splice(..0, header);

        let column_count = rows.iter().flat_map(|row| row.iter().rposition(|cell| !is_blank(cell))).max();
        let column_count = column_count.map_or(0, |last_index| last_index + 1);
        if column_count * rows.len() > MAX_ROSTER_BYTES as usize {
            return Err(RosterError::TooManyCells { limit: MAX_ROSTER_BYTES });
        }
        rows.iter_mut().for_each(|row| row.resize(column_count, String::new()));
        let header = if has_header { rows.remove(0) } else { vec![String::new(); column_count] };
        if rows.is_empty() {
            return Err(RosterError::NoStudents);
        }
        Ok(Self { columns: ColumnKind::classify_columns(&header, &rows)?, header, rows })
    }

    /// Returns false for summary rows and for the assignment rows that Canvas puts above the students.
    pub fn is_student(&self, row: usize) -> bool {
        let is_canvas = self.header.iter().any(|heading| heading == "SIS Login ID");
        let cells = &self.rows[row];
        let has_no_name = is_canvas && cells.iter().take(3).all(|cell| is_blank(cell));
        !has_no_name && !SUMMARY_ROW_LABELS.contains(&&*tokens::tokenize(&cells[0]).concat())
    }

    /// Returns the display name of the student in `row`.
    pub fn format_name(&self, row: usize) -> String {
        let select_cells = |kinds: &[ColumnKind]| {
            let cells = self.rows[row].iter().zip(&self.columns);
            let cells = cells.filter(|(cell, kind)| kinds.contains(kind) && !is_blank(cell));
            cells.map(|(cell, _)| cell.trim()).collect::<Vec<_>>()
        };
        let mut name = [ColumnKind::Name, ColumnKind::NamePart].map(|kind| select_cells(&[kind])).concat();
        if name.is_empty() {
            name = select_cells(&[ColumnKind::Id, ColumnKind::Unknown]);
            name.truncate(2);
        }
        text::truncate_line(name.join(" ").as_bytes(), 100)
    }
}

/// Returns the non-empty rows, using the delimiter that yields the most rows of equal width.
fn parse_table(text: &str) -> Result<Vec<Row>, RosterError> {
    let tables = [b',', b';', b'\t'].map(|delimiter| {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true);
        let records = reader.from_reader(text.as_bytes()).into_records().flatten();
        records.map(|record| record.iter().map(String::from).collect()).collect::<Vec<Row>>()
    });
    let score_table = |rows: &Vec<Row>| match find_mode(rows.iter().map(Vec::len)) {
        Some((column_count @ 2.., row_count)) => (row_count, column_count),
        _ => (0, 0),
    };
    // If `text` contains no delimiter, all three tables are equal.
    let mut rows = tables.into_iter().max_by_key(score_table).unwrap_or_default();
    let last_cell = rows.last().and_then(|row| row.last());
    if let Some(cell) = last_cell.filter(|cell| cell.trim().contains(['\n', '\r']))
        && text.matches('"').count() % 2 == 1
    {
        return Err(RosterError::UnclosedQuote { cell: cell.clone() });
    }
    rows.retain(|row| count_filled_cells(row) > 0);
    Ok(rows)
}
