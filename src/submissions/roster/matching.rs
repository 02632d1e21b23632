//! Matches submissions to roster rows, in two steps. Each upload claims a row with the strongest evidence that its
//! names carry. Then each row goes to its strongest claim, or to nobody if different people tie.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::columns::ColumnKind;
use super::index::{Candidates, Evidence, RosterIndex, RowSet, iter_outside_spans};
use super::parse::Roster;
use super::tokens;
use crate::file_names;
use crate::metadata::RosterMatch::{self, Ambiguous, Conflicting, Contradicted, Outranked, Team, Unique, Unmatched};
use crate::metadata::{Account, Author, Contradiction, Platform, SubmissionMetadata};

/// A directory whose files name this many students is a class, even if its own name matches a row.
const MIN_CLASS_SIZE: usize = 3;

/// Claims with equal values are known to come from one person.
#[derive(PartialEq)]
enum Claimant<'a> {
    /// The owner of the row's ID or account.
    RowOwner,
    Directory(&'a str),
    Account(&'a Account),
    /// The digests distinguish `Li Wei.c` from `Li Wei.zip`, but not a zip from its unpacked copy.
    Upload(&'a Author, Vec<Option<blake3::Hash>>),
    /// Possibly several people, since Google Forms records only a name.
    Unknown,
}

struct Claim<'a> {
    author: &'a Author,
    claimant: Claimant<'a>,
    /// One row, or a team's rows.
    candidates: Candidates,
    is_team: bool,
    /// Whether the author has only top-level documents, such as `Ann Lee report.docx`.
    is_attachment: bool,
}

/// The roster, with the facts that only the whole class reveals.
struct Matcher<'a> {
    index: RosterIndex<'a>,
    title_tokens: HashSet<String>,
    /// The downloads whose numeric account IDs are known to be the roster's.
    verified_directories: HashSet<&'a str>,
    /// The columns known to contain a platform's accounts.
    account_columns: HashSet<(Platform, usize)>,
    /// The candidates of each directory that contains uploads and is itself named after a student.
    student_directories: HashMap<&'a str, Vec<Candidates>>,
    /// The siblings of those that name nobody, but contain one student's name, as with `class/*` on the command line.
    unlisted_directories: HashSet<&'a str>,
    /// Whether some upload is named with both an ID and the matching name.
    has_names_beside_ids: bool,
}

impl Roster {
    pub(crate) fn match_submissions(&mut self, submissions: &[SubmissionMetadata]) -> Vec<RosterMatch> {
        let matches = match_submissions(self, submissions);
        // A header with unrecognized headings was parsed as a student row; detect that and match again.
        let has_id = |cell: &String| cell.contains(|character: char| character == '@' || character.is_numeric());
        let matches_first_row = |roster_match: &RosterMatch| roster_match.list_candidate_rows().contains(&0);
        if self.header.iter().all(|heading| heading.is_empty())
            && self.rows.len() > 1
            && !self.rows[0].iter().any(has_id)
            && !matches.iter().any(matches_first_row)
        {
            self.header = self.rows.remove(0);
            return match_submissions(self, submissions);
        }
        matches
    }
}

fn match_submissions(roster: &Roster, submissions: &[SubmissionMetadata]) -> Vec<RosterMatch> {
    let mut uploads: HashMap<_, Vec<&SubmissionMetadata>> = HashMap::new();
    submissions.iter().for_each(|metadata| uploads.entry(get_upload_key(metadata)).or_default().push(metadata));
    let matcher = Matcher::new(roster, submissions, &Vec::from_iter(uploads.keys().map(|key| key.0)));
    let claims: Vec<_> = uploads.iter().map(|(key, files)| (key, matcher.build_claim(key.0, files))).collect();
    let mut claims_by_row = vec![Vec::new(); roster.rows.len()];
    for claim in claims.iter().flat_map(|(_, claim)| claim) {
        claim.candidates.rows.iter().for_each(|&row| claims_by_row[row].push(claim));
    }
    let resolve_claim = |claim: &Claim| {
        let results: Vec<_> =
            claim.candidates.rows.iter().map(|&row| claim.resolve(row, &claims_by_row[row])).collect();
        let won_rows: Vec<usize> = results.iter().flat_map(RosterMatch::list_assigned_rows).copied().collect();
        if claim.is_team && !won_rows.is_empty() { Team(won_rows) } else { results[0].clone() }
    };
    let matches: HashMap<_, _> =
        claims.iter().map(|(key, claim)| (**key, claim.as_ref().map_or_else(Clone::clone, resolve_claim))).collect();
    submissions.iter().map(|metadata| matches[&get_upload_key(metadata)].clone()).collect()
}

