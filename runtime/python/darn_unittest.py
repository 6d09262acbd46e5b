"""unittest's own loader and suites, with a result that renders no traceback."""

from __future__ import annotations

import copy
import sys
import unittest
import warnings
from typing import Any, Callable, Iterator

import darn_wire as wire
from darn_journal import Journal
from darn_switch import SWITCH
from darn_tests import EXPECTED_FAILURE, Property, Selection, printable, split_input
from darn_worker import Trial, describe


class Outcome(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.event = ""
        self.message = ""

    def note(self, event: str, message: str = "") -> None:
        SWITCH.allow_clean_up()
        if self.event != "fail":
            self.event, self.message = event, message

    def addSuccess(self, test: Any) -> None:
        self.note("pass")

    def addError(self, test: Any, err: Any) -> None:
        self.note("fail", describe(err[1]))

    def addFailure(self, test: Any, err: Any) -> None:
        self.note("fail", describe(err[1]))

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.addFailure(test, err)
        elif self.event != "fail":
            self.event, self.message = "pass", ""

    def addSkip(self, test: Any, reason: str) -> None:
        """A test with a skipped subtest gets no addSuccess, so its other subtests decide."""
        if not (self.event and hasattr(test, "test_case")):
            self.note("skip", str(reason))

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.note("skip", EXPECTED_FAILURE)

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.note("fail", "unexpected success: the test is marked as expected to fail")


class JournalledOutcome(Outcome):
    """A class or a module is torn down late, and a failure there belongs to its last test."""

    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self.journal = journal

    def addError(self, test: Any, err: Any) -> None:
        if test.id().startswith(("tearDownClass (", "tearDownModule (")):
            self.journal.fail_outside(describe(err[1]))
        else:
            super().addError(test, err)


def flatten(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.TestSuite):
        for test in suite:
            yield from flatten(test)
    else:
        yield suite


class Loader(unittest.TestLoader):
    """Discovers only the files that a name in `wanted` holds, unless that is empty."""

    def __init__(self, wanted: set[str]) -> None:
        super().__init__()
        self.parts = {part + ".py" for name in wanted for part in name.split(".")}

    def _match_path(self, path: str, full_path: str, pattern: str) -> bool:
        is_wanted = not self.parts or path in self.parts
        return is_wanted and super()._match_path(path, full_path, pattern)


def collect(arguments: list[str], wanted: set[str]) -> tuple[dict[str, Any], str]:
    """The tests by name, and what went wrong in loading them."""
    class Collector(unittest.TestProgram):
        def runTests(self) -> None:
            """They are run by the caller."""

    loader = Loader(wanted)
    try:
        program: Any = Collector(None, argv=["python -m unittest"] + arguments, testLoader=loader)
    except (Exception, SystemExit) as error:
        return {}, describe(error)
    if program.warnings:
        warnings.simplefilter(program.warnings)
    tests: dict[str, Any] = {}
    for test in flatten(program.test):
        name = printable(test.id())
        while name in tests:
            name += "'"
        tests[name] = test
    if not wanted <= tests.keys():  # a file may hold tests that another defines
        return collect(arguments, set())
    return tests, "\n".join(map(str, loader.errors))


def prepare(test: Any, selection: Selection, memo: str, shrinks: bool) -> Property:
    memos = selection.memos_for(test.id(), memo)
    return Property(getattr(test, test._testMethodName, None), selection.seed, memos, shrinks)


def warm_up(empty_folder: str) -> None:
    collect(["discover", "-s", empty_folder], set())
    sys.path.remove(empty_folder)


def record(arguments: list[str], selection: Selection, journal: Journal) -> str:
    tests, complaint = collect(arguments, selection.loaded)
    outcome = JournalledOutcome(journal)

    def journalled() -> Iterator[Any]:
        for name, test in tests.items():
            if not selection.includes(name) or name in journal.done:
                continue
            steady = prepare(test, selection, selection.memos.get(name, ""), not selection.memos)
            before = outcome.event, outcome.message
            outcome.event = outcome.message = ""
            journal.begin(name)
            yield test
            if not outcome.event:  # it shares the fate of its class's or its module's set-up
                outcome.event, outcome.message = before
            journal.end(name, outcome.event, outcome.message, steady.memo())

    class Suite(unittest.TestSuite):
        _cleanup = False

        def __iter__(self) -> Iterator[Any]:
            return journalled()

    if not complaint:
        Suite().run(outcome)
    return complaint


def load(arguments: list[str], selection: Selection, serve: Callable[[Trial], None]) -> str:
    tests, complaint = collect(arguments, selection.loaded)

    def run_trial(request: wire.Request) -> wire.Result:
        name, memo = split_input(request.input.decode())
        if name not in tests:
            return wire.Result(wire.EXIT, 1, b"the test was not collected")
        test = copy.copy(tests[name])
        steady = prepare(test, selection, memo, False)
        outcome = Outcome()
        try:
            unittest.TestSuite([test]).run(outcome)
        except BaseException as error:
            return wire.Result(wire.EXIT, 1, wire.encode(describe(error)), True)
        selection.learn(test.id(), steady.memo())
        return wire.Result(wire.EXIT, int(outcome.event != "pass"), wire.encode(outcome.message))

    if not complaint:
        serve(run_trial)
    return complaint
