"""Values that an expression can name, such as classes, functions, enum members and sentinels.

Nothing here runs the project's code.
"""

from __future__ import annotations

import ast
import enum
import functools
import re
import sys
import types
from io import FileIO
from typing import Any, Iterator, Mapping, NamedTuple

import darn_project as project

MISSING = object()
NAMESPACES = (type, types.ModuleType)
ROUTINES = (type, types.FunctionType, types.BuiltinFunctionType, types.MethodDescriptorType,
            types.WrapperDescriptorType)


class Code(NamedTuple):
    text: str
    statement: str = ""  # the import that it needs


def members(owner: Any) -> Mapping[str, Any]:
    """Of a class or a module, whose own way of looking them up may load something."""
    getter: Any = type if issubclass(type(owner), type) else object
    found: Mapping[str, Any] = getter.__getattribute__(owner, "__dict__")
    return found


def find(module: str, path: str) -> Any:
    found: Any = sys.modules.get(module)
    for part in path.split("."):
        if not issubclass(type(found), NAMESPACES):
            return MISSING
        found = members(found).get(part, MISSING)
    return found.__func__ if type(found) is staticmethod else found


def home_of(value: Any, module: Any, path: str) -> str:
    """The most public name of the module that has the value at that path, or ""."""
    names = (module.lstrip("_"), module.partition("._")[0], module) if type(module) is str else ()
    return next((name for name in names if find(name, path) is value), "")


def code_in(module: str, path: str) -> Code:
    is_built_in = module == "builtins"
    return Code(path, "" if is_built_in else "from %s import %s" % (module, path.partition(".")[0]))


def code_of_routine(value: Any) -> Code | None:
    owner = value if issubclass(type(value), type) else getattr(value, "__objclass__", value)
    module = home_of(value, getattr(owner, "__module__", None), value.__qualname__)
    return code_in(module, value.__qualname__) if module else None


@functools.lru_cache(maxsize=16)
def lambdas_in(path: str) -> list[tuple[int, str]]:
    """Those on one line, each with that line's number."""
    with FileIO(path) as file:
        source = file.readall()
    lines = source.splitlines()
    return [(node.lineno, lines[node.lineno - 1][node.col_offset:node.end_col_offset].decode())
            for node in ast.walk(ast.parse(source))
            if type(node) is ast.Lambda and node.lineno == node.end_lineno]


@functools.lru_cache(maxsize=256)
def source_of(code: types.CodeType, path: str) -> str:
    """Of a lambda. The one that compiles to the same is meant, since a line may have several."""
    for line, text in lambdas_in(path):
        made = compile(text, path, "eval").co_consts if line == code.co_firstlineno else ()
        if any(isinstance(each, types.CodeType) and behaviour_of(each) == behaviour_of(code)
               for each in made):
            return text
    return ""


def behaviour_of(code: types.CodeType) -> Any:
    return code.co_code, code.co_names, code.co_varnames, repr(code.co_consts)


def code_of_lambda(function: Any) -> Code | None:
    """Only for one that needs nothing but its arguments and the built-ins, and is not switched."""
    code = function.__code__
    if (code.co_name != "<lambda>" or function.__closure__ or function.__defaults__
            or function.__kwdefaults__ or function.__globals__.keys() & code.co_names
            or "_darn_step" in code.co_names or not project.is_own(code.co_filename)):
        return None
    text = source_of(code, code.co_filename)
    return Code(text) if text else None


def code_of_member(member: Any) -> Code | None:
    kind, name, number = type(member), vars(member).get("_name_"), vars(member).get("_value_")
    code = code_of_routine(kind)
    if code and type(name) is str and name.isidentifier():
        return code._replace(text="%s.%s" % (code.text, name))
    return code._replace(text="%s(%d)" % (code.text, number)) if (
        code and type(number) is int) else None


def pattern_text(pattern: Any) -> str:
    flags = pattern.flags & ~re.UNICODE.value
    names = " | ".join("re." + flag for flag in "AILMSX" if flags & getattr(re, flag))
    return "re.compile(%a%s)" % (pattern.pattern, names and ", " + names)


def code_of_match(match: Any) -> Code | None:
    for start in (0, match.start()) if type(match.string) in (str, bytes) else ():
        again = match.re.search(match.string, start)
        if again and again.regs == match.regs:
            return Code("%s.search(%a%s)" % (pattern_text(match.re), match.string,
                                             ", %d" % start if start else ""), "import re")
    return None


def code_of_zone(zone: Any) -> Code | None:
    if type(zone).__name__ == "ZoneInfo":
        return zone.key and Code("ZoneInfo(%a)" % zone.key, "from zoneinfo import ZoneInfo")
    if zone is type(zone).utc:
        return Code("timezone.utc", "from datetime import timezone")
    return Code(repr(zone).replace("datetime.", ""), "from datetime import timedelta, timezone")


def code_of_constant(value: Any) -> Code | None:
    """An expression that gives the value in any process, where it has no state to be kept."""
    kind = type(value)
    name = kind.__module__, kind.__name__
    if issubclass(kind, ROUTINES) or name == ("functools", "_lru_cache_wrapper"):
        return code_of_routine(value)
    if issubclass(kind, enum.Enum):
        return code_of_member(value)
    if issubclass(kind, types.ModuleType):
        module = members(value).get("__name__", "")
        return Code(module, "import " + module) if sys.modules.get(module) is value else None
    if value is NotImplemented or value is Ellipsis:
        return Code(repr(value))
    if kind is re.Pattern:
        return Code(pattern_text(value), "import re")
    if name in (("datetime", "timezone"), ("zoneinfo", "ZoneInfo")):
        return code_of_zone(value)
    if name in (("logging", "Logger"), ("logging", "RootLogger")):
        return Code("logging.getLogger(%s)" % (ascii(value.name) if value.parent else ""),
                    "import logging")
    streams = (each for each in ("stdin", "stdout", "stderr") if getattr(sys, each) is value)
    return next((Code("sys." + stream, "import sys") for stream in streams), None)


def named_in(module: str) -> Iterator[tuple[str, Any]]:
    """A module's variables, and the attributes of the classes that it defines."""
    for name, value in list(members(sys.modules[module]).items()):
        yield name, value
        if issubclass(type(value), type) and members(value).get("__module__") == module:
            yield from (("%s.%s" % (name, key), item) for key, item in members(value).items())


class Singletons:
    """The objects that the project's modules hold under a name."""

    def __init__(self) -> None:
        self.module_count = 0
        self.places: dict[int, tuple[str, str]] = {}

    def code_of_own(self, value: Any) -> Code | None:
        if self.module_count != len(sys.modules):
            self.module_count, self.places = len(sys.modules), {}
            for module in project.own_modules():
                for path, each in named_in(module):
                    self.places.setdefault(id(each), (module, path))
        place = self.places.get(id(value))
        return code_in(*place) if place and find(*place) is value else None

    def code_of(self, value: Any) -> Code | None:
        """Looks also in the module of its class."""
        module = type(value).__module__
        has_home = module != "builtins" and issubclass(type(sys.modules.get(module)), NAMESPACES)
        paths = (path for path, each in (named_in(module) if has_home else ()) if each is value)
        return next((code_in(module, path) for path in paths), None) or self.code_of_own(value)


SINGLETONS = Singletons()
