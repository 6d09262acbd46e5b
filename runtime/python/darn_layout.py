"""How the objects of a class are taken apart, and put together again with no constructor run.

A class that is written in Python is its attributes, and the content of the built-in type that it
extends. One that is written in C goes by Python's copy protocol. None of the project's code runs.

A class is named FORM:MODULE:NAME, where src/lang/python/write_value.c describes the forms.
"""

from __future__ import annotations

import collections
import contextlib
import copyreg
import enum
import gc
import sys
from types import (BuiltinFunctionType, GetSetDescriptorType, MappingProxyType,
                   MemberDescriptorType, MethodType, SimpleNamespace)
from typing import Any, Callable, Iterable, NamedTuple

import darn_project as project
from darn_names import MISSING, NAMESPACES, ROUTINES, find, home_of, members

CONTENT = "__content__"  # the field for the items of a container that also has attributes
IS_IMMUTABLE_TYPE, IS_HEAP_TYPE = 1 << 8, 1 << 9
MAPPINGS = (dict, collections.OrderedDict, collections.defaultdict)
MUTABLE = MAPPINGS + (list, set, collections.deque, bytearray)
IMMUTABLE = (tuple, frozenset, str, bytes, int, float)
KINDS = {bool: "boolean", int: "integer", float: "float", str: "text"}
DAY, HOUR = ("year", "month", "day"), ("hour", "minute", "second", "microsecond", "tzinfo")
RECORDS = {"datetime.date": DAY, "datetime.time": HOUR, "datetime.datetime": DAY + HOUR,
           "datetime.timedelta": ("days", "seconds", "microseconds"),
           "fractions.Fraction": ("numerator", "denominator"), "builtins.complex": ("real", "imag"),
           "builtins.range": ("start", "stop", "step"), "builtins.slice": ("start", "stop", "step")}
TEXTS = ("decimal.Decimal", "uuid.UUID", "pathlib.PosixPath", "pathlib.PurePosixPath",
         "pathlib.PureWindowsPath")
UNIQUE = ("builtins.object", "builtins.ellipsis", "builtins.NotImplementedType", "re.Pattern",
          "re.Match")
VIEWS: dict[type, Callable[[Any], Any]] = {
    type({}.keys()): lambda items: dict.fromkeys(items).keys(),
    type({}.values()): lambda items: dict(enumerate(items)).values(),
    type({}.items()): lambda items: dict(items).items(),
    MappingProxyType: lambda items: MappingProxyType(dict(items))}
# The objects of these modules belong to the test runner or to the process, and are never copied.
RUNNERS = ("_pytest.", "pytest.", "pluggy.", "unittest.", "doctest.", "hypothesis.", "darn_",
           "typing.", "django.apps.", "django.conf.", "threading.", "_thread.", "weakref.",
           "os._Environ")
HANDLES = ("asyncio.", "_asyncio.", "concurrent.", "multiprocessing.", "subprocess.", "queue.",
           "tempfile.", "itertools.", "django.db.backends.")
MOST_CLASSES, LONGEST_KEY = 2000, 256


class Shape(NamedTuple):
    """One level of a value. `content` is a scalar, or a list or a dict of live values."""

    kind: str
    name: str
    content: Any


class Uncopyable(Exception):
    """Says why."""


class Parts(NamedTuple):
    """What a value is put together from."""

    kind: str
    content: Any  # still as JSON
    build: Callable[[Any], Any]
    announce: Callable[[Any], None]  # takes the value before its parts, which may refer to it
    live: Any  # the object to write into, or MISSING

    def fields(self, *names: str) -> dict[str, Any]:
        return {name: self.build(self.content[name]) for name in names or self.content}

    def whole(self) -> Any:
        if self.kind == "bytes":
            return bytes.fromhex(self.content)
        return self.fields() if type(self.content) is dict else self.build(self.content)


def full_name(kind: type) -> str:
    return "%s.%s" % (str(kind.__module__).partition("._")[0], kind.__name__)


def is_own(kind: type) -> bool:
    module = kind.__module__
    return module == "__main__" or project.is_own(project.file_of(sys.modules.get(module)))


