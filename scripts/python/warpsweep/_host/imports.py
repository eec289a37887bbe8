"""Finds what a module imports without running it, and tells the user's files from installed libraries."""

import ast
import functools
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

# These are known by their versions, wherever they are installed. Importing them does not start the driver.
FRAMEWORKS = frozenset({"numpy", "torch", "triton", "cupy"})


@functools.cache
def _library_folders() -> set[Path]:
    usual = [*map(sysconfig.get_path, ("stdlib", "platstdlib")), *site.getsitepackages(), site.getusersitepackages()]
    # Any other folder may hold the user's own packages beside those that pip has put there.
    others = [folder for folder in sys.path if folder not in usual]
    records = (record for folder in others for record in Path(folder).glob("*.dist-info/RECORD"))
    installed = {
        record.parents[1] / line.partition(",")[0].partition("/")[0]
        for record in records
        for line in record.read_text(errors="replace").splitlines()
        if line and not line.startswith((".", "/"))
    }
    return {Path(folder).resolve() for folder in (*usual, *map(str, installed), str(Path(__file__).parents[1]))}


def is_users(file: str | Path, module: Path) -> bool:
    """Whether a file is no part of an installed library. The sweep's `module` may itself lie in one."""
    path, home = Path(file).resolve(), module.parent.resolve()
    return all(
        path.is_relative_to(home) and home.is_relative_to(folder)
        for folder in _library_folders().intersection([path, *path.parents])
    )


def is_users_module(spec: ModuleSpec, module: Path) -> bool:
    places = [spec.origin] if spec.has_location else list(spec.submodule_search_locations or [])
    return spec.name.partition(".")[0] not in FRAMEWORKS and any(is_users(str(each), module) for each in places)


def package_of(file: Path) -> list[str]:
    """The names of the packages round a file, outermost first."""
    names: list[str] = []
    for folder in file.parents:
        if not (folder / "__init__.py").is_file() or not folder.name.isidentifier() or not is_users(folder, file):
            break
        names.insert(0, folder.name)
    return names


def search_path(module: Path) -> list[str]:
    """Its own folder comes first, as it does for a script."""
    folders = module.parent, module.parents[len(package_of(module))]
    return list(dict.fromkeys(map(str, folders)))


@dataclass
class Imports:
    files: set[Path] = field(default_factory=set)  # The user's.
    libraries: set[str] = field(default_factory=set)  # The installed ones that those files name.
    attributes: set[str] = field(default_factory=set)  # Such as "torch.compile".


def scan(module: Path, known: frozenset[Path] = frozenset()) -> Imports:
    """Follows every import statement, also those inside functions, from the module and from the `known` files."""
    found = Imports()
    waiting = [module, *known]
    while waiting:
        file = waiting.pop()
        if file in found.files:
            continue
        found.files.add(file)
        for name in _imported_names(file, found.attributes):
            for spec in _specs(name, module):
                if not is_users_module(spec, module):
                    found.libraries.add(spec.name)
                    break
                if spec.has_location:
                    waiting.append(Path(str(spec.origin)))
    found.libraries -= sys.stdlib_module_names
    return found


def _imported_names(file: Path, attributes: set[str]) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes() if file.suffix == ".py" else "")
    except (SyntaxError, ValueError, OSError):
        return  # Importing it says what is wrong.
    package = package_of(file)
    yield ".".join(package)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            attributes.add(f"{node.value.id}.{node.attr}")
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            yield from (str(each.value) for each in node.args[:1] if isinstance(each, ast.Constant))
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            yield from (".".join(filter(None, [*start, node.module, each.name])) for each in node.names)


def _specs(name: str, module: Path) -> Iterator[ModuleSpec]:
    """Those of each package on the way to a dotted name, as far as there are any."""
    top, *parts = name.split(".")
    try:
        spec = PathFinder.find_spec(top, [*search_path(module), *sys.path]) or importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return
    while spec is not None:
        yield spec
        if not parts or spec.submodule_search_locations is None:
            return
        # The bare name keeps a namespace package from looking for its parent, which is not imported.
        spec = PathFinder.find_spec(parts.pop(0), list(spec.submodule_search_locations))
