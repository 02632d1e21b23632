//! Scores are rounded down, so only a solution that passes every case gets the maximum.

use std::fmt;

use common::verdict::Verdict;
use serde::{Serialize, Serializer};

use crate::problem::Problem;

/// A score in hundredths of a point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(u64);

#[derive(Debug, Clone, Serialize)]
pub struct SubtaskResult {
    pub score: Score,
    /// The verdict of the first failing case, or else of the failing required case.
    pub verdict: Verdict,
    pub passed: usize,
    pub total: usize,
}

impl Score {
    pub fn from_points(points: f64) -> Self {
        // The epsilon compensates for floating-point error, as in 0.29 * 100.
        Self((points * 100.0 + 1e-6) as u64)
    }

    pub fn to_points(self) -> f64 {
        self.0 as f64 / 100.0
    }

    /// Returns the maximum total score, which is 100 if `problem` has no subtasks.
    pub fn max_for_problem(Problem { subtasks, max_score, .. }: &Problem) -> Self {
        let sum: f64 = subtasks.iter().map(|subtask| subtask.score).sum();
        Self::from_points(if subtasks.is_empty() { 100.0 } else { sum.min(max_score.unwrap_or(sum)) })
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.to_points().fmt(formatter)
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_multiple_of(100) {
            serializer.serialize_u64(self.0 / 100)
        } else {
            serializer.serialize_f64(self.to_points())
        }
    }
}
