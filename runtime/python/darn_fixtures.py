"""Keeps costly set-ups that tests share, such as a module's fixtures or setUpClass, across trials.

They are made with no site set, and each trial runs in a fork, so none sees what another did to them
in memory. They are made anew for a candidate that they could depend on, and when a trial has
changed their files. Those that hold what a fork cannot copy are never kept.
"""

from __future__ import annotations

import contextlib
import os
import stat
import sys
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any, Callable, Hashable, Iterator, NamedTuple

import darn_wire as wire
from darn_switch import SWITCH, Reach
from darn_watch import Stopwatch, is_alone

if TYPE_CHECKING:
    from typing import Protocol

    class Runner(Protocol):
        def set_ups_of(self, request: wire.Request) -> tuple[Hashable, ...]:
            """The keys of the shared set-ups that the request's test needs."""

        def prepare(self, request: wire.Request) -> bool:
            """Makes those, and tears down any that are in their way. False if that fails."""

        def release(self) -> None:
            """Tears down all."""

LEAST_SECONDS = 0.01  # about twice what a fork adds to a trial
MOST_FILES = 2000
FILE_TICK_SECONDS = 0.01
# Audit events, with the position of the path that they write.
WRITES = {"open": 0, "os.mkdir": 0, "os.rename": 1, "os.link": 1, "os.symlink": 1,
          "sqlite3.connect": 0}
UNKNOWN_EFFECTS = ("subprocess.Popen", "os.system", "os.fork", "os.posix_spawn", "os.exec",
                   "socket.connect", "socket.sendto")


class SetUp(NamedTuple):
    """What one did when it was made to be kept."""

    reach: Reach
    seconds: float
    paths: set[str]


def open_descriptors() -> set[str]:
    """Empty when they cannot be told."""
    with contextlib.suppress(OSError):
        return set(os.listdir("/proc/self/fd"))
    return set()


def describe_files(paths: set[str]) -> list[tuple[Any, ...]]:
    """Enough to tell that something at or beneath the paths has changed."""
    facts: list[tuple[Any, ...]] = []
    waiting = sorted(paths)
    while waiting and len(facts) <= MOST_FILES:
        path = waiting.pop()
        with contextlib.suppress(OSError):
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                facts.append((path, status.st_mode))
                waiting += [os.path.join(path, name) for name in sorted(os.listdir(path))]
            elif not stat.S_ISCHR(status.st_mode):
                facts.append((path, status.st_ino, status.st_size, status.st_ctime_ns))
    return facts


class Fixtures:
    def __init__(self) -> None:
        self.runner: Runner | None = None
        self.costly: set[Hashable] = set()
        self.set_ups: dict[Hashable, SetUp] = {}
        self.refused: set[tuple[Hashable, ...]] = set()
        self.descriptors: set[str] = set()  # that were open before any trial
        self.has_audit_hook = False

        self.is_keeping = False
        self.prepared = b""  # the input of the last request that it prepared for
        self.paths: set[str] = set()
        self.files: list[tuple[Any, ...]] = []

        self.is_preparing = False
        self.written: set[str] | None = None  # by the set-up that is being made
        self.has_unknown_effects = False
        self.must_tear_down = True  # in a trial, even when its test has failed

    def start(self) -> None:
        """In the process that serves trials."""
        if self.runner:
            self.descriptors = open_descriptors()

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.written is None:
            return
        self.has_unknown_effects |= event in UNKNOWN_EFFECTS
        if event in WRITES and (event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            with contextlib.suppress(TypeError):  # of a descriptor
                self.written.add(os.path.abspath(os.fsdecode(arguments[WRITES[event]])))

    @contextlib.contextmanager
    def tracing(self, key: Hashable) -> Iterator[None]:
        outer, stopwatch = self.written, Stopwatch(os.getpid())
        paths = self.written = set()
        try:
            with SWITCH.tracing() as reach:
                yield
        finally:
            self.written = outer
        self.set_ups[key] = SetUp(reach, stopwatch.seconds(), paths)
        self.paths |= paths

    def set_up(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """The runner makes every shared set-up through this."""
        if self.is_preparing:
            with self.tracing(key):
                return make()
        self.must_tear_down = True
        started = monotonic()
        try:
            return make()
        finally:
            if monotonic() - started >= LEAST_SECONDS:
                self.costly.add(key)

    def known(self, keys: tuple[Hashable, ...]) -> list[SetUp]:
        return [self.set_ups[key] for key in keys if key in self.set_ups]

    def depend_on(self, keys: tuple[Hashable, ...], request: wire.Request) -> bool:
        return any(site in set_up.reach.sites
                   for set_up in self.known(keys) for site, _, _ in request.settings)

    def prepare(self, runner: Runner, request: wire.Request, keys: tuple[Hashable, ...]) -> bool:
        if not self.has_audit_hook:
            self.has_audit_hook = True
            sys.addaudithook(self.audit)
        SWITCH.begin(request.unedited())
        self.is_keeping = self.is_preparing = True
        self.has_unknown_effects = False
        try:
            is_made = runner.prepare(request)
        finally:
            self.is_preparing = False
        files = describe_files(self.paths)
        if files != self.files:
            sleep(FILE_TICK_SECONDS)  # so that a change gives a file another time
        self.prepared, self.files = request.input, files
        return (is_made and not SWITCH.is_exhausted and not self.has_unknown_effects
                and sum(set_up.seconds for set_up in self.known(keys)) >= LEAST_SECONDS
                and is_alone() and set() < open_descriptors() <= self.descriptors
                and len(self.files) <= MOST_FILES)

    def release(self, restore: Callable[[], None]) -> None:
        """`restore` puts the modules back as they were loaded."""
        if self.runner and self.is_keeping:
            SWITCH.begin(SWITCH.request.unedited())
            SWITCH.allow_steps(sys.maxsize)
            self.runner.release()
            self.is_keeping, self.prepared, self.paths, self.files = False, b"", set(), []
            restore()

    def would_keep(self, request: wire.Request) -> bool:
        if not self.costly or not self.runner or request.flags & (wire.FRESH | wire.LATE):
            return False
        keys = self.runner.set_ups_of(request)
        return not (self.costly.isdisjoint(keys) or keys in self.refused
                    or self.depend_on(keys, request))

    def are_ready_for(self, request: wire.Request) -> bool:
        if not self.would_keep(request):
            return not self.is_keeping
        return self.prepared == request.input and describe_files(self.paths) == self.files

    def make_ready_for(self, request: wire.Request, restore: Callable[[], None]) -> None:
        """Afterwards the test's shared set-ups are kept, or none is."""
        if describe_files(self.paths) != self.files:
            self.release(restore)
        if self.runner and self.would_keep(request):
            keys = self.runner.set_ups_of(request)
            if not self.prepare(self.runner, request, keys):
                self.refused.add(keys)
        if not self.would_keep(request):
            self.release(restore)

    def begin_trial(self, request: wire.Request) -> float:
        """In the fork. Counts the set-ups as part of the trial, and gives their seconds."""
        self.must_tear_down = bool(request.flags & wire.COVER)
        set_ups = self.known(self.runner.set_ups_of(request)) if self.runner else []
        for set_up in set_ups:
            SWITCH.replay(set_up.reach)
        return sum(set_up.seconds for set_up in set_ups)


FIXTURES = Fixtures()