/// All attempts of an account are matched together.
fn get_upload_key(metadata: &SubmissionMetadata) -> (&Author, &str) {
    (&metadata.author, if metadata.author.account.is_some() { "" } else { &metadata.upload_path })
}

impl Claim<'_> {
    /// `claims` are all the claims to `row`, including this one.
    fn resolve(&self, row: usize, claims: &[&Self]) -> RosterMatch {
        let subject = claims.iter().find(|claim| self.is_attached_to(claim)).copied().unwrap_or(self);
        let rivals = claims.iter().filter(|claim| {
            claim.claimant != subject.claimant && !claims.iter().any(|other| claim.is_attached_to(other))
        });
        match rivals.map(|rival| rival.candidates.evidence).max() {
            Some(evidence) if evidence > subject.candidates.evidence => Outranked(row),
            Some(evidence) if evidence == subject.candidates.evidence => Conflicting(row),
            _ if subject.claimant == Claimant::Unknown => Conflicting(row),
            _ => Unique(row),
        }
    }

    /// Returns whether this claim is for a document that accompanies the program of `other`.
    fn is_attached_to(&self, other: &Self) -> bool {
        let list_name_tokens = |claim: &Self| {
            Vec::from_iter(
                tokens::tokenize(&claim.author.name).into_iter().filter(|token| tokens::is_informative(token)),
            )
        };
        self.is_attachment
            && !other.is_attachment
            && self.author.directory == other.author.directory
            && (other.candidates.evidence >= Evidence::Login || list_name_tokens(self) == list_name_tokens(other))
    }
}

