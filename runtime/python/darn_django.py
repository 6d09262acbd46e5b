"""The project's own way into Django's test runner, up to where that would run its suite.

The arguments are those of `python`: a script such as manage.py, or `-m django`, and then its own.
"""

from __future__ import annotations

import os
import runpy
import sys
import unittest
from typing import Any, Callable

import darn_databases as databases
from darn_journal import Journal
from darn_tests import Selection
from darn_unittest import Collection, Server, replaced
from darn_worker import Trial, describe

MAIN = ""


def run_script(arguments: list[str]) -> str:
    """Says how it failed, if it did."""
    try:
        if arguments[0] == "-m":
            sys.argv[:] = arguments[1:]
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv[:] = arguments
            sys.path.insert(0, os.path.dirname(os.path.abspath(arguments[0])))
            runpy.run_path(os.path.abspath(arguments[0]), run_name="__main__")
    except SystemExit as ending:
        return "%s exited with %s" % (" ".join(arguments), ending.code) if ending.code else ""
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return describe(error)
    return ""


def run(arguments: list[str], selection: Selection, use: Callable[[Collection], None],
        prepare: Callable[[], None] = lambda: None) -> tuple[bool, str]:
    """Whether the script came to run a suite, and how it failed."""
    collection = Collection(selection)
    suites: list[Any] = []

    class SuiteRunner:
        def __init__(self, *_: Any, **__: Any) -> None:
            """Its options only shape the output."""

        def run(self, suite: Any) -> unittest.TestResult:
            suites.append(suite)
            collection.take(suite)
            use(collection)
            return unittest.TestResult()

    def take_over(usual: Any, runner: Any, *more: Any, **options: Any) -> None:
        usual(runner, *more, **options)
        prepare()
        build = runner.build_suite
        runner.build_suite = lambda *labels, **named: collection.gather(
            lambda: build(*labels, **named))
        runner.test_runner, runner.parallel, runner.interactive = SuiteRunner, 1, False

    try:
        runner_class = databases.django("test.runner").DiscoverRunner
    except ImportError as error:
        return False, describe(error)
    databases.separate(selection.run_name)
    with replaced(runner_class, "__init__", take_over):
        failure = run_script(arguments)
    return bool(suites), failure


def warm_up(empty_folder: str) -> None:
    for name in ("test.runner", "db.migrations.executor", "core.management.commands.migrate"):
        databases.django(name)


def record(arguments: list[str], selection: Selection, journal: Journal) -> str:
    has_run, failure = run(arguments, selection, lambda collection: collection.record(journal))
    if not has_run:
        return failure or "%s ran no suite through Django's DiscoverRunner" % " ".join(arguments)
    if failure and not journal.has_failure:
        journal.fail_outside(failure)
    return ""


def load(arguments: list[str], selection: Selection, serve: Callable[[Trial], None]) -> str:
    def use(collection: Collection) -> None:
        databases.serve_trials(serve, Server(collection).run_trial)

    return run(arguments, selection, use, databases.keep_in_memory)[1]
