"""Types bugs into a project through `darn lsp`, and times the quick fixes.

Each bug is typed into a warm server, and taken back when its run has ended. Times count from the
end of the idle pause. With no --project, a small library is used under each test runner.

--edits is a JSON list of {"file", "old", "new"}: `old` is in the file once, and `new` is the bug.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from editing import projects, usage
from editing.client import Client
from editing.projects import Edit

PAUSE_SECONDS = 0.3
RUN_SECONDS = 300
REQUEST_GAP_SECONDS = 0.02
ORIGIN = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}


@dataclass
class Timing:
    """In seconds; None for what did not happen."""

    failure: float | None = None
    fix: float | None = None
    confirmed: float | None = None
    end: float | None = None
    title: str = ""
    requests: list[float] = field(default_factory=list)


def swap(client: Client, edit: Edit, start: int, is_undo: bool) -> None:
    old, new = (edit.new, edit.old) if is_undo else (edit.old, edit.new)
    client.replace(edit.file, start, start + len(old), new)


def place_of(client: Client, edit: Edit) -> int:
    if client.texts[edit.file].count(edit.old) != 1:
        raise SystemExit(f"{edit.old!r} must be in {edit.file} exactly once")
    return client.texts[edit.file].index(edit.old)


def finish_run(client: Client, runs_before: int) -> None:
    if not client.wait(lambda: client.runs_ended > runs_before, RUN_SECONDS):
        raise SystemExit(f"a run did not end: {client.status['message']}")
    if client.status["state"] == "error":
        raise SystemExit(client.status["message"])


def take_back(client: Client, edit: Edit, start: int) -> None:
    status = client.status
    swap(client, edit, start, is_undo=True)
    if not client.wait(lambda: client.status is not status and client.status["state"] == "passing",
                       RUN_SECONDS):
        raise SystemExit(f"the tests do not pass again: {client.status['message']}")


def observe(client: Client, timing: Timing, began: float) -> None:
    """A fix counts once the client holds its code action."""
    marks = client.fix_marks()
    if timing.failure is None and client.status["failing"]:
        timing.failure = time.monotonic() - began
    if timing.fix is None and marks:
        actions = client.actions(marks[0][0], marks[0][1]["range"])
        if actions:
            timing.fix, timing.title = time.monotonic() - began, actions[0]["title"]
    if timing.confirmed is None and client.status["confirmed"]:
        timing.confirmed = time.monotonic() - began


def time_bug(client: Client, edit: Edit, start: int, hurries: bool) -> Timing:
    timing, runs = Timing(), client.runs_ended
    swap(client, edit, start, is_undo=False)
    began = time.monotonic() + PAUSE_SECONDS
    while client.runs_ended == runs and time.monotonic() < began + RUN_SECONDS:
        status = client.status
        if not client.wait(lambda: client.status is not status, REQUEST_GAP_SECONDS):
            asked = time.monotonic()
            client.actions(client.uri(edit.file), ORIGIN)
            if status["state"] == "running":
                timing.requests.append(time.monotonic() - asked)
        observe(client, timing, began)
        if hurries and timing.fix is not None:
            break
    timing.end = time.monotonic() - began
    return timing


def await_quiet(client: Client) -> None:
    """After its first run, the server goes on to measure what each test reaches."""
    quiet, deadline = 0, time.monotonic() + RUN_SECONDS
    while quiet < 10 and time.monotonic() < deadline:
        client.wait(lambda: False, 0.05)
        quiet = 0 if usage.is_working(client.pid) else quiet + 1


def start_editor(options: argparse.Namespace, root: Path, edits: list[Edit],
                 pause: float) -> Client:
    command = [options.darn, "lsp"] + (["--log", options.log] if options.log else [])
    client = Client(command, root, {"idleMs": pause * 1000, "runOnOpen": False})
    for file in sorted({edit.file for edit in edits}):
        client.open(file)
    client.request("workspace/executeCommand", {"command": "darn.fix"})
    finish_run(client, 0)
    return client


def milliseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1000:.0f}"


def median(values: list[float | None]) -> float | None:
    """What did not happen counts as infinitely late."""
    middle = statistics.median(float("inf") if value is None else value for value in values)
    return None if middle == float("inf") else middle


def print_row(name: str, *cells: str) -> None:
    print(f"{name:24}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def time_project(options: argparse.Namespace, root: Path, edits: list[Edit]) -> None:
    timings = []
    opened = time.monotonic()
    with closing(start_editor(options, root, edits, PAUSE_SECONDS)) as client:
        await_quiet(client)
        warm_up = time.monotonic() - opened
        for edit in edits:
            client.wait(lambda: False, options.think)
            start = place_of(client, edit)
            timing = time_bug(client, edit, start, options.hurry)
            timings.append(timing)
            if options.each:
                times = (timing.failure, timing.fix, timing.confirmed, timing.end)
                print(" ", *(f"{milliseconds(each):>6}" for each in times),
                      f" {edit.new!r}: {timing.title}", flush=True)
            take_back(client, edit, start)
    fixes = [timing.fix for timing in timings if timing.fix is not None]
    requests = [seconds for timing in timings for seconds in timing.requests]
    print_row(root.name, milliseconds(warm_up), f"{len(fixes)} of {len(edits)}",
              milliseconds(median([timing.failure for timing in timings])),
              milliseconds(median([timing.fix for timing in timings])),
              milliseconds(max(fixes, default=None)),
              milliseconds(median([timing.confirmed for timing in timings])),
              f"{max(requests, default=0) * 1000:.1f}")


def soak(options: argparse.Namespace, root: Path, edits: list[Edit], scratch: Path) -> None:
    """Each bug is taken back as soon as it has a fix, which cancels the rest of its search."""
    with closing(start_editor(options, root, edits, 0)) as client:
        began = time.monotonic()
        for count in range(2, options.soak + 1, 2):
            due = began + options.minutes * 60 * count / options.soak
            client.wait(lambda: False, max(due - time.monotonic(), 0))
            edit = edits[count // 2 % len(edits)]
            start, runs = place_of(client, edit), client.runs_ended
            swap(client, edit, start, is_undo=False)
            client.wait(lambda: client.fix_marks() or client.runs_ended > runs, RUN_SECONDS)
            take_back(client, edit, start)
            if count % max(options.soak // 10 * 2, 2) == 0:
                client.wait(lambda: False, options.think)
                held = usage.measure(client.pid, scratch)
                print_row(root.name, str(count), *(f"{amount:.4g}" for amount in held))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runners", nargs="*", metavar="RUNNER", help=", ".join(projects.RUNNERS))
    parser.add_argument("--darn", default="build/darn")
    parser.add_argument("--project", type=Path, help="a project whose tests pass")
    parser.add_argument("--edits", type=Path, help="the bugs to type into it")
    parser.add_argument("--think", type=float, default=1, help="seconds before each bug (1)")
    parser.add_argument("--hurry", action="store_true",
                        help="take each bug back at its first fix, without waiting for the rest")
    parser.add_argument("--soak", type=int, metavar="N", help="show what is held over N edits")
    parser.add_argument("--minutes", type=float, default=0, help="spread those edits over so long")
    parser.add_argument("--each", action="store_true",
                        help="show each bug's times to failure, fix, confirmation and end")
    parser.add_argument("--log", help="record an event log")
    options = parser.parse_args()
    if bool(options.project) != bool(options.edits) or set(options.runners) - {*projects.RUNNERS}:
        parser.error("give --project with --edits, or runners from the list")
    return options


def main() -> None:
    options = parse_options()
    if options.soak:
        print_row("", "edits", "darn MiB", "all MiB", "processes", "files open", "disk MiB")
    else:
        print_row("(ms)", "warm-up", "fixed", "failure", "fix", "slowest", "confirmed", "request")
    with tempfile.TemporaryDirectory(prefix="darn-live-") as temporary:
        top = Path(temporary).resolve()
        scratch = top / "scratch"
        scratch.mkdir()
        os.environ["TMPDIR"] = str(scratch)
        if options.project:
            given = [Edit(**edit) for edit in json.loads(options.edits.read_text())]
            work = [(options.project.resolve(), given)]
        else:
            work = [(top / runner, projects.lay_out(runner, top / runner))
                    for runner in options.runners or projects.RUNNERS]
        for root, edits in work:
            if options.soak:
                soak(options, root, edits, scratch)
            else:
                time_project(options, root, edits)


if __name__ == "__main__":
    main()
