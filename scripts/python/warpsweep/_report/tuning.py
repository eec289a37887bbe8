"""Figures that stay readable with ten tuning axes: how a search went, and how much each axis matters."""

import pandas as pd
from matplotlib.lines import Line2D

from . import style
from .family import Family
from .study import Row, records
from .style import COLOURS, Chart, bar_panels, write_beside
from .wording import axis_name, caveats_note, factor, joined, quantity, shortened

_MAX_SEARCHES = 6
_MAX_AXES = 20


def progress_chart(family: Family, case: int) -> Chart | None:
    rows = family.rows[family.rows["case"] == case].dropna(subset="search_step").sort_values("search_step")
    if rows.empty:
        return None
    by_energy = (rows["search_by"] == "energy").all()
    rows = rows.dropna(subset="search_cost").assign(mode=rows["mode"].mask(rows["search_by"] == "total", ""))
    searches = [each for _, each in rows.groupby(["trace", "mode"], sort=False)]
    if not searches:
        return None
    scale, unit = (1e3, "mJ") if by_energy else style.time_unit(rows["search_cost"].min())
    shown = searches[:_MAX_SEARCHES]
    figure, panels = style.panels(f"{family.title(records(rows.head(1))[0])}: the search", len(shown), 2.6)
    for axes, each in zip(panels, shown, strict=True):
        times = each["search_cost"] / scale
        axes.plot(each["search_step"], times, "o", color=COLOURS[7], markersize=2)
        axes.step(each["search_step"], times.cummin(), where="post", color=COLOURS[0])
        names = [each["trace"].iloc[0], each["mode"].iloc[0]]
        axes.set(yscale="log", xlabel="points measured", title=shortened(joined(names, ", ")) if len(shown) > 1 else "")
        by = each["ranked_by" if each["search_by"].iloc[0] == "kernel" else "search_by"].iloc[0]
        axes.set_ylabel(f"{quantity(by)} ({unit})")
        axes.grid(axis="y")
        style.plain_ticks(axes.yaxis)
    dot = style.dot(COLOURS[7], "o", 2)
    style.legend(figure, [("a measured point", dot), ("the best so far", Line2D([], [], color=COLOURS[0]))])
    first = "The points in the order in which the search chose them."
    hint = "If the line still falls near its end, a larger budget may find more."
    cut = f"Of {len(searches):,} searches, the first {len(shown)} are drawn." if searches[len(shown) :] else ""
    return Chart("search", figure, joined([first, hint, cut, caveats_note(rows["caveats"])]))


def importance_chart(family: Family, contest: Row) -> Chart | None:
    effects = contest["importance"][:_MAX_AXES]
    if len(effects) < 3:
        return None
    what = "energy" if contest["by"] == "energy" else "kernel time"
    names = [shortened(axis_name(each["column"]), 32) for each in effects]
    figure, (axes,) = bar_panels(f"{family.title(contest)}: how much each axis matters", 1, names)
    places, factors = pd.Series(range(len(effects))), pd.Series([each["factor"] for each in effects])
    axes.barh(places, factors - 1, 0.7, left=1, color=COLOURS[0])
    write_beside(axes, places, factors, [f"{factor(each['factor'])} from {contrast(each)}" for each in effects])
    axes.set(
        xscale="log",
        xlim=(1, max(factors.max(), 1.05) ** 1.5),
        xlabel=f"{what} with the worst value, over that with the best",
    )
    style.plain_ticks(axes.xaxis)
    return Chart(
        "importance",
        figure,
        f"Each bar shows how much the {what} grows from the best value of an axis to its worst. "
        "That is an average over the other axes, so the winner may not have the value that is best here.",
    )


def contrast(effect: Row) -> str:
    return f"{shortened(effect['best'], 20)} to {shortened(effect['worst'], 20)}"
