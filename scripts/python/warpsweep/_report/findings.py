"""The sentences with which the page opens. They tell what core/analysis has found, and compare no times."""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from .family import Family
from .importance import about_axes
from .outline import Curve, Outline
from .study import BAD_STATUSES, CPU, Row, Study, records
from .wording import (
    caveats_note,
    counted,
    duration,
    energy,
    factor,
    flops,
    joined,
    listed,
    percent,
    quantity,
)

Finding = tuple[str, str]  # What it is about, and what holds for that.

_MAX_TRACES = 6
_MAX_CONTESTS = 18
_MAX_WINNERS = 40
_CAVEATS = {
    "ungated": "the time includes launch latency",
    "throttled": "the GPU's clock stayed below its usual speed, even after pauses to let it recover",
    "shared-gpu": "another process computed on the GPU meanwhile",
    "busy-host": "other work took the cores from a CPU variant or from a pageable copy",
    "host-work": "the launch spends far longer on the host than on the GPU",
    "weak-check": "the check is weak, so a wrong kernel might pass it too",
    "over-ceiling": "the rate is higher than the memory can deliver",
    "fragile": "the variant is wrong for negative or large inputs",
    "doubtful-reference": "other variants agree with each other and not with the reference",
}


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
        sentences.append(f"Of {total}, these have no time: {listed(bad)}.")
    if unchecked := ((study.rows["status"] == "unchecked") & ~study.rows["is_reference"]).sum():
        sentences.append(f"{unchecked:,} of {total} are unchecked, since no other code gives their expected outputs.")
    if assumed := (study.rows["assumed"] & (study.rows["search_stage"] != "stopped")).sum():
        sentences.append(
            f"{assumed:,} of {total} have fewer than six samples, "
            f"so their times are taken to be uncertain by {study.assumed_spread:.0%}."
        )
    for caveat, count in study.rows["caveats"].str.split().explode().value_counts().sort_index().items():
        meaning = f", which means that {_CAVEATS[str(caveat)]}" if caveat in _CAVEATS else ""
        sentences.append(f"The caveat {caveat} applies to {count:,} of {total}{meaning}.")
    return sentences + [f"{source.name}: {warning}." for source in study.sources for warning in source.warnings]


def findings(outline: Outline) -> Iterator[Finding]:
    family = outline.family
    for case in outline.close_ups:
        contests = records(family.contests[family.contests["case"] == case])
        several_modes = len({contest["mode"] for contest in contests}) > 1
        for contest in contests[:_MAX_CONTESTS]:
            yield _about(family.title(contest), contest["trace"]), _best(family, contest, several_modes)
        if untold := contests[_MAX_CONTESTS:]:
            yield family.title(untold[0]), f"Run `warpsweep best` to see {counted(len(untold), 'more winner')}."
    yield from _other_winners(outline)
    for curve in outline.curves:
        rows, standings, contests_along = curve.rows, curve.placed(family.standings), curve.placed(family.contests)
        traces = list(rows[rows["mode"] != CPU]["trace"].unique())  # The fastest first.
        for trace in traces[:_MAX_TRACES]:
            modes = _modes(curve, standings[(standings["trace"] == trace) & (standings["mode"] != CPU)])
            if text := joined([modes, _gpu_and_cpu(curve, contests_along[contests_along["trace"] == trace])]):
                yield _about(curve.title, trace), text
        if slower := listed(traces[_MAX_TRACES:]):
            yield curve.title, f"The findings leave out {slower}, which were slower."


def _other_winners(outline: Outline) -> Iterator[Finding]:
    """Who wins along each curve, and then each problem whose winner has not been named."""
    family = outline.family
    told = family.contests["case"].isin(outline.close_ups)
    for curve in outline.curves:
        contests = curve.placed(family.contests).sort_values("x")
        races = contests.groupby(["trace", "by", contests["mode"].where(contests["by"] != "total", "")], sort=False)
        for _, race in list(races)[:_MAX_TRACES]:
            if len(race) > 1:
                told[race.index] = True
                yield _about(curve.title, race["trace"].iloc[0]), _winners_along(curve, records(race))
    named = {family.configuration(contest) for contest in records(family.contests[told])}
    others: dict[str, Row] = {}
    for contest in records(family.contests[~told]):
        if (configuration := family.configuration(contest)) not in named:
            others.setdefault(configuration, contest)
    for contest in list(others.values())[:_MAX_CONTESTS]:
        yield _about(family.title(contest), contest["trace"]), _best(family, contest, several_modes=False)
    if len(others) > _MAX_CONTESTS:
        yield family.plugin, f"Run `warpsweep best` to see {counted(len(others) - _MAX_CONTESTS, 'more winner')}."


