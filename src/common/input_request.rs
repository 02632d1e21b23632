//! What a stress test asks of an input generator, beyond its fixed sequence of rounds.

use crate::Size;

/// A method of generating inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum InputFamily {
    /// The fixed sequence of rounds, which mixes every style.
    Mixed,
    /// Short lists of small values, which have many ties.
    Small,
    /// Every ordering of a few values, including ties, then every input of a small domain. This family is finite.
    Ordering,
    /// Values at their limits, with tiny counts.
    Extreme,
    /// Values at or next to the literals of the source code.
    Literal,
    /// Tens to thousands of values, with a separate style for each variable.
    Medium,
    /// A mutation of the parent.
    Mutant,
    /// The parent with up to twice as many values.
    Grown,
    /// The parent, with its rows repeated up to the maximum count.
    Tiled,
    /// Random lists of the maximum size, with every top-level number at its upper limit.
    MaxScalars,
    /// The exempt variables at this magnitude.
    Probe(u64),
}

/// A set of variables, by index. Indices from 64 are never members.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct VariableSet(u64);

impl VariableSet {
    pub const ALL: Self = Self(u64::MAX);

    pub fn with(self, index: usize) -> Self {
        if index < 64 { Self(self.0 | 1 << index) } else { self }
    }

    pub fn contains(self, index: usize) -> bool {
        index < 64 && self.0 >> index & 1 == 1
    }

    /// Returns the largest of `magnitudes` whose index is not a member.
    pub fn find_max_outside(self, magnitudes: impl IntoIterator<Item = u64>) -> u64 {
        let others = magnitudes.into_iter().enumerate().filter(|&(index, _)| !self.contains(index));
        others.map(|(_, magnitude)| magnitude).max().unwrap_or(0)
    }
}

impl FromIterator<usize> for VariableSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        indices.into_iter().fold(Self::default(), Self::with)
    }
}

#[derive(Clone, Copy)]
pub struct InputRequest<'a> {
    pub family: InputFamily,
    /// Selects one input of `family`.
    pub index: u64,
    /// A valid input, for the families that have a parent.
    pub parent: &'a [u8],
    pub max_size: Size,
    /// `max_size.magnitude` does not limit these variables in an input of up to `MAX_EXEMPT_VALUES` values.
    pub exempt_variables: VariableSet,
}

impl InputRequest<'_> {
    pub const MAX_EXEMPT_VALUES: u64 = 16;

    pub fn new(family: InputFamily, index: u64, max_size: Size) -> Self {
        Self { family, index, parent: &[], max_size, exempt_variables: VariableSet::default() }
    }
}
