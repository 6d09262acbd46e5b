"""JavaScript and TypeScript packages: the package manager of their lock file, and `npm test`."""

import hashlib
import json
import os
import shutil
from pathlib import Path

from .toolchain import REPORTERS, TestRun, Toolchain

JEST_VERDICTS = {"passed": "passed", "failed": "failed"}


class Node(Toolchain):
    name = "node"

    def scripts(self) -> dict[str, str]:
        scripts: dict[str, str] = json.loads(self.text("package.json") or "{}").get("scripts", {})
        return scripts

    def applies(self) -> bool:
        return "test" in self.scripts()

    def install(self, date: str) -> None:
        """Copies the packages of another checkout in the store that needed the same."""
        manifest = json.loads(self.text("package.json"))
        lock = "".join(map(self.text, ("pnpm-lock.yaml", "package-lock.json", "yarn.lock")))
        needs = [lock or date, manifest.get("dependencies"), manifest.get("devDependencies")]
        mark = f"node_modules/.for-{hashlib.sha256(json.dumps(needs).encode()).hexdigest()}"
        for other in self.root.parent.parent.glob(f"*/*/{mark}"):
            return self.must("cp", "-a", str(other.parent), ".")
        self.install_afresh(date)
        (self.root / mark).touch()

    def install_afresh(self, date: str) -> None:
        npm = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"]
        if self.has("pnpm-lock.yaml"):
            self.must("corepack", "pnpm", "install", "--frozen-lockfile", "--ignore-scripts",
                      "--package-import-method=copy")
        elif self.has("package-lock.json"):
            self.must("npm", "ci", *npm)
        elif self.has("yarn.lock"):
            self.must("corepack", "yarn", "install", "--frozen-lockfile", "--ignore-scripts")
        else:
            self.must("npm", "install", "--no-package-lock", f"--before={date}", *npm)

    def run_tests(self, reports: Path) -> TestRun:
        for reporter in REPORTERS.glob("*.cjs"):
            shutil.copy(reporter, reports)
        options = [f"--require={reports}/preload.cjs"]
        # A second reporter would need a destination for each.
        if not any("--test-reporter" in script for script in self.scripts().values()):
            options.append(f"--test-reporter={reports}/node_test.cjs")
        tests = self.start_run(["npm", "test"], {"NODE_OPTIONS": " ".join(options),
                                                 "TEST_REPORTS": str(reports)})
        for report in sorted(reports.glob("*.jsonl")):
            for line in report.read_text().split("\n")[:-1]:
                self.add(tests, *json.loads(line))
        for report in sorted(reports.glob("*.json")):
            for file in json.loads(report.read_text())["testResults"]:
                if file["status"] == "failed" and not file["assertionResults"]:
                    self.add(tests, "failed", file["name"])
                for test in file["assertionResults"]:
                    self.add(tests, JEST_VERDICTS.get(test["status"], "skipped"), file["name"],
                             *filter(None, test["ancestorTitles"]), test["title"])
        return tests

    def add(self, tests: TestRun, verdict: str, file: str, *titles: str) -> None:
        place = os.path.relpath(self.root / file.removeprefix("file://"), self.root)
        tests.add(verdict, " > ".join([place, *(title for title in titles if title != file)]))


class BuiltNode(Node):
    """For tests that load what `npm run build` makes."""

    name = "node-built"

    def applies(self) -> bool:
        return super().applies() and "build" in self.scripts()

    def build(self) -> None:
        self.must("npm", "run", "build")
