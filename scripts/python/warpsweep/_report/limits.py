"""Figures of what stands in the way: the roofline, and the trade between time and energy."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from . import style
from .family import Family
from .study import CPU, Row, records
from .style import CEILING_COLOUR, COLOURS, MARKERS, Chart
from .wording import caveats_note, evenly, flops, joined, number, shortened

_MAX_TRACES = 3
_MAX_DOTS = 2000
_MAX_NAMED = 8


def roofline_chart(family: Family) -> Chart | None:
    rows = family.rows[(family.rows["gflop_per_s"] > 0) & (family.rows["gb_per_s"] > 0)]
    # A kernel that works in host memory has another slope above it.
    rows = rows[(rows["mode"] != CPU) & ~rows["mode"].str.contains("zero-copy")]
    if not (rows[["ceiling_pct", "compute_pct"]] > 0).to_numpy().any():
        return None
    rows, dropped = style.fastest(rows, {"trace": _MAX_TRACES, "variant": len(COLOURS)})
    kept = ["trace", "case", "variant"]
    best = rows.drop_duplicates(kept)
    counted = bool((best["dram_bytes"] > 0).all())
    gb_per_s = best["dram_bytes"] / best["kernel_us"] / 1e3 if counted else best["gb_per_s"]
    best = best.assign(intensity=best["gflop_per_s"] / gb_per_s)
    variants, traces = style.in_file_order(best, "variant"), style.in_file_order(best, "trace")
    figure, panels = style.panels(f"{family.plugin}: roofline", len(traces), 3.0, share_y=True)
    for axes, trace in zip(panels, traces, strict=True):
        shown = best[best["trace"] == trace]
        _draw_roofs(axes, rows[rows["trace"] == trace], shown["intensity"])
        shown = shown.iloc[evenly(range(len(shown)), _MAX_DOTS)]
        for place, variant in enumerate(variants):
            own = shown[shown["variant"] == variant]
            axes.plot(own["intensity"], own["gflop_per_s"], MARKERS[place], color=COLOURS[place])
        axes.set(xscale="log", yscale="log", title=shortened(trace), xlabel="operations a byte", ylabel="GFLOP/s")
        axes.margins(y=0.08)
        axes.grid()
    for axes in panels:
        style.plain_ticks(axes.xaxis)
        style.plain_ticks(axes.yaxis)
    style.legend(
        figure, [(variant, style.dot(COLOURS[place], MARKERS[place])) for place, variant in enumerate(variants)]
    )
    source = "the counters saw move through DRAM" if counted else "the job must read and write"
    first = f"Each mark is one variant on one problem. Its arithmetic intensity counts the bytes that {source}."
    first += " The lines are the measured ceilings."
    unknown = "Some marks have no compute ceiling. Tensor cores get one only if the sweep reads counters."
    notes = "" if _has_flat_roof(best).all() else unknown, dropped, caveats_note(best["caveats"])
    return Chart("roofline", figure, style.caption(first, family.reduced_axes(rows, kept), *notes))


def _has_flat_roof(rows: pd.DataFrame) -> pd.Series:
    return rows["compute_pct"].notna() | (rows["binding"] == "tensor cores")


def _draw_roofs(axes: Axes, rows: pd.DataFrame, intensities: pd.Series) -> None:
    """A ceiling is a row's rate over its share. The row with the largest share gives it most exactly."""

    def ceiling(among: pd.DataFrame, rate: str, share: str) -> float:
        nearest = among[among[share] > 0].nlargest(1, share)
        return float((100 * nearest[rate] / nearest[share]).max())

    slope = ceiling(rows, "gb_per_s", "ceiling_pct")
    by_type = rows[rows["compute_pct"] > 0].groupby("compute_type")
    flats = {str(name).upper(): ceiling(own, "gflop_per_s", "compute_pct") for name, own in by_type}
    if (on_tensor_cores := rows["binding"] == "tensor cores").any():
        # Their peak depends on the instructions used, so the fastest row's is drawn.
        flats["Tensor cores"] = ceiling(rows[on_tensor_cores].nlargest(1, "gflop_per_s"), "gflop_per_s", "binding_pct")
    ridges = [flat / slope for flat in flats.values()]
    left, right = np.nanmin([*intensities, *ridges]) / 4, np.nanmax([*intensities, *ridges]) * 4
    for name, flat in flats.items():
        axes.plot([np.fmax(left, flat / slope), right], [flat, flat], color=CEILING_COLOUR, linewidth=0.8)
        _write(axes, f"{shortened(name)}, {flops(flat)}", (right, flat), (0, 3), "right")
    if not np.isnan(slope):
        end = max(ridges) if ridges and _has_flat_roof(rows).all() else right
        axes.plot([left, end], [slope * left, slope * end], color=CEILING_COLOUR, linewidth=0.8)
        _write(axes, f"{number(slope)} GB/s", (left, slope * left), (12, -2), "left")


def energy_chart(family: Family, contest: Row) -> Chart | None:
    rows = family.rows
    rows = rows[(rows["case"] == contest["case"]) & (rows["trace"] == contest["trace"]) & (rows["energy_mj"] > 0)]
    front = rows.loc[[place for place in contest["front"] if place in rows.index]]
    rows = rows[rows["mode"].isin(front["mode"])]
    if len(rows) < 2:
        return None
    figure, (axes,) = style.panels(f"{family.title(contest)}: time against energy", 1, 3.0)
    beaten = rows.drop(front.index).head(_MAX_DOTS)
    axes.plot(beaten["kernel_us"], beaten["energy_mj"], "o", color=COLOURS[7], markersize=2)
    axes.step(front["kernel_us"], front["energy_mj"], "o-", where="post", color=COLOURS[0])
    entries: list[tuple[str, Artist]] = []
    for place, row in enumerate(evenly(records(front), _MAX_NAMED), 1):
        _write(axes, str(place), (row["kernel_us"], row["energy_mj"]), (-3, -8), "right")
        entries.append((f"{place}: {family.configuration(row)}", style.dot(COLOURS[0], "o")))
    axes.set(xscale="log", yscale="log", xlabel="kernel time (µs)", ylabel="energy of a launch (mJ)")
    axes.margins(0.08)
    axes.grid()
    style.plain_ticks(axes.xaxis)
    style.plain_ticks(axes.yaxis)
    style.legend(figure, entries, most=100)
    first = (
        f"The configurations with {front['mode'].iloc[0]} memory. The line joins those that no other beats in both "
        "time and energy. The energy is the whole board's."
    )
    cut = f"Only the {_MAX_DOTS:,} fastest of the others are drawn." if len(rows) > len(front) + _MAX_DOTS else ""
    return Chart("energy", figure, joined([first, cut, caveats_note(rows["caveats"])]))


def _write(axes: Axes, text: str, at: tuple[float, float], offset: tuple[int, int], side: str) -> None:
    axes.annotate(text, at, xytext=offset, textcoords="offset points", ha=side, fontsize=7)
