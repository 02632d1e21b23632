//! The roles of jury programs.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Oracle,
    Generator,
    Validator,
    Checker,
    Interactor,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Oracle => "oracle",
            Self::Generator => "generator",
            Self::Validator => "validator",
            Self::Checker => "checker",
            Self::Interactor => "interactor",
        })
    }
}
