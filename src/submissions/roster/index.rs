//! Looks up roster rows by account, ID, login, name or team.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::columns::{ColumnKind, is_blank};
use super::parse::Roster;
use super::tokens;
use crate::file_names::{self, is_listed};
use crate::metadata::{Account, Platform};

const MAX_NAME_TOKENS: usize = 8;
const TEAM_HEADINGS: &str = "group groupname team teamname gruppe groupe grupo gruppo groep 小组 分组 组 组别";

pub type RowSet = BTreeSet<usize>;

/// What links a submission to a roster row, from weakest to strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The name of a file inside the student's directory.
    FileName,
    /// Only a first or a last name.
    NamePart,
    /// A full name in the name of the student's directory or top-level file.
    Name,
    /// A student's or a team's name, as written by the LMS.
    AccountName,
    /// A login without digits or a short number, which is unique only within one class.
    Login,
    Id,
    /// The ID or login of an LMS account.
    Account,
}

/// The rows that one ID, login or name selects.
#[derive(Clone)]
pub struct Candidates {
    pub rows: RowSet,
    pub evidence: Evidence,
}

impl Candidates {
    /// Returns the rows in all of `sets`, with the strongest evidence, or `None` if `sets` is empty.
    pub fn intersect(sets: &[Self]) -> Option<Self> {
        let smallest_set = sets.iter().min_by_key(|set| set.rows.len())?;
        let rows = smallest_set.rows.iter().filter(|row| sets.iter().all(|set| set.rows.contains(row)));
        Some(Self { rows: rows.copied().collect(), evidence: sets.iter().map(|set| set.evidence).max()? })
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// Matches any span of tokens in a name.
    Span(String),
    /// Matches only a whole name, as in `lee.c`.
    NamePart(String),
}

struct Cell {
    row: usize,
    evidence: Evidence,
    /// The offsets at which the key's tokens end. They distinguish `Li Nan` from `Lin An`.
    boundaries: BTreeSet<usize>,
}

pub struct RosterIndex<'a> {
    pub(super) roster: &'a Roster,
    cells: HashMap<Key, Vec<Cell>>,
    /// Maps each account to the `(row, column)` of its cells.
    accounts: HashMap<Account, Vec<(usize, usize)>>,
    /// Maps each normalized team name to the row and the cell of each member.
    teams: HashMap<String, Vec<(usize, &'a str)>>,
    /// The columns whose headings state that they contain a platform's accounts.
    pub(super) account_columns: HashSet<(Platform, usize)>,
}

impl<'a> RosterIndex<'a> {
    pub fn new(roster: &'a Roster) -> Self {
        let headings: Vec<_> = roster.header.iter().map(|heading| tokens::tokenize(heading).concat()).collect();
        let is_canvas = headings.iter().any(|heading| is_listed(heading, "sisuserid sisloginid"));
        let get_platform = |(column, heading): (usize, &String)| match &**heading {
            "identifier" => Some((Platform::Moodle, column)),
            "id" if is_canvas => Some((Platform::Canvas, column)),
            "username" => Some((Platform::Blackboard, column)),
            "github" | "githubusername" => Some((Platform::GitHub, column)),
            _ => None,
        };
        let account_columns = headings.iter().enumerate().filter_map(get_platform).collect();
        let mut index =
            Self { roster, cells: HashMap::new(), accounts: HashMap::new(), teams: HashMap::new(), account_columns };
        for row in (0..roster.rows.len()).filter(|&row| roster.is_student(row)) {
            for (column, heading) in headings.iter().enumerate() {
                let cell = roster.rows[row][column].trim();
                if !is_blank(cell) && is_listed(heading, TEAM_HEADINGS) {
                    index.teams.entry(tokens::tokenize(cell).concat()).or_default().push((row, cell));
                } else if let Some(cell) = index.get_identifying_cell(row, column) {
                    index.insert_cell(row, column, cell);
                    for account in index.list_accounts(row, column) {
                        index.accounts.entry(account).or_default().push((row, column));
                    }
                }
            }
        }
        index
    }

    /// Returns `None` for a blank cell, a decimal, an ignored column, or a short number that is not an ID.
    fn get_identifying_cell(&self, row: usize, column: usize) -> Option<&'a str> {
        let kind = self.roster.columns[column];
        // Some spreadsheet programs append `.0` to every integer.
        let cell = self.roster.rows[row][column].trim().trim_end_matches(".0");
        let is_decimal = cell.contains(['.', ',']) && cell.replace(',', ".").parse::<f64>().is_ok();
        let is_count = tokens::is_short_number(cell) && kind != ColumnKind::Id && column > 0;
        (kind != ColumnKind::Ignored && !is_blank(cell) && !is_decimal && !is_count).then_some(cell)
    }

