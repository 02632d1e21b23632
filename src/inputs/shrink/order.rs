//! The ordering of inputs. The order is well-founded, so shrinking always terminates.

use crate::model::{Format, Input, Var};

/// Orders inputs by number of values and characters, then by complexity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    pub size: usize,
    complexity: u128,
}

impl Weight {
    pub fn from_input(format: &Format, input: &Input) -> Self {
        let add_rank = |Self { size, complexity }, rank| Self { size: size + 1, complexity: complexity + rank };
        iter_ranks(format, input).fold(Self { size: 0, complexity: 0 }, add_rank)
    }
}

pub fn iter_ranks<'a>(format: &'a Format, input: &'a Input) -> impl Iterator<Item = u128> + 'a {
    format.vars.iter().enumerate().flat_map(|(id, var)| {
        let unit = var.get_unit();
        let numbers = input.numbers(id).iter().map(move |&number| get_number_rank(number, unit));
        let characters = input.texts(id).iter().flat_map(|text| text.chars());
        numbers.chain(characters.map(|character| get_char_rank(character).into()))
    })
}

/// Ranks integers as 0, 1, -1, 2, -2 and so on, followed by reals in order of decimal count.
fn get_number_rank(number: i64, unit: i64) -> u128 {
    let decimal_count = if unit == 1 { 0 } else { (unit / get_precision(number, unit)).ilog10() };
    (u128::from(decimal_count) << 65) + 2 * u128::from(number.unsigned_abs()) - u128::from(number > 0)
}

/// Returns the positional value of the last digit of `number`, ignoring trailing zeros after the decimal point.
pub fn get_precision(number: i64, unit: i64) -> i64 {
    let mut precision = unit;
    while number % precision != 0 {
        precision /= 10;
    }
    precision
}

/// Ranks `.` (an empty grid cell) lowest and the space, which is invisible in reports, highest.
pub fn get_char_rank(character: char) -> u32 {
    let tier = match character {
        '.' => 0,
        'a'..='z' => 1,
        '0'..='9' => 2,
        'A'..='Z' => 3,
        ' ' => 5,
        _ => 4,
    };
    tier << 21 | u32::from(character)
}

/// Returns the character class of `var` sorted by rank; empty unless `var` is a string.
pub fn build_alphabet(var: &Var) -> Vec<char> {
    let mut alphabet = var.as_class().unwrap_or_default().to_vec();
    alphabet.sort_by_key(|&character| get_char_rank(character));
    alphabet
}

/// Returns the `partition_point` predicate that locates `character` in the result of [`build_alphabet`].
pub fn is_simpler_than(character: char) -> impl Fn(&char) -> bool {
    move |&other| get_char_rank(other) < get_char_rank(character)
}
