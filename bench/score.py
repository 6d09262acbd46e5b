#!/usr/bin/env python3
"""Runs `darn batch` on a set of buggy projects, and scores its patches.

    SET/projects/NAME/             all that darn sees
    SET/held-out/NAME/judge.json   how to judge a patch; scoring/judge.py lists the keys

A project is plausible when darn reports it fixed. It is right when the top-ranked patch also
passes the held-out tests, and agrees with the known-good version on generated inputs. Its group
is its name up to the first dash.

Patched programs run here with limits on time and memory, but unconfined.
"""

import argparse
import os
import random
import re
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Callable, TypeVar

from scoring import ScoringError
from scoring.batch import Batch, Result, read_batch, run_batch
from scoring.judge import Judge, load_judge
from scoring.process import limit_resources
from scoring.report import Score, print_projects, print_totals

T = TypeVar("T")


def positive(text: str) -> int:
    number = int(text)
    if number < 1:
        raise ValueError(text)
    return number


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("set", type=Path, metavar="SET", help="a set, or a bare folder of projects")
    add("--darn", default=str(Path(__file__).resolve().parent.parent / "build/darn"),
        metavar="FILE", help="the program to score (default: build/darn)")
    add("--budget", type=float, metavar="SECONDS", help="darn's time for each project")
    add("--jobs", type=positive, metavar="N", help="for darn, and for judging")
    add("--flag", action="append", default=[], help="one more word for darn, as in --flag=--plain")
    add("--filter", default="", metavar="REGEX", help="only the projects whose name matches")
    add("--sample", type=positive, metavar="N", help="only N projects, chosen by the seed")
    add("--seed", type=int, default=1, help="for the sample and the inputs (default: 1)")
    add("--inputs", type=positive, default=200, metavar="N",
        help="inputs to generate for each patch (default: 200)")
    add("--list", action="store_true", help="print each project's verdict too")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--results", type=Path, metavar="FILE", help="keep darn's output in FILE")
    add("--score", type=Path, metavar="FILE", help="score the results in FILE; do not run darn")
    add("--verify", action="store_true",
        help="check the set: each project must be judged wrong, its known-good version right")
    return parser.parse_args()


def choose_projects(options: argparse.Namespace) -> list[Path]:
    folder = options.set.resolve()
    if (folder / "projects").is_dir():
        folder /= "projects"
    projects = sorted(path for path in folder.iterdir()
                      if path.is_dir() and re.search(options.filter, path.name))
    if options.sample and options.sample < len(projects):
        projects = sorted(random.Random(options.seed).sample(projects, options.sample))
    if not projects:
        raise ScoringError(f"no projects were chosen in {folder}")
    return projects


def repair(options: argparse.Namespace, projects: list[Path]) -> Batch:
    darn = shutil.which(options.darn)
    if not darn:
        raise ScoringError(f"cannot run {options.darn}; run make, or give --darn")
    flags = list(options.flag)
    for name in ("budget", "jobs"):
        if getattr(options, name) is not None:
            flags += [f"--{name}", str(getattr(options, name))]
    with tempfile.TemporaryDirectory(prefix="darn-score-") as scratch:
        file = options.results or Path(scratch, "results.jsonl")
        run_batch(Path(darn).resolve(), flags, projects, file)
        return read_batch(file)


def judge_of(options: argparse.Namespace, project: Path) -> Judge | None:
    held_out = project.parent.parent / "held-out" / project.name
    return load_judge(project, held_out, options.seed, options.inputs)


def score_project(options: argparse.Namespace, project: Path, result: Result) -> Score:
    judge = judge_of(options, project) if result.status == "fixed" else None
    if not judge:
        return Score(project.name, result)
    return Score(project.name, result, judged=True, fault=judge.fault(diff=result.diff))


def flaw_of(options: argparse.Namespace, project: Path) -> str | None:
    judge = judge_of(options, project)
    if not judge:
        return "it has no judge.json"
    if not judge.fault():
        return "it is judged right with no patch"
    fault = judge.fault(overlay=judge.known_good) if judge.known_good else None
    return f"its known-good version {fault}" if fault else None


def for_each_project(options: argparse.Namespace, work: Callable[..., T],
                     arguments: dict[Path, tuple[object, ...]]) -> list[T]:
    jobs = options.jobs or len(os.sched_getaffinity(0))
    answers = []
    with ProcessPoolExecutor(jobs, initializer=limit_resources) as pool:
        futures = {project: pool.submit(work, options, project, *rest)
                   for project, rest in arguments.items()}
        for project, future in futures.items():
            try:
                answers.append(future.result())
            except ScoringError as error:
                pool.shutdown(cancel_futures=True)
                raise ScoringError(f"{project.name}: {error}") from error
    return answers


def verify(options: argparse.Namespace, projects: list[Path]) -> int:
    flaws = for_each_project(options, flaw_of, {project: () for project in projects})
    for project, flaw in zip(projects, flaws):
        if flaw:
            print(f"{project.name}: {flaw}")
    print(f"{flaws.count(None)} of {len(projects)} projects are sound")
    return 1 if any(flaws) else 0


def score(options: argparse.Namespace, projects: list[Path]) -> int:
    # Judging starts after darn has ended, so that it cannot disturb darn's times.
    batch = read_batch(options.score) if options.score else repair(options, projects)
    results = {project: batch.results.get(project.name, Result("missing")) for project in projects}
    scores = for_each_project(options, score_project,
                              {project: (result,) for project, result in results.items()})
    if options.list:
        print_projects(scores)
    print_totals(scores, batch.peak_kilobytes)
    return 1 if any(result.status == "missing" for result in results.values()) else 0


def main() -> int:
    options = parse_options()
    try:
        return (verify if options.verify else score)(options, choose_projects(options))
    except (ScoringError, OSError, re.error) as error:
        print(f"score.py: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
