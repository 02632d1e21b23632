//! Per-group settings, which an ICPC package can define for a subset of the cases.

use std::collections::BTreeMap;
use std::iter;
use std::path::PathBuf;

use common::text;
use serde::Deserialize;

use super::compare::Comparison;
use crate::error::JuryError;

/// Keyed by case name or directory name. A case uses only its nearest ancestor's entry.
pub type Groups = BTreeMap<String, Group>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Group {
    pub solution_args: Vec<String>,
    /// Overrides the arguments of the jury program at each path.
    pub jury_args: BTreeMap<PathBuf, Vec<String>>,
    /// Overrides the problem's comparison.
    pub comparison: Option<Comparison>,
    /// `Some` if the output validator may assign the score of an accepted case.
    pub scoring: Option<CaseScoring>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CaseScoring {
    /// The score that corresponds to a credit of 1.
    pub max_points: f64,
    pub mode: ScoreMode,
}

/// Selects the feedback file that contains the score of an accepted case.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScoreMode {
    /// Neither file is permitted.
    None,
    /// `score.txt` is required.
    Absolute,
    /// `score_multiplier.txt` is required.
    Relative,
    /// Either file is permitted.
    #[serde(skip)]
    Unspecified,
    /// `score.txt`, or else `default_points`. With `is_capped`, a score above the maximum counts as the maximum.
    #[serde(skip)]
    Legacy { default_points: f64, is_capped: bool },
}

impl CaseScoring {
    /// Returns the credit of an accepted case, given the contents of the feedback files of the validator `title`.
    pub(super) fn compute_credit(
        self,
        title: &str,
        score_file: Option<&[u8]>,
        multiplier_file: Option<&[u8]>,
    ) -> Result<f64, JuryError> {
        let (max_score, score_text) = match (self.mode, score_file, multiplier_file) {
            (ScoreMode::None | ScoreMode::Unspecified, None, None) => return Ok(1.0),
            (ScoreMode::Legacy { default_points, .. }, None, _) => (self.max_points, default_points.to_string()),
            (ScoreMode::Absolute | ScoreMode::Unspecified, Some(bytes), None)
            | (ScoreMode::Legacy { .. }, Some(bytes), _) => (self.max_points, String::from_utf8_lossy(bytes).into()),
            (ScoreMode::Relative | ScoreMode::Unspecified, None, Some(bytes)) => {
                (1.0, String::from_utf8_lossy(bytes).into())
            }
            (mode, ..) => {
                let expected = match mode {
                    ScoreMode::Absolute => "only score.txt",
                    ScoreMode::Relative => "only score_multiplier.txt",
                    ScoreMode::None => "neither score.txt nor score_multiplier.txt",
                    _ => "at most one of score.txt and score_multiplier.txt",
                };
                return Err(JuryError::WrongScoreFile { title: title.into(), expected });
            }
        };
        let is_capped = max_score == 0.0 || matches!(self.mode, ScoreMode::Legacy { is_capped: true, .. });
        // Validators print scores with limited precision.
        let upper_bound = if is_capped { f64::MAX } else { max_score * (1.0 + 1e-6) };
        match score_text.trim().parse().ok().filter(|score| (0.0..=upper_bound).contains(score)) {
            Some(score) => Ok(if score >= max_score * (1.0 - 1e-6) { 1.0 } else { score / max_score }),
            None => {
                let score = text::truncate_line(score_text.trim().as_bytes(), 40);
                Err(JuryError::InvalidScore { title: title.into(), score, max_score })
            }
        }
    }
}

/// For `a/b/c`, yields `a/b/c`, `a/b`, `a` and the empty string.
pub fn iter_ancestors(name: &str) -> impl Iterator<Item = &str> {
    let directories = name.rmatch_indices('/').map(|(slash_index, _)| &name[..slash_index]);
    iter::once(name).filter(|name| !name.is_empty()).chain(directories).chain([""])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn score_mode_selects_feedback_file() {
        let create_legacy_mode = |is_capped| ScoreMode::Legacy { default_points: 1.0, is_capped };
        for (mode, score, multiplier, expected) in [
            (ScoreMode::None, None, None, Some(1.0)),
            (ScoreMode::None, Some("5"), None, None),
            (ScoreMode::Absolute, Some("5\n"), None, Some(0.25)),
            (ScoreMode::Absolute, Some("21"), None, None),
            (ScoreMode::Absolute, Some("nan"), None, None),
            (ScoreMode::Absolute, None, Some("0.5"), None),
            (ScoreMode::Relative, None, Some("0.5"), Some(0.5)),
            (ScoreMode::Relative, None, None, None),
            (ScoreMode::Unspecified, Some("5"), Some("0.5"), None),
            (create_legacy_mode(false), None, None, Some(0.05)),
            (create_legacy_mode(false), Some("21"), None, None),
            (create_legacy_mode(true), Some("21"), None, Some(1.0)),
        ] {
            let [score_file, multiplier_file] = [score, multiplier].map(|text| text.map(str::as_bytes));
            let credit = CaseScoring { max_points: 20.0, mode }.compute_credit("", score_file, multiplier_file);
            assert_eq!(credit.ok(), expected, "{mode:?} {score:?} {multiplier:?}");
        }
    }
}
