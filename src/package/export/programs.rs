//! Converts jury programs for another judge. C and C++ sources are merged, because several judges build only one file.
//! An adapter is prepended if the protocols differ.

use std::collections::HashSet;
use std::fmt::Display;
use std::mem;
use std::path::Path;

use harness::problem::compare::Comparison;
use harness::problem::{Jury, JuryProgramSpec, Problem, Protocol, Role};
use toolchain::{Languages, ProgramSource, Project, Source, SourceFile};

use super::archive::Archive;
use crate::error::Result;

const TESTLIB_HEADER: &str = "testlib.h";
/// The functions and verdicts with which testlib reports a partial score.
const TESTLIB_SCORE_NAMES: [&str; 6] = ["quitp", "quitpi", "__testlib_quitp", "_pc", "_points", "_partially"];

pub struct ExportedProgram {
    pub language: String,
    /// File names and contents. The first file contains the entry point.
    pub files: Vec<(String, String)>,
    pub(super) has_partial_scores: bool,
    /// Whether the original may consist of several translation units, which need not compile when merged.
    pub(super) has_linked_sources: bool,
}

impl ExportedProgram {
    pub fn from_file(language: &str, name: &str, text: String) -> Self {
        let files = vec![(name.into(), text)];
        Self { language: language.into(), files, has_partial_scores: false, has_linked_sources: false }
    }

    /// Returns `None` for an executable, and for a program that has data files.
    pub fn from_spec(spec: &JuryProgramSpec, problem: &Problem, languages: &Languages) -> Result<Option<Self>> {
        let ProgramSource::Project(project) = spec.load_source(problem, languages)? else { return Ok(None) };
        Ok((!has_data_files(&project)).then(|| Self::from_project(&project)))
    }

    fn from_project(project: &Project) -> Self {
        let language = project.language();
        let entry_name = &project.entry_file().name;
        // Judges restrict the characters in file names, so rename the entry file, except in Java.
        let main_name = match language {
            "c" | "cpp" => format!("main.{language}"),
            "python" => "main.py".into(),
            _ => format!("main.{}", entry_name.extension().unwrap_or_default().to_string_lossy()).to_lowercase(),
        };
        if matches!(language, "c" | "cpp") {
            let text = IncludeInliner::inline_sources(project.sources());
            return Self::from_file(language, &main_name, text);
        }
        let entry_directory = entry_name.with_file_name("");
        let to_file_entry = |Source { file, text, .. }: &Source| {
            let name = file.name.strip_prefix(&entry_directory).unwrap_or(&file.name);
            (name.to_string_lossy().replace('\\', "/"), text.to_string())
        };
        let mut files: Vec<_> = project.sources().iter().map(to_file_entry).collect();
        if language != "java" && files.iter().all(|(name, _)| *name != main_name) {
            files[0].0 = main_name;
        }
        Self { language: language.into(), files, has_partial_scores: false, has_linked_sources: false }
    }

    /// The inner `Err` is the reason why `spec` cannot be adapted to `judge_protocol`.
    pub(super) fn adapt_to_protocol(
        judge_protocol: Protocol,
        role: Role,
        spec: &JuryProgramSpec,
        jury: &Jury,
        languages: &Languages,
    ) -> Result<Result<Self, &'static str>> {
        let problem = jury.problem;
        let program_source = spec.load_source(problem, languages)?;
        let ProgramSource::Project(project) = &program_source else { return Ok(Err("its source is unavailable")) };
        if project.language() == "scripts" {
            return Ok(Err("it has a `build` or `run` script"));
        }
        if has_data_files(project) {
            return Ok(Err("it has data files, which a judge does not put in its working directory"));
        }
        let protocol = spec.protocol.unwrap_or(Protocol::Testlib);
        let mut program = Self::from_project(project);
        let has_score_files = problem.groups.values().any(|group| group.scoring.is_some());
        program.has_partial_scores = (protocol == Protocol::Testlib || has_score_files)
            && (jury.get_max_checker_points().is_some() || mentions_partial_scores(project, protocol, languages));
        let is_unit = |file: &&SourceFile| !languages.is_header(&file.name);
        program.has_linked_sources = project.with_link_candidates().files().filter(is_unit).count() > 1;
        // A judge that uses the testlib protocol parses the start of stderr, so it always needs the adapter.
        if (protocol, judge_protocol) == (Protocol::Icpc, Protocol::Icpc) {
            return Ok(Ok(program));
        } else if !spec.args.is_empty() {
            return Ok(Err("it takes arguments"));
        }

