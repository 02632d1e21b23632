//! Exports an input validator in the checktestdata language, which ICPC packages use.
//!
//! The validator reads the whole input into arrays, then checks the rules. To avoid collisions, the names of format
//! variables end in a digit, and auxiliary names end in a letter.

mod expr;
mod layout;
mod rules;
mod writer;

use self::writer::Writer;
use crate::model::{Format, ROOT};

pub struct Checktestdata {
    /// `None` if checktestdata cannot express the layout.
    pub program: Option<String>,
    /// The source text of each constraint that `program` does not check.
    pub unchecked_constraints: Vec<String>,
}

pub(crate) fn export_checktestdata(format: &Format) -> Checktestdata {
    let (lines, emitted_totals, unchecked_constraints) = Default::default();
    let mut writer = Writer { format, lines, depth: 0, emitted_totals, unchecked_constraints };
    writer.lines.extend(format.text.lines().map(|line| format!("# {line}")));
    let is_supported = writer.emit_statements(&format.layout).is_some();
    writer.emit_line("EOF");
    writer.emit_rules(ROOT);
    if !is_supported {
        return Checktestdata { program: None, unchecked_constraints: vec!["the layout".into()] };
    }
    Checktestdata { program: Some(writer.lines.join("\n") + "\n"), unchecked_constraints: writer.unchecked_constraints }
}
