//! Writes an input in normalized form: one space between values, and `\n` after every line.

use std::io::{self, Write};

use crate::model::{Format, Input, Item, Kind, Statement, Var, VarId};

/// The buffered size at which text is written to a stream. A buffer of this size stays in the CPU cache.
const CHUNK_BYTES: usize = 1 << 17;
const EIGHT_DIGITS: u64 = 100_000_000;
/// A sign, 20 digits and a space.
const MAX_INTEGER_BYTES: usize = 22;
/// The number of array elements that are encoded between two capacity checks.
const BATCH_LEN: usize = 256;

pub(crate) fn write_input(format: &Format, input: &Input) -> Vec<u8> {
    let estimate_bytes = |(id, var): (VarId, &Var)| {
        let max_magnitude = var.range.0.unsigned_abs().max(var.range.1.unsigned_abs()).max(1);
        let text_bytes: usize = input.texts(id).iter().map(String::len).sum();
        input.numbers(id).len() * (max_magnitude.ilog10() as usize + 3) + text_bytes
    };
    let output = Vec::with_capacity(format.vars.iter().enumerate().map(estimate_bytes).sum());
    let mut writer = Writer { format, input, output, flush: None };
    writer.write_statements(&format.layout, 0);
    if format.omits_final_newline {
        common::text::remove_final_newlines(&mut writer.output);
    }
    writer.output
}

pub(crate) fn stream_input(format: &Format, input: &Input, stream: &mut dyn Write) -> io::Result<()> {
    // The final line breaks may span several chunks.
    if format.omits_final_newline {
        return stream.write_all(&write_input(format, input));
    }
    let mut result = Ok(());
    let mut write_chunk = |chunk: &[u8]| {
        if result.is_ok() {
            result = stream.write_all(chunk);
        }
    };
    let mut writer = Writer { format, input, output: Vec::new(), flush: Some(&mut write_chunk) };
    writer.write_statements(&format.layout, 0);
    let last_chunk = writer.output;
    write_chunk(&last_chunk);
    result
}

/// Returns the text of `var` at `row`. For a hidden variable, returns its stored number.
pub(crate) fn write_value(format: &Format, input: &Input, var: VarId, row: usize) -> String {
    let mut writer = Writer { format, input, output: Vec::new(), flush: None };
    writer.write_value(var, row);
    String::from_utf8_lossy(&writer.output).into_owned()
}

struct Writer<'a> {
    format: &'a Format,
    input: &'a Input,
    output: Vec<u8>,
    flush: Option<WriteChunk<'a>>,
}

type WriteChunk<'a> = &'a mut dyn FnMut(&[u8]);

/// The four digits of each index, the first in the lowest byte.
static DIGIT_QUADS: [u32; 10_000] = {
    let (mut quads, mut index) = ([0; 10_000], 0);
    while index < 10_000 {
        quads[index as usize] = (index / 1000) | (index / 100 % 10) << 8 | (index / 10 % 10) << 16 | (index % 10) << 24;
        index += 1;
    }
    quads
};

/// Writes an integer at the start of `buffer`, eight digits at a time, and returns its length in bytes.
#[inline(always)]
fn encode_integer(buffer: &mut [u8], is_negative: bool, magnitude: u64) -> usize {
    // The sign needs no branch, which random signs would mispredict.
    buffer[0] = b'-';
    let mut length = usize::from(is_negative);
    let mut push_group = |group: u64, is_first: bool| {
        let [high, low] = [group as u32 / 10_000, group as u32 % 10_000].map(|quad| DIGIT_QUADS[quad as usize]);
        let digits = u64::from(high) | u64::from(low) << 32;
        let zero_count = if is_first { (digits | 1 << 56).trailing_zeros() as usize / 8 } else { 0 };
        let text = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zero_count);
        buffer[length..length + 8].copy_from_slice(&text.to_le_bytes());
        length += 8 - zero_count;
    };
    match magnitude / EIGHT_DIGITS {
        0 => push_group(magnitude, true),
        high @ ..EIGHT_DIGITS => {
            push_group(high, true);
            push_group(magnitude % EIGHT_DIGITS, false);
        }
        high => {
            push_group(high / EIGHT_DIGITS, true);
            push_group(high % EIGHT_DIGITS, false);
            push_group(magnitude % EIGHT_DIGITS, false);
        }
    }
    length
}

