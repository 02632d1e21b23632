//! String shapes that commonly expose bugs.

use super::random::SeededRng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TextShape {
    /// Uniformly random over the character class.
    Random,
    /// Uniformly random over this many characters.
    SmallAlphabet(usize),
    /// One repeated character, shared by all strings of the variable.
    Constant,
    /// One dominant character; other characters occur with this percentage.
    Sparse(u64),
    Periodic,
    NearlyPeriodic,
    Palindrome,
    Runs,
    Sorted,
    /// A Fibonacci word, which has many borders (prefixes that are also suffixes).
    Fibonacci,
    /// Balanced brackets, a round number or a sentence, depending on the character class.
    Structured,
    /// Words extracted from the cases and programs.
    Dictionary,
    /// A mutation of an earlier string of the input.
    Derived,
}

impl TextShape {
    pub fn sample(rng: &mut SeededRng) -> Self {
        let (alphabet_size, rare_percent) = (rng.choose(&[2, 2, 2, 3, 3, 4]), rng.choose(&[3, 10, 20, 30]));
        rng.choose_weighted(&[
            (14, Self::Random),
            (22, Self::SmallAlphabet(alphabet_size)),
            (4, Self::Constant),
            (10, Self::Sparse(rare_percent)),
            (4, Self::Periodic),
            (4, Self::NearlyPeriodic),
            (3, Self::Palindrome),
            (4, Self::Runs),
            (2, Self::Sorted),
            (1, Self::Fibonacci),
            (9, Self::Structured),
            (14, Self::Dictionary),
            (9, Self::Derived),
        ])
    }
}

/// Generates strings of one shape over a shared alphabet, so that the strings are similar.
pub(crate) struct TextGenerator<'a> {
    pub shape: TextShape,
    pub class: &'a [char],
    /// The dictionary words within `class`.
    pub words: &'a [Vec<char>],
    alphabet: Vec<char>,
}

const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];

impl<'a> TextGenerator<'a> {
    pub fn new(rng: &mut SeededRng, shape: TextShape, class: &'a [char], words: &'a [Vec<char>]) -> Self {
        let base_chars = if class.len() > 1 { class.strip_prefix(&[' ']).unwrap_or(class) } else { class };
        let alphabet_len = match shape {
            TextShape::Random => base_chars.len(),
            TextShape::SmallAlphabet(alphabet_size) => alphabet_size,
            TextShape::Sparse(_) => 1 + rng.choose(&[1, 2, base_chars.len().min(30)]),
            _ => rng.choose(&[2, 2, 3, 4, 26]),
        }
        .min(base_chars.len());
        let mut alphabet = match rng.sample_index(8) {
            _ if alphabet_len == base_chars.len() => base_chars.to_vec(),
            0..2 => base_chars[..alphabet_len].to_vec(),
            2 => base_chars[base_chars.len() - alphabet_len..].to_vec(),
            3 if !words.is_empty() => {
                rng.choose(words).into_iter().filter(|c| base_chars.contains(c)).take(alphabet_len).collect()
            }
            _ => Vec::new(),
        };
        while alphabet.len() < alphabet_len {
            let character = rng.choose(base_chars);
            alphabet.extend((!alphabet.contains(&character)).then_some(character));
        }
        rng.shuffle(&mut alphabet);
        // // In a grid, `.` usually denotes an empty cell, so make `.` the dominant character.
        if let Some(index) = alphabet.iter().position(|&c| c == '.').filter(|_| rng.sample_percent(70)) {
            alphabet.swap(0, index);
        }
        Self { shape, class, words, alphabet }
    }

    pub fn sample_char(&self, rng: &mut SeededRng) -> char {
        rng.choose(&self.alphabet)
    }

    pub fn sample_chars(&self, rng: &mut SeededRng, length: usize) -> Vec<char> {
        (0..length).map(|_| self.sample_char(rng)).collect()
    }

