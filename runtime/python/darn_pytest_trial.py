"""Runs a test of pytest's for its verdict alone.

The hooks of the project and of its plug-ins are called as pytest calls them. Those of pytest's own
that only report are not, and no report is made unless something reads it.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import itertools
import os
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any, Callable, Iterator

from darn_fixtures import FIXTURES
from darn_state import SCALARS
from darn_tests import Ran
from darn_worker import describe

pytest: Any = importlib.import_module("pytest")
runner: Any = importlib.import_module("_pytest.runner")
REPORTING = frozenset({"_pytest.assertion", "_pytest.capture", "_pytest.faulthandler",
                       "_pytest.logging", "_pytest.warnings", "pytest_cov.plugin"})
ADDS_TO_REPORTS = "_hypothesis_pytestplugin"
SKIPPING = frozenset({"_pytest.skipping"})
WARNING = frozenset({"_pytest.unraisableexception", "_pytest.threadexception"})
SKIPPING_MARKS = frozenset({"skip", "skipif", "xfail"})
ENDINGS = (pytest.exit.Exception, KeyboardInterrupt)
Hook = Callable[[Any], Any]


class Prepared(Exception):
    """Ends a set-up once the shared fixtures are made."""


def module(name: str) -> Any:
    return importlib.import_module("_pytest." + name)


def is_supported() -> bool:
    """Whether pytest and pluggy have the internals that this file uses."""
    pluggy: Any = importlib.import_module("pluggy")
    return (hasattr(pytest, "Stash") and not pluggy.__version__.startswith("0.")
            and hasattr(pluggy.PluginManager, "_hookexec")
            and hasattr(module("warnings"), "catch_warnings_for_item")
            and hasattr(module("logging"), "caplog_records_key"))


def is_shared(scope: str, item: Any) -> bool:
    return scope != "function" and (scope != "class" or getattr(item, "cls", None) is not None)


def watch_fixtures() -> None:
    usual = module("fixtures").FixtureDef.execute

    def execute(definition: Any, request: Any) -> Any:
        if not is_shared(request.scope, request._pyfuncitem):
            if FIXTURES.is_preparing:
                raise Prepared
            return usual(definition, request)
        cached = definition.cached_result
        if cached is not None and cached[1] is definition.cache_key(request):
            return usual(definition, request)
        return FIXTURES.set_up(definition, lambda: usual(definition, request))

    module("fixtures").FixtureDef.execute = execute


def current_filters() -> list[Any]:
    get: Any = getattr(warnings, "_get_filters", None)
    filters: list[Any] = get() if get else vars(warnings)["filters"]
    return filters


def filters_for(item: Any) -> list[Any]:
    if not item.config.pluginmanager.hasplugin("warnings"):
        return list(current_filters())
    with module("warnings").catch_warnings_for_item(config=item.config, ihook=item.ihook,
                                                    when="runtest", item=item):
        return list(current_filters())


def is_wrapper(hook: Any) -> bool:
    return bool(hook.hookwrapper or getattr(hook, "wrapper", False))


class Hooks:
    """The hooks for one file's tests, without those of some modules."""

    def __init__(self, relay: Any, left_out: frozenset[str]) -> None:
        def owners(name: str) -> set[str]:
            each = (hook.function.__module__ for hook in getattr(relay, name).get_hookimpls())
            return {owner for owner in set(each) - left_out if not owner.startswith("_pytest.")}

        def caller(name: str, takes_first: bool = False) -> Hook:
            whole = getattr(relay, name)
            hooks = [hook for hook in whole.get_hookimpls()
                     if hook.function.__module__ not in left_out]
            if takes_first or any(map(is_wrapper, hooks)):
                return lambda arguments: whole._hookexec(name, hooks, arguments, takes_first)
            return lambda arguments: [hook.function(*map(arguments.get, hook.argnames))
                                      for hook in reversed(hooks)]

        wraps = owners("pytest_runtest_protocol") - {"darn_pytest"} or "twisted" in sys.modules
        self.protocol = caller("pytest_runtest_protocol", True) if wraps else None
        self.phases = {when: caller("pytest_runtest_" + when)
                       for when in ("setup", "call", "teardown")}
        self.reads_reports = bool(owners("pytest_runtest_makereport") - {ADDS_TO_REPORTS})
        self.may_replace_parameters = bool(owners("pytest_fixture_setup")
                                           | owners("pytest_runtest_setup"))


