//! Resource limits that are inherited from the user's shell and could not be raised.

use std::fmt;

use crate::Limits;

/// A hard limit that every program inherits. A failure that it causes is not a bug in the program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HardLimit {
    pub resource: Resource,
    /// In bytes, seconds or items, depending on `resource`.
    pub value: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    AddressSpace,
    Data,
    /// The total count of the user's threads and processes.
    Tasks,
    Stack,
    CpuSeconds,
    FileSize,
    OpenFiles,
}

impl HardLimit {
    /// Returns whether a program that stays within `limits` could reach this hard limit.
    pub fn can_affect(&self, limits: &Limits) -> bool {
        match self.resource {
            // Runtimes reserve far more virtual memory than they use.
            Resource::AddressSpace | Resource::Data => true,
            // Nearly every system sets this limit; the default is high enough for many workers.
            Resource::Tasks => self.value < 2048,
            Resource::Stack => self.value < limits.memory_bytes,
            Resource::CpuSeconds => self.value <= limits.cpu_time.as_secs(),
            Resource::FileSize => self.value <= limits.output_bytes.max(limits.disk_bytes),
            Resource::OpenFiles => self.value < 256,
        }
    }
}

/// Formats the shell command that sets the limit, such as `ulimit -v 4000000`.
impl fmt::Display for HardLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (flag, unit_size) = match self.resource {
            Resource::AddressSpace => ('v', 1024),
            Resource::Data => ('d', 1024),
            Resource::Tasks => ('u', 1),
            Resource::Stack => ('s', 1024),
            Resource::CpuSeconds => ('t', 1),
            Resource::FileSize => ('f', 1024),
            Resource::OpenFiles => ('n', 1),
        };
        write!(formatter, "ulimit -{flag} {}", self.value / unit_size)
    }
}

/// Returns the hard limits that a program could reach while within `limits`; usually none.
/// Call it after creating a [`Sandbox`](crate::Sandbox), which raises the limits where permitted.
pub fn find_hard_limits(limits: &Limits) -> Vec<HardLimit> {
    #[cfg(unix)]
    let hard_limits = crate::system::list_hard_limits();
    #[cfg(not(unix))]
    let hard_limits = std::iter::empty::<HardLimit>();
    hard_limits.filter(|hard_limit| hard_limit.can_affect(limits)).collect()
}
