#!/usr/bin/env python3
"""Fits the model behind the labels strong, fair and weak, and counts the right patches by label.

Each patch that a scored run lists becomes a row of labelling/rows.jsonl, in place of the rows of an
earlier run on the same project. The model is fitted to all rows and written into darn's source;
build darn again to use it. Of the real fixes and slips, only the dev half is taken.
"""

import argparse
import sys
from pathlib import Path
from typing import Iterator, Sequence

from labelling.fit import LABELS, feature_names, fit, held_out_labels
from labelling.rows import (Row, exercise_rows, read_rows, real_rows, replaced, slip_rows,
                            write_rows)
from real_fixes.bugs import Store, read_bugs
from real_fixes.score import print_row, read_lines
from real_fixes.slips import read_slips
from scoring import ScoringError

BENCH = Path(__file__).resolve().parent
TITLES = {"Real fixes": ("real",), "Slips": ("slip",), "Real fixes and slips": ("real", "slip"),
          "Exercises": ("exercise",)}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    for flag, folder, origin in (("--real", "STORE", "real.py score"),
                                 ("--slips", "STORE", "real.py score-slips"),
                                 ("--exercises", "SET", "score.py --results")):
        add(flag, type=Path, nargs=2, action="append", default=[], metavar=(folder, "RESULTS"),
            help=f"take in the results of `{origin}`")
    add("--check", type=Path, metavar="DARN",
        help="also put the authors' patches and top patches through this darn's `check`")
    add("--set", type=Path, default=BENCH / "real_fixes/set/bugs.jsonl", metavar="FILE",
        help="the list of commits, with judgements.jsonl and slips.jsonl beside it")
    add("--rows", type=Path, default=BENCH / "labelling/rows.jsonl", metavar="FILE")
    add("--table", type=Path, default=BENCH.parent / "src/engine/assess/label_weights.def",
        metavar="FILE", help="names the features, and gets their weights")
    return parser.parse_args()


def new_rows(options: argparse.Namespace) -> Iterator[Row]:
    bugs = [bug for bug in read_bugs(options.set) if bug.half == "dev"]
    darn = options.check and options.check.resolve()
    for folder, results in options.real:
        yield from real_rows(Store(folder.resolve(), ""), results, bugs,
                             read_lines(options.set.with_name("judgements.jsonl")), darn)
    for folder, results in options.slips:
        yield from slip_rows(Store(folder.resolve(), ""), results, bugs,
                             read_slips(options.set.with_name("slips.jsonl")))
    for folder, results in options.exercises:
        yield from exercise_rows(folder.resolve(), results, darn)


def print_counts(title: str, rows: Sequence[Row], labels: Sequence[str]) -> None:
    print(f"\n{title}\n")
    print_row(["Right top patches", *(label.title() for label in reversed(LABELS))])
    print("|---" * 4 + "|")
    groups = [(name, "fix", kinds) for name, kinds in TITLES.items()]
    for name, command, kinds in [*groups, ("`darn check`", "check", ("real", "exercise"))]:
        tops = [(row.is_right, label) for row, label in zip(rows, labels)
                if row.rank == 1 and row.command == command and row.kind in kinds]
        if tops:
            print_row([name, *(f"{tops.count((True, label))} of "
                               f"{tops.count((True, label)) + tops.count((False, label))}"
                               for label in reversed(LABELS))])


def main() -> int:
    options = parse_options()
    try:
        names = feature_names(options.table.read_text())
        rows = replaced(read_rows(options.rows), list(new_rows(options)))
        if not rows:
            raise ScoringError("there are no rows to fit")
        write_rows(options.rows, rows)
        rows = read_rows(options.rows)
        model = fit(names, rows)
        options.table.write_text(model.table())
    except (ScoringError, OSError) as error:
        print(f"labels.py: {error}", file=sys.stderr)
        return 2
    print(f"Fitted to {len(rows)} patches, {sum(row.is_right for row in rows)} of them right.")
    print_counts("As fitted", rows, [model.label(row) for row in rows])
    print_counts("Each by a model that has not seen its repository or exercise", rows,
                 held_out_labels(names, rows))
    return 0


if __name__ == "__main__":
    sys.exit(main())
