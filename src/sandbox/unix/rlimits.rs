//! Kernel-enforced resource limits, both set and inherited.

use std::io;
use std::sync::LazyLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::platform;
use crate::{HardLimit, Limits};

const INHERITED_RESOURCES: [(Resource, crate::Resource); 7] = [
    (Resource::As, crate::Resource::AddressSpace),
    (Resource::Data, crate::Resource::Data),
    (Resource::Nproc, crate::Resource::Tasks),
    (Resource::Stack, crate::Resource::Stack),
    (Resource::Cpu, crate::Resource::CpuSeconds),
    (Resource::Fsize, crate::Resource::FileSize),
    (Resource::Nofile, crate::Resource::OpenFiles),
];

/// The resources that each run limits, with the launcher's hard limits, which never change.
static PER_RUN_RESOURCES: LazyLock<[(Resource, Option<u64>); 3]> = LazyLock::new(|| {
    [Resource::Cpu, Resource::Stack, Resource::Fsize].map(|resource| (resource, getrlimit(resource).maximum))
});

/// Fallback limits that apply if the monitor is delayed or has exited.
#[derive(Clone, Copy)]
pub struct KernelLimits([(Resource, Rlimit); 3]);

impl KernelLimits {
    pub fn new(limits: &Limits) -> Self {
        // Slightly above the memory limit, so that infinite recursion exceeds the memory limit first.
        let stack_bytes = (limits.memory_bytes + (16 << 20)).next_multiple_of(1 << 20);
        let values = [limits.cpu_time.as_secs() + 2, stack_bytes, limits.output_bytes.max(limits.disk_bytes) + 1];
        Self(std::array::from_fn(|index| {
            let (resource, hard_limit) = PER_RUN_RESOURCES[index];
            (resource, clamp_to_hard_limit(resource, values[index], hard_limit))
        }))
    }

    pub fn apply(&self) -> io::Result<()> {
        self.0.into_iter().try_for_each(|(resource, limit)| platform::set_limit(resource, limit))
    }
}

/// Sets the limits that are identical for every program and inherited from the launcher.
pub fn set_common_limits() -> io::Result<()> {
    for (resource, value) in [(Resource::Nofile, 1024), (Resource::Core, 0)] {
        setrlimit(resource, clamp_to_hard_limit(resource, value, getrlimit(resource).maximum))?;
    }
    Ok(())
}

fn clamp_to_hard_limit(resource: Resource, value: u64, hard_limit: Option<u64>) -> Rlimit {
    let soft_limit = Some(value.min(hard_limit.unwrap_or(u64::MAX)));
    // Deeply recursive programs often raise their stack limit. The memory limit still applies.
    Rlimit { current: soft_limit, maximum: if resource == Resource::Stack { hard_limit } else { soft_limit } }
}

/// Raises each limit inherited from the shell as far as permitted. Root can remove the limits.
pub fn raise_inherited_limits() {
    for (resource, _) in INHERITED_RESOURCES {
        let old_limit = getrlimit(resource);
        let raise_limit = |maximum: Option<u64>| {
            let soft_limit = match resource {
                // This process's stack is large enough, and each program's stack limit is set separately.
                Resource::Stack => old_limit.current,
                // macOS rejects `RLIM_INFINITY`.
                Resource::Nofile => maximum.or(Some(10_240)),
                _ => maximum,
            };
            setrlimit(resource, Rlimit { current: soft_limit, maximum })
        };
        // If both calls fail, the old limit remains.
        let _ = raise_limit(None).or_else(|_| raise_limit(old_limit.maximum));
    }
}

pub fn list_hard_limits() -> impl Iterator<Item = HardLimit> {
    INHERITED_RESOURCES
        .into_iter()
        .filter_map(|(os_resource, resource)| Some(HardLimit { resource, value: getrlimit(os_resource).maximum? }))
}

/// Returns the hard limit on stack size, if there is one.
pub fn query_max_stack_bytes() -> Option<u64> {
    getrlimit(Resource::Stack).maximum
}