def extends(kind: type, *names: str) -> bool:
    return any(full_name(base) in names for base in kind.__mro__)


def is_mock(kind: type) -> bool:
    return extends(kind, "unittest.mock.NonCallableMock", "mock.mock.NonCallableMock")


def definer(kind: type, name: str) -> type:
    return next((base for base in kind.__mro__ if name in members(base)), object)


def is_native(kind: type) -> bool:
    return (kind.__flags__ & (IS_HEAP_TYPE | IS_IMMUTABLE_TYPE) != IS_HEAP_TYPE
            or type(members(kind).get("__new__")) is BuiltinFunctionType
            or not (kind.__dictoffset__ or "__slots__" in members(kind)))


def native_base(kind: type) -> type:
    """Generic and other mixins in C add nothing to an object."""
    while not is_native(kind) or (kind.__basicsize__ == object.__basicsize__ and kind.__base__):
        kind = kind.__base__ or object
    return kind


def is_key(key: Any) -> bool:
    return type(key) is str and len(key) <= LONGEST_KEY and key.isprintable()


def mapping_shape(pairs: list[tuple[Any, Any]], name: str) -> Shape:
    if all(is_key(key) for key, _ in pairs):
        return Shape("map", name, dict(pairs))
    return Shape("list", name or "dict", pairs)


class Layout:
    """By itself, that of a class whose objects cannot be copied."""

    is_mutable = False

    def __init__(self, kind: type, why: str = "") -> None:
        self.kind: Any = kind
        self.why = why
        self.known_name = ""

    def name(self, form: str = "") -> str:
        if not self.known_name:  # until its module has bound the name, a class seems local
            path = self.kind.__qualname__
            module = home_of(self.kind, self.kind.__module__, path)
            if not module:
                return "local:%s:%s" % (self.kind.__module__, path.rpartition("<locals>.")[2])
            self.known_name = "%s:%s" % (module, path)
        if form:
            return "%s:%s" % (form, self.known_name)
        return self.known_name.rpartition("builtins:")[2]

    def size(self, value: Any) -> int:
        """The least number of its parts, where that can be told without a copy."""
        return 0

    def take_apart(self, value: Any) -> Shape:
        raise Uncopyable(self.why)

    def build(self, parts: Parts) -> Any:
        raise Uncopyable("a %s cannot be built" % self.kind.__name__)


