"""A pytest plugin that appends [verdict, test] lines to $TEST_REPORT."""

import json
import os

import pytest

REPORT = os.environ["TEST_REPORT"]


def write(report: "pytest.TestReport | pytest.CollectReport") -> None:
    if "PYTEST_XDIST_WORKER" not in os.environ:
        with open(REPORT, "a", encoding="utf-8") as file:
            print(json.dumps([report.outcome, report.nodeid]), file=file)


def pytest_runtest_logreport(report: "pytest.TestReport") -> None:
    if report.when == "call" or not report.passed:
        write(report)


def pytest_collectreport(report: "pytest.CollectReport") -> None:
    if report.failed:
        write(report)
