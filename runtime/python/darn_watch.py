"""A forked child that is ended when it overruns the deadline that it has set itself."""

from __future__ import annotations

import contextlib
import mmap
import os
import select
import signal
import struct
import sys
# Bound now, since a test may replace them.
from os import close as close_file, open as open_file, read as read_file
from time import monotonic, sleep
from typing import Callable

import darn_wire as wire

DEADLINE = struct.Struct("=d")
NOTE, NOTE_SIZE = DEADLINE.size + wire.SIZE.size, 1 << 20
POLL_SECONDS = 0.01
MOST_SLOWDOWN = 50


def waiting_time(process: int) -> float:
    """How long a process, and the most delayed of its children, have waited for a core."""
    thread = "/proc/%d/task/%d/" % (process, process)
    waited = 0.0
    with contextlib.suppress(OSError, IndexError):
        waited = int(read_words(thread + "schedstat")[1]) / 1e9
        waited += max((waiting_time(int(child)) for child in read_words(thread + "children")),
                      default=0)
    return waited


def read_words(path: str) -> list[bytes]:
    file = open_file(path, os.O_RDONLY)
    try:
        return read_file(file, 4096).split()
    finally:
        close_file(file)


def has_threads() -> bool:
    return len(sys._current_frames()) > 1


def is_alone() -> bool:
    """Whether this process has neither another thread nor a child."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return not has_threads()
    return False


class Stopwatch:
    """Leaves out the time that a process waits for a core, as src/sandbox/lag.h does."""

    def __init__(self, process: int) -> None:
        self.process = process
        self.started, self.waited = monotonic(), waiting_time(process)

    def lag(self) -> float:
        most = (monotonic() - self.started) * (1 - 1 / MOST_SLOWDOWN)
        return min(max(waiting_time(self.process) - self.waited, 0), most)

    def seconds(self) -> float:
        return monotonic() - self.started - self.lag()


class Watch:
    def __init__(self) -> None:
        self.page = mmap.mmap(-1, NOTE + NOTE_SIZE)
        self.timing: tuple[float, Stopwatch] | None = None  # the last deadline that was seen

    def start(self, seconds: float) -> None:
        # One copy, since pack_into clears its target first and the parent may look meanwhile.
        self.page[:DEADLINE.size] = DEADLINE.pack(monotonic() + seconds)

    def finish(self) -> None:
        self.page[:DEADLINE.size] = bytes(DEADLINE.size)

    def deadline(self) -> float:
        return float(DEADLINE.unpack_from(self.page)[0])

    def leave_note(self, note: bytes) -> None:
        """For the parent, once the child has ended."""
        self.page[DEADLINE.size:NOTE + len(note)] = wire.SIZE.pack(len(note)) + note

    def note(self) -> bytes:
        return self.page[NOTE:NOTE + wire.SIZE.unpack_from(self.page, DEADLINE.size)[0]]

    def is_overdue(self, child: int) -> bool:
        deadline = self.deadline()
        if not self.timing or self.timing[0] != deadline:
            self.timing = deadline, Stopwatch(child)
        return 0 < deadline < monotonic() and deadline + self.timing[1].lag() < monotonic()

    def wait(self, child: int, lifeline: int) -> tuple[int, bool]:
        """Gives the child's status, and whether it ran out of time."""
        while True:
            if select.select([lifeline], [], [], POLL_SECONDS)[0]:
                sleep(POLL_SECONDS / 20)  # it is ending, or has closed every descriptor
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return status, False
            if not self.is_overdue(child):
                continue
            # Stopped, it cannot finish between this last look and the kill.
            os.kill(child, signal.SIGSTOP)
            status = os.waitpid(child, os.WUNTRACED)[1]
            if not os.WIFSTOPPED(status):
                return status, False
            if self.is_overdue(child):
                os.kill(child, signal.SIGKILL)
                return os.waitpid(child, 0)[1], True
            os.kill(child, signal.SIGCONT)

    def run(self, body: Callable[[], None]) -> wire.Result | None:
        """Runs `body` in a child. Gives how it ended if that was between start and finish."""
        self.finish()
        self.leave_note(b"")
        lifeline, held = os.pipe()
        child = os.fork()
        if child == 0:
            run_as_child(body)
        os.close(held)
        status, is_late = self.wait(child, lifeline)
        os.close(lifeline)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child, signal.SIGKILL)
        if is_late:
            return wire.Result(wire.TIMEOUT)
        if not self.deadline():
            return None
        if os.WIFSIGNALED(status):
            return wire.Result(wire.SIGNAL, os.WTERMSIG(status))
        return wire.Result(wire.EXIT, os.WEXITSTATUS(status))


def run_as_child(body: Callable[[], None]) -> None:
    try:
        os.setpgid(0, 0)
        body()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        sys.stderr.flush()
        os._exit(1)
    os._exit(0)
