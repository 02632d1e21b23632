//! Substitutes the constants of `problem.yaml` for `{{name}}` placeholders in a package's files.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use harness::problem::cases;
use serde_norway::Value;

use super::directory::{copy_file, list_files};
use super::temp_directory::LazyTempDirectory;
use super::yaml::scalar_to_string;
use crate::error::{MetadataError, Result};

/// Pairs of placeholder and value.
pub struct Constants(Vec<(String, String)>);

impl Constants {
    pub fn new(definitions: &BTreeMap<String, Value>) -> Result<Self> {
        let mut constants = Vec::new();
        for (name, value) in definitions {
            let variants = match value {
                Value::Mapping(variants) => variants.clone().into_iter().collect(),
                scalar_value => vec![("value".into(), scalar_value.clone())],
            };
            for (variant, value) in variants {
                let to_error = |error| MetadataError::InvalidConstant(name.clone(), error);
                let (variant, value) =
                    (scalar_to_string(&variant).map_err(to_error)?, scalar_to_string(&value).map_err(to_error)?);
                if variant == "value" {
                    constants.push((["{{", name, "}}"].concat(), value.clone()));
                }
                constants.push((["{{", name, ".", &variant, "}}"].concat(), value));
            }
        }
        Ok(Self(constants))
    }

    pub fn substitute_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (mut output, mut remainder) = (String::new(), text);
        while let Some(start) = remainder.find("{{") {
            let constant = self.0.iter().find(|(placeholder, _)| remainder[start..].starts_with(placeholder));
            let (match_length, value) = constant.map_or((1, "{"), |(placeholder, value)| (placeholder.len(), value));
            output.extend([&remainder[..start], value]);
            remainder = &remainder[start + match_length..];
        }
        if output.is_empty() { text.into() } else { (output + remainder).into() }
    }

    /// Returns a temp copy of `directory` with the constants substituted, or `directory` if it uses none.
    pub fn substitute_directory(&self, directory: PathBuf, temp_directory: &mut LazyTempDirectory) -> Result<PathBuf> {
        if self.0.is_empty() || !directory.is_dir() {
            return Ok(directory);
        }
        let mut changed_texts = BTreeMap::new();
        let paths = list_files(&directory)?;
        for path in &paths {
            let bytes = cases::read_file(path)?;
            if let Ok(text) = str::from_utf8(&bytes)
                && self.substitute_text(text) != text
            {
                changed_texts.insert(path, self.substitute_text(text).into_owned());
            }
        }
        if changed_texts.is_empty() {
            return Ok(directory);
        }
        let copy_directory =
            temp_directory.get_or_create()?.join("filled").join(directory.file_name().unwrap_or_default());
        for path in &paths {
            let target_path =
                copy_directory.join(path.strip_prefix(&directory).expect("the walk starts at `directory`"));
            copy_file(path, &target_path, changed_texts.get(path).map(String::as_str))?;
        }
        Ok(copy_directory)
    }
}
