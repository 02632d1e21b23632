//! Splits text into tokens and parses them as integers.

/// An iterator over the tokens of a text, as subslices of it.
#[derive(Clone)]
pub struct Tokenizer<'a> {
    pub remaining_text: &'a str,
}

impl<'a> Tokenizer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { remaining_text: text }
    }

    /// Consumes up to `max_count` consecutive `0` or `1` tokens, and yields `true` for each `1`.
    ///
    /// This is the fast path for nearly all tokens of a file: it is 10 times as fast as `next`.
    pub fn take_bits(&mut self, max_count: usize) -> impl Iterator<Item = bool> + use<'a> {
        let text = self.remaining_text.trim_start_matches(is_separator);
        let byte_pairs = text.as_bytes().as_chunks().0.iter();
        let is_bit = |pair: &&[u8; 2]| matches!(pair, [b'0' | b'1', b' ' | b'\n' | b',' | b'\t']);
        let bit_count = byte_pairs.clone().take(max_count).take_while(is_bit).count();
        self.remaining_text = &text[2 * bit_count..];
        byte_pairs.take(bit_count).map(|&[digit, _]| digit == b'1')
    }
}

impl<'a> Iterator for Tokenizer<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.remaining_text.trim_start_matches(is_separator);
        let (token, remaining_text) = text.split_at(text.find(is_separator).unwrap_or(text.len()));
        self.remaining_text = remaining_text;
        (!token.is_empty()).then_some(token)
    }
}

/// Chinese input methods produce full-width punctuation, and concatenated files can contain a byte-order mark.
pub fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '，' | '；' | '\u{feff}')
}

/// Parses decimal digits with an optional sign. Returns `i64::MAX` on overflow.
pub fn parse_integer(token: &str) -> Option<i64> {
    let digits = token.strip_prefix(['-', '+']).unwrap_or(token);
    let is_integer = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_integer.then(|| token.parse().unwrap_or(i64::MAX))
}

/// Splits `text` before the header: the first line that starts with two integers or contains only one.
pub fn split_title_lines(text: &str) -> (&str, &str) {
    let is_title = |line: &&str| {
        let mut numbers = Tokenizer::new(line).map(parse_integer);
        !matches!((numbers.next(), numbers.next()), (Some(Some(_)), Some(Some(_)) | None))
    };
    text.split_at(text.split_inclusive('\n').take_while(is_title).map(str::len).sum())
}
