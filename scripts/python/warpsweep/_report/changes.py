"""Old against new, for a report of two files. The verdicts are those of `warpsweep compare`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .wording import counted, listed, quantity


@dataclass(frozen=True)
class Changes:
    cells: pd.DataFrame  # For the rows that have a verdict. The worst verdicts and the largest changes come first.
    sentences: list[str]
    warnings: list[str]


def load_changes(path: Path) -> Changes | None:
    if not path.exists():
        return None
    given = json.loads(path.read_text(encoding="utf-8"))
    lines = pd.DataFrame(given["lines"], columns=given["columns"]).astype(dict.fromkeys(["old", "new", "ratio"], float))
    lines["verdict"] = pd.Categorical(lines["verdict"], given["verdicts"])
    counts = [f"{count:,} {verdict}" for verdict, count in lines["verdict"].value_counts(sort=False).items() if count]
    sentences = [
        f"By {quantity(given['by'])}, with a threshold of {given['threshold']:.0%}, "
        f"the verdicts are {listed(counts, len(counts))}.",
        *(
            f"Over {counted(mean['points'], mean['where'] + ' point')}, "
            f"the geometric mean of new over old is {mean['ratio']:.3f}."
            for mean in given["means"]
        ),
    ]
    # The winner of a search may have a second verdict as a point of a sweep. Its row shows the worse one.
    lines = lines.assign(size=-np.abs(np.log(lines["ratio"]))).sort_values(["verdict", "size"]).drop_duplicates("row")
    unit, decimals = ("mj", 6) if given["by"] == "energy" else ("us", 3)
    cells = lines.set_index("row").drop(columns="size").round({"old": decimals, "new": decimals, "ratio": 4})
    return Changes(cells.rename(columns={"old": f"old_{unit}", "new": f"new_{unit}"}), sentences, given["warnings"])
