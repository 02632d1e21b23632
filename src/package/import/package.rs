//! Reads a package into a [`Problem`].

use std::path::{Path, PathBuf};

use common::{CancellationToken, text};
use harness::problem::cases::{self, Cases};
use harness::problem::groups::{Group, iter_ancestors};
use harness::problem::{Channel, Checker, JuryProgramSpec, Problem, Protocol};

use super::constants::Constants;
use super::declarations::Declarations;
use super::directory::{list_entries, list_files};
use super::group_settings::{self, SettingsTree};
use super::metadata::{self, Derivation, Metadata};
use super::scoring::{self, ScoringScheme};
use super::source_rules::SourceRules;
use super::temp_directory::LazyTempDirectory;
use super::yaml;
use crate::error::{Error, LayoutError, Result};
use crate::file_type;

/// The typical defaults listed in the package specification.
const DEFAULT_MEMORY_BYTES: u64 = 2 << 30;
const DEFAULT_VALIDATION_SECONDS: f64 = 60.0;

/// The package data that is not part of its [`Problem`].
pub struct Package {
    /// For a zip, the temp directory that contains the extracted files.
    pub directory: PathBuf,
    pub cases: Cases,
    /// `Some` if the time limit must still be derived.
    pub derivation: Option<Derivation>,
    /// Notes on ignored package contents that do not affect verdicts.
    pub notes: Vec<String>,
    /// An accepted submission with the included files, to use as the oracle.
    pub model_solution: Option<PathBuf>,
    /// Scales the compile time limit to at least `compilation_time`.
    pub compile_time_multiplier: u32,
    pub(super) submissions_directory: PathBuf,
    pub(super) declarations: Declarations,
    pub(super) source_rules: SourceRules,
    pub(super) temp_directory: LazyTempDirectory,
}

impl Package {
    pub fn exists_at(path: &Path) -> bool {
        let has_any_file = |names: &[&str]| names.iter().any(|name| path.join(name).exists());
        is_zip(path)
            || has_any_file(&[metadata::METADATA_FILE, metadata::DOMJUDGE_FILE])
                && has_any_file(&["data", "submissions"])
    }

    pub fn open(path: &Path, cancellation: &CancellationToken) -> Result<(Self, Problem)> {
        Self::read(path, cancellation).map_err(|error| match error {
            Error::Cancelled(_) => error,
            error => Error::Open(path.into(), Box::new(error)),
        })
    }

    fn read(path: &Path, cancellation: &CancellationToken) -> Result<(Self, Problem)> {
        let mut temp_directory = LazyTempDirectory::default();
        let mut directory = path.to_owned();
        if is_zip(path) {
            directory = find_package_root(temp_directory.extract_zip(path, cancellation)?)?;
        }
        let metadata = Metadata::read(&directory)?;
        let constants = Constants::new(&metadata.constants)?;
        let cases = Cases::from_package(&directory.join("data"), cancellation)?;
        let submissions_directory = directory.join("submissions");
        let declarations = Declarations::read(&submissions_directory.join("submissions.yaml"), &metadata)?;
        let source_rules = SourceRules {
            include_directory: constants.substitute_directory(directory.join("include"), &mut temp_directory)?,
            languages: metadata.languages.0.iter().filter(|code| *code != "all").cloned().collect(),
            max_bytes: metadata::parse_size("code", metadata.limits.code, "K")?,
        };
        let mut package = Self {
            directory,
            cases,
            derivation: None,
            notes: Vec::new(),
            model_solution: None,
            compile_time_multiplier: 1,
            submissions_directory,
            declarations,
            source_rules,
            temp_directory,
        };
        let mut problem = Problem {
            directory: Some(package.directory.clone()),
            title: metadata.get_title(),
            statement: find_statement(&package.directory)?,
            ..Problem::default()
        };
        package.read_limits(&metadata, &mut problem)?;
        package.read_programs(&metadata, &constants, &mut problem)?;
        package.read_groups(&metadata, &constants, &mut problem)?;
        package.model_solution = package.prepare_model_solution()?;
        Ok((package, problem))
    }

