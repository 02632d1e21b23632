//! The size of an input, as the generators and the stress test measure it.

/// Either field can make a brute-force solution slow: `n <= 1e18` is a single value of large magnitude.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// The maximum count of values, characters or vertices in one variable; for a maze, the cell count.
    pub value_count: u64,
    /// The largest absolute value of a number. An input format excludes counts and indices.
    pub magnitude: u64,
}

impl Size {
    pub const UNLIMITED: Self = Self { value_count: u64::MAX, magnitude: u64::MAX };

    /// The minimum of each field, unlike the lexicographic [`Ord::min`].
    pub fn min_per_field(self, other: Self) -> Self {
        Self { value_count: self.value_count.min(other.value_count), magnitude: self.magnitude.min(other.magnitude) }
    }

    /// Whether inputs of at most this size are too small to test a format whose largest input has `max_size`.
    pub fn is_tiny_for(self, max_size: Self) -> bool {
        self.value_count < (max_size.value_count / 10).min(100)
    }

    pub fn is_within(self, limit: Self) -> bool {
        self.value_count <= limit.value_count && self.magnitude <= limit.magnitude
    }
}
