//! The stored cases after validation, with their answers.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use common::RunContext;
use common::event::{Notice, Stage};
use sandbox::Worker;

use super::cases::{self, Cases};
use super::jury::Jury;
use super::test_case::{AnswerFile, TestCase};
use crate::error::{Error, InvalidInput, InvalidTestData, JuryError, Result, SubtaskError};
use crate::workers::Workers;

/// The cache size for solved cases. Other cases are read again on demand, but no jury program runs again.
const MAX_CACHE_BYTES: usize = 24 << 20;
/// The number of cases used for the checker self-test.
const SELF_TEST_CASE_COUNT: usize = 5;

pub struct TestData<'a> {
    pub cases: &'a Cases,
    pub jury: &'a Jury<'a>,
    /// The sorted case indexes of each subtask.
    pub subtask_cases: Vec<Vec<usize>>,
    /// The sorted indexes of the cases that each subtask `requires`.
    pub required_cases: Vec<Vec<usize>>,
    cache: Vec<Option<Box<TestCase>>>,
    answer_store: Mutex<AnswerStore>,
}

/// The oracle's answers to uncached cases, in an anonymous temp file.
#[derive(Default)]
struct AnswerStore {
    file: Option<File>,
    /// The byte range in `file` for each case index.
    ranges: BTreeMap<usize, Range<u64>>,
}

impl AnswerStore {
    fn write_answer(&mut self, case_index: usize, answer: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            no_file => no_file.insert(tempfile::tempfile()?),
        };
        let start = file.seek(SeekFrom::End(0))?;
        self.ranges.insert(case_index, start..start + answer.len() as u64);
        file.write_all(answer)
    }

    fn read_answer(&mut self, case_index: usize) -> io::Result<Option<Vec<u8>>> {
        let (Some(file), Some(range)) = (&mut self.file, self.ranges.get(&case_index)) else { return Ok(None) };
        let mut answer = vec![0; (range.end - range.start) as usize];
        file.seek(SeekFrom::Start(range.start))?;
        file.read_exact(&mut answer)?;
        Ok(Some(answer))
    }
}

