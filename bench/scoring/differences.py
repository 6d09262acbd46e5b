"""Lists where two results of one darn command differ."""

import json
import re
from dataclasses import dataclass
from typing import Any, Iterator

from .runs import Record

# The members that hold a time or an amount of memory.
MEASURED = re.compile(r"(^|_)(seconds|kilobytes)$")
ABSENT = "(absent)"


@dataclass(frozen=True)
class Difference:
    place: str  # a JSON pointer, or "exit status"
    old: str  # as JSON, or ABSENT
    new: str


def differences(old: Record, new: Record) -> Iterator[Difference]:
    yield from _compare("exit status", old.status, new.status)
    yield from _compare("", old.output, new.output)


def _compare(place: str, old: Any, new: Any) -> Iterator[Difference]:
    if isinstance(old, (dict, list)) and type(old) is type(new):
        olds, news = _members(old), _members(new)
        for key in {**olds, **news}:
            if key not in olds or key not in news:
                yield Difference(f"{place}/{key}", _shown(olds, key), _shown(news, key))
            elif not MEASURED.search(key):
                yield from _compare(f"{place}/{key}", olds[key], news[key])
    elif _text(old) != _text(new):  # as text, since to Python true equals 1
        yield Difference(place or "/", _text(old), _text(new))


def _members(value: dict[str, Any] | list[Any]) -> dict[str, Any]:
    return value if isinstance(value, dict) else {str(at): item for at, item in enumerate(value)}


def _shown(members: dict[str, Any], key: str) -> str:
    return _text(members[key]) if key in members else ABSENT


def _text(value: Any) -> str:
    return json.dumps(value)


def _results(record: Record) -> list[dict[str, Any]]:
    lines = record.output if isinstance(record.output, list) else [record.output]
    return [line for line in lines if isinstance(line, dict)]


def repairs(record: Record) -> int:
    """A batch may have several."""
    return sum(result.get("status") == "fixed" for result in _results(record))


def is_cut_short(record: Record) -> bool:
    """Whether the result depends on the speed of the machine, or there is none."""
    return record.status is None or any(result.get("cut_short") for result in _results(record))
