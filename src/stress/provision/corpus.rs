//! The data that all solutions' searches share: existing cases, the jury's sources and the generator's determinism.

use std::fs;
use std::path::Path;

use harness::problem::cases::{self, Case, Cases};
use harness::problem::{InputDomain, Jury, Role};
use sandbox::Worker;
use walkdir::{DirEntry, WalkDir};

use crate::config::{CorpusConfig, StressConfig};
use crate::error::{Error, Result};

#[derive(Default)]
pub struct SeedCorpus<'a> {
    cases: Option<&'a Cases>,
    /// Case indices, in ascending order of file size.
    pub(crate) small_case_indices: Vec<usize>,
    pub(crate) large_case_indices: Vec<usize>,
    /// The valid inputs among the smallest cases, for mutation.
    pub(crate) seed_inputs: Vec<Vec<u8>>,
    pub(crate) jury_sources: Vec<String>,
    /// Whether the generator prints different inputs for the same seed.
    pub(crate) is_nondeterministic: bool,
}

impl<'a> SeedCorpus<'a> {
    pub fn load(config: &StressConfig, jury: &Jury, cases: Option<&'a Cases>, worker: &mut Worker) -> Result<Self> {
        let jury_sources =
            jury.problem.iter_program_paths().flat_map(|path| read_sources(&config.corpus, path)).collect();
        let has_generator = jury.find_runnable(Role::Generator).is_some();
        let is_nondeterministic = has_generator && !is_generator_deterministic(config, jury, worker)?;
        let mut corpus = Self { cases, jury_sources, is_nondeterministic, ..Self::default() };
        if let Some(cases) = cases {
            corpus.partition_cases(&config.corpus, cases);
            corpus.load_seed_inputs(&config.corpus, cases, &*jury.problem.input_domain)?;
        }
        Ok(corpus)
    }

    fn partition_cases(&mut self, config: &CorpusConfig, cases: &Cases) {
        let get_file_size = |case| cases.get_input_path(case).metadata().map_or(0, |metadata| metadata.len());
        let mut cases_by_size: Vec<_> = cases.list.iter().map(get_file_size).zip(0..).collect();
        cases_by_size.sort_unstable();
        for (file_size, index) in cases_by_size {
            if file_size <= config.max_small_case_bytes {
                &mut self.small_case_indices
            } else {
                &mut self.large_case_indices
            }
            .push(index);
        }
    }

    /// A deliberately restricted input format may reject some cases. Returns an error if every case is rejected.
    fn load_seed_inputs(&mut self, config: &CorpusConfig, cases: &Cases, domain: &dyn InputDomain) -> Result<()> {
        let mut first_error = None;
        for &index in self.small_case_indices.iter().take(config.max_seed_inputs) {
            let case_path = cases.get_input_path(&cases.list[index]);
            match domain.parse_input(cases::read_file(&case_path)?) {
                Ok(input) => self.seed_inputs.push(input.bytes),
                Err(source) => first_error = first_error.or(Some(Error::NoValidCase { case_path, source })),
            }
        }
        first_error.filter(|_| self.seed_inputs.is_empty()).map_or(Ok(()), Err)
    }

    pub(super) fn get_case(&self, index: usize) -> (&'a Cases, &'a Case) {
        let cases = self.cases.expect("a case index implies a case directory");
        (cases, &cases.list[index])
    }
}

/// Reads the sources of the program at `path`, which is a file or a directory.
fn read_sources(config: &CorpusConfig, path: &Path) -> impl Iterator<Item = String> {
    let entries = WalkDir::new(path).max_depth(2).sort_by_file_name().into_iter().flatten();
    let is_source = |entry: &DirEntry| {
        entry.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= config.max_source_bytes)
    };
    entries.filter(is_source).take(config.max_source_files).filter_map(|entry| fs::read_to_string(entry.path()).ok())
}

/// Fails if the generator's output does not vary, since a search would then test only one input.
fn is_generator_deterministic(config: &StressConfig, jury: &Jury, worker: &mut Worker) -> Result<bool> {
    let seed_count = config.corpus.generator_probe_seeds;
    let mut generate_input = |round: u64| {
        let seed = config.seed.wrapping_add(round);
        jury.generate_input(worker, seed).map_err(|source| Error::Generator { seed, source: source.into() })
    };
    let first_input = generate_input(0)?;
    for round in 1..seed_count {
        if generate_input(round)? == first_input {
            continue;
        }
        if [generate_input(0)?, generate_input(0)?].iter().all(|input| *input == first_input) {
            return Ok(true);
        }
        // With `srand(time(0))`, all seeds generate the same input within one second.
        let mut inputs = (0..seed_count).map(&mut generate_input).collect::<Result<Vec<_>>>()?;
        inputs.dedup();
        let is_clock_seeded = inputs.len() < config.corpus.min_distinct_inputs;
        return if is_clock_seeded { Err(Error::ClockSeededGenerator) } else { Ok(false) };
    }
    Err(Error::ConstantGenerator { seed_count })
}
