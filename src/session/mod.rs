//! The command pipelines, with one module per public method of [`Session`].

mod builtin_judge;
mod case_directory;
mod environment;
mod export;
mod generate;
mod grade;
mod judging;
mod report_targets;
mod stress;
mod test_data;
mod time_limit;

use std::io;
use std::sync::Arc;

use common::event::Event;
use common::{CancellationToken, RunContext};
use report::Report;

pub use self::export::ExportSummary;
pub use self::generate::GenerationOutput;
use crate::config::SessionConfig;
use crate::error::Result;

/// Receives a session's events and report. Methods may be called from any worker thread.
pub trait Observer: Send + Sync {
    fn handle_event(&self, event: Event);

    /// Called before the report files are written, and with the finished searches if a stress test stops early.
    fn handle_report(&self, _report: &Report) -> io::Result<()> {
        Ok(())
    }
}

/// The entry point of the library. Each call uses a separate sandbox and cancellation token.
pub struct Session {
    config: SessionConfig,
    observer: Arc<dyn Observer>,
}

impl Session {
    pub fn new(config: SessionConfig, observer: Arc<dyn Observer>) -> Self {
        Self { config, observer }
    }

    fn run_pipeline<T>(
        &self,
        cancellation: &CancellationToken,
        pipeline: impl FnOnce(&RunContext) -> Result<T>,
    ) -> Result<T> {
        let observer = Arc::clone(&self.observer);
        let context = RunContext::new(cancellation.clone(), Arc::new(move |event| observer.handle_event(event)));
        cancellation.run_unless_cancelled(|| pipeline(&context))
    }
}
