"""Imports the user's modules.

One process may serve several folders that use the same names, as `diff` does with the old code and the new. So each
sweep's module has its own `sys.path`, and its own entries in `sys.modules`.
"""

import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from .imports import is_users_module, package_of, search_path

_USUAL_PATH = tuple(sys.path)


class _FromSource(SourceFileLoader):
    """It neither reads nor writes bytecode, whose date cannot tell two edits of one second apart."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class UserModule:
    _active: ClassVar["UserModule | None"] = None

    def __init__(self, file: Path) -> None:
        self.file = file
        self.files = {file}  # The user's files that it has imported so far.
        self._names: set[str] = set()
        self._entries: dict[str, ModuleType] = {}
        self._path = [*search_path(file), *_USUAL_PATH]
        self._module: ModuleType | None = None

    @property
    def is_active(self) -> bool:
        return UserModule._active is self

    def activate(self) -> None:
        if UserModule._active is self:
            return
        if UserModule._active is not None:
            UserModule._active._withdraw()
        sys.meta_path.insert(0, self)
        sys.modules.update(self._entries)
        sys.path[:] = self._path
        UserModule._active = self

    def load(self) -> ModuleType:
        self.activate()
        if self._module is None:
            self._module = self._import()
        return self._module

    def function(self, name: str) -> Callable[..., Any]:
        found: Callable[..., Any] = functools.reduce(getattr, name.split("."), self.load())  # type: ignore[assignment]
        return found

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Every import asks this first. It notes those that are the user's."""
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None and is_users_module(spec, self.file):
            self._names.add(name)
            if spec.has_location:
                self.files.add(Path(str(spec.origin)))
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _FromSource(name, spec.loader.path)
        return spec

    def _withdraw(self) -> None:
        sys.meta_path.remove(self)
        self._entries = {name: sys.modules.pop(name) for name in self._names if name in sys.modules}
        self._path = list(sys.path)

    def _import(self) -> ModuleType:
        if package := package_of(self.file):
            return importlib.import_module(".".join([*package, self.file.stem]).removesuffix(".__init__"))
        name = self.file.stem
        if name in sys.modules or name in sys.stdlib_module_names or not name.isidentifier():
            name = "_sweep_module"
        loader = _FromSource(name, str(self.file))
        spec = importlib.util.spec_from_file_location(name, self.file, loader=loader)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        self._names.add(name)
        loader.exec_module(module)
        return module


@functools.cache
def user_module(file: str) -> UserModule:
    return UserModule(Path(file))