class Instance(Layout):
    def __init__(self, kind: type, base: type) -> None:
        super().__init__(kind)
        self.base: Any = base
        self.has_content = base in MUTABLE or base in IMMUTABLE
        attributes = {name: value for owner in reversed(kind.__mro__)
                      for name, value in members(owner).items()}
        self.dictionary = attributes.get("__dict__")
        self.slots = {name: value for name, value in attributes.items()
                      if type(value) is MemberDescriptorType
                      and not (name.startswith("__") and is_native(value.__objclass__))}
        self.is_exception = issubclass(base, BaseException)
        if self.is_exception:
            self.slots["args"] = members(BaseException)["args"]
        self.properties = {name for name, value in attributes.items() if name not in self.slots
                           and definer(type(value), "__set__") is not object}
        self.is_guarded = not is_native(definer(kind, "__setattr__"))
        self.takes_content = kind is collections.Counter or all(
            is_native(definer(kind, name)) for name in ("__new__", "__init__"))
        self.keywords = keywords_of(kind)
        is_frozen = getattr(attributes.get("__dataclass_params__"), "frozen", False)
        self.is_mutable = not is_frozen and (base not in IMMUTABLE or bool(self.dictionary))

    def attributes(self, value: Any) -> dict[str, Any]:
        """The object's own dict, or else an empty one."""
        found: dict[str, Any] = self.dictionary.__get__(value) if self.dictionary else {}
        return found

    def read_slots(self, value: Any) -> dict[str, Any]:
        found = {}
        for name, slot in self.slots.items():
            with contextlib.suppress(AttributeError):
                found[name] = slot.__get__(value)
                if found[name] is None and self.is_exception:  # which C tells from being unset
                    del found[name]
        return found

    def write_slots(self, value: Any, fields: dict[str, Any]) -> None:
        for name in self.read_slots(value).keys() - fields.keys():
            self.slots[name].__delete__(value)
        for name in self.slots.keys() & fields.keys():
            self.slots[name].__set__(value, fields[name])

    def fields(self, value: Any) -> dict[str, Any]:
        attributes = self.attributes(value)
        if type(attributes) is not dict or not all(map(is_key, attributes)):
            raise Uncopyable("its attributes are no plain dict")
        return {**self.read_slots(value), **attributes} if self.slots else dict(attributes)

    def write_fields(self, value: Any, fields: dict[str, Any]) -> None:
        self.write_slots(value, fields)
        attributes = self.attributes(value)
        attributes.clear()
        attributes.update({name: item for name, item in fields.items() if name not in self.slots})

    def items(self, value: Any) -> list[Any]:
        """Those of a mapping are pairs."""
        return list(self.base.items(value) if self.base in MAPPINGS else self.base.__iter__(value))

    def write_items(self, value: Any, items: Iterable[Any]) -> None:
        self.base.clear(value)
        if self.base is collections.OrderedDict:  # whose update would call a subclass's methods
            for key, item in items:
                self.base.__setitem__(value, key, item)
        else:
            (getattr(self.base, "extend", None) or self.base.update)(value, items)

    def size(self, value: Any) -> int:
        is_sized = self.has_content and self.base not in (str, bytes, bytearray, int, float)
        return int(self.base.__len__(value)) if is_sized else 0

    def content(self, value: Any, name: str) -> Shape:
        base = self.base
        if base in MAPPINGS:
            return mapping_shape(self.items(value), name)
        if base in (bytes, bytearray):
            return Shape("bytes", name, base.hex(value))
        if base in KINDS:
            return Shape(KINDS[base], name, base.__getnewargs__(value)[0])
        return Shape("tuple" if base is tuple else "list", name, self.items(value))

    def form_of(self, fields: dict[str, Any]) -> str:
        if self.kind is SimpleNamespace or (fields and list(fields) == self.keywords):
            return "keywords"
        if self.is_guarded or not self.properties.isdisjoint(fields):
            return "slots" if self.slots else "guarded"
        return ""

    def take_apart(self, value: Any) -> Shape:
        if self.kind in (list, tuple, dict, str, bytes, int):
            return self.content(value, "")
        fields = self.fields(value)
        if self.base is collections.deque and value.maxlen is not None:
            if self.kind is not self.base:
                raise Uncopyable("it extends a bounded deque")
            return Shape("object", self.name("positions"),
                         {CONTENT: self.content(value, ""), "maxlen": value.maxlen})
        if self.kind is collections.defaultdict:
            return Shape("object", self.name("positions"),
                         {**fields, CONTENT: self.content(value, "")})
        if self.has_content and self.takes_content and not fields:
            return self.content(value, self.name())
        form = self.form_of(fields)
        head: dict[str, Any] = {} if self.base is object or form == "keywords" else {
            "$base": dict if self.base is collections.defaultdict else self.base}
        if self.has_content:
            head[CONTENT] = self.content(value, "")
        return Shape("object", self.name(form), {**head, **fields})

    def build(self, parts: Parts) -> Any:
        is_object = parts.kind == "object"
        names = [name for name in parts.content
                 if name not in ("$base", CONTENT)] if is_object else []

        def content() -> Any:
            return parts.build(parts.content[CONTENT]) if is_object else parts.whole()

        if parts.live is not MISSING and self.base not in IMMUTABLE:
            value = parts.live
        elif self.base is collections.deque and "maxlen" in names:
            value = self.kind((), parts.build(parts.content["maxlen"]))
        elif self.base in IMMUTABLE:
            value = self.base.__new__(self.kind, content())
        else:
            value = self.base.__new__(self.kind)
        parts.announce(value)
        if self.base in MUTABLE:
            items = content()
            self.write_items(value, items.items() if type(items) is dict else items)
        if self.slots or self.dictionary:
            self.write_fields(value, parts.fields(*names) if names else {})
        return value


