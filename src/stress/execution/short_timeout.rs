//! A reduced time limit for intermediate runs. A run that exceeds this limit may still meet the real limit.

use std::time::Duration;

use sandbox::Limits;

use super::Executor;
use crate::config::ShortTimeoutConfig;

#[derive(Clone, Copy)]
pub struct ShortTimeout<'a> {
    pub config: &'a ShortTimeoutConfig,
    pub real_limits: Limits,
    pub cpu_limit: Duration,
}

impl<'a> ShortTimeout<'a> {
    /// `min_cpu_time` is the solution's CPU time on a minimal input.
    pub fn new<W>(
        config: &'a ShortTimeoutConfig,
        executor: &dyn Executor<W>,
        min_cpu_time: Duration,
        has_frequent_timeouts: bool,
    ) -> Self {
        let real_limits = executor.limits();
        let is_native = !executor.has_warm_runtime() && min_cpu_time < config.max_native_startup;
        let cpu_limit = match (has_frequent_timeouts, is_native) {
            (true, true) => config.native,
            (true, false) => config.base,
            (false, _) => config.base.max(real_limits.cpu_time / config.limit_divisor),
        };
        Self { config, real_limits, cpu_limit }.with_margin_for(min_cpu_time)
    }

    /// Raises the limit so that runs of about `cpu_time` finish.
    pub fn with_margin_for(self, cpu_time: Duration) -> Self {
        Self { cpu_limit: self.cpu_limit.max(cpu_time * self.config.margin_factor), ..self }
    }

    pub fn compute_limits(self, input: &[u8]) -> Limits {
        let timeout = self.cpu_limit + self.config.per_byte * input.len() as u32;
        let Limits { cpu_time, idle_time, .. } = self.real_limits;
        let idle_time = idle_time.min(timeout.max(self.config.base));
        Limits { cpu_time: cpu_time.min(timeout), idle_time, ..self.real_limits }
    }
}
