"""The heat map of one problem's blocks and other tuning axes, beside their occupancy."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from . import style
from .family import Family, settings
from .study import BLOCK_COLUMNS, CPU, records
from .style import Chart
from .wording import axis_name, caveats_note, counted, joined, natural, number, shortened

_MAX_LINES, _MAX_COLUMNS = 28, 9
_MAX_AXES_DOWN = 3  # With more, a map would be mostly empty. The parallel coordinates show such a space.


def heat_chart(family: Family, case: int) -> Chart | None:
    rows = family.rows[family.rows["case"] == case]
    # Kernel times compete only within a mode. The fastest one in which something was tuned is shown.
    tuned = rows[rows.duplicated(["trace", "mode", "variant"])]
    if tuned.empty:
        return None
    mode = tuned["mode"].iloc[0]
    rows = rows[rows["mode"] == mode]
    across, down = _layout(family, rows)
    if len(down) > _MAX_AXES_DOWN or rows["search_step"].notna().any():  # A search leaves most cells out.
        return None
    cells = rows.assign(line=rows.groupby(["variant", "trace", *down], sort=False).ngroup())
    cells = cells[cells[across].isin(cells[across].unique()[:_MAX_COLUMNS])]
    cells = cells[cells["line"].isin(cells["line"].unique()[:_MAX_LINES])]
    names = {
        row["line"]: joined(
            [joined([shortened(row["variant"], 24), settings(row, down).replace("define.", "")]), row["trace"]], ", "
        )
        for row in records(cells.drop_duplicates("line"))
    }
    lines = sorted(names, key=lambda line: natural(names[line]))
    columns = sorted(cells[across].unique(), key=natural)

    def grid(column: str) -> pd.DataFrame:
        return pd.DataFrame(cells.pivot_table(column, "line", across, aggfunc="first"), index=lines, columns=columns)

    what, time = cells["ranked_by"].iloc[0], "ranked_us"
    times, occupancy = grid(time), grid("occupancy_pct")
    least = cells[time].min()
    scale, unit = style.time_unit(least)
    title = f"{family.title(records(cells.head(1))[0])}: tuning"
    count = 2 if occupancy.notna().any(axis=None) else 1
    figure, panels = style.panels(title, count, 1.5 + 0.22 * len(lines), share_y=True)
    _paint(
        panels[0], 100 * least / times, "share of the best speed (%)", lambda share: number(100 * least / share / scale)
    )
    panels[0].set_title(f"{what} time ({unit})")
    if count == 2:
        _paint(panels[1], occupancy, "occupancy (%)", lambda share: f"{share:.0f}")
        panels[1].set_title("occupancy (%)")
    panels[0].set_yticks(range(len(lines)), [shortened(names[line], 56) for line in lines])
    labels = [shortened(column, 12) or "n/a" for column in columns]
    for axes in panels:
        axes.set_xticks(range(len(columns)), labels, rotation=90 if sum(map(len, labels)) > 24 else 0)
        axes.set_xlabel(shortened(axis_name(across)) + (" (threads)" if across.startswith("block") else ""))
    where = "on the CPU" if mode == CPU else f"with memory={mode}"
    first = f"Each cell is one configuration {where}, and the brighter the faster. An empty one has no timed row."
    limit = "The occupancy is theoretical: it is the share of warps that can be resident." if count == 2 else ""
    cut = f"Of {counted(len(rows), 'configuration')}, the {len(cells)} in the fastest lines and columns are drawn."
    return Chart(
        "tuning", figure, joined([first, limit, cut if len(cells) < len(rows) else "", caveats_note(cells["caveats"])])
    )


def _layout(family: Family, rows: pd.DataFrame) -> tuple[str, list[str]]:
    """The axis that goes across and those that go down, for the most compact map."""

    def varying(axes: list[str]) -> list[str]:
        return [axis for axis in axes if rows[axis][rows[axis] != ""].nunique() > 1]

    def without(axes: list[str], axis: str) -> list[str]:
        return [other for other in axes if other != axis]

    def sprawl(layout: tuple[str, list[str]]) -> int:
        width, height = rows[layout[0]].nunique(), rows.groupby(["variant", "trace", *layout[1]]).ngroups
        return (width + 2) * (height + 3)

    tuning, extents = varying(family.tuning_axes), varying(BLOCK_COLUMNS)
    if extents:
        layouts = [("block", tuning), *((axis, without(extents, axis) + tuning) for axis in extents)]
    else:
        tuning = tuning or ["block", *family.tuning_axes]
        layouts = [(axis, without(tuning, axis)) for axis in tuning]
    return min(layouts, key=sprawl)


def _paint(axes: Axes, shares: pd.DataFrame, label: str, text_of: Callable[[float], str]) -> None:
    values = shares.to_numpy(dtype=float)
    height, width = values.shape
    edges = np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5
    floor = min(np.nanmin(values) // 10 * 10, 50)
    mesh = axes.pcolormesh(*edges, values, cmap="cividis", vmin=floor, vmax=100, edgecolors="white", linewidth=0.5)
    for (y, x), share in np.ndenumerate(values):
        if not np.isnan(share):
            colour = "black" if share - floor > 0.55 * (100 - floor) else "white"
            axes.text(x, y, text_of(share), color=colour, fontsize=7 if width < 7 else 5.5, ha="center", va="center")
    axes.set_ylim(height - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.figure.colorbar(mesh, ax=axes, label=label, location="bottom", aspect=30, pad=0.02)
