//! One row of the language table. docs/languages.md documents the keys.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use common::units;
use regex_lite::Regex;
use serde::Deserialize;

use crate::syntax::Syntax;

pub const JAVA_LAUNCHER_CLASS: &str = "xiaoha_runtime.Launcher";
pub const JAVA_LAUNCHER_SOURCE: &str = include_str!("Launcher.java");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    /// Whether the user's file defines or changes this language.
    #[serde(skip)]
    pub(crate) is_customized: bool,
    pub extensions: Vec<String>,
    /// For C and C++, the source extensions of both languages.
    #[serde(skip)]
    pub(crate) linkable_extensions: Vec<String>,
    #[serde(default, rename = "headers")]
    pub(crate) header_extensions: Vec<String>,
    #[serde(default)]
    pub(crate) syntax: Syntax,
    #[serde(default = "get_default_source_name", rename = "source")]
    pub(crate) source_name: String,
    pub(crate) fallback: Option<Fallback>,

    #[serde(rename = "install")]
    pub(crate) package: Option<String>,
    #[serde(default)]
    pub(crate) alternatives: BTreeMap<String, Vec<String>>,
    #[serde(rename = "locate")]
    pub(crate) locate_command: Option<String>,
    #[serde(default, rename = "reads")]
    pub(crate) read_patterns: Vec<String>,
    #[serde(default)]
    pub(crate) env: Vec<String>,
    #[serde(default)]
    pub(crate) search_paths: Vec<String>,
    #[serde(rename = "hello")]
    pub(crate) test_source: Option<String>,

    #[serde(default)]
    pub(crate) compile: Arguments,
    #[serde(default)]
    pub(crate) flags: Arguments,
    #[serde(default, rename = "optional")]
    pub(crate) optional_flags: Arguments,
    #[serde(default, rename = "prefer")]
    pub(crate) preferred_flags: Vec<Arguments>,
    #[serde(default)]
    pub(crate) standards: Vec<Standard>,
    #[serde(rename = "sanitize")]
    pub sanitizer_flags: Option<Arguments>,
    pub(crate) prelude: Option<Prelude>,
    #[serde(default, deserialize_with = "units::deserialize_duration")]
    pub(crate) compile_time: Option<Duration>,
    #[serde(default, rename = "too_large")]
    pub(crate) too_large_markers: Vec<String>,

    pub(crate) run: Arguments,
    #[serde(default)]
    pub(crate) starts_children: bool,
    #[serde(rename = "warm")]
    pub(crate) driver: Option<Driver>,
    #[serde(default, rename = "unbounded_integers")]
    pub(crate) has_unbounded_integers: bool,
    pub time_factor: Option<f64>,
    #[serde(default, deserialize_with = "units::deserialize_size")]
    pub(crate) extra_memory: Option<u64>,
    #[serde(default, rename = "out_of_memory")]
    pub(crate) out_of_memory_markers: Vec<String>,
    #[serde(default, rename = "crashed")]
    pub(crate) crash_markers: Vec<String>,
    #[serde(default, rename = "thread_crashed")]
    pub(crate) thread_crash_markers: Vec<String>,
    #[serde(default)]
    pub(crate) signatures: Vec<String>,
}

/// A version of a language. The first in `Language::standards` is the default.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Standard {
    pub name: String,
    #[serde(default)]
    pub flags: Arguments,
    /// The standard is used if an error matches `trigger` and not `exclusion`. Without `trigger`, only if pinned.
    #[serde(rename = "when")]
    pub trigger: Option<Pattern>,
    #[serde(rename = "unless")]
    pub exclusion: Option<Pattern>,
    /// The standard whose errors are matched, instead of the default standard.
    #[serde(rename = "after")]
    pub predecessor: Option<String>,
}

/// The language to try for a source that fails to build in the primary language.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fallback {
    pub language: String,
    /// A source whose `#!` line matches requires the fallback.
    pub shebang: Option<Pattern>,
    /// The fallback is tried first if the source, without comments and strings, matches `trigger` and not `exclusion`.
    #[serde(rename = "when")]
    pub trigger: Option<Pattern>,
    #[serde(rename = "unless")]
    pub exclusion: Option<Pattern>,
}

