"""Finds out how a call can be written as code: which constructor calls rebuild its objects, and by
which name its function is reached. Both are tried, and kept only if the call then does the same.

src/lang/python/write_call.c describes what this adds to a call.
"""

from __future__ import annotations

import contextlib
import inspect
from types import FunctionType
from typing import Any, Iterator

from darn_decode import Decoder
from darn_encode import REPLY, from_json, text_of, to_json
from darn_layout import CONTENT, Instance, Layout, Shape, definer
from darn_names import MISSING, find, members
from darn_replay import Replay, Replier, Unfit, Values
from darn_switch import SWITCH, OutOfSteps

MOST_CONSTRUCTED = 40


def field_for(parameter: str, fields: dict[str, Any]) -> str:
    names = [parameter, "_" + parameter] + [
        name for name in fields if name.endswith("__" + parameter)]
    return next((name for name in names if name in fields), "")


def arguments_for(kind: type, fields: dict[str, Any], takes_optional: bool) -> dict[str, Any]:
    """A parameter that no field is named after gets the first that is left."""
    parameters = [each for each in inspect.signature(kind).parameters.values()
                  if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    named = {each.name: field_for(each.name, fields) for each in parameters}
    others = (name for name in fields if name not in named.values())
    arguments, keywords = [], {}
    for parameter in parameters:
        name = named[parameter.name]
        if parameter.default is not parameter.empty:
            if name and takes_optional and text_of(fields[name]) != text_of(parameter.default):
                keywords[parameter.name] = fields[name]
        elif parameter.kind is parameter.KEYWORD_ONLY:
            keywords[parameter.name] = fields[name or next(others)]
        else:
            arguments.append(fields[name or next(others)])
    return {"arguments": arguments, "keywords": keywords}


def constructions(value: Any, layout: Instance) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each has the constructor's arguments and the fields that then still differ, and its size."""
    fields = layout.fields(value)
    if layout.has_content:
        plain = dict if layout.content(value, "").kind == "map" else layout.base
        fields = {CONTENT: plain(layout.items(value)), **fields}
    for takes_optional in (False, True):
        with contextlib.suppress(Exception):
            given = arguments_for(layout.kind, fields, takes_optional)
            made = layout.kind(*given["arguments"], **given["keywords"])
            has = layout.fields(made)
            if type(made) is not layout.kind or has.keys() - fields.keys() or (
                    layout.has_content and text_of(layout.items(made)) != text_of(
                        layout.items(value))):
                continue
            left = {name: item for name, item in fields.items() if name != CONTENT and (
                name not in has or text_of(has[name]) != text_of(item))}
            if left and len(left) == len(fields):
                continue
            new = Shape("map", "", {"arguments": Shape("list", "", given["arguments"]),
                                    "keywords": Shape("map", "", given["keywords"])})
            yield 2 * len(left) + len(given["keywords"]), {"$new": new, **left}


class Describer(Replier):
    first_number = 1 << 20  # its ids stand in one line with those of the reply

    def __init__(self, decoder: Decoder, tries: int) -> None:
        super().__init__(decoder)
        self.tries = tries

    def shape_of(self, value: Any, layout: Layout) -> Shape:
        shape = layout.take_apart(value)
        if (type(layout) is not Instance or shape.kind != "object" or self.tries <= 0
                or shape.name.startswith(("keywords:", "positions:", "local:"))):
            return shape
        self.tries -= 1
        best = min(constructions(value, layout), key=lambda each: each[0], default=None)
        return shape._replace(content=best[1]) if best else shape


def wrappers_of(callee: Any) -> list[Any]:
    """From the outermost decorator's result inwards."""
    chain = [callee]
    while len(chain) < 20 and hasattr(chain[-1], "__wrapped__"):
        chain.append(chain[-1].__wrapped__)
    return chain


def ways_to(function: Any, receiver: list[Any]) -> Iterator[tuple[dict[str, Any], Any]]:
    """Each way to reach the function, with what is then called."""
    owner, _, name = function.__qualname__.rpartition(".")
    if owner and name.startswith("__") and not name.endswith("__"):
        name = "_%s%s" % (owner.rpartition(".")[2].lstrip("_"), name)
    module = function.__globals__.get("__name__")
    if name == "<lambda>":
        name = next((key for key, value in function.__globals__.items()
                     if issubclass(type(value), FunctionType)
                     and function in wrappers_of(value)), name)
    held = find(module, "%s.%s" % (owner, name) if owner else name)
    kinds = [each if issubclass(type(each), type) else type(each) for each in receiver]
    is_inherited = any(members(definer(kind, name)).get(name) is held for kind in kinds)
    inner = (getattr(held, key, None) for key in ("fget", "fset", "fdel", "__func__", "func"))
    chains = [wrappers_of(each) for each in inner if each]
    chain = next((each for each in chains if function in each), wrappers_of(held))
    # The last wrapper is the hook, which the user's own code does not have.
    depth = chain.index(function) - 1 if function in chain else 0
    way = {"module": module, "is_inherited": is_inherited, "unwraps": 0}
    if held is not MISSING:
        yield way, chain[0]
    if depth > 0:
        yield {**way, "is_inherited": False, "unwraps": depth}, function


async def describe(shown: Replay) -> Any:
    """The call of a replay that has ended, with its "$way" if it can be written."""
    def again(call: Any, is_copy: bool) -> Replay:
        replay = Replay(shown.origin, call, shown.steps, shown.is_held, shown.can_wait)
        replay.parts, replay.callee, replay.writes_in_place = shown.parts, shown.callee, not is_copy
        return replay

    async def summary(replay: Replay) -> str:
        def report(values: Values, *_: Any) -> str:
            return text_of(Shape("map", "", {**replay.roots_of(values), **replay.outcome}))
        with contextlib.suppress(Unfit):
            return await replay.run(lambda: None, report)
        return ""

    def described(tries: int) -> tuple[dict[str, Any], list[Any]]:
        replay = again(shown.call, True)
        with replay.surroundings():
            decoder = replay.decoder()
            values = replay.build(decoder)
            roots = replay.roots_of(values)
            if values.variables:
                roots["globals"] = Shape("map", "", {
                    name: shown.origin.variables[name].get() for name in values.variables})
            SWITCH.begin_report(shown.steps)
            try:
                call = from_json(to_json(Describer(decoder, tries).encode(roots, REPLY)))
            finally:
                SWITCH.end_report()
            return call, values.receiver

    expected = await summary(again(shown.call, False))
    for tries in (MOST_CONSTRUCTED, 0) if expected else ():
        with contextlib.suppress(Exception, OutOfSteps, SystemExit):
            call, receiver = described(tries)
            for way, callee in ways_to(shown.origin.function, receiver):
                replay = again(call, True)
                replay.callee = callee
                if await summary(replay) == expected:
                    return {**call, "$way": way}
    return {**shown.call, "$way": None}
