"""`python -m unittest`, which also writes [verdict, test] lines to $TEST_REPORT."""

import json
import os
import unittest


class Result(unittest.TextTestResult):
    started: list[unittest.TestCase] = []

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.started.append(test)


class Runner(unittest.TextTestRunner):
    resultclass = Result


if __name__ == "__main__":
    report = os.environ["TEST_REPORT"]
    result = unittest.main(module=None, testRunner=Runner, exit=False).result
    verdicts = [("passed", test) for test in Result.started]
    verdicts += [("skipped", test) for test, _ in result.skipped + result.expectedFailures]
    # A subtest has the test that it belongs to.
    verdicts += [("failed", getattr(test, "test_case", test))
                 for test, _ in result.failures + result.errors]
    verdicts += [("failed", test) for test in result.unexpectedSuccesses]
    with open(report, "w", encoding="utf-8") as file:
        for verdict, test in verdicts:
            print(json.dumps([verdict, test.id()]), file=file)
    raise SystemExit(not result.wasSuccessful())
