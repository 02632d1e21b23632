//! Reads a package's YAML files.

use std::path::Path;

use crate::error::{Error, ExpectedScalar, Result};
use common::text;
use harness::problem::cases;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_norway::Value;

/// Returns `T::default()` if the file is empty or missing.
pub fn read_file<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    parse_text(&read_text(path)?.unwrap_or_default(), path)
}

pub fn parse_text<T: DeserializeOwned + Default>(text: &str, path: &Path) -> Result<T> {
    let value: Option<T> = serde_norway::from_str(text).map_err(|error| Error::Yaml(path.into(), error))?;
    Ok(value.unwrap_or_default())
}

pub fn read_text(path: &Path) -> Result<Option<String>> {
    path.is_file().then(|| Ok(text::decode(&cases::read_file(path)?).into_owned())).transpose()
}

/// Deserialized from a list or a whitespace-separated string.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct TokenList(pub Vec<String>);

impl TokenList {
    pub fn contains(&self, token: &str) -> bool {
        self.0.iter().any(|item| item == token)
    }
}

impl TryFrom<Value> for TokenList {
    type Error = ExpectedScalar;

    fn try_from(value: Value) -> Result<Self, ExpectedScalar> {
        Ok(Self(match value {
            Value::Sequence(tokens) => tokens.iter().map(scalar_to_string).collect::<Result<_, _>>()?,
            scalar => scalar_to_string(&scalar)?.split_whitespace().map(String::from).collect(),
        }))
    }
}

pub fn scalar_to_string(value: &Value) -> Result<String, ExpectedScalar> {
    Ok(match value {
        Value::Null => String::new(),
        Value::Bool(boolean) => boolean.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        _ => return Err(ExpectedScalar),
    })
}
