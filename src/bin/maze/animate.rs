//! Replays a walk on the terminal's alternate screen.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

use anyhow::Result;
use maze::walk::{Move, Walk};
use maze::{Cell, Maze, draw};
use terminal_size::{Height, Width, terminal_size};
use xiaoha::cli::EXIT_INTERRUPTED;

const DEFAULT_DELAY: Duration = Duration::from_millis(150);
const MAX_REPLAY_DURATION: Duration = Duration::from_secs(30);
/// With a shorter delay, several moves are rendered in one frame.
const MIN_FRAME_DURATION: Duration = Duration::from_millis(20);
const FINAL_FRAME_DURATION: Duration = Duration::from_secs(1);

/// Switches to the alternate screen, hides the cursor, and disables line wrapping.
const ENTER_ALTERNATE_SCREEN: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE_ALTERNATE_SCREEN: &str = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
const CURSOR_HOME: &str = "\x1b[H";
const CLEAR_TO_LINE_END: &str = "\x1b[K";
const CLEAR_TO_SCREEN_END: &str = "\x1b[J";

pub fn replay_walk(maze: &Maze, walk: &mut Walk, delay: Option<Duration>) -> Result<()> {
    let move_count = walk.clone().count();
    let delay = delay.unwrap_or(DEFAULT_DELAY.min(MAX_REPLAY_DURATION / move_count as u32));
    let moves_per_frame = MIN_FRAME_DURATION.div_duration_f64(delay).ceil() as usize;
    let has_color = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;

    let _screen = AlternateScreen::enter()?;
    let (mut visible_rows, mut visible_cols) = (0..0, 0..0);
    let mut completed_moves = 0;
    while let Some(last_move) = walk.take(moves_per_frame).last() {
        completed_moves = move_count.min(completed_moves + moves_per_frame);
        let (action, cell) = match last_move {
            Move::Enter(cell) => ("enter", cell),
            Move::Backtrack(cell) => ("backtrack from", cell),
        };
        let Cell { row, col } = walk.get_position().unwrap_or(cell);
        let (Width(width), Height(height)) = terminal_size().unwrap_or((Width(80), Height(24)));
        visible_rows = scroll_viewport(visible_rows, row, height.saturating_sub(2), maze.grid.row_count());
        visible_cols = scroll_viewport(visible_cols, col, width.saturating_sub(1) / 2, maze.grid.col_count());

        let mut frame = draw::render_walk(maze, walk, visible_rows.clone(), visible_cols.clone());
        if !has_color {
            frame = anstream::adapter::strip_str(&frame).to_string();
        }
        let frame = frame.replace('\n', &format!("{CLEAR_TO_LINE_END}\n"));
        let status = format!("move {completed_moves} of {move_count}: {action} {cell}");
        write!(io::stdout(), "{CURSOR_HOME}{frame}{status}{CLEAR_TO_SCREEN_END}")?;
        io::stdout().flush()?;
        thread::sleep(delay * moves_per_frame as u32);
    }
    thread::sleep(FINAL_FRAME_DURATION);
    Ok(())
}

/// Returns the visible index range on one axis. It scrolls only when `position` is outside `viewport`.
fn scroll_viewport(viewport: Range<usize>, position: usize, terminal_length: u16, side_length: usize) -> Range<usize> {
    let visible_count = usize::from(terminal_length).clamp(1, side_length);
    if viewport.len() == visible_count && viewport.contains(&position) {
        return viewport;
    }
    let start_index = position.saturating_sub(visible_count / 2).min(side_length - visible_count);
    start_index..start_index + visible_count
}

/// A guard that restores the terminal on drop and on Ctrl-C.
struct AlternateScreen;

static IS_ALTERNATE_SCREEN_ACTIVE: AtomicBool = AtomicBool::new(false);

impl AlternateScreen {
    fn enter() -> Result<Self> {
        ctrlc::set_handler(|| {
            // The lock is held until exit, so that no frame is written to the restored screen.
            let _stdout = io::stdout().lock();
            drop(Self);
            process::exit(EXIT_INTERRUPTED.into());
        })?;
        // This also enables ANSI escape sequences on a Windows console.
        let mut stdout = anstream::AutoStream::always_ansi(io::stdout().lock());
        IS_ALTERNATE_SCREEN_ACTIVE.store(true, Ordering::SeqCst);
        stdout.write_all(ENTER_ALTERNATE_SCREEN.as_bytes())?;
        Ok(Self)
    }
}

impl Drop for AlternateScreen {
    fn drop(&mut self) {
        let mut stdout = io::stdout().lock();
        if IS_ALTERNATE_SCREEN_ACTIVE.swap(false, Ordering::SeqCst) {
            // A write error means that the terminal is closed, so it is ignored.
            let _ = stdout.write_all(LEAVE_ALTERNATE_SCREEN.as_bytes()).and_then(|()| stdout.flush());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::scroll_viewport;

    #[test]
    fn viewport_scrolls_only_when_position_is_outside_it() {
        assert_eq!(scroll_viewport(0..0, 3, 20, 5), 0..5);
        assert_eq!(scroll_viewport(0..10, 9, 10, 50), 0..10);
        assert_eq!(scroll_viewport(0..10, 10, 10, 50), 5..15);
        assert_eq!(scroll_viewport(0..10, 49, 10, 50), 40..50);
        assert_eq!(scroll_viewport(0..10, 7, 0, 50), 7..8);
    }
}
