"""Prints the outcome of MODULE:FUNCTION, from the current folder, on each JSON string of stdin."""

import importlib
import json
import sys


def main() -> None:
    module, name = sys.argv[1].split(":")
    sys.path[0] = ""
    function = getattr(importlib.import_module(module), name)
    for line in sys.stdin:
        try:
            outcome = ["returns", repr(function(json.loads(line)))]
        except Exception as error:
            outcome = ["raises", type(error).__name__]
        print(json.dumps(outcome))


if __name__ == "__main__":
    main()