impl Writer<'_> {
    /// Retains the last byte, which may be a space that the end of the line removes.
    #[inline]
    fn flush_if_full(&mut self) {
        if self.output.len() > CHUNK_BYTES
            && let Some(flush) = &mut self.flush
        {
            flush(self.output.drain(..self.output.len() - 1).as_slice());
        }
    }

    fn write_statements(&mut self, statements: &[Statement], row: usize) {
        for statement in statements {
            if let Statement::Line(items) = statement {
                self.write_items(items, row);
                // Remove the space after the last item.
                self.output.pop_if(|byte| *byte == b' ');
                self.output.push(b'\n');
            }
            for list in statement.as_lists() {
                self.input.get_rows(list.table, row).for_each(|row| self.write_statements(&list.body, row));
            }
        }
    }

    fn write_items(&mut self, items: &[Item], row: usize) {
        for item in items {
            self.flush_if_full();
            let start = self.output.len();
            match item {
                Item::Value(var) => self.write_value(*var, row),
                Item::Quoted(text) => self.output.extend(text.as_bytes()),
                Item::Array(list) => {
                    let rows = self.input.get_rows(list.table, row);
                    match list.body[..] {
                        [Item::Value(var)] if self.format.vars[var].kind == Kind::Integer => {
                            self.input.numbers(var)[rows]
                                .chunks(BATCH_LEN)
                                .for_each(|chunk| self.write_integers(chunk));
                        }
                        _ => rows.for_each(|row| self.write_items(&list.body, row)),
                    }
                    continue;
                }
            }
            if self.output.len() > start {
                self.output.push(b' ');
            }
        }
    }

    /// Writes each number followed by a space.
    fn write_integers(&mut self, numbers: &[i64]) {
        let mut end = self.output.len();
        self.output.resize(end + numbers.len() * MAX_INTEGER_BYTES, 0);
        let output = &mut self.output[..];
        for &number in numbers {
            let buffer = &mut output[end..end + MAX_INTEGER_BYTES];
            let length = encode_integer(buffer, number < 0, number.unsigned_abs());
            buffer[length] = b' ';
            end += length + 1;
        }
        self.output.truncate(end);
        self.flush_if_full();
    }

    #[inline]
    fn write_signed(&mut self, is_negative: bool, magnitude: u64) {
        let start = self.output.len();
        self.output.extend_from_slice(&[0; MAX_INTEGER_BYTES]);
        let length = encode_integer(&mut self.output[start..], is_negative, magnitude);
        self.output.truncate(start + length);
    }

    #[inline]
    fn write_integer(&mut self, number: i64) {
        self.write_signed(number < 0, number.unsigned_abs());
    }

    #[inline]
    fn write_value(&mut self, id: VarId, row: usize) {
        let (var, column) = (&self.format.vars[id], &self.input.columns[id]);
        let number = column.numbers[row];
        match var.kind {
            Kind::Integer | Kind::Count | Kind::Choice => self.write_integer(number),
            Kind::Enum(_) | Kind::Text(_) => {
                self.output.extend(self.input.get_text(self.format, id, row).unwrap_or("?").as_bytes());
            }
            Kind::Real { decimals, min_decimals } => {
                let required_decimals = column.decimals.get(row).map_or(min_decimals, |&count| count.into());
                let (magnitude, unit) = (number.unsigned_abs(), var.get_unit() as u64);
                self.write_signed(number < 0, magnitude / unit);
                // Adding `unit` preserves the fraction's leading zeros. The decimal point then overwrites the leading
                // 1.
                let point_index = self.output.len();
                self.write_signed(false, unit + magnitude % unit);
                self.output[point_index] = b'.';
                let trailing_zeros = self.output.iter().rev().take_while(|&&digit| digit == b'0').count();
                let decimal_count = (decimals as usize - trailing_zeros).max(required_decimals as usize);
                self.output.truncate(if decimal_count == 0 { point_index } else { point_index + 1 + decimal_count });
            }
        }
    }
}

#[test]
fn digits_match_standard_formatting() {
    let powers = (0..20).flat_map(|exponent| [10_u64.pow(exponent) - 1, 10_u64.pow(exponent)]);
    for magnitude in (0..10_000).map(|quad| quad * 10_001).chain(powers).chain([u64::MAX]) {
        let mut buffer = [0; MAX_INTEGER_BYTES];
        let length = encode_integer(&mut buffer, true, magnitude);
        assert_eq!(&buffer[..length], format!("-{magnitude}").as_bytes());
    }
}
