"""A forked child that is ended when it overruns the deadline that it has set itself."""

from __future__ import annotations

import contextlib
import mmap
import os
import select
import signal
import struct
import sys
import time
from typing import Callable

import darn_wire as wire

DEADLINE = struct.Struct("=d")
NOTE, NOTE_SIZE = DEADLINE.size + wire.SIZE.size, 1 << 20
POLL_SECONDS = 0.01


class Watch:
    def __init__(self) -> None:
        self.page = mmap.mmap(-1, NOTE + NOTE_SIZE)

    def start(self, seconds: float) -> None:
        # One copy, since pack_into clears its target first and the parent may look meanwhile.
        self.page[:DEADLINE.size] = DEADLINE.pack(time.monotonic() + seconds)

    def finish(self) -> None:
        self.page[:DEADLINE.size] = bytes(DEADLINE.size)

    def deadline(self) -> float:
        return float(DEADLINE.unpack_from(self.page)[0])

    def leave_note(self, note: bytes) -> None:
        """For the parent, once the child has ended."""
        self.page[DEADLINE.size:NOTE + len(note)] = wire.SIZE.pack(len(note)) + note

    def note(self) -> bytes:
        return self.page[NOTE:NOTE + wire.SIZE.unpack_from(self.page, DEADLINE.size)[0]]

    def is_overdue(self) -> bool:
        return 0 < self.deadline() < time.monotonic()

    def wait(self, child: int, lifeline: int) -> tuple[int, bool]:
        """Gives the child's status, and whether it ran out of time."""
        while True:
            if select.select([lifeline], [], [], POLL_SECONDS)[0]:
                time.sleep(POLL_SECONDS / 20)  # it is ending, or has closed every descriptor
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return status, False
            if not self.is_overdue():
                continue
            # Stopped, it cannot finish between this last look and the kill.
            os.kill(child, signal.SIGSTOP)
            status = os.waitpid(child, os.WUNTRACED)[1]
            if not os.WIFSTOPPED(status):
                return status, False
            if self.is_overdue():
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
