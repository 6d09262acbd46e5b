#!/usr/bin/env python3
"""Runs `darn explain` on a folder of subjects, and scores the explanations.

As a predictor, an explanation sorts validation inputs with `darn inputs match`. They are made
first, without darn, and labelled by running both versions; half of those that do not differ are
near misses. As a producer, it makes inputs for both sides with `darn inputs generate`, which are
labelled likewise. explaining/subject.py describes a subject's folder.

Subjects run here with limits on time and memory, but unconfined.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean, median
from typing import Sequence

from explaining.subject import RUN_SECONDS, Subject, Validation, as_lines, make_validation
from scoring import ScoringError
from scoring.process import Outcome, run


@dataclass(frozen=True)
class Rates:
    precision: float
    recall: float


@dataclass(frozen=True)
class Score:
    subject: str
    seed: int
    english: str | None
    needs_subject: bool
    seconds: float
    predictor: Rates
    producer: Rates


def rates_of(said: Sequence[bool], truth: Sequence[bool]) -> Rates:
    hits = sum(a and b for a, b in zip(said, truth))
    return Rates(hits / max(sum(said), 1), hits / max(sum(truth), 1))


class Scorer:
    def __init__(self, options: argparse.Namespace, subject: Subject, scratch: Path) -> None:
        self.subject = subject
        self.count: int = options.inputs
        self.darn = [*subject.launcher, str(Path(options.darn).resolve())]
        self.explain = ["explain", str(subject.folder / "change.diff"), "--json", *options.flag]
        self.saved = scratch / f"{subject.name}.json"
        kept = options.keep / f"{subject.name}.json" if options.keep else None
        if kept and kept.exists():
            self.validation = Validation(**json.loads(kept.read_text()))
        else:
            self.validation = make_validation(subject, self.count)
            if kept:
                kept.parent.mkdir(parents=True, exist_ok=True)
                kept.write_text(json.dumps(asdict(self.validation), indent=1))

    def _run(self, *words: str, stdin: bytes = b"") -> Outcome:
        outcome = run([*self.darn, *words], self.subject.folder / "project", RUN_SECONDS, stdin)
        if outcome.status not in (0, 1):
            raise ScoringError(f"{self.subject.name}: darn {words[0]}: {outcome.last_words()}")
        return outcome

    def _predict(self) -> Rates:
        differing, same = self.validation.differing, self.validation.same
        said = self._run("inputs", "match", "--explanation", str(self.saved),
                         stdin=as_lines(differing + same)).stdout.split()
        if len(said) != len(differing + same):
            raise ScoringError(f"{self.subject.name}: darn inputs match left out inputs")
        return rates_of([word == b"true" for word in said],
                        [True] * len(differing) + [False] * len(same))

    def _produce(self, seed: int) -> Rates:
        """An input that darn fails to make counts as a wrong one."""
        labels = []
        for is_for in (True, False):
            lines = self._run("inputs", "generate", "--explanation", str(self.saved), "-n",
                              str(self.count), "--seed", str(seed),
                              *([] if is_for else ["--negate"])).stdout.splitlines()
            inputs = sorted({json.loads(line) for line in lines})
            labels += self.subject.differs(inputs) + [not is_for] * (self.count - len(inputs))
        return rates_of([True] * self.count + [False] * self.count, labels)

    def score(self, seed: int) -> Score:
        self.saved.unlink(missing_ok=True)
        start = time.monotonic()
        outcome = self._run(*self.explain, "--seed", str(seed), "--save", str(self.saved))
        seconds = time.monotonic() - start
        result = json.loads(outcome.stdout)
        rates = (Rates(0, 0), Rates(0, 0))
        if self.saved.exists():
            rates = (self._predict(), self._produce(seed))
        return Score(self.subject.name, seed, result["english"], bool(result.get("needs_subject")),
                     seconds, *rates)

    def peak_megabytes(self) -> float:
        """Of darn and all that it starts, in a run of its own because watching slows it."""
        peak = 0
        with subprocess.Popen([*self.darn, *self.explain], cwd=self.subject.folder / "project",
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
            while child.poll() is None:
                peak = max(peak, kilobytes_of(child.pid))
                time.sleep(0.01)
        return peak / 1024


def kilobytes_of(process: int) -> int:
    """The proportional set size of a process and its descendants."""
    folder = Path(f"/proc/{process}")
    try:
        found = re.search(r"^Pss:\s*(\d+)", (folder / "smaps_rollup").read_text(), re.MULTILINE)
        children = [word for task in folder.glob("task/*/children")
                    for word in task.read_text().split()]
    except OSError:
        return 0
    return (int(found[1]) if found else 0) + sum(kilobytes_of(int(word)) for word in children)


def figures(scores: Sequence[Score]) -> list[float]:
    rows = [(score.predictor.precision, score.predictor.recall,
             score.producer.precision, score.producer.recall) for score in scores]
    return [100 * mean(column) for column in zip(*rows)]


def print_row(name: str, rates: Sequence[float], rest: str = "") -> None:
    print(f"{name:16}{rates[0]:7.1f} /{rates[1]:6.1f}{rates[2]:9.1f} /{rates[3]:6.1f}{rest}",
          flush=True)


def score_subject(options: argparse.Namespace, folder: Path, scratch: Path) -> list[Score]:
    subject = Subject(folder, scratch)
    scorer = Scorer(options, subject, scratch)
    seeds = range(1, min(options.seeds, subject.seeds or options.seeds) + 1)
    scores = [scorer.score(seed) for seed in seeds]
    seconds = [score.seconds for score in scores]
    memory = scorer.peak_megabytes() if options.memory else math.nan
    print_row(subject.name, figures(scores),
              f"{median(seconds):9.2f}{max(seconds):8.2f}{memory:6.0f}"
              f"{sum(not score.needs_subject for score in scores):6} of {len(scores)}")
    for score in scores if options.list else []:
        print_row(f"  seed {score.seed}", figures([score]),
                  f"{score.seconds:9.2f}  {score.english}")
    return scores


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("set", type=Path, metavar="SET", help="a folder of subjects")
    add("--darn", default=str(Path(__file__).resolve().parent.parent / "build/darn"),
        metavar="FILE", help="the program to score (default: build/darn)")
    add("--seeds", type=int, default=10, metavar="N", help="for each subject (default: 10)")
    add("--inputs", type=int, default=100, metavar="N", help="of each side (default: 100)")
    add("--filter", default="", metavar="REGEX", help="only subjects whose name has a match")
    add("--keep", type=Path, metavar="DIR", help="store validation inputs here, and reuse them")
    add("--flag", action="append", default=[], help="one more word for darn, as in --flag=--jobs=1")
    add("--memory", action="store_true", help="measure the peak memory too")
    add("--list", action="store_true", help="show each seed's explanation")
    options = parser.parse_args()
    if options.seeds < 1 or options.inputs < 2:
        parser.error("--seeds takes 1 or more, and --inputs 2 or more")
    return options


def main() -> int:
    options = parse_options()
    folders = [path.parent for path in sorted(options.set.glob("*/subject.json"))
               if re.search(options.filter, path.parent.name)]
    try:
        if not folders:
            raise ScoringError(f"{options.set} has no such subject")
        print(f"{'':16}{'predictor':>15}{'producer':>17}{'median s':>9}{'most s':>8}{'MB':>6}"
              f"{'input alone':>13}\n{'':16}{'prec. / recall':>15}{'prec. / recall':>17}")
        with tempfile.TemporaryDirectory() as scratch:
            rows = [figures(score_subject(options, folder, Path(scratch))) for folder in folders]
    except ScoringError as error:
        print(f"explain.py: {error}", file=sys.stderr)
        return 2
    print_row("mean", [mean(column) for column in zip(*rows)])
    return 0


if __name__ == "__main__":
    sys.exit(main())
