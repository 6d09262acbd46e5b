"""Runs `darn batch`, and reads what it printed.

A results file is darn's own lines, followed by one of ours with the peak memory.
"""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Sequence

from . import ScoringError

POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Result:
    status: str  # darn's, or "error" or "missing"
    diff: str = ""  # the top-ranked patch
    note: str = ""  # its summary, or the error's message
    first_patch_seconds: float | None = None
    seconds: float | None = None
    label: str = ""  # of its evidence
    is_described: bool = False  # it has a changes_when


@dataclass(frozen=True)
class Batch:
    results: dict[str, Result]  # by the project's name
    peak_kilobytes: int | None


def run_batch(darn: Path, flags: Sequence[str], projects: Sequence[Path], file: Path) -> None:
    command = [str(darn), "batch", *flags, *map(str, projects)]
    peak = 0
    with file.open("ab") as output:
        output.truncate(0)
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output) as child:
            while child.poll() is None:
                peak = max([peak, *_peaks(child.pid, darn)])
                time.sleep(POLL_SECONDS)
        # The newline ends a line that a dying darn left unfinished.
        output.write(b"\n" + json.dumps({"peak_kilobytes": peak or None}).encode() + b"\n")


def _peaks(pid: int, darn: Path) -> Iterator[int]:
    """The peak resident size of each process that runs darn itself, from `pid` down."""
    process = Path("/proc", str(pid))
    try:
        # Compilers and candidates start no darn, so the walk ends at them.
        if not (process / "exe").samefile(darn):
            return
        for line in (process / "status").read_bytes().splitlines():
            if line.startswith(b"VmHWM:"):
                yield int(line.split()[1])
        for children in process.glob("task/*/children"):
            for child in children.read_text().split():
                yield from _peaks(int(child), darn)
    except OSError:
        return  # it has just ended


def read_batch(file: Path) -> Batch:
    results = {}
    peak = None
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            record = json.loads(line)
        except ValueError:
            continue  # cut short; its project counts as missing
        try:
            if "path" in record:
                results[Path(record["path"]).name] = _result(record)
            elif "error" in record:
                raise ScoringError(f"darn batch failed: {record['error']['message']}")
            else:
                peak = record["peak_kilobytes"]
        except (AttributeError, LookupError, TypeError) as error:
            raise ScoringError(f"{file}:{number}: not a line of `darn batch`") from error
    return Batch(results, peak)


def _result(record: dict[str, Any]) -> Result:
    if "error" in record:
        return Result("error", note=record["error"]["message"])
    best: dict[str, Any] = record["patches"][0] if record["status"] == "fixed" else {"diff": ""}
    stats = record.get("stats", {})
    return Result(record["status"], best["diff"], best.get("summary", ""),
                  stats.get("first_patch_seconds"), stats.get("seconds"),
                  (best.get("evidence") or {}).get("label", ""), bool(best.get("changes_when")))
