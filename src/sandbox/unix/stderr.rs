//! Captures a program's stderr through a continuously drained pipe, retaining the head and the tail.

use std::io::{self, PipeReader, Read};

use rustix::fs::{OFlags, fcntl_setfl};

use crate::stderr::HeadTailBuffer;

pub struct StderrCapture {
    pub pipe: PipeReader,
    buffer: HeadTailBuffer,
}

impl StderrCapture {
    /// Makes the pipe this process's stderr, for its children to inherit.
    pub fn install() -> io::Result<Self> {
        let (pipe, writer) = io::pipe()?;
        fcntl_setfl(&pipe, OFlags::NONBLOCK)?;
        rustix::stdio::dup2_stderr(writer)?;
        Ok(Self { pipe, buffer: HeadTailBuffer::default() })
    }

    /// Reads once, so that a continuous writer cannot block the monitor. Returns whether any bytes were read.
    pub fn read_chunk(&mut self) -> bool {
        let mut chunk = [0; 16 << 10];
        let byte_count = self.pipe.read(&mut chunk).unwrap_or(0);
        self.buffer.push(&chunk[..byte_count]);
        byte_count > 0
    }

    /// Returns the bytes captured since the previous call.
    pub fn take_bytes(&mut self) -> io::Result<Vec<u8>> {
        // 64 chunks cover the maximum pipe capacity; a running driver may never stop writing.
        (0..64).all(|_| self.read_chunk());
        // Node.js leaves the pipe non-blocking, which would fail the next program's writes.
        fcntl_setfl(io::stderr(), OFlags::empty())?;
        Ok(std::mem::take(&mut self.buffer).into_bytes())
    }
}
