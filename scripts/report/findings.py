"""The sentences with which the page opens."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from family import Family
from outline import Curve, Outline
from study import BAD_STATUSES, CPU, Row, Study, records
from wording import counted, duration, factor, joined, listed, percent

Finding = tuple[str, str]  # What it is about, and what holds for that.

_MOST_TRACES = 6
_MOST_CONTESTS = 18


class _Race(NamedTuple):
    what: str
    where: str


def overall(study: Study) -> list[str]:
    """What the reader must know before trusting the rest."""
    counts = study.rows["status"].value_counts()
    total = counted(len(study.rows), "point")
    sentences = []
    if not study.rows["timed"].any():
        sentences.append("No point was timed, so there is nothing to rank.")
    if bad := [f"{counts[status]:,} {status}" for status in (*BAD_STATUSES, "skipped") if status in counts]:
        sentences.append(f"Without a time: {listed(bad)}, of {total}.")
    if "unchecked" in counts:
        sentences.append(f"Unchecked, for want of a reference: {counts['unchecked']:,} of {total}.")
    if assumed := study.rows["assumed"].sum():
        sentences.append(
            f"With too few samples for an interval, and given one of {study.assumed_spread:.0%} either side: "
            f"{assumed:,} of {total}."
        )
    return sentences + [f"{source.name}: {warning}." for source in study.sources for warning in source.warnings]


def findings(outline: Outline, tie_us: float) -> Iterator[Finding]:
    family = outline.family
    for case in outline.close_ups:
        contests = records(family.contests[family.contests["case"] == case])
        several_modes = len({contest["mode"] for contest in contests}) > 1
        for contest in contests[:_MOST_CONTESTS]:
            yield _about(family.title(contest), contest["trace"]), _best(family, contest, several_modes)
        if untold := contests[_MOST_CONTESTS:]:
            yield family.title(untold[0]), f"`warpsweep best` has {counted(len(untold), 'more winner')}."
    for curve in outline.curves:
        rows = curve.rows
        traces = list(rows[rows["mode"] != CPU].groupby("trace", sort=False))  # The fastest first.
        for trace, gpu in traces[:_MOST_TRACES]:
            cpu = rows[(rows["mode"] == CPU) & (rows["file"] == gpu["file"].iloc[0])]
            if text := joined([_modes(curve, gpu, tie_us), _gpu_and_cpu(curve, gpu, cpu, tie_us)]):
                yield _about(curve.title, str(trace)), text
        if slower := listed(str(trace) for trace, _ in traces[_MOST_TRACES:]):
            yield curve.title, f"Slower, and not told: {slower}."


def _about(title: str, trace: str) -> str:
    return f"{title} ({trace})" if trace else title


def _best(family: Family, contest: Row, several_modes: bool) -> str:
    with_transfers = contest["by"] == "total" and contest["mode"] != CPU
    time = duration(contest["total_us"]) + " with transfers" if with_transfers else duration(contest["kernel_us"])
    what = "GPU configuration" if with_transfers else "CPU variant" if contest["mode"] == CPU else "kernel"
    if several_modes and what == "kernel":
        what += f" with {contest['mode']} memory"
    speed_ups = [
        f"{factor(contest[column])} as fast as {rival}"
        for column, rival in (("over_baseline", "the baseline"), ("over_cpu", "the CPU"))
        if factor(contest[column]) and not (column == "over_baseline" and contest["variant"] == "baseline")
    ]
    ties, ceiling = len(contest["ties"]), contest["ceiling_pct"]
    return joined(
        [
            joined([f"The fastest {what} is {family.configuration(contest)}, at {time}", listed(speed_ups)], ": ")
            + ".",
            f"The kernel reaches {percent(ceiling)} of its bandwidth ceiling." if ceiling >= 1 else "",
            f"It ties with {counted(ties, 'other')}." if ties else "",
            "Its output is unchecked." if contest["status"] == "unchecked" else "",
        ]
    )


def _modes(curve: Curve, rows: pd.DataFrame, tie_us: float) -> str:
    rows = rows.dropna(subset="total_us")
    # Modes for single buffers make too many pairs, so only the three that come nearest to winning are told.
    lag = rows["total_us"] / rows.groupby("x")["total_us"].transform("min")
    modes = sorted(lag.groupby(rows["mode"]).min().nsmallest(3).index)
    told: dict[str, list[str]] = {}  # What holds in the same place is told together.
    for pair in combinations(modes, 2):
        if race := _race(curve, {mode: rows[rows["mode"] == mode] for mode in pair}, "total_us", tie_us):
            told.setdefault(race.where, []).append(race.what)
    clauses = [f"{listed(told[where])} {where}" for where in sorted(told, key=lambda where: "between" not in where)]
    return f"By total time, {'; '.join(clauses)}." if clauses else ""


def _gpu_and_cpu(curve: Curve, gpu: pd.DataFrame, cpu: pd.DataFrame, tie_us: float) -> str:
    if (cpu["variant"] == "cpu").any():
        cpu = cpu[cpu["variant"] == "cpu"]
    if (beside := cpu["host"].isin(gpu["host"])).any():
        cpu = cpu[cpu["device"].isin(cpu["device"][beside])]
    by_total = gpu.dropna(subset="total_us").drop_duplicates(["x", "mode"]).sort_values("total_us")
    if race := _race(curve, {"the GPU": by_total, "the CPU": cpu}, "total_us", tie_us):
        return f"Counting transfers, {race.what} {race.where}."
    race = _race(curve, {"the GPU": gpu, "the CPU": cpu}, "kernel_us", tie_us)
    return f"Not counting transfers, {race.what} {race.where}." if race else ""


def _race(curve: Curve, rivals: dict[str, pd.DataFrame], time: str, tie_us: float) -> _Race | None:
    """Who of two leads along the curve, where each is its first row. A tie changes no lead."""
    one, other = (rows.drop_duplicates("x").set_index("x") for rows in rivals.values())
    shared = one.index.intersection(other.index).sort_values()
    if shared.empty:
        return None
    one, other = one.loc[shared], other.loc[shared]
    gap = other[time] - one[time]
    apart = (one[f"{time}_high"] < other[f"{time}_low"]) | (other[f"{time}_high"] < one[f"{time}_low"])
    leads = (gap > 0)[apart & (gap.abs() > tie_us)]

    def span(first: float, last: float) -> str:
        start = f"{curve.name} {curve.label(first)}"
        return f"at {start}" if first == last else f"from {start} to {curve.label(last)}"

    if leads.empty:
        return _Race(" ties with ".join(rivals), span(shared[0], shared[-1]))
    leader, follower = list(rivals)[:: 1 if leads.iloc[-1] else -1]
    turns = np.flatnonzero(np.diff(leads.to_numpy(dtype=int)))
    if len(turns) == 0:
        verb = "beats" if len(leads) == len(shared) else "beats or ties with"
        return _Race(f"{leader} {verb} {follower}", span(shared[0], shared[-1]))
    before, after = (curve.label(x) for x in leads.index[turns[-1] : turns[-1] + 2])
    again = f", the last of {len(turns)} changes of lead" if len(turns) > 1 else ""
    return _Race(f"{leader} overtakes {follower}", f"between {curve.name} {before} and {after}{again}")