    /// Generates a string of exactly `length` characters. `earlier_text` is a string already in the input.
    pub fn generate_text(&self, rng: &mut SeededRng, length: usize, earlier_text: Option<&str>) -> Vec<char> {
        let mut text = match (self.shape, earlier_text) {
            (_, _) if length == 0 => return Vec::new(),
            (TextShape::Constant, _) => vec![self.alphabet[0]; length],
            (TextShape::Sparse(rare_percent), _) => {
                let rare_chars = &self.alphabet[usize::from(self.alphabet.len() > 1)..];
                let sample_char =
                    |_| if rng.sample_percent(rare_percent) { rng.choose(rare_chars) } else { self.alphabet[0] };
                (0..length).map(sample_char).collect()
            }
            (TextShape::Periodic | TextShape::NearlyPeriodic, _) => {
                let period = 1 + rng.sample_log_uniform((length / 2).min(12) as i128) as usize;
                let mut text: Vec<_> = self.sample_chars(rng, period).into_iter().cycle().take(length).collect();
                if self.shape == TextShape::NearlyPeriodic {
                    let random_index = rng.sample_index(length);
                    let index = rng.choose(&[0, length - 1, length / 2, random_index]);
                    let replacement = self.alphabet.iter().find(|&&character| character != text[index]);
                    text[index] = replacement.copied().unwrap_or(text[index]);
                }
                text
            }
            (TextShape::Palindrome, _) => {
                let first_half = self.sample_chars(rng, length.div_ceil(2));
                (0..length).map(|index| first_half[index.min(length - 1 - index)]).collect()
            }
            (TextShape::Runs, _) => concat_fragments(length, || {
                vec![self.sample_char(rng); 1 + rng.sample_log_uniform(length as i128 / 2) as usize]
            }),
            (TextShape::Sorted, _) => {
                let mut text = self.sample_chars(rng, length);
                text.sort_unstable();
                if rng.sample_percent(50) {
                    text.reverse();
                }
                text
            }
            (TextShape::Fibonacci, _) => {
                let (mut text, mut previous_len) = (vec![self.alphabet[0], self.alphabet[1 % self.alphabet.len()]], 1);
                while text.len() < length {
                    let prefix_len = std::mem::replace(&mut previous_len, text.len());
                    text.extend_from_within(..prefix_len);
                }
                text
            }
            (TextShape::Structured, _) => self.generate_structured_text(rng, length),
            (TextShape::Dictionary, _) if !self.words.is_empty() => {
                let words = [0; 3].map(|_| &self.words[rng.sample_index(self.words.len())]);
                concat_fragments(length, || self.sample_fragment(rng, &words))
            }
            (TextShape::Derived, Some(earlier_text)) => self.mutate_text(rng, earlier_text),
            _ => self.sample_chars(rng, length),
        };
        self.resize_text(rng, &mut text, length);
        if self.shape == TextShape::Constant {
            return text;
        }
        if self.class.contains(&' ') && !text.contains(&' ') && rng.sample_percent(70) {
            let word_len = rng.choose(&[3, 4, 8, 20]);
            text.iter_mut().filter(|_| rng.sample_index(word_len) == 0).for_each(|character| *character = ' ');
            self.resize_text(rng, &mut text, length);
        }
        // A digit string often represents a number, so usually avoid a leading zero.
        if self.is_digit_class() && length > 1 && text[0] == '0' && rng.sample_percent(75) {
            text[0] = rng.choose(&self.class[1..]);
        }
        text
    }

    fn is_digit_class(&self) -> bool {
        self.class.len() == 10 && self.class.iter().all(char::is_ascii_digit)
    }

    /// Samples a dictionary word, a prefix or suffix of a word, or a single character.
    fn sample_fragment(&self, rng: &mut SeededRng, words: &[&Vec<char>]) -> Vec<char> {
        let word = rng.choose(words);
        let mut fragment = match rng.sample_index(8) {
            0 => word[..1 + rng.sample_index(word.len())].to_vec(),
            1 => word[rng.sample_index(word.len())..].to_vec(),
            2 => vec![self.sample_char(rng)],
            _ => word.clone(),
        };
        fragment.extend(self.class.contains(&' ').then_some(' '));
        fragment
    }