        let flags = [
            ("IS_ONE_POINT_PARTIAL", jury.is_one_point_partial()),
            ("IS_VALIDATOR", role == Role::Validator),
            ("IS_INTERACTOR", role == Role::Interactor),
            ("USES_ICPC_PROTOCOL", protocol == Protocol::Icpc),
            ("JUDGE_USES_ICPC_PROTOCOL", judge_protocol == Protocol::Icpc),
        ];
        let apply_flags = |adapter: &str, [false_literal, true_literal]: [&str; 2]| {
            let names = flags.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name);
            let adapter = set_constant(adapter, "MAX_POINTS", "0", jury.get_max_checker_points().unwrap_or(0.0));
            names.fold(adapter, |text, name| set_constant(&text, name, false_literal, true_literal))
        };
        let text = &mut program.files[0].1;
        *text = match project.language() {
            "c" | "cpp" => apply_flags(include_str!("adapter.h"), ["0", "1"]) + "\n#line 1\n" + text,
            // A JSON string is a valid Python string literal.
            "python" => {
                let adapter = apply_flags(include_str!("adapter.py"), ["False", "True"]);
                set_constant(&adapter, "SOURCE", "\"\"", serde_json::Value::from(text.as_str()))
            }
            _ => return Ok(Err("only C, C++ and Python can be adapted to this judge's protocol")),
        };
        Ok(Ok(program))
    }

    /// Returns a checker for `judge_protocol`, or `None` if ICPC's default validator has flags for `comparison`.
    pub(super) fn from_comparison(comparison: Comparison, judge_protocol: Protocol) -> Option<Self> {
        let Comparison { exact, compare_lines, ignore_case, absolute_tolerance, relative_tolerance } = comparison;
        let is_icpc = judge_protocol == Protocol::Icpc;
        if is_icpc && !compare_lines {
            return None;
        }
        let mut text = include_str!("compare.cpp").to_owned();
        let flags =
            [("IS_ICPC", is_icpc), ("EXACT", exact), ("COMPARE_LINES", compare_lines), ("IGNORE_CASE", ignore_case)];
        for (name, is_set) in flags {
            text = set_constant(&text, name, "false", is_set);
        }
        let tolerances = [("ABSOLUTE_TOLERANCE", absolute_tolerance), ("RELATIVE_TOLERANCE", relative_tolerance)];
        for (name, tolerance) in tolerances {
            text = set_constant(&text, name, "-1", format!("{:e}", tolerance.unwrap_or(-1.0)));
        }
        Some(Self::from_file("cpp", "compare.cpp", text))
    }

    pub(super) fn has_subdirectory(&self) -> bool {
        self.files.iter().any(|(name, _)| name.contains('/'))
    }

    pub(super) fn add_to_archive(&self, directory: &str, archive: &mut Archive) -> Result<()> {
        self.files.iter().try_for_each(|(name, text)| archive.add_file(&format!("{directory}/{name}"), text))
    }
}

fn mentions_partial_scores(project: &Project, protocol: Protocol, languages: &Languages) -> bool {
    let (testlib_sources, user_sources): (Vec<_>, Vec<_>) =
        project.sources().iter().partition(|source| source.file.name.ends_with(TESTLIB_HEADER));
    let Some(language) = languages.find_by_name(project.language()) else { return true };
    let tokens: Vec<&str> = user_sources.iter().flat_map(|source| language.list_tokens(&source.text)).collect();
    let has_literal = |text| tokens.iter().any(|token| token.ends_with(['"', '\'']) && token.contains(text));
    match protocol {
        Protocol::Icpc => has_literal("score.txt") || has_literal("score_multiplier.txt"),
        Protocol::Testlib if tokens.iter().any(|token| TESTLIB_SCORE_NAMES.contains(token)) => true,
        Protocol::Testlib if !testlib_sources.is_empty() => false,
        Protocol::Testlib => has_literal("partially correct") || tokens.contains(&"7") && has_literal("points"),
    }
}

/// Ignores documentation.
fn has_data_files(project: &Project) -> bool {
    let is_documentation = |name: &Path| name.file_stem().is_some_and(|stem| stem == "README" || stem == "LICENSE");
    project.data_files().iter_sources().any(|file| !is_documentation(&file.name))
}

/// Replaces the first `name = default_value` in `template` with `name = value`.
fn set_constant(template: &str, name: &str, default_value: &str, value: impl Display) -> String {
    template.replacen(&format!("{name} = {default_value}"), &format!("{name} = {value}"), 1)
}

/// Replaces the first active `#include` of each C or C++ project header with the header's text.
struct IncludeInliner<'a> {
    sources: &'a [Source],
    visited_paths: HashSet<&'a Path>,
    /// Includes the sources that were inlined only in an inactive branch.
    inactive_paths: HashSet<&'a Path>,
    text: String,
}

impl<'a> IncludeInliner<'a> {
    fn inline_sources(sources: &'a [Source]) -> String {
        let mut inliner =
            Self { sources, visited_paths: HashSet::new(), inactive_paths: HashSet::new(), text: String::new() };
        // Also append the sources that are linked rather than included.
        for source in sources {
            if !inliner.inactive_paths.contains(&*source.file.name) {
                inliner.inline_source(source, true);
            }
        }
        inliner.text.replace("\r\n", "\n")
    }

    fn inline_source(&mut self, source: &'a Source, is_active: bool) {
        if !self.visited_paths.insert(&source.file.name) {
            return;
        }
        let mut offset = 0;
        for directive in toolchain::list_header_directives(&source.text) {
            let header = directive.path.and_then(|path| self.resolve_include(source, path));
            if directive.path.is_some() && header.is_none() {
                continue;
            }
            self.text += &source.text[offset..directive.span.start];
            offset = directive.span.end;
            let Some(header) = header else { continue };
            // A header in an inactive branch is inlined again at its next active `#include`.
            let visited_paths = (is_active && !directive.is_active).then(|| self.visited_paths.clone());
            self.inline_source(header, is_active && directive.is_active);
            if let Some(visited_paths) = visited_paths {
                self.inactive_paths.extend(mem::replace(&mut self.visited_paths, visited_paths));
            }
        }
        self.text.extend([source.text[offset..].trim_end_matches('\n'), "\n"]);
    }

    fn resolve_include(&self, includer: &Source, include_path: &str) -> Option<&'a Source> {
        let resolved_path = includer.file.path.with_file_name(include_path).canonicalize().ok();
        let name = include_path.rsplit(['/', '\\']).next()?;
        let has_name =
            |source: &&Source| source.file.name.file_name().is_some_and(|actual| actual.eq_ignore_ascii_case(name));
        let is_exact = |source: &&Source| source.file.path.canonicalize().ok() == resolved_path;
        // `#include <time.h>` inside a project file named time.h refers to the system header.
        let iter_candidates = || self.sources.iter().filter(|source| source.file != includer.file);
        iter_candidates().find(is_exact).or_else(|| iter_candidates().find(has_name))
    }
}
