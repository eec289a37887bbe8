"""Figures along a curve: rates, total times and speed-ups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from . import style
from .outline import Curve
from .rates import with_rates
from .study import CPU, records
from .style import CEILING_COLOUR, COLOURS, DASHES, NEUTRAL_COLOUR, Chart, Dash, Pen
from .wording import caveats_note, evenly, quantity, shortened

_MAX_PLACES = 200
_MAX_MARKED = 32
_BANDS = "Bands are 95% intervals of the median."


class _Pens:
    """A colour and a marker for each name, and a dash for each trace."""

    def __init__(self, pens: dict[str, Pen], curve: Curve, rows: pd.DataFrame) -> None:
        drawn = set(rows["trace"]) - {""}
        self._pens = pens
        self._traces = [trace for trace in style.in_file_order(curve.family.rows, "trace") if trace in drawn]

    def draw(self, axes: Axes, rows: pd.DataFrame, name: str, value: str) -> None:
        pen = self._pens[name]
        for trace, line in rows.dropna(subset=value).sort_values("x").groupby("trace"):
            marker = pen.sign if len(line) <= _MAX_MARKED else ""
            axes.plot(line["x"], line[value], color=pen.colour, marker=marker, linestyle=self._dash(str(trace)))
            if f"{value}_low" in line:
                low, high = line[f"{value}_low"], line[f"{value}_high"]
                axes.fill_between(line["x"], low, high, color=pen.colour, alpha=0.2, linewidth=0)

    def draw_ceilings(self, axes: Axes, rows: pd.DataFrame, level: bool) -> None:
        """A `level` ceiling is the same all along, so it goes on where a row's share of it is too small to tell."""
        for trace, line in rows.dropna(subset="ceiling").groupby("trace"):
            ceiling = line.groupby("x")["ceiling"].max()
            if level:
                ceiling = ceiling.reindex(np.unique(rows["x"])).bfill().dropna()
            marker = "_" if len(ceiling) == 1 else ""
            axes.plot(ceiling, color=CEILING_COLOUR, linewidth=0.8, linestyle=self._dash(str(trace)), marker=marker)

    def legend(self) -> Iterator[tuple[str, Artist]]:
        for name, pen in self._pens.items():
            yield name, Line2D([], [], color=pen.colour, marker=pen.sign)
        for trace in self._traces:
            yield trace, Line2D([], [], color="black", linestyle=self._dash(trace))

    def _dash(self, trace: str) -> Dash:
        return DASHES[self._traces.index(trace) if trace else 0]


def rate_chart(curve: Curve) -> Chart:
    rows, thinned = _thinned(curve, curve.rows)
    rows, dropped = style.fastest(rows, {"trace": len(DASHES), "variant": len(COLOURS), "mode": 6})
    kept = ["x", "trace", "mode", "variant"]
    best, label = with_rates(rows.drop_duplicates(kept))
    modes = sorted(style.in_file_order(best, "mode"), key=lambda mode: mode == CPU)
    pens = _Pens(
        {name: curve.family.pen("variant", name) for name in style.in_file_order(rows, "variant")}, curve, rows
    )
    figure, panels = style.panels(f"{curve.title}: rate against {curve.name}", len(modes), 2.4)
    for axes, mode in zip(panels, modes, strict=True):
        shown = best[best["mode"] == mode]
        pens.draw_ceilings(axes, shown, level=curve.name == "size")
        for variant, line in shown.groupby("variant"):
            pens.draw(axes, line, str(variant), "rate")
        if shown["ceiling"].isna().all() and shown["rate"].max() > 1000 * shown["rate"].min() > 0:
            axes.set_yscale("log")
        else:
            axes.set_ylim(0, 1.06 * np.nanmax([shown["rate_high"].max(), shown["ceiling"].max()]))
        axes.set(title=shortened(mode), ylabel=label)
        _finish(axes, curve, shown, len(modes))
    ceiling = [("ceiling", Line2D([], [], color=CEILING_COLOUR, linewidth=0.8))] * int(best["ceiling"].notna().any())
    style.legend(figure, [*pens.legend(), *ceiling])
    reduced = curve.family.reduced_axes(rows, kept)
    first = "The rate of each variant, in a panel for each memory mode. Transfers are not counted."
    return Chart("rate", figure, style.caption(first, reduced, _BANDS, dropped, thinned, caveats_note(best["caveats"])))


