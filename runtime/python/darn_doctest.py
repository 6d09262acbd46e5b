"""The examples in docstrings and text files. The arguments are those of `python -m doctest`."""

from __future__ import annotations

import argparse
import doctest
import importlib
import re
import unittest
from typing import Callable

from darn_journal import Journal
from darn_project import import_path
from darn_tests import Selection
from darn_unittest import Collection, Server, flatten
from darn_worker import Trial

MAIN = "doctest"


def suite_of(path: str, options: list[str]) -> unittest.TestSuite:
    def flags(names: list[str]) -> int:
        return sum({vars(doctest)["OPTIONFLAGS_BYNAME"].get(name, 0) for name in names})

    if not path.endswith(".py"):
        return doctest.DocFileSuite(path, module_relative=False, optionflags=flags(options),
                                    globs={"__name__": "__main__"})
    with open(path, encoding="latin-1") as file:
        own = re.findall(r"doctest\.([A-Z_]+)", file.read())  # as it gives them to testmod
    module = importlib.import_module(import_path(path))
    return doctest.DocTestSuite(module, optionflags=flags(options + own))


def collect(arguments: list[str], selection: Selection) -> Collection:
    parser = argparse.ArgumentParser("python -m doctest")
    parser.add_argument("-o", "--option", action="append", default=[])
    parser.add_argument("-v", "--verbose", "-f", "--fail-fast", action="store_true")
    parser.add_argument("files", nargs="+")
    parsed = parser.parse_args(arguments)
    collection = Collection(selection)
    for path in parsed.files:
        if selection.excludes_file(path):
            continue
        try:
            for test in flatten(suite_of(path, parsed.option)):
                collection.add("%s::%s" % (path, test.id()), test)
            collection.loaded.add(path)
        except (Exception, SystemExit) as error:
            collection.load_errors[path] = error
    return collection


def warm_up(empty_folder: str) -> None:
    """Importing this module has loaded all there is to load."""


def record(arguments: list[str], selection: Selection, journal: Journal) -> str:
    collect(arguments, selection).record(journal)
    return ""


def load(arguments: list[str], selection: Selection, serve: Callable[[Trial], None]) -> str:
    serve(Server(collect(arguments, selection)).run_trial)
    return ""
