//! [`Session::generate`]: generates one input, or writes cases to a directory.

mod distinct;
mod mazes;
mod programs;
mod request;
mod source;

use common::event::Notice;
use common::{CancellationToken, RunContext};

use self::request::GenerationRequest;
use super::Session;
use super::case_directory::{CaseDirectory, find_problem_directory};
use crate::config::GenerateConfig;
use crate::error::{Result, UsageError};
use crate::flags;
use crate::problem::{InputKind, LoadedProblem};

pub enum GenerationOutput {
    /// Returned if `output_directory` is `None`.
    Input(Vec<u8>),
    /// Replaces `Input` if no validator needs the text, so that the caller can stream it with `format.write_to`.
    FormatInput { format: Box<inputs::CompiledFormat>, input: inputs::Input },
    /// `count` cases were written to `output_directory`.
    Cases { count: usize },
}

impl Session {
    pub fn generate(&self, config: &GenerateConfig, cancellation: &CancellationToken) -> Result<GenerationOutput> {
        self.run_pipeline(cancellation, |context| {
            let request = GenerationRequest { session_config: &self.config, config, context };
            let loaded_problem = load_problem(config, context)?;
            // The maze suite always uses the built-in generator, even if `problem.generator` is set.
            let maze_rules = match &loaded_problem.input_kind {
                InputKind::Maze(rules) if loaded_problem.problem.generator.is_none() || config.is_suite => Some(rules),
                _ => None,
            };
            flags::check_generation_flags(config, &loaded_problem, maze_rules.is_some())?;
            let Some(path) = &config.output_directory else {
                return match maze_rules {
                    Some(rules) => mazes::generate_input(request, rules).map(GenerationOutput::Input),
                    None => programs::generate_input(request, loaded_problem),
                };
            };
            let directory = CaseDirectory { path, loaded_problem: &loaded_problem, context };
            let count = match maze_rules {
                Some(rules) => mazes::write_cases(request, rules, &directory)?,
                None => programs::write_cases(request, &directory)?,
            };
            if let Some(requested_count) = config.case_count.filter(|&requested| !config.is_suite && count < requested)
            {
                context.notify(Notice::InputsExhausted { count, requested_count });
            }
            Ok(GenerationOutput::Cases { count })
        })
    }
}

fn load_problem(config: &GenerateConfig, context: &RunContext) -> Result<LoadedProblem> {
    let output_directory = config.output_directory.as_deref();
    let problem_directory = config.problem_directory.as_deref();
    if let Some(file) = problem_directory.into_iter().chain(output_directory).find(|path| path.is_file()) {
        return Err(UsageError::ExpectedDirectory(file.into()).into());
    }
    let directory = config.problem_directory.clone().or_else(|| find_problem_directory(output_directory?));
    let mut loaded_problem = LoadedProblem::open(directory.as_deref(), &config.settings, context)?;
    loaded_problem.use_model_solution_as_oracle();
    flags::check_problem_flags(&config.settings, &loaded_problem)?;
    Ok(loaded_problem)
}
