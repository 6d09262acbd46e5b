"""Runs `darn explain` on real fixes and refactorings, and counts what it finds."""

import json
import os
import re
import statistics
import tempfile
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Iterable, Iterator, Sequence

from scoring import ScoringError

from . import Unfit
from .bugs import Bug, Store
from .history import count_lines, git, is_source, is_test
from .score import Json, changed_syntax, empty_cache, laid_out, print_row, read_lines, run_darn
from .speed import suite_seconds

REFACTORS = re.compile(r"(?i)\b(refactor|simplif|clean ?up|tidy|renam|inline|extract|dedup)")
MENDS = re.compile(r"(?i)\b(fix|bug|add|support|allow|remov|drop|deprecat|revert)")
MOST_LINES = 40
CHANGED = ("explained", "unexplained")


def explain(darn: Path, root: Path, patch: Path, flags: Sequence[str]) -> Json:
    with empty_cache() as variables:
        return run_darn(darn, ["explain", str(patch), *flags], root, variables)


@contextmanager
def tests_withheld(root: Path) -> Iterator[None]:
    """The fix's tests are all that is staged."""
    staged = git(root, "write-tree").strip()
    try:
        git(root, "read-tree", "--reset", "-u", "HEAD")
        yield
    finally:
        git(root, "read-tree", "--reset", "-u", staged)


def explain_fix(darn: Path, store: Store, bug: Bug, flags: Sequence[str]) -> Json:
    root = laid_out(store, bug)
    row = {"suite": suite_seconds(bug.toolchain_at(root)),
           "with_tests": explain(darn, root, store.answer(bug), flags)}
    with tests_withheld(root):
        return {**row, "withheld": explain(darn, root, store.answer(bug), flags)}


def has_condition(result: Json) -> bool:
    """Of some function, on its inputs. A count of the tests' calls is none."""
    return any(function["status"] == "explained" and function["precision"] is not None
               for function in result.get("functions", []))


def print_fixes(explained: Iterable[tuple[Bug, Json]]) -> None:
    groups: dict[str, list[Json]] = {}
    for bug, row in sorted(explained, key=lambda pair: pair[0].language):
        groups.setdefault(bug.language, []).append(row)
    groups["all"] = [row for rows in groups.values() for row in rows]
    print_row(["", "Fixes", "Tests withheld: difference", "Called the same",
               "With them: difference", "Condition", "Seconds beyond the suite", "Peak MiB"])
    print("|---" * 8 + "|")
    for title, rows in groups.items():
        withheld, given = ([row[way] for row in rows] for way in ("withheld", "with_tests"))
        beyond = statistics.median(row["with_tests"]["wall_seconds"] - row["suite"] for row in rows)
        print_row([title, len(rows), sum(result.get("status") in CHANGED for result in withheld),
                   sum(result.get("status") == "no-difference" for result in withheld),
                   sum(result.get("status") in CHANGED for result in given),
                   sum(map(has_condition, given)), f"{beyond:.1f}",
                   max(result["peak_kilobytes"] for result in withheld + given) // 1024])


@dataclass(frozen=True)
class Refactoring:
    """An earlier commit that can be undone in a healthy checkout, which is then the change."""

    bug: str  # names the healthy checkout
    commit: str

    @property
    def name(self) -> str:
        return f"{self.bug}/{self.commit[:7]}"


def read_refactorings(file: Path) -> list[Refactoring]:
    return [Refactoring(**row) for row in read_lines(file)]


def add_refactoring(file: Path, refactoring: Refactoring) -> None:
    with file.open("a") as stream:
        print(json.dumps(asdict(refactoring)), file=stream)


def undoing(root: Path, bug: Bug, commit: str) -> str:
    """Empty for a commit that changes tests, or no source."""
    paths = git(root, "diff", "--name-only", "--no-renames", commit, f"{commit}^").splitlines()
    sources = [path for path in paths if is_source(path, bug.language)]
    if not sources or any(map(is_test, paths)):
        return ""
    return git(root, "diff", "--no-renames", commit, f"{commit}^", "--", *sources)


def passes_with(root: Path, bug: Bug, diff: str) -> bool:
    toolchain = bug.toolchain_at(root)
    git(root, "apply", "--whitespace=nowarn", stdin=diff)
    try:
        toolchain.build()
        tests = toolchain.test()
        return tests.status == 0 and not tests.failed
    except Unfit:
        return False
    finally:
        git(root, "apply", "--whitespace=nowarn", "--reverse", stdin=diff)
        toolchain.build()


def draw_refactorings(store: Store, bug: Bug) -> Iterator[Refactoring]:
    """The newest first, of those whose subject calls them one."""
    root = store.healthy(bug)
    for line in git(root, "log", "--no-merges", "--min-parents=1", "--format=%H %s").splitlines():
        commit, _, subject = line.partition(" ")
        if not REFACTORS.search(subject) or MENDS.search(subject):
            continue
        try:
            diff = undoing(root, bug, commit)
            is_small = 0 < count_lines(diff, bug.language) <= MOST_LINES
            is_fit = is_small and changed_syntax(root, diff)
        except (ScoringError, SyntaxError):
            continue  # the code has moved on
        if is_fit and passes_with(root, bug, diff):
            yield Refactoring(bug.name, commit)


def explain_refactoring(darn: Path, root: Path, bug: Bug, refactoring: Refactoring,
                        flags: Sequence[str]) -> Json:
    with tempfile.NamedTemporaryFile(prefix="darn-real-", suffix=".diff") as patch:
        patch.write(os.fsencode(undoing(root, bug, refactoring.commit)))
        patch.flush()
        return explain(darn, root, Path(patch.name), flags)


def print_refactorings(explained: list[tuple[Refactoring, Json]]) -> None:
    """Whether a difference is real takes a reader, so each is listed."""
    for refactoring, result in explained:
        for function in result.get("functions", []):
            if function["status"] in CHANGED:
                print(f"{refactoring.name} {function['function']}: "
                      f"{json.dumps(function['examples'][:1], ensure_ascii=False)}")
    statuses = [result.get("status") for _, result in explained]
    print(f"{len(statuses)} refactorings: {sum(status in CHANGED for status in statuses)} differ, "
          f"{statuses.count('no-difference')} are the same, "
          f"{statuses.count('not-exercised')} are not wholly compared")
