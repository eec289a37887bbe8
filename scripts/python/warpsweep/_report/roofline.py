"""The roofline: each variant's rate of arithmetic, under the measured ceilings."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from . import style
from .family import Family
from .study import CPU
from .style import CEILING_COLOUR, COLOURS, Chart
from .wording import caveats_note, evenly, flops, number, shortened

_MAX_TRACES = 3
_MAX_DOTS = 2000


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
    pens = {variant: family.pen("variant", variant) for variant in style.in_file_order(best, "variant")}
    traces = style.in_file_order(best, "trace")
    figure, panels = style.panels(f"{family.plugin}: roofline", len(traces), 3.0, share_y=True)
    for axes, trace in zip(panels, traces, strict=True):
        shown = best[best["trace"] == trace]
        _draw_roofs(axes, rows[rows["trace"] == trace], shown["intensity"])
        shown = shown.iloc[evenly(range(len(shown)), _MAX_DOTS)]
        for variant, pen in pens.items():
            own = shown[shown["variant"] == variant]
            axes.plot(own["intensity"], own["gflop_per_s"], pen.sign, color=pen.colour)
        axes.set(xscale="log", yscale="log", title=shortened(trace), xlabel="operations a byte", ylabel="GFLOP/s")
        axes.margins(y=0.08)
        axes.grid()
    for axes in panels:
        style.plain_ticks(axes.xaxis)
        style.plain_ticks(axes.yaxis)
    style.legend(figure, [(variant, style.dot(pen.colour, pen.sign)) for variant, pen in pens.items()])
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


def _write(axes: Axes, text: str, at: tuple[float, float], offset: tuple[int, int], side: str) -> None:
    axes.annotate(text, at, xytext=offset, textcoords="offset points", ha=side, fontsize=7)
