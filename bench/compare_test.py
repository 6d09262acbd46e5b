"""Tests compare.py as its user runs it, with stand-ins for darn that print chosen results."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
FIXED = {"status": "fixed", "patches": [{"diff": "one"}], "cut_short": False,
         "stats": {"candidates": 1, "seconds": 1, "first_patch_seconds": 0.5}}


class CompareTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="darn-compare-test-"))
        self.addCleanup(shutil.rmtree, self.root)
        (self.root / "set/a").mkdir(parents=True)

    def darn(self, name: str, *lines: dict[str, Any], then: str = "") -> None:
        (self.root / f"{name}.out").write_text("".join(json.dumps(line) + "\n" for line in lines))
        file = self.root / name
        file.write_text(f'#!/bin/sh\necho {name} "${{PWD##*/}}" "$@" >>"${{0%/*}}/calls"\n'
                        f'cat "$0.out"\n{then}\n')
        file.chmod(0o755)

    def calls(self) -> list[str]:
        return (self.root / "calls").read_text().splitlines()

    def compare(self, status: int, words: str = "--old old --new new") -> str:
        ended = subprocess.run([sys.executable, "-B", BENCH / "compare.py", "set", *words.split()],
                               cwd=self.root, capture_output=True, text=True, check=False)
        self.assertEqual(ended.returncode, status, ended.stdout + ended.stderr)
        return ended.stdout + ended.stderr

    def test_times_are_no_difference(self) -> None:
        self.darn("old", FIXED)
        self.darn("new",
                  {**FIXED, "stats": {"candidates": 1, "seconds": 7, "first_patch_seconds": 6}})
        self.assertIn("1 runs: 0 differ", self.compare(0))

    def test_every_difference_is_listed(self) -> None:
        self.darn("old", FIXED)
        self.darn("new", {**FIXED, "patches": [{"diff": "two"}, {}], "stats": {"candidates": True}},
                  then="exit 3")
        output = self.compare(1)
        self.assertEqual(re.findall(r"  (.*)\n    - (.*)\n    \+ (.*)", output), [
            ("exit status", "0", "3"), ("/patches/0/diff", '"one"', '"two"'),
            ("/patches/1", "(absent)", "{}"), ("/stats/candidates", "1", "true"),
            ("/stats/seconds", "1", "(absent)"), ("/stats/first_patch_seconds", "0.5", "(absent)")])
        self.assertNotIn("/stats/", self.compare(1, "--old old --new new --ignore ^/stats/"))

    def test_a_repair_that_a_batch_loses_is_counted(self) -> None:
        self.darn("old", FIXED, FIXED)
        self.darn("new", FIXED, {**FIXED, "status": "unfixed"})
        self.assertRegex(self.compare(1), r"(?s)/1/status.*1 repairs lost, 0 gained")
        self.assertIn("0 repairs lost, 1 gained", self.compare(1, "--old new --new old"))

    def test_equal_results_do_not_pass_if_they_are_cut_short_or_crashes(self) -> None:
        self.darn("cut", {**FIXED, "cut_short": True})
        self.darn("crash", then="kill -KILL $$")
        for name in ("cut", "crash"):
            self.assertIn("0 differ, 1 are unsteady", self.compare(1, f"--old {name} --new {name}"))

    def test_a_side_that_disagrees_with_itself_is_named(self) -> None:
        self.darn("new", then='wc -l <"${0%/*}/calls"')
        self.assertIn("between rounds of the new side", self.compare(1, "--new new --rounds 2"))

    def test_a_saved_side_stands_in_for_its_binary(self) -> None:
        self.darn("old", FIXED)
        self.darn("new", {**FIXED, "status": "unfixed"})
        self.compare(0, "--new old --save kept")
        output = self.compare(1, "--old kept --new new")
        self.assertIn("1 repairs lost", output)
        self.assertNotIn("ratio", output)
        self.assertEqual([call.split()[0] for call in self.calls()], ["old", "new"])
        self.assertIn("other flags", self.compare(2, "--old kept --new new --seed 2"))
        self.assertIn("overwrite", self.compare(2, "--old kept --new new --save kept"))
        (self.root / "set/b").mkdir()
        self.assertIn("no result of set/b: fix", self.compare(2, "--old kept --new new"))

    def test_the_sides_take_turns_at_each_command(self) -> None:
        (self.root / "set/a.commands").write_text("check\nexplain 'x y.diff'\nlocate\n")
        self.darn("old", FIXED)
        self.darn("new", FIXED, then="sleep 1")
        output = self.compare(0, "--old old --new new --filter check|explain --seed 4")
        self.assertEqual(self.calls(), [
            f"{call} --json --budget 900 --seed 4 --jobs 1" for call in
            ("old a check", "new a check", "new a explain x y.diff", "old a explain x y.diff")])
        self.assertGreater(float(re.findall(r"clock: .*? ratio ([\d.]+)", output)[0]), 1)


if __name__ == "__main__":
    unittest.main()
