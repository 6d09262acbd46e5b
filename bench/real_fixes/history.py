"""Finds the commits of a repository that change a few source lines and a test."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Iterator

from scoring import ScoringError

MOST_LINES = 5
EXTENSIONS = {
    "c": {".c", ".h"},
    "javascript": {".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"},
    "python": {".py"},
}
COMMENT = {"python": re.compile(r"\s*(#|$)"),
           "c": re.compile(r"\s*(//|/\*|\*(\s|/|$)|$)")}
COMMENT["javascript"] = COMMENT["c"]

TEST_FOLDER = re.compile(r"_*(unit_?)?(tests?|testing|specs?|snapshots|fixtures)_*|test[-_].*")
TEST_FILE = re.compile(r"(.*[-_.])?(tests?|spec|conftest)([-_.].*)")
OTHER_FOLDER = re.compile(r"\..*|docs?|examples?|samples?|bench(marks?)?|dist|fuzz.*")


@dataclass(frozen=True)
class Commit:
    id: str
    date: str
    sources: list[str]
    tests: list[str]
    lines: int


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    done = subprocess.run(["git", "-C", str(folder), "-c", "core.quotePath=false", "-c",
                           "safe.directory=*", *arguments], capture_output=True, check=False,
                          input=stdin.encode(errors="surrogateescape"))
    if done.returncode:
        raise ScoringError(f"git {arguments[0]} in {folder}: {done.stderr.decode().strip()}")
    return done.stdout.decode(errors="surrogateescape")


def is_test(path: str) -> bool:
    *folders, name = PurePosixPath(path.lower()).parts
    return any(map(TEST_FOLDER.fullmatch, folders)) or bool(TEST_FILE.fullmatch(name))


def is_source(path: str, language: str) -> bool:
    file = PurePosixPath(path)
    return (file.suffix in EXTENSIONS[language] and not is_test(path)
            and not any(map(OTHER_FOLDER.fullmatch, file.parts[:-1])))


def count_lines(diff: str, language: str) -> int:
    """A replaced line counts once. Blank lines and those with only a comment do not count."""
    total = 0
    for file in re.split(r"^diff --git .*", diff, flags=re.M):
        for hunk in re.split(r"^@@.*", file, flags=re.M)[1:]:
            marks = [line[:1] for line in hunk.split("\n") if not COMMENT[language].match(line[1:])]
            total += max(marks.count("-"), marks.count("+"))
    return total


def small_fixes(repository: Path, language: str, start: str = "HEAD") -> Iterator[Commit]:
    """The newest first. Merges are left out, since their parts are there."""
    log = git(repository, "log", "--no-merges", "--min-parents=1", "--no-renames", "--name-only",
              "--format=%x00%H %cI", start)
    for entry in log.split("\0")[1:]:
        heading, *paths = filter(None, entry.split("\n"))
        commit, date = heading.split()
        sources = [path for path in paths if is_source(path, language)]
        tests = list(filter(is_test, paths))
        if not tests or not 0 < len(sources) <= MOST_LINES:
            continue
        diff = git(repository, "diff", "--no-renames", "-U0", f"{commit}^", commit, "--", *sources)
        lines = count_lines(diff, language)
        if 0 < lines <= MOST_LINES:
            yield Commit(commit, date, sources, tests, lines)
