//! Words and numbers extracted from cases, answers and source code, where special-cased values appear as literals.

use std::collections::BTreeSet;

use crate::model::{CharClass, Format, Input, Kind, Number, Var, VarId};

const MAX_WORDS: usize = 200;
const MAX_NUMBERS: usize = 200;
const MAX_WORD_BYTES: usize = 100;
/// Only this many leading bytes of each text are scanned.
const MAX_TEXT_BYTES: usize = 1 << 16;
/// Source identifiers are added only while the word count is below this threshold.
const IDENTIFIER_THRESHOLD: usize = 40;

type Operation = fn(i64, i64) -> Option<i64>;

/// The operators of constant expressions, in the order of evaluation.
const OPERATORS: [(&str, Operation); 5] = [
    ("**", |base, exponent| base.checked_pow(exponent.try_into().ok()?)),
    ("<<", |value, shift| value.checked_mul(2_i64.checked_pow(shift.try_into().ok()?)?)),
    ("*", i64::checked_mul),
    ("-", i64::checked_sub),
    ("+", i64::checked_add),
];

#[derive(Clone, Default)]
pub(crate) struct Dictionary {
    pub numbers: Vec<i64>,
    /// For each string variable, the words within its character class, highest priority first.
    words: Vec<Vec<Vec<char>>>,
}

impl Dictionary {
    pub fn new(format: &Format, cases: &[Input], texts: &[&str]) -> Self {
        let texts: Vec<&str> = texts.iter().map(|text| &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]).collect();
        let (programs, plain_texts): (Vec<&str>, Vec<&str>) = texts.iter().partition(|text| is_program(text));
        let iter_var_ids = || 0..format.vars.len();
        let strings = cases.iter().flat_map(|case| iter_var_ids().flat_map(|var| case.texts(var).iter().take(10)));
        let phrases: Vec<&str> =
            programs.iter().flat_map(|text| find_string_literals(text)).chain(strings.map(String::as_str)).collect();
        let tokens = phrases.iter().chain(&plain_texts).copied().flat_map(split_words).chain(phrases.iter().copied());
        let tokens: Vec<&str> = deduplicate(tokens.filter(|token| (1..=MAX_WORD_BYTES).contains(&token.len())));
        let identifiers = deduplicate(programs.iter().copied().flat_map(split_words).filter(|token| token.len() > 1));

        let literals = texts.iter().flat_map(|text| find_constants(text));
        let iter_integer_vars = || iter_var_ids().filter(|&var| format.vars[var].kind == Kind::Integer);
        let case_values =
            cases.iter().flat_map(|case| iter_integer_vars().flat_map(|var| case.numbers(var).iter().take(5)));
        let mut numbers = deduplicate(literals.chain(case_values.copied()));
        numbers.truncate(MAX_NUMBERS);
        Self { numbers, words: format.vars.iter().map(|var| filter_words(var, &tokens, &identifiers)).collect() }
    }

    pub fn get_words(&self, var: VarId) -> &[Vec<char>] {
        self.words.get(var).map_or(&[], Vec::as_slice)
    }

    pub fn has_words(&self) -> bool {
        self.words.iter().any(|words| !words.is_empty())
    }
}

fn deduplicate<T: Ord + Clone>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen_items = BTreeSet::new();
    items.filter(|item| seen_items.insert(item.clone())).collect()
}

fn is_program(text: &str) -> bool {
    text.contains('(') && text.contains(['=', ';', '"', '\''])
}

/// Returns the integer literals of `text`, and the values of expressions of literals such as `2 * 10**5 + 1`.
fn find_constants(mut text: &str) -> Vec<i64> {
    let is_word_char = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let (mut constants, mut terms) = (Vec::new(), Vec::new());
    while let Some(start) = text.find(is_word_char) {
        let (operator, remainder) = (text[..start].trim_matches([' ', '(', ')']), &text[start..]);
        let (token, remainder) = remainder.split_at(remainder.find(|c| !is_word_char(c)).unwrap_or(remainder.len()));
        let literal = parse_literal(token);
        if literal.is_none() || !OPERATORS.iter().any(|(symbol, _)| *symbol == operator) {
            fold_terms(&mut terms, &mut constants);
        }
        constants.extend(literal);
        terms.extend(literal.map(|literal| (operator, literal)));
        text = remainder;
    }
    fold_terms(&mut terms, &mut constants);
    constants
}

fn parse_literal(token: &str) -> Option<i64> {
    if token.len() >= 28 || !token.starts_with(|character: char| character.is_ascii_digit()) {
        return None;
    }
    let digits = token.trim_end_matches(['l', 'L', 'u', 'U']).replace('_', "");
    digits.strip_prefix("0x").map_or_else(|| Number::parse(&digits)?.to_i64(), |hex| i64::from_str_radix(hex, 16).ok())
}

/// Evaluates and clears `terms`, each an operator and its right operand. Adds every partial result to `constants`.
fn fold_terms(terms: &mut Vec<(&str, i64)>, constants: &mut Vec<i64>) {
    for (symbol, operation) in OPERATORS {
        terms.dedup_by(|(operator, right), (_, left)| {
            let value = if *operator == symbol { operation(*left, *right) } else { None };
            constants.extend(value);
            *left = value.unwrap_or(*left);
            value.is_some()
        });
    }
    terms.clear();
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let fragments = text.split("\\n").flat_map(|fragment| fragment.split(|c: char| !c.is_alphanumeric()));
    fragments.filter(|token| (1..=MAX_WORD_BYTES).contains(&token.len()))
}

/// Returns the contents of each single-line quoted literal in `program`.
fn find_string_literals(program: &str) -> impl Iterator<Item = &str> {
    program.lines().flat_map(|mut line| {
        std::iter::from_fn(move || {
            let start = line.find(['"', '\''])?;
            let (literal, remainder) = line[start + 1..].split_once(&line[start..=start])?;
            line = remainder;
            Some(literal)
        })
    })
}

/// Returns the words within the character class of `var`, unchanged or converted to lower or upper case.
fn filter_words(var: &Var, tokens: &[&str], identifiers: &[&str]) -> Vec<Vec<char>> {
    let Kind::Text(class) = &var.kind else { return Vec::new() };
    let class = CharClass::new(class);
    let convert_to_class = |token: &&str| {
        let variants = [token.trim().to_string(), token.to_lowercase(), token.to_uppercase()];
        variants.into_iter().find(|variant| !variant.is_empty() && class.find_invalid_char(variant).is_none())
    };
    let mut words = deduplicate(tokens.iter().filter_map(convert_to_class));
    words.truncate(MAX_WORDS);
    let identifier_count = IDENTIFIER_THRESHOLD.saturating_sub(words.len()).min(words.len().max(8));
    words.extend(identifiers.iter().filter_map(convert_to_class).take(identifier_count));
    deduplicate(words.into_iter()).iter().map(|token| token.chars().collect()).collect()
}
