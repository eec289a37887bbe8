"""PyTorch's global settings. One that a function changes must not reach the next variant, or the reference."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

_FUNCTIONS = (
    ("get_default_dtype", "set_default_dtype"),
    ("get_default_device", "set_default_device"),
    ("get_float32_matmul_precision", "set_float32_matmul_precision"),
    ("are_deterministic_algorithms_enabled", "use_deterministic_algorithms"),
    ("get_num_threads", "set_num_threads"),
)
# Under torch.backends. The older names of a setting come first, since they set the newer ones too.
_ATTRIBUTES = (
    "cuda.matmul.allow_fp16_reduced_precision_reduction",
    "cuda.matmul.allow_bf16_reduced_precision_reduction",
    "cuda.matmul.allow_fp16_accumulation",
    "cudnn.enabled",
    "cudnn.benchmark",
    "cudnn.deterministic",
    "cudnn.allow_tf32",
    "fp32_precision",
    "cuda.matmul.fp32_precision",
    "cudnn.conv.fp32_precision",
)
_ATTENTION = ("flash", "mem_efficient", "math", "cudnn")


def _accessors(torch: Any) -> Iterator[tuple[Callable[[], object], Callable[[Any], object]]]:
    """Those that this version of PyTorch has."""
    pairs = [(torch, *names) for names in _FUNCTIONS]
    with contextlib.suppress(AttributeError):
        pairs += [(torch.backends.cuda, f"{kind}_sdp_enabled", f"enable_{kind}_sdp") for kind in _ATTENTION]
    yield from ((getattr(owner, get), getattr(owner, put)) for owner, get, put in pairs if hasattr(owner, get))
    for *path, name in (each.split(".") for each in _ATTRIBUTES):
        with contextlib.suppress(AttributeError):
            owner = functools.reduce(getattr, path, torch.backends)
            yield functools.partial(getattr, owner, name), functools.partial(setattr, owner, name)


def _value(get: Callable[[], object]) -> object:
    try:
        return get()
    except (AttributeError, RuntimeError):  # It refuses an old name once the new one has been used.
        return None


class TorchSettings:
    """The settings as they are now."""

    def __init__(self) -> None:
        torch = sys.modules.get("torch")
        self._values = [(get, put, _value(get)) for get, put in (_accessors(torch) if torch else ())]

    def restore(self) -> None:
        for get, put, value in self._values:
            if value is not None and _value(get) != value:
                put(value)
