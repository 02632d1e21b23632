//! Exports a problem to another judge's format. The output is deterministic.

mod archive;
mod context;
mod hydro;
mod icpc;
mod latex;
mod luogu;
mod programs;
mod statement;
mod subtasks;

use std::path::Path;
use std::time::Duration;

use harness::problem::TestData;

use self::archive::Archive;
pub use self::context::{ExportContext, ExportWarnings, create_unsupported_error};
pub use self::programs::ExportedProgram;
pub use self::statement::Statement;
use self::subtasks::collect_subtasks;
use crate::error::Result;
pub use crate::file_type::is_zip;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// The ICPC problem package, for Kattis and problemtools
    Icpc,
    /// The ICPC package, with DOMjudge's statement and time limit files
    Domjudge,
    /// Hydro's import format
    Hydro,
    /// Luogu's test data
    Luogu,
}

impl Format {
    pub fn has_input_validators(self) -> bool {
        matches!(self, Self::Icpc | Self::Domjudge)
    }

    /// Returns the maximum time limit at which the judge accepts all cases, if it limits the total time.
    pub fn compute_max_time_limit(self, data: &TestData) -> Option<Duration> {
        (self == Self::Hydro).then(|| hydro::compute_max_time_limit(&collect_subtasks(data)))?
    }
}

impl ExportContext<'_> {
    /// Writes a zip if `output_path` has a zip extension, and otherwise a directory.
    pub fn write(mut self, format: Format, output_path: &Path) -> Result<ExportWarnings> {
        self.reject_group_settings()?;
        if format != Format::Hydro {
            self.reject_named_files("solutions on this judge use stdin and stdout")?;
        }
        let name = if is_zip(output_path) { output_path.file_stem() } else { output_path.file_name() };
        let name = name.unwrap_or_default().to_string_lossy();
        let has_zip_root = matches!(format, Format::Icpc | Format::Hydro);
        let mut archive =
            Archive::create(output_path, has_zip_root.then_some(&name), self.worker.cancellation().clone())?;
        if format == Format::Icpc && !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9')) {
            self.add_hint("Kattis requires a package name that contains only a-z and 0-9");
        }
        match format {
            Format::Icpc => icpc::write_package(&mut self, &mut archive)?,
            Format::Domjudge => icpc::write_for_domjudge(&mut self, &mut archive)?,
            Format::Hydro => hydro::write_package(&mut self, &mut archive)?,
            Format::Luogu => luogu::write_package(&mut self, &mut archive)?,
        }
        archive.finish(if format == Format::Luogu { luogu::MAX_ZIP_BYTES } else { u64::MAX })?;
        Ok(self.warnings)
    }
}
