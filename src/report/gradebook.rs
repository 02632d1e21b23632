//! Groups submissions into one record per student, for the CSV file and the class page.

use std::cmp::Reverse;
use std::collections::HashMap;

use common::text;
use common::verdict::Verdict;
use submissions::{Contradiction, RosterMatch, SkippedFile, SubmissionMetadata};

use crate::model::{Report, Solution};

/// A message counts any further names instead of listing them.
const MAX_LISTED_NAMES: usize = 20;

/// A judged solution, or a student's file that was skipped.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// The index in `list_entries`, which for a solution equals the index in `Report::solutions`.
    pub index: usize,
    pub name: &'a str,
    /// `Err` if the file was skipped.
    pub solution: Result<&'a Solution, &'a SkippedFile>,
    pub metadata: Option<&'a SubmissionMetadata>,
}

pub struct StudentRecord<'a> {
    /// The student's row in the roster, if any.
    pub row_index: Option<usize>,
    /// Sorted by descending rank. Empty if the student submitted nothing.
    pub entries: Vec<Entry<'a>>,
}

impl<'a> StudentRecord<'a> {
    pub fn get_best_solution(&self) -> Option<&'a Solution> {
        self.entries.first()?.solution.ok()
    }
}

pub fn list_entries(report: &Report) -> impl Iterator<Item = Entry<'_>> {
    let solutions = report.solutions.iter().map(|solution| (&solution.name, Ok(solution)));
    let skipped_files = report.skipped_files.iter().filter(|file| file.needs_row);
    let entries = solutions.chain(skipped_files.map(|file| (&file.name, Err(file)))).enumerate();
    entries.map(|(index, (name, solution))| Entry { index, name, solution, metadata: report.class.get_metadata(name) })
}

/// Returns one record per roster row, then one per entry that matches no row.
pub fn list_records(report: &Report) -> Vec<StudentRecord<'_>> {
    let row_count = report.class.roster().map_or(0, |roster| roster.rows.len());
    let mut records: Vec<_> =
        (0..row_count).map(|row_index| StudentRecord { row_index: Some(row_index), entries: Vec::new() }).collect();
    for entry in list_entries(report) {
        match entry.metadata.map_or(&[][..], SubmissionMetadata::list_roster_rows) {
            [] => records.push(StudentRecord { row_index: None, entries: vec![entry] }),
            row_indices => row_indices.iter().for_each(|&row_index| records[row_index].entries.push(entry)),
        }
    }
    for record in &mut records {
        // A program that was stopped early could outscore any program that is not accepted.
        let has_unscored =
            record.entries.iter().flat_map(|entry| entry.solution).any(|solution| solution.result.score.is_none());
        let compute_rank = |Solution { result, .. }: &Solution| {
            let (is_accepted, is_built) = (result.verdict == Verdict::Accepted, result.build_failure.is_none());
            (
                has_unscored && is_accepted,
                result.score.is_none(),
                result.score,
                is_accepted,
                result.passed_count,
                is_built,
            )
        };
        record.entries.sort_by_key(|entry| Reverse(entry.solution.ok().map(compute_rank)));
    }
    records
}

/// Returns the author's name from the roster, else from the submission metadata, else `entry.name`.
pub fn get_student_name(report: &Report, entry: Entry) -> String {
    match (entry.metadata, report.class.roster().zip(entry.metadata.and_then(SubmissionMetadata::get_roster_row))) {
        (_, Some((roster, row_index))) => roster.format_name(row_index),
        (Some(metadata), None) => metadata.author.name.clone(),
        (None, None) => entry.name.into(),
    }
}