    /// Hashes everything that a derived time limit depends on.
    pub fn compute_digest(&self, cancellation: &CancellationToken) -> Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{:?}", self.derivation).as_bytes());
        let submissions = list_files(&self.submissions_directory).unwrap_or_default();
        let included_files = list_files(&self.source_rules.include_directory).unwrap_or_default();
        let input_paths = self.cases.list.iter().map(|case| self.cases.get_input_path(case));
        for path in input_paths.chain(included_files).chain(submissions) {
            cancellation.check()?;
            let name = path.strip_prefix(&self.submissions_directory).unwrap_or("".as_ref());
            hasher.update(name.as_os_str().as_encoded_bytes());
            hasher.update(blake3::hash(&cases::read_file(&path)?).as_bytes());
        }
        Ok(hasher.finalize())
    }

    fn read_limits(&mut self, metadata: &Metadata, problem: &mut Problem) -> Result<()> {
        match metadata.read_time_limit(&self.directory)? {
            Some(limit) => (problem.time_limit, problem.has_time_multipliers) = (limit, false),
            None => self.derivation = Some(metadata.parse_derivation()?),
        }
        let limits = &metadata.limits;
        let parse_mib = |key, amount| metadata::parse_size(key, amount, "M");
        problem.memory_limit = parse_mib("memory", limits.memory)?.unwrap_or(DEFAULT_MEMORY_BYTES);
        problem.output_limit = parse_mib("output", limits.output)?;
        let memory_bytes = parse_mib("validation_memory", limits.validation_memory)?;
        problem.jury_memory_limit = memory_bytes.unwrap_or(0).max(DEFAULT_MEMORY_BYTES);
        let seconds = limits.validation_time.unwrap_or(DEFAULT_VALIDATION_SECONDS);
        problem.jury_time_limit = metadata::parse_seconds("`validation_time`", seconds)?;
        if let Some(seconds) = limits.compilation_time {
            let compile_time = metadata::parse_seconds("`compilation_time`", seconds)?;
            self.compile_time_multiplier = compile_time.div_duration_f64(toolchain::DEFAULT_COMPILE_TIME).ceil() as u32;
        }
        if self.declarations.has_messages {
            self.notes.push("`judge_message` in submissions.yaml is not checked".into());
        }
        Ok(())
    }

    fn read_programs(&mut self, metadata: &Metadata, constants: &Constants, problem: &mut Problem) -> Result<()> {
        let mut expand_directory =
            |name| constants.substitute_directory(self.directory.join(name), &mut self.temp_directory);
        let input_directories = [expand_directory("input_validators")?, expand_directory("input_format_validators")?];
        let (validator_path, validators_directory) =
            (expand_directory("output_validator")?, expand_directory("output_validators")?);
        let create_spec = |path| JuryProgramSpec { protocol: Some(Protocol::Icpc), ..JuryProgramSpec::new(path) };

        for path in [list_entries(&input_directories[0])?, list_entries(&input_directories[1])?].concat() {
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("ctd" | "viva") => self.notes.push(format!(
                    "the input validator {} is not run, because it is not a program",
                    text::format_path(path.file_name().unwrap_or_default().as_ref())
                )),
                Some("h" | "hpp" | "md" | "txt") => {}
                _ => problem.validators.push(create_spec(path)),
            }
        }

        let mut output_validators = list_entries(&validators_directory)?;
        output_validators.retain(|path| path.extension().is_none_or(|extension| extension != "h"));
        output_validators.extend((!list_entries(&validator_path)?.is_empty()).then_some(validator_path));
        match &output_validators[..] {
            [] if metadata.needs_output_validator() => return Err(LayoutError::NoOutputValidator.into()),
            [] => {
                for key in ["special_compare", "special_run"] {
                    if metadata::read_domjudge_setting(&self.directory, key)?.is_some() {
                        return Err(LayoutError::DomjudgeProgram { key }.into());
                    }
                }
            }
            [_] if metadata.forbids_output_validator() => return Err(LayoutError::UnexpectedOutputValidator.into()),
            [path] if metadata.is_interactive() => problem.channel = Channel::Interactor(create_spec(path.clone())),
            [path] => problem.checker = Checker::Program(create_spec(path.clone())),
            _ => return Err(LayoutError::MultipleOutputValidators(output_validators.len()).into()),
        }
        Ok(())
    }

    fn read_groups(&mut self, metadata: &Metadata, constants: &Constants, problem: &mut Problem) -> Result<()> {
        let names: Vec<String> = self.cases.list.iter().map(|case| case.name()).collect();
        if let Some(name) = names.iter().find(|name| self.cases.directory.join(format!("{name}.files")).exists()) {
            return Err(LayoutError::CaseFiles { case_name: name.clone() }.into());
        }
        if !names.iter().any(|name| name.starts_with("secret/")) {
            self.notes.push("the package has only samples, and no cases in data/secret".into());
        }
        let tree = SettingsTree::read(&self.cases.directory, &names, constants)?;
        let checker_path = problem.get_checker().or(problem.get_interactor()).map(|spec| spec.path.clone());
        let ScoringScheme { subtasks, max_score, case_scorings } =
            scoring::read_scoring(metadata, &tree, &names, checker_path.is_some())?;
        (problem.subtasks, problem.max_score) = (subtasks, max_score);

        let create_group = |name: &str| {
            let get_tokens = |get_setting| tree.find_inherited(name, get_setting).cloned().unwrap_or_default();
            let yaml::TokenList(solution_args) = get_tokens(|settings| &settings.args);
            let yaml::TokenList(flags) = get_tokens(|settings| &settings.output_validator_args);
            let flags = [&metadata.validator_flags.0[..], &flags].concat();
            let scoring = iter_ancestors(name).find_map(|name| case_scorings.get(name).copied());
            let mut group = Group { scoring, ..Group::default() };
            for JuryProgramSpec { path, .. } in &problem.validators {
                let args = [tree.find_input_validator_args(name, path)?, solution_args.clone()];
                group.jury_args.insert(path.clone(), args.concat());
            }
            match &checker_path {
                Some(path) => drop(group.jury_args.insert(path.clone(), flags)),
                None => group.comparison = Some(group_settings::parse_comparison(&flags)?),
            }
            Ok::<_, Error>(Group { solution_args, ..group })
        };
        let group_names = tree.0.keys().chain(case_scorings.keys()).map(String::as_str).chain(["", "secret"]);
        let groups = group_names.map(|name| Ok((name.to_owned(), create_group(name)?)));
        problem.groups = groups.collect::<Result<_>>()?;

        // Generated inputs, as in a stress test, use the settings of `secret`.
        let Group { jury_args, comparison, .. } = problem.groups["secret"].clone();
        if let Some(comparison) = comparison {
            problem.checker = Checker::Compare(comparison);
        }
        let mut programs: Vec<_> = problem.validators.iter_mut().collect();
        if let (Checker::Program(checker), _) | (_, Channel::Interactor(checker)) =
            (&mut problem.checker, &mut problem.channel)
        {
            programs.push(checker);
        }
        for program in programs {
            program.args = jury_args.get(&program.path).cloned().unwrap_or_default();
        }
        Ok(())
    }
}

