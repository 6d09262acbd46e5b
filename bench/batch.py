"""Times `darn batch` on a small and a ten times larger class, and with one job against two."""

import argparse
import os
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from scoring.batch import read_batch, run_batch

PROGRAM = """// Submission {number}
#include <stdio.h>

int main(void) {{
    int n, total{number} = {start};
    scanf("%d", &n);
    for (int i = 1; i {comparison} n; i++)
        total{number} += {term};
    printf("%d\\n", total{number});
    return 0;
}}
"""
RIGHT = {"start": "0", "comparison": "<=", "term": "i * i"}
# Of every five programs, one is right, three have a slip and one does not compile.
SLIPS: list[dict[str, str]] = [
    {}, {"comparison": "<"}, {"start": "1"}, {"term": "i + i"}, {"term": "i *"}]


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float


def lay_out(folder: Path, size: int) -> list[Path]:
    for name in ("submissions", "tests"):
        (folder / name).mkdir()
    for n in (0, 1, 3, 10):
        (folder / f"tests/{n}.in").write_text(f"{n}\n")
        (folder / f"tests/{n}.out").write_text(f"{sum(i * i for i in range(n + 1))}\n")
    paths = [Path(f"submissions/{number:05}.c") for number in range(size)]
    for number, path in enumerate(paths):
        parts = RIGHT | SLIPS[number % len(SLIPS)]
        (folder / path).write_text(PROGRAM.format(number=number, **parts))
    return paths


def measure(darn: Path, size: int, jobs: int) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "class")
        folder.mkdir()
        paths = lay_out(folder, size)
        flags = ["-C", str(folder), "--cases", "tests", "--jobs", str(jobs),
                 "--output", "results.jsonl", "--json"]
        lines = Path(scratch, "lines")
        load = os.getloadavg()[0]
        start = time.monotonic()
        run_batch(darn, flags, paths, lines)
        seconds = time.monotonic() - start
        batch = read_batch(lines)
    statuses = Counter(result.status for result in batch.results.values())
    if statuses["fixed"] == 0 or len(batch.results) != size or not batch.peak_kilobytes:
        raise SystemExit(f"the batch did not do its work: {dict(statuses)}")
    run = Run(seconds, batch.peak_kilobytes / 1024)
    print(f"{size:>5} programs, --jobs {jobs}: {seconds:.1f} s, largest process "
          f"{run.peak_megabytes:.1f} MiB, load before {load:.1f}, {dict(statuses)}", flush=True)
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--darn", type=Path, default="build/darn", help="the program to time")
    parser.add_argument("--size", type=int, default=100, help="of the small class")
    options = parser.parse_args()
    darn = options.darn.resolve()
    alone = measure(darn, options.size, 1)
    small = measure(darn, options.size, 2)
    large = measure(darn, 10 * options.size, 2)
    print(f"ten times the programs: {large.seconds / small.seconds:.2f} times as long, "
          f"{large.peak_megabytes / small.peak_megabytes:.2f} times the memory")
    print(f"two jobs: {alone.seconds / small.seconds:.2f} times as fast as one")


if __name__ == "__main__":
    main()
