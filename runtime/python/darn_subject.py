"""A script that reads stdin, or a function that takes and gives JSON."""

from __future__ import annotations

import atexit
import collections.abc
import enum
import importlib
import io
import json
import os
import sys
import types
from typing import Any, Callable

import darn_project as project
import darn_wire as wire
from darn_streams import flush, memory_file
from darn_watch import has_threads
from darn_worker import Trial, describe


class Capture:
    """A file in memory in place of stdout or stderr, for one trial at a time."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.file = memory_file("heard")

    def begin(self) -> None:
        os.ftruncate(self.file, 0)
        os.lseek(self.file, 0, os.SEEK_SET)
        os.dup2(self.file, self.number)

    def end(self) -> bytes:
        flush(sys.stdout if self.number == 1 else sys.stderr)
        size = os.fstat(self.file).st_size
        return os.pread(self.file, wire.MAX_ERRORS, max(size - wire.MAX_ERRORS, 0))


class Streams:
    """Files in memory as stdin and stdout, since a script may use the descriptors themselves."""

    def __init__(self) -> None:
        self.input = memory_file("stdin")
        self.output = memory_file("stdout")
        self.nowhere = os.open(os.devnull, os.O_WRONLY)
        self.encoding, self.errors = sys.stdin.encoding, sys.stdin.errors
        os.dup2(self.output, 1)

    def open(self, data: bytes) -> io.TextIOWrapper:
        for number, file in enumerate((self.input, self.output)):
            os.ftruncate(file, 0)
            os.lseek(file, 0, os.SEEK_SET)
            os.dup2(file, number)
        os.dup2(self.nowhere, 2)
        os.pwrite(0, data, 0)
        reader, writer = (
            io.TextIOWrapper(open(number, mode, closefd=False), self.encoding, self.errors, "\n")
            for number, mode in ((0, "rb"), (1, "wb")))
        vars(sys).update(stdin=reader, __stdin__=reader, stdout=writer, __stdout__=writer)
        return writer


def join_threads() -> None:
    if has_threads():
        threading = importlib.import_module("threading")
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()


def exit_status(error: BaseException) -> int:
    if not isinstance(error, SystemExit):
        return 1
    return error.code & 0xFF if isinstance(error.code, int) else int(error.code is not None)


def complain(error: BaseException) -> None:
    """Says what Python would, but for the frames, which take long to print."""
    if not isinstance(error, SystemExit):
        os.write(2, wire.encode("Traceback (most recent call last):\n%s\n" % describe(error)))
    elif error.code is not None and not isinstance(error.code, int):
        os.write(2, wire.encode("%s\n" % error.code))


def staged_arguments() -> list[str]:
    with open(os.environ["DARN_ARGUMENTS"], "rb") as file:
        return [os.fsdecode(word) for word in file.read().split(b"\0")[:-1]]


class Program:
    def __init__(self, path: str, module: str = "") -> None:
        """With `module`, the file runs as `python -m` would run it."""
        self.path = os.path.abspath(path)
        self.module = module
        self.streams = Streams()
        self.errors = Capture(2)
        self.own_main = sys.modules["__main__"]
        with open(path, "rb") as file:
            self.code = project.code_of(file.read(), self.path)
        sys.argv[:] = [path]
        self.name = path
        if not module:
            sys.path[0] = os.path.dirname(self.path)

    def load(self, serve: Callable[[Trial], None]) -> str:
        serve(self.run)
        return ""

    def run(self, request: wire.Request) -> wire.Result:
        stdout = self.streams.open(request.input)
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = self.path
        hears = request.flags & wire.HEAR
        if hears:
            self.errors.begin()
        if "DARN_ARGUMENTS" in os.environ:
            sys.argv[:] = [self.name] + staged_arguments()
        status = 0
        try:
            if self.module:
                getattr(importlib.import_module("runpy"), "_run_module_as_main")(self.module)
            else:
                exec(self.code, vars(main))
        except BaseException as error:
            status = exit_status(error)
            if hears:
                flush(sys.stderr)
                complain(error)
        join_threads()
        atexit._run_exitfuncs()
        flush(sys.stdout)
        flush(stdout)
        vars(main).clear()  # which closes the files that it opened, as the end of a process does
        sys.modules["__main__"] = self.own_main
        size = os.fstat(self.streams.output).st_size
        if size > request.output_limit:
            return wire.Result(wire.OVERFLOW)
        return wire.Result(wire.EXIT, status, os.pread(self.streams.output, size, 0),
                           errors=self.errors.end() if hears else b"")


def to_json(value: Any) -> Any:
    """Stands in for a value that JSON lacks."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, collections.abc.Mapping):
        return dict(value)
    if isinstance(value, collections.abc.Set):
        try:
            return sorted(value)
        except TypeError:
            return sorted(value, key=repr)
    if isinstance(value, collections.abc.Iterable):
        return list(value)
    return getattr(value, "__dict__", None) or str(value)


async def settled(value: Any) -> Any:
    if isinstance(value, collections.abc.AsyncIterable):
        return [item async for item in value]
    return await value


def import_file(path: str) -> types.ModuleType:
    folder, name = os.path.split(os.path.splitext(os.path.abspath(path))[0])
    parts = [] if name == "__init__" else [name]
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path.insert(0, folder)
    # The file may be named like a module that this runtime has imported.
    for known in [name for name in sys.modules if name.partition(".")[0] == parts[0]]:
        del sys.modules[known]
    return importlib.import_module(".".join(parts))


class Function:
    def __init__(self, path: str, name: str) -> None:
        self.path, self.name = path, name
        self.function: Any = None
        self.operands: list[Any] = []
        self.printed, self.errors = Capture(1), Capture(2)

    def find(self) -> None:
        self.function = import_file(self.path)
        for part in self.name.split("."):
            self.function = getattr(self.function, part)

    def call(self, arguments: bytes) -> wire.Result:
        try:
            self.operands = json.loads(arguments)
            value = self.function(*self.operands)
            if isinstance(value, (collections.abc.Awaitable, collections.abc.AsyncIterable)):
                value = importlib.import_module("asyncio").run(settled(value))
            text = json.dumps(value, ensure_ascii=False, default=to_json)
        except BaseException as error:
            return wire.Result(exception=wire.encode(type(error).__name__))
        return wire.Result(output=wire.encode(text + "\n"))

    def load(self, serve: Callable[[Trial], None]) -> str:
        self.find()
        serve(self.run)
        return ""

    def effects(self, arguments: bytes) -> bytes:
        """What the last call did besides giving a result."""
        printed = self.printed.end().decode(errors="replace")
        try:
            left = json.dumps(self.operands, ensure_ascii=False, default=to_json)
        except (TypeError, ValueError, RecursionError):
            left = repr(self.operands)
        is_kept = left == json.dumps(json.loads(arguments), ensure_ascii=False)
        return wire.encode(("" if is_kept else "leaves %s\n" % left)
                           + ("prints %s\n" % json.dumps(printed) if printed else ""))

    def run(self, request: wire.Request) -> wire.Result:
        hears = request.flags & wire.HEAR
        if hears:
            flush(sys.stdout)
            self.printed.begin()
            self.errors.begin()
        result = self.call(request.input)
        output = result.output
        if hears and output == b"null\n":
            output += self.effects(request.input)
        if len(output) > request.output_limit:
            return wire.Result(wire.OVERFLOW)
        return result._replace(output=output, errors=self.errors.end() if hears else b"")
