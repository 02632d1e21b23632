//! Platform-independent random sampling: a fixed PRNG algorithm, with the range mapping implemented here.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::solver::Bounds;

pub(crate) struct SeededRng(Xoshiro256PlusPlus);

impl SeededRng {
    /// Each `(seed, stream, index)` yields an independent sequence.
    pub fn new(seed: u64, stream: u64, index: u64) -> Self {
        let mut key = [0; 32];
        for (bytes, word) in key.chunks_mut(8).zip([seed, stream, index]) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        // ChaCha mixes the key thoroughly; Xoshiro is several times faster for sampling.
        Self(Xoshiro256PlusPlus::from_rng(&mut ChaCha8Rng::from_seed(key)))
    }

    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Samples from `0..=max`.
    #[inline]
    pub fn sample_up_to(&mut self, max: u64) -> u64 {
        ((u128::from(self.next_u64()) * (u128::from(max) + 1)) >> 64) as u64
    }

    /// Samples from `0..count`.
    #[inline]
    pub fn sample_index(&mut self, count: usize) -> usize {
        self.sample_up_to(count as u64 - 1) as usize
    }

    #[inline]
    pub fn sample_range(&mut self, (lo, hi): Bounds) -> i128 {
        match u64::try_from(hi - lo) {
            Ok(width) => lo + i128::from(self.sample_up_to(width)),
            Err(_) => lo + (i128::from(self.next_u64() >> 1) << 64 | i128::from(self.next_u64())) % (hi - lo + 1),
        }
    }

    /// Samples from `0..=max`, with every bit length equally likely.
    pub fn sample_log_uniform(&mut self, max: i128) -> i128 {
        let bit_count = self.sample_up_to((128 - max.leading_zeros()).into());
        self.sample_range(((1 << bit_count) / 2, max.min((1 << bit_count) - 1)))
    }

    pub fn sample_percent(&mut self, percent: u64) -> bool {
        self.sample_up_to(99) < percent
    }

    pub fn choose<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.sample_index(options.len())].clone()
    }

    /// Chooses from `(weight, value)` pairs with probability proportional to the weight.
    pub fn choose_weighted<T: Copy>(&mut self, options: &[(u64, T)]) -> T {
        let mut remaining_weight = 1 + self.sample_up_to(options.iter().map(|(weight, _)| weight).sum::<u64>() - 1);
        let option = options.iter().find(|(weight, _)| {
            remaining_weight = remaining_weight.saturating_sub(*weight);
            remaining_weight == 0
        });
        option.expect("`remaining_weight` is at most the sum of the weights").1
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in (1..items.len()).rev() {
            items.swap(index, self.sample_index(index + 1));
        }
    }
}
