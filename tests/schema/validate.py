"""Usage: validate.py SCHEMA FILE...

Prints a line for each YAML file: `ok`, or what the schema objects to.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

# Debian's packages of these come without type information.
jsonschema = import_module("jsonschema")
yaml = import_module("yaml")


def main() -> None:
    schema = json.loads(Path(sys.argv[1]).read_bytes())
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for name in sys.argv[2:]:
        document = yaml.safe_load(Path(name).read_bytes())
        error = next(validator.iter_errors(document), None)
        print(error.message if error else "ok")


if __name__ == "__main__":
    main()
