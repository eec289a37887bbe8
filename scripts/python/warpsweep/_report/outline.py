"""Chooses what to show of a family: curves along whichever axes were swept, and problems to look at closely."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .family import Family
from .study import CPU, records
from .wording import amount, axis_name, counted, evenly, listed, shortened

_MAX_LOOSE = 12


@dataclass(frozen=True)
class Curve:
    """Problems that differ only along one numeric axis, and those that move with it."""

    family: Family
    axes: tuple[str, ...]
    places: pd.Series  # Each case's value of the first axis, ascending.

    @property
    def rows(self) -> pd.DataFrame:
        return self.placed(self.family.rows)

    @property
    def end(self) -> int:
        """The last case that the GPU has run, or else the last."""
        rows = self.family.rows
        on_gpu = self.places.index[self.places.index.isin(rows["case"][rows["mode"] != CPU])]
        return int((self.places.index if on_gpu.empty else on_gpu)[-1])

    @property
    def title(self) -> str:
        return self.family.title(self._any_row(self.places.index[0]), without=self.axes)

    @property
    def name(self) -> str:
        return axis_name(self.axes[0])

    @property
    def axis_label(self) -> str:
        unit = self._any_row(self.places.index[0])["size_unit"] if self.axes[0] == "size" else ""
        followers = listed(map(axis_name, self.axes[1:]))
        return self.name + (f" ({unit})" if unit else "") + (f", with {followers}" if followers else "")

    def placed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Those of the rows that lie on the curve, with their places in the column `x`."""
        on_curve = rows[rows["case"].isin(self.places.index)]
        return on_curve.assign(x=on_curve["case"].map(self.places))

    def label(self, x: float) -> str:
        cell = self._any_row(self.places.index[self.places == x][0])[self.axes[0]]
        return amount(cell) if x > 1e5 or (np.frexp(self.places)[0] == 0.5).all() else shortened(cell)

    def _any_row(self, case: int) -> dict[str, str]:
        return records(self.family.rows[self.family.rows["case"] == case].head(1))[0]


@dataclass(frozen=True)
class Outline:
    family: Family
    curves: list[Curve]
    loose: list[int]  # Cases that lie on no curve.
    close_ups: list[int]  # The end of each curve, and some loose ones.
    note: str  # What is not drawn.

    @property
    def side_by_side(self) -> list[int]:
        """The cases of the one bar chart, which is the only figure that compares element types."""
        return self.loose + ([curve.end for curve in self.curves] if self.family.compares_types else [])


def outline(family: Family, most_curves: int) -> Outline:
    problems = family.rows.drop_duplicates("case").set_index("case").sort_index()[family.problem_axes]
    numbers = problems.drop(columns="seed", errors="ignore").apply(pd.to_numeric, errors="coerce").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    unplaced = pd.Series(True, index=problems.index)
    sheaves = []
    while candidates := [each for axis in numbers if (each := _sheaf(problems, numbers, str(axis), unplaced))]:
        sheaves.append(max(candidates, key=_Sheaf.merit))
        unplaced[sheaves[-1].curve_of.index] = False

    curves: list[Curve] = []
    for place, sheaf in enumerate(sheaves[:most_curves]):
        share = (most_curves - len(curves)) // (min(len(sheaves), most_curves) - place)
        for chosen in evenly(list(sheaf.curve_of.unique()), share):
            places = numbers[sheaf.axes[0]][sheaf.curve_of.index[sheaf.curve_of == chosen]]
            curves.append(Curve(family, sheaf.axes, places.sort_values()))
    curves.sort(key=lambda curve: curve.axes[0] != "size")
    loose = evenly(list(problems.index[unplaced]), _MAX_LOOSE)
    close_ups = [curve.end for curve in curves] + evenly(loose, max(most_curves - len(curves), 1))
    drawn = {*loose, *(case for curve in curves for case in curve.places.index)}
    note = f"The figures and findings cover {len(drawn):,} of {counted(len(problems), 'problem')}, evenly chosen."
    return Outline(family, curves, loose, list(dict.fromkeys(close_ups)), note if len(drawn) < len(problems) else "")


@dataclass(frozen=True)
class _Sheaf:
    """All curves along the same axes."""

    axes: tuple[str, ...]
    curve_of: pd.Series  # A number for each case that is on one.

    def merit(self) -> tuple[bool, int]:
        longest = int(self.curve_of.value_counts().max())
        return self.axes[0] == "size" and longest > 2, longest


def _sheaf(problems: pd.DataFrame, numbers: pd.DataFrame, axis: str, unplaced: pd.Series) -> _Sheaf | None:
    left = numbers[unplaced & numbers[axis].notna()]
    count = left[axis].nunique()
    zipped = [
        other
        for other in numbers.columns.drop(axis)
        if count > 1 and left[other].nunique() == len(left[[axis, other]].drop_duplicates()) == count
    ]
    fixed = problems[numbers[axis].notna()].drop(columns=[axis, *zipped]).assign(_="")
    curve_of = fixed.groupby(list(fixed.columns), sort=False).ngroup()
    places = numbers[axis].groupby(curve_of)
    length = places.transform("size")
    # A curve may cross earlier ones, but must be mostly new.
    is_new = unplaced.groupby(curve_of).transform("sum") * 2 > length
    good = is_new & (length > 1) & (places.transform("nunique") == length)
    return _Sheaf((axis, *zipped), curve_of[good[curve_of.index]]) if good.any() else None