def _winners_along(curve: Curve, contests: list[Row]) -> str:
    first, last, by = contests[0], contests[-1], contests[0]["by"]
    stretches = [(winner, [each["x"] for each in run]) for winner, run in groupby(contests, curve.family.configuration)]
    clauses = []
    before: list[str] = []
    for winner, places in stretches[:_MAX_WINNERS]:
        # Among ten axes, only what changes is worth reading.
        words = winner.split()
        changed = [word for word in words if word not in before]
        is_brief = words[:1] == before[:1] and 0 < len(changed) < len(words) - 2
        clauses.append(f"{'the same with ' + ' '.join(changed) if is_brief else winner} {_span(curve, places)}")
        before = words
    return joined(
        [
            f"The best {quantity(by)} goes from {_cost(first)} {_span(curve, [first['x']])} "
            f"to {_cost(last)} at {curve.label(last['x'])}.",
            f"The winner is {'; then '.join(clauses)}.",
            "Run `warpsweep best` to see the remaining winners." if len(stretches) > _MAX_WINNERS else "",
            caveats_note(each["caveats"] for each in contests),
        ]
    )


def _cost(contest: Row) -> str:
    return energy(contest["energy_mj"]) if contest["by"] == "energy" else duration(contest[f"{contest['by']}_us"])


def _span(curve: Curve, places: Sequence[float]) -> str:
    start = f"{curve.name} {curve.label(places[0])}"
    return f"at {start}" if places[0] == places[-1] else f"from {start} to {curve.label(places[-1])}"


def _about(title: str, trace: str) -> str:
    return f"{title} ({trace})" if trace else title


def _best(family: Family, contest: Row, several_modes: bool) -> str:
    with_transfers = contest["by"] == "total" and contest["mode"] != CPU
    time = duration(contest["total_us"]) + " with transfers" if with_transfers else duration(contest["kernel_us"])
    what = "GPU configuration" if with_transfers else "CPU variant" if contest["mode"] == CPU else "kernel"
    if several_modes and what == "kernel":
        what += f" with {contest['mode']} memory"
    most, merit = ("most efficient", "efficient") if contest["by"] == "energy" else ("fastest", "fast")
    if contest["by"] == "energy":
        time = f"{_cost(contest)} and {time}"
    speed_ups = [
        f"{factor(contest[column])} as {merit} as {rival}"
        for column, rival in (("over_baseline", "the baseline"), ("over_cpu", "the CPU"))
        if factor(contest[column]) and not (column == "over_baseline" and contest["variant"] == "baseline")
    ]
    ties = len(contest["ties"])
    return joined(
        [
            joined([f"The {most} {what} is {family.configuration(contest)}, at {time}", listed(speed_ups)], ": ") + ".",
            _about_rate(contest),
            f"It ties with {counted(ties, 'other')}." if ties else "",
            _about_check(contest),
            _about_energy(family, contest),
            _about_search(contest),
            about_axes(contest),
            caveats_note([contest["contest_caveats"]]),
        ]
    )


def _about_check(contest: Row) -> str:
    if contest["is_reference"]:
        return "It is the reference, against which the others are checked."
    return "Its output is unchecked." if contest["status"] == "unchecked" else ""


def _about_rate(contest: Row) -> str:
    name = "tensor cores' peak" if contest["binding"] == "tensor cores" else f"{contest['binding']} ceiling"
    share = f"{percent(contest['binding_pct'])} of its {name}" if contest["binding_pct"] >= 1 else ""
    reached = joined([flops(contest["gflop_per_s"]), share], " and ")
    return f"The kernel reaches {reached}." if reached else ""


