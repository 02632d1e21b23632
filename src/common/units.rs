//! Parses durations and sizes in flags and configuration files.

use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

/// Parses `1s`, `500ms` or `1.5s`. A number without a unit is in seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    const MAX_DURATION: Duration = Duration::from_secs(7 * 24 * 3600);
    duration
        .filter(|duration| (Duration::from_millis(1)..=MAX_DURATION).contains(duration))
        .ok_or_else(|| "expected a duration from 1ms to 7days, such as 1s or 500ms".into())
}

/// Formats `bytes` so that [`parse_size`] returns the same value.
pub fn format_exact_size(bytes: u64) -> String {
    if bytes.is_multiple_of(1 << 20) { format!("{}M", bytes >> 20) } else { format!("{bytes}B") }
}

/// Parses `256M`, `256MB` or `256MiB`, which all mean MiB, as on online judges.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let stem = text.trim().trim_end_matches(['i', 'I', 'b', 'B']);
    let binary_text = match stem.chars().last() {
        Some(unit) if unit.is_alphabetic() => format!("{stem}iB"),
        _ if stem == text.trim() => return Err(format!("missing unit; write, for example, {stem}M or {stem}K")),
        _ => text.to_owned(),
    };
    let size = binary_text.parse().ok().map(|size: bytesize::ByteSize| size.0);
    let size = size.filter(|size| (1..=bytesize::TIB).contains(size));
    size.ok_or_else(|| "expected a size from 1B to 1T, such as 256M or 64K".into())
}

pub fn deserialize_duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    parse_duration(&deserialize_quantity(deserializer)?).map(Some).map_err(de::Error::custom)
}

pub fn deserialize_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    parse_size(&deserialize_quantity(deserializer)?).map(Some).map_err(de::Error::custom)
}

/// Returns a TOML string or number as text in the syntax of a command-line value.
fn deserialize_quantity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        value => value.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_is_binary_and_requires_unit() {
        for text in ["256M", "256m", "256MB", "256 MiB", "0.25G"] {
            assert_eq!(parse_size(text), Ok(256 << 20), "{text}");
        }
        assert_eq!(parse_size("100B"), Ok(100));
        for text in ["256", "0M", "-1M", "lots", ""] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn duration_is_positive_and_defaults_to_seconds() {
        for text in ["1.5", "1.5s", "1500ms"] {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["0", "-1", "nan", "soon", "1e99"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
