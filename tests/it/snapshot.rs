//! Snapshots of Xiaoha's messages and reports: one transcript per test, in `snapshots/MODULE__TEST.snap`.
//!
//! After changing a message, run `INSTA_UPDATE=always cargo test --test it` and review the diff. Record only
//! machine-independent text: assert on JSON for results, and on a token for third-party text.

use std::cell::RefCell;
use std::{env, thread};

use crate::fixture::RUNNER;
use crate::process::RunOutput;

thread_local! {
    static TRANSCRIPT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Matches the lines that quote a compiler's diagnostics or a program's stderr.
const QUOTED_LINE_PATTERN: &str = r"(?m)^(.*\w\.\w+:\d+: | *\d* \|).*\n";

/// Collects the current test's transcript, and compares the transcript with the stored snapshot on drop.
#[must_use = "the transcript is compared when this is dropped"]
pub struct Snapshot(insta::Settings);

impl Snapshot {
    pub fn start() -> Self {
        assert!(TRANSCRIPT.replace(Some(String::new())).is_none(), "this test has already started a snapshot");
        let mut settings = insta::Settings::new();
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        Self(settings).with_filter(r"\.tmp[[:alnum:]]{6}", "").with_filter(r"[A-Z][a-z ]+ \((os error \d+)\)", "[$1]")
    }

    /// Replaces each match of the regular expression `pattern` in the transcript.
    pub fn with_filter(mut self, pattern: &str, replacement: &str) -> Self {
        self.0.add_filter(pattern, replacement);
        self
    }

    /// Omits text that depends on the version of a compiler or of the C library.
    pub fn without_quoted_lines(self) -> Self {
        self.with_filter(QUOTED_LINE_PATTERN, "")
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        let mut transcript = TRANSCRIPT.take().unwrap();
        // Non-Linux systems have no sandbox, so the recorded command lines and notes differ.
        if thread::panicking() || cfg!(not(target_os = "linux")) {
            return;
        }
        assert!(!transcript.is_empty(), "this test recorded nothing");
        for (path, placeholder) in [
            (RUNNER.trim_end_matches("runner"), ""),
            (concat!(env!("CARGO_MANIFEST_DIR"), "/"), "[ROOT]/"),
            (env::temp_dir().join(".tmp").to_str().unwrap(), "[TEMP].tmp"),
        ] {
            transcript = transcript.replace(path, placeholder);
        }
        // The test harness names each thread after its test.
        let name = thread::current().name().unwrap().replace("::", "__");
        self.0.bind(|| insta::assert_snapshot!(name, transcript));
    }
}

/// Appends `text` to the current test's transcript, verbatim.
#[track_caller]
pub fn record_text(label: &str, text: &str) {
    let is_started = TRANSCRIPT.with_borrow_mut(|transcript| {
        transcript.as_mut().map(|transcript| *transcript += &format!("--- {label}\n{}\n", text.trim_end())).is_some()
    });
    assert!(is_started, "call Snapshot::start() before recording {label}");
}

/// Records a report with its times and memory sizes masked.
#[track_caller]
pub fn record_report(label: &str, report: &str) {
    record_text(label, &mask_numbers(report, |_| false));
}

/// Like [`record_report`], but also masks numbers in sentences, which depend on search timing.
#[track_caller]
pub fn record_search_report(label: &str, report: &str) {
    let is_sentence =
        |tokens: &[&str]| tokens.iter().filter(|token| token.chars().all(char::is_alphabetic)).count() >= 4;
    record_text(label, &mask_numbers(report, is_sentence));
}

/// Records only the lines that contain `token`, masked as by [`record_search_report`].
#[track_caller]
pub fn record_matching_lines(token: &str, report: &str) {
    let lines: Vec<_> = report.lines().filter(|line| line.contains(token)).collect();
    assert!(!lines.is_empty(), "{token:?} not found in:\n{report}");
    record_search_report("matching lines", &lines.join("\n"));
}

/// Masks each time and size, and each number in a line whose tokens satisfy `has_counts`.
fn mask_numbers(report: &str, has_counts: impl Fn(&[&str]) -> bool) -> String {
    const PUNCTUATION: [char; 5] = ['.', ',', ';', ':', ')'];
    let mask_line = |line: &str| {
        let tokens: Vec<_> = line.split_whitespace().collect();
        let mut masked_tokens: Vec<String> = Vec::new();
        let is_number = |token: &str| {
            token.starts_with(|first_char: char| first_char.is_ascii_digit()) && token.parse::<f64>().is_ok()
        };
        for (index, token) in tokens.iter().enumerate() {
            let stem = token.trim_end_matches(PUNCTUATION);
            let suffix = &token[stem.len()..];
            let placeholder = match stem {
                "ms" | "s" => Some("[TIME]"),
                "KiB" | "MiB" | "GiB" => Some("[SIZE]"),
                _ => None,
            };
            match placeholder {
                Some(placeholder) if index > 0 && is_number(tokens[index - 1]) => {
                    *masked_tokens.last_mut().unwrap() = [placeholder, suffix].concat()
                }
                _ if is_number(stem) && has_counts(&tokens) => masked_tokens.push(["#", suffix].concat()),
                _ => masked_tokens.push(token.to_string()),
            }
        }
        // A table pads each number to its column's width, so a masked line keeps only its indentation.
        let indentation = &line[..line.len() - line.trim_start().len()];
        if masked_tokens == tokens { line.to_owned() } else { format!("{indentation}{}", masked_tokens.join(" ")) }
    };
    report.lines().map(mask_line).collect::<Vec<_>>().join("\n")
}

/// Records `stderr` without its progress lines.
#[track_caller]
pub fn record_stderr_text(label: &str, stderr: &str) {
    record_text(label, &stderr.lines().filter(|line| !is_progress_line(line)).collect::<Vec<_>>().join("\n"));
}

/// Whether `line` is `STAGE: DONE` or `STAGE: DONE/TOTAL`, which a slow run prints every few seconds.
fn is_progress_line(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(_, counts)| counts.split('/').all(|count| count.parse::<u64>().is_ok()))
}

impl RunOutput {
    /// Asserts exit code 2, and records the error message.
    #[track_caller]
    pub fn record_error(&self) -> &Self {
        self.record_stderr(2)
    }

    /// Asserts the exit code, and records stderr without its progress lines.
    #[track_caller]
    pub fn record_stderr(&self, exit_code: i32) -> &Self {
        assert_eq!(self.exit_code, Some(exit_code), "{self:#?}");
        record_stderr_text(&format!("{} (exit {exit_code}, stderr)", self.command_line), &self.stderr);
        self
    }

    /// Asserts the exit code, and records stdout as [`record_report`] does.
    #[track_caller]
    pub fn record_stdout(&self, exit_code: i32) -> &Self {
        assert_eq!(self.exit_code, Some(exit_code), "{self:#?}");
        record_report(&format!("{} (exit {exit_code}, stdout)", self.command_line), &self.stdout);
        self
    }
}
