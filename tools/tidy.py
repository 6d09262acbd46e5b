#!/usr/bin/env python3
"""Runs clang-tidy on C files, except those that it has passed before and that are unchanged.

    tools/tidy.py BUILD_FOLDER FILE...

The working folder holds .clang-tidy, and BUILD_FOLDER holds compile_commands.json. A pass is kept
under a hash of the clang-tidy program, its configuration, the file's compile commands, and every
byte of the file and of all that it includes. So it holds for any checkout.

Passes are kept in ~/.cache/darn-tidy. DARN_TIDY_CACHE names another folder, or with an empty value
turns the cache off. JOBS is the number of files to check at a time. ANALYZER_NODES replaces the
analyzer's budget of paths for one function.
"""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

KEPT_SECONDS = 30 * 24 * 3600  # since a pass was last used
# The analyzer is about 5% faster when its heap is in huge pages.
ALLOCATOR = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"}


@dataclass(frozen=True)
class Compilation:
    folder: str
    words: list[str]


def read_compilations(build: Path) -> dict[Path, list[Compilation]]:
    compilations: dict[Path, list[Compilation]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")
        compilations.setdefault(Path(entry["directory"], entry["file"]).resolve(), []).append(
            Compilation(entry["directory"], words[:output] + words[output + 2:]))
    return compilations


def file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inputs_of(compilation: Compilation) -> list[Path] | None:
    """The source and its headers. None if the compiler cannot list them."""
    listed = subprocess.run([*compilation.words, "-M"], cwd=compilation.folder,
                            capture_output=True, text=True, check=False)
    if listed.returncode != 0:
        return None
    rule = shlex.split(listed.stdout.replace("\\\n", " "))
    return [Path(compilation.folder, name) for name in rule[1:]]


class Tidy:
    def __init__(self, program: str, build: Path, cache: Path | None) -> None:
        self.program, self.build, self.cache = program, build, cache
        nodes = os.environ.get("ANALYZER_NODES")
        budget = ["-Xclang", "-analyzer-config", "-Xclang", f"max-nodes={nodes}"] if nodes else []
        self.flags = ["--quiet", *(f"--extra-arg={word}" for word in budget)]
        self.tools = [file_hash(Path(program)), file_hash(Path(__file__)), *self.flags]
        self.compilations = read_compilations(build)

    def key_of(self, file: Path) -> str | None:
        """None when the file's inputs are not known."""
        if file not in self.compilations:
            return None
        configurations = [folder / ".clang-tidy" for folder in file.parents]
        parts = self.tools + [file_hash(path) for path in configurations if path.exists()]
        for compilation in self.compilations[file]:
            inputs = inputs_of(compilation)
            if inputs is None:
                return None
            parts += compilation.words + [f"{path} {file_hash(path)}" for path in inputs]
        text = "\0".join(parts).replace(str(self.build), "BUILD").replace(str(Path.cwd()), "ROOT")
        return hashlib.sha256(text.encode()).hexdigest()

    def check(self, file: Path) -> str:
        """Returns "cached", "passed" or "failed"."""
        key = self.key_of(file) if self.cache else None
        mark = self.cache / key if self.cache and key else None
        if mark and mark.exists():
            mark.touch()
            return "cached"
        ended = subprocess.run([self.program, *self.flags, "-p", self.build, file], check=False,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace",
                               env={**ALLOCATOR, **os.environ})
        if ended.returncode != 0:
            # In one write, so that parallel runs do not mix their lines.
            sys.stdout.write("".join(line for line in ended.stdout.splitlines(keepends=True)
                                     if not line.endswith(" generated.\n")))
            return "failed"
        if mark and self.key_of(file) == key:  # else it was edited meanwhile
            mark.touch()
        return "passed"


def open_cache() -> Path | None:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "darn-tidy")
    name = os.environ.get("DARN_TIDY_CACHE", str(usual))
    if not name:
        return None
    cache = Path(name)
    cache.mkdir(parents=True, exist_ok=True)
    for mark in cache.glob("[0-9a-f]" * 64):
        if mark.stat().st_mtime < time.time() - KEPT_SECONDS:
            mark.unlink(missing_ok=True)
    return cache


def main() -> int:
    program = shutil.which("clang-tidy")
    if len(sys.argv) < 3 or not program:
        print(__doc__ if program else "tidy.py: clang-tidy is missing", file=sys.stderr)
        return 2
    build, *files = (Path(word).resolve() for word in sys.argv[1:])
    tidy = Tidy(program, build, open_cache())
    # The largest start first, so that no core is left to finish one alone.
    files.sort(key=lambda file: -file.stat().st_size)
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or len(os.sched_getaffinity(0)))) as pool:
        results = list(pool.map(tidy.check, files))
    print("clang-tidy:", ", ".join(f"{results.count(result)} {result}"
                                   for result in ("failed", "passed", "cached")))
    return 1 if "failed" in results else 0


if __name__ == "__main__":
    sys.exit(main())
