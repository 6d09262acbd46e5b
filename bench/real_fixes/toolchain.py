"""What setting up and testing a checkout means in any language."""

import os
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Sequence

from scoring.process import Outcome, run

from . import Unfit

SET_UP_SECONDS = 600
TEST_SECONDS = 120
# Tests that need the network fail, so their repository stays out of the set.
OFFLINE = ["unshare", "--map-current-user", "--keep-caps", "--net", "sh", "-c",
           'ip link set lo up && exec "$@"', "sh"]
REPORTERS = Path(__file__).resolve().parent / "report"


@dataclass
class TestRun:
    """A run of the project's own test command. Without a report on each test, the lists are empty.
    """

    status: int | None = None
    last_words: str = ""
    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def add(self, verdict: str, name: str) -> None:
        self.by_verdict()[verdict].append(name)

    def by_verdict(self) -> dict[str, list[str]]:
        return {"passed": self.passed, "failed": self.failed, "skipped": self.skipped}

    def has_names(self) -> bool:
        return bool(self.passed or self.failed or self.skipped)


class Toolchain(ABC):
    """One way to set up and test projects. It knows the usual files, and no repository."""

    name: str

    def __init__(self, root: Path, user: str | None = None):
        self.root = root
        self.user = user
        self.test_seconds: float = TEST_SECONDS

    @abstractmethod
    def applies(self) -> bool:
        """Whether the checkout has this toolchain's files."""

    @abstractmethod
    def install(self, date: str) -> None:
        """Gets the dependencies, as of a date where the registry allows that."""

    def clean(self) -> None:
        """Makes the next build start from nothing."""

    def build(self) -> None:
        """Brings what is built up to date with the sources."""

    @abstractmethod
    def run_tests(self, reports: Path) -> TestRun:
        """`reports` is an empty folder for the runner's reports."""

    def test(self) -> TestRun:
        with tempfile.TemporaryDirectory(prefix="darn-real-") as reports:
            os.chmod(reports, 0o777)
            return self.run_tests(Path(reports))

    def has(self, *names: str) -> bool:
        return any((self.root / name).exists() for name in names)

    def text(self, name: str) -> str:
        return (self.root / name).read_text(errors="replace") if self.has(name) else ""

    def attempt(self, command: Sequence[str], seconds: float = SET_UP_SECONDS,
                variables: Mapping[str, str] | None = None) -> Outcome:
        return run(command, self.root, seconds, variables=variables, user=self.user)

    def must(self, *command: str) -> None:
        outcome = self.attempt(command)
        if outcome.status != 0:
            raise Unfit(f"`{' '.join(command)}` failed: {outcome.last_words()}")

    def attempt_tests(self, command: Sequence[str],
                      variables: Mapping[str, str] | None = None) -> Outcome:
        # A user namespace would give another user rights that no test of theirs has.
        return self.attempt([*([] if self.user else OFFLINE), *command], self.test_seconds,
                            variables)

    def start_run(self, command: Sequence[str],
                  variables: Mapping[str, str] | None = None) -> TestRun:
        outcome = self.attempt_tests(command, variables)
        return TestRun(outcome.status, outcome.last_words())
