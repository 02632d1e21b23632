//! Parameters for generating one input. Unset parameters are sampled separately for each variable.

use common::VariableSet;

use super::dictionary::Dictionary;
use super::graphs::TreeShape;
use super::numbers::{Distribution, ListPattern};
use super::text_generator::TextShape;
use crate::analysis::Size;
use crate::model::{Input, TableId, VarId};

#[derive(Clone, Copy)]
pub(crate) struct Plan<'a> {
    pub limit: Size,
    pub size_mode: SizeMode,
    pub style: Style,
    /// The percentage of variables that follow `style`.
    pub style_percent: u64,
    pub dictionary: &'a Dictionary,
    /// Incremented across plans, so that dictionary words are used round-robin.
    pub word_index: usize,
    /// The input to mutate, and the number of mutations.
    pub base: Option<(&'a Input, usize)>,
    /// Applied to `base` before those mutations, which change single values.
    pub transform: Option<Transform>,
    /// These variables have this limit instead of `limit.magnitude`.
    pub magnitude_override: (VariableSet, u64),
    /// Whether top-level integers take their upper limit, regardless of `style`.
    pub maximizes_scalars: bool,
}

/// A mutation of many values at once, which keeps most of an input's structure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Transform {
    /// Maps each number `x` of `vars` to `x * factor + offset`, and rotates characters by `offset`. If `is_partial`,
    /// only a random run of rows changes.
    Affine { vars: VariableSet, factor: i64, offset: i64, is_partial: bool },
    /// Swaps, reverses, moves or overwrites rows of the table, or characters of its strings.
    Rearrange(TableId),
    /// Adds `percent` percent and then `delta` to each size in `vars`.
    Resize { vars: VariableSet, percent: i64, delta: i64, extension: Extension },
}

/// The values that extend a list or a string.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extension {
    Random,
    /// Random values, each twice.
    Pairs,
    /// Repeats the list.
    Cycle,
    /// Repeats the list above its largest value. A string repeats its first and last character instead.
    Shifted,
    /// Continues the last difference.
    Progression,
    /// Repeats one item in place.
    Run,
}

/// How counts and lengths are chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SizeMode {
    Min,
    /// Each size is at most approximately this value.
    UpTo(u64),
    Max,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Style {
    pub distribution: Option<Distribution>,
    pub pattern: Option<ListPattern>,
    pub tree_shape: Option<TreeShape>,
    pub text_shape: Option<TextShape>,
    pub test_count: TestCount,
    pub aspect_ratio: AspectRatio,
    /// Whether graphs use the minimum vertex count for their edge count.
    pub is_dense: bool,
}

/// How a limit on the total size is divided among variable-size tests.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TestCount {
    /// The minimum number of tests that reaches the limit.
    #[default]
    Few,
    Medium,
    Many,
    /// Many tests, of which the first uses all the remaining budget.
    Skewed,
}

/// Which size is maximized when several sizes share a limit, as in `n * m <= 1e6`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum AspectRatio {
    #[default]
    Square,
    FirstLong,
    LastLong,
}

impl<'a> Plan<'a> {
    pub fn new(size_mode: SizeMode, limit: Size, dictionary: &'a Dictionary) -> Self {
        let (style, word_index, base, transform, magnitude_override, maximizes_scalars) = Default::default();
        Self {
            limit,
            size_mode,
            style,
            style_percent: 100,
            dictionary,
            word_index,
            base,
            transform,
            magnitude_override,
            maximizes_scalars,
        }
    }

    pub fn get_max_magnitude(&self, var: VarId) -> u64 {
        let (vars, magnitude) = self.magnitude_override;
        if vars.contains(var) { magnitude } else { self.limit.magnitude }
    }
}

impl Style {
    /// Uniformly random values with no pattern.
    pub const UNIFORM: Self = Self {
        distribution: Some(Distribution::Uniform),
        pattern: Some(ListPattern::None),
        tree_shape: Some(TreeShape::Random),
        text_shape: Some(TextShape::Random),
        test_count: TestCount::Few,
        aspect_ratio: AspectRatio::Square,
        is_dense: false,
    };

    /// Clears the value parameters and keeps the size parameters.
    pub fn to_relaxed(self) -> Self {
        Self { distribution: None, pattern: None, tree_shape: None, text_shape: None, ..self }
    }
}
