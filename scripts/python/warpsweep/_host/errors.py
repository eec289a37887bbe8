"""Turns an exception into the status and the message of a row."""

import difflib
import shlex
import sys
import traceback
from pathlib import Path

from .imports import is_users

_PACKAGES = {"cupy": "cupy-cuda13x", "yaml": "pyyaml", "sklearn": "scikit-learn"}
# By name, since their libraries may be missing. The code is sound, but needs more than this machine has.
_LIMITS = {"OutOfResources", "OutOfMemoryError", "MemoryError"}


class VerdictError(Exception):
    """Ends a point with a status and a message of its own."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


def advice_on_missing(error: ModuleNotFoundError) -> str:
    name = (error.name or "").partition(".")[0]
    return (
        f"{sys.executable} has no module '{name}'; install it, as with `{shlex.quote(sys.executable)} -m pip install "
        f"{_PACKAGES.get(name, name)}`, or name another Python in WARPSWEEP_PYTHON"
    )


def _near_sibling(error: ModuleNotFoundError, module: Path) -> str | None:
    siblings = [each.stem for each in module.parent.glob("*.py") if each != module]
    return next(iter(difflib.get_close_matches(error.name or "", siblings, 1, 0.8)), None)


def is_missing_package(error: BaseException, module: Path) -> bool:
    return (
        isinstance(error, ModuleNotFoundError) and "." not in (error.name or ".") and not _near_sibling(error, module)
    )


def end_of_traceback(error: BaseException, module: Path) -> str:
    """One line, which starts with the last places in the user's own files."""
    frames = [
        f"{Path(each.filename).name}:{each.lineno} in {each.name}"
        for each in traceback.extract_tb(error.__traceback__)
        if Path(each.filename).is_file() and is_users(each.filename, module)
    ]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(f"{Path(error.filename).name}:{error.lineno}")
    if isinstance(error, ModuleNotFoundError) and is_missing_package(error, module):
        cause = advice_on_missing(error)
    elif isinstance(error, ModuleNotFoundError) and (near := _near_sibling(error, module)):
        cause = f"{error}; did you mean '{near}'?"
    elif isinstance(error, SystemExit) and frames and frames[-1].endswith("<module>"):
        cause = f'SystemExit: {error}; keep a script\'s own work behind `if __name__ == "__main__":`'
    else:
        cause = f"{type(error).__name__}: {_shortened(error.msg if isinstance(error, SyntaxError) else str(error))}"
    return ": ".join([" > ".join(frames[-3:]), cause.removesuffix(": ")]).removeprefix(": ")


def _shortened(text: str) -> str:
    """PyTorch says what matters first, and Triton's compiler says it last."""
    line = " ".join(text.split())
    return line if len(line) <= 500 else f"{line[:220]} ... {line[-260:]}"


def outcome_of(error: BaseException, module: Path) -> dict[str, str]:
    if isinstance(error, VerdictError):
        return {"status": error.status, "message": str(error)}
    is_limit = any(kind.__name__ in _LIMITS for kind in type(error).__mro__)
    return {"status": "skipped" if is_limit else "failed", "message": end_of_traceback(error, module)}
