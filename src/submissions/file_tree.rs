//! A tree view of a sorted entry list.

use toolchain::SourceFile;

use crate::entries::{Entry, EntryKind, SkipReason};
use crate::file_names;

#[derive(Clone)]
pub struct File<'a> {
    /// The path relative to the author's directory.
    pub name: String,
    pub entry: &'a Entry,
}

impl File<'_> {
    pub fn to_source_file(&self, display_path: String) -> Option<SourceFile> {
        let (EntryKind::Source(path) | EntryKind::Header(path)) = &self.entry.kind else { return None };
        Some(SourceFile { name: self.name.clone().into(), path: path.clone(), display_path })
    }
}

/// A file, or a directory with all of its descendants.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// Empty for the root.
    pub path: &'a str,
    pub name: &'a str,
    pub entries: &'a [Entry],
}

impl<'a> Node<'a> {
    /// `entries` must be sorted.
    pub fn new_root(name: &'a str, entries: &'a [Entry]) -> Self {
        Self { path: "", name, entries }
    }

    pub fn is_directory(self) -> bool {
        self.entries.iter().any(|entry| entry.name != self.path)
    }

    /// Returns the name of `entry` relative to this node.
    fn strip_path(self, entry: &Entry) -> &str {
        entry.name[self.path.len()..].trim_start_matches('/')
    }

    fn get_child_name(self, entry: &Entry) -> &str {
        self.strip_path(entry).split('/').next().unwrap_or_default()
    }

    pub fn list_children(self) -> Vec<Self> {
        let create_child = |entries: &'a [Entry]| {
            let name = self.get_child_name(&entries[0]);
            let end = entries[0].name.len() - self.strip_path(&entries[0]).len() + name.len();
            Self { path: &entries[0].name[..end], name, entries }
        };
        let groups = self.entries.chunk_by(|a, b| self.get_child_name(a) == self.get_child_name(b));
        groups.map(create_child).filter(|child| !child.name.is_empty()).collect()
    }

    pub fn get_stem(self) -> &'a str {
        let is_empty_directory = matches!(self.entries, [Entry { kind: EntryKind::Skipped(SkipReason::Empty), .. }]);
        let has_extension = !self.is_directory() && !is_empty_directory || file_names::is_zip(self.name);
        if has_extension { file_names::get_stem(self.name) } else { self.name }
    }

    pub fn has_code(self) -> bool {
        self.entries.iter().any(|entry| entry.kind.is_code())
    }

    pub fn has_only_headers(self) -> bool {
        self.entries.iter().all(|entry| matches!(entry.kind, EntryKind::Header(_)))
    }

    /// Returns whether the node's name could identify a student.
    pub fn has_student_name(self) -> bool {
        !file_names::is_generic(self.get_stem())
            && (self.is_directory() || !file_names::is_auxiliary(self.name))
            && !self.entries.iter().all(|entry| entry.name == self.path && entry.kind.is_tool_output())
    }

    /// Returns whether the node is a directory such as `queue/` that contains `queue.h` or `__init__.py`.
    pub fn has_module_layout(self) -> bool {
        self.list_children().iter().any(|child| [self.name, "__init__"].contains(&child.get_stem()))
    }

    pub fn is_skipped_archive(self) -> bool {
        let [Entry { kind: EntryKind::Skipped(reason), .. }] = self.entries else { return false };
        matches!(reason, SkipReason::Archive(_) | SkipReason::UnsupportedArchive)
    }

    /// Returns the node's files, with `name` replacing the node's path.
    pub fn list_files_as(self, name: &str) -> Vec<File<'a>> {
        let get_name = |entry| format!("{name}/{}", self.strip_path(entry)).trim_matches('/').to_owned();
        self.entries.iter().map(|entry| File { name: get_name(entry), entry }).collect()
    }
}
