"""Live values as the JSON of src/base/value_encode.c, within the bounds of runtime/c/hook.h.

Values are taken breadth first, so that what is near the root is kept when there is too much.
"""

from __future__ import annotations

import collections
import contextlib
import enum
import json
import os
import re
from importlib.util import source_hash
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any, NamedTuple

import darn_project as project
from darn_layout import Instance, Layout, Shape, Uncopyable, extends, full_name, layout_of
from darn_names import SINGLETONS, Code, code_of_constant, code_of_lambda, code_of_match
from darn_state import SCALARS


class Bounds(NamedTuple):
    values: int
    depth: int
    text: int
    hashed: int  # the further values that may go into digests


CALL, GLOBALS = Bounds(400, 16, 4096, 0), Bounds(200, 16, 4096, 0)
REPLY = Bounds(4000, 40, 64 << 10, 20000)
TEXT_PER_VALUE = 256
LARGEST_INTEGER = 1 << 4096  # Python refuses to print one of some thousands of digits
MOST_FLAT_ITEMS = 100000
TOO_LARGE, VOLATILE = "it is too large", "it differs from run to run"
UNPAIRED = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # the others stand for stray bytes
BARE = ("boolean", "integer", "float", "text", "list", "map")


def volatile_pattern() -> re.Pattern[str]:
    """Addresses, temporary folders and the path of a copy of the project.

    A worker's tmp_path lies directly in TMPDIR; see darn_pytest_trial.py.
    """
    temporary = re.escape(os.environ.get("TMPDIR", "/tmp").rstrip("/"))
    return re.compile(r"(?<= at 0x)[0-9a-f]{6,}|(?<= id=')\d{9,}|%s/(?:pytest-of-[^/]*/pytest-\d+|"
                      r"[\w.-]*?tmp\w{8}|[\w.-]*(?=\w{0,7}\d)\w{8}(?=/)|test_\w*\d(?![\w.-]))%s"
                      % (temporary, "|" + re.escape(project.TREE) if project.COPIED else ""))


VOLATILE_TEXT = volatile_pattern()


def is_volatile(text: str) -> bool:
    return ("/" in text or "<" in text) and bool(VOLATILE_TEXT.search(text))


def steady(text: str) -> str:
    return VOLATILE_TEXT.sub("...", text)


def is_bare(value: Any) -> bool:
    """Whether it is its own JSON."""
    kind = type(value)
    return value is None or kind is bool or kind is float or (
        kind is int and -LARGEST_INTEGER < value < LARGEST_INTEGER) or (
        kind is str and len(value) < TEXT_PER_VALUE and value.isascii() and not is_volatile(value))


def digest_of(data: str) -> str:
    digest: Any = source_hash(data.encode("utf-8", "surrogatepass"))
    return str(digest.hex())


class Node:
    """A value that is no plain scalar. Its form is settled only when all have been seen."""

    __slots__ = ("value", "number", "depth", "root", "kind", "name", "content", "id", "live")

    def __init__(self, value: Any, number: int, depth: int, root: str) -> None:
        self.value, self.number, self.depth, self.root = value, number, depth, root
        self.kind = self.name = ""
        self.content: Any = None
        self.id = self.live = 0

    def form(self) -> Any:
        is_shared = self.id and self.kind != "opaque"
        if not (self.name or is_shared or self.live) and self.kind in BARE and (
                self.kind != "map" or "$kind" not in self.content):
            return self.content
        form = {"$kind": self.kind, "class": self.name, "id": is_shared and self.id,
                "live": self.live}
        form = {key: item for key, item in form.items() if item}
        return form if self.content is None else {**form, "value": self.content}


class Reference:
    def __init__(self, node: Node) -> None:
        self.node = node

    def form(self) -> Any:
        is_opaque = self.node.kind == "opaque"
        return self.node.form() if is_opaque else {"$kind": "reference", "id": self.node.id}


