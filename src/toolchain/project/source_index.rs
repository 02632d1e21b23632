//! An index of the files that one author's programs may use. Files are read and parsed lazily.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use common::{files, text};

use super::sources::SourceFile;
use crate::error::SourceError;
use crate::languages::Language;
use crate::syntax::{EntryPoint, Outline};

/// The limit on the total size of one program's sources.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;
pub const TOO_LARGE_ERROR: SourceError = SourceError::TooLarge { limit: MAX_SOURCE_BYTES };
/// A directory with more sources is treated as a collection of programs, not as the modules of one program.
const MAX_SIBLINGS: usize = 64;

pub struct SourceIndex<'a> {
    listed_files: BTreeMap<PathBuf, SourceFile>,
    search_root: Option<SearchRoot<'a>>,
    parse_cache: RefCell<HashMap<(PathBuf, String), Rc<ParsedFile>>>,
}

/// A user directory that may be too large to list, so files are looked up by exact name.
pub struct SearchRoot<'a> {
    pub canonical_path: PathBuf,
    /// The path as the user typed it.
    pub display_path: PathBuf,
    /// The canonical paths of other solutions in this directory.
    pub excluded_paths: Option<&'a HashSet<PathBuf>>,
}

/// A file parsed as one language.
pub struct ParsedFile {
    pub file: SourceFile,
    /// The decoded text, or the read error.
    pub text: Result<Arc<str>, Arc<SourceError>>,
    pub outline: Outline,
}

impl<'a> SourceIndex<'a> {
    pub fn new(files: impl IntoIterator<Item = SourceFile>, search_root: Option<SearchRoot<'a>>) -> Self {
        let listed_files = files.into_iter().map(|file| (file.name.clone(), file)).collect();
        Self { listed_files, search_root, parse_cache: RefCell::default() }
    }

    pub fn iter_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.listed_files.values()
    }

    /// Returns `None` unless `name` is a source or header of `language`, which excludes answer files.
    pub fn load_file(&self, name: &Path, language: &Language) -> Option<Rc<ParsedFile>> {
        let key = (normalize_path(name)?, language.name.clone());
        if let Some(parsed_file) = self.parse_cache.borrow().get(&key) {
            return Some(parsed_file.clone());
        }
        let listed_file = self.listed_files.get(&key.0).cloned();
        let file = listed_file.or_else(|| self.search_root.as_ref()?.find_file(&key.0, language))?;
        let parsed_file = Rc::new(language.is_source_or_header(&file.name).then(|| ParsedFile::read(file, language))?);
        self.parse_cache.borrow_mut().insert(key, parsed_file.clone());
        Some(parsed_file)
    }

    /// Returns the sources that may define a symbol for `entry`.
    pub fn load_sources(&self, entry: &Path, language: &Language) -> Vec<Rc<ParsedFile>> {
        let mut names: Vec<PathBuf> = self.listed_files.keys().cloned().collect();
        if let Some(search_root) = &self.search_root {
            let directory = get_parent(entry);
            let entries = fs::read_dir(search_root.canonical_path.join(directory)).into_iter().flatten().flatten();
            let siblings = entries.map(|sibling| directory.join(sibling.file_name()));
            let siblings: Vec<_> =
                siblings.filter(|name| language.is_linkable_file(name)).take(MAX_SIBLINGS + 1).collect();
            if siblings.len() <= MAX_SIBLINGS {
                names.extend(siblings);
            }
        }
        names.retain(|name| language.is_linkable_file(name));
        names.sort();
        names.dedup();
        names.iter().filter_map(|name| self.load_file(name, language)).collect()
    }

    /// Whether `name` was submitted with the program, rather than found beside it.
    pub fn is_listed(&self, name: &Path) -> bool {
        self.listed_files.contains_key(name)
    }

    /// Whether the index contains all files of one author and no other files.
    pub fn is_single_submission(&self) -> bool {
        self.search_root.is_none()
    }
}

impl SearchRoot<'_> {
    pub fn to_source_file(&self, name: &Path) -> SourceFile {
        let display_path = text::format_path(&self.display_path.join(name));
        SourceFile { name: name.into(), path: self.canonical_path.join(name), display_path }
    }

    pub fn contains_file(&self, canonical_path: &Path) -> bool {
        canonical_path.starts_with(&self.canonical_path) && canonical_path.is_file()
    }

    fn find_file(&self, name: &Path, language: &Language) -> Option<SourceFile> {
        let path = self.canonical_path.join(name);
        if self.excluded_paths.is_some_and(|paths| paths.contains(&path)) {
            return None;
        }
        let target = path.canonicalize().ok()?;
        let is_usable = self.contains_file(&target) && language.is_source_or_header(&target);
        let mut ancestors = target.ancestors().take_while(|ancestor| *ancestor != self.canonical_path);
        let is_excluded = self.excluded_paths.is_some_and(|paths| ancestors.any(|ancestor| paths.contains(ancestor)));
        (is_usable && !is_excluded && !files::is_hidden(name.file_name()?)).then(|| self.to_source_file(name))
    }
}

impl ParsedFile {
    fn read(file: SourceFile, language: &Language) -> Self {
        let text = read_source(&file).map_err(Arc::new);
        let outline = match &text {
            Ok(text) => language.syntax.parse_outline(text),
            // An unreadable file counts as a program, so that the report shows the error.
            Err(_) => Outline { entry_point: EntryPoint::Implied, ..Outline::default() },
        };
        Self { file, text, outline }
    }

    pub fn has_entry_point(&self) -> bool {
        self.outline.entry_point != EntryPoint::None
    }
}

/// Reads and decodes `file`. Fails above `MAX_SOURCE_BYTES`.
pub fn read_source(file: &SourceFile) -> Result<Arc<str>, SourceError> {
    let mut bytes = Vec::new();
    let read_bytes = |reader: File| reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes);
    match File::open(&file.path).and_then(read_bytes) {
        Ok(..=MAX_SOURCE_BYTES) => Ok(text::decode(&bytes).into()),
        Ok(_) => Err(TOO_LARGE_ERROR),
        Err(error) => {
            Err(SourceError::Read { display_path: file.display_path.clone(), source: Box::new(error.into()) })
        }
    }
}

pub fn get_parent(name: &Path) -> &Path {
    name.parent().unwrap_or(name)
}

/// Resolves `.` and `..` lexically. Returns `None` if `name` escapes its root.
fn normalize_path(name: &Path) -> Option<PathBuf> {
    let mut path = PathBuf::new();
    for component in name.components() {
        match component {
            Component::Normal(component) => path.push(component),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    Some(path)
}
