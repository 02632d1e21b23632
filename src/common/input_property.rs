//! A predicate on an input, which a stress test correlates with failures.

#[derive(Debug, Clone)]
pub struct InputProperty {
    /// Worded to follow the plural input noun, such as "where `n` is 1".
    pub description: String,
    pub is_satisfied: bool,
    /// Whether `is_satisfied` depends on the expected output.
    pub needs_answer: bool,
    /// Whether the predicate is a limit of a fixed-width integer type.
    pub is_integer_limit: bool,
}

impl InputProperty {
    pub fn new(description: impl Into<String>, is_satisfied: bool) -> Self {
        Self { description: description.into(), is_satisfied, needs_answer: false, is_integer_limit: false }
    }
}
