//! Compares an output with the answer and locates the first difference.

mod labels;
mod mismatch;

pub(crate) use mismatch::format_excerpt;
pub use mismatch::{Difference, Mismatch};

/// The default compares tokens and ignores whitespace.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Comparison {
    /// Whether whitespace must match too.
    pub exact: bool,
    /// Whether line breaks and inner spaces must match. With `exact`, only the line terminators may differ.
    pub compare_lines: bool,
    pub ignore_case: bool,
    /// A number matches if it is within either tolerance.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

/// Corresponding tokens of the answer and the output, with their byte offsets. A token is empty at EOF.
#[derive(Clone, Copy)]
struct TokenPair<'a> {
    expected: &'a [u8],
    actual: &'a [u8],
    offsets: (usize, usize),
    /// The whitespace before each token.
    gaps: [&'a [u8]; 2],
}

impl Comparison {
    pub fn compare(&self, answer: &[u8], output: &[u8]) -> Option<Mismatch> {
        if answer == output {
            return None;
        }
        let iter_mismatches = || zip_tokens(answer, output).filter(|pair| !self.is_match(pair));
        let Some(first_mismatch) = iter_mismatches().next() else { return self.compare_whitespace(answer, output) };
        let (answer_offset, output_offset) = first_mismatch.offsets;
        let line = 1 + output[..output_offset].iter().filter(|&&byte| byte == b'\n').count();
        let difference = if output.iter().all(is_whitespace) {
            Difference::EmptyOutput
        } else if iter_mismatches().all(|pair| pair.expected.eq_ignore_ascii_case(pair.actual)) {
            Difference::LetterCase
        } else if let Some(error) =
            iter_mismatches().try_fold(0.0, |max_error, pair| Some(measure_rounding_error(&pair)?.max(max_error)))
        {
            let exponent = error.max(1e-9).log10().ceil();
            Difference::Rounding { tolerance: 1.0 / 10f64.powf(-exponent) }
        } else if let Some(difference) = labels::find_labeled_answer(answer, output) {
            difference
        } else if first_mismatch.actual.is_empty() {
            Difference::MissingTokens
        } else if first_mismatch.expected.is_empty() {
            Difference::ExtraTokens { line }
        } else {
            Difference::Token { line }
        };
        let (expected, actual) =
            (format_excerpt(answer, answer_offset, false), format_excerpt(output, output_offset, false));
        Some(Mismatch { difference, expected, actual })
    }

    fn compare_whitespace(&self, answer: &[u8], output: &[u8]) -> Option<Mismatch> {
        let pairs = (self.exact || self.compare_lines).then(|| zip_tokens(answer, output));
        let (answer_offset, output_offset) = pairs?.find(|pair| !self.is_whitespace_match(pair))?.offsets;
        // Start the excerpt at the whitespace before the token.
        let format_gap = |bytes: &[u8], offset: usize| {
            let gap_length = bytes[..offset].iter().rev().take_while(|byte| is_whitespace(byte)).count();
            format_excerpt(bytes, offset - gap_length, true)
        };
        let (expected, actual) = (format_gap(answer, answer_offset), format_gap(output, output_offset));
        Some(Mismatch { difference: Difference::Whitespace, expected, actual })
    }

    fn is_whitespace_match(&self, &TokenPair { expected, gaps, .. }: &TokenPair) -> bool {
        let is_at_eof = expected.is_empty();
        let normalize_gap = |gap: &[u8]| {
            let mut segments: Vec<&[u8]> = gap.split(|&byte| byte == b'\n').collect();
            let last_segment = segments.pop().unwrap_or_default();
            for segment in &mut segments {
                *segment = if self.exact { segment.strip_suffix(b"\r").unwrap_or(segment) } else { b"" };
            }
            let has_final_newline = is_at_eof && last_segment.is_empty();
            segments.extend((!has_final_newline).then_some(last_segment));
            segments.join(&b'\n')
        };
        gaps[0] == gaps[1]
            || self.compare_lines && (is_at_eof && !self.exact || normalize_gap(gaps[0]) == normalize_gap(gaps[1]))
    }

    fn is_match(&self, &TokenPair { expected, actual, .. }: &TokenPair) -> bool {
        let is_within_tolerance = || {
            self.absolute_tolerance.or(self.relative_tolerance)?;
            let (expected, actual) = (parse_number(expected)?, parse_number(actual)?);
            let relative_bound = self.relative_tolerance.unwrap_or(0.0) * expected.abs();
            let max_distance = relative_bound.max(self.absolute_tolerance.unwrap_or(0.0));
            // The epsilon accepts an error equal to the tolerance despite floating-point rounding.
            Some((expected - actual).abs() <= max_distance * (1.0 + 1e-9))
        };
        expected == actual
            || self.ignore_case && expected.eq_ignore_ascii_case(actual)
            || is_within_tolerance() == Some(true)
    }
}

/// C's `isspace`, as in other judges' comparisons. Unlike `u8::is_ascii_whitespace`, it includes the vertical tab.
fn is_whitespace(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The last pair has two empty tokens and compares the trailing whitespace.
fn zip_tokens<'a>(answer: &'a [u8], output: &'a [u8]) -> impl Iterator<Item = TokenPair<'a>> {
    let mut next_offsets = Some((0, 0));
    std::iter::from_fn(move || {
        let (answer_offset, output_offset) = next_offsets?;
        let split_token = |bytes: &'a [u8]| {
            let (gap, remainder) = bytes.split_at(bytes.iter().take_while(|byte| is_whitespace(byte)).count());
            (gap, remainder.split(is_whitespace).next().unwrap_or_default())
        };
        let (expected_gap, expected) = split_token(&answer[answer_offset..]);
        let (actual_gap, actual) = split_token(&output[output_offset..]);
        let offsets = (answer_offset + expected_gap.len(), output_offset + actual_gap.len());
        let has_tokens = !expected.is_empty() || !actual.is_empty();
        next_offsets = has_tokens.then_some((offsets.0 + expected.len(), offsets.1 + actual.len()));
        Some(TokenPair { expected, actual, offsets, gaps: [expected_gap, actual_gap] })
    })
}

/// Returns `None` for `nan` and `inf`.
fn parse_number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Returns the error between two numbers if different print precisions could explain it.
fn measure_rounding_error(pair: &TokenPair) -> Option<f64> {
    let count_decimals = |token: &[u8]| {
        let point_index = token.iter().position(|&byte| byte == b'.')?;
        Some(token[point_index + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count() as i32)
    };
    let (expected, actual) = (parse_number(pair.expected)?, parse_number(pair.actual)?);
    let distance = (expected - actual).abs();
    let error = distance / expected.abs().max(1.0);
    let is_rounding = match (count_decimals(pair.expected), count_decimals(pair.actual)) {
        (None, None) => false,
        // An integer answer is exact, so only floating-point noise is allowed.
        (None, Some(_)) => distance < 1e-6 && expected.abs() < 1e15,
        (Some(expected_decimals), actual_decimals) => {
            let last_digit_unit = 10f64.powi(-expected_decimals.min(actual_decimals.unwrap_or(expected_decimals)));
            error < 1e-6 || distance <= (last_digit_unit * 1.001).min(0.05)
        }
    };
    is_rounding.then_some(error)
}

#[cfg(test)]
mod tests;