impl<'a> TestData<'a> {
    /// Validates and solves every case, so that jury errors are reported before any solution runs.
    pub fn load(cases: &'a Cases, jury: &'a Jury<'a>, workers: &mut Workers) -> Result<Self> {
        let problem = jury.problem;
        let mut conditions = Vec::new();
        for (index, subtask) in problem.subtasks.iter().enumerate() {
            if let Some(text) = &subtask.condition {
                let condition = (problem.input_domain.parse_condition(text))
                    .ok_or_else(|| SubtaskError::ConditionWithoutFormat { title: subtask.format_title() })?
                    .map_err(|source| SubtaskError::Condition { title: subtask.format_title(), source })?;
                conditions.push((index, condition));
            }
        }
        let iter_subtasks = || problem.subtasks.iter();
        let required_cases = iter_subtasks().map(|subtask| subtask.find_case_indexes(&subtask.requires, cases));
        let required_cases = required_cases.collect::<Result<_>>()?;
        let subtask_cases = iter_subtasks().map(|subtask| subtask.find_case_indexes(&subtask.cases, cases));
        let subtask_cases = Mutex::new(subtask_cases.collect::<Result<Vec<_>>>()?);

        let progress = workers.context.start_stage(Stage::CheckingCases, Some(cases.list.len() as u64));
        let (total_bytes, errors) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
        let (mut cache, answer_store) = (vec![None; cases.list.len()], Mutex::new(AnswerStore::default()));
        let cache_entries = cases.list.iter().zip(&mut cache).enumerate();
        workers.find(cache_entries, |worker, (index, (case, cache_entry))| {
            progress.complete_step();
            let test = match jury.solve_case(worker, cases, case) {
                Ok(test) => test,
                Err(error @ Error::Cancelled(_)) => return Err(error),
                Err(error) => {
                    let mut errors = errors.lock().unwrap();
                    errors.insert(index, error);
                    return Ok((errors.len() > InvalidTestData::MAX_LISTED_ERRORS).then_some(()));
                }
            };
            for (subtask_index, _) in conditions.iter().filter(|(_, predicate)| predicate(&test.input)) {
                subtask_cases.lock().unwrap()[*subtask_index].push(index);
            }
            let entry_bytes = test.input.capacity() + test.answer.capacity() + 100;
            if total_bytes.fetch_add(entry_bytes, Ordering::Relaxed) + entry_bytes <= MAX_CACHE_BYTES {
                *cache_entry = Some(Box::new(test));
            } else if problem.get_oracle().is_some() {
                answer_store.lock().unwrap().write_answer(index, &test.answer).map_err(JuryError::StoreAnswer)?;
            }
            Ok(None)
        })?;

        let errors: Vec<Error> = errors.into_inner().unwrap().into_values().collect();
        if !errors.is_empty() {
            return Err(InvalidTestData { errors, has_no_valid_case: total_bytes.into_inner() == 0 }.into());
        }
        let mut subtask_cases = subtask_cases.into_inner().unwrap();
        subtask_cases.iter_mut().for_each(|indexes| indexes.sort_unstable());
        let data = Self { cases, jury, subtask_cases, required_cases, cache, answer_store };
        jury.verify_oracle(workers.first_worker_mut())?;
        if jury.has_custom_checker() {
            let case_indexes = (0..data.cache.len()).take(SELF_TEST_CASE_COUNT);
            let tests = case_indexes.map(|index| Ok(data.load_test(index, workers.first_worker_mut())?.into_owned()));
            let tests = tests.collect::<Result<Vec<_>>>()?;
            jury.measure_scale(workers.first_worker_mut(), data.cache.len(), |worker, index| {
                data.load_test(index, worker)
            })?;
            jury.verify_rejection(workers.first_worker_mut(), &tests)?;
        }
        Ok(data)
    }

    /// Rejects an empty subtask, which would award its score unconditionally. The case list must be complete.
    pub fn validate_subtask_coverage(&self, context: &RunContext) -> Result<()> {
        if let Some(index) = self.subtask_cases.iter().position(Vec::is_empty) {
            return Err(SubtaskError::Empty { title: self.jury.problem.subtasks[index].format_title() }.into());
        }
        // Samples are often unscored. Any other unscored case is probably a configuration error.
        let cases = self.cases.list.iter().enumerate().filter(|_| !self.subtask_cases.is_empty());
        let names = cases.filter(|&(index, _)| self.find_subtasks(index).next().is_none()).map(|(_, case)| case.name());
        let unscored_names: Vec<_> = names.filter(|name| !name.contains("sample")).collect();
        if let Some(first_name) = unscored_names.first() {
            context.notify(Notice::UnscoredCases { count: unscored_names.len(), first_name: first_name.clone() });
        }
        Ok(())
    }

    /// Returns the indexes of the subtasks that contain the case.
    pub(crate) fn find_subtasks(&self, case_index: usize) -> impl Iterator<Item = usize> {
        (0..self.subtask_cases.len()).filter(move |&index| self.subtask_cases[index].binary_search(&case_index).is_ok())
    }

    pub fn load_test(&self, index: usize, worker: &mut Worker) -> Result<Cow<'_, TestCase>> {
        if let Some(test) = &self.cache[index] {
            return Ok(Cow::Borrowed(test));
        }
        let case = &self.cases.list[index];
        let bytes = cases::read_file(&self.cases.get_input_path(case))?;
        let input = self.jury.problem.input_domain.parse_input(bytes).map_err(InvalidInput::Malformed)?;
        let stored_answer = self.answer_store.lock().unwrap().read_answer(index)?;
        Ok(Cow::Owned(match stored_answer {
            Some(answer) => TestCase { input: input.bytes, answer },
            None => self.jury.for_case(case).compute_answer(worker, input, &AnswerFile::read_all(self.cases, case)?)?,
        }))
    }
}
