"""Tells whether a function may launch a Triton kernel, from what its code names."""

import functools
import gc
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType

from .imports import FRAMEWORKS


def is_triton_kernel(thing: object) -> bool:
    return any(kind.__name__ == "KernelInterface" for kind in type(thing).__mro__)


def may_launch_triton(function: object) -> bool:
    """A kernel that it misses, such as one behind a registered operator, is compiled at its first launch."""
    seen: dict[int, object] = {}
    waiting = [function]
    while waiting and len(seen) < 100_000:
        thing = waiting.pop()
        if is_triton_kernel(thing):
            return True
        if id(thing) not in seen:
            seen[id(thing)] = thing
            waiting.extend(_parts_of(thing))
    return bool(waiting)


def _is_foreign(module: object) -> bool:
    library = str(module).partition(".")[0]
    return library in FRAMEWORKS or library in sys.stdlib_module_names


def _parts_of(thing: object) -> Iterator[object]:
    if isinstance(thing, FunctionType):
        yield from _named_by(thing)
    elif isinstance(thing, MethodType):
        yield from (thing.__func__, thing.__self__)
    elif isinstance(thing, staticmethod | classmethod):
        yield thing.__func__
    elif isinstance(thing, functools.partial):
        yield from (thing.func, thing.args, thing.keywords)
    elif isinstance(thing, dict):
        yield from thing.values()
    elif isinstance(thing, list | tuple):
        yield from thing
    elif isinstance(thing, type):
        yield from (() if _is_foreign(thing.__module__) else (*vars(thing).values(), *thing.__bases__))
    elif not isinstance(thing, ModuleType):
        yield from (type(thing), getattr(thing, "__dict__", None))


def _named_by(function: FunctionType) -> Iterator[object]:
    yield getattr(function, "__wrapped__", None)
    if _is_foreign(function.__globals__.get("__name__")):
        return
    yield from (function.__defaults__, function.__kwdefaults__)
    yield from (gc.get_referents(cell) for cell in function.__closure__ or ())
    names = set(_names_in(function.__code__))
    scopes = [function.__globals__]
    for scope in scopes:  # A name may also be an attribute of a module that another name leads to.
        for thing in (scope[name] for name in names if name in scope):
            is_module = isinstance(thing, ModuleType) and not _is_foreign(thing.__name__)
            if is_module and not any(vars(thing) is each for each in scopes):
                scopes.append(vars(thing))
            yield thing


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
