//! Converts runs to verdicts and scores, for one test case or a directory of cases.

mod failure;
mod grade;
mod judge;
mod score;
mod submission_result;

pub use failure::{Cause, Failure, Hint};
pub use grade::{GradingPlan, grade_plans, grade_programs};
pub use judge::{Judge, TestResult};
pub use score::{Score, SubtaskResult};
pub use submission_result::{CaseResult, SubmissionResult};
