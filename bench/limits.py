"""Measures darn on inputs of a usual size and of ten times that, and on inputs past each limit."""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple

MIB = 1 << 20
# So that a darn which has lost a limit does not take the machine with it.
BOUNDS = ["prlimit", f"--data={3 << 30}", "timeout", "--foreground", "--signal=KILL", "60"]

FUNCTIONS = {
    "c": "int f{0}(int a) {{\n    int total = a;\n    total += {0};\n    return total;\n}}\n",
    "js": "function f{0}(a) {{\n  let total = a;\n  total += {0};\n  return total;\n}}\n",
    "py": "def f{0}(a):\n    total = a\n    total += {0}\n    return total\n\n",
}
MAINS = {
    "c": '#include <stdio.h>\nint main(void) {{\n    int a = getchar();\n'
         '    printf("%d\\n", f1(a) - {0});\n}}\n',
    "js": "const a = require('fs').readFileSync(0)[0];\nconsole.log(f1(a) - {0});\n",
    "py": "a = ord(input())\nprint(f1(a) - {0})\n",
}


class Job(NamedTuple):
    """The arguments of darn, and the files that it works on. That named "stdin" is its input."""
    arguments: list[str]
    files: dict[str, str]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    said: str


def program(language: str, functions: str, operand: str = "1") -> Job:
    name = f"main.{language}"
    return Job(["fix", name, "--cases", "cases", "--first", "--jobs", "1"],
               {name: functions + MAINS[language].format(operand),
                "cases/1.in": "a\n", "cases/1.out": "99\n", "cases/2.in": "b\n",
                "cases/2.out": "100\n"})


