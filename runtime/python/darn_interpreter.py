"""Avoids costs that CPython has only for code as large, or as often run, as a worker's."""

from __future__ import annotations

import contextlib
import sys
import types
from typing import Any, Callable, Iterable

LARGE_CODE_BYTES = 2000
IS_FUNCTION = 1  # among a code's flags
STACK_SLOTS = 1 << 17


class Entered(BaseException):
    pass


def remember_positions() -> None:
    """`traceback` finds a position by going through its whole function."""
    traceback = sys.modules.get("traceback")
    usual: Any = getattr(traceback, "_get_code_position", None)
    known: dict[tuple[int, int], tuple[types.CodeType, Any]] = {}

    def position(code: types.CodeType, index: int) -> Any:
        if (id(code), index) not in known:
            known[id(code), index] = code, usual(code, index)
        return known[id(code), index][1]

    if usual:
        setattr(traceback, "_get_code_position", position)


def enter_profiled(code: types.CodeType) -> None:
    """Calls the code, and leaves it before its first statement."""
    def leave(frame: types.FrameType, *_: Any) -> None:
        if frame.f_code is code:
            raise Entered

    cells: Any = tuple(getattr(types, "CellType")() for _ in code.co_freevars)
    function = types.FunctionType(code, {}, None, (None,) * code.co_argcount, cells)
    function.__kwdefaults__ = dict.fromkeys(code.co_varnames)
    usual = sys.getprofile()
    with contextlib.suppress(Entered):
        sys.setprofile(leave)
        suspended = function()
        (suspended.asend(None) if hasattr(suspended, "asend") else suspended).send(None)
    sys.setprofile(usual)


def index_lines(codes: Iterable[Any]) -> None:
    """Python 3.11 goes through a whole function for the line of each exception that leaves it.

    Once a profiler has seen the function, it has a table for that.
    """
    for code in codes if sys.version_info[:2] == (3, 11) else ():
        if isinstance(code, types.CodeType):
            index_lines(code.co_consts)
            if code.co_flags & IS_FUNCTION and len(code.co_code) > LARGE_CODE_BYTES:
                enter_profiled(code)


def on_roomy_stack(work: Callable[[], None]) -> None:
    """Frames lie in small blocks, each mapped and unmapped whenever a call crosses into it.

    A frame that is a little over a power of two gets a block of twice its size.
    """
    def call() -> None:
        work()

    call.__code__ = call.__code__.replace(co_stacksize=STACK_SLOTS)
    call()
