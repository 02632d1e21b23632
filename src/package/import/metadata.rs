//! Parses `problem.yaml` (legacy and 2025-09 versions) and DOMjudge's configuration files.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use common::units;
use serde::Deserialize;
use serde_norway::Value;

use super::yaml::{self, TokenList};
use crate::error::{Error, MetadataError, Result};

pub const METADATA_FILE: &str = "problem.yaml";
pub const DOMJUDGE_FILE: &str = "domjudge-problem.ini";

/// Keys that do not affect verdicts.
const DESCRIPTIVE_KEYS: [&str; 11] = [
    "uuid",
    "version",
    "author",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "embargo_until",
    "keywords",
    // A solution may always write to its working directory.
    "allow_file_writing",
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    kind: TokenList,
    name: Value,
    pub limits: Limits,
    validation: TokenList,
    pub validator_flags: TokenList,
    #[serde(alias = "scoring")]
    grading: BTreeMap<String, Value>,
    pub languages: TokenList,
    pub constants: BTreeMap<String, Value>,
    #[serde(flatten)]
    unknown_keys: BTreeMap<String, Value>,
}

/// Times are in seconds, `code` is in KiB, and the other sizes are in MiB.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    time_limit: Option<f64>,
    time_resolution: Option<f64>,
    time_multiplier: Option<f64>,
    time_multipliers: Multipliers,
    pub memory: Option<f64>,
    pub output: Option<f64>,
    pub code: Option<f64>,
    pub validation_time: Option<f64>,
    pub validation_memory: Option<f64>,
    pub compilation_time: Option<f64>,
    compilation_memory: Option<f64>,
    /// Ignored: the jury's output limit exceeds any value that packages use.
    #[serde(rename = "validation_output")]
    _validation_output: Value,
    /// Ignored: relevant only to the package's author.
    #[serde(rename = "time_safety_margin")]
    _time_safety_margin: Value,
    #[serde(rename = "validation_passes")]
    _validation_passes: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
    #[serde(rename = "time_limit_to_tle")]
    _time_limit_to_tle: Value,
}

/// Derives the time limit from the CPU time of the package's slowest submission.
#[derive(Debug, Clone, Copy)]
pub struct Derivation {
    pub multiplier: f64,
    resolution: Duration,
}

impl Derivation {
    pub fn compute_limit(self, max_time: Duration) -> Duration {
        let step_count = max_time.mul_f64(self.multiplier).div_duration_f64(self.resolution);
        self.resolution.mul_f64(step_count.ceil().max(1.0))
    }
}

impl Metadata {
    pub fn read(directory: &Path) -> Result<Self> {
        let path = directory.join(METADATA_FILE);
        let metadata: Self = yaml::read_file(&path)?;
        metadata.validate().map_err(|error| Error::MetadataFile(path, error))?;
        Ok(metadata)
    }

    fn validate(&self) -> Result<(), MetadataError> {
        let version = self.problem_format_version.as_deref().unwrap_or("legacy");
        if !["legacy", "2023-07", "2025-09", "draft"].iter().any(|prefix| version.starts_with(prefix)) {
            return Err(MetadataError::UnknownVersion(version.into()));
        }
        if let Some(key) = self.unknown_keys.keys().find(|key| !DESCRIPTIVE_KEYS.contains(&&***key)) {
            return Err(MetadataError::UnknownKey(key.clone()));
        }
        for token in self.kind.0.iter().chain(&self.validation.0) {
            if !["pass-fail", "scoring", "interactive", "default", "custom", "score"].contains(&&**token) {
                return Err(MetadataError::UnsupportedType(token.clone()));
            }
        }
        if let Some(key) = self.grading.keys().find(|key| !["objective", "show_test_data_groups"].contains(&&***key)) {
            return Err(MetadataError::UnknownKey(format!("grading.{key}")));
        }
        if self.limits.compilation_memory.is_some_and(|mib| mib > (toolchain::COMPILER_MEMORY_BYTES >> 20) as f64) {
            return Err(MetadataError::CompilationMemoryTooLarge);
        }
        if self.grading.get("objective").is_some_and(|objective| objective != "max") {
            return Err(MetadataError::MinObjective);
        }
        Ok(())
    }

