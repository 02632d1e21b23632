"""Persistent Python runtime: for each input, forks an interpreter that has executed no user code.

This module runs before the language's `run` command, intercepts that command's `exec` call, and returns from the
interception only in a forked child. The program therefore has the same call stack and exit path as on a cold start.
"""

import os
import sys

# A cold start has loaded these modules too.
STARTUP_MODULES = set(sys.modules)

import atexit
import ctypes
import gc
from _thread import _count as get_thread_count
from types import FrameType

# Imported before forking if the program imports them. Their module state is fork-safe.
PRELOADABLE_MODULES = """array bisect cmath collections copy dataclasses datetime decimal enum fractions functools
    heapq io itertools json math operator queue random re statistics string threading time typing"""

PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2


class SockFprog(ctypes.Structure):
    """The kernel's sock_fprog."""

    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def unload_modules(names: set[str]) -> None:
    """Removes the modules `names` from `sys.modules`, and from their packages that stay loaded."""
    for name in names:
        del sys.modules[name]
    for package, _, attribute in (name.rpartition(".") for name in names):
        if package in sys.modules:
            vars(sys.modules[package]).pop(attribute, None)


def preload_modules(build_directory: str) -> None:
    """Preloads the modules that the program imports. Exits with code 1 if that or forking would be observable."""
    user_module_names: set[str] = set()
    import_tokens: set[str] = set()
    source_text = ""
    for directory, subdirectories, file_names in os.walk(build_directory):
        user_module_names.update(name.partition(".")[0] for name in subdirectories + file_names)
        for name in file_names:
            if name.endswith(".py"):
                with open(os.path.join(directory, name), "rb") as source:
                    text = source.read().decode(errors="replace")
                # A forked child can read the driver's `/proc` entry, but not its own.
                if "/proc" in text:
                    sys.exit(1)
                source_text += text
                for line in text.replace(",", " ").splitlines():
                    if line.startswith(("import ", "from ")):
                        import_tokens.update(line.split())
    if user_module_names.intersection(sys.modules):
        sys.exit(1)
    unload_modules(sys.modules.keys() - STARTUP_MODULES)
    for name in sorted(import_tokens.intersection(PRELOADABLE_MODULES.split())):
        loaded_names = set(sys.modules)
        __import__(name)
        new_names = sys.modules.keys() - loaded_names
        if user_module_names.intersection(new_names):
            sys.exit(1)
        # Before its own import statement, a program can reach a module through `sys.modules`, or as an attribute of
        # another package: `typing` loads `collections.abc`.
        submodules = (new_name.partition(".") for new_name in new_names)
        attributes = [path.partition(".")[0] for package, _, path in submodules if path and package != name]
        if any(attribute in source_text for attribute in ["modules", *attributes]):
            unload_modules(new_names)


def wait_for_exec(frame: FrameType, event: str, function: object) -> None:
    """Profile hook: called on each function call while the `run` command loads the program."""
    if event == "c_call" and function is exec and frame.f_back is None:
        sys.setprofile(None)
        serve_requests()


def serve_requests() -> None:
    """Forks once per request. Returns only in the child, which then runs the program."""
    request_fd, response_fd, instructions = int(REQUEST_FD), int(RESPONSE_FD), bytes.fromhex(FILTER_HEX)
    prctl = ctypes.CDLL(None).prctl
    mode = ctypes.c_ulong(SECCOMP_MODE_FILTER)
    child_filter = ctypes.byref(SockFprog(len(instructions) // 8, instructions))
    # Freezing stops a child's garbage collector from touching copy-on-write pages. Unfreeze at exit: the program's
    # globals are frozen too, and its unclosed files are flushed only when they are collected.
    gc.freeze()
    atexit.register(gc.unfreeze)

    os.write(response_fd, b"0 0 0\n")
    while request := os.read(request_fd, 4096):
        child_pid = os.fork()
        if child_pid == 0:
            os.close(request_fd)
            os.close(response_fd)
            if prctl(PR_SET_SECCOMP, mode, child_filter) != 0:
                os.abort()
            sys.argv += request.decode().split("\0")[1:-1]
            return
        _, status, usage = os.wait4(child_pid, 0)
        if not os.WIFEXITED(status):
            break
        cpu_microseconds = (usage.ru_utime + usage.ru_stime) * 1e6
        os.write(response_fd, b"%d %d %d\n" % (os.WEXITSTATUS(status), cpu_microseconds, usage.ru_maxrss))
    sys.exit(1)


def try_fast_exit() -> None:
    """Exits without interpreter finalization if its only effect would be to flush stdout and stderr."""
    if get_thread_count() or atexit._ncallbacks() > 1:
        return
    stdout, stderr = sys.__stdout__, sys.__stderr__
    if not (stdout and stderr and sys.stdout is stdout and sys.stderr is stderr):
        return
    if any(hasattr(object_type, "__del__") for object_type in set(map(type, gc.get_objects()))):
        return
    try:
        stdout.flush()
        stderr.flush()
    except (OSError, ValueError):
        return
    os._exit(0)


REQUEST_FD, RESPONSE_FD, FILTER_HEX = sys.argv[-3:]
del sys.argv[-3:]
preload_modules(sys.argv[1])
sys.__dict__["_try_fast_exit"] = try_fast_exit
sys.setprofile(wait_for_exec)
