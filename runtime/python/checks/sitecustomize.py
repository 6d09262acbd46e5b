"""Logs which lines of the checking scripts run, and where the process exits with status 0.

See src/run/project/skipped_checks.c.
"""

from __future__ import annotations

import atexit
import contextlib
import dis
import os
import sys
import threading
import traceback
from types import FrameType
from typing import Any, NoReturn

FOLDER = os.environ["DARN_CHECKS"]
PROCESS = os.getpid()
with open(os.path.join(FOLDER, "files"), "rb") as listing:
    TESTS = set(os.fsdecode(listing.read()).split("\0"))

ran: dict[str, set[int]] = {}
watched: dict[str, bool] = {}
exiting: list[tuple[FrameType, int]] = []  # the stack of an exit, outermost first
real_exit = os._exit


def main_script() -> str:
    return os.path.abspath(getattr(sys.modules["__main__"], "__file__", None) or "<string>")


def callers(frame: FrameType | None) -> list[tuple[FrameType, int]]:
    return list(traceback.walk_stack(frame))[::-1] if frame else []


def trace_frame(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        ran.setdefault(frame.f_code.co_filename, set()).add(frame.f_lineno)
    elif event == "exception" and isinstance(argument[1], SystemExit):
        stack = callers(frame.f_back) + list(traceback.walk_tb(argument[2]))
        exiting[:] = [] if argument[1].code else stack
    elif event == "return" and any(frame is own for own, _ in exiting):
        if dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN"):
            exiting.clear()  # it was caught
    return trace_frame


def trace_call(frame: FrameType, event: str, argument: Any) -> Any:
    name = frame.f_code.co_filename
    if name not in watched:
        watched[name] = os.path.abspath(name) in TESTS or os.path.abspath(name) == main_script()
    return trace_frame if watched[name] else None


def write_log() -> None:
    entries = [["main", main_script()]]
    entries += [["ran", os.path.abspath(name), *map(str, lines)] for name, lines in ran.items()]
    if exiting and os.getpid() == PROCESS:
        entries.append(["exit", main_script()])
        for frame, line in exiting:
            entries[-1] += [os.path.abspath(frame.f_code.co_filename), str(line)]
    with open(os.path.join(FOLDER, "log"), "ab", buffering=0) as log:
        log.write(os.fsencode("".join("\0".join(entry) + "\0\0" for entry in entries)))


def exit_at_once(status: int) -> NoReturn:
    exiting[:] = [] if status else callers(sys._getframe(1))
    write_log()
    real_exit(status)


def load_the_users_own() -> None:
    this = sys.modules.pop(__name__)
    sys.path.remove(os.path.dirname(__file__))
    with contextlib.suppress(ImportError):
        __import__(__name__)
    sys.modules.setdefault(__name__, this)


load_the_users_own()
setattr(os, "_exit", exit_at_once)
atexit.register(write_log)
threading.settrace(trace_call)
sys.settrace(trace_call)
