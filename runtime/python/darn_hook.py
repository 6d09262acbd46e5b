"""The hooks of runtime/c/hook.h. Importing this installs the decorator _darn_hook.

An order is a NUL and then JSON, which also has the function's "file".
"""

from __future__ import annotations

import atexit
import builtins
import collections
import contextlib
import functools
import importlib
import os
import sys
import threading
# Bound now, since a test may replace them.
from os import close, open as open_file, write
from typing import Any, Callable, Iterator

import darn_project as project
import darn_wire as wire
from darn_encode import from_json, to_json
from darn_names import MISSING, find, members
from darn_replay import Origin, Replay, Unfit, blank_of, finish
from darn_switch import FILE_VARIABLE, NAMES, SWITCH, OutOfSteps

CAPTURE, CALL = 2, 3
MOST_ENCODED, MOST_HITS, MOST_ORIGINS, MOST_LOADING = 200, 8, 32, 24
MOST_PARTS = 1000  # that one test's calls are encoded into, in search of the first distinct ones
IS_GENERATOR, IS_COROUTINE, IS_ASYNC_GENERATOR = 0x20, 0x80, 0x200  # among a code's flags
# `warnings` and `logging` pass over the frames of such a file when they look for a caller.
UNSEEN_FILE = "<darn: as importlib._bootstrap>"
Arguments = Any  # the function, and the positional and keyword arguments of one call


class Answered(BaseException):
    """Ends a test whose call has been made."""


class Hook:
    def __init__(self, site: int, has_receiver: bool) -> None:
        self.site, self.has_receiver = site, has_receiver
        self.loaded: Any = None  # the first function that loading called, or the last it defined
        self.latest: tuple[wire.Request | None, Any] = None, None  # with the trial that defined it
        self.bare: Origin | None = None
        self.loading_count = 0
        self.loading_calls: dict[str, None] = {}  # that are yet to be logged

    def note(self, function: Any) -> None:
        if is_loading() and not self.loading_count:
            self.loaded = function
        self.latest = SWITCH.request, function

    def any_function(self) -> Any:
        """One that an earlier trial defined could make the answer depend on that trial."""
        return self.loaded or (self.latest[1] if self.latest[0] is SWITCH.request else None)

    def without_origin(self) -> Origin:
        """What stands for the origin of a call that has none."""
        if not self.bare or self.bare.function is not self.any_function():
            self.bare = bare_origin(self.any_function())
            self.bare.save(True)
        return self.bare

    def capture_in_loading(self, call: Arguments) -> None:
        self.loaded = self.loaded if self.loading_count and self.loaded else call[0]
        self.loading_count += 1
        if self.loading_count <= MOST_ENCODED and len(self.loading_calls) < MOST_LOADING:
            with passing_calls(), contextlib.suppress(Exception):
                self.loading_calls[to_json(self.origin(call).call)] = None

    def origin(self, call: Arguments) -> Origin:
        return Origin(call[0], self.has_receiver, call[1], call[2])

    def enter(self, call: Arguments) -> Order | None:
        """Gives the order that is to be carried out in place of this call, if there is one."""
        if STATE.is_busy:
            return None
        if is_loading():
            self.capture_in_loading(call)
            return None
        order = NAMES["_darn_choice"][self.site] and current_orders().get(self.site)
        if not order or order.is_done:
            return None
        number = SWITCH.count_call(order.index, 1)
        if order.choice == CAPTURE:
            order.capture(number, call)
            return None
        return order if number == max(order["call"], 1) else None


class Held:
    """An origin after its test. It is trusted once its own call has done the same as in there."""

    def __init__(self, origin: Origin, expected: str) -> None:
        self.origin, self.expected = origin, expected

    def is_usable(self, steps: int) -> bool:
        module = self.origin.function.__globals__
        is_imported = find(module.get("__name__", ""), "__spec__") is module.get("__spec__")
        if not (is_imported and self.origin.can_be_held()):
            return False
        if self.expected and finish(own_reply(self.origin, steps, True, False)) != self.expected:
            return False
        self.expected = ""
        return True


async def own_reply(origin: Origin, steps: int, is_held: bool, can_wait: bool) -> str:
    replay = Replay(origin, from_json(to_json(origin.call)), steps, is_held, can_wait)
    with contextlib.suppress(Unfit):
        return await replay.run(lambda: None, replay.reply)
    return ""


