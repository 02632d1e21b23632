//! Bounded storage for a program's stderr.

/// Bytes retained at each end: a compiler's first error is at the start, and a crash's cause is at the end.
const RETAINED_BYTES: usize = 8 << 10;

/// The first and the last bytes of a stream of any length.
#[derive(Default)]
pub struct HeadTailBuffer {
    buffer: Vec<u8>,
    is_truncated: bool,
}

impl HeadTailBuffer {
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.extend(bytes);
        if self.buffer.len() > 2 * RETAINED_BYTES {
            self.buffer.drain(RETAINED_BYTES..self.buffer.len() - RETAINED_BYTES);
            self.is_truncated = true;
        }
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.is_truncated {
            self.buffer.splice(RETAINED_BYTES..RETAINED_BYTES, *b"\n...\n");
        }
        self.buffer
    }
}
