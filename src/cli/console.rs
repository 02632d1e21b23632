//! Prints a session's events on stderr and its report on stdout.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Write};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use common::event::{Event, Stage, StageId};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use report::{Report, terminal};

use crate::Observer;

/// The interval between progress lines when stderr is not a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Console {
    /// Suspends the progress bars while a line is printed.
    progress_bars: LazyLock<MultiProgress>,
    /// The progress bar of each active stage, and the time of its last progress line.
    stages: Mutex<HashMap<StageId, (ProgressBar, Instant)>>,
}

impl Console {
    /// Prints `message` on stderr. A closed stderr is not an error.
    pub fn print_line(&self, message: &str) {
        let _ = self.progress_bars.suspend(|| writeln!(io::stderr(), "{message}"));
    }

    fn start_stage(&self, id: StageId, stage: &Stage, step_count: Option<u64>) {
        let description = report::describe_stage(stage);
        // Without a terminal, log the main stages even if they end before the first progress line.
        if matches!(stage, Stage::Judging { .. } | Stage::Searching { .. }) && self.progress_bars.is_hidden() {
            self.print_line(&description);
        }
        let template = if step_count.is_some() { "{msg} [{bar:30}] {pos}/{len}" } else { "{msg} {pos}" };
        let style = ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
        let bar = self.progress_bars.add(step_count.map_or_else(ProgressBar::no_length, ProgressBar::new));
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        bar.set_message(description);
        self.stages.lock().unwrap().insert(id, (bar, Instant::now()));
    }

    fn advance_stage(&self, id: StageId) {
        let mut stages = self.stages.lock().unwrap();
        let Some((bar, last_line_time)) = stages.get_mut(&id) else { return };
        bar.inc(1);
        if last_line_time.elapsed() > LOG_INTERVAL && self.progress_bars.is_hidden() {
            *last_line_time = Instant::now();
            let total_suffix = bar.length().map(|step_count| format!("/{step_count}")).unwrap_or_default();
            self.print_line(&format!("{}: {}{total_suffix}", bar.message(), bar.position()));
        }
    }
}

impl Observer for Console {
    fn handle_event(&self, event: Event) {
        match event {
            Event::StageStarted { id, stage, step_count } => self.start_stage(id, &stage, step_count),
            Event::StepCompleted(id) => self.advance_stage(id),
            Event::StageFinished(id) => drop(self.stages.lock().unwrap().remove(&id)),
            Event::Notice(notice) => self.print_line(&report::describe_notice(&notice)),
        }
    }

    fn handle_report(&self, report: &Report) -> io::Result<()> {
        let terminal_width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        let mut text = Vec::new();
        terminal::write_report(report, terminal_width, &mut text)?;
        match anstream::stdout().write_all(&text) {
            // Ignore a closed stdout, so that the exit code still reports the verdict.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }
}
