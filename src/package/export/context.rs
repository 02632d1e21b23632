//! The problem being exported, and the steps that every format shares.

use std::fs;

use common::text;
use harness::problem::compare::Comparison;
use harness::problem::groups::{Group, iter_ancestors};
use harness::problem::subtasks::Scoring;
use harness::problem::{Checker, JuryProgramSpec, Problem, Protocol, Role, TestCase, TestData};
use sandbox::{Limits, Worker};
use toolchain::{BuildOptions, Builder, ProgramSource};

use super::programs::ExportedProgram;
use super::statement::Statement;
use super::subtasks::{ExportedSubtask, collect_subtasks};
use crate::error::{Error, ExportError, LayoutError, Result};

pub struct ExportContext<'a> {
    pub data: &'a TestData<'a>,
    pub worker: &'a mut Worker,
    pub builder: &'a Builder<'a>,
    pub limits: Limits,
    /// Whether the problem states no time limit, so that the export may choose one that the judge accepts.
    pub has_default_time_limit: bool,
    pub title: String,
    /// The first element is the main statement.
    pub statements: Vec<Statement>,
    /// The fallback sample, used if no stored case is a sample.
    pub sample: Option<TestCase>,
    /// An input validator in the checktestdata language.
    pub checktestdata: Option<String>,
    pub accepted_solution: Option<ExportedProgram>,
    /// Set only for the built-in problem, whose licence is known.
    pub rights_owner: Option<&'static str>,
    pub warnings: ExportWarnings,
}

/// Warnings to show after an export.
#[derive(Default)]
pub struct ExportWarnings {
    /// The parts of the problem that were not exported, each with the reason.
    pub omissions: Vec<String>,
    pub hints: Vec<String>,
}

