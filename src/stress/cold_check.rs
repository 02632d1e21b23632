//! Repeats a few inputs from a cold start, since a warm run excludes the runtime's startup time and its imports.

use std::sync::Arc;
use std::time::Duration;

use harness::workers::Workers;

use crate::error::{Error, Result};
use crate::execution::{Executor, FailedCase, GeneratedCase};

/// The shortest, the longest and the slowest of the cases that passed a warm run, each with its rank.
#[derive(Default)]
pub struct ColdCheck([Option<(i128, Arc<GeneratedCase>)>; 3]);

impl ColdCheck {
    /// Ties are broken by the input, so that the selection does not depend on the order of the calls.
    pub fn add_case(&mut self, case: &Arc<GeneratedCase>, cpu_time: Duration) {
        let length = case.test.input.len() as i128;
        for (entry, rank) in self.0.iter_mut().zip([-length, length, cpu_time.as_nanos() as i128]) {
            let key = (rank, &case.test.input);
            if entry.as_ref().is_none_or(|(best_rank, best_case)| key > (*best_rank, &best_case.test.input)) {
                *entry = Some((rank, case.clone()));
            }
        }
    }

    /// Returns the first failure, and the minimum CPU time of the runs that passed.
    pub fn run_cases<W: Send>(
        self,
        cold_executor: &dyn Executor<W>,
        workers: &mut Workers<W>,
    ) -> Result<(Option<FailedCase>, Option<Duration>)> {
        let mut cases = Vec::new();
        for (_, case) in self.0.into_iter().flatten() {
            if !cases.iter().any(|other_case| Arc::ptr_eq(other_case, &case)) {
                cases.push(case);
            }
        }
        let results = workers.map(cases, |worker, case| {
            let test_result = cold_executor.run_solution(worker, &case, cold_executor.limits())?;
            Ok::<_, Error>((case, test_result))
        })?;
        let passed_results = results.iter().filter(|(_, test_result)| test_result.failure.is_none());
        let min_cpu_time = passed_results.map(|(_, test_result)| test_result.usage.cpu_time).min();
        let failed_result = results.into_iter().find(|(_, test_result)| test_result.failure.is_some());
        let failed_case = failed_result.and_then(|(case, result)| FailedCase::from_result((*case).clone(), result));
        Ok((failed_case, min_cpu_time))
    }
}
