//! Emits the commands that read an input.

use std::cmp::Reverse;

use super::writer::{Writer, format_row_counter, quote_string};
use crate::model::{Expr, Item, Kind, List, Number, Statement, TableId, TableKind, VarId};

/// Whether a space precedes the next value.
#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Absent,
    Present,
    /// Present only if the validator's `begun` variable is set.
    Conditional,
}

impl Writer<'_> {
    pub fn emit_statements(&mut self, mut statements: &[Statement]) -> Option<()> {
        while let Some(statement) = statements.split_off_first() {
            match statement {
                Statement::Line(items) => self.emit_input_line(items, Separator::Absent)?,
                Statement::Repeat(List { table, body }) => {
                    let terminator = match self.get_sentinel(*table) {
                        None => None,
                        Some(text) => match statements.split_off_first()? {
                            Statement::Line(items) if items.len() == 1 => Some(escape_regex(text)),
                            _ => return None,
                        },
                    };
                    self.emit_list(*table, "!ISEOF", terminator, |writer| writer.emit_statements(body))?;
                }
                Statement::Either { choice, blocks } => self.emit_either(*choice, blocks)?,
            }
        }
        Some(())
    }

    fn get_sentinel(&self, table: TableId) -> Option<&str> {
        match &self.format.tables[table].kind {
            TableKind::Open { sentinel, .. } => sentinel.as_deref(),
            _ => None,
        }
    }

    /// An open list ends at `terminator`, which is consumed with its newline, or else when `loop_condition` fails.
    fn emit_list(
        &mut self,
        table: TableId,
        loop_condition: &str,
        terminator: Option<String>,
        emit_body: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let table_def = &self.format.tables[table];
        let TableKind::Open { count, .. } = table_def.kind else {
            self.emit_totals_in(&table_def.count)?;
            return self.emit_row_loop(table, emit_body);
        };
        // `MATCH` looks ahead by only one character, but an optional `REGEX` group can match any text.
        let lookahead = terminator.map(|regex| format!("REGEX({}, word)", quote_string(&format!("({regex}\n)?"))));
        let row = format_row_counter(table);
        self.emit_line(format!("SET({row} = 0)"));
        lookahead.iter().for_each(|lookahead| self.emit_line(lookahead));
        let loop_condition = if lookahead.is_some() { "STRLEN(word) == 0" } else { loop_condition };
        self.emit_block(format!("WHILE({loop_condition})"), |writer| {
            emit_body(writer)?;
            writer.emit_line(format!("SET({row} = {row} + 1)"));
            lookahead.iter().for_each(|lookahead| writer.emit_line(lookahead));
            Some(())
        })?;
        self.emit_line(format!("SET({} = {row})", self.format_var(count)));
        self.emit_range_assertion(count, &row);
        Some(())
    }

    fn emit_either(&mut self, choice: VarId, blocks: &[List<Statement>]) -> Option<()> {
        let mut alternatives = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let [Statement::Line(items), remaining_lines @ ..] = &block.body[..] else { return None };
            let [Item::Quoted(keyword), remaining_items @ ..] = &items[..] else { return None };
            alternatives.push((keyword.as_str(), index, remaining_items, remaining_lines));
        }
        let choice = self.format_var(choice);
        let keyword_regex = format_alternation(alternatives.iter().map(|block| block.0));
        self.emit_line(format!("REGEX({keyword_regex}, word)"));
        for (keyword, index, ..) in &alternatives {
            self.emit_line(format!("IF(word == {}) SET({choice} = {index}) END", quote_string(keyword)));
        }
        alternatives.into_iter().try_for_each(|(_, index, remaining_items, remaining_lines)| {
            self.emit_block(format!("IF({choice} == {index})"), |writer| {
                writer.emit_input_line(remaining_items, Separator::Present)?;
                writer.emit_statements(remaining_lines)
            })
        })
    }

    fn emit_input_line(&mut self, items: &[Item], mut separator: Separator) -> Option<()> {
        if separator == Separator::Absent && matches!(items.first(), Some(Item::Array(_))) {
            self.emit_line("SET(begun = 0)");
            separator = Separator::Conditional;
        }
        if let [leading_items @ .., Item::Array(List { table, body }), Item::Quoted(_)] = items
            && let Some(text) = self.get_sentinel(*table)
        {
            let terminator = format!(" ?{}", escape_regex(text));
            let separator = self.emit_items(leading_items, separator)?;
            return self.emit_list(*table, "", Some(terminator), |writer| writer.emit_items(body, separator).map(drop));
        }
        self.emit_items(items, separator)?;
        self.emit_line("NEWLINE");
        Some(())
    }

    fn emit_items(&mut self, items: &[Item], mut separator: Separator) -> Option<Separator> {
        for item in items {
            let prefix = match separator {
                Separator::Absent => "",
                Separator::Present => "SPACE ",
                Separator::Conditional => "IF(begun == 1) SPACE END SET(begun = 1) ",
            };
            match item {
                Item::Value(var) => self.emit_value(*var, prefix)?,
                Item::Quoted(text) => self.emit_line(format!("{prefix}STRING({})", quote_string(text))),
                Item::Array(list) if self.get_sentinel(list.table).is_some() => return None,
                Item::Array(List { table, body }) => {
                    let emit_body = |writer: &mut Self| writer.emit_items(body, separator).map(drop);
                    self.emit_list(*table, "!MATCH(\"\\n\")", None, emit_body)?;
                }
            }
            if separator == Separator::Absent {
                separator = Separator::Present;
            }
        }
        Some(separator)
    }

    fn emit_value(&mut self, var: VarId, prefix: &str) -> Option<()> {
        let (var_def, name) = (&self.format.vars[var], self.format_var(var));
        let [min, max] =
            [var_def.range.0, var_def.range.1].map(|bound| Number::from_ratio(bound.into(), var_def.get_unit().into()));
        let command = match &var_def.kind {
            Kind::Text(class) => return self.emit_string(var, class, prefix),
            Kind::Enum(tokens) => format!("REGEX({}, {name})", format_alternation(tokens.iter().map(String::as_str))),
            Kind::Real { decimals, min_decimals } => {
                format!("FLOATP({min}, {max}, {min_decimals}, {decimals}, {name}, FIXED)")
            }
            _ => format!("INT({min}, {max}, {name})"),
        };
        self.emit_line(format!("{prefix}{command}"));
        Some(())
    }

    /// Checktestdata cannot index strings, so a string with counted characters is read one character at a time, and
    /// only its length is stored.
    fn emit_string(&mut self, var: VarId, class: &[char], prefix: &str) -> Option<()> {
        // `STRLEN` counts bytes, not characters.
        if !class.iter().all(char::is_ascii) {
            return None;
        }
        let (name, counted_chars) = (self.format_var(var), self.find_counted_chars(var));
        if !prefix.is_empty() {
            self.emit_line(format!("IF(!MATCH(\"\\n\")) {prefix}END"));
        }
        let class_chars = String::from_iter(class);
        if counted_chars.is_empty() {
            self.emit_line(format!("REGEX({}, {name})", quote_string(&format!("[{}]*", escape_regex(&class_chars)))));
        } else {
            self.emit_line(format!("SET({name} = 0)"));
            for &character in &counted_chars {
                self.emit_line(format!("SET({} = 0)", self.format_char_counter(var, character)));
            }
            self.emit_block(format!("WHILE(MATCH({}))", quote_string(&class_chars)), |writer| {
                writer.emit_line(format!("REGEX(\".\", word) SET({name} = {name} + 1)"));
                for &character in &counted_chars {
                    let counter = writer.format_char_counter(var, character);
                    let character = quote_string(&character.to_string());
                    writer.emit_line(format!("IF(word == {character}) SET({counter} = {counter} + 1) END"));
                }
                Some(())
            })?;
        }
        let length = self.translate_term(&Expr::Var(var))?;
        self.emit_range_assertion(var, &length);
        Some(())
    }

    fn emit_range_assertion(&mut self, var: VarId, number: &str) {
        let (min, max) = self.format.vars[var].range;
        self.emit_line(format!("ASSERT({min} <= {number} && {number} <= {max})"));
    }
}

/// Returns a regular expression that matches `text` literally.
fn escape_regex(text: &str) -> String {
    let get_escape = |character| "(){}[]*+?|\\^.-".contains(character).then_some('\\');
    text.chars().flat_map(|character| get_escape(character).into_iter().chain([character])).collect()
}

/// Sorts `literals` longest first, because some regex engines take the first alternative that matches.
fn format_alternation<'a>(literals: impl Iterator<Item = &'a str>) -> String {
    let mut literals = Vec::from_iter(literals);
    literals.sort_by_key(|literal| Reverse(literal.len()));
    quote_string(&literals.into_iter().map(escape_regex).collect::<Vec<_>>().join("|"))
}
