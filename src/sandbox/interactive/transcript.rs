//! Records the data that both sides of an interactive run send.

use std::collections::VecDeque;
use std::ops::Range;

const MAX_LAST_LINES: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Solution,
    Interactor,
}

impl Side {
    pub(super) const ALL: [Self; 2] = [Self::Solution, Self::Interactor];

    pub(super) fn peer(self) -> Self {
        Self::ALL[1 - self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TranscriptLine {
    pub sender: Side,
    /// Arbitrary bytes of unbounded length, without the line ending.
    pub text: Vec<u8>,
}

pub struct Transcript {
    max_bytes: [u64; 2],
    /// Each side's output, truncated at `max_bytes`.
    outputs: [Vec<u8>; 2],
    byte_counts: [u64; 2],
    /// The most recent consecutive writes by one side, as ranges in `outputs`.
    segments: VecDeque<(Side, Range<usize>)>,
}

impl Transcript {
    pub fn new(max_bytes: [u64; 2]) -> Self {
        Self { max_bytes, outputs: Default::default(), byte_counts: [0; 2], segments: VecDeque::new() }
    }

    pub fn push(&mut self, side: Side, bytes: &[u8]) {
        self.byte_counts[side as usize] += bytes.len() as u64;
        let output = &mut self.outputs[side as usize];
        let start = output.len();
        let remaining_bytes = self.max_bytes[side as usize] - start as u64;
        output.extend(&bytes[..remaining_bytes.min(bytes.len() as u64) as usize]);
        match self.segments.back_mut() {
            Some((sender, segment)) if *sender == side => segment.end = output.len(),
            _ => self.segments.push_back((side, start..output.len())),
        }
        if self.segments.len() > 4 * MAX_LAST_LINES {
            self.segments.pop_front();
        }
    }

    /// Returns the total number of bytes that both sides have sent.
    pub fn count_bytes(&self) -> u64 {
        self.byte_counts.iter().sum()
    }

    pub fn is_over_limit(&self, side: Side) -> bool {
        self.byte_counts[side as usize] > self.max_bytes[side as usize]
    }

    pub fn take_output(&mut self, side: Side) -> Vec<u8> {
        std::mem::take(&mut self.outputs[side as usize])
    }

    /// A line that is interleaved with the peer's output is returned whole, at the position of its first byte.
    pub fn collect_last_lines(&self) -> Vec<TranscriptLine> {
        let reversed_lines = self.segments.iter().rev().flat_map(|(sender, segment)| {
            let output = &self.outputs[*sender as usize];
            let line_starts = segment.clone().rev().filter(|&offset| offset == 0 || output[offset - 1] == b'\n');
            line_starts.map(|start| {
                let line = output[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
                TranscriptLine { sender: *sender, text: line.strip_suffix(b"\r").unwrap_or(line).into() }
            })
        });
        let mut lines: Vec<TranscriptLine> = reversed_lines.take(MAX_LAST_LINES).collect();
        lines.reverse();
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_interleaved_line() {
        let mut transcript = Transcript::new([100; 2]);
        transcript.push(Side::Solution, b"? 1");
        transcript.push(Side::Interactor, b"less\r\n");
        transcript.push(Side::Solution, b"2\n! 7");
        let lines = transcript.collect_last_lines();
        let lines: Vec<_> = lines.iter().map(|line| (line.sender, &line.text[..])).collect();
        let expected: [(_, &[u8]); 3] =
            [(Side::Solution, b"? 12"), (Side::Interactor, b"less"), (Side::Solution, b"! 7")];
        assert_eq!(lines, expected);
    }
}
