//! Spawns a program and applies the sandboxing steps in order.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{io, ptr};

use rustix::process::Pid;
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::syscalls::{self, FilterKey};
use super::{SyscallListener, landlock_rules, sigchld};
use crate::Program;
use crate::executor::{AccessRules, ExecutorConfig};
use crate::system::reap;
use crate::system::rlimits::KernelLimits;

pub struct Spawner {
    pub syscall_listener: Option<SyscallListener>,
    policy: Option<AccessRules>,
    filter_key: FilterKey,
    temp_directory: PathBuf,
    /// The child's stack until `execve`. `u128` elements provide 16-byte alignment.
    stack: Box<[MaybeUninit<u128>]>,
}

/// A program with the data that can be computed once for all of its runs.
pub struct PreparedProgram {
    argv: Vec<CString>,
    env: Vec<CString>,
    working_directory: Option<OsString>,
    readable_paths: Vec<PathBuf>,
    /// Whether the program may write to the temp directory.
    is_writable: bool,
    /// `None` if not sandboxed, or if the rules include `/proc/self` and must be built in the child.
    ruleset: Option<OwnedFd>,
}

impl Spawner {
    /// Applies the sandboxing steps that run once in the launcher and that every program inherits.
    pub fn new(config: &ExecutorConfig, spawns_children: bool) -> io::Result<Self> {
        let filter_key = FilterKey::generate()?;
        let mut syscall_listener = None;
        if config.policy.is_some() {
            check_step("drop capabilities", drop_capabilities())?;
            check_step("install the seccomp filter", syscalls::install_allowlist(filter_key, spawns_children))?;
            match syscalls::install_listener(filter_key) {
                Ok(fd) => syscall_listener = Some(SyscallListener { fd, filter_key }),
                // Some containers forbid seccomp listeners; only `tmpfile` fails in that case.
                Err(_) => check_step("install the seccomp filter", syscalls::ignore_metadata_changes())?,
            }
        }
        let stack = Box::new_uninit_slice(16 << 10);
        let (policy, temp_directory) = (config.policy.clone(), config.temp_directory.clone().into());
        Ok(Self { syscall_listener, policy, filter_key, temp_directory, stack })
    }

    /// Applies the sandboxing steps that run in each child process.
    fn enter_sandbox(&self, program: &PreparedProgram, limits: &KernelLimits) -> io::Result<()> {
        check_step("create a process group", self.filter_key.create_process_group())?;
        check_step("set the parent-death signal", self.filter_key.set_parent_death_signal())?;
        check_step("unblock signals", sigchld::set_signal_mask(&[]).map(drop))?;
        if let Some(working_directory) = &program.working_directory {
            check_step("set the working directory", std::env::set_current_dir(working_directory))?;
        }
        if let Some(policy) = &self.policy {
            check_step("restrict file access", self.restrict_files(policy, program))?;
            if policy.landlock_version < landlock_rules::SIGNAL_SCOPE_VERSION {
                check_step("restrict signals", syscalls::restrict_signals())?;
            }
        }
        check_step("set resource limits", limits.apply())
    }

    fn restrict_files(&self, policy: &AccessRules, program: &PreparedProgram) -> io::Result<()> {
        if let Some(ruleset) = &program.ruleset {
            return landlock_rules::enforce_ruleset(ruleset.as_fd());
        }
        let readable_paths = program.readable_paths.iter().map(PathBuf::as_path).chain([Path::new("/proc/self")]);
        landlock_rules::enforce_ruleset(
            landlock_rules::build_ruleset(policy, readable_paths, &self.temp_directory, program.is_writable)?.as_fd(),
        )
    }

