"""Times darn on real fixes: beside the project's own suite, and beside another build of darn."""

import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterable, Sequence

from .bugs import Bug
from .score import Json, empty_cache, print_row, run_darn
from .toolchain import Toolchain


def suite_seconds(toolchain: Toolchain) -> float:
    """A whole build and a whole test run. The runner keeps its record of them, as for a user."""
    toolchain.clean()
    started = time.monotonic()
    toolchain.build()
    toolchain.test()
    return round(time.monotonic() - started, 2)


def timing_of(result: Json) -> Json:
    stats = result.get("stats", {})
    is_fixed = result.get("status") == "fixed"
    return {"first": stats["first_patch_seconds"] if is_fixed else None,
            "end": result["wall_seconds"], "megabytes": result["peak_kilobytes"] // 1024,
            "rate": stats.get("executions", 0) / result["wall_seconds"]}


def measure_latency(darn: Path, toolchain: Toolchain, flags: Sequence[str], has_copy: bool) -> Json:
    """What is not repaired with an empty cache runs only that once."""
    row: Json = {"suite": suite_seconds(toolchain)}

    def fix(variables: dict[str, str]) -> Json:
        return timing_of(run_darn(darn, ["fix", *flags], toolchain.root, variables))

    with empty_cache() as variables:
        row["cold"] = fix(variables)
        if row["cold"]["first"] is not None:
            row["again"] = fix(variables)
    if has_copy and "again" in row:
        with empty_cache() as variables:
            row["copy"] = fix({**variables, "DARN_WORKSPACE": "copy"})
    return row


def measure_rate(darn: Path, old: Path, root: Path, flags: Sequence[str]) -> Json:
    row = {}
    for name, program in (("old", old), ("new", darn)):
        with empty_cache() as variables:
            row[name] = timing_of(run_darn(program, ["fix", *flags], root, variables))
    return row


@dataclass(frozen=True)
class Column:
    title: str
    of: Callable[[Json], Any]


def first_again(row: Json) -> float:
    """A repair that is lost the second time never comes."""
    return float("inf") if row["again"]["first"] is None else float(row["again"]["first"])


FIX_COLUMNS = [
    Column("Suite, s", lambda row: row["suite"]),
    Column("First patch beyond the suite, s", lambda row: row["cold"]["first"] - row["suite"]),
    Column("First patch when run again, s", first_again),
    Column("End beyond 2 suites, s", lambda row: row["cold"]["end"] - 2 * row["suite"]),
    Column("Copy / overlay", lambda row: row["copy"]["end"] / row["cold"]["end"]),
]
SLIP_COLUMNS = [
    FIX_COLUMNS[0],
    Column("First patch / suite", lambda row: row["cold"]["first"] / row["suite"]),
    Column("When run again", lambda row: first_again(row) / row["suite"]),
]
RATE_COLUMNS = [
    Column("Runs a second, old", lambda row: row["old"]["rate"]),
    Column("New", lambda row: row["new"]["rate"]),
    Column("New / old", lambda row: row["new"]["rate"] / row["old"]["rate"]),
]


def print_medians(measured: Iterable[tuple[Bug, Json]], counts: Callable[[Json], bool],
                  counted: str, columns: list[Column]) -> None:
    """By language, over the rows that count."""
    groups: dict[str, list[Json]] = {}
    for bug, row in sorted(measured, key=lambda pair: pair[0].language):
        groups.setdefault(bug.language, []).append(row)
    groups["all"] = [row for rows in groups.values() for row in rows]
    print_row(["", "Run", counted, *(column.title for column in columns)])
    print("|---" * (3 + len(columns)) + "|")
    for title, rows in groups.items():
        kept = list(filter(counts, rows))
        print_row([title, len(rows), len(kept),
                   *(f"{statistics.median(map(column.of, kept)):.2f}" if kept else ""
                     for column in columns)])
    peaks = [run["megabytes"] for row in groups["all"] for name, run in row.items()
             if name != "old" and isinstance(run, dict)]
    print(f"\nPeak memory of darn itself: {max(peaks)} MiB")


def print_latency(measured: Iterable[tuple[Bug, Json]], columns: list[Column]) -> None:
    print_medians(measured, lambda row: "again" in row, "Repaired", columns)


def print_rates(measured: Iterable[tuple[Bug, Json]]) -> None:
    """There is no ratio where the old build ran nothing."""
    print_medians(measured, lambda row: bool(row["old"]["rate"]), "Old ran tests", RATE_COLUMNS)
