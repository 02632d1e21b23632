//! Sampling functions over the raw output of ChaCha8.
//!
//! Seeds must stay reproducible, and the range and shuffle algorithms of `rand` may change between releases, so all
//! sampling is implemented here with fixed-width integers. Any change to it changes every generated maze.

use std::ops::RangeInclusive;
use std::str::FromStr;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const DENSITY_SCALE: usize = 1_000_000;

/// A fraction from 0 to 1, stored in millionths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Density(usize);

impl Density {
    pub const fn from_percent(percent: usize) -> Self {
        assert!(percent <= 100);
        Self(percent * (DENSITY_SCALE / 100))
    }

    /// Returns `count` divided by this fraction, or `None` if the fraction is 0.
    pub(super) fn divide_count(self, count: usize) -> Option<usize> {
        (count * DENSITY_SCALE).checked_div(self.0)
    }
}

impl FromStr for Density {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // IEEE 754 makes the parsing, multiplication and rounding deterministic.
        let fraction = text.parse().ok().filter(|fraction: &f64| (0.0..=1.0).contains(fraction));
        let fraction = fraction.ok_or("expected a number from 0 to 1, such as 0.3")?;
        Ok(Self((fraction * DENSITY_SCALE as f64).round() as usize))
    }
}

pub(crate) struct SeededRng(ChaCha8Rng);

impl SeededRng {
    /// The streams of one `seed` are independent, so they can be generated in any order.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(stream);
        Self(generator)
    }

    /// Consumes exactly one `u32`. The bias is at most `bound` / 2³², which is negligible for maze sizes.
    pub fn sample_below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    pub fn sample_range(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.sample_below(range.end() - range.start() + 1)
    }

    pub fn sample_one_in(&mut self, denominator: usize) -> bool {
        self.sample_below(denominator) == 0
    }

    pub fn sample_bernoulli(&mut self, density: Density) -> bool {
        self.sample_below(DENSITY_SCALE) < density.0
    }

    pub fn choose_item<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.sample_below(items.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_matches_chacha8_test_vector() {
        // The ChaCha8 keystream for an all-zero key and nonce starts with 3e 00 ef 2f.
        assert_eq!(SeededRng::new(0, 0).0.next_u32().to_le_bytes(), [0x3e, 0x00, 0xef, 0x2f]);
    }

    #[test]
    fn density_parses_only_from_0_to_1() {
        for (text, percent) in [("0", 0), ("0.29", 29), (".5", 50), ("1.0", 100)] {
            assert_eq!(text.parse(), Ok(Density::from_percent(percent)));
        }
        for text in ["-0.1", "1.01", "30", "nan", "inf", ""] {
            assert!(text.parse::<Density>().is_err(), "{text}");
        }
    }
}
