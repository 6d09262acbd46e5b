"""Logs the calls of traced functions. runtime/c/tracer.h describes the log.

A traced file runs this by its path, so it imports nothing of darn's.
"""

from __future__ import annotations

import collections
import enum
import functools
import inspect
import itertools
import json
import os
import re
import zlib
from typing import Any, Callable, Generator

SHARE = 2 << 20  # the bytes that one function may spend on showing its calls
CALL_COST = 200  # and what each call counts as, at least
BUDGET, DEEPEST, LONGEST_TEXT = 600, 6, 2048
SEQUENCES = (list, tuple, collections.deque)
# Taken now, as the user's tests may replace them with mocks.
OPEN, WRITE, CLOSE = os.open, os.write, os.close


def attributes(value: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    for name in ["__dict__"] + slots:
        try:
            part = object.__getattribute__(value, name)
            found.update(part if name == "__dict__" else {name: part})
        except (AttributeError, TypeError):
            pass
    return found


class Sketch:
    """Turns values into what JSON can hold. It calls only the `repr` of built-in types."""

    def __init__(self) -> None:
        self.is_exact = True

    def text(self, value: Any) -> str:
        try:
            return json.dumps(self.of(value, BUDGET, 0))
        except Exception:
            self.is_exact = False
            return '"..."'

    def of(self, value: Any, budget: int, depth: int) -> Any:
        kind = type(value)
        self.is_exact &= value is None or kind in (bool, int, float, str, list, tuple, dict)
        if isinstance(value, enum.Enum) or issubclass(kind, (bytes, bytearray)):
            value = str(value)
        if isinstance(value, str) and len(value) > LONGEST_TEXT:
            self.is_exact = False
            return "%s...%08x" % (value[:80], zlib.crc32(value.encode(errors="replace")))
        if value is None or issubclass(type(value), (int, float, str)):
            return value
        if budget <= 0 or depth >= DEEPEST:
            self.is_exact = False
            return "..."
        if issubclass(kind, (set, frozenset)):
            return sorted(self.items(value, budget, depth), key=json.dumps)
        if issubclass(kind, SEQUENCES):
            return self.items(value, budget, depth)
        if issubclass(kind, dict):
            self.is_exact &= all(type(key) is str for key in value)
            keys = self.items(value, budget, depth)
            return dict(zip(map(str, keys), self.items(value.values(), budget, depth)))
        return self.of_object(value, budget, depth)

    def items(self, values: Any, budget: int, depth: int) -> list[Any]:
        shown = list(itertools.islice(values, budget))
        self.is_exact &= len(shown) == len(values)
        branches = sum(item is not None and type(item) not in (bool, int, float, str)
                       for item in shown)
        share = (budget - len(shown)) // max(branches, 1)
        return [self.of(item, share, depth + 1) for item in shown]

    def of_object(self, value: Any, budget: int, depth: int) -> Any:
        kind = type(value)
        if inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value):
            return {"$": getattr(value, "__name__", kind.__name__)}
        parts = attributes(value)
        if not parts and not inspect.isfunction(kind.__repr__):
            return {"$": re.sub(" at 0x[0-9a-f]+", "", repr(value))}
        return {"$": kind.__name__, **self.of(parts, budget, depth)}


class Call:
    def __init__(self, tracer: Tracer, index: int, arguments: list[Any], receiver: Any,
                 is_exact: bool) -> None:
        self.tracer, self.arguments, self.receiver = tracer, arguments, receiver
        sketch = Sketch()
        shown = sketch.text(arguments)
        self.start = "%d\t%d\t%s\t%s" % (index, is_exact and sketch.is_exact, shown,
                                         sketch.text(receiver))
        self.began = tracer.clock = tracer.clock + 1

    def leave(self, result: str, exception: str = "") -> None:
        marks = "".join("%d " % mark for mark, when in list(self.tracer.hits.items())
                        if when >= self.began)
        self.tracer.append("r", self.start, result, exception, Sketch().text(self.arguments),
                           Sketch().text(self.receiver), marks)

    def give(self, result: Any) -> Any:
        self.leave(Sketch().text(result))
        return result

    def fail(self, error: BaseException) -> None:
        self.leave("null", type(error).__name__)

    def follow(self, source: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """What a generator yields is its result."""
        items: list[Any] = []
        resume: Callable[[], Any] = source.__next__
        while True:
            try:
                item = resume()
            except (StopIteration, GeneratorExit) as end:
                self.give(items)
                return getattr(end, "value", None)
            except BaseException as error:
                self.fail(error)
                raise
            items += [item] if len(items) < BUDGET else []
            try:
                resume = functools.partial(source.send, (yield item))
            except BaseException as error:
                resume = functools.partial(source.throw, error)


class Tracer:
    def __init__(self, log: str) -> None:
        self.log = log
        self.clock = 0
        self.hits: dict[int, int] = {}
        self.seen: set[int] = set()
        self.spent: collections.Counter[int] = collections.Counter()

    def hit(self, mark: int) -> None:
        self.hits[mark] = self.clock

    def append(self, *fields: str) -> None:
        file = OPEN(self.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        WRITE(file, ("\t".join(fields) + "\n").encode())
        CLOSE(file)

    def enter(self, index: int, function: Any, given: Any, named: Any) -> Call | None:
        if self.spent[index] > SHARE:
            return None
        try:
            bound = inspect.signature(function).bind(*given, **named)
        except TypeError:
            return None
        arguments = list(bound.args) + ([bound.kwargs] if bound.kwargs else [])
        is_method = next(iter(bound.arguments), "") in ("self", "cls")
        call = Call(self, index, arguments[is_method:], arguments[0] if is_method else None,
                    not bound.kwargs)
        self.spent[index] += len(call.start) + CALL_COST
        if hash(call.start) in self.seen:
            return None
        self.seen.add(hash(call.start))
        self.append("c", call.start)
        return call

    def trace(self, index: int) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            def plain(*given: Any, **named: Any) -> Any:
                call = self.enter(index, function, given, named)
                if not call:
                    return function(*given, **named)
                try:
                    result = function(*given, **named)
                except BaseException as error:
                    call.fail(error)
                    raise
                return call.follow(result) if inspect.isgenerator(result) else call.give(result)

            def yielding(*given: Any, **named: Any) -> Any:
                return (yield from plain(*given, **named))

            async def awaiting(*given: Any, **named: Any) -> Any:
                call = self.enter(index, function, given, named)
                try:
                    result = await function(*given, **named)
                except BaseException as error:
                    if call:
                        call.fail(error)
                    raise
                return call.give(result) if call else result

            return functools.wraps(function)(
                awaiting if inspect.iscoroutinefunction(function)
                else yielding if inspect.isgeneratorfunction(function) else plain)
        return decorate
