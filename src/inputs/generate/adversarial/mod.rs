//! Adversarial inputs: worst cases of common algorithms, selected by the shape of a format.
//!
//! A family generates a random input of suitable sizes and overwrites some of its columns. A change that violates the
//! format is discarded, so a family may produce no input.

mod arrays;
mod edge_lists;
mod hash_tables;
mod quicksort;
mod strings;
mod template;
#[cfg(test)]
mod tests;

use self::arrays::ArrayFamily;
use self::edge_lists::GraphFamily;
use self::template::Template;
use super::random::SeededRng;
use super::search::{Search, Stream};
use crate::analysis::VariableRoles;
use crate::model::{Format, Input};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    ThueMorse,
    /// A grid that is filled with the character at this index.
    OpenGrid(usize),
    Graph(GraphFamily),
    Array(ArrayFamily),
}

/// The style of the first family. Lower styles are the presets of `list_styles`, or random.
pub(super) const FIRST_STYLE: u64 = 1 << 32;

impl Search {
    /// Returns the styles of the large adversarial inputs, or else of the small ones, which a slow oracle can answer.
    pub fn list_adversarial_styles(&self, is_large: bool) -> Vec<u64> {
        let families = Family::list_applicable(&self.format, &self.roles).into_iter().zip(FIRST_STYLE..);
        families.filter(|((_, family), _)| (*family != Family::ThueMorse) == is_large).map(|(_, style)| style).collect()
    }

    /// Returns `None` unless `style` is from [`Self::list_adversarial_styles`] and the constraints allow its input.
    pub(super) fn generate_adversarial_input(&self, style: u64) -> Option<Input> {
        let index = usize::try_from(style.checked_sub(FIRST_STYLE)?).ok()?;
        let &(_, family) = Family::list_applicable(&self.format, &self.roles).get(index)?;
        family.generate_input(&self.format, &self.roles, &mut self.create_rng(Stream::MaxInput, style))
    }
}

impl Family {
    /// Returns the families that apply to `format`, each with its purpose.
    pub fn list_applicable(format: &Format, roles: &VariableRoles) -> Vec<(&'static str, Self)> {
        let strings = [
            ("Thue-Morse strings, against polynomial hashes modulo 2^64", Self::ThueMorse),
            ("a grid of the first character, against recursive flood fill", Self::OpenGrid(0)),
            ("a grid of the second character, against recursive flood fill", Self::OpenGrid(1)),
        ];
        let graphs = GraphFamily::ALL.map(|(purpose, family)| (purpose, Self::Graph(family)));
        let arrays = ArrayFamily::ALL.map(|(purpose, family)| (purpose, Self::Array(family)));
        let is_applicable = |(_, family): &(_, Self)| match *family {
            Self::ThueMorse => !strings::find_long_strings(format).is_empty(),
            Self::OpenGrid(index) => strings::find_grid(format, roles, index).is_some(),
            Self::Graph(family) => !family.find_edge_lists(format, roles).is_empty(),
            Self::Array(family) => !family.find_arrays(format, roles).is_empty(),
        };
        strings.into_iter().chain(graphs).chain(arrays).filter(is_applicable).collect()
    }

    /// Returns a valid input, or `None` if the constraints exclude this family.
    pub fn generate_input(self, format: &Format, roles: &VariableRoles, rng: &mut SeededRng) -> Option<Input> {
        let template = Template::new(format, roles);
        match self {
            Self::ThueMorse => strings::generate_thue_morse(&template, rng),
            Self::OpenGrid(index) => strings::generate_open_grid(template, index, rng),
            Self::Graph(family) => family.generate_input(template, rng),
            Self::Array(family) => family.generate_input(template, rng),
        }
    }
}
