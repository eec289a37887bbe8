"""The rows and the contests that `warpsweep report` hands over. They are judged already."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._cells import restore_texts
from .changes import Changes, load_changes

Row = dict[str, Any]

BLOCK_COLUMNS = ["block.x", "block.y", "block.z"]
BAD_STATUSES = ["wrong", "failed", "timeout"]
CPU = "CPU"  # The mode of a row that has no memory mode.


@dataclass(frozen=True)
class Source:
    """One results file."""

    name: str
    warnings: list[str]
    runs: list[Row]  # From its metadata, if it has any.


@dataclass(frozen=True)
class Study:
    """Identity cells stay text, since a float cannot hold every size or seed.

    Rows gain the columns `file`, `mode`, `block`, `timed`, `assumed` (of an interval), `binding` and `binding_pct`
    for the ceiling that binds, `telling_rate` for the name of a column, `overlapped_us` for a total that was
    measured as one span, `ranked_by` and `ranked_us` for what ranks a row within its memory mode, `place` and
    `slowdown` within its contest, and `is_reference` for an unchecked row against which others were checked.
    Every time has an interval, and the fastest row of a memory mode has the total with
    which that mode competed. Contests and standings are those of core/analysis/best.hpp, and name rows by their index.
    Such a row has its label in `configuration`.
    """

    rows: pd.DataFrame
    contests: pd.DataFrame  # `winner`, `by`, `ties`, `front`, `contest_caveats`, `importance`, speed-ups.
    standings: pd.DataFrame  # Of the contests by total time: `row`, its `place` from 0, and its `ties`.
    sources: list[Source]
    changes: Changes | None  # From the first of two files to the second.
    stored: list[str]  # The columns that come from the results files. The next two are among them.
    identity: list[str]
    counters: list[str]
    # Each plugin's `tuning` columns, and its problem's `varying` and `constant` ones.
    roles: dict[str, dict[str, list[str]]]
    type_columns: list[str]  # The parameters and defines whose values are element types.
    tie_margins: str
    assumed_spread: float
    version: str


def records(rows: pd.DataFrame) -> list[Row]:
    """It is several times as fast as `to_dict`, which converts each cell by itself."""
    names = list(rows.columns)
    return [dict(zip(names, cells, strict=True)) for cells in rows.to_numpy(dtype=object).tolist()]


def load(folder: Path) -> Study:
    given = json.loads((folder / "study.json").read_text(encoding="utf-8"))
    files = given["files"]
    names = _short_names([file["name"] for file in files])
    rows = _read_rows(folder / "rows.csv", given["numbers"])
    rows["file"] = np.repeat(names, [file["rows"] for file in files])
    rows["mode"] = rows["mode"].where(rows["mode"] != "", CPU)
    rows["block"] = _blocks(rows)
    rows = rows.assign(**{flag: rows[flag] != "" for flag in ("timed", "assumed", "is_reference")})
    held = [contest for file in files for contest in file["contests"]]
    ratios = dict.fromkeys(["over_baseline", "over_cpu", "lead_over_cpu"], float)
    columns = ["winner", "by", "ties", "front", "contest_caveats", "importance", *ratios]
    contests = pd.DataFrame(held, columns=columns)
    contests = contests.astype({"winner": int, **ratios})
    standings = pd.DataFrame(
        [
            {**standing, "place": place}
            for contest in held
            if contest["by"] == "total"
            for place, standing in enumerate(contest["standings"])
        ],
        columns=["row", "place", "ties"],
    ).astype({"row": int})
    sources = [Source(name, file["warnings"], file["runs"]) for name, file in zip(names, files, strict=True)]
    keys = ["stored", "identity", "counters", "roles", "type_columns", "tie_margins", "assumed_spread", "version"]
    changes = load_changes(folder / "changes.json")
    return Study(rows, contests, standings, sources, changes, **{key: given[key] for key in keys})


def _read_rows(path: Path, numbers: list[str]) -> pd.DataFrame:
    types = {name: float if name in numbers else object for name in pd.read_csv(path, nrows=0).columns}
    empty = {name: ["", "nan", "-nan"] for name in numbers}
    rows = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=empty)
    rows[numbers] = rows[numbers].where(np.isfinite(rows[numbers]))
    restore_texts(rows)
    return rows.copy()  # Joins the columns into one block. pandas warns of a frame that has over 100.


def _short_names(paths: list[str]) -> list[str]:
    """The fewest last parts of the paths that tell them apart."""
    parts = [Path(path).parts for path in paths]
    for count in range(1, max(map(len, parts)) + 1):
        names = [str(Path(*each[-count:])) for each in parts]
        if len(set(names)) == len(names):
            return names
    return [f"{path} ({place})" for place, path in enumerate(paths, 1)]


def _blocks(rows: pd.DataFrame) -> pd.Series:
    shapes = rows["block.x"] + "x" + rows["block.y"] + "x" + rows["block.z"]
    return shapes.str.replace(r"(x1?)+$", "", regex=True)
