"""What a function names outside itself: closure variables, globals, and the attributes of the
project's classes and modules."""

from __future__ import annotations

import contextlib
import dis
import functools
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import darn_project as project
from darn_layout import definer, is_own
from darn_names import MISSING, NAMESPACES, code_of_constant, members

MOST_CALLEES = 20


class Variable(NamedTuple):
    owner: Any  # a cell, a class, or the dict of a module
    key: str

    def get(self) -> Any:
        if type(self.owner) is dict:
            return self.owner.get(self.key, MISSING)
        if self.key:
            return members(self.owner).get(self.key, MISSING)
        with contextlib.suppress(ValueError):
            return self.owner.cell_contents
        return MISSING

    def set(self, value: Any) -> None:
        if self.get() is value:
            return
        owner: Any = self.owner
        setter: Any = dict if type(owner) is dict else type if self.key else object
        key = self.key or "cell_contents"
        if value is MISSING:
            (setter.__delitem__ if setter is dict else setter.__delattr__)(owner, key)
        else:
            (setter.__setitem__ if setter is dict else setter.__setattr__)(owner, key, value)


def is_data(value: Any) -> bool:
    kind = type(value)
    return not (value is MISSING or issubclass(kind, NAMESPACES + (BuiltinFunctionType,))
                or definer(kind, "__get__") is not object or code_of_constant(value))


@functools.lru_cache(maxsize=256)
def names_in(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The globals, and the attributes."""
    found: tuple[list[str], list[str]] = [], []
    for step in dis.get_instructions(code):
        if step.opcode in dis.hasname and not step.argval.startswith(("_darn_", "__")):
            found["GLOBAL" not in step.opname].append(step.argval)
    for inner in code.co_consts:
        for names, more in zip(found, names_in(inner) if type(inner) is CodeType else ()):
            names += more
    return tuple(dict.fromkeys(found[0])), tuple(dict.fromkeys(found[1]))


def attributes_of(owner: Any, name: str, keys: tuple[str, ...],
                  module: dict[str, Any]) -> dict[str, Variable]:
    """Each under a name that it has in the function's module."""
    if issubclass(type(owner), ModuleType):
        names = members(owner) if project.is_own(project.file_of(owner)) else {}
        return {"%s.%s" % (name, key): Variable(names, key) for key in keys if key in names}
    homes = ((definer(owner, key), key) for key in keys)
    return {"%s.%s" % (home.__name__, key): Variable(home, key) for home, key in homes
            if module.get(home.__name__) is home and is_own(home) and is_data(members(home)[key])}


def variables_of(function: Any, owner: Any) -> dict[str, Variable]:
    """`owner` is the class of its receiver. Those of the module's functions that it calls count."""
    module = function.__globals__
    found = {name: Variable(cell, "") for name, cell in
             zip(function.__code__.co_freevars, function.__closure__ or ()) if name != "__class__"}
    codes = [function.__code__]
    for code in codes:
        names, keys = names_in(code)
        for name in names:
            value = found.setdefault(name, Variable(module, name)).get()
            if type(value) is FunctionType:
                value = vars(value).get("__wrapped__", value)
                if (getattr(value, "__globals__", None) is module and value.__code__ not in codes
                        and len(codes) < MOST_CALLEES):
                    codes.append(value.__code__)
            elif issubclass(type(value), NAMESPACES):
                found.update(attributes_of(value, name, keys, module))
    if issubclass(type(owner), type):
        found.update(attributes_of(owner, "", names_in(function.__code__)[1], module))
    return found
