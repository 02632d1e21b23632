//! seccomp filters: the system calls that a program may make.
//!
//! Unlisted calls fail with `ENOSYS`, as on an older kernel, so libraries fall back from calls whose arguments a filter
//! cannot inspect (`clone3`, `openat2`, `io_uring`). This denies sockets, tracing, extended attributes, `truncate`,
//! `setsid`, System V IPC, in-memory files, mounts, namespaces and keyrings.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::ffi::CStr;
use std::os::fd::{FromRawFd, OwnedFd};
use std::{io, ptr};

use libc::*;
use rustix::io::Errno;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

#[rustfmt::skip]
const ALLOWED_SYSCALLS: &[c_long] = &[
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync,
    SYS_membarrier, SYS_mlock, SYS_munlock, SYS_get_mempolicy,
    // Open files
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fstat, SYS_fstatfs,
    SYS_getdents64, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock, SYS_sendto, SYS_recvfrom,
    SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getsockopt, SYS_getpeername,
    SYS_preadv2, SYS_pwritev2,
    // Paths, restricted by Landlock
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getcwd,
    SYS_chdir, SYS_fchdir, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_mknodat,
    SYS_execve,
    // Waiting and time
    SYS_futex, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_eventfd2, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres,
    SYS_gettimeofday, SYS_times, SYS_setitimer, SYS_getitimer, SYS_timer_create, SYS_timer_settime,
    SYS_timer_gettime, SYS_timer_getoverrun, SYS_timer_delete, SYS_timerfd_create,
    SYS_timerfd_settime, SYS_timerfd_gettime, SYS_epoll_pwait2, SYS_sched_yield,
    SYS_wait4, SYS_waitid, SYS_restart_syscall,
    // Signals, restricted by Landlock or `restrict_signals`
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4, SYS_kill, SYS_tkill, SYS_tgkill,
    // Process state
    SYS_exit, SYS_exit_group, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_getpid,
    SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget, SYS_getrusage,
    SYS_getpriority, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_getcpu,
    SYS_sched_get_priority_min, SYS_sched_get_priority_max, SYS_getrandom, SYS_uname, SYS_sysinfo,
    // Installing further restrictions
    SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
];

/// Legacy equivalents of `ALLOWED_SYSCALLS`, which libraries still use where available.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_ARCH_SYSCALLS: &[c_long] = &[
    SYS_arch_prctl, SYS_dup2, SYS_pipe, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents,
    SYS_creat, SYS_unlink, SYS_rmdir, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_poll,
    SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_pause, SYS_alarm, SYS_time, SYS_getpgrp,
    SYS_getrlimit, SYS_setrlimit, SYS_sendfile, SYS_fadvise64,
];
/// `renameat`, `sendfile`, `getrlimit`, `setrlimit` and `fadvise64`, which the libc crate lacks on this target.
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_ARCH_SYSCALLS: &[c_long] = &[38, 71, 163, 164, 223];

/// Calls that Landlock does not restrict. The allowlist passes them to [`install_listener`]'s filter, or else to
/// [`ignore_metadata_changes`]'s.
#[rustfmt::skip]
const METADATA_SYSCALLS: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
];

/// Calls that fail with `EOPNOTSUPP`, as on a file system without the feature. Go's linker and Python's `shutil` fall
/// back only on that error. `fallocate` could allocate gigabytes between two polls.
#[rustfmt::skip]
const UNSUPPORTED_SYSCALLS: &[c_long] = &[
    SYS_fallocate, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
];

#[rustfmt::skip]
const ALLOWED_PRCTLS: &[c_int] = &[
    PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS, PR_SET_SECCOMP, PR_CAPBSET_READ, PR_GET_DUMPABLE,
    PR_SET_TIMERSLACK, PR_GET_TIMERSLACK,
    // `PR_SVE_SET_VL`, `PR_SVE_GET_VL` and `PR_SME_GET_VL`: the length of Arm's vectors.
    50, 51, 64,
];

