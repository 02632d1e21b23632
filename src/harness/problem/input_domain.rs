//! The interface to a problem's inputs, which the harness treats as opaque bytes.

use common::{InputProperty, InputRequest, Size, text};

use super::cases;
use crate::error::DomainError;

pub type ShrinkCandidates<'a> = Box<dyn Iterator<Item = ShrinkCandidate<'a>> + Send + 'a>;

/// A predicate on a normalized input.
pub type Condition<'a> = Box<dyn Fn(&[u8]) -> bool + Sync + 'a>;

/// Implemented by the maze problem and by input formats. No method spawns a process.
pub trait InputDomain: Sync {
    /// Returns the noun for one input in messages, such as "maze".
    fn get_input_noun(&self) -> &'static str {
        "input"
    }

    /// Validates and normalizes the contents of an input file.
    fn parse_input(&self, input: Vec<u8>) -> Result<ValidatedInput, DomainError>;

    /// Parses a subtask's `where`. Returns `None` if the domain has no variables.
    fn parse_condition(&self, _text: &str) -> Option<Result<Condition<'_>, DomainError>> {
        None
    }

    /// Creates the input generator for a stress test.
    fn create_generator(&self, _seed: u64, _hints: GeneratorHints) -> Option<Box<dyn InputGenerator + '_>> {
        None
    }

    /// Yields valid inputs smaller than `input`, largest reduction first, possibly with duplicates. `input` is minimal
    /// if no candidate fails.
    fn generate_shrink_candidates(&self, _input: &[u8]) -> Option<ShrinkCandidates<'_>> {
        None
    }

    /// Returns a valid input with the structure of `input`, in which every long list has half the length.
    fn halve_input(&self, _input: &[u8]) -> Option<ValidatedInput> {
        None
    }

    /// `input` must be valid. The default counts every token as one value.
    fn measure_size(&self, input: &[u8]) -> Size {
        let tokens = input.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
        let parse_integer = |token| str::from_utf8(token).ok()?.parse::<i64>().ok();
        let magnitude = tokens.clone().filter_map(parse_integer).map(i64::unsigned_abs).max();
        Size { value_count: tokens.count() as u64, magnitude: magnitude.unwrap_or(0) }
    }

    /// Returns the magnitude of each variable of a valid input. Empty if the domain has no variables.
    fn measure_magnitudes(&self, _input: &[u8]) -> Vec<u64> {
        Vec::new()
    }

    /// Formats the size of a valid input, such as "7×6" or "n = 5000".
    fn describe_size(&self, input: &[u8]) -> String {
        text::format_count(self.measure_size(input).value_count as usize, "value")
    }

    /// Evaluates a fixed list of properties, simplest first.
    fn evaluate_properties(&self, _input: &[u8], _answer: &[u8]) -> Vec<InputProperty> {
        Vec::new()
    }

    fn visualize_input(&self, _input: &[u8]) -> Option<Visualization> {
        None
    }
}

#[derive(Clone)]
pub struct ValidatedInput {
    /// The normalized bytes that solutions receive.
    pub bytes: Vec<u8>,
    /// `Some` only for a built-in problem.
    pub answer: Option<Vec<u8>>,
}

/// A smaller input together with its parsed state, so that shrinking never parses an input twice.
pub struct ShrinkCandidate<'a> {
    pub input: ValidatedInput,
    /// Returns the candidates that replace the current list if `input` also fails.
    pub next_candidates: Box<dyn FnOnce() -> ShrinkCandidates<'a> + Send + 'a>,
}

/// Sample inputs and source literals that the generator mutates and reuses.
#[derive(Clone, Copy, Default)]
pub struct GeneratorHints<'a> {
    /// The normalized inputs of the valid stored cases.
    pub seed_inputs: &'a [Vec<u8>],
    /// The source code of the solution and the jury programs.
    pub source_texts: &'a [&'a str],
}

/// Each input is a pure function of the arguments, and may still be rejected by a validator.
pub trait InputGenerator: Sync {
    /// Early rounds produce small inputs. Returns `None` to skip `round`.
    fn generate_input(&self, round: u64, max_size: Size) -> Option<ValidatedInput>;

    /// Generates the largest input within `max_size`. Each `style` selects a structure; `None` skips `style`.
    fn generate_max_input(&self, _style: u64, _max_size: Size) -> Option<ValidatedInput> {
        None
    }

    /// Whether `generate_variant` is implemented, so that a search can adapt to the answers.
    fn has_families(&self) -> bool {
        false
    }

    /// Returns `None` to skip `request`.
    fn generate_variant(&self, _request: InputRequest) -> Option<ValidatedInput> {
        None
    }

    /// Returns the styles whose inputs are worst cases of common algorithms: the large inputs, or else the small ones.
    fn list_adversarial_styles(&self, _is_large: bool) -> Vec<u64> {
        Vec::new()
    }

    /// Returns `Some(n)` if the first `n` rounds enumerate the whole domain.
    fn count_exhaustive_rounds(&self) -> Option<u64> {
        None
    }

    /// Returns the number of rounds that a stress test runs before its largest inputs.
    fn count_required_rounds(&self) -> u64;
}

/// The domain of a problem without an input format: every input is valid.
#[derive(Default)]
pub struct UnconstrainedDomain {
    pub omits_final_newline: bool,
}

impl InputDomain for UnconstrainedDomain {
    fn parse_input(&self, input: Vec<u8>) -> Result<ValidatedInput, DomainError> {
        let mut bytes = cases::normalize_text(input);
        if self.omits_final_newline {
            text::remove_final_newlines(&mut bytes);
        }
        Ok(ValidatedInput { bytes, answer: None })
    }
}

pub struct Visualization {
    /// Terminal text, readable with or without its ANSI colour codes. For an input format, this is the input annotated
    /// with variable names.
    pub text: String,
    pub svg: Option<String>,
}

/// An input formatted for a report.
pub struct InputPreview {
    /// Truncated if the input exceeds `MAX_BYTES`.
    pub input: String,
    pub visualization: Option<Visualization>,
}

impl InputPreview {
    /// Limits the size of the report.
    const MAX_BYTES: usize = 24 << 10;

    pub fn new(domain: &dyn InputDomain, input: &[u8]) -> Self {
        if input.len() > Self::MAX_BYTES {
            return Self { input: text::format_head(&input[..Self::MAX_BYTES]), visualization: None };
        }
        let lines: Vec<_> =
            input.trim_ascii_end().split(|&byte| byte == b'\n').map(text::escape_control_chars).collect();
        Self { input: lines.join("\n"), visualization: domain.visualize_input(input) }
    }
}
