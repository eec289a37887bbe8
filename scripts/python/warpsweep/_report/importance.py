"""How much each tuning axis matters, as a figure and in words."""

import pandas as pd

from . import style
from .family import Family
from .study import Row
from .style import NEUTRAL_COLOUR, Chart, bar_panels, write_beside
from .wording import axis_name, factor, joined, listed, shortened

_MAX_AXES = 20


def importance_chart(family: Family, contest: Row) -> Chart | None:
    effects = contest["importance"][:_MAX_AXES]
    if len(effects) < 3:
        return None
    what = "energy" if contest["by"] == "energy" else "kernel time"
    figure, (axes,) = bar_panels(f"{family.title(contest)}: how much each axis matters", 1, list(map(_name, effects)))
    places, factors = pd.Series(range(len(effects))), pd.Series([each["factor"] for each in effects])
    axes.barh(places, factors - 1, 0.7, left=1, color=NEUTRAL_COLOUR)
    write_beside(axes, places, factors, [f"{factor(each['factor'])}; {_best(each)} is best" for each in effects])
    axes.set(
        xscale="log",
        xlim=(1, max(factors.max(), 1.05) ** 1.5),
        xlabel=f"{what} with the worst value, over that with the best",
    )
    style.plain_ticks(axes.xaxis)
    first = (
        f"Each bar shows how much the {what} grows from the best value of an axis to its worst. "
        "That is an average over the other axes, so the winner may not have the value that is best here."
    )
    tied = "Axes that were not free to change one by one share a bar, since their effects cannot be told apart."
    has_ties = any(len(each["columns"] + each["tied"]) > 1 for each in effects)
    return Chart("importance", figure, joined([first, tied if has_ties else ""]))


def about_axes(contest: Row) -> str:
    effects = contest["importance"]
    what, cost = ("energy", "much") if contest["by"] == "energy" else ("kernel time", "long")
    named = [
        f"{_name(each)} ({_best(each)} is best, and the worst takes {factor(each['factor'])} as {cost})"
        for each in effects[:3]
        if each["factor"] >= 1.05
    ]
    if not named or len(effects) < 2:
        return ""
    agrees = all([contest[column] for column in each["columns"]] == each["best"] for each in effects[: len(named)])
    first = f"Averaged over all rows, the {what} depends most on {listed(named)}."
    return first if agrees else f"{first} The winner need not have these values, since the axes interact."


def _name(effect: Row) -> str:
    return " with ".join(shortened(axis_name(column), 32) for column in effect["columns"] + effect["tied"])


def _best(effect: Row) -> str:
    values = [shortened(value, 20) for value in effect["best"]]
    if len(values) == 1 and not effect["tied"]:
        return values[0]
    return " ".join(f"{axis_name(column)}={value}" for column, value in zip(effect["columns"], values, strict=True))
