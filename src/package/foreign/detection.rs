//! Identifies a judge's configuration by its file name and its keys.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use common::text;

use crate::foreign_error::{ConfigError, Result};
use crate::import::{DOMJUDGE_FILE, METADATA_FILE};

const MAX_CONFIG_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Polygon,
    Hydro,
    Luogu,
    Unsupported(&'static str),
}

const HYDRO_KEYS: &[&str] = &[
    "time",
    "memory",
    "subtasks",
    "cases",
    "checker_type",
    "checker",
    "interactor",
    "filename",
    "type",
    "multi_pass",
    "user_extra_files",
    "time_limit_rate",
    "memory_limit_rate",
];

/// A file has a format if it has the path and contains one of the tokens. An empty list matches any file. For each
/// path, the first matching row applies.
const SIGNATURES: &[(&str, &[&str], Format)] = &[
    ("problem.xml", &["judging"], Format::Polygon),
    ("config.yml", &["timeLimit", "memoryLimit", "subtaskId", "isPretest"], Format::Luogu),
    ("config.yml", HYDRO_KEYS, Format::Hydro),
    ("config.yml", &["score"], Format::Luogu),
    ("config.yaml", HYDRO_KEYS, Format::Hydro),
    ("testdata/config.yaml", &[], Format::Hydro),
    ("testdata/config.yml", HYDRO_KEYS, Format::Hydro),
    ("problem.conf", &[], Format::Unsupported("UOJ")),
    ("data.yml", &["subtasks", "inputFile", "specialJudge", "interactor"], Format::Unsupported("SYZOJ")),
    ("init.yml", &["test_cases", "archive", "checker", "points"], Format::Unsupported("DMOJ")),
    ("task.yaml", &["n_input", "time_limit", "timeout", "nome_breve", "infile"], Format::Unsupported("CMS")),
    ("info", &["test_cases", "spj"], Format::Unsupported("QDUOJ")),
    ("problem.json", &["test_case_score"], Format::Unsupported("QDUOJ")),
    ("config.ini", &["|"], Format::Unsupported("Vijos")),
    ("Config.ini", &["|"], Format::Unsupported("Vijos")),
];

pub struct ConfigFile {
    pub format: Format,
    pub path: PathBuf,
}

impl Format {
    pub fn get_judge_name(self) -> &'static str {
        match self {
            Self::Polygon => "Polygon",
            Self::Hydro => "Hydro",
            Self::Luogu => "Luogu",
            Self::Unsupported(name) => name,
        }
    }
}

/// Returns whether a zip entry at `path` may be a configuration.
pub fn has_config_name(path: &Path) -> bool {
    is_lemon_contest(path) || SIGNATURES.iter().any(|(config_path, ..)| path.ends_with(config_path))
}

/// Returns the configurations of the problem in `directory`, the supported formats first.
pub fn find_configs(directory: &Path) -> Vec<ConfigFile> {
    let mut configs: Vec<ConfigFile> = Vec::new();
    for &(name, tokens, format) in SIGNATURES {
        let path = directory.join(name);
        let has_token = |text: String| {
            let mut actual_tokens = text.matches('|').chain(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
            tokens.is_empty() || actual_tokens.any(|token| tokens.contains(&token))
        };
        // An unreadable file matches, so that it is reported.
        if path.is_file()
            && configs.iter().all(|config| config.path != path)
            && read_config(&path).map_or(true, has_token)
        {
            configs.push(ConfigFile { format, path });
        }
    }
    // Not a signature, because a zip with one of these files is opened as an ICPC package.
    let icpc_path =
        [METADATA_FILE, DOMJUDGE_FILE].into_iter().map(|name| directory.join(name)).find(|path| path.is_file());
    configs.extend(icpc_path.map(|path| ConfigFile { format: Format::Unsupported("ICPC"), path }));
    if directory.join("data").is_dir() {
        let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
        let contest_path = paths.filter(|path| is_lemon_contest(path)).min();
        configs.extend(contest_path.map(|path| ConfigFile { format: Format::Unsupported("Lemon"), path }));
    }
    configs
}

fn is_lemon_contest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "cdf")
}

pub fn read_config(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read_result = File::open(path).and_then(|file| file.take(MAX_CONFIG_BYTES + 1).read_to_end(&mut bytes));
    if read_result.map_err(ConfigError::Read)? as u64 > MAX_CONFIG_BYTES {
        return Err(ConfigError::TooLarge(MAX_CONFIG_BYTES));
    }
    Ok(text::decode(&bytes).into_owned())
}
