"""Runs `darn fix` on laid-out bugs, and judges its top patch against the author's."""

import ast
import hashlib
import json
import os
import re
import statistics
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Sequence

from scoring import ScoringError
from scoring.process import run

from .bugs import Bug, Store
from .history import git

# darn's default budget starts after the first test run, so this only stops a darn that is stuck.
DARN_SECONDS = 600
TOKEN = re.compile(r"""(?s)"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"""
                   r"|\w+|[-+*/%&|^<>=!?.]+|\S")
COMMENT_LINE = re.compile(r"(?ms)^[ \t]*(//[^\n]*|/\*.*?\*/)")

Json = dict[str, Any]


@contextmanager
def empty_cache() -> Iterator[dict[str, str]]:
    """The variable for a cache that any user can fill."""
    with tempfile.TemporaryDirectory(prefix="darn-real-") as folder:
        Path(folder).chmod(0o777)
        yield {"DARN_CACHE": f"{folder}/darn"}


def run_darn(darn: Path, words: Sequence[str], root: Path, variables: dict[str, str],
             user: str | None = None) -> Json:
    """A darn that prints no JSON gets an `error`."""
    started = time.monotonic()
    outcome = run([str(darn), *words, "--json"], root, DARN_SECONDS, variables=variables, user=user)
    try:
        result: Json = json.loads(outcome.stdout)
    except ValueError:
        result = {"error": {"message": outcome.last_words()}}
    return {**result, "wall_seconds": round(time.monotonic() - started, 2),
            "peak_kilobytes": outcome.peak_kilobytes}


def read_lines(file: Path) -> list[Json]:
    return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []


def measured(results: Path, name: str, measure: Callable[[], Json]) -> Json:
    """The line of `results` for a bug, which is measured and added if it is not there."""
    row = next((row for row in read_lines(results) if row["bug"] == name), None)
    if row is None:
        row = {"bug": name, **measure()}
        with results.open("a") as file:
            print(json.dumps(row), file=file)
    return row


def laid_out(store: Store, bug: Bug) -> Path:
    if not store.answer(bug).exists():
        raise ScoringError(f"{bug.name} is not laid out; run `real.py lay-out` first")
    return store.project(bug)


def repair(store: Store, bug: Bug, darn: Path, flags: Sequence[str]) -> Json:
    with empty_cache() as variables:
        return run_darn(darn, ["fix", *flags], laid_out(store, bug), variables)


def syntax(path: str, source: bytes) -> str:
    """Equal for two files only if their syntax trees are."""
    if path.endswith(".py"):
        return ast.dump(ast.parse(source))
    return " ".join(TOKEN.findall(COMMENT_LINE.sub("", source.decode(errors="replace"))))


def changed_syntax(project: Path, diff: str) -> dict[str, str]:
    """The files whose syntax the patch changes, as they are afterwards."""
    listing = git(project, "apply", "--numstat", "-z", stdin=diff)
    paths = [entry.split("\t")[2] for entry in listing.split("\0") if entry]
    before = {path: (project / path).read_bytes() for path in paths if (project / path).exists()}
    with tempfile.TemporaryDirectory(prefix="darn-real-") as folder:
        git(Path(folder), "init", "--quiet")
        for path, source in before.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(source)
        git(Path(folder), "apply", "--whitespace=nowarn", stdin=diff)
        after = {path: syntax(path, Path(folder, path).read_bytes()) for path in paths
                 if Path(folder, path).exists()}
    return {path: tree for path, tree in after.items()
            if tree != syntax(path, before.get(path, b""))}


@dataclass(frozen=True)
class Score:
    bug: Bug
    result: Json
    patch: str = ""  # names the top patch of a fixed bug, whatever its layout
    verdict: str = ""  # of that patch: same, right, wrong or unjudged

    @property
    def has_started(self) -> bool:
        return bool(self.result.get("stats", {}).get("candidates"))

    @property
    def is_right(self) -> bool:
        return self.verdict in ("same", "right")


def score(store: Store, bug: Bug, result: Json, judgements: list[Json]) -> Score:
    if result.get("status") != "fixed":
        return Score(bug, result)
    ours = changed_syntax(store.project(bug), result["patches"][0]["diff"])
    theirs = changed_syntax(store.project(bug), os.fsdecode(store.answer(bug).read_bytes()))
    patch = hashlib.sha256(json.dumps(ours, sort_keys=True).encode()).hexdigest()[:12]
    verdicts = [entry["verdict"] for entry in judgements
                if (entry["bug"], entry["patch"]) == (bug.name, patch)]
    return Score(bug, result, patch, "same" if ours == theirs else (verdicts or ["unjudged"])[0])


def write_questions(store: Store, scores: list[Score]) -> Path:
    """A file for each unjudged patch, with both patches and without darn's opinion."""
    folder = store.folder / "unjudged"
    folder.mkdir(exist_ok=True)
    for item in scores:
        if item.verdict == "unjudged":
            (folder / f"{item.bug.name}.{item.patch}.txt").write_text(
                f"Project: {store.project(item.bug)}\n\nThe author's patch:\n"
                f"{store.answer(item.bug).read_text(errors='surrogateescape')}\n"
                f"The other patch:\n{item.result['patches'][0]['diff']}", errors="surrogateescape")
    return folder


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def print_group(title: str, scores: list[Score]) -> None:
    fixed = [item for item in scores if item.verdict]
    seconds = [item.result["stats"]["first_patch_seconds"] for item in fixed]
    print_row([title, len(scores), sum(item.has_started for item in scores), len(fixed),
               sum(item.is_right for item in fixed), sum(item.verdict == "same" for item in fixed),
               f"{statistics.median(seconds):.0f} s" if seconds else ""])


def print_scores(scores: list[Score]) -> None:
    print_row(["", "Bugs", "Started", "Plausible", "Right", "Same syntax", "First patch"])
    print("|---" * 7 + "|")
    for key in ("language", "half"):
        for title in sorted({getattr(item.bug, key) for item in scores}):
            print_group(title, [item for item in scores if getattr(item.bug, key) == title])
    print_group("one line", [item for item in scores if item.bug.lines == 1])
    print_group("all", scores)
    labels = Counter((item.result["patches"][0]["evidence"]["label"], item.is_right)
                     for item in scores if item.verdict)
    print("\nRight, by label: " + ", ".join(
        f"{label} {labels[label, True]} of {labels[label, True] + labels[label, False]}"
        for label in ("strong", "fair", "weak")))
    in_c = [item for item in scores if item.bug.language == "c" and item.has_started]
    print(f"C bugs that fell back to rebuilding: "
          f"{sum(bool(item.result.get('rebuilt')) for item in in_c)} of {len(in_c)} started")


def print_bugs(scores: list[Score]) -> None:
    for item in scores:
        error = item.result.get("error", {}).get("message", "").split("\n")[0]
        print(f"{item.bug.name:36} {item.result.get('status', 'error'):8} {item.verdict}{error}")