# Made now, since a test may replace the functions of json.
to_json = json.JSONEncoder(check_circular=False, default=lambda part: part.form()).encode
from_json = json.JSONDecoder().decode


def order_of(item: Any) -> tuple[str, Any]:
    """For the items of a set."""
    if type(item) in (int, str, bytes) or (type(item) is float and item == item):
        return type(item).__name__, item
    return "", text_of(item, Bounds(40, 4, 256, 0))


def state_of(value: Any) -> str:
    """What tells an opaque value from others of its class, or "" if nothing does."""
    kind = type(value)
    if issubclass(kind, type) or kind in (MethodType, BuiltinFunctionType):
        return str(value.__qualname__)
    if issubclass(kind, enum.Enum):
        return str(vars(value).get("_name_"))
    if kind is re.Match:
        return ascii((value.re.pattern, value.string, value.regs))
    if kind is re.Pattern:
        return ascii((value.pattern, value.flags))
    if kind is object or full_name(kind).startswith(("typing.", "_thread.")) or extends(
            kind, "datetime.tzinfo"):
        return steady(repr(value))
    return ""


class Encoder:
    """Numbers the parts in the order in which it meets them. One that is opaque is also live."""

    first_number = 1

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.seen: dict[int, Node] = {}
        self.classes: dict[str, type] = {}
        self.waiting: collections.deque[Node] = collections.deque()
        self.bounds = CALL
        self.room = self.hashed = 0
        self.is_comparable = True  # every opaque part has a code or a digest

    def encode(self, roots: dict[str, Any], bounds: Bounds) -> dict[str, Any]:
        """Gives what to_json takes. It shares parts with all that was encoded before."""
        self.bounds, self.room, self.hashed = bounds, bounds.values, bounds.hashed
        encoded = {name: self.add(value, 0, name) for name, value in roots.items()}
        while self.waiting:
            self.expand(self.waiting.popleft())
        return encoded

    def add(self, value: Any, depth: int, root: str) -> Any:
        if is_bare(value):
            return value
        kind = type(value)
        node = self.seen.get(id(value))
        if node and layout_of(kind).is_mutable:
            node.id = node.number
            return Reference(node)
        if node and (node.kind == "opaque" or type(layout_of(kind)) is Layout):
            return node
        node = Node(value, self.first_number + len(self.nodes), depth, root)
        self.nodes.append(node)
        if kind is Shape:
            self.fill(node, value)
        else:
            self.seen[id(value)] = node
            self.waiting.append(node)
        return node

    def fill(self, node: Node, shape: Shape) -> None:
        node.kind, node.name, content = shape
        depth, root = node.depth + 1, node.root
        if type(content) is list:
            self.room -= len(content)
            node.content = [self.add(item, depth, root) for item in content]
        elif type(content) is dict:
            self.room -= len(content)
            node.content = {key: self.add(item, depth, root) for key, item in content.items()}
        elif type(content) is str:
            self.room -= len(content) // TEXT_PER_VALUE
            node.content = steady(content) if node.kind == "text" else content
        else:
            node.content = content

    def check_scalar(self, shape: Shape, room: int) -> None:
        content = shape.content
        if shape.kind == "integer" and not -LARGEST_INTEGER < content < LARGEST_INTEGER:
            raise Uncopyable(TOO_LARGE)
        if type(content) is not str:
            return
        longest = self.bounds.text * (2 if shape.kind == "bytes" else 1)
        if len(content) > longest or len(content) // TEXT_PER_VALUE > room:
            raise Uncopyable(TOO_LARGE)
        if UNPAIRED.search(content):
            raise Uncopyable("it is no valid text")

    def shape_of(self, value: Any, layout: Layout) -> Shape:
        shape = layout.take_apart(value)
        if shape.kind == "text" and is_volatile(shape.content):
            raise Uncopyable(VOLATILE)
        return shape

    def checked_shape(self, node: Node) -> Shape:
        value, layout = node.value, layout_of(type(node.value))
        room = max(self.room - min(len(self.waiting), self.room // 2), 0)
        if node.depth > self.bounds.depth:
            raise Uncopyable("it lies too deep")
        if layout.size(value) > room:
            raise Uncopyable(TOO_LARGE)
        if layout.is_mutable and type(layout) is not Instance and code_of_constant(value):
            raise Uncopyable("it is a standard stream")
        shape = self.shape_of(value, layout)
        parts = shape.content.values() if shape.kind == "object" else ()
        if len(parts) > room:
            raise Uncopyable(TOO_LARGE)
        if shape.kind == "object" and not parts and SINGLETONS.code_of(value):
            raise Uncopyable("only its identity counts")
        for each in [shape] + [part for part in parts if type(part) is Shape]:
            self.check_scalar(each, room)
            if each.kind == "list" and issubclass(layout.kind, (set, frozenset)):
                each.content.sort(key=order_of)
        if shape.name and self.classes.setdefault(shape.name, layout.kind) is not layout.kind and (
                shape.name != "dict"):
            raise Uncopyable("another class has the same name")
        return shape

    def expand(self, node: Node) -> None:
        try:
            shape = self.checked_shape(node)
        except Exception as error:
            why = str(error) if type(error) is Uncopyable else "it cannot be read"
            self.make_opaque(node, why)
        else:
            self.fill(node, shape)

    def code_of(self, value: Any) -> Code | None:
        kind = type(value)
        if kind is str:
            return Code(ascii(value)) if not is_volatile(value) else None
        if kind is re.Match:
            return code_of_match(value)
        if kind is FunctionType:
            return SINGLETONS.code_of_own(value) or code_of_lambda(value)
        return None if kind in SCALARS else SINGLETONS.code_of(value)

    def state_of_large(self, value: Any) -> str:
        kind = type(value)
        if kind in (str, bytes, bytearray, int):
            return steady(value) if kind is str else hex(value) if kind is int else repr(value)
        if full_name(kind) == "numpy.ndarray" and not value.dtype.hasobject:
            return "%s %s %s" % (value.dtype, value.shape, source_hash(value.tobytes()))
        if kind in (list, tuple) and len(value) <= max(MOST_FLAT_ITEMS, 100 * self.hashed) and (
                SCALARS.issuperset(map(type, value))):
            return repr(value)
        if self.hashed <= 0:
            return ""
        inner = Comparer()
        text = to_json(inner.encode({"": value}, Bounds(self.hashed, 100, 1 << 30, 0)))
        self.hashed = inner.room
        return text if inner.is_comparable else ""

    def make_opaque(self, node: Node, why: str) -> None:
        value = node.value
        node.kind, node.name = "opaque", layout_of(type(value)).name().rpartition(":")[2]
        node.content, node.live = {"why": why}, node.number
        is_large = why in (TOO_LARGE, "it lies too deep")
        with contextlib.suppress(Exception):
            constant = code_of_constant(value)
            # The name of a large value would not tell of the state that it is in.
            code = constant or (None if is_large else self.code_of(value))
            if code and len(code.text) <= 2 * self.bounds.text:
                if constant:
                    node.content, node.live = {}, 0
                node.content["code"] = code.text
                node.content.update({"import": code.statement} if code.statement else {})
                return
            state = state_of(value) or (self.state_of_large(value) if is_large else "")
            node.content.update({"digest": digest_of(state)} if state else {})
        self.is_comparable &= "digest" in node.content


class Comparer(Encoder):
    """For values that will be compared, and never built again."""

    def shape_of(self, value: Any, layout: Layout) -> Shape:
        shape = layout.take_apart(value)
        is_object = shape.kind == "object"
        return shape._replace(content=dict(sorted(shape.content.items()))) if is_object else shape

    def make_opaque(self, node: Node, why: str) -> None:
        super().make_opaque(node, why)
        node.live = 0


def text_of(value: Any, bounds: Bounds = REPLY) -> str:
    """Equal for values that look alike, whatever their identity."""
    return to_json(Comparer().encode({"": value}, bounds))
