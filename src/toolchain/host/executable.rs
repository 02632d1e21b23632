//! Reads the format, `#!` line and ELF properties of an executable file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use elf::ElfBytes;
use elf::abi::{PF_W, PT_INTERP, PT_LOAD};
use elf::endian::AnyEndian;
use elf::file::Class;

/// Returns the first 256 bytes, enough for a `#!` line, or no bytes if `path` is unreadable.
pub fn read_header(path: &Path) -> Vec<u8> {
    let mut header = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut header));
    header
}

/// Whether `header` starts an ELF or Mach-O file on Unix, or a PE file on Windows.
pub fn is_native(header: &[u8]) -> bool {
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"].iter().any(|magic| cfg!(unix) && header.starts_with(*magic))
        || cfg!(windows) && header.starts_with(b"MZ")
}

/// Also checks the format, because every file copied from a FAT drive has the execute permission.
pub fn is_runnable(path: &Path) -> bool {
    let header = read_header(path);
    has_execute_permission(path) && (is_native(&header) || header.starts_with(b"#!"))
}

#[cfg(unix)]
fn has_execute_permission(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

/// Checks the extension, because a DLL has the same format as an executable.
#[cfg(not(unix))]
fn has_execute_permission(path: &Path) -> bool {
    path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("exe"))
}

/// Returns the tokens of the `#!` line of `path`.
pub(crate) fn read_shebang(path: &Path) -> Vec<String> {
    let header = read_header(path);
    let line = header.strip_prefix(b"#!").and_then(|remainder| remainder.split(|&byte| byte == b'\n').next());
    String::from_utf8_lossy(line.unwrap_or_default()).split_whitespace().map(Into::into).collect()
}

pub(crate) struct Elf {
    /// The total size of the writable segments.
    pub globals_bytes: u64,
    /// The dynamic loader; `None` for a static executable.
    pub loader: Option<PathBuf>,
    pub is_32_bit: bool,
    pub is_sanitized: bool,
}

impl Elf {
    pub fn read(path: &Path) -> Option<Self> {
        /// For a larger executable, the start-up time saved by a restricted sandbox policy is negligible.
        const MAX_FILE_BYTES: u64 = 32 << 20;
        if path.metadata().ok()?.len() > MAX_FILE_BYTES {
            return None;
        }
        let bytes = std::fs::read(path).ok()?;
        let elf = ElfBytes::<AnyEndian>::minimal_parse(&bytes).ok()?;
        let segments = elf.segments()?;
        let writable_segments =
            segments.iter().filter(|segment| segment.p_type == PT_LOAD && segment.p_flags & PF_W != 0);
        let is_sanitized = elf.dynamic_symbol_table().ok()?.is_some_and(|(symbols, names)| {
            symbols.iter().any(|symbol| names.get(symbol.st_name as usize).is_ok_and(|name| name.contains("san_")))
        });
        let loader = segments.iter().find(|segment| segment.p_type == PT_INTERP);
        let loader = loader.and_then(|segment| elf.segment_data(&segment).ok());
        Some(Self {
            globals_bytes: writable_segments.fold(0, |sum, segment| segment.p_memsz.saturating_add(sum)),
            loader: loader.map(|path| String::from_utf8_lossy(path).trim_end_matches('\0').into()),
            is_32_bit: elf.ehdr.class == Class::ELF32,
            is_sanitized,
        })
    }
}
