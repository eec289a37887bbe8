"""The rows and the contests that `warpsweep report` hands over."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

Row = dict[str, Any]

BLOCK_COLUMNS = ["block.x", "block.y", "block.z"]
BAD_STATUSES = ["wrong", "failed", "timeout"]
CPU = "CPU"  # The mode of a row that has no memory mode.

_NUMBERS = [
    *(f"{time}_us{bound}" for time in ("kernel", "total") for bound in ("", "_low", "_high")),
    *("upload_us", "download_us", "alloc_us"),
    *("gb_per_s", "items_per_s", "gflop_per_s", "ceiling_pct", "occupancy_pct"),
]


@dataclass(frozen=True)
class Source:
    """One results file."""

    name: str
    warnings: list[str]
    runs: list[Row]  # From its metadata, if it has any.


@dataclass(frozen=True)
class Study:
    """Identity cells stay text, since a float cannot hold every size or seed.

    Rows gain the columns `file`, `mode`, `block`, `timed` and `assumed` (of an interval). A contest has `winner`,
    `by`, `ties`, `over_baseline` and `over_cpu`, and names rows by their index.
    """

    rows: pd.DataFrame
    contests: pd.DataFrame
    sources: list[Source]
    tuning: dict[str, list[str]]  # Each plugin's parameters and defines that do not change the problem.
    tie_us: float
    assumed_spread: float
    version: str


def records(rows: pd.DataFrame) -> list[Row]:
    return cast("list[Row]", rows.to_dict("records"))


def load(folder: Path) -> Study:
    given = json.loads((folder / "study.json").read_text(encoding="utf-8"))
    files = given["files"]
    names = _short_names([file["name"] for file in files])
    rows = _read_rows(folder / "rows.csv")
    rows["file"] = np.repeat(names, [file["rows"] for file in files])
    rows["mode"] = _modes(rows)
    rows["block"] = _blocks(rows)
    rows["timed"] = rows["status"].isin(["ok", "unchecked"]) & (rows["kernel_us"] > 0)
    _complete_times(rows, given["assumed_spread"])
    contests = pd.DataFrame(
        [contest for file in files for contest in file["contests"]],
        columns=["winner", "by", "ties", "over_baseline", "over_cpu"],
    ).astype({"winner": int, "over_baseline": float, "over_cpu": float})
    sources = [Source(name, file["warnings"], file["runs"]) for name, file in zip(names, files, strict=True)]
    return Study(rows, contests, sources, given["tuning"], given["tie_us"], given["assumed_spread"], given["version"])


def _read_rows(path: Path) -> pd.DataFrame:
    types = {name: float if name in _NUMBERS else object for name in pd.read_csv(path, nrows=0).columns}
    empty = {name: ["", "nan", "-nan"] for name in _NUMBERS}
    rows = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=empty)
    rows[_NUMBERS] = rows[_NUMBERS].where(np.isfinite(rows[_NUMBERS]))
    # What guards a cell against spreadsheets goes. Bytes that cannot be printed stay escaped.
    for name in rows.columns.difference(_NUMBERS):
        if any(cell.startswith("'") or r"\x5c" in cell for cell in rows[name].unique()):
            rows[name] = rows[name].str.removeprefix("'").str.replace(r"\x5c", "\\", regex=False)
    return rows


def _short_names(paths: list[str]) -> list[str]:
    """The fewest last parts of the paths that tell them apart."""
    parts = [Path(path).parts for path in paths]
    for count in range(1, max(map(len, parts)) + 1):
        names = [str(Path(*each[-count:])) for each in parts]
        if len(set(names)) == len(names):
            return names
    return [f"{path} ({place})" for place, path in enumerate(paths, 1)]


def _modes(rows: pd.DataFrame) -> pd.Series:
    modes = rows["memory"].where(rows["memory"] != "", CPU)
    for column in rows.columns[rows.columns.str.startswith("memory.")]:
        as_the_rest = (rows[column] == "") | (rows[column] == rows["memory"])
        modes = modes.where(as_the_rest, modes + f" {column}=" + rows[column])
    return modes


def _blocks(rows: pd.DataFrame) -> pd.Series:
    shapes = rows["block.x"] + "x" + rows["block.y"] + "x" + rows["block.z"]
    return shapes.str.replace(r"(x1?)+$", "", regex=True)


def _complete_times(rows: pd.DataFrame, assumed_spread: float) -> None:
    """As `best` judges them: a CPU transfers nothing, and a median without an interval is given a wide one."""
    for bound in ("", "_low", "_high"):
        rows.loc[rows["mode"] == CPU, f"total_us{bound}"] = rows[f"kernel_us{bound}"]
    rows["assumed"] = False
    for time in ("kernel_us", "total_us"):
        rows["assumed"] |= rows[time].notna() & rows[f"{time}_low"].isna()
        rows[f"{time}_low"] = rows[f"{time}_low"].fillna(rows[time] * (1 - assumed_spread))
        rows[f"{time}_high"] = rows[f"{time}_high"].fillna(rows[time] * (1 + assumed_spread))
