//! Distinguishes a zipped package from a directory by its file name.

use std::path::Path;

/// `.kpp` is Kattis's extension for a zipped package.
pub fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    extension == "zip" || extension == "kpp"
}
