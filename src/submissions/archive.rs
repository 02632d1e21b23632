//! Lists a zip like a directory.
//!
//! Only files that could be judged are extracted, under numeric names. No entry name is used as a path, which prevents
//! path traversal out of the temp directory.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use common::{CancellationToken, files, text};
use toolchain::{Languages, executable};

use crate::entries::{
    self, ArchiveError, Entry, EntryKind, MAX_NAME_BYTES, MAX_ZIP_DEPTH, SkipReason, is_hidden_upload,
};
use crate::error::{Error, Result};
use crate::extract::{ExtractError, ZipReader, copy_entry, find_conflicting_names, find_shadowing_names, open_zip};
use crate::file_names;

/// The quota for a zip that is a command-line argument.
const DOWNLOAD_QUOTA: Quota = Quota { byte_count: 2 << 30, file_count: 200_000 };
/// The quota for a zip inside a directory or a download, including its nested zips.
const STUDENT_QUOTA: Quota = Quota { byte_count: 256 << 20, file_count: 10_000 };
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_ZIP_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Default)]
struct Quota {
    byte_count: u64,
    file_count: usize,
}

struct QuotaTracker {
    limit: Quota,
    usage: Quota,
}

impl QuotaTracker {
    fn new(limit: Quota) -> Self {
        Self { limit, usage: Quota::default() }
    }

    fn add_usage(&mut self, byte_count: u64, file_count: usize) -> Result<(), ArchiveError> {
        self.usage.byte_count += byte_count;
        self.usage.file_count += file_count;
        if self.usage.byte_count > self.limit.byte_count {
            Err(ArchiveError::TooLarge(self.limit.byte_count))
        } else if self.usage.file_count > self.limit.file_count {
            Err(ArchiveError::TooManyFiles(self.limit.file_count))
        } else {
            Ok(())
        }
    }
}

/// The outer error is fatal, such as a full disk; the inner error is a defect in the archive.
type ExtractResult<T> = Result<Result<T, ArchiveError>>;

/// Like `?`, for the inner error of an [`ExtractResult`].
macro_rules! try_archive {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Ok(Err(error)),
        }
    };
}

pub struct Extractor<'a> {
    pub languages: &'a Languages,
    pub cancellation: &'a CancellationToken,
    temp_directory: &'a Path,
    /// Created on first use.
    output_directory: Option<PathBuf>,
    written_paths: Vec<PathBuf>,
}

impl<'a> Extractor<'a> {
    pub fn new(languages: &'a Languages, temp_directory: &'a Path, cancellation: &'a CancellationToken) -> Self {
        Self { languages, cancellation, temp_directory, output_directory: None, written_paths: Vec::new() }
    }

    /// An invalid entry is skipped without affecting the other entries.
    pub fn extract_download(&mut self, path: &Path) -> ExtractResult<Vec<Entry>> {
        Ok(self.extract_entries(path, 0, &mut QuotaTracker::new(DOWNLOAD_QUOTA))?.map(entries::sort_entries))
    }

    /// One invalid source skips the whole zip, so that an incomplete program is never judged.
    pub fn extract_student_zip(&mut self, path: &Path, name: &str) -> Result<Vec<Entry>> {
        self.extract_atomically(path, name, &mut QuotaTracker::new(STUDENT_QUOTA))
    }

    fn extract_atomically(&mut self, path: &Path, name: &str, quota: &mut QuotaTracker) -> Result<Vec<Entry>> {
        let first_index = self.written_paths.len();
        Ok(match self.extract_entries(path, 1, quota)? {
            Ok(entries) => prefix_entries(name, entries),
            Err(error) => {
                quota.usage = Quota::default();
                self.delete_files(first_index..self.written_paths.len());
                vec![Entry::new_skipped(name, SkipReason::Archive(error))]
            }
        })
    }