    fn insert_cell(&mut self, row: usize, column: usize, cell: &str) {
        let (roster, tokens) = (self.roster, tokens::tokenize(strip_email_domain(cell)));
        let mut insert_key = |create_key: fn(String) -> Key, tokens: &[String], evidence| {
            let cell = Cell { row, evidence, boundaries: list_boundaries(tokens) };
            self.cells.entry(create_key(tokens::build_key(tokens))).or_default().push(cell);
        };
        let kind = roster.columns[column];
        let mut name: Vec<String>;
        if kind == ColumnKind::NamePart {
            insert_key(Key::NamePart, &tokens, Evidence::NamePart);
            let name_cells = roster.rows[row].iter().zip(&roster.columns).filter(|(_, other)| **other == kind);
            name = name_cells.flat_map(|(cell, _)| tokens::tokenize(cell)).collect();
        } else {
            let has_digit = tokens.iter().any(|token| token.contains(char::is_numeric));
            let is_login = kind == ColumnKind::Id && cell.bytes().all(|byte| byte.is_ascii_graphic());
            let evidence = match (has_digit, is_login) {
                (true, _) if !tokens::is_short_number(cell) => Evidence::Id,
                (false, false) => Evidence::Name,
                _ => Evidence::Login,
            };
            insert_key(Key::Span, &tokens, evidence);
            // A cell may contain both an ID and a name.
            let numbers: Vec<_>;
            (numbers, name) = tokens.iter().cloned().partition(|token| tokens::is_long_number(token));
            numbers.into_iter().for_each(|number| insert_key(Key::Span, &[number], Evidence::Id));
            if name.iter().any(|token| tokens::is_number(token)) || name.concat().len() <= 2 {
                return;
            }
        }
        // With every rotation, `Lee, Mary Ann` also matches `Mary Ann Lee`.
        for _ in 0..name.len().min(MAX_NAME_TOKENS) {
            if name != tokens || kind == ColumnKind::NamePart {
                insert_key(Key::Span, &name, Evidence::Name);
            }
            name.rotate_left(1);
        }
    }

    /// Returns the accounts that the cell at `row` and `column` may denote.
    pub(super) fn list_accounts(&self, row: usize, column: usize) -> Vec<Account> {
        let is_name = matches!(self.roster.columns[column], ColumnKind::Name | ColumnKind::NamePart);
        let Some(cell) = self.get_identifying_cell(row, column).filter(|_| !is_name) else { return Vec::new() };
        let mut ids = vec![(Platform::GitHub, cell), (Platform::Blackboard, strip_email_domain(cell))];
        if is_listed(&tokens::tokenize(&self.roster.header[column]).concat(), "id userid canvasid") {
            ids.push((Platform::Canvas, cell));
        }
        // Moodle's grading worksheet starts with `Participant 123`, in the teacher's language.
        let prefix = cell.trim_end_matches(|character: char| character.is_ascii_digit());
        if column == 0 && prefix.len() > 6 && prefix.len() < cell.len() && !prefix.contains(char::is_numeric) {
            ids.push((Platform::Moodle, &cell[prefix.len()..]));
        }
        ids.retain(|&(platform, _)| {
            !self.has_account_column(platform) || self.account_columns.contains(&(platform, column))
        });
        ids.into_iter().map(|(platform, id)| Account::new(platform, id)).collect()
    }

    pub(super) fn has_account_column(&self, platform: Platform) -> bool {
        self.account_columns.iter().any(|&(other_platform, _)| other_platform == platform)
    }

    /// Returns the `(row, column)` of each cell that denotes `account`.
    pub(super) fn find_account(&self, account: &Account) -> &[(usize, usize)] {
        self.accounts.get(account).map_or(&[], Vec::as_slice)
    }

    /// Returns the members of the team `name`. `Err` lists the members of several teams that `name` matches equally.
    pub(super) fn find_team(&self, name: &str) -> Option<Result<RowSet, RowSet>> {
        let members = self.teams.get(&tokens::tokenize(name).concat())?;
        let is_one_team = members.iter().all(|(_, team)| *team == members[0].1);
        let rows: RowSet =
            members.iter().filter(|(_, team)| is_one_team || *team == name).map(|(row, _)| *row).collect();
        Some(if rows.is_empty() { Err(members.iter().map(|(row, _)| *row).collect()) } else { Ok(rows) })
    }

    /// Returns the tokens of the cells that identify the student in `row`.
    pub(super) fn list_row_tokens(&self, row: usize) -> Vec<String> {
        let cells = (0..self.roster.columns.len()).filter_map(|column| self.get_identifying_cell(row, column));
        cells.flat_map(|cell| tokens::tokenize(strip_email_domain(cell))).collect()
    }

    /// Returns the rows with a cell that equals all of `tokens`.
    pub(super) fn find_whole(&self, tokens: &[String]) -> Option<Candidates> {
        self.find_key(Key::Span, tokens)
    }

