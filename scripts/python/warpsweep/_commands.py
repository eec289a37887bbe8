"""The program's commands as functions."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ._program import execute

if TYPE_CHECKING:  # The command line starts through this package too, and must not wait for pandas.
    from pandas import DataFrame

FileName: TypeAlias = "str | os.PathLike[str]"
Results: TypeAlias = "FileName | DataFrame"  # A results file, or the rows that `run` has returned.
Option: TypeAlias = "bool | float | FileName | Iterable[FileName] | Mapping[str, object] | None"


def run(sweep: FileName | Mapping[str, object], output: FileName | None = None, **options: Option) -> DataFrame:
    """Checks and times every point of a sweep that has no row yet, and returns all rows of the results file.

    A dictionary has the keys of a sweep file, and its paths start from the working directory. A wrong or failed
    point raises nothing, since it is a row with that `status`.
    """
    with _file_of(sweep, output) as file:
        results = Path(output if output is not None else f"results/{Path(file).stem.lstrip('.')}.csv").absolute()
        execute(["run", _word(file), f"--output={results}", *_flags(options)], shows_output=True)
    rows = _table(results)
    rows.attrs["file"] = str(results)
    return rows


def best(results: Results, **options: Option) -> DataFrame:
    """The winner of each problem."""
    return _table(io.StringIO(execute(["best", _results_file(results), "--csv", *_flags(options)])))


def compare(old: Results, new: Results, **options: Option) -> DataFrame:
    """Each point's `verdict`. One that fails the command raises nothing here."""
    words = ["compare", _results_file(old), _results_file(new), "--csv", *_flags(options)]
    return _table(io.StringIO(execute(words)))


def report(results: Results, *others: Results, output: FileName | None = None, **options: Option) -> Path:
    """Writes one offline page, by default beside the first results file, and returns its path."""
    files = [_results_file(each) for each in (results, *others)]
    page = Path(output) if output is not None else Path(files[0].removesuffix(".csv") + ".html")
    execute(["report", *files, f"--output={page}", *_flags(options)])
    return page


def _table(source: Path | io.StringIO) -> DataFrame:
    import pandas

    # Only an empty cell is missing. A variant may be named NA or None.
    return pandas.read_csv(source, keep_default_na=False, na_values=[""], low_memory=False)


def _word(file: FileName) -> str:
    """A file's name, which no command takes for an option."""
    name = os.fspath(file)
    return f"./{name}" if name.startswith("-") else name


def _results_file(results: Results) -> str:
    if isinstance(results, str | os.PathLike):
        return _word(results)
    file = results.attrs.get("file")
    if file is None or not results.equals(_table(Path(file))):
        raise ValueError(
            "these are not the rows of a results file as it is now; give the file's path, and filter what comes back"
        )
    return str(file)


def _flags(options: Mapping[str, Option]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is None or isinstance(value, bool):
            yield from [flag] if value else []
        elif isinstance(value, Mapping):
            yield from (f"{flag}={axis}={','.join(_texts(values))}" for axis, values in value.items())
        else:
            yield from (f"{flag}={text}" for text in _texts(value))


def _texts(values: object) -> list[str]:
    return (
        [str(each) for each in values]
        if isinstance(values, Iterable) and not isinstance(values, str)
        else [str(values)]
    )


def _plain(value: object) -> object:
    """What stands in a sweep file for a value that JSON lacks."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"a sweep holds text, numbers, lists and dictionaries, and not {value!r}")


@contextmanager
def _file_of(sweep: FileName | Mapping[str, object], output: FileName | None) -> Iterator[FileName]:
    """A dictionary is saved for as long as it runs. An equal call gives it the same name, and so resumes."""
    if not isinstance(sweep, Mapping):
        yield sweep
        return

    import hashlib
    import json

    text = json.dumps(dict(sweep), default=_plain, ensure_ascii=False, indent=1).encode()
    file = Path(f".sweep-{hashlib.sha256(text + os.fsencode(output or '')).hexdigest()[:8]}.yaml")
    file.write_bytes(text)
    try:
        yield file
    finally:
        file.unlink(missing_ok=True)
