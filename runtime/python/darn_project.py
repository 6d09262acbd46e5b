"""Where the project's code is, and how it is imported."""

from __future__ import annotations

import contextlib
import functools
import gc
import importlib.machinery
import marshal
import os
import sys
from types import CodeType, ModuleType
from typing import Any

import _imp

TREE = os.getcwd()
COPIED: list[str] = []  # the project's own folder, where the tree is a copy of it
USUAL_THRESHOLDS = gc.get_threshold()
LOADING_THRESHOLD = 100000
SWITCHED: dict[bytes, CodeType] = {}  # by source


def file_of(module: object) -> str:
    if not issubclass(type(module), ModuleType):
        return ""
    # getattr could wake a module that loads lazily.
    path = object.__getattribute__(module, "__dict__").get("__file__")
    return path if isinstance(path, str) else ""


@functools.lru_cache(maxsize=None)
def is_own(path: str) -> bool:
    path = path and os.path.normpath(os.path.join(TREE, path))
    is_library = "/site-packages/" in path or path.startswith(os.path.dirname(os.__file__) + "/")
    return path.startswith(TREE + "/") and not is_library


def own_modules() -> dict[str, ModuleType]:
    return {name: module for name, module in list(sys.modules.items()) if is_own(file_of(module))}


def redirect(root: str) -> None:
    """Points editable installs and PYTHONPATH at the tree, where that is a copy of `root`."""
    def moved(path: str) -> str:
        real = os.path.realpath(path)
        is_inside = (real + "/").startswith(root + "/") and not (real + "/").startswith(TREE + "/")
        is_library = (path + "/").startswith((sys.prefix + "/lib/", sys.base_prefix + "/lib/"))
        return TREE + real[len(root):] if is_inside and not is_library else path

    redirected = [moved(path) for path in sys.path if moved(path) != path]
    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: moved(path) for package, path in mapping.items()})
            redirected += [os.path.dirname(path) for path in mapping.values() if is_own(path)]
    # For the processes that tests start.
    paths = redirected + os.environ.get("PYTHONPATH", "").split(os.pathsep)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def enter(root: str) -> None:
    """Arranges imports as `python -m` does, with src/ as a last resort."""
    if sys.path[0] == os.path.dirname(__file__):
        del sys.path[0]
    if root != TREE:
        COPIED.append(root)
        redirect(root)
    sys.path.insert(0, TREE)
    if os.path.isdir("src"):
        sys.path.append(os.path.join(TREE, "src"))


def import_path(path: str) -> str:
    """The name of a file as a module, whose outermost package is then on sys.path."""
    folder, name = os.path.split(os.path.abspath(path)[:-len(".py")])
    names = [] if name == "__init__" else [name]
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        names.insert(0, name)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    return ".".join(names)


def begin_loading() -> None:
    """Once the runner is imported. Loading leaves little garbage, and much to look through."""
    gc.freeze()
    gc.set_threshold(LOADING_THRESHOLD)
    gc.enable()


def end_loading() -> None:
    if gc.get_threshold()[0] == LOADING_THRESHOLD:
        gc.set_threshold(USUAL_THRESHOLDS[0])


def code_of(source: bytes, path: str) -> CodeType:
    code = SWITCHED.get(source)
    if code is None:
        code = compile(source, path, "exec", dont_inherit=True)
    getattr(_imp, "_fix_co_filename")(code, path)
    return code


def use_switched(product: str) -> None:
    """Has imports take the code that the build compiled, which is large, if there is any."""
    with contextlib.suppress(FileNotFoundError), open(product, "rb") as file:
        SWITCHED.update(marshal.loads(file.read()))
    usual: Any = importlib.machinery.SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, *more: Any, **options: Any) -> Any:
        if isinstance(data, bytes) and data in SWITCHED:
            return code_of(data, path)
        return usual(loader, data, path, *more, **options)

    setattr(importlib.machinery.SourceFileLoader, "source_to_code", source_to_code)
