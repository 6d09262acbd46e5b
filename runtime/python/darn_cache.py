"""Compiled code by its source, since no run may write a .pyc into the project."""

from __future__ import annotations

import contextlib
import importlib.machinery
import importlib.util
import marshal
import os
import sys
from types import CodeType
from typing import Any, Callable

import _imp

FOLDERS: list[str] = []  # only the first can be written


def code_for(source: bytes, path: str, maker: str, make: Callable[[], Any]) -> CodeType:
    """`maker` holds all that the code depends on, but for its source and the interpreter."""
    key = "%s %d %s\0" % (sys.version, sys.flags.optimize, maker)
    digest: Any = importlib.util.source_hash(key.encode() + source)
    name = digest.hex()
    for folder in FOLDERS:
        with contextlib.suppress(OSError), open(os.path.join(folder, name), "rb") as cached:
            code: CodeType = marshal.loads(cached.read())
            getattr(_imp, "_fix_co_filename")(code, path)
            return code
    code = make()
    with contextlib.suppress(OSError):
        os.makedirs(FOLDERS[0], exist_ok=True)
        draft = os.path.join(FOLDERS[0], "draft-%d" % os.getpid())
        with open(draft, "wb") as file:
            file.write(marshal.dumps(code))
        os.replace(draft, os.path.join(FOLDERS[0], name))
    return code


def use(folders: list[str]) -> None:
    FOLDERS[:] = folders
    usual: Any = importlib.machinery.SourceFileLoader.source_to_code
    # A module that a trial imports is imported again by each one.
    latest: dict[str, tuple[bytes, CodeType]] = {}

    def source_to_code(loader: Any, data: Any, path: Any, *more: Any, **options: Any) -> Any:
        if not isinstance(data, bytes) or options:
            return usual(loader, data, path, *more, **options)
        name = os.fsdecode(path)
        if name not in latest or latest[name][0] != data:
            latest[name] = data, code_for(data, name, "", lambda: usual(loader, data, path, *more))
        return latest[name][1]

    if folders:
        setattr(importlib.machinery.SourceFileLoader, "source_to_code", source_to_code)
