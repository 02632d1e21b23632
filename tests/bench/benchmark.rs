//! Times candidates in round-robin order, and prints the ratios of the median durations.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::workspace::Workspace;

pub enum Target {
    /// The subject takes at most this multiple of the baseline's time.
    MaxSlowdown(f64),
    /// The baseline takes at least this multiple of the subject's time.
    MinSpeedup(f64),
    None,
}

pub struct Candidate<'a> {
    name: &'a str,
    is_installed: bool,
    /// Builds the command for a repetition index. This closure is excluded from the measured time.
    build_command: Box<dyn Fn(usize) -> Result<Command> + 'a>,
    /// Returns whether the combined stdout and stderr indicate that the command completed.
    is_valid_output: Box<dyn Fn(&str) -> bool + 'a>,
}

impl Workspace {
    /// Compares `subject` with each installed baseline, and returns the number of missed targets.
    pub fn run_benchmark(
        &self,
        title: &str,
        repetition_count: usize,
        subject: Candidate,
        baselines: &[(Candidate, Target)],
    ) -> Result<usize> {
        let installed_baselines = baselines.iter().map(|entry| &entry.0).filter(|baseline| baseline.is_installed);
        let candidates: Vec<&Candidate> = [&subject].into_iter().chain(installed_baselines).collect();
        let mut durations = vec![Vec::new(); candidates.len()];
        // Repetition 0 warms the caches and is discarded.
        for repetition in 0..=repetition_count {
            for (candidate, durations) in candidates.iter().zip(&mut durations) {
                let seconds = candidate.measure_seconds(repetition, &self.resolve_path("log"))?;
                durations.extend((repetition > 0).then_some(seconds));
            }
        }
        let mut medians = durations.into_iter().map(|mut durations| {
            durations.sort_by(f64::total_cmp);
            durations[durations.len() / 2]
        });

        let subject_seconds = medians.next().unwrap_or_default();
        println!("\n{title}\n  {:<34}{:>10.2} ms", subject.name, subject_seconds * 1e3);
        let mut missed_count = 0;
        for (Candidate { name, is_installed, .. }, target) in baselines {
            if !is_installed {
                println!("  {name} is not installed");
                continue;
            }
            let baseline_seconds = medians.next().unwrap_or_default();
            let (slowdown, speedup) = (subject_seconds / baseline_seconds, baseline_seconds / subject_seconds);
            let (ratio_text, meets_target) = match *target {
                Target::MaxSlowdown(max_ratio) => {
                    (format!("{slowdown:.2}× its time (at most {max_ratio})"), slowdown <= max_ratio)
                }
                Target::MinSpeedup(min_ratio) => {
                    (format!("{speedup:.1}× faster (at least {min_ratio})"), speedup >= min_ratio)
                }
                Target::None => (format!("{speedup:.1}× faster"), true),
            };
            missed_count += usize::from(!meets_target);
            let suffix = if meets_target { "" } else { "  MISSED" };
            println!("  {name:<34}{:>10.2} ms  xiaoha: {ratio_text}{suffix}", baseline_seconds * 1e3);
        }
        Ok(missed_count)
    }
}

impl<'a> Candidate<'a> {
    pub fn new(
        name: &'a str,
        build_command: impl Fn(usize) -> Result<Command> + 'a,
        is_valid_output: impl Fn(&str) -> bool + 'a,
    ) -> Self {
        let (build_command, is_valid_output) = (Box::new(build_command), Box::new(is_valid_output));
        Self { name, is_installed: true, build_command, is_valid_output }
    }

    /// The candidate is skipped unless `probe_command` succeeds.
    pub fn with_probe(self, workspace: &Workspace, probe_command: &str) -> Self {
        Self { is_installed: workspace.run_command(probe_command).is_ok(), ..self }
    }

    pub fn with_output_check(self, is_valid_output: impl Fn(&str) -> bool + 'a) -> Self {
        Self { is_valid_output: Box::new(is_valid_output), ..self }
    }

    fn measure_seconds(&self, repetition: usize, log_path: &Path) -> Result<f64> {
        let mut command = (self.build_command)(repetition)?;
        fs::write(log_path, "")?;
        let log_file = File::options().append(true).open(log_path)?;
        command.stdout(log_file.try_clone()?).stderr(log_file);
        let start_time = Instant::now();
        command.status()?;
        let seconds = start_time.elapsed().as_secs_f64();
        let output = String::from_utf8_lossy(&fs::read(log_path)?).into_owned();
        ensure!((self.is_valid_output)(&output), "unexpected output from {}:\n{output}", self.name);
        Ok(seconds)
    }
}
