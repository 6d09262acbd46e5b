#!/usr/bin/env python3
"""Lays out our own subjects as a set for score.py.

A subject is a folder with these files:

    main.c         the buggy program; or main.py, or main.js
    fix.diff       what makes it the known-good version, whose outputs the cases then expect
    inputs.py      CASES, the inputs of the given cases; and generate(random), one valid input
    relations.yml  for relations.py, and optional
"""

import argparse
import json
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

from scoring import ScoringError
from scoring.process import run

# How each kind of program is built, and how it is run.
PROGRAMS: dict[str, tuple[list[str], list[str]]] = {
    "main.c": (["cc", "-w", "main.c", "-o", "subject", "-lm"], ["./subject"]),
    "main.py": ([], [sys.executable, "main.py"]),
    "main.js": ([], ["node", "main.js"]),
}
SECONDS = 60.0


def output_of(command: list[str], folder: Path, stdin: bytes = b"") -> bytes:
    outcome = run(command, folder, SECONDS, stdin)
    if outcome.status != 0:
        raise ScoringError(f"{command[0]} failed: {outcome.last_words()}")
    return outcome.stdout


def lay_out(subject: Path, project: Path, held_out: Path) -> None:
    for folder in (project, held_out):
        shutil.rmtree(folder, ignore_errors=True)
    (project / "cases").mkdir(parents=True)
    (held_out / "known-good").mkdir(parents=True)
    main = next((name for name in PROGRAMS if (subject / name).exists()), "main.c")
    build, command = PROGRAMS[main]
    shutil.copy(subject / main, project)
    (project / "darn.yml").write_text(f"subject:\n  program: {main}\ncases: cases\n")
    if (subject / "relations.yml").exists():
        shutil.copy(subject / "relations.yml", held_out)

    with tempfile.TemporaryDirectory(prefix="darn-subject-") as scratch:
        good = Path(scratch)
        shutil.copy(subject / main, good)
        output_of(["git", "apply"], good, (subject / "fix.diff").read_bytes())
        if build:
            output_of(build, good)
        shutil.copy(good / main, held_out / "known-good")
        for number, text in enumerate(runpy.run_path(str(subject / "inputs.py"))["CASES"], 1):
            stdin = f"{text}\n".encode()
            (project / f"cases/{number}.in").write_bytes(stdin)
            (project / f"cases/{number}.out").write_bytes(output_of(command, good, stdin))

    generator = [sys.executable, str(Path(__file__).resolve().with_name("generate.py")),
                 str(subject / "inputs.py"), "{seed}", "{count}"]
    judge = {"build": build, "run": command, "cases": ["cases"],
             "known_good": "{held_out}/known-good", "generator": generator}
    (held_out / "judge.json").write_text(json.dumps(judge, indent=2) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subjects", type=Path, help="the folder of subjects")
    parser.add_argument("set", type=Path, help="where to write projects/ and held-out/")
    options = parser.parse_args()
    for subject in sorted(path for path in options.subjects.resolve().iterdir() if path.is_dir()):
        try:
            lay_out(subject, options.set / "projects" / subject.name,
                    options.set / "held-out" / subject.name)
        except (ScoringError, OSError) as error:
            print(f"lay_out.py: {subject.name}: {error}", file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
