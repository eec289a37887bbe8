"""The fork server.

Importing torch takes seconds, and a fork takes milliseconds. So this process imports the libraries, and every other is
forked from it. CUDA does not survive a fork, so it never starts the driver, and never runs the user's code.
"""

import contextlib
import ctypes
import fcntl
import importlib
import os
import signal
import sys
import threading
import traceback
import warnings
from pathlib import Path
from typing import NoReturn

from .._program import IN_HOST
from . import compiling, inspection, worker
from .channel import Channel, Message
from .imports import FRAMEWORKS, scan

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_ROLES = {"inspect": inspection.serve, "compile": compiling.serve, "measure": worker.serve}


def serve() -> None:
    _depend_on_supervisor()
    os.environ[IN_HOST] = "1"
    warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
    os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")  # Asking for a GPU then leaves the driver alone.
    channel = Channel()
    for request in channel:
        if "role" in request:
            channel.send({"id": _fork(request, channel)})
        else:
            _preload(Path(request["module"]), request["libraries"])


def _depend_on_supervisor() -> None:
    """A scheduler signals every process of a job, and only the supervisor is to answer.

    A program that the user's code starts would inherit an ignored signal, so these get a handler instead.
    """
    set_parent_death_signal = 1
    ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
    for stop in _STOP_SIGNALS:
        signal.signal(stop, lambda *_: None)
        signal.siginterrupt(stop, False)


def _heed_signals() -> None:
    for stop in _STOP_SIGNALS:
        signal.signal(stop, signal.SIG_DFL)


def _preload(module: Path, libraries: list[str]) -> None:
    """A library that fails here fails again when the module is inspected, which reports it."""
    found = scan(module)
    wanted = sorted(found.libraries.union(libraries) & FRAMEWORKS)
    compiles = "torch" in wanted and "torch.compile" in found.attributes
    meanwhile = threading.Thread(target=compiling.warm_up_triton)
    if "triton" in wanted or compiles:
        _try_import("triton")
        meanwhile.start()
    for name in wanted + (["torch._dynamo", "torch._inductor.compile_fx"] if compiles else []):
        _try_import(name)
    if meanwhile.ident is not None:
        meanwhile.join()


def _try_import(name: str) -> None:
    with contextlib.suppress(Exception):
        importlib.import_module(name)


def _fork(request: Message, channel: Channel) -> int:
    """The child's own parent leaves at once, which makes the supervisor its parent. It waits until that is so."""
    descriptors = {theirs: channel.receive_descriptor() for theirs in request["descriptors"]}
    (id_from, id_to), (go_from, go_to) = os.pipe(), os.pipe()
    if (between := os.fork()) == 0:
        try:
            if (child := os.fork()) == 0:
                for unused in (id_from, id_to, go_to):
                    os.close(unused)
                os.read(go_from, 1)
                os.close(go_from)
                channel.detach()
                _play(request, descriptors)
            os.setpgid(child, child)
            os.write(id_to, str(child).encode())
        finally:
            os._exit(0)
    os.close(id_to)
    os.waitpid(between, 0)
    child = int(os.read(id_from, 32))
    for unused in (id_from, go_from, go_to, *descriptors.values()):
        os.close(unused)
    return child


def _play(request: Message, descriptors: dict[int, int]) -> NoReturn:
    # They are first moved out of the way, so that placing one cannot close another.
    copies = {theirs: fcntl.fcntl(ours, fcntl.F_DUPFD, 64) for theirs, ours in descriptors.items()}
    for ours in descriptors.values():
        os.close(ours)
    for theirs, copy in copies.items():
        os.dup2(copy, theirs)
        os.close(copy)
    _depend_on_supervisor()
    os.register_at_fork(after_in_child=_heed_signals)
    sys.argv[1:] = []
    try:
        _ROLES[request["role"]](request)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
