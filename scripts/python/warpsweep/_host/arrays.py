"""The three libraries whose arrays a function can get. Each shows a buffer without copying it."""

import contextlib
import ctypes
import functools
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

Array: TypeAlias = Any  # Of a library that may not be installed.

POISON = 0x7B  # In every byte, it makes a huge number of any type.


@dataclass
class Buffer:
    name: str
    type: str  # As PyTorch and NumPy name it.
    shape: list[int]
    bytes: int
    is_written: bool
    address: int = 0
    is_remote: bool = False  # It is in host memory, although the function runs on the GPU.

    def overlaps(self, address: int) -> bool:
        return self.address <= address < self.address + self.bytes


class Arrays(ABC):
    noun: str

    @abstractmethod
    def dtype(self, name: str) -> Any: ...

    @abstractmethod
    def view(self, buffer: Buffer) -> Array: ...

    @abstractmethod
    def own(self, value: object) -> Array | None:
        """The value as one of this library's arrays, if it is one, and lies where the function runs."""

    @abstractmethod
    def address(self, array: Array) -> int | None:
        """It is None unless the elements lie as those of a buffer do."""

    def copy(self, source: Array, target: Array) -> None:
        target[...] = source.reshape(target.shape)

    def poisoning(self) -> contextlib.AbstractContextManager[object]:
        """Meanwhile, new arrays start full of poison. Otherwise they might hold an earlier function's answer."""
        return contextlib.nullcontext()


def _bytes_on_gpu(buffer: Buffer) -> object:
    interface = {"shape": (buffer.bytes,), "typestr": "|u1", "data": (buffer.address, False), "version": 3}
    return SimpleNamespace(__cuda_array_interface__=interface)


class NumPyArrays(Arrays):
    noun = "a NumPy array"

    def __init__(self) -> None:
        import numpy

        self._numpy = numpy

    def dtype(self, name: str) -> Any:
        if name.startswith(("bfloat", "float8")):
            import ml_dtypes  # noqa: F401 (it teaches NumPy these types)
        return self._numpy.dtype(name)

    def view(self, buffer: Buffer) -> Array:
        memory = (ctypes.c_char * buffer.bytes).from_address(buffer.address)
        array = self._numpy.frombuffer(memoryview(memory), self.dtype(buffer.type)).reshape(buffer.shape)
        array.flags.writeable = buffer.is_written
        return array

    def own(self, value: object) -> Array | None:
        return self._numpy.asarray(value) if isinstance(value, self._numpy.ndarray | self._numpy.generic) else None

    def address(self, array: Array) -> int | None:
        return array.ctypes.data if array.flags.c_contiguous and array.flags.writeable else None

    @contextlib.contextmanager
    def poisoning(self) -> Iterator[None]:
        set_option, perturb = ctypes.CDLL(None).mallopt, -6  # With M_PERTURB, malloc fills with the complement.
        set_option(perturb, POISON ^ 0xFF)
        try:
            yield
        finally:
            set_option(perturb, 0)


class TorchArrays(Arrays):
    """Its freed blocks can be listed, so the worker poisons them before every checked launch."""

    noun = "a tensor on the GPU"

    def __init__(self) -> None:
        import torch

        self._torch = torch

    def dtype(self, name: str) -> Any:
        return getattr(self._torch, name)

    def view(self, buffer: Buffer) -> Array:
        # It is no view of another tensor, which torch.compile would treat differently.
        tensor = self._torch.empty(0, dtype=self.dtype(buffer.type), device="cuda")
        if buffer.bytes == 0:
            return tensor.reshape(buffer.shape)
        return tensor.set_(self._torch.as_tensor(_bytes_on_gpu(buffer)).untyped_storage(), 0, buffer.shape)

    def own(self, value: object) -> Array | None:
        return value if isinstance(value, self._torch.Tensor) and value.is_cuda else None

    def address(self, array: Array) -> int | None:
        return array.data_ptr() if array.is_contiguous() and not array.is_conj() and not array.is_neg() else None

    def copy(self, source: Array, target: Array) -> None:
        target.view(source.shape).copy_(source.detach())


class CuPyArrays(Arrays):
    noun = "a CuPy array"

    def __init__(self) -> None:
        import cupy

        self._cupy = cupy

    def dtype(self, name: str) -> Any:
        return arrays_of("numpy").dtype(name)

    def view(self, buffer: Buffer) -> Array:
        cuda = self._cupy.cuda
        memory = cuda.UnownedMemory(buffer.address, buffer.bytes, None, cuda.get_device_id())
        return self._cupy.ndarray(buffer.shape, self.dtype(buffer.type), cuda.MemoryPointer(memory, 0))

    def own(self, value: object) -> Array | None:
        return value if isinstance(value, self._cupy.ndarray) else None

    def address(self, array: Array) -> int | None:
        return array.data.ptr if array.flags.c_contiguous else None

    def poisoning(self) -> contextlib.AbstractContextManager[object]:
        usual = self._cupy.cuda.get_allocator()

        def allocate(size: int) -> object:
            memory = usual(size)
            memory.memset_async(POISON, size)
            return memory

        return self._cupy.cuda.using_allocator(allocate)  # type: ignore[no-any-return]


@functools.cache
def arrays_of(library: str) -> Arrays:
    kinds: dict[str, type[Arrays]] = {"numpy": NumPyArrays, "torch": TorchArrays, "cupy": CuPyArrays}
    return kinds[library]()


def has_shape_of(shape: tuple[int, ...], buffer: Buffer) -> bool:
    """As for a file, extents of 1 have no say, and a flat buffer needs only the same number of elements."""
    declared, own = ([extent for extent in each if extent != 1] for each in (buffer.shape, shape))
    return own == declared or (len(buffer.shape) == 1 and math.prod(shape) == buffer.shape[0])


def work_on_stream(device: int, stream: int) -> None:
    """A function may use both libraries, whichever gives it its arrays."""
    if torch := sys.modules.get("torch"):
        torch.cuda.set_stream(torch.cuda.ExternalStream(stream, device))
    if cupy := sys.modules.get("cupy"):
        cupy.cuda.Device(device).use()
        _cupy_stream(stream).use()


@functools.cache
def _cupy_stream(stream: int) -> Any:
    cuda = sys.modules["cupy"].cuda
    if hasattr(cuda.Stream, "from_external"):  # From CuPy 14 on.
        return cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, stream)))
    return cuda.ExternalStream(stream)
