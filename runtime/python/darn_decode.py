"""Live values from the JSON of src/base/value_encode.c."""

from __future__ import annotations

import functools
import importlib
from types import CodeType
from typing import Any, Iterator

from darn_encode import Node
from darn_layout import VIEWS, Parts, Uncopyable, layout_of
from darn_names import MISSING, find

PLAIN = {"list": list, "map": dict, "tuple": tuple, "bytes": bytes, "text": str, "integer": int,
         "float": float}


@functools.lru_cache(maxsize=512)
def compiled(text: str, mode: str) -> CodeType:
    code: CodeType = compile(text, "<value>", mode)
    return code


def is_tagged(form: Any) -> bool:
    return type(form) is dict and next(iter(form), "") == "$kind"


def shared_in(form: Any) -> Iterator[tuple[int, Any]]:
    if is_tagged(form):
        if "id" in form and form["$kind"] != "reference":
            yield form["id"], form
        form = form.get("value")
    for item in form.values() if type(form) is dict else form if type(form) is list else ():
        yield from shared_in(item)


class Decoder:
    def __init__(self, root: Any, parts: list[Node], classes: dict[str, type],
                 writes_in_place: bool) -> None:
        """`root` holds all that will be built. `parts` and `classes` are those of its origin."""
        self.root, self.parts = root, parts
        self.classes = {name.rpartition(":")[2] if name.startswith("local:") else name: kind
                        for name, kind in classes.items()}
        self.writes_in_place = writes_in_place
        self.built: dict[int, Any] = {}
        self.passed: dict[int, tuple[Any, Any]] = {}  # opaque values with their forms, by identity
        self.written: dict[int, int] = {}  # the numbers of the parts written into, by identity

    def class_named(self, name: str) -> Any:
        *rest, path = name.split(":")
        kind: Any
        if rest[:1] == ["local"]:
            kind = self.classes.get(path) or next(
                (view for view in VIEWS if path.endswith(view.__name__)), None)
        else:
            module = rest[-1] if rest else "builtins"
            kind = self.classes.get(name) or find(module, path)
            if kind is MISSING:
                importlib.import_module(module)
                kind = find(module, path)
        if not issubclass(type(kind), type):
            raise Uncopyable("the class %s cannot be found" % path)
        return kind

    def live_part(self, form: Any) -> Any:
        number = form.get("live", 0)
        return self.parts[number - 1].value if 0 < number <= len(self.parts) else MISSING

    def opaque(self, form: Any) -> Any:
        name, facts = form.get("class", "value"), form.get("value", {})
        value = self.live_part(form)
        if value is MISSING or layout_of(type(value)).name().rpartition(":")[2] != name:
            if "code" not in facts:
                raise Uncopyable("there is no %s to pass: %s" % (name, facts.get("why", "")))
            names: dict[str, Any] = {}
            exec(compiled(facts.get("import", ""), "exec"), names)
            value = eval(compiled(facts["code"], "eval"), names)
        self.passed[id(value)] = value, form
        return value

    def construct(self, kind: Any, parts: Parts) -> Any:
        """An object as darn_describe.py gives it."""
        given = parts.build(parts.content["$new"])
        value = kind(*given["arguments"], **given["keywords"])
        parts.announce(value)
        layout: Any = layout_of(kind)
        changes = {name: parts.build(item) for name, item in parts.content.items()
                   if name != "$new"}
        layout.write_fields(value, {**layout.fields(value), **changes})
        return value

    def copy(self, form: Any) -> Any:
        name, content = form.get("class"), form.get("value")
        kind = self.class_named(name) if name else PLAIN[form["$kind"]]
        live = self.live_part(form) if self.writes_in_place else MISSING
        if type(live) is kind and id(live) not in self.written:
            self.written[id(live)] = form["live"]
        else:
            live = MISSING

        def announce(value: Any) -> None:
            if "id" in form:
                self.built[form["id"]] = value

        parts = Parts(form["$kind"], content, self.build, announce, live)
        is_described = form["$kind"] == "object" and "$new" in content
        value = self.construct(kind, parts) if is_described else layout_of(kind).build(parts)
        announce(value)
        return value

    def build(self, form: Any) -> Any:
        if type(form) is list:
            return [self.build(item) for item in form]
        if type(form) is not dict:
            return form
        if not is_tagged(form):
            return {key: self.build(item) for key, item in form.items()}
        if form.get("id") in self.built:
            return self.built[form["id"]]
        if form["$kind"] == "undefined":
            raise Uncopyable("Python has no undefined")
        if form["$kind"] == "reference":  # which may stand before its value
            return self.build(dict(shared_in(self.root))[form["id"]])
        return self.opaque(form) if form["$kind"] == "opaque" else self.copy(form)
