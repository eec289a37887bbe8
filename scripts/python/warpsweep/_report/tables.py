"""The page's tables: winners, points without a time, and where the rows came from."""

from dataclasses import dataclass

import pandas as pd

from .family import Family, settings
from .study import BAD_STATUSES, CPU, Row, Source, Study, records
from .wording import (
    counted,
    duration,
    energy,
    evenly,
    factor,
    flops,
    joined,
    listed,
    number,
    percent,
    shortened,
)

_MAX_LINES = 50


@dataclass(frozen=True)
class Table:
    lines: list[dict[str, str]]  # From heading to cell.
    note: str = ""

    @property
    def headings(self) -> list[str]:
        return [heading for heading in self.lines[0] if any(line[heading] for line in self.lines)]


@dataclass(frozen=True)
class Origin:
    """Of one results file."""

    name: str
    facts: dict[str, str]
    sweeps: list[str]


def winners(family: Family) -> Table:
    def line(contest: Row) -> dict[str, str]:
        ties = [
            family.configuration(row)
            for row in records(family.rows.loc[family.rows.index.intersection(contest["ties"][:2])])
        ]
        more = len(contest["ties"]) - len(ties)
        check = "(the reference)" if contest["is_reference"] else "(unchecked)" * (contest["status"] == "unchecked")
        return {
            "Problem": joined([family.problem(contest), contest["trace"]], ", "),
            "Winner": joined([family.configuration(contest), check]),
            "By": contest["by"],
            "Kernel": duration(contest["kernel_us"]),
            "Total": duration(contest["total_us"]),
            "Energy": energy(contest["energy_mj"]),
            "Over baseline": factor(contest["over_baseline"]),
            "Over CPU": factor(contest["over_cpu"]),
            "Rate": flops(contest["gflop_per_s"]),
            "Of ceiling": percent(contest["binding_pct"]),
            "Ceiling": contest["binding"],
            "Caveats": contest["contest_caveats"],
            "Ties": joined([*ties, f"{more:,} more" if more else ""], "; "),
        }

    count = len(family.contests)
    shown = family.contests.iloc[evenly(range(count), _MAX_LINES)]
    note = f"{len(shown)} of {count:,} winners, evenly chosen; `warpsweep best` prints all."
    return Table([line(contest) for contest in records(shown)], note if len(shown) < count else "")


def untimed(study: Study) -> Table:
    """Points with the same message share a line."""
    rows = study.rows[study.rows["status"].isin([*BAD_STATUSES, "skipped"])]
    alike = ["file", "plugin", "status", "message"]
    rows = rows.assign(points=rows.groupby(alike)["status"].transform("size"), skipped=rows["status"] == "skipped")
    firsts = rows.drop_duplicates(alike).sort_values("skipped", kind="stable")
    axes = [
        "size",
        "block",
        "memory",
        *rows.columns[rows.columns.str.startswith(("param.", "memory.", "define.", "flags"))],
    ]
    axes += ["chunks"] if "chunks" in rows else []
    axes += [axis for axis in ("cache", "seed") if study.rows[axis][study.rows[axis] != ""].nunique() > 1]
    lines = [
        {
            "File": row["file"] if len(study.sources) > 1 else "",
            "Status": row["status"],
            "Points": f"{row['points']:,}",
            "First such point": joined([row["plugin"], row["variant"], settings(row, axes)]),
            "Message": shortened(row["message"], 1000),
        }
        for row in records(firsts.head(2 * _MAX_LINES))
    ]
    note = f"{len(lines)} of {len(firsts):,} different messages; the results file has all."
    return Table(lines, note if len(lines) < len(firsts) else "")


def origin(study: Study, source: Source) -> Origin:
    rows = study.rows[study.rows["file"] == source.name]
    ids = set(rows["run"])
    runs = [run for run in source.runs if str(run["run"]) in ids]

    def cells(column: str) -> str:
        return listed(filter(None, rows[column].unique()))

    def recorded(key: str) -> list[str]:
        return list(dict.fromkeys(str(run[key]) for run in runs if run.get(key)))

    started = rows["started"][rows["started"] != ""]
    stopped = rows["search_stage"] == "stopped"
    unsettled = int(((rows["converged"].str.lower() == "false") & ~stopped).sum())
    facts = {
        "Rows": listed(f"{count:,} {status}" for status, count in rows["status"].value_counts().items()),
        "Less precise than asked": counted(unsettled, "row") if unsettled else "",
        "Stopped early by a search": counted(int(stopped.sum()), "row") if stopped.any() else "",
        "Devices": cells("device"),
        "Driver": cells("driver"),
        "CUDA Toolkit": listed(recorded("toolkit")),
        "Ceilings": joined(
            [_ceilings(runs, "ceilings_gb_per_s", "GB/s"), _ceilings(runs, "ceilings_gflop_per_s", "GFLOP/s")], ", "
        ),
        "Hosts": cells("host"),
        "Measured": " to ".join(dict.fromkeys([started.min(), started.max()])) if len(started) else "",
        "Settings": cells("measure"),
        "Builds": listed(
            f"{row['plugin']} {row['build']}" for row in records(rows.drop_duplicates(["plugin", "build"]))
        ),
        "Runs": cells("run") + ("" if runs else " (no metadata)"),
        "warpsweep": listed(recorded("version")),
    }
    return Origin(source.name, {name: fact for name, fact in facts.items() if fact}, recorded("sweep")[-3:])


def byline(study: Study) -> str:
    """Where and when the rows were measured. The GPUs come first."""
    rows = study.rows[["mode", "device", "started"]].sort_values("mode", key=lambda modes: modes == CPU, kind="stable")
    devices, days = (
        listed(filter(None, rows["device"].unique())),
        sorted({time[:10] for time in rows["started"]} - {""}),
    )
    when = " to ".join(dict.fromkeys(days[:1] + days[-1:]))
    return joined([counted(len(rows), "row") + (f", measured on {devices}" if devices else ""), when], ", ") + "."


def descriptions(study: Study, rows: pd.DataFrame) -> list[str]:
    """Of the sweeps that measured these rows."""
    ids = set(rows["run"])
    runs = (run for source in study.sources for run in source.runs if str(run["run"]) in ids)
    return list(dict.fromkeys(str(run["description"]) for run in runs if run.get("description")))


def _ceilings(runs: list[Row], key: str, unit: str) -> str:
    measured = pd.DataFrame([run[key] for run in runs if isinstance(run.get(key), dict)])
    spans = {
        str(path).replace("_", " "): " to ".join(dict.fromkeys([number(rates.min()), number(rates.max())]))
        for path, rates in measured.select_dtypes("number").items()
    }
    return ", ".join(f"{path} {span} {unit}" for path, span in spans.items())
