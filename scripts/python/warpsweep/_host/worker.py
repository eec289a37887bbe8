"""Becomes the worker. That is a C++ library, which calls back here for all that is Python."""

import ctypes
import json
from pathlib import Path
from typing import Any

from . import fills
from .arrays import arrays_of, work_on_stream
from .caches import Caches, free_blocks
from .calls import BoundFunction
from .channel import Message, encode
from .errors import outcome_of
from .modules import user_module
from .opened import CallLog
from .settings import TorchSettings

# core/worker/variants/python.hpp describes these two.
_Ask = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
_Launch = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.POINTER(ctypes.c_void_p))


def serve(request: Message) -> None:
    functions = _Functions()
    ctypes.CDLL(request["library"]).warpsweep_serve(_Ask(functions.ask), _Launch(functions.launch))


class _Functions:
    def __init__(self) -> None:
        self._bound: dict[int, BoundFunction] = {}
        self._caches = Caches()
        self._settings = {"": TorchSettings()}  # By module, and before any.
        self._logs: dict[str, CallLog] = {}
        self._reply = ctypes.create_string_buffer(0)

    def ask(self, text: bytes) -> int:
        request = json.loads(text)
        try:
            reply = getattr(self, "_" + request["step"])(request)
        except BaseException as error:
            reply = outcome_of(error, Path(request.get("module", __file__)))
        return self._keep(reply or {})

    def launch(self, key: int, results: Any) -> int | None:
        bound = self._bound[key]
        try:
            bound.call()
            for index, address in enumerate(bound.addresses()):
                results[index] = address
        except BaseException as error:
            return self._keep(outcome_of(error, bound.user.file))
        return None

    def _keep(self, reply: Message) -> int:
        self._reply = ctypes.create_string_buffer(encode(reply))
        return ctypes.addressof(self._reply)

    def _enter(self, call: Message) -> None:
        """Each function starts from the settings that its module has left when it was imported."""
        module = call["module"]
        if module not in self._settings:
            self._settings[""].restore()
            user_module(module).load()
            self._settings[module] = TorchSettings()
            self._logs[module] = CallLog(user_module(module), module)
        self._settings[module].restore()
        self._logs[module].enter_point(call["file_parameters"])

    def _prepare(self, call: Message) -> Message:
        arrays, released = arrays_of(call["arrays"]), 0
        is_first_on_gpu = call["is_first"] and "stream" in call
        if is_first_on_gpu:  # Kernels that the module runs on another stream as it is imported would slow graphs.
            work_on_stream(call["device"], call["stream"])
        if call["is_first"]:
            self._enter(call)
        if is_first_on_gpu:  # It may have imported the other library.
            work_on_stream(call["device"], call["stream"])
            released = self._caches.prepare_for(call)
        self._bound[call["key"]] = BoundFunction(call, arrays)
        return {"released": released}

    def _review(self, request: Message) -> Message:
        return {"note": self._bound[request["key"]].note}

    def _release(self, request: Message) -> None:
        self._bound.pop(request["key"], None)

    def _list_free_blocks(self, _: Message) -> Message:
        return {"blocks": free_blocks()}

    def _fill(self, call: Message) -> None:
        self._enter(call)
        fills.fill(call)
