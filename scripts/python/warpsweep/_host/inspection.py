"""Imports a module for planning. It tells what identifies the code, and whether its functions suit the sweep file."""

import difflib
import importlib
import importlib.metadata
import importlib.util
import inspect
import os
import platform
from collections.abc import Callable
from typing import Any

from . import fills
from .channel import Channel, Message
from .errors import VerdictError, end_of_traceback, is_missing_package
from .imports import FRAMEWORKS, scan
from .modules import UserModule, user_module
from .opened import OpenedFiles
from .reach import is_triton_kernel, may_launch_triton


def serve(request: Message) -> None:
    channel = Channel()
    user = user_module(request["module"])
    opened = OpenedFiles(user.file)
    mistakes: dict[str, str] = {}
    launch_triton: list[str] = []
    try:
        for library in request["libraries"]:
            importlib.import_module(library)
        user.load()
        mistakes = {use["of"]: mistake for use in request["uses"] if (mistake := _mistake_in(use, user))}
        functions = {use["function"] for use in request["uses"] if use["of"] not in mistakes}
        launch_triton = [name for name in functions if may_launch_triton(user.function(name))]
    except BaseException as error:
        # A login node has no GPU, which a module may ask for as it is imported.
        lacks_gpu = not request["has_gpu"] and request["libraries"] != ["numpy"]
        if not lacks_gpu or isinstance(error, ImportError | SyntaxError | NameError):
            channel.send(
                {"error": end_of_traceback(error, user.file), "is_missing": is_missing_package(error, user.file)}
            )
            return
    found = scan(user.file, frozenset(user.files | opened.files))
    channel.send(
        {
            "files": sorted({os.path.abspath(file) for file in found.files}),  # noqa: PTH100 (links are kept)
            "versions": _versions(found.libraries.union(request["libraries"])),
            "launch_triton": launch_triton,
            "mistakes": mistakes,
        }
    )


def _versions(libraries: set[str]) -> dict[str, str]:
    if "torch" in libraries and importlib.util.find_spec("triton"):
        libraries.add("triton")  # torch.compile makes its kernels with it.
    if libraries & {"numpy", "cupy"} and importlib.util.find_spec("ml_dtypes"):
        libraries.add("ml_dtypes")  # It gives them their narrow types.
    return {"Python": platform.python_version(), **{name: _version_of(name) for name in libraries}}


def _version_of(library: str) -> str:
    if library in FRAMEWORKS:
        return str(importlib.import_module(library).__version__)
    try:
        return importlib.metadata.version(library)
    except importlib.metadata.PackageNotFoundError:
        packages = importlib.metadata.packages_distributions().get(library, [])
        return " ".join(map(importlib.metadata.version, sorted(packages)))


def _mistake_in(use: Message, user: UserModule) -> str:
    name = use["function"]
    try:
        function = user.function(name)
    except AttributeError:
        scope, _, name = name.rpartition(".")
        try:
            names = vars(user.function(scope) if scope else user.load())
        except (AttributeError, TypeError):
            return f"{user.file.name} has no '{scope}'; it must import that"
        own = [each for each, value in names.items() if callable(value) and not each.startswith("_")]
        near = difflib.get_close_matches(name, own, 1)
        advice = f"did you mean '{near[0]}'?" if near else f"it has {', '.join(own[:30]) or 'none'}"
        return f"{scope or user.file.name} has no function '{name}'; {advice}"
    if is_triton_kernel(function):
        return f"{name} is a Triton kernel, which needs a grid; name a function that launches it as {name}[grid](...)"
    if not callable(function):
        return f"{name} is no function, but of type {type(function).__name__}"
    return _mistake_in_fill(function, use) if "names" in use else _mistake_in_call(function, use)


def _mistake_in_fill(function: Callable[..., Any], use: Message) -> str:
    try:
        fills.wanted_names(function, use["function"], use["names"])
    except VerdictError as error:
        return str(error)
    return ""


def _mistake_in_call(function: Callable[..., Any], use: Message) -> str:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return ""  # A function of a C extension does not tell.
    try:
        signature.bind(*use["arguments"], **dict.fromkeys(use["keywords"]))
    except TypeError as error:
        given = ", ".join([*use["arguments"], *(f"{each}=..." for each in use["keywords"])])
        return f"{use['function']}({', '.join(signature.parameters)}) cannot be called with ({given}): {error}"
    return ""
