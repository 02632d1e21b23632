//! The input sizes that the oracle can answer, and its timeout for each.

use std::time::Duration;

use common::{InputRequest, VariableSet};
use harness::problem::{InputDomain, Size};
use sandbox::Limits;

use crate::config::OracleConfig;

pub struct OracleLimits<'a> {
    config: &'a OracleConfig,
    /// The oracle is fast on inputs up to this size.
    pub max_size: Size,
    /// The oracle is fast on an input with few values, whatever the magnitude of these variables.
    pub exempt_variables: VariableSet,
    /// The CPU limit for inputs up to `max_size`.
    pub timeout: Duration,
    /// The CPU limit for an input beyond `max_size`. `None` once the oracle has failed on such an input.
    pub extended_timeout: Option<Duration>,
    pub needs_calibration: bool,
}

impl<'a> OracleLimits<'a> {
    /// Calibration requires an oracle program and control of the input size, which a user's generator lacks.
    pub fn new(config: &'a OracleConfig, solution_limits: Limits, needs_calibration: bool) -> Self {
        let extended_timeout = (solution_limits.cpu_time * 2).clamp(config.min_extended_timeout, config.max_timeout);
        let timeout = if needs_calibration { config.uncalibrated_timeout } else { extended_timeout };
        let extended_timeout = needs_calibration.then_some(extended_timeout);
        let exempt_variables = VariableSet::default();
        Self { config, max_size: Size::UNLIMITED, exempt_variables, timeout, extended_timeout, needs_calibration }
    }

    /// Returns the zero size, without parsing `input`, if the limits are the same for every size.
    pub fn measure_input(&self, domain: &dyn InputDomain, input: &[u8]) -> Size {
        let needs_size = self.needs_calibration || self.max_size != Size::UNLIMITED;
        let mut size = if needs_size { domain.measure_size(input) } else { Size::default() };
        if size.magnitude > self.max_size.magnitude && self.exempt_variables != VariableSet::default() {
            // With more values, an exempt variable puts the input just beyond `max_size`.
            let has_few_values = size.value_count <= InputRequest::MAX_EXEMPT_VALUES;
            let min_magnitude = if has_few_values { 0 } else { self.max_size.magnitude + 1 };
            size.magnitude =
                self.exempt_variables.find_max_outside(domain.measure_magnitudes(input)).max(min_magnitude);
        }
        size
    }

    /// Returns the size limit of the round `index` of a family. Most are well below `max_size`, to save time.
    pub fn select_round_size(&self, index: u64) -> Size {
        if index.is_multiple_of(self.config.full_size_interval) {
            self.max_size
        } else {
            reduce_size(self.config, self.max_size)
        }
    }

    pub fn needs_calibration_for(&self, size: Size) -> bool {
        self.needs_calibration && !size.is_within(self.config.tiny_size)
    }

    /// Returns `None` if the oracle must not run on an input of `size`.
    pub fn select_timeout(&self, size: Size) -> Option<Duration> {
        if self.needs_calibration_for(size) {
            return None;
        }
        if size.is_within(self.max_size) {
            return Some(self.timeout);
        }
        let OracleConfig { max_exponential_values, max_size_factor, .. } = *self.config;
        let Size { value_count: values, magnitude } = self.max_size;
        let [scaled_values, magnitude] = [values, magnitude].map(|limit| limit.saturating_mul(max_size_factor));
        let values = if values < max_exponential_values { max_exponential_values } else { scaled_values };
        self.extended_timeout.filter(|_| size.is_within(Size { value_count: values, magnitude }))
    }

    /// Returns `None`, which selects the jury's default limit, if `timeout` is the maximum.
    pub fn to_override(&self, timeout: Duration) -> Option<Duration> {
        (timeout < self.config.max_timeout).then_some(timeout)
    }

    /// Lowers `max_size` below `size`, on which the oracle exceeded a limit.
    pub fn exclude_size(&mut self, size: Size) {
        if size.value_count > self.config.tiny_size.value_count {
            self.max_size.value_count = size.value_count * 3 / 4;
        } else {
            self.max_size.magnitude = size.magnitude / 2;
        }
    }
}

/// Returns a size on which an oracle that is calibrated to `size` is several times faster.
pub fn reduce_size(config: &OracleConfig, Size { value_count, magnitude }: Size) -> Size {
    let value_count = match value_count {
        u64::MAX => value_count,
        _ if value_count <= config.max_exponential_values => value_count - value_count / 4,
        _ => value_count / 2,
    };
    let magnitude = if magnitude == u64::MAX { magnitude } else { (magnitude / 8).max(magnitude.min(30)) };
    Size { value_count, magnitude }
}