def keywords_of(kind: type) -> list[str]:
    """The fields of a dataclass whose constructor does nothing but store them."""
    fields = members(kind).get("__dataclass_fields__")
    code = getattr(members(kind).get("__init__"), "__code__", None)
    is_plain = (fields and code and code.co_filename == "<string>"
                and all(definer(kind, name) is object for name in ("__post_init__", "__new__"))
                and all(field.init for field in fields.values()))
    return list(fields or ()) if is_plain else []


class Record(Layout):
    """An immutable value that its constructor makes from its fields, such as a date."""

    def __init__(self, kind: type, names: tuple[str, ...]) -> None:
        super().__init__(kind)
        self.names = names

    def take_apart(self, value: Any) -> Shape:
        fields = {name: getattr(value, name) for name in self.names}
        if getattr(value, "fold", 0):
            fields["fold"] = value.fold
        return Shape("object", self.name("positions"), fields)

    def build(self, parts: Parts) -> Any:
        fields = parts.fields()
        return self.kind(*[fields.pop(name) for name in self.names], **fields)


class NamedFields(Record):
    """A namedtuple."""

    def take_apart(self, value: Any) -> Shape:
        if getattr(value, "__dict__", None):
            raise Uncopyable("it is a named tuple with further attributes")
        is_generated = "_fields" in members(definer(self.kind, "__new__"))
        if not is_generated:
            return Shape("object", self.name(),
                         {"$base": tuple, CONTENT: Shape("tuple", "", list(tuple.__iter__(value)))})
        return Shape("object", self.name("keywords"), dict(zip(self.names, tuple.__iter__(value))))

    def build(self, parts: Parts) -> Any:
        fields = parts.fields()
        return tuple.__new__(self.kind, fields.get(CONTENT) or [fields[key] for key in self.names])


class Text(Layout):
    def take_apart(self, value: Any) -> Shape:
        return Shape("text", self.name(), str(value))

    def build(self, parts: Parts) -> Any:
        return self.kind(parts.content)


class View(Layout):
    def take_apart(self, value: Any) -> Shape:
        if self.kind is not MappingProxyType:
            return Shape("list", self.name(), list(value))
        if type(gc.get_referents(value)[0]) is not dict:
            raise Uncopyable("it shows another object")
        return mapping_shape(list(value.items()), self.name())

    def build(self, parts: Parts) -> Any:
        return next(make for base, make in VIEWS.items()
                    if issubclass(self.kind, base))(parts.whole())


class Reduced(Layout):
    """By the copy protocol. A state that is a dict gives the fields."""

    def __init__(self, kind: type) -> None:
        super().__init__(kind)
        self.is_mutable = kind.__hash__ is None or definer(kind, "__hash__") is object
        self.has_setter = definer(kind, "__setstate__") is not object
        # A stream's state has its text, which is worth varying.
        self.state_name = "__state__" if kind.__module__ == "_io" else "$state"

    def reduce(self, value: Any) -> tuple[Any, ...]:
        """The maker, its arguments, a state, items and pairs."""
        try:
            reducer = getattr(copyreg, "dispatch_table").get(self.kind)
            reduced = reducer(value) if reducer else self.kind.__reduce_ex__(value, 4)
        except Exception:
            reduced = None
        if type(reduced) is not tuple or len(reduced) > 5:
            raise Uncopyable("Python cannot copy it")
        return reduced + (None,) * (5 - len(reduced))

    def take_apart(self, value: Any) -> Shape:
        if extends(self.kind, "random.Random"):  # whose state is hundreds of numbers
            raise Uncopyable("it cannot be varied")
        maker, arguments, state, items, pairs = self.reduce(value)
        if items is not None or pairs is not None or not (
                self.has_setter or state is None or type(state) is dict):
            raise Uncopyable("its own code would have to fill it")
        fields = {"$maker": maker, "$arguments": arguments}
        if type(state) is dict and state and all(map(is_key, state)):
            fields.update(state)
        elif state is not None:
            fields[self.state_name] = state
        return Shape("object", self.name("state" if self.has_setter else "guarded"), fields)

    def build(self, parts: Parts) -> Any:
        names = [name for name in parts.content if name not in ("$maker", "$arguments")]
        value = parts.live
        if value is MISSING or not (names and self.has_setter):
            maker, arguments = parts.fields("$maker", "$arguments").values()
            value = maker(*arguments)
        parts.announce(value)
        if names:
            fields = parts.fields(*names)
            state = fields.get(self.state_name, fields)
            (value.__setstate__ if self.has_setter else vars(value).update)(state)
        return value


