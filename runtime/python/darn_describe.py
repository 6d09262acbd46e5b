"""Finds out how a call can be written as code: which constructor calls rebuild its objects, and by
which name its function is reached. Both are tried, and kept only if the call then does the same.

src/lang/python/write_call.c describes what this adds to a call.
"""

from __future__ import annotations

import contextlib
from types import FunctionType
from typing import Any, Iterator

from darn_constructors import NOTED, Arguments, construction_of
from darn_decode import Decoder
from darn_encode import REPLY, from_json, text_of, to_json
from darn_layout import Instance, Layout, Shape, definer
from darn_names import MISSING, find, members
from darn_replay import Replay, Replier, Unfit, Values
from darn_switch import SWITCH, OutOfSteps

MOST_CONSTRUCTED = 40


class Describer(Replier):
    first_number = 1 << 20  # its ids stand in one line with those of the reply

    def __init__(self, decoder: Decoder, tries: int, noted: dict[type, list[Arguments]]) -> None:
        super().__init__(decoder)
        self.tries, self.noted = tries, noted

    def shape_of(self, value: Any, layout: Layout) -> Shape:
        shape = layout.take_apart(value)
        if (type(layout) is not Instance or shape.kind != "object" or self.tries <= 0
                or shape.name.startswith(("keywords:", "positions:", "local:"))):
            return shape
        self.tries -= 1
        fields = construction_of(value, layout, self.noted.get(layout.kind, []))
        return shape._replace(content=fields) if fields else shape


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
    """The call of a replay that has ended, with its "$way" if it can be written; or {}."""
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
                call = from_json(to_json(Describer(decoder, tries, noted).encode(roots, REPLY)))
            finally:
                SWITCH.end_report()
            return call, values.receiver

    noted = {kind: list(calls) for kind, calls in NOTED.items()}
    call: dict[str, Any] = {}
    expected = await summary(again(shown.call, False))
    for tries in (MOST_CONSTRUCTED, 0):
        with contextlib.suppress(Exception, OutOfSteps, SystemExit):
            call, receiver = described(tries)
            for way, callee in ways_to(shown.origin.function, receiver):
                replay = again(call, True)
                replay.callee = callee
                if expected and await summary(replay) == expected:
                    return {**call, "$way": way}
    return call and {**call, "$way": None}
