//! A cursor over the lines and tokens of an input's text.

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub offset: usize,
}

fn is_line_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Parses eight ASCII digits in parallel (SWAR), by combining them into pairs, then quads.
#[inline]
fn parse_eight_digits(bytes: [u8; 8]) -> Option<i64> {
    const BYTE_ONES: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(bytes) ^ (BYTE_ONES * b'0' as u64);
    // A byte and that byte plus 6 are both below 16 only for the values 0 to 9.
    if (digits | digits.wrapping_add(BYTE_ONES * 6)) & (BYTE_ONES * 0xf0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let quads = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((quads & 0xffff) * 10_000 + (quads >> 32)) as i64)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    pub fn remaining_text(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Skips Unicode whitespace other than line breaks.
    #[inline]
    pub fn skip_spaces(&mut self) {
        while let Some(byte) = self.peek() {
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c => self.offset += 1,
                0x80.. => match self.remaining_text().chars().next() {
                    Some(character) if character.is_whitespace() => self.offset += character.len_utf8(),
                    _ => return,
                },
                _ => return,
            }
        }
    }

    #[inline]
    pub fn is_at_line_end(&self) -> bool {
        self.peek().is_none_or(is_line_break)
    }

    /// Advances to the next line and returns `true` if only whitespace remains on the current line.
    #[inline]
    pub fn skip_line_end(&mut self) -> bool {
        self.skip_spaces();
        if !self.is_at_line_end() {
            return false;
        }
        self.offset += usize::from(self.peek() == Some(b'\r'));
        self.offset += usize::from(self.peek() == Some(b'\n'));
        true
    }

    /// Advances to the next token on any line. Returns `false` at the end of the text.
    #[inline]
    pub fn skip_blank_lines(&mut self) -> bool {
        while self.peek().is_some() {
            if !self.skip_line_end() {
                return true;
            }
        }
        false
    }

    /// Returns the next token on the current line, or `""` at the end of the line.
    pub fn read_token(&mut self) -> &'a str {
        self.skip_spaces();
        self.take_until(char::is_whitespace)
    }

    pub fn read_to_line_end(&mut self) -> &'a str {
        self.take_until(|character| character == '\n' || character == '\r')
    }

    fn take_until(&mut self, is_delimiter: impl Fn(char) -> bool) -> &'a str {
        let remainder = self.remaining_text();
        let prefix = &remainder[..remainder.find(is_delimiter).unwrap_or(remainder.len())];
        self.offset += prefix.len();
        prefix
    }

    /// Fast path: reads the next token if it is a decimal integer of at most 18 digits.
    #[inline]
    pub fn read_short_integer(&mut self) -> Option<i64> {
        let bytes = self.text.as_bytes();
        let mut offset = self.offset + usize::from(self.peek() == Some(b' '));
        let is_negative = bytes.get(offset) == Some(&b'-');
        offset += usize::from(is_negative);
        let (start, mut magnitude) = (offset, 0_i64);
        if let Some(leading_digits) = bytes[offset..].first_chunk().copied().and_then(parse_eight_digits) {
            (magnitude, offset) = (leading_digits, offset + 8);
        }
        while let Some(digit @ b'0'..=b'9') = bytes.get(offset) {
            magnitude = magnitude.wrapping_mul(10).wrapping_add((digit - b'0').into());
            offset += 1;
        }
        if !(1..=18).contains(&(offset - start)) || !matches!(bytes.get(offset), None | Some(b' ' | b'\n' | b'\r')) {
            return None;
        }
        self.offset = offset;
        Some(if is_negative { -magnitude } else { magnitude })
    }

    /// Returns the 1-based number of the line that contains the byte at `offset`.
    pub fn get_line_number(&self, offset: usize) -> usize {
        let prefix = &self.text[..offset];
        1 + prefix.bytes().filter(|&byte| is_line_break(byte)).count() - prefix.matches("\r\n").count()
    }
}
