//! Runs a solution and an interactor with their standard streams cross-connected.
//!
//! This process relays the data, which doubles the cost of a round trip. In exchange, it can record and limit the
//! transcript, neither program gets a broken pipe, and neither reads EOF before its peer's exit is recorded.

mod transcript;
mod wait_state;

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::thread;

use transcript::Transcript;
pub use transcript::{Side, TranscriptLine};
use wait_state::WaitState;

use crate::executor::{Execute, Pipes};
use crate::workspace::Workspace;
use crate::{Job, Limit, Limits, Run, system};

/// The `stdout` of each run contains the bytes that its side sent.
#[derive(Debug, Clone)]
pub struct InteractiveRun {
    pub solution: Run,
    pub interactor: Run,
    /// The side that exited first. Its peer may have failed only because of the resulting EOF.
    pub first_to_exit: Side,
    /// Whether both sides were blocked on each other. The solution was then killed first, with [`Limit::Idle`].
    pub is_deadlocked: bool,
    /// The last lines of the transcript, oldest first.
    pub last_lines: Vec<TranscriptLine>,
    /// Whether the interactor waited for input after the solution's output ended. Requires [`EofMode::Withhold`].
    pub(crate) is_input_missing: bool,
}

/// What the interactor reads after the end of the solution's output.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EofMode {
    Forward,
    /// The read blocks, and both programs are then killed.
    Withhold,
}

struct State {
    transcript: Transcript,
    wait_state: WaitState,
    /// Whether the interactor has exited with a result that the solution can no longer change.
    is_decided: bool,
    is_input_missing: bool,
}

struct SharedState {
    state: Mutex<State>,
    /// Notified after each poll of a program, and when a program exits.
    state_changed: Condvar,
    is_decisive: fn(&Run) -> bool,
    eof_mode: EofMode,
}

/// `sides` is `[solution, interactor]`.
pub(crate) fn run_interactive(
    sides: [(&mut Workspace, Job); 2],
    is_decisive: fn(&Run) -> bool,
    eof_mode: EofMode,
) -> io::Result<InteractiveRun> {
    let limits = sides.each_ref().map(|(_, job)| job.limits);
    let state = State {
        transcript: Transcript::new(limits.map(|limits| limits.output_bytes)),
        wait_state: WaitState::new(limits.map(|limits| limits.idle_time)),
        is_decided: false,
        is_input_missing: false,
    };
    let shared_state = SharedState { state: Mutex::new(state), state_changed: Condvar::new(), is_decisive, eof_mode };
    // `WaitState` detects idling. The executor's own idle limit is only a fallback.
    let idle_time = limits.iter().map(|limits| (limits.cpu_time + limits.idle_time) * 10).sum();

    let [solution, interactor] = sides;
    let (solution_pipes, from_solution, to_solution) = create_pipes()?;
    let (interactor_pipes, from_interactor, to_interactor) = create_pipes()?;
    let run_side = |side, (workspace, job): (&mut Workspace, Job), pipes| {
        shared_state.run_side(side, workspace, Job { limits: Limits { idle_time, ..job.limits }, ..job }, pipes)
    };
    let (solution, interactor) = thread::scope(|scope| -> io::Result<_> {
        let new_thread_builder = thread::Builder::new;
        let interactor_thread = (|| {
            new_thread_builder()
                .spawn_scoped(scope, || shared_state.relay_output(Side::Solution, from_solution, to_interactor))?;
            new_thread_builder()
                .spawn_scoped(scope, || shared_state.relay_output(Side::Interactor, from_interactor, to_solution))?;
            new_thread_builder().spawn_scoped(scope, || run_side(Side::Interactor, interactor, interactor_pipes))
        })();
        // If a thread fails to spawn, the relay threads must not wait for programs that never start.
        let interactor_thread =
            interactor_thread.inspect_err(|_| Side::ALL.into_iter().for_each(|side| shared_state.mark_exited(side)))?;
        let solution = run_side(Side::Solution, solution, solution_pipes);
        Ok((solution?, interactor_thread.join().expect("the interactor thread panicked")?))
    })?;

    let State { mut transcript, wait_state, is_input_missing, .. } = shared_state.state.into_inner().unwrap();
    let last_lines = transcript.collect_last_lines();
    let mut finalize_run = |side, mut run: Run| {
        if transcript.is_over_limit(side) {
            run.mark_exceeded(Limit::Output);
        }
        Run { stdout: transcript.take_output(side), ..run }
    };
    Ok(InteractiveRun {
        solution: finalize_run(Side::Solution, solution),
        interactor: finalize_run(Side::Interactor, interactor),
        first_to_exit: wait_state.first_to_exit.expect("both sides have exited"),
        is_deadlocked: wait_state.is_deadlocked,
        last_lines,
        is_input_missing,
    })
}

