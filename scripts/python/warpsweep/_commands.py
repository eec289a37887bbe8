"""The program's commands as functions."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ._cells import restore_texts
from ._program import execute

if TYPE_CHECKING:  # The command line starts through this package too, and must not wait for pandas.
    from pandas import DataFrame

FileName: TypeAlias = "str | os.PathLike[str]"
Results: TypeAlias = "FileName | DataFrame"  # A results file, its sweep file, or the rows that `run` has returned.
Option: TypeAlias = "bool | float | FileName | Iterable[FileName] | Mapping[str, object] | None"


def run(sweep: FileName | Mapping[str, object], output: FileName | None = None, **options: Option) -> DataFrame:
    """Checks and times every point of a sweep that has no row yet, and returns the rows that are not outdated.

    A dictionary has the keys of a sweep file, and its paths start from the working directory. A wrong or failed
    point raises nothing, since it is a row with that `status`.
    """
    file = _saved(sweep, output) if isinstance(sweep, Mapping) else sweep
    results = os.fspath(output) if output is not None else f"results/{_name_of_results(Path(file))}.csv"
    execute(["run", _word(file), f"--output={results}", *_flags(options)], shows_output=True)
    rows = _present_rows(Path(results))
    rows.attrs.update(file=str(Path(results).absolute()), sweep=str(Path(file).absolute()))
    return rows


def best(results: Results, **options: Option) -> DataFrame:
    """The winner of each problem."""
    return _table(io.StringIO(execute(["best", _results_file(results), "--csv", *_flags(options)]).output))


def compare(old: Results, new: Results, **options: Option) -> DataFrame:
    """Each point's `verdict`. One that fails the command raises nothing here."""
    words = ["compare", _results_file(old), _results_file(new), "--csv", *_flags(options)]
    return _table(io.StringIO(execute(words).output))


def report(results: Results, *others: Results, output: FileName | None = None, **options: Option) -> Path:
    """Writes one offline page, by default beside the first results file, and returns its path."""
    files = [_results_file(each) for each in (results, *others)]
    printed = execute(["report", *files, *_flags({"output": output, **options})])
    return Path(printed.last_message.removeprefix("wrote ") if output is None else output)


def _name_of_results(sweep: Path) -> str:
    is_recording = sweep.name == "sweep.yaml" and sweep.with_name("kernel.cubin").is_file()
    return sweep.parent.resolve().name if is_recording else sweep.stem.lstrip(".")


def _table(source: Path | io.StringIO) -> DataFrame:
    import pandas

    # Only an empty cell is missing. A variant may be named NA or None.
    rows = pandas.read_csv(source, keep_default_na=False, na_values=[""], low_memory=False)
    restore_texts(rows)
    return rows


def _present_rows(file: Path) -> DataFrame:
    rows = _table(file)
    return rows[rows["outdated"].isna()].reset_index(drop=True)


def _word(file: FileName) -> str:
    """A file's name, which no command takes for an option."""
    name = os.fspath(file)
    return f"./{name}" if name.startswith("-") else name


def _results_file(results: Results) -> str:
    if isinstance(results, str | os.PathLike):
        return _word(results)
    file = results.attrs.get("file")
    if file is None or not results.equals(_present_rows(Path(file))):
        raise ValueError(
            "these rows have been changed, or a later run has replaced them in their file; filter what comes back "
            "instead, and give each run that you will compare an `output` of its own"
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
    if isinstance(value, type) and value.__module__ == "numpy":
        return value.__name__
    if type(value).__name__.lower().endswith("dtype") or type(value).__name__.startswith("dtype"):
        return str(value).removeprefix("torch.")
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"a sweep holds text, numbers, lists and dictionaries, and not {value!r}")


def _saved(sweep: Mapping[str, object], output: FileName | None) -> Path:
    """A hidden file in the working directory. A later dictionary for the same output is an edit of it."""
    import hashlib
    import json

    text = json.dumps(dict(sweep), default=_plain, ensure_ascii=False, indent=1).encode()
    name = hashlib.sha256(text if output is None else os.fsencode(output)).hexdigest()[:8]
    file = Path(f".sweep-{name}.yaml")
    if not file.is_file() or file.read_bytes() != text:
        file.write_bytes(text)
    return file
