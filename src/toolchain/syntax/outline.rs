//! The symbols that a source defines, and the symbols and files that it depends on.

use std::collections::BTreeSet;
use std::ops::Range;

/// A byte range and its replacement text, applied before compiling.
pub type Edit = (Range<usize>, String);

#[derive(Debug, Default)]
pub struct Outline {
    pub entry_point: EntryPoint,
    pub imports: Vec<Import>,
    /// Functions, variables and classes that other files can use.
    pub definitions: BTreeSet<String>,
    /// Symbols that another source or the standard library must define.
    pub references: BTreeSet<String>,
    /// Functions that a C source calls without a declaration. Most are in the standard library.
    pub implicit_references: BTreeSet<String>,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum EntryPoint {
    #[default]
    None,
    /// The source has top-level statements, as a script does.
    Implied,
    /// The source has a `main`, tests whether it is the main module, or is a script that prints.
    Declared,
}

/// Paths use `/` as the separator.
#[derive(Debug, PartialEq)]
pub enum Import {
    /// `#include`. `span` covers the name with its quotes or brackets.
    Header { path: String, span: Range<usize>, is_quoted: bool },
    /// Candidate paths relative to the importing file's directory; the first that exists is used.
    Relative(Vec<String>),
    /// A path relative to the entry file's directory or, for a package, to one of its ancestors.
    FromEntry(String),
    /// Rust's `mod`, without an extension.
    Submodule(String),
    /// A Go import path, whose last component is a directory name.
    Package { path: String, span: Range<usize> },
}
