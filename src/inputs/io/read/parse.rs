//! Parses an input's text according to the layout.

use super::cursor::Cursor;
use crate::model::{
    CharClass, Expr, Format, Input, Item, Kind, List, MAX_VALUES, Statement, TableId, TableKind, VarId, get_first_item,
};
use crate::solver::Evaluator;

/// A difference between the text and the layout.
#[derive(Debug)]
pub(super) enum Mismatch<'a> {
    /// The token `actual` is not a valid value of `var`. `actual` is empty at the end of a line.
    Value { var: VarId, row: usize, actual: &'a str },
    /// `character` is not in the character class of the string `var`.
    InvalidChar { var: VarId, character: char },
    /// A token differs from the quoted literal in the layout.
    Literal { expected: &'a str, actual: &'a str },
    /// No block of an `either` starts with the token `actual`.
    NoMatchingBlock { blocks: &'a [List<Statement>], actual: &'a str },
    /// A count is negative, fractional or too large.
    InvalidCount { table: TableId, parent_row: usize },
    /// The `row_count` of an open list is outside its range.
    ListLength { table: TableId, row_count: i64 },
    /// A token follows the last item of its line.
    ExtraToken(&'a str),
    /// A token follows the last line of the layout.
    ExtraLine(&'a str),
}

type Result<'a, T = ()> = std::result::Result<T, Mismatch<'a>>;

pub(super) struct Reader<'a> {
    pub format: &'a Format,
    pub cursor: Cursor<'a>,
    pub input: Input,
    /// The end offset of each value, by variable and row. Recorded only to locate an error.
    pub value_offsets: Option<Vec<Vec<usize>>>,
    classes: Vec<Option<CharClass<'a>>>,
    /// Whether no token of the current line has been read.
    is_at_line_start: bool,
}

impl<'a> Reader<'a> {
    pub fn new(format: &'a Format, text: &'a str) -> Self {
        let classes = format.vars.iter().map(|var| var.as_class().map(CharClass::new)).collect();
        let (cursor, input) = (Cursor::new(text), Input::empty(format));
        Self { format, cursor, input, value_offsets: None, classes, is_at_line_start: true }
    }

    pub fn run(&mut self) -> Result<'a> {
        self.read_statements(&self.format.layout, 0)?;
        if self.cursor.skip_blank_lines() {
            return Err(Mismatch::ExtraLine(self.cursor.read_token()));
        }
        Ok(())
    }

    fn read_statements(&mut self, statements: &'a [Statement], row: usize) -> Result<'a> {
        for statement in statements {
            match statement {
                Statement::Line(items) => {
                    self.is_at_line_start = true;
                    self.read_items(items, row)?;
                    // A line with no values may be omitted.
                    let start = self.cursor.offset;
                    if !self.cursor.skip_line_end() {
                        if !self.is_at_line_start {
                            return Err(Mismatch::ExtraToken(self.cursor.read_token()));
                        }
                        self.cursor.offset = start;
                    }
                }
                Statement::Repeat(List { table, body }) => {
                    let leading_item = Some(get_first_item(body));
                    self.read_list(*table, row, leading_item, |reader, row| reader.read_statements(body, row))?;
                }
                Statement::Either { choice, blocks } => self.read_either(*choice, blocks, row)?,
            }
        }
        Ok(())
    }

    fn read_items(&mut self, items: &'a [Item], row: usize) -> Result<'a> {
        for item in items {
            match item {
                Item::Value(var) => self.read_value(*var, row)?,
                Item::Quoted(text) => {
                    for expected in text.split_terminator(' ') {
                        self.skip_to_token();
                        let actual = self.cursor.read_token();
                        if actual != expected {
                            return Err(Mismatch::Literal { expected, actual });
                        }
                    }
                }
                Item::Array(List { table, body }) => match body[..] {
                    [Item::Value(var)] => {
                        self.read_list(*table, row, None, |reader, row| reader.read_value(var, row))?
                    }
                    _ => self.read_list(*table, row, None, |reader, row| reader.read_items(body, row))?,
                },
            }
        }
        Ok(())
    }

    /// Skips blank lines before the first token of a line.
    #[inline]
    fn skip_to_token(&mut self) {
        if std::mem::take(&mut self.is_at_line_start) {
            self.cursor.skip_blank_lines();
        }
    }

    /// Reads each row of a list. `repeat_item` contains the first item of a `repeat`, and is `None` for an array.
    #[inline]
    fn read_list(
        &mut self,
        table: TableId,
        parent_row: usize,
        repeat_item: Option<Option<&Item>>,
        mut read_row: impl FnMut(&mut Self, usize) -> Result<'a>,
    ) -> Result<'a> {
        let start = self.input.row_offsets[table][parent_row];
        let TableKind::Open { count, sentinel } = &self.format.tables[table].kind else {
            // If an earlier list shares `table`, its rows already exist.
            if self.input.row_offsets[table].len() == parent_row + 1 {
                let is_in_range = |&count: &u64| self.is_count_in_range(table, count, start);
                let count = self.evaluate_count(table, parent_row).filter(is_in_range);
                let count = count.ok_or(Mismatch::InvalidCount { table, parent_row })?;
                self.input.row_offsets[table].push(start + count as usize);
            }
            return self.input.get_rows(table, parent_row).try_for_each(|row| read_row(self, row));
        };
        let (min, max) = self.format.vars[*count].range;
        self.input.row_offsets[table].push(start);
        let mut row_count = 0;
        while !self.is_list_end(sentinel.as_deref(), repeat_item, row_count < min, row_count < max) {
            self.input.row_offsets[table][parent_row + 1] += 1;
            let start_offset = self.cursor.offset;
            read_row(self, start + row_count as usize)?;
            row_count += 1;
            if row_count > max || self.cursor.offset == start_offset {
                return Err(Mismatch::ListLength { table, row_count });
            }
        }
        if row_count < min {
            return Err(Mismatch::ListLength { table, row_count });
        }
        self.push_number(*count, row_count);
        Ok(())
    }

    fn evaluate_count(&self, table: TableId, parent_row: usize) -> Option<u64> {
        let (format, table_def) = (self.format, &self.format.tables[table]);
        if let Expr::Var(var) = table_def.count
            && format.vars[var].table == table_def.parent
            && format.vars[var].get_unit() == 1
        {
            return self.input.numbers(var)[parent_row].try_into().ok();
        }
        let mut evaluator = Evaluator::new(format, &self.input, &[]);
        evaluator.seek(table_def.parent, parent_row);
        self.assume_totals(&mut evaluator, &table_def.count);
        evaluator.eval_exact(&table_def.count)?.to_i64()?.try_into().ok()
    }

    /// Rows may be empty, so the end of the text alone would not stop a loop over an excessive `count`.
    fn is_count_in_range(&self, table: TableId, count: u64, preceding_rows: usize) -> bool {
        let is_allowed = || {
            let empty_input = Input::empty(self.format);
            let count_range = Evaluator::new(self.format, &empty_input, &[]).eval(&self.format.tables[table].count);
            count_range.is_some_and(|range| i128::from(count) <= range.hi.floor_scaled(1))
        };
        count + preceding_rows as u64 <= MAX_VALUES
            && (count <= self.cursor.remaining_text().len() as u64 + 1000 || is_allowed())
    }

    /// Computes the totals in `count` at the evaluator's current rows, and stores them as assumed values.
    fn assume_totals(&self, evaluator: &mut Evaluator, count: &Expr) {
        let format = self.format;
        for leaf in count.collect_leaves() {
            if let Expr::Total(total) = *leaf
                && let Some(row) = evaluator.get_row(format.totals[total].scope)
            {
                let sum = Evaluator::new(format, &self.input, &[]).sum_terms(total, row);
                evaluator.assumptions[format.vars.len() + total] = Some(sum);
            }
        }
    }

    /// Whether an open list ends at the cursor.
    fn is_list_end(
        &self,
        sentinel: Option<&str>,
        repeat_item: Option<Option<&Item>>,
        is_below_min: bool,
        is_below_max: bool,
    ) -> bool {
        let mut lookahead = self.cursor.clone();
        let is_blank = lookahead.clone().skip_line_end();
        let leading_var = match repeat_item {
            Some(Some(Item::Value(var))) => Some(&self.format.vars[*var]),
            _ => None,
        };
        let may_be_blank = leading_var.is_some_and(|var| var.is_text() && var.range.0 == 0);
        match repeat_item {
            None if is_blank && !(self.is_at_line_start && is_below_min) => return true,
            Some(_) if sentinel == Some("") => return is_blank && !is_below_min || !lookahead.skip_blank_lines(),
            Some(_) if may_be_blank && is_blank && is_below_max => return lookahead.remaining_text().is_empty(),
            _ => {}
        }
        if !lookahead.skip_blank_lines() {
            return true;
        }
        sentinel.is_some_and(|text| text.split(' ').all(|token| lookahead.read_token() == token))
            && (!leading_var.is_some_and(|var| var.is_rest_of_line()) || lookahead.skip_line_end())
    }

    fn read_either(&mut self, choice: VarId, blocks: &'a [List<Statement>], row: usize) -> Result<'a> {
        let mut lookahead = self.cursor.clone();
        lookahead.skip_blank_lines();
        let token = lookahead.read_token();
        // Precedence: literals, enum values, numbers in range, strings, numbers out of range.
        let get_rank = |block: &List<Statement>| match get_first_item(&block.body)? {
            Item::Quoted(text) => (text.split(' ').next() == Some(token)).then_some(0),
            Item::Value(var) => {
                let var = &self.format.vars[*var];
                let is_in_range = |(number, _)| (var.range.0..=var.range.1).contains(&number);
                match var.kind {
                    Kind::Text(_) => Some(3),
                    Kind::Enum(_) => parse_token(&var.kind, token).map(|_| 1),
                    _ => parse_token(&var.kind, token).map(|number| if is_in_range(number) { 2 } else { 4 }),
                }
            }
            Item::Array(_) => None,
        };
        let ranked_blocks = blocks.iter().enumerate().filter_map(|(index, block)| Some((get_rank(block)?, index)));
        let Some((_, block_index)) = ranked_blocks.min() else {
            self.cursor = lookahead;
            return Err(Mismatch::NoMatchingBlock { blocks, actual: token });
        };
        self.push_number(choice, block_index as i64);
        for (index, block) in blocks.iter().enumerate() {
            let end = self.input.count_rows(block.table) + usize::from(index == block_index);
            self.input.row_offsets[block.table].push(end);
        }
        self.read_statements(&blocks[block_index].body, self.input.row_offsets[blocks[block_index].table][row])
    }

    #[inline]
    fn push_number(&mut self, var: VarId, number: i64) {
        self.input.columns[var].numbers.push(number);
        if let Some(value_offsets) = &mut self.value_offsets {
            value_offsets[var].push(self.cursor.offset);
        }
    }

    #[inline]
    fn read_value(&mut self, var: VarId, row: usize) -> Result<'a> {
        if matches!(self.format.vars[var].kind, Kind::Integer)
            && let Some(number) = self.cursor.read_short_integer()
        {
            self.is_at_line_start = false;
            self.push_number(var, number);
            return Ok(());
        }
        self.read_value_slow(var, row)
    }

    fn read_value_slow(&mut self, var: VarId, row: usize) -> Result<'a> {
        let var_def = &self.format.vars[var];
        if var_def.is_text() {
            return self.read_text(var, row);
        }
        self.skip_to_token();
        let actual = self.cursor.read_token();
        let (number, decimals) = parse_token(&var_def.kind, actual).ok_or(Mismatch::Value { var, row, actual })?;
        if matches!(var_def.kind, Kind::Real { .. }) {
            self.input.columns[var].decimals.push(decimals);
        }
        self.push_number(var, number);
        Ok(())
    }

    fn read_text(&mut self, var: VarId, row: usize) -> Result<'a> {
        let var_def = &self.format.vars[var];
        let may_be_empty = var_def.range.0 == 0;
        let text = if var_def.is_rest_of_line() {
            if !self.is_at_line_start && !self.cursor.is_at_line_end() {
                self.cursor.offset += self.cursor.remaining_text().chars().next().map_or(0, char::len_utf8);
            }
            while self.is_at_line_start && !may_be_empty && self.cursor.remaining_text().starts_with(['\n', '\r']) {
                self.cursor.skip_line_end();
            }
            self.cursor.read_to_line_end()
        } else {
            if !may_be_empty {
                self.skip_to_token();
            }
            self.cursor.read_token()
        };
        self.is_at_line_start = false;
        if text.is_empty() && !may_be_empty {
            return Err(Mismatch::Value { var, row, actual: text });
        }
        if let Some(character) = self.classes[var].as_ref().and_then(|class| class.find_invalid_char(text)) {
            return Err(Mismatch::InvalidChar { var, character });
        }
        self.input.columns[var].texts.push(text.into());
        self.push_number(var, text.chars().count() as i64);
        Ok(())
    }
}

/// Returns the stored number for `token`, and its count of decimal digits.
fn parse_token(kind: &Kind, token: &str) -> Option<(i64, u8)> {
    match *kind {
        Kind::Enum(ref tokens) => Some((tokens.iter().position(|member| member == token)? as i64, 0)),
        Kind::Real { decimals, min_decimals } => {
            let (integer_part, fraction) = token.split_once('.').unwrap_or((token, ""));
            let unsigned_part = integer_part.strip_prefix(['-', '+']).unwrap_or(integer_part);
            let decimal_count = fraction.len() as u32;
            if !(min_decimals..=decimals).contains(&decimal_count) || unsigned_part.len() + fraction.len() == 0 {
                return None;
            }
            let sign = if integer_part.starts_with('-') { -1 } else { 1 };
            let mantissa = unsigned_part.chars().chain(fraction.chars()).try_fold(0_i64, |number, digit| {
                number.checked_mul(10)?.checked_add(sign * i64::from(digit.to_digit(10)?))
            })?;
            Some((mantissa.checked_mul(10_i64.pow(decimals - decimal_count))?, decimal_count as u8))
        }
        _ => Some((token.parse().ok()?, 0)),
    }
}
