#!/usr/bin/env python3
"""Runs two darn binaries on the same projects, and lists every difference in their JSON.

    SET/NAME/           a project; or SET/projects/NAME/, as for score.py
    SET/NAME.commands   what to run in it, one command a line, such as `explain ../NAME.diff`;
                        without this file, `fix`. No command may change the project.

Every run has the same seed, one job and an empty cache. Times and memory are not compared. A side
is a binary, or the file that --save wrote of one. Two binaries run in turns, and the ratio of their
times is printed; a saved time says nothing about today's machine.

The exit status is 1 if the sides differ, or a run crashed or was cut short.
"""

import argparse
import os
import re
import statistics
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from score import positive
from scoring import ScoringError
from scoring.differences import differences, is_cut_short, repairs
from scoring.runs import (Job, Record, Settings, append_record, common_flags, find_jobs,
                          read_records, run_job)

MOST_SHOWN = 300  # characters of one value


@dataclass
class Side:
    name: str
    path: Path
    saved: dict[str, Record] | None
    rounds: dict[str, list[Record]] = field(default_factory=dict)  # by the job's name

    def take_turn(self, job: Job, settings: Settings) -> None:
        record = run_job(self.path, job, settings) if self.saved is None \
            else self.saved.get(job.name)
        if not record:
            raise ScoringError(f"{self.path} has no result of {job.name}")
        if record.flags != common_flags(settings):
            raise ScoringError(f"{self.path} was saved with other flags: {' '.join(record.flags)}")
        self.rounds.setdefault(job.name, []).append(record)


def open_side(name: str, path: Path) -> Side:
    return Side(name, path.resolve(), None if os.access(path, os.X_OK) else read_records(path))


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("sets", type=Path, nargs="+", metavar="SET")
    add("--old", type=Path, metavar="FILE", help="the side to compare with; none only runs --new")
    add("--new", type=Path, default=Path(__file__).resolve().parent.parent / "build/darn",
        metavar="FILE", help="the other side (default: build/darn)")
    add("--save", type=Path, metavar="FILE", help="keep the results of --new in FILE")
    add("--filter", type=pattern, default="", metavar="REGEX",
        help="only the runs whose name, `SET/NAME: COMMAND`, matches")
    add("--ignore", type=pattern, metavar="REGEX",
        help="leave out differences at the JSON pointers that match, such as ^/stats/")
    add("--rounds", type=positive, default=1, metavar="N",
        help="run everything N times, and take the least time of each (default: 1)")
    add("--budget", type=float, default=900, metavar="SECONDS",
        help="for each run; it should never be reached (default: 900)")
    add("--seed", type=int, default=1, help="for darn (default: 1)")
    add("--jobs", type=positive, default=1, metavar="N", help="for darn (default: 1)")
    return parser.parse_args()


def shortened(text: str) -> str:
    return text if len(text) <= MOST_SHOWN else text[:MOST_SHOWN] + "..."


def findings(old: Record, new: Record, ignore: re.Pattern[str] | None) -> list[str]:
    return [f"{each.place}\n    - {shortened(each.old)}\n    + {shortened(each.new)}"
            for each in differences(old, new) if not (ignore and ignore.search(each.place))]


def report_job(job: Job, sides: list[Side], ignore: re.Pattern[str] | None) -> Counter[str]:
    """Prints what is wrong with a job's runs, and returns its part of the totals."""
    old, new = sides[0].rounds[job.name][0], sides[-1].rounds[job.name][0]
    lines = findings(old, new, ignore)
    totals = Counter({"differ": int(bool(lines)), "lost": max(repairs(old) - repairs(new), 0),
                      "gained": max(repairs(new) - repairs(old), 0)})
    if totals["lost"]:
        lines.insert(0, "a repair is lost")
    for side in sides:
        first, *later = side.rounds[job.name]
        if any(map(is_cut_short, [first, *later])):
            lines.append(f"the {side.name} side crashed or was cut short")
            totals["unsteady"] = 1
        for line in dict.fromkeys(line for each in later for line in findings(first, each, ignore)):
            lines.append(f"between rounds of the {side.name} side: {line}")
            totals["unsteady"] = 1
    if lines:
        print(job.name, *lines, sep="\n  ", flush=True)
    return totals


def report_times(sides: list[Side], title: str, time_of: Callable[[Record], float]) -> None:
    old, new = ({name: min(map(time_of, records)) for name, records in side.rounds.items()}
                for side in sides)
    ratios = {name: new[name] / old[name] for name in old if old[name] > 0}
    if not ratios:
        return
    worst = max(ratios, key=ratios.__getitem__)
    before, after = sum(old.values()), sum(new.values())
    print(f"{title}: old {before:.2f} s, new {after:.2f} s, ratio {after / before:.3f}; "
          f"median ratio {statistics.median(ratios.values()):.3f}, "
          f"highest {ratios[worst]:.2f} ({worst})")


def compare(options: argparse.Namespace) -> int:
    jobs = [job for folder in options.sets for job in find_jobs(folder)
            if options.filter.search(job.name)]
    if not jobs:
        raise ScoringError("no runs were chosen")
    if len({job.name for job in jobs}) < len(jobs):
        raise ScoringError("two runs have the same name; give each set a name of its own")
    sides = [open_side(name, path) for name, path in (("old", options.old), ("new", options.new))
             if path]
    settings = Settings(options.budget, ["--seed", str(options.seed), "--jobs", str(options.jobs)])
    if options.save:
        if any(options.save.resolve() == side.path for side in sides):
            raise ScoringError(f"--save would overwrite {options.save}, which is a side")
        options.save.write_text("")
    totals: Counter[str] = Counter()
    for number, job in enumerate(jobs):
        for turn in range(number, number + options.rounds):
            # Whichever runs second finds the files in memory, so the sides take turns to be first.
            for side in reversed(sides) if turn % 2 else sides:
                side.take_turn(job, settings)
        if options.save:
            append_record(options.save, sides[-1].rounds[job.name][0])
        totals += report_job(job, sides, options.ignore)
    print(f"{len(jobs)} runs: {totals['differ']} differ, {totals['unsteady']} are unsteady; "
          f"{totals['lost']} repairs lost, {totals['gained']} gained")
    if len(sides) == 2 and all(side.saved is None for side in sides):
        report_times(sides, "processor", lambda record: record.processor_seconds)
        report_times(sides, "clock", lambda record: record.seconds)
    return 1 if totals else 0


def main() -> int:
    options = parse_options()
    try:
        return compare(options)
    except (ScoringError, OSError, ValueError) as error:
        print(f"compare.py: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
