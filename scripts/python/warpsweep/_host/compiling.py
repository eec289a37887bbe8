"""Compiles a function's Triton kernels into Triton's own cache, without a GPU.

The function is called on tensors that have no memory, while a launch only compiles. That relies on Triton's internals,
and on a function that does not look at its data. Where it fails, the worker compiles at the first launch instead.
"""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .arrays import arrays_of
from .calls import arguments_of, buffers_of
from .channel import Channel, Message
from .errors import end_of_traceback
from .modules import user_module


def warm_up_triton() -> None:
    """Does what every process would do at its first launch: hashes all of Triton, and builds its link to the driver."""
    with contextlib.suppress(Exception):
        from triton.backends.nvidia.driver import CudaUtils
        from triton.runtime.cache import triton_key

        triton_key()
        CudaUtils()


def serve(request: Message) -> None:
    os.nice(5)
    os.environ.update(CUDA_VISIBLE_DEVICES="", TORCHDYNAMO_DISABLE="1")
    channel = Channel()
    failure = ""
    try:
        _pretend_gpu(**request["gpu"])
        _compile_instead_of_launching(request["is_first"])
        user_module(request["module"]).load()
    except BaseException as error:
        failure = end_of_traceback(error, Path(request["module"]))
    for call in channel:
        channel.send({"failure": failure or _compile(call)})


def _compile(call: Message) -> str:
    import torch

    arrays, buffers = arrays_of("torch"), buffers_of(call)

    def view(name: str) -> Any:
        return torch.empty(buffers[name].shape, dtype=arrays.dtype(buffers[name].type), device="meta")

    try:
        arguments, keywords = arguments_of(call, arrays, view)
        user_module(call["module"]).function(call["function"])(*arguments, **keywords)
    except BaseException as error:
        # What Triton's compiler refuses, it refuses in the worker too.
        return "" if type(error).__module__.startswith("triton") else end_of_traceback(error, Path(call["module"]))
    return ""


def _pretend_gpu(name: str, architecture: int, multiprocessors: int, memory_bytes: int) -> None:
    import torch
    import triton
    from triton.backends.compiler import GPUTarget

    device, capability = torch.device("cuda", 0), divmod(architecture, 10)
    properties = SimpleNamespace(
        name=name,
        major=capability[0],
        minor=capability[1],
        multi_processor_count=multiprocessors,
        total_memory=memory_bytes,
    )
    answers = {
        "is_available": True,
        "current_device": 0,
        "get_device_name": name,
        "get_device_capability": capability,
        "get_device_properties": properties,
        "device": contextlib.nullcontext(),
    }
    for question, answer in answers.items():
        setattr(torch.cuda, question, lambda *_, answer=answer, **__: answer)

    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_target=lambda: GPUTarget("cuda", architecture, 32),
            get_current_device=lambda: 0,
            get_current_stream=lambda _: 0,
            get_active_torch_device=lambda: device,
        )
    )

    class OnNoDevice(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        """Tensors for the GPU are made without memory, and say that they are on the GPU."""

        def __torch_function__(
            self, function: Callable[..., Any], _: object, arguments: Any = (), keywords: Any = None
        ) -> Any:
            keywords = keywords or {}
            attribute = getattr(getattr(function, "__self__", None), "__name__", "")
            if attribute in ("is_cuda", "device") and arguments[0].is_meta:
                return attribute == "is_cuda" or device
            if str(keywords.get("device")).startswith("cuda"):
                keywords["device"] = "meta"
            return function(*arguments, **keywords)

    OnNoDevice().__enter__()


def _compile_instead_of_launching(with_host_code: bool) -> None:
    """All configurations of a kernel share the host code of its launch, so one process is enough to build that."""
    import triton
    from triton.backends.nvidia.driver import CudaLauncher

    launch = triton.JITFunction.run

    def compile_only(*arguments: Any, **keywords: Any) -> Any:
        kernel = launch(*arguments, **{**keywords, "warmup": True})
        if with_host_code:
            with contextlib.suppress(Exception):
                CudaLauncher(kernel.src, kernel.metadata)
        return kernel

    triton.JITFunction.run = compile_only
