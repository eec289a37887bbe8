"""Notes the files that a module reads or loads, such as weights, a library, or the source of a CuPy kernel."""

import json
import os
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from .imports import is_users
from .modules import UserModule

_LOG = 5  # core/python/fork_server.cpp reads it.
_CACHES = ("TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TORCH_EXTENSIONS_DIR", "CUPY_CACHE_DIR")
_SYSTEM = ("/proc/", "/sys/", "/etc/", "/usr/", "/lib/", "/lib64/")


class OpenedFiles:
    """From now on, `files` gains what the user's own code opens, any library that is loaded by its path, and whatever
    is read in the module's folder."""

    def __init__(self, module: Path, on_new: Callable[[Path], None] = lambda _: None) -> None:
        self.files: set[Path] = set()
        self._on_new = on_new
        self._written: set[Path] = set()
        self._module = module
        self._standard = ("<", sysconfig.get_path("stdlib"))
        is_users(module, module)  # Its first call opens files itself.
        sys.addaudithook(self._hear)

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event not in ("open", "ctypes.dlopen") or not isinstance(details[0], str | os.PathLike):
            return
        file = Path(details[0]).absolute()
        if file in self.files:  # A function may open it in each call that is timed.
            return
        if file.parent.name == "__pycache__":
            file = file.parent.with_name(file.name.partition(".")[0] + ".py")
        if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(file)
        is_beside = file.is_relative_to(self._module.parent)
        is_chosen = not str(file).startswith(_SYSTEM) and (event != "open" or self._is_asked_by_user(sys._getframe(1)))
        if (is_beside or is_chosen) and file.is_file() and is_users(file, self._module) and not self._is_cached(file):
            self.files.add(file)
            self._on_new(file)

    def _is_asked_by_user(self, frame: FrameType | None) -> bool:
        while frame and (name := frame.f_code.co_filename).startswith(self._standard) and "-packages" not in name:
            frame = frame.f_back
        return frame is not None and is_users(frame.f_code.co_filename, self._module)

    def _is_cached(self, file: Path) -> bool:
        folders = Path(os.path.relpath(file.parent, self._module.parent)).parts
        return (
            file in self._written
            or any(name != ".." and name.startswith((".", "torchinductor_")) for name in folders)
            or any(file.is_relative_to(Path(os.environ[name]).absolute()) for name in _CACHES if os.environ.get(name))
        )


class CallLog:
    """Tells the supervisor of the files that a module's functions open, which its import has not shown."""

    def __init__(self, user: UserModule, name: str) -> None:
        self._user, self._name = user, name
        self._parameters: set[Path] = set()
        self._logged: set[Path] = set()
        self._opened = OpenedFiles(user.file, self._add)

    def enter_point(self, file_parameters: list[str | None]) -> None:
        """A point's own hashes cover its file parameters, which must not outdate the rows of other points."""
        self._parameters = {Path(each) for each in file_parameters if each}
        self._opened.files.clear()

    def _add(self, file: Path) -> None:
        if self._user.is_active and file not in self._parameters and file not in self._logged:
            self._logged.add(file)
            os.write(_LOG, json.dumps([self._name, str(file)]).encode() + b"\n")