    fn find_key(&self, create_key: fn(String) -> Key, tokens: &[String]) -> Option<Candidates> {
        let (cells, boundaries) = (self.cells.get(&create_key(tokens::build_key(tokens)))?, list_boundaries(tokens));
        let is_split_differently =
            |cell: &&Cell| !cell.boundaries.is_subset(&boundaries) && !cell.boundaries.is_superset(&boundaries);
        let excluded_rows: RowSet = cells.iter().filter(is_split_differently).map(|cell| cell.row).collect();
        let rows: RowSet = cells.iter().map(|cell| cell.row).filter(|row| !excluded_rows.contains(row)).collect();
        // A login that spells its owner's name also spells a namesake's, so it counts only as a name.
        let evidence = cells.iter().map(|cell| cell.evidence).min()?;
        (!rows.is_empty()).then_some(Candidates { rows, evidence })
    }

    /// Returns each span of `tokens` that is in the roster, with its rows. Prefers the longest span.
    pub(super) fn find_spans(&self, tokens: &[String]) -> Vec<(Range<usize>, Candidates)> {
        let mut spans = Vec::new();
        let mut covered_end = 0;
        for start in 0..tokens.len() {
            let mut ends = (covered_end.max(start) + 1..=tokens.len().min(start + MAX_NAME_TOKENS)).rev();
            let longest_span = ends.find_map(|end| {
                let span = tokens[start..end].concat();
                let is_distinctive = span.len() > 1 && !tokens::is_short_number(&span);
                let candidates = self.find_whole(&tokens[start..end])?;
                (is_distinctive && !file_names::is_generic(&span)).then_some((end, candidates))
            });
            if let Some((end, candidates)) = longest_span {
                covered_end = end;
                spans.push((start..end, candidates));
            }
        }
        spans
    }

    /// Returns the tokens that occur in `names` next to several students, such as the assignment's title.
    pub(super) fn find_title_tokens<'n>(&self, names: impl Iterator<Item = &'n str>) -> HashSet<String> {
        let mut adjacent_rows: HashMap<String, HashSet<RowSet>> = HashMap::new();
        for tokens in names.map(tokens::tokenize) {
            let (spans, sets): (Vec<_>, Vec<_>) = self.find_spans(&tokens).into_iter().unzip();
            let Some(student) = Candidates::intersect(&sets).filter(|set| !set.rows.is_empty()) else { continue };
            for token in iter_outside_spans(&tokens, &spans) {
                adjacent_rows.entry(token.clone()).or_default().insert(student.rows.clone());
            }
        }
        adjacent_rows.retain(|_, students| students.len() > 1);
        adjacent_rows.into_keys().collect()
    }

    /// Returns the candidates for each ID, login or name in `name`. Ignores short numbers, and a span that may be
    /// part of a longer name: `Mary Ann Lee` must not match `Ann Lee`.
    pub(super) fn find_candidates(&self, name: &str, title_tokens: &HashSet<String>) -> Vec<Candidates> {
        let tokens = tokens::tokenize(name);
        let (spans, sets): (Vec<_>, Vec<_>) = self.find_spans(&tokens).into_iter().unzip();
        let is_name_token = |token: &String| {
            tokens::is_name_part(token) && tokens::is_informative(token) && !title_tokens.contains(token)
        };
        let is_partial_name = matches!(&spans[..], [span] if tokens[span.clone()].iter().all(|token| tokens::is_name_part(token)))
            && iter_outside_spans(&tokens, &spans).any(is_name_token);
        if is_partial_name { Vec::new() } else { sets }
    }

    pub(super) fn find_name_part(&self, name: &str) -> Option<Candidates> {
        self.find_key(Key::NamePart, &tokens::tokenize(name))
    }

    /// Returns the rows that each of `names` denotes. `names` are the stems of files or directories.
    pub fn find_students(&self, names: &[&str]) -> Vec<Option<RowSet>> {
        let title_tokens = self.find_title_tokens(names.iter().copied());
        let find_rows = |name: &&str| {
            let candidates = Candidates::intersect(&self.find_candidates(name, &title_tokens));
            candidates.or_else(|| self.find_name_part(name)).map(|set| set.rows).filter(|rows| !rows.is_empty())
        };
        names.iter().map(find_rows).collect()
    }
}

pub(super) fn iter_outside_spans<'a>(tokens: &'a [String], spans: &[Range<usize>]) -> impl Iterator<Item = &'a String> {
    let is_outside = |index: &usize| !spans.iter().any(|span| span.contains(index));
    (0..tokens.len()).filter(is_outside).map(|index| &tokens[index])
}

fn list_boundaries(tokens: &[String]) -> BTreeSet<usize> {
    let offsets = tokens.iter().rev().skip(1).rev().scan(0, |offset, token| {
        *offset += token.len();
        Some(*offset)
    });
    offsets.collect()
}

fn strip_email_domain(cell: &str) -> &str {
    cell.split('@').next().filter(|login| !login.is_empty()).unwrap_or(cell)
}
