//! What a file's name says about it.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::path::Path;

/// The files of a case. Capitals are what DOS-era test data has.
pub const CASE_EXTENSIONS: [&str; 7] = ["in", "IN", "ans", "ANS", "out", "OUT", "desc"];

/// What systems and editors leave beside people's files.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX" || name == "__pycache__"
}

/// 2 comes before 10.
pub fn compare_naturally(a: &Path, b: &Path) -> Ordering {
    natord::compare(&a.to_string_lossy(), &b.to_string_lossy()).then_with(|| a.cmp(b))
}

/// Whether this is a case's input or answer. `a.out` is one only beside an `a.in`.
pub fn is_case_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    CASE_EXTENSIONS.iter().any(|candidate| extension == *candidate)
        && ["in", "IN"].iter().any(|input| path.with_extension(input).exists())
}
