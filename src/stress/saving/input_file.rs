//! Writes an input that is not saved as a case to a file.

use std::env;
use std::path::{Path, PathBuf};

use common::{RunContext, files, text};
use harness::problem::{InputDomain, InputPreview};

use crate::error::{Error, Result};
use crate::findings::Counterexample;

impl Counterexample {
    /// Whether the input is too large for a terminal.
    pub fn is_large(&self) -> bool {
        exceeds_terminal(&self.test.input)
    }

    /// Sets `input_path`, unless the input is saved as a case. Without a `save_directory`, an input that can be printed
    /// and regenerated is not written.
    pub fn write_input_if_needed(&mut self, save_directory: Option<&Path>) -> Result<()> {
        if self.case_path.is_none() && (save_directory.is_some() || self.is_large() || !self.can_regenerate) {
            self.input_path = Some(text::format_path(&write_input(&self.test.input, save_directory)?));
        }
        Ok(())
    }
}

fn exceeds_terminal(input: &[u8]) -> bool {
    let mut lines = input.trim_ascii_end().split(|&byte| byte == b'\n').enumerate();
    lines.any(|(index, line)| index >= 60 || line.len() > 300)
}

/// Writes to `directory`, by default the current one, or else to the temp directory. The name is a content hash, and
/// not a case name.
fn write_input(input: &[u8], directory: Option<&Path>) -> Result<PathBuf> {
    let name = format!("failing-{}.txt", &blake3::hash(input).to_hex()[..8]);
    let write_file = |path: PathBuf| files::write_new_file(&path, input).map(|()| path);
    Ok(write_file(directory.unwrap_or("".as_ref()).join(&name)).or_else(|_| write_file(env::temp_dir().join(name)))?)
}

/// Attaches `input` to the jury `error` that it caused.
pub fn attach_input(error: Error, context: &RunContext, domain: &dyn InputDomain, input: &[u8]) -> Error {
    if context.cancellation.is_cancelled() {
        return error;
    }
    let (error, input_noun) = (Box::new(error), domain.get_input_noun());
    match exceeds_terminal(input).then(|| write_input(input, None)) {
        Some(Ok(path)) => Error::WithInputFile { error, input_noun, path },
        _ => Error::WithInput { error, input_noun, input: InputPreview::new(domain, input).input },
    }
}
