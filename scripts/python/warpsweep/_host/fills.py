"""A function that makes an input. It gets whatever its parameters name, and returns the values."""

import inspect
import random
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from .arrays import Array, Buffer, arrays_of, has_shape_of
from .calls import buffers_of, value_of
from .channel import Message
from .errors import VerdictError
from .modules import user_module

_OWN_NAMES = ("shape", "dtype", "rng", "seed")


def wanted_names(function: Callable[..., Any], name: str, offered: Iterable[str]) -> list[str]:
    """`offered` has the problem's parameters, and the inputs that are made earlier."""
    known = [*offered, *_OWN_NAMES]
    parameters = inspect.signature(function).parameters.values()
    for each in parameters:
        if (
            each.name not in known
            and each.default is each.empty
            and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ):
            raise VerdictError("failed", f"{name} takes '{each.name}', but a fill can only take {', '.join(known)}")
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return known
    return [each.name for each in parameters if each.name in known]


def fill(call: Message) -> None:
    import numpy

    arrays, buffers = arrays_of("numpy"), buffers_of(call)
    target = buffers.pop(call["target"])
    target.is_written = True
    for earlier in buffers.values():
        earlier.is_written = False
    function = user_module(call["module"]).function(call["function"])
    seed = call["seed"]
    own = {
        "shape": tuple(target.shape),
        "dtype": arrays.dtype(target.type),
        "rng": numpy.random.default_rng(seed),
        "seed": seed,
    }
    given = {**call["problem"], **{name: {"buffer": name} for name in buffers}}
    keywords = {
        name: value_of(given[name], arrays, lambda each: arrays.view(buffers[each])) if name in given else own[name]
        for name in wanted_names(function, call["function"], given)
    }
    random.seed(seed)
    numpy.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    if cupy := sys.modules.get("cupy"):
        cupy.random.seed(seed)
    _store(function(**keywords), target, call["function"])


def _on_host(values: Any) -> Array:
    import numpy

    library = type(values).__module__.partition(".")[0]
    if library == "torch":
        values = values.detach().cpu()
        return (values.float() if values.is_floating_point() and values.element_size() < 4 else values).numpy()
    return values.get() if library == "cupy" else numpy.asarray(values)


def _store(result: object, target: Buffer, name: str) -> None:
    """Reals are rounded to the buffer's type, which may be an axis. Integers must keep their values."""
    import numpy

    if result is None:
        raise VerdictError("failed", f"{name} returns nothing, and not the values of {target.name}")
    values, view = _on_host(result), arrays_of("numpy").view(target)
    if not has_shape_of(values.shape, target):
        raise VerdictError(
            "failed", f"{name} returns the shape {list(values.shape)}, but {target.name} has {target.shape}"
        )
    values = values.reshape(view.shape)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        view[...] = values
        lost = view != values if view.dtype.kind in "iub" else numpy.isfinite(values) & ~numpy.isfinite(view)
    if values.dtype.kind == "c" and view.dtype.kind != "c":
        lost |= values.imag != 0
    if lost.any():
        raise VerdictError("failed", f"{name} returns {values[lost][0]}, which is no value of {target.type}")
