#!/usr/bin/env python3
"""Tests of explain.py. The path of darn is the one argument."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from explain import Rates, rates_of
from explaining.subject import Subject, make_validation

HERE = Path(__file__).resolve().parent
SUBJECTS = HERE / "explanations"


class ExplainTest(unittest.TestCase):
    darn = ""

    def test_rates(self) -> None:
        said = [True, True, True, True, False, False]
        truth = [True, False, False, False, True, False]
        self.assertEqual(rates_of(said, truth), Rates(0.25, 0.5))

    def test_validation_inputs_are_labelled_by_running_both_versions(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            validation = make_validation(Subject(SUBJECTS / "postage", Path(scratch)), 6)
        self.assertEqual(len(set(validation.differing + validation.same)), 12)
        for text in validation.differing + validation.same:
            zone, grams = text.split()
            self.assertEqual(zone != "home" and 500 < int(grams) <= 2000,
                             text in validation.differing, text)

    def test_a_subject_is_scored(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(SUBJECTS / "query", Path(scratch, "query"))
            done = subprocess.run([sys.executable, "-B", str(HERE / "explain.py"), scratch,
                                   "--darn", self.darn, "--seeds", "1", "--inputs", "10"],
                                  capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"query +100.0 / 100.0 +100.0 / 100.0")


if __name__ == "__main__":
    ExplainTest.darn = sys.argv.pop(1)
    unittest.main()
