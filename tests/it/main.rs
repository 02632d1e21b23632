//! End-to-end tests of the command-line programs.

// These tests use shell scripts as solutions. tests/portable covers Windows.
#![cfg(unix)]
// Some helpers are used only by Linux-only tests.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod building;
mod compatibility;
mod custom_problems;
#[cfg(target_os = "linux")]
mod diagnostics;
#[cfg(target_os = "linux")]
mod doc_examples;
mod export;
mod faults;
mod feedback;
mod fixture;
mod formats;
mod generate;
mod gradebook;
mod grading;
mod help;
mod html_pages;
mod input_settings;
mod judge;
mod judging;
mod jury;
mod limits;
mod maze_command;
mod maze_parsing;
mod other_judges;
mod packages;
mod path_counts;
mod persistent_runtime;
mod process;
mod projects;
mod reports;
mod roster;
#[cfg(target_os = "linux")]
mod run_time;
#[cfg(target_os = "linux")]
mod sandboxing;
mod saved_cases;
mod session;
mod snapshot;
mod solutions;
mod standards;
mod stress;
mod submissions;
mod termination;
mod test_data;
