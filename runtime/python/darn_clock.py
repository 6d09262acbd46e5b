"""Lets a trial skip its sleeps, and puts the clocks forward by what it has skipped.

Some clocks cannot be put forward, such as datetime's, the file system's and other processes'. So
after a skipped sleep the calls into C are watched, and before one that could see the real time the
trial sleeps after all.
"""

from __future__ import annotations

import os
import selectors
import signal
import sys
import time
from types import FrameType
from typing import Any, Callable

import darn_project as project
from darn_switch import SWITCH
from darn_watch import is_alone

CLOCKS = {name + unit: getattr(time, name + unit)
          for name in ("time", "monotonic", "perf_counter") for unit in ("", "_ns")}
SEE_REAL_TIME = frozenset(CLOCKS).union("""
    now utcnow today gmtime localtime ctime asctime strftime clock_gettime clock_gettime_ns times
    open stat lstat fstat scandir utime mkdir rename replace truncate flush write writelines
    connect send sendall sendto sendmsg recv recv_into recvfrom execute executemany executescript
    start_new_thread start_joinable_thread fork fork_exec posix_spawn system setitimer alarm
    """.split())
# These read source files, or time a test for its report.
HARMLESS = ("linecache", "tokenize", "importlib._bootstrap_external", "_pytest.runner",
            "_pytest.timing")
SHORTEST_SKIPPED = 0.0005
WATCHING_SECONDS = 1e-6  # what it costs to watch one call
real_sleep = time.sleep


class StandIn:
    """In place of a function of `time`. Like that, it does not bind when a class holds it."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.__module__, self.__name__, self.__qualname__ = "time", name, name
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __reduce__(self) -> str:
        return self.__name__


class Clock:
    def __init__(self) -> None:
        self.limit = 0.0  # on what this trial may skip; 0 outside a trial
        self.skipped = 0.0
        self.lead = 0.0  # of the clocks over the real ones
        self.calls = 0  # watched since the lead was 0
        self.holders: list[tuple[dict[str, Any], str, Any, StandIn]] = []

    def shifted(self, name: str) -> StandIn:
        real = CLOCKS[name]
        if name.endswith("_ns"):
            return StandIn(name, lambda: real() + round(self.lead * 1e9))
        return StandIn(name, lambda: real() + self.lead)

    def find_holders(self) -> None:
        """The names that the clocks go by, in `time` and in the project."""
        names = {id(clock): name for name, clock in CLOCKS.items()}
        self.holders = [(vars(module), key, value, self.shifted(names[id(value)]))
                        for module in (time, *project.own_modules().values())
                        for key, value in vars(module).items() if id(value) in names]

    def watch_call(self, frame: FrameType, event: str, callee: Any) -> None:
        if frame.f_globals is globals():
            return
        self.calls += 1
        sees = (event == "c_call" and callee.__name__ in SEE_REAL_TIME and not is_in_memory(callee)
                and frame.f_globals.get("__name__") not in HARMLESS)
        if sees or self.calls * WATCHING_SECONDS > self.lead:
            self.catch_up()

    def stop_watching(self) -> None:
        if self.lead and sys.getprofile() == self.watch_call:
            sys.setprofile(None)

    def drop_lead(self) -> None:
        self.stop_watching()
        self.lead = 0
        for names, key, real, shifted in self.holders:
            if names.get(key) is shifted:
                names[key] = real

    def catch_up(self) -> None:
        lead = self.lead
        self.drop_lead()
        self.skipped -= lead
        real_sleep(lead)

    def can_skip(self, seconds: Any) -> bool:
        if not self.limit or type(seconds) not in (int, float) or not seconds >= SHORTEST_SKIPPED:
            return False
        alarm = signal.getitimer(signal.ITIMER_REAL)[0]
        # time_machine rewrites the clocks' C structures, which a stand-in does not have.
        return (sys.getprofile() is None and not 0 < alarm <= self.lead + seconds
                and "time_machine" not in sys.modules and is_alone())

    def skip(self, seconds: Any) -> bool:
        """False when the caller has to wait."""
        self.stop_watching()
        if not self.can_skip(seconds):
            if self.lead:
                sys.setprofile(sys.getprofile() or self.watch_call)
            return False
        self.skipped += seconds
        if self.skipped > self.limit:
            self.skipped = 0
            SWITCH.run_out()
        if not self.holders:
            self.find_holders()
        if not self.lead:
            self.calls = 0
            for names, key, real, shifted in self.holders:
                if names.get(key) is real:
                    names[key] = shifted
        self.lead += seconds
        sys.setprofile(self.watch_call)
        return True

    def sleep(self, seconds: Any) -> None:
        if self.skip(seconds):
            return
        if self.lead and signal.getitimer(signal.ITIMER_REAL)[0]:
            self.catch_up()
        real_sleep(seconds)

    def begin(self, limit: float) -> None:
        """A trial that skips more than `limit` seconds has run out of time."""
        self.limit, self.skipped = limit, 0

    def end(self) -> float:
        """Gives the seconds that the trial has been spared."""
        self.limit = 0
        if self.lead:
            self.drop_lead()
        return self.skipped


def is_in_memory(method: Any) -> bool:
    return type(method.__self__).__name__ in ("str", "bytes", "StringIO", "BytesIO", "generator",
                                              "coroutine")


def install() -> None:
    """Before anything can have taken `sleep` from `time`."""
    usual = selectors.DefaultSelector.select

    def select(selector: Any, timeout: float | None = None) -> Any:
        """An event loop that listens only for its own wake-up call is merely asleep."""
        is_idle = (timeout and sys._getframe(1).f_globals.get("__name__") == "asyncio.base_events"
                   and len(selector.get_map()) == 1)
        ready = usual(selector, 0) if is_idle else []
        return ready if ready or (is_idle and CLOCK.skip(timeout)) else usual(selector, timeout)

    setattr(selectors.DefaultSelector, "select", select)
    setattr(time, "sleep", StandIn("sleep", CLOCK.sleep))
    os.register_at_fork(after_in_child=CLOCK.end)


CLOCK = Clock()
