//! Programs that need no build: executables, scripts and command lines.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use common::files;
use memchr::memmem;
use sandbox::{ExitReason, Job, Limits, Program, Worker};

use super::invocation::AccessRules;
use crate::error::{CommandError, Result};
use crate::host::environment;
use crate::host::executable::{self, Elf};
use crate::host::tools::{Tool, ToolCache};
use crate::languages::{Language, Languages};

/// A command line that contains any of these characters runs in a shell.
const SHELL_METACHARACTERS: [char; 13] = ['|', '&', ';', '<', '>', '(', ')', '$', '`', '*', '?', '{', '\n'];
const SHELL_BUILTINS: [&str; 6] = ["exec", "exit", "eval", "read", "command", ":"];
/// The metacharacters of Windows' `cmd`.
const CMD_METACHARACTERS: [char; 5] = ['|', '&', '<', '>', '%'];
const CMD_BUILTINS: [&str; 5] = ["echo", "type", "exit", "set", "call"];

pub struct CommandResolver<'a, 'b> {
    pub languages: &'a Languages,
    pub tools: &'b ToolCache,
    pub access: &'b AccessRules,
}

pub struct PrebuiltProgram<'a> {
    pub program: Program,
    /// The languages whose tools `program` uses.
    pub languages: Vec<&'a Language>,
    /// Interpreters from `#!` lines that are not in the language table.
    interpreters: Vec<PathBuf>,
    /// The executable or script, or the files and directories that the command line names.
    named_paths: Vec<PathBuf>,
}

/// The tools and paths that a command requires, collected while resolving it.
#[derive(Default)]
struct Requirements<'a> {
    tools: Vec<Tool>,
    languages: Vec<&'a Language>,
    interpreters: Vec<PathBuf>,
    read_paths: Vec<PathBuf>,
}

impl<'a> Requirements<'a> {
    fn into_program(self, argv: Vec<OsString>) -> PrebuiltProgram<'a> {
        let variables = self.languages.iter().flat_map(|language| environment::expand_variables(language));
        let mut program = environment::create_program(argv, &self.tools, variables.collect());
        program.readable_paths.extend(self.read_paths.iter().map(Into::into));
        PrebuiltProgram {
            program,
            languages: self.languages,
            interpreters: self.interpreters,
            named_paths: self.read_paths,
        }
    }
}

impl<'a> CommandResolver<'a, '_> {
    pub fn resolve_executable(&self, path: &Path) -> Result<PrebuiltProgram<'a>> {
        let path = dunce::canonicalize(path)?;
        let mut requirements = Requirements { read_paths: vec![path.clone()], ..Requirements::default() };
        let argv = self.build_argv(&path, &mut requirements)?;
        Ok(requirements.into_program(argv))
    }

    /// Returns the argv that starts `file`. An interpreter in the language table is looked up on the user's `PATH`,
    /// because the path in the `#!` line is untrusted and must not grant access.
    fn build_argv(&self, file: &Path, requirements: &mut Requirements<'a>) -> Result<Vec<OsString>> {
        let shebang = executable::read_shebang(file);
        let mut tokens = shebang.iter().skip_while(|token| token.ends_with("/env") || *token == "-S");
        let Some(interpreter_name) = tokens.next() else {
            if let Some(Elf { loader: Some(loader), is_32_bit, .. }) = Elf::read(file)
                && !loader.exists()
            {
                return Err(CommandError::LoaderNotFound { loader, is_32_bit }.into());
            }
            return Ok(vec![file.into()]);
        };
        let name = interpreter_name.rsplit('/').next().unwrap_or(interpreter_name);
        let interpreter = if self.languages.find_by_tool(name).is_some() || cfg!(windows) {
            self.require_tool(name, requirements)?
        } else {
            let search_path = env::join_paths(environment::get_system_path()).map_err(io::Error::other)?;
            let path = which::which_in(interpreter_name, Some(search_path), "/")
                .map_err(|_| CommandError::InterpreterNotFound(interpreter_name.clone()))?;
            requirements.interpreters.push(path.clone());
            path
        };
        Ok([interpreter.into()].into_iter().chain(tokens.map(Into::into)).chain([file.into()]).collect())
    }

    fn require_tool(&self, token: &str, requirements: &mut Requirements<'a>) -> Result<PathBuf> {
        let language = self.find_language(token);
        let tool = self.tools.find(token, language)?;
        let path = tool.path.clone();
        requirements.languages.extend(language);
        requirements.tools.push(tool);
        Ok(path)
    }

    fn find_language(&self, token: &str) -> Option<&'a Language> {
        self.languages.find_by_tool(token.rsplit(['/', '\\']).next().unwrap_or(token))
    }

    /// The command runs in the user's working directory, and may read the programs and files that `line` names.
    pub fn resolve_command_line(&self, line: &str) -> Result<PrebuiltProgram<'a>> {
        // On Windows a backslash is part of a path.
        let escaped_line = if cfg!(windows) { line.replace('\\', r"\\") } else { line.into() };
        let tokens = shlex::split(&escaped_line).ok_or(CommandError::UnclosedQuote)?;
        let command_name = tokens.first().ok_or(CommandError::Empty)?;

        let (mut requirements, mut first_tool) = (Requirements::default(), None);
        for token in extract_path_candidates(&tokens) {
            let is_path = token.contains(std::path::is_separator);
            if which::which(&token).is_ok() && (self.find_language(&token).is_some() || !is_path) {
                let tool = self.require_tool(&token, &mut requirements)?;
                first_tool = first_tool.or((token == *command_name).then_some(tool));
            }
            if let Ok(canonical_path) = Path::new(&token).canonicalize()
                && canonical_path.parent().is_some()
                && !files::is_case_file(&canonical_path)
                && !(canonical_path.is_dir() && self.access.private_directories.contains(&canonical_path))
            {
                if canonical_path.is_file() && executable::is_runnable(&canonical_path) {
                    // Only errors of `command_name` are returned: the `#!` line of a script argument may be unused.
                    let argv = self.build_argv(&canonical_path, &mut requirements);
                    argv.map(drop).or_else(|error| if token == *command_name { Err(error) } else { Ok(()) })?;
                }
                requirements.read_paths.push(canonical_path);
            }
        }

        let mut program = if needs_shell(line, command_name) {
            requirements.into_program(get_shell_argv().into_iter().chain([line.into()]).collect())
        } else {
            let executable_path = first_tool.or_else(|| std::path::absolute(which::which(command_name).ok()?).ok());
            let executable = executable_path.ok_or_else(|| CommandError::ExecutableNotFound(command_name.clone()))?;
            let arguments = tokens[1..].iter().map(Into::into);
            requirements.into_program([executable.into()].into_iter().chain(arguments).collect())
        };
        program.program.working_directory = Some(env::current_dir()?.into());
        Ok(program)
    }
}

