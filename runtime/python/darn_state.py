"""Undoes what a trial did to the project's own modules, for far less than a fork costs.

Every built-in container that those modules reach is copied one level deep. Comparing the copies
takes one pass in C, since items that are still the same objects are not looked into.
"""

from __future__ import annotations

import builtins
import collections
import functools
import itertools
import operator
import os
import sys
import types
from typing import Any, Iterable

import darn_project as project

MAPPINGS = frozenset({dict, collections.defaultdict, collections.OrderedDict, collections.Counter})
SEQUENCES = frozenset({list, collections.deque, bytearray})
SCALARS = frozenset({int, float, bool, str, bytes, type(None)})
CACHE = type(functools.lru_cache(None)(len))
MODULE = types.ModuleType
CONTENTS = operator.attrgetter("cell_contents")
# Beyond this, module state is left to darn's own check for leaks.
MOST_ITEMS = 100000


def put_back(live: Any, saved: Any) -> None:
    live.clear()
    if type(live) in SEQUENCES:
        live.extend(saved)
    else:
        live.update(saved)


def put_back_class(kind: type, saved: dict[str, Any]) -> None:
    for name in kind.__dict__.keys() - saved.keys():
        type.__delattr__(kind, name)
    for name, value in saved.items():
        if kind.__dict__.get(name, saved) is not value:
            type.__setattr__(kind, name, value)


def names_in(code: types.CodeType) -> set[str]:
    inner = (names_in(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return set(code.co_names).union(*inner)


class Snapshot:
    def __init__(self, roots: Iterable[Any], most_items: int) -> None:
        self.own_modules = set(project.own_modules())
        self.live: list[Any] = []
        self.saved: list[Any] = []
        self.empty: list[dict[Any, Any]] = []  # as most functions' attributes are
        self.classes: dict[int, type] = {}  # by their place in `live`
        self.cells: list[Any] = []
        self.caches: list[Any] = []
        self.libraries: list[dict[str, Any]] = []  # the variables of other code's modules
        self.mentioned: set[str] = set()  # by the project's functions
        seen = {id(sys.modules), id(sys.path), id(builtins.__dict__)}
        waiting = collections.deque(roots)
        while waiting and most_items > 0:
            value = waiting.popleft()
            most_items -= 1
            if type(value) not in SCALARS and id(value) not in seen:
                seen.add(id(value))
                waiting.extend(self.take(value))
        self.contents = list(map(CONTENTS, self.cells))
        # A candidate can assign only to a name that it has. A library fills in its own None.
        self.borrowed = [(library, name, library[name]) for library in self.libraries
                         for name in self.mentioned & library.keys() if library[name] is not None]

    def keep(self, container: Any) -> None:
        self.live.append(container)
        self.saved.append(container.copy())

    def take_function(self, function: Any) -> list[Any]:
        parts = [function.__defaults__, function.__kwdefaults__, function.__dict__]
        self.mentioned |= names_in(function.__code__)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            try:
                parts.append(cell.cell_contents)
                self.cells += [cell] if name != "__class__" else []
            except ValueError:
                pass  # not bound yet
        return parts

    def take(self, value: Any) -> Iterable[Any]:
        """Copies one object, and gives those that it holds."""
        kind = type(value)
        if kind is dict and not value:
            self.empty.append(value)
            return ()
        if kind in MAPPINGS or kind in SEQUENCES or kind is set:
            self.keep(value)
            return list(value.values() if kind in MAPPINGS else value)
        if kind is tuple or kind is frozenset:
            return list(value)
        if kind is staticmethod or kind is classmethod:
            return [value.__func__]
        if kind is MODULE:
            if value is not sys and vars(value).get("__name__") not in self.own_modules:
                self.libraries.append(vars(value))
            return ()
        if kind is CACHE:
            self.caches.append(value)
            return [value.__wrapped__]
        if issubclass(kind, types.FunctionType):
            return self.take_function(value) if value.__module__ in self.own_modules else ()
        if issubclass(kind, type):
            if value.__module__ not in self.own_modules:
                return ()
            self.classes[len(self.live)] = value
            self.keep(value.__dict__)
            return list(value.__dict__.values())
        # Of other code's objects, only those whose state is all in their attributes.
        if (kind.__module__ not in self.own_modules and kind.__module__ != "typing"
                and kind is not types.SimpleNamespace):
            return ()
        try:
            return [object.__getattribute__(value, "__dict__")]
        except AttributeError:
            return ()

    def changed(self) -> Iterable[int]:
        try:
            return list(itertools.compress(itertools.count(),
                                           map(operator.ne, self.live, self.saved)))
        except Exception:  # from the comparison of a new item
            return range(len(self.live))

    def has_changed_cells(self) -> bool:
        try:
            return any(map(operator.is_not, map(CONTENTS, self.cells), self.contents))
        except ValueError:  # one was emptied
            return True

    def restore(self) -> None:
        for index in self.changed():
            if index in self.classes:
                put_back_class(self.classes[index], self.saved[index])
            else:
                put_back(self.live[index], self.saved[index])
        for filled in filter(None, self.empty):
            filled.clear()
        if self.has_changed_cells():
            for cell, content in zip(self.cells, self.contents):
                cell.cell_contents = content
        for library, name, value in self.borrowed:
            library[name] = value
        for cache in self.caches:
            cache.cache_clear()


class ProcessState:
    """The project's modules as they are now, and the settings that programs often change."""

    def __init__(self) -> None:
        self.snapshot = Snapshot(map(vars, project.own_modules().values()), MOST_ITEMS)
        self.modules = set(sys.modules)  # that stay
        self.module_count = len(sys.modules)
        self.folder = os.getcwd()
        self.recursion_limit = sys.getrecursionlimit()

    def restore(self) -> None:
        sys.setrecursionlimit(self.recursion_limit)
        os.chdir(self.folder)
        # A module that a trial imported ran that candidate's code, so the next imports it anew.
        if len(sys.modules) != self.module_count:
            for name in sys.modules.keys() - self.modules:
                if project.is_own(project.file_of(sys.modules[name])):
                    del sys.modules[name]
                else:
                    self.modules.add(name)
            self.module_count = len(sys.modules)
        self.snapshot.restore()
