//! The parameters that every step of a generation needs.

use std::hash::{BuildHasher, RandomState};

use common::RunContext;
use common::event::Notice;

use crate::config::{GenerateConfig, SessionConfig};

#[derive(Clone, Copy)]
pub struct GenerationRequest<'a> {
    pub session_config: &'a SessionConfig,
    pub config: &'a GenerateConfig,
    pub context: &'a RunContext,
}

impl GenerationRequest<'_> {
    /// Returns the configured seed, or else a random seed, which is reported as a notice.
    pub fn resolve_seed(self) -> u64 {
        self.config.seed.unwrap_or_else(|| {
            // `RandomState` is keyed from the operating system's random source.
            let seed = RandomState::new().hash_one(()) % 1_000_000_000;
            self.context.notify(Notice::SeedChosen(seed));
            seed
        })
    }
}
