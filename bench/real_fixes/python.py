"""Python projects: a virtualenv in .venv, and pytest or unittest."""

import configparser
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any, Iterable

from .toolchain import REPORTERS, TestRun, Toolchain

# Any user can run the system's Python.
INTERPRETER = "/usr/bin/python3"
# Older releases of pytest and its plugins do not run on it.
OLDEST_PACKAGES = "2023-01-01"
SETTINGS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", "noxfile.py")


def for_tests(names: Iterable[str]) -> list[str]:
    """Those named for testing, or else those named for development."""
    names = list(names)
    return ([name for name in names if re.search(r"(^|[-_/])test(s|ing)?\b", name)]
            or [name for name in names if re.search(r"(^|[-_/])dev\b", name)])


class Python(Toolchain):
    name = "python"

    def applies(self) -> bool:
        return self.has("pyproject.toml", "setup.py")

    def uses_pytest(self) -> bool:
        return any("pytest" in self.text(name) for name in (*SETTINGS, *self.requirement_files()))

    def requirement_files(self) -> list[str]:
        files = [*self.root.glob("*requirements*.txt"), *self.root.glob("requirements/*.txt")]
        return sorted(str(file.relative_to(self.root)) for file in files)

    def ini(self, name: str) -> configparser.ConfigParser:
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(self.text(name))
        return parser

    def requirements(self) -> list[str]:
        manifest: dict[str, Any] = tomllib.loads(self.text("pyproject.toml"))
        extras = list(manifest.get("project", {}).get("optional-dependencies", {}))
        if self.ini("setup.cfg").has_section("options.extras_require"):
            extras += self.ini("setup.cfg").options("options.extras_require")
        # Tests cover the optional features too.
        wanted = for_tests(extras) + [name for name in extras
                                      if not re.search("doc|dev|test|lint|typ|cov|pack", name)]
        words = ["-e", f".[{','.join(wanted)}]" if wanted else "."]
        for group in for_tests(manifest.get("dependency-groups", {})):
            words += ["--group", group]
        for file in for_tests(self.requirement_files()):
            words += ["-r", file]
        for line in self.ini("tox.ini").get("testenv", "deps", fallback="").splitlines():
            # A pinned linter adds nothing to the tests, and may conflict with the project.
            if (re.fullmatch(r"(-r ?[\w./-]+|\w[\w.\[\]-]*( ?[<>=!~].*)?)", line)
                    and not line.startswith("flake8")):
                words.append(line.replace(" ", ""))
        poetry = manifest.get("tool", {}).get("poetry", {})
        groups = [group["dependencies"] for group in poetry.get("group", {}).values()]
        for group in [poetry.get("dev-dependencies", {}), *groups]:
            words += [name for name in group if name.startswith("pytest")]
        return words + ["pytest"] * self.uses_pytest()

    def install(self, date: str) -> None:
        self.must("uv", "venv", "--quiet", "--no-project", "--python", INTERPRETER, ".venv")
        self.must("uv", "pip", "install", "--quiet", "--python", ".venv", "--link-mode", "copy",
                  "--exclude-newer", max(date, OLDEST_PACKAGES), *self.requirements())

    def run_tests(self, reports: Path) -> TestRun:
        report = reports / "tests.jsonl"
        python = str(self.root / ".venv/bin/python")
        for reporter in REPORTERS.glob("*.py"):
            (reports / reporter.name).write_bytes(reporter.read_bytes())
        words = (["pytest", "-p", "pytest_report"] if self.uses_pytest()
                 else ["unittest_report", "discover"])
        tests = self.start_run([python, "-m", *words], {
            "PYTHONPATH": str(reports), "TEST_REPORT": str(report), "PYTHONDONTWRITEBYTECODE": "",
            "PATH": f"{self.root}/.venv/bin:{os.environ['PATH']}"})
        verdicts: dict[str, str] = {}
        for line in report.read_text().splitlines() if report.exists() else []:
            verdict, name = json.loads(line)
            if verdicts.get(name) != "failed":
                verdicts[name] = verdict
        for name, verdict in verdicts.items():
            tests.add(verdict, name)
        return tests
