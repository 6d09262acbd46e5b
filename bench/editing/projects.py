"""One small library in three languages, as a project for each test runner, and bugs to type."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Callable, NamedTuple

HERE = Path(__file__).resolve().parent
NODE_MODULES = HERE.parent.parent / "tests/node/node_modules"


class Edit(NamedTuple):
    file: str
    old: str  # must be in the file exactly once
    new: str


CHECKS = [
    ("gcd(12, 18)", 6), ("gcd(7, 3)", 1), ("gcd(5, 0)", 5), ("gcd(9, 9)", 9),
    ("clamp(5, 1, 9)", 5), ("clamp(-2, 1, 9)", 1), ("clamp(12, 1, 9)", 9), ("clamp(3, 3, 4)", 3),
    ("fibonacci(0)", 0), ("fibonacci(1)", 1), ("fibonacci(7)", 13), ("fibonacci(12)", 144),
    ("divisors(1)", 1), ("divisors(12)", 6), ("divisors(13)", 2), ("divisors(0)", 0),
    ("power(2, 10)", 1024), ("power(7, 0)", 1), ("power(-3, 3)", -27), ("power(5, 1)", 5),
    ("february(2000)", 29), ("february(1900)", 28), ("february(2024)", 29), ("february(2023)", 28),
    ("days(2024, 2)", 29), ("days(2023, 7)", 31), ("days(2023, 8)", 31), ("days(2023, 11)", 30),
    ("distance(3, 8)", 5), ("distance(8, 3)", 5), ("distance(4, 4)", 0), ("distance(-1, 1)", 2),
    ("overlap(0, 5, 3, 9)", 2), ("overlap(4, 6, 3, 9)", 2), ("overlap(0, 2, 3, 9)", 0),
    ("fare(5, 1)", 0), ("fare(6, 2)", 30), ("fare(64, 1)", 25), ("fare(65, 3)", 25),
    ("fare(80, 1)", 15),
]
BUGS = [
    ("b > 0", "b > 1"), ("return low", "return high"), ("value > high", "value < high"),
    ("current + following", "current - following"), ("following = 1", "following = 0"),
    ("divisor <= number", "divisor < number"), ("found = 0", "found = 1"),
    ("product * base", "product + base"), ("product = 1", "product = 0"),
    ("month >= 8", "month > 8"), ("return february(year)", "return february(month)"),
    ("first - second", "first + second"), ("clamp(end, left, right)", "clamp(end, right, left)"),
    ("age < 6", "age <= 6"), ("age >= 65", "age > 65"),
]


def _mocha(folder: Path) -> str:
    tests = "".join(f"it('{call}', () => assert.strictEqual(sums.{call}, {value}));\n"
                    for call, value in CHECKS)
    (folder / "test").mkdir()
    (folder / "test/sums.test.js").write_text(
        f"const assert = require('node:assert');\nconst sums = require('../sums.js');\n\n{tests}")
    (folder / "package.json").write_text('{"scripts": {"test": "mocha"}}\n')
    (folder / "node_modules").symlink_to(NODE_MODULES)
    return "sums.js"


def _pytest(folder: Path) -> str:
    tests = "".join(f"\n\ndef test_{number}():\n    assert sums.{call} == {value}\n"
                    for number, (call, value) in enumerate(CHECKS))
    (folder / "test_sums.py").write_text(f"import sums\n{tests}")
    (folder / "darn.yml").write_text("tests: {command: /usr/bin/python3 -m pytest}\n")
    return "sums.py"


def _unittest(folder: Path) -> str:
    tests = "".join(
        f"\n    def test_{number}(self):\n        self.assertEqual(sums.{call}, {value})\n"
        for number, (call, value) in enumerate(CHECKS))
    (folder / "test_sums.py").write_text(
        f"import unittest\n\nimport sums\n\n\nclass Sums(unittest.TestCase):{tests}")
    (folder / "darn.yml").write_text("tests: {command: /usr/bin/python3 -m unittest}\n")
    return "sums.py"


def _c_driver(folder: Path, name: str, body: str) -> None:
    shutil.copy(HERE / "subject/sums.h", folder)
    (folder / name).write_text(
        f'#include <stdio.h>\n#include "sums.h"\n\nint main(void) {{\n{body}}}\n')


def _c_program(folder: Path) -> str:
    branches = "".join(f'    if (number == {number}) printf("%d\\n", {call});\n'
                       for number, (call, _) in enumerate(CHECKS))
    _c_driver(folder, "main.c",
              f'    int number = 0;\n    scanf("%d", &number);\n{branches}    return 0;\n')
    (folder / "cases").mkdir()
    for number, (_, value) in enumerate(CHECKS):
        (folder / f"cases/{number}.in").write_text(f"{number}\n")
        (folder / f"cases/{number}.out").write_text(f"{value}\n")
    (folder / "darn.yml").write_text(
        "subject: {program: [main.c, sums.c]}\ncases: cases\nsources: [sums.c]\n")
    return "sums.c"


def _c_make(folder: Path) -> str:
    tests = "".join(f"    passed = {call} == {value};\n    failed |= !passed;\n"
                    f'    printf("%s {number + 1} {call}\\n", passed ? "ok" : "not ok");\n'
                    for number, (call, value) in enumerate(CHECKS))
    _c_driver(folder, "test_sums.c", f"    int passed, failed = 0;\n{tests}    return failed;\n")
    (folder / "Makefile").write_text(
        "test_sums: test_sums.o sums.o\n\ntest: test_sums\n\t./test_sums\n")
    return "sums.c"


RUNNERS: dict[str, Callable[[Path], str]] = {
    "mocha": _mocha, "pytest": _pytest, "unittest": _unittest, "c-program": _c_program,
    "c-make": _c_make,
}


def lay_out(runner: str, folder: Path) -> list[Edit]:
    folder.mkdir()
    source = RUNNERS[runner](folder)
    shutil.copy(HERE / "subject" / source, folder)
    return [Edit(source, old, new) for old, new in BUGS]
