"""Turns scored results into rows: one for each patch, with its features and whether it is right."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from real_fixes.bugs import Bug, Store
from real_fixes.score import (Json, changed_syntax, empty_cache, measured, read_lines, run_darn,
                              score, syntax)
from real_fixes.slips import Slip, source_text
from scoring import ScoringError
from scoring.judge import load_judge

JUDGING_SEED = 1
JUDGING_INPUTS = 30


@dataclass(frozen=True)
class Row:
    kind: str  # real, slip or exercise
    run: str  # names one run of darn
    command: str  # fix or check
    group: str  # rows of one group are never split between fitting and testing
    rank: int
    is_right: bool
    ceiling: str  # the highest label that darn's rules allow
    has_flaw: bool
    features: dict[str, float]  # without those that are 0


@dataclass(frozen=True)
class Checker:
    """Puts patches through `darn check`, and keeps the results beside those of `darn fix`."""

    darn: Path
    results: Path

    def evidence(self, name: str, project: Path, diff: str) -> Json | None:
        def measure() -> Json:
            with tempfile.NamedTemporaryFile(suffix=".diff") as file, empty_cache() as variables:
                Path(file.name).write_bytes(os.fsencode(diff))
                return run_darn(self.darn, ["check", file.name], project, variables)

        results = measured(self.results.with_suffix(".checked.jsonl"), name, measure).get("results")
        evidence: Json | None = results[0]["evidence"] if results else None
        return evidence


def read_rows(file: Path) -> list[Row]:
    return [Row(**line) for line in read_lines(file)]


def write_rows(file: Path, rows: list[Row]) -> None:
    rows = sorted(rows, key=lambda row: (row.kind, row.run, row.command, row.rank))
    file.write_text("".join(json.dumps(asdict(row)) + "\n" for row in rows))


def replaced(old: list[Row], new: list[Row]) -> list[Row]:
    runs = {(row.kind, row.run, row.command) for row in new}
    return [row for row in old if (row.kind, row.run, row.command) not in runs] + new


def row_of(kind: str, run: str, command: str, group: str, evidence: Json, is_right: bool) -> Row:
    if "features" not in evidence:
        raise ScoringError(f"the result for {run} has no features; run darn on it again")
    return Row(kind, run, command, group, evidence["rank"], is_right, evidence["ceiling"],
               bool(evidence["flaw"]),
               {name: value for name, value in evidence["features"].items() if value})


def listed_rows(kind: str, run: str, group: str, result: Json,
                is_right: Callable[[Json], bool]) -> list[Row]:
    return [row_of(kind, run, "fix", group, patch["evidence"], is_right(patch))
            for patch in (result["patches"] if result.get("status") == "fixed" else [])]


def real_rows(store: Store, results: Path, bugs: list[Bug], judgements: list[Json],
              darn: Path | None) -> Iterator[Row]:
    """A patch that has not been judged counts as wrong."""
    def is_right(bug: Bug, result: Json, patch: Json) -> bool:
        return score(store, bug, {**result, "patches": [patch]}, judgements).is_right

    by_name = {result["bug"]: result for result in read_lines(results)}
    for bug in (bug for bug in bugs if bug.name in by_name):
        result = by_name[bug.name]
        rows = listed_rows("real", bug.name, bug.repository, result, partial(is_right, bug, result))
        yield from rows
        given = [(f"{bug.name} by its author", source_text(store.answer(bug)), True)]
        if rows and not rows[0].is_right:
            given.append((bug.name, result["patches"][0]["diff"], False))
        for run, diff, verdict in given:
            evidence = darn and Checker(darn, results).evidence(run, store.project(bug), diff)
            if evidence:
                yield row_of("real", run, "check", bug.repository, evidence, verdict)


def undoes(root: Path, slip: Slip, patch: Json) -> bool:
    text = source_text(root / slip.path)
    if [line for line in patch["diff"].split("\n") if line.startswith("+++ b/")] != [
            f"+++ b/{slip.path}"]:
        return False
    with tempfile.TemporaryDirectory(prefix="darn-labels-") as folder:
        file = Path(folder, slip.path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(os.fsencode(text[:slip.start] + slip.text + text[slip.end:]))
        return changed_syntax(Path(folder), patch["diff"]) == {
            slip.path: syntax(slip.path, os.fsencode(text))}


def slip_rows(store: Store, results: Path, bugs: list[Bug], slips: list[Slip]) -> Iterator[Row]:
    by_name = {result["bug"]: result for result in read_lines(results)}
    for bug in bugs:
        for slip in (slip for slip in slips if slip.bug == bug.name and slip.name in by_name):
            for way in ("committed", "uncommitted"):
                yield from listed_rows("slip", f"{slip.name} {way}", bug.repository,
                                       by_name[slip.name].get(way, {}),
                                       partial(undoes, store.healthy(bug), slip))


def exercise_rows(folder: Path, results: Path, darn: Path | None) -> Iterator[Row]:
    """`results` holds lines of `darn batch`, as score.py keeps them."""
    for line in results.read_text().split("\n"):
        result = json.loads(line) if line.endswith("}") else {}
        name = Path(result.get("path", "")).name
        project = folder / "projects" / name
        judge = load_judge(project, folder / "held-out" / name, JUDGING_SEED, JUDGING_INPUTS)
        if not name or not judge:
            continue
        run = f"{folder.name}/{name}"
        fault = judge.fault
        rows = listed_rows("exercise", run, name, result,
                           lambda patch: fault(diff=patch["diff"]) is None)
        yield from rows
        evidence = darn and rows and Checker(darn, results).evidence(
            run, project, result["patches"][0]["diff"])
        if evidence:
            yield row_of("exercise", run, "check", name, evidence, rows[0].is_right)
