"""What the page's table and charts get: the columns of all rows, and the view with which each plugin opens."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from . import style
from .family import Family
from .packing import packed_column, rounded
from .study import BAD_STATUSES, BLOCK_COLUMNS, CPU, Study, records
from .wording import axis_name, listed

_MAX_ROWS = 200_000
_MAX_EXACT_ROWS = 20_000
_DIGITS = 4  # Of the lesser numbers in a larger table, which then take half the room.
_MAIN = ["status", "place", "slowdown", "kernel_us", "total_us", "energy_mj"]
_DETAILS = ["caveats", "gb_per_s", "ceiling_pct", "gflop_per_s", "compute_pct", "registers", "occupancy_pct"]


@dataclass(frozen=True)
class Explorer:
    data: dict[str, Any]  # For explorer/main.js.
    omissions: list[str]


def explorer(study: Study, families: list[Family], room: int) -> Explorer:
    """Its data takes at most `room` bytes, unless the columns that no row can do without take more."""
    rows = _chosen_rows(study)
    by_plugin = {family.plugin: family for family in families}
    views = [_view(str(plugin), own, by_plugin.get(str(plugin))) for plugin, own in rows.groupby("plugin", sort=False)]
    if len(views) > 1:
        views.append({"plugin": None, "x": "plugin", "y": "kernel_us", "colour": "status", "pens": {}})
    places = {row: place for place, row in enumerate(rows.index)}
    guides = [
        {**guide, "rows": [places[row] for row in guide["rows"]]}
        for guide in (*_courses(rows), *_fronts(study))
        if all(row in places for row in guide["rows"])
    ]
    pens = [style.pen(style.MODE_COLOURS, place)._asdict() for place in range(24)]
    data = {"rows": len(rows), "views": views, "guides": guides, "pens": pens}
    columns, omissions = _columns(rows, _kinds(study, rows), room - len(json.dumps(data)))
    if len(rows) < len(study.rows):
        omissions.insert(
            0, f"The table has {len(rows):,} of {len(study.rows):,} rows. It leaves out those furthest from winning."
        )
    return Explorer({**data, "columns": columns}, omissions)


def _columns(rows: pd.DataFrame, kinds: dict[str, str], room: int) -> tuple[list[dict[str, Any]], list[str]]:
    """Those that fit, and sentences about the rest."""
    is_exact = len(rows) <= _MAX_EXACT_ROWS
    columns = {}
    for name in sorted(kinds, key=lambda name: ["axis", "main", "detail", "counter", "other"].index(kinds[name])):
        is_needed = kinds[name] in ("axis", "main") or name == "search_step"
        cells = rows[name] if is_exact or is_needed or rows[name].dtype != float else rounded(rows[name], _DIGITS)
        column = packed_column(cells, is_axis=kinds[name] == "axis" or name in BLOCK_COLUMNS)
        size = len(column["values"]) + len(column["codes"])
        if size <= room or is_needed:
            label = name if axis_name(name) in kinds else axis_name(name)
            columns[name] = {"name": name, "label": label, "kind": kinds[name], **column}
            room -= size
    omissions = []
    if not is_exact:
        omissions.append(f"To keep the page small, the numbers after the column point are rounded to {_DIGITS} digits.")
    if left_out := [name for name in kinds if name not in columns]:
        omissions.append(f"For lack of room, the table leaves out the columns {listed(left_out, len(kinds))}.")
    return [columns[name] for name in kinds if name in columns], omissions


def _chosen_rows(study: Study) -> pd.DataFrame:
    """In the table's first order: any changes, and then each problem's rows by their place."""
    rows = study.rows.assign(memory=study.rows["memory"].where(study.rows["mode"] != CPU, CPU))
    rows = rows.assign(case=pd.factorize(rows["problem"])[0], urgency=float("nan"))
    for column in ("kernel_us_low", "kernel_us_high", "total_us_low", "total_us_high"):
        rows[column] = rows[column].mask(rows["assumed"])  # Such an interval was never measured.
    if study.changes:
        cells = study.changes.cells
        rows = rows.drop(columns="urgency").join(cells.assign(urgency=range(len(cells))))
        rows = rows.fillna({"differences": "", "old_winner": ""})
    if len(rows) > _MAX_ROWS:
        is_news = rows["status"].isin(BAD_STATUSES)
        if study.changes:
            is_news |= rows["verdict"].notna() & (rows["verdict"] != "same")
        rows = rows.loc[rows["place"].mask(is_news, 1.5).sort_values(kind="stable").index[:_MAX_ROWS]]
    order = rows[["urgency", "case", "place"]].assign(
        plugin=pd.factorize(rows["plugin"])[0],
        worst=rows.groupby("plugin")["urgency"].transform("min"),  # The page opens on the first plugin.
    )
    return rows.loc[order.sort_values(["worst", "plugin", "urgency", "case", "place"]).index]


def _kinds(study: Study, rows: pd.DataFrame) -> dict[str, str]:
    """The columns in the table's order. Those of the kind "other" show only if the reader asks for all."""
    axes = [name for name in study.identity if name not in BLOCK_COLUMNS[1:]]
    axes = ["file", *("block" if name == "block.x" else name for name in axes)]
    if rows["device"][rows["mode"] != CPU].nunique() > 1:
        axes.append("device")
    changes = list(study.changes.cells.columns) if study.changes else []
    groups: list[tuple[str, list[str]]] = [
        ("main", changes[:4]),
        ("axis", axes),
        ("main", [*_MAIN, "point"]),
        ("detail", [*changes[4:], *_DETAILS]),
        ("counter", study.counters),
        ("detail", ["search_step", "search_stage", "message"]),
        ("other", study.stored),
    ]
    kinds: dict[str, str] = {}
    for kind, names in groups:
        for name in names:
            if kind == "main" or name in ("plugin", "variant") or (rows[name].notna() & (rows[name] != "")).any():
                kinds.setdefault(name, kind)
    return kinds