impl<'a> Matcher<'a> {
    fn new(roster: &'a Roster, submissions: &[SubmissionMetadata], authors: &[&'a Author]) -> Self {
        let index = RosterIndex::new(roster);
        let file_stems = submissions.iter().map(|metadata| file_names::get_stem(&metadata.file_name));
        let mut matcher = Self {
            title_tokens: index.find_title_tokens(authors.iter().map(|author| &*author.name).chain(file_stems)),
            verified_directories: HashSet::new(),
            account_columns: index.account_columns.clone(),
            student_directories: HashMap::new(),
            unlisted_directories: HashSet::new(),
            has_names_beside_ids: false,
            index,
        };
        let mut directories: HashMap<&str, Vec<&Author>> = HashMap::new();
        authors.iter().for_each(|&author| directories.entry(&author.directory).or_default().push(author));
        for (directory, authors) in directories {
            matcher.verify_accounts(directory, &authors);
            let mut students = HashSet::new();
            for sets in Vec::from_iter(authors.iter().map(|author| matcher.find_candidates(&author.name))) {
                let Some(student) = Candidates::intersect(&sets).filter(|set| !set.rows.is_empty()) else { continue };
                matcher.has_names_beside_ids |= sets.len() > 1;
                students.insert(student.rows);
            }
            let sets = matcher.find_candidates(file_names::get_directory_stem(directory));
            if !sets.is_empty() && students.len() < MIN_CLASS_SIZE {
                matcher.student_directories.insert(directory, sets);
            } else if students.len() == 1 {
                matcher.unlisted_directories.insert(directory);
            }
        }
        let parents: HashSet<_> = matcher.student_directories.keys().map(|&path| Path::new(path).parent()).collect();
        matcher.unlisted_directories.retain(|path| parents.contains(&Path::new(path).parent()));
        matcher
    }

    /// A number in a download may be a Moodle team's, and a roster's `ID` may not be Canvas's. So the IDs in `directory`
    /// are verified only if the names agree for most of them, or if the roster leaves no other interpretation.
    fn verify_accounts(&mut self, directory: &'a str, authors: &[&Author]) {
        let (mut listed_count, mut confirmed_count) = (0, 0);
        for author in authors {
            let Some(account) = &author.account else { continue };
            let cells = self.find_account_cells(author);
            let confirmed_cell = cells.iter().find(|&&(row, _)| self.confirms_account(author, row));
            self.account_columns.extend(confirmed_cell.map(|&(_, column)| (account.platform, column)));
            listed_count += usize::from(!cells.is_empty());
            confirmed_count += usize::from(confirmed_cell.is_some());
        }
        let is_name = |kind: &ColumnKind| !matches!(kind, ColumnKind::Id | ColumnKind::Ignored);
        let has_teams = authors.iter().any(|author| self.index.find_team(&author.name).is_some());
        if 2 * confirmed_count > listed_count || !has_teams && !self.index.roster.columns.iter().any(is_name) {
            self.verified_directories.insert(directory);
        }
    }

    fn find_account_cells(&self, author: &Author) -> Vec<(usize, usize)> {
        author.list_accounts().iter().flat_map(|account| self.index.find_account(account)).copied().collect()
    }

    /// Returns whether the name of `author` confirms that its account is the one in `row`. A login needs no name.
    fn confirms_account(&self, author: &Author, row: usize) -> bool {
        let tokens = tokens::tokenize(&author.name);
        // With anonymous grading, Moodle names every student `Participant`.
        let is_anonymous = !tokens.is_empty() && self.index.list_row_tokens(row).starts_with(&tokens);
        author.get_platform().is_some_and(Platform::has_logins)
            || is_anonymous
            || self.index.find_spans(&tokens).iter().any(|(_, set)| set.rows.contains(&row))
    }

    fn find_candidates(&self, name: &str) -> Vec<Candidates> {
        self.index.find_candidates(name, &self.title_tokens)
    }

    fn build_claim(&self, author: &'a Author, files: &[&SubmissionMetadata]) -> Result<Claim<'a>, RosterMatch> {
        let account_cells = self.find_account_cells(author);
        let is_confirmed = account_cells.iter().any(|&(row, _)| self.confirms_account(author, row));
        let team = author.account.as_ref().filter(|_| !is_confirmed).and_then(|_| self.index.find_team(&author.name));
        let is_team = team.is_some();
        let candidates = match team {
            Some(Ok(rows)) => Candidates { rows, evidence: Evidence::AccountName },
            Some(Err(rows)) => return Err(Ambiguous(rows.into_iter().collect())),
            None => {
                let sets = match &author.account {
                    Some(account) => self.find_by_account(author, account.platform, &account_cells, is_confirmed)?,
                    None => self.find_by_upload_name(author),
                };
                self.select_row(author, files, sets)?
            }
        };
        let claimant = match &author.account {
            _ if candidates.evidence == Evidence::Account => Claimant::RowOwner,
            Some(account) if account.platform != Platform::GoogleForms => Claimant::Account(account),
            Some(_) if files.len() > 1 => Claimant::Unknown,
            None if candidates.evidence == Evidence::Id => Claimant::RowOwner,
            None if candidates.evidence == Evidence::Login
                || self.student_directories.contains_key(&*author.directory) =>
            {
                Claimant::Directory(&author.directory)
            }
            _ => Claimant::Upload(author, files.iter().map(|file| file.digest).collect()),
        };
        Ok(Claim { author, claimant, candidates, is_team, is_attachment: files.iter().all(|file| file.is_attachment) })
    }

    fn find_by_account(
        &self,
        author: &Author,
        platform: Platform,
        account_cells: &[(usize, usize)],
        is_confirmed: bool,
    ) -> Result<Vec<Candidates>, RosterMatch> {
        let by_id =
            Candidates { rows: account_cells.iter().map(|&(row, _)| row).collect(), evidence: Evidence::Account };
        if is_confirmed {
            return Ok(vec![by_id]);
        }
        // An LMS writes the full name, so `Mary Ann Lee` must not match `Ann Lee`. Some sites add the student's number.
        let tokens = tokens::tokenize(&author.name);
        let numbers = tokens.chunks(1).filter(|token| tokens::is_long_number(&token[0]));
        let mut sets = Vec::from_iter(self.index.find_whole(&tokens));
        if sets.is_empty() {
            sets.extend(numbers.filter_map(|number| self.index.find_whole(number)));
        }
        sets.iter_mut().for_each(|set| set.evidence = set.evidence.max(Evidence::AccountName));
        let has_id_column = self.index.has_account_column(platform);
        if let Some(&row) = by_id.rows.first() {
            if self.verified_directories.contains(&*author.directory) || has_id_column && platform == Platform::Canvas {
                sets.push(by_id);
            } else if has_id_column && sets.is_empty() {
                return Err(Contradicted(row, Contradiction::Name));
            }
        }
        Ok(sets)
    }

    /// Looks up the name of the author's directory or top-level file, and that of its parent.
    fn find_by_upload_name(&self, author: &Author) -> Vec<Candidates> {
        let mut sets = Vec::from_iter(self.index.find_whole(&tokens::tokenize(&author.name)));
        if sets.is_empty() {
            sets.extend(self.index.find_name_part(&author.name).into_iter().chain(self.find_candidates(&author.name)));
        }
        sets.extend(self.student_directories.get(&*author.directory).into_iter().flatten().cloned());
        sets
    }

    /// Returns the one row in all of `sets`. The names of `files` count only if `sets` select no row or several.
    fn select_row(
        &self,
        author: &Author,
        files: &[&SubmissionMetadata],
        mut sets: Vec<Candidates>,
    ) -> Result<Candidates, RosterMatch> {
        let mut names = vec![&*author.name];
        let file_stems = files.iter().flat_map(|file| file.file_name.split('/')).map(file_names::get_stem);
        if sets.is_empty() {
            // In `Ann Lee/src/main.c` named on the command line, the student is two levels above the file.
            let grandparent = author.directory.rsplit('/').nth(1).filter(|_| file_names::is_generic(&author.name));
            names.extend(file_stems.clone().chain(grandparent));
            sets.extend(names[1..].iter().flat_map(|name| self.find_candidates(name)));
            sets.iter_mut().for_each(|set| set.evidence = Evidence::FileName);
        }
        let mut candidates = Candidates::intersect(&sets).ok_or(Unmatched)?;
        let Some(&first_row) = candidates.rows.first() else {
            return Err(Ambiguous(Vec::from_iter(sets.into_iter().flat_map(|set| set.rows).collect::<RowSet>())));
        };
        if candidates.evidence < Evidence::Id {
            candidates.rows.retain(|&row| !self.has_other_id(author, &names, row));
        }
        if candidates.rows.len() > 1 {
            let file_sets = file_stems.flat_map(|stem| self.find_candidates(stem));
            let narrowed = Candidates::intersect(&Vec::from_iter(file_sets.chain([candidates.clone()])));
            candidates.rows = narrowed.map(|set| set.rows).filter(|rows| rows.len() == 1).unwrap_or(candidates.rows);
        }
        match Vec::from_iter(candidates.rows.iter().copied())[..] {
            [] if self.is_from_other_person(author, first_row, candidates.evidence) => {
                Err(Contradicted(first_row, Contradiction::Owner))
            }
            [] => Err(Contradicted(first_row, Contradiction::Id)),
            [row] if self.is_from_other_person(author, row, candidates.evidence) => {
                Err(Contradicted(row, Contradiction::Owner))
            }
            [row] if candidates.evidence == Evidence::Id && self.has_other_name(author, row) => {
                Err(Contradicted(row, Contradiction::Name))
            }
            [_] => Ok(candidates),
            ref rows => Err(Ambiguous(rows.into())),
        }
    }

    /// Returns whether `row` has an account or an ID of the same form as one of `author` or in `names`, but different.
    fn has_other_id(&self, author: &Author, names: &[&str], row: usize) -> bool {
        let has_other_account = self.account_columns.iter().any(|&(platform, column)| {
            author.get_platform() == Some(platform)
                && self.index.list_accounts(row, column).iter().any(|account| account.platform == platform)
        });
        let row_tokens = self.index.list_row_tokens(row);
        let mut ids = names.iter().flat_map(|name| tokens::tokenize(name));
        has_other_account
            || ids.any(|id| {
                !self.title_tokens.contains(&id)
                    && !row_tokens.contains(&id)
                    && row_tokens.iter().any(|row_id| tokens::are_similar_ids(&id, row_id))
            })
    }

    /// Returns whether `author` has a full name beside its ID that shares nothing with the name in `row`.
    fn has_other_name(&self, author: &Author, row: usize) -> bool {
        let (tokens, row_tokens) = (tokens::tokenize(&author.name), self.index.list_row_tokens(row));
        let spans: Vec<_> = self.index.find_spans(&tokens).into_iter().map(|(span, _)| span).collect();
        let is_word = |token: &&String| token.chars().all(char::is_alphabetic) && self.is_informative(token);
        let words: Vec<_> = iter_outside_spans(&tokens, &spans).filter(is_word).collect();
        self.has_names_beside_ids
            && spans.len() == 1
            && (words.len() > 1 || words.iter().any(|word| !tokens::is_name_part(word)))
            && row_tokens.iter().any(|token| is_word(&token))
            && !words.iter().any(|word| row_tokens.contains(word))
    }

    /// Returns whether the file that names `row` is in an account or a student's directory that names somebody else.
    fn is_from_other_person(&self, author: &Author, row: usize, evidence: Evidence) -> bool {
        let owner = if evidence == Evidence::FileName {
            &author.name
        } else if author.account.is_none() && self.unlisted_directories.contains(&*author.directory) {
            file_names::get_directory_stem(&author.directory)
        } else {
            return false;
        };
        let row_tokens = self.index.list_row_tokens(row);
        tokens::tokenize(owner).iter().any(|token| self.is_informative(token) && !row_tokens.contains(token))
    }

    fn is_informative(&self, token: &str) -> bool {
        tokens::is_informative(token) && !self.title_tokens.contains(token)
    }
}
