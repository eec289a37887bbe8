"""A variant's function on one set of buffers."""

import os
from collections.abc import Callable
from typing import Any

from .arrays import Array, Arrays, Buffer, has_shape_of
from .channel import Message
from .errors import VerdictError
from .modules import user_module


def buffers_of(call: Message) -> dict[str, Buffer]:
    return {name: Buffer(name, **facts) for name, facts in call["buffers"].items()}


def value_of(given: Message, arrays: Arrays, view: Callable[[str], Array]) -> Any:
    """core/declared/functions.cpp gives each argument one of these keys."""
    if "buffer" in given:
        return view(given["buffer"])
    return arrays.dtype(given["type"]) if "type" in given else given["value"]


def arguments_of(call: Message, arrays: Arrays, view: Callable[[str], Array]) -> tuple[list[Any], dict[str, Any]]:
    """The positional arguments and the keywords."""
    keywords = {name: value_of(each, arrays, view) for name, each in call["keywords"].items()}
    return [value_of(each, arrays, view) for each in call["arguments"]], keywords


class BoundFunction:
    def __init__(self, call: Message, arrays: Arrays) -> None:
        self.user = user_module(call["module"])
        self._name = call["function"]
        self._function = self.user.function(self._name)
        self._arrays = arrays
        self._buffers = buffers_of(call)
        self._views = {name: arrays.view(buffer) for name, buffer in self._buffers.items()}
        self._arguments, self._keywords = arguments_of(call, arrays, self._views.__getitem__)
        self._outputs = [self._buffers[name] for name in call["returns"]]
        self._results: Any = None
        self._is_first = call["is_first"]
        self._known_files = call["files"]
        self.note = ""  # What the row should say.

    def call(self) -> None:
        self._results = None  # The next results can then take the place of these, as in a user's own loop.
        self.user.activate()
        if self._is_first:
            self._is_first = False
            with self._arrays.poisoning():
                self._results = self._function(*self._arguments, **self._keywords)
            self._require_known_files()
        else:
            self._results = self._function(*self._arguments, **self._keywords)

    def _require_known_files(self) -> None:
        """No hash covers a file that planning has not seen, so an edit to it would not make the row stale."""
        for file in self.user.files:
            if os.path.normpath(file) not in self._known_files:
                message = f"{file.name} was imported in a way that planning cannot follow"
                raise VerdictError("failed", f"{message}; import it at the top of {self.user.file.name}")

    def addresses(self) -> list[int]:
        """Where the latest call has left each returned output. It is zero for one that is in its buffer by now."""
        if not self._outputs:
            return []
        several = (tuple, list) if len(self._outputs) > 1 else tuple
        results = self._results if isinstance(self._results, several) else [self._results]
        if len(results) != len(self._outputs):
            names = ", ".join(each.name for each in self._outputs)
            count = "1 value" if len(results) == 1 else f"{len(results)} values"
            raise VerdictError("failed", f"{self._name} returns {count}, and `returns` names {names}")
        self._results = checked = [self._checked(*each) for each in zip(results, self._outputs, strict=True)]
        return [self._address(*each) for each in zip(checked, self._outputs, strict=True)]

    def _checked(self, result: object, output: Buffer) -> Array:
        array, view = self._arrays.own(result), self._views[output.name]
        if array is None:
            what = "nothing" if result is None else f"a value of type {type(result).__name__}"
            raise VerdictError("failed", f"{self._name} returns {what} for {output.name}, and not {self._arrays.noun}")
        if array.dtype != view.dtype:
            own = str(array.dtype).removeprefix("torch.")
            raise VerdictError("wrong", f"{self._name} returns {own}, but {output.name} holds {output.type}")
        if array.shape != view.shape and not has_shape_of(array.shape, output):
            message = f"{self._name} returns the shape {list(array.shape)}, but {output.name} has {output.shape}"
            raise VerdictError("wrong", message)
        return array

    def _address(self, array: Array, output: Buffer) -> int:
        """A view such as `x.T` has cost no work, so making the output of it belongs to the launch."""
        address = self._arrays.address(array)
        if address == output.address:
            return 0
        if output.is_remote:
            self.note = f"the time includes copying the result to {output.name}, which is in host memory"
        elif address is None or any(each.overlaps(address) for each in self._buffers.values()):
            self.note = (
                f"the time includes copying the result to {output.name}, since it is a view or is not contiguous"
            )
        else:
            return address
        self._arrays.copy(array, self._views[output.name])
        return 0