    fn extract_entries(&mut self, path: &Path, depth: usize, quota: &mut QuotaTracker) -> ExtractResult<Vec<Entry>> {
        if depth > MAX_ZIP_DEPTH {
            return Ok(Err(ArchiveError::TooDeep));
        }
        let mut zip = try_archive!(open_zip(path).or(Err(ArchiveError::Corrupt)));
        let names = try_archive!(decode_names(&zip));
        let name_set: HashSet<&str> = names.iter().map(String::as_str).collect();
        let ambiguous_names = try_archive!(find_ambiguous_names(&zip, path, &names).or(Err(ArchiveError::Corrupt)));
        let mut seen_names = HashSet::new();
        let mut entries = Vec::new();
        for (index, full_name) in names.iter().enumerate() {
            self.cancellation.check()?;
            // A zip need not have directory entries, so a hidden file stands for its nearest visible directory.
            let visible_name = strip_hidden_suffix(full_name);
            let hidden_name = full_name[visible_name.len()..].trim_start_matches('/');
            let is_hidden = !hidden_name.contains('/') && is_hidden_upload(hidden_name, self.languages);
            let name = if is_hidden { full_name } else { visible_name };
            if name.is_empty() {
                continue;
            }
            let directories = full_name.match_indices('/').map(|(end, _)| &full_name[..end]);
            let mut directories = directories.take_while(|directory| directory.len() <= name.len());
            let tool_directory = directories
                .find(|directory| file_names::is_tool_directory(directory, |marker| name_set.contains(marker)));
            let is_directory = name != full_name || zip.by_index_data(index).is_ok_and(|header| header.is_dir());
            if !seen_names.insert(tool_directory.map_or((name, is_directory), |directory| (directory, true))) {
                continue;
            }
            try_archive!(quota.add_usage(0, 1));
            if let Some(directory) = tool_directory {
                entries.push(Entry::new_skipped(directory, SkipReason::ToolOutput));
                continue;
            } else if is_directory || is_hidden {
                entries
                    .push(Entry::new_skipped(name, if is_directory { SkipReason::Empty } else { SkipReason::Hidden }));
                continue;
            }
            // Two documents of one name do not affect a verdict.
            let is_ambiguous = |entries: &[Entry]| {
                ambiguous_names.contains(name)
                    && (file_names::is_zip(name) || !matches!(entries, [Entry { kind: EntryKind::Skipped(_), .. }]))
            };
            let result = self.extract_entry(&mut zip, index, name, depth, quota)?;
            match result
                .and_then(|entries| if is_ambiguous(&entries) { Err(ArchiveError::DuplicateName) } else { Ok(entries) })
            {
                Ok(new_entries) => entries.extend(new_entries),
                Err(error) if (depth == 0 || file_names::is_zip(name)) && quota.add_usage(0, 0).is_ok() => {
                    entries.push(Entry::new_skipped(name, SkipReason::Archive(error)));
                }
                Err(error) => return Ok(Err(error)),
            }
        }
        Ok(Ok(entries))
    }

    /// Returns one entry for a regular file, or all entries of a nested zip.
    fn extract_entry(
        &mut self,
        zip: &mut ZipReader,
        index: usize,
        name: &str,
        depth: usize,
        quota: &mut QuotaTracker,
    ) -> ExtractResult<Vec<Entry>> {
        let wrap_entry = |kind| Ok(Ok(vec![Entry { name: name.into(), kind }]));
        let header = try_archive!(zip.by_index_data(index).or(Err(ArchiveError::Corrupt)));
        let size = header.size();
        let is_executable = header.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
        if header.is_symlink() {
            return wrap_entry(EntryKind::Skipped(SkipReason::Link));
        }

        if file_names::is_zip(name) {
            try_archive!(check_size(size, MAX_ZIP_BYTES));
            // A download's zips are extracted one at a time, so only their contents count toward `quota`.
            try_archive!(quota.add_usage(if depth == 0 { 0 } else { size }, 0));
            let path_index = self.written_paths.len();
            let path = try_archive!(self.write_entry(zip, index, "zip")?);
            let entries = if depth == 0 {
                let mut student_quota = QuotaTracker::new(STUDENT_QUOTA);
                let entries = self.extract_atomically(&path, name, &mut student_quota)?;
                quota.add_usage(student_quota.usage.byte_count, student_quota.usage.file_count).and(Ok(entries))
            } else {
                self.extract_entries(&path, depth + 1, quota)?.map(|entries| prefix_entries(name, entries))
            };
            self.delete_files(path_index..path_index + 1);
            return Ok(entries);
        }

        let (create_kind, extension): (fn(_) -> _, _) = match EntryKind::classify_name(name, self.languages) {
            Ok(create_kind) => (create_kind, file_names::get_extension(name)),
            Err(_) if is_executable && has_executable_magic(zip, index) => (EntryKind::Executable, "run".into()),
            Err(reason) => return wrap_entry(EntryKind::Skipped(reason)),
        };
        try_archive!(check_size(size, MAX_FILE_BYTES));
        try_archive!(quota.add_usage(size, 0));
        wrap_entry(create_kind(try_archive!(self.write_entry(zip, index, &extension)?)))
    }

    /// Writes at most the entry's declared size, which the caller has checked.
    fn write_entry(&mut self, zip: &mut ZipReader, index: usize, extension: &str) -> ExtractResult<PathBuf> {
        let is_encrypted = zip.by_index_data(index).is_ok_and(|header| header.encrypted());
        let reader = try_archive!(zip.by_index(index).map_err(|error| match error {
            _ if is_encrypted => ArchiveError::Encrypted,
            zip::result::ZipError::CompressionMethodNotSupported(_) => ArchiveError::UnknownCompression,
            _ => ArchiveError::Corrupt,
        }));
        let temp_directory = self.temp_directory;
        let to_extract_error = |error| Error::Extract(temp_directory.into(), error);
        let (path, mut file) = self.create_file(extension).map_err(to_extract_error)?;
        let declared_size = reader.size();
        match copy_entry(reader, declared_size, &mut file, self.cancellation) {
            Ok(_) => Ok(Ok(path)),
            Err(ExtractError::Cancelled(cancelled)) => Err(cancelled.into()),
            Err(ExtractError::Io(error)) => Err(to_extract_error(error)),
            Err(_) => file.set_len(0).map(|()| Err(ArchiveError::Corrupt)).map_err(to_extract_error),
        }
    }