fn is_zip(path: &Path) -> bool {
    file_type::is_zip(path) && path.is_file()
}

/// DOMjudge puts the files at the zip's root, and Kattis in a single top-level directory.
fn find_package_root(extracted_path: PathBuf) -> Result<PathBuf> {
    let mut candidates = [vec![extracted_path.clone()], list_entries(&extracted_path)?].concat();
    candidates.retain(|directory| directory.is_dir() && Package::exists_at(directory));
    match candidates.len() {
        0 => Err(LayoutError::NoPackageInZip.into()),
        1 => Ok(candidates.remove(0)),
        count => Err(LayoutError::MultiplePackagesInZip(count).into()),
    }
}

/// Prefers the English statement if there are several.
fn find_statement(directory: &Path) -> Result<Option<PathBuf>> {
    let mut candidates = Vec::new();
    for directory in [directory.join("statement"), directory.join("problem_statement"), directory.into()] {
        for path in list_entries(&directory)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let segments: Vec<&str> = name.split('.').collect();
            let (["problem", extension] | ["problem", _, extension]) = segments[..] else { continue };
            let rank = ["md", "tex", "pdf", "html", "txt"].iter().position(|candidate| *candidate == extension);
            let is_translation = segments.len() == 3 && segments[1] != "en";
            candidates.extend(rank.map(|rank| (is_translation, rank, path.clone())));
        }
    }
    Ok(candidates.into_iter().min().map(|(_, _, path)| path))
}
