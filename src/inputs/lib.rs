//! The input format language: reads, validates and generates a problem's inputs from one description.
//!
//! A [`CompiledFormat`] is parsed from text such as `n; a[n]; 1 <= n <= 2e5; |a| <= 1e9`. An [`Input`] stores a column
//! of 64-bit numbers per variable, which makes large inputs cheap to generate, validate and shrink, but limits values
//! to 18 digits.
//!
//! The crate starts no process and does not depend on the judge. Each layer uses only the layers before it:
//!
//! 1. `model`: formats, expressions and inputs, as plain data.
//! 2. `syntax`: parsing and name resolution.
//! 3. `solver`: interval evaluation, constraint propagation and bounds.
//! 4. `io`: reading, validating and writing inputs, and the checktestdata export.
//! 5. `analysis`: the role of each variable, and descriptions of inputs.
//! 6. `generate`: single inputs, searches and suites.
//! 7. `shrink`: input minimization.

mod analysis;
mod generate;
mod io;
mod model;
mod shrink;
mod solver;
mod syntax;

pub use analysis::Size;
use common::CancellationToken;
pub use generate::{Case, MAX_CASES, Search, Suite};
pub use io::{Checktestdata, ReadError};
pub use model::{FormatError, Input};
pub use shrink::Shrinker;

/// A parsed format with its analysis, which is computed once.
#[derive(Clone, Debug)]
pub struct CompiledFormat {
    format: model::Format,
    roles: analysis::VariableRoles,
}

impl CompiledFormat {
    /// Rejects a format that is malformed, unbounded, unsatisfiable or too large.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        Self::parse_cancellable(text, &CancellationToken::default())
    }

    /// Like [`Self::parse`]. `cancellation` stops the parsing and every later generation, which then fail.
    pub fn parse_cancellable(text: &str, cancellation: &CancellationToken) -> Result<Self, FormatError> {
        Self::compile_detached(text.into(), text.len(), cancellation)
    }

    /// Returns this format with additional `constraints`, such as `n <= 10`.
    pub fn with_constraints(&self, constraints: &str) -> Result<Self, FormatError> {
        let text = format!("{}\n{constraints}", self.text());
        let format = Self::compile_detached(text, self.text().len(), self.cancellation())?;
        Ok(format.with_final_newline(!self.format.omits_final_newline))
    }

    /// Sets whether written inputs end with a line break.
    pub fn with_final_newline(mut self, has_final_newline: bool) -> Self {
        self.format.omits_final_newline = !has_final_newline;
        self
    }

    fn compile_detached(text: String, layout_end: usize, token: &CancellationToken) -> Result<Self, FormatError> {
        let thread_token = token.clone();
        let compile = move || Self::compile(&text, layout_end, thread_token).map_err(|error| error.with_source(&text));
        token.run_detached(compile).map_err(|cancelled| FormatError::from_spans([], cancelled.to_string()))?
    }

    fn compile(text: &str, layout_end: usize, cancellation: CancellationToken) -> Result<Self, FormatError> {
        let mut format = model::Format { cancellation, ..syntax::parse_format(text, layout_end)? };
        let ranges = solver::infer_bounds(&mut format)?;
        solver::require_exact_arithmetic(&format)?;
        syntax::require_unambiguous(&mut format)?;
        solver::infer_hints(&mut format, &ranges)?;
        let roles = analysis::VariableRoles::new(&format);
        generate::require_size_limit(&format, &roles)?;
        generate::require_feasible_elements(&format)?;
        generate::require_satisfiable(&format, &roles)?;
        Ok(Self { format, roles })
    }

    pub fn text(&self) -> &str {
        &self.format.text
    }

    pub fn cancellation(&self) -> &CancellationToken {
        &self.format.cancellation
    }

    /// Parses and validates an input. Returns the first error in `bytes`, if any.
    pub fn read(&self, bytes: &[u8]) -> Result<Input, ReadError> {
        io::read_input(&self.format, bytes)
    }

    /// Validates `bytes` and returns them as [`Self::write`] would format them.
    pub fn normalize_input(&self, bytes: Vec<u8>) -> Result<Vec<u8>, ReadError> {
        io::normalize_input(&self.format, bytes)
    }

    pub fn write(&self, input: &Input) -> Vec<u8> {
        io::write_input(&self.format, input)
    }

    /// Like [`Self::write`], but does not hold the whole text in memory.
    pub fn write_to(&self, input: &Input, stream: &mut dyn std::io::Write) -> std::io::Result<()> {
        io::stream_input(&self.format, input, stream)
    }

    pub fn is_valid(&self, input: &Input) -> bool {
        io::validate_input(&self.format, input).is_ok()
    }

    pub fn export_checktestdata(&self) -> Checktestdata {
        io::export_checktestdata(&self.format)
    }

    pub fn measure_size(&self, input: &Input) -> Size {
        analysis::measure_size(&self.format, &self.roles, input)
    }

    /// Returns the magnitude of each variable.
    pub fn measure_magnitudes(&self, input: &Input) -> Vec<u64> {
        (0..input.var_count()).map(|var| analysis::measure_magnitude(&self.format, &self.roles, input, var)).collect()
    }

    /// Returns each property's name and whether `input` has it. The list of names is the same for every input.
    pub fn describe_input(&self, input: &Input, answer: &[u8]) -> Vec<common::InputProperty> {
        analysis::describe_input(&self.format, &self.roles, input, answer)
    }

    /// Formats the size variables of `input`, such as `n = 5000, q = 3`.
    pub fn describe_size(&self, input: &Input) -> String {
        analysis::describe_size(&self.format, &self.roles, input)
    }

    /// Formats a small `input` with the variable names beside each line.
    pub fn annotate_input(&self, input: &Input) -> Option<String> {
        analysis::annotate_input(&self.format, input)
    }

    /// Renders the graphs in a small `input`.
    pub fn render_svg(&self, input: &Input) -> Option<String> {
        analysis::render_svg(&self.format, &self.roles, input)
    }

    /// Generates a random input of the maximum size. Returns `None` if generation fails.
    pub fn generate_max_input(&self, seed: u64) -> Option<Input> {
        generate::generate_max_input(&self.format, &self.roles, seed)
    }

    /// `cases` are valid inputs to mutate. The tokens and numbers in `texts` are used as candidate values.
    pub fn build_search(&self, seed: u64, cases: &[Input], texts: &[&str]) -> Search {
        let create_search = || Search::new(&self.format, &self.roles, seed, cases, texts);
        let search = create_search();
        self.cancellation().run_detached(|| search.with_initial_inputs()).unwrap_or_else(|_| create_search())
    }

    /// Each subtask is a name and the result of [`Self::with_constraints`] for its condition.
    pub fn build_suite(&self, seed: u64, subtasks: &[(String, Self)], cases: &[Input]) -> Suite {
        let subtasks = subtasks.iter().map(|(name, subtask)| (name.as_str(), &subtask.format, &subtask.roles));
        let orderings = generate::list_orderings(&self.format, &self.roles).into_iter();
        let orderings =
            Vec::from_iter(orderings.filter_map(|chain| Some((self.with_constraints(&chain).ok()?, chain))));
        let orderings = orderings.iter().map(|(ordering, chain)| (chain.as_str(), &ordering.format, &ordering.roles));
        Suite::new(&self.format, &self.roles, seed, &Vec::from_iter(subtasks), &Vec::from_iter(orderings), cases)
    }

    pub fn build_shrinker(&self, input: Input) -> Shrinker<'_> {
        Shrinker::new(&self.format, &self.roles, input)
    }
}
