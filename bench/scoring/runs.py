"""Finds the darn commands of a set, runs them, and keeps what they gave in a file."""

import json
import resource
import shlex
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Sequence

from . import ScoringError
from .process import run

# darn ends within its budget. One that has not, this much later, is killed.
GRACE_SECONDS = 30.0


@dataclass(frozen=True)
class Job:
    name: str  # SET/PROJECT: COMMAND
    project: Path
    arguments: list[str]


@dataclass(frozen=True)
class Settings:
    budget: float
    flags: Sequence[str]


@dataclass(frozen=True)
class Record:
    name: str  # its job's
    flags: list[str]  # those that every job got
    status: int | None  # None after a crash or a hang
    output: Any  # darn's JSON, as a list if it has several lines
    seconds: float
    processor_seconds: float  # of darn and all that it waited for


def find_jobs(folder: Path) -> list[Job]:
    folder = folder.resolve()
    projects = folder / "projects" if (folder / "projects").is_dir() else folder
    jobs = []
    for project in sorted(path for path in projects.iterdir() if path.is_dir()):
        listed = project.with_name(project.name + ".commands")
        for line in listed.read_text().splitlines() if listed.exists() else ["fix"]:
            if line.strip():
                jobs.append(Job(f"{folder.name}/{project.name}: {line}", project,
                                shlex.split(line)))
    return jobs


def common_flags(settings: Settings) -> list[str]:
    return ["--json", "--budget", f"{settings.budget:g}", *settings.flags]


def run_job(darn: Path, job: Job, settings: Settings) -> Record:
    """The cache is empty, so that no run profits from another."""
    flags = common_flags(settings)
    with tempfile.TemporaryDirectory(prefix="darn-compare-") as cache:
        start, used = time.monotonic(), _processor_seconds()
        outcome = run([str(darn), *job.arguments, *flags], job.project,
                      settings.budget + GRACE_SECONDS, variables={"DARN_CACHE": cache})
        seconds, used = time.monotonic() - start, _processor_seconds() - used
    text = outcome.stdout.decode(errors="surrogateescape").replace(str(job.project), "PROJECT")
    lines = [_parsed(line) for line in text.split("\n") if line]
    output = lines[0] if len(lines) == 1 else lines or outcome.last_words()
    return Record(job.name, flags, outcome.status, output, seconds, used)


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return line


def append_record(file: Path, record: Record) -> None:
    with file.open("a") as output:
        output.write(json.dumps(asdict(record)) + "\n")


def read_records(file: Path) -> dict[str, Record]:
    """By name. Of two with the same name, the later one counts."""
    records = {}
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            record = Record(**json.loads(line))
        except (TypeError, ValueError) as error:
            raise ScoringError(f"{file}:{number}: not a saved result") from error
        records[record.name] = record
    return records
