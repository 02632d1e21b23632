//! Runs tasks on the sandbox workers in parallel. Results do not depend on the worker count.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use common::{Cancelled, RunContext};
use sandbox::Worker;

/// Uses one thread per element of `pool`. `W` can be `()` for tasks that run no program.
pub struct Workers<'a, W = Worker> {
    pub context: &'a RunContext,
    pub pool: &'a mut [W],
}

impl<W: Send> Workers<'_, W> {
    /// Returns a worker for sequential tasks.
    pub fn first_worker_mut(&mut self) -> &mut W {
        &mut self.pool[0]
    }

    /// Returns the index and result of the first item for which `task` returns `Some` or `Err`. All earlier items have
    /// been processed, and a few later items may have been.
    pub fn find<I, T: Send, E: From<Cancelled> + Send>(
        &mut self,
        items: impl Iterator<Item = I> + Send,
        task: impl Fn(&mut W, I) -> Result<Option<T>, E> + Sync,
    ) -> Result<Option<(usize, T)>, E> {
        let context = self.context;
        let max_items = items.size_hint().1.unwrap_or(usize::MAX);
        let queue = Mutex::new(items.fuse().enumerate());
        let is_done = AtomicBool::new(false);
        let process_queue = |worker: &mut W| {
            while !is_done.load(Ordering::Relaxed) {
                let (index, item) = queue.lock().unwrap().next()?;
                let result = context.check_cancelled().map_err(Into::into).and_then(|()| task(worker, item));
                if let Some(result) = result.transpose() {
                    is_done.store(true, Ordering::Relaxed);
                    return Some((index, result));
                }
            }
            None
        };
        let (local_worker, other_workers) = self.pool.split_first_mut().expect("`pool` is not empty");
        let first_result = thread::scope(|scope| {
            let spawned_workers = other_workers.iter_mut().take(max_items.saturating_sub(1));
            let threads: Vec<_> = spawned_workers.map(|worker| scope.spawn(|| process_queue(worker))).collect();
            let local_result = process_queue(local_worker);
            let thread_results = threads.into_iter().filter_map(|thread| thread.join().expect("a worker panicked"));
            thread_results.chain(local_result).min_by_key(|(index, _)| *index)
        });
        first_result.map(|(index, result)| Ok((index, result?))).transpose()
    }

    pub fn for_each<I, E: From<Cancelled> + Send>(
        &mut self,
        items: impl Iterator<Item = I> + Send,
        task: impl Fn(&mut W, I) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        self.find(items, |worker, item| task(worker, item).map(|()| None::<()>)).map(drop)
    }

    /// Returns the results in the order of `items`.
    pub fn map<I: Send, T: Send, E: From<Cancelled> + Send>(
        &mut self,
        items: Vec<I>,
        task: impl Fn(&mut W, I) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let mut results: Vec<Option<T>> = items.iter().map(|_| None).collect();
        self.for_each(items.into_iter().zip(&mut results), |worker, (item, result)| {
            *result = Some(task(worker, item)?);
            Ok::<_, E>(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }
}
