"""Tests score.py as its user runs it, with a stand-in for darn that prints chosen results."""

import difflib
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent

# The subject should print twice its input. Its one held-out case is 3.
BUGGY = "read x; echo $((x + 2))\n"
RIGHT = "read x; echo $((x * 2))\n"
JUDGE = {"run": ["sh", "double.sh"], "cases": ["{held_out}/cases"], "seconds": 1,
         "known_good": "{held_out}/known-good",
         "generator": ["seq", "-f", '"%g\\n"', "{seed}", "{count}"]}


def run(script: str, *arguments: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([sys.executable, str(BENCH / script), *map(str, arguments)],
                          capture_output=True, text=True, check=False)


def patch(new: str, old: str = BUGGY) -> dict[str, Any]:
    return {"diff": "".join(difflib.unified_diff([old], [new], "a/double.sh", "b/double.sh"))}


class ScoreTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="darn-score-test-"))
        self.addCleanup(shutil.rmtree, self.root)
        self.lines = ""

    def write(self, path: str, text: str) -> Path:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def add(self, name: str, *patches: dict[str, Any], seconds: float = 1, **judge: Any) -> None:
        self.write(f"projects/{name}/double.sh", BUGGY)
        self.write(f"held-out/{name}/known-good/double.sh", RIGHT)
        self.write(f"held-out/{name}/cases/1.in", "3\n")
        self.write(f"held-out/{name}/cases/1.out", "6\n")
        self.write(f"held-out/{name}/judge.json", json.dumps({**JUDGE, **judge}))
        self.lines += json.dumps({
            "path": name, "status": "fixed" if patches else "unfixed", "patches": patches,
            "stats": {"seconds": seconds, "first_patch_seconds": seconds / 2}}) + "\n"

    def score(self, *arguments: object, status: int = 0) -> str:
        results = self.write("results.jsonl", self.lines)
        ended = run("score.py", self.root, "--score", results, "--inputs", 9, "--list", *arguments)
        self.assertEqual(ended.returncode, status, ended.stderr)
        return ended.stdout + ended.stderr

    def test_only_the_top_patch_counts(self) -> None:
        self.add("first", patch(RIGHT), patch("echo 4\n"))
        self.add("second", patch("echo 4\n"), patch(RIGHT))
        output = self.score()
        self.assertRegex(output, "first +right")
        self.assertRegex(output, "second +wrong.*fails held-out case 1")

    def test_each_kind_of_wrong_patch_is_caught(self) -> None:
        self.add("overfit", patch("read x; echo $((x < 7 ? x * 2 : 0))\n"))
        self.add("stale", patch(RIGHT, old="something else\n"))
        self.add("unbuildable", patch(RIGHT), build=["false"])
        self.add("tested", patch(RIGHT), test=["false"])
        self.add("status", patch("echo 6; exit 1\n"))
        self.add("hang", patch("echo 6; sleep 600\n"))
        output = self.score()
        self.assertRegex(output, r"overfit +wrong.*known-good version on '7\\n'")
        self.assertRegex(output, "stale +wrong.*does not apply")
        self.assertRegex(output, "unbuildable +wrong.*does not build")
        self.assertRegex(output, "tested +wrong.*fails the held-out test")
        self.assertRegex(output, "status +wrong.*case 1")
        self.assertRegex(output, "hang +wrong.*case 1")

    def test_a_judge_can_ignore_prompts_and_statuses(self) -> None:
        chatty = patch("read x; echo Twice that is $((x * 2)); exit 1\n")
        self.add("lenient", chatty, extract=r"(\d+)", any_status=True)
        self.assertRegex(self.score(), "lenient +right")

    def test_totals_are_by_group_and_times_over_repaired_projects(self) -> None:
        self.add("a-1", patch(RIGHT), seconds=1)
        self.add("a-2", patch("echo 4\n"), seconds=3)
        self.add("b-1", seconds=10)
        output = self.score()
        self.assertRegex(output, r"\na +2 +2 +1 +1.00 s +2.00 s")
        self.assertRegex(output, r"\nb +1 +0 +0 +- +-")
        self.assertRegex(output, r"\ntotal +3 +2 +1 +1.00 s +2.00 s")

    def test_each_label_has_its_precision(self) -> None:
        strong = {"evidence": {"label": "strong"}, "changes_when": "x > 0"}
        self.add("a-1", {**patch(RIGHT), **strong})
        self.add("a-2", {**patch("echo 4\n"), **strong})
        self.add("a-3", {**patch(RIGHT), "evidence": {"label": "weak"}})
        self.assertIn("strong evidence: 1 of 2 are right\nWith weak evidence: 1 of 1 are right\n"
                      "With a changes_when: 2\n", self.score())

    def test_a_project_with_no_result_is_not_hidden(self) -> None:
        self.add("lost", patch(RIGHT))
        self.lines = self.lines[:20]
        self.assertRegex(self.score(status=1), "lost +missing")

    def test_a_broken_judge_is_no_verdict(self) -> None:
        self.add("typo", patch(RIGHT), generater=[])
        self.add("silent", patch(RIGHT), generator=["true"])
        self.assertIn("generater", self.score("--filter", "typo", status=2))
        self.assertIn("no generated input", self.score("--filter", "silent", status=2))

    def test_darn_gets_the_flags_and_the_same_sample_each_time(self) -> None:
        for number in range(6):
            self.add(f"p-{number}", patch(RIGHT))
        self.write("lines", self.lines)
        darn = self.write("darn", '#!/bin/sh\ncd "${0%/*}"; echo "$@" >>calls; cat lines\n')
        darn.chmod(0o755)
        for _ in range(2):
            ended = run("score.py", self.root, "--darn", darn, "--budget", 0.5, "--sample", 2,
                        "--inputs", 3, "--results", self.root / "kept")
            self.assertRegex(ended.stdout, "total +2 +2 +2")
        first, second = (self.root / "calls").read_text().splitlines()
        self.assertRegex(first, r"^batch --budget 0.5 \S+/p-\d \S+/p-\d$")
        self.assertEqual(first, second)
        self.assertEqual((self.root / "kept").read_text().count(self.lines), 1)

    def test_our_subjects_are_buggy_and_their_fixes_right(self) -> None:
        laid_out = run("lay_out.py", BENCH / "subjects", self.root)
        self.assertEqual(laid_out.returncode, 0, laid_out.stderr)
        verified = run("score.py", self.root, "--verify", "--inputs", 10)
        self.assertEqual(verified.returncode, 0, verified.stdout + verified.stderr)


if __name__ == "__main__":
    unittest.main()