class Numeric(Reduced):
    """An array or a scalar of numpy's. Those with other than plain items are only reduced."""

    def is_plain(self, value: Any) -> bool:
        kinds = "biufcU" if self.is_mutable else "biuf"
        return value.dtype.kind in kinds and value.dtype.char not in "gG"

    def size(self, value: Any) -> int:
        return int(value.size)

    def take_apart(self, value: Any) -> Shape:
        if not self.is_plain(value):
            return super().take_apart(value)
        items = value.tolist()
        if not self.is_mutable:
            return Shape(KINDS[type(items)], self.name(), items)
        shape = {"$shape": value.shape} if value.ndim > 1 and not value.size else {}
        return Shape("object", self.name(), {"dtype": str(value.dtype), "items": items, **shape})

    def build(self, parts: Parts) -> Any:
        if parts.kind != "object":
            return self.kind(parts.content)
        if "$maker" in parts.content:
            return super().build(parts)
        fields = parts.fields()
        value = find("numpy", "array")(fields["items"], fields["dtype"])
        value = value.reshape(fields["$shape"]) if "$shape" in fields else value
        if parts.live is MISSING or parts.live.shape != value.shape:
            return value
        if parts.live.tobytes() != value.tobytes():  # it may be read-only
            parts.live[...] = value
        return parts.live


def obstacle_of(kind: type) -> str:
    name = full_name(kind)
    if issubclass(kind, ROUTINES + NAMESPACES + (MethodType,)):
        return "it is code"
    if is_mock(kind):
        return "it is a mock"
    if extends(kind, "unittest.case.TestCase", "logging.Logger") or (
            name.startswith(RUNNERS + HANDLES) and not issubclass(kind, (tuple, list, Exception))
            and not is_own(kind)):
        return "it belongs to the test run"
    is_unique = (name in UNIQUE or issubclass(kind, enum.Enum)
                 or (extends(kind, "datetime.tzinfo") and not is_own(kind)))
    return "it cannot be varied" if is_unique else ""


def choose_layout(kind: type) -> Layout:
    name, base = full_name(kind), native_base(kind)
    if obstacle_of(kind):
        return Layout(kind, obstacle_of(kind))
    if name in RECORDS:
        return Record(kind, RECORDS[name])
    if name in TEXTS:
        return Text(kind)
    if issubclass(kind, tuple(VIEWS)):
        return View(kind)
    if name == "numpy.ndarray" or (extends(kind, "numpy.generic") and kind is base):
        return Numeric(kind)
    fields = members(definer(kind, "_fields")).get("_fields")
    if base is tuple and type(fields) is tuple:
        return NamedFields(kind, fields)
    if base in MUTABLE + IMMUTABLE + (object, SimpleNamespace) or (
            issubclass(base, BaseException) and not base.__name__.endswith("Group")):
        dictionary = members(definer(kind, "__dict__")).get("__dict__")
        if dictionary is None or type(dictionary) in (GetSetDescriptorType, MemberDescriptorType):
            return Instance(kind, base)
        return Layout(kind, "it stands in for another object")
    protocol = ("__reduce_ex__", "__reduce__", "__getstate__", "__getnewargs__",
                "__getnewargs_ex__", "__getattribute__")
    if any(is_own(definer(kind, method)) for method in protocol):
        return Layout(kind, "only its own code can copy it")
    return Reduced(kind)


LAYOUTS: dict[int, Layout] = {}


def layout_of(kind: type) -> Layout:
    layout = LAYOUTS.get(id(kind))
    if not layout:
        if len(LAYOUTS) > MOST_CLASSES:  # each mock has a class of its own
            LAYOUTS.clear()
        layout = LAYOUTS[id(kind)] = choose_layout(kind)
    return layout