    fn generate_structured_text(&self, rng: &mut SeededRng, length: usize) -> Vec<char> {
        let has_char = |character| self.class.binary_search(character).is_ok();
        let brackets: Vec<_> = BRACKETS.iter().filter(|(open, close)| has_char(open) && has_char(close)).collect();
        if !brackets.is_empty() {
            let (mut stack, open_percent) = (Vec::new(), rng.choose(&[30, 50, 50, 70, 100]));
            let generate_char = |index: usize| {
                if stack.len() + 1 < length - index && (stack.is_empty() || rng.sample_percent(open_percent)) {
                    let &(opener, closer) = rng.choose(&brackets);
                    stack.push(closer);
                    return opener;
                }
                stack.pop().unwrap_or(brackets[0].1)
            };
            return (0..length).map(generate_char).collect();
        }
        if self.is_digit_class() {
            let (filler, random_digit) = (rng.choose(&['0', '9']), rng.choose(&self.class[1..]));
            let mut text = vec![filler; length];
            text[0] = rng.choose(&[filler.max('1'), random_digit]);
            let end = if rng.sample_percent(50) { length - 1 } else { 1.min(length - 1) };
            text[end] = if length > 1 && rng.sample_percent(40) { rng.choose(self.class) } else { text[end] };
            return text;
        }
        let max_word_len = rng.choose(&[1, 2, 3, 5, 10]);
        let vocabulary =
            [0; 4].map(|_| 1 + rng.sample_index(max_word_len)).map(|length| self.sample_chars(rng, length));
        concat_fragments(length, || rng.choose(&vocabulary).into_iter().chain(has_char(&' ').then_some(' ')).collect())
    }

    /// Returns `text` with at most one small mutation, which may change the length.
    pub fn mutate_text(&self, rng: &mut SeededRng, text: &str) -> Vec<char> {
        let mut text: Vec<char> = text.chars().filter(|c| self.class.binary_search(c).is_ok()).collect();
        if text.is_empty() {
            return text;
        }
        let (index, other_index) = (rng.sample_index(text.len()), rng.sample_index(text.len()));
        let character = if rng.sample_percent(50) { text[other_index] } else { self.sample_char(rng) };
        let find_word = |text: &[char], index: usize| {
            let is_word_char = |character: &&char| character.is_alphanumeric();
            let start = index - text[..index].iter().rev().take_while(is_word_char).count();
            start..index + text[index..].iter().take_while(is_word_char).count()
        };
        let has_words = text.contains(&' ');
        match rng.sample_index(if has_words { 20 } else { 11 }) {
            0 => {}
            1 => text.reverse(),
            2 => text.rotate_left(index),
            3 => text.swap(index, other_index),
            4 => text.insert(index, character),
            5 => drop(text.remove(index)),
            6 => text.truncate(index + 1),
            7 => text.extend_from_within(index..),
            8..11 => text[index] = character,
            choice => {
                let replacement = match choice {
                    11..14 => text[find_word(&text, other_index)].to_vec(),
                    14..16 if !self.words.is_empty() => rng.choose(self.words),
                    _ => vec![self.sample_char(rng); 1 + rng.sample_index(2)],
                };
                let word_range = find_word(&text, index);
                if !word_range.is_empty() && !replacement.is_empty() {
                    text.splice(word_range, replacement);
                }
            }
        }
        text
    }

    /// Truncates or pads `text` to `length`, and replaces leading, trailing and repeated spaces, as problems require.
    pub fn resize_text(&self, rng: &mut SeededRng, text: &mut Vec<char>, length: usize) {
        text.truncate(length);
        text.extend(self.sample_chars(rng, length - text.len()));
        if self.class[0] == ' ' {
            for index in 0..length {
                if text[index] == ' ' && (index == 0 || index + 1 == length || text[index - 1] == ' ') {
                    text[index] = self.sample_char(rng);
                }
            }
        }
    }
}

/// Concatenates fragments until the text has at least `length` characters. Fragments must be non-empty.
fn concat_fragments(length: usize, mut generate_fragment: impl FnMut() -> Vec<char>) -> Vec<char> {
    let mut text = Vec::with_capacity(length);
    while text.len() < length {
        text.extend(generate_fragment());
    }
    text
}
