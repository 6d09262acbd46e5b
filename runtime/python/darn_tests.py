"""What the test runners have in common: which tests to run, and Hypothesis's settings."""

from __future__ import annotations

import functools
import importlib
from typing import Any, Callable, Container, Iterable, NamedTuple

import darn_wire as wire

EXPECTED_FAILURE = "expected to fail"
# The memo of a file that could not be loaded, which then stands for all tests in it.
WHOLE_FILE = "file"


class Ran(NamedTuple):
    event: str  # pass, fail or skip
    message: str = ""
    is_tainted: bool = False


class Selection:
    def __init__(self, patterns: list[str], inputs: list[str], seed: int, run_name: str) -> None:
        self.patterns = patterns
        self.memos = dict(map(split_input, inputs))  # of the chosen tests; empty for all
        self.whole_files = {name for name, memo in self.memos.items() if memo == WHOLE_FILE}
        self.seed = seed
        self.run_name = run_name  # differs between runs that may go on at once
        self.learnt: dict[str, str] = {}  # the memo of each test's last failure in this process
        self.loaded: set[str] = set()  # when not empty, only these tests' files are needed

    def load_only(self, inputs: list[str]) -> None:
        self.loaded = {split_input(text)[0] for text in inputs}

    def memos_for(self, name: str, given: str) -> list[str]:
        return [memo for memo in (given, self.learnt.get(name)) if memo]

    def learn(self, name: str, memo: str) -> None:
        if memo:
            self.learnt[name] = memo

    def includes(self, name: str) -> bool:
        name = printable(name)
        if self.memos and not any(is_within(name, file) for file in self.whole_files):
            return name in self.memos
        return not self.patterns or any(pattern in name for pattern in self.patterns)

    def excludes_file(self, path: str) -> bool:
        """Whether no test of that file can be wanted, so that it need not be imported."""
        if self.loaded:
            return not any(name.startswith(path) or is_within(path, name) for name in self.loaded)
        files = [pattern.partition("[")[0].partition(".py")[:2] for pattern in self.patterns]
        return bool(files) and all(
            suffix and not path.endswith(stem + suffix) for stem, suffix in files)

    def excludes_module(self, path: str) -> bool:
        """The same for unittest's names, though a module may hold tests that another defines."""
        dotted = "." + path[:-len(".py")].replace("/", ".") + "."
        if self.loaded:
            return not any(dotted.split(".")[-2] in name.split(".") for name in self.loaded)
        return bool(self.patterns) and not any(may_name(each, dotted) for each in self.patterns)


def may_name(pattern: str, module: str) -> bool:
    """Whether the pattern could be part of a test's name that goes on from `module`."""
    has_module = pattern.count(".") > 1 or (pattern.startswith("test") and pattern.endswith("."))
    heads = (pattern[:at + 1] for at, letter in enumerate(pattern) if letter == ".")
    return not has_module or pattern in module or any(map(module.endswith, heads))


def is_within(name: str, file: str) -> bool:
    """Whether a test is in a file, a folder, a module or a class, all by the runner's names."""
    return name.startswith((file + "::", file + "/", file + "."))


def run_trial(request: wire.Request, selection: Selection, names: Iterable[str],
              unloaded: Container[str], run: Callable[[str, str], Ran]) -> wire.Result:
    """`run` takes a test's name and its memo. A file passes when none of its tests fails."""
    name, memo = split_input(request.input.decode())
    ran = Ran("fail", "the test was not collected")
    if name in names:
        ran = run(name, memo)
    elif memo == WHOLE_FILE and name not in unloaded:
        each = [run(test, "") for test in names
                if is_within(test, name) and selection.includes(test)]
        ran = next((one for one in each if one.event == "fail"), Ran("pass"))
        ran = ran._replace(is_tainted=any(one.is_tainted for one in each))
    return wire.Result(wire.EXIT, int(ran.event != "pass"), wire.encode(ran.message),
                       ran.is_tainted)


def printable(name: str) -> str:
    return wire.encode(name).decode()


def split_input(text: str) -> tuple[str, str]:
    """A probe's input is a line with its memo, then the test's name."""
    memo, _, name = text.partition("\n")
    return name, memo


@functools.lru_cache(maxsize=None)
def database_class() -> Any:
    def fetch(self: Any, key: bytes) -> list[bytes]:
        return [] if is_secondary(key) else list(self.examples)

    def save(self: Any, key: bytes, value: bytes) -> None:
        if not is_secondary(key):
            self.found = value

    def is_secondary(key: bytes) -> bool:
        return key.endswith((b".secondary", b".pareto"))

    # It holds the counterexample of one test, whatever key that test has in a switched file.
    base = importlib.import_module("hypothesis.database").ExampleDatabase
    members = {"fetch": fetch, "save": save, "delete": lambda *_: None}
    return type(base)("Counterexample", (base,), members)


class Property:
    """Makes a test steady if it is one of Hypothesis. Its memo is the counterexample, in hex."""

    def __init__(self, test: Any, seed: int, memos: list[str], shrinks: bool) -> None:
        self.database: Any = None
        test = getattr(test, "__func__", test)
        if getattr(test, "is_hypothesis_test", False) is not True:
            return
        hypothesis = importlib.import_module("hypothesis")
        settings = getattr(test, "_hypothesis_internal_use_settings", None)
        # A state machine takes its seed only from here, which also turns the database off.
        setattr(hypothesis.core, "global_force_seed", None if settings else seed)
        if settings is None:
            return
        self.database = database_class()()
        self.database.examples = [bytes.fromhex(memo[1:]) for memo in memos]
        self.database.found = None
        if test._hypothesis_internal_use_seed is None and not settings.derandomize:
            test._hypothesis_internal_use_seed = seed
        elif settings.derandomize:
            digest = hypothesis.core.function_digest(test.hypothesis.inner_test)
            test._hypothesis_internal_use_seed = int.from_bytes(digest, "big")
        unwanted = ("explain",) if shrinks else ("explain", "shrink")
        # These two would depend on the machine's load, and on darn's running a test twice.
        checks = {check for check in hypothesis.HealthCheck
                  if check.name in ("too_slow", "differing_executors")}
        phases = {phase for phase in settings.phases if phase.name not in unwanted}
        test._hypothesis_internal_use_settings = hypothesis.settings(
            settings, database=self.database, deadline=None, derandomize=False, print_blob=False,
            phases=phases | {hypothesis.Phase.reuse}, report_multiple_bugs=False,
            suppress_health_check=list(checks.union(settings.suppress_health_check)))

    def memo(self) -> str:
        found = self.database and self.database.found
        return "" if found is None else "x" + str(found.hex())
