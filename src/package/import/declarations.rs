//! The expected verdicts of a package's submissions, declared by directory name and in `submissions.yaml`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use PackageVerdict::{Ac, Rte, Tle, Wa};
use common::verdict::Verdict;
use harness::problem::NamePattern;
use serde::Deserialize;
use serde_norway::Value;

use super::metadata::Metadata;
use super::yaml;
use crate::error::{DeclarationError, Error, Result};

/// The four verdicts of the package format.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum PackageVerdict {
    Ac,
    Wa,
    Tle,
    Rte,
}

const ALL_VERDICTS: &[PackageVerdict] = &[Ac, Wa, Tle, Rte];

impl PackageVerdict {
    pub fn matches(self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Accepted => self == Ac,
            Verdict::WrongAnswer => self == Wa,
            Verdict::TimeLimit => self == Tle,
            Verdict::RuntimeError | Verdict::MemoryLimit => self == Rte,
            // Judges map an exceeded output limit to different verdicts.
            Verdict::OutputLimit => self != Ac,
            Verdict::CompileError => false,
        }
    }

    pub fn as_str(self) -> &'static str {
        ["AC", "WA", "TLE", "RE"][self as usize]
    }
}

/// One constraint on a submission's results.
#[derive(Debug, Clone, Default)]
pub struct Rule {
    /// `None` selects all cases.
    pub cases: Option<NamePattern>,
    /// Every selected case must have one of these verdicts.
    pub permitted: Option<Vec<PackageVerdict>>,
    /// At least one selected case must have one of these verdicts.
    pub required: Option<Vec<PackageVerdict>>,
    pub score: Option<ExpectedScore>,
    /// Whether the selected runs are used to derive the time limit.
    pub sets_time_limit: bool,
    /// Whether judging stops at the first case with a required verdict, as in the legacy format.
    pub stops_on_first_match: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ExpectedScore {
    Range(RangeInclusive<f64>),
    /// Strictly between 0 and the maximum score.
    Partial,
}

impl Rule {
    /// Whether the rule constrains the verdicts of cases that cannot change the score.
    pub fn needs_every_case(&self) -> bool {
        !self.stops_on_first_match && (self.permitted.is_some() || self.required.is_some())
    }

    pub fn applies_to(&self, case_name: &str) -> bool {
        self.cases.as_ref().is_none_or(|pattern| pattern.matches(case_name))
    }
}

/// The merged declarations for one submission.
#[derive(Debug, Clone, Default)]
pub struct Declaration {
    /// Empty if the submission has no expected verdict.
    pub rules: Vec<Rule>,
    pub language: Option<String>,
    pub entrypoint: Option<String>,
    pub is_model: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Entry {
    language: Option<String>,
    #[serde(alias = "main_file")]
    entrypoint: Option<String>,
    #[serde(rename = "authors")]
    _authors: Value,
    model_solution: bool,
    permitted: Option<Vec<PackageVerdict>>,
    required: Option<Vec<PackageVerdict>>,
    score: Option<Value>,
    #[serde(alias = "judge_message")]
    message: Option<String>,
    use_for_time_limit: Option<Value>,
    /// Keyed by case pattern.
    #[serde(flatten)]
    groups: BTreeMap<String, Entry>,
}

pub struct Declarations {
    /// Each declaration with the pattern that selects its submissions.
    list: Vec<(NamePattern, Declaration)>,
    pub has_messages: bool,
}

impl Declarations {
    pub fn read(path: &Path, metadata: &Metadata) -> Result<Self> {
        let entries: BTreeMap<String, Entry> = yaml::read_file(path)?;
        Self::new(entries, metadata).map_err(|error| Error::DeclarationFile(path.into(), error))
    }