class Order:
    def __init__(self, index: int, site: int, text: bytes) -> None:
        self.index, self.site, self.choice = index, site, SWITCH.choices[site]
        self.fields = from_json(text.decode("utf-8", "surrogateescape"))
        self.is_done = False
        self.report: Callable[[], None] = lambda: None
        self.distinct: set[str] = set()
        self.hit_count = self.part_count = 0
        self.cleared: set[int] = set()  # marks

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def log(self, text: str) -> None:
        file = open_file(self["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        write(file, ('{"site": %d, %s}\n' % (self.site, text)).encode())
        close(file)

    def log_hit(self, number: int) -> None:
        """Of the call before, if it is not 0."""
        hits = NAMES["_darn_hit"]
        reached = [mark for mark in self["marks"] if hits[mark]]
        for mark in reached:
            hits[mark] = 0
        self.cleared.update(reached)
        if reached and number:
            self.hit_count += 1
            self.log('"call": %d, "hit": true' % number)

    def capture(self, number: int, call: Arguments) -> None:
        with passing_calls(), contextlib.suppress(Exception):
            if self.hit_count < MOST_HITS:
                self.log_hit(number - 1)
            is_asked = number in self["calls"] or (self["first"] and not number & (number - 1))
            has_room = number <= MOST_ENCODED and self.part_count < MOST_PARTS
            if not (is_asked or (has_room and len(self.distinct) < self["first"])):
                return
            origin = HOOKS[self.site].origin(call)
            self.part_count += len(origin.encoder.nodes)
            text = to_json(origin.call)
            if is_asked or text not in self.distinct:
                self.distinct.add(text)
                origin.save(False)
                self.log('"call": %d, "captured": %s' % (number, to_json(origin.call)))

    def end_capture(self) -> None:
        count, hook = SWITCH.count_call(self.index, 0), HOOKS.get(self.site)
        if count:
            if self.hit_count < MOST_HITS:
                self.log_hit(count)
            self.log('"count": %d' % count)
        for mark in self.cleared:
            NAMES["_darn_hit"][mark] = 1
        if hook:
            for text in hook.loading_calls:
                self.log('"call": 0, "captured": ' + text)
            hook.loading_calls.clear()

    def key(self) -> tuple[bytes, int, int]:
        return SWITCH.request.input, self.site, self["call"]

    async def answer(self, origin: Origin, is_held: bool, can_wait: bool) -> None:
        self.is_done = True
        replay = Replay(origin, self["with"], self["steps"], is_held, can_wait)
        try:
            if not self["call"]:
                replay.parts, replay.callee = [], with_receiver(origin.function, self)
            reply = await replay.run(lambda: self.log('"begun": true'), replay.reply)
        except Unfit as why:
            self.log('"unfit": ' + to_json(str(why)))
            return
        finally:
            self.report = replay.report
        if reply and self.fields.get("describe"):
            described = await importlib.import_module("darn_describe").describe(replay)
            if described:
                reply = '%s, "described": %s}' % (reply[:-1], to_json(described))
        if reply:
            self.log('"reply": ' + reply)

    async def answer_in_test(self, call: Arguments, can_wait: bool) -> None:
        with passing_calls():
            origin = HOOKS[self.site].origin(call) if self["call"] else bare_origin(call[0])
            origin.save(True)
            await self.answer(origin, False, can_wait)
            if STATE.is_serving and self["call"] and self.key() not in HELD and (
                    not self["anew"] and origin.can_be_held()):
                expected = await own_reply(origin, self["steps"], False, can_wait)
                hold(self.key(), Held(origin, expected) if expected else None)
        if threading.current_thread() is threading.main_thread():  # another's end is awaited
            raise Answered

    def answer_from_held(self) -> None:
        held = None if self["anew"] or self.fields.get("describe") else HELD.get(self.key())
        with passing_calls():
            if held and held.is_usable(self["steps"]):
                hold(self.key(), held)
                finish(self.answer(held.origin, True, False))
            elif held:
                hold(self.key(), None)

    def answer_without_origin(self) -> None:
        hook = HOOKS.get(self.site)
        if hook and hook.any_function():
            with passing_calls():
                finish(self.answer(hook.without_origin(), True, False))

    def import_file(self) -> None:
        with passing_calls(), contextlib.suppress(Exception, SystemExit, OutOfSteps):
            importlib.import_module(project.import_path(os.path.join(project.TREE, self["file"])))

    def end(self) -> None:
        if self.choice == CAPTURE:
            self.end_capture()
        elif not self.is_done and not self["call"]:
            self.answer_without_origin()
        self.report()


def owner_of(function: Any) -> Any:
    return find(function.__globals__.get("__name__", ""), function.__qualname__.rpartition(".")[0])


def bare_origin(function: Any) -> Origin:
    return Origin(function, False, (), {}, owner_of(function))


def with_receiver(function: Any, order: Order) -> Any:
    """A call that no test made may lack its class, or the object that is to be initialised."""
    owner = owner_of(function)
    if "self" in order["with"] or not HOOKS[order.site].has_receiver or owner is MISSING:
        return function
    name = function.__name__
    if name == "__new__" or type(members(owner).get(name)) is classmethod:
        return functools.partial(function, owner)
    if name != "__init__" or blank_of(owner) is MISSING:
        raise Unfit("there is no object to call it on")

    def construct(*given: Any, **named: Any) -> Any:
        made = blank_of(owner)
        function(made, *given, **named)
        return made

    return construct


class State:
    is_busy = False  # hooks let all calls through
    is_serving = False  # this process serves trial after trial
    request: wire.Request | None = None  # whose orders these are
    orders: dict[int, Order] = {}


STATE = State()
HOOKS: dict[int, Hook] = {}
# None for an origin whose test has to run each time.
HELD: collections.OrderedDict[tuple[bytes, int, int], Held | None] = collections.OrderedDict()


def is_loading() -> bool:
    return bool(SWITCH.request.flags & wire.LOAD)


@contextlib.contextmanager
def passing_calls() -> Iterator[None]:
    was_busy, STATE.is_busy = STATE.is_busy, True
    try:
        yield
    finally:
        STATE.is_busy = was_busy


def hold(key: tuple[bytes, int, int], held: Held | None) -> None:
    HELD[key] = held
    HELD.move_to_end(key)
    if len(HELD) > MOST_ORIGINS:
        HELD.popitem(last=False)


def current_orders() -> dict[int, Order]:
    if STATE.request is not SWITCH.request:
        STATE.request, STATE.orders = SWITCH.request, {}
        for index, (site, text) in enumerate(SWITCH.orders.items()):
            with contextlib.suppress(ValueError):  # a child process gets a long one cut short
                STATE.orders[site] = Order(index, site, text)
    return STATE.orders


def end_trial() -> None:
    for order in current_orders().values():
        order.end()


def serve(trial: Callable[[wire.Request], wire.Result], request: wire.Request) -> wire.Result:
    """Runs a worker's trial that has orders, unless they can be carried out without it."""
    STATE.is_serving = True
    orders, result = current_orders().values(), wire.Result()
    for order in orders:
        if order.choice == CALL and order["call"]:
            order.answer_from_held()
        elif order.choice == CALL:
            order.answer_without_origin()
            if not order.is_done:
                order.import_file()
                order.answer_without_origin()
    if not any(order.is_done for order in orders):
        SWITCH.begin_report(request.step_limit)
        with contextlib.ExitStack() as stack:
            for call in (order["with"] for order in orders if order.fields.get("describe")):
                stack.enter_context(importlib.import_module("darn_constructors").noting(call))
            result = trial(request)
    end_trial()
    return result


def wrap(hook: Hook, function: Any) -> Any:
    """Callers ask what kind of function they have, so the wrapper is of the same."""
    def start(call: Arguments) -> None:
        order = hook.enter(call)
        if order:
            finish(order.answer_in_test(call, False))

    async def start_waiting(call: Arguments) -> None:
        order = hook.enter(call)
        if order:
            await order.answer_in_test(call, True)

    def plain(*given: Any, **named: Any) -> Any:
        start((function, given, named))
        return function(*given, **named)

    def yielding(*given: Any, **named: Any) -> Any:
        start((function, given, named))
        return (yield from function(*given, **named))

    async def awaiting(*given: Any, **named: Any) -> Any:
        await start_waiting((function, given, named))
        return await function(*given, **named)

    async def streaming(*given: Any, **named: Any) -> Any:
        await start_waiting((function, given, named))
        source = function(*given, **named)
        step = source.asend(None)
        while True:
            try:
                item = await step
            except StopAsyncIteration:
                return
            try:
                step = source.asend((yield item))
            except BaseException as error:
                step = source.athrow(error)

    flags = function.__code__.co_flags
    return (yielding if flags & IS_GENERATOR else awaiting if flags & IS_COROUTINE
            else streaming if flags & IS_ASYNC_GENERATOR else plain)


@functools.lru_cache(maxsize=None)
def unseen(code: Any) -> Any:
    return code.replace(co_filename=UNSEEN_FILE)


def hook_at(site: int, has_receiver: bool) -> Callable[[Any], Any]:
    hook = HOOKS.get(site) or HOOKS.setdefault(site, Hook(site, has_receiver))

    def decorate(function: Any) -> Any:
        hook.note(function)
        wrapper = functools.update_wrapper(wrap(hook, function), function)
        setattr(wrapper, "__code__", unseen(getattr(wrapper, "__code__")))
        if "inspect" in sys.modules and "<locals>" not in function.__qualname__:
            with contextlib.suppress(Exception):  # getfullargspec does not unwrap
                setattr(wrapper, "__signature__", sys.modules["inspect"].signature(function))
        return wrapper

    return decorate


setattr(builtins, "_darn_hook", hook_at)
if "DARN_GUEST" in os.environ and FILE_VARIABLE not in os.environ:
    atexit.register(end_trial)
