"""Tests that the cache of tidy.py hides no warning, with the real clang-tidy."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

TIDY = Path(__file__).resolve().with_name("tidy.py")
CONFIGURATION = "Checks: -*,clang-analyzer-core.DivideZero\nWarningsAsErrors: '*'\n"
HEADER = "#ifndef PARTS\n#define PARTS 2\n#endif\n"
SOURCE = '#include "a.h"\nint share(int unused) {\n    return 6 / PARTS;\n}\n'


class TidyTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="darn-tidy-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.root)

    def tidy(self, checkout: str = "one", source: str = SOURCE, header: str = HEADER,
             configuration: str = CONFIGURATION, flags: str = "", nodes: str = "") -> str:
        folder = self.root / checkout
        (folder / "build").mkdir(parents=True, exist_ok=True)
        commands = [{"directory": f"{folder}/build", "file": f"{folder}/a.c",
                     "command": f"cc {flags} -o a.o -c '{folder}/a.c'"}]
        for name, text in {"a.c": source, "a.h": header, ".clang-tidy": configuration,
                           "build/compile_commands.json": json.dumps(commands)}.items():
            (folder / name).write_text(text)
        ended = subprocess.run([str(TIDY), "build", "a.c"], cwd=folder, capture_output=True,
                               env={**os.environ, "DARN_TIDY_CACHE": str(self.root / "cache"),
                                    "ANALYZER_NODES": nodes},
                               text=True, check=False)
        self.assertEqual(ended.returncode, int("1 failed" in ended.stdout), ended.stderr)
        return ended.stdout

    def test_a_pass_holds_for_another_checkout(self) -> None:
        self.assertIn("1 passed", self.tidy())
        self.assertIn("1 cached", self.tidy("the other"))

    def test_a_change_to_any_input_is_checked(self) -> None:
        self.assertIn("1 passed", self.tidy())
        self.assertIn("DivideZero", self.tidy(header=HEADER.replace("2", "0")))
        self.assertIn("DivideZero", self.tidy(flags="-DPARTS=0"))
        self.assertIn("misc-unused-parameters",
                      self.tidy(configuration=CONFIGURATION.replace("-*,", "-*,misc-*,")))

    def test_a_pass_with_a_small_budget_does_not_hold_for_the_full_one(self) -> None:
        source = "int share(void) {\n    int parts = 1;\n    parts--;\n    return 6 / parts;\n}\n"
        self.assertIn("1 passed", self.tidy(source=source, nodes="2"))
        self.assertIn("DivideZero", self.tidy(source=source))

    def test_a_comment_counts_and_a_failure_is_not_kept(self) -> None:
        self.assertIn("1 passed", self.tidy(source=SOURCE.replace("PARTS;", "0; // NOLINT")))
        for _ in range(2):
            self.assertIn("1 failed", self.tidy(source=SOURCE.replace("PARTS;", "0;")))


if __name__ == "__main__":
    unittest.main()
