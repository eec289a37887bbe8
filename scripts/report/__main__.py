"""Draws a report: python report FOLDER FIGURES.

`warpsweep report` has put rows.csv and study.json into FOLDER, and takes page.html from it. FIGURES may be empty.
Any Python must be able to read this file, to say that it is too old.
"""

import sys
from pathlib import Path

LIBRARIES_MISSING = 4


def main(folder: str, figures: str) -> int:
    try:
        import jinja2  # noqa: F401
        import matplotlib
        import pandas  # noqa: F401
    except ImportError:
        return LIBRARIES_MISSING
    if sys.version_info < (3, 10) or tuple(map(int, matplotlib.__version__.split(".")[:2])) < (3, 6):
        return LIBRARIES_MISSING

    from page import render
    from study import load

    try:
        page = render(load(Path(folder)), Path(figures) if figures else None)
        Path(folder, "page.html").write_text(page, encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
