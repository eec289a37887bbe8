"""Draws a report of rows that the program has judged."""

import sys
from pathlib import Path


def draw(folder: str, figures: str) -> bool:
    """Makes page.html of the rows.csv and study.json in `folder`. Returns False if a library is missing."""
    try:
        import jinja2  # noqa: F401
        import matplotlib
        import pandas  # noqa: F401
        import plotly
    except ImportError:
        return False
    for library, least in ((matplotlib, (3, 6)), (plotly, (5, 4))):
        if tuple(map(int, library.__version__.split(".")[:2])) < least:
            return False

    from .page import render
    from .study import load

    try:
        page = render(load(Path(folder)), Path(figures) if figures else None)
        Path(folder, "page.html").write_text(page, encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))
    return True
