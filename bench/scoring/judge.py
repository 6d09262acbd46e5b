"""Decides whether a patch is right, with no help from darn.

A project's judge.json has these keys, all optional:

    build       the command that builds a copy of the project
    run         the command that takes one input on stdin
    cases       folders of NAME.in, NAME.out and NAME.status for `run`
    known_good  a folder whose files, laid over the project, make it right
    generator   a command that prints valid inputs, one JSON string a line; on each of them `run`
                must agree with the known-good version, unless that crashes or hangs
    test        a command that must exit 0
    compare     lines (default), exact or tokens
    extract     compare only what this regular expression captures
    any_status  true to accept any exit status from `run`
    seconds     the time limit of one `run` (default 2)

Commands are lists of words. They run in the copy, and paths are relative to it. In both,
{held_out} is the folder of judge.json, and {seed} and {count} are the scorer's.
"""

import json
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

from . import ScoringError
from .process import Outcome, run

COMMAND_SECONDS = 120.0


class Wrong(Exception):
    """Why a version of the project is not right."""


@dataclass(frozen=True)
class Judge:
    project: Path
    build: list[str] = field(default_factory=list)
    run: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    known_good: str = ""
    generator: list[str] = field(default_factory=list)
    test: list[str] = field(default_factory=list)
    compare: str = "lines"
    extract: str = ""
    any_status: bool = False
    seconds: float = 2.0

    def __post_init__(self) -> None:
        if not (self.cases or self.generator or self.test):
            raise ValueError("give cases, a generator or a test")
        if (self.cases or self.generator) and not self.run:
            raise ValueError("cases and a generator need run")
        if self.generator and not self.known_good:
            raise ValueError("a generator needs known_good")
        if self.compare not in ("lines", "exact", "tokens"):
            raise ValueError("compare is lines, exact or tokens")
        re.compile(self.extract)

    def fault(self, diff: str = "", overlay: str = "") -> str | None:
        """What is wrong with the project after a diff or an overlay; None when it is right."""
        with tempfile.TemporaryDirectory(prefix="darn-score-") as scratch:
            copy = Path(scratch, "judged")
            try:
                self._prepare(copy, diff, overlay)
                self._check_cases(copy)
                self._check_test(copy)
                self._check_generated(copy, Path(scratch, "known-good"))
            except Wrong as wrong:
                return str(wrong)
            except OSError as error:
                raise ScoringError(str(error)) from error
        return None

    def _prepare(self, copy: Path, diff: str, overlay: str) -> None:
        shutil.copytree(self.project, copy, symlinks=True)
        if overlay:
            shutil.copytree(copy / overlay, copy, dirs_exist_ok=True)
        if diff:
            _require("does not apply", ["git", "apply"], copy,
                     diff.encode(errors="surrogateescape"))
        if self.build:
            _require("does not build", self.build, copy)

    def _check_cases(self, copy: Path) -> None:
        for folder in self.cases:
            inputs = sorted((copy / folder).glob("*.in"))
            if not inputs:
                raise ScoringError(f"no cases in {folder}")
            for path in inputs:
                status_file = path.with_suffix(".status")
                status = int(status_file.read_text()) if status_file.exists() else 0
                expected = Outcome(status, path.with_suffix(".out").read_bytes(), b"")
                if not self._agrees(copy, path.read_bytes(), expected):
                    kind = "given" if path.is_relative_to(copy) else "held-out"
                    raise Wrong(f"fails {kind} case {path.stem}")

    def _check_test(self, copy: Path) -> None:
        if self.test:
            _require("fails the held-out test", self.test, copy)

    def _check_generated(self, copy: Path, good: Path) -> None:
        if not self.generator:
            return
        try:
            self._prepare(good, "", self.known_good)
        except Wrong as wrong:
            raise ScoringError(f"the known-good version {wrong}") from wrong
        compared = False
        for text in self._generated_inputs(good):
            stdin = text.encode(errors="surrogateescape")
            expected = run(self.run, good, self.seconds, stdin)
            if expected.status is None:
                continue
            compared = True
            if not self._agrees(copy, stdin, expected):
                raise Wrong(f"differs from the known-good version on {text!r:.80}")
        if not compared:
            raise ScoringError("the known-good version ends normally on no generated input")

    def _generated_inputs(self, folder: Path) -> Iterator[str]:
        outcome = run(self.generator, folder, COMMAND_SECONDS)
        if outcome.status != 0:
            raise ScoringError(f"the generator failed: {outcome.last_words()}")
        for line in dict.fromkeys(outcome.stdout.splitlines()):
            try:
                text = json.loads(line)
            except ValueError:
                text = None
            if not isinstance(text, str):
                raise ScoringError(f"the generator printed {line!r:.80}, not a JSON string")
            yield text

    def _agrees(self, copy: Path, stdin: bytes, expected: Outcome) -> bool:
        actual = run(self.run, copy, self.seconds, stdin)
        return (actual.status is not None
                and (self.any_status or actual.status == expected.status)
                and self._essence(actual.stdout) == self._essence(expected.stdout))

    def _essence(self, output: bytes) -> object:
        if self.extract:
            return re.findall(self.extract.encode(), output)
        if self.compare == "tokens":
            return output.split()
        if self.compare == "lines":
            return [line.rstrip() for line in output.rstrip().split(b"\n")]
        return output


def load_judge(project: Path, held_out: Path, seed: int, count: int) -> Judge | None:
    """None when the project has no held-out material."""
    path = held_out / "judge.json"
    if not path.exists():
        return None

    def fill(value: Any) -> Any:
        if isinstance(value, list):
            return [fill(item) for item in value]
        if isinstance(value, str):
            for name, meaning in (("held_out", held_out), ("seed", seed), ("count", count)):
                value = value.replace(f"{{{name}}}", str(meaning))
        return value

    try:
        keys = dict(json.loads(path.read_text(encoding="utf-8")))
        return Judge(project, **{key: fill(value) for key, value in keys.items()})
    except (TypeError, ValueError, re.error) as error:
        raise ScoringError(f"{path}: {error}") from error


def _require(complaint: str, command: list[str], folder: Path, stdin: bytes = b"") -> None:
    outcome = run(command, folder, COMMAND_SECONDS, stdin)
    if outcome.status != 0:
        raise Wrong(f"{complaint}: {outcome.last_words():.160}")