    fn create_file(&mut self, extension: &str) -> io::Result<(PathBuf, File)> {
        let directory = match &self.output_directory {
            Some(directory) => directory,
            None => self.output_directory.insert(tempfile::tempdir_in(self.temp_directory)?.keep()),
        };
        let path = directory.join(format!("{}.{extension}", self.written_paths.len()));
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
        let file = options.write(true).create_new(true).open(&path)?;
        self.written_paths.push(path.clone());
        Ok((path, file))
    }

    fn delete_files(&self, index_range: Range<usize>) {
        for path in &self.written_paths[index_range] {
            // On failure, the file is deleted later with the temp directory.
            let _ = fs::remove_file(path);
        }
    }
}

fn check_size(size: u64, limit: u64) -> Result<(), ArchiveError> {
    if size <= limit { Ok(()) } else { Err(ArchiveError::TooLarge(limit)) }
}

fn prefix_entries(zip_name: &str, mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.iter_mut().for_each(|entry| entry.name = format!("{zip_name}/{}", entry.name));
    entries.push(Entry::new_skipped(zip_name, SkipReason::Empty));
    entries
}

fn has_executable_magic(zip: &mut ZipReader, index: usize) -> bool {
    let mut magic = Vec::new();
    let read_succeeded = zip.by_index(index).is_ok_and(|file| file.take(4).read_to_end(&mut magic).is_ok());
    read_succeeded && (executable::is_native(&magic) || magic.starts_with(b"#!"))
}

/// Returns those of `names`, the normalized names of `zip`, that files with different content share.
fn find_ambiguous_names<'a>(
    zip: &ZipReader,
    path: &Path,
    names: &'a [String],
) -> Result<HashSet<&'a str>, ExtractError> {
    let shadowing_names = find_shadowing_names(zip, path)?;
    let headers = names.iter().enumerate().flat_map(|(index, name)| Some((&**name, zip.by_index_data(index).ok()?)));
    let files: Vec<_> = headers.filter(|(_, header)| !header.is_dir()).collect();
    let mut ambiguous_names = find_conflicting_names(files.iter().map(|(name, header)| (*name, header.crc32())));
    ambiguous_names.extend(
        files.into_iter().filter(|(_, header)| shadowing_names.contains(header.name_raw())).map(|(name, _)| name),
    );
    Ok(ambiguous_names)
}

/// Returns the components of `name` before the first hidden one.
fn strip_hidden_suffix(name: &str) -> &str {
    let components = name.split('/').take_while(|component| !files::is_hidden(component.as_ref()));
    &name[..components.map(|component| component.len() + 1).sum::<usize>().saturating_sub(1)]
}

/// Returns the normalized entry names. Names without the UTF-8 flag are decoded together, because one short name is
/// not enough to detect an encoding.
fn decode_names(zip: &ZipReader) -> Result<Vec<String>, ArchiveError> {
    const UTF_8_FLAG: u16 = 1 << 11;
    let headers = (0..zip.len()).map(|index| zip.by_index_data(index).or(Err(ArchiveError::Corrupt)));
    let headers = headers.collect::<Result<Vec<_>, _>>()?;
    if headers.iter().any(|header| header.name_raw().len() > MAX_NAME_BYTES) {
        return Err(ArchiveError::NameTooLong);
    }
    let names = Vec::from_iter(headers.iter().map(|header| {
        let name = header.name_raw().split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b' ');
        (name, header.flags().as_u16() & UTF_8_FLAG != 0)
    }));
    let legacy_names = names.iter().filter(|(_, is_utf8)| !is_utf8);
    // The leading newline prevents a name from being read as a byte-order mark.
    let legacy_names: Vec<u8> = legacy_names.flat_map(|(name, _)| [b"\n", &name[..]].concat()).collect();
    let legacy_names = text::decode(&legacy_names);
    let mut legacy_names = legacy_names.split('\n').skip(1);
    let decoded_names = names.iter().map(|(name, is_utf8)| match is_utf8 {
        true => normalize_name(&String::from_utf8_lossy(name)),
        false => normalize_name(legacy_names.next().unwrap_or_default()),
    });
    Ok(decoded_names.collect())
}

/// Removes empty, `.` and `..` components. Some Windows tools use `\` as the separator.
fn normalize_name(name: &str) -> String {
    let components = name.split(['/', '\\']).filter(|component| !["", ".", ".."].contains(component));
    components.collect::<Vec<_>>().join("/")
}
