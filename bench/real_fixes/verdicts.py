"""Compares darn's verdicts with the project's own, at a commit whose tests pass."""

import re
import subprocess
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

from .bugs import Bug, Store
from .score import Json, empty_cache, run_darn
from .toolchain import TestRun

WORKSPACES = {"overlay": "auto", "copy": "copy"}


@dataclass
class Comparison:
    tests: int = 0  # that the runner reported; a command with no report counts as one
    set_aside: int = 0
    not_started: str = ""  # why darn could not run the tests
    exceptions: list[str] = field(default_factory=list)


def plain_name(name: str) -> str:
    """Without darn's mark for a repeated title, and for the project of a runner. darn has blanks
    for control characters and for halves of surrogate pairs."""
    name = re.sub(r"^\[[^]]*\] | #\d+$", "", name)
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", name).split())


def c_name(name: str, own: TestRun) -> str:
    """darn may report the functions of a test program, which its runner takes as one test."""
    names = [test for test in own.passed + own.failed + own.skipped
             if re.match(rf"{re.escape(test.split(' / ')[-1].split(':')[-1])}(\W|$)", name)]
    return max(names, key=len, default=name)


def differences(own: TestRun, result: Json, language: str) -> Iterator[str]:
    def counted(names: list[str]) -> Counter[str]:
        if language == "c":
            return Counter({c_name(name, own) for name in names})
        return Counter(map(plain_name, names))

    aside = counted([test["name"] for test in result["set_aside"]])
    if not own.has_names():
        if (own.status == 0) != (not result["failed_tests"]):
            yield f"the command exits {own.status}, and darn fails {result['failed_tests']}"
        return
    for verdict, names in own.by_verdict().items():
        theirs, ours = counted(names), counted(result[f"{verdict}_tests"])
        # A skipped test needs no mention, so long as darn does not run it.
        for name in theirs - ours - aside if verdict != "skipped" else ():
            yield f"{name}: {verdict} by the runner, and not by darn"
        extra = ours - theirs
        for name in extra if verdict == "failed" else extra & counted(own.skipped):
            yield f"{name}: {verdict} by darn, and not by the runner"


def compare(darn: Path, bug: Bug, root: Path, own: TestRun, user: str | None,
            variables: dict[str, str]) -> Comparison:
    checked = run_darn(darn, ["check"], root, variables, user)
    if "error" in checked:
        return Comparison(not_started=checked["error"]["message"])
    result = checked["results"][0]
    comparison = Comparison(max(len(own.passed + own.failed + own.skipped), 1),
                            len(result["set_aside"]),
                            exceptions=list(differences(own, result, bug.language)))
    fixed = run_darn(darn, ["fix"], root, variables, user)
    if fixed.get("patches") and own.status == 0:
        comparison.exceptions.append(f"darn fix offers: {fixed['patches'][0]['summary']}")
    elif own.status == 0 and (fixed.get("baseline") or {"failing": True})["failing"]:
        comparison.exceptions.append(f"darn fix: {fixed.get('error') or fixed['baseline']}")
    return comparison


@contextmanager
def owned_by(user: str | None, root: Path) -> Iterator[None]:
    owner = root.owner()
    if user:
        subprocess.run(["chown", "-hR", f"{user}:", root], check=True)
    try:
        yield
    finally:
        if user:
            subprocess.run(["chown", "-hR", f"{owner}:", root], check=True)


def compare_all_ways(darn: Path, store: Store, bug: Bug,
                     users: list[str | None]) -> Iterator[tuple[str, Comparison]]:
    root = store.healthy(bug)
    for user in users:
        with owned_by(user, root):
            own = bug.toolchain_at(root, user).test()
            for workspace, setting in WORKSPACES.items():
                with empty_cache() as variables:
                    yield (f"{workspace}, {user or 'own user'}",
                           compare(darn, bug, root, own, user,
                                   {**variables, "DARN_WORKSPACE": setting}))
