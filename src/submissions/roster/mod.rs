//! A class's student list, as exported by a spreadsheet program or a learning management system.

mod columns;
mod header;
mod index;
mod matching;
mod parse;
#[cfg(test)]
mod tests;
mod tokens;

pub use index::{RosterIndex, RowSet};
pub use parse::Roster;
