//! Lists and reads the cases in a directory.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use common::files::{self, CASE_EXTENSIONS, FileError, compare_naturally, is_case_file};
use common::{CancellationToken, text};
use walkdir::WalkDir;

use super::case_layouts::{self, FilePair};
use crate::error::{CaseError, Result};

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Bit masks over `CASE_EXTENSIONS`.
const INPUT_MASK: u8 = 0b000_0011;
const ANSWER_MASK: u8 = 0b011_1100;
const DOT_ANS_MASK: u8 = 0b000_1100;
const DESCRIPTION_MASK: u8 = 0b100_0000;

/// One stored case, kept compact because a directory may contain millions.
#[derive(Clone, PartialEq)]
pub struct Case {
    /// The path relative to the case directory, without an extension.
    stem: OsString,
    /// Bit `i` is set if a file with `CASE_EXTENSIONS[i]` exists.
    extension_mask: u8,
    /// The file paths, if the case uses one of the layouts in `case_layouts`.
    pair: Option<Box<FilePair>>,
    /// Feedback shows only the name and the verdict of this case, and nothing that is derived from its data.
    pub is_hidden: bool,
}

impl Case {
    /// Creates a case that another judge's configuration lists. Both paths are relative to the case directory.
    pub fn from_files(input: PathBuf, answer: Option<PathBuf>) -> Self {
        Self {
            stem: derive_stem(&input),
            extension_mask: 0,
            pair: Some(FilePair { input, answer }.into()),
            is_hidden: false,
        }
    }

    pub fn name(&self) -> String {
        let name = text::format_path(self.stem.as_ref());
        if cfg!(windows) { name.replace('\\', "/") } else { name }
    }

    pub fn has_answer(&self) -> bool {
        self.extension_mask & ANSWER_MASK != 0 || self.pair.as_ref().is_some_and(|pair| pair.answer.is_some())
    }
}

#[derive(Clone)]
pub struct Cases {
    pub directory: PathBuf,
    /// In natural order: 2 comes before 10.
    pub list: Vec<Case>,
    /// Whether `list` contains every case in `directory`.
    pub is_complete: bool,
}

impl Cases {
    /// `path` is a directory or one `.in` file. The resulting list may be empty.
    pub fn find(path: &Path, cancellation: &CancellationToken) -> Result<Self> {
        if path.is_file() {
            if !is_case_file(path) {
                return Err(CaseError::NotCaseFile(path.into()).into());
            }
            let directory = path.parent().filter(|directory| *directory != "").unwrap_or(".".as_ref());
            let mut cases = Self::find_top_level(directory, cancellation)?;
            cases.retain(|case| Some(&*case.stem) == path.file_stem());
            return Ok(cases);
        }
        if !path.exists() {
            return Err(CaseError::NotFound(path.into()).into());
        }
        Self::scan_directory(path, usize::MAX, cancellation)
    }

    /// Lists the cases in `directory` without those of its subdirectories.
    pub fn find_top_level(directory: &Path, cancellation: &CancellationToken) -> Result<Self> {
        Self::scan_directory(directory, 1, cancellation)
    }

    /// Lists an ICPC package's `data/` in lexicographic order. `.out` files are display-only there, and are ignored.
    pub fn from_package(data_directory: &Path, cancellation: &CancellationToken) -> Result<Self> {
        let mut list = Vec::new();
        for group in ["sample", "secret"].into_iter().filter(|group| data_directory.join(group).is_dir()) {
            for case in Self::scan_directory(&data_directory.join(group), usize::MAX, cancellation)?.list {
                let extension_mask = case.extension_mask & (INPUT_MASK | DOT_ANS_MASK | DESCRIPTION_MASK);
                list.push(Case {
                    stem: Path::new(group).join(case.stem).into(),
                    extension_mask,
                    pair: None,
                    is_hidden: false,
                });
            }
        }
        list.retain(|case| case.extension_mask & INPUT_MASK != 0);
        if list.is_empty() {
            return Err(CaseError::EmptyPackage.into());
        }
        list.sort_unstable_by(|a, b| Path::new(&a.stem).cmp(b.stem.as_ref()));
        Ok(Self { directory: data_directory.into(), list, is_complete: true })
    }

