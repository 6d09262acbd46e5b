"""A subject's two versions, and the inputs on which explanations of it are judged.

    NAME/project/      the old version, with a darn.yml that has a grammar and two examples
    NAME/change.diff   makes it the new one
    NAME/subject.json  "grammar": a file in the project, as plain ISLa BNF
                       "runner":  a command that, in either version's folder, reads one JSON string
                                  a line and prints one line for each that tells the outcome
                       "function": in place of a runner, a Python function as MODULE:NAME
                       "path":    optional; a folder to put first on PATH
                       "seeds":   optional; the most to try, for a slow subject
"""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

from scoring import ScoringError
from scoring.process import run

from .fuzzer import Fuzzer, Tree, read_rules

RUN_SECONDS = 900
BATCH = 200
MOST_BATCHES = 300
VALIDATION_SEED = 20240


class Subject:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.name = folder.name
        self.folder = folder.resolve()
        try:
            settings = json.loads((folder / "subject.json").read_text())
            self.rules = read_rules(folder / "project" / settings["grammar"])
            self.runner: list[str] = settings.get("runner") or [
                "python3", str(Path(__file__).resolve().with_name("outcomes.py")),
                settings["function"]]
        except (OSError, ValueError, KeyError) as error:
            raise ScoringError(f"{folder} is not a subject: {error!r}") from error
        self.seeds: int | None = settings.get("seeds")
        path = os.pathsep.join(filter(None, (settings.get("path"), os.environ["PATH"])))
        self.launcher = ["env", f"PATH={path}"]
        self.versions = [scratch / self.name / side for side in ("old", "new")]
        for version in self.versions:
            shutil.copytree(folder / "project", version, symlinks=True)
        applied = run(["git", "apply", str(self.folder / "change.diff")], self.versions[1], 60)
        if applied.status != 0:
            raise ScoringError(f"{self.name}: the change does not apply: {applied.last_words()}")
        self.labels: dict[str, bool] = {}

    def differs(self, inputs: Sequence[str]) -> list[bool]:
        new = sorted(set(inputs) - set(self.labels))
        if new:
            old_lines, new_lines = (self._outcomes(version, new) for version in self.versions)
            self.labels.update(zip(new, (a != b for a, b in zip(old_lines, new_lines))))
        return [self.labels[text] for text in inputs]

    def _outcomes(self, version: Path, inputs: Sequence[str]) -> list[bytes]:
        outcome = run([*self.launcher, *self.runner], version, RUN_SECONDS, as_lines(inputs))
        lines = outcome.stdout.splitlines()
        if outcome.status != 0 or len(lines) != len(inputs):
            raise ScoringError(f"{self.name}: the runner failed: {outcome.last_words()}")
        return lines


def as_lines(inputs: Sequence[str]) -> bytes:
    return "".join(json.dumps(text) + "\n" for text in inputs).encode()


@dataclass(frozen=True)
class Validation:
    differing: list[str]
    same: list[str]


def make_validation(subject: Subject, count: int) -> Validation:
    """Half of each side is random. The other half is one mutation from an input that differs."""
    fuzzer = Fuzzer(subject.rules, VALIDATION_SEED)
    seen: set[str] = set()

    def gather(make: Callable[[], Tree], wanted: int) -> dict[bool, list[Tree]]:
        found: dict[bool, list[Tree]] = {True: [], False: []}
        for _ in range(MOST_BATCHES):
            trees = {tree.text: tree for tree in (make() for _ in range(BATCH))}
            texts = [text for text in trees if text not in seen]
            seen.update(texts)
            for text, label in zip(texts, subject.differs(texts)):
                found[label].append(trees[text])
            if min(map(len, found.values())) >= wanted:
                return {label: some[:wanted] for label, some in found.items()}
        raise ScoringError(f"{subject.name}: too few inputs of one side can be made")

    blind = gather(fuzzer.generate, count // 2)
    near = gather(lambda: fuzzer.mutate(fuzzer.random.choice(blind[True])), count - count // 2)
    return Validation(*([tree.text for tree in blind[label] + near[label]]
                        for label in (True, False)))
