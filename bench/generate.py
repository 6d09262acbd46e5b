#!/usr/bin/env python3
"""Prints valid inputs for a subject, one JSON string a line."""

import argparse
import json
import runpy
from random import Random


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", help="the subject's inputs.py")
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    generate = runpy.run_path(options.inputs)["generate"]
    random = Random(options.seed)
    for _ in range(options.count):
        print(json.dumps(generate(random) + "\n"))


if __name__ == "__main__":
    main()
