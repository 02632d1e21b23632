//! Builds the validator's source text and variable names.

use crate::model::{Format, ROOT, TableId, TableKind, TotalId, VarId};

/// Methods return `None` for a construct that checktestdata cannot express.
pub(super) struct Writer<'a> {
    pub format: &'a Format,
    pub lines: Vec<String>,
    pub depth: usize,
    pub emitted_totals: Vec<TotalId>,
    pub unchecked_constraints: Vec<String>,
}

impl Writer<'_> {
    pub fn emit_line(&mut self, line: impl AsRef<str>) {
        self.lines.push("  ".repeat(self.depth) + line.as_ref());
    }

    pub fn emit_block(
        &mut self,
        header: impl AsRef<str>,
        emit_body: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.emit_line(header);
        self.depth += 1;
        let result = emit_body(self);
        self.depth -= 1;
        self.emit_line("END");
        result
    }

    /// Runs `emit_body` inside an emitted loop over the rows of `table` under the current parent row.
    pub fn emit_row_loop(&mut self, table: TableId, emit_body: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let table_def = &self.format.tables[table];
        let header = match table_def.kind {
            TableKind::Block => format!("IF({})", self.translate_condition(&table_def.count)?),
            _ => format!("REPI({}, {})", format_row_counter(table), self.translate_count(&table_def.count)?),
        };
        self.emit_block(header, emit_body)
    }

    /// Like `emit_row_loop`, for a `table` at any depth under `ancestor`.
    pub fn emit_nested_row_loop(
        &mut self,
        ancestor: TableId,
        table: TableId,
        emit_body: &mut dyn FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if table == ancestor {
            return emit_body(self);
        }
        let parent = self.format.tables[table].parent;
        self.emit_nested_row_loop(ancestor, parent, &mut |writer| writer.emit_row_loop(table, &mut *emit_body))
    }

    /// Returns the element of `array` for the current row of `table`.
    pub fn format_element(&self, array: &str, mut table: TableId) -> String {
        let mut counters = Vec::new();
        while table != ROOT {
            if self.format.tables[table].kind != TableKind::Block {
                counters.insert(0, format_row_counter(table));
            }
            table = self.format.tables[table].parent;
        }
        if counters.is_empty() { array.into() } else { format!("{array}[{}]", counters.join(", ")) }
    }

    pub fn format_var(&self, var: VarId) -> String {
        let var_def = &self.format.vars[var];
        let prefix = var_def.name.replace(|character: char| !character.is_ascii_alphabetic(), "");
        let prefix = if prefix.is_empty() { "v".into() } else { prefix.to_lowercase() };
        self.format_element(&format!("{prefix}{var}"), var_def.table)
    }
}

pub(super) fn format_row_counter(table: TableId) -> String {
    format!("list{table}row")
}

pub(super) fn quote_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