/// Returns why `entry` matches no single roster row, as a phrase that starts with a verb.
pub fn describe_roster_mismatch(report: &Report, entry: Entry) -> Option<String> {
    let roster = report.class.roster()?;
    Some(match entry.metadata.and_then(|metadata| metadata.roster_match.as_ref()).unwrap_or(&RosterMatch::Unmatched) {
        RosterMatch::Unique(_) | RosterMatch::Team(_) => return None,
        RosterMatch::Unmatched => "matches nobody in the roster".into(),
        RosterMatch::Ambiguous(row_indices) => {
            let names = format_name_list(row_indices.iter().map(|&row_index| roster.format_name(row_index)));
            format!("matches {} people in the roster: {names}", row_indices.len())
        }
        RosterMatch::Conflicting(row_index) => {
            format!("matches {}, but so does another submission", roster.format_name(*row_index))
        }
        RosterMatch::Outranked(row_index) => {
            format!("matches {}, but another submission has stronger evidence", roster.format_name(*row_index))
        }
        RosterMatch::Contradicted(row_index, contradiction) => {
            let name = roster.format_name(*row_index);
            match contradiction {
                Contradiction::Id => format!("has the name of {name}, but a different ID"),
                Contradiction::Name => format!("has the ID of {name}, but a different name"),
                Contradiction::Owner => format!("is named after {name}, but its directory or account is not"),
            }
        }
    })
}

/// Returns why a record without entries has no score, if some submission matches its row.
pub fn describe_unassigned_row(report: &Report, record: &StudentRecord) -> Option<String> {
    let row_index = record.row_index?;
    let is_candidate = |entry: &Entry| {
        let roster_match = entry.metadata.and_then(|metadata| metadata.roster_match.as_ref());
        roster_match.is_some_and(|roster_match| roster_match.list_candidate_rows().contains(&row_index))
    };
    let entry = list_entries(report).find(is_candidate)?;
    Some(format!("not assigned: {} {}", entry.name, describe_roster_mismatch(report, entry)?))
}

/// Maps the name of each duplicated solution to a phrase such as "identical to class/ann.c".
pub fn describe_duplicates(report: &Report) -> HashMap<&str, String> {
    let mut duplicates = HashMap::new();
    for group in report.class.group_duplicates() {
        for (index, metadata) in group.iter().enumerate() {
            let other_name = &group[usize::from(index == 0)].name;
            let suffix = if group.len() > 2 { format!(" and {} more", group.len() - 2) } else { String::new() };
            duplicates.insert(&*metadata.name, format!("identical to {other_name}{suffix}"));
        }
    }
    duplicates
}

/// Returns the names of the roster's students whom no submission matches.
pub fn list_absent_students(report: &Report) -> Vec<String> {
    let Some(roster) = report.class.roster() else { return Vec::new() };
    let is_absent =
        |record: &StudentRecord| record.entries.is_empty() && describe_unassigned_row(report, record).is_none();
    let row_indices = list_records(report).into_iter().filter(is_absent).filter_map(|record| record.row_index);
    row_indices.filter(|&index| roster.is_student(index)).map(|index| roster.format_name(index)).collect()
}

/// Returns a warning for each unmatched entry, for the missing submissions, and for each group of duplicates.
pub fn list_class_warnings(report: &Report) -> Vec<String> {
    let describe_mismatch = |entry: Entry| Some(format!("{} {}", entry.name, describe_roster_mismatch(report, entry)?));
    let mut warnings: Vec<String> = list_entries(report).filter_map(describe_mismatch).collect();
    let absent_names = list_absent_students(report);
    if !absent_names.is_empty() {
        let student_count = text::format_count(absent_names.len(), "student");
        warnings
            .push(format!("no submission found for {student_count}: {}", format_name_list(absent_names.into_iter())));
    }
    let duplicate_groups = report.class.group_duplicates().into_iter();
    warnings.extend(duplicate_groups.map(|group| {
        format!("identical submissions: {}", format_name_list(group.iter().map(|metadata| metadata.name.clone())))
    }));
    warnings
}

/// The separator is a semicolon, since a name may contain a comma.
fn format_name_list(names: impl ExactSizeIterator<Item = String>) -> String {
    let omitted_count = names.len().saturating_sub(MAX_LISTED_NAMES);
    let suffix = (omitted_count > 0).then(|| format!("and {omitted_count} more"));
    names.take(MAX_LISTED_NAMES).chain(suffix).collect::<Vec<_>>().join("; ")
}
