//! Normalizes names and numbers to tokens, so that spelling variants compare equal.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::file_names;

/// A shorter number may be an exercise or version number, unless it is the whole name.
const MIN_ID_DIGITS: usize = 4;
/// A number with at least this many digits is a student ID, even if adjacent to letters.
const MIN_LONG_NUMBER_DIGITS: usize = 5;

/// Removed by substring match, because Chinese has no spaces between these terms and a name.
const CHINESE_STOP_WORDS: [&str; 8] = ["的作业", "作业", "实验", "报告", "源代码", "代码", "程序", "迷宫"];

/// Tokens that students append to their names, in addition to generic tokens such as `hw` and `main`.
const STOP_WORDS: &str =
    "maze bfs dfs final new old fixed copy version submission upload attempt student participant folder 新建文件夹";

/// Returns whether `token` could be part of a multi-token name. A Chinese name is a single token.
pub fn is_name_part(token: &str) -> bool {
    token.chars().all(|character| character.is_alphabetic() && character <= '\u{2e7f}')
        && !file_names::is_listed(token, STOP_WORDS)
}

/// Returns whether `token` could identify a person, unlike `hw1`, `final`, `v2` or `7`.
pub fn is_informative(token: &str) -> bool {
    let word = token.trim_matches(|character: char| character.is_ascii_digit());
    token.len() - word.len() >= MIN_ID_DIGITS
        || word.len() > 1 && !file_names::is_generic(word) && !file_names::is_listed(word, STOP_WORDS)
}

/// Returns whether `a` and `b` are different IDs of the same form, as `1001` and `1009`, or `al7` and `al8` are.
pub fn are_similar_ids(a: &str, b: &str) -> bool {
    let mask_digits = |id: &str| id.replace(|character: char| character.is_ascii_digit(), "0");
    let (short_a, short_b) = (a.trim_start_matches('0'), b.trim_start_matches('0'));
    let has_same_form = mask_digits(a) == mask_digits(b) || mask_digits(short_a) == mask_digits(short_b);
    is_informative(a) && short_a != short_b && has_same_form
}

/// Splits `text` into lowercase tokens without accents or punctuation.
pub fn tokenize(text: &str) -> Vec<String> {
    let normalized_text = text.nfkd().filter(|&character| !is_combining_mark(character));
    let mut normalized_text: String = normalized_text.flat_map(char::to_lowercase).collect();
    if !normalized_text.is_ascii() {
        normalized_text = CHINESE_STOP_WORDS.iter().fold(normalized_text, |text, token| text.replace(token, " "));
    }
    let characters: Vec<char> = normalized_text.chars().collect();
    let classify_char = |c: &char| (c.is_alphanumeric(), c.is_ascii_digit(), *c > '\u{2e7f}');
    let mut spaced_text = String::new();
    for span in characters.chunk_by(|a, b| classify_char(a) == classify_char(b)) {
        let (is_alphanumeric, is_number, is_chinese) = classify_char(&span[0]);
        let separator = if is_chinese || is_number && span.len() >= MIN_LONG_NUMBER_DIGITS { " " } else { "" };
        spaced_text +=
            &if is_alphanumeric { format!("{separator}{}{separator}", String::from_iter(span)) } else { " ".into() };
    }
    spaced_text.split_whitespace().map(Into::into).collect()
}

/// Concatenates `tokens`. Strips a number's leading zeros, as spreadsheets do.
pub fn build_key(tokens: &[String]) -> String {
    let key = tokens.concat();
    if is_number(&key) { format!("#{}", key.trim_start_matches('0')) } else { key }
}

pub fn is_number(token: &str) -> bool {
    !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_short_number(token: &str) -> bool {
    token.len() < MIN_ID_DIGITS && is_number(token)
}

pub fn is_long_number(token: &str) -> bool {
    token.len() >= MIN_LONG_NUMBER_DIGITS && is_number(token)
}
