//! Expands a language's command templates, and grants each command the paths that it must read.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sandbox::Program;

use crate::cache::dependencies;
use crate::error::Result;
use crate::host::environment;
use crate::host::tools::{Tool, ToolCache};
use crate::languages::{Arguments, JAVA_LAUNCHER_CLASS, Language};
use crate::project::Layout;

/// File access configured by the user, in addition to the language table. All paths are canonical.
pub struct AccessRules {
    /// Directories that stay unreadable even if a command or flag names them.
    pub private_directories: Vec<PathBuf>,
    /// Paths that every program and compiler may read.
    pub allowed_paths: Vec<PathBuf>,
}

pub struct CommandFactory<'a> {
    pub language: &'a Language,
    /// In the order of `Language::iter_tool_names`.
    tools: Vec<Tool>,
    /// The user's values of the environment variables in `Language::search_paths`.
    search_variables: Vec<OsString>,
    /// The files and directories named by `search_variables` and by the flags.
    pub libraries: Vec<PathBuf>,
    compiler_read_paths: Vec<PathBuf>,
}

impl<'a> CommandFactory<'a> {
    pub fn new(language: &'a Language, tools: Vec<Tool>, access: &AccessRules) -> Self {
        let (mut search_variables, mut libraries) = (Vec::new(), Vec::new());
        for name in &language.search_paths {
            let value = env::var_os(name).unwrap_or_default();
            // Relative paths must be resolved, because the compiler has a different working directory.
            let directories: Vec<_> = env::split_paths(&value).flat_map(dunce::canonicalize).collect();
            if let (false, Ok(value)) = (directories.is_empty(), env::join_paths(&directories)) {
                search_variables.push(environment::format_variable(name, value));
                libraries.extend(directories);
            }
        }
        let arguments = language.compile.0.iter().skip(1).chain(&language.flags.0);
        libraries.extend(arguments.flat_map(|argument| extract_paths(argument)));
        let is_private = |path: &Path| path.canonicalize().is_ok_and(|path| access.private_directories.contains(&path));
        libraries.retain(|path| path.parent().is_some() && !is_private(path));
        let compiler_read_paths = [&libraries[..], &access.allowed_paths].concat();
        Self { language, tools, search_variables, libraries, compiler_read_paths }
    }

    /// Covers every input of a build except the sources and the flags.
    pub fn compute_fingerprint(&self) -> String {
        let tools: Vec<_> = self.tools.iter().map(|tool| &tool.fingerprint).collect();
        format!("{:?}", (self.language, tools, &self.search_variables, &self.compiler_read_paths))
    }

    /// An argument that is exactly `{source}` expands to all `sources`; inside an argument, to the first source.
    pub fn create_compile_command(
        &self,
        template: &Arguments,
        flags: &[String],
        sources: &[String],
        memory_bytes: u64,
    ) -> Program {
        let stack_bytes = get_stack_bytes(memory_bytes).to_string();
        let mut expanded_args = Vec::new();
        for argument in &template.0 {
            let expand_arg = |argument: &String| argument.replace("{stack_bytes}", &stack_bytes);
            match &**argument {
                "{flags}" => expanded_args.extend(flags.iter().map(expand_arg)),
                "{source}" => expanded_args.extend_from_slice(sources),
                _ => expanded_args.push(expand_arg(argument).replace("{source}", &sources[0])),
            }
        }
        let mut program = self.create_program(expanded_args);
        program.env.extend(self.search_variables.iter().cloned());
        program.env.extend(dependencies::HEADER_LIST_VARIABLES.map(Into::into));
        program.readable_paths.extend(self.compiler_read_paths.iter().map(Into::into));
        program
    }

    /// Returns the command that runs the build in `build_directory`.
    pub fn create_run_command(&self, build_directory: &Path, layout: &Layout, memory_bytes: u64) -> Program {
        let placeholders = [
            ("{memory}", &*(memory_bytes >> 20).max(8).to_string()),
            ("{stack}", &(memory_bytes >> 10).clamp(1 << 10, 1 << 20).to_string()),
            ("{main_class}", &layout.main_class),
            ("{build}", &build_directory.to_string_lossy()),
            ("{source}", layout.get_entry_name()),
        ];
        let expand_arg =
            |arg: &String| placeholders.iter().fold(arg.clone(), |arg, (name, value)| arg.replace(name, value));
        let mut args = self.language.run.0.clone();
        if let Some(index) = args.iter().position(|arg| arg == "{main_class}" && self.language.uses_java_launcher()) {
            args.insert(index, JAVA_LAUNCHER_CLASS.into());
        }
        let mut program = self.create_program(args.iter().map(expand_arg).collect());
        program.readable_paths.push(build_directory.into());
        program.spawns_children = self.language.starts_children || self.tools.iter().any(Tool::spawns_child);
        program
    }

    /// Returns the command that runs `ar` with `args`. The compiler's directory is searched first, since it may not
    /// be on `PATH`.
    pub fn create_archive_command(&self, tools: &ToolCache, args: &[String]) -> Result<Program> {
        let sibling_path = self.tools.first().map(|compiler| compiler.path.with_file_name("ar"));
        let sibling = sibling_path.and_then(|path| tools.find(path.to_str()?, None).ok());
        let archiver = sibling.map_or_else(|| tools.find("ar", None), Ok)?;
        let argv = [archiver.path.clone().into()].into_iter().chain(args.iter().map(Into::into)).collect();
        Ok(environment::create_program(argv, &[archiver], Vec::new()))
    }

    fn create_program(&self, expanded_args: Vec<String>) -> Program {
        let mut argv: Vec<OsString> = expanded_args.into_iter().map(Into::into).collect();
        let mut tools = self.language.iter_tool_names().zip(&self.tools);
        if let Some((_, tool)) = tools.find(|(name, _)| argv[0] == *name) {
            argv[0] = tool.path.clone().into();
        }
        environment::create_program(argv, &self.tools, environment::expand_variables(self.language))
    }
}

/// The stack size to set at link time; equal to the sandbox's stack limit where that limit exists.
pub fn get_stack_bytes(memory_bytes: u64) -> u64 {
    (memory_bytes + (16 << 20)).min(1 << 30)
}

/// The absolute paths in a flag such as `-I/opt/acl`, `lib=/a/b.rlib` or `/a.jar:/b.jar`.
fn extract_paths(argument: &str) -> Vec<PathBuf> {
    const PATH_OPTIONS: [&str; 5] = ["-I", "-L", "-isystem", "-iquote", "-idirafter"];
    let value = PATH_OPTIONS.iter().find_map(|option| argument.strip_prefix(option)).unwrap_or(argument);
    let paths = value.split(['=', ',']).flat_map(env::split_paths);
    paths.filter(|path| path.is_absolute() && !path.starts_with("/dev") && path.exists()).collect()
}
