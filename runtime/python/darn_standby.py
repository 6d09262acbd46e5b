"""A process that has started the test runner, loads none of the project, and forks for each job.

The request for a plain job is two sizes, then the job's command line with a NUL after each word,
then its stdin. The reply is one byte, the exit status.
"""

from __future__ import annotations

import contextlib
import gc
import os
import signal
import struct
import sys
from typing import Any, Callable

import darn_project as project
import darn_wire as wire
from darn_watch import has_threads

SIZES = struct.Struct("=II")
CANNOT_PAUSE = 3
HELD: dict[str, bytes] = {}  # the project's files that a paused runner has loaded


def warm_up(runner: Any, serves: bool) -> None:
    environment = dict(os.environ)
    with open(os.devnull, "w") as sink, contextlib.redirect_stdout(sink):
        with contextlib.suppress(Exception):
            if serves and hasattr(runner, "import_plugins"):
                runner.import_plugins()
            else:
                import tempfile  # here, since it would slow the start of every subject
                with tempfile.TemporaryDirectory() as empty:
                    runner.warm_up(empty)
    os.environ.clear()
    os.environ.update(environment)
    for name in project.own_modules():  # a plug-in may have imported some
        del sys.modules[name]


def read_file(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def start(runner: Any, arguments: list[str], serves: bool, work: Callable[[], None]) -> None:
    """Calls `work`, which does not return, as far into the runner's own start as is safe."""
    def settle_and_work() -> None:
        gc.freeze()
        work()

    def work_if_clean() -> None:
        paths = [project.file_of(module) for module in project.own_modules().values()]
        if not has_threads() and all(os.path.basename(path) == "conftest.py" for path in paths):
            HELD.update({path: read_file(path) for path in paths})
            settle_and_work()

    warm_up(runner, serves)
    if hasattr(runner, "pause"):
        child = os.fork()
        if child == 0:
            with contextlib.suppress(BaseException):
                runner.pause(arguments, serves, work_if_clean)
            os._exit(CANNOT_PAUSE)
        status = os.waitpid(child, 0)[1]
        if not os.WIFEXITED(status) or os.WEXITSTATUS(status) != CANNOT_PAUSE:
            os._exit(0)
    settle_and_work()


def require_unchanged() -> None:
    """For a job's process. It ends its parent if that holds old code, and darn starts another."""
    if any(read_file(path) != text for path, text in HELD.items()):
        os.kill(os.getppid(), signal.SIGKILL)
        os._exit(0)


def use_folder(folder: str) -> None:
    """What jobs left in the box's TMPDIR would make darn renew the box, which ends this process."""
    import shutil
    import tempfile
    shutil.rmtree(folder, ignore_errors=True)
    os.makedirs(folder, exist_ok=True)
    os.environ["TMPDIR"] = tempfile.tempdir = folder


def serve_jobs(channel: wire.Channel, job: Callable[[list[str], bytes], None]) -> None:
    """`job` gets a command line and its stdin, and does not return."""
    while True:
        header = channel.read(SIZES.size)
        if header == wire.CLOSED:
            os._exit(0)
        words, listed = map(channel.read, SIZES.unpack(header))
        child = os.fork()
        if child == 0:
            try:
                require_unchanged()
                job(os.fsdecode(words).split("\0")[:-1], listed)
            finally:
                os._exit(1)
        os.write(channel.replies, bytes([os.waitpid(child, 0)[1] != 0]))
        use_folder(os.environ["TMPDIR"])
