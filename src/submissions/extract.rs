//! Bounded zip extraction, for submissions and for problem packages.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use common::{CancellationToken, text};
use zip::ZipArchive;
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

pub(crate) type ZipReader = ZipArchive<BufReader<File>>;

const MAX_TOTAL_BYTES: u64 = 4 << 30;
const MAX_ENTRY_COUNT: usize = 200_000;

#[derive(Debug, thiserror::Error)]
pub enum ExtractError {
    #[error(transparent)]
    Cancelled(#[from] common::Cancelled),
    /// A failure of the file system, not of the archive's content.
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Zip(#[from] ZipError),
    #[error(transparent)]
    Decompress(io::Error),
    #[error("corrupt zip: an entry differs from its declared size")]
    SizeMismatch,
    #[error("the zip exceeds {MAX_ENTRY_COUNT} files or {}; extract it manually", text::format_size(MAX_TOTAL_BYTES))]
    TooLarge,
    #[error("an entry's path points outside the zip")]
    PathTraversal,
    #[error("{} is a symlink; extract the zip manually", text::format_path(.0))]
    Symlink(PathBuf),
    #[error("the zip has different entries named {}", text::format_path(.0))]
    DuplicateName(PathBuf),
}

pub(crate) fn open_zip(path: &Path) -> Result<ZipReader, ExtractError> {
    Ok(ZipArchive::new(BufReader::new(File::open(path)?))?)
}

/// Returns the raw names that entries with different content share. `zip`, which was opened from `path`, lists only
/// the last entry of each name.
pub(crate) fn find_shadowing_names(zip: &ZipReader, path: &Path) -> Result<HashSet<Vec<u8>>, ExtractError> {
    if !zip.has_duplicate_names() {
        return Ok(HashSet::new());
    }
    let mut all_entries = ZipIterable::try_new(BufReader::new(File::open(path)?), Default::default())?;
    let checksums = all_entries.files()?.map(|entry| entry.map(|entry| (entry.name_raw().to_vec(), entry.crc32())));
    Ok(find_conflicting_names(checksums.collect::<Result<Vec<_>, _>>()?))
}

/// Returns the names that occur in `checksums` with more than one checksum.
pub(crate) fn find_conflicting_names<N: Clone + Eq + Hash>(
    checksums: impl IntoIterator<Item = (N, u32)>,
) -> HashSet<N> {
    let mut first_checksums = HashMap::new();
    let differs = |(name, checksum): &(N, u32)| first_checksums.entry(name.clone()).or_insert(*checksum) != checksum;
    checksums.into_iter().filter(differs).map(|(name, _)| name).collect()
}

/// Creates `output_directory`, and extracts every entry of the zip at `path` under the entry's name.
pub fn extract_zip(path: &Path, output_directory: &Path, cancellation: &CancellationToken) -> Result<(), ExtractError> {
    let mut zip = open_zip(path)?;
    let sizes = (0..zip.len()).map(|index| zip.by_index_data(index).map(|header| u128::from(header.size())));
    if zip.len() > MAX_ENTRY_COUNT || sizes.sum::<Result<u128, _>>()? > MAX_TOTAL_BYTES.into() {
        return Err(ExtractError::TooLarge);
    }
    if let Some(name) = find_shadowing_names(&zip, path)?.iter().min() {
        return Err(ExtractError::DuplicateName(text::decode(name).into_owned().into()));
    }
    fs::create_dir(output_directory)?;
    for index in 0..zip.len() {
        cancellation.check()?;
        let entry = zip.by_index(index)?;
        let name = entry.enclosed_name().ok_or(ExtractError::PathTraversal)?;
        if entry.is_symlink() {
            return Err(ExtractError::Symlink(name));
        }
        if !entry.is_dir() {
            let (output_path, declared_size) = (output_directory.join(name), entry.size());
            fs::create_dir_all(output_path.with_file_name(""))?;
            if copy_entry(entry, declared_size, &mut File::create(output_path)?, cancellation)? != declared_size {
                return Err(ExtractError::SizeMismatch);
            }
        }
    }
    Ok(())
}

/// Copies `entry` to `output` and returns the byte count. Never writes more than `declared_size` bytes.
pub(crate) fn copy_entry(
    entry: impl Read,
    declared_size: u64,
    output: &mut impl Write,
    cancellation: &CancellationToken,
) -> Result<u64, ExtractError> {
    // Reading past the end makes the zip reader verify the checksum.
    let mut entry = entry.take(declared_size + 1);
    let (mut byte_count, mut buffer) = (0, vec![0; 64 << 10]);
    loop {
        cancellation.check()?;
        let bytes_read = entry.read(&mut buffer).map_err(ExtractError::Decompress)?;
        byte_count += bytes_read as u64;
        match bytes_read {
            0 => return Ok(byte_count),
            _ if byte_count > declared_size => return Err(ExtractError::SizeMismatch),
            _ => output.write_all(&buffer[..bytes_read])?,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copy_entry_stops_at_declared_size() {
        let mut output = Vec::new();
        let result = copy_entry(io::repeat(0).take(200_000), 100_000, &mut output, &CancellationToken::default());
        assert!(matches!(result, Err(ExtractError::SizeMismatch)));
        assert!(output.len() <= 100_000);
    }
}
