"""What all figures share: type, colours, scales and legends."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import matplotlib
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .wording import joined, listed, power, shortened

WIDTH = 7.2  # Inches: both columns of a paper.

# Okabe and Ito's palette, with grey for its yellow. Markers and hatches repeat what colours say.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
# Memory modes and all else have Paul Tol's muted palette, so that no colour means a variant in one figure only.
MODE_COLOURS = ["#332288", "#CC6677", "#999933", "#44AA99", "#882255", "#88CCEE", "#117733", "#AA4499"]
NEUTRAL_COLOUR = "#667788"
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*"]
Dash = tuple[float, tuple[float, ...]]
DASHES: list[Dash] = [(0, each) for each in [(), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 3), (4, 1, 1, 1, 1, 1)]]
CEILING_COLOUR = "#777777"
SPEED_UP_TITLES = {"over_baseline": "over the baseline", "over_cpu": "over the CPU, by total time"}


@dataclass(frozen=True)
class Chart:
    name: str  # For its files.
    figure: Figure
    caption: str

    @property
    def title(self) -> str:
        return self.figure.texts[0].get_text()


class Pen(NamedTuple):
    colour: str
    marker: int  # Its place among MARKERS.

    @property
    def sign(self) -> str:
        return MARKERS[self.marker]


def pen(colours: list[str], place: int) -> Pen:
    """When the colours run out, they come again with other markers."""
    return Pen(colours[place % len(colours)], (place + place // len(colours)) % len(MARKERS))


def use() -> None:
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(
        {
            "text.parse_math": False,  # Users' text stays text, `$x$` too.
            "font.size": 8,
            "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
            "axes.titlesize": 8.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "figure.titlesize": 9.5,
            "figure.titleweight": "bold",
            "grid.color": "#e4e4e4",
            "hatch.linewidth": 0.5,
            "legend.frameon": False,
            "lines.linewidth": 1.3,
            "lines.markersize": 3.5,
            "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
            "savefig.dpi": 200,
            "svg.fonttype": "none",
            "svg.hashsalt": "warpsweep",
        }
    )


def panels(title: str, count: int, height: float, share_y: bool = False) -> tuple[Figure, list[Axes]]:
    """Up to three to a row, each row so many inches high."""
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, 0.3 + rows * height), layout="constrained")
    figure.suptitle(shortened(title, 80))
    grid = list(figure.subplots(rows, columns, squeeze=False, sharey=share_y).flat)
    for unused in grid[count:]:
        unused.remove()
    return figure, grid[:count]


def legend(figure: Figure, entries: Iterable[tuple[str, Artist]]) -> None:
    """Below the panels, in room of its own."""
    given = [(shortened(label, 48), handle) for label, handle in entries]
    if not given:
        return
    columns = max(1, min(len(given), 110 // (max(len(label) for label, _ in given) + 8)))
    # Matplotlib drops an entry whose label starts with an underscore, so labels are set afterwards.
    box = figure.legend([handle for _, handle in given], ["-"] * len(given), loc="lower center", ncols=columns)
    for text, (label, _) in zip(box.get_texts(), given, strict=True):
        text.set_text(label)
    room = 0.12 + 0.17 * -(-len(given) // columns)
    height = figure.get_figheight() + room
    figure.set_figheight(height)
    figure.set_layout_engine("constrained", rect=(0, room / height, 1, 1 - room / height))


def plain_ticks(axis: Axis, most: int = 7) -> None:
    """Numbers as text, and about so many on a logarithmic axis. Call it once the data is drawn."""
    low, high = axis.get_view_interval()
    decades = math.log10(high / low) if axis.get_scale() == "log" else 0
    if decades >= 0.6:
        steps = (1, 2, 5) if 3 * decades < most else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=most + 2))
    elif decades:
        axis.set_major_locator(ticker.MaxNLocator(most - 1, steps=[1, 2, 5, 10]))

    def label(value: float, _place: int) -> str:
        return power(10, round(math.log10(value))) if decades > 5 else f"{value:,.10g}"

    axis.set_major_formatter(ticker.FuncFormatter(label))
    axis.set_minor_locator(ticker.NullLocator())


def fastest(rows: pd.DataFrame, most: dict[str, int]) -> tuple[pd.DataFrame, str]:
    """The rows with at most so many values in each column, and a sentence that names what is left out."""
    dropped: list[str] = []
    for column, count in most.items():
        ranked = rows.groupby(column)["lag"].min().drop("", errors="ignore").sort_values(kind="stable").index
        dropped += [shortened(value) for value in ranked[count:]]
        rows = rows[~rows[column].isin(ranked[count:])]
    return rows, f"The figure leaves out {listed(dropped)}, which took longer." if dropped else ""


def in_file_order(rows: pd.DataFrame, column: str) -> list[str]:
    return list(rows[column].sort_index().unique())


def caption(first: str, reduced: list[str], *rest: str) -> str:
    return joined(
        [first, f"Each value shown is that of the fastest choice of {listed(reduced)}." if reduced else "", *rest]
    )


def bar_panels(title: str, count: int, names: list[str]) -> tuple[Figure, list[Axes]]:
    figure, made = panels(title, count, 0.75 + 0.21 * len(names), share_y=True)
    made[0].set_yticks(range(len(names)), [shortened(name, 52) for name in names])
    made[0].set_ylim(len(names) - 0.4, -0.6)
    for axes in made:
        axes.grid(axis="x")
        axes.tick_params(axis="y", length=0)
    return figure, made


def write_beside(axes: Axes, places: pd.Series, ends: pd.Series, texts: list[str]) -> None:
    for y, x, text in zip(places, ends, texts, strict=True):
        if text:
            axes.annotate(text, (x, y), xytext=(4, 0), textcoords="offset points", va="center", fontsize=7)


def dot(colour: str, marker: str) -> Line2D:
    """A legend's sign for marks without a line."""
    return Line2D([], [], color=colour, marker=marker, linestyle="")


def time_unit(us: float) -> tuple[float, str]:
    """The microseconds in the unit that suits such a time, and its name."""
    return (1e3, "ms") if us >= 1000 else (1, "µs")