impl<'a> PrebuiltProgram<'a> {
    /// Returns `self.languages` and the languages with a signature in one of the program's native executables.
    /// Returns `None` if there is neither a language nor an executable, as for a shell script.
    pub fn detect_languages(&self, languages: &'a Languages) -> Option<Vec<&'a Language>> {
        let is_native = |path: &&PathBuf| {
            path.is_file()
                && !environment::is_system_path(path)
                && executable::is_native(&executable::read_header(path))
        };
        let executables: Vec<Vec<u8>> = self.named_paths.iter().filter(is_native).flat_map(fs::read).collect();
        let is_present =
            |signature: &String| executables.iter().any(|bytes| memmem::find(bytes, signature.as_bytes()).is_some());
        let embedded_languages = languages.iter().filter(|language| language.signatures.iter().any(is_present));
        let is_known = !(executables.is_empty() && self.languages.is_empty());
        is_known.then(|| self.languages.iter().copied().chain(embedded_languages).collect())
    }

    /// Returns an error if the sandbox denies execution of one of `interpreters`.
    pub fn check_interpreters(&self, worker: &mut Worker, access: &AccessRules, limits: Limits) -> Result<()> {
        for path in self.interpreters.iter().filter(|path| !environment::is_system_path(path)) {
            let mut program = Program { argv: vec![path.into(), "--version".into()], ..self.program.clone() };
            program.readable_paths.extend(access.allowed_paths.iter().map(Into::into));
            if matches!(worker.run(Job::new(&program, limits))?.exit_reason, ExitReason::NotStarted(_)) {
                return Err(CommandError::InterpreterDenied(path.clone()).into());
            }
        }
        Ok(())
    }
}

fn needs_shell(line: &str, command_name: &str) -> bool {
    if cfg!(windows) {
        let has_metacharacters = line.split('"').step_by(2).any(|segment| segment.contains(CMD_METACHARACTERS));
        return has_metacharacters || CMD_BUILTINS.contains(&command_name);
    }
    // Metacharacters between single quotes are literal.
    let has_metacharacters = match line.contains(['"', '\\']) {
        true => line.contains(SHELL_METACHARACTERS),
        false => line.split('\'').step_by(2).any(|segment| segment.contains(SHELL_METACHARACTERS)),
    };
    has_metacharacters || command_name.contains('=') || SHELL_BUILTINS.contains(&command_name)
}

fn get_shell_argv() -> [OsString; 2] {
    match cfg!(windows) {
        true => [env::var_os("ComSpec").unwrap_or(r"C:\Windows\System32\cmd.exe".into()), "/c".into()],
        false => ["/bin/sh".into(), "-c".into()],
    }
}

/// Returns the tokens that could be paths, including the tokens of a nested `sh -c`.
fn extract_path_candidates(tokens: &[String]) -> Vec<String> {
    let mut candidates = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if let [.., shell, flag] = &tokens[..index]
            && shell.ends_with("sh")
            && flag == "-c"
        {
            candidates.extend(extract_path_candidates(&shlex::split(token).unwrap_or_default()));
        }
        candidates.push(token.clone());
        // Splits `a|b`, `<input`, `--flag=path` and class paths, but not inline program text.
        if !token.contains([' ', '\'', '"']) {
            candidates.extend(token.split(['|', '&', ';', '<', '(', ')', '=', ':']).map(String::from));
        }
    }
    candidates.retain(|token| !token.is_empty());
    candidates.dedup();
    candidates
}
