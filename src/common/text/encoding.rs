//! Decodes bytes as text. A byte-order mark always selects the encoding, and is removed.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// Decodes a source or a file name, detecting its encoding. Detection favours GBK for non-UTF-8 `bytes`.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    decode_for_region(bytes, b"cn")
}

/// Decodes a spreadsheet program's text export, detecting its encoding. A few accented names are also valid GBK, so
/// detection favours Windows-1252.
pub fn decode_spreadsheet(bytes: &[u8]) -> Cow<'_, str> {
    decode_for_region(bytes, b"de")
}

fn decode_for_region<'a>(bytes: &'a [u8], top_level_domain: &[u8]) -> Cow<'a, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(top_level_domain), Utf8Detection::Allow).decode(bytes).0
}

/// Decodes `bytes` as UTF-8 unless a byte-order mark selects UTF-16. Invalid sequences become U+FFFD.
pub fn decode_unicode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn has_byte_order_mark(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some()
}