@functools.lru_cache(maxsize=None)
def hooks_for(session: Any, path: Any, left_out: frozenset[str]) -> Hooks:
    return Hooks(session.gethookproxy(path), left_out)


def definitions_of(item: Any) -> dict[str, Any]:
    definitions: dict[str, Any] = getattr(getattr(item, "_fixtureinfo", 0), "name2fixturedefs", {})
    return definitions


def shared_fixtures(item: Any) -> tuple[Any, ...]:
    return tuple(definition for each in definitions_of(item).values() for definition in each
                 if is_shared(definition.scope, item))


class Plan:
    """What every run of one test needs."""

    def __init__(self, item: Any, filters: dict[str, list[Any]], has_marks: bool) -> None:
        marks = list(item.iter_markers())
        own = repr([mark.args for mark in marks if mark.name == "filterwarnings"])
        if own not in filters:
            filters[own] = filters_for(item)
        self.filters = filters[own]
        has_marks |= any(mark.name in SKIPPING_MARKS for mark in marks)
        left_out = REPORTING if has_marks else REPORTING | SKIPPING
        if not any(each[0] == "error" for each in self.filters):
            left_out |= WARNING
        self.hooks = hooks_for(item.session, item.path, left_out)
        self.makes_reports = has_marks or self.hooks.reads_reports
        self.shared = shared_fixtures(item)
        # pytest passes each parameter through a fixture of its own.
        given = item.callspec.params if hasattr(item, "callspec") else {}
        self.parameters = {
            name: value for name, value in given.items()
            if (type(value) in SCALARS or not self.hooks.may_replace_parameters)
            and all(definition.func.__name__ == "get_direct_param_fixture_func"
                    for definition in definitions_of(item).get(name, ())[-1:])}


class TemporaryFolders:
    """Those of tmp_path, which last for one trial unless a kept fixture has made them.

    They have no common parent, since one that stayed would make darn renew the box for its next
    plain run, and so end this worker.
    """

    def __init__(self, factory: Any) -> None:
        self.place = Path(os.environ.get("TMPDIR", "/tmp")).resolve()
        self.made: list[Path] = []
        self.kept = 0  # of those
        if factory:
            self.usual, factory.mktemp = factory.mktemp, self.make

    def make(self, basename: str, numbered: bool = True) -> Path:
        for number in itertools.count() if numbered and basename.isidentifier() else ():
            path = self.place / (basename + str(number))
            with contextlib.suppress(FileExistsError):
                os.mkdir(path, 0o700)
                break
        else:
            path = self.usual(basename, numbered)
        self.made.append(path)
        return path

    def keep(self) -> None:
        self.kept = len(self.made)

    def clear(self, with_kept: bool = False) -> None:
        self.kept = 0 if with_kept else self.kept
        while len(self.made) > self.kept:
            remove_folder(str(self.made.pop()))


def remove_folder(path: str) -> None:
    """Most hold a few files or none, for which rmtree takes several times as long."""
    try:
        for name in os.listdir(path) if not os.path.islink(path) else ():
            os.unlink(path + "/" + name)
        os.rmdir(path)
    except OSError:
        shutil.rmtree(path, ignore_errors=True)