def _view(plugin: str, rows: pd.DataFrame, family: Family | None) -> dict[str, Any]:
    view: dict[str, Any] = {"plugin": plugin, "x": "variant", "y": "kernel_us", "colour": "variant", "pens": {}}
    if family is None:
        return view
    view["pens"] = {
        name: [(value, family.pen(column, value)._asdict()) for value in family.names[column]]
        for name, column in (("variant", "variant"), ("memory", "mode"))
    }
    first = records(family.contests.head(1))
    effects = first[0]["importance"] if first else []
    telling = [column for effect in effects for column in effect["columns"] if column != "variant"]
    axes = [*family.problem_axes, *telling, "block", *family.tuning_axes]
    axes = ["block" if axis in BLOCK_COLUMNS else axis for axis in axes]
    view["x"] = next((axis for axis in axes if rows[axis].groupby(rows["variant"]).nunique().max() > 1), "variant")
    if rows["memory"][rows["mode"] != CPU].nunique() > 1:
        view["colour"] = "memory"
    # Within one memory mode, totals differ from kernel times only by the noise of the transfers.
    if first and first[0]["by"] == "total" and (len(family.names["mode"]) > 1 or first[0]["ranked_by"] == "total"):
        view["y"] = "total_us"
    if rows["energy_mj"].notna().mean() > 0.5:
        view |= {"x": "energy_mj", "y": "kernel_us"}
    if course := next(_courses(rows), None):
        view |= {"x": course["x"], "y": course["y"]}
    if rows["file"].nunique() > 1:
        view["colour"] = "file"
    return view


def _courses(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """For each search, the rows that were its best when it measured them."""
    rows = rows[rows["search_step"].notna() & rows["timed"]].sort_values("search_step")
    rows = rows.assign(mode=rows["mode"].mask(rows["search_by"] == "total", ""))
    for _, search in rows.groupby(["file", "problem", "device", "cache", "mode"], sort=False):
        by = search["ranked_by" if search["search_by"].iloc[0] == "kernel" else "search_by"].iloc[0]
        costs = search["energy_mj" if by == "energy" else f"{by}_us"].dropna()
        if len(costs) > 1:
            yield {
                "x": "search_step",
                "y": costs.name,
                "rows": list(costs.index[costs == costs.cummin()]),
                "end": float(search["search_step"].max()),
                "name": "the best so far",
                "caption": "If the line still falls near its end, a larger budget may find more.",
            }


def _fronts(study: Study) -> Iterator[dict[str, Any]]:
    for front in study.contests["front"]:
        if front:
            yield {
                "x": "energy_mj",
                "y": "kernel_us",
                "rows": front,
                "end": float(study.rows["energy_mj"][front[0]]),
                "name": "the best trades",
                "caption": "The line joins the rows that no other beats in both time and the whole board's energy.",
            }