    pub fn is_legacy(&self) -> bool {
        self.problem_format_version.as_ref().is_none_or(|version| version.starts_with("legacy"))
    }

    /// Whether the version is a draft between legacy and 2025-09.
    pub fn is_draft(&self) -> bool {
        !self.is_legacy() && self.problem_format_version.as_deref() != Some("2025-09")
    }

    pub fn is_scoring(&self) -> bool {
        self.kind.contains("scoring")
    }

    pub fn is_interactive(&self) -> bool {
        self.kind.contains("interactive") || self.validation.contains("interactive")
    }

    pub fn needs_output_validator(&self) -> bool {
        self.validation.contains("custom") || self.is_interactive()
    }

    /// Whether `validation` explicitly selects the default output validator.
    pub fn forbids_output_validator(&self) -> bool {
        self.validation.contains("default")
    }

    pub fn has_scoring_validator(&self) -> bool {
        self.validation.contains("score")
    }

    /// Prefers the English name if there are several.
    pub fn get_title(&self) -> Option<String> {
        let name = match &self.name {
            Value::Mapping(names) => names.get("en").or(names.values().next())?,
            name => name,
        };
        yaml::scalar_to_string(name).ok().filter(|name| !name.is_empty())
    }

    pub fn parse_derivation(&self) -> Result<Derivation> {
        let Limits { time_multiplier, time_multipliers, time_resolution, .. } = &self.limits;
        let default_multiplier = if self.is_legacy() { 5.0 } else { 2.0 };
        let multiplier = time_multipliers.ac_to_time_limit.or(*time_multiplier).unwrap_or(default_multiplier);
        if !(1.0..=1000.0).contains(&multiplier) {
            return Err(MetadataError::MultiplierOutOfRange.into());
        }
        let resolution = parse_seconds("time_resolution", time_resolution.unwrap_or(1.0))?;
        Ok(Derivation { multiplier, resolution })
    }

    /// Returns an error if `problem.yaml`, `domjudge-problem.ini` and `.timelimit` set different limits.
    pub fn read_time_limit(&self, directory: &Path) -> Result<Option<Duration>> {
        let sources = [
            (METADATA_FILE, self.limits.time_limit.map(|limit| limit.to_string())),
            (DOMJUDGE_FILE, read_domjudge_setting(directory, "timelimit")?),
            (".timelimit", yaml::read_text(&directory.join(".timelimit"))?),
        ];
        let mut first_limit: Option<(&str, Duration)> = None;
        for (file_name, value) in sources {
            let Some(value) = value else { continue };
            let limit = parse_seconds(&format!("time limit in {file_name}"), value.trim())?;
            let first_entry = *first_limit.get_or_insert((file_name, limit));
            if first_entry.1 != limit {
                return Err(
                    MetadataError::ConflictingTimeLimits { first: first_entry, second: (file_name, limit) }.into()
                );
            }
        }
        Ok(first_limit.map(|(_, limit)| limit))
    }
}

pub fn read_domjudge_setting(directory: &Path, key: &str) -> Result<Option<String>> {
    let text = yaml::read_text(&directory.join(DOMJUDGE_FILE))?.unwrap_or_default();
    let mut settings = text.lines().filter_map(|line| line.split(';').next()?.split_once('='));
    let value = settings.rfind(|(name, _)| name.trim() == key).map(|(_, value)| value);
    let value = value.map(|value| value.trim().trim_matches(['\'', '"']));
    Ok(value.filter(|value| !value.is_empty()).map(String::from))
}

pub fn parse_seconds(setting: &str, value: impl ToString) -> Result<Duration> {
    units::parse_duration(&value.to_string())
        .map_err(|reason| MetadataError::InvalidDuration { setting: setting.into(), reason }.into())
}

/// `unit` is "M" or "K".
pub fn parse_size(key: &'static str, amount: Option<f64>, unit: &str) -> Result<Option<u64>> {
    let size = amount.map(|amount| units::parse_size(&format!("{amount}{unit}"))).transpose();
    size.map_err(|reason| MetadataError::InvalidSize { key, reason }.into())
}
