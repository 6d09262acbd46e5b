"""What darn starts Python for: darn_main.py JOB KIND [NAME=VALUE...] -- [ARGUMENT...]

JOB is `plain`, `serve`, `wait` for plain jobs to come, or `find` to import a function and no more.
KIND is `program`, `function`, `pytest`, `unittest`, `django` or `doctest`. The arguments are the
subject's file and name, or the test runner's own.
"""

from __future__ import annotations

import contextlib
import gc
import importlib.util
import os
import sys
import types
from typing import TYPE_CHECKING, Any, Callable, Iterator

import darn_clock
import darn_project as project
import darn_standby as standby
from darn_wire import RAISED_STATUS, Channel, Result
from darn_worker import Loader, Trial, Worker

if TYPE_CHECKING:
    from darn_tests import Selection


class Options:
    def __init__(self, words: list[str]) -> None:
        end = words.index("--")
        self.job, self.kind = words[:2]
        self.pairs = [word.partition("=") for word in words[2:end]]
        self.arguments = words[end + 1:]

    def every(self, name: str) -> list[str]:
        return [value for key, _, value in self.pairs if key == name]

    def one(self, name: str) -> str:
        return self.every(name)[0]


def silence_stdout() -> None:
    os.dup2(os.open(os.devnull, os.O_RDWR), 1)


def pose_as_main(name: str) -> str:
    """Makes `__main__` look as under `python -m NAME`, or `-c` with no name, and gives its file.

    multiprocessing would otherwise run this script in each process that it spawns.
    """
    main = types.ModuleType("__main__")
    if name:
        spec: Any = importlib.util.find_spec(name)
        vars(main).update(__spec__=spec, __file__=spec.origin, __package__=spec.parent)
    sys.modules["darn_main"], sys.modules["__main__"] = sys.modules["__main__"], main
    return str(getattr(main, "__file__", ""))


def serve(options: Options, load: Loader) -> None:
    Worker(load, False).serve(options.one("switch"))


def run_subject(options: Options) -> None:
    from darn_subject import Function, Program
    gc.enable()
    if options.job == "serve":
        project.use_switched(options.one("product"))
    project.enter(options.one("root"))
    if options.kind == "program":
        serve(options, Program(*options.arguments).load)
    pose_as_main("")
    function = Function(*options.arguments)
    answer = open(os.dup(1), "wb")
    silence_stdout()
    if options.job == "serve":
        serve(options, function.load)
    arguments = sys.stdin.buffer.read()
    function.find()
    result = function.call(arguments) if options.job == "plain" else Result()
    with answer:
        answer.write(result.exception or result.output)
    if result.exception:
        sys.exit(RAISED_STATUS)


def split_inputs(listed: bytes) -> list[str]:
    return listed.decode().split("\0")[:-1]


def select(options: Options, inputs: list[str]) -> Selection:
    from darn_tests import Selection
    return Selection(options.every("pattern"), inputs, int(options.one("seed")),
                     options.job + options.one("lane"))


def load_tests(options: Options, runner: Any, ready: Callable[[Trial], None],
               only_input: bytes) -> str:
    """The build, and the tests that darn expects to ask for, may differ from load to load."""
    standby.require_unchanged()
    project.use_switched(options.one("product"))
    selection = select(options, [])
    if only_input:
        selection.load_only([only_input.decode()])
    elif os.path.exists(options.one("expected")):
        with open(options.one("expected"), "rb") as file:
            selection.load_only(split_inputs(file.read()))
    return str(runner.load(options.arguments, selection, ready))


@contextlib.contextmanager
def leaving_no_folders(temporary: str) -> Iterator[None]:
    """One such as tmp_path's would make darn renew the box, and so end the worker in it."""
    before = set(os.listdir(temporary))
    yield
    with contextlib.suppress(OSError):
        for name in set(os.listdir(temporary)) - before:
            importlib.import_module("shutil").rmtree(os.path.join(temporary, name), True)


def record_tests(options: Options, runner: Any, listed: bytes, is_sparing: bool) -> None:
    from darn_journal import Journal
    inputs = split_inputs(listed)
    selection = select(options, inputs)
    if is_sparing or options.one("spares") == "1":
        selection.load_only(inputs)
    limits = (float(options.one(name)) for name in ("seconds", "least_seconds", "slowdown"))
    with leaving_no_folders(os.environ["TMPDIR"]):
        Journal(options.one("journal"), options.one("extends") == "1", *limits).supervise(
            lambda journal: str(runner.record(options.arguments, selection, journal)))
    os._exit(0)  # there is nothing to wind up, and that takes time


def serve_tests(options: Options, runner: Any) -> None:
    def work() -> None:
        worker: Worker = Worker(
            lambda ready: load_tests(options, runner, ready, worker.only_input), True)
        worker.serve(options.one("switch"))

    silence_stdout()
    standby.start(runner, options.arguments, True, work)


def wait_for_jobs(options: Options, runner: Any) -> None:
    def job(words: list[str], listed: bytes) -> None:
        record_tests(Options(words[words.index("plain"):]), runner, listed, True)

    channel = Channel(os.environ.pop("DARN_CHANNEL"))
    standby.use_folder(options.one("temporary"))
    standby.start(runner, options.arguments, False, lambda: standby.serve_jobs(channel, job))


def run_tests(options: Options) -> None:
    if options.job == "serve":
        darn_clock.install()
    try:
        runner = importlib.import_module("darn_" + options.kind)
    except ImportError as error:
        sys.exit("%s: %s" % (sys.executable, error))
    project.begin_loading()
    project.enter(options.one("root"))
    os.chdir(options.one("folder"))
    sys.argv[:] = [pose_as_main(runner.MAIN)] + options.arguments
    if options.job == "serve":
        serve_tests(options, runner)
    os.dup2(2, 1)
    if options.job == "wait":
        wait_for_jobs(options, runner)
    record_tests(options, runner, sys.stdin.buffer.read(), False)


def main() -> None:
    options = Options(sys.argv[1:])
    if options.kind in ("program", "function"):
        run_subject(options)
    else:
        run_tests(options)