    fn scan_directory(directory: &Path, max_depth: usize, cancellation: &CancellationToken) -> Result<Self> {
        let mut masks_by_stem: HashMap<OsString, u8> = HashMap::new();
        let mut other_paths = Vec::new();
        let walker = WalkDir::new(directory).follow_links(true).min_depth(1).max_depth(max_depth).into_iter();
        for entry in walker.filter_entry(|entry| !files::is_hidden(entry.file_name())) {
            cancellation.check()?;
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(directory).to_owned();
                match error.into_io_error() {
                    Some(cause) => CaseError::List(path, cause),
                    None => CaseError::SymlinkLoop(path),
                }
            })?;
            let relative_path = entry.path().strip_prefix(directory).expect("the walk starts at `directory`");
            let extension = entry.path().extension().unwrap_or_default();
            match (CASE_EXTENSIONS.iter().position(|candidate| extension == *candidate), entry.file_type().is_file()) {
                (Some(bit), true) => {
                    *masks_by_stem.entry(relative_path.with_extension("").into()).or_default() |= 1 << bit
                }
                (None, true) => other_paths.push(relative_path.to_owned()),
                (Some(_), false) if !entry.file_type().is_dir() => {
                    return Err(CaseError::NotRegularFile(entry.into_path()).into());
                }
                _ => {}
            }
        }
        let mut list = collect_cases(masks_by_stem, other_paths);
        list.sort_unstable_by(|a, b| compare_naturally(a.stem.as_ref(), b.stem.as_ref()));
        Ok(Self { directory: directory.into(), list, is_complete: true })
    }

    /// Returns a case that would no longer be listed after a `.in` file is added to the directory.
    pub fn find_case_shadowed_by_default_layout(&self) -> Option<&Case> {
        let is_shadowed = |pair: &FilePair| pair.answer.is_none() || !case_layouts::is_numbered(&pair.input);
        self.list.iter().find(|case| case.extension_mask == 0 && case.pair.as_deref().is_some_and(is_shadowed))
    }

    /// Ignores the answer files, so that only the problem's answer source is used.
    pub fn clear_answers(&mut self) {
        for case in &mut self.list {
            case.extension_mask &= !ANSWER_MASK;
            case.pair.iter_mut().for_each(|pair| pair.answer = None);
        }
    }

    pub fn retain(&mut self, predicate: impl FnMut(&Case) -> bool) {
        let case_count = self.list.len();
        self.list.retain(predicate);
        self.is_complete &= self.list.len() == case_count;
    }

    /// Keeps the cases that have a file at or under `path`.
    pub fn retain_under(&mut self, path: &Path) {
        let all_cases = self.clone();
        self.retain(|case| {
            let mut paths = all_cases.get_answer_paths(case).chain([all_cases.get_input_path(case)]);
            paths.any(|case_path| files::is_inside(&case_path, path))
        });
    }

    /// Returns each subdirectory of `directory` that contains a case, directly or indirectly.
    pub fn list_subdirectories(&self) -> Vec<PathBuf> {
        let parents: BTreeSet<&Path> = self.list.iter().filter_map(|case| Path::new(&case.stem).parent()).collect();
        let ancestors: BTreeSet<&Path> = parents.into_iter().flat_map(Path::ancestors).collect();
        ancestors.into_iter().filter(|path| *path != "").map(|path| self.directory.join(path)).collect()
    }

    pub fn retain_shard(&mut self, shard: Shard) -> Result<()> {
        let (case_count, mut indexes) = (self.list.len(), 0..);
        self.retain(|_| indexes.next().is_some_and(|index| shard.contains(index)));
        if self.list.is_empty() {
            return Err(CaseError::EmptyShard { case_count }.into());
        }
        Ok(())
    }

    pub fn retain_named(&mut self, names: &[String]) -> Result<()> {
        self.retain(|case| names.contains(&case.name()));
        if let Some(name) = names.iter().find(|name| !self.list.iter().any(|case| case.name() == **name)) {
            return Err(CaseError::UnknownName { directory: self.directory.clone(), name: name.clone() }.into());
        }
        Ok(())
    }

    pub fn list_hidden_names(&self) -> HashSet<String> {
        self.list.iter().filter(|case| case.is_hidden).map(Case::name).collect()
    }

    pub fn get_input_path(&self, case: &Case) -> PathBuf {
        let paired_path = case.pair.as_ref().map(|pair| self.directory.join(&pair.input));
        paired_path.or_else(|| self.get_paths(case, INPUT_MASK).next()).expect("a case has an input")
    }

    pub fn get_answer_paths(&self, case: &Case) -> impl Iterator<Item = PathBuf> {
        let paired_path = case.pair.iter().filter_map(|pair| pair.answer.as_ref());
        self.get_paths(case, ANSWER_MASK).chain(paired_path.map(|answer| self.directory.join(answer)))
    }

    /// Returns the first line of `NAME.desc`.
    pub fn read_description(&self, case: &Case) -> Option<String> {
        let bytes = read_file(&self.get_paths(case, DESCRIPTION_MASK).next()?).ok()?;
        Some(text::truncate_line(text::decode(&bytes).trim().lines().next()?.as_bytes(), 200))
    }

    fn get_paths(&self, case: &Case, mask: u8) -> impl Iterator<Item = PathBuf> {
        expand_extensions(case.stem.as_ref(), case.extension_mask & mask).map(|path| self.directory.join(path))
    }
}

