//! Detects an answer that is surrounded by prompts or labels.

use common::text;

use super::is_whitespace;
use super::mismatch::{Difference, MAX_EXCERPT_WIDTH};

/// In an output with more numbers than this limit, a match with the answer may be coincidental.
const MAX_CANDIDATE_NUMBERS: usize = 6;

/// Returns `None` unless `output` contains both a label and a candidate answer.
pub fn find_labeled_answer(answer: &[u8], output: &[u8]) -> Option<Difference> {
    let expected: Vec<_> = answer.split(is_whitespace).filter(|token| !token.is_empty()).collect();
    let format_excerpt = |bytes: &[u8]| text::truncate_line(bytes, MAX_EXCERPT_WIDTH);
    let create_difference = || Difference::LabeledAnswer { answer: format_excerpt(&expected.join(&b' ')) };
    if expected.is_empty() {
        return None;
    }
    if !expected.iter().all(|token| token.iter().all(is_numeric)) {
        let (expected, actual) = (split_tokens(answer), split_tokens(output));
        let extra_count = actual.len().checked_sub(expected.len()).filter(|_| !expected.is_empty())?;
        let is_label =
            |tokens: &[&[u8]]| tokens.iter().take(100).any(|token| has_letter(token) && !expected.contains(token));
        let contains_answer = actual.ends_with(&expected) && is_label(&actual[..extra_count])
            || actual.starts_with(&expected) && is_label(&actual[expected.len()..]);
        return contains_answer.then(create_difference);
    }

    // `nan`, `inf` and `1e+09` are wrong numbers, not labels.
    let is_number = |token: &[u8]| str::from_utf8(token).is_ok_and(|token| token.parse::<f64>().is_ok());
    let mut output_tokens = output.split(is_whitespace);
    output_tokens.find(|token| !is_number(token) && !token.iter().all(is_numeric))?;
    let actual = extract_numbers(output);
    let last_numbers = &actual[actual.len().checked_sub(expected.len())?..];
    let is_candidate = expected.len() == 1 && actual.len() <= MAX_CANDIDATE_NUMBERS && actual.contains(&expected[0]);
    if last_numbers == expected || is_candidate {
        return Some(create_difference());
    }
    // In a multi-token answer, text such as "impossible" is more likely a wrong token than a label.
    (expected.len() == 1).then(|| Difference::LabeledWrongAnswer { actual: format_excerpt(last_numbers[0]) })
}

fn is_numeric(byte: &u8) -> bool {
    byte.is_ascii_digit() || b"-.".contains(byte)
}

fn has_letter(token: &[u8]) -> bool {
    token.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
}

/// Also splits at `:` and `=`, because a prompt may have no trailing space.
fn split_tokens(text: &[u8]) -> Vec<&[u8]> {
    let tokens = text.split(|byte| is_whitespace(byte) || b":=".contains(byte));
    tokens.filter(|token| !token.is_empty()).collect()
}

fn extract_numbers(text: &[u8]) -> Vec<&[u8]> {
    let spans = text.split(|byte| !is_numeric(byte)).filter(|span| span.iter().any(u8::is_ascii_digit));
    // Leading and trailing dots are punctuation.
    spans.filter_map(|span| str::from_utf8(span).ok()).map(|span| span.trim_matches('.').as_bytes()).collect()
}
