"""Times `darn fix` on generated C projects of two sizes, beside their own build and test run."""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

FUNCTIONS_PER_FILE = 50
TESTS_PER_FILE = 10
LINES_PER_FILE = 1000

FUNCTION = """int {name}(int low, int high) {{
    int total = {start};
    int steps = 0;
    for (int value = low; value {comparison} high; value++) {{
        if (value % {modulus} == 0) {{
            total += value * {factor};
        }} else if (total > {limit}) {{
            total -= steps;
        }} else {{
            total += {factor};
        }}
        steps++;
    }}
    while (total > {limit} * 4) {{
        total = total / 2 + {start};
    }}
    total += {rest};
    return total + steps;
}}

"""

MAKEFILE = """SOURCES = $(wildcard src/*.c)
TESTS = $(patsubst %.c,%,$(wildcard tests/*.c))

all: $(TESTS)

libparts.a: $(SOURCES:.c=.o)
\t$(AR) rc $@ $^

tests/%: tests/%.c libparts.a
\t$(CC) $^ -lcmocka -o $@

test: all
\t@status=0; for test in $(TESTS); do $$test || status=1; done; exit $$status
"""


class Function(NamedTuple):
    name: str
    start: int
    modulus: int
    factor: int
    limit: int
    callee: Function | None

    def text(self, is_faulty: bool) -> str:
        rest = f"{self.callee.name}(low, high - 1)" if self.callee else "0"
        return FUNCTION.format(comparison="<" if is_faulty else "<=", rest=rest, **self._asdict())

    def value(self, low: int, high: int) -> int:
        total, steps = self.start, 0
        for value in range(low, high + 1):
            if value % self.modulus == 0:
                total += value * self.factor
            else:
                total += -steps if total > self.limit else self.factor
            steps += 1
        while total > self.limit * 4:
            total = total // 2 + self.start
        return total + (self.callee.value(low, high - 1) if self.callee else 0) + steps


def test_program(tested: list[Function]) -> str:
    lines = [f"#include <{name}.h>" for name in ("setjmp", "stdarg", "stddef", "cmocka")]
    for function in tested:
        lines += [f"int {function.name}(int, int);",
                  f"static void test_{function.name}(void **state) {{"]
        lines += [f"    assert_int_equal({function.name}(1, {high}), {function.value(1, high)});"
                  for high in (6, 13, 30)]
        lines += ["}"]
    listed = ", ".join(f"cmocka_unit_test(test_{function.name})" for function in tested)
    return "\n".join(lines + ["int main(void) {",
                              f"    const struct CMUnitTest tests[] = {{{listed}}};",
                              "    return cmocka_run_group_tests(tests, NULL, NULL);", "}", ""])


def generate(folder: Path, files: int, chance: random.Random) -> None:
    """Each test reaches a chain of functions. One function, in the middle file, has a slip."""
    chain = FUNCTIONS_PER_FILE // TESTS_PER_FILE
    for name in ("src", "tests"):
        (folder / name).mkdir(parents=True)
    (folder / "Makefile").write_text(MAKEFILE)
    for file in range(files):
        functions: list[Function] = []
        for index in range(FUNCTIONS_PER_FILE):
            functions.append(Function(f"part{file}_{index}", chance.randint(1, 9),
                                      chance.randint(2, 5), chance.randint(2, 9),
                                      chance.randint(40, 90),
                                      functions[-1] if index % chain else None))
        faulty = functions[FUNCTIONS_PER_FILE // 2 + 2] if file == files // 2 else None
        (folder / f"src/part{file}.c").write_text(
            "".join(function.text(function is faulty) for function in functions))
        (folder / f"tests/part{file}_test.c").write_text(test_program(functions[chain - 1::chain]))


def measure(darn: str, files: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        generate(folder, files, random.Random(1))
        start = time.monotonic()
        child = subprocess.Popen([darn, "fix", "--json", "--top", "1"], cwd=folder,
                                 env={**os.environ, "DARN_CACHE": ""}, stdout=subprocess.PIPE,
                                 stderr=subprocess.DEVNULL)
        assert child.stdout
        result = json.loads(child.stdout.read())
        peak = os.wait4(child.pid, 0)[2].ru_maxrss // 1024
        whole = time.monotonic() - start
        start = time.monotonic()
        subprocess.run(["make", "test"], cwd=folder, capture_output=True, check=False)
        own = time.monotonic() - start
    print(f"{files * LINES_PER_FILE:>7} lines {files * TESTS_PER_FILE:>5} tests: "
          f"{result.get('status', 'error')}, own build and tests {own:.1f} s, darn {whole:.1f} s, "
          f"beyond {whole - own:.1f} s, peak {peak} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--darn", default="build/darn", help="the program to time")
    darn = os.path.abspath(parser.parse_args().darn)
    for files in (10, 100):
        measure(darn, files)


if __name__ == "__main__":
    main()
