"""Figures of single problems: rates side by side, where the time goes, and speed-ups."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from . import style
from .family import Family
from .outline import Outline
from .rates import with_rates
from .study import CPU, records
from .style import CEILING_COLOUR, COLOURS, NEUTRAL_COLOUR, Chart, bar_panels, write_beside
from .wording import caveats_note, duration, evenly, factor, joined, number, shortened

_MAX_BARS = 36
_MAX_MODES = 4
_PARTS = {
    "upload": ("#8fa3b8", "////"),
    "kernel": ("#33404d", ""),
    "download": ("#c9b18f", "...."),
    "overlapped": (NEUTRAL_COLOUR, "xxxx"),
}


def variants_chart(outline: Outline) -> Chart | None:
    family = outline.family
    rows = family.rows[family.rows["case"].isin(outline.side_by_side)]
    if rows.empty:
        return None
    # Zero-copy is some fifty times slower than the rest, so each mode needs a scale of its own.
    rows, dropped = style.fastest(rows, {"mode": _MAX_MODES + 1, "trace": 4, "variant": len(COLOURS)})
    kept = ["case", "trace", "mode", "variant"]
    best, label = with_rates(rows.drop_duplicates(kept))
    variants = style.in_file_order(rows, "variant")
    on_gpu = best[best["mode"] != CPU]
    modes = style.in_file_order(on_gpu, "mode")[:_MAX_MODES] or [CPU]
    best = best[best["mode"].isin([*modes, CPU])]
    lines = best.drop_duplicates(["case", "trace", "variant"])
    lines = lines.assign(order=lines["variant"].map(variants.index)).sort_values(["case", "order", "trace"])
    one = len(outline.side_by_side) == 1
    names = [
        joined(["" if one else family.problem(row), shortened(row["variant"], 24), row["trace"]], ", ")
        for row in records(lines.head(_MAX_BARS))
    ]
    title = family.title(records(best)[0]) if one else family.plugin
    figure, panels = bar_panels(f"{title}: rate by variant", len(modes), names)
    places = lines[["case", "trace", "variant"]].head(_MAX_BARS).assign(y=range(len(names)))
    for axes, mode in zip(panels, modes, strict=True):
        bars = best[best["mode"].isin([mode, CPU])].merge(places)
        errors = np.abs([bars["rate"] - bars["rate_low"], bars["rate_high"] - bars["rate"]])
        colours = [family.pen("variant", variant).colour for variant in bars["variant"]]
        axes.barh(bars["y"], bars["rate"], 0.7, xerr=errors, color=colours, error_kw={"linewidth": 0.8})
        _label_rates(axes, bars)
        axes.set(title=shortened(mode), xlabel=label)
        axes.set_xlim(0, 1.28 * np.nanmax([bars["rate_high"].max(), bars["ceiling"].max()]))
        axes.locator_params(axis="x", nbins=3 if len(modes) > 1 else 6)
        style.plain_ticks(axes.xaxis)
    first = "The rate of each variant, without transfers. Whiskers are 95% intervals of the median."
    ceiling = "The grey line is the ceiling." if best["ceiling"].notna().any() else ""
    more_modes = (
        f"Of {on_gpu['mode'].nunique()} memory modes, four are drawn." if len(modes) < on_gpu["mode"].nunique() else ""
    )
    cut = f"Of {len(lines):,} bars, the first {_MAX_BARS} are drawn." if len(lines) > _MAX_BARS else ""
    text = style.caption(
        first, family.reduced_axes(rows, kept), ceiling, dropped, more_modes, cut, caveats_note(best["caveats"])
    )
    return Chart("variants", figure, text)


def _label_rates(axes: Axes, bars: pd.DataFrame) -> None:
    """A rate that would stand at the ceiling's line, and be read as the ceiling, goes inside its bar."""
    capped = bars.dropna(subset="ceiling")
    axes.vlines(capped["ceiling"], capped["y"] - 0.5, capped["y"] + 0.5, color=CEILING_COLOUR, linewidth=0.8)
    is_inside = bars["rate_high"] > 0.6 * bars["ceiling"]
    write_beside(
        axes, bars["y"][~is_inside], bars["rate_high"][~is_inside], list(map(number, bars["rate"][~is_inside]))
    )
    plate = {"facecolor": "white", "linewidth": 0, "pad": 1}
    for bar in records(bars[is_inside]):
        at = bar["rate"] / 2, bar["y"]
        axes.annotate(number(bar["rate"]), at, ha="center", va="center", fontsize=7, bbox=plate)
    for top in records(capped.nsmallest(1, "y")):
        write_beside(axes, pd.Series([top["y"]]), pd.Series([top["ceiling"]]), ["ceiling"])


