//! The cancellation token and the event listener of one run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::event::{Event, Notice, Stage, StageId};
use crate::{CancellationToken, Cancelled};

/// Cheap to clone. The default is never cancelled and discards events.
#[derive(Clone)]
pub struct RunContext {
    pub cancellation: CancellationToken,
    listener: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Default for RunContext {
    fn default() -> Self {
        Self::new(CancellationToken::default(), Arc::new(drop))
    }
}

impl RunContext {
    /// `listener` is called from any worker thread.
    pub fn new(cancellation: CancellationToken, listener: Arc<dyn Fn(Event) + Send + Sync>) -> Self {
        Self { cancellation, listener }
    }

    pub fn check_cancelled(&self) -> Result<(), Cancelled> {
        self.cancellation.check()
    }

    pub fn notify(&self, notice: Notice) {
        (self.listener)(Event::Notice(notice));
    }

    /// `step_count` is `None` if the total is unknown.
    pub fn start_stage(&self, stage: Stage, step_count: Option<u64>) -> Progress {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = StageId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        (self.listener)(Event::StageStarted { id, stage, step_count });
        Progress { id, context: self.clone() }
    }
}

/// A guard for a running stage. Emits `StageFinished` on drop.
pub struct Progress {
    id: StageId,
    context: RunContext,
}

impl Progress {
    pub fn complete_step(&self) {
        (self.context.listener)(Event::StepCompleted(self.id));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        (self.context.listener)(Event::StageFinished(self.id));
    }
}
