//! Formats the flags that affect a verdict, for the command that reproduces a failure.

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use common::text;

/// Flags that only select solutions, cases or output files, or that need one of those.
const EXCLUDED_FLAGS: [&str; 11] =
    ["command", "case", "jobs", "json", "junit", "csv", "html", "feedback", "roster", "save", "statement"];

/// The long name and the formatted text of each flag on the command line.
pub struct RerunFlags(Vec<(String, String)>);

impl RerunFlags {
    pub fn new(command: &Command, matches: &ArgMatches) -> Self {
        if let Some((name, matches)) = matches.subcommand() {
            return Self::new(command.find_subcommand(name).expect("`name` is a parsed subcommand"), matches);
        }
        let mut flags = Vec::new();
        for flag in command.get_arguments() {
            let Some(name) = flag.get_long().filter(|name| !EXCLUDED_FLAGS.contains(name)) else {
                continue;
            };
            let id = flag.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            let takes_value =
                flag.get_num_args().is_none_or(|range| range.takes_values()) && flag.get_action().takes_values();
            for value in matches.get_raw(id).into_iter().flatten() {
                let separator = if value.as_encoded_bytes().starts_with(b"-") { '=' } else { ' ' };
                let value = takes_value.then(|| format!("{separator}{}", text::quote_argument(value)));
                flags.push((name.into(), format!(" --{name}{}", value.unwrap_or_default())));
            }
        }
        Self(flags)
    }

    /// Each flag in the result has a leading space.
    pub fn format_without(&self, excluded_names: &[&str]) -> String {
        let included_flags = self.0.iter().filter(|(name, _)| !excluded_names.contains(&name.as_str()));
        included_flags.map(|(_, text)| text.as_str()).collect()
    }
}
