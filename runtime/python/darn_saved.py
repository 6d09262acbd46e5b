"""The state of all that some live values reach: what a call has changed of it, and how it was.

Unlike darn_state.py, it goes by identity and looks into any object, which costs more.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import io
import itertools
import operator
import stat
import sys
import weakref
from os import O_NONBLOCK, O_RDONLY, close, fstat, listdir, open as open_file, read as read_file
from types import BuiltinFunctionType, FunctionType, MethodType, SimpleNamespace
from typing import Any, Callable, Hashable, Iterable, Iterator, NamedTuple

from darn_encode import Bounds, digest_of, is_bare, is_volatile, text_of
from darn_layout import (HANDLES, MAPPINGS, MUTABLE, Instance, Layout, Numeric, Reduced, Text,
                         Uncopyable, View, definer, extends, full_name, is_mock, is_own, layout_of)
from darn_names import MISSING, NAMESPACES, code_of_constant
from darn_state import SCALARS
from darn_variables import Variable

MOST_OBJECTS, MOST_ITEMS = 5000, 50000
MOST_FILES, MOST_FILE_BYTES = 50, 1 << 20
MOST_CHANGES = 200  # of one object, that go into a digest, besides numbers and short texts
CHANGE = Bounds(200, 8, 4096, 0)
flatten = itertools.chain.from_iterable


class Kept(NamedTuple):
    """One level of one object's state."""

    owner: Any
    read: Callable[[], list[Any]]
    write: Callable[[list[Any]], Any]
    state: list[Any]
    root: Hashable  # by which it was first reached, or None if no caller would look at it
    stride: int  # in `state`: 1 for a sequence, 2 for a mapping, 0 where positions say nothing


def pairs(flat: list[Any]) -> Iterable[tuple[Any, Any]]:
    return zip(flat[::2], flat[1::2])


def read_files(path: str) -> list[Any]:
    """The names and the bytes of what lies at or beneath a path."""
    found: list[Any] = []
    waiting = [""]
    for name in itertools.islice(waiting, MOST_FILES):
        with contextlib.suppress(OSError, ValueError):
            file = open_file(path + name, O_RDONLY | O_NONBLOCK)
            try:
                mode = fstat(file).st_mode
                found += name, stat.S_ISREG(mode) and read_file(file, MOST_FILE_BYTES)
                if stat.S_ISDIR(mode):
                    waiting += sorted("%s/%s" % (name, each) for each in listdir(file))
            finally:
                close(file)
    return found


