"""Confine a Linux process, with Landlock for files and seccomp for the rest (docs/sandbox.md)."""

import ctypes
import errno
import fcntl
import os
import socket
import sys
import termios
from collections.abc import Iterator
from typing import Any

_THIRD_PARTY = ("site-packages", "dist-packages")
_SYSTEM_FILES = ("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/usr/share/zoneinfo")
_CLONE_THREAD = 0x10000

_ALLOWED_CALLS = """
    read readv pread64 write writev lseek close dup dup2 dup3 pipe pipe2 getdents64 getcwd
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq sched_yield
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep
    alarm setitimer getitimer pause poll ppoll select pselect6 eventfd2
    epoll_create1 epoll_ctl epoll_wait epoll_pwait sendto recvfrom getsockname
    getpid gettid getuid geteuid getgid getegid getrandom getrlimit uname sched_getaffinity
"""


def restrict_files() -> None:
    """Let this process and its children read the standard library, and nothing else."""
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)  # the library takes any errno, however old, for its own failure
    ruleset = Ruleset()
    ruleset.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    standard_library = os.path.dirname(os.__file__)
    ruleset.allow(standard_library, rules=FSAccess.READ_DIR)
    for path in _readable(standard_library):
        if os.path.exists(path):
            listable = FSAccess.READ_DIR if os.path.isdir(path) else 0
            ruleset.allow(path, rules=FSAccess.READ_FILE | listable)
    ruleset.apply()


def _readable(standard_library: str) -> Iterator[str]:
    yield from _SYSTEM_FILES
    # Under pyenv and conda, site-packages (with the solutions) lies inside the standard library.
    yield from (e.path for e in os.scandir(standard_library) if e.name not in _THIRD_PARTY)
    yield from (path for path in sys.path if path.endswith(("lib-dynload", ".zip")))
    # Modules such as sqlite3 load shared libraries. Their folders may hold other Pythons.
    with open("/proc/self/maps") as maps:
        folders = {os.path.dirname(line.split(None, 5)[-1]) for line in maps if "/libc" in line}
    for folder in folders | {os.path.join(sys.base_prefix, "lib")}:
        if os.path.isdir(folder):
            yield from (e.path for e in os.scandir(folder) if ".so" in e.name and e.is_file())


def system_call_filter() -> Any:
    """Return an allow-list that is ready to `load`. Every other call fails as "not permitted"."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: tuple[int, int, int]) -> None:
        """Each condition is (argument, mask, the value that it must have under the mask)."""
        tests = (seccomp.Arg(n, seccomp.MASKED_EQ, mask, value) for n, mask, value in conditions)
        rules.add_rule(seccomp.ALLOW, name, *tests)

    word, pointer = (1 << 32) - 1, (1 << 64) - 1
    for name in _ALLOWED_CALLS.split():
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate the file.
        allow(name, (flags, os.O_TRUNC, 0))
        allow(name, (flags, os.O_ACCMODE, os.O_WRONLY))
    for command in ("F_GETFD", "F_SETFD", "F_GETFL", "F_DUPFD_CLOEXEC"):
        allow("fcntl", (1, word, getattr(fcntl, command)))
    for request in ("TCGETS", "FIONBIO", "FIOCLEX"):
        allow("ioctl", (1, word, getattr(termios, request)))
    allow("prlimit64", (0, word, 0), (2, pointer, 0))
    allow("clone", (0, _CLONE_THREAD, _CLONE_THREAD))
    # seccomp cannot see clone3's flags; told that it is missing, libc falls back on clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    # asyncio wakes itself through a connected pair, which can reach nothing else.
    allow("socketpair", (0, word, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM))
    return rules