/// Maps a system call to alternative condition lists, of which one must match. An empty list always matches.
type Rules = BTreeMap<c_long, Vec<Vec<Condition>>>;
type Condition = (u8, SeccompCmpArgLen, SeccompCmpOp, u64);

/// A random value that exempts the launcher's own calls from the filter that it shares with programs. It is passed in
/// an argument that the call ignores. `execve` erases it from the program's memory.
#[derive(Clone, Copy)]
pub struct FilterKey(pub u64);

impl FilterKey {
    pub fn generate() -> io::Result<Self> {
        let mut bytes = [0; 8];
        rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty())?;
        Ok(Self(u64::from_ne_bytes(bytes)))
    }

    pub fn create_process_group(self) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        check_result(unsafe { syscall(SYS_setpgid, 0, 0, self.0) })
    }

    pub fn set_parent_death_signal(self) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        check_result(unsafe { syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL as c_ulong, self.0) })
    }

    pub fn set_mode(self, path: &CStr, mode: u64) -> Result<(), Errno> {
        // SAFETY: `path` is null-terminated.
        check_errno(unsafe { syscall(SYS_fchmodat, AT_FDCWD, path.as_ptr(), mode, 0, 0, self.0) })
    }

    /// `times` is the bytes of two `timespec`s. `None` means the current time.
    pub fn set_times(self, path: &CStr, times: Option<&[u8; size_of::<[timespec; 2]>()]>) -> Result<(), Errno> {
        let times = times.map_or(ptr::null(), |times| times.as_ptr());
        // SAFETY: `path` is null-terminated, and `times` is null or has the size that the call reads.
        check_errno(unsafe { syscall(SYS_utimensat, AT_FDCWD, path.as_ptr(), times, 0, 0, self.0) })
    }

    /// Compares the last of the six arguments with the key.
    fn match_last_arg(self, operator: SeccompCmpOp) -> Condition {
        (5, SeccompCmpArgLen::Qword, operator, self.0)
    }
}