class Saved:
    def __init__(self, roots: Iterable[tuple[Hashable, Any]], reads_files: bool) -> None:
        """Reading a file that is open flushes it."""
        self.kept: list[Kept] = []
        self.reached: dict[int, Any] = {}
        self.is_whole = True
        self.is_lasting = True  # it holds nothing that a call or the end of a test uses up
        self.reads_files = reads_files
        self.items = 0
        self.waiting = collections.deque(roots)
        for root, value in self.waiting:
            self.take_path(root, value)
        while self.waiting and len(self.reached) < MOST_OBJECTS:
            root, value = self.waiting.popleft()
            if id(value) not in self.reached:
                self.reached[id(value)] = value
                try:
                    self.take(root, value, layout_of(type(value)))
                except Exception:
                    self.is_lasting = False
        self.is_whole &= not self.waiting

    def follow(self, root: Hashable, values: Iterable[Any]) -> None:
        self.waiting += [(root, each) for each in values if type(each) not in SCALARS]

    def keep(self, root: Hashable, owner: Any, read: Callable[[], list[Any]],
             write: Callable[[list[Any]], Any], stride: int = 0) -> list[Any]:
        self.kept.append(Kept(owner, read, write, read(), root, stride))
        return self.kept[-1].state

    def keep_files(self, root: Hashable, read: Callable[[], list[Any]]) -> None:
        self.is_lasting = False
        if self.reads_files:
            self.keep(root, MISSING, read, len)

    def take_path(self, root: Hashable, value: Any) -> None:
        if type(value) is str or type(layout_of(type(value))) is Text:
            if str(value).startswith("/") and is_volatile(str(value)):
                self.keep_files(root, functools.partial(read_files, str(value)))

    def take_stream(self, root: Hashable, stream: Any) -> None:
        def read() -> list[Any]:
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
                return read_files("/proc/self/fd/%d" % stream.fileno())
            return []

        self.keep_files(root, read)

    def take_items(self, root: Hashable, value: Any, layout: Instance) -> None:
        self.items += layout.size(value)
        if self.items > MOST_ITEMS:
            self.items -= layout.size(value)
            self.is_whole = False
        elif layout.base in MAPPINGS:
            self.follow(root, self.keep(root, value, lambda: list(flatten(layout.items(value))),
                                        lambda state: layout.write_items(value, pairs(state)), 2))
        elif layout.base in MUTABLE:
            self.follow(root, self.keep(root, value, functools.partial(layout.items, value),
                                        functools.partial(layout.write_items, value),
                                        0 if layout.base is set else 1))
        elif layout.base in (tuple, frozenset):
            self.follow(root, layout.items(value))

    def take_fields(self, root: Hashable, value: Any, layout: Instance) -> None:
        """The private attributes of a library's object are mostly caches."""
        is_plain = is_own(layout.kind) and not extends(layout.kind, "unittest.case.TestCase")
        state = self.keep(root if is_plain or layout.kind is SimpleNamespace else None, value,
                          lambda: list(flatten(layout.fields(value).items())),
                          lambda state: layout.write_fields(value, dict(pairs(state))))
        self.waiting += [
            (root if is_plain or name[:1] != "_" or name == "_mock_mock_calls" else None, item)
            for name, item in pairs(state) if type(item) not in SCALARS]

    def take_reduced(self, root: Hashable, value: Any, layout: Reduced) -> None:
        try:
            arguments, state = layout.reduce(value)[1:3]
        except Uncopyable:
            if issubclass(layout.kind, io.IOBase):
                self.take_stream(root, value)
            self.is_lasting &= definer(layout.kind, "close") is object
            return
        self.follow(root, arguments)
        if layout.has_setter and state is not None:
            self.keep(root, value, lambda: [layout.reduce(value)[2]],
                      lambda states: value.__setstate__(states[0]))
        self.follow(root, state.values() if type(state) is dict else [state])

    def take_code(self, root: Hashable, value: Any) -> None:
        kind = type(value)
        if kind is FunctionType:
            for cell in value.__closure__ or ():
                self.take_cell(root, Variable(cell, ""))
        elif kind in (MethodType, BuiltinFunctionType):
            self.follow(root, [value.__self__, getattr(value, "__func__", None)])
        elif issubclass(kind, weakref.ref):
            self.follow(None, [weakref.ref.__call__(value)])
        elif is_mock(kind) or extends(kind, "unittest.case.TestCase"):
            self.take_fields(root, value, Instance(kind, object))
        self.is_lasting &= not full_name(kind).startswith(HANDLES)

    def take_cell(self, root: Hashable, cell: Variable) -> None:
        if id(cell.owner) not in self.reached:
            self.reached[id(cell.owner)] = cell.owner
            self.follow(root, self.keep(root, cell.owner, lambda: [cell.get()],
                                        lambda state: cell.set(state[0])))

    def take(self, root: Hashable, value: Any, layout: Layout) -> None:
        if type(layout) is Instance:
            if layout.kind is dict and ("__builtins__" in value or value is sys.modules):
                return
            if layout.has_content:
                self.take_items(root, value, layout)
            if layout.slots or layout.dictionary:
                self.take_fields(root, value, layout)
        elif issubclass(layout.kind, NAMESPACES) or code_of_constant(value):
            return
        elif type(layout) is Numeric:
            if layout.is_mutable and value.flags.writeable:
                self.keep(root, value, lambda: [value.copy()],
                          lambda state: operator.setitem(value, ..., state[0]))
        elif type(layout) is Reduced:
            self.take_reduced(root, value, layout)
            self.is_lasting &= (definer(layout.kind, "__next__") is object
                                or layout.kind in (io.StringIO, io.BytesIO))
        elif type(layout) is Layout:
            self.take_code(root, value)
        elif type(layout) is View or issubclass(layout.kind, tuple):
            content = layout.take_apart(value).content
            self.follow(root, content.values() if type(content) is dict else content)

    def changes(self) -> list[tuple[Kept, list[Any]]]:
        """What may have changed, with its present state."""
        found = []
        for kept in self.kept:
            try:
                state = kept.read()
            except Exception:  # such as a stream that has been closed
                state, self.is_lasting = [], False
            if len(state) != len(kept.state) or not all(map(operator.is_, state, kept.state)):
                found.append((kept, state))
        return found

    def write(self, states: Iterable[tuple[Kept, list[Any]]]) -> None:
        for kept, state in states:
            try:
                kept.write(state)
            except Exception:
                self.is_lasting = False

    def undo(self, changes: list[tuple[Kept, list[Any]]]) -> None:
        self.write((kept, kept.state) for kept, _ in changes)


def look_of(value: Any) -> str:
    return "gone" if value is MISSING else repr(value) if is_bare(value) else text_of(value, CHANGE)


def news_of(kept: Kept, state: list[Any]) -> Iterator[str]:
    """What has truly changed, each with its index or its key."""
    room = MOST_CHANGES
    for at, (old, new) in enumerate(itertools.zip_longest(kept.state, state, fillvalue=MISSING)):
        if old is new:
            continue
        key = at if kept.stride == 1 else state[at - 1] if (
            kept.stride == 2 and at % 2 and new is not MISSING) else None
        if not all(each is MISSING or is_bare(each) for each in (key, old, new)):
            room -= 1
            if room < 0:
                continue
        text = look_of(new)
        if text != look_of(old):
            yield "%s: %s" % (look_of(key), text)


def digests_of(changes: Iterable[tuple[Kept, list[Any]]]) -> dict[Hashable, str]:
    """By root, where it has changed. Only what is new goes into a digest."""
    news: dict[Hashable, list[str]] = {}
    for kept, state in changes:
        for text in news_of(kept, state) if kept.root is not None else ():
            news.setdefault(kept.root, []).append(text)
    return {root: digest_of("\n".join(texts)) for root, texts in news.items()}
