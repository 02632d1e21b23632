//! Cooperative cancellation of one run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use std::{io, panic, thread};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The stack size of a main thread on Linux.
const DETACHED_STACK_BYTES: usize = 8 << 20;

/// Clones share one flag. A cancelled token stays cancelled.
#[derive(Clone, Debug, Default)]
pub struct CancellationToken(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_cancelled: AtomicBool,
    listeners: Mutex<Vec<Weak<dyn Cancel>>>,
}

/// A blocking operation that cannot poll the token, and must be woken.
pub trait Cancel: Send + Sync {
    fn cancel(&self);
}

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("interrupted")]
pub struct Cancelled;

impl From<Cancelled> for io::Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::new(io::ErrorKind::Interrupted, cancelled)
    }
}

impl CancellationToken {
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::SeqCst);
        self.0.listeners.lock().unwrap().iter().filter_map(Weak::upgrade).for_each(|listener| listener.cancel());
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Ordering::SeqCst)
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// Registers `listener` for cancellation. Returns `Cancelled` if the token is already cancelled.
    pub fn add_listener(&self, listener: Weak<dyn Cancel>) -> Result<(), Cancelled> {
        let mut listeners = self.0.listeners.lock().unwrap();
        listeners.retain(|listener| listener.strong_count() > 0);
        listeners.push(listener);
        self.check()
    }

    /// Runs `computation` on a new thread, which a cancellation abandons. For long computations that have no side
    /// effects and cannot poll the token, such as a sort.
    pub fn run_detached<T: Send + 'static>(
        &self,
        computation: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Cancelled> {
        self.check()?;
        let (sender, receiver) = mpsc::channel::<()>();
        let run_computation = move || (computation(), drop(sender)).0;
        let builder = thread::Builder::new().stack_size(DETACHED_STACK_BYTES);
        let thread = builder.spawn(run_computation).expect("failed to spawn a thread");
        while receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            self.check()?;
        }
        let result = thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
        self.check().map(|()| result)
    }

    /// Runs `operation`. After a cancellation its result is replaced by [`Cancelled`], the actual cause.
    pub fn run_unless_cancelled<T, E: From<Cancelled>>(
        &self,
        operation: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.check()?;
        let result = operation();
        self.check()?;
        result
    }
}

#[test]
fn cancellation_abandons_detached_computation() {
    let token = CancellationToken::default();
    assert_eq!(token.run_detached(|| 7), Ok(7));
    let (thread_token, (sender, receiver)) = (token.clone(), mpsc::channel());
    let result = token.run_detached(move || {
        thread_token.cancel();
        receiver.recv_timeout(Duration::from_secs(10))
    });
    assert_eq!(result, Err(Cancelled));
    assert!(sender.send(()).is_ok(), "the computation must still be running");
}
