"""Standard streams that are kept in memory."""

from __future__ import annotations

import io
import os
import sys
# Bound now, since a test may replace them.
from os import close, dup, dup2, pread
from typing import Any


def memory_file(name: str) -> int:
    """A descriptor of a file with no name. Pythons built for an old glibc lack memfd_create.

    A file in TMPDIR would not do: writing to it would count as the subject's, and end the worker.
    """
    if hasattr(os, "memfd_create"):
        return os.memfd_create(name)
    import ctypes

    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(name.encode(), 0)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), "cannot make a file in memory")
    os.set_inheritable(descriptor, False)
    return descriptor


def flush(stream: Any) -> None:
    try:
        stream.flush()
    except Exception:
        pass  # the script has closed it


class Diversion:
    """All that goes to stdout or stderr until it is closed, by the descriptor or through sys."""

    def __init__(self, name: str, number: int) -> None:
        self.name, self.number = name, number
        self.usual = getattr(sys, name)
        self.flush()
        self.usual_file, self.file = dup(number), memory_file(name)
        dup2(self.file, number)
        setattr(sys, name, io.TextIOWrapper(io.FileIO(number, "w", False), "utf-8",
                                            "surrogateescape", write_through=True))

    def flush(self) -> None:
        flush(self.usual)
        flush(getattr(sys, "__%s__" % self.name))

    def read(self, most: int) -> str:
        self.flush()
        return pread(self.file, most, 0).decode("utf-8", "surrogateescape")

    def close(self) -> None:
        self.flush()
        setattr(sys, self.name, self.usual)
        dup2(self.usual_file, self.number)
        close(self.usual_file)
        close(self.file)