impl<'a> ExportContext<'a> {
    pub(super) fn get_problem(&self) -> &'a Problem {
        self.data.jury.problem
    }

    pub(super) fn add_omission(&mut self, description: impl Into<String>) {
        self.warnings.omissions.push(description.into());
    }

    pub(super) fn add_hint(&mut self, hint: impl Into<String>) {
        self.warnings.hints.push(hint.into());
    }

    /// Appends a newline to the answer if needed, because judges require one.
    pub(super) fn load_test(&mut self, case_index: usize) -> Result<TestCase> {
        let test = self.data.load_test(case_index, self.worker)?.into_owned();
        Ok(self.append_newline(test))
    }

    fn append_newline(&self, mut test: TestCase) -> TestCase {
        let is_exact = self.get_comparison().is_some_and(|comparison| comparison.exact);
        if !is_exact && test.answer.last().is_some_and(|&last_byte| last_byte != b'\n') {
            test.answer.push(b'\n');
        }
        test
    }

    /// Loads the public cases: those whose names start with `sample` or `example`, unless they are hidden.
    pub(super) fn load_samples(&mut self) -> Result<Vec<TestCase>> {
        let mut samples = Vec::new();
        for (index, case) in self.data.cases.list.iter().enumerate() {
            let name = case.name().to_lowercase();
            if !case.is_hidden && (name.starts_with("sample") || name.starts_with("example")) {
                samples.push(self.load_test(index)?);
            }
        }
        if samples.is_empty() {
            samples.extend(self.sample.clone().map(|sample| self.append_newline(sample)));
        }
        Ok(samples)
    }

    /// Returns `None` if the problem has a checker or an interactor.
    pub(super) fn get_comparison(&self) -> Option<Comparison> {
        let Checker::Compare(comparison) = self.get_problem().checker else { return None };
        self.get_problem().get_interactor().is_none().then_some(comparison)
    }

    /// Returns the interactor, or else the checker.
    fn get_checking_program(&self) -> Option<(Role, &'a JuryProgramSpec)> {
        let problem = self.get_problem();
        let interactor = problem.get_interactor().map(|spec| (Role::Interactor, spec));
        interactor.or(problem.get_checker().map(|spec| (Role::Checker, spec)))
    }

    /// Returns the error that rejects the interactor or the checker for `reason`.
    pub(super) fn create_checker_error(&self, reason: &str) -> Error {
        let title =
            self.get_checking_program().map(|(role, spec)| format!("the {role} {}", text::format_path(&spec.path)));
        create_unsupported_error(title.as_deref().unwrap_or("the comparison"), reason)
    }

    /// Returns the program that checks an output by `protocol`, or `None` if ICPC's default validator can do that.
    /// `check_support` returns the reason if the target judge cannot run the program.
    pub(super) fn adapt_checker(
        &self,
        protocol: Protocol,
        check_support: impl FnOnce(&ExportedProgram) -> Result<(), &'static str>,
    ) -> Result<Option<ExportedProgram>> {
        let problem = self.get_problem();
        let Some((role, spec)) = self.get_checking_program() else {
            return Ok(ExportedProgram::from_comparison(self.get_comparison().unwrap_or_default(), protocol));
        };
        if let (Role::Interactor, Some(checker)) = (role, problem.get_checker()) {
            let title = format!("the checker {}", text::format_path(&checker.path));
            let reason = "only the interactor would run, so move the checker's logic into it";
            return Err(create_unsupported_error(&title, reason));
        }
        let spec = &JuryProgramSpec { protocol: self.data.jury.get_protocol(role), ..spec.clone() };
        let adapted_program =
            ExportedProgram::adapt_to_protocol(protocol, role, spec, self.data.jury, self.builder.languages())?;
        let supported_program = adapted_program.and_then(|program| {
            let has_case_scales = problem.groups.values().any(|group| group.scoring.is_some());
            if program.has_partial_scores && (protocol == Protocol::Icpc || has_case_scales) {
                return Err("its partial scores would be lost");
            }
            check_support(&program).map(|()| Some(program))
        });
        supported_program.map_err(|reason| self.create_checker_error(reason))
    }

    /// Like [`Self::adapt_checker`], for a judge that takes one source file and rounds each case's score down.
    pub(super) fn adapt_testlib_checker(&self) -> Result<ExportedProgram> {
        let subtasks = collect_subtasks(self.data);
        let is_summed = |subtask: &ExportedSubtask| {
            subtask.scoring == Scoring::Each && subtask.score > 0.0 && subtask.cases.len() > 1
        };
        let program = self.adapt_checker(Protocol::Testlib, |program| match program.files.len() {
            1 if program.has_partial_scores && subtasks.iter().any(is_summed) => Err(
                "each case's partial score would be rounded down before the sum; use subtasks with `scoring = \"all\"`",
            ),
            1 => Ok(()),
            _ => Err("it has multiple source files"),
        })?;
        Ok(program.expect("every comparison has a testlib checker"))
    }

    /// Returns the index of the first of `standards` in which `program`, the adapted checker, compiles.
    pub(super) fn select_standard(&mut self, program: &ExportedProgram, standards: &[&str]) -> Result<usize> {
        // The built-in comparison compiles in every standard since C++11.
        if self.get_checking_program().is_none() {
            return Ok(0);
        }
        let directory = tempfile::tempdir().map_err(LayoutError::TempDirectory)?;
        let path = directory.path().join(&program.files[0].0);
        fs::write(&path, &program.files[0].1).map_err(|error| ExportError::Write(path.clone(), error))?;
        let source = ProgramSource::from_file(&path, self.builder.languages())?;
        let limits = Limits { memory_bytes: self.get_problem().jury_memory_limit, ..self.limits };
        let mut messages = Vec::new();
        for (index, standard) in standards.iter().enumerate() {
            let options =
                BuildOptions { limits, sanitize: false, time_multiplier: 4, standards: &[standard.to_string()] };
            match self.builder.build(self.worker, &source, options)? {
                Ok(_) => return Ok(index),
                Err(failure) => messages.push(text::truncate_line(failure.message.to_string().as_bytes(), 200)),
            }
        }
        Err(self.create_checker_error(&format!("it does not compile as {} ({})", standards.join(" or "), messages[0])))
    }

    pub(super) fn reject_named_files(&self, reason: &str) -> Result<()> {
        let names: Vec<&str> = self.get_problem().get_named_files().into_iter().flatten().collect();
        let names = text::escape_control_chars(names.join(" and ").as_bytes());
        if names.is_empty() { Ok(()) } else { Err(create_unsupported_error(&names, reason)) }
    }

    pub(super) fn reject_group_settings(&self) -> Result<()> {
        let has_checker_args = |group: &Group| {
            let spec = self.get_checking_program().map(|(_, spec)| spec);
            spec.is_some_and(|spec| group.jury_args.get(&spec.path).is_some_and(|args| *args != spec.args))
        };
        let has_overrides = |group: &Group| {
            has_checker_args(group)
                || group.comparison.is_some_and(|comparison| Some(comparison) != self.get_comparison())
                || !group.solution_args.is_empty()
        };
        let mut groups = self
            .data
            .cases
            .list
            .iter()
            .filter_map(|case| iter_ancestors(&case.name()).find_map(|name| self.get_problem().groups.get(name)));
        if groups.any(has_overrides) {
            return Err(create_unsupported_error("per-group arguments", "all cases would have the same arguments"));
        }
        let mut subtasks = self.get_problem().subtasks.iter();
        if subtasks.len() > 0 && !self.data.cases.is_complete {
            return Err(create_unsupported_error("a part of the cases", "the subtasks need all of them"));
        }
        let total_score: f64 = subtasks.clone().map(|subtask| subtask.score).sum();
        if self.get_problem().max_score.is_some_and(|max_score| max_score < total_score - 1e-6)
            || subtasks.clone().any(|subtask| subtask.scoring == Scoring::Sum)
        {
            return Err(create_unsupported_error(
                "the package's scoring",
                "its scores are not fixed shares of a total",
            ));
        }
        match subtasks.find(|subtask| subtask.scoring == Scoring::Each && !subtask.requires.is_empty()) {
            Some(subtask) => Err(create_unsupported_error(&subtask.format_title(), "its dependencies would be lost")),
            None => Ok(()),
        }
    }
}

/// Returns the error for a `feature` that would change verdicts or scores on the target judge.
pub fn create_unsupported_error(feature: &str, reason: &str) -> Error {
    ExportError::Unsupported { feature: feature.into(), reason: reason.into() }.into()
}
