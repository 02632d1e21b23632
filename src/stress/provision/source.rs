//! Generates and validates the input for an ID.

use common::{InputFamily, InputRequest, RunContext, text};
use harness::problem::cases::{self, Case, Cases};
use harness::problem::{InputGenerator, InvalidInput, Size, ValidatedInput};

use super::corpus::SeedCorpus;
use crate::error::{Error, Result};
use crate::execution::Executor;
use crate::oracle_limits::OracleLimits;
use crate::saving::attach_input;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum InputId {
    /// An index into the problem's cases.
    Case(usize),
    Round(u64),
    /// `parent_index` is an index into [`InputSource::parents`], for a family that has a parent.
    Variant {
        family: InputFamily,
        index: u64,
        parent_index: usize,
    },
    /// The largest input of this style that a slow oracle can answer.
    MaxForOracle(u64),
    /// The largest input of this style.
    Max(u64),
}

pub enum GenerationResult<T> {
    Valid(T),
    /// A validator or `reject_answer` rejected the generated input.
    Rejected,
    /// The path of an invalid existing case, and the reason.
    InvalidCase(String),
    /// An earlier ID produced the same input.
    Duplicate,
    Skipped,
}

pub struct InputSource<'a, W> {
    pub executor: &'a dyn Executor<W>,
    pub corpus: &'a SeedCorpus<'a>,
    /// `None` selects the user's generator program.
    pub generator: Option<&'a dyn InputGenerator>,
    pub seed: u64,
    /// Bounds the size of rounds, in addition to the oracle's limit.
    pub max_round_size: Size,
    /// The inputs that the current batch mutates.
    pub parents: Vec<Vec<u8>>,
}

impl<'a, W> InputSource<'a, W> {
    pub fn new(
        executor: &'a dyn Executor<W>,
        corpus: &'a SeedCorpus,
        generator: Option<&'a dyn InputGenerator>,
        seed: u64,
    ) -> Self {
        Self { executor, corpus, generator, seed, max_round_size: Size::UNLIMITED, parents: Vec::new() }
    }

    /// Validators run only on an input for which `is_new` returns true.
    pub(super) fn generate_input(
        &self,
        worker: &mut W,
        context: &RunContext,
        id: InputId,
        oracle_limits: &OracleLimits,
        is_new: impl FnOnce(&[u8]) -> bool,
    ) -> Result<GenerationResult<ValidatedInput>> {
        let (stored_case, max_oracle_size) = (self.find_stored_case(id), oracle_limits.max_size);
        let reject_input = |reason: InvalidInput| self.reject_input(id, &reason);
        let input = match (id, self.generator) {
            (InputId::Case(index), _) => {
                let (cases, case) = self.corpus.get_case(index);
                match self.executor.domain().parse_input(cases::read_file(&cases.get_input_path(case))?) {
                    Ok(input) => Some(input),
                    Err(error) => return Ok(reject_input(InvalidInput::Malformed(error))),
                }
            }
            (InputId::Round(round), None) => {
                let (domain, bytes) =
                    (self.executor.domain(), self.executor.run_generator(worker, self.seed.wrapping_add(round))?);
                let input = domain.parse_input(bytes.clone()).map_err(Error::InvalidGeneratedInput);
                Some(input.map_err(|error| attach_input(error, context, domain, &bytes))?)
            }
            (InputId::Round(round), Some(generator)) => {
                generator.generate_input(round, max_oracle_size.min_per_field(self.max_round_size))
            }
            (InputId::Variant { family, index, parent_index }, Some(generator)) => {
                let max_size = match family {
                    InputFamily::Grown | InputFamily::Tiled | InputFamily::MaxScalars => Size::UNLIMITED,
                    // One variable may make the solution slow, so the others must still reach their limits.
                    InputFamily::Extreme => oracle_limits.select_round_size(index),
                    _ => oracle_limits.select_round_size(index).min_per_field(self.max_round_size),
                };
                let (parent, exempt_variables) =
                    (self.parents.get(parent_index).map_or(&[][..], Vec::as_slice), oracle_limits.exempt_variables);
                generator.generate_variant(InputRequest { family, index, parent, max_size, exempt_variables })
            }
            (InputId::MaxForOracle(style), Some(generator)) if max_oracle_size != Size::UNLIMITED => {
                generator.generate_max_input(style, max_oracle_size)
            }
            (InputId::Max(style), Some(generator)) => generator.generate_max_input(style, Size::UNLIMITED),
            _ => None,
        };
        let Some(input) = input else { return Ok(GenerationResult::Skipped) };
        if !is_new(&input.bytes) {
            return Ok(GenerationResult::Duplicate);
        }
        let rejection = self.executor.run_validators(worker, &input.bytes, stored_case.map(|(_, case)| case))?;
        Ok(rejection.map_or(GenerationResult::Valid(input), reject_input))
    }

    pub(super) fn reject_input<T>(
        &self,
        id: InputId,
        reason: &(dyn std::error::Error + 'static),
    ) -> GenerationResult<T> {
        let Some((cases, case)) = self.find_stored_case(id) else { return GenerationResult::Rejected };
        let path = text::format_path(&cases.get_input_path(case));
        GenerationResult::InvalidCase(format!("{path}: {}", text::format_error(reason)))
    }

    pub(super) fn find_stored_case(&self, id: InputId) -> Option<(&'a Cases, &'a Case)> {
        if let InputId::Case(index) = id { Some(self.corpus.get_case(index)) } else { None }
    }

    /// Wraps `error` with the case path, or the seed and round, that reproduce the input `id`.
    pub(super) fn attach_id(&self, error: Error, id: InputId) -> Error {
        let (input_noun, seed, source) = (self.executor.domain().get_input_noun(), self.seed, Box::new(error));
        match id {
            InputId::Case(index) => {
                let (cases, case) = self.corpus.get_case(index);
                Error::AtCase { path: cases.get_input_path(case), source }
            }
            InputId::Round(round) => Error::AtRound { input_noun, seed, round, source },
            InputId::Variant { .. } => Error::AtVariant { input_noun, seed, source },
            InputId::MaxForOracle(_) | InputId::Max(_) => Error::AtMaxInput { input_noun, seed, source },
        }
    }
}