def source(language: str) -> Callable[[int], Job]:
    return lambda lines: program(
        language, "".join(map(FUNCTIONS[language].format, range(lines // 5))))


def nested(language: str, depth: int) -> Job:
    return program(language, FUNCTIONS[language].format(1), "(" * depth + "1" + ")" * depth)


def matching(grammar: str, text: str = "a", constraint: str = "true") -> Job:
    return Job(["inputs", "match", "--grammar", grammar if grammar == "json" else "g.bnf",
                "--constraint", "c.isla"],
               {"g.bnf": grammar, "c.isla": constraint, "stdin": json.dumps(text) + "\n"})


def rules(count: int) -> Job:
    """Each rule uses the one before, which is the slower order to analyse."""
    chain = "".join(f'<r{i}> ::= "(" <r{i - 1}> ")" | <r{i - 1}> "," <r{i // 2}>\n'
                    for i in range(1, count))
    return matching(f'<start> ::= "a" | <r{count - 1}>\n<r0> ::= "0"\n{chain}')


def words(count: int) -> Job:
    return matching("<start> ::= " + " | ".join(f'"word{i}"' for i in range(count)), "word7")


def json_input(size: int) -> Job:
    return matching("json", json.dumps([{"id": 12345, "name": "a name"}] * (size // 33)))


def examples(count: int) -> Job:
    listed = "".join(f"    - '{i} {i + 1}'\n" for i in range(count))
    return Job(["inputs", "grammar"], {"darn.yml": f"inputs:\n  examples:\n{listed}"})


def checking(files: dict[str, str], *patches: str) -> Job:
    return Job(["check", "--command", "cat", "--cases", "cases", "--no-vetting", *patches],
               {"cases/1.in": "1\n", "cases/1.out": "1\n", **files})


def case_lines(count: int) -> Job:
    text = "".join(f"{i}\r\n" for i in range(count))
    return checking({"cases/2.in": text, "cases/2.out": text})


def patch(count: int) -> Job:
    names = [f"data/{i}.txt" for i in range(count)]
    diff = "".join(f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old\n+new\n" for name in names)
    return checking({"p.diff": diff, **dict.fromkeys(names, "old\n")}, "p.diff")


def editing(content: str) -> Job:
    start, stop, end = (json.dumps({"jsonrpc": "2.0", "params": {}, **message})
                        for message in [{"method": "initialize", "id": "1"},
                                        {"method": "shutdown", "id": "2"}, {"method": "exit"}])
    return Job(["lsp"], {"stdin": "".join(f"Content-Length: {len(message)}\r\n\r\n{message}"
                                          for message in [start, content, stop, end])})


def document(size: int) -> Job:
    opened = {"uri": "file:///notes.txt", "version": 1, "text": "a line of text\n" * (size // 16)}
    return editing(json.dumps({"jsonrpc": "2.0", "method": "textDocument/didOpen",
                               "params": {"textDocument": opened}}))


def aliases() -> Job:
    levels = "".join(f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 30))
    return Job(["check"], {"darn.yml": f"a0: &a0 x\n{levels}"})


GROWTH: list[tuple[str, int, Callable[[int], Job]]] = [
    ("C source, lines", 5000, source("c")),
    ("JavaScript source, lines", 5000, source("js")),
    ("Python source, lines", 5000, source("py")),
    ("Nesting in source, levels", 20, lambda depth: nested("js", depth)),
    ("Grammar, rules", 450, rules),
    ("Grammar, alternatives", 5000, words),
    ("JSON input, bytes", 100_000, json_input),
    ("darn.yml, examples", 3000, examples),
    ("Case, lines", 100_000, case_lines),
    ("Patch, files", 500, patch),
    ("LSP message, bytes", 3_000_000, document),
]

EXCESS: list[tuple[str, Callable[[], Job]]] = [
    ("Source size", lambda: source("js")(1_400_000)),
    ("Nesting in source", lambda: nested("js", 100_000)),
    ("Grammar file", lambda: words(400_000)),
    ("Grammar rules", lambda: matching('<start> ::= "a"' + "+" * (3 * MIB))),
    ("Grammar ranges", lambda: matching("<start> ::= " + " | ".join(['"!".."Ѐ"'] * 300_000))),
    ("Grammar text", lambda: matching('<start> ::= "a" | "' + "b" * (3 * MIB) + '"')),
    ("Grammar brackets", lambda: matching("<start> ::= " + "(" * MIB)),
    ("Ambiguity", lambda: matching('<e> ::= <e> "+" <e> | "1"', "1" + "+1" * 100_000)),
    ("Input length", lambda: json_input(2 * MIB)),
    ("ISLa file", lambda: matching("json", constraint="(" * (60 * MIB))),
    ("ISLa nesting", lambda: matching("json", constraint="(" * MIB)),
    ("YAML aliases", aliases),
    ("YAML nesting", lambda: Job(["check"], {"darn.yml": "[" * (MIB - 1)})),
    ("LSP message size", lambda: document(100 * MIB)),
    ("LSP message values", lambda: editing("[" + "{}," * (10 * MIB) + "{}]")),
    ("LSP message nesting", lambda: editing("[" * (30 * MIB))),
]


def lay_out(make: Callable[[], Job], folder: Path) -> None:
    job = make()
    for name, text in {"stdin": "", "arguments": json.dumps(job.arguments), **job.files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


def measure(darn: Path, make: Callable[[], Job]) -> Cost:
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as output:
        folder = Path(name)
        # A child starts with the peak memory of its parent, so this process holds no large text.
        writer = multiprocessing.get_context("fork").Process(target=lay_out, args=(make, folder))
        writer.start()
        writer.join()
        arguments = json.loads((folder / "arguments").read_text())
        with (folder / "stdin").open() as stdin:
            child = subprocess.Popen([*BOUNDS, str(darn), *arguments], cwd=folder, stdin=stdin,
                                     stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        said = re.search(r'(?:error:? +|"message": ?")(.{,110})',
                         output.read().decode(errors="replace"))
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, child.returncode,
                said.group(1).split('"}')[0] if said else "")


def show(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--darn", type=Path, required=True)
    parser.add_argument("--only", default="", help="only the rows whose names hold this text")
    options = parser.parse_args()
    darn = options.darn.resolve()
    print("| Input | Usual size | Cost | At ten times the size |\n|---|---|---|---|")
    for name, size, make in GROWTH:
        if options.only in name:
            costs = [measure(darn, lambda: make(size * factor)) for factor in (1, 10)]
            shown = [show(cost) if cost.status == 0 else f"status {cost.status} {cost.said}"
                     for cost in costs]
            print(f"| {name} | {size:,} | {' | '.join(shown)} |", flush=True)
    print("\n| Limit | Cost | Status | Message |\n|---|---|---|---|")
    for name, excess in EXCESS:
        if options.only in name:
            cost = measure(darn, excess)
            print(f"| {name} | {show(cost)} | {cost.status} | {cost.said} |", flush=True)


if __name__ == "__main__":
    main()
