//! Builds and runs one jury program.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use common::{files, text};
use sandbox::{Job, Limits, Run, Worker};
use toolchain::{AbnormalExit, BuildOptions, Builder, Languages, ProgramSource, Runnable};

use super::cases::MAX_FILE_BYTES;
use super::definition::{JuryProgramSpec, Problem, Protocol};
use super::groups::Group;
use super::point_scale::PointScale;
use crate::error::{Error, JuryError, JuryProgramError, Result};
use crate::role::Role;

/// How a program is started. Final verdicts always come from cold starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StartMode {
    Cold,
    Warm,
}

impl StartMode {
    pub fn run(self, runnable: &Runnable, worker: &mut Worker, job: Job) -> Result<Run> {
        match self {
            Self::Cold => Ok(worker.run(job)?),
            Self::Warm => Ok(runnable.run_persistent(worker, job)?),
        }
    }
}

pub struct JuryProgram {
    pub role: Role,
    /// The name used in messages, such as "the checker check.cpp".
    pub title: String,
    pub path: PathBuf,
    pub runnable: Runnable,
    pub args: Vec<String>,
    /// Declared, or observed from an interactor's exit code.
    pub protocol: OnceLock<Protocol>,
    pub is_protocol_probed: Mutex<bool>,
    pub(super) has_default_scale: bool,
    pub(super) scale: Mutex<PointScale>,
}

impl JuryProgram {
    pub fn get_protocol(&self) -> Protocol {
        self.protocol.get().copied().unwrap_or(Protocol::Testlib)
    }

    pub fn get_args<'a>(&'a self, group: Option<&'a Group>) -> &'a [String] {
        group.and_then(|group| group.jury_args.get(&self.path)).unwrap_or(&self.args)
    }

    pub fn build(
        role: Role,
        spec: &JuryProgramSpec,
        problem: &Problem,
        builder: &Builder,
        worker: &mut Worker,
    ) -> Result<Self> {
        let cpu_time = problem.jury_time_limit.max(problem.time_limit * 2);
        let memory_bytes = problem.memory_limit.max(problem.jury_memory_limit);
        let (idle_time, output_bytes) = (cpu_time / 2, MAX_FILE_BYTES);
        let limits = Limits { cpu_time, idle_time, memory_bytes, output_bytes, disk_bytes: 1 << 30 };
        // testlib.h alone takes seconds to compile.
        let options = BuildOptions { limits, sanitize: false, time_multiplier: 4, standards: &[] };
        let title = format!("the {role} {}", text::format_path(&spec.path));
        let add_context = |error: toolchain::Error| {
            Error::from(error).add_context(|source| Error::BuildJuryProgram { title: title.clone(), source })
        };
        let source = spec.load_source(problem, builder.languages()).map_err(add_context)?;
        let build_result = builder.build(worker, &source, options).map_err(add_context)?;
        let runnable = build_result
            .map_err(|failure| JuryError::Build { title: title.clone(), diagnostics: failure.message.to_string() })?;
        let protocol = spec.protocol.map_or_else(OnceLock::new, OnceLock::from);
        let JuryProgramSpec { path, args, .. } = spec.clone();
        Ok(Self {
            role,
            title,
            path,
            runnable,
            args,
            protocol,
            is_protocol_probed: false.into(),
            has_default_scale: problem.has_default_scale,
            scale: Mutex::default(),
        })
    }

    pub fn create_job(&self) -> Job<'_> {
        Job { args: &self.args, ..self.runnable.create_job() }
    }

    /// Returns an error if `run` exited abnormally.
    pub fn require_success(&self, run: &Run, limits: &Limits) -> Result<(), JuryProgramError> {
        let Some(abnormal_exit) = AbnormalExit::from_run(run, limits) else { return Ok(()) };
        let (title, stderr) = (self.title.clone(), self.runnable.format_stderr_tail(run));
        let is_out_of_memory = self.runnable.find_memory_failure(run).is_some();
        Err(JuryProgramError { role: self.role, abnormal_exit, is_out_of_memory, title, stderr })
    }
}

impl JuryProgramSpec {
    pub fn load_source(&self, problem: &Problem, languages: &Languages) -> Result<ProgramSource, toolchain::Error> {
        let path = &self.path;
        match &problem.directory {
            Some(directory) if path.exists() && files::is_inside(path, directory) => {
                ProgramSource::from_jury_path(path, directory, languages)
            }
            _ if path.is_dir() => ProgramSource::from_jury_path(path, path, languages),
            _ => ProgramSource::from_file(path, languages),
        }
    }
}