/// A header or library that is precompiled once to speed up later builds.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prelude {
    /// Only a source that contains this text uses the prelude.
    #[serde(rename = "when")]
    pub trigger: String,
    pub source: String,
    pub text: String,
    pub compile: Arguments,
    pub flags: Arguments,
}

fn get_default_source_name() -> String {
    "main.{extension}".into()
}

/// A command line, split as a shell would split it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Arguments(pub Vec<String>);

impl TryFrom<String> for Arguments {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        shlex::split(&line).map(Self).ok_or("unclosed quote")
    }
}

/// A regular expression in verbose mode, which ignores whitespace.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = regex_lite::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        Regex::new(&format!("(?x){pattern}")).map(Self)
    }
}

/// Whether `text` matches `trigger` and not `exclusion`.
pub fn matches_trigger(text: &str, trigger: &Option<Pattern>, exclusion: &Option<Pattern>) -> bool {
    let is_match = |pattern: &Option<Pattern>| pattern.as_ref().is_some_and(|pattern| pattern.0.is_match(text));
    is_match(trigger) && !is_match(exclusion)
}

impl Language {
    /// Returns the tokens of the source `text`, without comments. A literal keeps its quotes.
    pub fn list_tokens<'t>(&self, text: &'t str) -> Vec<&'t str> {
        self.syntax.list_tokens(text)
    }

    /// A `.C` file is a source of both C and C++.
    pub(crate) fn is_source_file(&self, path: &Path) -> bool {
        has_extension(path, &self.extensions) || self.syntax == Syntax::Cpp && has_capital_c_extension(path)
    }

    /// Whether a program in this language may be linked with the source `path`.
    pub(crate) fn is_linkable_file(&self, path: &Path) -> bool {
        self.is_source_file(path) || has_extension(path, &self.linkable_extensions)
    }

    pub(crate) fn is_source_or_header(&self, path: &Path) -> bool {
        self.is_linkable_file(path) || has_extension(path, &self.header_extensions)
    }

    /// Returns the output file of `compile`, if it is a C or C++ command of the form `… {source} … -o FILE`.
    pub(crate) fn get_output_name(&self) -> Option<&str> {
        let arguments = &self.compile.0;
        let accepts_objects = self.syntax.is_c_family() && arguments.iter().any(|argument| argument == "{source}");
        arguments.windows(2).find(|pair| accepts_objects && pair[0] == "-o").map(|pair| &*pair[1])
    }

    /// The names of the programs that must be installed.
    pub(crate) fn iter_tool_names(&self) -> impl Iterator<Item = &str> {
        let programs = [&self.compile, &self.run].map(|arguments| arguments.0.first());
        programs.into_iter().flatten().map(String::as_str).filter(|argument| !argument.contains('{'))
    }

    /// Returns the last of `names` that is a standard of this language.
    pub(crate) fn find_pinned_standard(&self, names: &[String]) -> Option<&Standard> {
        let find_standard = |name| self.standards.iter().find(|standard| standard.matches_name(name));
        names.iter().rev().find_map(find_standard)
    }

    /// Whether builds include `Launcher.java`, which then runs the main class.
    pub(crate) fn uses_java_launcher(&self) -> bool {
        let has_argument = |arguments: &Arguments, expected| arguments.0.iter().any(|argument| argument == expected);
        self.extensions.iter().any(|extension| extension == "java")
            && has_argument(&self.compile, "{source}")
            && has_argument(&self.run, "{main_class}")
    }

    pub(crate) fn needs_class_names(&self) -> bool {
        let runs_class = self.run.0.iter().any(|argument| argument.contains("{main_class}"));
        self.syntax == Syntax::Java || self.source_name.contains("{class}") || runs_class
    }
}

impl Standard {
    /// Accepts the standard's name or the value of its compiler flag, such as `gnu++17` or `2021`.
    fn matches_name(&self, name: &String) -> bool {
        let value = self.flags.0.first().and_then(|flag| flag.split_once('='));
        name.eq_ignore_ascii_case(&self.name) || value.is_some_and(|(_, value)| value == name)
    }
}

pub fn has_capital_c_extension(path: &Path) -> bool {
    path.extension() == Some("C".as_ref())
}

fn has_extension(path: &Path, extensions: &[String]) -> bool {
    let actual_extension = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| actual_extension.eq_ignore_ascii_case(extension))
}

/// The driver program for a language's persistent runtime.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Python,
    Java,
}
