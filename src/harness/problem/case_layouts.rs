//! Case layouts other than `NAME.in` with `NAME.out`.
//!
//! One rule covers `input1.txt` with `output1.txt`, and `in/` with `out/`: two files form a pair if their paths differ
//! only in `INPUT_TOKENS` and `ANSWER_TOKENS`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

const INPUT_TOKENS: [&str; 3] = ["in", "input", "inputs"];
const ANSWER_TOKENS: [&str; 7] = ["out", "output", "outputs", "ans", "answer", "answers", "expected"];
/// Extensions that are ignored when files are paired.
const DATA_EXTENSIONS: [&str; 3] = ["", "txt", "dat"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum FileKind {
    Input,
    Answer,
}

/// The paths of an input and its answer, relative to the case directory.
#[derive(Debug, Clone, PartialEq)]
pub struct FilePair {
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
}

/// An input without an answer is kept only if its name has a digit, which excludes `input.txt`.
pub fn pair_files(mut paths: Vec<PathBuf>) -> Vec<FilePair> {
    paths.sort_unstable();
    let (mut inputs, mut answers) = (Vec::new(), HashMap::new());
    for path in paths {
        match classify_path(&path) {
            Some((FileKind::Input, key)) => inputs.push((key, path)),
            Some((FileKind::Answer, key)) => drop(answers.entry(key).or_insert(path)),
            None => {}
        }
    }
    let pairs = inputs.into_iter().map(|(key, input)| FilePair { input, answer: answers.remove(&key) });
    pairs.filter(|pair| pair.answer.is_some() || is_numbered(&pair.input)).collect()
}

pub fn is_numbered(path: &Path) -> bool {
    path.file_name().unwrap_or_default().as_encoded_bytes().iter().any(u8::is_ascii_digit)
}

fn parse_kind(token: &str) -> Option<FileKind> {
    let input_kind = INPUT_TOKENS.contains(&token).then_some(FileKind::Input);
    input_kind.or(ANSWER_TOKENS.contains(&token).then_some(FileKind::Answer))
}

/// Returns the file's kind and its pairing key: `path` without the input and answer tokens.
fn classify_path(path: &Path) -> Option<(FileKind, String)> {
    let lowercase_path = PathBuf::from(path.to_string_lossy().to_lowercase());
    let extension = lowercase_path.extension().unwrap_or_default().to_str()?;
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    // Polygon pairs `01` with `01.a`.
    let has_numeric_stem = is_number(lowercase_path.file_stem()?.to_str()?);
    let extension_kind = parse_kind(extension).or((extension == "a").then_some(FileKind::Answer));
    let stem = if is_number(extension) {
        lowercase_path.clone()
    } else if extension_kind.is_some() || DATA_EXTENSIONS.contains(&extension) {
        lowercase_path.with_extension("")
    } else {
        return None;
    };

    let (mut kind, mut key) = (None, String::new());
    for segment in stem.to_str()?.split_inclusive(|character: char| !character.is_ascii_alphabetic()) {
        let token = segment.trim_end_matches(|character: char| !character.is_ascii_alphabetic());
        let token_kind = parse_kind(token);
        kind = token_kind.or(kind);
        key += if token_kind.is_some() { &segment[token.len()..] } else { segment };
    }
    let kind = extension_kind.or(kind).or((has_numeric_stem && extension.is_empty()).then_some(FileKind::Input));
    Some((kind?, key))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair_paths(paths: &[&str]) -> Vec<FilePair> {
        pair_files(paths.iter().map(PathBuf::from).collect())
    }

    #[test]
    fn pairs_common_layouts() {
        for [input, answer] in [
            ["input1.txt", "output1.txt"],
            ["tests/01", "tests/01.a"],
            ["in/1.txt", "out/1.txt"],
            ["in/big.in", "out/big.ans"],
            ["Input/input00.txt", "Output/output00.txt"],
            ["1.in.txt", "1.out.txt"],
            ["input.7", "output.7"],
        ] {
            let pair = FilePair { input: input.into(), answer: Some(answer.into()) };
            assert_eq!(pair_paths(&[answer, input, "output99.txt"]), [pair]);
        }
    }

    #[test]
    fn ignores_non_case_files() {
        assert_eq!(pair_paths(&["input.txt", "main1.txt", "input1.cpp", "2024.txt", "lib.a"]), []);
    }
}
