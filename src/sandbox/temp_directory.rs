//! Populates, measures and clears the only directory that a program can write to.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path};

use crate::{Job, Limit, MAX_DIRECTORY_DEPTH, Run, system};

/// The minimum size counted per entry, so that many empty files also exceed the disk limit.
const MIN_ENTRY_BYTES: u64 = 16 << 10;

pub fn write_job_files(directory: &Path, job: Job) -> io::Result<()> {
    for relative_path in job.directories {
        fs::create_dir_all(directory.join(relative_path))?;
    }
    for (relative_path, bytes) in job.data_files.iter().chain(job.files) {
        let path = directory.join(relative_path);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(&path, bytes)?;
        if job.tracks_reads {
            crate::read_tracking::mark_unread(&fs::File::options().write(true).open(path)?);
        }
    }
    Ok(())
}

/// Reads `job.output_files` into `run`. All of the run's processes have exited, so none can replace a file.
pub fn read_output_files(directory: &Path, job: Job, run: &mut Run) -> io::Result<()> {
    for (relative_path, _) in job.files.iter().filter(|_| job.tracks_reads) {
        let file = open_regular_file(directory, relative_path)?;
        run.has_read_input |= file.is_none_or(|file| crate::read_tracking::was_read(&file));
    }
    let max_bytes = job.limits.output_bytes;
    for relative_path in job.output_files {
        let Some(file) = open_regular_file(directory, relative_path)? else {
            run.output_files.push(None);
            continue;
        };
        if file.metadata()?.len() > max_bytes {
            run.mark_exceeded(Limit::Output);
        }
        let mut bytes = Vec::new();
        file.take(max_bytes).read_to_end(&mut bytes)?;
        run.output_files.push(Some(bytes));
    }
    Ok(())
}

/// Follows no symlinks, because this process can read files that the program cannot.
fn open_regular_file(directory: &Path, relative_path: &Path) -> io::Result<Option<File>> {
    let (mut path, mut is_file) = (directory.to_owned(), false);
    for component in relative_path.components().filter(|&component| component != Component::CurDir) {
        let Component::Normal(component) = component else {
            let message = format!("{} is not a relative path inside the temp directory", relative_path.display());
            return Err(io::Error::new(ErrorKind::InvalidInput, message));
        };
        path.push(component);
        match path.symlink_metadata() {
            Ok(metadata) if !metadata.is_symlink() => is_file = metadata.is_file(),
            _ => return Ok(None),
        }
    }
    match is_file.then(|| File::open(path)).transpose() {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
        result => result,
    }
}

/// Deletes the contents of `directory` but not the directory, whose inode the Landlock rules refer to.
///
/// Subdirectories are moved to the top level first, so deep nesting cannot exhaust the stack, the file descriptors
/// or the maximum path length.
pub fn clear_directory(directory: &Path) -> io::Result<()> {
    let mut candidate_paths = (0u64..).map(|index| directory.join(index.to_string()));
    let mut pending_paths = vec![directory.to_owned()];
    while let Some(current_path) = pending_paths.pop() {
        for entry in fs::read_dir(&current_path)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
            } else if current_path == directory {
                pending_paths.push(entry.path());
            } else {
                let new_path = candidate_paths.find(|path| !path.exists()).expect("the range is unbounded");
                fs::rename(entry.path(), &new_path)?;
                pending_paths.push(new_path);
            }
        }
        if current_path != directory {
            fs::remove_dir(current_path)?;
        }
    }
    Ok(())
}

/// Returns the size of the contents of `directory`, stopping once it exceeds `max_bytes`.
/// Returns `max_bytes + 1` if the nesting is too deep to measure.
pub fn measure_size(directory: &Path, max_bytes: u64) -> u64 {
    let mut total_bytes = 0;
    let mut stack = Vec::from_iter(fs::read_dir(directory));
    while total_bytes <= max_bytes
        && let Some(entries) = stack.last_mut()
    {
        let Some(Ok(entry)) = entries.next() else {
            stack.pop();
            continue;
        };
        // NTFS directory entries have a stale size for an open file.
        let metadata = if cfg!(windows) { entry.path().symlink_metadata() } else { entry.metadata() };
        // The running program may have deleted the entry.
        let Ok(metadata) = metadata else { continue };
        total_bytes += MIN_ENTRY_BYTES.max(system::get_size_on_disk(&metadata));
        if metadata.is_dir() {
            match fs::read_dir(entry.path()) {
                Ok(_) if stack.len() > MAX_DIRECTORY_DEPTH => return max_bytes + 1,
                Ok(child_entries) => stack.push(child_entries),
                Err(error) if error.kind() == ErrorKind::InvalidFilename => return max_bytes + 1,
                Err(_) => {}
            }
        }
    }
    total_bytes
}
