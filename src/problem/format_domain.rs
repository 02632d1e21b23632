//! Adapts an input format to the harness's `InputDomain`.

use std::sync::Arc;

use common::{InputFamily, InputProperty, InputRequest, text};
use harness::DomainError;
use harness::problem::{
    Condition, GeneratorHints, InputDomain, InputGenerator, ShrinkCandidate, ShrinkCandidates, Size, ValidatedInput,
    Visualization,
};
use inputs::{CompiledFormat, Input, Search, Shrinker};

/// Enough rounds to cover the smallest inputs, and each value distribution at a small size.
const REQUIRED_ROUNDS: u64 = 300;

pub struct FormatDomain(pub CompiledFormat);

impl FormatDomain {
    fn to_validated_input(&self, input: &Input) -> ValidatedInput {
        ValidatedInput { bytes: self.0.write(input), answer: None }
    }

    fn generate_candidates<'a>(&'a self, shrinker: Shrinker<'a>) -> ShrinkCandidates<'a> {
        Box::new(shrinker.map(move |next_shrinker| ShrinkCandidate {
            input: self.to_validated_input(next_shrinker.input()),
            next_candidates: Box::new(move || self.generate_candidates(next_shrinker)),
        }))
    }
}

impl InputDomain for FormatDomain {
    fn parse_input(&self, input: Vec<u8>) -> Result<ValidatedInput, DomainError> {
        Ok(ValidatedInput { bytes: self.0.normalize_input(input)?, answer: None })
    }

    fn parse_condition(&self, text: &str) -> Option<Result<Condition<'_>, DomainError>> {
        Some(match self.0.with_constraints(text) {
            Ok(subtask_format) => Ok(Box::new(move |input| subtask_format.read(input).is_ok())),
            Err(error) => Err(error.into()),
        })
    }

    fn create_generator(
        &self,
        seed: u64,
        GeneratorHints { seed_inputs, source_texts }: GeneratorHints,
    ) -> Option<Box<dyn InputGenerator + '_>> {
        let cases: Vec<_> = seed_inputs.iter().filter_map(|case| self.0.read(case).ok()).collect();
        let search = Arc::new(self.0.build_search(seed, &cases, source_texts));
        Some(Box::new(FormatGenerator { domain: self, has_large_rounds: search.has_large_rounds(), search }))
    }

    fn generate_shrink_candidates(&self, input: &[u8]) -> Option<ShrinkCandidates<'_>> {
        Some(self.generate_candidates(self.0.build_shrinker(self.0.read(input).ok()?)))
    }

    fn halve_input(&self, input: &[u8]) -> Option<ValidatedInput> {
        Some(self.to_validated_input(&self.0.build_shrinker(self.0.read(input).ok()?).halve_lists()?))
    }

    fn measure_size(&self, input: &[u8]) -> Size {
        self.0.read(input).map(|input| self.0.measure_size(&input)).unwrap_or_default()
    }

    fn measure_magnitudes(&self, input: &[u8]) -> Vec<u64> {
        self.0.read(input).map(|input| self.0.measure_magnitudes(&input)).unwrap_or_default()
    }

    fn describe_size(&self, input: &[u8]) -> String {
        self.0.read(input).map(|input| self.0.describe_size(&input)).unwrap_or_default()
    }

    fn evaluate_properties(&self, input: &[u8], answer: &[u8]) -> Vec<InputProperty> {
        self.0.read(input).map(|input| self.0.describe_input(&input, answer)).unwrap_or_default()
    }

    fn visualize_input(&self, input: &[u8]) -> Option<Visualization> {
        let input = self.0.read(input).ok()?;
        let annotated_input = self.0.annotate_input(&input)?;
        let text = annotated_input.lines().map(|line| text::escape_control_chars(line.as_bytes()) + "\n").collect();
        Some(Visualization { text, svg: self.0.render_svg(&input) })
    }
}

struct FormatGenerator<'a> {
    domain: &'a FormatDomain,
    search: Arc<Search>,
    has_large_rounds: bool,
}

impl FormatGenerator<'_> {
    /// Generates and writes an input on a separate thread. Returns `None` as soon as the run is cancelled.
    fn generate_detached(
        &self,
        generate: impl FnOnce(&Search) -> Option<Input> + Send + 'static,
    ) -> Option<ValidatedInput> {
        let (search, format) = (Arc::clone(&self.search), self.domain.0.clone());
        let generate_bytes = move || Some(format.write(&generate(&search)?));
        Some(ValidatedInput { bytes: self.domain.0.cancellation().run_detached(generate_bytes).ok()??, answer: None })
    }
}

impl InputGenerator for FormatGenerator<'_> {
    fn generate_input(&self, round: u64, max_size: Size) -> Option<ValidatedInput> {
        if self.has_large_rounds {
            return self.generate_detached(move |search| search.generate_input(round, max_size));
        }
        Some(self.domain.to_validated_input(&self.search.generate_input(round, max_size)?))
    }

    fn generate_max_input(&self, style: u64, max_size: Size) -> Option<ValidatedInput> {
        self.generate_detached(move |search| search.generate_max_input(style, max_size))
    }

    fn has_families(&self) -> bool {
        self.search.get_round_count().is_none()
    }

    fn generate_variant(&self, request: InputRequest) -> Option<ValidatedInput> {
        let is_large = matches!(request.family, InputFamily::Grown | InputFamily::Tiled | InputFamily::MaxScalars);
        if self.has_large_rounds || is_large {
            let (parent, request) = (request.parent.to_vec(), InputRequest { parent: &[], ..request });
            return self
                .generate_detached(move |search| search.generate_variant(InputRequest { parent: &parent, ..request }));
        }
        Some(self.domain.to_validated_input(&self.search.generate_variant(request)?))
    }

    fn list_adversarial_styles(&self, is_large: bool) -> Vec<u64> {
        self.search.list_adversarial_styles(is_large)
    }

    fn count_exhaustive_rounds(&self) -> Option<u64> {
        self.search.get_round_count()
    }

    fn count_required_rounds(&self) -> u64 {
        REQUIRED_ROUNDS
    }
}