/// Installs the filters that apply to this process and all of its descendants.
pub fn install_allowlist(key: FilterKey, spawns_children: bool) -> io::Result<()> {
    let key_rule = vec![(2, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, key.0)];
    let denied_flags = CLONE_PARENT
        | CLONE_PTRACE
        | CLONE_NEWNS
        | CLONE_NEWUSER
        | CLONE_NEWPID
        | CLONE_NEWNET
        | CLONE_NEWIPC
        | CLONE_NEWUTS
        | CLONE_NEWCGROUP;
    let required_flags = if spawns_children { 0 } else { CLONE_THREAD };
    // Before ABI version 3, Landlock lets `open` truncate a file that is not opened for writing.
    let build_open_rules = |flags_index| {
        // Not `O_ACCMODE`, which in musl covers `O_PATH` too.
        let access_mask = O_WRONLY | O_RDWR;
        let modes = [(access_mask | O_TRUNC, O_RDONLY), (access_mask, O_WRONLY), (access_mask, O_RDWR)];
        modes.map(|(mask, value)| vec![match_bits(flags_index, mask, value)]).to_vec()
    };
    // A directory without owner permissions could be neither measured nor deleted.
    let build_mkdir_rules = |mode_index| vec![vec![match_bits(mode_index, 0o700, 0o700)]];
    // A datagram pair could still send to any other socket.
    let socketpair_rules =
        [SOCK_STREAM, SOCK_SEQPACKET].map(|socket_type| vec![match_value(0, AF_UNIX), match_bits(1, 0xf, socket_type)]);
    let ioctls = [TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
    // These ioctls require the launcher's listener descriptor, which no program inherits.
    let listener_ioctls = [SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_ADDFD, SECCOMP_IOCTL_NOTIF_SEND];
    let ioctls: Vec<_> = ioctls.iter().chain(&listener_ioctls).map(|&request| request as c_int).collect();
    let fcntls = [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETLK,
        F_SETLK,
        F_SETLKW,
        F_OFD_GETLK,
        F_OFD_SETLK,
        F_OFD_SETLKW,
        F_GETPIPE_SZ,
    ];

    // A program's own listener could let the calls of `METADATA_SYSCALLS` proceed.
    let has_no_listener = match_bits(1, SECCOMP_FILTER_FLAG_NEW_LISTENER as c_int, 0);

    let mut rules = match_syscalls(&[ALLOWED_SYSCALLS, ALLOWED_ARCH_SYSCALLS, METADATA_SYSCALLS].concat(), &[]);
    rules.extend([
        (SYS_seccomp, vec![vec![has_no_listener], vec![key.match_last_arg(SeccompCmpOp::Eq)]]),
        (SYS_clone, vec![vec![match_bits(0, denied_flags | required_flags, required_flags)], key_rule.clone()]),
        (SYS_setpgid, vec![key_rule.clone()]),
        (SYS_prctl, [match_any(0, ALLOWED_PRCTLS), vec![key_rule]].concat()),
        (SYS_prlimit64, match_any(0, &[0])),
        (SYS_sched_setaffinity, match_any(0, &[0])),
        (SYS_setpriority, vec![vec![match_value(0, PRIO_PROCESS as c_int), match_value(1, 0)]]),
        (SYS_openat, build_open_rules(2)),
        (SYS_mkdirat, build_mkdir_rules(2)),
        (SYS_umask, vec![vec![match_bits(0, 0o700, 0)]]),
        (SYS_socketpair, socketpair_rules.to_vec()),
        (SYS_ioctl, match_any(1, &ioctls)),
        (SYS_fcntl, match_any(1, &fcntls)),
    ]);
    #[cfg(target_arch = "x86_64")]
    {
        rules.extend([(SYS_open, build_open_rules(1)), (SYS_mkdir, build_mkdir_rules(1))]);
        if spawns_children {
            rules.extend([(SYS_fork, vec![]), (SYS_vfork, vec![])]);
        }
    }
    install_filter(rules, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?;

    let unsupported_action = SeccompAction::Errno(EOPNOTSUPP as u32);
    install_filter(match_syscalls(UNSUPPORTED_SYSCALLS, &[]), unsupported_action, SeccompAction::Allow)?;

    // Python raises an error if setting a limit fails, so these calls succeed without changing the limit.
    let set_only_condition = (3, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0);
    let rlimit_rules = [RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_CORE]
        .map(|limit| vec![match_value(0, 0), match_value(1, limit as c_int), set_only_condition.clone()]);
    install_filter([(SYS_prlimit64, rlimit_rules.into())].into(), SeccompAction::Errno(0), SeccompAction::Allow)
}

/// Returns the listener that receives `METADATA_SYSCALLS` and `O_TMPFILE` open requests.
pub fn install_listener(key: FilterKey) -> io::Result<OwnedFd> {
    let tmpfile_flags = O_TMPFILE | O_EXCL;
    let mut rules = match_syscalls(METADATA_SYSCALLS, &[vec![key.match_last_arg(SeccompCmpOp::Ne)]]);
    rules.insert(SYS_openat, vec![vec![match_bits(2, tmpfile_flags, tmpfile_flags)]]);
    // seccompiler has no `USER_NOTIF` action, so compile with `Log` and patch the instructions.
    let mut filter = compile_filter(rules, SeccompAction::Log, SeccompAction::Allow)?;
    for instruction in &mut filter {
        if (u32::from(instruction.code), instruction.k) == (BPF_RET, SECCOMP_RET_LOG) {
            instruction.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr().cast() };
    // SAFETY: the instructions have the kernel's layout, and the returned descriptor has no other owner.
    unsafe {
        let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program, 0, 0, key.0);
        check_result(listener).map(|()| OwnedFd::from_raw_fd(listener as c_int))
    }
}

/// Fallback for a process that cannot have a listener: `METADATA_SYSCALLS` succeed without effect.
pub fn ignore_metadata_changes() -> io::Result<()> {
    install_filter(match_syscalls(METADATA_SYSCALLS, &[]), SeccompAction::Errno(0), SeccompAction::Allow)?;
    // Python's `Path.touch` creates a file only if setting the times of its path to the current time fails.
    let compare_with_null = |arg_index, operator| (arg_index, SeccompCmpArgLen::Qword, operator, 0);
    let touch_rule = vec![compare_with_null(1, SeccompCmpOp::Ne), compare_with_null(2, SeccompCmpOp::Eq)];
    let rules = match_syscalls(&[SYS_utimensat], &[touch_rule]);
    install_filter(rules, SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow)
}

/// Returns the filter that a driver's forked child installs, in the kernel's layout. It kills a child that makes a call
/// reserved for the driver: creating a process, or sending a signal, which could reach the driver.
pub fn compile_fork_filter() -> io::Result<Vec<u8>> {
    let mut rules = match_syscalls(&[SYS_kill, SYS_tkill, SYS_tgkill], &[]);
    rules.insert(SYS_clone, vec![vec![match_bits(0, CLONE_THREAD, 0)]]);
    #[cfg(target_arch = "x86_64")]
    rules.extend([(SYS_fork, vec![]), (SYS_vfork, vec![])]);
    let filter = compile_filter(rules, SeccompAction::KillProcess, SeccompAction::Allow)?;
    let encode_instruction = |instruction: &seccompiler::sock_filter| {
        [&instruction.code.to_ne_bytes()[..], &[instruction.jt, instruction.jf], &instruction.k.to_ne_bytes()].concat()
    };
    Ok(filter.iter().flat_map(encode_instruction).collect())
}

/// Fallback for Landlock without signal scoping: the calling process, a group leader, and its descendants may signal
/// only the leader or the whole group.
pub fn restrict_signals() -> io::Result<()> {
    let self_pid = rustix::process::getpid().as_raw_pid();
    let match_none = |pids: &[c_int]| {
        let match_not_equal = |&pid: &c_int| (0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, u64::from(pid as u32));
        vec![pids.iter().map(match_not_equal).collect()]
    };
    let rules = [
        (SYS_kill, match_none(&[0, self_pid, -self_pid])),
        (SYS_tkill, match_none(&[self_pid])),
        (SYS_tgkill, match_none(&[self_pid])),
    ];
    install_filter(rules.into(), SeccompAction::Errno(EPERM as u32), SeccompAction::Allow)
}

fn match_syscalls(syscall_ids: &[c_long], alternatives: &[Vec<Condition>]) -> Rules {
    syscall_ids.iter().map(|&syscall_id| (syscall_id, alternatives.to_vec())).collect()
}

fn match_value(arg_index: u8, value: c_int) -> Condition {
    (arg_index, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, u64::from(value as u32))
}

fn match_bits(arg_index: u8, mask: c_int, value: c_int) -> Condition {
    (arg_index, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(mask as u64), value as u64)
}

fn match_any(arg_index: u8, values: &[c_int]) -> Vec<Vec<Condition>> {
    values.iter().map(|&value| vec![match_value(arg_index, value)]).collect()
}

fn install_filter(rules: Rules, match_action: SeccompAction, default_action: SeccompAction) -> io::Result<()> {
    seccompiler::apply_filter(&compile_filter(rules, match_action, default_action)?).map_err(io::Error::other)
}

fn compile_filter(rules: Rules, match_action: SeccompAction, default_action: SeccompAction) -> io::Result<BpfProgram> {
    let compile_rules = || -> Result<BpfProgram, seccompiler::BackendError> {
        let build_condition =
            |(arg_index, width, operator, value)| SeccompCondition::new(arg_index, width, operator, value);
        let build_rule = |conditions: Vec<Condition>| {
            SeccompRule::new(conditions.into_iter().map(build_condition).collect::<Result<_, _>>()?)
        };
        let mut compiled_rules = BTreeMap::new();
        for (syscall_id, alternatives) in rules {
            compiled_rules.insert(syscall_id, alternatives.into_iter().map(build_rule).collect::<Result<_, _>>()?);
        }
        SeccompFilter::new(compiled_rules, default_action, match_action, ARCH.try_into()?)?.try_into()
    };
    compile_rules().map_err(io::Error::other)
}

fn check_errno(result: c_long) -> Result<(), Errno> {
    check_result(result).map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::IO))
}

pub fn check_result(result: c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
