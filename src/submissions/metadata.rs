//! A submission's author, location and roster match.

use std::path::PathBuf;

/// A learning management system (LMS).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Platform {
    Moodle,
    Blackboard,
    Brightspace,
    Canvas,
    GoogleForms,
    GitHub,
}

impl Platform {
    /// Returns whether the platform's downloads contain a login, and no name.
    pub(crate) fn has_logins(self) -> bool {
        matches!(self, Self::Blackboard | Self::GitHub)
    }
}

/// A student's or a team's identifier in an LMS.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Account {
    pub platform: Platform,
    /// Lowercase. For Blackboard it is `ASSIGNMENT_LOGIN`, and for Google Forms it is empty.
    pub id: String,
}

impl Account {
    pub(crate) fn new(platform: Platform, id: &str) -> Self {
        Self { platform, id: id.to_lowercase() }
    }
}

/// A student, as identified by file names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Author {
    /// The name of the student's directory or file, or the student name that the LMS encoded in it.
    pub name: String,
    /// The parent of the student's directory or file. Distinguishes students of the same name in different classes.
    pub directory: String,
    pub account: Option<Account>,
}

impl Author {
    pub(crate) fn get_platform(&self) -> Option<Platform> {
        self.account.as_ref().map(|account| account.platform)
    }

    /// Returns the accounts that the author may have. A Blackboard login may start after any `_` that precedes `name`.
    pub(crate) fn list_accounts(&self) -> Vec<Account> {
        let Some(Account { platform: platform @ Platform::Blackboard, id }) = &self.account else {
            return Vec::from_iter(self.account.clone());
        };
        let logins = id.match_indices('_').map(|(index, _)| &id[index + 1..]);
        logins.filter(|login| login.len() >= self.name.len()).map(|login| Account::new(*platform, login)).collect()
    }
}

/// Describes one program, or a student's whole upload if none of it can be judged.
#[derive(Debug, Default)]
pub struct SubmissionMetadata {
    /// The name of the solution or of the skipped file.
    pub name: String,
    /// The command-line argument that selects only this submission.
    pub argument: PathBuf,
    /// The `/`-separated path within the download.
    pub relative_path: String,
    /// The path relative to the student's directory.
    pub file_name: String,
    pub author: Author,
    /// The path of the student's directory or top-level file within the download.
    pub(crate) upload_path: String,
    pub is_late: bool,
    /// Whether this is a top-level document or header, which may accompany a program in another file.
    pub(crate) is_attachment: bool,
    /// `None` until a roster is set.
    pub roster_match: Option<RosterMatch>,
    /// Equal for programs that differ only in file names, encoding and line endings.
    pub(crate) digest: Option<blake3::Hash>,
}

/// Each number is an index into the roster's rows. Only `Unique` and `Team` give a row a score.
#[derive(Debug, Clone, PartialEq)]
pub enum RosterMatch {
    Unique(usize),
    Team(Vec<usize>),
    Unmatched,
    Ambiguous(Vec<usize>),
    /// Matches this row, but so does another submission, with equal evidence.
    Conflicting(usize),
    /// Matches this row, but another submission has stronger evidence.
    Outranked(usize),
    /// Matches this row, but other evidence in the same submission disagrees.
    Contradicted(usize, Contradiction),
}

/// The evidence that disagrees with a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Contradiction {
    Id,
    Name,
    /// The account or directory that contains the matching file.
    Owner,
}

impl RosterMatch {
    /// Returns the rows that get the submission's score.
    pub fn list_assigned_rows(&self) -> &[usize] {
        if matches!(self, Self::Unique(_) | Self::Team(_)) { self.list_candidate_rows() } else { &[] }
    }

    /// Returns the rows that the submission matches, whether or not they get its score.
    pub fn list_candidate_rows(&self) -> &[usize] {
        match self {
            Self::Unique(row) | Self::Conflicting(row) | Self::Outranked(row) | Self::Contradicted(row, _) => {
                std::slice::from_ref(row)
            }
            Self::Team(rows) | Self::Ambiguous(rows) => rows,
            Self::Unmatched => &[],
        }
    }
}

impl SubmissionMetadata {
    /// Returns the index of the author's roster row. A team has none.
    pub fn get_roster_row(&self) -> Option<usize> {
        if let Some(RosterMatch::Unique(row)) = self.roster_match { Some(row) } else { None }
    }

    /// Returns the roster rows that get this submission's score.
    pub fn list_roster_rows(&self) -> &[usize] {
        self.roster_match.as_ref().map_or(&[], RosterMatch::list_assigned_rows)
    }
}