class LeanProtocol:
    def __init__(self, session: Any, reports: Callable[[], list[Any]]) -> None:
        """`reports` gives the list to which those of the present test belong."""
        self.session, self.reports = session, reports
        self.plans: dict[Any, Plan] = {}
        self.filters: dict[str, list[Any]] = {}  # by a test's own marks
        self.ran = Ran("pass")  # by the phases that made no report
        plugins = session.config.pluginmanager
        self.logging = plugins.get_plugin("logging-plugin")
        self.logging_module = module("logging")
        self.results_key = getattr(module("tmpdir"), "tmppath_result_key", None)
        for name in filter(plugins.hasplugin, ("setuponly", "setupplan")):
            plugins.unregister(name=name)
        session.gethookproxy = functools.lru_cache(maxsize=None)(session.gethookproxy)
        python = module("python")
        if hasattr(python, "importtestmodule"):  # with which each set-up of a package begins
            python.importtestmodule = functools.lru_cache(maxsize=None)(python.importtestmodule)
        watch_fixtures()

    def plan(self, item: Any) -> Plan:
        return self.plans.get(item) or self.plans.setdefault(item, Plan(item, self.filters, False))

    def note_marks(self, item: Any) -> None:
        """For a test that marks itself as it runs."""
        self.plans[item] = Plan(item, self.filters, True)

    def note(self, error: BaseException) -> None:
        unittest = sys.modules.get("unittest")
        skips = (pytest.skip.Exception, pytest.xfail.Exception, getattr(unittest, "SkipTest", ()))
        if self.ran.event != "fail":
            self.ran = Ran("skip" if isinstance(error, skips) else "fail", describe_error(error))

    def run_phase(self, item: Any, plan: Plan, when: str, arguments: dict[str, Any]) -> bool:
        """Whether it has passed."""
        if self.logging:
            handler = item.stash[self.logging_module.caplog_handler_key]
            handler.reset()
            item.stash[self.logging_module.caplog_records_key][when] = handler.records
        hook = plan.hooks.phases[when]
        if plan.makes_reports and not FIXTURES.is_preparing:
            call = runner.CallInfo.from_call(lambda: hook(arguments), when, ENDINGS)
            self.reports().append(item.ihook.pytest_runtest_makereport(item=item, call=call))
            return bool(self.reports()[-1].passed)
        try:
            hook(arguments)
            if not getattr(item, "_excinfo", None):  # where a TestCase leaves its errors
                return True
            self.note(item._excinfo.pop(0).value)
        except ENDINGS:
            raise
        except Prepared:
            pass
        except BaseException as error:
            self.note(error)
        return False

    @contextlib.contextmanager
    def sparing_shared(self, item: Any) -> Iterator[None]:
        """Has a tear-down stop at the test's class or module."""
        state = self.session._setupstate
        state.teardown_exact = lambda _: type(state).teardown_exact(state, item.parent)
        try:
            yield
        finally:
            del state.teardown_exact

    def run_phases(self, item: Any) -> None:
        """In place of pytest's runtestprotocol."""
        plan = self.plans[item]
        if hasattr(item, "_request"):
            if not item._request:
                item._initrequest()
            item.funcargs.update(plan.parameters)
        if self.results_key:
            item.stash[self.results_key] = {}
        is_set_up = self.run_phase(item, plan, "setup", {"item": item})
        has_passed = (is_set_up and not FIXTURES.is_preparing
                      and self.run_phase(item, plan, "call", {"item": item}))
        if FIXTURES.is_preparing or not (has_passed or FIXTURES.must_tear_down):
            with self.sparing_shared(item):
                self.run_phase(item, plan, "teardown", {"item": item, "nextitem": None})
        else:
            self.run_phase(item, plan, "teardown", {"item": item, "nextitem": None})
        if not is_set_up:
            forget_unfinished(item)
        if hasattr(item, "_request"):
            item._request, item.funcargs = False, None

    def run(self, item: Any) -> Ran:
        """The verdict of the phases that made no report."""
        plan = self.plan(item)
        self.ran = Ran("pass")
        logs = contextlib.nullcontext()
        if self.logging:
            handler = self.logging.caplog_handler
            item.stash[self.logging_module.caplog_handler_key] = handler
            item.stash[self.logging_module.caplog_records_key] = {}
            logs = self.logging_module.catching_logs(handler, level=self.logging.log_level)
        with warnings.catch_warnings(record=True), logs:
            current_filters()[:] = plan.filters
            if plan.hooks.protocol:
                plan.hooks.protocol({"item": item, "nextitem": None})  # which calls run_phases
            else:
                self.run_phases(item)
        return self.ran

    def tear_down_for(self, item: Any) -> None:
        """The shared fixtures that the test is not within; with None, all."""
        with contextlib.suppress(Exception, pytest.fail.Exception, pytest.skip.Exception):
            self.session._setupstate.teardown_exact(item)


def forget_unfinished(item: Any) -> None:
    """pytest leaves the finalizers of a fixture that ran out of steps, and then trips over them."""
    for each in definitions_of(item).values():
        for definition in each:
            if definition.cached_result is None:
                definition._finalizers.clear()


def describe_error(error: Any) -> str:
    if type(error).__name__ == "MultipleDoctestFailures":
        error = error.failures[0]
    if type(error).__module__ != "doctest":
        return describe(error)
    got = error.got if hasattr(error, "got") else describe(error.exc_info[1])
    return "%s: expected %r, got %r" % (error.example.source.strip(), error.example.want.strip(),
                                        got.strip())
