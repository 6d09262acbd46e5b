"""Finds a constructor call that rebuilds an object, or most of it.

It tries the calls by which the test made objects of that class, and the fields that are named like
the constructor's parameters.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import inspect
from types import FunctionType
from typing import Any, Iterator, NamedTuple

from darn_encode import REPLY, VOLATILE, Encoder, text_of, to_json
from darn_layout import CONTENT, Instance, Shape, definer, layout_of
from darn_names import find, members

MOST_NOTED = 6  # calls of one class's constructor, the latest


class Arguments(NamedTuple):
    given: list[Any]
    named: dict[str, Any]

    def shape(self) -> Shape:
        return Shape("map", "", {"arguments": Shape("list", "", self.given),
                                 "keywords": Shape("map", "", self.named)})


NOTED: dict[type, collections.deque[Arguments]] = {}


def classes_in(form: Any) -> Iterator[Any]:
    if type(form) is dict and form.get("$kind") == "object" and ":" in form["class"]:
        yield find(*form["class"].split(":")[-2:])
    for item in form.values() if type(form) is dict else form if type(form) is list else ():
        yield from classes_in(item)


def noter_for(usual: Any) -> Any:
    @functools.wraps(usual)
    def note(value: Any, /, *given: Any, **named: Any) -> Any:
        kind = type(value)
        if kind in NOTED and members(definer(kind, "__init__"))["__init__"] is note:
            NOTED[kind].append(Arguments(list(given), named))
        return usual(value, *given, **named)

    return note


@contextlib.contextmanager
def noting(call: Any) -> Iterator[None]:
    """While a test runs, notes how it makes objects of the classes that a call has."""
    NOTED.update({kind: collections.deque(maxlen=MOST_NOTED) for kind in classes_in(call)
                  if issubclass(type(kind), type) and type(layout_of(kind)) is Instance})
    homes = {definer(kind, "__init__") for kind in NOTED}
    usual = {home: members(home)["__init__"] for home in homes
             if type(members(home)["__init__"]) is FunctionType}
    for home, function in usual.items():
        type.__setattr__(home, "__init__", noter_for(function))
    try:
        yield
    finally:
        NOTED.clear()
        for home, function in usual.items():
            type.__setattr__(home, "__init__", function)


def field_for(parameter: str, fields: dict[str, Any]) -> str:
    names = [parameter, "_" + parameter] + [
        name for name in fields if name.endswith("__" + parameter)]
    return next((name for name in names if name in fields), "")


def from_fields(kind: type, fields: dict[str, Any], takes_optional: bool) -> Arguments:
    """A container's items are for a parameter that no field is named after."""
    arguments = Arguments([], {})
    for parameter in inspect.signature(kind).parameters.values():
        name = field_for(parameter.name, fields)
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if parameter.default is not parameter.empty:
            if name and takes_optional and text_of(fields[name]) != text_of(parameter.default):
                arguments.named[parameter.name] = fields[name]
        elif parameter.kind is parameter.KEYWORD_ONLY:
            arguments.named[parameter.name] = fields[name]
        else:
            arguments.given.append(fields[name or CONTENT])
    return arguments


def candidates(value: Any, fields: dict[str, Any], noted: list[Arguments]) -> list[Arguments]:
    """Each once, without those that need the object itself or a temporary file."""
    found = noted[::-1]
    for takes_optional in (False, True):
        with contextlib.suppress(KeyError, TypeError, ValueError):
            found.append(from_fields(type(value), fields, takes_optional))
    distinct: dict[str, Arguments] = {}
    for arguments in found:
        encoder = Encoder()
        text = to_json(encoder.encode({"": arguments.shape()}, REPLY))
        if id(value) not in encoder.seen and not any(
                node.kind == "opaque" and node.content.get("why") == VOLATILE
                for node in encoder.nodes):
            distinct.setdefault(text, arguments)
    return list(distinct.values())


def left_to_set(value: Any, layout: Instance, made: Any) -> dict[str, Any] | None:
    """The fields in which `made` differs. None if to set them would not do."""
    wanted, has = layout.fields(value), layout.fields(made)
    if type(made) is not layout.kind or has.keys() - wanted.keys() or (
            layout.has_content
            and text_of(layout.content(made, "")) != text_of(layout.content(value, ""))):
        return None
    return {name: item for name, item in wanted.items() if name not in has or (
        has[name] is not item and text_of(has[name]) != text_of(item))}


def construction_of(value: Any, layout: Instance, noted: list[Arguments]) -> dict[str, Any] | None:
    """The arguments as "$new", and the fields that then still differ."""
    fields = layout.fields(value)
    if layout.has_content:
        content = layout.content(value, "")
        fields[CONTENT] = dict(content.content) if content.name else content.content
    best, least = None, 3 * len(fields) + 1
    for arguments in candidates(value, fields, noted):
        with contextlib.suppress(Exception):
            left = left_to_set(value, layout, layout.kind(*arguments.given, **arguments.named))
            size = 3 * len(left or ()) + len(arguments.given) + len(arguments.named)
            if left is not None and (size < least or not (left or best)):
                best, least = {"$new": arguments.shape(), **left}, size
    return best
