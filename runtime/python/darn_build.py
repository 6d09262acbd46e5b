"""Compiles files: darn_build.py PRODUCT FILE...

A syntax error in an alternative is reported with that alternative's name, and the file is compiled
again without it, so that one run finds them all.
"""

from __future__ import annotations

import marshal
import sys
import warnings
from types import CodeType

BLAME, END = b"#darn-site:", b"#darn-end"


def blank_alternative(lines: list[bytes], line: int) -> bool:
    """Blames and blanks the alternative that holds a line, counted from 0, if one does."""
    start = min(line, len(lines) - 1)
    while start >= 0 and not lines[start].startswith(BLAME):
        if lines[start].startswith(END) and start < line:
            return False
        start -= 1
    if start < 0:
        return False
    print(lines[start][1:].decode().strip(), file=sys.stderr)
    end = lines.index(END, start)
    first = lines[start + 1]
    lines[start:end + 1] = [first[:len(first) - len(first.lstrip())] + b"None"]
    return True


def compile_file(path: str, product: dict[bytes, CodeType]) -> bool:
    with open(path, "rb") as file:
        source = file.read()
    lines = source.splitlines()
    is_sound = True
    while True:
        try:
            code = compile(source if is_sound else b"\n".join(lines), path, "exec",
                           dont_inherit=True)
            product[source] = code
            return is_sound
        except SyntaxError as error:
            is_sound = False
            if not blank_alternative(lines, (error.lineno or 0) - 1):
                sys.excepthook(type(error), error.with_traceback(None), None)
                return False
        except (ValueError, RecursionError, MemoryError) as error:
            print("%s: %r" % (path, error), file=sys.stderr)
            return False


def main(product_path: str, *paths: str) -> int:
    warnings.simplefilter("ignore")
    product: dict[bytes, CodeType] = {}
    is_sound = all([compile_file(path, product) for path in paths])
    with open(product_path, "wb") as file:
        file.write(marshal.dumps(product))
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
