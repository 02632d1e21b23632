//! The comment at the end of a feedback page, from which a later run knows whether the page is unedited and outdated.

use std::path::Path;

const COMMENT_START: &str = "\n<!-- xiaoha ";
const COMMENT_END: &str = " -->\n";

/// Identifies a set of submissions: those under one path, or those of one student. It is a hash, since students
/// receive the pages.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Scope(String);

impl Scope {
    pub fn from_path(canonical_path: &Path) -> Self {
        Self(compute_digest(&[canonical_path.as_os_str().as_encoded_bytes()]))
    }

    /// Does not depend on the name of the download.
    pub fn from_student(author_name: &str, page_path: &Path) -> Self {
        let top_directory = page_path.parent().and_then(|parent| parent.iter().next()).unwrap_or_default();
        Self(compute_digest(&[author_name.as_bytes(), top_directory.as_encoded_bytes()]))
    }
}

pub enum Signature {
    /// Version 0.2.0 did not sign its pages.
    Absent,
    /// The page was edited, copied or renamed.
    Invalid,
    Valid(Vec<Scope>),
}

/// Appends a signature to `page`. `page_path` is relative to the feedback directory.
pub fn sign_page(page: &str, page_path: &Path, scopes: &[Scope]) -> String {
    let scopes: Vec<&str> = scopes.iter().map(|scope| &*scope.0).collect();
    let content = format!("{page}{COMMENT_START}{}", scopes.join(" "));
    format!("{content} {}{COMMENT_END}", compute_checksum(&content, page_path))
}

pub fn read_signature(page: &str, page_path: &Path) -> Signature {
    // Git may convert line endings.
    let page = page.replace('\r', "");
    let Some(comment_index) = page.rfind(COMMENT_START) else { return Signature::Absent };
    match page.strip_suffix(COMMENT_END).and_then(|page| page.rsplit_once(' ')) {
        Some((content, checksum)) if checksum == compute_checksum(content, page_path) => {
            let scopes = content.get(comment_index + COMMENT_START.len()..).unwrap_or_default().split(' ');
            Signature::Valid(scopes.map(|scope| Scope(scope.into())).collect())
        }
        _ => Signature::Invalid,
    }
}

fn compute_checksum(content: &str, page_path: &Path) -> String {
    let page_path = page_path.to_string_lossy().replace('\\', "/").to_lowercase();
    compute_digest(&[page_path.as_bytes(), content.replace('\r', "").as_bytes()])
}

fn compute_digest(parts: &[&[u8]]) -> String {
    blake3::hash(&parts.join(&0)).to_hex()[..16].into()
}
