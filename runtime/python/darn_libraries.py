"""Imports the libraries that one load of the project needed, so that later loads find them there.

Of an installed package only the top is imported, since its parts may need setting up first.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import marshal
import mmap
import os
import sys
from importlib.machinery import PathFinder
from typing import Any, Container

import darn_project as project
from darn_watch import has_threads

ROOM = 1 << 20
STANDARD = os.path.dirname(os.__file__) + "/"
MUST_COME_FIRST = ("gevent", "eventlet")


class NeedsProject(BaseException):
    pass


class Barrier:
    """An import hook that keeps out the project's modules, and any with one of some names."""

    def __init__(self, names: Container[str]) -> None:
        self.names = names

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path
                 if finder is not self and hasattr(finder, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        if name in self.names or (spec and spec.has_location and project.is_own(spec.origin)):
            raise NeedsProject
        return spec


def try_import(name: str, own: Container[str] = ()) -> None:
    """Imports a module, unless that fails or would import some of the project."""
    barrier: Any = Barrier(own)
    sys.meta_path.insert(0, barrier)
    with contextlib.suppress(Exception, SystemExit, NeedsProject):
        importlib.import_module(name)
    sys.meta_path.remove(barrier)


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items()
            if not name.startswith(("PYTEST_", "DARN_"))}


def is_standard(path: str) -> bool:
    return path.startswith(STANDARD) and "-packages/" not in path


class Libraries:
    def __init__(self) -> None:
        self.page = mmap.mmap(-1, ROOM)
        self.environment = environment()
        self.are_imported = False

    def note(self) -> None:
        """In the process that has loaded the project. What that set first, a library may read."""
        if (self.are_imported or has_threads() or environment() != self.environment
                or any(name in sys.modules for name in MUST_COME_FIRST)):
            return
        files = [(name, project.file_of(module)) for name, module in list(sys.modules.items())]
        wanted = [(name, path) for name, path in files if path and not project.is_own(path)
                  and ("." not in name or is_standard(path))]
        data = marshal.dumps((wanted, {name.partition(".")[0] for name in project.own_modules()}))
        if len(data) <= ROOM:
            self.page[:len(data)] = data

    def import_noted(self) -> None:
        """In the process that forks for each load."""
        if self.are_imported or not self.page[0]:
            return
        self.are_imported = True
        wanted, own = marshal.loads(self.page[:])
        for name, path in wanted:
            if name not in sys.modules and (
                    is_standard(path) or path == getattr(PathFinder.find_spec(name), "origin", "")):
                try_import(name, own)
        gc.freeze()
