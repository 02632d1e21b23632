//! The settings under `data/`: `testdata.yaml`, `test_group.yaml` and the per-case `NAME.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use harness::problem::compare::Comparison;
use harness::problem::groups::{ScoreMode, iter_ancestors};
use serde::Deserialize;
use serde_norway::Value;

use super::constants::Constants;
use super::yaml::{self, TokenList};
use crate::error::{Error, GroupError, Result};

/// Keys that do not affect verdicts.
const DESCRIPTIVE_KEYS: [&str; 5] =
    ["description", "hint", "full_feedback", "input_visualizer_args", "output_visualizer_args"];

/// The contents of one settings file, in either format version.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub args: Option<TokenList>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Value>,
    #[serde(alias = "output_validator_flags")]
    pub output_validator_args: Option<TokenList>,

    pub on_reject: Option<OnReject>,
    grading: Option<String>,
    pub grader_flags: Option<TokenList>,
    pub accept_score: Option<TokenList>,
    reject_score: Option<TokenList>,
    pub range: Option<TokenList>,

    pub max_score: Option<TokenList>,
    pub score_aggregation: Option<Aggregation>,
    pub score_mode: Option<ScoreMode>,
    pub require_pass: TokenList,

    #[serde(flatten)]
    unknown_keys: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnReject {
    Break,
    Continue,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregation {
    PassFail,
    Sum,
    Min,
}

/// Keyed by case name or directory name. The empty name is `data/` itself.
pub struct SettingsTree(pub BTreeMap<String, Settings>);

impl SettingsTree {
    pub fn read(data_directory: &Path, case_names: &[String], constants: &Constants) -> Result<Self> {
        let directories: BTreeSet<&str> = case_names.iter().flat_map(|name| iter_ancestors(name).skip(1)).collect();
        let directory_files = directories.into_iter().flat_map(|directory| {
            ["testdata.yaml", "test_group.yaml"].map(|file| (directory, data_directory.join(directory).join(file)))
        });
        let case_files = case_names.iter().map(|name| (&**name, data_directory.join(format!("{name}.yaml"))));
        let mut tree = BTreeMap::new();
        for (name, path) in directory_files.chain(case_files) {
            let Some(text) = yaml::read_text(&path)? else { continue };
            let settings: Settings = yaml::parse_text(&constants.substitute_text(&text), &path)?;
            settings.validate().map_err(|error| Error::GroupFile(path, error))?;
            tree.insert(name.to_owned(), settings);
        }
        Ok(Self(tree))
    }

    /// Returns the setting from the nearest ancestor of `name` that defines it.
    pub fn find_inherited<T>(&self, name: &str, get_setting: fn(&Settings) -> &Option<T>) -> Option<&T> {
        iter_ancestors(name).find_map(|name| get_setting(self.0.get(name)?).as_ref())
    }

    /// The setting is either one list for all input validators or a map keyed by validator name.
    pub fn find_input_validator_args(&self, name: &str, validator: &Path) -> Result<Vec<String>> {
        let matches_validator = |name: &Value| {
            let names = [validator.file_name(), validator.file_stem()];
            name.as_str().is_some_and(|name| names.contains(&Some(name.as_ref())))
        };
        let args = match self.find_inherited(name, |settings| &settings.input_validator_args) {
            Some(Value::Mapping(map)) => match map.get("name") {
                Some(name) => map.get("flags").filter(|_| matches_validator(name)),
                None => map.iter().find(|(name, _)| matches_validator(name)).map(|(_, args)| args),
            },
            value => value,
        };
        Ok(TokenList::try_from(args.cloned().unwrap_or_default()).map_err(GroupError::InputValidatorArgs)?.0)
    }
}

impl Settings {
    /// Returns the first scoring key of the legacy version that is set.
    pub fn find_legacy_key(&self) -> Option<&'static str> {
        find_set_key([
            ("on_reject", self.on_reject.is_some()),
            ("grader_flags", self.grader_flags.is_some()),
            ("accept_score", self.accept_score.is_some()),
            ("range", self.range.is_some()),
        ])
    }

    /// Returns the first scoring key of the 2025-09 version that is set.
    pub fn find_2025_key(&self) -> Option<&'static str> {
        find_set_key([
            ("max_score", self.max_score.is_some()),
            ("score_aggregation", self.score_aggregation.is_some()),
            ("score_mode", self.score_mode.is_some()),
            ("require_pass", !self.require_pass.0.is_empty()),
        ])
    }

    fn validate(&self) -> Result<(), GroupError> {
        if let Some(key) = self.unknown_keys.keys().find(|key| !DESCRIPTIVE_KEYS.contains(&&***key)) {
            return Err(GroupError::UnsupportedKey(key.clone()));
        }
        if self.grading.as_ref().is_some_and(|grading| grading != "default") {
            return Err(GroupError::CustomGrader);
        }
        if self.reject_score.iter().flat_map(|tokens| &tokens.0).any(|token| token.parse() != Ok(0.0)) {
            return Err(GroupError::RejectScore);
        }
        Ok(())
    }
}

fn find_set_key(keys: [(&'static str, bool); 4]) -> Option<&'static str> {
    keys.into_iter().find_map(|(key, is_set)| is_set.then_some(key))
}

/// Parses the arguments of the default output validator.
pub fn parse_comparison(args: &[String]) -> Result<Comparison, GroupError> {
    let mut comparison = Comparison { ignore_case: true, ..Comparison::default() };
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let mut parse_tolerance = || {
            let number = args.next().and_then(|number| number.parse::<f64>().ok());
            let number = number.filter(|number| number.is_finite() && *number >= 0.0);
            number.ok_or_else(|| GroupError::MissingTolerance { flag: arg.clone() }).map(Some)
        };
        match &**arg {
            "case_sensitive" => comparison.ignore_case = false,
            "space_change_sensitive" => comparison.exact = true,
            "float_absolute_tolerance" => comparison.absolute_tolerance = parse_tolerance()?,
            "float_relative_tolerance" => comparison.relative_tolerance = parse_tolerance()?,
            "float_tolerance" => {
                comparison.absolute_tolerance = parse_tolerance()?;
                comparison.relative_tolerance = comparison.absolute_tolerance;
            }
            _ => return Err(GroupError::UnknownValidatorFlag(arg.clone())),
        }
    }
    Ok(comparison)
}
