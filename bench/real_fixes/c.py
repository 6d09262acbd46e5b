"""C projects: CMake or Meson in build/, or make in the tree."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from . import Unfit
from .history import git
from .toolchain import TestRun, Toolchain

# As in BUILD_TESTING, FOO_ENABLE_TESTS or WITH_TESTS, but not FOO_DISABLE_TESTS.
TEST_OPTION = re.compile(r"(?i)(?!.*(disable|without|skip|no_))(\w*_)?test(s|ing)?")
# gcc quotes the line, which tells it from a compiler that is being tested.
COMPILE_ERROR = re.compile(rb"error: .*\n +\d+ \| |undefined reference")


class CMake(Toolchain):
    name = "cmake"

    def applies(self) -> bool:
        return self.has("CMakeLists.txt")

    def install(self, date: str) -> None:
        self.must("cmake", "-S", ".", "-B", "build")
        options = re.findall(r"^(\w+):BOOL=(?:OFF|FALSE|NO|0)$", self.text("build/CMakeCache.txt"),
                             re.M | re.I)
        self.must("cmake", "build", *(f"-D{name}=ON" for name in options
                                      if TEST_OPTION.fullmatch(name)))

    def clean(self) -> None:
        self.must("cmake", "--build", "build", "--target", "clean")

    def build(self) -> None:
        self.must("cmake", "--build", "build")

    def run_tests(self, reports: Path) -> TestRun:
        report = reports / "tests.xml"
        tests = self.start_run(["ctest", "--test-dir", "build", "--no-tests=error",
                                "--output-junit", str(report)])
        for test in ElementTree.parse(report).iter("testcase") if report.exists() else []:
            verdicts = {"run": "passed", "fail": "failed"}
            tests.add(verdicts.get(test.attrib["status"], "skipped"), test.attrib["name"])
        return tests


class Meson(Toolchain):
    name = "meson"

    def applies(self) -> bool:
        return self.has("meson.build")

    def install(self, date: str) -> None:
        self.must("meson", "setup", "--wrap-mode=nodownload", "build")
        options = json.loads(self.text("build/meson-info/intro-buildoptions.json"))
        for option in options:
            if TEST_OPTION.fullmatch(option["name"]) and option["value"] in (False, "disabled"):
                value = "true" if option["type"] == "boolean" else "enabled"
                self.must("meson", "configure", "build", f"-D{option['name']}={value}")

    def clean(self) -> None:
        self.must("meson", "compile", "-C", "build", "--clean")

    def build(self) -> None:
        self.must("meson", "compile", "-C", "build")

    def run_tests(self, reports: Path) -> TestRun:
        log = "build/meson-logs/testlog.json"
        (self.root / log).unlink(missing_ok=True)
        tests = self.start_run(["meson", "test", "-C", "build"])
        for test in map(json.loads, self.text(log).splitlines()):
            verdicts = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}
            tests.add(verdicts.get(test["result"], "failed"), test["name"])
        if not tests.has_names():
            raise Unfit("Meson ran no test")
        return tests


class Make(Toolchain):
    name = "make"

    def applies(self) -> bool:
        return self.has("Makefile", "makefile", "GNUmakefile")

    def install(self, date: str) -> None:
        pass

    def build(self) -> None:
        # Handwritten Makefiles seldom know which headers a file includes.
        git(self.root, "clean", "-q", "-x", "-f", "-d")

    def target(self) -> str:
        rules = "".join(map(self.text, ("Makefile", "makefile", "GNUmakefile")))
        for target in ("check", "test", "tests"):
            if re.search(rf"^([\w-]+ )*{target}( [\w-]+)* *:(?!=)", rules, re.M):
                return target
        raise Unfit("the Makefile has no target for tests")

    def run_tests(self, reports: Path) -> TestRun:
        outcome = self.attempt_tests(["make", self.target()])
        if COMPILE_ERROR.search(outcome.stderr):
            raise Unfit(f"it does not compile: {outcome.last_words()}")
        return TestRun(outcome.status, outcome.last_words())


class Configure(Make):
    name = "configure"

    def applies(self) -> bool:
        return self.has("configure", "configure.sh")

    def install(self, date: str) -> None:
        self.must("./configure" if self.has("configure") else "./configure.sh")

    def clean(self) -> None:
        self.must("make", "clean")

    def build(self) -> None:
        self.must("make")


class Autotools(Configure):
    name = "autotools"

    def applies(self) -> bool:
        return self.has("configure.ac")

    def install(self, date: str) -> None:
        self.must("autoreconf", "--install", "--force")
        super().install(date)
