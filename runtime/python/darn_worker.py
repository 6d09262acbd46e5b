"""Serves trials from three generations of processes.

The first has imported the test runner and none of the project. For each load it forks the second,
which imports the project and collects its tests. That forks the third, which runs trial after
trial, and is replaced when one has hung, crashed or left something behind.
"""

from __future__ import annotations

import gc
import os
import resource
import sys
import warnings
from typing import Callable

import darn_switch
import darn_wire as wire
from darn_state import ProcessState
from darn_switch import SWITCH
from darn_watch import Watch

Trial = Callable[[wire.Request], wire.Result]
# Loads the project, and passes the way to run a trial to its argument, which does not return.
# Otherwise it says why it could not.
Loader = Callable[[Callable[[Trial], None]], str]

MOST_TRIALS = 5000
MOST_GROWTH_KILOBYTES = 200000
LONGEST_MESSAGE = 2000


def describe(error: BaseException) -> str:
    try:
        message = str(error)
    except Exception:
        message = ""
    return (type(error).__name__ + (": " if message else "") + message)[:LONGEST_MESSAGE]


def has_threads() -> bool:
    return len(sys._current_frames()) > 1


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


class Worker:
    def __init__(self, load: Loader, runs_tests: bool) -> None:
        self.load = load
        self.runs_tests = runs_tests
        self.channel = wire.Channel(os.environ.pop("DARN_CHANNEL"))
        self.watch = Watch()

    def reply(self, request: wire.Request, result: wire.Result, flags: int = 0) -> None:
        if SWITCH.is_exhausted:
            result = wire.Result(wire.TIMEOUT)
        if not SWITCH.has_whole_record():
            flags |= wire.TRUNCATED
        self.channel.reply(result, flags, SWITCH.steps_taken(), SWITCH.covered(request),
                           SWITCH.rows)

    def reply_for_dead(self, result: wire.Result, flags: int) -> None:
        if result.ending == wire.EXIT and self.runs_tests:
            result = wire.Result(wire.EXIT, 1, b"the process exited with status %d" % result.code)
        elif result.ending == wire.EXIT and os.fstat(1).st_size:
            result = result._replace(output=os.pread(1, min(os.fstat(1).st_size, 1 << 26), 0))
        self.channel.reply(result, flags | wire.TRUNCATED, 0,
                           SWITCH.covered(SWITCH.shared_request()), [])

    def serve_trials(self, trial: Trial, state: ProcessState, watch: Watch, on_taint: int) -> None:
        """Returns with the header of a load as its note, or with none when it is worn out."""
        memory_limit = peak_memory() + MOST_GROWTH_KILOBYTES
        server = os.getpid()
        for left in reversed(range(MOST_TRIALS)):
            header = self.channel.read_header()
            if wire.is_for_parent(header):
                watch.leave_note(header)
                return
            request = self.channel.read_request(header)
            SWITCH.begin(request)
            watch.start(request.seconds)
            result = trial(request)
            if os.getpid() != server:
                os._exit(result.code)  # the trial forked, and its child came back here too
            is_worn = (result.is_tainted or bool(request.flags & wire.FRESH) or not left
                       or (has_threads() and not on_taint) or peak_memory() > memory_limit)
            if not is_worn:
                SWITCH.allow_clean_up()
                state.restore()
            watch.finish()
            self.reply(request, result, on_taint if is_worn else 0)
            if is_worn:
                return

    def serve_loaded(self, request: wire.Request, trial: Trial) -> None:
        state = ProcessState()
        self.watch.finish()
        self.reply(request, wire.Result(), wire.RELOADS)
        gc.freeze()  # a collection would copy every page into the child
        if has_threads():  # which a fork would lose
            self.serve_trials(trial, state, self.watch, wire.RETIRE)
            os._exit(0)
        watch = Watch()
        while not watch.note():
            death = watch.run(lambda: self.serve_trials(trial, state, watch, 0))
            if death:
                self.reply_for_dead(death, 0)
        self.watch.leave_note(watch.note())
        os._exit(0)

    def load_and_serve(self, request: wire.Request) -> None:
        SWITCH.begin(request)
        self.watch.start(request.seconds)
        try:
            complaint = self.load(lambda trial: self.serve_loaded(request, trial))
        except BaseException as error:
            complaint = describe(error)
        self.watch.finish()
        self.reply(request, wire.Result(wire.EXIT, 1, wire.encode(complaint)), wire.RELOADS)

    def serve(self, switch_file: str) -> None:
        warnings.simplefilter("ignore", SyntaxWarning)
        SWITCH.map_file(switch_file)
        os.environ[darn_switch.FILE_VARIABLE] = switch_file
        while True:
            request = self.channel.read_request(self.watch.note() or self.channel.read_header())
            if not request.flags & wire.LOAD:
                failure = wire.Result(wire.EXIT, 1, b"the project did not load")
                self.channel.reply(failure, wire.TRUNCATED, 0, [], [])
                continue
            death = self.watch.run(lambda: self.load_and_serve(request))
            if death and SWITCH.shared_request().flags & wire.LOAD:
                self.reply_for_dead(death._replace(code=death.code or 1), wire.RELOADS)
            elif death:
                self.reply_for_dead(death, wire.RETIRE)
