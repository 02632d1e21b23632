//! The metadata of all submissions, and the roster.

use std::collections::{HashMap, HashSet};

use crate::metadata::SubmissionMetadata;
use crate::roster::Roster;

#[derive(Debug, Default)]
pub struct Class {
    submissions: Vec<SubmissionMetadata>,
    index_by_name: HashMap<String, usize>,
    roster: Option<Roster>,
}

impl Class {
    /// Returns `false`, without inserting, if `metadata.name` is already present.
    pub(super) fn insert(&mut self, metadata: SubmissionMetadata) -> bool {
        let is_new = !self.index_by_name.contains_key(&metadata.name);
        if is_new {
            self.index_by_name.insert(metadata.name.clone(), self.submissions.len());
            self.submissions.push(metadata);
        }
        is_new
    }

    pub(super) fn set_digest(&mut self, name: &str, digest: Option<blake3::Hash>) {
        self.submissions[self.index_by_name[name]].digest = digest;
    }

    /// `name` is the name of a solution or a skipped file. Returns `None` for a command.
    pub fn get_metadata(&self, name: &str) -> Option<&SubmissionMetadata> {
        self.index_by_name.get(name).map(|&index| &self.submissions[index])
    }

    pub fn roster(&self) -> Option<&Roster> {
        self.roster.as_ref()
    }

    pub fn set_roster(&mut self, mut roster: Roster) {
        let matches = roster.match_submissions(&self.submissions);
        for (metadata, roster_match) in self.submissions.iter_mut().zip(matches) {
            metadata.roster_match = Some(roster_match);
        }
        self.roster = Some(roster);
    }

    /// Returns the groups of identical programs that more than one student submitted.
    pub fn group_duplicates(&self) -> Vec<Vec<&SubmissionMetadata>> {
        let mut index_by_digest = HashMap::new();
        let mut groups: Vec<Vec<&SubmissionMetadata>> = Vec::new();
        let mut seen_pairs = HashSet::new();
        for metadata in &self.submissions {
            let Some(digest) = metadata.digest else { continue };
            let index = *index_by_digest.entry(digest).or_insert(groups.len());
            groups.resize_with(groups.len().max(index + 1), Vec::new);
            let student = metadata.get_roster_row().ok_or(&metadata.author);
            if seen_pairs.insert((index, student)) {
                groups[index].push(metadata);
            }
        }
        groups.retain(|group| group.len() > 1);
        groups
    }
}