def _about_energy(family: Family, contest: Row) -> str:
    """The other end of the trade between time and energy."""
    front = [place for place in contest["front"] if place in family.rows.index]
    other = front[:1] if contest["by"] == "energy" else front[-1:]
    if not other or other[0] == contest["winner"]:
        return ""
    row = records(family.rows.loc[other])[0]
    what = "The fastest" if contest["by"] == "energy" else "The most efficient"
    return f"{what} is {family.configuration(row)}, at {energy(row['energy_mj'])} and {duration(row['kernel_us'])}."


def _about_search(contest: Row) -> str:
    if not contest["search"]:
        return ""
    found = f"The search found this winner at step {contest['search_step']:,.0f}"
    stopped = ", and was stopped before it could measure the winner a second time."
    return found + ("." if contest["search_stage"] == "confirmed" else stopped)


def _modes(curve: Curve, standings: pd.DataFrame) -> str:
    # Modes for single buffers make too many pairs, so only the three that come nearest to winning are told.
    modes = sorted(standings.groupby("mode")["place"].min().astype(int).nsmallest(3).index)
    told: dict[str, list[str]] = {}  # What holds in the same place is told together.
    wins = dict.fromkeys(modes, 0)
    for pair in combinations(modes, 2):
        one, other = (standings[standings["mode"] == mode].drop_duplicates("x").set_index("x") for mode in pair)
        both = one[["row", "place", "ties"]].join(other.add_suffix("_other"), how="inner")
        leads = pd.Series([_lead(each) for each in records(both)], index=both.index, dtype=float)
        if race := _race(curve, pair, leads):
            told.setdefault(race.where, []).append(race.what)
            if leads.abs().min() == 1 and leads.nunique() == 1:
                wins[pair[0] if leads.iloc[0] > 0 else pair[1]] += 1
    clauses = [f"{listed(told[where])} {where}" for where in sorted(told, key=lambda where: "between" not in where)]
    if len(told) == 1 and sorted(wins.values()) == [0, 1, 2]:
        last, second, first = sorted(wins, key=wins.__getitem__)
        clauses = [f"{first} is fastest {next(iter(told))}, followed by {second} and then {last}"]
    note = caveats_note(standings["caveats"][standings["mode"].isin(modes)])
    return joined([f"By total time, {'; '.join(clauses)}.", note]) if clauses else ""


def _lead(pair: Row) -> int:
    if pair["row_other"] in pair["ties"] or pair["row"] in pair["ties_other"]:
        return 0
    return 1 if pair["place"] < pair["place_other"] else -1


def _gpu_and_cpu(curve: Curve, contests: pd.DataFrame) -> str:
    for by, opening in (("total", "Counting transfers"), ("kernel", "Not counting transfers")):
        # By kernel time each memory mode has a contest, and the GPU leads if it does in any of them.
        held = contests[contests["by"] == by].dropna(subset="lead_over_cpu")
        leads = held.groupby("x")["lead_over_cpu"].max()
        if race := _race(curve, ("the GPU", "the CPU"), leads):
            return joined([f"{opening}, {race.what} {race.where}.", caveats_note(held["contest_caveats"])])
    return ""


def _race(curve: Curve, rivals: tuple[str, str], lead_at: pd.Series) -> _Race | None:
    """`lead_at` has 1 where the first rival leads, -1 where the second does, and 0 for a tie, which changes no lead."""
    if lead_at.empty:
        return None
    lead_at = lead_at.sort_index()
    where, leads = _span(curve, list(lead_at.index)), lead_at[lead_at != 0] > 0
    if leads.empty:
        return _Race(" ties with ".join(rivals), where)
    leader, follower = list(rivals)[:: 1 if leads.iloc[-1] else -1]
    turns = np.flatnonzero(np.diff(leads.to_numpy(dtype=int)))
    if len(turns) == 0:
        verb = "beats" if len(leads) == len(lead_at) else "beats or ties with"
        return _Race(f"{leader} {verb} {follower}", where)
    before, after = (curve.label(x) for x in leads.index[turns[-1] : turns[-1] + 2])
    again = f", the last of {len(turns)} changes of lead" if len(turns) > 1 else ""
    return _Race(f"{leader} overtakes {follower}", f"between {curve.name} {before} and {after}{again}")
