#!/usr/bin/env python3
"""Repairs a set with its cases, with each of its relations alone, and with all of them.

The set is laid out as for score.py, and held-out/NAME/relations.yml holds the keys `inputs` and
`relations`, in that order, each relation starting with "  - ". A run with relations sees no case.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoring import ScoringError
from scoring.judge import load_judge

ORDERS = ("adaptive", "violations", "paths", "listed")


@dataclass(frozen=True)
class Subject:
    project: Path
    held_out: Path
    head: str
    relations: list[str]


def load_subjects(folder: Path, pattern: str) -> list[Subject]:
    subjects = []
    for file in sorted(folder.resolve().glob("held-out/*/relations.yml")):
        head, *relations = re.split(r"^(?=  - )", file.read_text(), flags=re.MULTILINE)
        if re.search(pattern, file.parent.name):
            project = file.parents[2] / "projects" / file.parent.name
            subjects.append(Subject(project, file.parent, head, relations))
    if not subjects:
        raise ScoringError(f"no relations.yml was chosen in {folder}/held-out")
    return subjects


def repair(options: argparse.Namespace, subject: Subject, relations: list[str],
           *flags: str) -> dict[str, Any]:
    """With no relations, the project's own cases are used."""
    with tempfile.TemporaryDirectory(prefix="darn-relations-") as scratch:
        copy = Path(shutil.copytree(subject.project, Path(scratch, "project")))
        config = (copy / "darn.yml").read_text()
        cases = re.search(r"^cases: (.*)\n", config, flags=re.MULTILINE)
        if relations and cases:
            shutil.rmtree(copy / cases[1])
            (copy / "darn.yml").write_text(
                config.replace(cases[0], "") + subject.head + "".join(relations))
        command = [options.darn, "fix", "-C", str(copy), "--json", "--budget", options.budget]
        done = subprocess.run([*command, "--top", "1", *flags], capture_output=True, check=False)
    return dict(json.loads(done.stdout))


def verdict_of(subject: Subject, result: dict[str, Any]) -> str:
    if result.get("status") != "fixed":
        return str(result.get("status", "error"))
    judge = load_judge(subject.project, subject.held_out, 1, 30)
    return "wrong" if not judge or judge.fault(diff=result["patches"][0]["diff"]) else "right"


def compare_oracles(options: argparse.Namespace, subjects: list[Subject]) -> None:
    totals: dict[str, Counter[str]] = {}
    for subject in subjects:
        oracles: dict[str, list[str]] = {
            "cases": [], "group": subject.relations,
            **{f"only {number}": [relation]
               for number, relation in enumerate(subject.relations, 1)}}
        verdicts = {name: verdict_of(subject, repair(options, subject, relations))
                    for name, relations in oracles.items() if re.search(options.oracles, name)}
        print(f"{subject.project.name:28}",
              *(f"{name}: {verdict:8}" for name, verdict in verdicts.items()), flush=True)
        for name, verdict in verdicts.items():
            totals.setdefault(name, Counter())[verdict] += 1
    print(f"\n{'oracle':10} {'right':>6} {'wrong':>6} {'no fault seen':>14} {'no patch':>9}")
    for name, counts in totals.items():
        rest = counts.total() - counts["right"] - counts["wrong"] - counts["passing"]
        print(f"{name:10} {counts['right']:6} {counts['wrong']:6} {counts['passing']:14} {rest:9}")


def compare_orders(options: argparse.Namespace, subjects: list[Subject]) -> None:
    """Only what every order repairs is counted, since the budget ends the other searches."""
    totals: dict[str, list[float]] = {order: [0, 0] for order in ORDERS}
    counted = 0
    for subject in subjects:
        results = {}
        for order in ORDERS:
            results[order] = repair(options, subject, subject.relations, "--no-vetting",
                                    "--relation-order", order)
            if results[order].get("status") != "fixed" or results[order]["cut_short"]:
                break
        else:
            counted += 1
            for order, result in results.items():
                totals[order][0] += result["stats"]["executions"]
                totals[order][1] += result["stats"]["seconds"]
    print(f"{counted} subjects\n{'order':12} {'executions':>10} {'seconds':>8}")
    for order, (executions, seconds) in totals.items():
        print(f"{order:12} {executions:10.0f} {seconds:8.1f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("set", type=Path, metavar="SET")
    add("--darn", default=str(Path(__file__).resolve().parent.parent / "build/darn"),
        metavar="FILE", help="the program to measure (default: build/darn)")
    add("--budget", default="10", metavar="SECONDS", help="for each repair (default: 10)")
    add("--filter", default="", metavar="REGEX", help="only the projects whose name matches")
    add("--sample", type=int, metavar="N", help="only N projects, always the same")
    add("--oracles", default="", metavar="REGEX", help="only those that match, such as group")
    add("--orders", action="store_true", help="compare the orders of relations instead")
    options = parser.parse_args()
    try:
        subjects = load_subjects(options.set, options.filter)
        if options.sample and options.sample < len(subjects):
            subjects = random.Random(1).sample(subjects, options.sample)
        (compare_orders if options.orders else compare_oracles)(options, subjects)
    except (ScoringError, OSError, ValueError, re.error) as error:
        print(f"relations.py: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
