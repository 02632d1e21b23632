//! The data that the sections of the class page share.

use common::text;
use common::verdict::Verdict;
use maud::{Markup, html};

use crate::gradebook::{self, Entry, StudentRecord};
use crate::model::{Report, Solution};

pub struct ClassPage<'a> {
    pub report: &'a Report,
    /// Sorted by ascending score. Records without a score are last.
    pub records: Vec<StudentRecord<'a>>,
    /// "student" if there is a roster, otherwise "solution".
    record_noun: &'static str,
}

impl<'a> ClassPage<'a> {
    pub fn new(report: &'a Report) -> Self {
        let roster = report.class.roster();
        let mut records = gradebook::list_records(report);
        records.retain(|record| roster.zip(record.row_index).is_none_or(|(roster, index)| roster.is_student(index)));
        records.sort_by_key(|record| {
            let result = record.get_best_solution().map(|solution| &solution.result);
            let rank = result.map(|result| (result.verdict == Verdict::Accepted, result.score, result.passed_count));
            (rank.is_none(), record.entries.is_empty(), rank)
        });
        Self { report, records, record_noun: if roster.is_some() { "student" } else { "solution" } }
    }

    /// Yields the highest-ranked solution of each record that has one.
    pub fn iter_best_solutions(&self) -> impl Iterator<Item = (Entry<'a>, &'a Solution)> + Clone {
        self.records.iter().filter_map(|record| Some((*record.entries.first()?, record.get_best_solution()?)))
    }

    pub fn format_record_count(&self, record_count: usize) -> String {
        text::format_count(record_count, self.record_noun)
    }

    pub fn render_link(&self, entry: Entry) -> Markup {
        html! { a href={ "#s" (entry.index) } { (gradebook::get_student_name(self.report, entry)) } }
    }

    pub fn render_links(&self, entries: impl IntoIterator<Item = Entry<'a>>) -> Markup {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_cached_key(|&entry| gradebook::get_student_name(self.report, entry).to_lowercase());
        html! { ul.name-list { @for entry in entries { li { (self.render_link(entry)) } } } }
    }
}
