"""What PyTorch and CuPy keep from one point to the next, and must not pass on."""

import sys
from typing import Any

from .channel import Message


class Caches:
    def __init__(self) -> None:
        self._problem: object = None
        self._settings: dict[tuple[str, str], object] = {}

    def prepare_for(self, call: Message) -> int:
        """Returns how many bytes of device memory have been given back.

        `torch.compile` makes general code for a second shape or setting, and after eight it runs eagerly. So Dynamo is
        reset for each, and a row has the code that an application with just that shape gets.
        """
        function, settings = (call["module"], call["function"]), (call["arguments"], call["keywords"])
        is_new_problem = call["problem"] != self._problem
        if is_new_problem or self._settings.get(function, settings) != settings:
            self._settings.clear()
            if dynamo := sys.modules.get("torch._dynamo"):
                dynamo.reset()
        self._problem, self._settings[function] = call["problem"], settings
        return _release_memory() if is_new_problem else 0


def _torch_cuda() -> Any:
    torch = sys.modules.get("torch")
    return torch.cuda if torch and hasattr(torch, "cuda") and torch.cuda.is_initialized() else None


def _release_memory() -> int:
    released = 0
    if cuda := _torch_cuda():
        released += cuda.memory_reserved()
        cuda.empty_cache()
        released -= cuda.memory_reserved()
    if cupy := sys.modules.get("cupy"):
        pool = cupy.get_default_memory_pool()
        released += pool.free_bytes()
        pool.free_all_blocks()
    return released


def free_blocks() -> list[tuple[int, int]]:
    """The address and the size of each block that PyTorch's allocator may hand out next."""
    segments = cuda.memory_snapshot() if (cuda := _torch_cuda()) else []
    blocks = (block for segment in segments for block in segment["blocks"])
    return [(block["address"], block["size"]) for block in blocks if block["state"] == "inactive"]