    fn new(entries: BTreeMap<String, Entry>, metadata: &Metadata) -> Result<Self, DeclarationError> {
        let mut default_rules: BTreeMap<&str, Rule> = create_default_rules(metadata.is_legacy()).collect();
        let (mut list, mut has_messages) = (Vec::new(), false);
        for (pattern, entry) in entries {
            // Before 2025-09, an entry for a predefined directory modifies its rule instead of adding one.
            let modifies_default = metadata.is_legacy() || metadata.is_draft();
            let base_rule = modifies_default.then(|| default_rules.remove(&*pattern)).flatten();
            let mut rules = vec![entry.merge_into_rule(base_rule.unwrap_or_default())?];
            for (pattern_text, group_entry) in &entry.groups {
                let cases = Some(NamePattern::from_package_syntax(pattern_text)?);
                rules.push(group_entry.merge_into_rule(Rule { cases, ..Rule::default() })?);
            }
            rules.retain(|rule| rule.permitted.is_some() || rule.required.is_some() || rule.score.is_some());
            has_messages |= entry.groups.values().chain([&entry]).any(|entry| entry.message.is_some());
            let Entry { language, entrypoint, model_solution: is_model, .. } = entry;
            let declaration = Declaration { rules, language, entrypoint, is_model };
            list.push((NamePattern::from_package_syntax(&pattern)?, declaration));
        }
        for (directory, rule) in default_rules {
            let declaration = Declaration { rules: vec![rule], ..Declaration::default() };
            list.push((NamePattern::from_package_syntax(directory)?, declaration));
        }
        Ok(Self { list, has_messages })
    }

    /// Merges the declarations that match `name`, such as `accepted/ann.cpp`.
    pub fn find_declaration(&self, name: &str) -> Declaration {
        let mut merged_declaration = Declaration::default();
        for (_, declaration) in self.list.iter().filter(|(pattern, _)| pattern.matches(name)) {
            merged_declaration.rules.extend(declaration.rules.clone());
            merged_declaration.language = declaration.language.clone().or(merged_declaration.language);
            merged_declaration.entrypoint = declaration.entrypoint.clone().or(merged_declaration.entrypoint);
            merged_declaration.is_model |= declaration.is_model;
        }
        merged_declaration
    }
}

fn create_default_rules(is_legacy: bool) -> impl Iterator<Item = (&'static str, Rule)> {
    let crash_verdicts: &[PackageVerdict] = if is_legacy { ALL_VERDICTS } else { &[Ac, Rte] };
    // Directory name, permitted verdicts, required verdicts.
    let default_verdicts: [(&str, &[PackageVerdict], &[PackageVerdict]); 6] = [
        ("accepted", &[Ac], &[]),
        ("wrong_answer", &[Ac, Wa], &[Wa]),
        ("time_limit_exceeded", if is_legacy { &[Ac, Wa, Tle] } else { &[Ac, Tle] }, &[Tle]),
        ("run_time_error", crash_verdicts, &[Rte]),
        ("rejected", ALL_VERDICTS, &[Wa, Tle, Rte]),
        ("brute_force", &[Ac, Tle, Rte], &[Tle, Rte]),
    ];
    let rules = default_verdicts.into_iter().map(move |(directory, permitted, required)| {
        let rule = Rule {
            permitted: Some(permitted.into()),
            required: (!required.is_empty()).then(|| required.into()),
            sets_time_limit: directory == "accepted",
            stops_on_first_match: is_legacy || permitted == ALL_VERDICTS,
            ..Rule::default()
        };
        (directory, rule)
    });
    rules.chain([("partially_accepted", Rule { score: Some(ExpectedScore::Partial), ..Rule::default() })])
}

impl Entry {
    /// Overrides the fields of `rule` that this entry sets.
    fn merge_into_rule(&self, mut rule: Rule) -> Result<Rule, DeclarationError> {
        if let Some(permitted) = &self.permitted {
            rule.sets_time_limit &= !permitted.contains(&Tle);
            rule.stops_on_first_match = false;
            rule.permitted = Some(permitted.clone());
        }
        rule.required = self.required.clone().or(rule.required);
        match &self.use_for_time_limit {
            None => {}
            Some(Value::Bool(is_used)) => {
                rule.sets_time_limit = *is_used && rule.permitted.as_ref().is_some_and(|list| !list.contains(&Tle));
            }
            Some(bound) if bound == "lower" => {
                rule.permitted.get_or_insert(vec![Ac, Wa, Rte]);
                rule.sets_time_limit = true;
            }
            Some(bound) if bound == "upper" => rule.required = Some(vec![Tle]),
            Some(_) => return Err(DeclarationError::InvalidUseForTimeLimit),
        }
        if let Some(score) = &self.score {
            let get_bound = |index| score.get(index).unwrap_or(score).as_f64();
            let (min_score, max_score) = get_bound(0).zip(get_bound(1)).ok_or(DeclarationError::InvalidScore)?;
            rule.score = Some(ExpectedScore::Range(min_score..=max_score));
        }
        Ok(rule)
    }
}