def transfers_chart(family: Family, case: int) -> Chart | None:
    rows = family.rows[(family.rows["case"] == case) & (family.rows["mode"] != CPU)].dropna(subset="total_us")
    if rows.empty:
        return None
    rows, dropped = style.fastest(rows, {"trace": 4, "mode": 9})
    kept = ["trace", "mode"]
    best = rows.drop_duplicates(kept).sort_values(["mode", "trace"])
    names = [joined([row["mode"], row["trace"]], ", ") for row in records(best)]
    count = 2 if best["alloc_us"].notna().any() else 1
    figure, panels = bar_panels(f"{family.title(records(best)[0])}: where the time goes", count, names)
    places = pd.Series(range(len(best)))
    scale, unit = style.time_unit(best["total_us"].max())
    is_overlapped = best["overlapped_us"].notna()
    parts = {part: look for part, look in _PARTS.items() if part != "overlapped" or is_overlapped.any()}
    # A total has one launch alone.
    lengths = best.assign(kernel_us=best["single_us"].fillna(best["kernel_us"]).mask(is_overlapped))
    start = np.zeros(len(best))
    for part, (colour, hatch) in parts.items():
        length = lengths[f"{part}_us"].fillna(0).to_numpy() / scale
        panels[0].barh(places, length, 0.7, left=start, color=colour, hatch=hatch, edgecolor="white", linewidth=0)
        start = start + length
    panels[0].set(title="paid for every job", xlabel=f"time ({unit})")
    if count == 2:
        panels[1].barh(places, best["alloc_us"] / scale, 0.7, color=COLOURS[7])
        panels[1].set(title="once: allocating and pinning", xlabel=f"time ({unit})")
    for axes, times in zip(panels, (best["total_us"], best["alloc_us"]), strict=False):
        write_beside(axes, places, times / scale, [duration(time) for time in times])
        axes.set_xlim(0, 1.25 * max(times.max() / scale, 1e-3))
        style.plain_ticks(axes.xaxis)
    patches = [Patch(facecolor=colour, hatch=hatch, edgecolor="white") for colour, hatch in parts.values()]
    style.legend(figure, zip(parts, patches, strict=True))
    first = "The bars show the median times of each memory mode. Zero-copy pays for its transfers in the kernel."
    if is_overlapped.any():
        first += " A pipelined total is measured as one span, since its parts overlap."
    once = "Allocating is timed once, and is not in the total." if count == 2 else ""
    return Chart(
        "transfers",
        figure,
        style.caption(first, family.reduced_axes(rows, kept), once, dropped, caveats_note(best["caveats"])),
    )


def speed_ups_chart(outlines: list[Outline]) -> Chart | None:
    """Of all families, for the problems that are not on a curve or at its end."""
    rivals = style.SPEED_UP_TITLES
    found = [
        (each.family, contest)
        for each in outlines
        for contest in records(each.family.contests[each.family.contests["case"].isin(each.close_ups + each.loose)])
        if any(contest[column] > 0 for column in rivals)
    ]
    if len(found) < 2:
        return None
    shown = evenly(found, _MAX_BARS)
    names = [
        joined([family.title(row), row["trace"], f"{row['mode']} {row['by']}" if row["by"] != "total" else ""], ", ")
        for family, row in shown
    ]
    rivals = {column: name for column, name in rivals.items() if any(row[column] > 0 for _, row in shown)}
    figure, panels = bar_panels("The winners' speed-ups", len(rivals), names)
    for axes, (column, name) in zip(panels, rivals.items(), strict=True):
        ratios = pd.Series([row[column] for _, row in shown]).dropna()
        axes.axvline(1, color=CEILING_COLOUR, linewidth=0.8)
        axes.hlines(ratios.index, 1, ratios, color=NEUTRAL_COLOUR)
        axes.add_line(Line2D(ratios, ratios.index, color=NEUTRAL_COLOUR, marker="o", linestyle=""))
        write_beside(axes, ratios.index.to_series(), ratios.clip(lower=1), [factor(ratio) for ratio in ratios])
        low, high = min(ratios.min(), 1) / 1.15, max(ratios.max(), 1) * 1.15
        axes.set(xscale="log", xlim=(low, high * (high / low) ** 0.4), title=name, xlabel="speed-up (ratio)")
        style.plain_ticks(axes.xaxis, most=4)
    first = "Speed-ups compare total times, unless the label names kernel or energy. Above 1, the winner is better."
    cut = f"Of {len(found):,} winners, {len(shown)} are drawn, evenly chosen." if len(shown) < len(found) else ""
    return Chart("speed-ups", figure, joined([first, cut, caveats_note(row["contest_caveats"] for _, row in shown)]))
