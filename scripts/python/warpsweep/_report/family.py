"""The timed rows of one plugin, and the part that each of its columns plays."""

from dataclasses import dataclass

import pandas as pd

from . import style
from .study import CPU, Row, Study, records
from .wording import amount, axis_name, joined, shortened


@dataclass(frozen=True)
class Family:
    """Rows are sorted by what ranks them, so the first of any group is its best.

    They gain three columns. `case` numbers the problems. `trace` names the file, device and cache state, as far as
    they vary: rows that differ in these are overlaid, and never compete. `lag` is the kernel's time over the
    problem's least.
    """

    plugin: str
    rows: pd.DataFrame
    contests: pd.DataFrame  # The winning rows, with the columns of their contests.
    standings: pd.DataFrame  # The fastest row of each memory mode, with its place by total time.
    problem_axes: list[str]  # `size`, and the others that vary.
    shared_axes: list[str]  # The rest of the problem.
    tuning_axes: list[str]
    compares_types: bool  # Its problems differ in an element type.
    names: dict[str, list[str]]  # Its values of `variant` and of `mode`, in the file's order.

    def pen(self, column: str, name: str) -> style.Pen:
        """A variant or a memory mode has the same in all figures, whichever others they show."""
        return style.pen(style.COLOURS if column == "variant" else style.MODE_COLOURS, self.names[column].index(name))

    def problem(self, row: Row, without: tuple[str, ...] = ()) -> str:
        shown = (axis for axis in self.problem_axes if row[axis] and axis not in without)
        return " ".join(f"{axis_name(axis)}={amount(row[axis])}" for axis in shown)

    def title(self, row: Row, without: tuple[str, ...] = ()) -> str:
        return joined([shortened(self.plugin), self.problem(row, without)])

    def constants(self) -> str:
        """What all of its problems share, and titles leave out."""
        row = records(self.rows.head(1))[0]
        return settings(row, [name for name in self.shared_axes if (name, row[name]) != ("seed", "1")])

    def configuration(self, row: Row) -> str:
        return joined(map(shortened, row["configuration"].split(" ")))

    def first_contest(self, case: int) -> Row | None:
        """The one with the fastest kernel."""
        found = records(self.contests[self.contests["case"] == case].nsmallest(1, "kernel_us"))
        return found[0] if found else None

    def reduced_axes(self, rows: pd.DataFrame, kept: list[str]) -> list[str]:
        """The axes along which taking the best row of each group of `kept` drops something."""
        axes = [axis for axis in ("variant", "block", *self.tuning_axes) if axis not in kept]
        counts = rows.groupby(kept)[axes].nunique().max()
        return [axis_name(axis) for axis in axes if counts[axis] > 1]


def settings(row: Row, axes: list[str]) -> str:
    return " ".join(f"{axis_name(axis)}={shortened(row[axis], 24)}" for axis in axes if row[axis])


def families(study: Study) -> list[Family]:
    timed = study.rows[study.rows["timed"]]
    return [_family(study, str(plugin), rows) for plugin, rows in timed.groupby("plugin", sort=False)]


def _family(study: Study, plugin: str, rows: pd.DataFrame) -> Family:
    roles = study.roles[plugin]
    axes = ["size", *roles["varying"]]
    files = study.rows.loc[study.rows["plugin"] == plugin, "file"].nunique()  # Also those in which all its rows failed.
    rows = rows.assign(case=rows.groupby(axes, sort=False).ngroup(), trace=_traces(rows, files))
    rows["lag"] = rows["kernel_us"] / rows.groupby("case")["kernel_us"].transform("min")
    contests = study.contests.join(rows, on="winner", how="inner").sort_values("case", kind="stable")
    standings = study.standings.join(rows.drop(columns="place"), on="row", how="inner")
    has_types = any(axis in study.type_columns for axis in axes)
    ranked = rows.sort_values("ranked_us", kind="stable")
    names = {column: list(rows[column].unique()) for column in ("variant", "mode")}
    return Family(plugin, ranked, contests, standings, axes, roles["constant"], roles["tuning"], has_types, names)


def _traces(rows: pd.DataFrame, files: int) -> pd.Series:
    on_cpu = rows["mode"] == CPU
    caches = rows["cache"].where(on_cpu, rows["cache"] + " cache")
    traces = pd.Series("", index=rows.index, dtype=object)
    for words, varies in (
        (rows["file"], files > 1),
        (rows["device"], rows.groupby([rows["file"], on_cpu])["device"].transform("nunique") > 1),
        (caches, ~on_cpu & (caches[~on_cpu].nunique() > 1)),
    ):
        traces = traces.mask(pd.Series(varies, index=rows.index), traces + ", " + words)
    return traces.str.removeprefix(", ")