def total_chart(curve: Curve) -> Chart | None:
    rows, thinned = _thinned(curve, curve.rows.dropna(subset="total_us"))
    if (rows["mode"] == CPU).all():
        return None
    rows, dropped = style.fastest(rows, {"trace": len(DASHES), "mode": len(COLOURS)})
    kept = ["x", "trace", "mode"]
    best = rows.drop_duplicates(kept)
    # On a logarithmic axis over six orders of magnitude, the modes would lie on one another.
    least = best.groupby("x")["total_us"].transform("min")
    best = best.assign(**{f"behind{bound}": best[f"total_us{bound}"] / least for bound in ("", "_low", "_high")})
    modes = sorted(style.in_file_order(rows, "mode"), key=lambda mode: mode == CPU)
    pens = _Pens({mode: curve.family.pen("mode", mode) for mode in modes}, curve, rows)
    views = {"total_us": "total time (µs)", "behind": "total time relative to the fastest mode"}
    count = 2 if len(best) > best["x"].nunique() else 1
    figure, panels = style.panels(f"{curve.title}: total time against {curve.name}", count, 2.4)
    for axes, (value, label) in zip(panels, views.items(), strict=False):
        for mode, line in best.groupby("mode"):
            pens.draw(axes, line, str(mode), value)
        axes.set(yscale="log", ylabel=label)
        _finish(axes, curve, best, count)
    style.legend(figure, pens.legend())
    first = "Upload, kernel and download together, for each memory mode."
    notes = _BANDS, dropped, thinned, caveats_note(best["caveats"])
    return Chart("total", figure, style.caption(first, curve.family.reduced_axes(rows, kept), *notes))


def speed_up_chart(curve: Curve) -> Chart | None:
    contests, thinned = _thinned(curve, curve.placed(curve.family.contests))
    rivals = style.SPEED_UP_TITLES
    rivals = {column: title for column, title in rivals.items() if (contests[column] > 0).sum() > 1}
    if not rivals:
        return None
    within_mode = "by " + contests["by"].map(quantity) + ", " + contests["mode"]
    contests = contests.assign(contest=within_mode.where(contests["by"] != "total", "by total time"))
    contests, dropped = style.fastest(contests, {"trace": len(DASHES), "contest": len(COLOURS)})
    of_modes = {
        row["contest"]: Pen(NEUTRAL_COLOUR, 0) if row["by"] == "total" else curve.family.pen("mode", row["mode"])
        for row in records(contests.sort_index().drop_duplicates("contest"))
    }
    pens = _Pens(of_modes, curve, contests)
    figure, panels = style.panels(f"{curve.title}: speed-up against {curve.name}", len(rivals), 2.0)
    for axes, (column, title) in zip(panels, rivals.items(), strict=True):
        axes.axhline(1, color=CEILING_COLOUR, linewidth=0.8)
        for contest, line in contests.groupby("contest"):
            pens.draw(axes, line, str(contest), column)
        limits = min(contests[column].min(), 1) / 1.2, max(contests[column].max(), 1) * 1.2
        axes.set(yscale="log", ylim=limits, title=title, ylabel="speed-up (ratio)")
        _finish(axes, curve, contests, len(rivals))
    style.legend(figure, pens.legend())
    first = "The speed-up of each problem's winner, whichever configuration that is. Above 1, the winner is faster."
    return Chart(
        "speed-up", figure, style.caption(first, [], dropped, thinned, caveats_note(contests["contest_caveats"]))
    )


def _thinned(curve: Curve, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    places = evenly(list(curve.places), _MAX_PLACES)
    note = f"Of {len(curve.places):,} values of {curve.name}, {len(places)} are drawn, evenly chosen."
    return rows[rows["x"].isin(places)], note if len(places) < len(curve.places) else ""


def _finish(axes: Axes, curve: Curve, rows: pd.DataFrame, panels: int) -> None:
    """Scales the x axis so that the measured values spread out, and puts ticks on them if they are few."""
    places = np.unique(rows["x"])
    positive = curve.places[curve.places > 0]
    low, high = positive.min(), positive.max()
    if curve.places.min() >= 0 and high >= 8 * low and positive.iloc[(len(positive) - 1) // 2] < 0.7 * (low + high) / 2:
        if curve.places.min() > 0:
            axes.set_xscale("log")
        else:
            axes.set_xscale("symlog", linthresh=low)
    if len(places) <= _MAX_MARKED:
        labels = [curve.label(x) for x in places]
        room = 90 // (2 if panels == 4 else min(panels, 3))  # In characters.
        spots = axes.xaxis.get_transform().transform(places)
        least_gap = (spots[-1] - spots[0]) * (max(map(len, labels)) + 1) / room
        shown = [len(places) - 1]
        for place in reversed(range(len(places) - 1)):
            if spots[shown[-1]] - spots[place] >= least_gap:
                shown.append(place)
        axes.set_xticks(places[shown], [labels[place] for place in shown])
    else:
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.set_xlabel(shortened(curve.axis_label))
    axes.grid()
    style.plain_ticks(axes.yaxis)