/// `masks_by_stem` covers the files with one of `CASE_EXTENSIONS`; `other_paths` lists all other files.
fn collect_cases(masks_by_stem: HashMap<OsString, u8>, mut other_paths: Vec<PathBuf>) -> Vec<Case> {
    let mut cases: HashMap<OsString, Case> = HashMap::new();
    for (stem, extension_mask) in masks_by_stem {
        if extension_mask & INPUT_MASK == 0 || extension_mask & ANSWER_MASK == 0 {
            other_paths.extend(expand_extensions(stem.as_ref(), extension_mask & !DESCRIPTION_MASK));
        }
        if extension_mask & INPUT_MASK != 0 {
            cases.insert(stem.clone(), Case { stem, extension_mask, pair: None, is_hidden: false });
        }
    }
    // If `.in` files exist, an unnumbered or unpaired input is probably a temp file.
    let has_default_layout = !cases.is_empty();
    for pair in case_layouts::pair_files(other_paths) {
        let stem = derive_stem(&pair.input);
        let is_numbered_pair = pair.answer.is_some() && case_layouts::is_numbered(&pair.input);
        match cases.get_mut(&stem) {
            Some(case) if expand_extensions(stem.as_ref(), case.extension_mask).any(|path| path == pair.input) => {
                case.pair = pair.answer.is_some().then(|| pair.into());
            }
            None if is_numbered_pair || !has_default_layout => {
                cases.insert(stem.clone(), Case { stem, extension_mask: 0, pair: Some(pair.into()), is_hidden: false });
            }
            _ => {}
        }
    }
    cases.into_values().collect()
}

/// Removes the extension of `input_path`, unless it is the case's number.
fn derive_stem(input_path: &Path) -> OsString {
    let ends_in_number =
        input_path.extension().is_some_and(|extension| extension.as_encoded_bytes().iter().all(u8::is_ascii_digit));
    if ends_in_number { input_path.into() } else { input_path.with_extension("").into() }
}

fn expand_extensions(stem: &Path, extension_mask: u8) -> impl Iterator<Item = PathBuf> {
    let extensions = CASE_EXTENSIONS.iter().enumerate().filter(move |(bit, _)| extension_mask & 1 << bit != 0);
    extensions.map(|(_, extension)| stem.with_added_extension(extension))
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let to_read_error = |error| FileError::Read(path.into(), error);
    let file = File::open(path).map_err(to_read_error)?;
    let file_bytes = file.metadata().map_err(to_read_error)?.len();
    if file_bytes > MAX_FILE_BYTES {
        return Err(CaseError::FileTooLarge { file: path.into(), bytes: file_bytes, limit: MAX_FILE_BYTES }.into());
    }
    let mut bytes = Vec::with_capacity(file_bytes as usize);
    file.take(file_bytes).read_to_end(&mut bytes).map_err(to_read_error)?;
    Ok(bytes)
}

/// Removes a byte-order mark, and converts UTF-16 to UTF-8 and CRLF to LF. Other bytes are unchanged.
pub fn normalize_text(mut bytes: Vec<u8>) -> Vec<u8> {
    if text::has_byte_order_mark(&bytes) {
        bytes = text::decode_unicode(&bytes).into_owned().into();
    }
    if bytes.contains(&b'\r') {
        let lines = bytes.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        bytes = lines.collect::<Vec<_>>().join(&b'\n');
    }
    bytes
}

/// Selects every `count`-th item, starting at the 1-based position `number`.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    pub number: u64,
    pub count: u64,
}

impl Shard {
    pub const ALL: Self = Self { number: 1, count: 1 };

    pub fn contains(self, index: u64) -> bool {
        index % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse_shard = || {
            let (number, count) = text.split_once('/')?;
            let shard = Self { number: number.parse().ok()?, count: count.parse::<u16>().ok()?.into() };
            (1..=shard.count).contains(&shard.number).then_some(shard)
        };
        parse_shard().ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}