/// Returns the program's pipe ends, followed by the relay's.
fn create_pipes() -> io::Result<(Pipes, PipeReader, PipeWriter)> {
    let ((stdin, to_program), (from_program, stdout)) = (system::pipe()?, system::pipe()?);
    Ok((Pipes { stdin, stdout }, from_program, to_program))
}

impl SharedState {
    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn run_side(&self, side: Side, workspace: &mut Workspace, job: Job, pipes: Pipes) -> io::Result<Run> {
        let mut on_poll = |activity| {
            self.state_changed.notify_all();
            let State { transcript, wait_state, is_decided, is_input_missing } = &mut *self.lock_state();
            let is_idle = wait_state.record_poll(side, activity, transcript.count_bytes());
            let should_stop = *is_decided || *is_input_missing;
            let checks =
                [(Limit::Output, transcript.is_over_limit(side)), (Limit::Idle, is_idle), (Limit::Wall, should_stop)];
            checks.into_iter().find_map(|(limit, is_exceeded)| is_exceeded.then_some(limit))
        };
        let run = workspace.run(job, |executor| executor.run_piped(job, pipes, &mut on_poll));
        self.mark_exited(side);
        if side == Side::Interactor && run.as_ref().is_ok_and(self.is_decisive) {
            self.lock_state().is_decided = true;
        }
        run
    }

    fn mark_exited(&self, side: Side) {
        self.lock_state().wait_state.mark_exited(side);
        self.state_changed.notify_all();
    }

    /// Forwards the output of `side` to its peer, followed by EOF.
    fn relay_output(&self, side: Side, mut reader: PipeReader, mut writer: PipeWriter) {
        let mut chunk = vec![0; 64 << 10];
        loop {
            match reader.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => break,
                Ok(byte_count) => {
                    self.lock_state().transcript.push(side, &chunk[..byte_count]);
                    // Data sent to a program that has exited is discarded.
                    let _ = writer.write_all(&chunk[..byte_count]);
                }
            }
        }
        // Delay EOF so that a solution that later crashes or hangs gets that verdict, unless it is waiting for input.
        self.wait_until_exited_or_blocked(side, side == Side::Solution);
        if side == Side::Solution && self.eof_mode == EofMode::Withhold {
            let has_exited = self.wait_until_exited_or_blocked(Side::Interactor, true);
            self.lock_state().is_input_missing = !has_exited;
        }
    }

    /// Returns true when `side` exits, and false after a few polls. With `requires_reading`, only consecutive polls at
    /// which `side` may be waiting for input count.
    fn wait_until_exited_or_blocked(&self, side: Side, requires_reading: bool) -> bool {
        /// One poll is not evidence: the state of a process is briefly unknown while it forks or exits.
        const GRACE_POLL_COUNT: u64 = 5;

        let state = self.lock_state();
        let mut grace_start = state.wait_state.get_poll_count(side);
        let state = self.state_changed.wait_while(state, |State { wait_state, .. }| {
            if requires_reading && !wait_state.may_be_reading(side) {
                grace_start = wait_state.get_poll_count(side);
            }
            !wait_state.has_exited(side) && wait_state.get_poll_count(side) < grace_start + GRACE_POLL_COUNT
        });
        state.unwrap().wait_state.has_exited(side)
    }
}
