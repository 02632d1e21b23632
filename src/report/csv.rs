//! Writes the report as a CSV gradebook.

use std::collections::HashMap;
use std::io::{Result, Write};

use csv::{QuoteStyle, Terminator, WriterBuilder};

use crate::gradebook::{self, Entry, StudentRecord};
use crate::messages;
use crate::model::Report;

const COLUMNS: [&str; 8] = ["solution", "verdict", "score", "passed", "total", "cpu_ms", "memory_kib", "first_failure"];

pub fn write_csv(report: &Report, output: &mut impl Write) -> Result<()> {
    // Without a byte order mark, Excel decodes the file with the system's code page.
    output.write_all("\u{feff}".as_bytes())?;
    let mut csv_writer =
        WriterBuilder::new().terminator(Terminator::CRLF).quote_style(QuoteStyle::NonNumeric).from_writer(output);
    let mut header = COLUMNS.map(String::from).to_vec();
    header.extend(report.subtasks.iter().map(|subtask| format!("subtask {}", subtask.name)));
    let column_count = header.len();
    let mut write_row = |cells: &[String]| csv_writer.write_record(cells.iter().map(|cell| escape_formula(cell)));

    let Some(roster) = report.class.roster() else {
        write_row(&header)?;
        gradebook::list_entries(report)
            .try_for_each(|entry| write_row(&build_cells(report, Some(entry), column_count)))?;
        return csv_writer.flush();
    };
    header.push("note".into());
    for column_name in &mut header {
        while roster.header.iter().any(|roster_column| roster_column.trim() == column_name) {
            column_name.insert_str(0, "xiaoha_");
        }
    }
    write_row(&[&roster.header[..], &header].concat())?;
    let (empty_cells, duplicates) = (vec![String::new(); roster.header.len()], gradebook::describe_duplicates(report));
    for record in gradebook::list_records(report) {
        let roster_cells = record.row_index.map_or(&empty_cells, |row_index| &roster.rows[row_index]);
        let result_cells = build_cells(report, record.entries.first().copied(), column_count);
        let is_student = record.row_index.is_none_or(|row_index| roster.is_student(row_index));
        let note = if is_student { build_note(report, &record, &duplicates) } else { String::new() };
        write_row(&[&roster_cells[..], &result_cells, &[note]].concat())?;
    }
    csv_writer.flush()
}

fn build_cells(report: &Report, entry: Option<Entry>, column_count: usize) -> Vec<String> {
    fn format_optional(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let mut cells = Vec::from_iter(entry.map(|entry| entry.name.to_owned()));
    match entry.map(|entry| entry.solution) {
        Some(Ok(solution)) => {
            let result = &solution.result;
            let peak_usage = result.compute_peak_usage();
            cells.extend([
                result.verdict.to_string(),
                format_optional(result.score),
                result.passed_count.to_string(),
                result.case_count.to_string(),
                format_optional(peak_usage.map(|peak_usage| crate::model::to_milliseconds(peak_usage.cpu_time))),
                format_optional(peak_usage.map(|peak_usage| peak_usage.memory_bytes >> 10)),
                messages::summarize_solution(report, solution),
            ]);
            cells.extend(result.subtasks.iter().map(|subtask| subtask.score.to_string()));
        }
        Some(Err(file)) => {
            cells.resize(COLUMNS.len() - 1, String::new());
            cells.push(format!("not judged: {}", file.reason));
        }
        None => {}
    }
    cells.resize(column_count, String::new());
    cells
}

fn build_note(report: &Report, record: &StudentRecord, duplicates: &HashMap<&str, String>) -> String {
    let Some((&best_entry, other_entries)) = record.entries.split_first() else {
        return gradebook::describe_unassigned_row(report, record).unwrap_or("nothing found".into());
    };
    let mut notes = Vec::from_iter(gradebook::describe_roster_mismatch(report, best_entry));
    notes.extend(best_entry.metadata.filter(|metadata| metadata.is_late).map(|_| "late".into()));
    notes.extend(record.entries.iter().find_map(|entry| duplicates.get(entry.name).cloned()));
    let judged_count = record.entries.iter().filter(|entry| entry.solution.is_ok()).count();
    notes.extend((judged_count > 1).then(|| format!("the best of {judged_count} programs")));
    let skipped_entry = other_entries.iter().find(|entry| entry.solution.is_err());
    notes.extend(skipped_entry.map(|entry| format!("{} was not judged", entry.name)));
    notes.join("; ")
}

/// Prevents a spreadsheet from evaluating `cell` as a formula, even if the spreadsheet splits cells at semicolons.
fn escape_formula(cell: &str) -> String {
    // A roster's negative numbers, and Moodle's "-" for a missing date, stay unchanged.
    if cell.trim_start_matches('-').chars().all(|character| character.is_ascii_digit() || character == '.') {
        return cell.into();
    }
    let escape_segment = |segment: &str| {
        let is_formula = segment
            .trim_start_matches(|character: char| character.is_whitespace() || character == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        if is_formula { format!("'{segment}") } else { segment.to_owned() }
    };
    cell.split(';').map(escape_segment).collect::<Vec<_>>().join(";")
}
