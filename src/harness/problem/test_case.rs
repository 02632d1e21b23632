//! In-memory test cases and answer files.

use std::path::PathBuf;

use super::cases::{self, Case, Cases};
use crate::error::Result;

/// A normalized input and its answer.
#[derive(Clone, PartialEq)]
pub struct TestCase {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
}

/// A case's answer file, as UTF-8 with LF.
pub struct AnswerFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl AnswerFile {
    pub fn read_all(cases: &Cases, case: &Case) -> Result<Vec<Self>> {
        let read_answer = |path: PathBuf| Ok(Self { bytes: cases::normalize_text(cases::read_file(&path)?), path });
        cases.get_answer_paths(case).map(read_answer).collect()
    }
}
