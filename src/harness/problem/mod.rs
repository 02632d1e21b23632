//! The problem definition, its test data, and the jury built from its programs.

mod case_layouts;
pub mod cases;
mod checker;
mod checker_self_test;
pub mod compare;
mod definition;
pub mod groups;
mod input_domain;
mod jury;
mod jury_program;
mod name_pattern;
mod oracle_self_test;
mod point_scale;
pub mod subtasks;
mod test_case;
mod test_data;

pub(crate) use checker::Rejection;
pub use checker::RejectionReason;
pub use common::Size;
pub use definition::{AnswerSource, Channel, Checker, JuryProgramSpec, Problem, Protocol};
pub use groups::{Group, Groups};
pub use input_domain::{
    Condition, GeneratorHints, InputDomain, InputGenerator, InputPreview, ShrinkCandidate, ShrinkCandidates,
    UnconstrainedDomain, ValidatedInput, Visualization,
};
pub use jury::Jury;
pub(crate) use jury::RunOutput;
pub use jury_program::StartMode;
pub use name_pattern::NamePattern;
pub use test_case::{AnswerFile, TestCase};
pub use test_data::TestData;

pub use crate::error::{InvalidInput, InvalidTestData, JuryProgramError};
pub use crate::role::Role;