    pub fn prepare_program(&self, program: Program, is_writable: bool) -> io::Result<PreparedProgram> {
        let (mut readable_paths, mut ruleset) = (Vec::new(), None);
        if let Some(policy) = &self.policy {
            readable_paths = landlock_rules::resolve_readable_paths(&program.readable_paths, policy);
            if !program.reads_proc_self {
                let paths = readable_paths.iter().map(PathBuf::as_path);
                ruleset = Some(landlock_rules::build_ruleset(policy, paths, &self.temp_directory, is_writable)?);
            }
        }
        let (argv, env) = (to_c_strings(program.argv)?, to_c_strings(program.env)?);
        let working_directory = program.working_directory;
        Ok(PreparedProgram { argv, env, working_directory, readable_paths, is_writable, ruleset })
    }

    /// The inner error is the `errno` of `execve`.
    pub fn spawn(
        &mut self,
        program: &PreparedProgram,
        args: &[String],
        limits: KernelLimits,
    ) -> io::Result<Result<Pid, i32>> {
        let args = to_c_strings(args.iter().map(OsString::from))?;
        let stack_top = self.stack.as_mut_ptr_range().end;
        let mut context = ChildContext {
            spawner: self,
            program,
            limits,
            argv: to_pointer_array(program.argv.iter().chain(&args)),
            env: to_pointer_array(&program.env),
            result: Ok(Ok(())),
        };
        // `filter_key` is passed as the parent thread ID argument, which these flags leave unused. musl forwards that
        // argument only if a flag requests a thread ID, hence `CLONE_CHILD_SETTID`.
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_CHILD_SETTID | libc::SIGCHLD;
        let (null_tls, mut child_tid) = (ptr::null_mut::<c_void>(), 0 as libc::pid_t);
        // SAFETY: the child shares this memory while the launcher's only thread is suspended, so allocation is safe.
        // The child has a separate stack, and ends with `execve` or `_exit`.
        let pid = unsafe {
            libc::clone(
                ChildContext::main,
                stack_top.cast(),
                flags,
                (&raw mut context).cast(),
                self.filter_key.0,
                null_tls,
                &raw mut child_tid,
            )
        };
        check_step("spawn a process", syscalls::check_result(pid.into()))?;
        let pid = Pid::from_raw(pid).expect("clone returned a positive PID");
        if !matches!(context.result, Ok(Ok(()))) {
            reap::kill_group(pid);
        }
        Ok(context.result?.map(|()| pid))
    }
}

struct ChildContext<'a> {
    spawner: &'a Spawner,
    program: &'a PreparedProgram,
    limits: KernelLimits,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    /// Written only on failure, for the launcher to read when it resumes.
    result: io::Result<Result<(), i32>>,
}

impl ChildContext<'_> {
    extern "C" fn main(context: *mut c_void) -> c_int {
        // SAFETY: `Spawner::spawn` passes a `ChildContext`, whose arrays are null-terminated.
        unsafe {
            let context = &mut *context.cast::<ChildContext>();
            context.result = context.spawner.enter_sandbox(context.program, &context.limits).map(|()| {
                libc::execve(context.argv[0], context.argv.as_ptr(), context.env.as_ptr());
                Err(*libc::__errno_location())
            });
            libc::_exit(127)
        }
    }
}

/// Retains only `CAP_DAC_OVERRIDE`, so that root can judge any user's executable; Landlock still restricts file access.
/// The seccomp filter's `no_new_privs` flag prevents regaining the other capabilities.
fn drop_capabilities() -> io::Result<()> {
    let capabilities = rustix::thread::capabilities(None)?.effective & CapabilitySet::DAC_OVERRIDE;
    let sets = CapabilitySets { effective: capabilities, permitted: capabilities, inheritable: CapabilitySet::empty() };
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

fn check_step(action: &str, result: io::Result<()>) -> io::Result<()> {
    result.map_err(|error| io::Error::other(format!("cannot {action}: {error}")))
}

fn to_c_strings(strings: impl IntoIterator<Item = OsString>) -> io::Result<Vec<CString>> {
    strings.into_iter().map(|string| Ok(CString::new(string.into_vec())?)).collect()
}

fn to_pointer_array<'a>(strings: impl IntoIterator<Item = &'a CString>) -> Vec<*const c_char> {
    strings.into_iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}
